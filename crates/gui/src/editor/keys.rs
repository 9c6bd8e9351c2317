//! What the editing keys do to a text.

use std::ops::Range;

use asmlab_session::Language;
use egui::{Key, Modifiers};

use super::Text;
use crate::transcript::TAB_WIDTH;

impl Text {
    /// Returns whether it was a key that moves the caret. `page` is in lines.
    pub fn navigate(&mut self, key: Key, modifiers: Modifiers, page: u32) -> bool {
        let (line, selection) = (self.caret_line(), self.selection());
        let (range, by_word) = (self.line_range(line), modifiers.ctrl || modifiers.alt);
        let collapses = !selection.is_empty() && !modifiers.shift;
        let column = self.goal_column.unwrap_or_else(|| self.column());
        let indent = range.end - self.line(line).trim_start().len();
        let target = match key {
            Key::ArrowLeft if modifiers.mac_cmd => range.start,
            Key::ArrowRight if modifiers.mac_cmd => range.end,
            Key::ArrowLeft if collapses => selection.start,
            Key::ArrowRight if collapses => selection.end,
            Key::ArrowLeft => self.offset_before(by_word),
            Key::ArrowRight => self.offset_after(by_word),
            Key::ArrowUp => self.offset_of_column(line - 1, column),
            Key::ArrowDown => self.offset_of_column(line + 1, column),
            Key::PageUp => self.offset_of_column(line.saturating_sub(page), column),
            Key::PageDown => self.offset_of_column(line + page, column),
            Key::Home if modifiers.command => 0,
            Key::End if modifiers.command => self.as_str().len(),
            Key::Home if self.caret() == indent => range.start,
            Key::Home => indent,
            Key::End => range.end,
            Key::A if modifiers.command => {
                self.select(0..self.as_str().len());
                return true;
            }
            _ => return false,
        };
        if modifiers.shift {
            self.extend_to(target)
        } else {
            self.move_to(target)
        }
        let is_vertical =
            matches!(key, Key::ArrowUp | Key::ArrowDown | Key::PageUp | Key::PageDown);
        self.goal_column = is_vertical.then_some(column);
        true
    }

    pub fn edit(&mut self, key: Key, modifiers: Modifiers) {
        let (caret, by_word) = (self.caret(), modifiers.ctrl || modifiers.alt);
        match key {
            Key::Backspace | Key::Delete if !self.selection().is_empty() => self.insert(""),
            Key::Backspace => self.replace(self.offset_before(by_word)..caret, ""),
            Key::Delete => self.replace(caret..self.offset_after(by_word), ""),
            Key::Enter => {
                let before = self.before_caret();
                self.insert(&format!("\n{}", &before[..before.len() - before.trim_start().len()]));
            }
            Key::Tab if modifiers.shift => self.change_lines(|line| {
                let spaces = line.bytes().take(TAB_WIDTH).take_while(|&byte| byte == b' ').count();
                line.strip_prefix('\t').unwrap_or(&line[spaces..]).to_owned()
            }),
            Key::Tab if self.selected().contains(['\n', '\r']) => {
                let indent = self.tab_from(0);
                self.change_lines(|line| format!("{indent}{line}"));
            }
            Key::Tab => self.insert(&self.tab_from(self.column())),
            _ => {}
        }
    }

    /// Comments the selected lines out, or back in if they all are.
    pub fn toggle_comment(&mut self, mark: char) {
        let mut lines = self.as_str()[self.selected_lines()].split(['\n', '\r']).map(str::trim);
        let are_comments = lines.all(|line| line.is_empty() || line.starts_with(mark));
        self.change_lines(|line| match are_comments {
            true => line.replacen(mark, "", 1),
            false => format!("{mark}{line}"),
        });
    }

    /// Counted from 0, with tabs expanded.
    pub fn column(&self) -> usize {
        self.before_caret().chars().fold(0, column_after)
    }

    /// It is empty if no word touches the offset.
    pub fn word_at(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.as_str().split_at(offset);
        let rest = after.trim_start_matches(Language::is_word_character);
        before.trim_end_matches(Language::is_word_character).len()..self.as_str().len() - rest.len()
    }

    /// A file that has tabs gets another.
    fn tab_from(&self, column: usize) -> String {
        match self.as_str().contains('\t') {
            true => "\t".into(),
            false => " ".repeat(column_after(column, '\t') - column),
        }
    }

    fn selected_lines(&self) -> Range<usize> {
        let Range { start, end } = self.selection();
        let last = self.line_at(end.saturating_sub(1).max(start));
        self.line_range(self.line_at(start)).start..self.line_range(last).end
    }

    /// Leaves empty lines alone.
    fn change_lines(&mut self, change: impl Fn(&str) -> String) {
        let (range, had_selection) = (self.selected_lines(), !self.selection().is_empty());
        let mut changed = String::new();
        for piece in self.as_str()[range.clone()].split_inclusive(['\n', '\r']) {
            changed += &if piece.trim().is_empty() { piece.to_owned() } else { change(piece) };
        }
        self.replace(range.clone(), &changed);
        if had_selection {
            self.select(range.start..range.start + changed.len());
        }
    }

    fn offset_of_column(&self, line: u32, goal: usize) -> usize {
        let (range, mut column) = (self.line_range(line), 0);
        let found = self.line(line).find(|character| {
            column = column_after(column, character);
            column > goal
        });
        found.map_or(range.end, |offset| range.start + offset)
    }

    fn offset_before(&self, by_word: bool) -> usize {
        let (line, before) = (self.caret_line(), self.before_caret());
        let Some(last) = before.chars().next_back() else {
            return if line == 1 { 0 } else { self.line_range(line - 1).end };
        };
        let word = before.trim_end().trim_end_matches(Language::is_word_character);
        self.caret() - last.len_utf8().max(if by_word { before.len() - word.len() } else { 0 })
    }

    fn offset_after(&self, by_word: bool) -> usize {
        let line = self.caret_line();
        let after = &self.as_str()[self.caret()..self.line_range(line).end];
        let Some(first) = after.chars().next() else {
            return self.line_range(line + 1).start.max(self.caret());
        };
        let rest = after.trim_start().trim_start_matches(Language::is_word_character);
        self.caret() + first.len_utf8().max(if by_word { after.len() - rest.len() } else { 0 })
    }
}

fn column_after(column: usize, character: char) -> usize {
    if character == '\t' { (column + 1).next_multiple_of(TAB_WIDTH) } else { column + 1 }
}
