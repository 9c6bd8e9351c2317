//! INT 33h.

use asmlab_cpu_x86::registers::{AX, BX, CX, DX, ES};
use asmlab_devices::{Keyboard, Mouse};
use asmlab_machine::{Register, Stop};

use super::{Clicks, Driver, Shape, extents};
use crate::call::Call;
use crate::unsupported;

const BUTTON_COUNT: u32 = 2;
const FIRST_UNUSED_FUNCTION: u32 = 0x35;

pub fn call(call: &mut Call) -> Result<(), Stop> {
    call.device::<Mouse>().is_wanted = true;
    let function = call.word(AX);
    if function == 0x03 {
        tell_state(call);
        return Ok(());
    }
    let [bx, cx, dx, es] = [BX, CX, DX, ES].map(|register| call.word(register));
    let signed = |word: u32| i32::from(word as i16);
    let mut driver = call.device::<Driver>().clone();
    let mut results: Vec<(Register, u32)> = Vec::new();
    match function {
        0x00 | 0x21 => {
            driver = Driver { pointer: driver.pointer, ..Driver::new(&call.core.bus) };
            results = vec![(AX, 0xffff), (BX, BUTTON_COUNT)];
        }
        0x01 => driver.hidings = driver.hidings.saturating_sub(1),
        0x02 => driver.hidings = driver.hidings.saturating_add(1),
        0x04 => driver.axes.iter_mut().zip([cx, dx]).for_each(|(axis, to)| axis.put(signed(to))),
        0x05 | 0x06 => {
            let Clicks { count, place: [x, y] } = match driver.clicks.get_mut(bx as usize) {
                Some(clicks) => {
                    let clicks = &mut clicks[function as usize - 5];
                    Clicks { count: std::mem::take(&mut clicks.count), ..*clicks }
                }
                None => Clicks::default(),
            };
            results = vec![(AX, driver.buttons()), (BX, count), (CX, x), (DX, y)];
            if count == 0 {
                note_poll(call);
            }
        }
        0x07 | 0x08 => {
            let axis = &mut driver.axes[function as usize - 7];
            axis.range = [signed(cx).min(signed(dx)), signed(cx).max(signed(dx))];
            axis.put(axis.position);
        }
        0x09 => {
            let rows =
                |from| std::array::from_fn(|row| call.read_word(es, from + 2 * row as u32) as u16);
            driver.shape = Shape {
                hot_spot: [signed(bx), signed(cx)],
                kept: rows(dx),
                inverted: rows(dx + 32),
            };
        }
        0x0a if bx == 0 => driver.text_masks = [cx as u16, dx as u16],
        0x0b => {
            for (axis, register) in driver.axes.iter_mut().zip([CX, DX]) {
                results.push((register, axis.mickeys.wrapping_sub(axis.told_mickeys) as u32));
                axis.told_mickeys = axis.mickeys;
            }
        }
        0x0c | 0x14 => {
            if function == 0x14 {
                let handler = driver.handler;
                results = vec![(CX, driver.wanted_events), (DX, handler), (ES, handler >> 16)];
            }
            driver.handler = es << 16 | dx;
            driver.wanted_events = if driver.handler == 0 { 0 } else { cx };
            driver.untold_events = 0;
        }
        // The pointer follows the host's, so its speed cannot be set, and it is never drawn over.
        0x0a | 0x0f | 0x10 | 0x13 | 0x1a | 0x1c | 0x1d | 0x20 => {}
        0x1b => results = vec![(BX, 50), (CX, 50), (DX, 50)],
        // Version 6.26, on a PS/2 port.
        0x24 => results = vec![(BX, 0x0626), (CX, 0x0400)],
        FIRST_UNUSED_FUNCTION.. => call.ignore(),
        _ => return Err(unsupported::mouse_function(function)),
    }
    *call.device::<Driver>() = driver;
    results.into_iter().for_each(|(register, value)| call.set_word(register, value));
    Ok(())
}

/// Programs ask this in their inner loops.
fn tell_state(call: &mut Call) {
    let driver = call.core.bus.devices.get::<Driver>();
    let [x, y] = driver.place(extents(&call.core.bus));
    for (register, value) in [(BX, driver.buttons()), (CX, x), (DX, y)] {
        call.set_word(register, value);
    }
    note_poll(call);
}

/// A loop that only watches the mouse is waiting for input, as one that watches the keyboard is.
fn note_poll(call: &mut Call) {
    call.device::<Keyboard>().note_empty_poll();
    call.note_steady();
}
