//! Calling the routine that a NetBIOS command names, once that command is complete. It is entered
//! as an interrupt handler is, and never while another is under way.

use std::collections::VecDeque;

use asmlab_cpu_x86::{X86, far_pointer};
use asmlab_machine::{Bus, Core, Cpu, Device, Width};

use crate::boot::put;

const CALL: u32 = far_pointer(0xf000, 0x700);
/// The control block's address, the routine's, and the result.
const ARGUMENTS: u32 = far_pointer(0xf000, 0x740);
/// A byte among the ROM's variables, which is set during the call.
const IS_BUSY: u32 = far_pointer(0xf000, 0xe29);
#[rustfmt::skip]
const CALL_CODE: &[u8] = &[
    0x1e, 0x06, 0x60,                   // push ds, es; pusha
    0x2e, 0xc4, 0x1e, 0x40, 0x07,       // les bx, cs:[740h]
    0x2e, 0xa0, 0x48, 0x07,             // mov al, cs:[748h]
    0x9c,                               // pushf
    0x2e, 0xff, 0x1e, 0x44, 0x07,       // call far cs:[744h]
    0xfa,                               // cli
    0x2e, 0xc6, 0x06, 0x29, 0x0e, 0x00, // mov byte ptr cs:[0E29h], 0
    0xe4, 0x21,                         // in al, 21h, so that the board looks again
    0x61, 0x07, 0x1f,                   // popa; pop es, ds
    0xcf,                               // iret
];
/// A program that goes on sending with interrupts off must not fill the host's memory.
const MOST_POSTS: usize = 256;

#[derive(Clone, Copy)]
pub struct Post {
    pub block: u32,
    pub routine: u32,
    pub code: u8,
}

#[derive(Clone, Default)]
struct Posts(VecDeque<Post>);

impl Device for Posts {}

pub fn install(bus: &mut Bus) {
    bus.devices.add(Posts::default());
    put(&mut bus.memory, X86::address_of(CALL), CALL_CODE);
}

pub fn add(core: &mut Core, post: Post) {
    let Posts(posts) = core.bus.devices.get_mut();
    if posts.len() < MOST_POSTS {
        posts.push_back(post);
    }
}

pub fn is_under_way(core: &Core) -> bool {
    core.bus.peek(Width::W8, X86::address_of(IS_BUSY)) != Some(0)
}

/// Whether any has yet to start, or to finish.
pub fn is_pending(core: &Core) -> bool {
    !core.bus.devices.get::<Posts>().0.is_empty() || is_under_way(core)
}

pub fn is_due(core: &Core) -> bool {
    is_pending(core) && !is_under_way(core)
}

/// Returns the code that makes the call.
pub fn begin(core: &mut Core) -> u32 {
    let Post { block, routine, code } =
        core.bus.devices.get_mut::<Posts>().0.pop_front().expect("one is due");
    let arguments = [&block.to_le_bytes()[..], &routine.to_le_bytes(), &[code]].concat();
    put(&mut core.bus.memory, X86::address_of(ARGUMENTS), &arguments);
    put(&mut core.bus.memory, X86::address_of(IS_BUSY), &[1]);
    CALL
}
