//! Choosing the machine, and how many steps make a second on it.

use asmlab_session::{Choices, machine_names};
use egui::{ComboBox, Ui};

use super::grouped;
use crate::command::{Command, Request};
use crate::document::Document;

const THOUSANDS_OF_STEPS: [u64; 9] =
    [100, 300, 1_000, 3_000, 10_000, 20_000, 50_000, 200_000, 1_000_000];
const ABOUT_RATES: &str = "The machine's speed, in steps a second. A thousand are one of DOSBox's \
    cycles. A game written for a fast computer may need 50 million. To keep a speed, put \
    steps_per_second under [settings] in asmlab.toml";

/// From right to left.
pub fn show(ui: &mut Ui, document: &Document) -> Option<Request> {
    let mut choices = document.launch.choices.clone();
    ui.add_enabled_ui(!document.is_replay(), |ui| {
        show_machines(ui, document, &mut choices);
        show_rates(ui, document, &mut choices);
    });
    (choices != document.launch.choices).then_some(Request::Choose(choices))
}

/// The rate that [`Command::Faster`] or [`Command::Slower`] would choose.
pub fn next_rate(document: &Document, command: Command) -> Option<u64> {
    let present = document.steps_per_second().filter(|_| !document.is_replay())?;
    match command {
        Command::Faster => rates().find(|&rate| rate > present),
        _ => rates().rfind(|&rate| rate < present),
    }
}

fn rates() -> impl DoubleEndedIterator<Item = u64> {
    THOUSANDS_OF_STEPS.into_iter().map(|thousands| thousands * 1000)
}

fn show_machines(ui: &mut Ui, document: &Document, choices: &mut Choices) {
    let present = match document.run.as_ref().map(|run| &run.session) {
        Some(session) => {
            format!("{} ({})", session.description().name, session.program().machine())
        }
        None => choices.machine.clone().unwrap_or("Choose a machine".into()),
    };
    let list = ComboBox::from_id_salt("machine").selected_text(present).height(500.0);
    let list = list.show_ui(ui, |ui| {
        ui.selectable_value(&mut choices.machine, None, "Tell from the program");
        for name in machine_names() {
            ui.selectable_value(&mut choices.machine, Some(name.into()), name);
        }
    });
    list.response.accessible_name("Machine").on_hover_text("The machine that the program runs on");
}

fn show_rates(ui: &mut Ui, document: &Document, choices: &mut Choices) {
    let Some(present) = document.steps_per_second() else { return };
    let present = format!("{}M steps/s", present as f64 / 1e6);
    let list = ComboBox::from_id_salt("rate").selected_text(present).height(500.0);
    let list = list.show_ui(ui, |ui| {
        ui.selectable_value(&mut choices.steps_per_second, None, "Its usual speed");
        for rate in rates() {
            let (millions, cycles) = (rate as f64 / 1e6, grouped(rate / 1000));
            let name = format!("{millions} million steps a second ({cycles} cycles)");
            ui.selectable_value(&mut choices.steps_per_second, Some(rate), name);
        }
    });
    list.response.accessible_name("Machine's speed").on_hover_text(ABOUT_RATES);
}
