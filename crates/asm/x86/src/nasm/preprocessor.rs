//! The directives that start with `%`.

use std::borrow::Cow;

use asmlab_asm_core::{Diagnostic, closest};

use super::contexts::Contexts;
use super::definitions::{Definition, definer};
use super::macros::{Call, Macro, arguments_of};
use super::table::Table;
use super::{Nasm, Outcome};
use crate::front::{Clause, Cursor, Translator, file_name, requested_error};
use crate::syntax::{Kind, Token, name, spelling};

const COMMON_DIRECTIVES: [&str; 12] = [
    "%define",
    "%assign",
    "%undef",
    "%macro",
    "%endmacro",
    "%rep",
    "%endrep",
    "%include",
    "%ifdef",
    "%ifndef",
    "%else",
    "%endif",
];

#[derive(Default)]
pub struct Preprocessor {
    pub definitions: Table<Definition>,
    pub macros: Table<Macro>,
    /// The macros being expanded, innermost last.
    pub calls: Vec<Call>,
    pub contexts: Contexts,
}

impl Nasm<'_> {
    /// What is left of a line for the assembler, if anything.
    pub(super) fn preprocess<'t>(
        &mut self,
        tokens: &'t [Token],
        cursor: &mut Cursor,
    ) -> Result<Option<Cow<'t, [Token]>>, Diagnostic> {
        let first = &tokens[0];
        let conditional = match &*first.lower {
            "%else" => Some((Clause::Else, "")),
            "%endif" => Some((Clause::EndIf, "")),
            word => word
                .strip_prefix("%if")
                .map(|test| (Clause::If, test))
                .or(word.strip_prefix("%elif").map(|test| (Clause::ElseIf, test))),
        };
        if let Some((clause, test)) = conditional {
            cursor.conditions.apply(clause, first, || self.test(test, first, &tokens[1..]))?;
        }
        if conditional.is_some() || cursor.conditions.is_skipping() {
            return Ok(None);
        }
        let tokens = self.with_arguments(tokens)?;
        if let [directive, rest @ ..] = &tokens[..]
            && matches!(*directive.bytes, [b'%', letter, ..] if letter.is_ascii_alphabetic())
        {
            return self.preprocessor_directive(directive, rest, cursor).map(|()| None);
        }
        if tokens.iter().any(|token| self.is_defined(token) || token.is("%+")) {
            return Ok(Some(self.expanded(&tokens)?.into()));
        }
        Ok(Some(tokens))
    }

    fn test(
        &mut self,
        test: &str,
        directive: &Token,
        written: &[Token],
    ) -> Result<bool, Diagnostic> {
        let written = self.with_arguments(written)?;
        let (is_negated, test) = test
            .strip_prefix('n')
            .filter(|_| test != "num")
            .map_or((false, test), |test| (true, test));
        let holds = match test {
            "def" if written.is_empty() => {
                return Err(Diagnostic::error(directive.span, "expected a name after this"));
            }
            "def" => written.iter().any(|name| self.is_defined(name)),
            "ctx" => written.iter().any(|name| self.preprocessor.contexts.is_in(name)),
            "macro" => self.has_macro(directive, &written)?,
            // A build never depends on the host's environment.
            "env" => false,
            "token" => self.expanded(&written)?.len() == 1,
            "" => self.number(directive, &written)? != 0,
            "empty" => self.expanded(&written)?.is_empty(),
            "id" | "num" | "str" => {
                let kind = self
                    .expanded(&written)?
                    .iter()
                    .find(|token| !token.is("-"))
                    .map(|token| token.kind);
                matches!(
                    (test, kind),
                    ("id", Some(Kind::Word))
                        | ("num", Some(Kind::Number))
                        | ("str", Some(Kind::String))
                )
            }
            "idn" | "idni" => {
                let tokens = self.expanded(&written)?;
                let [left, right] = arguments_of(&tokens)[..] else {
                    return Err(Diagnostic::error(
                        directive.span,
                        format!("`{directive}` needs two things to compare"),
                    ));
                };
                if test == "idn" {
                    spelling(left) == spelling(right)
                } else {
                    spelling(left).eq_ignore_ascii_case(&spelling(right))
                }
            }
            _ => return Err(unknown_directive(directive)),
        };
        Ok(holds != is_negated)
    }

    pub(super) fn number(
        &mut self,
        directive: &Token,
        tokens: &[Token],
    ) -> Result<i64, Diagnostic> {
        let tokens: Vec<Token> =
            self.expanded(tokens)?.iter().map(|token| self.full_name(token)).collect();
        self.front.constant(directive, &tokens)
    }

    fn preprocessor_directive(
        &mut self,
        directive: &Token,
        tokens: &[Token],
        cursor: &mut Cursor,
    ) -> Outcome {
        match &*directive.lower {
            _ if let Some(how) = definer(directive) => self.define(how, directive, tokens)?,
            "%undef" => {
                let name = self.front.input(directive, tokens).all(name)?;
                self.preprocessor.definitions.remove(name, |_| true);
            }
            "%unmacro" | "%unimacro" => self.undefine_macro(directive, tokens)?,
            "%clear" => {
                (self.preprocessor.definitions, self.preprocessor.macros) = Default::default()
            }
            "%push" | "%pop" | "%repl" => self.change_context(directive, tokens.first())?,
            "%stacksize" => self.set_stack_size(directive, tokens)?,
            "%arg" | "%local" => self.stack_variables(directive, tokens)?,
            "%line" | "%pragma" | "%depend" => {}
            "%macro" | "%imacro" => {
                let nesting = |line: &[Token]| {
                    i32::from(line[0].is_any(&["%macro", "%imacro"]))
                        - i32::from(line[0].is_any(&["%endmacro", "%endm"]))
                };
                let defined = cursor
                    .block(directive, "%endmacro", nesting)
                    .and_then(|body| self.define_macro(directive, tokens, body));
                defined.map_err(|error| self.front.abandon(error))?;
            }
            "%rep" => {
                let nesting = |line: &[Token]| {
                    i32::from(line[0].is("%rep")) - i32::from(line[0].is("%endrep"))
                };
                let body = cursor
                    .block(directive, "%endrep", nesting)
                    .map_err(|error| self.front.abandon(error))?;
                let mut left = self.number(directive, tokens)?;
                while left > 0 && self.expand(body, directive.span)? {
                    left -= 1;
                }
            }
            "%exitrep" | "%exitmacro" => self.front.exit_expansion(directive)?,
            "%rotate" => {
                let places = self.number(directive, tokens)?;
                if let Some(Call { arguments, .. }) = self.preprocessor.calls.last_mut() {
                    let places = places.checked_rem_euclid(arguments.len() as i64).unwrap_or(0);
                    arguments.rotate_left(places as usize);
                }
            }
            "%include" => {
                let (name, span) = file_name(directive, &self.expanded(tokens)?)?;
                self.include(&name, span)?;
            }
            "%error" | "%fatal" => return Err(requested_error(directive, &self.expanded(tokens)?)),
            "%warning" => self.front.report(Diagnostic::warning(
                directive.span,
                String::from_utf8_lossy(&spelling(tokens)),
            )),
            "%use" => {
                let error =
                    Diagnostic::error(directive.span, "NASM's packages of macros are not here");
                return Err(self.front.abandon(error.help("write out the macros that you use")));
            }
            "%endmacro" | "%endrep" => {
                return Err(Diagnostic::error(
                    directive.span,
                    format!("this `{directive}` has nothing to end"),
                ));
            }
            _ => return Err(unknown_directive(directive)),
        }
        Ok(())
    }
}

fn unknown_directive(directive: &Token) -> Diagnostic {
    Diagnostic::error(directive.span, format!("`{directive}` is not a directive"))
        .suggest(closest(&directive.lower, COMMON_DIRECTIVES))
}
