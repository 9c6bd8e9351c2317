//! The interpreter's way into each meaning.
//!
//! Sorting an instruction's operands costs more than carrying it out. So each common operation has
//! a copy of its meaning for each usual shape of operands, made by inlining it with those constant.

use asmlab_machine::Width::{self, W8, W16};
use asmlab_machine::{Core, Flow};

use crate::execute::{Step, execute};
use crate::instruction::{
    Address, Adjustment, Condition, Instruction, Loose, Operand, Operation, Repeat, Shift, Sign,
    StringOperation,
};

pub(crate) type Handler = fn(&mut Core, &Instruction) -> Flow;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Byte,
    Word,
    /// At a 16-bit offset, and as wide as the instruction.
    Memory,
    Number,
    /// Left as it is. If it is in memory, the meaning finds it for itself.
    Any,
}

/// An instruction's width, and its first two operands.
type Shape = (Width, Kind, Kind);

#[inline(never)]
pub(crate) fn general(core: &mut Core, instruction: &Instruction) -> Flow {
    execute(core, instruction)
}

pub(crate) fn choose(instruction: &Instruction) -> Handler {
    use {self::Shift as S, Kind::*, Operation::*, StringOperation as Text};

    macro_rules! offer {
        ([$($operation:expr),+ $(,)?], $shapes:tt) => { $(offer!(@one $operation, $shapes);)+ };
        (@one $operation:expr, [$($shape:expr),+ $(,)?]) => {
            if instruction.operation == $operation {
                $(if fits(instruction, $shape) {
                    return |core, instruction| run(core, instruction, $operation, $shape);
                })+
            }
        };
    }
    macro_rules! conditions {
        ($($code:literal)+) => { offer!([$(JumpIf(Condition($code))),+], [(W16, Any, Any)]) };
    }

    #[rustfmt::skip]
    offer!(
        [Move, Add, AddWithCarry, Subtract, SubtractWithBorrow, Compare, And, Or, Xor, Test],
        [
            (W16, Word, Word), (W16, Word, Number), (W16, Word, Memory),
            (W16, Memory, Word), (W16, Memory, Number),
            (W8, Byte, Byte), (W8, Byte, Number), (W8, Byte, Memory),
            (W8, Memory, Byte), (W8, Memory, Number),
        ]
    );
    #[rustfmt::skip]
    offer!(
        [
            Shift(S::Left), Shift(S::Right), Shift(S::RightSigned),
            Shift(S::RotateLeft), Shift(S::RotateRight),
            Shift(S::RotateLeftThroughCarry), Shift(S::RotateRightThroughCarry),
        ],
        [(W16, Word, Number), (W16, Word, Byte), (W8, Byte, Number), (W8, Byte, Byte)]
    );
    #[rustfmt::skip]
    offer!(
        [
            Increment, Decrement, Negate, Not, Multiply(Sign::Unsigned), Multiply(Sign::Signed),
            Divide(Sign::Unsigned), Divide(Sign::Signed),
        ],
        [(W16, Word, Any), (W16, Memory, Any), (W8, Byte, Any), (W8, Memory, Any)]
    );
    #[rustfmt::skip]
    offer!(
        [
            String(Text::Move), String(Text::Compare), String(Text::Store), String(Text::Load),
            String(Text::Scan),
        ],
        [(W16, Any, Any), (W8, Any, Any)]
    );
    #[rustfmt::skip]
    offer!(
        [
            Jump, JumpIfCountZero, Loop(None), Call, CallFar, Return, ReturnFar, Interrupt,
            InterruptReturn, PushAll, PopAll, PushFlags, PopFlags, SetCarry(false), SetCarry(true),
            Decimal(Adjustment::PackedSum), Decimal(Adjustment::UnpackedSum), Service, Nothing,
        ],
        [(W16, Any, Any)]
    );
    conditions!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    offer!([Push, Pop, JumpIndirect, CallIndirect], [(W16, Word, Any), (W16, Memory, Any)]);
    offer!([Push], [(W16, Number, Any)]);
    offer!([LoadAddress], [(W16, Word, Any)]);
    offer!([Exchange], [(W16, Word, Word), (W8, Byte, Byte), (W16, Memory, Word)]);
    offer!([Move, MoveSigned, Output], [(W16, Word, Byte)]);
    offer!([Input], [(W8, Byte, Any)]);
    offer!([SpreadSign, Output], [(W16, Word, Word)]);
    if instruction.operation == Coprocessor {
        return |core, instruction| Step::new(core, instruction)?.perform(Coprocessor);
    }
    general
}

#[inline(always)]
fn run(core: &mut Core, instruction: &Instruction, operation: Operation, shape: Shape) -> Flow {
    match with_shape(instruction, operation, shape) {
        Some(shaped) => Step::new(core, &shaped)?.perform(operation),
        None => {
            std::hint::cold_path();
            general(core, instruction)
        }
    }
}

#[inline(never)]
fn fits(instruction: &Instruction, shape: Shape) -> bool {
    let form =
        |i: &Instruction| (i.width, i.operands, i.address.is_used, i.address.width, i.repeat);
    let shaped = with_shape(instruction, instruction.operation, shape);
    shaped.is_some_and(|shaped| form(&shaped) == form(instruction))
}

/// The instruction, with all that a shape decides written over it.
#[inline(always)]
fn with_shape(own: &Instruction, operation: Operation, shape: Shape) -> Option<Instruction> {
    let (width, first, second) = shape;
    let is_used = first == Kind::Memory || second == Kind::Memory;
    let first = as_kind(own.operands[0], first, width)?;
    let second = as_kind(own.operands[1], second, width)?;
    let third = if let Operation::Shift(_) = operation { second } else { own.operands[2] };
    Some(Instruction {
        operation,
        width,
        operands: [first, second, third],
        address: Address { is_used, width: W16, ..own.address },
        repeat: Repeat::Once,
        loose: Loose::NONE,
        ..*own
    })
}

#[inline(always)]
fn as_kind(operand: Operand, kind: Kind, width: Width) -> Option<Operand> {
    match (kind, operand) {
        (Kind::Byte, Operand::Byte(register, position)) => Some(Operand::Byte(register, position)),
        (Kind::Word, Operand::Word(register)) => Some(Operand::Word(register)),
        (Kind::Memory, _) => Some(Operand::Memory(width)),
        (Kind::Number, _) => Some(Operand::Immediate),
        (Kind::Any, _) => Some(operand),
        (Kind::Byte | Kind::Word, _) => None,
    }
}
