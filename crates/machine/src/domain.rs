//! The vocabulary in which an instruction's meaning is written, once, for every back end.

use crate::{Cells, Op, Register};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    W8 = 1,
    W16 = 2,
    W32 = 4,
}

impl Width {
    /// Anything but 1 or 2 is taken as 4.
    #[inline(always)]
    pub const fn of(bytes: u32) -> Width {
        match bytes {
            1 => Width::W8,
            2 => Width::W16,
            _ => Width::W32,
        }
    }

    #[inline(always)]
    pub const fn bytes(self) -> u32 {
        self as u32
    }

    #[inline(always)]
    pub const fn bits(self) -> u32 {
        self.bytes() * 8
    }

    #[inline(always)]
    pub const fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits())
    }
}

/// Why a meaning was abandoned. Plain Rust then finishes the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// The instruction needs real numbers. Goes to [`Cpu::finish`](crate::Cpu::finish).
    Native,
    /// An exception, numbered as the CPU likes. Goes to `Cpu::finish`.
    Exception(u8),
    /// Nothing answers a load at this address. Goes to `Cpu::finish`.
    Load(BadAccess, u32),
    /// Nothing answers a store at this address. Goes to `Cpu::finish`.
    Store(BadAccess, u32),
    /// Goes to [`Board::service`](crate::Board::service).
    Service(u32),
    /// A device stopped the machine; [`Bus::take_stop`](crate::Bus::take_stop) says why.
    Stopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadAccess {
    Unmapped,
    Misaligned(Width),
}

pub type Flow<T = ()> = Result<T, Trap>;

/// Plain Rust that works on two numbers, and that compiled code can call. The only cells that it may
/// use are the [shared](crate::Nature::Shared) ones.
pub type Assist = fn(&mut Cells, Wide, Wide) -> u64;

/// A number of up to 96 bits.
#[derive(Clone, Copy)]
pub struct Wide {
    pub bits: u64,
    pub top: u32,
}

/// Where the elements of a block come from.
#[derive(Clone, Copy, Debug)]
pub enum Contents<V> {
    AllOf(V),
    /// Loaded in turn, from this address up.
    From(V),
    /// Likewise, but the last is moved first.
    FromLast(V),
}

/// Values, and what can be done with them. With numbers as values this is the interpreter
/// ([`Core`](crate::Core)); with nodes of a graph it is the compiler.
///
/// Compiled code gives up on an instruction by leaving before it, and the interpreter then runs
/// it from the start. So a meaning does all its loads before its first store, and sets no
/// register before its last chance to trap unless the trap's handler expects that.
pub trait Domain: Sized {
    /// Whether an instruction that [repeats](crate::Cpu::repeats) should do so by jumping to itself.
    /// Plain Rust is the quicker, unless the jump is compiled.
    const LOOPS: bool = false;

    /// 32 bits. Narrower values have zeros above them.
    type Value: Copy + Operand<Self>;

    fn constant(&mut self, n: u32) -> Self::Value;
    /// The value, if this domain can tell. Only for choosing a cheaper way to the same result.
    fn known(&self, value: Self::Value) -> Option<u32>;
    fn binary(&mut self, op: Op, a: Self::Value, b: Self::Value) -> Self::Value;
    /// `a` unless `condition` is zero, else `b`.
    fn choose(&mut self, condition: Self::Value, a: Self::Value, b: Self::Value) -> Self::Value;
    fn get(&mut self, register: Register) -> Self::Value;
    /// The value must fit the register's [`Cell`](crate::Cell).
    fn put(&mut self, register: Register, value: Self::Value);
    fn load(&mut self, width: Width, address: Self::Value) -> Flow<Self::Value>;
    /// Stores the low `width` of `value`.
    fn store(&mut self, width: Width, address: Self::Value, value: Self::Value) -> Flow;
    /// Goes to the program counter `target` after this instruction, unless `condition` is zero.
    /// Of several jumps taken, the last one counts.
    fn jump_if(&mut self, condition: Self::Value, target: Self::Value);
    /// Abandons the meaning unless `condition` is zero.
    fn trap_if(&mut self, condition: Self::Value, trap: Trap) -> Flow;

    /// Numbers are made of values, the lowest first. If the meaning may still trap or store
    /// afterwards, a second call must change nothing more.
    #[inline(always)]
    fn assist(&mut self, _: Assist, _: [[Self::Value; 3]; 2]) -> Flow<[Self::Value; 2]> {
        Err(Trap::Native)
    }

    /// Part of the instruction itself, which [`Cpu::loosen`](crate::Cpu::loosen) left to be read.
    #[inline(always)]
    fn fetch(&mut self, width: Width, address: u32) -> Flow<Self::Value> {
        let address = self.constant(address);
        self.load(width, address)
    }

    /// Stores `count` elements from an address up, which takes as many steps, and at least one.
    /// It traps if they have to be stored one by one. Nothing may trap or store after it.
    #[inline(always)]
    fn store_block(
        &mut self,
        _: Width,
        _address: Self::Value,
        _count: Self::Value,
        _: Contents<Self::Value>,
    ) -> Flow {
        Err(Trap::Native)
    }

    /// Reads a port. Nothing may trap or store after it.
    #[inline(always)]
    fn input(&mut self, _: Width, _port: Self::Value) -> Flow<Self::Value> {
        Err(Trap::Native)
    }

    /// Writes to a port. It is the last thing that a meaning does.
    #[inline(always)]
    fn output(&mut self, _: Width, _port: Self::Value, _value: Self::Value) -> Flow {
        Err(Trap::Native)
    }

    #[inline(always)]
    fn op(&mut self, op: Op, a: impl Operand<Self>, b: impl Operand<Self>) -> Self::Value {
        let (a, b) = (a.value(self), b.value(self));
        self.binary(op, a, b)
    }

    #[inline(always)]
    fn select(
        &mut self,
        condition: Self::Value,
        a: impl Operand<Self>,
        b: impl Operand<Self>,
    ) -> Self::Value {
        let (a, b) = (a.value(self), b.value(self));
        self.choose(condition, a, b)
    }

    #[inline(always)]
    fn set(&mut self, register: Register, value: impl Operand<Self>) {
        let value = value.value(self);
        self.put(register, value);
    }

    #[inline(always)]
    fn jump(&mut self, target: impl Operand<Self>) {
        self.branch(1, target);
    }

    #[inline(always)]
    fn branch(&mut self, condition: impl Operand<Self>, target: impl Operand<Self>) {
        let (condition, target) = (condition.value(self), target.value(self));
        self.jump_if(condition, target);
    }

    #[inline(always)]
    fn add(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> Self::Value {
        self.op(Op::Add, a, b)
    }

    #[inline(always)]
    fn sub(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> Self::Value {
        self.op(Op::Sub, a, b)
    }

    #[inline(always)]
    fn and(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> Self::Value {
        self.op(Op::And, a, b)
    }

    #[inline(always)]
    fn or(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> Self::Value {
        self.op(Op::Or, a, b)
    }

    #[inline(always)]
    fn xor(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> Self::Value {
        self.op(Op::Xor, a, b)
    }

    #[inline(always)]
    fn shl(&mut self, a: impl Operand<Self>, count: impl Operand<Self>) -> Self::Value {
        self.op(Op::Shl, a, count)
    }

    #[inline(always)]
    fn shr(&mut self, a: impl Operand<Self>, count: impl Operand<Self>) -> Self::Value {
        self.op(Op::Shr, a, count)
    }

    #[inline(always)]
    fn equal(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> Self::Value {
        self.op(Op::Equal, a, b)
    }

    #[inline(always)]
    fn not_equal(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> Self::Value {
        self.op(Op::NotEqual, a, b)
    }

    #[inline(always)]
    fn less(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> Self::Value {
        self.op(Op::Less, a, b)
    }

    #[inline(always)]
    fn less_signed(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> Self::Value {
        self.op(Op::LessSigned, a, b)
    }

    /// 1 for zero, and 0 for anything else.
    #[inline(always)]
    fn not(&mut self, condition: impl Operand<Self>) -> Self::Value {
        self.equal(condition, 0)
    }

    /// One bit of `value`, as 0 or 1.
    #[inline(always)]
    fn bit(&mut self, value: impl Operand<Self>, index: impl Operand<Self>) -> Self::Value {
        let shifted = self.shr(value, index);
        self.and(shifted, 1)
    }

    #[inline(always)]
    fn truncate(&mut self, width: Width, value: impl Operand<Self>) -> Self::Value {
        self.and(value, width.mask())
    }

    /// The low `width` of `value`, with its sign copied into the bits above.
    #[inline(always)]
    fn sign_extend(&mut self, width: Width, value: impl Operand<Self>) -> Self::Value {
        let spare = 32 - width.bits();
        let at_top = self.shl(value, spare);
        self.op(Op::ShrSigned, at_top, spare)
    }
}

/// A value, a number or a register, so that a meaning can say `d.add(SP, 2)`.
pub trait Operand<D: Domain> {
    fn value(self, domain: &mut D) -> D::Value;
}

impl<D: Domain> Operand<D> for u32 {
    #[inline(always)]
    fn value(self, domain: &mut D) -> D::Value {
        domain.constant(self)
    }
}

impl<D: Domain> Operand<D> for Register {
    #[inline(always)]
    fn value(self, domain: &mut D) -> D::Value {
        domain.get(self)
    }
}

/// Registers with no machine around them. Whatever needs more than that traps.
impl Domain for Cells {
    type Value = u32;

    #[inline(always)]
    fn constant(&mut self, n: u32) -> u32 {
        n
    }

    #[inline(always)]
    fn known(&self, value: u32) -> Option<u32> {
        Some(value)
    }

    #[inline(always)]
    fn binary(&mut self, op: Op, a: u32, b: u32) -> u32 {
        op.apply(a, b)
    }

    #[inline(always)]
    fn choose(&mut self, condition: u32, a: u32, b: u32) -> u32 {
        if condition != 0 { a } else { b }
    }

    #[inline(always)]
    fn get(&mut self, register: Register) -> u32 {
        self[register.index()]
    }

    #[inline(always)]
    fn put(&mut self, register: Register, value: u32) {
        self[register.index()] = value;
    }

    fn load(&mut self, _: Width, _: u32) -> Flow<u32> {
        Err(Trap::Native)
    }

    fn store(&mut self, _: Width, _: u32, _: u32) -> Flow {
        Err(Trap::Native)
    }

    fn jump_if(&mut self, _: u32, _: u32) {}

    #[inline(always)]
    fn trap_if(&mut self, condition: u32, trap: Trap) -> Flow {
        if condition != 0 {
            std::hint::cold_path();
            return Err(trap);
        }
        Ok(())
    }
}
