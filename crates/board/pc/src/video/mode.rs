//! Setting a mode, and the cursor's shape.

use asmlab_machine::Bus;

use super::{fonts, variables};
use crate::boot::put;
use crate::teletype::PLAIN;
use crate::vga::modes::{Format, Mode};
use crate::vga::palette::Dac;
use crate::vga::registers::crtc;
use crate::vga::{self, TEXT_MEMORY_SIZE, VesaView, Vga, WINDOW, WINDOW_SIZE};

/// A cursor's first and last rows, in a character of eight.
pub const UNDERLINE: [u8; 2] = [6, 7];

/// Leaves memory as it is.
pub fn set(bus: &mut Bus, mut mode: Mode) {
    let options = variables::byte(bus, variables::OPTIONS);
    let is_text = mode.format == Format::Text;
    if is_text && mode.columns() <= 80 && options & variables::LINES_400 == 0 {
        mode.height = if options & variables::LINES_200 == 0 { 350 } else { 200 };
    }
    let vga = bus.devices.get_mut::<Vga>();
    vga.mode = mode;
    vga.registers = mode.registers();
    let pitch = usize::from(mode.width) * mode.bytes_per_pixel();
    vga.vesa = VesaView { pitch, ..VesaView::default() };
    if options & variables::KEEPS_PALETTE == 0 {
        vga.dac = Dac::of(&mode);
    }
    vga.is_in_use |= !matches!(mode.number, 2 | 3);
    let crtc_port = if vga.registers.miscellaneous & 1 == 0 { 0x3b4 } else { 0x3d4 };
    vga::move_window(bus);

    let height = mode.character_height();
    let rows = (mode.height / u16::from(height)) as u8;
    let cga_mode = [0x2c, 0x28, 0x2d, 0x29, 0x2a, 0x2e, 0x1e].get(usize::from(mode.number));
    // A VESA mode's number does not fit. Cards give one of their own, above the VGA's.
    let number = u8::try_from(mode.number).unwrap_or(0x60 + mode.number as u8);
    variables::set(bus, variables::MODE, &[number, mode.columns(), 0]);
    variables::set_word(bus, variables::PAGE_SIZE, mode.page_size.into());
    variables::set_word(bus, variables::PAGE_START, 0);
    variables::set(bus, variables::CURSORS, &[0; 16]);
    variables::set(bus, variables::PAGE, &[0]);
    variables::set_word(bus, variables::CRTC_PORT, crtc_port);
    variables::set(bus, variables::CGA_MODE, &[*cga_mode.unwrap_or(&0x29), 0x30]);
    variables::set(bus, variables::LAST_ROW, &[rows - 1, height, 0]);
    variables::set_bits(bus, variables::CONTROL, variables::KEPT_MEMORY, !0);
    set_cursor_shape(bus, UNDERLINE);
    fonts::reset(bus, height, is_text);
}

pub fn set_and_clear(bus: &mut Bus, mode: Mode) {
    set(bus, mode);
    variables::set_bits(bus, variables::CONTROL, variables::KEPT_MEMORY, 0);
    let vga = bus.devices.get_mut::<Vga>();
    let text_address = vga.registers.text_address();
    match mode.format {
        Format::Text => {
            put(&mut bus.memory, text_address, &[b' ', PLAIN].repeat(TEXT_MEMORY_SIZE / 2));
        }
        Format::Cga { .. } => put(&mut bus.memory, text_address, &[0; TEXT_MEMORY_SIZE]),
        Format::Planar => vga.memory = Default::default(),
        Format::Chained | Format::Vesa { .. } => {
            vga.memory = Default::default();
            put(&mut bus.memory, WINDOW.start, &[0; WINDOW_SIZE]);
        }
    }
}

pub fn set_cursor_shape(bus: &mut Bus, [first, last]: [u8; 2]) {
    variables::set(bus, variables::CURSOR_SHAPE, &[last, first]);
    let is_exact = variables::byte(bus, variables::CONTROL) & variables::EXACT_CURSOR != 0;
    let registers = &mut bus.devices.get_mut::<Vga>().registers;
    let height = registers.character_height() as u8;
    // Programs give rows as on the CGA, whose characters have eight.
    let rows = match (first, last) {
        _ if is_exact || height <= 8 || first > last || last > 7 || last <= 3 => [first, last],
        (0..=2, _) => [first, height - 1],
        _ if first + 2 < last => [height / 2, height - 1],
        _ => [height - 2 - (last - first), height - 2],
    };
    registers.crtc[crtc::CURSOR_START..=crtc::CURSOR_END].copy_from_slice(&rows);
}

/// Takes the mode from variables that have been restored.
pub fn recall(bus: &mut Bus) {
    if let Some(mode) = Mode::numbered(variables::byte(bus, variables::MODE).into()) {
        bus.devices.get_mut::<Vga>().mode = mode;
    }
    vga::move_window(bus);
}
