//! The cells that hold the processor's state.

use asmlab_machine::{Cell, Register};

// In the order of their encodings. The upper halves are cells of their own, so that 16-bit code
// never has to merge a write.
pub const AX: Register = Register(0);
pub const CX: Register = Register(1);
pub const DX: Register = Register(2);
pub const BX: Register = Register(3);
pub const SP: Register = Register(4);
pub const BP: Register = Register(5);
pub const SI: Register = Register(6);
pub const DI: Register = Register(7);

pub const fn upper_half(register: Register) -> Register {
    Register(register.0 + 8)
}

pub const ES: Register = Register(16);
pub const SS: Register = Register(17);
pub const DS: Register = Register(18);
pub const FS: Register = Register(19);
pub const GS: Register = Register(20);

/// See [`flags`](crate::flags).
pub(crate) const FLAG_KIND: Register = Register(21);
pub(crate) const FLAG_A: Register = Register(22);
pub(crate) const FLAG_B: Register = Register(23);
pub(crate) const CARRY_FLAG: Register = Register(24);
pub(crate) const DIRECTION_FLAG: Register = Register(25);
pub(crate) const TRAP_FLAG: Register = Register(26);
/// IF, IOPL and NT, in their places.
pub(crate) const SYSTEM_FLAGS: Register = Register(27);

/// An interrupt is held back by IF, so whatever may set IF must let the board look again.
pub(crate) const INTERRUPT_WAITS: Register = Register(31);

/// Stands for a part that an address does not have. Its upper half is zero too.
pub(crate) const ZERO: Register = Register(32);

/// See [`x87`](crate::x87). Its status word is in three parts.
pub(crate) const X87_CONTROL: Register = Register(28);
pub(crate) const X87_EXCEPTIONS: Register = Register(29);
pub(crate) const X87_CONDITIONS: Register = Register(30);
pub(crate) const X87_TOP: Register = Register(33);
/// What an assist gives back beside digits: their head, and FPREM's conditions or the halves of
/// FSINCOS's cosine, as a double.
pub(crate) const X87_NEW_HEAD: Register = Register(34);
pub(crate) const X87_EXTRA: [Register; 2] = [Register(35), Register(36)];

/// ST(`index`): the halves of its digits, and its head.
#[inline(always)]
pub(crate) fn x87_cells(index: usize) -> [Register; 3] {
    let first = 48 + 2 * (index % 8) as u8;
    [Register(first), Register(first + 1), Register(64 + (index % 8) as u8)]
}

pub(crate) fn cell(register: Register) -> Cell {
    match register {
        Register(0..16) => Cell::bits(16),
        ES | SS | DS | FS | GS => Cell::bits(16).steady(),
        FLAG_KIND => Cell::bits(8),
        FLAG_A | FLAG_B => Cell::bits(32),
        CARRY_FLAG | INTERRUPT_WAITS => Cell::bits(1),
        DIRECTION_FLAG | TRAP_FLAG => Cell::bits(1).steady(),
        SYSTEM_FLAGS | X87_CONDITIONS => Cell::bits(16),
        X87_TOP => Cell::bits(3).bulky(),
        X87_CONTROL | X87_EXCEPTIONS => Cell::bits(16).shared(),
        X87_NEW_HEAD | Register(35 | 36) => Cell::bits(32).shared(),
        Register(48..72) => Cell::bits(32).bulky(),
        _ => Cell::UNUSED,
    }
}
