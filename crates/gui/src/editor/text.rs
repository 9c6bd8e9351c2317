//! Text with a selection, undo, and breakpoints that follow their lines. Line ends stay as they
//! were found, even mixed ones. Offsets are in bytes, and lines count from 1.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

/// After this a comparison settles for a rougher answer.
const TIME_TO_COMPARE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Text {
    text: String,
    /// Less their ends. There is at least one.
    lines: Vec<Range<usize>>,
    longest_line: usize,
    caret: usize,
    anchor: usize,
    /// The column that moving up and down tries to keep.
    pub(super) goal_column: Option<usize>,
    undo: Vec<Edit>,
    redo: Vec<Edit>,
    revision: u64,
    pub breakpoints: BTreeMap<u32, LineBreakpoint>,
}

#[derive(Clone, Default, PartialEq)]
pub struct LineBreakpoint {
    pub is_disabled: bool,
    pub condition: String,
    /// How many times to pass it by.
    pub skips: u64,
}

struct Edit {
    at: usize,
    removed: String,
    inserted: String,
}

impl Text {
    pub fn new(text: String) -> Text {
        let mut new = Text { text, ..Text::default() };
        new.find_lines();
        new
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// It goes up with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn line_count(&self) -> u32 {
        self.lines.len() as u32
    }

    pub fn longest_line(&self) -> usize {
        self.longest_line
    }

    /// A number beyond the first or last line means that line.
    pub fn line_range(&self, number: u32) -> Range<usize> {
        self.lines[number.clamp(1, self.line_count()) as usize - 1].clone()
    }

    pub fn line(&self, number: u32) -> &str {
        &self.text[self.line_range(number)]
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.lines.partition_point(|line| line.start <= offset) as u32
    }

    pub fn caret(&self) -> usize {
        self.caret
    }

    pub fn caret_line(&self) -> u32 {
        self.line_at(self.caret)
    }

    pub fn before_caret(&self) -> &str {
        &self.text[self.line_range(self.caret_line()).start..self.caret]
    }

    pub fn selection(&self) -> Range<usize> {
        self.caret.min(self.anchor)..self.caret.max(self.anchor)
    }

    pub fn selected(&self) -> &str {
        &self.text[self.selection()]
    }

    pub fn select(&mut self, range: Range<usize>) {
        self.move_to(range.start);
        self.extend_to(range.end);
    }

    pub fn move_to(&mut self, offset: usize) {
        self.extend_to(offset);
        self.anchor = self.caret;
    }

    /// The caret never stands inside a character or a line end.
    pub fn extend_to(&mut self, offset: usize) {
        let offset = self.text.floor_char_boundary(offset);
        self.caret = offset.min(self.line_range(self.line_at(offset)).end);
        self.goal_column = None;
    }

    /// That of the caret's line, or else of the line before.
    pub fn line_end(&self) -> &'static str {
        let line = self.caret_line().min(self.line_count() - 1);
        match &self.text.as_bytes()[self.line_range(line).end..] {
            [b'\r', b'\n', ..] => "\r\n",
            [b'\r', ..] => "\r",
            _ => "\n",
        }
    }

    /// Replaces the selection. Line ends become the file's own.
    pub fn insert(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\n', self.line_end());
        self.replace(self.selection(), &text);
    }

    pub fn replace(&mut self, range: Range<usize>, inserted: &str) {
        let (at, removed) = (range.start, self.text[range].to_owned());
        if removed == inserted {
            return self.move_to(at + inserted.len());
        }
        let edit = Edit { at, removed, inserted: inserted.to_owned() };
        self.apply(edit.at, &edit.removed, &edit.inserted);
        self.redo.clear();
        // A word is undone all at once.
        let is_word = |text: &str| !text.is_empty() && text.chars().all(char::is_alphanumeric);
        let is_letter =
            edit.removed.is_empty() && inserted.chars().count() == 1 && is_word(inserted);
        match self.undo.last_mut() {
            Some(last)
                if is_letter && is_word(&last.inserted) && last.at + last.inserted.len() == at =>
            {
                last.inserted += inserted;
            }
            _ => self.undo.push(edit),
        }
    }

    /// As one edit, which can be undone. The caret keeps its line.
    pub fn replace_all(&mut self, text: &str) {
        let line = self.caret_line();
        self.replace(0..self.text.len(), text);
        self.move_to(self.line_range(line).start);
    }

    pub fn undo(&mut self) {
        if let Some(edit) = self.undo.pop() {
            self.apply(edit.at, &edit.inserted, &edit.removed);
            self.redo.push(edit);
        }
    }

    pub fn redo(&mut self) {
        if let Some(edit) = self.redo.pop() {
            self.apply(edit.at, &edit.removed, &edit.inserted);
            self.undo.push(edit);
        }
    }

    fn apply(&mut self, at: usize, removed: &str, inserted: &str) {
        let (first, last) = (self.line_at(at), self.line_at(at + removed.len()));
        let old = (!self.breakpoints.is_empty()).then(|| self.copy_lines(first, last));
        self.text.replace_range(at..at + removed.len(), inserted);
        self.find_lines();
        self.revision += 1;
        self.move_to(at + inserted.len());
        if let Some(old) = old {
            self.move_breakpoints(first, &old, &self.copy_lines(first, self.caret_line()));
        }
    }

    fn copy_lines(&self, first: u32, last: u32) -> Vec<String> {
        (first..=last).map(|number| self.line(number).to_owned()).collect()
    }

    /// The lines from `first` on were `old`, and are now `new`.
    fn move_breakpoints(&mut self, first: u32, old: &[String], new: &[String]) {
        let deadline = Some(Instant::now() + TIME_TO_COMPARE);
        let edits = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
        for (line, breakpoint) in self.breakpoints.split_off(&first) {
            let index = (line - first) as usize;
            let index = index_after(&edits, index).unwrap_or_else(|| index + new.len() - old.len());
            self.breakpoints.insert((first + index as u32).min(self.line_count()), breakpoint);
        }
    }

    fn find_lines(&mut self) {
        let (bytes, mut start) = (self.text.as_bytes(), 0);
        self.lines.clear();
        while let Some(length) =
            bytes[start..].iter().position(|byte| matches!(byte, b'\n' | b'\r'))
        {
            self.lines.push(start..start + length);
            start += length + if bytes[start + length..].starts_with(b"\r\n") { 2 } else { 1 };
        }
        self.lines.push(start..bytes.len());
        self.longest_line = self.lines.iter().map(Range::len).max().unwrap_or_default();
    }
}

/// A line that was deleted gives way to the one after it.
fn index_after(edits: &[DiffOp], index: usize) -> Option<usize> {
    let (tag, old, new) =
        edits.iter().map(DiffOp::as_tag_tuple).find(|(_, old, _)| old.contains(&index))?;
    let offset = if tag == DiffTag::Delete { 0 } else { (index - old.start).min(new.len() - 1) };
    Some(new.start + offset)
}
