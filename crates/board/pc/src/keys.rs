//! Keys on their way to a program: through the controller if it follows that, and then through the
//! BIOS's buffer. Text that is typed ahead stays in the shared keyboard until it is asked for.

mod buffer;

use asmlab_cpu_x86::flags;
use asmlab_cpu_x86::registers::{AX, CX};
use asmlab_devices::{Key, Keyboard, Stroke, Supply};
use asmlab_machine::{Core, KeyWait, Stop};

use self::buffer::Entry;
use crate::call::Call;
use crate::hardware::keyboard::{Controller, timed_codes};
use crate::hardware::pic::{KEYBOARD, Pic};
use crate::hardware::{self, scan_codes};
use crate::joystick::Joystick;

pub use self::buffer::initialise;

pub const ENTER: u8 = b'\r';
pub const BACKSPACE: u8 = 0x08;

/// Moves on whatever keys can move.
pub fn advance(core: &mut Core) {
    let clock = core.bus.clock;
    if hardware::is_taken_over(core, KEYBOARD) {
        core.bus.devices.get_mut::<Controller>().follow(clock);
    }
    if !core.bus.devices.get::<Controller>().is_followed {
        return give_to_bios(core);
    }
    core.bus.devices.get_mut::<Keyboard>().wants_key_moves = true;
    while due(core).is_some_and(|due| due <= clock.now()) {
        let devices = &mut core.bus.devices;
        if !devices.get::<Controller>().is_sending() {
            let Some(stroke) = devices.get_mut::<Keyboard>().take_stroke() else { return };
            devices.get_mut::<Controller>().accept(stroke);
        }
        if let Some(code) = devices.get_mut::<Controller>().send(clock) {
            devices.get_mut::<Joystick>().note_key(code);
            devices.get_mut::<Pic>().request(KEYBOARD);
        }
    }
}

fn give_to_bios(core: &mut Core) {
    while let Some(stroke) = core.bus.devices.get::<Keyboard>().peek_stroke() {
        // A person's text goes in too, since some programs look in the buffer for themselves.
        let is_live = core.bus.devices.get::<Keyboard>().supply == Supply::Live;
        match stroke {
            Stroke::Text(typed) if is_live && buffer::peek(core).is_none() => {
                buffer::push(core, entry_for(typed));
            }
            Stroke::Text(_) => return,
            _ if buffer::is_full(core) => return,
            _ => {
                for (_, code) in timed_codes(stroke) {
                    core.bus.devices.get_mut::<Joystick>().note_key(code);
                    buffer::take_in(core, code);
                }
            }
        }
        core.bus.devices.get_mut::<Keyboard>().take_stroke();
    }
}

fn entry_for(typed: u8) -> Entry {
    let code = scan_codes::chord(Key::Character(typed)).map_or(0, |chord| chord.code);
    Entry { code, character: scan_codes::ascii(typed) }
}

/// When the controller sends its next byte. A pipe's next key is looked for at the same time
/// whether or not it has arrived.
pub fn due(core: &Core) -> Option<u64> {
    let controller = core.bus.devices.get::<Controller>();
    if !controller.is_followed {
        return None;
    }
    let keyboard = core.bus.devices.get::<Keyboard>();
    let next = keyboard.peek_stroke();
    let next = next.or((keyboard.supply == Supply::OnDemand).then_some(Stroke::Text(0)));
    // Text waits for its reader, so that none is lost.
    let has_unread = || controller.has_bios_reader && buffer::peek(core).is_some();
    let next = next.filter(|next| !(matches!(next, Stroke::Text(_)) && has_unread()));
    controller.due(next, core.bus.clock)
}

pub fn is_on_its_way(core: &Core) -> bool {
    // A vector that is set by a store is noticed only on the next tick.
    let is_unnoticed = !core.bus.devices.get::<Controller>().is_followed
        && hardware::is_taken_over(core, KEYBOARD);
    is_unnoticed || due(core).is_some()
}

pub fn key_wait(core: &Core) -> KeyWait {
    if !core.bus.devices.get::<Controller>().is_followed {
        return KeyWait::None;
    }
    let is_dry = core.bus.devices.get::<Keyboard>().peek_stroke().is_none()
        && !core.bus.devices.get::<Controller>().is_sending();
    if is_dry && due(core).is_some_and(|due| due <= core.bus.clock.now()) {
        KeyWait::Blocked
    } else if hardware::is_taken_over(core, KEYBOARD)
        && core.bus.devices.get::<Pic>().is_open(KEYBOARD)
    {
        KeyWait::Listening
    } else {
        KeyWait::None
    }
}

/// INT 9.
pub fn read_controller(core: &mut Core) {
    let code = core.bus.devices.get_mut::<Controller>().read_data();
    buffer::take_in(core, code);
}

/// The next key, left where it is.
pub fn poll(call: &mut Call) -> Result<Option<Entry>, Stop> {
    let controller = call.device::<Controller>();
    controller.has_bios_reader = true;
    let is_followed = controller.is_followed;
    // A stroke that waits may now have room in the buffer.
    call.core.bus.is_disturbed |= is_followed || call.device::<Keyboard>().peek_stroke().is_some();
    match buffer::peek(call.core) {
        None if is_followed => {
            call.device::<Keyboard>().note_empty_poll();
            Ok(None)
        }
        None => Ok(call.device::<Keyboard>().poll()?.map(entry_for)),
        entry => Ok(entry),
    }
}

pub fn take(call: &mut Call) -> Result<Entry, Stop> {
    let entry = poll(call)?.ok_or(Stop::Waiting)?;
    if buffer::pop(call.core).is_none() {
        call.device::<Keyboard>().take_stroke();
    }
    Ok(entry)
}

/// Only a person's keys can have been typed too early.
pub fn flush(call: &mut Call) {
    if call.device::<Keyboard>().supply == Supply::Live {
        while buffer::pop(call.core).is_some() {}
    }
}

/// INT 16h.
pub fn bios(call: &mut Call) -> Result<(), Stop> {
    let entry = match call.function() {
        0x00 | 0x10 => Some(take(call)?),
        0x01 | 0x11 => {
            let entry = poll(call)?;
            call.set_flag(flags::ZERO, entry.is_none());
            call.note_steady();
            entry
        }
        0x02 | 0x12 => {
            let [shifts, held] = buffer::shift_keys(call.core);
            call.set_bytes(AX, if call.function() == 0x12 { held } else { 0x02 }, shifts);
            let keyboard = call.device::<Keyboard>();
            keyboard.wants_key_moves = true;
            keyboard.note_empty_poll();
            call.note_steady();
            None
        }
        // How fast a held key repeats is up to the host.
        0x03 => None,
        0x05 => {
            call.set_al(buffer::is_full(call.core).into());
            buffer::push(call.core, Entry { code: call.high(CX), character: call.low(CX) });
            None
        }
        _ => {
            call.ignore();
            None
        }
    };
    if let Some(entry) = entry {
        let tells_of_grey = call.function() >= 0x10;
        call.set_bytes(AX, entry.code, if tells_of_grey { entry.character } else { entry.ascii() });
    }
    Ok(())
}
