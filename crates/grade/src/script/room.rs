//! Whether a value can be written out or frozen. Starlark would recurse through it without limit,
//! and a small list that holds the same large thing many times makes a huge text.

use std::collections::HashMap;

use anyhow::ensure;
use starlark::eval::Evaluator;
use starlark::values::dict::DictRef;
use starlark::values::list::ListRef;
use starlark::values::structs::StructRef;
use starlark::values::tuple::TupleRef;
use starlark::values::{Heap, Value, ValueIdentity};

use super::meter;

pub(super) const DEEPEST: usize = 1000;
/// A text is built in a buffer that doubles, and then copied.
const LONGEST_TEXT: usize = 32 << 20;
/// For brackets, quotes and commas.
const BYTES_AROUND_A_VALUE: usize = 4;

/// The memory that one operation may still ask for.
pub(super) struct Room<'v> {
    bytes: usize,
    heap: Heap<'v>,
}

impl<'v> Room<'v> {
    pub fn of(evaluator: &Evaluator<'v, '_, '_>) -> Room<'v> {
        Room { bytes: meter::free_bytes(evaluator), heap: evaluator.heap() }
    }

    pub fn take(&mut self, count: usize, bytes_each: usize) -> anyhow::Result<()> {
        let left = self.bytes.checked_sub(count.saturating_mul(bytes_each));
        self.bytes = left.ok_or_else(meter::out_of_memory)?;
        Ok(())
    }

    /// Takes about the length of `str(value)`, and gives that.
    pub fn take_str(&mut self, value: Value<'v>) -> anyhow::Result<usize> {
        match value.unpack_str() {
            Some(text) => self.take(text.len(), 1).map(|()| text.len()),
            None => self.take_repr(value),
        }
    }

    /// Likewise for `repr(value)`.
    pub fn take_repr(&mut self, value: Value<'v>) -> anyhow::Result<usize> {
        let mut room = Room { bytes: self.bytes.min(LONGEST_TEXT), heap: self.heap };
        let before = room.bytes;
        room.take_nested(value, 0)?;
        self.bytes -= before - room.bytes;
        Ok(before - room.bytes)
    }

    fn take_nested(&mut self, value: Value<'v>, depth: usize) -> anyhow::Result<()> {
        ensure!(depth <= DEEPEST, "this holds itself, or is nested over {DEEPEST} deep");
        let length = if let Some(number) = value.unpack_i32() {
            number.unsigned_abs().checked_ilog10().unwrap_or(0) as usize
        } else if let Some(text) = value.unpack_str() {
            let escaped = text.bytes().filter(|byte| !matches!(byte, b' '..=b'~')).count();
            text.len() + 3 * escaped
        } else if let Some(mut parts) = parts(value, self.heap) {
            parts.try_for_each(|part| self.take_nested(part, depth + 1))?;
            0
        } else {
            value.to_repr().len()
        };
        self.take(length + BYTES_AROUND_A_VALUE, 1)
    }
}

/// Finds values that are nested too deeply, looking at each only once.
#[derive(Default)]
pub(super) struct Heights<'v>(HashMap<ValueIdentity<'v>, usize>);

impl<'v> Heights<'v> {
    /// `None` if, from `depth` down, it goes too deep.
    pub fn of(&mut self, value: Value<'v>, depth: usize, heap: Heap<'v>) -> Option<usize> {
        if value.unpack_frozen().is_some() {
            return Some(0);
        }
        let known = self.0.get(&value.identity()).copied();
        if depth + known.unwrap_or(0) > DEEPEST {
            return None;
        }
        let Some(parts) = known.is_none().then(|| parts(value, heap)).flatten() else {
            return known.or(Some(0));
        };
        // In case it holds itself.
        self.0.insert(value.identity(), 0);
        let mut height = 0;
        for part in parts {
            height = height.max(self.of(part, depth + 1, heap)? + 1);
        }
        self.0.insert(value.identity(), height);
        Some(height)
    }
}

/// What a value holds directly, if it is of a kind that can hold others.
fn parts<'v>(value: Value<'v>, heap: Heap<'v>) -> Option<Box<dyn Iterator<Item = Value<'v>> + 'v>> {
    let pairs: Vec<[Value; 2]> = if let Some(list) = ListRef::from_value(value) {
        return Some(Box::new(list.iter()));
    } else if let Some(tuple) = TupleRef::from_value(value) {
        return Some(Box::new(tuple.iter()));
    } else if let Some(dict) = DictRef::from_value(value) {
        dict.iter().map(|(key, value)| [key, value]).collect()
    } else if let Some(record) = StructRef::from_value(value) {
        record.iter().map(|(name, value)| [name.to_value(), value]).collect()
    } else if value.get_type() == "set" {
        return Some(Box::new(value.iterate(heap).ok()?));
    } else {
        return None;
    };
    Some(Box::new(pairs.into_iter().flatten()))
}
