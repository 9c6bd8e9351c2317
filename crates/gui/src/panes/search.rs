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
    /// What had the keyboard before, and gets it back unless the command gives it away.
    focused: Option<Id>,
}

impl Search {
    pub fn open(&mut self, context: &Context) {
        let focused = context.memory(|memory| memory.focused());
        *self = Search { typed: Some(String::new()), focused, ..Search::default() };
    }

    pub fn open_for_line(&mut self, context: &Context) {
        self.open(context);
        self.is_for_line = true;
    }

    pub fn is_open(&self) -> bool {
        self.typed.is_some()
    }

    pub fn show(&mut self, context: &Context, document: Option<&Document>) -> Option<Request> {
        let Some(typed) = &mut self.typed else {
            self.give_back_focus(context);
            return None;
        };
        let pressed =
            |key| usize::from(context.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        self.chosen = (self.chosen + pressed(Key::ArrowDown)).saturating_sub(pressed(Key::ArrowUp));
        let is_entered = pressed(Key::Enter) > 0;
        let id = modal_id();
        let area = Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, 70.0]);
        let modal = Modal::new(id)
            .area(area)
            .backdrop_color(egui::Color32::from_black_alpha(30))
            .show(context, |ui| {
                ui.set_width(440.0);
                let hint =
                    if self.is_for_line { "Line number" } else { "Type part of a command's name" };
                let field = TextEdit::singleline(typed)
                    .hint_text(hint)
                    .margin(6)
                    .desired_width(f32::INFINITY);
                ui.add(field).accessible_name(hint).request_focus();
                if self.is_for_line {
                    let (path, line) = (document?.file()?.path.clone(), typed.trim().parse().ok()?);
                    return is_entered.then_some(Request::Reveal(Spot { path, line }));
                }
                let commands = commands_for(typed, document);
                self.chosen = self.chosen.min(commands.len().saturating_sub(1));
                let mut picked = commands.get(self.chosen).filter(|_| is_entered);
                for (index, command) in commands.iter().enumerate() {
                    let button = Button::selectable(index == self.chosen, command.name());
                    let button = button
                        .shortcut_text(command.key_name(context))
                        .min_size([440.0, 22.0].into());
                    picked = ui.add(button).clicked().then_some(command).or(picked);
                }
                picked.map(|&command| command.into())
            });
        self.typed.take_if(|_| modal.should_close() || modal.inner.is_some());
        modal.inner
    }

    /// A dialog holds the keyboard for one frame after it has closed.
    fn give_back_focus(&mut self, context: &Context) {
        let Some(id) = self.focused else { return };
        context.request_repaint();
        context.memory_mut(|memory| {
            self.focused
                .take_if(|_| memory.top_modal_layer().is_none_or(|layer| layer.id != modal_id()));
            if self.focused.is_none() && memory.focused().is_none() {
                memory.request_focus(id);
            }
        });
    }
}

/// Those that it names come before those that it only describes.
fn commands_for(typed: &str, document: Option<&Document>) -> Vec<Command> {
    let typed = typed.trim().to_lowercase();
    let is_in = |text: &str| text.to_lowercase().contains(&typed);
    let (named, others): (Vec<_>, Vec<_>) = Command::all()
        .filter(|command| command.is_enabled(document))
        .partition(|command| is_in(&command.name()));
    let described = others.into_iter().filter(|command| is_in(command.explanation()));
    named.into_iter().chain(described).take(MOST_SHOWN).collect()
}

fn modal_id() -> Id {
    Id::unique("search")
}
