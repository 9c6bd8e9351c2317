//! Each pane draws into whatever space it is given, and knows nothing of the others.

mod breakpoints;
pub mod console;
mod devices;
mod dialog;
mod disassembly;
pub mod display;
mod keys;
pub mod machine;
mod memory;
mod problems;
mod registers;
pub mod search;
mod source;
mod stack;
pub mod start;
pub mod status;
mod tests;
pub mod timeline;
pub mod toolbar;
pub mod value;
mod variables;
mod watches;

use asmlab_session::counted;
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Color32, Frame, Layout, Margin, Rect, Response, RichText, Role, ScrollArea, Sense,
    TextFormat, TextStyle, Ui, UiBuilder, WidgetInfo, WidgetText, pos2, vec2,
};

use self::value::Inspector;
use crate::command::Request;
use crate::dock::{Contents, Pane};
use crate::document::Document;
use crate::link::Link;
use crate::store::Settings;
use crate::theme::{MONO, Palette, ROW_HEIGHT};

/// What the panes remember about the program that is open.
#[derive(Default)]
pub struct Panes {
    pub source: source::SourcePane,
    pub console: console::ConsolePane,
    pub dialog: dialog::DialogBox,
    pub display: display::DisplayPane,
    pub memory: memory::MemoryPane,
    pub watches: watches::WatchesPane,
    pub tests: tests::TestsPane,
    pub disassembly: disassembly::DisassemblyPane,
    breakpoints: breakpoints::BreakpointsPane,
    editing: Option<value::Editing>,
    /// Its first control is to have the keyboard.
    pub to_focus: Option<Pane>,
}

/// All that the panes need for one frame.
pub struct Desk<'a> {
    pub panes: &'a mut Panes,
    pub document: &'a mut Document,
    pub link: &'a mut Link,
    pub settings: &'a mut Settings,
    pub requests: &'a mut Vec<Request>,
    pub palette: &'static Palette,
}

impl Contents for Desk<'_> {
    fn show(&mut self, ui: &mut Ui, pane: Pane) {
        let Desk { panes, document, link, settings, requests, .. } = self;
        // A dialog that has just closed holds the keyboard for one more frame.
        if panes.to_focus == Some(pane) && ui.memory(|memory| memory.top_modal_layer().is_some()) {
            ui.ctx().request_repaint();
        } else if panes.to_focus.take_if(|wanted| *wanted == pane).is_some() {
            ui.memory_mut(|memory| {
                memory.focused().into_iter().for_each(|id| memory.surrender_focus(id));
                memory.move_focus(egui::FocusDirection::Next);
            });
        }
        match pane {
            Pane::Source => return panes.source.show(ui, document, settings.shows_heat, requests),
            Pane::Problems => return problems::show(ui, document, requests),
            Pane::Tests => return panes.tests.show(ui, document, requests),
            Pane::Breakpoints => return panes.breakpoints.show(ui, document, requests),
            _ => {}
        }
        let Some(run) = &mut document.run else {
            return show_hint(
                ui,
                ui.max_rect(),
                "There will be something here once the program builds.",
            );
        };
        let (radix, editing) = (&mut settings.radix, &mut panes.editing);
        let inspector = &mut Inspector { run, radix, editing, requests };
        match pane {
            Pane::Console => panes.console.show(ui, inspector.run),
            Pane::Display => {
                inspector.requests.extend(link.show(ui, &mut panes.display, inspector.run))
            }
            Pane::Registers => registers::show(ui, inspector),
            Pane::Variables => variables::show(ui, inspector),
            Pane::Memory => panes.memory.show(ui, inspector),
            Pane::Stack => stack::show(ui, inspector),
            Pane::Watches => panes.watches.show(ui, inspector),
            Pane::Disassembly => panes.disassembly.show(ui, inspector.run),
            _ => devices::show(ui, inspector.run),
        }
    }

    fn title(&self, pane: Pane) -> WidgetText {
        let severities = self.document.problems().map(|problem| problem.diagnostic.severity);
        let severities: Vec<_> =
            if pane == Pane::Problems { severities.collect() } else { Vec::new() };
        match severities.iter().min_by_key(|&&own| own != asmlab_session::Severity::Error) {
            Some(&worst) => RichText::new(format!("Problems ({})", severities.len()))
                .color(self.palette.severity(worst))
                .into(),
            None => pane.name().into(),
        }
    }
}

/// Says why a pane is empty.
fn show_hint(ui: &mut Ui, room: Rect, text: &str) {
    let centred = Layout::centered_and_justified(egui::Direction::TopDown);
    let mut ui = ui.new_child(UiBuilder::new().max_rect(room.shrink(16.0)).layout(centred));
    ui.add(egui::Label::new(RichText::new(text).weak()).selectable(false));
}

/// The rest of a pane, with margins, scrolling if need be.
fn scrolling(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(Margin::symmetric(10, 4)).show(ui, add);
    });
}

/// A row to paint on, and what a screen reader says of it.
fn allocate_row(ui: &mut Ui, spoken: &str) -> Response {
    let response = ui.allocate_response(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, spoken));
    response
}

/// Whether Enter has just been pressed in a text field.
pub fn is_entered(ui: &Ui, field: &Response) -> bool {
    field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

/// What a message quotes in backticks is set as code.
pub fn prose(ui: &Ui, text: &str, colour: Color32) -> LayoutJob {
    let words = TextFormat::simple(TextStyle::Body.resolve(ui.style()), colour);
    let code = TextFormat::simple(MONO, Palette::of(ui).code);
    let mut job = LayoutJob::default();
    for (piece, format) in text.split('`').zip([words, code].iter().cycle()) {
        job.append(piece, 0.0, TextFormat { valign: Align::Center, ..format.clone() });
    }
    job
}

/// One line of fixed-width text, in pieces of different colours.
#[derive(Default)]
struct TextRow(LayoutJob);

impl TextRow {
    fn of(text: &str, colour: Color32) -> TextRow {
        TextRow::default().and(text, colour)
    }

    fn and(mut self, text: &str, colour: Color32) -> TextRow {
        self.0.append(text, 0.0, TextFormat::simple(MONO, colour));
        self
    }

    /// Paints as much as fits in `row` from `left`, and says where the text ends.
    fn paint(mut self, ui: &Ui, row: Rect, left: f32) -> f32 {
        self.0.wrap = TextWrapping::truncate_at_width(row.right() - left);
        let galley = ui.painter().layout_job(self.0);
        let size = galley.size();
        if size.x <= row.right() - left + 1.0 {
            ui.painter().galley(pos2(left, row.center().y - size.y / 2.0), galley, Color32::WHITE);
        }
        left + size.x
    }
}

/// The low `bits` of `value`, as two's complement.
fn signed(value: u32, bits: u32) -> i32 {
    ((value << (32 - bits)) as i32) >> (32 - bits)
}

/// `1 step`, `12,345 steps`.
pub fn count(number: u64, noun: &str) -> String {
    counted(grouped(number), noun)
}

fn grouped(number: u64) -> String {
    let mut digits = number.to_string();
    for index in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(index, ',');
    }
    digits
}
