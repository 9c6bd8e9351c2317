//! The assembler and linker for 16-bit x86 programs.
//!
//! ```text
//! source ─ masm | nasm ─► Statement ─ assembler ─► Module ─ link ─► Executable ─► Image
//! ```
//!
//! A front end expands macros and parses, and knows nothing of addresses or encodings. The
//! assembler knows the dialect only where one statement means different things in two of them.

mod assembler;
mod bundled;
mod dialect;
mod encode;
mod executable;
mod executable_kind;
mod front;
mod libmp3;
mod link;
mod listing;
mod masm;
pub mod module;
mod nasm;
pub mod omf;
mod statement;
mod syntax;
mod value;

use asmlab_asm_core::{Diagnostics, Files, Sources};
use asmlab_machine::FileId;

pub use bundled::supply_bundled;
use dialect::Dialect;
pub use dialect::source_evidence;
pub use executable::Executable;
use front::{Front, Translator};
pub use link::{Libraries, StandIns, link};
use module::Module;
pub use nasm::NasmVersion;
use syntax::{Lexicon, MARKS};

const OPENING_LINES: usize = 20;

/// Assembles one source, in whichever dialect it is written. If there were errors, the module is
/// not fit to link.
pub fn assemble(
    file: FileId,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Module {
    assemble_beside(&StandIns::default(), None, file, files, sources, diagnostics)
}

/// Assembles a hand-in, which may use stand-in routines without declaring them. `nasm_version` made
/// the objects that it will be linked with.
pub fn assemble_beside(
    stand_ins: &StandIns,
    nasm_version: Option<NasmVersion>,
    file: FileId,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Module {
    if !MARKS.check(sources.file(file), diagnostics) {
        return Module::default();
    }
    let mut lexicon = Lexicon::new(Dialect::Masm);
    // NASM's files are read in another way, and mostly give themselves away at the start.
    let mut lines = masm::first_lines(&mut lexicon, sources.file(file), OPENING_LINES);
    if lines.len() == OPENING_LINES && dialect::is_plainly_nasm(&lines) != Some(true) {
        lines = masm::read_lines(&mut lexicon, sources.file(file));
    }
    let (dialect, doubt) = Dialect::of(&lines);
    doubt.into_iter().for_each(|warning| diagnostics.push(warning));
    if dialect == Dialect::Nasm {
        let lexicon = Lexicon::new(dialect);
        let mut nasm =
            nasm::Nasm::new(Front::new(dialect, lexicon, file, files, sources, diagnostics));
        let lines = nasm.read(file);
        nasm.translate(&lines, nasm_version, stand_ins)
    } else {
        if let Some(own) = masm::own_lexicon(&lines) {
            lexicon = own;
            lines = masm::read_lines(&mut lexicon, sources.file(file));
        }
        masm::Masm::new(Front::new(dialect, lexicon, file, files, sources, diagnostics))
            .translate(lines.into(), stand_ins)
    }
}
