//! A script as it was written, and Starlark's errors explained at its lines.

use std::ops::Range;
use std::sync::Arc;

use asmlab_session::{Mistake, TextFile};
use starlark::ErrorKind;
use starlark::codemap::{FileSpan, Span};

use super::habits::advice_for;
use super::rewrite::Edits;
use crate::difference::clip;

/// An error may quote a value, which may hold all that a hand-in printed.
const LONGEST_ERROR_LINE: usize = 400;

pub(super) struct Source {
    pub name: String,
    pub file: TextFile,
    /// Starlark runs the text with these made, and on the same lines.
    pub edits: Edits,
    /// The file whose definitions this one can use.
    pub earlier: Option<Arc<Source>>,
}

pub(super) struct ScriptError {
    kind: ErrorKind,
    /// In its message, as in a fault, any lines after the first became advice.
    pub mistake: Mistake,
    /// The file, the line, and what is written there.
    pub place: String,
}

impl Source {
    /// `statement` is blamed if the error has no place of its own.
    pub fn explain(&self, error: starlark::Error, statement: Option<FileSpan>) -> ScriptError {
        let at = error.span().cloned().or(statement);
        let (file, range) = at.as_ref().map_or((&self.file, 0..0), |at| self.as_written(at));
        let words: Vec<&str> = file.text()[range.clone()].split_whitespace().collect();
        let place = at.map(|at| format!("{}: {}", line_of(&at), clip(&words.join(" "), 0)));
        let text =
            error.without_diagnostic().to_string().replace("Object of type `namespace`", "`m`");
        let mut lines =
            text.lines().map(|line| match line.char_indices().nth(LONGEST_ERROR_LINE) {
                Some((end, _)) => format!("{}...", &line[..end]),
                None => line.to_owned(),
            });
        let mistake = file.mistake(range, lines.next().unwrap_or_default());
        ScriptError {
            mistake: lines.chain(advice_for(&text).map(str::to_owned)).fold(mistake, Mistake::help),
            place: place.unwrap_or_default(),
            kind: error.into_kind(),
        }
    }

    /// As in `tests.star:12:5`.
    pub fn line_and_column(&self, at: &FileSpan) -> String {
        let (file, range) = self.as_written(at);
        let before = file.text()[..range.start].chars().rev().take_while(|&letter| letter != '\n');
        format!("{}:{}", line_of(at), before.count() + 1)
    }

    fn as_written(&self, at: &FileSpan) -> (&TextFile, Range<usize>) {
        let earlier = self.earlier.as_deref().filter(|_| at.filename() != self.name);
        let Source { file, edits, .. } = earlier.unwrap_or(self);
        let Range { start, end } = edits.undo(range(at.span));
        let written = |offset| file.text().floor_char_boundary(offset);
        (file, written(start)..written(end))
    }
}

impl ScriptError {
    /// The error that one of our own functions gave, if it is a `T`.
    pub fn cause<T: std::error::Error + Send + Sync + 'static>(&self) -> Option<&T> {
        match &self.kind {
            ErrorKind::Native(error) => error.downcast_ref(),
            _ => None,
        }
    }
}

/// As in `tests.star:12`.
pub(super) fn line_of(at: &FileSpan) -> String {
    format!("{}:{}", at.filename(), at.file.find_line(at.span.begin()) + 1)
}

pub(super) fn range(span: Span) -> Range<usize> {
    span.begin().get() as usize..span.end().get() as usize
}
