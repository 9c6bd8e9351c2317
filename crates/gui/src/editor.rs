//! Files being edited, apart from how they are shown.

mod encoding;
mod file;
mod keys;
mod text;

pub use file::{Notice, OpenFile};
pub use text::{LineBreakpoint, Text};
