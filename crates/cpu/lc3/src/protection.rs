//! Which addresses a program may use while it is in user mode.

use std::ops::Range;

use asmlab_machine::{Core, Domain, Width};

use crate::registers::{LENT_LENGTH, LENT_START, PROTECTED, SUPERVISOR};
use crate::{Instruction, Model};

/// The addresses from here up belong to devices.
pub const DEVICES_START: u16 = 0xFE00;
/// In `PROTECTED`, above a bit for each x1000 words.
const DEVICES_BIT: u32 = 16;

/// Sets what the model protects. Only PennSim has an MPR.
pub fn protect(core: &mut Core, mpr: u16) {
    let protected = match Model::of(core) {
        Model::SecondEdition => 0,
        Model::ThirdEdition => 1 << DEVICES_BIT | 0b111,
        Model::PennSim => u32::from(!mpr),
    };
    core.put(PROTECTED, protected);
}

/// Lets user mode have some system memory, whatever else is protected.
pub fn lend(core: &mut Core, addresses: &Range<u32>) {
    core.put(LENT_START, addresses.start);
    core.put(LENT_LENGTH, addresses.len() as u32);
}

/// 1 if the CPU may not use `address` just now. `None` if it is known that it may use any.
#[inline(always)]
pub fn refusal<D: Domain>(d: &mut D, address: D::Value) -> Option<D::Value> {
    let protected = d.get(PROTECTED);
    if d.known(protected) == Some(0) {
        return None;
    }
    let is_user = d.not(SUPERVISOR);
    if d.known(is_user) == Some(0) {
        return None;
    }
    let page = d.shr(address, 12);
    let mut is_protected = d.bit(protected, page);
    let guards_devices = d.bit(protected, DEVICES_BIT);
    if d.known(guards_devices) != Some(0) {
        let is_device = d.less(u32::from(DEVICES_START) - 1, address);
        let is_guarded_device = d.and(is_device, guards_devices);
        is_protected = d.or(is_protected, is_guarded_device);
    }
    let lent_length = d.get(LENT_LENGTH);
    if d.known(lent_length) != Some(0) {
        let offset = d.sub(address, LENT_START);
        let is_lent = d.less(offset, lent_length);
        is_protected = d.select(is_lent, 0, is_protected);
    }
    Some(d.and(is_protected, is_user))
}

pub fn is_refused(core: &mut Core, address: u16) -> bool {
    refusal(core, address.into()) == Some(1)
}

/// What `instruction` is about to load or store, in order: a pointer comes before its target.
pub fn addresses_used(core: &Core, instruction: &Instruction) -> Vec<u16> {
    use Instruction::*;

    match *instruction {
        Load { address, .. } | Store { address, .. } => vec![address],
        LoadIndirect { pointer, .. } | StoreIndirect { pointer, .. } => {
            vec![pointer, word_at(core, pointer)]
        }
        LoadOffset { base, offset, .. } | StoreOffset { base, offset, .. } => {
            vec![(core.register(base) as u16).wrapping_add(offset)]
        }
        _ => Vec::new(),
    }
}

/// The address for which `instruction` was refused.
pub fn refused_address(core: &mut Core, instruction: &Instruction) -> u16 {
    let used = addresses_used(core, instruction);
    used.into_iter().find(|&address| is_refused(core, address)).unwrap_or(core.pc as u16)
}

/// Looking changes nothing.
pub fn word_at(core: &Core, address: u16) -> u16 {
    core.bus.peek(Width::W16, address.into()).unwrap_or(0) as u16
}
