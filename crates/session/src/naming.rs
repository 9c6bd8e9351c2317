//! Registers, values and places in memory, by the names that a program's author would use.

use asmlab_asm_core::closest;
use asmlab_machine::{Content, Symbol, Width};
use nom::branch::alt;
use nom::bytes::complete::take_while1;
use nom::character::complete::{char, one_of, space0};
use nom::combinator::{all_consuming, opt};
use nom::multi::{many0, separated_list1};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use crate::{Action, Program, Session};

/// Why something could not be done by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unknown {
    /// The program does not define this name. The second part is one that it does, if any is near.
    Symbol(String, Option<String>),
    /// The request makes no sense for any program. In words.
    Invalid(String),
}

impl std::fmt::Display for Unknown {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Unknown::Symbol(name, None) => write!(out, "the program has no label `{name}`"),
            Unknown::Symbol(name, Some(near)) => {
                write!(out, "the program has no label `{name}`, though it has `{near}`")
            }
            Unknown::Invalid(reason) => out.write_str(reason),
        }
    }
}

impl std::error::Error for Unknown {}

/// A register, or one of its flags.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// In lower case, with no `$`.
    pub name: String,
    pub bits: u32,
    /// It holds an IEEE single.
    pub float: bool,
    pub(crate) id: u16,
    position: u32,
}

impl Field {
    pub fn mask(&self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// On the bus.
    pub address: u32,
    /// The size that its label was declared with, or else the machine's word.
    pub element_bytes: u32,
}

/// A label on data, and all the data up to the next label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub place: Place,
    /// In addresses.
    pub length: u32,
}

impl Program {
    pub fn symbol(&self, name: &str) -> Result<&Symbol, Unknown> {
        let image = self.image();
        image.symbol(name).ok_or_else(|| {
            let near = closest(name, image.symbols.iter().map(|symbol| symbol.name.as_str()));
            Unknown::Symbol(name.to_owned(), near.map(str::to_owned))
        })
    }

    /// In the order of their addresses.
    pub fn variables(&self) -> Vec<Variable> {
        let image = self.image();
        let mut labels: Vec<(u32, &Symbol)> =
            image.symbols.iter().filter_map(|symbol| Some((symbol.address?, symbol))).collect();
        labels.sort_by_key(|&(address, _)| address);
        let variable = |&(address, symbol): &(u32, &Symbol)| {
            let next = labels.partition_point(|&(other, _)| other <= address);
            let limit = labels.get(next).map_or(u32::MAX, |&(other, _)| other);
            let mut end = address;
            while let Some(line) =
                image.line_at(end).filter(|line| line.content == Content::Data && end < limit)
            {
                end = limit.min(line.address + line.length);
            }
            let place = Place { address, element_bytes: self.element_bytes(Some(symbol)) };
            (end > address).then(|| Variable {
                name: symbol.name.clone(),
                place,
                length: end - address,
            })
        };
        labels.iter().filter_map(variable).collect()
    }

    /// What the stack holds, and the size of a value that nothing else gives a size.
    pub fn word(&self) -> Width {
        self.platform.convention.word()
    }

    fn element_bytes(&self, label: Option<&Symbol>) -> u32 {
        label.and_then(|label| label.element_size).unwrap_or(self.word().bytes())
    }
}

/// A sum of products, and the label that it counts from.
struct Sum<'a> {
    value: u32,
    label: Option<&'a Symbol>,
}

impl Session {
    /// Finds a register or a flag by name, in any case.
    pub fn field(&self, name: &str) -> Result<Field, Unknown> {
        let description = self.description();
        if let Some(info) = description.register(name) {
            return Ok(Field {
                name: info.name.clone(),
                bits: info.bits,
                float: info.float,
                id: info.id,
                position: 0,
            });
        }
        for info in &description.registers {
            if let Some(&(_, position)) =
                info.flags.iter().find(|(flag, _)| flag.eq_ignore_ascii_case(name))
            {
                return Ok(Field {
                    name: name.to_ascii_lowercase(),
                    bits: 1,
                    float: false,
                    id: info.id,
                    position,
                });
            }
        }
        let near = closest(name, description.registers.iter().map(|info| info.name.as_str()));
        let advice = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        Err(Unknown::Invalid(format!("{} has no register `{name}`{advice}", description.name)))
    }

    /// Where the rest of a double is.
    pub fn upper_half(&self, lower: &Field) -> Result<Field, Unknown> {
        let name = self.program().platform.convention.upper_half(&lower.name);
        self.field(&name.ok_or_else(|| {
            Unknown::Invalid(format!(
                "no pair of registers that holds a double starts at `{}`",
                lower.name
            ))
        })?)
    }

    pub fn get(&self, field: &Field) -> u32 {
        self.runner.read_register(&self.machine.core, field.id) >> field.position & field.mask()
    }

    /// Sets a register or flag to as much of `value` as fits.
    pub fn set(&mut self, field: &Field, value: u32) {
        self.apply(Action::Register { id: field.id, value: self.whole_with(field, value) });
    }

    /// What a field's register would hold with this in the field.
    pub(crate) fn whole_with(&self, field: &Field, value: u32) -> u32 {
        let whole = self.runner.read_register(&self.machine.core, field.id);
        whole & !(field.mask() << field.position) | (value & field.mask()) << field.position
    }

    /// What an expression such as `grid+2*40` would mean in an operand.
    pub fn evaluate(&self, expression: &str) -> Result<u32, Unknown> {
        match parse(expression)? {
            (sum, None) => Ok(self.add_up(&sum)?.value),
            _ => Err(Unknown::Invalid(format!(
                "`{expression}` is an address with a segment, not one number"
            ))),
        }
    }

    /// Where an expression points. It may have a segment, as in `40h:6Ch` or `es:di`.
    pub fn locate(&self, expression: &str) -> Result<Place, Unknown> {
        let (first, second) = parse(expression)?;
        let Sum { value, label } = self.add_up(second.as_ref().unwrap_or(&first))?;
        let address = match (second, label) {
            (Some(_), _) => {
                let far = self
                    .program()
                    .platform
                    .convention
                    .far_address(self.add_up(&first)?.value, value);
                far.ok_or_else(|| {
                    Unknown::Invalid(format!(
                        "{} addresses have no segment",
                        self.description().name
                    ))
                })?
            }
            (None, Some(&Symbol { address: Some(address), value: own, .. })) => {
                address.wrapping_add(value.wrapping_sub(own))
            }
            (None, _) => self.pointed_at(value).address,
        };
        Ok(Place { address, element_bytes: self.program().element_bytes(label) })
    }

    /// Where a number in a register would point.
    pub fn pointed_at(&self, pointer: u32) -> Place {
        let program = self.program();
        let address =
            program.platform.convention.address_of(&self.machine.core, program.image(), pointer);
        Place { address, element_bytes: program.word().bytes() }
    }

    /// Writes to RAM, as a debugger does. `None`, with nothing written, if it does not fit.
    pub fn write_memory(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        self.machine.core.bus.memory.offset_of(address, bytes.len())?;
        self.apply(Action::Memory { address, bytes: bytes.to_vec() }).map(drop)
    }

    /// `None` unless it is all RAM.
    pub fn read_memory(&self, address: u32, byte_count: usize) -> Option<&[u8]> {
        self.machine.core.bus.memory.bytes_from(address).get(..byte_count)
    }

    fn add_up(&self, terms: &[Term]) -> Result<Sum<'_>, Unknown> {
        let mut sum = Sum { value: 0, label: None };
        for Term { is_negative, factors } in terms {
            let mut product = if *is_negative { u32::MAX } else { 1 };
            for factor in factors {
                let Sum { value, label } = self.look_up(factor)?;
                product = product.wrapping_mul(value);
                sum.label = sum.label.or(label.filter(|_| !is_negative && factors.len() == 1));
            }
            sum.value = sum.value.wrapping_add(product);
        }
        Ok(sum)
    }

    /// The program's own names come first, so that a label such as `a1` or `x` means itself.
    fn look_up(&self, word: &str) -> Result<Sum<'_>, Unknown> {
        if let Some(symbol) = self.program().image().symbol(word) {
            return Ok(Sum { value: symbol.value, label: symbol.address.and(Some(symbol)) });
        }
        let register = self.description().register(word).map(|info| self.register(info));
        // `B800h` is no number to an assembler, but can be nothing else here, unless it is AH.
        let bare_hex = || u32::from_str_radix(word.strip_suffix(['h', 'H'])?, 16).ok();
        match number(word).or(register).or_else(bare_hex) {
            Some(value) => Ok(Sum { value, label: None }),
            None => {
                self.program().symbol(word).map(|symbol| Sum { value: symbol.value, label: None })
            }
        }
    }
}

struct Term<'a> {
    is_negative: bool,
    factors: Vec<&'a str>,
}

/// One sum, or two with a colon between.
fn parse(expression: &str) -> Result<(Vec<Term<'_>>, Option<Vec<Term<'_>>>), Unknown> {
    fn product(text: &str) -> IResult<&str, Vec<&str>> {
        let word = take_while1(|c: char| c.is_alphanumeric() || "_.$@?#".contains(c));
        separated_list1(char('*'), delimited(space0, word, space0)).parse(text)
    }
    fn term(text: &str) -> IResult<&str, Term<'_>> {
        let signed = (preceded(space0, one_of("+-")), product);
        signed.map(|(sign, factors)| Term { is_negative: sign == '-', factors }).parse(text)
    }
    fn sum(text: &str) -> IResult<&str, Vec<Term<'_>>> {
        let first = alt((product.map(|factors| Term { is_negative: false, factors }), term));
        (first, many0(term))
            .map(|(first, rest)| [first].into_iter().chain(rest).collect())
            .parse(text)
    }
    let parsed = all_consuming((sum, opt(preceded(char(':'), sum)))).parse(expression);
    parsed.map(|(_, sums)| sums).map_err(|_| {
        Unknown::Invalid(format!(
            "`{expression}` is not an address: use labels, numbers, `+`, `-` and `*`"
        ))
    })
}

/// In the notation of any of the assemblers.
fn number(word: &str) -> Option<u32> {
    let word = word.to_ascii_lowercase();
    let with_suffix =
        || word.strip_suffix('h').filter(|digits| digits.starts_with(|c: char| c.is_ascii_digit()));
    match word.strip_prefix("0x").or(word.strip_prefix('x')).or_else(with_suffix) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => match word.strip_prefix("0b").or(word.strip_prefix('b')).or(word.strip_suffix('b'))
        {
            Some(bits) => u32::from_str_radix(bits, 2).ok(),
            None => word.strip_prefix('#').unwrap_or(&word).parse().ok(),
        },
    }
}
