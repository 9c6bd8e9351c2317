//! The machine that MARS and SPIM present to a program: its memory, start, syscalls and tools.

mod bitmap;
mod board;
mod boot;
mod buffers;
mod checking;
mod comp2611;
mod dialogs;
mod files;
mod input;
mod midi;
mod numbers;
mod random;
mod syscall;
mod tools;

pub use bitmap::{Base, Bitmap};
pub use boot::{Program, boot};
pub use comp2611::{add_games, is_game};
pub use numbers::{show_double, show_single};
