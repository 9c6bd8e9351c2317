//! What the run-time checks need to know.

use asmlab_cpu_lc3::USER_START;
use asmlab_machine::{Content, Core, Image, Register, Unset};

use crate::evidence::has_whole_os;

/// From here up may be PennSim's screen, which starts black.
const VIDEO_START: u32 = 0xC000;

pub fn unset(core: &Core, image: &Image) -> Unset {
    // R0 to R7, and the condition codes.
    let registers = (0..=8).map(Register).filter(|&register| core.register(register) == 0);
    // A course's operating system may have cleared memory as it started.
    let memory = (!has_whole_os(image)).then_some(USER_START.into()..VIDEO_START);
    Unset {
        registers: registers.collect(),
        memory: memory.into_iter().collect(),
        is_reservation: Some(is_reservation),
        code_may_be_data: image.symbols.is_empty()
            && image.lines.iter().all(|line| line.content == Content::Code),
        ..Unset::default()
    }
}

/// `.BLKW` with a count, and no value after it.
fn is_reservation(line: &str) -> bool {
    let code = line.split(';').next().unwrap_or_default();
    let mut words = code.split([' ', '\t', ',', ':']).filter(|word| !word.is_empty());
    words.nth_back(1).is_some_and(|word| word.eq_ignore_ascii_case(".blkw"))
}
