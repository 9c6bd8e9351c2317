//! Each pane draws into whatever space it is given, and knows nothing of the others.

pub mod console;
pub mod display;
mod keys;
pub mod memory;
pub mod problems;
pub mod registers;
pub mod source;
pub mod status;
pub mod toolbar;
pub mod welcome;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Color32, Rect, Response, Role, Sense, TextFormat, Ui, WidgetInfo, pos2, vec2};

use crate::theme::{MONO, ROW_HEIGHT};

/// One line of fixed-width text, in pieces of different colours.
#[derive(Default)]
struct TextRow(LayoutJob);

impl TextRow {
    fn push(&mut self, text: &str, colour: Color32) {
        self.push_on(text, colour, Color32::TRANSPARENT);
    }

    fn push_on(&mut self, text: &str, colour: Color32, background: Color32) {
        self.0.append(text, 0.0, TextFormat { background, ..TextFormat::simple(MONO, colour) });
    }

    /// Paints from `left`, level with `row`, and says where the text ends.
    fn paint(self, ui: &Ui, row: Rect, left: f32) -> f32 {
        let galley = ui.painter().layout_job(self.0);
        let size = galley.size();
        ui.painter().galley(pos2(left, row.center().y - size.y / 2.0), galley, Color32::WHITE);
        left + size.x
    }

    /// `spoken` is for screen readers, which cannot see columns or colours.
    fn show(mut self, ui: &mut Ui, spoken: &str) -> Response {
        let size = vec2(ui.available_width(), ROW_HEIGHT);
        let (row, response) = ui.allocate_exact_size(size, Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, spoken));
        self.0.wrap = TextWrapping::truncate_at_width(row.width());
        self.paint(ui, row, row.left());
        response
    }
}

/// The low `bits` of `value`, as two's complement.
fn signed(value: u32, bits: u32) -> i32 {
    ((value << (32 - bits)) as i32) >> (32 - bits)
}

/// `1 step`, `12,345 steps`.
fn count(number: u64, noun: &str) -> String {
    let mut digits = number.to_string();
    for index in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(index, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_in_thousands() {
        let counts = [1, 999, 1000, 123_456_789].map(|number| count(number, "step"));
        assert_eq!(counts, ["1 step", "999 steps", "1,000 steps", "123,456,789 steps"]);
    }
}
