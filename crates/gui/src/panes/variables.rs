//! Each label on data, and the first of its values.

use asmlab_session::{Variable, Width};
use egui::{Frame, Margin, ScrollArea, Ui};

use super::value::{Cell, Inspector, Radix};
use super::{TextRow, allocate_row, grouped, show_hint};
use crate::theme::{self, Palette, ROW_HEIGHT};

const MOST_SHOWN: u32 = 64;
const LONGEST_NAME: usize = 18;
/// Kept at the end of a row, to say how many values there are.
const COUNT_WIDTH: f32 = 112.0;

pub fn show(ui: &mut Ui, inspector: &mut Inspector) {
    let variables = inspector.run.variables.clone();
    if variables.is_empty() {
        return show_hint(
            ui,
            ui.max_rect(),
            "Labels on data will be listed here, with their values.",
        );
    }
    let name_width =
        variables.iter().map(|own| own.name.len()).max().unwrap_or(0).min(LONGEST_NAME);
    Frame::new().inner_margin(Margin { left: 10, top: 4, ..Margin::ZERO }).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            variables.len(),
            |ui, rows| {
                variables[rows]
                    .iter()
                    .for_each(|own| show_variable(ui, inspector, own, name_width));
            },
        );
    });
}

fn show_variable(ui: &mut Ui, inspector: &mut Inspector, variable: &Variable, name_width: usize) {
    let (palette, space, radix) = (Palette::of(ui), theme::character_width(ui), *inspector.radix);
    let (unit, bytes) =
        (inspector.run.session.address_unit(), variable.place.element_bytes.clamp(1, 4));
    let stride = (bytes / unit.bytes()).max(1);
    let count = (variable.length / stride).max(1);
    let cell =
        |index| Cell::of_memory(inspector.run, variable.place.address + index * stride, bytes);
    let cells: Vec<Cell> = (0..count.min(MOST_SHOWN)).map(cell).collect();
    let is_narrow = bytes == unit.bytes() || unit == Width::W16;
    let string = as_string(&cells).filter(|_| is_narrow && radix == Radix::Signed);
    let texts: Vec<String> =
        string.map_or_else(|| cells.iter().map(|own| own.text(radix)).collect(), |own| vec![own]);

    let note = cells.iter().map(Cell::note).max().unwrap_or_default();
    let response = allocate_row(ui, &format!("{} = {}{note}", variable.name, texts.join(" ")));
    let row = response.rect;
    let mut left = row.left() + (name_width + 2) as f32 * space;
    TextRow::of(&variable.name, palette.label).paint(ui, row.with_max_x(left - space), row.left());
    for (index, (cell, text)) in cells.iter().zip(&texts).enumerate() {
        let room = ((row.right() - COUNT_WIDTH - left) / space).max(0.0) as usize;
        if index > 0 && text.len() > room {
            TextRow::of(&format!("… of {}", grouped(count.into())), palette.faint)
                .paint(ui, row, left);
            break;
        }
        let shown =
            if text.len() > room + 8 { format!("{}…", &text[..room + 7]) } else { text.clone() };
        left = inspector.show(ui, row, left, cell, &shown) + 1.5 * space;
    }
}

/// Quoted, if the values up to the first zero read as text.
fn as_string(cells: &[Cell]) -> Option<String> {
    let values = cells.iter().map_while(|cell| cell.value.filter(|&value| value != 0));
    let is_text = |own: &char| matches!(own, ' '..='~' | '\n' | '\r' | '\t');
    let text: String =
        values.map(|value| char::from_u32(value).filter(is_text)).collect::<Option<_>>()?;
    let is_wordy = text.len() >= 3 && text.contains(char::is_alphabetic);
    (is_wordy || !text.is_empty() && text.len() + 1 == cells.len()).then(|| format!("{text:?}"))
}
