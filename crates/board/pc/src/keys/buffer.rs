//! The BIOS's buffer of keys, and its note of the shift keys. Both are in its data area, where
//! programs read and change them for themselves.

use asmlab_machine::{Core, Memory};

use crate::bios::DATA;
use crate::boot::put;
use crate::hardware::scan_codes::{
    self, ALT, CAPS_LOCK, CONTROL, F1, F10, F11, F12, GREY, LEFT_SHIFT, RELEASED, RIGHT_SHIFT,
};

const SHIFT_KEYS: u32 = 0x17;
const HEAD: u32 = 0x1a;
const TAIL: u32 = 0x1c;
const FIRST_ENTRY: u16 = 0x1e;
const END_OF_ENTRIES: u16 = 0x3e;
const BOUNDS: u32 = 0x80;
const KEYBOARD_STATE: u32 = 0x96;

/// The bits of `SHIFT_KEYS`. The next byte has Ctrl and Alt again, two places lower.
const EITHER_SHIFT: u16 = 0x03;
const CONTROL_HELD: u16 = 0x04;
const ALT_HELD: u16 = 0x08;
const CAPITALS: u16 = 0x40;
/// The bits of `KEYBOARD_STATE`.
const AFTER_GREY: u16 = 0x02;
const HAS_GREY_KEYS: u16 = 0x10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub code: u8,
    /// 0 for a key that types nothing, or E0h if it is grey.
    pub character: u8,
}

impl Entry {
    /// The character, with grey keys not told apart.
    pub fn ascii(self) -> u8 {
        if self.character == GREY && self.code != 0 { 0 } else { self.character }
    }
}

pub fn initialise(memory: &mut Memory) {
    for (field, value) in [
        (HEAD, FIRST_ENTRY),
        (TAIL, FIRST_ENTRY),
        (BOUNDS, FIRST_ENTRY),
        (BOUNDS + 2, END_OF_ENTRIES),
        (KEYBOARD_STATE, HAS_GREY_KEYS),
    ] {
        put(memory, DATA * 16 + field, &value.to_le_bytes());
    }
}

pub fn peek(core: &Core) -> Option<Entry> {
    let head = word(core, HEAD);
    let [character, code] = word(core, head.into()).to_le_bytes();
    (head != word(core, TAIL)).then_some(Entry { code, character })
}

pub fn pop(core: &mut Core) -> Option<Entry> {
    let entry = peek(core)?;
    set_word(core, HEAD, after(word(core, HEAD)));
    Some(entry)
}

pub fn is_full(core: &Core) -> bool {
    after(word(core, TAIL)) == word(core, HEAD)
}

pub fn push(core: &mut Core, entry: Entry) {
    if !is_full(core) {
        let tail = word(core, TAIL);
        set_word(core, tail.into(), u16::from_le_bytes([entry.character, entry.code]));
        set_word(core, TAIL, after(tail));
    }
}

pub fn shift_keys(core: &Core) -> [u8; 2] {
    word(core, SHIFT_KEYS).to_le_bytes()
}

/// Acts on one byte from the keyboard.
pub fn take_in(core: &mut Core, byte: u8) {
    let (state, shifts) = (word(core, KEYBOARD_STATE), word(core, SHIFT_KEYS));
    set_word(core, KEYBOARD_STATE, state & !AFTER_GREY | if byte == GREY { AFTER_GREY } else { 0 });
    let (code, is_down) = (byte & !RELEASED, byte & RELEASED == 0);
    let hold = |bits: u16| if is_down { shifts | bits } else { shifts & !bits };
    match code {
        RIGHT_SHIFT => set_word(core, SHIFT_KEYS, hold(1)),
        LEFT_SHIFT => set_word(core, SHIFT_KEYS, hold(2)),
        CONTROL => set_word(core, SHIFT_KEYS, hold(CONTROL_HELD | CONTROL_HELD << 6)),
        ALT => set_word(core, SHIFT_KEYS, hold(ALT_HELD | ALT_HELD << 6)),
        _ if !is_down => {}
        CAPS_LOCK => set_word(core, SHIFT_KEYS, shifts ^ CAPITALS),
        _ if state & AFTER_GREY != 0 => push(core, Entry { code, character: GREY }),
        _ => translate(code, shifts).into_iter().for_each(|entry| push(core, entry)),
    }
}

fn translate(code: u8, shifts: u16) -> Option<Entry> {
    let is_shifted = shifts & EITHER_SHIFT != 0;
    let level = match shifts {
        _ if shifts & ALT_HELD != 0 => 3,
        _ if shifts & CONTROL_HELD != 0 => 2,
        _ => u8::from(is_shifted),
    };
    let silent = |code| Some(Entry { code, character: 0 });
    let plain = scan_codes::character(code, false);
    let is_letter = plain.is_some_and(|character| character.is_ascii_lowercase());
    match code {
        F1..=F10 => silent(code - F1 + [0x3b, 0x54, 0x5e, 0x68][usize::from(level)]),
        F11 | F12 => silent(code - F11 + 0x85 + 2 * level),
        _ if level == 3 => plain.and(silent(code)),
        _ if level == 2 => Some(Entry { code, character: plain.filter(|_| is_letter)? & 0x1f }),
        _ => {
            let is_upper = is_shifted != (is_letter && shifts & CAPITALS != 0);
            Some(Entry { code, character: scan_codes::character(code, is_upper)? })
        }
    }
}

fn after(entry: u16) -> u16 {
    if entry >= END_OF_ENTRIES - 2 { FIRST_ENTRY } else { entry + 2 }
}

fn word(core: &Core, field: u32) -> u16 {
    core.bus.memory.peek(DATA * 16 + field).map_or(0, |bytes| u16::from_le_bytes(*bytes))
}

fn set_word(core: &mut Core, field: u32, value: u16) {
    put(&mut core.bus.memory, DATA * 16 + field, &value.to_le_bytes());
}
