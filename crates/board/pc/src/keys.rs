//! The shared keyboard's bytes as a PC's keys.

use asmlab_devices::Keyboard;
use asmlab_machine::Stop;

use crate::call::Call;

pub const ENTER: u8 = b'\r';
pub const BACKSPACE: u8 = 0x08;

pub fn take(call: &mut Call) -> Result<u8, Stop> {
    call.device::<Keyboard>().take().map(character)
}

pub fn poll(call: &mut Call) -> Result<Option<u8>, Stop> {
    Ok(call.device::<Keyboard>().poll()?.map(character))
}

fn character(typed: u8) -> u8 {
    match typed {
        b'\n' => ENTER,
        // What a terminal sends for the backspace key.
        0x7f => BACKSPACE,
        other => other,
    }
}

/// Where the key for a character is on a US keyboard, or 0.
pub fn scan_code(character: u8) -> u8 {
    const ROWS: [(u8, &[u8], &[u8]); 5] = [
        (0x01, b"\x1b1234567890-=\x08\t", b"\x1b!@#$%^&*()_+"),
        (0x10, b"qwertyuiop[]\r", b"QWERTYUIOP{}"),
        (0x1e, b"asdfghjkl;'`", b"ASDFGHJKL:\"~"),
        (0x2b, b"\\zxcvbnm,./", b"|ZXCVBNM<>?"),
        (0x39, b" ", b" "),
    ];
    let in_row = |(first, plain, shifted): (u8, &[u8], &[u8])| {
        let column = |keys: &[u8]| keys.iter().position(|&key| key == character);
        Some(first + column(plain).or_else(|| column(shifted))? as u8)
    };
    ROWS.into_iter().find_map(in_row).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scan_codes_are_those_of_set_one() {
        let expected =
            [(0x1b, 0x01), (b'1', 0x02), (b'\r', 0x1c), (b'A', 0x1e), (b'?', 0x35), (b' ', 0x39)];
        for (character, code) in expected {
            assert_eq!(scan_code(character), code);
        }
    }
}
