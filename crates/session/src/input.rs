//! The keyboard and the mouse, from outside.

use asmlab_devices::{Key, Keyboard, Mouse, Pointer, Stroke, Supply};

use crate::{Action, Session, Unknown};

impl Session {
    pub fn type_text(&mut self, text: &[u8]) {
        self.apply(Action::Text(text.to_vec()));
    }

    /// A machine that takes only text ignores a key that types none.
    pub fn strike(&mut self, stroke: Stroke) {
        self.apply(match stroke {
            Stroke::Text(byte) => Action::Text(vec![byte]),
            Stroke::Press(key) => Action::Press(key.name()),
            Stroke::Down(key) => Action::Down(key.name()),
            Stroke::Up(key) => Action::Up(key.name()),
        });
    }

    /// The key of that name, if this machine has it.
    pub fn key(&self, name: &str) -> Result<Key, Unknown> {
        let key = Key::named(name).map_err(Unknown::Invalid)?;
        let is_known = key.character().is_some()
            || self.machine.core.bus.devices.get::<Keyboard>().has_key_moves;
        is_known.then_some(key).ok_or_else(|| {
            Unknown::Invalid(format!(
                "this machine's keyboard has no key called {name:?}\nit has only keys that type a character"
            ))
        })
    }

    /// Whether the program follows keys going down and up, and not just the text that they type.
    pub fn wants_key_moves(&self) -> bool {
        self.machine.core.bus.devices.get::<Keyboard>().wants_key_moves
    }

    pub fn set_supply(&mut self, supply: Supply) {
        if self.machine.core.bus.devices.get::<Keyboard>().supply != supply {
            self.apply(Action::Supply(supply));
        }
    }

    pub fn wants_mouse(&self) -> bool {
        self.machine.core.bus.devices.get::<Mouse>().is_wanted
    }

    pub fn point(&mut self, pointer: Pointer) -> Result<(), Unknown> {
        if !self.machine.core.bus.devices.get::<Mouse>().is_present {
            return Err(Unknown::Invalid("this machine has no mouse".into()));
        }
        let Pointer { x, y, left, right } = pointer;
        self.apply(Action::Mouse { x, y, left, right });
        Ok(())
    }
}
