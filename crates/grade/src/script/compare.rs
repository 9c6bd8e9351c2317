//! Whether two values are the same, and if not, where they differ.

use super::Plain;
use super::plain::listed;
use crate::Pictures;
use crate::difference::{clip, row, text_difference};

const ITEMS_BEFORE: usize = 3;
/// The eye finds an item in a list of this many.
const SHORT_LIST: usize = 4;

/// `None` if they are the same. Numbers may be `tolerance` apart.
pub(super) fn difference(expected: &Plain, actual: &Plain, tolerance: f64) -> Option<String> {
    if is_same(expected, actual, tolerance) {
        return None;
    }
    Some(match (expected, actual) {
        (Plain::Text(expected), Plain::Text(actual)) => text_difference(expected, actual),
        (Plain::Picture(expected), Plain::Picture(actual)) => expected.difference(actual),
        _ => match expected.as_items().zip(actual.as_items()) {
            Some((expected, actual)) => list_difference(expected, actual, tolerance),
            None => rows(&in_full(expected), &in_full(actual)),
        },
    })
}

/// The pictures that [`difference`] would describe, if any.
pub(crate) fn wrong_pictures(expected: &Plain, actual: &Plain) -> Option<Pictures> {
    if let (Plain::Picture(expected), Plain::Picture(actual)) = (expected, actual) {
        return Some(Pictures { expected: expected.picture()?, actual: actual.picture()? });
    }
    let mut pairs = expected.as_items()?.iter().zip(actual.as_items()?);
    let (expected, actual) = pairs.find(|(one, other)| !is_same(one, other, 0.0))?;
    wrong_pictures(expected, actual)
}

fn is_same(one: &Plain, other: &Plain, tolerance: f64) -> bool {
    let same = |one, other| is_same(one, other, tolerance);
    if let Some((one, other)) = one.as_whole().zip(other.as_whole()) {
        return one.abs_diff(other) as f64 <= tolerance;
    }
    if let Some((one, other)) = one.as_float().zip(other.as_float()) {
        return one == other || (one - other).abs() <= tolerance || one.is_nan() && other.is_nan();
    }
    if let Some((one, other)) = one.as_items().zip(other.as_items()) {
        return one.len() == other.len()
            && one.iter().zip(other).all(|(one, other)| same(one, other));
    }
    match (one, other) {
        (Plain::None, Plain::None) => true,
        (Plain::Text(one), Plain::Text(other)) => one == other,
        (Plain::Picture(one), Plain::Picture(other)) => one.looks_like(other),
        (Plain::Struct(one), Plain::Struct(other)) => {
            one.len() == other.len()
                && one
                    .iter()
                    .zip(other)
                    .all(|(one, other)| one.0 == other.0 && same(&one.1, &other.1))
        }
        (Plain::Dict(one), Plain::Dict(other)) => {
            // Keys are nearly always in the same order, so the search starts there.
            let is_in_other = |(at, (key, value)): (usize, &(Plain, Plain))| {
                let found = other[at..].iter().chain(other).find(|pair| is_same(&pair.0, key, 0.0));
                found.is_some_and(|pair| is_same(&pair.1, value, tolerance))
            };
            one.len() == other.len() && one.iter().enumerate().all(is_in_other)
        }
        _ => false,
    }
}

fn list_difference(expected: &[Plain], actual: &[Plain], tolerance: f64) -> String {
    let pairs = || expected.iter().zip(actual);
    let differs = |(one, other): &(&Plain, &Plain)| !is_same(one, other, tolerance);
    let first = pairs().position(|pair| differs(&pair));
    let from = first.unwrap_or(pairs().len()).saturating_sub(ITEMS_BEFORE);
    let shown = |items: &[Plain]| {
        format!("[{}{}]", if from > 0 { "..., " } else { "" }, listed(items[from..].iter()))
    };
    let mut lines = Vec::new();
    if expected.len() != actual.len() {
        lines.push(format!(
            "The list's length should be {}, not {}.",
            expected.len(),
            actual.len()
        ));
    }
    let Some(first) = first else {
        return lines.concat() + "\n" + &rows(&shown(expected), &shown(actual));
    };
    lines.push(match pairs().filter(differs).count() {
        1 => format!("Item [{first}] is wrong:"),
        count => {
            format!("{count} items are wrong. The first is [{first}]:")
        }
    });
    let in_place = rows(&shown(expected), &shown(actual));
    let by_itself = difference(&expected[first], &actual[first], tolerance);
    match (expected[first].as_float(), expected.len()) {
        (Some(_), 2..=SHORT_LIST) => lines.push(in_place),
        (Some(_), 2..) => lines
            .extend(by_itself.into_iter().chain([format!("With those around it:\n{in_place}")])),
        _ => lines.extend(by_itself),
    }
    lines.join("\n")
}

fn rows(expected: &str, actual: &str) -> String {
    format!("{}\n{}", row("expected", &clip(expected, 0)), row("got", &clip(actual, 0)))
}

fn in_full(value: &Plain) -> String {
    match *value {
        Plain::Int(number) => number_in_full(number),
        _ => value.to_string(),
    }
}

/// Also in hex, and as the negative number that it may well stand for.
pub(super) fn number_in_full(number: i64) -> String {
    match number {
        ..10 => number.to_string(),
        0xf000..=0xffff => format!("{number} (0x{number:X}, or {} if signed)", number as i16),
        0xf000_0000..=0xffff_ffff => {
            format!("{number} (0x{number:X}, or {} if signed)", number as i32)
        }
        _ => format!("{number} (0x{number:X})"),
    }
}
