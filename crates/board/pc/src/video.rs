//! INT 10h, the video BIOS.

mod card;
mod colours;
mod fonts;
mod mode;
pub mod page;
mod variables;
mod vesa;

use asmlab_cpu_x86::registers::{AX, BX, CX, DX};
use asmlab_machine::{Bus, Stop};

use self::page::{Area, Page};
use crate::call::Call;
use crate::teletype::{self, Teletype};
use crate::vga::Vga;
use crate::vga::modes::{self, Mode};

pub fn initialise(bus: &mut Bus) {
    bus.devices.add(Teletype::default());
    card::initialise(bus);
    fonts::initialise(bus);
    mode::set_and_clear(bus, modes::AT_START);
}

#[inline]
pub fn call(call: &mut Call) -> Result<(), Stop> {
    if call.function() != 0x0c {
        return call_other(call);
    }
    let (page, colour, x, y) = (call.high(BX), call.al(), call.word(CX), call.word(DX));
    let bus = &mut call.core.bus;
    Page::numbered(bus, page).set_pixel(bus, x, y, colour);
    Ok(())
}

/// All but the function that programs call for every pixel.
#[inline(never)]
fn call_other(call: &mut Call) -> Result<(), Stop> {
    let [al, bh, ch, cl, dh, dl] =
        [call.al(), call.high(BX), call.high(CX), call.low(CX), call.high(DX), call.low(DX)];
    let (function, x, y) = (call.function(), call.word(CX), call.word(DX));
    let area = Area { first: [cl, ch], last: [dl, dh] };
    let bus = &mut call.core.bus;
    let page = Page::numbered(bus, bh);
    match function {
        0x00 => set_mode(bus, al),
        0x01 => mode::set_cursor_shape(bus, [ch, cl]),
        0x02 => teletype::move_cursor(bus, &page, [dl, dh]),
        0x03 => {
            let ([column, row], shape) =
                (page.cursor(bus), variables::word(bus, variables::CURSOR_SHAPE));
            call.set_bytes(DX, row, column);
            call.set_word(CX, shape);
        }
        // No light pen has been pressed.
        0x04 => call.set_bytes(AX, 0, al),
        0x05 => {
            bus.devices.get_mut::<Vga>().is_in_use |= al != 0;
            Page::numbered(bus, al).show(bus);
        }
        0x06 | 0x07 if al == 0 => Page::shown(bus).clear(bus, area, bh),
        0x06 => Page::shown(bus).scroll(bus, area, al.into(), bh),
        0x07 => Page::shown(bus).scroll(bus, area, -i32::from(al), bh),
        0x08 => {
            let [code, attribute] = page.cell(bus, page.cursor(bus));
            call.set_bytes(AX, attribute, code);
        }
        0x09 | 0x0a => teletype::paint(call, &page),
        0x0b => colours::set_as_on_cga(call),
        0x0d => {
            let colour = page.pixel(bus, x, y);
            call.set_al(colour);
        }
        0x0e => teletype::write_character(call),
        0x0f => {
            let [mode, columns] = variables::get(bus, variables::MODE);
            let kept = variables::byte(bus, variables::CONTROL) & variables::KEPT_MEMORY;
            let shown = variables::byte(bus, variables::PAGE);
            call.set_bytes(AX, columns, mode | kept);
            call.set_bytes(BX, shown, call.low(BX));
        }
        0x10 => colours::call(call)?,
        0x11 => fonts::call(call)?,
        0x12 => card::choose_option(call),
        0x13 => teletype::write_string(call, &page),
        0x1a => card::name_display(call),
        0x1b => card::describe_state(call),
        0x1c => card::save_or_restore(call),
        0x4f => vesa::call(call),
        // Libraries ask through these for a Hercules card, an EGA driver or a multitasker. A
        // question that comes back unchanged means that there is none.
        0xef | 0xfa | 0xfe | 0xff => {}
        _ => call.ignore(),
    }
    Ok(())
}

/// As on a real PC, a mode that the card lacks changes nothing.
fn set_mode(bus: &mut Bus, request: u8) {
    const KEEPS_MEMORY: u8 = 0x80;
    let Some(mode) = Mode::numbered((request & !KEEPS_MEMORY).into()) else { return };
    teletype::move_cursor(bus, &Page::shown(bus), [0, 0]);
    if request & KEEPS_MEMORY == 0 {
        mode::set_and_clear(bus, mode)
    } else {
        mode::set(bus, mode)
    }
    crate::mouse::fit_screen(bus);
}
