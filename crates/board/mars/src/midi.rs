//! Syscalls 31 and 33, which play a note.

use asmlab_cpu_mips::registers::{A0, A1, A2, A3};
use asmlab_devices::{Audio, Cue, Note};
use asmlab_machine::Core;

/// As in MARS, an argument that is out of range takes its default. Returns the note's length.
pub(crate) fn play_note(core: &mut Core) -> u32 {
    let seven_bits = |register, default| match core.register(register) {
        value @ 0..128 => value as u8,
        _ => default,
    };
    let note = Note {
        pitch: seven_bits(A0, 60),
        millis: u32::try_from(core.register(A1) as i32).unwrap_or(1000),
        instrument: seven_bits(A2, 0),
        volume: seven_bits(A3, 100),
    };
    core.bus.devices.get_mut::<Audio>().play(Cue::Note(note), core.bus.clock);
    note.millis
}

pub(crate) fn play_note_and_wait(core: &mut Core) {
    let millis = play_note(core);
    core.bus.clock.sleep_micros(1000 * u64::from(millis));
}
