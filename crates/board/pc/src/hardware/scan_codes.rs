//! Scan code set 1, on a US keyboard.

use asmlab_devices::Key;

/// Added to a key's code when it is let go.
pub const RELEASED: u8 = 0x80;
/// Comes before each code of a grey key.
pub const GREY: u8 = 0xe0;
pub const CONTROL: u8 = 0x1d;
pub const LEFT_SHIFT: u8 = 0x2a;
pub const RIGHT_SHIFT: u8 = 0x36;
pub const ALT: u8 = 0x38;
pub const CAPS_LOCK: u8 = 0x3a;
pub const F1: u8 = 0x3b;
pub const F10: u8 = 0x44;
pub const F11: u8 = 0x57;
pub const F12: u8 = 0x58;

/// The first code of each row, and what its keys type, without Shift and with it.
const ROWS: [(u8, &[u8], &[u8]); 7] = [
    (0x01, b"\x1b1234567890-=\x08\t", b"\x1b!@#$%^&*()_+\x08\t"),
    (0x10, b"qwertyuiop[]\r", b"QWERTYUIOP{}\r"),
    (0x1e, b"asdfghjkl;'`", b"ASDFGHJKL:\"~"),
    (0x2b, b"\\zxcvbnm,./", b"|ZXCVBNM<>?"),
    (0x37, b"*", b"*"),
    (0x39, b" ", b" "),
    (KEYPAD, KEYPAD_KEYS, KEYPAD_KEYS),
];
const KEYPAD: u8 = 0x47;
const KEYPAD_KEYS: &[u8] = b"789-456+1230.";

/// A key, and what has to be held down with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chord {
    pub held: Option<u8>,
    pub is_grey: bool,
    pub code: u8,
}

/// The shared keyboard's byte as a PC has it.
pub fn ascii(typed: u8) -> u8 {
    match typed {
        b'\n' => b'\r',
        // What a terminal sends for the backspace key.
        0x7f => 0x08,
        other => other,
    }
}

/// `None` for a character that no key types.
pub fn chord(key: Key) -> Option<Chord> {
    let plain = |code| Chord { held: None, is_grey: false, code };
    let on_keypad = |digit| Some(KEYPAD + KEYPAD_KEYS.iter().position(|&own| own == digit)? as u8);
    let grey = |digit| Some(Chord { is_grey: true, ..plain(on_keypad(digit)?) });
    match key {
        Key::Character(typed) => typing(ascii(typed)),
        Key::Keypad(digit) => on_keypad(digit).map(plain),
        Key::Function(number @ 11..) => Some(plain(F11 + number - 11)),
        Key::Function(number) => Some(plain(F1 + number - 1)),
        Key::Up => grey(b'8'),
        Key::Down => grey(b'2'),
        Key::Left => grey(b'4'),
        Key::Right => grey(b'6'),
        Key::Home => grey(b'7'),
        Key::End => grey(b'1'),
        Key::PageUp => grey(b'9'),
        Key::PageDown => grey(b'3'),
        Key::Insert => grey(b'0'),
        Key::Delete => grey(b'.'),
        Key::Shift => Some(plain(LEFT_SHIFT)),
        Key::RightShift => Some(plain(RIGHT_SHIFT)),
        Key::Control => Some(plain(CONTROL)),
        Key::Alt => Some(plain(ALT)),
        Key::CapsLock => Some(plain(CAPS_LOCK)),
    }
}

fn typing(character: u8) -> Option<Chord> {
    let in_row = |(first, plain, shifted): (u8, &[u8], &[u8])| {
        let find = |keys: &[u8], held| {
            let code = first + keys.iter().position(|&key| key == character)? as u8;
            Some(Chord { held, is_grey: false, code })
        };
        find(plain, None).or_else(|| find(shifted, Some(LEFT_SHIFT)))
    };
    ROWS.into_iter().find_map(in_row).or_else(|| {
        let letter = (1..=26).contains(&character).then(|| b'a' + character - 1)?;
        Some(Chord { held: Some(CONTROL), ..typing(letter)? })
    })
}

/// What a key types.
pub fn character(code: u8, is_shifted: bool) -> Option<u8> {
    ROWS.into_iter().find_map(|(first, plain, shifted)| {
        (if is_shifted { shifted } else { plain })
            .get(usize::from(code.checked_sub(first)?))
            .copied()
    })
}

impl Chord {
    pub fn going_down(self) -> impl Iterator<Item = u8> {
        self.held.into_iter().chain(self.is_grey.then_some(GREY)).chain([self.code])
    }

    pub fn going_up(self) -> impl Iterator<Item = u8> {
        let codes = [self.code].into_iter().chain(self.held).map(|code| code | RELEASED);
        self.is_grey.then_some(GREY).into_iter().chain(codes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes(key: Key) -> Vec<u8> {
        let chord = chord(key).unwrap();
        chord.going_down().chain(chord.going_up()).collect()
    }

    #[test]
    fn codes_are_those_of_set_one() {
        assert_eq!(codes(Key::Character(b'\n')), [0x1c, 0x9c]);
        assert_eq!(codes(Key::Character(b'?')), [0x2a, 0x35, 0xb5, 0xaa]);
        assert_eq!(codes(Key::Character(3)), [0x1d, 0x2e, 0xae, 0x9d]);
        assert_eq!(codes(Key::Keypad(b'8')), [0x48, 0xc8]);
        assert_eq!(codes(Key::Up), [0xe0, 0x48, 0xe0, 0xc8]);
        assert_eq!(codes(Key::Function(12)), [0x58, 0xd8]);
    }
}
