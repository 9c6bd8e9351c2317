//! Keys by the names that scripts give them.

use crate::Keyboard;

const NAMED: [(&str, u8); 5] =
    [("space", b' '), ("enter", b'\n'), ("escape", 0x1b), ("tab", b'\t'), ("backspace", 0x08)];

impl Keyboard {
    /// A key types its character as it goes down. Fails for one that has no character.
    pub fn move_key(&mut self, name: &str, is_down: bool) -> Result<(), String> {
        let character = character_of(name).ok_or_else(|| {
            format!(
                "this keyboard has no key called {name:?}\n\
                 it has single characters such as \"w\", keypad0 to keypad9, and {}",
                NAMED.map(|(name, _)| name).join(", ")
            )
        })?;
        if is_down {
            self.type_text(&[character]);
        }
        Ok(())
    }
}

fn character_of(name: &str) -> Option<u8> {
    match (name.as_bytes(), name.strip_prefix("keypad").map(str::as_bytes)) {
        (&[character], _) | (_, Some(&[character @ b'0'..=b'9'])) => Some(character),
        _ => NAMED.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|&(_, code)| code),
    }
}
