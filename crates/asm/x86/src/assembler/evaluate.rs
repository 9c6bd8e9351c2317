//! Expressions to values.

use asmlab_asm_core::{Diagnostic, Span};
use iced_x86::Register;

use super::Assembler;
use super::segments::segment_too_large;
use super::symbols::{Extent, Symbol};
use crate::dialect::Dialect;
use crate::executable::SEGMENT_BYTES;
use crate::module::{Part, Reference, Target};
use crate::statement::{Binary, Expression, Node, Type, Unary};
use crate::syntax::Token;
use crate::value::{Class, Override, Refusal, Value};

/// Inside brackets a register is part of an address.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    InBrackets,
}

fn refuse(span: Span) -> impl Fn(Refusal) -> Diagnostic {
    move |(message, help)| Diagnostic::error(span, message).help(help)
}

impl Assembler {
    pub fn evaluate(&self, expression: &Expression) -> Result<Value, Diagnostic> {
        self.value(expression, Place::Outside)
    }

    /// As if it were in brackets.
    pub(super) fn address(&self, expression: &Expression) -> Result<Value, Diagnostic> {
        self.value(expression, Place::InBrackets)
    }

    pub fn constant(&self, expression: &Expression) -> Result<i64, Diagnostic> {
        self.evaluate(expression)?.constant().ok_or_else(|| {
            Diagnostic::error(expression.span, "this must be a plain number")
                .help("a variable has no value until the program runs; name a number with `equ`")
        })
    }

    /// How many times to repeat something.
    pub fn count(&self, expression: &Expression) -> Result<u32, Diagnostic> {
        match self.constant(expression)? {
            count @ ..0 => Err(Diagnostic::error(
                expression.span,
                format!("this count is {count}, which is negative"),
            )),
            count if count > SEGMENT_BYTES as i64 => Err(segment_too_large(expression.span)),
            count => Ok(count as u32),
        }
    }

    pub fn type_of(&self, expression: &Expression) -> Result<Type, Diagnostic> {
        let value = self.evaluate(expression)?;
        match (value.kind, value.constant()) {
            (Some(kind), _) if value.is_type() => Ok(kind),
            (None, Some(size @ (1 | 2 | 4 | 6 | 8 | 10))) => Ok(Type::bytes(size as u32)),
            _ => Err(Diagnostic::error(expression.span, "this is not a type")
                .help("the usual types are `byte`, `word`, `dword`, `near` and `far`")),
        }
    }

    fn value(&self, expression: &Expression, place: Place) -> Result<Value, Diagnostic> {
        let span = expression.span;
        let value = match &expression.node {
            Node::Number(number) | Node::Characters(number) => Value::number(*number),
            Node::Register(register) => Value::register(*register),
            Node::Type(kind) => Value::of_type(*kind),
            Node::Name(name) => self.named(name)?,
            Node::Here => self.position(self.pass.here, span)?,
            Node::SegmentStart => self.position(0, span)?,
            Node::Brackets(inner) => self.bracketed(self.value(inner, Place::InBrackets)?),
            Node::Field(left, name) => {
                let mut left = self.value(left, place)?;
                let mut field = self.field(&left, name)?.value.clone()?;
                // The `point` of `point.x` or `[bx].point.x` only says whose field follows.
                for part in [&mut left, &mut field].into_iter().filter(|part| part.is_type()) {
                    part.number = 0;
                }
                let kind =
                    if left.is_cast && fields_of(&left).is_none() { left.kind } else { field.kind };
                Value { kind: kind.or(left.kind), ..left.add(field).map_err(refuse(span))? }
            }
            Node::Choice(parts) => {
                self.value(&parts[if self.constant(&parts[0])? != 0 { 1 } else { 2 }], place)?
            }
            Node::Unary(operator, operand) => self.unary(*operator, operand, place)?,
            Node::Binary(operator, operands) => self.binary(*operator, operands, place, span)?,
        };
        Ok(match value.class {
            Class::Register(base) if place == Place::InBrackets && base.is_gpr() => {
                let kind = self.pass.assumed_types.get(&base).copied();
                Value { class: Class::Memory, base, kind, ..Value::default() }
            }
            _ => value,
        })
    }

    fn named(&self, name: &Token) -> Result<Value, Diagnostic> {
        if let Some(kind) = Type::named(&name.lower)
            && self.dialect != Dialect::Nasm
            && self.symbols.get(None, name).is_none()
        {
            return Ok(Value::of_type(kind));
        }
        match self.look_up(name) {
            Ok(symbol) => {
                let is_forward = symbol.pass_number < self.pass_number;
                let mut value = symbol.value.clone()?;
                if let Some(reference) = &mut value.reference {
                    reference.symbol = reference.symbol.or(Some(symbol.index));
                }
                // To NASM a variable's name is only an address, whatever is stored there.
                let kind = value.kind.filter(|_| self.dialect != Dialect::Nasm);
                Ok(Value { kind, is_forward, ..value })
            }
            Err(_) if name.is("st") => Ok(Value::register(Register::ST0)),
            Err(error) => Err(error),
        }
    }

    pub(super) fn position(&self, offset: u32, span: Span) -> Result<Value, Diagnostic> {
        let segment = Target::Segment(self.current_segment(span)? as u16);
        Ok(Value::address(segment, Part::Offset, offset.into()))
    }

    fn bracketed(&self, inner: Value) -> Value {
        let is_memory =
            inner.class == Class::Memory || inner.is_code() || self.dialect != Dialect::Masm;
        match inner.class {
            Class::Register(_) => inner,
            _ if is_memory => Value {
                class: Class::Memory,
                is_variable: inner.is_variable || inner.is_code(),
                ..inner
            },
            _ => Value { is_bracketed: true, ..inner },
        }
    }

    fn field(&self, left: &Value, name: &Token) -> Result<&Symbol, Diagnostic> {
        let own = fields_of(left).and_then(|scope| self.symbols.get(Some(scope), name));
        let mut fields = self.symbols.fields(name);
        let only = fields.next().filter(|first| fields.all(|other| other.value == first.value));
        own.or(only).map_or_else(|| self.look_up(name), Ok)
    }

    fn unary(
        &self,
        operator: Unary,
        operand: &Expression,
        place: Place,
    ) -> Result<Value, Diagnostic> {
        let span = operand.span;
        if operator == Unary::Attributes {
            return Ok(Value::number(self.evaluate(operand).map_or(0, attributes)));
        }
        let value = self.value(operand, place)?;
        let number = || value.required_constant().map_err(refuse(span));
        let part = |part| {
            let reference = value.reference.map(|reference| Reference { part, ..reference });
            Value { reference, ..Value::number(value.number) }
        };
        let size = || i64::from(value.size().unwrap_or(0));
        Ok(match operator {
            Unary::Plus => value,
            Unary::Negate => Value::number(number()?.wrapping_neg()),
            Unary::Not => Value::number(!number()?),
            Unary::LogicalNot => Value::number((number()? == 0).into()),
            Unary::Low if value.reference.is_some() => part(Part::LowByte),
            Unary::High if value.reference.is_some() => part(Part::HighByte),
            Unary::Low => Value::number(number()? & 0xff),
            Unary::High => Value::number(number()? >> 8 & 0xff),
            Unary::LowWord => Value::number(number()? & 0xffff),
            Unary::HighWord => Value::number(number()? >> 16 & 0xffff),
            Unary::Offset => offset_of(value).map_err(refuse(span))?,
            Unary::Segment => match (value.segment, value.reference) {
                (Some(Override::Frame(target)), _) => Value::address(target, Part::Paragraph, 0),
                (_, Some(reference)) => Value::paragraph_of(reference),
                _ => {
                    return Err(Diagnostic::error(
                        span,
                        "only a label or a variable has a segment",
                    ));
                }
            },
            Unary::Type => match value.kind.or(value.size().map(Type::bytes)) {
                Some(kind) => Value::of_type(kind),
                None => Value::number(0),
            },
            Unary::This => self.position(self.pass.here, span)?.labelled(self.type_of(operand)?),
            Unary::Length => Value::number(self.extent(operand)?.leading.into()),
            Unary::LengthOf => Value::number(self.extent(operand)?.whole.into()),
            Unary::Size => Value::number(i64::from(self.extent(operand)?.leading) * size()),
            Unary::SizeOf => Value::number(i64::from(self.extent(operand)?.whole) * size()),
            Unary::Contents => Value { class: Class::Memory, is_bracketed: false, ..value },
            Unary::Short => Value { is_short: true, ..value },
            Unary::Strict => Value { is_strict: true, ..value },
            Unary::Attributes => unreachable!("answered above"),
        })
    }

    fn extent(&self, expression: &Expression) -> Result<Extent, Diagnostic> {
        Ok(match &expression.node {
            Node::Name(name) if Type::named(&name.lower).is_none() => self.look_up(name)?.extent,
            Node::Field(left, name) => self.field(&self.evaluate(left)?, name)?.extent,
            _ => Extent::SINGLE,
        })
    }

    fn binary(
        &self,
        operator: Binary,
        [first, second]: &[Expression; 2],
        place: Place,
        span: Span,
    ) -> Result<Value, Diagnostic> {
        let (left, right) = (self.value(first, place)?, self.value(second, place)?);
        let result = match operator {
            Binary::Add => left.add(right),
            // `byte [bx]`. To MASM 6 that is `[bx + 1]`, which nobody means.
            Binary::Index if first.is_size_keyword() && left.is_type() => {
                self.cast(self.type_of(first)?, right)
            }
            Binary::Index => match right.constant() {
                // `label[2]` is in memory, though `offset table[2]` is not.
                Some(_) if left.is_code() => left.add(right).map(|sum| self.bracketed(sum)),
                Some(_) if left.class == Class::Immediate => {
                    left.add(Value { class: Class::Immediate, ..right })
                }
                _ => left.add(right),
            },
            Binary::Subtract => left.subtract(right),
            Binary::Cast => self.cast(self.type_of(first)?, right),
            Binary::RelativeTo => match (left.reference, right.reference) {
                (Some(own), Some(Reference { target, part: Part::Paragraph, .. })) => {
                    Ok(Value { reference: Some(Reference { frame: Some(target), ..own }), ..left })
                }
                _ => Err((
                    "`wrt` goes between an address and a segment",
                    "write it like `name wrt data`",
                )),
            },
            Binary::Override => overridden(left, right),
            Binary::Multiply if let Some(scaled) = left.scaled(right).or(right.scaled(left)) => {
                Ok(scaled)
            }
            _ => {
                left.calculate(operator, right, if self.dialect == Dialect::Nasm { 1 } else { -1 })
            }
        };
        result.map_err(refuse(span))
    }

    fn cast(&self, kind: Type, value: Value) -> Result<Value, Refusal> {
        let cast = Value { kind: Some(kind), is_cast: true, ..value };
        match value.class {
            Class::Register(_) if kind.size().is_some_and(|size| Some(size) != value.size()) => {
                Err((
                    "a register's size cannot be changed",
                    "use a register of the size that you need",
                ))
            }
            Class::Immediate if value.is_code() && self.dialect != Dialect::Nasm => {
                Ok(cast.labelled(kind))
            }
            Class::Type => Ok(Value { class: Class::Immediate, ..cast }),
            _ => Ok(cast),
        }
    }
}

fn fields_of(value: &Value) -> Option<u32> {
    match value.kind? {
        Type::Data { fields, .. } => fields,
        Type::Near | Type::Far => None,
    }
}

fn offset_of(value: Value) -> Result<Value, Refusal> {
    if matches!(value.class, Class::Register(_)) {
        return Err(("a register has no address", "take out `offset`"));
    }
    let frame = match value.segment {
        Some(Override::Frame(frame)) => Some(frame),
        _ => None,
    };
    let reference = value.reference.map(|old| Reference {
        part: Part::Offset,
        frame: frame.or(old.frame),
        ..old
    });
    let Value { number, base, index, scale, is_forward, .. } = value;
    let class = if value.has_registers() { Class::Memory } else { Class::Immediate };
    Ok(Value { class, number, reference, base, index, scale, is_forward, ..Value::default() })
}

fn overridden(segment: Value, offset: Value) -> Result<Value, Refusal> {
    let wrong = ("only a segment can stand before this colon", "write it like `es:[di]`");
    let (segment, class) = match (segment.class, segment.reference) {
        _ if matches!(offset.class, Class::Register(_)) => {
            return Err(("a register in an address needs brackets", "write it like `es:[di]`"));
        }
        (Class::Register(register), _) if register.is_segment_register() => {
            (Override::Register(register), Class::Memory)
        }
        (_, Some(Reference { target, part: Part::Paragraph, .. })) => {
            (Override::Frame(target), offset.class)
        }
        _ => {
            let paragraph = segment.constant().and_then(|number| number.try_into().ok());
            (Override::Paragraph(paragraph.ok_or(wrong)?), offset.class)
        }
    };
    Ok(Value { class, segment: Some(segment), is_bracketed: false, ..offset })
}

/// The bits that OPATTR gives for something that is defined.
fn attributes(value: Value) -> i64 {
    let is_memory = value.class == Class::Memory;
    let bits = [
        value.is_code(),
        is_memory,
        value.class == Class::Immediate,
        is_memory && !value.has_registers(),
        matches!(value.class, Class::Register(_)),
        true,
        value.base == Register::BP,
        matches!(value.reference, Some(Reference { target: Target::External(_), .. })),
    ];
    bits.iter().rev().fold(0, |number, &bit| number << 1 | i64::from(bit))
}
