//! The assembler and linker for 16-bit x86 programs.
//!
//! ```text
//! source ─ masm | nasm ─► Statement ─ assembler ─► Module ─ link ─► Executable ─► Image
//! ```
//!
//! A front end expands macros and parses, and knows nothing of addresses or encodings. The
//! assembler knows the dialect only where one statement means different things in two of them.

mod assembler;
mod dialect;
mod encode;
mod executable;
mod front;
mod link;
mod masm;
pub mod module;
mod nasm;
mod statement;
mod syntax;
mod value;

use asmlab_asm_core::{Diagnostics, Files, Sources};
use asmlab_machine::FileId;

use dialect::Dialect;
pub use dialect::source_evidence;
pub use executable::Executable;
use front::{Front, Translator};
pub use link::{StandIns, link};
use module::Module;
use syntax::Lexicon;

/// Assembles one source, in whichever dialect it is written. If there were errors, the module is
/// not fit to link.
pub fn assemble(
    file: FileId,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Module {
    assemble_beside(&StandIns::default(), file, files, sources, diagnostics)
}

/// Assembles a hand-in, which may use stand-in routines without declaring them.
pub fn assemble_beside(
    stand_ins: &StandIns,
    file: FileId,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Module {
    let mut lexicon = Lexicon::new(Dialect::Masm);
    let lines = masm::read_lines(&mut lexicon, sources.file(file));
    let (dialect, doubt) = Dialect::of(&lines);
    doubt.into_iter().for_each(|warning| diagnostics.push(warning));
    if dialect == Dialect::Nasm {
        let lexicon = Lexicon::new(dialect);
        let mut nasm =
            nasm::Nasm::new(Front::new(dialect, lexicon, file, files, sources, diagnostics));
        let lines = nasm.read(file);
        nasm.translate(&lines, stand_ins)
    } else {
        masm::Masm::new(Front::new(dialect, lexicon, file, files, sources, diagnostics))
            .translate(&lines, stand_ins)
    }
}
