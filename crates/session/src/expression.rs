//! What a person types at a debugger. A variable's name means its value, as in a high-level
//! language; `&name` is its address, and `[address]` or `*address` is what lies there.

use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_while1};
use nom::character::complete::{anychar, char, one_of, space0, space1};
use nom::combinator::{all_consuming, opt, value};
use nom::multi::many0;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use crate::{Field, Place, Session, Unknown, Width};

/// Keeps the parser's own stack small.
const LONGEST_EXPRESSION: usize = 400;
/// The loosest first.
const OPERATORS: [&[&str]; 8] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["|", "^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// Unsigned, if it was read from the machine.
    pub number: i64,
    /// The width that it was read with, or else the machine's word.
    pub bits: u32,
    pub holder: Option<Holder>,
}

/// Where a value was read from, and so where it can be changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holder {
    Register(Field),
    Memory(Place),
}

impl Value {
    /// As two's complement, if it fits its width.
    pub fn signed(&self) -> i64 {
        let range = 1 << self.bits;
        if (range / 2..range).contains(&self.number) { self.number - range } else { self.number }
    }

    pub fn is_float(&self) -> bool {
        matches!(&self.holder, Some(Holder::Register(field)) if field.float)
    }

    pub fn unsigned(&self) -> u32 {
        self.number as u32 & u32::MAX >> (32 - self.bits)
    }
}

#[derive(Clone, Debug)]
enum Node<'a> {
    Word(&'a str),
    Character(char),
    Unary(char, Box<Node<'a>>),
    Binary(&'a str, Box<[Node<'a>; 2]>),
    /// The text of an address, and the bytes that `byte` or `word` asks for.
    Contents(&'a str, Option<u32>),
    /// A variable's name, and which of its elements.
    Element(&'a str, Box<Node<'a>>),
}

fn word(text: &str) -> IResult<&str, &str> {
    take_while1(|c: char| c.is_alphanumeric() || "_.$@?#".contains(c)).parse(text)
}

fn operand(text: &str) -> IResult<&str, Node<'_>> {
    let sizes = (
        value(1, tag_no_case("byte")),
        value(2, tag_no_case("word")),
        value(4, tag_no_case("dword")),
    );
    let size = terminated(alt(sizes), (opt((space1, tag_no_case("ptr"))), space0));
    let address = delimited(char('['), take_while1(|c| c != ']'), char(']'));
    let whole = |text| level(text, 0);
    let forms = (
        (opt(size), address).map(|(size, address)| Node::Contents(address, size)),
        preceded((tag_no_case("offset"), space1), operand).map(|of| Node::Unary('&', of.into())),
        (one_of("-~!&*"), operand).map(|(sign, of)| Node::Unary(sign, of.into())),
        delimited(char('('), whole, char(')')),
        delimited(char('\''), anychar, char('\'')).map(Node::Character),
        (word, opt(delimited(char('['), whole, char(']')))).map(|(name, index)| match index {
            Some(index) => Node::Element(name, index.into()),
            None => Node::Word(name),
        }),
    );
    delimited(space0, alt(forms), space0).parse(text)
}

fn level(text: &str, index: usize) -> IResult<&str, Node<'_>> {
    let Some(operators) = OPERATORS.get(index) else { return operand(text) };
    let operator = |text| {
        let longest =
            OPERATORS.iter().copied().flatten().filter(|own| str::starts_with(text, **own));
        let found = longest.max_by_key(|own| own.len()).filter(|own| operators.contains(own));
        tag(*found.unwrap_or(&"\0")).parse(text)
    };
    let tighter = |text| level(text, index + 1);
    let (rest, (first, others)) = (tighter, many0((operator, tighter))).parse(text)?;
    let join = |left, (operator, right)| Node::Binary(operator, [left, right].into());
    Ok((rest, others.into_iter().fold(first, join)))
}

fn parse(expression: &str) -> Result<Node<'_>, Unknown> {
    let parsed = (expression.len() <= LONGEST_EXPRESSION)
        .then(|| all_consuming(|text| level(text, 0)).parse(expression).ok());
    parsed.flatten().map(|(_, node)| node).ok_or_else(|| {
        Unknown::Invalid(format!(
            "`{expression}` is not an expression\n\
             use labels, registers, numbers, `[address]` and C's operators, as in `count + 1 == 5`"
        ))
    })
}

impl Session {
    pub fn value_of(&self, expression: &str) -> Result<Value, Unknown> {
        self.work_out(&parse(expression)?)
    }

    /// Whether an expression is well formed and its names exist, whatever its value is just now.
    pub fn check_expression(&self, expression: &str) -> Result<(), Unknown> {
        let mut nodes = vec![parse(expression)?];
        while let Some(node) = nodes.pop() {
            match node {
                Node::Unary(_, of) => nodes.push(*of),
                Node::Binary(_, sides) => nodes.extend(*sides),
                Node::Contents(address, _) => _ = self.locate(address)?,
                Node::Element(name, index) => nodes.extend([Node::Word(name), *index]),
                leaf => _ = self.work_out(&leaf)?,
            }
        }
        Ok(())
    }

    /// Gives a register, a variable or a place in memory the value of an expression.
    pub fn assign(&mut self, target: &str, expression: &str) -> Result<(), Unknown> {
        let (target_value, number) = (self.value_of(target)?, self.value_of(expression)?.number);
        let (bits, target) = (target_value.bits, target.trim());
        if !(-(1 << bits) / 2..1 << bits).contains(&number) {
            return Err(Unknown::Invalid(format!(
                "{number} does not fit in the {bits} bits of `{target}`"
            )));
        }
        let written = match target_value.holder {
            Some(Holder::Register(field)) => {
                self.set(&field, number as u32);
                Some(())
            }
            Some(Holder::Memory(place)) => {
                self.write_memory(place.address, &number.to_le_bytes()[..bits as usize / 8])
            }
            None => None,
        };
        written.ok_or_else(|| {
            Unknown::Invalid(format!("`{target}` is not a register or a place in RAM"))
        })
    }

    fn work_out(&self, node: &Node) -> Result<Value, Unknown> {
        let plain = |number| Value { number, bits: self.program().word().bits(), holder: None };
        Ok(match node {
            Node::Word(word) => match self.variable(word) {
                Some(place) => self.contents_of(place)?,
                None => match self.field(word) {
                    Ok(field)
                        if self.program().image().symbol(word).is_none()
                            && word.parse::<u32>().is_err() =>
                    {
                        Value {
                            number: self.get(&field).into(),
                            bits: field.bits,
                            holder: Some(Holder::Register(field)),
                        }
                    }
                    _ => plain(self.evaluate(word)?.into()),
                },
            },
            Node::Character(character) => plain(u32::from(*character).into()),
            Node::Contents(address, size) => {
                let place = self.locate(address)?;
                self.contents_of(Place {
                    element_bytes: size.unwrap_or(place.element_bytes),
                    ..place
                })?
            }
            Node::Element(name, index) => {
                let place = self.locate(name)?;
                let stride = (place.element_bytes / self.address_unit().bytes()).max(1);
                let distance = (self.work_out(index)?.signed() as u32).wrapping_mul(stride);
                self.contents_of(Place { address: place.address.wrapping_add(distance), ..place })?
            }
            Node::Unary('&', of) => match **of {
                Node::Word(name) => plain(self.program().symbol(name)?.value.into()),
                _ => return Err(Unknown::Invalid("`&` goes before a label".into())),
            },
            Node::Unary(sign, of) => {
                let of = self.work_out(of)?;
                match sign {
                    '*' => self.contents_of(self.pointed_at(of.number as u32))?,
                    '-' => plain(of.number.wrapping_neg()),
                    '~' => plain(!of.number),
                    _ => plain((of.number == 0).into()),
                }
            }
            Node::Binary(operator, sides) => {
                let left = self.work_out(&sides[0])?;
                if *operator == if left.number == 0 { "&&" } else { "||" } {
                    return Ok(plain((left.number != 0).into()));
                }
                let right = self.work_out(&sides[1])?;
                let bits = left.bits.max(right.bits);
                Value { number: combine(operator, &left, &right)?, bits, holder: None }
            }
        })
    }

    fn variable(&self, name: &str) -> Option<Place> {
        let image = self.program().image();
        let line = image.line_at(image.symbol(name)?.address?);
        line.filter(|line| line.content == crate::Content::Data)
            .and_then(|_| self.locate(name).ok())
    }

    fn contents_of(&self, place: Place) -> Result<Value, Unknown> {
        let width = match place.element_bytes.max(self.address_unit().bytes()) {
            1 => Width::W8,
            4.. => Width::W32,
            _ => Width::W16,
        };
        let nothing =
            || Unknown::Invalid(format!("there is no memory at address {:#x}", place.address));
        let number = self.peek(width, place.address).ok_or_else(nothing)?.into();
        let place = Place { element_bytes: width.bytes(), ..place };
        Ok(Value { number, bits: width.bits(), holder: Some(Holder::Memory(place)) })
    }
}

/// What is read from the machine counts as signed, unless it meets a number too large for that.
fn combine(operator: &str, left: &Value, right: &Value) -> Result<i64, Unknown> {
    let reading = |own: &Value, other: &Value| {
        let is_unsigned =
            own.holder.is_none() || other.holder.is_none() && other.number >= (1 << own.bits) / 2;
        if is_unsigned { own.number } else { own.signed() }
    };
    let (a, b) = (reading(left, right), reading(right, left));
    let by_zero = || Unknown::Invalid("that divides by zero".into());
    Ok(match operator {
        "||" | "&&" => (b != 0).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "|" => left.number | right.number,
        "^" => left.number ^ right.number,
        "&" => left.number & right.number,
        "<<" => left.number.wrapping_shl(b as u32),
        ">>" => left.number.wrapping_shr(b as u32),
        "+" => left.number.wrapping_add(right.number),
        "-" => left.number.wrapping_sub(right.number),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).ok_or_else(by_zero)?,
        _ => a.checked_rem(b).ok_or_else(by_zero)?,
    })
}
