use egui::{Align, Button, Layout, RichText, Theme, Ui, vec2};

use crate::command::Command;
use crate::document::Document;
use crate::opener::Opener;
use crate::speaker::Speaker;
use crate::theme::Palette;

const GROUPS: [&[Command]; 2] = [
    &[Command::Run, Command::Pause, Command::Step, Command::Reset],
    &[Command::Reload, Command::Open],
];

/// Returns the command that was clicked.
pub fn show(
    ui: &mut Ui,
    document: Option<&Document>,
    opener: &mut Opener,
    speaker: &mut Speaker,
) -> Option<Command> {
    let mut clicked = None;
    ui.spacing_mut().interact_size.y = 26.0;
    ui.spacing_mut().button_padding = vec2(10.0, 4.0);
    ui.spacing_mut().item_spacing.x = 6.0;
    ui.horizontal(|ui| {
        for (index, group) in GROUPS.into_iter().enumerate() {
            if index > 0 {
                ui.add_space(14.0);
            }
            for &command in group {
                if show_button(ui, command, command.is_enabled(document)) {
                    clicked = Some(command);
                }
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            show_theme_switch(ui);
            if speaker.has_sounded() {
                ui.toggle_value(&mut speaker.is_muted, "Mute");
            }
            ui.add_space(14.0);
            opener.show_path_field(ui);
        });
    });
    clicked
}

fn show_button(ui: &mut Ui, command: Command, enabled: bool) -> bool {
    let key = ui.ctx().format_shortcut(&command.shortcut());
    let key = RichText::new(key).size(11.5).color(Palette::of(ui).faint);
    let button = ui.add_enabled(enabled, Button::new((command.name(), key)).gap(7.0));
    button.accessible_name(command.name()).on_hover_text(command.explanation()).clicked()
}

fn show_theme_switch(ui: &mut Ui) {
    let (name, other) = match ui.ctx().theme() {
        Theme::Dark => ("Light theme", Theme::Light),
        Theme::Light => ("Dark theme", Theme::Dark),
    };
    if ui.button(name).clicked() {
        ui.ctx().set_theme(other);
    }
}
