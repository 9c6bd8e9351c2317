//! Machine code typed as text: a word on each line, the first being the origin.

use asmlab_asm_core::{Diagnostic, Diagnostics, SourceFile, Span};
use asmlab_machine::{Content, Line, Location};

use crate::link::Loaded;
use crate::token::skip_spaces;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Digits {
    Binary,
    Hex,
}

impl Digits {
    /// Whether a text starts with a word written this way.
    pub fn starts(self, text: &[u8]) -> bool {
        let mut lines = text.split(|byte| matches!(byte, b'\n' | b'\r')).map(digits_of);
        lines.find(|digits| !digits.is_empty()).is_some_and(|digits| self.word(&digits).is_some())
    }

    /// The radix, the digits in a word, and their name.
    fn notation(self) -> (u32, usize, &'static str) {
        match self {
            Digits::Binary => (2, 16, "binary"),
            Digits::Hex => (16, 4, "hex"),
        }
    }

    fn word(self, digits: &[u8]) -> Option<u16> {
        let (radix, count, _) = self.notation();
        let digits = Some(digits).filter(|digits| digits.len() == count)?;
        digits.iter().try_fold(0, |word, &digit| {
            Some(word * radix as u16 + char::from(digit).to_digit(radix)? as u16)
        })
    }

    fn not_a_word(self, digits: &[u8], span: Span) -> Diagnostic {
        let (radix, count, name) = self.notation();
        let error = Diagnostic::error(span, format!("a word is {count} {name} digits"));
        if digits.iter().all(|&digit| char::from(digit).is_digit(radix)) {
            error.label(format!("this has {}", digits.len()))
        } else {
            error.help("anything else on the line goes after a `;`")
        }
    }
}

/// A line less its spaces and its comment.
fn digits_of(mut line: &[u8]) -> Vec<u8> {
    let mut digits = Vec::new();
    while let [digit, rest @ ..] = skip_spaces(line)
        && *digit != b';'
    {
        digits.push(*digit);
        line = rest;
    }
    digits
}

/// Adds to `lines`, so that the file can be stepped through like any source.
pub fn read(
    file: &SourceFile,
    notation: Digits,
    lines: &mut Vec<Line>,
    diagnostics: &mut Diagnostics,
) -> Option<Loaded> {
    let mut block: Option<Loaded> = None;
    for ((span, text), line) in file.lines().zip(1..) {
        let digits = digits_of(text);
        if digits.is_empty() {
            continue;
        }
        let word = notation.word(&digits).ok_or_else(|| notation.not_a_word(&digits, span));
        let word = diagnostics.check(word).unwrap_or(0);
        match &mut block {
            None => block = Some(Loaded { origin: word.into(), words: Vec::new() }),
            Some(Loaded { origin, words }) => {
                let address = *origin + words.len() as u32;
                let location = Location { file: file.id, line };
                lines.push(Line { address, length: 1, content: Content::Code, location });
                words.push(word);
            }
        }
    }
    block
}
