//! Functions 0Bh and 10h: the palettes.

use asmlab_cpu_x86::registers::{BX, CX, DX, ES};
use asmlab_machine::Stop;

use super::variables;
use crate::call::Call;
use crate::unsupported;
use crate::vga::Vga;
use crate::vga::modes::Format;
use crate::vga::registers::attribute::{BLINKS, BORDER, COLOUR_SELECT, MODE, SIXTEEN_COLOUR_PAGES};

/// Function 0Bh: the background, or one of the CGA's two sets of colours.
pub fn set_as_on_cga(call: &mut Call) {
    const BRIGHT: u8 = 0x10;
    const SECOND_SET: u8 = 0x20;
    let (sets_background, value) = (call.high(BX) == 0, call.low(BX));
    let bus = &mut call.core.bus;
    if sets_background {
        variables::set_bits(bus, variables::CGA_COLOURS, 0x1f, value);
    } else {
        variables::set_bits(bus, variables::CGA_COLOURS, SECOND_SET, value << 5);
    }
    let choice = variables::byte(bus, variables::CGA_COLOURS);
    let Vga { mode, registers, .. } = bus.devices.get_mut();
    if sets_background {
        let colour = value & 7 | (value & 8) << 1;
        registers.attribute[BORDER] = colour;
        if mode.format != Format::Text {
            registers.attribute[0] = colour;
        }
    }
    if mode.format == (Format::Cga { bits: 2 }) {
        let colours = [2, 4, 6].map(|colour| colour | choice & BRIGHT | (choice & SECOND_SET) >> 5);
        registers.attribute[1..4].copy_from_slice(&colours);
    }
}

pub fn call(call: &mut Call) -> Result<(), Stop> {
    let (function, low, high) = (call.al(), call.low(BX), call.high(BX));
    let (segment, table) = (call.word(ES), call.word(DX));
    let entries = (0..call.word(CX).min(256)).map(|count| low.wrapping_add(count as u8));
    let mut attribute = call.device::<Vga>().registers.attribute;
    let has_small_pages = attribute[MODE] & SIXTEEN_COLOUR_PAGES != 0;
    let page_shift = if has_small_pages { 0 } else { 2 };
    match function {
        0x00 => attribute.get_mut(usize::from(low)).into_iter().for_each(|value| *value = high),
        0x01 => attribute[BORDER] = high,
        0x02 => {
            attribute[..16].copy_from_slice(&call.read::<16>(segment, table));
            [attribute[BORDER]] = call.read(segment, table + 16);
        }
        0x03 if low <= 1 => attribute[MODE] = attribute[MODE] & !BLINKS | (low * BLINKS),
        0x03 => {}
        0x07 => call.set_bytes(BX, attribute.get(usize::from(low)).copied().unwrap_or(0), low),
        0x08 => call.set_bytes(BX, attribute[BORDER], low),
        0x09 => call.write(segment, table, &[&attribute[..16], &[attribute[BORDER]]].concat()),
        0x10 => {
            let colour = [call.high(DX), call.high(CX), call.low(CX)];
            call.device::<Vga>().dac.set(low, colour);
        }
        0x12 => {
            for (index, offset) in entries.zip((table..).step_by(3)) {
                let colour = call.read(segment, offset);
                call.device::<Vga>().dac.set(index, colour);
            }
        }
        0x13 if low == 0 => attribute[MODE] = attribute[MODE] & !SIXTEEN_COLOUR_PAGES | high << 7,
        0x13 => attribute[COLOUR_SELECT] = high << page_shift & 0x0f,
        0x15 => {
            let [red, green, blue] = call.device::<Vga>().dac.get(low);
            call.set_bytes(DX, red, call.low(DX));
            call.set_bytes(CX, green, blue);
        }
        0x17 => {
            let dac = &call.device::<Vga>().dac;
            let levels: Vec<u8> = entries.flat_map(|index| dac.get(index)).collect();
            call.write(segment, table, &levels);
        }
        0x18 => call.device::<Vga>().dac.mask = low,
        0x19 => {
            let mask = call.device::<Vga>().dac.mask;
            call.set_word(BX, mask.into());
        }
        0x1a => call.set_bytes(BX, attribute[COLOUR_SELECT] >> page_shift, has_small_pages.into()),
        0x1b => {
            let dac = &mut call.device::<Vga>().dac;
            for index in entries {
                let [red, green, blue] = dac.get(index).map(u32::from);
                dac.set(index, [((30 * red + 59 * green + 11 * blue + 50) / 100) as u8; 3]);
            }
        }
        _ => return Err(unsupported::subfunction(call.vector, call.function(), function)),
    }
    let vga = call.device::<Vga>();
    vga.registers.attribute = attribute;
    vga.is_in_use |= matches!(function, 0x00 | 0x02 | 0x10 | 0x12);
    Ok(())
}
