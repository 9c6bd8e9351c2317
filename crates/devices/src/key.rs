//! Keys, and the names that scripts give them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// The key that types this. Enter is a line feed.
    Character(u8),
    /// The keypad's key that types this digit.
    Keypad(u8),
    /// F1 to F12.
    Function(u8),
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
    Insert,
    Delete,
    Shift,
    RightShift,
    Control,
    Alt,
    CapsLock,
}

/// Something done at the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// A byte of text, typed with whichever keys it takes.
    Text(u8),
    /// Down, and up again a moment later.
    Press(Key),
    Down(Key),
    Up(Key),
}

const NAMED: [(&str, Key); 20] = [
    ("space", Key::Character(b' ')),
    ("enter", Key::Character(b'\n')),
    ("escape", Key::Character(0x1b)),
    ("tab", Key::Character(b'\t')),
    ("backspace", Key::Character(0x08)),
    ("up", Key::Up),
    ("down", Key::Down),
    ("left", Key::Left),
    ("right", Key::Right),
    ("home", Key::Home),
    ("end", Key::End),
    ("pageup", Key::PageUp),
    ("pagedown", Key::PageDown),
    ("insert", Key::Insert),
    ("delete", Key::Delete),
    ("shift", Key::Shift),
    ("rightshift", Key::RightShift),
    ("ctrl", Key::Control),
    ("alt", Key::Alt),
    ("capslock", Key::CapsLock),
];

impl Key {
    pub fn named(name: &str) -> Result<Key, String> {
        if let &[character] = name.as_bytes() {
            return Ok(Key::Character(character));
        }
        let lower = name.to_ascii_lowercase();
        let number = |prefix| lower.strip_prefix(prefix)?.parse::<u8>().ok();
        match (number("keypad"), number("f")) {
            (Some(digit @ 0..=9), _) => Ok(Key::Keypad(b'0' + digit)),
            (_, Some(number @ 1..=12)) => Ok(Key::Function(number)),
            _ => NAMED.iter().find(|(own, _)| *own == lower).map(|&(_, key)| key).ok_or_else(|| {
                format!(
                    "there is no key called {name:?}\n\
                     there are single characters such as \"w\", keypad0 to keypad9, f1 to f12, and {}",
                    NAMED.map(|(name, _)| name).join(", ")
                )
            }),
        }
    }

    pub fn name(self) -> String {
        match (NAMED.iter().find(|(_, key)| *key == self), self) {
            (Some((name, _)), _) => (*name).to_owned(),
            (_, Key::Keypad(digit)) => format!("keypad{}", char::from(digit)),
            (_, Key::Function(number)) => format!("f{number}"),
            _ => self.character().map(char::from).into_iter().collect(),
        }
    }

    /// What it types, if anything.
    pub fn character(self) -> Option<u8> {
        match self {
            Key::Character(character) | Key::Keypad(character) => Some(character),
            _ => None,
        }
    }
}
