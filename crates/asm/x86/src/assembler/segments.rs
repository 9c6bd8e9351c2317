//! Segments, groups and the location counter.

use asmlab_asm_core::{Diagnostic, Span};
use asmlab_machine::Content;
use iced_x86::Register;

use super::Assembler;
use super::data::Block;
use crate::executable::{COM_ORIGIN, MAX_PROGRAM_BYTES, SEGMENT_BYTES};
use crate::module::{Combine, Group, Part, Reference, Segment, Target};
use crate::statement::{Attributes, Definition, Expression};
use crate::syntax::Token;
use crate::value::Value;

const MAX_SEGMENTS: usize = 1000;
pub const NOP: u8 = 0x90;

impl Assembler {
    pub(super) fn offset(&self) -> u32 {
        self.pass.segment.map_or(0, |segment| self.pass.offsets[segment])
    }

    /// Such a segment can go in an object file for another linker, but not in a DOS program.
    pub fn is_32_bit(&self) -> bool {
        self.pass.segment.is_some_and(|segment| self.module.segments[segment].is_32_bit)
    }

    pub(super) fn current_segment(&self, span: Span) -> Result<usize, Diagnostic> {
        self.pass.segment.ok_or_else(|| Diagnostic::error(span, "this is outside any segment"))
    }

    /// Makes room for `length` bytes, and gives their segment and offset.
    pub(super) fn advance(
        &mut self,
        length: usize,
        span: Span,
    ) -> Result<(usize, u32), Diagnostic> {
        let (index, start) = (self.current_segment(span)?, self.offset());
        let end = start as usize + length;
        self.pass.volume += length;
        if end > SEGMENT_BYTES || self.pass.volume > MAX_PROGRAM_BYTES {
            return Err(self.overflow(span, end > SEGMENT_BYTES));
        }
        let bytes = &mut self.module.segments[index].bytes;
        bytes.resize(bytes.len().max(end), 0);
        self.pass.offsets[index] = end as u32;
        Ok((index, start))
    }

    /// Every later line overflows too, and gets the same error so that it is shown once.
    pub(super) fn overflow(&mut self, span: Span, is_of_segment: bool) -> Diagnostic {
        let first = || match is_of_segment {
            true => segment_too_large(span),
            false => Diagnostic::error(span, "the program is too large for DOS's memory"),
        };
        self.pass.overflow.get_or_insert_with(first).clone()
    }

    pub(super) fn enter_segment(
        &mut self,
        name: &Token,
        attributes: &Attributes,
    ) -> Result<(), Diagnostic> {
        let count = self.module.segments.len();
        let index = self.segment_indices.get(&name.id).copied().unwrap_or(count);
        if index == count {
            if count == MAX_SEGMENTS {
                return Err(Diagnostic::error(name.span, "there are too many segments"));
            }
            self.module.segments.push(Segment::new(
                name.to_string(),
                attributes.class.clone().unwrap_or_default(),
                attributes.alignment.unwrap_or(16),
                attributes.combine.unwrap_or(Combine::Private),
            ));
            self.module.segments[index].is_32_bit = attributes.is_32_bit;
            self.pass.offsets.push(0);
            self.segment_indices.insert(name.id, index);
        }
        self.pass.segment = Some(index);
        self.encoder.set_32_bit(self.is_32_bit());
        let paragraph = Value::address(Target::Segment(index as u16), Part::Paragraph, 0);
        self.define(name, Definition::Constant, Ok(paragraph))
    }

    pub(super) fn group(&mut self, name: &Token, members: &[Token]) -> Result<(), Diagnostic> {
        let groups = &mut self.module.groups;
        let known = groups.iter().position(|group| group.name.eq_ignore_ascii_case(&name.lower));
        let index = known.unwrap_or(groups.len());
        if index == MAX_SEGMENTS {
            return Err(Diagnostic::error(name.span, "there are too many groups"));
        } else if known.is_none() {
            groups.push(Group { name: name.to_string(), segments: Vec::new() });
        }
        let paragraph = Value::address(Target::Group(index as u16), Part::Paragraph, 0);
        self.define(name, Definition::Constant, Ok(paragraph))?;
        for member in members {
            let Some(&segment) = self.segment_indices.get(&member.id) else {
                return Err(Diagnostic::error(member.span, format!("`{member}` is not a segment")));
            };
            if !self.module.groups[index].segments.contains(&segment) {
                self.module.groups[index].segments.push(segment);
            }
        }
        Ok(())
    }

    pub(super) fn assume(
        &mut self,
        register: Register,
        held: Option<&Expression>,
    ) -> Result<(), Diagnostic> {
        self.pass.assumed_frames.remove(&register);
        self.pass.assumed_types.remove(&register);
        let Some(held) = held else { return Ok(()) };
        if !register.is_segment_register() {
            self.pass.assumed_types.insert(register, self.type_of(held)?);
            return Ok(());
        }
        match self.evaluate(held).map(|value| value.reference) {
            Ok(Some(Reference { target, part: Part::Paragraph, .. })) => {
                self.pass.assumed_frames.insert(register, target);
                Ok(())
            }
            other => {
                self.pass.has_bad_assumption = true;
                other?;
                let error = Diagnostic::error(held.span, "this is not a segment");
                Err(error.help("give the name that stands before `segment`"))
            }
        }
    }

    /// The segment in which a target lies, if that is known.
    pub(super) fn home_of(&self, target: Target) -> Option<usize> {
        match target {
            Target::Segment(index) => Some(index.into()),
            Target::External(index) => self.module.externals[usize::from(index)].segment,
            Target::Group(_) => None,
        }
    }

    /// Whether offsets from `frame` reach `segment`.
    pub(super) fn covers(&self, frame: Target, segment: usize) -> bool {
        match frame {
            Target::Group(index) => {
                self.module.groups[usize::from(index)].segments.contains(&segment)
            }
            _ => self.home_of(frame) == Some(segment),
        }
    }

    pub(super) fn load_at(&mut self, origin: &Expression) -> Result<(), Diagnostic> {
        let offset = segment_offset(self.constant(origin)?, origin.span)?;
        if self.module.origin.replace(offset).is_some_and(|earlier| earlier != offset) {
            let error = Diagnostic::error(origin.span, "the program already has an `org`");
            return Err(error.help("to pad up to an address, use `times`"));
        }
        Ok(())
    }

    /// The address from which a flat program's first segment counts.
    pub(super) fn flat_base(&self) -> Option<i64> {
        let is_first = self.module.is_flat && self.pass.segment == Some(0);
        is_first.then_some(self.module.origin.unwrap_or(COM_ORIGIN).into())
    }

    pub(super) fn set_origin(&mut self, origin: &Expression) -> Result<(), Diagnostic> {
        let index = self.current_segment(origin.span)?;
        let value = self.evaluate(origin)?;
        let is_unstarted = self.module.segments[index].bytes.is_empty();
        let offset = match value.reference {
            Some(reference) if reference.target == Target::Segment(index as u16) => value.number,
            None if self.module.is_flat && is_unstarted && self.module.origin.is_none() => {
                return self.load_at(origin);
            }
            _ if self.module.is_flat && is_unstarted && index > 0 => 0,
            _ => self.constant(origin)?.saturating_sub(self.flat_base().unwrap_or(0)),
        };
        let offset = u32::from(segment_offset(offset, origin.span)?);
        self.advance(offset.saturating_sub(self.offset()) as usize, origin.span)?;
        self.pass.offsets[index] = offset;
        Ok(())
    }

    pub(super) fn align(
        &mut self,
        boundary: &Expression,
        fill: Option<u8>,
    ) -> Result<(), Diagnostic> {
        let size = self.count(boundary)?;
        if !size.is_power_of_two() {
            return Err(Diagnostic::error(
                boundary.span,
                "an alignment must be 2, 4, 8, 16 and so on",
            ));
        }
        let index = self.current_segment(boundary.span)?;
        let length = self.offset().next_multiple_of(size) - self.offset();
        let segment = &mut self.module.segments[index];
        segment.alignment = segment.alignment.max(size);
        let content = segment.lines.last().map_or(Content::Data, |line| line.content);
        let fill = fill.unwrap_or(if content == Content::Code { NOP } else { 0 });
        let mut block = Block::default();
        match fill {
            0 => block.reserve(length as usize),
            _ => block.store(&vec![fill; length as usize]),
        }
        self.emit(&block, content, boundary.span)
    }
}

fn segment_offset(number: i64, span: Span) -> Result<u16, Diagnostic> {
    u16::try_from(number)
        .map_err(|_| Diagnostic::error(span, "this address is outside the segment"))
}

pub fn segment_too_large(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this makes the segment larger than 64 KB")
        .help("use less, or put some of it in another segment")
}
