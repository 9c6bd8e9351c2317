//! The `asmlab` binary, end to end. Each module is one command or one ISA.

mod command_line;
mod comp2611;
mod files;
mod hand_ins;
mod handout;
mod marking;
mod lc3;
mod mips;
mod pennsim;
mod pacman;
mod pc;
mod routines;
mod run;
mod samples;
mod scripts;
mod screen;
mod sound;
mod support;
#[cfg(unix)]
mod terminal;
mod tictactoe;
mod x86_sources;
