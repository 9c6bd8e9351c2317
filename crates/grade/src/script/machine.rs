//! The methods of `m` for registers and the console.

use asmlab_session::Field;
use starlark::collections::SmallMap;
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::Value;
use starlark::values::none::{NoneOr, NoneType};

use super::memory::set_aside;
use super::numbers::{Reading, to_bits};
use super::{Plain, trial};
use crate::trial::Trial;

#[starlark_module]
pub(super) fn methods(builder: &mut GlobalsBuilder) {
    fn reg<'v>(
        name: &str,
        #[starlark(require = named, default = false)] signed: bool,
        #[starlark(require = named, default = NoneOr::None)] float: NoneOr<bool>,
        #[starlark(require = named, default = false)] double: bool,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        let float = float.into_option();
        let value = read_register(trial(evaluator)?, name, signed, float, double)?;
        Ok(value.to_value(evaluator.heap()))
    }

    fn set<'v>(
        #[starlark(require = named, default = false)] double: bool,
        #[starlark(kwargs)] registers: SmallMap<String, Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<NoneType> {
        let trial = trial(evaluator)?;
        let (values, words) = assignments(trial, &registers, double)?;
        trial.story.tell(format!("Set {}", words.join(", ")));
        for (field, value) in values {
            trial.session.set(&field, value);
            trial.set_registers.retain(|other| *other != field);
            trial.set_registers.push(field);
        }
        Ok(NoneType)
    }

    fn symbol(name: &str, evaluator: &mut Evaluator) -> anyhow::Result<u32> {
        Ok(trial(evaluator)?.session.program().symbol(name)?.value)
    }

    fn output(evaluator: &mut Evaluator) -> anyhow::Result<String> {
        Ok(trial(evaluator)?.output())
    }
}

pub(super) fn read_register(
    trial: &Trial,
    name: &str,
    signed: bool,
    float: Option<bool>,
    double: bool,
) -> anyhow::Result<Plain> {
    let field = trial.session.field(name)?;
    let reading = Reading { signed, float: float.unwrap_or(field.float) };
    let lower = u64::from(trial.session.get(&field));
    if double && field.float {
        let upper = trial.session.get(&trial.session.upper_half(&field)?);
        return reading.of(u64::from(upper) << 32 | lower, 64);
    }
    reading.of(lower, field.bits)
}

type Assignments = (Vec<(Field, u32)>, Vec<String>);

/// What `name = value` would put in each register, and the same in words.
pub(super) fn assignments(
    trial: &mut Trial,
    registers: &SmallMap<String, Value>,
    double: bool,
) -> anyhow::Result<Assignments> {
    let (mut values, mut words) = (Vec::new(), Vec::new());
    for (name, &value) in registers {
        let field = trial.session.field(name)?;
        let is_pair = double && field.float;
        let (raw, told) = match Plain::of(value)? {
            Plain::Text(label) if trial.session.field("pc").is_ok_and(|pc| pc == field) => {
                (trial.session.entry(&label)?.into(), label)
            }
            value => argument(trial, &value, if is_pair { 64 } else { field.bits }, field.float)?,
        };
        words.push(format!("{} = {told}", field.name));
        if is_pair {
            values.push((trial.session.upper_half(&field)?, (raw >> 32) as u32));
        }
        values.push((field, raw as u32));
    }
    Ok((values, words))
}

/// A number, a label, or a list to be put in spare memory: its bits, and how to tell of it.
pub(super) fn argument(
    trial: &mut Trial,
    value: &Plain,
    bits: u32,
    float: bool,
) -> anyhow::Result<(u64, String)> {
    let (number, words) = match value {
        Plain::Text(expression) => {
            let number = trial.session.evaluate(expression).map_err(|unknown| {
                let advice = format!("{unknown}\nto pass text, put it in a list: [{value}, 0]");
                anyhow::Error::new(unknown).context(advice)
            })?;
            (&Plain::Int((number as i32).into()), expression.clone())
        }
        Plain::List(_) | Plain::Tuple(_) => {
            let pointer = set_aside(trial, value, None)?;
            (&Plain::Int(pointer.into()), format!("the address of {value}"))
        }
        number => (number, number.to_string()),
    };
    Ok((to_bits(number, bits, float)?, words))
}
