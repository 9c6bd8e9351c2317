//! Text from DOS and the BIOS. It goes both to the screen and, as a stream, to the console.

mod ansi;
mod pen;

use asmlab_cpu_x86::registers::{BP, BX, CX, DX, ES};
use asmlab_devices::Console;
use asmlab_machine::{Bus, Device};

use self::ansi::Ansi;
use self::pen::Pen;
use crate::call::Call;
use crate::vga::Vga;
use crate::video::page::{Ink, Page, Place};

/// Grey on black.
pub const PLAIN: u8 = 0x07;
/// What DOS prints in, in a graphics mode.
const WHITE: u8 = 0x0f;
const COLUMNS: usize = 80;
const CELL_COUNT: usize = COLUMNS * 25;
const TAB_WIDTH: u8 = 8;

#[derive(Clone)]
pub struct Teletype {
    /// Functions 09h and 0Ah paint a character and leave the cursor on it. Programs then either
    /// move the cursor on, or print there, having painted only for the colour.
    painted: Option<(u8, u32)>,
    /// What the screen holds if it has only been printed on. Video memory is plain RAM, so this is
    /// how to tell that a program has written there.
    printed: [u8; CELL_COUNT],
    ansi: Ansi,
}

impl Default for Teletype {
    fn default() -> Teletype {
        Teletype { painted: None, printed: [b' '; CELL_COUNT], ansi: Ansi::default() }
    }
}

impl Device for Teletype {}

/// Whether the screen holds nothing but plain text that the console has too.
pub fn accounts_for_screen(bus: &Bus) -> bool {
    let address = bus.devices.get::<Vga>().registers.text_address();
    let cells = bus.memory.bytes_from(address).as_chunks().0;
    let printed = &bus.devices.get::<Teletype>().printed;
    cells.iter().zip(printed).all(|(&cell, &code)| cell == [code, PLAIN])
}

/// As DOS prints. Tabs are expanded. As in DOSBox, a line feed alone starts a line, and escape
/// sequences are obeyed.
#[inline(always)]
pub fn print(call: &mut Call, bytes: &[u8]) {
    let bus = &mut call.core.bus;
    stream(bus, bytes);
    let page = Page::shown(bus);
    // Most calls print one character, and need no pen.
    let [column, row] = page.cursor(bus);
    if let [code @ b' '..=0xff] = *bytes
        && page.is_text()
        && column < page.columns - 1
        && row <= page.last_row
        && bus.devices.get::<Teletype>().ansi.is_unused()
    {
        put(bus, &page, [column, row], 1, code, Ink { colour: WHITE, sets_attribute: false });
        return page.set_cursor(bus, [column + 1, row]);
    }
    print_with_pen(bus, bytes);
}

#[inline(never)]
fn print_with_pen(bus: &mut Bus, mut bytes: &[u8]) {
    let page = Page::shown(bus);
    let mut ansi = std::mem::take(&mut bus.devices.get_mut::<Teletype>().ansi);
    let mut pen = Pen::at_cursor(bus, &page);
    loop {
        let written = if ansi.is_unused() { pen.write_words(bytes) } else { 0 };
        let Some((&byte, rest)) = bytes[written..].split_first() else { break };
        bytes = rest;
        if ansi.take(byte, &mut pen) {
            continue;
        }
        pen.ink = Ink {
            colour: ansi.attribute.unwrap_or(WHITE),
            sets_attribute: ansi.attribute.is_some(),
        };
        match byte {
            b'\t' => (pen.place[0] % TAB_WIDTH..TAB_WIDTH).for_each(|_| pen.write(b' ')),
            b'\n' => b"\r\n".iter().for_each(|&byte| pen.write(byte)),
            _ => pen.write(byte),
        }
    }
    pen.leave_cursor();
    bus.devices.get_mut::<Teletype>().ansi = ansi;
}

/// Function 0Eh.
pub fn write_character(call: &mut Call) {
    let (code, colour) = (call.al(), call.low(BX));
    let bus = &mut call.core.bus;
    stream(bus, &[code]);
    let page = Page::shown(bus);
    let mut pen = Pen::at_cursor(bus, &page);
    pen.ink.colour = colour;
    pen.write(code);
    pen.leave_cursor();
}

/// Function 13h.
pub fn write_string(call: &mut Call, page: &Page) {
    let (moves_cursor, has_attributes) = (call.al() & 1 != 0, call.al() & 2 != 0);
    let cells: Vec<[u8; 2]> = {
        let mut bytes = call.bytes(call.word(ES), call.word(BP));
        let mut next =
            || Some([bytes.next()?, if has_attributes { bytes.next()? } else { call.low(BX) }]);
        (0..call.word(CX)).map_while(|_| next()).collect()
    };
    let start = [call.low(DX), call.high(DX)];
    let bus = &mut call.core.bus;
    let before = page.cursor(bus);
    move_cursor(bus, page, start);
    stream(bus, &cells.iter().map(|cell| cell[0]).collect::<Vec<u8>>());
    let mut pen = Pen::at_cursor(bus, page);
    for [code, colour] in cells {
        pen.ink = Ink { colour, sets_attribute: true };
        pen.write(code);
    }
    pen.leave_cursor();
    if !moves_cursor {
        move_cursor(bus, page, before);
    }
}

/// Functions 09h and 0Ah.
pub fn paint(call: &mut Call, page: &Page) {
    let (code, colour, count) = (call.al(), call.low(BX), call.word(CX));
    let sets_attribute = call.function() == 0x09;
    let bus = &mut call.core.bus;
    if !is_blank(code) {
        bus.devices.get_mut::<Console>().print(&vec![code; count as usize]);
    }
    bus.devices.get_mut::<Teletype>().painted = (count > 0).then_some((code, count));
    put(bus, page, page.cursor(bus), count, code, Ink { colour, sets_attribute });
}

/// Blanks that were painted are printed once the cursor steps over them.
pub fn move_cursor(bus: &mut Bus, page: &Page, to: Place) {
    let [column, row] = page.cursor(bus);
    let painted = bus.devices.get_mut::<Teletype>().painted.take();
    match painted.filter(|(_, count)| (u32::from(to[0]), to[1]) == (u32::from(column) + count, row))
    {
        Some((code, count)) if is_blank(code) => {
            bus.devices.get_mut::<Console>().print(&vec![b' '; count as usize]);
        }
        Some(_) => {}
        None => bus.devices.get_mut::<Vga>().is_in_use |= to != [column, row],
    }
    page.set_cursor(bus, to);
}

#[inline(always)]
fn stream(bus: &mut Bus, bytes: &[u8]) {
    let painted = bus.devices.get_mut::<Teletype>().painted.take();
    if !painted.is_some_and(|(painted, _)| !is_blank(painted) && bytes == [painted]) {
        bus.devices.get_mut::<Console>().print(bytes);
    }
}

fn is_blank(code: u8) -> bool {
    matches!(code, 0 | b' ')
}

#[inline(always)]
fn put(bus: &mut Bus, page: &Page, place: Place, count: u32, code: u8, ink: Ink) {
    note_printed(bus, page, place, std::iter::repeat_n(code, count as usize));
    page.put(bus, place, count, code, ink);
}

#[inline(always)]
fn note_printed(bus: &mut Bus, page: &Page, place: Place, codes: impl Iterator<Item = u8>) {
    if page.number == 0 {
        let printed = &mut bus.devices.get_mut::<Teletype>().printed;
        let cells = &mut printed[CELL_COUNT.min(page.index(place) as usize)..];
        cells.iter_mut().zip(codes).for_each(|(cell, code)| *cell = code);
    }
}
