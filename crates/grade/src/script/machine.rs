//! The methods of `m` for registers, keys and the console.

use anyhow::Context;
use asmlab_session::Field;
use starlark::collections::SmallMap;
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::Value;
use starlark::values::none::NoneType;

use super::memory::set_aside;
use super::numbers::{Reading, to_bits};
use super::{Plain, trial};
use crate::difference::quoted;
use crate::trial::Trial;

#[starlark_module]
pub(super) fn methods(builder: &mut GlobalsBuilder) {
    fn reg<'v>(
        name: &str,
        #[starlark(require = named, default = false)] signed: bool,
        #[starlark(require = named)] float: Option<bool>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        let value = read_register(trial(evaluator)?, name, signed, float)?;
        Ok(value.to_value(evaluator.heap()))
    }

    fn set<'v>(
        #[starlark(kwargs)] registers: SmallMap<String, Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<NoneType> {
        let trial = trial(evaluator)?;
        let (values, words) = assignments(trial, &registers)?;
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

    fn r#type(text: &str, evaluator: &mut Evaluator) -> anyhow::Result<NoneType> {
        let trial = trial(evaluator)?;
        trial.session.type_text(text.as_bytes());
        trial.story.tell(format!("Typed {}", quoted(text)));
        Ok(NoneType)
    }

    fn press(key: &str, evaluator: &mut Evaluator) -> anyhow::Result<NoneType> {
        move_key(trial(evaluator)?, key, "Pressed", &[true, false])
    }

    fn down(key: &str, evaluator: &mut Evaluator) -> anyhow::Result<NoneType> {
        move_key(trial(evaluator)?, key, "Held down", &[true])
    }

    fn up(key: &str, evaluator: &mut Evaluator) -> anyhow::Result<NoneType> {
        move_key(trial(evaluator)?, key, "Let go of", &[false])
    }
}

fn move_key(trial: &mut Trial, key: &str, verb: &str, downs: &[bool]) -> anyhow::Result<NoneType> {
    downs.iter().try_for_each(|&is_down| trial.session.move_key(key, is_down))?;
    trial.story.tell(format!("{verb} the key {}", quoted(key)));
    Ok(NoneType)
}

pub(super) fn read_register(
    trial: &Trial,
    name: &str,
    signed: bool,
    float: Option<bool>,
) -> anyhow::Result<Plain> {
    let field = trial.session.field(name)?;
    let reading = Reading { signed, float: float.unwrap_or(field.float) };
    reading.of(trial.session.get(&field).into(), field.bits)
}

type Assignments = (Vec<(Field, u32)>, Vec<String>);

/// What `name = value` would put in each register, and the same in words.
pub(super) fn assignments(
    trial: &mut Trial,
    registers: &SmallMap<String, Value>,
) -> anyhow::Result<Assignments> {
    let assign = |(name, &value): (&String, &Value)| {
        let field = trial.session.field(name)?;
        let (value, words) = match (Plain::of(value)?, field.name.as_str()) {
            (Plain::Text(label), "pc") => (trial.session.entry(&label)?, label),
            (value, _) => argument(trial, &value, field.bits, field.float)?,
        };
        let words = format!("{} = {words}", field.name);
        Ok(((field, value), words))
    };
    registers.iter().map(assign).collect()
}

/// A number, a label, or a list to be put in spare memory: its bits, and how to tell of it.
pub(super) fn argument(
    trial: &mut Trial,
    value: &Plain,
    bits: u32,
    float: bool,
) -> anyhow::Result<(u32, String)> {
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
    let raw = to_bits(number, bits, float)?;
    Ok((raw.try_into().context("no register is that wide")?, words))
}
