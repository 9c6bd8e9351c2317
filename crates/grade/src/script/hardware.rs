//! The methods of `m` for the keyboard, the mouse and interrupts.

use anyhow::Context;
use asmlab_session::{Interrupts, Key, Pointer, Stroke};
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::none::NoneType;

use super::trial;
use crate::difference::quoted;
use crate::trial::Trial;

#[starlark_module]
pub(super) fn methods(builder: &mut GlobalsBuilder) {
    fn r#type(text: &str, evaluator: &mut Evaluator) -> anyhow::Result<NoneType> {
        let trial = trial(evaluator)?;
        super::meter::charge(text.len());
        trial.session.type_text(text.as_bytes());
        trial.story.tell(format!("Typed {}", quoted(text)));
        Ok(NoneType)
    }

    fn press(key: &str, evaluator: &mut Evaluator) -> anyhow::Result<NoneType> {
        strike(trial(evaluator)?, key, "Pressed", Stroke::Press)
    }

    fn down(key: &str, evaluator: &mut Evaluator) -> anyhow::Result<NoneType> {
        strike(trial(evaluator)?, key, "Held down", Stroke::Down)
    }

    fn up(key: &str, evaluator: &mut Evaluator) -> anyhow::Result<NoneType> {
        strike(trial(evaluator)?, key, "Let go of", Stroke::Up)
    }

    fn mouse(
        x: u32,
        y: u32,
        #[starlark(default = false)] left: bool,
        #[starlark(default = false)] right: bool,
        evaluator: &mut Evaluator,
    ) -> anyhow::Result<NoneType> {
        let trial = trial(evaluator)?;
        let pointer = Pointer { x, y, left, right };
        trial.session.point(pointer)?;
        let held = ["no button", "the left button", "the right button", "both buttons"];
        let held = held[pointer.buttons() as usize];
        trial.story.tell(format!("Put the mouse at ({x}, {y}), with {held} down"));
        Ok(NoneType)
    }

    fn timer_rate(evaluator: &mut Evaluator) -> anyhow::Result<f64> {
        Ok(interrupts(trial(evaluator)?)?.timer_rate)
    }

    fn vector(number: u32, evaluator: &mut Evaluator) -> anyhow::Result<u32> {
        let vectors = interrupts(trial(evaluator)?)?.vectors;
        let found = vectors.get(number as usize).copied();
        found.with_context(|| format!("the vectors are numbered from 0 to {}", vectors.len() - 1))
    }

    fn in_service(evaluator: &mut Evaluator) -> anyhow::Result<Vec<u32>> {
        Ok(interrupts(trial(evaluator)?)?.in_service.into_iter().map(u32::from).collect())
    }
}

fn strike(
    trial: &mut Trial,
    name: &str,
    verb: &str,
    stroke: fn(Key) -> Stroke,
) -> anyhow::Result<NoneType> {
    let key = trial.session.key(name)?;
    trial.session.strike(stroke(key));
    trial.story.tell(format!("{verb} the key {}", quoted(name)));
    Ok(NoneType)
}

fn interrupts(trial: &Trial) -> anyhow::Result<Interrupts> {
    trial.session.interrupts().context("this machine has no table of interrupt vectors")
}
