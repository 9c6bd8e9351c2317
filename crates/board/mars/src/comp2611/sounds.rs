//! The six sounds that games ask for by number. Pitches are MIDI's: 60 is middle C.

use asmlab_devices::{Audio, Cue, Part, Tune};
use asmlab_machine::Core;

const REST: u8 = Part::REST;
const BELLS: u8 = 10;
const GUITAR: u8 = 27;
const BASS: u8 = 38;
const BRASS: u8 = 61;
const LEAD: u8 = 80;

/// An id that names no sound is ignored, as it is in the course's own MARS.
pub fn cue(core: &mut Core, id: i32, cue: fn(&'static Tune) -> Cue) {
    if let Some(tune) = TUNES.get(id as usize) {
        core.bus.devices.get_mut::<Audio>().play(cue(tune), core.bus.clock);
    }
}

#[rustfmt::skip]
static TUNES: [Tune; 6] = [
    // Eight bars in A minor, a line of notes to every two.
    Tune { name: "background", millis_per_beat: 200, parts: &[
        Part { instrument: GUITAR, volume: 70, notes: &[
            (69, 1), (REST, 1), (72, 1), (76, 2), (74, 1), (72, 1), (71, 1), (69, 2), (64, 1), (67, 1), (69, 2), (REST, 2),
            (65, 1), (REST, 1), (69, 1), (72, 2), (71, 1), (69, 1), (67, 1), (71, 2), (67, 1), (71, 1), (74, 2), (REST, 2),
            (76, 1), (REST, 1), (76, 1), (81, 2), (79, 1), (76, 1), (72, 1), (74, 1), (REST, 1), (74, 1), (77, 2), (76, 1), (74, 1), (69, 1),
            (72, 2), (69, 1), (72, 1), (77, 2), (76, 1), (74, 1), (76, 2), (71, 1), (68, 1), (64, 2), (REST, 2),
        ] },
        Part { instrument: BASS, volume: 72, notes: &[
            (45, 2), (52, 1), (45, 1), (REST, 1), (45, 1), (52, 2), (45, 2), (52, 1), (45, 1), (REST, 1), (45, 1), (43, 2),
            (41, 2), (48, 1), (41, 1), (REST, 1), (41, 1), (48, 2), (43, 2), (50, 1), (43, 1), (REST, 1), (43, 1), (44, 2),
            (45, 2), (52, 1), (45, 1), (REST, 1), (45, 1), (52, 2), (38, 2), (45, 1), (38, 1), (REST, 1), (38, 1), (45, 2),
            (41, 2), (48, 1), (41, 1), (REST, 1), (41, 1), (48, 2), (40, 2), (47, 1), (40, 1), (REST, 1), (40, 1), (44, 2),
        ] },
    ] },
    Tune { name: "point", millis_per_beat: 35, parts: &[
        Part { instrument: LEAD, volume: 58, notes: &[(76, 1), (81, 1)] },
    ] },
    Tune { name: "hurt", millis_per_beat: 70, parts: &[
        Part { instrument: LEAD, volume: 90, notes: &[(76, 1), (70, 1), (72, 1), (66, 1), (68, 1), (62, 1), (57, 4)] },
    ] },
    Tune { name: "lose", millis_per_beat: 160, parts: &[
        Part { instrument: BRASS, volume: 90, notes: &[(64, 2), (62, 1), (60, 2), (59, 1), (56, 3), (57, 6)] },
        Part { instrument: BASS, volume: 95, notes: &[(41, 3), (38, 3), (40, 3), (33, 6)] },
    ] },
    Tune { name: "win", millis_per_beat: 110, parts: &[
        Part { instrument: BRASS, volume: 88, notes: &[(64, 1), (69, 1), (73, 1), (76, 2), (74, 1), (78, 2), (80, 1), (81, 7)] },
        Part { instrument: BELLS, volume: 75, notes: &[(REST, 9), (85, 1), (88, 1), (93, 5)] },
        Part { instrument: BASS, volume: 95, notes: &[(45, 5), (50, 3), (52, 1), (45, 7)] },
    ] },
    Tune { name: "shield", millis_per_beat: 60, parts: &[
        Part { instrument: BELLS, volume: 85, notes: &[(88, 1), (84, 1), (81, 1), (76, 1), (69, 3)] },
    ] },
];
