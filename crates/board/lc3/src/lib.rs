//! The machine around an LC-3: its memory, its devices and its operating system.

mod adapters;
mod board;
mod boot;
mod checking;
mod differences;
mod evidence;
mod keyboard;
mod os;
mod video;

pub use adapters::{MCR, MPR};
pub use boot::{Program, apply_mpr, boot, execute, power_on};
pub use evidence::{is_os_with, likeliest_model, missing_traps};
pub use os::Os;
