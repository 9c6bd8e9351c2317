use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use asmlab_asm_core::Span;
use iced_x86::Register;

use crate::encode::Mnemonic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// With its quotes.
    String,
    Punctuation,
    /// A string with no closing quote, or a character that means nothing. It is an error only if
    /// it reaches a parser: titles and skipped lines may hold anything.
    Stray,
}

/// One spelling, with all that can be told from the spelling alone.
#[derive(Debug)]
pub struct Lexeme {
    pub kind: Kind,
    pub bytes: Box<[u8]>,
    pub lower: Box<str>,
    /// The same for two tokens that spell one name, by the dialect's rule about letter case.
    pub id: u32,
    pub register: Option<Register>,
    pub mnemonic: Option<Mnemonic>,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub lexeme: Rc<Lexeme>,
    pub span: Span,
    /// White space comes before it.
    pub spaced: bool,
}

impl Deref for Token {
    type Target = Lexeme;

    fn deref(&self) -> &Lexeme {
        &self.lexeme
    }
}

impl fmt::Display for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text())
    }
}

impl Token {
    pub fn text(&self) -> Cow<'_, str> {
        str::from_utf8(&self.bytes).map_or_else(|_| String::from_utf8_lossy(&self.bytes), Cow::from)
    }

    /// Compares with a keyword, given in lower case, or a punctuation mark.
    #[inline(always)]
    pub fn is(&self, text: &str) -> bool {
        *self.lower == *text
    }

    #[inline(always)]
    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    /// A word that could name something: any but a register.
    pub fn is_name(&self) -> bool {
        self.kind == Kind::Word && self.register.is_none()
    }

    /// A name that a front end invented, as for a macro's local label.
    pub fn is_made_up(&self) -> bool {
        ["??", "@@ ", "..@"].iter().any(|start| self.lower.starts_with(start))
    }

    pub fn at(&self, span: Span) -> Token {
        Token { span, ..self.clone() }
    }
}

/// A line that holds at least one token.
#[derive(Clone, Debug)]
pub struct Line {
    pub tokens: Vec<Token>,
    pub span: Span,
}

pub fn span_of(tokens: &[Token]) -> Option<Span> {
    Some(tokens.first()?.span.to(tokens.last()?.span))
}

/// The tokens as text again, with each run of white space made one space.
pub fn spelling(tokens: &[Token]) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        if token.spaced && !text.is_empty() {
            text.push(b' ');
        }
        text.extend(&token.bytes);
    }
    text
}

/// Splits at each comma that is outside the given brackets. No tokens make no parts.
pub fn split_at_commas<'a>(tokens: &'a [Token], open: &[&str], close: &[&str]) -> Vec<&'a [Token]> {
    if tokens.is_empty() {
        return Vec::new();
    }
    let mut depth = 0;
    let parts = tokens.split(|token| {
        depth += i32::from(token.is_any(open)) - i32::from(token.is_any(close));
        depth <= 0 && token.is(",")
    });
    parts.collect()
}
