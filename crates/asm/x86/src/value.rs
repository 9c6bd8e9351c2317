//! What an expression comes to: a number, a register, a place in memory or a type.

use asmlab_asm_core::{Diagnostic, Span};
use iced_x86::Register;

use crate::encode::size_name;
use crate::module::{Part, Reference, Target};
use crate::statement::{Binary, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    #[default]
    Immediate,
    Register(Register),
    Memory,
    /// A type's name. Its number is its size.
    Type,
}

/// What was written before the colon of `segment:offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Override {
    Register(Register),
    Frame(Target),
    Paragraph(u16),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    pub class: Class,
    pub number: i64,
    /// What the linker adds to the number.
    pub reference: Option<Reference>,
    pub base: Register,
    pub index: Register,
    /// Zero if none was written.
    pub scale: u8,
    pub segment: Option<Override>,
    pub kind: Option<Type>,
    /// The type was written out, as with `ptr`.
    pub is_cast: bool,
    /// Names a variable, so ASSUME says which segment register reaches it.
    pub is_variable: bool,
    /// A number in brackets, which to MASM is still only a number.
    pub is_bracketed: bool,
    /// An external that is declared to be a plain number, and so may fit in a byte.
    pub is_absolute: bool,
    pub is_short: bool,
    pub is_strict: bool,
    /// Comes from a label further on, and so from the previous pass.
    pub is_forward: bool,
}

/// What is wrong with an operation, and what to do.
pub type Refusal = (&'static str, &'static str);

const NOT_A_NUMBER: Refusal = (
    "this is worked out before the program runs, so it needs plain numbers",
    "to calculate with a register or a variable, use instructions such as `add` and `mul`",
);

impl Value {
    pub fn number(number: i64) -> Value {
        Value { number, ..Value::default() }
    }

    pub fn register(register: Register) -> Value {
        Value { class: Class::Register(register), ..Value::default() }
    }

    pub fn of_type(kind: Type) -> Value {
        let number = match kind {
            Type::Data { size, .. } => size.into(),
            Type::Near => 0xff02,
            Type::Far => 0xff05,
        };
        Value { class: Class::Type, number, kind: Some(kind), ..Value::default() }
    }

    pub fn address(target: Target, part: Part, number: i64) -> Value {
        Value {
            number,
            reference: Some(Reference { target, part, frame: None, symbol: None }),
            ..Value::default()
        }
    }

    /// The segment of what a reference points at.
    pub fn paragraph_of(reference: Reference) -> Value {
        let reference = Reference { part: Part::Paragraph, frame: None, ..reference };
        Value { reference: Some(reference), ..Value::default() }
    }

    /// Gives an address the type of what lies there, which makes data a memory operand.
    pub fn labelled(self, kind: Type) -> Value {
        let is_variable = kind.size().is_some();
        let class = if is_variable { Class::Memory } else { Class::Immediate };
        Value { class, kind: Some(kind), is_variable, ..self }
    }

    pub fn has_registers(&self) -> bool {
        self.base != Register::None || self.index != Register::None
    }

    pub fn constant(&self) -> Option<i64> {
        let is_plain = !matches!(self.class, Class::Register(_)) && !self.has_registers();
        (is_plain && self.reference.is_none()).then_some(self.number)
    }

    pub fn size(&self) -> Option<u32> {
        match self.class {
            Class::Register(register) if register.is_gpr8() => Some(1),
            Class::Register(register) if register.is_gpr32() => Some(4),
            Class::Register(register) if register.is_st() => Some(10),
            Class::Register(_) => Some(2),
            _ => self.kind?.size(),
        }
    }

    pub fn is_type(&self) -> bool {
        self.class == Class::Type
    }

    pub fn is_code(&self) -> bool {
        matches!(self.kind, Some(Type::Near | Type::Far))
    }

    /// As MASM does, allows any number whose magnitude fits.
    pub fn fits(&self, size: u32) -> bool {
        match self.reference {
            Some(Reference { part: Part::LowByte | Part::HighByte, .. }) => true,
            Some(_) => size >= 2 || self.is_absolute,
            None => size >= 8 || matches!(self.number >> (8 * size), 0 | -1),
        }
    }

    /// Whether, cut down to `size` bytes, it is a byte sign-extended.
    pub fn is_signed_byte(&self, size: u32) -> bool {
        let unused = 64 - 8 * size;
        self.reference.is_none() && i8::try_from(self.number << unused >> unused).is_ok()
    }

    pub fn too_large(&self, size: u32, span: Span) -> Diagnostic {
        if self.reference.is_some() {
            return Diagnostic::error(span, "this is an address, which does not fit in a byte");
        }
        let error = format!("{} does not fit in {}", self.number, size_name(size));
        let largest = (1u64 << (8 * size)) - 1;
        Diagnostic::error(span, error).label(format!("the largest that fits is {largest}"))
    }

    pub fn add(mut self, other: Value) -> Result<Value, Refusal> {
        if matches!(self.class, Class::Register(_)) || matches!(other.class, Class::Register(_)) {
            return Err((
                "a register can be added to only inside the brackets of an address",
                "for memory write `[bx+2]`; to calculate, use the `add` instruction",
            ));
        }
        if self.reference.is_some() && other.reference.is_some() {
            return Err((
                "two addresses cannot be added",
                "to use a variable's value, move it into a register such as BX or SI first",
            ));
        }
        for (register, scale) in [(other.base, 0), (other.index, other.scale)] {
            match (self.base, self.index) {
                _ if register == Register::None => {}
                (Register::None, _) if scale == 0 => self.base = register,
                (_, Register::None) => (self.index, self.scale) = (register, scale),
                _ => return Err(("this address has too many registers", "it can have two")),
            }
        }
        let own_kind = |value: &Value| value.kind.filter(|_| value.class != Class::Type);
        let (first, second) =
            if other.is_cast && !self.is_cast { (other, self) } else { (self, other) };
        let is_memory = self.class == Class::Memory || other.class == Class::Memory;
        Ok(Value {
            class: if is_memory { Class::Memory } else { Class::Immediate },
            number: self.number.wrapping_add(other.number),
            reference: self.reference.or(other.reference),
            segment: self.segment.or(other.segment),
            kind: own_kind(&first).or(own_kind(&second)),
            is_cast: first.is_cast,
            is_variable: self.is_variable || other.is_variable,
            is_forward: self.is_forward || other.is_forward,
            ..self
        })
    }

    pub fn subtract(self, other: Value) -> Result<Value, Refusal> {
        if other.has_registers() || matches!(other.class, Class::Register(_)) {
            return Err(("a register cannot be subtracted here", "use the `sub` instruction"));
        }
        let negated = Value::number(other.number.wrapping_neg());
        match (self.reference, other.reference) {
            (_, None) => self.add(negated),
            (Some(left), Some(right)) if left.target == right.target => {
                let Value { base, index, scale, .. } = self;
                let class = if self.has_registers() { Class::Memory } else { Class::Immediate };
                Value { class, base, index, scale, ..Value::number(self.number) }.add(negated)
            }
            _ => Err((
                "an address can be subtracted only from another in the same segment",
                "to use a variable's value, move it into a register first",
            )),
        }
    }

    /// `esi*4`, if this is a lone register in brackets.
    pub fn scaled(self, factor: Value) -> Option<Value> {
        let is_lone = self.index == Register::None && self.number == 0 && self.reference.is_none();
        let scale = u8::try_from(factor.constant()?).ok().filter(|scale| *scale > 0)?;
        (is_lone && self.has_registers()).then_some(Value {
            base: Register::None,
            index: self.base,
            scale,
            ..self
        })
    }

    pub fn required_constant(self) -> Result<i64, Refusal> {
        self.constant().ok_or(NOT_A_NUMBER)
    }

    /// The operators that take and give plain numbers. `truth` is the dialect's true.
    pub fn calculate(self, operator: Binary, other: Value, truth: i64) -> Result<Value, Refusal> {
        let test = |holds: bool| if holds { truth } else { 0 };
        let order = || Ok::<_, Refusal>(self.subtract(other)?.required_constant()?.cmp(&0));
        let number = match operator {
            Binary::Equal => test(order()?.is_eq()),
            Binary::NotEqual => test(order()?.is_ne()),
            Binary::Less => test(order()?.is_lt()),
            Binary::LessOrEqual => test(order()?.is_le()),
            Binary::Greater => test(order()?.is_gt()),
            Binary::GreaterOrEqual => test(order()?.is_ge()),
            _ => arithmetic(operator, self.required_constant()?, other.required_constant()?)
                .ok_or(("this divides by zero", "check the value after the operator"))?,
        };
        // The override in `es:9*4` and the type in `word ptr 2*3` apply to the result.
        Ok(if self.segment.is_some() || self.is_cast {
            Value { number, ..self }
        } else {
            Value::number(number)
        })
    }
}

fn arithmetic(operator: Binary, left: i64, right: i64) -> Option<i64> {
    let count = u32::try_from(right).unwrap_or(u32::MAX);
    Some(match operator {
        Binary::Multiply => left.wrapping_mul(right),
        Binary::Divide => left.checked_div(right)?,
        Binary::Remainder => left.checked_rem(right)?,
        Binary::DivideUnsigned => (left as u64).checked_div(right as u64)? as i64,
        Binary::RemainderUnsigned => (left as u64).checked_rem(right as u64)? as i64,
        Binary::ShiftLeft => left.unbounded_shl(count),
        Binary::ShiftRight => (left as u64).unbounded_shr(count) as i64,
        Binary::ShiftRightSigned => left.unbounded_shr(count),
        Binary::LogicalXor => i64::from((left != 0) != (right != 0)),
        Binary::And => left & right,
        Binary::Or => left | right,
        Binary::Xor => left ^ right,
        Binary::LogicalAnd => i64::from(left != 0 && right != 0),
        Binary::LogicalOr => i64::from(left != 0 || right != 0),
        _ => unreachable!("{operator:?} takes more than plain numbers"),
    })
}
