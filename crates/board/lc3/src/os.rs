//! Assembles our operating systems, and fits one around a program.

use std::ops::Range;
use std::sync::LazyLock;

use asmlab_asm_core::{Diagnostics, SourceFile, Sources};
use asmlab_asm_lc3::{Externals, Part, addresses_of, build};
use asmlab_cpu_lc3::{Model, USER_START};
use asmlab_machine::{Chunk, Image};

/// The services that the operating systems ask of the board.
pub const HALT: u32 = 0;
pub const NO_SUCH_TRAP: u32 = 1;
pub const NOT_A_STRING: u32 = 2;

static RETURNS_BY_R7: LazyLock<Assembled> =
    LazyLock::new(|| Assembled::new("os.asm", include_bytes!("os.asm")));
static RETURNS_BY_STACK: LazyLock<Assembled> =
    LazyLock::new(|| Assembled::new("os_3e.asm", include_bytes!("os_3e.asm")));

struct Assembled {
    source: SourceFile,
    /// The vector table, and then the routines.
    image: Image,
}

impl Assembled {
    fn new(name: &str, text: &[u8]) -> Assembled {
        let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
        let file = sources.add(name, text);
        let linked = build(&[Part::Source(file)], &sources, Externals::Required, &mut diagnostics);
        assert_eq!(diagnostics.into_sorted(), []);
        Assembled { source: sources.file(file).clone(), image: linked.image }
    }

    fn routines(&self) -> &Chunk {
        &self.image.chunks[1]
    }
}

#[derive(Clone)]
pub struct Os {
    assembled: &'static Assembled,
    pub routines: Range<u32>,
}

impl Os {
    /// The routines stay at x0200 unless the program is loaded there. They then go as high in
    /// system memory as they can, away from whatever it stores just past its end.
    pub fn clear_of(program: &Image, model: Model) -> Option<Os> {
        let assembled: &Assembled =
            if model == Model::ThirdEdition { &RETURNS_BY_STACK } else { &RETURNS_BY_R7 };
        let usual = addresses_of(assembled.routines());
        let is_free = |own: &Range<u32>| {
            let mut taken = program.chunks.iter().map(addresses_of);
            taken.all(|other| other.end <= own.start || own.end <= other.start)
        };
        let others = (usual.start..u32::from(USER_START) - 0x100).step_by(0x100).rev();
        let starts = std::iter::once(usual.start).chain(others);
        let routines = starts.map(|start| start..start + usual.len() as u32).find(is_free)?;
        Some(Os { assembled, routines })
    }

    pub fn chunks(&self) -> [Chunk; 2] {
        let vectors = &self.assembled.image.chunks[0];
        let moved =
            |vector: &[u8; 2]| (u16::from_le_bytes(*vector) + self.moved_by()).to_le_bytes();
        let bytes = vectors.bytes.as_chunks().0.iter().flat_map(moved).collect();
        let routines = self.assembled.routines().clone();
        [Chunk { bytes, ..*vectors }, Chunk { address: self.routines.start, ..routines }]
    }

    /// The source, and its line for an address among the routines.
    pub fn line_at(&self, address: u32) -> Option<(&'static SourceFile, u32)> {
        let assembled_at =
            self.routines.contains(&address).then(|| address as u16 - self.moved_by());
        let line = self.assembled.image.line_at(assembled_at?.into())?;
        Some((&self.assembled.source, line.location.line))
    }

    fn moved_by(&self) -> u16 {
        (self.routines.start - self.assembled.routines().address) as u16
    }
}
