//! The BIOS calls that console programs make. Text goes to the console as a stream, so the mode
//! and the cursor are only remembered, and colours and scrolling have nothing to act on.

use asmlab_cpu_x86::flags;
use asmlab_cpu_x86::registers::{AX, BP, BX, CX, DX, ES};
use asmlab_machine::{Memory, Stop};

use crate::boot::put;
use crate::call::Call;
use crate::keys;

/// The BIOS data area, which programs also read for themselves.
const DATA: u32 = 0x40;
const MODE: u32 = 0x49;
const COLUMNS: u32 = 0x4a;
const CURSOR: u32 = 0x50;
const CURSOR_SHAPE: u32 = 0x60;

const MILLIS_PER_DAY: u64 = 24 * 60 * 60 * 1000;
const TICKS_PER_DAY: u64 = 0x18_00b0;

pub fn initialise(memory: &mut Memory) {
    put(memory, DATA * 16 + MODE, &[3, 80]);
    put(memory, DATA * 16 + CURSOR_SHAPE, &[7, 6]);
}

pub fn video(call: &mut Call) -> Result<(), Stop> {
    match call.function() {
        0x00 => {
            let mode = call.al() & 0x7f;
            call.write(DATA, MODE, &[mode]);
            call.write(
                DATA,
                COLUMNS,
                &[if matches!(mode, 0 | 1 | 4 | 5 | 0x0d | 0x13) { 40 } else { 80 }],
            );
            call.write(DATA, CURSOR, &[0, 0]);
        }
        0x01 => call.write(DATA, CURSOR_SHAPE, &[call.low(CX), call.high(CX)]),
        0x02 => call.write(DATA, CURSOR, &[call.low(DX), call.high(DX)]),
        0x03 => {
            for (register, field) in [(DX, CURSOR), (CX, CURSOR_SHAPE)] {
                call.set_word(register, u16::from_le_bytes(call.read(DATA, field)).into());
            }
        }
        0x05 | 0x06 | 0x07 | 0x0b => {}
        // With a blank, these only paint a colour for the text that follows.
        0x09 | 0x0a if matches!(call.al(), 0 | b' ') => {}
        0x09 | 0x0a => call.print(&vec![call.al(); call.word(CX) as usize]),
        0x0e => call.print(&[call.al()]),
        0x0f => {
            let [mode, columns] = call.read(DATA, MODE);
            call.set_bytes(AX, columns, mode);
            call.set_bytes(BX, 0, call.low(BX));
        }
        0x13 => {
            let has_attributes = call.al() & 2 != 0;
            let characters =
                call.bytes(call.word(ES), call.word(BP)).step_by(1 + usize::from(has_attributes));
            let text: Vec<u8> = characters.take(call.word(CX) as usize).collect();
            call.print(&text);
        }
        _ => return Err(call.unsupported()),
    }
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
        0x02 => {
            call.set_al(0);
            None
        }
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

pub fn clock(call: &mut Call) -> Result<(), Stop> {
    if call.function() != 0x00 {
        return Err(call.unsupported());
    }
    let ticks = (call.now() % MILLIS_PER_DAY * TICKS_PER_DAY / MILLIS_PER_DAY) as u32;
    call.set_word(CX, ticks >> 16);
    call.set_word(DX, ticks);
    call.set_al(0);
    Ok(())
}
