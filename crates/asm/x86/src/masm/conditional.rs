//! IF and its kin.

use asmlab_asm_core::Diagnostic;

use super::strings::PREDEFINED;
use super::text::{list, literal};
use super::{Masm, defines_first};
use crate::front::{Clause, Cursor};
use crate::syntax::{Token, spelling};

const TESTS: &[&str] = &["", "e", "def", "ndef", "b", "nb", "idn", "idni", "dif", "difi", "1", "2"];

impl Masm<'_> {
    /// Tells whether the line was a conditional directive.
    pub(super) fn conditional(
        &mut self,
        tokens: &[Token],
        cursor: &mut Cursor,
    ) -> Result<bool, Diagnostic> {
        let [first, rest @ ..] = tokens else { return Ok(false) };
        let (clause, test) = match &*first.lower {
            "else" => (Clause::Else, ""),
            "endif" => (Clause::EndIf, ""),
            word if let Some(test) = word.strip_prefix("if") => (Clause::If, test),
            word if let Some(test) = word.strip_prefix("elseif") => (Clause::ElseIf, test),
            _ => return Ok(false),
        };
        if !TESTS.contains(&test) || defines_first(tokens) {
            return Ok(false);
        }
        cursor.conditions.apply(clause, first, || self.test(test, first, rest))?;
        Ok(true)
    }

    /// `test` is what follows `if` in the directive's name.
    pub(super) fn test(
        &mut self,
        test: &str,
        directive: &Token,
        tokens: &[Token],
    ) -> Result<bool, Diagnostic> {
        let wrong = |wanted: &str| {
            Diagnostic::error(directive.span, format!("`{directive}` needs {wanted}"))
        };
        Ok(match test {
            "" | "e" => (self.expanded_constant(directive, tokens)? != 0) == test.is_empty(),
            "def" | "ndef" => {
                let [name] = tokens else { return Err(wrong("one name")) };
                let is_defined = name.register.is_some()
                    || name.is_any(&PREDEFINED)
                    || name.is("??version") && self.turbo.is_certain
                    || self.texts.contains_key(&name.id)
                    || self.macros.contains_key(&name.id)
                    || self.front.assembler.is_defined(name);
                is_defined == (test == "def")
            }
            "b" | "nb" => literal(tokens).unwrap_or(tokens).is_empty() == (test == "b"),
            // Directives are read once, and that counts as the first pass.
            "1" | "2" => test == "1",
            _ => {
                let [left, right] = list(tokens)[..] else {
                    return Err(wrong("two texts, as in `<a>, <b>`"));
                };
                let (left, right) =
                    (spelling(&self.text_item(left)?), spelling(&self.text_item(right)?));
                let is_same = if test.ends_with('i') {
                    left.eq_ignore_ascii_case(&right)
                } else {
                    left == right
                };
                is_same == test.starts_with("idn")
            }
        })
    }
}
