//! MIPS assembly as MARS reads it, and the parts of SPIM's dialect that MARS lacks.

mod assembler;
mod code;
mod directive;
mod elf;
mod evidence;
mod export;
mod instruction;
mod library;
mod link;
mod mistakes;
mod operand;
mod output;
mod preprocess;
mod pseudo;
mod token;

use std::ops::Range;

use asmlab_asm_core::{Diagnostic, Diagnostics, Files, Sources};
use asmlab_cpu_mips::{Configuration, MemoryMap, Simulator};
use asmlab_machine::{FileId, Image};

use assembler::Assembler;
pub use elf::{Elf, is_elf, load_elf};
use evidence::can_return;
pub use evidence::source_evidence;
pub use library::Object;
use library::Relocation;
use output::{Label, SEGMENTS};
use preprocess::{Unit, preprocess};

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// `None` lets the program decide: it is for MARS unless it shows otherwise.
    pub simulator: Option<Simulator>,
    pub configuration: Configuration,
    pub undefined: Undefined,
    /// To link in as well, so that its routines can stand in for the program's.
    pub library: Option<&'a Object>,
}

/// What it means for a name to be used but not defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Undefined {
    #[default]
    IsAnError,
    MayBeElsewhere,
}

/// Of use only if there was no error.
pub struct Assembled {
    pub image: Image,
    pub simulator: Simulator,
    pub map: MemoryMap,
    /// What showed that the program is for SPIM, if it was left to decide.
    pub why_spim: Option<&'static str>,
    labels: Vec<Label>,
    relocations: Vec<Relocation>,
    extents: [Range<u32>; SEGMENTS.len()],
}

/// Assembles `inputs` together, in order.
pub fn assemble(
    inputs: &[FileId],
    options: Options,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Assembled {
    let units: Vec<Unit> =
        inputs.iter().map(|&file| preprocess(file, sources, files, diagnostics)).collect();
    let attempt = |simulator| Attempt::new(&units, simulator, options, sources, diagnostics);
    let mut chosen = attempt(options.simulator.unwrap_or(Simulator::Mars));
    if let Some(reason) = options.simulator.map_or_else(|| chosen.why_spim(&units), |_| None) {
        chosen = attempt(Simulator::Spim);
        chosen.assembled.why_spim = Some(reason);
    }
    *diagnostics = chosen.diagnostics;
    chosen.assembled
}

/// The program as one simulator would have it.
struct Attempt {
    assembled: Assembled,
    diagnostics: Diagnostics,
    main: Option<u32>,
    uses_main: bool,
    has_spim_syntax: bool,
}

impl Attempt {
    fn new(
        units: &[Unit],
        simulator: Simulator,
        options: Options,
        sources: &Sources,
        earlier: &Diagnostics,
    ) -> Attempt {
        let mut assembler =
            Assembler::new(simulator, options.configuration, sources, earlier.clone());
        units.iter().for_each(|unit| assembler.add_unit(unit));
        let (main, spim_syntax) = (assembler.main(), assembler.findings.spim_syntax);
        let uses_main =
            assembler.output.fixups.iter().any(|fixup| &*fixup.reference.label.text == "main");
        let (assembled, mut diagnostics) = assembler.link(options.undefined, options.library);
        if let Some(at) =
            spim_syntax.filter(|_| simulator == Simulator::Mars && !diagnostics.has_errors())
        {
            diagnostics.push(match options.configuration.warnings_are_errors {
                true => Diagnostic::error(at, "this is SPIM's syntax, which MARS refuses"),
                false => Diagnostic::warning(at, "this works here, but MARS itself refuses it"),
            });
        }
        let has_spim_syntax = spim_syntax.is_some();
        Attempt { assembled, diagnostics, main, uses_main, has_spim_syntax }
    }

    /// Either only SPIM could assemble it, or it counts on something calling `main`.
    fn why_spim(&self, units: &[Unit]) -> Option<&'static str> {
        let (main, image) = (self.main?, &self.assembled.image);
        let returns_unasked =
            |start| can_return(image, start) && (start == image.entry || !self.uses_main);
        if self.has_spim_syntax && !units.iter().any(|unit| unit.needs_mars) {
            Some("it uses syntax that only SPIM has")
        } else if returns_unasked(main) {
            Some("its `main` returns with `jr $ra`")
        } else {
            returns_unasked(image.entry).then_some("it starts with a routine, and not with `main`")
        }
    }
}
