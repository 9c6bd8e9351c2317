use asmlab_session::{Severity, State, machine_names};
use egui::accesskit::Live;
use egui::{Align, Color32, ComboBox, Label, Layout, RichText, Ui};

use super::count;
use crate::command::Command;
use crate::document::Document;
use crate::run::{Activity, Run};
use crate::theme::Palette;

/// Returns the choice of machine, if one was made.
pub fn show(ui: &mut Ui, document: &Document) -> Option<Command> {
    let mut chosen = None;
    let palette = Palette::of(ui);
    let (text, colour) = match &document.run {
        Some(run) => describe_run(document, run, palette),
        None => (describe_failure(document), palette.error),
    };
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            chosen = show_machines(ui, document);
            ui.separator();
            if let Some(Run { session, .. }) = &document.run {
                ui.label(count(session.steps(), "step")).on_hover_text("Instructions run so far");
                ui.separator();
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let label = ui.add(Label::new(RichText::new(text).color(colour)).truncate());
                ui.ctx().accesskit_node_builder(label.id, |node| node.set_live(Live::Polite));
            });
        });
    });
    chosen
}

fn show_machines(ui: &mut Ui, document: &Document) -> Option<Command> {
    let present = match (&document.run, document.machine) {
        (Some(Run { session, .. }), _) => {
            format!("{} ({})", session.description().name, session.program().machine())
        }
        (None, machine) => machine.unwrap_or("Choose a machine").to_owned(),
    };
    let mut choice = document.machine;
    let list =
        ComboBox::from_id_salt("machine").selected_text(present).height(400.0).show_ui(ui, |ui| {
            ui.selectable_value(&mut choice, None, "Tell from the program");
            for name in machine_names() {
                ui.selectable_value(&mut choice, Some(name), name);
            }
        });
    let command = Command::UseMachine(choice);
    list.response.accessible_name(command.name()).on_hover_text(command.explanation());
    (choice != document.machine).then_some(command)
}

fn describe_failure(document: &Document) -> String {
    let errors = document.problems().filter(|problem| problem.severity == Severity::Error);
    let errors = count(errors.count() as u64, "error");
    if document.build.sources.files().is_empty() {
        return format!("Could not open the program: {errors}");
    }
    format!("Could not build: {errors}. Edit and save the file, then come back or press Reload.")
}

fn describe_run(document: &Document, run: &Run, palette: &Palette) -> (String, Color32) {
    let place = match run.current_line() {
        Some(line) => document.name_line(line),
        None => (run.session.description().format_pc)(run.session.pc()),
    };
    let state = match run.activity() {
        Activity::Ready => return (format!("Ready at {place}"), palette.text),
        Activity::Moving(_) => return ("Running…".into(), palette.accent),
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
        State::Faulted(fault) => (format!("Fault at {place}: {}", fault.message), palette.error),
    }
}
