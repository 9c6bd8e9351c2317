//! The latest lines that a program printed, as a teletype would leave them. Of ANSI's escape
//! sequences, those that erase are obeyed and the rest are dropped.

use std::collections::VecDeque;

const MOST_LINES: usize = 5000;
const LONGEST_LINE: usize = 1024;
pub const TAB_WIDTH: usize = 8;

#[derive(Default)]
pub struct Transcript {
    finished: VecDeque<Vec<char>>,
    last: Vec<char>,
    column: usize,
    escape: Escape,
}

#[derive(Clone, Copy, Default)]
enum Escape {
    #[default]
    None,
    Begun,
    /// After `ESC [`, with the number read so far.
    Control(u32),
}

impl Transcript {
    pub fn finished_lines(&self) -> impl Iterator<Item = &[char]> {
        self.finished.iter().map(Vec::as_slice)
    }

    /// The line that the cursor is on.
    pub fn last_line(&self) -> &[char] {
        &self.last
    }

    pub fn column(&self) -> usize {
        self.column
    }

    pub fn print(&mut self, text: &str) {
        for character in text.chars() {
            match (std::mem::take(&mut self.escape), character) {
                (_, '\x1b') => self.escape = Escape::Begun,
                (_, '\n') => self.new_line(),
                (_, '\r') => self.column = 0,
                (_, '\x08') => self.column = self.column.saturating_sub(1),
                (_, '\t') => self.column = (self.column + 1).next_multiple_of(TAB_WIDTH),
                (_, control) if control.is_control() => {}
                (Escape::Begun, '[') => self.escape = Escape::Control(0),
                (Escape::Control(number), _) => self.continue_control(number, character),
                _ => self.put(character),
            }
            if self.column > LONGEST_LINE {
                self.new_line();
            }
        }
    }

    fn continue_control(&mut self, number: u32, character: char) {
        match (number, character) {
            (_, '0'..='9') => {
                let digit = character as u32 - '0' as u32;
                self.escape = Escape::Control(number.saturating_mul(10).saturating_add(digit));
            }
            (_, ' '..='?') => self.escape = Escape::Control(0),
            (2, 'J') => *self = Transcript::default(),
            (0, 'K') => self.last.truncate(self.column),
            (2, 'K') => self.last.clear(),
            _ => {}
        }
    }

    fn put(&mut self, character: char) {
        if self.last.len() <= self.column {
            self.last.resize(self.column + 1, ' ');
        }
        self.last[self.column] = character;
        self.column += 1;
    }

    fn new_line(&mut self) {
        if self.finished.len() == MOST_LINES {
            self.finished.pop_front();
        }
        self.finished.push_back(std::mem::take(&mut self.last));
        self.column = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Prints a character at a time, since output may be cut anywhere.
    fn shown(text: &str) -> Vec<String> {
        let mut transcript = Transcript::default();
        text.chars().for_each(|character| transcript.print(&character.to_string()));
        let lines = transcript.finished_lines().chain([transcript.last_line()]);
        lines.map(String::from_iter).collect()
    }

    #[test]
    fn line_ends_in_either_order_make_one_line() {
        assert_eq!(shown("a\r\nb\n\rc\nd"), ["a", "b", "c", "d"]);
    }

    #[test]
    fn the_cursor_moves_as_on_a_teletype() {
        assert_eq!(shown("10%\r99"), ["99%"]);
        assert_eq!(shown("\x08ab\x08 \x08c\x07\0"), ["ac"]);
        assert_eq!(shown("a\tb"), ["a       b"]);
    }

    #[test]
    fn escape_sequences_erase_or_vanish() {
        assert_eq!(shown("\x1b[1;31mred\x1b[0m\x1b[?25l!"), ["red!"]);
        assert_eq!(shown("old\nboard\x1b[2J\x1b[H\x1b[3Jnew"), ["new"]);
        assert_eq!(shown("long\rab\x1b[K"), ["ab"]);
        assert_eq!(shown("\x1b[99999999999999\nnext"), ["", "next"]);
    }

    #[test]
    fn scrollback_is_bounded() {
        assert_eq!(shown(&"x\n".repeat(2 * MOST_LINES)).len(), MOST_LINES + 1);
        let lines = shown(&"x\t".repeat(LONGEST_LINE));
        assert!(lines.len() > 1 && lines.iter().all(|line| line.len() <= LONGEST_LINE + 1));
    }
}
