//! A register or a place in memory, wherever it is shown: marked if it changed, edited with a
//! click, and traced from its menu.

use asmlab_session::{Field, Holder, Place, Session, Subject, Width};
use egui::text::{CCursor, CCursorRange};
use egui::{
    Align2, ComboBox, Id, Key, Rect, Role, Sense, StrokeKind, TextEdit, Ui, UiBuilder, WidgetInfo,
    vec2,
};
use serde::{Deserialize, Serialize};

use super::signed;
use crate::command::Request;
use crate::run::Run;
use crate::theme::{self, MONO, Palette};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Radix {
    #[default]
    Signed,
    Unsigned,
    Hexadecimal,
    Binary,
    Octal,
    Character,
    Float,
}

pub struct Cell {
    pub holder: Holder,
    /// `None` where there is no memory.
    pub value: Option<u32>,
    pub bits: u32,
    pub has_changed: bool,
}

pub struct Editing {
    id: Id,
    text: String,
    is_new: bool,
}

/// What every pane of values needs.
pub struct Inspector<'a> {
    pub run: &'a mut Run,
    pub radix: &'a mut Radix,
    pub editing: &'a mut Option<Editing>,
    pub requests: &'a mut Vec<Request>,
}

impl Radix {
    const ALL: [Radix; 7] = [
        Radix::Signed,
        Radix::Unsigned,
        Radix::Hexadecimal,
        Radix::Binary,
        Radix::Octal,
        Radix::Character,
        Radix::Float,
    ];

    fn name(self) -> &'static str {
        match self {
            Radix::Signed => "signed decimal",
            Radix::Unsigned => "unsigned decimal",
            Radix::Hexadecimal => "hexadecimal",
            Radix::Binary => "binary",
            Radix::Octal => "octal",
            Radix::Character => "character",
            Radix::Float => "floating point",
        }
    }

    pub fn format(self, value: u32, bits: u32) -> String {
        match (self, char::from_u32(value)) {
            (Radix::Signed, _) => signed(value, bits).to_string(),
            (Radix::Hexadecimal, _) => format!("{value:00$X}", bits.div_ceil(4) as usize),
            (Radix::Binary, _) => format!("{value:00$b}", bits as usize),
            (Radix::Float, _) if bits == 32 => format!("{:?}", f32::from_bits(value)),
            (Radix::Octal, _) => format!("{value:o}"),
            (Radix::Character, Some(own @ (' '..='~' | '\n' | '\r' | '\t'))) => format!("{own:?}"),
            _ => value.to_string(),
        }
    }

    /// Room for any value, so that columns stay still.
    pub fn width(self, bits: u32) -> usize {
        self.format(1 << (bits - 1), bits).len().max(4)
    }

    pub fn choose(&mut self, ui: &mut Ui) {
        let list = ComboBox::from_id_salt("radix").selected_text(self.name()).show_ui(ui, |ui| {
            for radix in Radix::ALL {
                ui.selectable_value(self, radix, radix.name());
            }
        });
        list.response.accessible_name("Show numbers as");
    }
}

impl Cell {
    pub fn of_register(run: &Run, field: Field, has_changed: bool) -> Cell {
        let (value, bits) = (Some(run.session.get(&field)), field.bits);
        Cell {
            holder: Holder::Register(field),
            value,
            bits,
            has_changed: has_changed && !run.is_racing(),
        }
    }

    /// Of an element that is wider than 32 bits, only the first 32.
    pub fn of_memory(run: &Run, address: u32, bytes: u32) -> Cell {
        let session = &run.session;
        let width = [Width::W8, Width::W16, Width::W32][bytes.clamp(1, 4).ilog2() as usize];
        let length = width.bytes() / session.address_unit().bytes();
        let has_changed = |offset| run.before.has_changed(session, address.wrapping_add(offset));
        Cell {
            holder: Holder::Memory(Place { address, element_bytes: width.bytes() }),
            value: session.peek(width, address),
            bits: width.bytes() * 8,
            has_changed: !run.is_racing() && (0..length).any(has_changed),
        }
    }

    pub fn hex(&self) -> String {
        self.text(Radix::Hexadecimal)
    }

    pub fn text(&self, radix: Radix) -> String {
        match self.value {
            None => "-".repeat(self.bits as usize / 4),
            Some(bits) if self.is_float() && radix == Radix::Signed => {
                format!("{:?}", f32::from_bits(bits))
            }
            Some(value) => radix.format(value, self.bits),
        }
    }

    /// How a change sounds.
    pub fn note(&self) -> &'static str {
        if self.has_changed { ", changed" } else { "" }
    }

    fn is_float(&self) -> bool {
        matches!(&self.holder, Holder::Register(field) if field.float)
    }

    fn name(&self, session: &Session) -> String {
        match &self.holder {
            Holder::Register(field) => field.name.clone(),
            Holder::Memory(place) => session.name_of(place.address),
        }
    }

    /// Any expression will do. Failing that, bare hexadecimal.
    fn assign(&self, session: &mut Session, typed: &str) -> Result<(), String> {
        let number = match typed
            .parse::<f32>()
            .ok()
            .filter(|_| self.is_float() || self.bits == 32 && typed.contains('.'))
        {
            Some(float) => float.to_bits().into(),
            None => session.value_of(typed).map(|value| value.number).or_else(|unknown| {
                i64::from_str_radix(typed, 16)
                    .map_err(|_| format!("That is not a value: {unknown}."))
            })?,
        };
        if !(-1 << (self.bits - 1)..1 << self.bits).contains(&number) {
            return Err(format!("`{typed}` does not fit in {} bits.", self.bits));
        }
        match &self.holder {
            Holder::Register(field) => session.set(field, number as u32),
            Holder::Memory(place) => session
                .write_memory(place.address, &number.to_le_bytes()[..self.bits as usize / 8])
                .ok_or("There is no memory there to change.")?,
        }
        Ok(())
    }
}

impl Inspector<'_> {
    /// Shows `text` for a cell, from `left` in `row`, and says where it ends.
    pub fn show(&mut self, ui: &mut Ui, row: Rect, left: f32, cell: &Cell, text: &str) -> f32 {
        let palette = Palette::of(ui);
        let width = text.chars().count() as f32 * theme::character_width(ui);
        let place = Rect::from_x_y_ranges(left - 2.0..=left + width + 2.0, row.y_range());
        let id = ui
            .scope_id()
            .with(match &cell.holder {
                Holder::Register(field) => (field.name.as_str(), 0, left as u32),
                Holder::Memory(place) => ("", place.address, left as u32),
            })
            .with(row.top() as i32);
        if self.editing.as_ref().is_some_and(|editing| editing.id == id) {
            self.show_field(ui, place, cell);
            return left + width;
        }
        let response = ui.interact(place, id, Sense::click());
        let name = |session: &Session| cell.name(session);
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("Edit {}", name(&self.run.session)))
        });
        if cell.has_changed {
            ui.painter().rect_filled(place.shrink2(vec2(0.0, 1.0)), 3, palette.changed);
        }
        if response.hovered() || response.has_focus() {
            ui.painter().rect_stroke(place, 3, (1.0, palette.accent), StrokeKind::Inside);
        }
        let is_dull = cell.value.unwrap_or(0) == 0 && !cell.has_changed;
        let colour = if is_dull { palette.faint } else { palette.text };
        ui.painter().text(
            egui::pos2(left, row.center().y),
            Align2::LEFT_CENTER,
            text,
            MONO,
            colour,
        );

        if response.clicked() && cell.bits == 1 {
            self.assign(cell, if cell.value == Some(0) { "1" } else { "0" });
        } else if response.clicked() {
            *self.editing = Some(Editing { id, text: cell.text(Radix::Signed), is_new: true });
            ui.ctx().request_repaint();
        }
        if response.has_focus() && ui.input(|input| input.key_pressed(Key::Backspace)) {
            self.find_write(cell);
        }
        response.context_menu(|ui| self.show_menu(ui, cell));
        response.on_hover_ui(|ui| {
            ui.monospace(describe(&name(&self.run.session), cell.value.unwrap_or(0), cell.bits));
            ui.weak("Click to change it. Right-click to see what wrote it.");
        });
        left + width
    }

    fn show_field(&mut self, ui: &mut Ui, place: Rect, cell: &Cell) {
        let Some(editing) = self.editing.as_mut() else { return };
        let place = Rect::from_min_size(place.min, vec2(place.width().max(96.0), place.height()));
        let area = egui::Area::new(editing.id.with("area"))
            .fixed_pos(place.min)
            .order(egui::Order::Foreground);
        let field = area.fade_in(false).show(ui.ctx(), |ui| {
            let mut ui = ui.new_child(UiBuilder::new().max_rect(place));
            let field =
                TextEdit::singleline(&mut editing.text).id(Id::unique("new value")).font(MONO);
            ui.add(field.margin(vec2(2.0, 1.0)).desired_width(place.width()))
                .accessible_name("New value")
        });
        let field = field.inner;
        if editing.is_new {
            editing.is_new = !field.has_focus();
            field.request_focus();
            let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
            let all = CCursorRange::two(CCursor::new(0), CCursor::new(editing.text.len()));
            state.cursor.set_char_range(Some(all));
            state.store(ui.ctx(), field.id);
            ui.ctx().request_repaint();
        } else if !field.has_focus() {
            let (id, typed) = (editing.id, std::mem::take(&mut editing.text));
            *self.editing = None;
            if ui.input(|input| input.key_pressed(Key::Enter)) {
                self.assign(cell, typed.trim());
                ui.memory_mut(|memory| memory.request_focus(id));
            }
            ui.ctx().request_repaint();
        }
    }

    fn assign(&mut self, cell: &Cell, typed: &str) {
        self.run.printout.forget_future(&self.run.session);
        match cell.assign(&mut self.run.session, typed) {
            Ok(()) => self.run.note_edit(),
            Err(reason) => self.requests.push(Request::Complain(reason)),
        }
    }

    fn find_write(&mut self, cell: &Cell) {
        let subject = match &cell.holder {
            Holder::Register(field) => Subject::Register(field.clone()),
            Holder::Memory(place) => Subject::Memory(*place, cell.bits as usize / 8),
        };
        self.requests
            .push(Request::FindWrite(subject, format!("`{}`", cell.name(&self.run.session))));
    }

    fn show_menu(&mut self, ui: &mut Ui, cell: &Cell) {
        if ui
            .add(egui::Button::new("Go back to what wrote this").shortcut_text("Backspace"))
            .clicked()
        {
            self.find_write(cell);
        }
        let (session, name) = (&self.run.session, cell.name(&self.run.session));
        let is_itself = |text: &String| {
            session.value_of(text).is_ok_and(|it| it.holder.as_ref() == Some(&cell.holder))
        };
        if let Some(expression) = [name.clone(), format!("[{name}]")].into_iter().find(is_itself)
            && ui.button("Watch").clicked()
        {
            self.requests.push(Request::Watch(expression));
        }
        if let Holder::Memory(place) = cell.holder {
            if ui.button("Pause when this is written").clicked() {
                self.requests.push(Request::StopOnWrite(place, cell.bits as usize / 8, name));
            }
            if ui.button("Show in memory").clicked() {
                self.requests.push(Request::ShowMemory(place.address));
            }
        }
        if cell.bits >= 16 && ui.button("Show the memory that it points at").clicked() {
            self.requests
                .push(Request::ShowMemory(session.pointed_at(cell.value.unwrap_or(0)).address));
        }
    }
}

/// A value in each of the ways that someone may want to read it.
pub fn describe(name: &str, value: u32, bits: u32) -> String {
    let [signed, unsigned, hex, binary, _, character, _] =
        Radix::ALL.map(|radix| radix.format(value, bits));
    let mut text = format!("{name} = {signed}");
    if unsigned != signed {
        text += &format!(", or {unsigned} unsigned");
    }
    if character != unsigned {
        text += &format!(", or {character}");
    }
    format!("{text}\nhex {hex}, binary {binary}")
}
