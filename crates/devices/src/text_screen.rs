//! A screen of characters, as it stands when someone looks.

use asmlab_machine::Device;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextScreen {
    /// At least 1.
    pub columns: usize,
    /// Row by row from the top.
    pub cells: Vec<TextCell>,
    /// Its column and row, unless it is hidden.
    pub cursor: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextCell {
    /// Never a control character.
    pub character: char,
    /// As the program wrote it. The rest of the fields are what it means.
    pub attribute: u8,
    /// As 0xRRGGBB.
    pub foreground: u32,
    pub background: u32,
    pub blinks: bool,
}

impl TextScreen {
    pub fn rows(&self) -> std::slice::Chunks<'_, TextCell> {
        self.cells.chunks(self.columns)
    }

    /// Each is as wide as the screen.
    pub fn lines(&self) -> Vec<String> {
        self.rows().map(|row| row.iter().map(|cell| cell.character).collect()).collect()
    }
}

/// Rows that printing has pushed off the top of the screen. None are kept until someone has asked.
#[derive(Clone, Debug, Default)]
pub struct Scrollback(Option<Vec<String>>);

impl Device for Scrollback {}

impl Scrollback {
    pub fn is_kept(&self) -> bool {
        self.0.is_some()
    }

    pub fn push(&mut self, row: String) {
        if let Some(rows) = &mut self.0 {
            rows.push(row);
        }
    }

    pub fn take(&mut self) -> Vec<String> {
        self.0.replace(Vec::new()).unwrap_or_default()
    }
}
