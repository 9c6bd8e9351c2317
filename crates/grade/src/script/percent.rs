//! `format % values`, with the widths and precisions that Python has and Starlark lacks.

use anyhow::{Context, anyhow, bail};
use starlark::eval::Evaluator;
use starlark::values::float::UnpackFloat;
use starlark::values::tuple::{AllocTuple, TupleRef};
use starlark::values::{Heap, UnpackValue, Value};

use super::room::Room;

/// As in `%-08.3f`.
struct Field<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<u16>,
    kind: char,
}

pub(super) fn percent<'v>(
    format: &str,
    values: Value<'v>,
    evaluator: &Evaluator<'v, '_, '_>,
) -> starlark::Result<String> {
    let (mut room, heap) = (Room::of(evaluator), evaluator.heap());
    let alone = [values];
    let mut in_order = TupleRef::from_value(values).map_or(&alone[..], TupleRef::content).iter();
    let (mut text, mut rest) = (String::new(), format);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        let (key, after) = match after.strip_prefix('(').and_then(|key| key.split_once(')')) {
            Some((key, after)) => (Some(key), after),
            None => (None, after),
        };
        let field;
        (field, rest) = Field::parse(after)?;
        let value = match key {
            _ if field.kind == '%' => {
                text.push('%');
                continue;
            }
            Some(key) => {
                in_order.next();
                values.at(heap.alloc(key), heap)?
            }
            None => *in_order.next().context("this format has more `%` fields than values")?,
        };
        room.take(field.width + usize::from(field.precision.unwrap_or(0)), 1)?;
        if field.kind == 'r' {
            room.take_repr(value)?
        } else {
            room.take_str(value)?
        };
        text += &field.write(value, heap)?;
    }
    if in_order.next().is_some() {
        return Err(anyhow!("this format has fewer `%` fields than values").into());
    }
    Ok(text + rest)
}

impl Field<'_> {
    /// Gives the text after it too.
    fn parse(text: &str) -> anyhow::Result<(Field<'_>, &str)> {
        let digits = |letter: char| letter.is_ascii_digit();
        let (flags, text) = leading(text, |letter| "-+ #0".contains(letter));
        let (width, text) = leading(text, digits);
        let (precision, text) = match text.strip_prefix('.').map(|text| leading(text, digits)) {
            Some((precision, text)) => (Some(precision), text),
            None => (None, text),
        };
        let Some(kind) = text.chars().next().filter(|&kind| "%srcdiboxXeEfFgG".contains(kind))
        else {
            bail!(
                "a `%` in this format is not followed by one of d, x, X, o, b, c, s, r, e, f and g\n\
                 write `%%` for a percent sign"
            );
        };
        let number = |digits: &str| {
            let number = if digits.is_empty() { Ok(0) } else { digits.parse::<i16>() };
            number.map(i16::unsigned_abs).map_err(|_| anyhow!("{digits} is too wide for a field"))
        };
        let (width, precision) = (number(width)?.into(), precision.map(number).transpose()?);
        Ok((Field { flags, width, precision, kind }, &text[1..]))
    }

    fn write<'v>(&self, value: Value<'v>, heap: Heap<'v>) -> starlark::Result<String> {
        let mut text = match self.kind {
            's' => value.to_str(),
            'r' => value.to_repr(),
            'c' => character(value).context("`%c` takes a character or its code")?.into(),
            _ => return Ok(self.signed(&self.digits(value, heap)?)),
        };
        if let Some((end, _)) = self.precision.and_then(|most| text.char_indices().nth(most.into()))
        {
            text.truncate(end);
        }
        Ok(self.padded(text))
    }

    fn digits<'v>(&self, value: Value<'v>, heap: Heap<'v>) -> starlark::Result<String> {
        let value = value.unpack_bool().map_or(value, |truth| heap.alloc(i32::from(truth)));
        let as_starlark = |kind: char| {
            let text =
                heap.alloc(format!("%{kind}")).percent(heap.alloc(AllocTuple([value])), heap);
            text.map(Value::to_str)
        };
        let float = UnpackFloat::unpack_value(value)?.map(|it| it.0).filter(|it| it.is_finite());
        Ok(match (self.kind, value.unpack_i32(), float.zip(self.precision.map(usize::from))) {
            ('d' | 'i', Some(number), _) => number.to_string(),
            ('x', Some(number @ 0..), _) => format!("{number:x}"),
            ('X', Some(number @ 0..), _) => format!("{number:X}"),
            ('i', ..) => as_starlark('d')?,
            ('b', ..) => binary(&as_starlark('x')?),
            ('f' | 'F', _, Some((number, precision))) => format!("{number:.precision$}"),
            ('e' | 'E', _, Some((number, precision))) => {
                let text = format!("{number:.precision$e}");
                let (digits, power) = text.split_once('e').expect("it is finite");
                let power: i32 = power.parse().expect("it is a number");
                format!("{digits}{}{power:+03}", self.kind)
            }
            ('g' | 'G', _, Some(_)) => {
                return Err(
                    anyhow!("`%g` takes no precision\nwrite such as `%.3f` or `%.3e`").into()
                );
            }
            (kind, ..) => as_starlark(kind)?,
        })
    }

    fn signed(&self, number: &str) -> String {
        let digits = number.trim_start_matches(['-', '+']);
        let sign = if number.starts_with('-') {
            Some('-')
        } else {
            ['+', ' '].into_iter().find(|&sign| self.flags.contains(sign))
        };
        let mut text = String::from_iter(sign);
        if self.flags.contains('#') && "boxX".contains(self.kind) {
            text.extend(['0', self.kind]);
        }
        let mut least =
            self.precision.filter(|_| "diboxX".contains(self.kind)).map_or(0, usize::from);
        if self.flags.contains('0') && !self.flags.contains('-') {
            least = least.max(self.width.saturating_sub(text.len()));
        }
        self.padded(format!("{text}{digits:0>least$}"))
    }

    fn padded(&self, text: String) -> String {
        match self.width {
            0 => text,
            width if self.flags.contains('-') => format!("{text:<width$}"),
            width => format!("{text:>width$}"),
        }
    }
}

fn leading(text: &str, is_wanted: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|letter| !is_wanted(letter)).unwrap_or(text.len()))
}

fn character(value: Value) -> Option<char> {
    match value.unpack_str() {
        Some(text) => text.parse().ok(),
        None => char::from_u32(value.unpack_i32()?.try_into().ok()?),
    }
}

fn binary(hex: &str) -> String {
    let sign = if hex.starts_with('-') { "-" } else { "" };
    let nibbles = hex.chars().filter_map(|digit| Some(format!("{:04b}", digit.to_digit(16)?)));
    format!("{sign}{:0>1}", nibbles.collect::<String>().trim_start_matches('0'))
}
