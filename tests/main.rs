//! The `asmlab` binary, end to end. Each module is one command or one ISA.

mod command_line;
mod hand_ins;
mod marking;
mod lc3;
mod mips;
mod pennsim;
mod run;
mod samples;
mod screen;
mod support;
#[cfg(unix)]
mod terminal;
mod x86_sources;
