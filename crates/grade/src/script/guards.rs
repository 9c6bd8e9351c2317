//! Operators and functions that could, all at once, ask for more memory than there is. Those whose
//! names begin with `_asmlab` are called by `rewrite`, and the rest replace Starlark's.

use std::num::NonZeroI32;

use anyhow::{Context, anyhow, bail, ensure};
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::dict::DictRef;
use starlark::values::float::UnpackFloat;
use starlark::values::none::NoneOr;
use starlark::values::range::Range;
use starlark::values::structs::StructRef;
use starlark::values::tuple::{AllocTuple, UnpackTuple};
use starlark::values::{StringValue, UnpackValue, Value};
use starlark_syntax::syntax::ast::AssignOp;

use super::meter::{self, charge, refund_tick};
use super::methods::call_method;
use super::percent::percent;
use super::room::{Heights, Room};

pub(super) const MOST_ITEMS: usize = 1 << 22;
pub(super) const BYTES_PER_ITEM: usize = size_of::<Value>();
/// Of a dictionary, set or struct.
pub(super) const BYTES_PER_ENTRY: usize = 32;
const MOST_DIGITS: i32 = 300;
/// However many of these an f-string has, they come to little.
const SHORT_TEXT: usize = 1 << 10;

/// The guarded ones, which `_asmlab_modified` knows by position.
pub(super) const ASSIGNMENTS: [AssignOp; 7] = [
    AssignOp::Multiply,
    AssignOp::LeftShift,
    AssignOp::Percent,
    AssignOp::Subtract,
    AssignOp::BitAnd,
    AssignOp::BitOr,
    AssignOp::BitXor,
];

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn range<'v>(
        #[starlark(require = pos)] first: i64,
        #[starlark(require = pos)] second: Option<i64>,
        #[starlark(require = pos, default = 1)] step: i64,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Range> {
        let (start, stop) = second.map_or((0, first), |stop| (first, stop));
        let length = (i128::from(stop) - i128::from(start)).checked_div(step.into());
        let length = length.context("the step of a range cannot be 0")?;
        let [Ok(start), Ok(stop), Ok(step)] = [start, stop, step].map(i32::try_from) else {
            bail!(
                "a range takes numbers that fit in 32 bits, with a sign\n\
                 count from 0, and add the first number to each"
            );
        };
        ensure!(
            length <= MOST_ITEMS as i128 || follows_in(evaluator),
            "this range is too long\nexcept straight after `in`, a range may hold {MOST_ITEMS} numbers"
        );
        Ok(Range::new(start, stop, NonZeroI32::new(step).expect("it was a divisor")))
    }

    fn str<'v>(
        #[starlark(require = pos)] value: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<StringValue<'v>> {
        if let Some(text) = StringValue::new(value) {
            return Ok(text);
        }
        Room::of(evaluator).take_repr(value)?;
        Ok(evaluator.heap().alloc_str(&value.to_str()))
    }

    fn repr<'v>(
        #[starlark(require = pos)] value: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<String> {
        Room::of(evaluator).take_repr(value)?;
        Ok(value.to_repr())
    }

    fn zip<'v>(
        #[starlark(args)] lists: UnpackTuple<Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Vec<Value<'v>>> {
        across(&lists.items, evaluator, |row, evaluator| {
            Ok(evaluator.heap().alloc(AllocTuple(row.iter().copied())))
        })
    }

    fn map<'v>(
        #[starlark(require = pos)] function: Value<'v>,
        #[starlark(args)] lists: UnpackTuple<Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Vec<Value<'v>>> {
        across(&lists.items, evaluator, |row, evaluator| {
            made(evaluator.eval_function(function, row, &[])?)
        })
    }

    fn _asmlab_made<'v>(
        #[starlark(require = pos)] value: Value<'v>,
    ) -> starlark::Result<Value<'v>> {
        refund_tick();
        made(value)
    }

    /// The first top-level name whose value cannot be frozen. Starlark lists them all only in a call.
    fn _asmlab_too_deep(evaluator: &mut Evaluator) -> anyhow::Result<NoneOr<String>> {
        let mut heights = Heights::default();
        let mut variables = evaluator.local_variables().into_iter();
        let found = variables.find(|&(_, value)| heights.of(value, 0, evaluator.heap()).is_none());
        Ok(NoneOr::from_option(found.map(|(name, _)| name)))
    }

    /// A part of an f-string.
    fn _asmlab_shown<'v>(
        #[starlark(require = pos)] value: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        refund_tick();
        charge(Room::of(evaluator).take_str(value)?.saturating_sub(SHORT_TEXT));
        Ok(value)
    }

    fn _asmlab_multiply<'v>(
        #[starlark(require = pos)] left: Value<'v>,
        #[starlark(require = pos)] right: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        operate(left, AssignOp::Multiply, right, evaluator)
    }

    fn _asmlab_shift_left<'v>(
        #[starlark(require = pos)] left: Value<'v>,
        #[starlark(require = pos)] right: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        operate(left, AssignOp::LeftShift, right, evaluator)
    }

    fn _asmlab_percent<'v>(
        #[starlark(require = pos)] left: Value<'v>,
        #[starlark(require = pos)] right: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        operate(left, AssignOp::Percent, right, evaluator)
    }

    fn _asmlab_modified<'v>(
        #[starlark(require = pos)] which: usize,
        #[starlark(require = pos)] left: Value<'v>,
        #[starlark(require = pos)] right: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        operate(left, ASSIGNMENTS[which], right, evaluator)
    }
}

/// As the specification says, a dictionary or a set is changed in place.
fn operate<'v>(
    left: Value<'v>,
    operator: AssignOp,
    right: Value<'v>,
    evaluator: &mut Evaluator<'v, '_, '_>,
) -> starlark::Result<Value<'v>> {
    refund_tick();
    let heap = evaluator.heap();
    let are_both = |kind| left.get_type() == kind && right.get_type() == kind;
    let result = made(match operator {
        AssignOp::Multiply => {
            check_repeats(left, right)?;
            check_repeats(right, left)?;
            left.mul(right, heap)?
        }
        AssignOp::Percent => match left.unpack_str() {
            Some(format) => heap.alloc(percent(format, right, evaluator)?),
            None => left.percent(right, heap)?,
        },
        AssignOp::BitOr if are_both("dict") || are_both("set") => {
            return call_method(left, "update", &[right], &[], evaluator).map(|_| left);
        }
        AssignOp::LeftShift => match (left.unpack_i32(), right.unpack_i32()) {
            // Starlark's own wraps at 32 bits here, so that `1 << 31` is negative.
            (Some(number), Some(places @ 0..32)) => heap.alloc(i64::from(number) << places),
            _ => left.left_shift(right, heap)?,
        },
        AssignOp::Subtract => left.sub(right, heap)?,
        AssignOp::BitAnd => left.bit_and(right, heap)?,
        AssignOp::BitOr => left.bit_or(right, heap)?,
        AssignOp::BitXor => left.bit_xor(right, heap)?,
        _ => unreachable!("it is not among the assignments"),
    })?;
    if !are_both("set") {
        return Ok(result);
    }
    call_method(left, "clear", &[], &[], evaluator)?;
    call_method(left, "update", &[result], &[], evaluator).map(|_| left)
}

fn check_repeats(items: Value, times: Value) -> starlark::Result<()> {
    if items.unpack_i32().is_none()
        && matches!(items.get_type(), "string" | "bytes" | "list" | "tuple")
        && let Ok(Some(times)) = i64::unpack_value(times)
        && i64::from(items.length()?.max(1)).saturating_mul(times) > MOST_ITEMS as i64
    {
        let limit = format!("`*` may make {MOST_ITEMS} items or characters");
        return Err(anyhow!("this would take too much memory\n{limit}").into());
    }
    Ok(())
}

/// Accounts for a new value of a kind whose contents are not on Starlark's heap.
pub(super) fn made(value: Value) -> starlark::Result<Value> {
    if value.unpack_i32().is_some() {
        return Ok(value);
    }
    if value.get_type() == "int"
        && UnpackFloat::unpack_value(value)?.is_some_and(|it| it.0.abs() >= 10f64.powi(MOST_DIGITS))
    {
        return Err(anyhow!("this number is too large\nit may have {MOST_DIGITS} digits").into());
    }
    charge(entry_count(value) * BYTES_PER_ENTRY);
    Ok(value)
}

pub(super) fn entry_count(value: Value) -> usize {
    match value.get_type() {
        "dict" => DictRef::from_value(value).map_or(0, |dict| dict.len()),
        "struct" => StructRef::from_value(value).map_or(0, |record| record.iter().len()),
        "set" => value.length().unwrap_or(0) as usize,
        _ => 0,
    }
}

/// What `make` gives for the lists' first items, then for their second, and so on.
fn across<'v, 'a, 'e>(
    lists: &[Value<'v>],
    evaluator: &mut Evaluator<'v, 'a, 'e>,
    make: impl Fn(&[Value<'v>], &mut Evaluator<'v, 'a, 'e>) -> starlark::Result<Value<'v>>,
) -> starlark::Result<Vec<Value<'v>>> {
    let lists = lists.iter().map(|list| list.iterate(evaluator.heap()));
    let mut lists = lists.collect::<Result<Vec<_>, _>>()?;
    let (mut results, mut row) = (Vec::new(), Vec::new());
    loop {
        row.clear();
        row.extend(lists.iter_mut().map_while(Iterator::next));
        if row.len() < lists.len().max(1) {
            return Ok(results);
        }
        results.push(make(&row, evaluator)?);
        meter::check(evaluator)?;
    }
}

/// A loop takes one number at a time, and a very long one is how a script says `while`.
fn follows_in(evaluator: &Evaluator) -> bool {
    evaluator.call_stack_top_location().is_some_and(|at| {
        let before = &at.file.source()[..at.span.begin().get() as usize];
        let rest = before.trim_end_matches(' ').strip_suffix("in");
        rest.is_some_and(|rest| rest.ends_with([' ', ')', ']']))
    })
}
