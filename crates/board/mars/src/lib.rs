//! The machine that MARS and SPIM present to a program: its memory, its start and its syscalls.

mod board;
mod boot;
mod comp2611;
mod input;
mod midi;
mod numbers;
mod random;
mod syscall;

pub use boot::boot;
pub use comp2611::{add_games, is_game};
