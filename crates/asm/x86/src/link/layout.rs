//! Gives every segment of every module its address.

use rustc_hash::FxHashMap;

use crate::executable::Pointer;
use crate::module::{Combine, Module, Segment};

/// Where one module's piece of a segment went.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub address: u32,
    /// The paragraph at which the whole segment starts.
    pub frame: u32,
    /// The paragraph of its group, or else `frame`.
    pub usual_frame: u32,
    /// It is not part of the program, and does not move with it.
    pub is_absolute: bool,
}

#[derive(Default)]
pub struct Layout {
    /// By module, and then by segment.
    pub placements: Vec<Vec<Placement>>,
    /// By name, in upper case.
    pub group_frames: FxHashMap<String, u32>,
    pub stack: Option<Pointer>,
    pub end: u32,
}

/// A module's index, and that of one of its segments.
type Piece = (usize, usize);

/// A segment's first piece, and all of its pieces.
type Joined<'a> = (&'a Segment, Vec<Piece>);

impl Layout {
    /// A flat program has an origin, and all its offsets count from address 0.
    pub fn new(modules: &[Module], origin: Option<u16>) -> Layout {
        let placements =
            modules.iter().map(|module| vec![Placement::default(); module.segments.len()]);
        let end = origin.unwrap_or(0).into();
        let mut layout = Layout { placements: placements.collect(), end, ..Layout::default() };
        let segments = combine(modules);
        for pieces in &segments {
            layout.place(modules, pieces, origin.is_some());
        }
        for pieces in &segments {
            let group_of = |&(module, index): &Piece| {
                Some(&modules[module].groups[modules[module].group_of(index)?])
            };
            let Some(group) = pieces.iter().find_map(group_of) else { continue };
            // Segments are in order of address, so a group's first is its lowest.
            let own = layout.placements[pieces[0].0][pieces[0].1].frame;
            let frame = *layout.group_frames.entry(group.name.to_ascii_uppercase()).or_insert(own);
            pieces
                .iter()
                .for_each(|&(module, index)| layout.placements[module][index].usual_frame = frame);
        }
        layout
    }

    fn place(&mut self, modules: &[Module], pieces: &[Piece], is_flat: bool) {
        let mut start = None;
        for &(module, index) in pieces {
            let segment = &modules[module].segments[index];
            let placement = &mut self.placements[module][index];
            let address = match (segment.combine, start) {
                (Combine::At(paragraph), _) => {
                    let frame = paragraph.into();
                    *placement = Placement {
                        address: frame * 16,
                        frame,
                        usual_frame: frame,
                        is_absolute: true,
                    };
                    continue;
                }
                (Combine::Common, Some(start)) => start,
                _ if segment.bytes.is_empty() && is_flat => self.end,
                _ => self.end.next_multiple_of(segment.alignment),
            };
            let frame = if is_flat { 0 } else { *start.get_or_insert(address) / 16 };
            *placement = Placement { address, frame, usual_frame: frame, is_absolute: false };
            self.end = self.end.max(address + segment.bytes.len() as u32);
            if segment.combine == Combine::Stack && !segment.bytes.is_empty() {
                self.stack =
                    Some(Pointer { segment: frame as u16, offset: (self.end - frame * 16) as u16 });
            }
        }
    }
}

/// The program's segments in order, each as its pieces. Segments of one class go together.
fn combine(modules: &[Module]) -> Vec<Vec<Piece>> {
    let mut classes: Vec<(&str, Vec<Joined>)> = Vec::new();
    for (module_index, module) in modules.iter().enumerate() {
        for (index, segment) in module.segments.iter().enumerate() {
            let known =
                classes.iter().position(|(class, _)| class.eq_ignore_ascii_case(&segment.class));
            let class = known.unwrap_or_else(|| {
                classes.push((&segment.class, Vec::new()));
                classes.len() - 1
            });
            let members = &mut classes[class].1;
            let is_shared = |segment: &Segment| {
                matches!(segment.combine, Combine::Public | Combine::Stack | Combine::Common)
            };
            let joins = |first: &Segment| {
                is_shared(first)
                    && is_shared(segment)
                    && first.name.eq_ignore_ascii_case(&segment.name)
            };
            match members.iter_mut().find(|(first, _)| joins(first)) {
                Some((_, pieces)) => pieces.push((module_index, index)),
                None => members.push((segment, vec![(module_index, index)])),
            }
        }
    }
    classes.into_iter().flat_map(|(_, members)| members).map(|(_, pieces)| pieces).collect()
}
