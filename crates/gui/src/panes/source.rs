//! The editor: a tab for each file, and its text with the current line, breakpoints and problems.

mod completion;
mod find;
mod help;
mod line;
mod view;

use asmlab_session::{Language, SourceFile};
use egui::scroll_area::ScrollBarVisibility;
use egui::{Button, Event, EventFilter, Id, ImeEvent, Key, ScrollArea, Ui};

use self::completion::Completion;
use self::find::Finder;
use self::line::Line;
pub use self::line::coloured;
use super::{allocate_row, show_hint};
use crate::command::{Command, Request};
use crate::document::{Document, Spot, TESTS_FILE, file_name};
use crate::editor::{Notice, OpenFile, Text};
use crate::theme::{self, Palette, ROW_HEIGHT};

/// Escape is kept for closing things first. With nothing to close, it gives up the keyboard.
const KEPT_KEYS: EventFilter =
    EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };

#[derive(Default)]
pub struct SourcePane {
    finder: Finder,
    completion: Completion,
    shown_tab: usize,
    scroll_to_caret: bool,
    wants_focus: bool,
    has_focus: bool,
    /// What an input method has so far.
    composing: String,
}

impl SourcePane {
    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    pub fn has_focus(&self) -> bool {
        self.has_focus
    }

    /// Puts the cursor on a line, and brings it into view.
    pub fn reveal(&mut self, document: &mut Document, spot: &Spot) {
        let Some(index) = document.index_of(&spot.path) else { return };
        let text = &mut document.files[index].text;
        text.move_to(text.line_range(spot.line).end - text.line(spot.line).trim_start().len());
        (document.active, self.scroll_to_caret) = (index, true);
        self.completion.close();
    }

    pub fn obey(&mut self, command: Command, document: &mut Document) -> Option<Request> {
        let comment = language_of(document).map_or('#', |language| language.comment);
        let text = &mut document.file_mut()?.text;
        let (caret, line) = (text.caret(), text.caret_line());
        match command {
            Command::Undo => text.undo(),
            Command::Redo => text.redo(),
            Command::Comment => text.toggle_comment(comment),
            Command::Find | Command::Replace => self.finder.open(text, command == Command::Replace),
            Command::GoToDefinition => return Some(help::go_to_definition(document, caret)),
            _ => document.toggle_breakpoint(line),
        }
        self.scroll_to_caret = true;
        self.completion.close();
        None
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        shows_heat: bool,
        requests: &mut Vec<Request>,
    ) {
        ui.spacing_mut().item_spacing.y = 0.0;
        if let Some((file, line)) = document.run.as_ref().and_then(|run| run.system_line()) {
            return show_system(ui, file, line, document.language);
        }
        if document.files.is_empty() {
            return show_hint(
                ui,
                ui.max_rect(),
                "This program has no source. See its Disassembly.",
            );
        }
        self.show_tabs(ui, document);
        show_note(ui, document);
        let file = &mut document.files[document.active];
        show_notice(ui, file);
        let outcome = self.finder.show(ui, file);
        self.scroll_to_caret |= outcome.has_moved;
        self.wants_focus |= outcome.has_closed;
        self.has_focus = ui.memory(|memory| memory.has_focus(focus_id()));
        if self.has_focus {
            self.take_keys(ui, document);
        } else {
            self.completion.close();
        }
        self.show_text(ui, document, shows_heat, requests);
    }

    fn show_tabs(&mut self, ui: &mut Ui, document: &mut Document) {
        let before = document.active;
        let mut show_each = |ui: &mut Ui, is_row: bool| {
            for (index, file) in document.files.iter().enumerate() {
                let tab = show_tab(ui, file, index == before);
                if is_row && index == before && self.shown_tab != before {
                    tab.scroll_to_me(None);
                }
                if tab.clicked() {
                    (document.active, self.wants_focus) = (index, true);
                }
            }
        };
        theme::strip(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.style_mut().always_scroll_the_only_direction = true;
            let row =
                ScrollArea::horizontal().scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden);
            let row = row.max_width(ui.available_width() - 76.0).show(ui, |ui| show_each(ui, true));
            if row.content_size.x > row.inner_rect.width() + 1.0 {
                ui.add_space(6.0);
                ui.menu_button("All files", |ui| {
                    ScrollArea::vertical().show(ui, |ui| show_each(ui, false))
                });
            }
        });
        self.shown_tab = before;
    }

    fn take_keys(&mut self, ui: &Ui, document: &mut Document) {
        ui.memory_mut(|memory| memory.set_focus_lock_filter(focus_id(), KEPT_KEYS));
        let (page, language) = ((ui.available_height() / ROW_HEIGHT) as u32, language_of(document));
        let OpenFile { text, is_read_only, .. } = &mut document.files[document.active];
        for event in ui.input(|input| input.events.clone()) {
            let before = (text.revision(), text.selection());
            match &event {
                Event::Key { key, pressed: true, .. } if self.completion.take_key(*key, text) => {}
                Event::Key { key: Key::Escape, pressed: true, .. } if !self.finder.close() => {
                    ui.memory_mut(|memory| memory.surrender_focus(focus_id()));
                }
                Event::Key { key, pressed: true, modifiers, .. }
                    if text.navigate(*key, *modifiers, page) => {}
                Event::Copy | Event::Cut if !text.selection().is_empty() => {
                    ui.ctx().copy_text(text.selected().to_owned());
                    if event == Event::Cut && !*is_read_only {
                        text.insert("");
                    }
                }
                Event::Ime(ImeEvent::Preedit { text, .. }) => self.composing.clone_from(text),
                _ if !*is_read_only => self.edit(&event, text),
                _ => {}
            }
            let is_asked = matches!(event, Event::Key { key: Key::Space, pressed: true, modifiers, .. } if modifiers.ctrl);
            let has_changed = before != (text.revision(), text.selection());
            match language.filter(|_| !*is_read_only) {
                Some(language) if is_asked || matches!(event, Event::Text(_)) => {
                    self.completion.offer(text, language, document.program.as_ref(), is_asked);
                }
                _ if has_changed => self.completion.close(),
                _ => {}
            }
            if has_changed {
                self.scroll_to_caret = true;
                ui.ctx().request_repaint();
            }
        }
    }

    fn edit(&mut self, event: &Event, text: &mut Text) {
        match event {
            Event::Text(typed) | Event::Paste(typed) | Event::Ime(ImeEvent::Commit(typed))
                if !typed.is_empty() =>
            {
                text.insert(typed);
                self.composing.clear();
            }
            Event::Key { key: Key::Tab, modifiers, .. } if modifiers.ctrl || modifiers.alt => {}
            Event::Key { key, pressed: true, modifiers, .. } => text.edit(*key, *modifiers),
            _ => {}
        }
    }
}

fn show_tab(ui: &mut Ui, file: &OpenFile, is_active: bool) -> egui::Response {
    let (mark, state) = match (file.is_edited(), file.is_read_only) {
        (true, _) => (" •", ", not saved"),
        (_, true) => ("", ", read-only"),
        _ => ("", ""),
    };
    let about = format!("{}\n{}{state}", file.path.display(), file.encoding_name());
    ui.add(Button::selectable(is_active, file.name() + mark)).on_hover_text(about)
}

fn focus_id() -> Id {
    Id::unique("editor")
}

/// That of the file that is shown.
fn language_of(document: &Document) -> Option<&'static Language> {
    document.language.filter(|_| document.file().is_some_and(|file| file.name() != TESTS_FILE))
}

fn show_note(ui: &mut Ui, document: &Document) {
    let Some(note) = document.run.as_ref().and_then(|run| run.note.as_ref()) else { return };
    let palette = Palette::of(ui);
    theme::banner(ui, palette.code, |ui| {
        let title: String = note.lines().next().unwrap_or_default().chars().take(160).collect();
        ui.label(super::prose(ui, &format!("Replay. {title}"), palette.text));
        if note.trim() != title.trim() {
            ui.menu_button("What happened", |ui| {
                ui.set_max_width(640.0);
                let words = egui::Label::new(egui::RichText::new(note).monospace()).wrap();
                ScrollArea::vertical().max_height(400.0).show(ui, |ui| ui.add(words));
            });
        }
    });
}

fn show_notice(ui: &mut Ui, file: &mut OpenFile) {
    let Some(notice) = file.notice else { return };
    theme::banner(ui, Palette::of(ui).warning, |ui| {
        let (text, keep, discard) = match notice {
            Notice::Restored => {
                ("Your unsaved edits from last time are here.", "Keep them", "Discard them")
            }
            Notice::Conflict => (
                "Another program has changed this file, and so have you.",
                "Keep mine",
                "Take theirs",
            ),
            Notice::Lacks(character) => {
                ui.label(format!(
                    "This file is in {}, which has no {character}.",
                    file.encoding_name()
                ));
                if ui.button("Change it to UTF-8").clicked() {
                    file.use_unicode();
                }
                return;
            }
        };
        ui.label(text);
        file.notice.take_if(|_| ui.button(keep).clicked());
        if ui.button(discard).clicked() {
            file.discard_edits();
        }
    });
    if file.notice.is_none() {
        ui.ctx().request_repaint();
    }
}

/// The lines on either side of `current`, in the machine's own operating system.
fn show_system(ui: &mut Ui, file: &SourceFile, current: u32, language: Option<&Language>) {
    let [on, out] = [Command::StepIntoSystem, Command::Step].map(|own| own.key_name(ui.ctx()));
    let title =
        format!("{}: {on} steps on, and {out} goes back to your program", file_name(&file.path));
    theme::banner(ui, Palette::of(ui).accent, |ui| _ = ui.label(title));
    let (rows, gutter) =
        ((ui.available_height() / ROW_HEIGHT) as u32, line::gutter_width(ui, file.line_count()));
    for number in (current.saturating_sub(rows / 2).max(1)..=file.line_count()).take(rows as usize)
    {
        let text = file.line_text(number);
        let line = Line { is_current: number == current, ..Line::new(ui, number, &text, language) };
        let row = allocate_row(ui, &line.spoken()).rect;
        line.paint_background(ui, row);
        line.paint_text(ui, row, row.left() + gutter);
        line.paint_gutter(ui, row.with_max_x(row.left() + gutter), false);
    }
}
