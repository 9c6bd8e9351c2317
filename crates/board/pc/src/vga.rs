//! The VGA card. Video memory is plain RAM wherever the mode allows, and is painted when someone
//! looks, from the registers as they then stand. So there is no border, and no effect that changes
//! a register part of the way down a frame.

pub mod font;
mod memory;
pub mod modes;
mod paint;
pub mod palette;
mod planes;
mod ports;
pub mod registers;
mod retrace;
mod text;

use std::ops::Range;

use asmlab_devices::{Card, Screen};
use asmlab_machine::{Bus, Core, Space};

use self::memory::VideoMemory;
use self::modes::{Format, Mode};
use self::palette::Dac;
use self::registers::{Registers, sequencer};
use self::retrace::Watcher;
use crate::{teletype, video};

/// Where a program reaches the memory of every graphics mode but CGA's.
pub const WINDOW: Range<u32> = 0xa_0000..0xb_0000;
pub const WINDOW_SIZE: usize = 0x1_0000;
pub const TEXT_MEMORY_SIZE: usize = 0x8000;

static CARD: Card = Card {
    paint: paint::paint,
    shows_text: |bus| geometry(bus).cell.is_some(),
    text: text::text_screen,
    bytes_of: paint::bytes_of,
    mode: |bus| bus.devices.get::<Vga>().mode.number.into(),
    is_in_use: |bus| bus.devices.get::<Vga>().is_in_use || !teletype::accounts_for_screen(bus),
};

#[derive(Clone)]
pub struct Vga {
    /// As the BIOS last set it. The picture follows the registers, except in VESA's modes.
    pub mode: Mode,
    pub registers: Registers,
    pub dac: Dac,
    pub vesa: VesaView,
    pub memory: VideoMemory,
    /// The program has done something that a stream of text cannot show.
    pub is_in_use: bool,
    window: Window,
    /// The four bytes that the planes last gave.
    latches: u32,
    watcher: Watcher,
}

/// In bytes, but for the bank, which counts windows.
#[derive(Clone, Copy, Default)]
pub struct VesaView {
    pub bank: usize,
    pub start: usize,
    pub pitch: usize,
}

/// What is at [`WINDOW`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Window {
    Unused,
    /// RAM, which stands in for the bytes that mode 13h reaches.
    Chained,
    /// RAM, which stands in for one of VESA's banks.
    Bank(usize),
    /// A hole in RAM, where the card answers.
    Planes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// Of the picture, in pixels.
    pub width: u32,
    pub height: u32,
    /// In a text mode, a character's width and height in those pixels.
    pub cell: Option<(u32, u32)>,
}

/// Leaves the card in mode 3, with a blank screen.
pub fn install(bus: &mut Bus) {
    let vga = Vga {
        mode: modes::AT_START,
        registers: Registers::default(),
        dac: Dac::default(),
        vesa: VesaView::default(),
        memory: VideoMemory::default(),
        is_in_use: false,
        window: Window::Unused,
        latches: 0,
        watcher: Watcher::default(),
    };
    bus.map(Space::Ports, ports::PORTS, vga);
    bus.map_again::<Vga>(Space::Memory, WINDOW.start..=WINDOW.end - 1);
    *bus.devices.get_mut() = Screen::Card(&CARD);
    video::initialise(bus);
}

/// Does what a device cannot, having no way to memory. Call it after each use of a port, before
/// any interrupt is taken. At other times it changes nothing.
pub fn follow(core: &mut Core) {
    let Bus { devices, memory, clock, .. } = &mut core.bus;
    let vga = devices.get_mut::<Vga>();
    vga.study_reader(memory, *clock);
    if vga.window != vga.wanted_window() {
        move_window(&mut core.bus);
    }
}

/// Puts at [`WINDOW`] what the registers now ask for.
pub fn move_window(bus: &mut Bus) {
    let vga = bus.devices.get_mut::<Vga>();
    let (old, new) = (vga.window, vga.wanted_window());
    if old == new {
        return;
    }
    vga.window = new;
    // Compiled code depends on where RAM is.
    bus.deadline = 0;
    bus.memory.set_hole(None);
    let ram = &bus.memory.bytes_from(WINDOW.start)[..WINDOW_SIZE];
    match old {
        Window::Chained => vga.memory.write_chained(ram),
        Window::Bank(bank) => vga.memory.write(bank * WINDOW_SIZE, ram),
        Window::Unused | Window::Planes => {}
    }
    let bytes = match new {
        Window::Chained => vga.memory.read_chained(),
        Window::Bank(bank) => vga.memory.read(bank * WINDOW_SIZE, WINDOW_SIZE),
        Window::Planes => return bus.memory.set_hole(Some(WINDOW)),
        Window::Unused => return,
    };
    bus.memory.write(WINDOW.start, &bytes);
}

pub fn geometry(bus: &Bus) -> Geometry {
    let Vga { mode, registers, .. } = bus.devices.get();
    if let Format::Vesa { .. } = mode.format {
        return Geometry { width: mode.width.into(), height: mode.height.into(), cell: None };
    }
    let (columns, lines) = (registers.columns(), registers.shown_lines());
    if registers.is_text() {
        let width = registers.dots_per_character() * registers.dot_width();
        let height = registers.character_height() * registers.line_height();
        return Geometry { width: columns * width, height: lines, cell: Some((width, height)) };
    }
    let width = columns * if registers.has_256_colours() { 4 } else { 8 };
    Geometry { width, height: lines.div_ceil(registers.lines_per_pixel()), cell: None }
}

impl Vga {
    fn wanted_window(&self) -> Window {
        match self.mode.format {
            Format::Vesa { .. } => Window::Bank(self.vesa.bank),
            _ if !self.registers.is_at_window() => Window::Unused,
            _ if self.registers.is_chained() => Window::Chained,
            _ => Window::Planes,
        }
    }

    /// A bit for each plane that takes a write, if [`WINDOW`] leads to the planes.
    pub fn open_planes(&self) -> Option<u8> {
        let mask = self.registers.sequencer[sequencer::PLANE_MASK] & 0x0f;
        (self.window == Window::Planes).then_some(mask)
    }

    /// Where a byte of a VESA mode is in RAM, if it is in the bank that is there now.
    pub fn banked_address(&self, offset: usize) -> Option<u32> {
        (self.window == Window::Bank(offset / WINDOW_SIZE))
            .then_some(WINDOW.start + (offset % WINDOW_SIZE) as u32)
    }
}
