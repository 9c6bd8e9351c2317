//! Starlark's methods whose results can be far larger than what they are given, or are not on its
//! heap. Each is measured, and then called.

use std::sync::LazyLock;

use anyhow::{bail, ensure};
use starlark::environment::{Globals, GlobalsBuilder, LibraryExtension};
use starlark::eval::{Arguments, Evaluator};
use starlark::starlark_module;
use starlark::values::{UnpackValue, Value};
use starlark_syntax::dot_format_parser::{FormatConv, FormatParser, FormatToken};

use super::guards::{BYTES_PER_ENTRY, BYTES_PER_ITEM, MOST_ITEMS, entry_count, made};
use super::habits::USE_PERCENT;
use super::meter::{charge, refund_tick};
use super::room::Room;
use super::{GLOBALS, global};

/// `_asmlab_method` knows them by position.
pub(super) const METHODS: [&str; 13] = [
    "join",
    "replace",
    "format",
    "split",
    "rsplit",
    "splitlines",
    "elems",
    "codepoints",
    "update",
    "union",
    "intersection",
    "difference",
    "symmetric_difference",
];

/// Has only `partial`, which scripts do not.
static PARTIAL: LazyLock<Globals> =
    LazyLock::new(|| GlobalsBuilder::new().with(|all| LibraryExtension::Partial.add(all)).build());

type Named<'a, 'v> = [(&'a str, Value<'v>)];

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn getattr<'v>(
        #[starlark(require = pos)] object: Value<'v>,
        #[starlark(require = pos)] name: &str,
        #[starlark(require = pos)] default: Option<Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        match default {
            Some(default) if !object.has_attr(name, evaluator.heap()) => Ok(default),
            _ => attribute(object, name, evaluator),
        }
    }

    fn _asmlab_method<'v>(
        #[starlark(require = pos)] object: Value<'v>,
        #[starlark(require = pos)] which: usize,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        refund_tick();
        attribute(object, METHODS[which], evaluator)
    }

    /// Takes the object and the method's position, and then the method's own arguments.
    fn _asmlab_call_method<'v>(
        arguments: &Arguments<'v, '_>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let all: Vec<Value> = arguments.positions(evaluator.heap())?.collect();
        let (&[object, which], given) = all.split_first_chunk().expect("only guards call this");
        let name = METHODS[usize::unpack_value_err(which)?];
        let named = arguments.names_map()?;
        let named: Vec<_> = named.into_iter().map(|(name, value)| (name.as_str(), value)).collect();
        call_method(object, name, given, &named, evaluator)
    }
}

/// `object.name`, which if it is one of the methods is measured whenever it is called.
fn attribute<'v>(
    object: Value<'v>,
    name: &str,
    evaluator: &mut Evaluator<'v, '_, '_>,
) -> starlark::Result<Value<'v>> {
    let plain = object.get_attr_error(name, evaluator.heap())?;
    match METHODS.iter().position(|own| *own == name) {
        Some(which) if object.get_type() != "struct" => {
            let parts =
                [global(&GLOBALS, "_asmlab_call_method"), object, evaluator.heap().alloc(which)];
            evaluator.eval_function(global(&PARTIAL, "partial"), &parts, &[])
        }
        _ => Ok(plain),
    }
}

pub(super) fn call_method<'v>(
    object: Value<'v>,
    name: &str,
    given: &[Value<'v>],
    named: &Named<'_, 'v>,
    evaluator: &mut Evaluator<'v, '_, '_>,
) -> starlark::Result<Value<'v>> {
    let method = object.get_attr_error(name, evaluator.heap())?;
    if let Some(text) = object.unpack_str() {
        measure(text, name, given, named, evaluator)?;
    }
    let before = entry_count(object);
    let result = evaluator.eval_function(method, given, named)?;
    if name == "update" {
        charge(entry_count(object).saturating_sub(before) * BYTES_PER_ENTRY);
    }
    if object.get_type() == "set" { made(result) } else { Ok(result) }
}

/// Arguments of the wrong kind are left for the method to complain of.
fn measure<'v>(
    text: &str,
    method: &str,
    given: &[Value<'v>],
    named: &Named<'_, 'v>,
    evaluator: &Evaluator<'v, '_, '_>,
) -> anyhow::Result<()> {
    let mut room = Room::of(evaluator);
    let string = |at: usize| given.get(at).and_then(|value| value.unpack_str());
    let at_most = |at: usize| {
        let count = given.get(at).and_then(|value| usize::try_from(value.unpack_i32()?).ok());
        count.unwrap_or(usize::MAX)
    };
    match method {
        "join" => {
            let items = given.first().and_then(|items| items.iterate(evaluator.heap()).ok());
            let mut pieces = items.into_iter().flatten().map_while(Value::unpack_str);
            pieces.try_for_each(|piece| room.take(piece.len() + text.len(), 1))
        }
        "replace" => match (string(0), string(1)) {
            (Some(old), Some(new)) if new.len() > old.len() => {
                room.take(text.matches(old).take(at_most(2)).count(), new.len() - old.len())
            }
            _ => Ok(()),
        },
        "format" => measure_format(text, given, named, &mut room),
        // The rest make at most an item for each character.
        _ if text.len() <= MOST_ITEMS => Ok(()),
        "split" | "rsplit" | "splitlines" => {
            let gaps = match string(0) {
                Some(gap) => text.matches(gap).count(),
                None if method == "splitlines" => text.matches(['\n', '\r']).count(),
                None => text.split_whitespace().count(),
            };
            room.take(gaps.min(at_most(1)), BYTES_PER_ITEM)
        }
        _ => room.take(text.len(), BYTES_PER_ITEM),
    }
}

fn measure_format<'v>(
    format: &str,
    given: &[Value<'v>],
    named: &Named<'_, 'v>,
    room: &mut Room<'v>,
) -> anyhow::Result<()> {
    let (mut parser, mut in_order) = (FormatParser::new(format), given.iter());
    while let Some(token) = parser.next()? {
        let FormatToken::Capture { capture, conv, .. } = token else { continue };
        ensure!(
            !capture.contains(':'),
            "`{{{capture}}}` cannot be used in a format\n{USE_PERCENT}"
        );
        let value = match capture.parse::<usize>() {
            _ if capture.is_empty() => in_order.next(),
            Ok(position) => given.get(position),
            Err(_) => named.iter().find(|(name, _)| *name == capture).map(|(_, value)| value),
        };
        match (value, conv) {
            (Some(&value), FormatConv::Str) => room.take_str(value)?,
            (Some(&value), FormatConv::Repr) => room.take_repr(value)?,
            (None, _) => bail!("`format` was given nothing for `{{{capture}}}`"),
        };
    }
    Ok(())
}
