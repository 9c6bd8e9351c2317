//! What every CPU, device and board agrees on. Nothing here knows an ISA or a device.

mod bus;
mod checking;
mod clock;
mod cpu;
mod device;
mod domain;
mod folder;
mod image;
mod lap;
mod layout;
mod machine;
mod memory;
mod op;

pub use bus::{Bus, KeyWait, Space};
pub use checking::{Effects, Habits, MOST_WATCHED, Unset, UnsetBase};
pub use clock::Clock;
pub use cpu::{
    Cell, Cells, Cpu, Decoded, Description, MAX_CELLS, Nature, Register, RegisterInfo, Transfer,
};
pub use device::{Access, Device, Devices};
pub use domain::{Assist, BadAccess, Contents, Domain, Flow, Operand, Trap, Wide, Width};
pub use folder::{Entry, Folder};
pub use image::{Chunk, Content, FileId, Image, Line, Location, Symbol};
pub use lap::Lap;
pub use layout::{Geometry, Layout, Window};
pub use machine::{Board, Core, Interrupts, Machine, Remark, Setup, Snapshot, Stop};
pub use memory::{Memory, MemorySnapshot, PLAIN_TAG, Stretch, Touch};
pub use op::Op;
