//! Random cases, which are the same for the solution, for every hand-in, and on every day.

use anyhow::ensure;
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::Value;
use starlark::values::list_or_tuple::UnpackListOrTuple;

use super::declare::Declared;
use super::trial;

pub(crate) fn seed_from(text: &str) -> u64 {
    let mut checksum = flate2::Crc::new();
    checksum.update(text.as_bytes());
    checksum.sum().into()
}

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn randint(low: i64, high: i64, evaluator: &mut Evaluator) -> anyhow::Result<i64> {
        ensure!(low <= high, "no number is from {low} to {high}\ngive the lower one first");
        draw(evaluator, low, high)
    }

    fn choice<'v>(
        items: UnpackListOrTuple<Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        ensure!(!items.items.is_empty(), "there is nothing to choose from");
        Ok(items.items[draw(evaluator, 0, items.items.len() as i64 - 1)? as usize])
    }
}

fn draw(evaluator: &mut Evaluator, low: i64, high: i64) -> anyhow::Result<i64> {
    if let Ok(trial) = trial(evaluator) {
        return Ok(trial.random.i64(low..=high));
    }
    Ok(Declared::of(evaluator)?.random.i64(low..=high))
}
