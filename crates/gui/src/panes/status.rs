//! Where the run is, what its last step did, and on which machine.

use asmlab_session::{Reply, State};
use egui::accesskit::Live;
use egui::{Align, Color32, Label, Layout, RichText, Ui};

use super::{count, grouped, machine, prose};
use crate::command::Request;
use crate::document::{Document, Spot};
use crate::run::{Activity, Errand, Run};
use crate::theme::Palette;

/// Room for two lines of small type.
const HEIGHT: f32 = 30.0;

pub fn show(ui: &mut Ui, document: &Document, requests: &mut Vec<Request>) {
    let palette = Palette::of(ui);
    let errors = document.build.errors().count() as u64;
    let run = document.run.as_ref();
    let (text, colour) = match run {
        Some(run) if document.is_current() || run.is_moving() => describe_run(run, palette),
        Some(run) if run.errand().is_some() => describe_run(run, palette),
        _ if document.is_building() => ("Building…".into(), palette.faint),
        _ if errors > 0 => (format!("{} to fix", count(errors, "error")), palette.error),
        _ => ("Edited. Run or Step starts again with the new code".into(), palette.warning),
    };
    let sentence = run
        .filter(|run| document.is_current() && !run.is_racing() && run.errand().is_none())
        .and_then(|run| run.sentence.as_ref());
    ui.horizontal(|ui| {
        ui.set_height(HEIGHT);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            requests.extend(machine::show(ui, document));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let label = ui.add(Label::new(RichText::new(text).color(colour)).truncate());
                ui.ctx().accesskit_node_builder(label.id, |node| node.set_live(Live::Polite));
                if let Some(sentence) = sentence {
                    ui.separator();
                    let label = show_sentence(ui, sentence);
                    ui.ctx().accesskit_node_builder(label.id, |node| node.set_live(Live::Polite));
                }
            });
        });
    });
}

/// One that is too long for a line takes two, in smaller type.
fn show_sentence(ui: &mut Ui, sentence: &str) -> egui::Response {
    let mut words = prose(ui, &format!("Last step: {sentence}"), Palette::of(ui).text);
    if ui.painter().layout_job(words.clone()).size().x > ui.available_width() {
        words.sections.iter_mut().for_each(|section| section.format.font_id.size -= 1.5);
        (words.wrap.max_width, words.wrap.max_rows) = (ui.available_width(), 2);
    }
    ui.label(ui.painter().layout_job(words))
}

fn describe_search(run: &Run) -> Option<String> {
    let (what, step) = match (run.errand(), run.activity()) {
        (Some(Errand::Write(search, name)), _) => {
            (format!("what wrote {}", name.replace('`', "")), search.step_reached())
        }
        (Some(Errand::Calls(search)), _) => ("the calls".into(), search.step_reached()),
        (None, Activity::Moving(motion)) => ("the place to stop".into(), motion.step_searched()?),
        _ => return None,
    };
    Some(format!("Looking for {what}, at step {}", grouped(step)))
}

fn describe_run(run: &Run, palette: &Palette) -> (String, Color32) {
    if let Some(search) = describe_search(run) {
        return (format!("{search}… Pause gives up"), palette.accent);
    }
    let place = match run.current_line() {
        Some(line) => Spot::new(run.session.program().sources(), line).to_string(),
        None => (run.session.description().format_pc)(run.session.pc()),
    };
    let state = match run.activity() {
        Activity::Ready => return (format!("Ready at {place}"), palette.text),
        Activity::Moving(motion) if motion.is_leap() => {
            return ("Repeating the run to get there…".into(), palette.accent);
        }
        Activity::Moving(_) if run.session.is_in_past() => {
            return ("Running again with the same input. Type to take over".into(), palette.accent);
        }
        Activity::Moving(_) if run.pace.is_short_of_time() => {
            let advice =
                "Running… If the game crawls or stays black, choose more steps/s at the right";
            return (advice.into(), palette.accent);
        }
        Activity::Moving(_) => return ("Running…".into(), palette.accent),
        Activity::Waiting(_) if run.dialog().is_some_and(|own| own.reply == Reply::None) => {
            return ("Waiting for OK".into(), palette.accent);
        }
        Activity::Waiting(_) => &State::Waiting,
        Activity::Stopped(state) => state,
    };
    match state {
        State::Paused => (format!("Paused at {place}"), palette.text),
        State::Breakpoint => (format!("Breakpoint at {place}"), palette.text),
        State::Waiting => (format!("Waiting for input at {place}"), palette.accent),
        State::Stuck => {
            (format!("Stuck at {place}, in a loop that can never end"), palette.warning)
        }
        State::Exited(0) => ("Finished".into(), palette.success),
        State::Exited(code) => (format!("Finished with exit code {code}"), palette.success),
        State::Faulted(fault) => {
            (format!("Fault at {place}: {}", fault.message.replace('`', "")), palette.error)
        }
    }
}
