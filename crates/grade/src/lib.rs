//! Marks hand-ins against an assignment. It knows no ISA, and reads the host only through `Files`.

mod assignment;
mod difference;
mod hand_in;
mod interpreter;
mod marks;
mod matching;
mod script;
mod test;
mod trial;

pub use assignment::Assignment;
pub use hand_in::HandIn;
pub use marks::{MarkedFile, Marks, Points, TestMark};
