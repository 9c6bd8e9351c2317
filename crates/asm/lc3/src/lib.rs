//! The LC-3 assembler, for the dialects of PennSim, both editions of the textbook's tools and
//! lc3-ensemble, and the files that those tools exchange.
//!
//! A source goes through `token`, `parse`, `layout` and `encode`. `link` loads the result
//! together with any object files.

mod digits;
mod encode;
mod ensemble;
mod export;
mod labels;
mod layout;
mod library;
mod link;
mod lost_return;
mod number;
mod object;
mod operation;
mod parse;
mod recognise;
mod symbol_file;
mod token;

pub use digits::Digits;
pub use export::export;
pub use library::Library;
pub use link::{Externals, FarOperand, Linked, Part, addressed_words, addresses_of, build};
pub use object::is_object;
pub use parse::operand_kinds;
pub use recognise::source_evidence;
pub use symbol_file::{is_symbol_file, pennsim_symbol_file};

/// The addresses from here up belong to devices.
pub const MEMORY_END: u32 = 0xFE00;
