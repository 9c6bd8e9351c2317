//! Small jobs on a line's tokens that are the same in every dialect.

use asmlab_asm_core::{Diagnostic, Span};

use crate::module::Combine;
use crate::statement::Attributes;
use crate::syntax::{self, Token, span_of};

/// What tokens count for against the budget. Pasting can make a single one very long.
pub fn weight(tokens: &[Token]) -> usize {
    tokens.iter().map(|token| 1 + token.bytes.len() / 16).sum()
}

/// Appends `tokens` in the place of `replaced`.
pub fn splice(output: &mut Vec<Token>, replaced: &Token, tokens: &[Token]) {
    let start = output.len();
    output.extend_from_slice(tokens);
    if let Some(first) = output.get_mut(start) {
        first.spaced = replaced.spaced;
    }
}

/// The name of a file, with or without quotes or angle brackets, and where it is written.
pub fn file_name(directive: &Token, tokens: &[Token]) -> Result<(String, Span), Diagnostic> {
    let span = span_of(tokens)
        .ok_or_else(|| Diagnostic::error(directive.span, "expected a file's name after this"))?;
    let text = syntax::spelling(tokens);
    Ok((String::from_utf8_lossy(&text).trim_matches(['"', '\'', '<', '>']).to_owned(), span))
}

/// Takes a pair of brackets from the start of the tokens, and gives what was inside.
pub fn enclosed<'t>(tokens: &mut &'t [Token], open: &str, close: &str) -> Option<&'t [Token]> {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += i32::from(token.is(open)) - i32::from(token.is(close));
        depth <= 0
    })?;
    let inside = tokens.get(1..end)?;
    *tokens = &tokens[end + 1..];
    Some(inside)
}

/// What `.err` or `%error` asks for.
pub fn requested_error(directive: &Token, text: &[Token]) -> Diagnostic {
    let text = String::from_utf8_lossy(&syntax::spelling(text)).into_owned();
    Diagnostic::error(directive.span, "the program itself asks for an error here").label(text)
}

/// The words that describe a segment in every dialect.
pub fn set_attribute(attributes: &mut Attributes, word: &Token) -> Result<(), Diagnostic> {
    attributes.combine = Some(match &*word.lower {
        "private" => Combine::Private,
        "public" | "memory" => Combine::Public,
        "stack" => Combine::Stack,
        "common" => Combine::Common,
        "use16" | "readonly" | "progbits" | "nobits" => return Ok(()),
        "use32" => {
            attributes.is_32_bit = true;
            return Ok(());
        }
        "flat" => return Err(only_16_bit(word.span)),
        _ => {
            let error =
                Diagnostic::error(word.span, format!("`{word}` does not describe a segment"));
            return Err(
                error.help("the usual words are `public` and `stack`; a class goes in quotes")
            );
        }
    });
    Ok(())
}

pub fn only_16_bit(span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        "this is a 32-bit or 64-bit program, and only 16-bit DOS programs can be built",
    )
    .help("a 16-bit program can still use EAX and the other 32-bit registers")
}
