//! Starlark checks its limits between operations. These are the ones that could, all at once, ask
//! for more memory than there is.

use std::collections::HashMap;
use std::num::NonZeroI32;

use anyhow::{Context, anyhow, ensure};
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::syntax::{AstModule, Dialect};
use starlark::values::range::Range;
use starlark::values::{Heap, UnpackValue, Value};
use starlark_syntax::syntax::ast::{AssignOp, AstStmt, Stmt};

const LONGEST: i64 = 1 << 22;
const MOST_DIGITS: usize = 300;

/// Parses a script, with `*` and `<<` as calls of the functions below.
pub(super) fn parse(name: &str, text: &str, dialect: &Dialect) -> starlark::Result<AstModule> {
    let mut script = AstModule::parse(name, text.to_owned(), dialect)?;
    let calls = [("*", "_multiply"), ("<<", "_shift_left")];
    script.replace_binary_operators(&HashMap::from(
        calls.map(|(sign, name)| (sign.into(), name.into())),
    ));
    Ok(script)
}

/// The text with `x *= y` written as `x = x * (y)`, and `<<=` likewise, on the same lines.
pub(super) fn spell_out_assignments(text: &str, dialect: &Dialect) -> Option<String> {
    if !text.contains("*=") && !text.contains("<<=") {
        return None;
    }
    let script = AstModule::parse("", text.to_owned(), dialect).ok()?;
    let (mut spelt, mut done) = (String::new(), 0);
    spell_out(script.statement(), text, &mut spelt, &mut done);
    Some(spelt + &text[done..])
}

fn spell_out(statement: &AstStmt, text: &str, spelt: &mut String, done: &mut usize) {
    let Stmt::AssignModify(_, operator @ (AssignOp::Multiply | AssignOp::LeftShift), _) =
        &statement.node
    else {
        return statement.visit_stmt(|inner| spell_out(inner, text, spelt, done));
    };
    let sign = if *operator == AssignOp::Multiply { "*" } else { "<<" };
    let (start, end) = (statement.span.begin().get() as usize, statement.span.end().get() as usize);
    // A call in the target must not be made twice.
    if let Some((target, value)) = text[start..end].split_once(&format!("{sign}="))
        && !target.contains(['(', '\n', '"', '\''])
    {
        *spelt +=
            &format!("{}{target}= {target}{sign} ({})", &text[*done..start], value.trim_start());
        *done = end;
    }
}

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn range(
        #[starlark(require = pos)] first: i32,
        #[starlark(require = pos)] second: Option<i32>,
        #[starlark(require = pos, default = 1)] step: i32,
        evaluator: &mut Evaluator,
    ) -> anyhow::Result<Range> {
        let (start, stop) = second.map_or((0, first), |stop| (first, stop));
        let step = NonZeroI32::new(step).context("the step of a range cannot be 0")?;
        let length = (i64::from(stop) - i64::from(start)) / i64::from(step.get());
        ensure!(
            length <= LONGEST || follows_in(evaluator),
            "this range is too long\nexcept straight after `in`, a range may hold {LONGEST} numbers"
        );
        Ok(Range::new(start, stop, step))
    }

    fn _multiply<'v>(
        left: Value<'v>,
        right: Value<'v>,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        for (items, times) in [(left, right), (right, left)] {
            if let Some(times) = times.unpack_i32()
                && matches!(items.get_type(), "string" | "bytes" | "list" | "tuple")
                && i64::from(items.length()?.max(1)) * i64::from(times) > LONGEST
            {
                return Err(anyhow!("this would take too much memory").into());
            }
        }
        checked(left.mul(right, heap)?)
    }

    fn _shift_left<'v>(
        left: Value<'v>,
        right: Value<'v>,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        checked(left.left_shift(right, heap)?)
    }
}

/// A loop takes one number at a time, and a very long one is how a script says `while`.
fn follows_in(evaluator: &Evaluator) -> bool {
    evaluator.call_stack_top_location().is_some_and(|at| {
        at.file.source()[..at.span.begin().get() as usize].trim_end().ends_with(" in")
    })
}

fn checked(value: Value) -> starlark::Result<Value> {
    if i64::unpack_value(value).is_err() && value.to_repr().len() > MOST_DIGITS {
        return Err(anyhow!("this number is too large\nit may have {MOST_DIGITS} digits").into());
    }
    Ok(value)
}
