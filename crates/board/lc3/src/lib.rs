//! The machine around an LC-3: its memory, its devices and its operating system.

mod adapters;
mod board;
mod os;
mod video;

pub use board::boot;
