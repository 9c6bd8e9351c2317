//! The `asmlab` binary, end to end. Each module is one command or one ISA.

mod command_line;
mod support;
