//! Directives: segments, data and visibility.

use asmlab_asm_core::{Diagnostic, Span, closest};
use asmlab_cpu_mips::Simulator;
use asmlab_machine::Content;

use crate::assembler::Assembler;
use crate::code::{Part, Reference, Word};
use crate::operand::{Name, Operand, Shape, Value};
use crate::output::Segment;
use crate::token::{Kind, Token};

const DIRECTIVES: &[&str] = &[
    ".text",
    ".data",
    ".ktext",
    ".kdata",
    ".word",
    ".half",
    ".byte",
    ".float",
    ".double",
    ".ascii",
    ".asciiz",
    ".space",
    ".align",
    ".globl",
    ".extern",
    ".eqv",
    ".macro",
    ".end_macro",
    ".include",
];

/// What compilers write for a debugger or for another assembler, and which changes nothing here.
const IGNORED: &[&str] =
    &[".set", ".ent", ".end", ".frame", ".mask", ".fmask", ".file", ".loc", ".type", ".size"];

const MAX_ALIGNMENT: i32 = 16;

pub fn is_directive(word: &str) -> bool {
    DIRECTIVES.iter().any(|directive| directive.eq_ignore_ascii_case(word))
}

/// What the items of a data list are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Byte,
    Half,
    Word,
    Float,
    Double,
    Text,
    TerminatedText,
}

impl Element {
    fn size(self) -> u32 {
        match self {
            Element::Byte | Element::Text | Element::TerminatedText => 1,
            Element::Half => 2,
            Element::Word | Element::Float => 4,
            Element::Double => 8,
        }
    }
}

impl Assembler<'_> {
    /// `statement` starts with the directive, which is `word`.
    pub fn directive(&mut self, word: &str, statement: &[Token]) -> Result<(), Diagnostic> {
        let (first, rest) = statement.split_first().expect("it has a directive");
        match &*word.to_ascii_lowercase() {
            ".text" => self.segment(Segment::Text, first, rest),
            ".data" => self.segment(Segment::Data, first, rest),
            ".ktext" => self.segment(Segment::KernelText, first, rest),
            ".kdata" => self.segment(Segment::KernelData, first, rest),
            ".rdata" | ".sdata" => {
                self.findings.note_spim_syntax(first.span);
                self.segment(Segment::Data, first, rest)
            }
            ".byte" => self.data(Element::Byte, first, rest),
            ".half" => self.data(Element::Half, first, rest),
            ".word" => self.data(Element::Word, first, rest),
            ".float" => self.data(Element::Float, first, rest),
            ".double" => self.data(Element::Double, first, rest),
            ".ascii" => self.data(Element::Text, first, rest),
            ".asciiz" => self.data(Element::TerminatedText, first, rest),
            ".space" => self.space(first, rest),
            ".align" => self.align(first, rest),
            ".globl" | ".global" => self.export(first, rest),
            ".extern" => self.external(first, rest),
            ".lcomm" => self.variable(first, rest),
            ".comm" => self.variable(first, rest).and_then(|()| self.export(first, &rest[..1])),
            known if IGNORED.contains(&known) && !self.configuration.warnings_are_errors => Ok(()),
            _ => {
                self.warn_as_mars_does(unknown_directive(word, first.span));
                Ok(())
            }
        }
    }

    fn segment(
        &mut self,
        segment: Segment,
        first: &Token,
        rest: &[Token],
    ) -> Result<(), Diagnostic> {
        self.enter(segment);
        // Many write `.data:`, which MARS allows.
        if rest.iter().all(|token| token.is(':')) {
            return Ok(());
        }
        match self.reader(first, rest).all_operands().as_deref() {
            Ok([only]) if let Some(address) = only.constant() => {
                self.output.move_to(address as u32, only.span)
            }
            _ => {
                self.findings.warnings.push(
                    Diagnostic::warning(
                        rest[0].span.to(rest[rest.len() - 1].span),
                        "this is ignored",
                    )
                    .help("only an address can follow the name of a segment on its line"),
                );
                Ok(())
            }
        }
    }

    /// The one operand of a directive that takes a number from 0 to `most`.
    fn amount(
        &mut self,
        first: &Token,
        rest: &[Token],
        most: i32,
        help: &str,
    ) -> Result<u32, Diagnostic> {
        let operands = self.reader(first, rest).all_operands()?;
        let error = match &operands[..] {
            [only] => match (only.constant(), &only.shape) {
                (Some(number), _) if (0..=most).contains(&number) => return Ok(number as u32),
                (Some(_), _) => Diagnostic::error(only.span, "this number is out of range"),
                (None, Shape::Value(Value { label: Some(name), .. })) => {
                    Diagnostic::error(name.span, format!("`{}` is not a constant", name.text))
                }
                (None, _) => Diagnostic::error(only.span, "a whole number should go here"),
            },
            _ => Diagnostic::error(first.span, "this takes exactly one number"),
        };
        Err(error.help(help))
    }

    fn space(&mut self, first: &Token, rest: &[Token]) -> Result<(), Diagnostic> {
        if self.output.segment.content() == Content::Code {
            return self.data_among_code(first.span);
        }
        let count = self.amount(first, rest, i32::MAX, "`.space 40` sets aside 40 bytes")?;
        self.reserve(count, first.span)
    }

    fn reserve(&mut self, count: u32, at: Span) -> Result<(), Diagnostic> {
        let start = self.output.address();
        self.output.set_element_size(1);
        self.output.reserve(count, at)?;
        self.note_line(start, Content::Data, at);
        Ok(())
    }

    fn align(&mut self, first: &Token, rest: &[Token]) -> Result<(), Diagnostic> {
        let help =
            "`.align n` moves on to a multiple of 2 to the power n, so words need `.align 2`";
        let power = self.amount(first, rest, MAX_ALIGNMENT, help)?;
        if self.output.segment.content() == Content::Code {
            self.findings.note_spim_syntax(first.span);
        }
        self.aligns_data &= power > 0;
        self.output.align(1 << power, first.span)
    }

    fn export(&mut self, first: &Token, rest: &[Token]) -> Result<(), Diagnostic> {
        let name = |token: &Token| match &token.kind {
            Kind::Word(text) => Ok(Name { text: text.clone(), span: token.span }),
            _ => Err(token.span),
        };
        let names = if rest.is_empty() { Err(first.span) } else { rest.iter().map(name).collect() };
        let names: Vec<Name> = names.map_err(|at| {
            Diagnostic::error(at, "`.globl` takes the names of labels").help("as in `.globl main`")
        })?;
        self.scope().exports.extend(names);
        Ok(())
    }

    /// With a size this makes a variable that all files share. Without, it only says that another
    /// file has the name.
    fn external(&mut self, first: &Token, rest: &[Token]) -> Result<(), Diagnostic> {
        let help = "`.extern total 4` makes a variable of 4 bytes that every file can use";
        let Some(name) = rest.first().and_then(Token::word) else {
            return Err(
                Diagnostic::error(first.span, "`.extern` takes a name and a size").help(help)
            );
        };
        if rest.len() == 1 || self.globals.get(name).is_some() {
            return Ok(());
        }
        let size = self.amount(&rest[0], &rest[1..], i32::MAX, help)?;
        let segment = std::mem::replace(&mut self.output.segment, Segment::External);
        let label = self.output.add_label(name, self.scopes.len() - 1);
        let reserved = self.output.reserve(size, first.span);
        self.output.segment = segment;
        self.globals.define(name, rest[0].span, label).and(reserved)
    }

    /// SPIM's way to set aside data from any segment.
    fn variable(&mut self, first: &Token, rest: &[Token]) -> Result<(), Diagnostic> {
        let help = "`.comm total 4` makes a variable of 4 bytes, as `total: .space 4` does";
        let Some(name) = rest.first().and_then(Token::word) else {
            return Err(Diagnostic::error(first.span, "this takes a name and a size").help(help));
        };
        self.findings.note_spim_syntax(first.span);
        let size = self.amount(&rest[0], &rest[1..], i32::MAX, help)?;
        let segment = std::mem::replace(&mut self.output.segment, Segment::Data);
        let made = (self.output.align(4, first.span))
            .and_then(|()| self.define_label(name, rest[0].span))
            .and_then(|()| self.reserve(size, first.span));
        self.output.segment = segment;
        made
    }

    fn data_among_code(&mut self, at: Span) -> Result<(), Diagnostic> {
        let error = Diagnostic::error(at, "this data is among the instructions")
            .help("put `.data` on a line above it, and `.text` above the next instruction");
        self.misplaced(error)
    }

    /// Lays out a list of `items`. `first` is the first token of the statement.
    pub fn data(
        &mut self,
        element: Element,
        first: &Token,
        items: &[Token],
    ) -> Result<(), Diagnostic> {
        if self.output.segment.content() == Content::Code {
            if element == Element::Word {
                self.findings.note_spim_syntax(first.span);
            }
            if element != Element::Word || self.simulator == Simulator::Mars {
                self.data_among_code(first.span)?;
            }
            if element != Element::Word {
                return Ok(());
            }
        }
        self.list = element;
        if self.aligns_data {
            self.output.align(element.size(), first.span)?;
        }
        self.output.set_element_size(element.size());
        let start = self.output.address();
        let mut rest = items;
        while !rest.is_empty() {
            let mut reader = self.reader(first, rest);
            let (item, count) = reader.item()?;
            let left = reader.rest.len();
            rest = &rest[rest.len() - left..];
            self.add_item(element, item, count.as_ref().map_or(Ok(1), repeat_count)?)?;
        }
        self.note_line(start, Content::Data, first.span);
        Ok(())
    }

    fn add_item(&mut self, element: Element, item: Operand, times: u32) -> Result<(), Diagnostic> {
        let at = item.span;
        match (element, &item.shape) {
            (Element::Float, _) if let Some(real) = item.real() => {
                if (real as f32).is_infinite() {
                    return Err(Diagnostic::error(at, "this is too large for a float")
                        .help("use `.double`"));
                }
                self.output.emit(&(real as f32).to_le_bytes(), times, at)
            }
            (Element::Double, _) if let Some(real) = item.real() => {
                self.output.emit(&real.to_le_bytes(), times, at)
            }
            (Element::Text | Element::TerminatedText, Shape::Text(text)) => {
                let end = if element == Element::Text { "" } else { "\0" };
                self.output.emit(&[text, end.as_bytes()].concat(), times, at)
            }
            (Element::Word, Shape::Value(Value { label: Some(label), number })) => {
                let reference =
                    Reference { part: Part::Whole, label: label.clone(), offset: *number as u32 };
                self.emit_word(Word { bits: 0, reference: Some(reference) }, times, at)
            }
            (Element::Byte | Element::Half | Element::Word, _) if item.constant().is_some() => {
                let number = item.within_32_bits()?.constant().expect("it is a constant");
                self.warn_if_cut(number, element.size(), at);
                self.output.emit(&number.to_le_bytes()[..element.size() as usize], times, at)
            }
            _ => Err(wrong_item(element, &item)),
        }
    }

    fn warn_if_cut(&mut self, number: i32, size: u32, at: Span) {
        let span = 1_i64 << (8 * size);
        if !(-span / 2..span).contains(&number.into()) {
            let (unit, kept) =
                (if size == 1 { "byte" } else { "half" }, i64::from(number) & (span - 1));
            self.warn_as_mars_does(
                Diagnostic::warning(at, format!("{number} does not fit in a {unit}"))
                    .label(format!("{kept} is stored"))
                    .help("use `.word`"),
            );
        }
    }
}

fn unknown_directive(word: &str, at: Span) -> Diagnostic {
    if IGNORED.contains(&word) {
        return Diagnostic::warning(at, format!("`{word}` does nothing here")).help("remove it");
    }
    let meant = match word {
        ".asciz" | ".string" => Some(".asciiz"),
        ".int" | ".long" => Some(".word"),
        _ => closest(word, DIRECTIVES.iter().copied()),
    };
    Diagnostic::warning(at, format!("`{word}` is not a directive"))
        .label("this line is ignored")
        .suggest(meant)
}

fn repeat_count(count: &Operand) -> Result<u32, Diagnostic> {
    let positive = count.constant().filter(|number| *number > 0);
    positive.map(|number| number as u32).ok_or_else(|| {
        Diagnostic::error(count.span, "a count of 1 or more should follow the colon")
            .help("`.word 0:10` makes ten words of zero")
    })
}

fn wrong_item(element: Element, item: &Operand) -> Diagnostic {
    let (message, help) = match (element, &item.shape) {
        (Element::Text | Element::TerminatedText, _) => (
            "a string should go here",
            "put it in double quotes, or use `.byte` or `.word` for numbers",
        ),
        (_, Shape::Text(_)) => {
            ("a number should go here, not a string", "for a string, use `.asciiz`")
        }
        (_, Shape::Real(_)) => {
            ("a whole number should go here", "for a fraction, use `.float` or `.double`")
        }
        (_, Shape::Value(_)) => {
            ("a number should go here, not a label", "only `.word` can hold a label's address")
        }
        _ => (
            "a number should go here",
            "data is fixed before the program runs, so it cannot use registers",
        ),
    };
    Diagnostic::error(item.span, message).help(help)
}
