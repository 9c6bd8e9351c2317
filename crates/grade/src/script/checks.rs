//! The functions with which a test gives its verdict.

use anyhow::{Context, bail, ensure};
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::Value;
use starlark::values::float::UnpackFloat;
use starlark::values::none::NoneType;
use starlark::values::tuple::UnpackTuple;

use super::compare::difference;
use super::room::Room;
use super::{Plain, meter, trial};
use crate::difference::{clip, visible};
use crate::marks::Failure;
use crate::trial::Oracle;

const MOST_NOTES: usize = 100;

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn expect<'v>(
        actual: Value<'v>,
        expected: Value<'v>,
        #[starlark(default = "")] message: &str,
        #[starlark(require = named, default = UnpackFloat(0.0))] tolerance: UnpackFloat,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<NoneType> {
        check(evaluator, actual, &Plain::of(expected)?, message, tolerance.0)
    }

    fn expect_same<'v>(
        actual: Value<'v>,
        #[starlark(default = "")] message: &str,
        #[starlark(require = named, default = UnpackFloat(0.0))] tolerance: UnpackFloat,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<NoneType> {
        let expected = in_solution(evaluator, actual)?;
        check(evaluator, actual, &expected, message, tolerance.0)
    }

    fn reference<'v>(
        value: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        Ok(in_solution(evaluator, value)?.to_value(evaluator.heap()))
    }

    fn fail<'v>(
        #[starlark(args)] message: UnpackTuple<Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<NoneType> {
        let text = joined(message, " ", evaluator)?;
        let mut shown: String = text.lines().map(|line| visible(line) + "\n").collect();
        shown.pop();
        Err(Failure::wrong(shown).into())
    }

    fn score(
        fraction: UnpackFloat,
        #[starlark(default = "")] message: &str,
        evaluator: &mut Evaluator,
    ) -> anyhow::Result<NoneType> {
        let UnpackFloat(fraction) = fraction;
        ensure!(
            (0.0..=1.0).contains(&fraction),
            "a score is a fraction from 0 to 1, not {fraction}"
        );
        let reason = match message {
            "" => format!("This earns {:.0}% of the test's marks.", fraction * 100.0),
            _ => visible(message),
        };
        trial(evaluator)?.credit = (fraction, reason);
        Ok(NoneType)
    }

    fn print<'v>(
        #[starlark(args)] words: UnpackTuple<Value<'v>>,
        #[starlark(require = named, default = " ")] sep: &str,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<NoneType> {
        let text = joined(words, sep, evaluator)?;
        match trial(evaluator) {
            Ok(trial) => match &mut trial.onlooker {
                Some(onlooker) => onlooker.print(&text),
                None => {
                    let room = MOST_NOTES - trial.notes.len();
                    trial.notes.extend(text.lines().take(room).map(|line| clip(line, 0)));
                }
            },
            // `eprintln!` would panic at a closed pipe.
            Err(_) => {
                _ = std::io::Write::write_all(
                    &mut std::io::stderr(),
                    format!("{text}\n").as_bytes(),
                )
            }
        }
        Ok(NoneType)
    }
}

fn joined<'v>(
    words: UnpackTuple<Value<'v>>,
    gap: &str,
    evaluator: &Evaluator<'v, '_, '_>,
) -> anyhow::Result<String> {
    let mut room = Room::of(evaluator);
    room.take(words.items.len(), gap.len())?;
    let written = words.items.iter().map(|&word| room.take_str(word).map(|_| word.to_str()));
    Ok(written.collect::<anyhow::Result<Vec<_>>>()?.join(gap))
}

fn check(
    evaluator: &mut Evaluator,
    actual: Value,
    expected: &Plain,
    message: &str,
    tolerance: f64,
) -> anyhow::Result<NoneType> {
    let trial = trial(evaluator)?;
    ensure!(tolerance >= 0.0, "`tolerance` must be 0 or more");
    let actual = Plain::of(actual)?;
    let Some(difference) = difference(expected, &actual, tolerance) else {
        trial.story.settle();
        return Ok(NoneType);
    };
    trial.mismatch = Some((expected.clone(), actual));
    let headline = if message.is_empty() { "The result is wrong." } else { message };
    Err(Failure::wrong(format!("{}\n{difference}", visible(headline))).into())
}

/// What `value` was when the solution came by this same call for the same time.
fn in_solution(evaluator: &mut Evaluator, value: Value) -> anyhow::Result<Plain> {
    let at = evaluator.call_stack_top_location().context("`reference` must be called directly")?;
    let site = meter::source().line_and_column(&at);
    match &mut trial(evaluator)?.oracle {
        Oracle::Absent => {
            bail!("there is no solution to compare with\nthis works only in `asmlab test`")
        }
        Oracle::Recording(recorded) => {
            let value = Plain::weighed(value, &mut recorded.weight)?;
            recorded.values.entry(site).or_default().push(value.clone());
            Ok(value)
        }
        Oracle::Replaying(recorded, taken) => {
            let values = recorded.values.get(&site).map_or(&[][..], Vec::as_slice);
            let count = taken.entry(site).or_default();
            *count += 1;
            values.get(*count - 1).cloned().ok_or_else(|| {
                let message =
                    "The program led the test to a step that it never takes with the solution.";
                Failure::wrong(message).into()
            })
        }
    }
}
