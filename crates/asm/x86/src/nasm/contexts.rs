//! `%push` and `%pop`, and the names for a stack frame that go with them.

use std::slice::from_ref;

use asmlab_asm_core::{Diagnostic, Span};

use super::{Nasm, Outcome};
use crate::front::MAX_DEPTH;
use crate::statement::Type;
use crate::syntax::{Token, comma_list, expect, keyword, name};

#[derive(Default)]
pub struct Contexts {
    /// Innermost last.
    open: Vec<Context>,
    /// The offsets from BP of the next argument and of the latest local variable.
    frame: Option<(u32, u32)>,
}

struct Context {
    name: Option<Token>,
    serial_number: u32,
}

impl Contexts {
    pub fn is_in(&self, name: &Token) -> bool {
        let current = self.open.last().and_then(|context| context.name.as_ref());
        current.is_some_and(|own| own.lower == name.lower)
    }
}

fn no_context(span: Span) -> Diagnostic {
    Diagnostic::error(span, "no context is open here").help("open one with `%push` first")
}

impl Nasm<'_> {
    pub(super) fn change_context(&mut self, directive: &Token, name: Option<&Token>) -> Outcome {
        let contexts = &mut self.preprocessor.contexts;
        match (&*directive.lower, name) {
            ("%push", _) if contexts.open.len() == MAX_DEPTH * MAX_DEPTH => {
                return Err(self.front.runaway(directive.span));
            }
            ("%push", _) => contexts
                .open
                .push(Context { name: name.cloned(), serial_number: self.front.serial_number() }),
            ("%repl", _) => {
                contexts.open.last_mut().ok_or_else(|| no_context(directive.span))?.name =
                    name.cloned()
            }
            (_, Some(name)) if !contexts.is_in(name) => {
                return Err(Diagnostic::error(
                    name.span,
                    format!("the open context is not `{name}`"),
                ));
            }
            _ => _ = contexts.open.pop().ok_or_else(|| no_context(directive.span))?,
        }
        Ok(())
    }

    /// `$name` belongs to the innermost context, and `$$name` to the one around it.
    pub(super) fn in_context(&mut self, written: &str, span: Span) -> Result<Token, Diagnostic> {
        let name = written.trim_start_matches('$');
        let context =
            self.preprocessor.contexts.open.iter().nth_back(written.len() - name.len() - 1);
        let number = context.ok_or_else(|| no_context(span))?.serial_number;
        Ok(self.front.lexicon.word(format!("..@{number}.{name}"), span))
    }

    /// NASM's names are the other way round from what one would expect.
    pub(super) fn set_stack_size(&mut self, directive: &Token, tokens: &[Token]) -> Outcome {
        self.preprocessor.contexts.frame = Some(match tokens {
            [size] if size.is("large") => (4, 0),
            [size] if size.is("small") => (6, 0),
            _ => {
                return Err(Diagnostic::error(
                    directive.span,
                    "a 16-bit program's stack is `large` or `small`",
                ));
            }
        });
        Ok(())
    }

    /// `%arg` and `%local`.
    pub(super) fn stack_variables(&mut self, directive: &Token, tokens: &[Token]) -> Outcome {
        let variable = (name, expect("`:` and a size", keyword(":")), name);
        for (name, _, kind) in self.front.input(directive, tokens).all(comma_list(variable))? {
            let size = Type::named(&kind.lower).and_then(Type::size);
            let size = size
                .ok_or_else(|| Diagnostic::error(kind.span, "expected a size, such as `word`"))?
                .next_multiple_of(2);
            let (argument, local) = self.preprocessor.contexts.frame.as_mut().ok_or_else(|| {
                Diagnostic::error(
                    directive.span,
                    "a 16-bit program needs `%stacksize large` or `small` before this",
                )
            })?;
            let place = if directive.is("%arg") {
                *argument += size;
                format!("^ (bp + {})", *argument - size)
            } else {
                *local += size;
                format!("^ (bp - {local})")
            };
            let line = self.front.template(
                &place,
                &[from_ref(&Token { spaced: true, ..name.clone() })],
                name.span,
            );
            self.define("define", directive, &line)?;
            if directive.is("%local") {
                let total = [self.in_context("$localsize", name.span)?];
                let line =
                    self.front.template(&format!("^ ^ + {size}"), &[&total, &total], name.span);
                self.define("assign", directive, &line)?;
            }
        }
        Ok(())
    }
}
