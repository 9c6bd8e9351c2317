//! The `asmlab` binary, end to end. Each module is one command or one ISA.

mod checks;
mod class;
mod command_line;
mod comp2611;
mod debug;
mod feedback;
mod files;
mod gradebooks;
mod hand_ins;
mod handout;
mod interrupts;
mod lc3;
mod litecycles;
mod marking;
mod mars;
mod maze;
mod mips;
mod mips_tools;
mod network;
mod pacman;
mod pc;
mod pc_sound;
mod pennsim;
mod routines;
mod run;
mod samples;
mod screen;
mod scripts;
mod shoplifter;
mod sound;
mod support;
#[cfg(unix)]
mod terminal;
mod tictactoe;
mod vga;
mod x86_sources;
