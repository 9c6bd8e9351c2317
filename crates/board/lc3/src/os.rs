//! Assembles `os.asm`, and fits it around a program.

use std::ops::Range;
use std::sync::LazyLock;

use asmlab_asm_core::{Diagnostics, Sources};
use asmlab_asm_lc3::{Externals, Part, build};
use asmlab_cpu_lc3::USER_START;
use asmlab_machine::{Chunk, Image};

/// The services that `os.asm` asks of the board.
pub const HALT: u32 = 0;
pub const NO_SUCH_TRAP: u32 = 1;
pub const NOT_A_STRING: u32 = 2;

static ASSEMBLED: LazyLock<Image> = LazyLock::new(|| {
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let file = sources.add("os.asm", include_bytes!("os.asm"));
    let image = build(&[Part::Source(file)], &sources, Externals::Required, &mut diagnostics).image;
    assert_eq!(diagnostics.into_sorted(), []);
    image
});

pub struct Os {
    pub vectors: Chunk,
    pub routines: Chunk,
}

impl Os {
    /// The routines stay at x0200 unless the program is loaded there. They then go as high in
    /// system memory as they can, away from whatever it stores just past its end.
    pub fn clear_of(taken: &[Range<u32>]) -> Option<Os> {
        let [vectors, routines] = ASSEMBLED.chunks.as_slice() else {
            unreachable!("os.asm has two blocks")
        };
        let usual = addresses_of(routines);
        let length = usual.len() as u32;
        let is_free = |start: &u32| {
            taken.iter().all(|range| range.end <= *start || start + length <= range.start)
        };
        let others = (usual.start..u32::from(USER_START) - 0x100).step_by(0x100).rev();
        let address = std::iter::once(usual.start).chain(others).find(is_free)?;
        let moved = |vector: &[u8; 2]| {
            (u16::from_le_bytes(*vector) + (address - usual.start) as u16).to_le_bytes()
        };
        let bytes = vectors.bytes.as_chunks().0.iter().flat_map(moved).collect();
        Some(Os {
            vectors: Chunk { bytes, ..*vectors },
            routines: Chunk { address, bytes: routines.bytes.clone() },
        })
    }
}

pub fn addresses_of(chunk: &Chunk) -> Range<u32> {
    chunk.address..chunk.address + chunk.bytes.len() as u32 / 2
}
