//! Runs any [`Cpu`](asmlab_machine::Cpu): interpreted at first, and compiled where that pays.
//! Both back ends stop on the same instruction, in the same state.

mod code;
mod compiler;
mod engine;
mod idle;

pub use engine::{BackEnd, Engine, Pause};
