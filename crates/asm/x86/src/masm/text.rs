//! EQU and text macros.

use asmlab_asm_core::{Diagnostic, Span};

use super::macros::Bindings;
use super::strings::{FUNCTIONS, PREDEFINED};
use super::{Masm, Outcome};
use crate::dialect::Dialect;
use crate::front::{Cursor, MAX_DEPTH, enclosed, splice, weight};
use crate::statement::{Definition, Statement};
use crate::syntax::{Kind, Token, split_at_commas};

/// What is between `<` and `>`.
pub fn literal(tokens: &[Token]) -> Option<&[Token]> {
    match tokens {
        [open, inside @ .., close] if open.is("<") && close.is(">") => Some(inside),
        _ => None,
    }
}

pub fn list(tokens: &[Token]) -> Vec<&[Token]> {
    split_at_commas(tokens, &["<", "("], &[">", ")"])
}

impl Masm<'_> {
    /// Tells whether `name keyword ...` is a definition that needs its text as written.
    pub(super) fn text_definition(
        &mut self,
        name: &Token,
        keyword: &Token,
        rest: &[Token],
        cursor: &mut Cursor,
    ) -> Result<bool, Diagnostic> {
        match &*keyword.lower {
            "macro" => self.define_macro(name, keyword, rest, cursor)?,
            "equ" => self.equate(name, keyword, rest)?,
            "textequ" | "catstr" => self.string_directive(name, keyword, rest)?,
            "substr" | "sizestr" | "instr" if name.mnemonic.is_none() => {
                self.string_directive(name, keyword, rest)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// An EQU is a value if it reads as an expression, and otherwise text.
    fn equate(&mut self, name: &Token, keyword: &Token, rest: &[Token]) -> Outcome {
        if let Some(text) = literal(rest).or(self.texts.contains_key(&name.id).then_some(rest)) {
            self.texts.insert(name.id, text.into());
            return Ok(());
        }
        let expanded = self.expand_texts(rest)?;
        let tokens = expanded.as_deref().unwrap_or(rest);
        let is_text = match tokens {
            [only] if only.kind == Kind::String => only.bytes.len() > 3,
            [only] => {
                only.mnemonic.is_some() && !self.front.assembler.is_defined(only)
                    || self.macros.contains_key(&only.id)
            }
            _ => false,
        };
        let is_ideal = self.front.dialect == Dialect::Ideal;
        let is_address = tokens.iter().any(|token| token.register.is_some());
        match self.front.expression(keyword, tokens) {
            Ok(value)
                if is_ideal && !is_text && tokens.len() == 1 && tokens[0].kind != Kind::Word =>
            {
                self.front.add(Statement::Define(name.clone(), Definition::Variable, value))
            }
            Ok(value) if !is_text => {
                // Text can be given again, and the value serves for any uses further up.
                if is_ideal || is_address {
                    self.warn_of_moving_equate(name, if is_ideal { tokens } else { &[] });
                    self.texts.insert(name.id, tokens.into());
                }
                if !(is_ideal && self.front.assembler.has_name(name)) {
                    self.front.add(Statement::Define(name.clone(), Definition::Constant, value))
                }
            }
            Err(error) if tokens.is_empty() => return Err(error),
            _ => _ = self.texts.insert(name.id, tokens.into()),
        }
        Ok(())
    }

    pub(super) fn define_text(&mut self, name: &Token, text: &[u8]) -> Outcome {
        self.front.charge(text.len(), name.span)?;
        let tokens = self.front.lexicon.generated(text, name.span);
        self.texts.insert(name.id, tokens.into());
        Ok(())
    }

    /// `<text>`, `%number`, or a text macro's name.
    pub(super) fn text_item(&mut self, tokens: &[Token]) -> Result<Vec<Token>, Diagnostic> {
        match tokens {
            [name] if let Some(text) = self.texts.get(&name.id) => Ok(text.to_vec()),
            [first, open, ..] if open.is("(") && self.is_function(first) => {
                Ok(self.expand_texts(tokens)?.unwrap_or_default())
            }
            _ => self.argument(tokens),
        }
    }

    /// A macro's argument, with `<>` taken off or `%` worked out.
    pub(super) fn argument(&mut self, tokens: &[Token]) -> Result<Vec<Token>, Diagnostic> {
        match tokens {
            [percent, name]
                if percent.is("%")
                    && let Some(text) = self.texts.get(&name.id) =>
            {
                Ok(text.to_vec())
            }
            [percent, name] if percent.is("%") && name.is_any(&PREDEFINED) => {
                Ok(self.predefined(name))
            }
            [percent, rest @ ..] if percent.is("%") => {
                let number = self.expanded_constant(percent, rest)?;
                Ok(self.front.number_tokens(number, percent.span))
            }
            _ => Ok(self.unescaped(literal(tokens).unwrap_or(tokens))),
        }
    }

    /// `!>` is a `>` that does not end the text.
    fn unescaped(&mut self, tokens: &[Token]) -> Vec<Token> {
        let plain = |token: &Token| match *token.bytes {
            [b'!', mark] => {
                let own = self.front.lexicon.generated([mark], token.span).pop();
                let own = own.unwrap_or_else(|| self.front.lexicon.word([mark], token.span));
                Token { spaced: token.spaced, ..own }
            }
            _ => token.clone(),
        };
        tokens.iter().map(plain).collect()
    }

    fn is_function(&self, name: &Token) -> bool {
        name.is_any(&FUNCTIONS) || self.macros.get(&name.id).is_some_and(|own| own.is_function)
    }

    pub(super) fn expanded_constant(
        &mut self,
        previous: &Token,
        tokens: &[Token],
    ) -> Result<i64, Diagnostic> {
        let expanded = self.expand_texts(tokens)?;
        self.front.constant(previous, expanded.as_deref().unwrap_or(tokens))
    }

    /// Replaces text macros, macro functions, records, `@F` and `@B`. `None` if there are none.
    pub(super) fn expand_texts(
        &mut self,
        tokens: &[Token],
    ) -> Result<Option<Vec<Token>>, Diagnostic> {
        let is_replaced = |token: &Token| {
            token.kind == Kind::Word
                && (token.bytes[0] == b'@'
                    && (token.is_any(&["@f", "@b"])
                        || token.is_any(&PREDEFINED)
                        || token.is_any(&FUNCTIONS))
                    || self.texts.contains_key(&token.id)
                    || self.records.defines(token)
                    || self.macros.get(&token.id).is_some_and(|definition| definition.is_function))
        };
        if !tokens.iter().any(is_replaced) {
            return Ok(None);
        }
        let mut output = Vec::new();
        self.expand_into(&mut output, tokens)?;
        self.expand_records(&output).map(Some)
    }

    fn expand_into(&mut self, output: &mut Vec<Token>, mut tokens: &[Token]) -> Outcome {
        while let Some(token) = tokens.split_off_first() {
            let function =
                self.macros.get(&token.id).filter(|definition| definition.is_function).cloned();
            let text: Vec<Token> =
                if let Some(text) = self.texts.get(&token.id) {
                    text.iter().map(|part| part.at(token.span)).collect()
                } else if let Some(function) = function
                    && let Some(arguments) = enclosed(&mut tokens, "(", ")")
                {
                    self.deeper(token.span, |masm| masm.call_macro(&function, token, arguments))?;
                    std::mem::take(&mut self.returned)
                } else if token.is_any(&FUNCTIONS)
                    && let Some(arguments) = enclosed(&mut tokens, "(", ")")
                {
                    self.deeper(token.span, |masm| masm.string_function(token, arguments))?
                } else if token.is_any(&PREDEFINED) {
                    self.predefined(token)
                } else if token.is_any(&["@f", "@b"]) {
                    vec![self.anonymous_label(
                        self.anonymous_labels + u32::from(token.is("@f")),
                        token.span,
                    )]
                } else {
                    output.push(token.clone());
                    continue;
                };
            self.front.charge(1 + weight(&text), token.span)?;
            let mut expanded = Vec::new();
            self.deeper(token.span, |masm| masm.expand_into(&mut expanded, &text))?;
            splice(output, token, &expanded);
        }
        Ok(())
    }

    fn deeper<T>(
        &mut self,
        span: Span,
        expand: impl FnOnce(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        if self.text_depth == MAX_DEPTH {
            return Err(self.front.runaway(span));
        }
        self.text_depth += 1;
        let outcome = expand(self);
        self.text_depth -= 1;
        outcome
    }

    /// In a line that starts with `%`, text macros are pasted in as parameters are.
    pub(super) fn substitute_texts(&mut self, tokens: &[Token]) -> Result<Vec<Token>, Diagnostic> {
        let texts: Bindings = self.texts.iter().map(|(id, text)| (*id, text.to_vec())).collect();
        self.front
            .charge(texts.values().map(|text| 1 + text.len() / 16).sum(), self.front.line_span())?;
        self.substitute(tokens, &texts)
    }

    pub(super) fn next_anonymous_label(&mut self, span: Span) -> Token {
        self.anonymous_labels += 1;
        self.anonymous_label(self.anonymous_labels, span)
    }

    fn anonymous_label(&mut self, number: u32, span: Span) -> Token {
        let label = self.front.lexicon.word(format!("@@ number {number}"), span);
        self.front
            .assembler
            .hint(&label, "`@F` needs a label `@@:` further down, and `@B` one further up");
        label
    }
}
