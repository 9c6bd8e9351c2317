//! How two pictures differ, in words: how much, where, and in which colours.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use asmlab_session::Picture;

const MOST_COLOUR_PAIRS: usize = 4;
const FURTHEST_SHIFT: i32 = 2;

type Place = (u32, u32);

/// Places are told as on the screen, where the pictures' top left is at `corner`.
pub(super) fn picture_difference(expected: &Picture, actual: &Picture, corner: Place) -> String {
    let size = |picture: &Picture| format!("{} by {}", picture.width(), picture.height());
    if size(expected) != size(actual) {
        return format!("The picture should be {} pixels, not {}.", size(expected), size(actual));
    }
    let mut by_colours: BTreeMap<(u32, u32), Vec<Place>> = BTreeMap::new();
    for ((&wanted, &found), index) in expected.pixels().iter().zip(actual.pixels()).zip(0..) {
        if wanted != found {
            let place = (index % actual.width(), index / actual.width());
            by_colours.entry((wanted, found)).or_default().push(place);
        }
    }
    let places = || by_colours.values().flatten();
    let (columns, rows) = (span(places().map(|at| at.0)), span(places().map(|at| at.1)));
    let on_screen = |&(x, y): &Place| {
        format!("({}, {})", corner.0.saturating_add(x), corner.1.saturating_add(y))
    };
    let (first, last) = ((*columns.start(), *rows.start()), (*columns.end(), *rows.end()));

    let mut lines = vec![match places().count() {
        1 => "1 pixel is wrong.".to_owned(),
        count => format!(
            "{count} pixels are wrong, in the box from (x, y) = {} to {}.",
            on_screen(&first),
            on_screen(&last)
        ),
    }];
    let mut pairs: Vec<_> = by_colours.iter().collect();
    pairs.sort_by_key(|&(colours, places)| Reverse((places.len(), colours)));
    for &(&(wanted, found), places) in pairs.iter().take(MOST_COLOUR_PAIRS) {
        let (wanted, found, first) = (colour(wanted), colour(found), on_screen(&places[0]));
        lines.push(match places.len() {
            1 => format!("  The one at {first} should be {wanted}, not {found}"),
            count => format!("  {count} should be {wanted}, not {found}; the first is at {first}"),
        });
    }
    let others: usize = pairs.iter().skip(MOST_COLOUR_PAIRS).map(|(_, places)| places.len()).sum();
    lines.extend((others > 0).then(|| format!("  and {others} more, in other colours")));
    if actual.pixels().iter().all(|&pixel| pixel == 0) {
        lines.push("Your picture is all black.".to_owned());
    } else if let Some(shift) = shift(expected, actual, &columns, &rows) {
        lines.push(format!("It looks right, but is drawn {} from where it should be.", way(shift)));
    }
    lines.join("\n")
}

fn span(numbers: impl Iterator<Item = u32> + Clone) -> RangeInclusive<u32> {
    numbers.clone().min().unwrap_or(0)..=numbers.max().unwrap_or(0)
}

fn colour(pixel: u32) -> String {
    if pixel == 0 { "black".to_owned() } else { format!("0x{pixel:06X}") }
}

/// A small move of what is in and around the box that would explain the whole difference.
fn shift(
    expected: &Picture,
    actual: &Picture,
    columns: &RangeInclusive<u32>,
    rows: &RangeInclusive<u32>,
) -> Option<(i32, i32)> {
    let around = |span: &RangeInclusive<u32>| {
        *span.start() as i32 - FURTHEST_SHIFT..=*span.end() as i32 + FURTHEST_SHIFT
    };
    let at = |picture: &Picture, x: i32, y: i32| picture.pixel(x as u32, y as u32).unwrap_or(0);
    let explains = |&(right, down): &(i32, i32)| {
        around(rows)
            .all(|y| around(columns).all(|x| at(actual, x, y) == at(expected, x - right, y - down)))
    };
    let distances = || -FURTHEST_SHIFT..=FURTHEST_SHIFT;
    let shifts = distances().flat_map(|right| distances().map(move |down| (right, down)));
    shifts.filter(explains).min_by_key(|(right, down)| right.abs() + down.abs())
}

fn way((right, down): (i32, i32)) -> String {
    let parts = [(right, "left", "right"), (down, "up", "down")].into_iter();
    let words = parts.filter(|part| part.0 != 0).map(|(distance, back, forth)| {
        format!("{} {}", distance.abs(), if distance < 0 { back } else { forth })
    });
    words.collect::<Vec<_>>().join(" and ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_red(places: &[Place]) -> Picture {
        let mut picture = Picture::filled(20, 10, 0);
        places.iter().for_each(|&(x, y)| *picture.pixel_mut(x, y).unwrap() = 0xF8_0000);
        picture
    }

    #[test]
    fn a_moved_shape_is_told_in_the_screens_places() {
        let (expected, actual) = (with_red(&[(3, 4), (4, 4)]), with_red(&[(4, 3), (5, 3)]));
        assert_eq!(
            picture_difference(&expected, &actual, (100, 50)),
            "4 pixels are wrong, in the box from (x, y) = (103, 53) to (105, 54).\n  \
             2 should be 0xF80000, not black; the first is at (103, 54)\n  \
             2 should be black, not 0xF80000; the first is at (104, 53)\n\
             It looks right, but is drawn 1 right and 1 up from where it should be."
        );
    }

    #[test]
    fn a_missing_pixel_is_not_taken_for_a_move() {
        let (expected, actual) = (with_red(&[(3, 4), (15, 4)]), with_red(&[(15, 4)]));
        assert_eq!(
            picture_difference(&expected, &actual, (0, 0)),
            "1 pixel is wrong.\n  The one at (3, 4) should be 0xF80000, not black"
        );
    }
}
