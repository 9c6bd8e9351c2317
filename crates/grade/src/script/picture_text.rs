//! `m.text`, `m.attributes` and `m.video_mode`.

use asmlab_session::TextScreen;
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;

use super::trial;
use crate::marks::Failure;

#[starlark_module]
pub(super) fn methods(builder: &mut GlobalsBuilder) {
    fn text(evaluator: &mut Evaluator) -> anyhow::Result<Vec<String>> {
        Ok(text_screen(evaluator)?.lines())
    }

    fn attributes(evaluator: &mut Evaluator) -> anyhow::Result<Vec<Vec<u32>>> {
        let screen = text_screen(evaluator)?;
        Ok(screen
            .rows()
            .map(|row| row.iter().map(|cell| cell.attribute.into()).collect())
            .collect())
    }

    fn video_mode(evaluator: &mut Evaluator) -> anyhow::Result<u32> {
        mode(evaluator)
    }
}

fn text_screen(evaluator: &mut Evaluator) -> anyhow::Result<TextScreen> {
    let mode = mode(evaluator)?;
    let screen = trial(evaluator)?.session.text_screen();
    Ok(screen.ok_or_else(|| {
        Failure::wrong(format!("The screen should show text, but is in graphics mode {mode:02X}h."))
    })?)
}

fn mode(evaluator: &mut Evaluator) -> anyhow::Result<u32> {
    let mode = trial(evaluator)?.session.video_mode();
    mode.ok_or_else(|| {
        anyhow::anyhow!(
            "this machine has no text screen or video modes\n`m.output()` gives what it has printed"
        )
    })
}
