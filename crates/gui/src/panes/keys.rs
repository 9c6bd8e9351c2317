//! What the console and the display share: either can be the program's keyboard.

use asmlab_session::{Key, Stroke};
use egui::{Event, EventFilter, Frame, Margin, Response, Ui};

use crate::native::KEYPAD;
use crate::theme::Palette;

/// Arrows and Escape must not take the focus away in the middle of a game. Tab may.
const KEPT_KEYS: EventFilter =
    EventFilter { tab: false, horizontal_arrows: true, vertical_arrows: true, escape: true };

#[derive(Default)]
pub struct KeyTaker {
    wants_focus: bool,
    has_focus: bool,
    /// Those that the program has been told are down.
    held: Vec<Key>,
}

impl KeyTaker {
    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    pub fn has_focus(&self) -> bool {
        self.has_focus
    }

    /// What was typed at a pane in this frame. A click anywhere in it gives it the keyboard.
    pub fn take(&mut self, ui: &Ui, pane: &Response, wants_moves: bool) -> Vec<Stroke> {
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
        // Nobody will hear of these keys being let go.
        if !self.has_focus || !ui.input(|input| input.focused) {
            return self.held.drain(..).map(Stroke::Up).collect();
        }
        ui.memory_mut(|memory| memory.set_focus_lock_filter(pane.id, KEPT_KEYS));
        ui.input(|input| {
            input.events.iter().flat_map(|event| self.strokes_of(event, wants_moves)).collect()
        })
    }

    /// Text follows the user's own layout, so it is preferred unless the program needs more.
    fn strokes_of(&mut self, event: &Event, wants_moves: bool) -> Vec<Stroke> {
        match event {
            Event::Text(_) if wants_moves => Vec::new(),
            Event::Text(text) | Event::Paste(text) => text.bytes().map(Stroke::Text).collect(),
            &Event::Key { key, physical_key, pressed, .. } if wants_moves => {
                let Some(key) = key_of(physical_key.unwrap_or(key)) else { return Vec::new() };
                if !pressed && !self.held.contains(&key) {
                    return Vec::new();
                }
                self.held.retain(|&other| other != key);
                self.held.extend(pressed.then_some(key));
                vec![if pressed { Stroke::Down(key) } else { Stroke::Up(key) }]
            }
            &Event::Key { key, pressed: true, .. } => match key_of(key) {
                Some(Key::Character(control @ (b'\n' | 0x08 | 0x1b))) => {
                    vec![Stroke::Text(control)]
                }
                None | Some(Key::Character(_)) => Vec::new(),
                Some(key) => vec![Stroke::Press(key)],
            },
            _ => Vec::new(),
        }
    }
}

fn key_of(place: egui::Key) -> Option<Key> {
    use egui::Key as Host;
    if let Some(digit) = KEYPAD.iter().position(|&(.., spare)| spare == place) {
        return Some(Key::Keypad(b'0' + digit as u8));
    }
    Some(match place {
        Host::ArrowUp => Key::Up,
        Host::ArrowDown => Key::Down,
        Host::ArrowLeft => Key::Left,
        Host::ArrowRight => Key::Right,
        Host::ShiftLeft => Key::Shift,
        Host::ShiftRight => Key::RightShift,
        Host::ControlLeft | Host::ControlRight => Key::Control,
        Host::AltLeft | Host::AltRight => Key::Alt,
        Host::Minus => Key::Character(b'-'),
        Host::Quote => Key::Character(b'\''),
        // It moves the focus.
        Host::Tab => return None,
        _ => match place.symbol_or_name().as_bytes() {
            &[character] => Key::Character(character.to_ascii_lowercase()),
            _ => Key::named(place.name()).ok()?,
        },
    })
}

/// The part of some strokes that is text.
pub fn text_of(strokes: &[Stroke]) -> String {
    let byte = |stroke: &Stroke| if let Stroke::Text(byte) = *stroke { Some(byte) } else { None };
    String::from_utf8_lossy(&strokes.iter().filter_map(byte).collect::<Vec<u8>>()).into()
}

pub fn show_badge(ui: &mut Ui, text: &str) {
    let palette = Palette::of(ui);
    let badge = Frame::new().fill(palette.accent).corner_radius(4);
    badge
        .inner_margin(Margin::symmetric(8, 0))
        .show(ui, |ui| ui.colored_label(palette.paper, text));
}
