//! The records that hold addresses: fixups, and the end record with its entry point.

use nom::Parser;
use nom::combinator::cond;
use nom::number::complete::{be_u16, u8 as byte};

use super::Flaw;
use super::read::{BAD_INDEX, Reader, index};
use crate::module::{Combine, Entry, Fixup, Part, Reference, Target};

/// Frames and targets that later fixups can use by number.
#[derive(Default)]
pub struct Threads {
    frames: [Option<Datum>; 4],
    targets: [Option<Datum>; 4],
}

/// The data record that fixups apply to.
pub struct LatestData {
    pub segment: usize,
    pub start: u32,
    /// For repeated data, each byte's place in the record.
    pub origins: Option<Vec<u16>>,
}

#[derive(Clone, Copy)]
enum Datum {
    Named(Target),
    /// The segment that holds the field.
    OfField,
    OfTarget,
}

struct Address {
    target: Target,
    frame: Option<Target>,
    displacement: u32,
}

impl Reader<'_> {
    pub fn fixups(&mut self, mut input: &[u8]) -> Result<(), Flaw> {
        while let Some(&first) = input.first() {
            input = if first & 0x80 == 0 {
                self.thread(first, &input[1..])
            } else {
                self.fixup(input)
            }?;
        }
        Ok(())
    }

    pub fn end(&mut self, body: &[u8]) -> Result<(), Flaw> {
        let (rest, kind) = byte(body)?;
        if kind & 0x40 != 0 {
            let (_, Address { target, displacement, .. }) = self.address(rest)?;
            self.module.entry = Some(Entry { target, offset: displacement.into(), span: None });
        }
        Ok(())
    }

    fn thread<'i>(&mut self, first: u8, input: &'i [u8]) -> Result<&'i [u8], Flaw> {
        let (threads, method) = match first & 0x40 {
            0 => (&mut self.threads.targets, first >> 2 & 3),
            _ => (&mut self.threads.frames, first >> 2 & 7),
        };
        let (rest, datum) = datum(method, input)?;
        threads[usize::from(first & 3)] = Some(datum);
        Ok(rest)
    }

    fn fixup<'i>(&mut self, input: &'i [u8]) -> Result<&'i [u8], Flaw> {
        let (rest, location) = be_u16(input)?;
        let (rest, address) = self.address(rest)?;
        let offset = if location & 0x4000 == 0 { Part::Distance } else { Part::Offset };
        let fields: &[(Part, u8)] = match location >> 10 & 0xf {
            0 if offset == Part::Offset => &[(Part::LowByte, 1)],
            0 => &[(offset, 1)],
            1 | 5 => &[(offset, 2)],
            2 => &[(Part::Paragraph, 2)],
            3 => &[(offset, 2), (Part::Paragraph, 2)],
            4 => &[(Part::HighByte, 1)],
            9 | 13 => &[(offset, 4)],
            11 => &[(offset, 4), (Part::Paragraph, 2)],
            _ => return Err(Flaw::Damaged("it has a fixup of no known kind")),
        };
        let LatestData { segment, start, origins } = self.latest.as_ref().ok_or(BAD_INDEX)?;
        let (segment, written_at) = (*segment, location & 0x3ff);
        let places: Vec<u32> = match origins {
            _ if matches!(self.module.segments[segment].combine, Combine::At(_)) => Vec::new(),
            None => vec![start + u32::from(written_at)],
            Some(origins) => {
                let copies = (*start..).zip(origins).filter(|(_, origin)| **origin == written_at);
                copies.map(|(place, _)| place).collect()
            }
        };
        self.spend(origins.as_ref().map_or(0, Vec::len) + places.len() * size_of::<Fixup>())?;
        for mut place in places {
            for &(part, size) in fields {
                self.add_fixup(segment, place, part, size, &address)?;
                place += u32::from(size);
            }
        }
        Ok(rest)
    }

    /// Some tools put the number to add in the fixup, and some in the field itself.
    fn add_fixup(
        &mut self,
        segment: usize,
        offset: u32,
        part: Part,
        size: u8,
        address: &Address,
    ) -> Result<(), Flaw> {
        let segment = &mut self.module.segments[segment];
        let field = segment.bytes.get(offset as usize..offset as usize + usize::from(size));
        let stored =
            field.ok_or(BAD_INDEX)?.iter().rfold(0, |sum, &byte| sum << 8 | u32::from(byte));
        let Address { target, frame, displacement } = *address;
        let sum = stored.wrapping_add(displacement);
        let addend = match (part, size) {
            (Part::Paragraph, ..) => stored.into(),
            (Part::HighByte, ..) => i64::from(displacement) + i64::from(stored << 8),
            (Part::Distance, 1) => i64::from(displacement) + i64::from(stored as i8),
            (_, 4) => (sum as i32).into(),
            _ => (sum as i16).into(),
        };
        let reference = Reference { target, part, frame, symbol: None };
        segment.fixups.push(Fixup { offset, size, reference, addend, span: None });
        Ok(())
    }

    fn address<'i>(&self, input: &'i [u8]) -> Result<(&'i [u8], Address), Flaw> {
        let (rest, methods) = byte(input)?;
        let threaded = |threads: &[Option<Datum>; 4], number: u8, rest| {
            Ok((rest, threads[usize::from(number & 3)].ok_or(BAD_INDEX)?))
        };
        let (rest, frame) = match methods & 0x80 {
            0 => datum(methods >> 4 & 7, rest),
            _ => threaded(&self.threads.frames, methods >> 4, rest),
        }?;
        let (rest, target) = match methods & 0x08 {
            0 => datum(methods & 3, rest),
            _ => threaded(&self.threads.targets, methods, rest),
        }?;
        let (rest, displacement) = cond(methods & 0x04 == 0, self.number()).parse(rest)?;
        let Datum::Named(target) = target else { return Err(BAD_INDEX) };
        let frame = match frame {
            Datum::Named(frame) => Some(frame),
            Datum::OfField => self.latest.as_ref().map(|data| Target::Segment(data.segment as u16)),
            Datum::OfTarget => Some(target),
        };
        Ok((rest, Address { target, frame, displacement: displacement.unwrap_or(0) }))
    }
}

fn datum(method: u8, input: &[u8]) -> Result<(&[u8], Datum), Flaw> {
    let target = match method {
        0 => Target::Segment,
        1 => Target::Group,
        2 => Target::External,
        4 => return Ok((input, Datum::OfField)),
        5 => return Ok((input, Datum::OfTarget)),
        _ => return Err(Flaw::Damaged("it has an address of no known kind")),
    };
    let (rest, index) = index(input)?;
    // MASM leaves it out in some fixups for a debugger, which are never applied.
    Ok((rest, Datum::Named(target(index.map_or(u16::MAX, |index| index as u16)))))
}
