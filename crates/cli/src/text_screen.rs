//! A program's text screen, shown at the terminal.

use std::collections::VecDeque;
use std::env;
use std::fmt::Write as _;
use std::io;
use std::time::{Duration, Instant};

use asmlab_session::{Session, TextCell, TextScreen};

use crate::screenshot::point_to_window;
use crate::stdout::draw;

const FRAME: Duration = Duration::from_millis(20);
const MOST_SCROLLBACK_ROWS: usize = 100_000;
const GREY: u32 = 0xaa_aaaa;

/// Changes to the terminal's spare screen, where long lines do not wrap.
const ENTER: &str = "\x1b[?1049h\x1b[?7l";
const LEAVE: &str = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";
const RESET_COLOURS: &str = "\x1b[0m";
const CLEAR: &str = "\x1b[0m\x1b[2J";
const HIDE_CURSOR: &str = "\x1b[?25l";
const SHOW_CURSOR: &str = "\x1b[?25h";
const BELL: u8 = 0x07;

/// Columns, and then rows.
type Pair = [usize; 2];

/// Takes the place of the console's stream once the program uses its screen as a screen.
#[derive(Default)]
pub struct ScreenView {
    has_drawn: bool,
    /// While the terminal is ours.
    shown: Option<Shown>,
    scrollback: VecDeque<String>,
}

struct Shown {
    screen: TextScreen,
    terminal: Pair,
    /// The first cell that is in view.
    corner: Pair,
    at: Instant,
    micros: u64,
}

impl ScreenView {
    /// Whether to call [`ScreenView::show`] rather than print the stream.
    pub fn is_wanted(&mut self, session: &mut Session) -> bool {
        if session.video_mode().is_none() || env::var_os("TERM").is_some_and(|name| name == "dumb")
        {
            return false;
        }
        self.has_drawn = self.has_drawn || session.has_drawn();
        let scrolled = session.take_scrollback();
        if self.has_drawn && session.shows_text() {
            self.scrollback.extend(scrolled);
            self.scrollback.drain(..self.scrollback.len().saturating_sub(MOST_SCROLLBACK_ROWS));
            return true;
        }
        if self.leave() {
            point_to_window();
        }
        false
    }

    pub fn show(&mut self, session: &mut Session) -> io::Result<()> {
        let micros = session.micros();
        // The machine's time counts too, so that the screen is right before a long sleep.
        let is_recent = |shown: &Shown| {
            shown.at.elapsed().max(Duration::from_micros(micros - shown.micros)) < FRAME
        };
        if self.shown.as_ref().is_some_and(is_recent) {
            return Ok(());
        }
        let Some(screen) = session.text_screen() else { return Ok(()) };
        let mut text = String::from(if self.shown.is_none() { ENTER } else { "" });
        let terminal = terminal_size();
        let before = self.shown.as_ref();
        let before =
            before.filter(|old| (old.terminal, size(&old.screen)) == (terminal, size(&screen)));
        let corner = choose_corner(&screen, terminal, before);
        let now = Shown { screen, terminal, corner, at: Instant::now(), micros };
        now.draw(before, &mut text);
        if session.take_output().contains(&BELL) {
            text.push(BELL.into());
        }
        self.shown = Some(now);
        draw(&text)
    }

    /// Gives the terminal back, and leaves on it what scrolled away and then the last screen.
    pub fn finish(&mut self, session: &Session) -> io::Result<()> {
        let screen = if self.leave() { session.text_screen() } else { None };
        let mut text = String::new();
        self.scrollback.drain(..).for_each(|row| _ = writeln!(text, "{}", row.trim_end()));
        text.extend(screen.map(|screen| listing(&screen, terminal_size()[0])));
        draw(&text)
    }

    /// Whether the terminal was ours.
    fn leave(&mut self) -> bool {
        // This fails only if the terminal has gone.
        self.shown.take().inspect(|_| _ = draw(LEAVE)).is_some()
    }
}

impl Drop for ScreenView {
    fn drop(&mut self) {
        self.leave();
    }
}

impl Shown {
    /// Draws what differs from `before`.
    fn draw(&self, before: Option<&Shown>, text: &mut String) {
        let Shown { screen, terminal, corner, .. } = self;
        let [width, height] = room(screen, *terminal);
        if before.is_some_and(|old| old.screen == *screen && old.corner == *corner) {
            return;
        }
        *text += HIDE_CURSOR;
        if before.is_none() {
            *text += CLEAR;
            if [width, height] != size(screen) {
                let [columns, rows] = size(screen);
                let note =
                    format!("Only part of the screen fits. Make the terminal {columns} by {rows}.");
                move_to([0, terminal[1] - 1], text);
                text.extend(note.chars().take(terminal[0]));
            }
        }
        let mut pen = Pen::default();
        let mut next = None;
        for place in (0..height).flat_map(|row| (0..width).map(move |column| [column, row])) {
            if before.is_none_or(|old| old.cell(place) != self.cell(place)) {
                if next != Some(place) {
                    move_to(place, text);
                }
                pen.write(self.cell(place), text);
                next = Some([place[0] + 1, place[1]]);
            }
        }
        *text += RESET_COLOURS;
        if let Some((column, row)) = screen.cursor
            && let Some(column) = column.checked_sub(corner[0]).filter(|&column| column < width)
            && let Some(row) = row.checked_sub(corner[1]).filter(|&row| row < height)
        {
            move_to([column, row], text);
            *text += SHOW_CURSOR;
        }
    }

    /// By its place on the terminal.
    fn cell(&self, [column, row]: Pair) -> &TextCell {
        &self.screen.cells[(self.corner[1] + row) * self.screen.columns + self.corner[0] + column]
    }
}

/// A terminal that is too small stays where it is for as long as it shows some of what changes.
/// Otherwise it goes to the first change, and a cursor that moves counts for most.
fn choose_corner(screen: &TextScreen, terminal: Pair, before: Option<&Shown>) -> Pair {
    let (whole, room) = (size(screen), room(screen, terminal));
    let corner = before.map_or([0, 0], |old| old.corner);
    let is_new = |index: &usize| match before {
        Some(old) => old.screen.cells[*index] != screen.cells[*index],
        None => screen.cells[*index].character != ' ',
    };
    let has_moved = |&cursor: &(usize, usize)| {
        before.map_or(Some((0, 0)), |old| old.screen.cursor) != Some(cursor)
    };
    let changes: Vec<Pair> = match screen.cursor.filter(has_moved) {
        Some((column, row)) => vec![[column, row]],
        None => {
            let indices = (0..screen.cells.len()).filter(is_new);
            indices.map(|index| [index % screen.columns, index / screen.columns]).collect()
        }
    };
    let fits = |place: &Pair, axis: usize| {
        (corner[axis]..corner[axis] + room[axis]).contains(&place[axis])
    };
    match changes.first() {
        Some(first) if !changes.iter().any(|place| fits(place, 0) && fits(place, 1)) => {
            [0, 1].map(|axis| match fits(first, axis) {
                true => corner[axis],
                false => first[axis].saturating_sub(room[axis] / 2).min(whole[axis] - room[axis]),
            })
        }
        _ => corner,
    }
}

/// How much of the screen fits. If that is not all, the last line is kept for a note.
fn room(screen: &TextScreen, [width, height]: Pair) -> Pair {
    let [columns, rows] = size(screen);
    let fits = columns <= width && rows <= height;
    [columns.min(width), if fits { rows } else { rows.min(height - 1) }]
}

fn size(screen: &TextScreen) -> Pair {
    [screen.columns, screen.rows().len()]
}

/// The screen down to the last row that shows anything. Rows of plain text take the terminal's
/// own colours.
fn listing(screen: &TextScreen, width: usize) -> String {
    let is_blank = |cell: &TextCell| cell.character == ' ' && cell.background == 0;
    let is_plain =
        |cell: &TextCell| is_blank(cell) || (cell.foreground, cell.background) == (GREY, 0);
    let count = screen.rows().rposition(|row| !row.iter().all(is_blank)).map_or(0, |last| last + 1);
    let mut text = String::new();
    for row in screen.rows().take(count) {
        let end = row.iter().rposition(|cell| !is_blank(cell)).map_or(0, |last| last + 1);
        if row.iter().all(is_plain) {
            text.extend(row[..end].iter().map(|cell| cell.character));
        } else {
            let mut pen = Pen::default();
            row.iter().take(width.max(end)).for_each(|cell| pen.write(cell, &mut text));
            text += RESET_COLOURS;
        }
        text.push('\n');
    }
    text
}

/// Writes cells, and sets colours only where they change.
#[derive(Default)]
struct Pen(Option<(u32, u32, bool)>);

impl Pen {
    fn write(&mut self, cell: &TextCell, text: &mut String) {
        let look = Some((cell.foreground, cell.background, cell.blinks));
        if std::mem::replace(&mut self.0, look) != look {
            let blink = if cell.blinks { ";5" } else { "" };
            let [foreground, background] = [cell.foreground, cell.background].map(colour);
            _ = write!(text, "\x1b[0;38;{foreground};48;{background}{blink}m");
        }
        text.push(cell.character);
    }
}

/// Exactly if the terminal says that it can, or else the nearest in its cube of 216.
fn colour(colour: u32) -> String {
    let [_, red, green, blue] = colour.to_be_bytes();
    if env::var_os("COLORTERM").is_some_and(|kind| kind == "truecolor" || kind == "24bit") {
        return format!("2;{red};{green};{blue}");
    }
    let step = |level: u8| if level < 48 { 0 } else { (level.max(75) - 35) / 40 };
    format!("5;{}", 16 + 36 * step(red) + 6 * step(green) + step(blue))
}

fn move_to([column, row]: Pair, text: &mut String) {
    _ = write!(text, "\x1b[{};{}H", row + 1, column + 1);
}

/// One that does not say is taken to be large enough.
fn terminal_size() -> Pair {
    let size = terminal_size::terminal_size_of(io::stdout());
    size.map_or([256, 256], |(width, height)| [width.0.into(), height.0.into()])
}
