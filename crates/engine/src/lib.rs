//! Runs any [`Cpu`](asmlab_machine::Cpu): interpreted at first, and compiled where that pays.
//! Both back ends stop on the same instruction, in the same state.

mod calls;
mod checker;
mod code;
mod compiler;
mod engine;
mod idle;
mod rehearsal;

pub use calls::{Calls, Frame};
pub use checker::{Checker, Slip, SlipKind, Usage};
pub use engine::{Attention, Tally};
pub use engine::{BackEnd, Engine, Pause};
pub use rehearsal::rehearse;
