use asmlab_session::RegisterInfo;
use egui::{CollapsingHeader, Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2};

use super::value::{Cell, Inspector, Radix};
use super::{TextRow, allocate_row, scrolling};
use crate::theme::{self, Palette, ROW_HEIGHT};

struct Reading {
    register: RegisterInfo,
    cell: Cell,
    changed_bits: u32,
}

pub fn show(ui: &mut Ui, inspector: &mut Inspector) {
    scrolling(ui, |ui| {
        let mut groups = groups(inspector).into_iter();
        if let Some((_, everyday)) = groups.next() {
            ui.scope(|ui| show_group(ui, inspector, &everyday));
        }
        ui.horizontal(|ui| {
            ui.weak("In hexadecimal and");
            inspector.radix.choose(ui);
        });
        for (name, readings) in groups {
            CollapsingHeader::new(RichText::new(format!("{name} registers")).weak())
                .show_unindented(ui, |ui| show_group(ui, inspector, &readings));
        }
    });
}

fn groups(inspector: &Inspector) -> Vec<(&'static str, Vec<Reading>)> {
    let (run, mut groups) = (&*inspector.run, Vec::<(&str, Vec<Reading>)>::new());
    for (register, before) in run.session.description().registers.iter().zip(&run.before.registers)
    {
        let (Some(group), Ok(field)) = (register.group, run.session.field(&register.name)) else {
            continue;
        };
        let changed_bits = run.session.register(register) ^ before;
        let cell = Cell::of_register(run, field, changed_bits != 0);
        let reading = Reading { register: register.clone(), cell, changed_bits };
        match groups.iter_mut().find(|(name, _)| *name == group) {
            Some((_, readings)) => readings.push(reading),
            None => groups.push((group, vec![reading])),
        }
    }
    groups
}

/// Numbers go down as many columns as fit. Registers of flags come after them.
fn show_group(ui: &mut Ui, inspector: &mut Inspector, readings: &[Reading]) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
    let (numbers, flags): (Vec<_>, Vec<_>) =
        readings.iter().partition(|reading| reading.register.flags.is_empty());
    if !numbers.is_empty() {
        show_numbers(ui, inspector, &numbers);
    }
    for reading in flags {
        show_flags(ui, inspector, reading);
    }
}

fn show_numbers(ui: &mut Ui, inspector: &mut Inspector, readings: &[&Reading]) {
    let (palette, radix, space) = (Palette::of(ui), *inspector.radix, theme::character_width(ui));
    let other =
        |cell: &Cell| if radix == Radix::Hexadecimal { String::new() } else { cell.text(radix) };
    let widest = |width: &dyn Fn(&Reading) -> usize| {
        readings.iter().map(|own| width(own)).max().unwrap_or(0)
    };
    let name_width = widest(&|reading| reading.register.name.len());
    let hex_width = widest(&|reading| reading.cell.hex().len());
    let other_width = widest(&|own| radix.width(own.cell.bits).max(other(&own.cell).len()));
    let width = (name_width + hex_width + other_width + 4) as f32 * space;
    let column_count = ((ui.available_width() / width) as usize).clamp(1, 4);
    ui.columns(column_count, |columns| {
        for (ui, readings) in
            columns.iter_mut().zip(readings.chunks(readings.len().div_ceil(column_count)))
        {
            for Reading { register, cell, .. } in readings {
                let (name, hex, other) = (&register.name, cell.hex(), other(cell));
                let row =
                    allocate_row(ui, &format!("{name} = {hex} hex, {other}{}", cell.note())).rect;
                TextRow::of(name, palette.register).paint(ui, row, row.left());
                let left = row.left() + (name_width + 1) as f32 * space;
                inspector.show(
                    ui,
                    row,
                    left,
                    cell,
                    &format!("{hex:>hex_width$} {other:>other_width$}"),
                );
            }
        }
    });
}

fn show_flags(
    ui: &mut Ui,
    inspector: &mut Inspector,
    Reading { register, cell, changed_bits }: &Reading,
) {
    let (palette, space) = (Palette::of(ui), theme::character_width(ui));
    ui.horizontal_wrapped(|ui| {
        ui.label(RichText::new(&register.name).monospace().color(palette.register));
        let mut show = |inspector: &mut Inspector, cell: &Cell, text: String| {
            let (place, label): (Rect, _) =
                ui.allocate_exact_size(vec2(text.len() as f32 * space, ROW_HEIGHT), Sense::hover());
            let spoken = text.replace('=', " = ") + cell.note();
            label.widget_info(|| WidgetInfo::labeled(Role::Label, true, &spoken));
            inspector.show(ui, place, place.left(), cell, &text);
        };
        show(inspector, cell, cell.hex());
        for &(name, position) in register.flags {
            let Ok(field) = inspector.run.session.field(name) else { continue };
            let flag = Cell::of_register(inspector.run, field, changed_bits >> position & 1 == 1);
            show(inspector, &flag, format!("{name}={}", flag.value.unwrap_or(0)));
        }
    });
}
