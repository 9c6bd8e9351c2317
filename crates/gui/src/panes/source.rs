//! The program's text, with the current line, breakpoints and problems. Only the rows in view are
//! laid out.

use asmlab_session::{Diagnostic, FileId, Location, Session, Severity, SourceFile};
use egui::text::LayoutJob;
use egui::{
    Align2, Color32, CursorIcon, EventFilter, FontId, Frame, Id, Key, Modifiers, Rect, RichText,
    Role, ScrollArea, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2,
};

use super::TextRow;
use crate::document::{Document, file_name};
use crate::run::Run;
use crate::theme::{self, MONO, Palette, ROW_HEIGHT};
use crate::transcript::TAB_WIDTH;

/// Bytes of a line beyond this are not shown.
const LONGEST_LINE: usize = 1000;
/// Lines kept in view on either side of the one revealed.
const CONTEXT_LINES: f32 = 2.0;
/// Room on either side of the line numbers, for the breakpoint and for the arrow.
const MARK_WIDTH: f32 = 22.0;

#[derive(Default)]
pub struct SourcePane {
    file: FileId,
    /// The line that the arrow keys move and F9 acts on.
    selected: u32,
    scroll_to_selected: bool,
    scroll_offset: f32,
}

impl SourcePane {
    /// Selects a line and brings it into view.
    pub fn reveal(&mut self, location: Location) {
        (self.file, self.selected) = (location.file, location.line);
        self.scroll_to_selected = true;
    }

    pub fn show(&mut self, ui: &mut Ui, document: &mut Document) {
        if let Some((file, line)) = document.run.as_ref().and_then(Run::system_line) {
            return show_system(ui, file, line);
        }
        let sources = document.build.sources.clone();
        let Some(file) = sources.files().get(self.file.0 as usize).or(sources.files().first())
        else {
            if let Some(run) = &document.run {
                show_next_instruction(ui, &run.session);
            }
            return;
        };
        self.file = file.id;
        self.show_tabs(ui, sources.files());
        let file = sources.file(self.file);
        self.take_keys(ui, file, document);
        if let Some(line) = self.show_lines(ui, file, document) {
            document.toggle_breakpoint(Location { file: file.id, line });
            ui.ctx().request_repaint();
        }
    }

    fn show_tabs(&mut self, ui: &mut Ui, files: &[SourceFile]) {
        theme::bar(ui).show(ui, |ui| {
            ui.take_available_width();
            ui.spacing_mut().interact_size.y = 21.0;
            ui.horizontal_wrapped(|ui| {
                for file in files {
                    let tab = ui.selectable_label(file.id == self.file, file_name(&file.path));
                    if tab.on_hover_text(file.path.to_string_lossy()).clicked() {
                        self.file = file.id;
                    }
                }
            });
        });
    }

    fn take_keys(&mut self, ui: &Ui, file: &SourceFile, document: &mut Document) {
        let area = ui.available_rect_before_wrap();
        let response = ui.interact(area, focus_id(), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Document, true, "Source"));
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let mut line = i64::from(self.selected);
        if response.has_focus() {
            let arrows = EventFilter { vertical_arrows: true, ..EventFilter::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
            let (page, all) = ((area.height() / ROW_HEIGHT) as i64, i64::from(file.line_count()));
            let keys = [
                (Key::ArrowUp, Key::ArrowDown, 1),
                (Key::PageUp, Key::PageDown, page),
                (Key::Home, Key::End, all),
            ];
            for (up, down, distance) in keys {
                line += distance * (i64::from(pressed(down)) - i64::from(pressed(up)));
            }
        }
        self.scroll_to_selected |= line != i64::from(self.selected);
        self.selected = line.clamp(1, file.line_count().into()) as u32;
        if pressed(Key::F9) {
            document.toggle_breakpoint(Location { file: file.id, line: self.selected });
        }
    }

    /// Returns the line whose gutter was clicked.
    fn show_lines(&mut self, ui: &mut Ui, file: &SourceFile, document: &Document) -> Option<u32> {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = ScrollArea::both().id_salt(&file.path).auto_shrink(false);
        if std::mem::take(&mut self.scroll_to_selected) {
            area = area.vertical_scroll_offset(self.offset_showing_selected(ui.available_height()));
        }
        let current = document.run.as_ref().and_then(Run::current_line);
        let problems: Vec<(Location, &Diagnostic)> = document
            .problems()
            .filter_map(|problem| Some((document.build.sources.location(problem.span?), problem)))
            .collect();
        let has_focus = ui.memory(|memory| memory.has_focus(focus_id()));
        let mut toggled = None;
        let output = area.show_rows(ui, ROW_HEIGHT, file.line_count() as usize, |ui, visible| {
            for number in visible.start as u32 + 1..=visible.end as u32 {
                let location = Location { file: file.id, line: number };
                let here = problems.iter().filter(|(at, _)| *at == location);
                let line = SourceLine {
                    file,
                    number,
                    is_current: current == Some(location),
                    is_selected: has_focus && number == self.selected,
                    has_breakpoint: document.breakpoints.contains(file, number),
                    problem: here
                        .map(|&(_, problem)| problem)
                        .min_by_key(|problem| problem.severity != Severity::Error),
                };
                match line.show(ui) {
                    Some(Click::Gutter) => toggled = Some(number),
                    Some(Click::Text) => {
                        self.selected = number;
                        ui.memory_mut(|memory| memory.request_focus(focus_id()));
                    }
                    None => {}
                }
            }
        });
        self.scroll_offset = output.state.clamped_offset().y;
        toggled
    }

    /// Scrolls only as far as it must for a line nearby, and centres one that is out of view.
    fn offset_showing_selected(&self, height: f32) -> f32 {
        let top = (self.selected - 1) as f32 * ROW_HEIGHT;
        let margin = CONTEXT_LINES * ROW_HEIGHT;
        let offset = if (self.scroll_offset..self.scroll_offset + height).contains(&top) {
            self.scroll_offset.max(top + ROW_HEIGHT + margin - height).min(top - margin)
        } else {
            top - height / 2.0
        };
        offset.max(0.0)
    }
}

fn focus_id() -> Id {
    Id::unique("source")
}

struct SourceLine<'a> {
    file: &'a SourceFile,
    number: u32,
    is_current: bool,
    is_selected: bool,
    has_breakpoint: bool,
    problem: Option<&'a Diagnostic>,
}

enum Click {
    Gutter,
    Text,
}

impl SourceLine<'_> {
    fn show(&self, ui: &mut Ui) -> Option<Click> {
        let palette = Palette::of(ui);
        let text = self.text_before(u32::MAX);
        let character_width = theme::character_width(ui);
        let digits = self.file.line_count().to_string().len().max(2);
        let gutter_width = (digits as f32 * character_width + 2.0 * MARK_WIDTH).round();
        let width = gutter_width + (text.chars().count() + 1) as f32 * character_width;
        let (_, row) = ui.allocate_space(vec2(width, ROW_HEIGHT));
        let in_view = Rect::from_x_y_ranges(ui.clip_rect().x_range(), row.y_range());

        let background = match self.problem {
            Some(problem) if !self.is_current || problem.severity == Severity::Error => {
                palette.tint(palette.severity(problem.severity))
            }
            _ if self.is_current => palette.tint(palette.accent),
            _ if self.is_selected => palette.chrome,
            _ => palette.paper,
        };
        ui.painter().rect_filled(in_view, 0, background);
        let mut shown = TextRow::default();
        shown.push(&text, palette.text);
        let left = row.left() + gutter_width;
        let end = shown.paint(ui, row, left);
        if let Some(problem) = self.problem {
            self.paint_problem(ui, problem, in_view, left, end);
        }

        let (gutter, body) = in_view.split_left_right_at_x(in_view.left() + gutter_width);
        let body = ui.interact(body, self.id().with("text"), Sense::CLICK);
        body.widget_info(|| {
            let note = if self.is_current { ", current" } else { "" };
            let spoken = format!("Line {}{note}: {}", self.number, text.trim());
            WidgetInfo::labeled(Role::Label, true, spoken)
        });
        ui.painter().rect_filled(gutter, 0, background);
        let gutter_clicked = self.show_gutter(ui, gutter);
        gutter_clicked.then_some(Click::Gutter).or(body.clicked().then_some(Click::Text))
    }

    fn id(&self) -> Id {
        focus_id().with((self.file.id, self.number))
    }

    /// The line as it is shown, up to an offset in the file.
    fn text_before(&self, offset: u32) -> String {
        let line = self.file.line_span(self.number);
        let bytes =
            &self.file.text[line.start as usize..offset.clamp(line.start, line.end) as usize];
        let mut shown = Vec::new();
        for character in String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_LINE)]).chars() {
            match character {
                '\t' => shown.resize((shown.len() + 1).next_multiple_of(TAB_WIDTH), ' '),
                char::REPLACEMENT_CHARACTER => shown.push('?'),
                _ if character.is_control() => shown.push(' '),
                _ => shown.push(character),
            }
        }
        String::from_iter(shown)
    }

    /// Underlines the problem, and puts as much of its message as fits after the text.
    fn paint_problem(&self, ui: &Ui, problem: &Diagnostic, row: Rect, left: f32, end: f32) {
        let colour = Palette::of(ui).severity(problem.severity);
        if let Some(span) = problem.span {
            let [from, to] = [span.start, span.end].map(|offset| {
                left + ui.painter().layout_no_wrap(self.text_before(offset), MONO, colour).size().x
            });
            ui.painter().hline(from..=to.max(from + 6.0), row.bottom() - 1.5, (1.5, colour));
        }
        let start = end + 24.0;
        let font = FontId::proportional(13.0);
        let mut message =
            LayoutJob::simple_singleline(problem.message.replace('`', ""), font, colour);
        message.wrap = egui::text::TextWrapping::truncate_at_width(row.right() - start - 4.0);
        TextRow(message).paint(ui, row, start);
    }

    fn show_gutter(&self, ui: &Ui, gutter: Rect) -> bool {
        let (palette, painter) = (Palette::of(ui), ui.painter());
        let response = ui.interact(gutter, self.id(), Sense::CLICK);
        response.widget_info(|| {
            let name = format!("Breakpoint on line {}", self.number);
            WidgetInfo::selected(Role::CheckBox, true, self.has_breakpoint, name)
        });
        let middle = gutter.center().y;
        let dot = pos2(gutter.left() + MARK_WIDTH / 2.0, middle);
        if self.has_breakpoint {
            painter.circle_filled(dot, 5.0, palette.breakpoint);
        } else if response.hovered() {
            painter.circle(dot, 4.5, Color32::TRANSPARENT, Stroke::new(1.0, palette.breakpoint));
        }
        let right = gutter.right() - MARK_WIDTH;
        let colour = if self.is_current || self.is_selected { palette.text } else { palette.faint };
        painter.text(pos2(right, middle), Align2::RIGHT_CENTER, self.number, MONO, colour);
        if self.is_current {
            let corners = [(6.0, -5.0), (14.0, 0.0), (6.0, 5.0)];
            let arrow = corners.map(|(x, y)| pos2(right + x, middle + y)).to_vec();
            painter.add(Shape::convex_polygon(arrow, palette.accent, Stroke::NONE));
        }
        response.on_hover_cursor(CursorIcon::PointingHand).clicked()
    }
}

/// The lines on either side of `current`, in the machine's own operating system.
fn show_system(ui: &mut Ui, file: &SourceFile, current: u32) {
    let title =
        format!("{}: F11 steps on, and F10 goes back to your program", file_name(&file.path));
    theme::heading(ui, &title, |_| {});
    ui.spacing_mut().item_spacing.y = 0.0;
    let rows = (ui.available_height() / ROW_HEIGHT) as u32;
    for number in (current.saturating_sub(rows / 2).max(1)..=file.line_count()).take(rows as usize)
    {
        let is_current = number == current;
        SourceLine {
            file,
            number,
            is_current,
            is_selected: false,
            has_breakpoint: false,
            problem: None,
        }
        .show(ui);
    }
}

fn show_next_instruction(ui: &mut Ui, session: &Session) {
    let palette = Palette::of(ui);
    theme::heading(ui, "Next instruction", |_| {});
    Frame::new().inner_margin(10).show(ui, |ui| {
        Frame::new().fill(palette.tint(palette.accent)).inner_margin(8).show(ui, |ui| {
            ui.take_available_width();
            let place = (session.description().format_pc)(session.pc());
            ui.label(RichText::new(format!("{place}  {}", session.disassemble_next())).monospace());
        });
        ui.add_space(6.0);
        ui.weak("This program has no source, so Step runs one instruction at a time.");
    });
}
