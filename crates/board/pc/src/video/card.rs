//! Functions 12h, 1Ah, 1Bh and 1Ch: what the card is, its options, and its state.

use asmlab_cpu_x86::far_pointer;
use asmlab_cpu_x86::registers::{BX, CX, DI, ES};
use asmlab_machine::Bus;

use super::fonts::ROM_SEGMENT;
use super::variables::{self, CONTROL, LINES_200, LINES_400, OPTIONS};
use crate::boot::put;
use crate::call::Call;
use crate::vga::Vga;
use crate::vga::registers::{SCREEN_OFF, attribute, sequencer};

const VGA_WITH_COLOUR_MONITOR: u8 = 0x08;
const SWITCH_SETTINGS: u8 = 0x09;
/// Which modes, counts of lines and fonts there are, for function 1Bh to point at.
const ABILITIES: [u8; 12] = [0xff, 0xe0, 0x0f, 0, 0, 0, 0, 0x07, 0x08, 0x02, 0xfd, 0x0c];
const ABILITIES_OFFSET: u32 = 0x0f00;

pub fn initialise(bus: &mut Bus) {
    const HAS_256_KB: u8 = 0x60;
    const IS_VGA: u8 = 0x41;
    variables::set(bus, CONTROL, &[HAS_256_KB]);
    variables::set(bus, variables::SWITCHES, &[SWITCH_SETTINGS]);
    variables::set(bus, OPTIONS, &[IS_VGA | LINES_400]);
}

/// Function 12h. One that is not answered leaves AL as it was, which is how programs can tell.
pub fn choose_option(call: &mut Call) {
    let (option, choice) = (call.low(BX), call.al());
    let bus = &mut call.core.bus;
    let all_if_on = if choice == 0 { 0 } else { !0 };
    match (option, choice) {
        (0x10, _) => {
            call.set_word(BX, 3);
            return call.set_word(CX, SWITCH_SETTINGS.into());
        }
        (0x30, 0..=2) => {
            let lines = [LINES_200, 0, LINES_400][usize::from(choice)];
            variables::set_bits(bus, OPTIONS, LINES_200 | LINES_400, lines);
        }
        (0x31, 0..=1) => variables::set_bits(bus, OPTIONS, variables::KEEPS_PALETTE, all_if_on),
        (0x32 | 0x33, 0..=1) => {}
        (0x34, 0..=1) => variables::set_bits(bus, CONTROL, variables::EXACT_CURSOR, all_if_on),
        (0x36, 0..=1) => {
            let clocking =
                &mut bus.devices.get_mut::<Vga>().registers.sequencer[sequencer::CLOCKING];
            *clocking = *clocking & !SCREEN_OFF | SCREEN_OFF & all_if_on;
        }
        _ => return,
    }
    call.set_al(call.function());
}

/// Function 1Ah.
pub fn name_display(call: &mut Call) {
    if call.al() == 0 {
        call.set_word(BX, VGA_WITH_COLOUR_MONITOR.into());
    }
    call.set_al(call.function());
}

/// Function 1Bh.
pub fn describe_state(call: &mut Call) {
    let bus = &mut call.core.bus;
    put(&mut bus.memory, ROM_SEGMENT * 16 + ABILITIES_OFFSET, &ABILITIES);
    let Vga { mode, registers, .. } = bus.devices.get();
    let [last_row, height] = variables::get(bus, variables::LAST_ROW);
    let mut state = [0; 64];
    state[..4].copy_from_slice(&far_pointer(ROM_SEGMENT, ABILITIES_OFFSET).to_le_bytes());
    state[4..0x22].copy_from_slice(&variables::get::<30>(bus, variables::MODE));
    state[0x22..0x26].copy_from_slice(&[
        last_row.wrapping_add(1),
        height,
        0,
        VGA_WITH_COLOUR_MONITOR,
    ]);
    state[0x27..0x29].copy_from_slice(&(1u16 << mode.bits_per_pixel().min(8)).to_le_bytes());
    state[0x29] = mode.page_count();
    state[0x2a] = [200, 350, 400].iter().filter(|&&lines| lines < mode.height).count() as u8;
    state[0x2d] = 0x11 | (registers.attribute[attribute::MODE] & attribute::BLINKS) << 2;
    state[0x31] = 3;
    call.write(call.word(ES), call.word(DI), &state);
    call.set_al(call.function());
}

/// Function 1Ch. CX chooses among the registers, the variables and the DAC.
pub fn save_or_restore(call: &mut Call) {
    const BLOCK: usize = 64;
    let (segment, buffer, parts) = (call.word(ES), call.word(BX), call.low(CX));
    let mut state = Vec::new();
    visit_state(&mut call.core.bus, parts, |bytes| state.extend_from_slice(bytes));
    match call.al() {
        0 => call.set_word(BX, state.len().div_ceil(BLOCK) as u32),
        1 => call.write(segment, buffer, &state),
        2 => {
            let saved: Vec<u8> = call.bytes(segment, buffer).take(state.len()).collect();
            let mut saved = saved.into_iter();
            visit_state(&mut call.core.bus, parts, |bytes| {
                bytes.iter_mut().zip(&mut saved).for_each(|(byte, saved)| *byte = saved);
            });
            super::mode::recall(&mut call.core.bus);
        }
        _ => return,
    }
    call.set_al(call.function());
}

/// Shows `visit` each piece of the chosen parts in turn, and keeps what it leaves there.
fn visit_state(bus: &mut Bus, parts: u8, mut visit: impl FnMut(&mut [u8])) {
    let Vga { registers, dac, .. } = bus.devices.get_mut();
    if parts & 1 != 0 {
        visit(std::slice::from_mut(&mut registers.miscellaneous));
        visit(&mut registers.sequencer);
        visit(&mut registers.graphics);
        visit(&mut registers.crtc);
        visit(&mut registers.attribute);
    }
    if parts & 4 != 0 {
        for index in 0..=u8::MAX {
            let mut colour = dac.get(index);
            visit(&mut colour);
            dac.set(index, colour);
        }
    }
    if parts & 2 != 0 {
        for (first, count) in [(variables::MODE, 30), (variables::LAST_ROW, 6)] {
            let bytes = &mut variables::get::<30>(bus, first)[..count];
            visit(bytes);
            variables::set(bus, first, bytes);
        }
    }
}
