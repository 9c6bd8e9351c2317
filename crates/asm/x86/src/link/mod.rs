//! Joins modules into one program.

mod layout;
mod libraries;
mod names;
mod stand_ins;

use asmlab_asm_core::{Diagnostic, Diagnostics, Severity, Span};
use asmlab_machine as machine;

use crate::executable::{
    COM_ORIGIN, Executable, MAX_PROGRAM_BYTES, PlacedSegment, Pointer, SEGMENT_BYTES,
};
use crate::module::{Entry, Fixup, Module, Part, Symbol, Target, Visibility};
use layout::{Layout, Piece, Placement};
pub use libraries::Libraries;
use names::Exports;
pub use stand_ins::StandIns;

/// `None` if there were errors.
pub fn link(modules: &[Module], diagnostics: &mut Diagnostics) -> Option<Executable> {
    if let Some(wide) = modules.iter().find(|module| {
        module.segments.iter().any(|segment| segment.is_32_bit && segment.first_code().is_some())
    }) {
        let message =
            format!("{} has 32-bit code, and only 16-bit DOS programs can be linked", wide.name);
        diagnostics.push(Diagnostic::unplaced(message).help("write `use16` on its segments"));
        return None;
    }
    let entry = only_entry(modules, diagnostics);
    let origin = flat_origin(modules, entry);
    let layout = Layout::new(modules, origin.map(|origin| origin.placed_from));
    let (limit, room) = match origin {
        Some(_) => (SEGMENT_BYTES, "the one 64 KB segment of a .com program"),
        None => (MAX_PROGRAM_BYTES, "DOS's memory"),
    };
    if layout.end as usize > limit {
        diagnostics.push(Diagnostic::unplaced(format!("the program is too large for {room}")));
        return None;
    }
    let program = Executable {
        bytes: vec![0; layout.end as usize],
        stored_length: origin.map_or(0, |origin| origin.first_byte.into()),
        origin: origin.map(|origin| origin.first_byte),
        stack: layout.stack,
        presets: modules.iter().flat_map(|module| &module.presets).copied().collect(),
        gap: layout.gap.clone(),
        ..Executable::default()
    };
    let mut linker =
        Linker { modules, exports: Exports::of(modules, diagnostics), layout, program };
    linker.copy_segments(diagnostics);
    linker.list_symbols();
    linker.list_segments();
    linker.program.entry = diagnostics.check(linker.start())?;
    (!diagnostics.has_errors()).then_some(linker.program)
}

struct Linker<'a> {
    modules: &'a [Module],
    exports: Exports<'a>,
    layout: Layout,
    program: Executable,
}

#[derive(Clone, Copy)]
struct FlatOrigin {
    placed_from: u16,
    first_byte: u16,
}

fn error(span: Option<Span>, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, span, message)
}

fn with_note(error: Diagnostic, span: Option<Span>, text: &str) -> Diagnostic {
    span.into_iter().fold(error, |error, span| error.note(span, text))
}

fn only_entry(modules: &[Module], diagnostics: &mut Diagnostics) -> Option<(usize, Entry)> {
    let mut entries =
        modules.iter().enumerate().filter_map(|(index, module)| Some((index, module.entry?)));
    let first = entries.next()?;
    for (module, other) in entries {
        let [earlier, later] = [first.0, module].map(|module| &modules[module].name);
        let message = format!("two files say where the program starts: {earlier} and {later}");
        let error = error(other.span, message);
        diagnostics.push(
            with_note(error, first.1.span, "this is the other")
                .help("only the main file names a label after `end`"),
        );
    }
    Some(first)
}

/// A program is flat if its main module says so, or if it has the shape of a .com program: it
/// starts at an `org 100h` in its first segment, and never asks for a segment's address.
fn flat_origin(modules: &[Module], entry: Option<(usize, Entry)>) -> Option<FlatOrigin> {
    let main = modules.get(entry.map_or(0, |(module, _)| module))?;
    if main.is_flat {
        let origin = modules.iter().find_map(|module| module.origin).unwrap_or(COM_ORIGIN);
        return Some(FlatOrigin { placed_from: origin, first_byte: origin });
    }
    let first = modules[0].segments.first()?;
    // An object file has no lines, so there `org 100h` shows only as zeros before the entry point.
    let first_byte = || first.bytes.iter().position(|byte| *byte != 0).map(|offset| offset as u32);
    let first_line = first.lines.iter().map(|line| line.offset).min().or_else(first_byte)?;
    let starts_there = entry.is_none_or(|(module, entry)| {
        // In a source the `org` is plain to see, whichever label END names.
        let is_near = entry.offset <= COM_ORIGIN.into() || !first.lines.is_empty();
        (module, entry.target) == (0, Target::Segment(0)) && is_near
    });
    let own = modules.iter().filter(|module| !module.is_guest);
    let mut fixups = own.flat_map(|module| &module.segments).flat_map(|segment| &segment.fixups);
    let is_com = first_line == COM_ORIGIN.into()
        && starts_there
        && fixups.all(|fixup| fixup.reference.part != Part::Paragraph);
    is_com.then_some(FlatOrigin { placed_from: 0, first_byte: COM_ORIGIN })
}

/// With no label after END, a program starts at the top of the first segment that has code.
fn entry_of(modules: &[Module]) -> Option<(usize, Entry)> {
    let numbered = || modules.iter().enumerate();
    let named = numbered().find_map(|(index, module)| Some((index, module.entry?)));
    named.or_else(|| numbered().find_map(|(index, module)| Some((index, module.first_code()?))))
}

impl Linker<'_> {
    fn copy_segments(&mut self, diagnostics: &mut Diagnostics) {
        for (module_index, module) in self.modules.iter().enumerate() {
            let mut missing = Vec::new();
            for (index, segment) in module.segments.iter().enumerate() {
                let placement = self.layout.placements[module_index][index];
                if placement.is_absolute {
                    continue;
                }
                let mut bytes = segment.bytes.clone();
                for fixup in &segment.fixups {
                    let target = fixup.reference.target;
                    if missing.contains(&target) {
                        continue;
                    }
                    match diagnostics.check(self.resolve(module_index, placement, fixup)) {
                        Some(value) => patch(&mut bytes, &segment.bytes, fixup, value),
                        None => missing.push(target),
                    }
                }
                let (start, stored) = (placement.address as usize, &bytes[..segment.stored_length]);
                // Common segments overlap, and what one leaves unset another may set.
                for (byte, own) in self.program.bytes[start..].iter_mut().zip(stored) {
                    *byte = if *own == 0 { *byte } else { *own };
                }
                if !stored.is_empty() {
                    self.program.stored_length =
                        self.program.stored_length.max(start + stored.len());
                }
                self.program.lines.extend(segment.lines.iter().map(|line| machine::Line {
                    address: placement.address + line.offset,
                    length: line.length,
                    content: line.content,
                    location: line.location,
                }));
            }
        }
        self.program.lines.sort_by_key(|line| line.address);
    }

    /// What belongs in a fixup's field.
    fn resolve(
        &mut self,
        module: usize,
        within: Placement,
        fixup: &Fixup,
    ) -> Result<i64, Diagnostic> {
        let Fixup { reference, span, size, .. } = *fixup;
        let target = self.locate(module, reference.target, span)?;
        let frame = match reference.frame {
            _ if target.is_absolute => target.frame,
            Some(frame @ Target::External(_)) => self.locate(module, frame, span)?.usual_frame,
            Some(frame) => self.locate(module, frame, span)?.frame,
            None => target.usual_frame,
        };
        let error = |span: Option<Span>, message: &str| match span {
            Some(_) => error(span, message),
            None => error(
                None,
                format!("{} cannot be linked: {message}", self.describe(module, reference.target)),
            ),
        };
        let field = within.address + fixup.offset;
        let address = i64::from(target.address).wrapping_add(fixup.addend);
        let offset = address.wrapping_sub(i64::from(frame) * 16);
        // In an object file an addend wraps round, and so says nothing about what is in reach.
        let reach = if span.is_some() { address } else { target.address.into() };
        Ok(match reference.part {
            Part::Paragraph => {
                self.program.relocations.extend((!target.is_absolute).then_some(field));
                i64::from(frame).wrapping_add(fixup.addend)
            }
            Part::Distance => {
                let distance = address.wrapping_sub(i64::from(field + u32::from(size)));
                if size == 1 && i8::try_from(distance).is_err() {
                    return Err(error(span, "this label is too far away for a short jump"));
                } else if u16::try_from(reach.wrapping_sub(i64::from(within.usual_frame) * 16))
                    .is_err()
                {
                    return Err(error(span, "this label is out of reach, in another segment")
                        .help("declare it `far`, or put both in one public segment"));
                }
                distance
            }
            _ if size < 4
                && !target.is_absolute
                && reach > i64::from(frame) * 16 + SEGMENT_BYTES as i64 =>
            {
                return Err(error(
                    span,
                    "this is more than 64 KB from the start of its segment or group",
                ));
            }
            Part::Offset if size == 1 && !(-256..256).contains(&(offset as i16)) => {
                return Err(error(
                    span,
                    &format!("this is {}, which does not fit in a byte", offset as u16),
                ));
            }
            Part::HighByte => offset >> 8,
            Part::Offset | Part::LowByte => offset,
        })
    }

    fn locate(
        &self,
        module: usize,
        target: Target,
        span: Option<Span>,
    ) -> Result<Placement, Diagnostic> {
        Ok(match target {
            Target::Segment(index) => self.layout.placements[module][usize::from(index)],
            Target::Group(index) => {
                let name =
                    self.modules[module].groups[usize::from(index)].name.to_ascii_uppercase();
                let frame = self.layout.group_frames.get(&name).copied().unwrap_or(0);
                Placement::new(frame * 16, frame * 16, frame)
            }
            Target::External(index) => {
                let (module, index) = self.exports.resolve(module, index, span)?;
                self.placement_of(module, &self.modules[module].symbols[index])
            }
        })
    }

    /// For an error that has no line to point at.
    fn describe(&self, module: usize, target: Target) -> String {
        let module = &self.modules[module];
        let name = match target {
            Target::Segment(index) => &module.segments[usize::from(index)].name,
            Target::Group(index) => &module.groups[usize::from(index)].name,
            Target::External(index) => &module.externals[usize::from(index)].name,
        };
        format!("the use of `{name}` in {}", module.name)
    }

    fn list_segments(&mut self) {
        for pieces in &self.layout.segments {
            let placed = |&(module, index): &Piece| {
                (&self.modules[module].segments[index], self.layout.placements[module][index])
            };
            let group_of = |&(module, index): &Piece| {
                Some(
                    self.modules[module].groups[self.modules[module].group_of(index)?].name.clone(),
                )
            };
            let ends =
                pieces.iter().map(placed).map(|(own, at)| at.address + own.bytes.len() as u32);
            let (first, placement) = placed(&pieces[0]);
            self.program.segments.extend((!placement.is_absolute).then(|| PlacedSegment {
                name: first.name.clone(),
                class: first.class.clone(),
                group: pieces.iter().find_map(group_of).unwrap_or_default(),
                frame: placement.usual_frame,
                start: placement.segment_start,
                end: ends.fold(placement.address, u32::max),
            }));
        }
    }

    fn placement_of(&self, module: usize, symbol: &Symbol) -> Placement {
        let constant = Placement { is_absolute: true, ..Placement::default() };
        let segment =
            symbol.segment.map_or(constant, |index| self.layout.placements[module][index]);
        Placement { address: segment.address.wrapping_add(symbol.value as u32), ..segment }
    }

    fn list_symbols(&mut self) {
        for (index, module) in self.modules.iter().enumerate() {
            let is_listed =
                |symbol: &&Symbol| symbol.segment.is_some() || symbol.defined_at.is_some();
            for symbol in module.symbols.iter().filter(is_listed) {
                let placement = self.placement_of(index, symbol);
                let list = match symbol.visibility {
                    Visibility::StandIn => &mut self.program.stand_ins,
                    _ => &mut self.program.symbols,
                };
                list.push(machine::Symbol {
                    name: symbol.name.clone(),
                    value: placement.address.wrapping_sub(placement.usual_frame * 16),
                    address: (!placement.is_absolute).then_some(placement.address),
                    element_size: symbol.element_size,
                    defined_at: symbol.defined_at.map(|(_, location)| location),
                });
            }
        }
    }

    fn start(&self) -> Result<Pointer, Diagnostic> {
        let (module, entry) = entry_of(self.modules)
            .ok_or_else(|| Diagnostic::unplaced("the program has no instructions"))?;
        let place = self.locate(module, entry.target, entry.span)?;
        let offset = (i64::from(place.address) - i64::from(place.usual_frame) * 16)
            .wrapping_add(entry.offset);
        // A label just above `org 100h` marks the first instruction too.
        let offset = (offset as u16).max(self.program.origin.unwrap_or(0));
        Ok(Pointer { segment: place.usual_frame as u16, offset })
    }
}

/// Adds the change to the field, since fixups may overlap: a pair of them is how Microsoft C turns
/// an x87 instruction into a call of its emulator.
fn patch(bytes: &mut [u8], unpatched: &[u8], fixup: &Fixup, value: i64) {
    let field = fixup.offset as usize..fixup.offset as usize + usize::from(fixup.size);
    let number =
        |all: &[u8]| all[field.clone()].iter().rfold(0, |sum, &byte| sum << 8 | i64::from(byte));
    let sum = value.wrapping_add(number(bytes) - number(unpatched));
    bytes[field.clone()].copy_from_slice(&sum.to_le_bytes()[..field.len()]);
}
