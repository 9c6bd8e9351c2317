use asmlab_session::{RegisterInfo, Session};
use egui::{
    CollapsingHeader, Color32, Frame, Label, Margin, RichText, Role, ScrollArea, Ui, WidgetInfo,
};

use super::{TextRow, signed};
use crate::theme::{self, Palette, ROW_HEIGHT};

#[derive(Default)]
pub struct RegistersPane {
    /// Values from before the last step or run, in the description's order.
    before: Vec<u32>,
}

struct Reading<'a> {
    register: &'a RegisterInfo,
    value: u32,
    changed_bits: u32,
}

impl RegistersPane {
    /// From now on, marks what differs from the present.
    pub fn remember(&mut self, session: &Session) {
        let registers = &session.description().registers;
        self.before = registers.iter().map(|register| session.register(register)).collect();
    }

    pub fn show(&self, ui: &mut Ui, session: &Session) {
        theme::heading(ui, "Registers", |ui| _ = ui.weak("hexadecimal and signed decimal"));
        ScrollArea::vertical().id_salt("registers").auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(Margin::symmetric(10, 0)).show(ui, |ui| {
                let mut groups = self.groups(session).into_iter();
                if let Some((_, everyday)) = groups.next() {
                    ui.scope(|ui| show_group(ui, &everyday));
                }
                for (name, readings) in groups {
                    CollapsingHeader::new(RichText::new(format!("{name} registers")).weak())
                        .id_salt((session.description().name, name))
                        .show_unindented(ui, |ui| show_group(ui, &readings));
                }
            });
        });
    }

    /// About how tall the pane is with two columns, and all groups but the first folded.
    pub fn wanted_height(&self, session: &Session) -> f32 {
        let groups = self.groups(session);
        let Some(((_, everyday), folded)) = groups.split_first() else { return 0.0 };
        let flags = everyday.iter().filter(|reading| !reading.register.flags.is_empty()).count();
        let rows = (everyday.len() - flags).div_ceil(2) + flags;
        (2.3 + rows as f32 + 1.3 * folded.len() as f32) * ROW_HEIGHT
    }

    fn groups<'a>(&self, session: &'a Session) -> Vec<(&'static str, Vec<Reading<'a>>)> {
        let mut groups: Vec<(&str, Vec<Reading>)> = Vec::new();
        for (register, before) in session.description().registers.iter().zip(&self.before) {
            let Some(group) = register.group else { continue };
            let value = session.register(register);
            let reading = Reading { register, value, changed_bits: value ^ before };
            match groups.iter_mut().find(|(name, _)| *name == group) {
                Some((_, readings)) => readings.push(reading),
                None => groups.push((group, vec![reading])),
            }
        }
        groups
    }
}

/// Numbers go down as many columns as fit. Registers of flags come after them.
fn show_group(ui: &mut Ui, readings: &[Reading]) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
    let (numbers, flags): (Vec<_>, Vec<_>) =
        readings.iter().partition(|reading| reading.register.flags.is_empty());
    if !numbers.is_empty() {
        show_numbers(ui, &numbers);
    }
    for reading in flags {
        show_flags(ui, reading);
    }
}

fn show_numbers(ui: &mut Ui, readings: &[&Reading]) {
    let palette = Palette::of(ui);
    let widest = |width: fn(&Reading) -> usize| {
        readings.iter().map(|reading| width(reading)).max().unwrap_or_default()
    };
    let name_width = widest(|reading| reading.register.name.len());
    let hex_width = widest(|reading| reading.hex().len());
    let decimal_width = widest(|reading| reading.decimal_width());
    let characters = name_width + hex_width + decimal_width + 4;
    let fitting = ui.available_width() / (characters as f32 * theme::character_width(ui));
    let column_count = (fitting as usize).clamp(1, 2);
    ui.columns(column_count, |columns| {
        for (ui, readings) in
            columns.iter_mut().zip(readings.chunks(readings.len().div_ceil(column_count)))
        {
            for reading in readings {
                let (name, hex, decimal) =
                    (&reading.register.name, reading.hex(), reading.decimal());
                let (background, note) = mark(palette, reading.changed_bits != 0);
                let mut row = TextRow::default();
                row.push(&format!("{name:name_width$} "), palette.accent);
                let values = format!("{hex:>hex_width$} {decimal:>decimal_width$}");
                row.push_on(&values, palette.text, background);
                row.show(ui, &format!("{name} = {hex} hex, {decimal}{note}"));
            }
        }
    });
}

fn show_flags(ui: &mut Ui, reading: &Reading) {
    let palette = Palette::of(ui);
    ui.horizontal_wrapped(|ui| {
        ui.label(RichText::new(&reading.register.name).monospace().color(palette.accent));
        let (background, _) = mark(palette, reading.changed_bits != 0);
        ui.label(RichText::new(reading.hex()).monospace().background_color(background));
        for &(name, position) in reading.register.flags {
            let bit = reading.value >> position & 1;
            let changed = reading.changed_bits >> position & 1 == 1;
            let (background, note) = mark(palette, changed);
            let colour = if bit == 1 || changed { palette.text } else { palette.faint };
            let text = RichText::new(format!("{name}={bit}")).monospace().color(colour);
            ui.add(Label::new(text.background_color(background)).extend()).widget_info(|| {
                WidgetInfo::labeled(Role::Label, true, format!("{name} = {bit}{note}"))
            });
        }
    });
}

/// How a change looks, and how it sounds.
fn mark(palette: &Palette, changed: bool) -> (Color32, &'static str) {
    if changed { (palette.changed, ", changed") } else { (Color32::TRANSPARENT, "") }
}

impl Reading<'_> {
    fn hex(&self) -> String {
        format!("{:01$X}", self.value, self.register.bits.div_ceil(4) as usize)
    }

    fn decimal(&self) -> String {
        if self.register.float {
            format!("{:?}", f32::from_bits(self.value))
        } else {
            signed(self.value, self.register.bits).to_string()
        }
    }

    /// Room for any value, so that columns stay still.
    fn decimal_width(&self) -> usize {
        let bits = self.register.bits;
        let longest_integer = signed(1 << (bits - 1), bits).to_string().len();
        longest_integer.max(self.decimal().len())
    }
}
