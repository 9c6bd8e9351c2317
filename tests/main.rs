//! The `asmlab` binary, end to end. Each module is one command or one ISA.

mod checks;
mod class;
mod command_line;
mod comp2611;
mod course_files;
mod debug;
mod fairness;
mod feedback;
mod files;
mod first_steps;
mod gradebooks;
mod hand_ins;
mod handout;
mod help;
mod interrupts;
mod lc3;
#[cfg(target_os = "linux")]
mod limits;
mod litecycles;
mod manual;
mod marking;
mod mars;
mod maze;
mod mips;
mod mips_tools;
mod network;
mod outside_formats;
mod pacman;
mod pc;
mod pc_sound;
mod pennsim;
mod random_commands;
mod routines;
mod run;
mod samples;
mod saved_sources;
mod screen;
mod scripts;
mod shoplifter;
mod sound;
mod starlark;
mod support;
#[cfg(unix)]
mod terminal;
mod tictactoe;
mod vga;
#[cfg(unix)]
mod writing;
mod x86_sources;
