//! A call to DOS or the BIOS, as its handler sees it.

use asmlab_cpu_x86::registers::{AX, SP, SS};
use asmlab_cpu_x86::{X86, exception, far_pointer, flags};
use asmlab_machine::{Core, Cpu, Device, Domain, Register, Stop};

use crate::{rom, teletype, unsupported};

// What an interrupt pushes, by offset from SP.
const RETURN_OFFSET: u32 = 0;
const RETURN_SEGMENT: u32 = 2;
const SAVED_FLAGS: u32 = 4;
const FRAME_SIZE: u32 = 6;

const INT_OPCODE: u8 = 0xcd;

pub struct Call<'a> {
    pub core: &'a mut Core,
    pub vector: u8,
}

impl<'a> Call<'a> {
    pub fn new(core: &'a mut Core, vector: u8) -> Call<'a> {
        Call { core, vector }
    }

    pub fn word(&self, register: Register) -> u32 {
        self.core.register(register)
    }

    pub fn low(&self, register: Register) -> u8 {
        self.word(register) as u8
    }

    pub fn high(&self, register: Register) -> u8 {
        (self.word(register) >> 8) as u8
    }

    pub fn al(&self) -> u8 {
        self.low(AX)
    }

    pub fn function(&self) -> u8 {
        self.high(AX)
    }

    pub fn set_word(&mut self, register: Register, value: u32) {
        self.core.set(register, value & 0xffff);
    }

    pub fn set_bytes(&mut self, register: Register, high: u8, low: u8) {
        self.set_word(register, u16::from_be_bytes([high, low]).into());
    }

    pub fn set_al(&mut self, value: u8) {
        self.set_bytes(AX, self.function(), value);
    }

    /// Sets a flag in the copy that IRET will restore.
    pub fn set_flag(&mut self, position: u32, on: bool) {
        let saved =
            stack_word(self.core, SAVED_FLAGS) & !(1 << position) | u32::from(on) << position;
        self.write(self.word(SS), self.word(SP) + SAVED_FLAGS, &(saved as u16).to_le_bytes());
    }

    /// The bytes from an offset, once round the segment.
    pub fn bytes(&self, segment: u32, offset: u32) -> impl Iterator<Item = u8> {
        segment_bytes(self.core, segment, offset)
    }

    pub fn read<const N: usize>(&self, segment: u32, offset: u32) -> [u8; N] {
        read(self.core, segment, offset)
    }

    pub fn read_word(&self, segment: u32, offset: u32) -> u32 {
        u16::from_le_bytes(self.read(segment, offset)).into()
    }

    /// At most a segment's worth. It wraps round the segment's end.
    #[inline]
    pub fn write(&mut self, segment: u32, offset: u32, bytes: &[u8]) {
        let offset = offset & 0xffff;
        let (before, after) = bytes.split_at(bytes.len().min(0x10000 - offset as usize));
        for (offset, part) in [(offset, before), (0, after)] {
            if !part.is_empty() {
                let address = X86::address_of(far_pointer(segment, offset));
                self.core.bus.memory.store(address, part).expect("a real-mode address");
            }
        }
    }

    pub fn print(&mut self, bytes: &[u8]) {
        teletype::print(self, bytes);
    }

    pub fn device<T: Device>(&mut self) -> &mut T {
        self.core.bus.devices.get_mut()
    }

    /// Says that making this call again would change nothing, until the hardware next acts.
    pub fn note_steady(&mut self) {
        self.core.bus.note_steady(u64::MAX);
    }

    pub fn unsupported(&self) -> Stop {
        unsupported::function(self.vector, self.function())
    }

    /// For a function that a real PC lacks too. It just returns, and programs get away with that.
    pub fn ignore(&mut self) {
        self.core.pc = rom::AFTER_IGNORING;
        self.note_steady();
    }

    pub fn return_address(&self) -> u32 {
        return_address(self.core)
    }

    /// Whether the processor raised this, rather than an INT instruction.
    pub fn is_exception(&self) -> bool {
        is_exception(self.core, self.vector)
    }

    /// Puts the registers back as they were before the call, for a program that ends in it.
    pub fn unwind(&mut self) {
        let saved_flags = stack_word(self.core, SAVED_FLAGS);
        self.core.current = caller(self.core);
        flags::assign(self.core, saved_flags);
        self.set_word(SP, self.word(SP) + FRAME_SIZE);
    }
}

/// A program counter within the instruction that led to the stub where the machine stands.
pub fn caller(core: &Core) -> u32 {
    let back = return_address(core);
    let length = match vector(core) {
        vector if is_exception(core, vector) => 0,
        vector if follows_int(core, vector) => 2,
        _ => 1,
    };
    far_pointer(back >> 16, back.wrapping_sub(length))
}

/// Of the call whose stub the machine stands in.
pub fn vector(core: &Core) -> u8 {
    match core.pc {
        rom::AFTER_IGNORING => rom::vector_of_stub(core.current),
        pc if rom::AFTER_EMPTY_POLL.contains(&pc) => 0x21,
        pc => rom::vector_of_stub(pc),
    }
}

fn is_exception(core: &Core, vector: u8) -> bool {
    use exception::{BOUND, DIVIDE, INVALID_OPCODE, SEGMENT_LIMIT};
    matches!(vector, DIVIDE | BOUND | INVALID_OPCODE | SEGMENT_LIMIT) && !follows_int(core, vector)
}

fn follows_int(core: &Core, vector: u8) -> bool {
    let back = return_address(core);
    read(core, back >> 16, back.wrapping_sub(2)) == [INT_OPCODE, vector]
}

fn return_address(core: &Core) -> u32 {
    far_pointer(stack_word(core, RETURN_SEGMENT), stack_word(core, RETURN_OFFSET))
}

fn stack_word(core: &Core, offset: u32) -> u32 {
    u16::from_le_bytes(read(core, core.register(SS), core.register(SP) + offset)).into()
}

fn read<const N: usize>(core: &Core, segment: u32, offset: u32) -> [u8; N] {
    let mut bytes = segment_bytes(core, segment, offset);
    std::array::from_fn(|_| bytes.next().unwrap_or_default())
}

#[inline(always)]
fn segment_bytes(core: &Core, segment: u32, offset: u32) -> impl Iterator<Item = u8> {
    let (before, after) =
        core.bus.memory.bytes_from(segment << 4)[..0x10000].split_at(offset as usize & 0xffff);
    after.iter().chain(before).copied()
}
