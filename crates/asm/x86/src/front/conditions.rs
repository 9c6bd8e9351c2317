//! Conditional assembly.

use asmlab_asm_core::Diagnostic;

use crate::syntax::Token;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clause {
    If,
    ElseIf,
    Else,
    EndIf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Taking,
    /// No branch has been taken yet.
    Waiting,
    Finished,
}

struct Open {
    opener: Token,
    state: State,
    has_else: bool,
}

/// The conditionals that are open, outermost first.
#[derive(Default)]
pub struct Conditions(Vec<Open>);

impl Conditions {
    pub fn is_skipping(&self) -> bool {
        self.0.last().is_some_and(|open| open.state != State::Taking)
    }

    /// `test` is called only if its answer matters. If it fails, no branch is taken.
    pub fn apply(
        &mut self,
        clause: Clause,
        token: &Token,
        test: impl FnOnce() -> Result<bool, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        if clause == Clause::If {
            let state = if self.is_skipping() { State::Finished } else { State::Waiting };
            self.0.push(Open { opener: token.clone(), state, has_else: false });
        }
        let Some(open) = self.0.last_mut() else {
            return Err(Diagnostic::error(
                token.span,
                format!("this `{token}` has no `if` before it"),
            ));
        };
        if clause == Clause::EndIf {
            self.0.pop();
        } else if std::mem::replace(&mut open.has_else, clause == Clause::Else) {
            return Err(Diagnostic::error(
                token.span,
                format!("`{token}` cannot come after the `else`"),
            ));
        } else if std::mem::replace(&mut open.state, State::Finished) == State::Waiting {
            open.state =
                if clause == Clause::Else || test()? { State::Taking } else { State::Waiting };
        }
        Ok(())
    }

    pub fn unclosed(&self) -> Option<Diagnostic> {
        let opener = &self.0.last()?.opener;
        Some(Diagnostic::error(opener.span, format!("this `{opener}` has no `endif`")))
    }
}
