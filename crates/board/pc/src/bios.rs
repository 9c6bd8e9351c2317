//! The BIOS's data area, and its calls for the keyboard and the system.

use asmlab_cpu_x86::flags;
use asmlab_cpu_x86::registers::{AX, CX, DX};
use asmlab_machine::{Memory, Stop};

use crate::boot::put;
use crate::call::Call;
use crate::keys;

/// The BIOS data area, which programs also read for themselves.
pub const DATA: u32 = 0x40;
const EQUIPMENT: u32 = 0x10;
const KILOBYTES: u32 = 0x13;
const SHIFT_KEYS: u32 = 0x17;
pub const MODE: u32 = 0x49;
pub const COLUMNS: u32 = 0x4a;
pub const CURSOR: u32 = 0x50;
pub const CURSOR_SHAPE: u32 = 0x60;
pub const LAST_ROW: u32 = 0x84;

pub fn initialise(memory: &mut Memory) {
    const COPROCESSOR_AND_COLOUR_TEXT: u8 = 0x22;
    let fields: [(u32, &[u8]); 5] = [
        (EQUIPMENT, &[COPROCESSOR_AND_COLOUR_TEXT]),
        (KILOBYTES, &640u16.to_le_bytes()),
        (MODE, &[3, 80]),
        (CURSOR_SHAPE, &[7, 6]),
        (LAST_ROW, &[24]),
    ];
    fields.into_iter().for_each(|(field, bytes)| put(memory, DATA * 16 + field, bytes));
}

/// INT 11h and INT 12h.
pub fn equipment(call: &mut Call) -> Result<(), Stop> {
    let field = if call.vector == 0x11 { EQUIPMENT } else { KILOBYTES };
    call.set_word(AX, call.read_word(DATA, field));
    Ok(())
}

pub fn keyboard(call: &mut Call) -> Result<(), Stop> {
    let key = match call.function() {
        0x00 | 0x10 => Some(keys::take(call)?),
        0x01 | 0x11 => {
            let key = keys::poll(call)?;
            call.set_flag(flags::ZERO, key.is_none());
            key
        }
        0x02 | 0x12 => {
            let [shifts, held] = call.read(DATA, SHIFT_KEYS);
            call.set_bytes(AX, if call.function() == 0x12 { held } else { 0x02 }, shifts);
            None
        }
        // How fast a held key repeats is up to the host.
        0x03 => None,
        _ => return Err(call.unsupported()),
    };
    if let Some(key) = key {
        call.set_bytes(AX, keys::scan_code(key), key);
    }
    Ok(())
}

pub fn system(call: &mut Call) -> Result<(), Stop> {
    if call.function() != 0x86 {
        return Err(call.unsupported());
    }
    let micros = call.word(CX) << 16 | call.word(DX);
    call.core.bus.clock.sleep_micros(micros.into());
    call.set_flag(flags::CARRY, false);
    Ok(())
}
