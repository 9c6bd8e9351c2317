//! What the console and the display share: either can be the program's keyboard.

use egui::{Event, EventFilter, Frame, Key, Margin, Response, Ui};

use crate::theme::Palette;

/// Arrows and Escape must not take the focus away in the middle of a game. Tab may.
const KEPT_KEYS: EventFilter =
    EventFilter { tab: false, horizontal_arrows: true, vertical_arrows: true, escape: true };

#[derive(Default)]
pub struct KeyTaker {
    wants_focus: bool,
    has_focus: bool,
}

impl KeyTaker {
    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    pub fn has_focus(&self) -> bool {
        self.has_focus
    }

    /// What was typed at a pane in this frame. A click anywhere in it gives it the keyboard.
    pub fn take(&mut self, ui: &Ui, pane: &Response) -> String {
        self.has_focus = ui.memory(|memory| memory.has_focus(pane.id));
        // Text and buttons in the pane take clicks that are meant for it too.
        let clicked = pane.contains_pointer() && ui.input(|input| input.pointer.any_click());
        if std::mem::take(&mut self.wants_focus) && !self.has_focus {
            pane.request_focus();
            ui.ctx().request_repaint();
        }
        if clicked {
            self.wants_focus = true;
            ui.ctx().request_repaint();
        }
        if !self.has_focus {
            return String::new();
        }
        ui.memory_mut(|memory| memory.set_focus_lock_filter(pane.id, KEPT_KEYS));
        ui.input(|input| input.events.iter().filter_map(text_of).collect())
    }
}

fn text_of(event: &Event) -> Option<&str> {
    match event {
        Event::Text(text) | Event::Paste(text) => Some(text),
        Event::Key { key: Key::Enter, pressed: true, .. } => Some("\n"),
        Event::Key { key: Key::Backspace, pressed: true, .. } => Some("\x08"),
        Event::Key { key: Key::Escape, pressed: true, .. } => Some("\x1b"),
        _ => None,
    }
}

pub fn show_badge(ui: &mut Ui, text: &str) {
    let palette = Palette::of(ui);
    let badge = Frame::new().fill(palette.accent).corner_radius(4);
    badge
        .inner_margin(Margin::symmetric(8, 0))
        .show(ui, |ui| ui.colored_label(palette.paper, text));
}
