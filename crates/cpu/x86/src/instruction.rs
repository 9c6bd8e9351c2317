//! A decoded instruction.

use asmlab_machine::{Register, Width};

use crate::handlers::Handler;

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub(crate) handler: Handler,
    pub(crate) operation: Operation,
    /// The size of the data that it works on.
    pub(crate) width: Width,
    pub(crate) operands: [Operand; 3],
    pub(crate) address: Address,
    pub(crate) repeat: Repeat,
    /// Also a jump's target, as a program counter. A string instruction's is itself.
    pub(crate) immediate: u32,
    pub(crate) next: u32,
    pub(crate) loose: Loose,
}

/// The sizes of the numbers at an instruction's end, if they have to be fetched each time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Loose {
    pub displacement: Option<Width>,
    pub immediate: Option<Width>,
}

impl Loose {
    pub const NONE: Loose = Loose { displacement: None, immediate: None };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    /// A register, and the position of the byte in it.
    Byte(Register, u8),
    Word(Register),
    Dword(Register),
    Memory(Width),
    Immediate,
}

/// The memory operand. For a string instruction, only its segment and size count.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    pub is_used: bool,
    pub width: Width,
    pub base: Register,
    pub index: Register,
    pub scale_shift: u8,
    pub displacement: u32,
    /// The segment is the sum of these. CS is not a register, but is known when decoding.
    pub segment: Register,
    pub fixed_segment: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repeat {
    Once,
    WhileEqual,
    WhileNotEqual,
}

/// Numbered as in the opcodes of Jcc: an odd one is the opposite of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Move,
    MoveSigned,
    MoveIf(Condition),
    LoadAddress,
    LoadFarPointer(Register),
    Exchange,
    ExchangeAndAdd,
    CompareAndExchange,
    SwapBytes,
    Translate,
    /// CWD and CDQ.
    SpreadSign,
    SetIf(Condition),
    SetFromCarry,

    Add,
    AddWithCarry,
    Subtract,
    SubtractWithBorrow,
    Compare,
    And,
    Or,
    Xor,
    Test,
    Increment,
    Decrement,
    Negate,
    Not,
    Multiply(Sign),
    /// The forms of IMUL that keep only the low half.
    MultiplyInto,
    Divide(Sign),
    Shift(Shift),
    BitTest(BitChange),
    Decimal(Adjustment),

    Push,
    Pop,
    PushAll,
    PopAll,
    PushFlags,
    PopFlags,
    Leave,

    Jump,
    JumpIf(Condition),
    JumpIndirect,
    JumpFarIndirect,
    JumpIfCountZero,
    /// With the zero flag that it also needs, if any.
    Loop(Option<bool>),
    Call,
    CallIndirect,
    CallFar,
    CallFarIndirect,
    Return,
    ReturnFar,
    /// One that may find the stack empty. Its displacement is the bus address of the stack's top.
    OuterReturn {
        is_far: bool,
    },
    Interrupt,
    InterruptReturn,

    SetCarry(bool),
    FlipCarry,
    SetDirection(bool),
    SetInterrupts(bool),
    LoadFlags,
    StoreFlags,

    String(StringOperation),
    Input,
    Output,
    Coprocessor,
    Nothing,
    Halt,
    Service,
    Invalid,
    Native(Native),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Unsigned,
    Signed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shift {
    Left,
    Right,
    RightSigned,
    DoubleLeft,
    DoubleRight,
    RotateLeft,
    RotateRight,
    RotateLeftThroughCarry,
    RotateRightThroughCarry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BitChange {
    None,
    Set,
    Reset,
    Flip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StringOperation {
    Move,
    Compare,
    Store,
    Load,
    Scan,
    Input,
    Output,
}

impl StringOperation {
    pub fn compares(self) -> bool {
        matches!(self, StringOperation::Compare | StringOperation::Scan)
    }
}

/// DAA, DAS, AAA, AAS, AAM and AAD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Adjustment {
    PackedSum,
    PackedDifference,
    UnpackedSum,
    UnpackedDifference,
    Split,
    Join,
}

/// Operations that are written in plain Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Native {
    ScanForward,
    ScanReverse,
    Enter { level: u8 },
    Bound,
    InterruptIfOverflow,
    ReadTimeStamp,
    Identify,
}
