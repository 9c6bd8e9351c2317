//! Operands, and the arithmetic in them.

use std::rc::Rc;

use asmlab_asm_core::{Diagnostic, Span, SymbolTable};
use asmlab_cpu_mips::Simulator;

use crate::token::{Gap, Kind, Token, unescape};

const MAX_NESTING: usize = 64;

#[derive(Clone, Debug)]
pub struct Operand {
    pub shape: Shape,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Register(u8),
    FloatRegister(u8),
    Value(Value),
    /// `offset(base)`, or just `(base)`.
    Memory(Option<Value>, u8),
    Real(f64),
    Text(Vec<u8>),
}

/// A number, or a label's address plus a number.
#[derive(Clone, Debug, Default)]
pub struct Value {
    pub label: Option<Name>,
    pub number: i64,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

impl Value {
    pub fn of(number: i32) -> Value {
        Value { label: None, number: number.into() }
    }

    /// As in MARS, 0xffffffff is the same constant as -1.
    pub fn constant(&self) -> Option<i32> {
        self.label.is_none().then_some(self.number as i32)
    }

    pub fn plus(&self, more: i32) -> Value {
        Value { label: self.label.clone(), number: self.number + i64::from(more) }
    }
}

/// What reading operands showed about the dialect.
#[derive(Default)]
pub struct Findings {
    /// The first thing that MARS would refuse.
    pub spim_syntax: Option<Span>,
    pub warnings: Vec<Diagnostic>,
}

impl Findings {
    pub fn note_spim_syntax(&mut self, at: Span) {
        self.spim_syntax.get_or_insert(at);
    }
}

/// Reads the operands of one statement, from left to right.
pub struct Reader<'a> {
    pub rest: &'a [Token],
    /// The token before `rest`.
    pub last: &'a Token,
    pub constants: &'a SymbolTable<i64>,
    pub simulator: Simulator,
    pub findings: &'a mut Findings,
}

impl<'a> Reader<'a> {
    pub fn all_operands(&mut self) -> Result<Vec<Operand>, Diagnostic> {
        let mut operands = Vec::new();
        while !self.rest.is_empty() {
            let operand = self.operand()?;
            operands.push(operand.within_32_bits()?);
        }
        Ok(operands)
    }

    /// An item of a data list, and how many times it is repeated (`0:10`).
    pub fn item(&mut self) -> Result<(Operand, Option<Operand>), Diagnostic> {
        let item = match self.lone_number()? {
            Some(number) => number,
            None => self.operand()?,
        };
        let count = if self.take(':') { Some(self.operand()?.within_32_bits()?) } else { None };
        Ok((item, count))
    }

    /// In a list, MARS reads `5-1` as two numbers. That is kept, but not in silence.
    fn lone_number(&mut self) -> Result<Option<Operand>, Diagnostic> {
        let is_number = |token: &Token| matches!(token.kind, Kind::Integer(_));
        let unsigned = if self.rest[0].is('-') { &self.rest[1..] } else { self.rest };
        let [first, sign, second, ..] = unsigned else { return Ok(None) };
        let is_signed = (sign.is('-') || sign.is('+')) && second.gap == Gap::None;
        if self.simulator == Simulator::Spim
            || !(is_number(first) && is_signed && is_number(second))
        {
            return Ok(None);
        }
        if sign.gap == Gap::None {
            self.findings.warnings.push(
                Diagnostic::warning(first.span.to(second.span), "MARS reads this as two numbers")
                    .help("put a comma between them, or write their total"),
            );
        }
        Ok(Some(Operand { shape: Shape::Value(self.term(0)?), span: first.span }))
    }

    pub fn operand(&mut self) -> Result<Operand, Diagnostic> {
        let start = self.rest.first().unwrap_or(self.last).span;
        let kinds =
            (self.rest.first().map(|token| &token.kind), self.rest.get(1).map(|token| &token.kind));
        let shape = match kinds {
            (Some(&Kind::Register(number)), _) => self.skip(1, Shape::Register(number)),
            (Some(&Kind::FloatRegister(number)), _) => self.skip(1, Shape::FloatRegister(number)),
            (Some(Kind::Text(text)), _) => {
                self.skip(1, Shape::Text(unescape(text, self.simulator)))
            }
            (Some(&Kind::Real(real)), _) => self.skip(1, Shape::Real(real)),
            (Some(Kind::Mark('+')), Some(&Kind::Real(real))) => self.skip(2, Shape::Real(real)),
            (Some(Kind::Mark('-')), Some(&Kind::Real(real))) => self.skip(2, Shape::Real(-real)),
            (Some(Kind::Mark('(')), Some(Kind::Register(_))) => Shape::Memory(None, self.base()?),
            _ => {
                let value = self.expression(0, 0)?;
                if self.is_at_base() {
                    Shape::Memory(Some(value), self.base()?)
                } else {
                    Shape::Value(value)
                }
            }
        };
        Ok(Operand { shape, span: start.to(self.last.span) })
    }

    fn is_at_base(&self) -> bool {
        matches!(self.rest, [open, next, ..] if open.is('(')
            && (open.gap == Gap::None || matches!(next.kind, Kind::Register(_))))
    }

    fn base(&mut self) -> Result<u8, Diagnostic> {
        let help = "an address is written like `8($sp)` or `array($t0)`";
        let (open, inner) = (&self.rest[0], &self.rest[1]);
        let Kind::Register(base) = inner.kind else {
            let mistyped =
                inner.word().and_then(|word| crate::mistakes::bad_register(word, inner.span));
            let error =
                || Diagnostic::error(inner.span, "only a register can go in these brackets");
            return Err(mistyped.unwrap_or_else(|| error().help(help)));
        };
        self.skip(2, ());
        if !self.take(')') {
            let message = "a `)` should follow this register";
            return Err(Diagnostic::error(open.span.to(inner.span), message).help(help));
        }
        Ok(base)
    }

    /// Reads operators that bind more tightly than `weakest`.
    fn expression(&mut self, weakest: u8, depth: usize) -> Result<Value, Diagnostic> {
        let mut left = self.term(depth)?;
        while let Some((operator, strength)) =
            self.operator(depth).filter(|found| found.1 > weakest)
        {
            let at = self.rest[0].span;
            self.skip(1, ());
            let right = self.expression(strength, depth)?;
            if !(operator == '+' && left.label.is_some()) {
                self.findings.note_spim_syntax(at);
            }
            left = combine(left, operator, right, at)?;
        }
        Ok(left)
    }

    /// The operator that comes next, and its strength. Since commas are optional, the minus in
    /// `1 -2` is not one: it starts another operand.
    fn operator(&self, depth: usize) -> Option<(char, u8)> {
        let [Token { kind: Kind::Mark(mark), gap, .. }, after @ ..] = self.rest else {
            return None;
        };
        let is_sign = matches!(mark, '+' | '-')
            && *gap == Gap::Space
            && after.first().is_some_and(|next| next.gap == Gap::None)
            && depth == 0
            && (*mark == '-' || self.last.word().is_none());
        let strength = match mark {
            '|' => 1,
            '^' => 2,
            '&' => 3,
            '<' | '>' => 4,
            '+' | '-' => 5,
            '*' | '/' => 6,
            _ => return None,
        };
        (!is_sign && *gap != Gap::Comma).then_some((*mark, strength))
    }

    fn term(&mut self, depth: usize) -> Result<Value, Diagnostic> {
        let Some(token) = self.rest.first() else {
            return Err(Diagnostic::error(
                self.last.span,
                "a number or a label should follow this",
            ));
        };
        self.skip(1, ());
        let at = token.span;
        let number = match token.kind {
            _ if depth > MAX_NESTING => {
                return Err(Diagnostic::error(at, "this expression is nested too deeply"));
            }
            Kind::Integer(number) => number,
            Kind::ZeroLed { octal, decimal } => self.zero_led(octal, decimal, at),
            Kind::Word(ref text) => match self.constants.get(text) {
                Some(constant) => constant.value,
                None => {
                    let label = Some(Name { text: text.clone(), span: at });
                    return Ok(Value { label, number: 0 });
                }
            },
            Kind::Mark('+') => return self.term(depth + 1),
            Kind::Mark('-') => return combine(Value::of(0), '-', self.term(depth + 1)?, at),
            Kind::Mark('~') => return combine(Value::of(-1), '^', self.term(depth + 1)?, at),
            Kind::Mark('(') => {
                let inner = self.expression(0, depth + 1)?;
                if !self.take(')') {
                    return Err(Diagnostic::error(at, "this `(` has no `)`"));
                }
                self.findings.note_spim_syntax(at);
                return Ok(inner);
            }
            Kind::Register(_) | Kind::FloatRegister(_) => {
                return Err(Diagnostic::error(
                    at,
                    "the assembler cannot calculate with a register",
                )
                .help("use an instruction such as `add`, or an address such as `array($t0)`"));
            }
            _ => return Err(Diagnostic::error(at, "a register, number or label should go here")),
        };
        Ok(Value { label: None, number })
    }

    fn zero_led(&mut self, octal: Option<i64>, decimal: i64, at: Span) -> i64 {
        match octal {
            Some(octal) if octal != decimal && self.simulator == Simulator::Mars => {
                let message = format!("a leading zero means octal, so this is {octal}");
                let help = format!("for {decimal}, remove the zero");
                self.findings.warnings.push(Diagnostic::warning(at, message).help(help));
                octal
            }
            Some(_) => decimal,
            None => {
                self.findings.note_spim_syntax(at);
                decimal
            }
        }
    }

    pub fn take(&mut self, mark: char) -> bool {
        self.rest.first().is_some_and(|token| token.is(mark)) && self.skip(1, true)
    }

    fn skip<T>(&mut self, count: usize, result: T) -> T {
        (self.last, self.rest) = (&self.rest[count - 1], &self.rest[count..]);
        result
    }
}

fn combine(left: Value, operator: char, right: Value, at: Span) -> Result<Value, Diagnostic> {
    let label = match (left.label, operator, right.label) {
        (None, _, None) => None,
        (Some(label), '+' | '-', None) | (None, '+', Some(label)) => Some(label),
        (_, _, Some(name)) | (Some(name), _, None) => {
            let message = format!("`{}` is not a constant, so it cannot be used so", name.text);
            return Err(Diagnostic::error(name.span, message)
                .help("a label can only have a number added to it or taken from it"));
        }
    };
    let (a, b) = (left.number, right.number);
    let shift = u32::try_from(b).ok().filter(|count| *count < 32);
    let number = match operator {
        '+' => a.checked_add(b),
        '-' => a.checked_sub(b),
        '*' => a.checked_mul(b),
        '/' if b == 0 => return Err(Diagnostic::error(at, "this divides by zero")),
        '/' => a.checked_div(b),
        '<' => shift.and_then(|count| a.checked_mul(1 << count)),
        '>' => shift.map(|count| a >> count),
        '&' => Some(a & b),
        '|' => Some(a | b),
        _ => Some(a ^ b),
    };
    let too_large = || Diagnostic::error(at, "the result of this does not fit in 32 bits");
    Ok(Value { label, number: number.ok_or_else(too_large)? })
}

impl Operand {
    pub fn within_32_bits(self) -> Result<Operand, Diagnostic> {
        match &self.shape {
            Shape::Value(value) | Shape::Memory(Some(value), _)
                if !(i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&value.number) =>
            {
                Err(Diagnostic::error(self.span, "this number does not fit in 32 bits")
                    .help("a word holds -2147483648 to 2147483647, or up to 0xffffffff unsigned"))
            }
            _ => Ok(self),
        }
    }

    pub fn constant(&self) -> Option<i32> {
        if let Shape::Value(value) = &self.shape { value.constant() } else { None }
    }

    pub fn real(&self) -> Option<f64> {
        match self.shape {
            Shape::Real(real) => Some(real),
            Shape::Value(Value { label: None, number }) => Some(number as f64),
            _ => None,
        }
    }
}
