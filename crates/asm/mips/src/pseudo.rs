//! Pseudo-instructions. Each expands to the very words that MARS gives, roundabout as some are,
//! because addresses, `$at` and instruction counts all follow from them.

mod arithmetic;
mod branch;
mod memory;

use asmlab_cpu_mips::Operation::{self, *};
use asmlab_cpu_mips::{Field, registers};

use crate::code::{Code, Part};
use crate::instruction::fitting;
use crate::operand::{Operand, Shape, Value};
use arithmetic::{Compound, Constant};
use branch::Relation;
use memory::{Access, Address};

const ZERO: u32 = registers::ZERO.0 as u32;
const AT: u32 = registers::AT.0 as u32;

/// Mnemonics that take the same operands and expand in the same way.
#[derive(Clone, Copy)]
pub enum Family {
    /// An instruction of three registers, with a constant in place of the last.
    WithConstant(Operation, Constant),
    /// A result from a register and either a register or a constant.
    Compound(Compound),
    Rotate {
        left: bool,
    },
    /// A shift by a register or by a constant, written with the mnemonic for the other.
    ShiftBy(Operation),
    /// An operation on zero and a register.
    FromZero(Operation),
    Not,
    Abs,
    LoadImmediate,
    LoadReal {
        double: bool,
    },
    LoadAddress,
    MovePair(Operation),
    /// A move whose floating-point register is written as `$4`, not `$f4`.
    MoveByNumber(Operation),
    Access(Access),
    Always(Operation),
    AgainstZero(Operation),
    AgainstConstant(Operation),
    Compare(Relation),
    /// A jump to a register or to a label, written with the mnemonic for the other.
    JumpTo(Operation),
}

const fn relation(less: Operation, swapped: bool, negated: bool) -> Relation {
    Relation { less, swapped, negated }
}

const LESS: Relation = relation(Slt, false, false);
const GREATER: Relation = relation(Slt, true, false);
const AT_LEAST: Relation = relation(Slt, false, true);
const AT_MOST: Relation = relation(Slt, true, true);

pub static PSEUDO_INSTRUCTIONS: &[(&str, Family)] = &[
    ("li", Family::LoadImmediate),
    ("la", Family::LoadAddress),
    ("li.s", Family::LoadReal { double: false }),
    ("li.d", Family::LoadReal { double: true }),
    ("move", Family::FromZero(Addu)),
    ("neg", Family::FromZero(Sub)),
    ("negu", Family::FromZero(Subu)),
    ("not", Family::Not),
    ("abs", Family::Abs),
    ("mfc1.d", Family::MovePair(Mfc1)),
    ("mtc1.d", Family::MovePair(Mtc1)),
    ("mfc1", Family::MoveByNumber(Mfc1)),
    ("mtc1", Family::MoveByNumber(Mtc1)),
    // Arithmetic and logic
    ("add", Family::WithConstant(Add, Constant::Signed(Addi))),
    ("addi", Family::WithConstant(Add, Constant::Signed(Addi))),
    ("addu", Family::WithConstant(Addu, Constant::Long)),
    ("addiu", Family::WithConstant(Addu, Constant::Signed(Addiu))),
    ("sub", Family::WithConstant(Sub, Constant::Shortest)),
    ("subi", Family::WithConstant(Sub, Constant::Shortest)),
    ("subu", Family::WithConstant(Subu, Constant::Long)),
    ("subiu", Family::WithConstant(Subu, Constant::Long)),
    ("mul", Family::WithConstant(Mul, Constant::Shortest)),
    ("and", Family::WithConstant(And, Constant::Unsigned(Andi))),
    ("andi", Family::WithConstant(And, Constant::Unsigned(Andi))),
    ("or", Family::WithConstant(Or, Constant::Unsigned(Ori))),
    ("ori", Family::WithConstant(Or, Constant::Unsigned(Ori))),
    ("xor", Family::WithConstant(Xor, Constant::Unsigned(Xori))),
    ("xori", Family::WithConstant(Xor, Constant::Unsigned(Xori))),
    ("nor", Family::WithConstant(Nor, Constant::Shortest)),
    ("slt", Family::WithConstant(Slt, Constant::Signed(Slti))),
    ("slti", Family::WithConstant(Slt, Constant::Signed(Slti))),
    ("sltu", Family::WithConstant(Sltu, Constant::Signed(Sltiu))),
    ("sltiu", Family::WithConstant(Sltu, Constant::Signed(Sltiu))),
    ("mulu", Family::Compound(Compound::MultiplyUnsigned)),
    ("mulo", Family::Compound(Compound::MultiplyChecked)),
    ("mulou", Family::Compound(Compound::MultiplyUnsignedChecked)),
    ("div", Family::Compound(Compound::Divide(Div, Mflo))),
    ("divu", Family::Compound(Compound::Divide(Divu, Mflo))),
    ("rem", Family::Compound(Compound::Divide(Div, Mfhi))),
    ("remu", Family::Compound(Compound::Divide(Divu, Mfhi))),
    ("seq", Family::Compound(Compound::SetEqual)),
    ("sne", Family::Compound(Compound::SetNotEqual)),
    ("sgt", Family::Compound(Compound::Set(GREATER))),
    ("sge", Family::Compound(Compound::Set(AT_LEAST))),
    ("sle", Family::Compound(Compound::Set(AT_MOST))),
    ("sgtu", Family::Compound(Compound::Set(GREATER.unsigned()))),
    ("sgeu", Family::Compound(Compound::Set(AT_LEAST.unsigned()))),
    ("sleu", Family::Compound(Compound::Set(AT_MOST.unsigned()))),
    ("rol", Family::Rotate { left: true }),
    ("ror", Family::Rotate { left: false }),
    ("sll", Family::ShiftBy(Sllv)),
    ("srl", Family::ShiftBy(Srlv)),
    ("sra", Family::ShiftBy(Srav)),
    ("sllv", Family::ShiftBy(Sll)),
    ("srlv", Family::ShiftBy(Srl)),
    ("srav", Family::ShiftBy(Sra)),
    // Branches and jumps
    ("b", Family::Always(Bgez)),
    ("bal", Family::Always(Bgezal)),
    ("beqz", Family::AgainstZero(Beq)),
    ("bnez", Family::AgainstZero(Bne)),
    ("beq", Family::AgainstConstant(Beq)),
    ("bne", Family::AgainstConstant(Bne)),
    ("blt", Family::Compare(LESS)),
    ("bgt", Family::Compare(GREATER)),
    ("bge", Family::Compare(AT_LEAST)),
    ("ble", Family::Compare(AT_MOST)),
    ("bltu", Family::Compare(LESS.unsigned())),
    ("bgtu", Family::Compare(GREATER.unsigned())),
    ("bgeu", Family::Compare(AT_LEAST.unsigned())),
    ("bleu", Family::Compare(AT_MOST.unsigned())),
    ("j", Family::JumpTo(Jr)),
    ("jal", Family::JumpTo(Jalr)),
    ("jr", Family::JumpTo(J)),
    ("jalr", Family::JumpTo(Jal)),
    // Loads and stores
    ("lw", Family::Access(Access::Plain(Lw))),
    ("lh", Family::Access(Access::Plain(Lh))),
    ("lhu", Family::Access(Access::Plain(Lhu))),
    ("lb", Family::Access(Access::Plain(Lb))),
    ("lbu", Family::Access(Access::Plain(Lbu))),
    ("lwl", Family::Access(Access::Plain(Lwl))),
    ("lwr", Family::Access(Access::Plain(Lwr))),
    ("ll", Family::Access(Access::Plain(Ll))),
    ("sw", Family::Access(Access::Plain(Sw))),
    ("sh", Family::Access(Access::Plain(Sh))),
    ("sb", Family::Access(Access::Plain(Sb))),
    ("swl", Family::Access(Access::Plain(Swl))),
    ("swr", Family::Access(Access::Plain(Swr))),
    ("sc", Family::Access(Access::Plain(Sc))),
    ("lwc1", Family::Access(Access::Float(Lwc1))),
    ("ldc1", Family::Access(Access::Float(Ldc1))),
    ("swc1", Family::Access(Access::Float(Swc1))),
    ("sdc1", Family::Access(Access::Float(Sdc1))),
    ("l.s", Family::Access(Access::Float(Lwc1))),
    ("l.d", Family::Access(Access::Float(Ldc1))),
    ("s.s", Family::Access(Access::Float(Swc1))),
    ("s.d", Family::Access(Access::Float(Sdc1))),
    ("ld", Family::Access(Access::Pair(Lw))),
    ("sd", Family::Access(Access::Pair(Sw))),
    ("ulw", Family::Access(Access::UnalignedWord(Lwl, Lwr))),
    ("usw", Family::Access(Access::UnalignedWord(Swl, Swr))),
    ("ulh", Family::Access(Access::LoadUnalignedHalf(Lb))),
    ("ulhu", Family::Access(Access::LoadUnalignedHalf(Lbu))),
    ("ush", Family::Access(Access::StoreUnalignedHalf)),
];

impl Family {
    /// Examples of the operands that it takes.
    pub fn usage(self) -> &'static [&'static str] {
        match self {
            Family::WithConstant(..) => &["$t0, $t1, 100"],
            Family::Compound(_) => &["$t0, $t1, $t2", "$t0, $t1, 100"],
            Family::Rotate { .. } => &["$t0, $t1, $t2", "$t0, $t1, 4"],
            Family::FromZero(_) | Family::Not | Family::Abs => &["$t0, $t1"],
            Family::LoadImmediate => &["$t0, 100"],
            Family::LoadReal { .. } => &["$f0, 1.5"],
            Family::MovePair(_) => &["$t0, $f2"],
            Family::Access(Access::Float(_)) => &["$f0, 8($t1)", "$f0, label", "$f0, label($t1)"],
            Family::LoadAddress | Family::Access(_) => {
                &["$t0, 8($t1)", "$t0, label", "$t0, label($t1)"]
            }
            Family::Always(_) => &["label"],
            Family::AgainstZero(_) => &["$t0, label"],
            Family::AgainstConstant(_) => &["$t0, 100, label"],
            Family::Compare(_) => &["$t0, $t1, label", "$t0, 100, label"],
            Family::ShiftBy(_) | Family::JumpTo(_) | Family::MoveByNumber(_) => &[],
        }
    }
}

/// An operand, sorted into the kinds that expansions tell apart.
#[derive(Clone, Copy)]
enum Argument<'a> {
    Register(u32),
    FloatRegister(u32),
    Number(i32),
    Label(&'a Value),
    Other,
}

fn classify(operand: &Operand) -> Argument<'_> {
    match operand.shape {
        Shape::Register(number) => Argument::Register(number.into()),
        Shape::FloatRegister(number) => Argument::FloatRegister(number.into()),
        Shape::Value(ref value) => {
            value.constant().map_or(Argument::Label(value), Argument::Number)
        }
        _ => Argument::Other,
    }
}

/// `None` if the family does not take these operands.
pub fn expand(
    &(mnemonic, family): &(&str, Family),
    operands: &[Operand],
    mut code: Code,
) -> Option<Code> {
    use Argument::{FloatRegister, Label, Number, Register};
    let arguments: Vec<Argument> = operands.iter().map(classify).collect();
    code.is_spim_syntax = !mars_accepts(mnemonic, family, &arguments);
    match (family, &arguments[..]) {
        (Family::WithConstant(operation, how), &[Register(to), Register(from), Number(number)])
        | (Family::WithConstant(operation, how), &[Register(to @ from), Number(number)]) => {
            code.with_constant(operation, how, to, from, number);
        }
        (Family::Compound(compound), &[Register(to), Register(a), Register(b)]) => {
            code.guard_divisor(compound, b);
            code.compound(compound, to, a, b);
        }
        (Family::Compound(compound), &[Register(to), Register(a), Number(b)]) => {
            code.constant_in_at(b);
            code.compound(compound, to, a, AT);
        }
        (Family::Rotate { left }, &[Register(to), Register(from), Register(count)]) => {
            code.rotate_by_register(left, to, from, count);
        }
        (Family::Rotate { left }, &[Register(to), Register(from), Number(count)]) => {
            code.rotate(left, to, from, fitting(Field::Shift, count)?);
        }
        (Family::ShiftBy(shift), &[Register(to), Register(from), Register(count)]) => {
            code.put(shift, &[to, from, count]);
        }
        (
            Family::ShiftBy(shift @ (Sll | Srl | Sra)),
            &[Register(to), Register(from), Number(by)],
        )
        | (Family::ShiftBy(shift @ (Sll | Srl | Sra)), &[Register(to @ from), Number(by)]) => {
            code.put(shift, &[to, from, fitting(Field::Shift, by)?]);
        }
        (Family::MoveByNumber(operation), &[Register(general), Register(float)]) => {
            code.put(operation, &[general, float]);
        }
        (Family::FromZero(operation), &[Register(to), Register(from)]) => {
            code.put(operation, &[to, ZERO, from]);
        }
        (Family::Not, &[Register(to), Register(from)]) => code.put(Nor, &[to, from, ZERO]),
        (Family::Abs, &[Register(to), Register(from)]) => code.absolute(to, from),
        (Family::LoadImmediate, &[Register(to), Number(number)]) => code.load_immediate(to, number),
        (Family::LoadReal { double }, &[FloatRegister(to), _]) if !double || to < 31 => {
            code.load_real(double, to, operands[1].real()?);
        }
        (Family::LoadAddress, &[Register(to), _]) => {
            code.load_address(to, Address::of(&operands[1])?);
        }
        (
            Family::MovePair(operation),
            &[Register(general @ ..31), FloatRegister(float @ ..31) | Register(float @ ..31)],
        ) => {
            code.put(operation, &[general, float]);
            code.put(operation, &[general + 1, float + 1]);
        }
        (Family::Access(Access::Pair(_)), &[Register(31), _])
        | (Family::Access(Access::Float(_)), &[Register(_), _]) => return None,
        (Family::Access(access @ Access::Float(_)), &[FloatRegister(register), _])
        | (Family::Access(access), &[Register(register), _]) => {
            code.access(access, register, Address::of(&operands[1])?);
        }
        (Family::Always(branch), &[Label(to)]) => code.put_with(branch, &[ZERO], Part::Branch, to),
        (Family::AgainstZero(branch), &[Register(a), Label(to)]) => {
            code.put_with(branch, &[a, ZERO], Part::Branch, to);
        }
        (Family::AgainstConstant(branch), &[Register(a), Number(b), Label(to)]) => {
            code.constant_in_at(b);
            code.put_with(branch, &[AT, a], Part::Branch, to);
        }
        (Family::Compare(relation), &[Register(a), Register(b), Label(to)]) => {
            code.branch_on_registers(relation, a, b, to);
        }
        (Family::Compare(relation), &[Register(a), Number(b), Label(to)]) => {
            code.branch_on_constant(relation, a, b, to);
        }
        (Family::JumpTo(jump), &[Register(to)]) => code.put(jump, &[to]),
        (Family::JumpTo(jump), &[Label(to)]) if !is_misspelt_register(to) => {
            code.put_with(jump, &[], Part::Jump, to);
        }
        _ => return None,
    }
    Some(code)
}

/// As in `jr ra`.
fn is_misspelt_register(value: &Value) -> bool {
    let mut names = value.label.iter().map(|label| &*label.text);
    names.any(|name| registers::NAMES.contains(&name.to_lowercase().trim_start_matches('$')))
}

fn mars_accepts(mnemonic: &str, family: Family, arguments: &[Argument]) -> bool {
    match (family, arguments) {
        (Family::WithConstant(_, Constant::Unsigned(_)), [.., Argument::Number(number)]) => {
            mnemonic.ends_with('i') || fitting(Field::Unsigned, *number).is_some()
        }
        (Family::WithConstant(Nor | Slt | Sltu, _), _) | (Family::WithConstant(..), [_, _]) => {
            false
        }
        (Family::ShiftBy(_) | Family::JumpTo(_) | Family::LoadReal { .. }, _) => false,
        (Family::MoveByNumber(_) | Family::MovePair(_), [_, Argument::Register(_)]) => false,
        (Family::Always(branch), _) => branch == Bgez,
        _ => true,
    }
}
