//! A box for reaching any command, or any line, from the keyboard.

use egui::{Button, Context, Id, Key, Modal, Modifiers, TextEdit};

use crate::command::{Command, Request};
use crate::document::{Document, Spot};

const MOST_SHOWN: usize = 12;

#[derive(Default)]
pub struct Search {
    /// `None` while it is closed.
    typed: Option<String>,
    is_for_line: bool,
    chosen: usize,
}

impl Search {
    pub fn open(&mut self) {
        *self = Search { typed: Some(String::new()), ..Search::default() };
    }

    pub fn open_for_line(&mut self) {
        self.open();
        self.is_for_line = true;
    }

    pub fn is_open(&self) -> bool {
        self.typed.is_some()
    }

    pub fn show(&mut self, context: &Context, document: Option<&Document>) -> Option<Request> {
        let typed = self.typed.as_mut()?;
        let pressed =
            |key| usize::from(context.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        self.chosen = (self.chosen + pressed(Key::ArrowDown)).saturating_sub(pressed(Key::ArrowUp));
        let is_entered = pressed(Key::Enter) > 0;
        let id = Id::unique("search");
        let area = Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, 70.0]);
        let modal = Modal::new(id).area(area).show(context, |ui| {
            ui.set_width(440.0);
            let hint =
                if self.is_for_line { "Line number" } else { "Type part of a command's name" };
            let field =
                TextEdit::singleline(typed).hint_text(hint).margin(6).desired_width(f32::INFINITY);
            ui.add(field).accessible_name(hint).request_focus();
            if self.is_for_line {
                let (path, line) = (document?.file()?.path.clone(), typed.trim().parse().ok()?);
                return is_entered.then_some(Request::Reveal(Spot { path, line }));
            }
            let is_match = |command: &Command| {
                command.is_enabled(document)
                    && command.name().to_lowercase().contains(&typed.trim().to_lowercase())
            };
            let commands: Vec<Command> = Command::all().filter(is_match).take(MOST_SHOWN).collect();
            self.chosen = self.chosen.min(commands.len().saturating_sub(1));
            let mut picked = commands.get(self.chosen).filter(|_| is_entered);
            for (index, command) in commands.iter().enumerate() {
                let button = Button::selectable(index == self.chosen, command.name());
                let button =
                    button.shortcut_text(command.key_name(context)).min_size([440.0, 22.0].into());
                picked = ui.add(button).clicked().then_some(command).or(picked);
            }
            picked.map(|&command| command.into())
        });
        self.typed.take_if(|_| modal.should_close() || modal.inner.is_some());
        modal.inner
    }
}
