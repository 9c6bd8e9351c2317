use egui::{RichText, Ui};

use crate::command::Command;

pub fn show(ui: &mut Ui) -> Option<Command> {
    let page = ui.vertical_centered(|ui| {
        ui.add_space(ui.available_height() * 0.3);
        ui.label(RichText::new("asmlab").size(40.0).strong());
        ui.label("Run an assembly program, or step through it and watch what each line does.");
        ui.add_space(20.0);
        ui.spacing_mut().button_padding = egui::vec2(18.0, 8.0);
        let clicked = ui.button("Open a program…").clicked();
        ui.add_space(8.0);
        ui.weak("or drop its files on this window, or type its path above");
        clicked
    });
    page.inner.then_some(Command::Open)
}
