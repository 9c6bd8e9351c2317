//! Build errors, warnings and the run's fault, in full.

use asmlab_session::{Diagnostic, Location, Severity, Span};
use egui::text::LayoutJob;
use egui::{Align, Color32, Frame, Margin, ScrollArea, TextFormat, TextStyle, Ui};

use crate::document::Document;
use crate::theme::{self, MONO, Palette};

/// Returns the line whose link was clicked.
pub fn show(ui: &mut Ui, document: &Document) -> Option<Location> {
    let mut clicked = None;
    theme::heading(ui, "Problems", |_| {});
    ScrollArea::vertical().id_salt("problems").auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(Margin::symmetric(10, 4)).show(ui, |ui| {
            for problem in document.problems() {
                show_problem(ui, document, problem, &mut clicked);
                ui.add_space(6.0);
            }
        });
    });
    clicked
}

fn show_problem(
    ui: &mut Ui,
    document: &Document,
    problem: &Diagnostic,
    clicked: &mut Option<Location>,
) {
    let palette = Palette::of(ui);
    let mut link = |ui: &mut Ui, span: Span| {
        let location = document.build.sources.location(span);
        if ui.link(document.name_line(location)).clicked() {
            *clicked = Some(location);
        }
    };
    ui.horizontal_wrapped(|ui| {
        let kind = if problem.severity == Severity::Error { "Error" } else { "Warning" };
        ui.colored_label(palette.severity(problem.severity), kind);
        if let Some(span) = problem.span {
            link(ui, span);
        }
        ui.label(prose(ui, &problem.message, palette.text));
    });
    ui.horizontal_top(|ui| {
        ui.add_space(16.0);
        ui.vertical(|ui| {
            if let Some(label) = &problem.label {
                ui.label(prose(ui, label, palette.faint));
            }
            for note in &problem.notes {
                ui.horizontal_wrapped(|ui| {
                    link(ui, note.span);
                    ui.label(prose(ui, &note.text, palette.faint));
                });
            }
            for help in &problem.help {
                ui.label(prose(ui, &format!("Help: {help}"), palette.faint));
            }
        });
    });
}

/// What a message quotes in backticks is set as code.
fn prose(ui: &Ui, text: &str, colour: Color32) -> LayoutJob {
    let palette = Palette::of(ui);
    let words = TextFormat::simple(TextStyle::Body.resolve(ui.style()), colour);
    let code = TextFormat::simple(MONO, palette.code);
    let mut job = LayoutJob::default();
    for (piece, format) in text.split('`').zip([words, code].iter().cycle()) {
        job.append(piece, 0.0, TextFormat { valign: Align::Center, ..format.clone() });
    }
    job
}
