//! The machine that MARS and SPIM present to a program: its memory, its start and its syscalls.

mod board;
mod boot;
mod input;
mod numbers;
mod random;
mod syscall;

pub use boot::boot;
