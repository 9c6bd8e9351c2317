//! Writes on the screen as a teletype does.

use std::collections::BTreeSet;

use asmlab_devices::Scrollback;
use asmlab_machine::Bus;

use super::{CELL_COUNT, COLUMNS, PLAIN, Teletype, note_printed, put};
use crate::vga::font::CHARACTERS;
use crate::video::page::{Area, Ink, Page, Place};

/// Pixels are slow to move, so among them a call scrolls once, at its end, and then draws only
/// what is still to be seen.
pub struct Pen<'a> {
    pub bus: &'a mut Bus,
    pub page: &'a Page,
    pub place: Place,
    pub ink: Ink,
    rows_to_scroll: u32,
    undrawn: Vec<Character>,
}

struct Character {
    place: Place,
    /// How many rows were waiting to scroll when it was written.
    rows_before: u32,
    code: u8,
    ink: Ink,
}

impl<'a> Pen<'a> {
    #[inline]
    pub fn at_cursor(bus: &'a mut Bus, page: &'a Page) -> Pen<'a> {
        let ink = Ink { colour: PLAIN, sets_attribute: false };
        Pen { place: page.cursor(bus), bus, page, ink, rows_to_scroll: 0, undrawn: Vec::new() }
    }

    #[inline]
    pub fn leave_cursor(&mut self) {
        self.catch_up();
        self.page.set_cursor(self.bus, self.place);
    }

    /// As in DOSBox, text wraps only on leaving the last column, and scrolls only from the row just
    /// below the screen. Games put the cursor further out than that, and rely on it.
    pub fn write(&mut self, code: u8) {
        let [column, row] = self.place;
        self.place = match code {
            0x07 => return,
            0x08 => [column.saturating_sub(1), row],
            b'\r' => [0, row],
            b'\n' => [column, row.wrapping_add(1)],
            _ => {
                self.put(code);
                match column.wrapping_add(1) {
                    next if next == self.page.columns => [0, row.wrapping_add(1)],
                    next => [next, row],
                }
            }
        };
        if self.place[1] == self.page.last_row.wrapping_add(1) {
            self.place[1] = self.page.last_row;
            self.scroll();
        }
    }

    /// Writes at once what it can of the ordinary characters that `bytes` starts with, and says
    /// how many.
    pub fn write_words(&mut self, bytes: &[u8]) -> usize {
        let Pen { bus, page, place, .. } = self;
        let room = (page.columns - 1).saturating_sub(place[0]);
        let codes =
            &bytes[..bytes.iter().take(room.into()).take_while(|&&own| own >= b' ').count()];
        if codes.is_empty()
            || place[1] > page.last_row
            || page.put_row(bus, *place, codes).is_none()
        {
            return 0;
        }
        note_printed(bus, page, *place, codes.iter().copied());
        place[0] += codes.len() as u8;
        codes.len()
    }

    pub fn erase(&mut self, area: Area, attribute: u8) {
        self.catch_up();
        self.page.clear(self.bus, area, attribute);
    }

    #[inline]
    fn put(&mut self, code: u8) {
        let Pen { place, ink, rows_to_scroll, .. } = *self;
        // What is below the screen does not scroll onto it.
        if self.page.is_text() || place[1] > self.page.last_row {
            put(self.bus, self.page, place, 1, code, ink);
        } else {
            self.undrawn.push(Character { place, rows_before: rows_to_scroll, code, ink });
        }
    }

    fn catch_up(&mut self) {
        let rows = std::mem::take(&mut self.rows_to_scroll);
        if rows > 0 {
            self.page.scroll(self.bus, self.page.whole(), rows as i32, 0);
        }
        let mut covered = BTreeSet::new();
        let mut shown = Vec::new();
        for Character { place: [column, row], rows_before, code, ink } in
            self.undrawn.drain(..).rev()
        {
            let Some(row) = u32::from(row).checked_sub(rows - rows_before) else { continue };
            let place = [column, row as u8];
            if !covered.contains(&place) {
                covered.extend((!self.page.is_exclusive(ink.colour)).then_some(place));
                shown.push((place, code, ink));
            }
        }
        for (place, code, ink) in shown.into_iter().rev() {
            put(self.bus, self.page, place, 1, code, ink);
        }
    }

    fn scroll(&mut self) {
        let Pen { bus, page, place, .. } = self;
        if !page.is_text() {
            self.rows_to_scroll += 1;
            return;
        }
        let [_, attribute] = page.cell(bus, *place);
        if bus.devices.get::<Scrollback>().is_kept() {
            let codes = (0..page.columns).map(|column| page.cell(bus, [column, 0])[0]);
            let row = codes.map(|code| CHARACTERS[usize::from(code)]).collect();
            bus.devices.get_mut::<Scrollback>().push(row);
        }
        page.scroll(bus, page.whole(), 1, attribute);
        let printed = &mut bus.devices.get_mut::<Teletype>().printed;
        printed.copy_within(COLUMNS.., 0);
        printed[CELL_COUNT - COLUMNS..].fill(b' ');
    }
}
