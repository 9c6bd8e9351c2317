//! A script's values as plain data, which can be compared, kept and written to a file.

use std::fmt;

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use starlark::values::dict::{AllocDict, DictRef};
use starlark::values::float::StarlarkFloat;
use starlark::values::list::{AllocList, ListRef};
use starlark::values::structs::{AllocStruct, StructRef};
use starlark::values::tuple::{AllocTuple, TupleRef};
use starlark::values::{Heap, UnpackValue, Value, ValueLike};

use super::picture::Shot;
use crate::difference::quoted;

/// Roughly in bytes.
pub(super) const MOST_WEIGHT: usize = 64 << 20;
const DEEPEST: usize = 20;
const MOST_ITEMS_SHOWN: usize = 12;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Plain {
    None,
    Bool(bool),
    /// Its bits, since JSON has no infinity.
    Float(u64),
    Tuple(Vec<Plain>),
    Dict(Vec<(Plain, Plain)>),
    /// Sorted by name.
    Struct(Vec<(String, Plain)>),
    Picture(Box<Shot>),
    // A new kind of value goes above these, which JSON tells apart by itself.
    #[serde(untagged)]
    Int(i64),
    #[serde(untagged)]
    Text(String),
    #[serde(untagged)]
    List(Vec<Plain>),
}

impl Plain {
    pub(super) fn of(value: Value) -> anyhow::Result<Plain> {
        Plain::weighed(value, &mut 0)
    }

    /// Adds its size to `weight`, which has a limit.
    pub(super) fn weighed(value: Value, weight: &mut usize) -> anyhow::Result<Plain> {
        Plain::within(value, 0, weight)
    }

    fn within(value: Value, depth: usize, weight: &mut usize) -> anyhow::Result<Plain> {
        let shot = Shot::from_value(value);
        *weight += size_of::<Plain>() + value.unpack_str().map_or(0, str::len);
        *weight += shot.as_ref().map_or(0, Shot::byte_count);
        if *weight > MOST_WEIGHT || depth > DEEPEST {
            bail!("this is too much, or too deeply nested, for a test to compare or keep");
        }
        let mut inner = |value| Plain::within(value, depth + 1, weight);
        Ok(if value.is_none() {
            Plain::None
        } else if let Some(truth) = value.unpack_bool() {
            Plain::Bool(truth)
        } else if let Some(text) = value.unpack_str() {
            Plain::Text(text.to_owned())
        } else if let Some(number) = value.downcast_ref::<StarlarkFloat>() {
            Plain::float(number.0)
        } else if let Some(shot) = shot {
            Plain::Picture(Box::new(shot))
        } else if let Some(list) = ListRef::from_value(value) {
            Plain::List(list.iter().map(inner).collect::<Result<_, _>>()?)
        } else if let Some(tuple) = TupleRef::from_value(value) {
            Plain::Tuple(tuple.iter().map(inner).collect::<Result<_, _>>()?)
        } else if let Some(dict) = DictRef::from_value(value) {
            let pair = |(key, value)| anyhow::Ok((inner(key)?, inner(value)?));
            Plain::Dict(dict.iter().map(pair).collect::<Result<_, _>>()?)
        } else if let Some(record) = StructRef::from_value(value) {
            let fields = record.iter().map(|(name, value)| Ok((name.as_str(), inner(value)?)));
            Plain::record(fields.collect::<anyhow::Result<Vec<_>>>()?)
        } else if value.get_type() == "int" {
            Plain::Int(
                i64::unpack_value(value)
                    .ok()
                    .flatten()
                    .context("this number needs more than 64 bits")?,
            )
        } else {
            let kind = value.get_type();
            let advice = match kind {
                "set" => "write `sorted(...)` around it",
                "range" | "iterator" => "write `list(...)` around it",
                _ => "use numbers, strings, and lists of them",
            };
            bail!("a {kind} cannot be used here\n{advice}")
        })
    }

    pub(super) fn float(number: f64) -> Plain {
        Plain::Float(number.to_bits())
    }

    pub(super) fn record(fields: impl IntoIterator<Item = (impl Into<String>, Plain)>) -> Plain {
        let mut fields: Vec<(String, Plain)> =
            fields.into_iter().map(|(name, value)| (name.into(), value)).collect();
        fields.sort_by(|one, other| one.0.cmp(&other.0));
        Plain::Struct(fields)
    }

    pub(super) fn to_value<'v>(&self, heap: Heap<'v>) -> Value<'v> {
        let inner = |plain: &Plain| plain.to_value(heap);
        match self {
            Plain::None => Value::new_none(),
            Plain::Bool(truth) => Value::new_bool(*truth),
            Plain::Int(number) => heap.alloc(*number),
            Plain::Float(bits) => heap.alloc(f64::from_bits(*bits)),
            Plain::Text(text) => heap.alloc(text.as_str()),
            Plain::Picture(shot) => shot.to_value(heap),
            Plain::List(items) => heap.alloc(AllocList(items.iter().map(inner))),
            Plain::Struct(fields) => heap.alloc(AllocStruct(
                fields.iter().map(|(name, value)| (name.as_str(), inner(value))),
            )),
            Plain::Tuple(items) => heap.alloc(AllocTuple(items.iter().map(inner))),
            Plain::Dict(pairs) => {
                heap.alloc(AllocDict(pairs.iter().map(|(key, value)| (inner(key), inner(value)))))
            }
        }
    }

    /// `True` is 1, as a flag is.
    pub(super) fn as_whole(&self) -> Option<i64> {
        match *self {
            Plain::Bool(truth) => Some(truth.into()),
            Plain::Int(number) => Some(number),
            _ => None,
        }
    }

    pub(super) fn as_float(&self) -> Option<f64> {
        match *self {
            Plain::Float(bits) => Some(f64::from_bits(bits)),
            _ => self.as_whole().map(|number| number as f64),
        }
    }

    pub(super) fn as_items(&self) -> Option<&[Plain]> {
        match self {
            Plain::List(items) | Plain::Tuple(items) => Some(items),
            _ => None,
        }
    }
}

/// As a script would write it, but cut short if it is long.
impl fmt::Display for Plain {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Plain::None => out.write_str("None"),
            Plain::Bool(truth) => out.write_str(if *truth { "True" } else { "False" }),
            Plain::Int(number) => write!(out, "{number}"),
            Plain::Float(bits) => write!(out, "{:?}", f64::from_bits(*bits)),
            Plain::Picture(shot) => shot.fmt(out),
            Plain::Text(text) => out.write_str(&quoted(text)),
            Plain::Struct(fields) => {
                let fields = fields.iter().map(|(name, value)| format!("{name} = {value}"));
                write!(out, "struct({})", listed(fields))
            }
            Plain::List(items) | Plain::Tuple(items) => write!(out, "[{}]", listed(items.iter())),
            Plain::Dict(pairs) => {
                write!(
                    out,
                    "{{{}}}",
                    listed(pairs.iter().map(|(key, value)| format!("{key}: {value}")))
                )
            }
        }
    }
}

pub(super) fn text(text: &str) -> Plain {
    Plain::Text(text.to_owned())
}

pub(super) fn number(number: impl Into<i64>) -> Plain {
    Plain::Int(number.into())
}

pub(super) fn listed(mut items: impl Iterator<Item = impl fmt::Display>) -> String {
    let mut shown: Vec<String> =
        items.by_ref().take(MOST_ITEMS_SHOWN).map(|item| item.to_string()).collect();
    shown.extend(items.next().map(|_| "...".to_owned()));
    shown.join(", ")
}
