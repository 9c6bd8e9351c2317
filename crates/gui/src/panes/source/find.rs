//! Find and replace, within one file.

use std::ops::Range;

use egui::{Key, TextEdit, Ui};

use crate::editor::{OpenFile, Text};
use crate::theme::{self, MONO, Palette};

#[derive(Default)]
pub struct Finder {
    is_open: bool,
    is_replacing: bool,
    wants_focus: bool,
    matches_case: bool,
    wanted: String,
    replacement: String,
}

#[derive(Default)]
pub struct Outcome {
    pub has_moved: bool,
    pub has_closed: bool,
}

impl Finder {
    pub fn open(&mut self, text: &Text, is_replacing: bool) {
        (self.is_open, self.wants_focus, self.is_replacing) = (true, true, is_replacing);
        self.wanted = text.selected().lines().next().unwrap_or_default().to_owned();
    }

    /// Returns whether it was open.
    pub fn close(&mut self) -> bool {
        std::mem::take(&mut self.is_open)
    }

    pub fn matches_in(&self, text: &str) -> Vec<Range<usize>> {
        if !self.is_open || self.wanted.is_empty() {
            return Vec::new();
        }
        // Folding only ASCII leaves every offset where it was.
        let fold = |text: &str| {
            if self.matches_case { text.to_owned() } else { text.to_ascii_lowercase() }
        };
        fold(text)
            .match_indices(&fold(&self.wanted))
            .map(|(at, found)| at..at + found.len())
            .collect()
    }

    pub fn show(&mut self, ui: &mut Ui, file: &mut OpenFile) -> Outcome {
        if !self.is_open {
            return Outcome::default();
        }
        let before = (file.text.revision(), file.text.selection());
        theme::bar(ui).show(ui, |ui| {
            ui.take_available_width();
            ui.spacing_mut().item_spacing = egui::vec2(5.0, 4.0);
            ui.horizontal_wrapped(|ui| self.show_finding(ui, &mut file.text));
            if self.is_replacing && !file.is_read_only {
                ui.horizontal_wrapped(|ui| self.show_replacing(ui, &mut file.text));
            }
        });
        Outcome {
            has_moved: before != (file.text.revision(), file.text.selection()),
            has_closed: !self.is_open,
        }
    }

    fn show_finding(&mut self, ui: &mut Ui, text: &mut Text) {
        let field = TextEdit::singleline(&mut self.wanted)
            .font(MONO)
            .hint_text("Find")
            .desired_width(170.0);
        let field = ui.add(field).accessible_name("Text to find");
        let is_left_by = |key| field.lost_focus() && ui.input(|input| input.key_pressed(key));
        let (is_entered, is_escaped) = (is_left_by(Key::Enter), is_left_by(Key::Escape));
        if std::mem::take(&mut self.wants_focus) || is_entered {
            field.request_focus();
        }
        let (matches, selection) = (self.matches_in(text.as_str()), text.selection());
        let is_backwards = is_entered && ui.input(|input| input.modifiers.shift);
        let from = if field.changed() { selection.start } else { selection.end };
        let goes_on = ui.button("Next").clicked() || is_entered || field.changed();
        let found = match ui.button("Previous").clicked() || is_backwards {
            true => matches.iter().rfind(|own| own.end <= selection.start).or(matches.last()),
            false => {
                matches.iter().find(|own| own.start >= from).or(matches.first()).filter(|_| goes_on)
            }
        };
        found.into_iter().for_each(|found| text.select(found.clone()));
        ui.checkbox(&mut self.matches_case, "Match case");
        match matches.iter().position(|own| *own == text.selection()) {
            _ if self.wanted.is_empty() => {}
            _ if matches.is_empty() => _ = ui.colored_label(Palette::of(ui).error, "Not found"),
            Some(index) => _ = ui.weak(format!("{} of {}", index + 1, matches.len())),
            None => _ = ui.weak(format!("{} found", matches.len())),
        }
        self.is_open =
            !(ui.small_button("×").accessible_name("Close the search").clicked() || is_escaped);
    }

    fn show_replacing(&mut self, ui: &mut Ui, text: &mut Text) {
        let field =
            TextEdit::singleline(&mut self.replacement).font(MONO).hint_text("Replace with");
        ui.add(field.desired_width(170.0)).accessible_name("Replacement");
        if ui.button("Replace").clicked() {
            if self.matches_in(text.as_str()).contains(&text.selection()) {
                text.insert(&self.replacement);
            }
            let matches = self.matches_in(text.as_str());
            let next = matches.iter().find(|own| own.start >= text.caret()).or(matches.first());
            next.into_iter().for_each(|next| text.select(next.clone()));
        }
        if ui.button("Replace all").clicked() {
            let (mut new, mut done) = (String::new(), 0);
            for found in self.matches_in(text.as_str()) {
                new.extend([&text.as_str()[done..found.start], &self.replacement]);
                done = found.end;
            }
            text.replace_all(&(new + &text.as_str()[done..]));
        }
    }
}
