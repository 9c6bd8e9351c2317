//! One assembled file, as the linker takes it. The shape is that of an OMF object module.

use asmlab_asm_core::Span;
use asmlab_machine::{Content, Location};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub segments: Vec<Segment>,
    pub groups: Vec<Group>,
    pub externals: Vec<External>,
    pub symbols: Vec<Symbol>,
    pub entry: Option<Entry>,
    /// All segments share one frame, as in a .com file.
    pub is_flat: bool,
    /// The offset at which a flat program is loaded, if it says.
    pub origin: Option<u16>,
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub name: String,
    pub class: String,
    pub alignment: u32,
    pub combine: Combine,
    pub bytes: Vec<u8>,
    /// The bytes from here on were only reserved, and need not be in a file.
    pub stored_length: usize,
    pub fixups: Vec<Fixup>,
    pub lines: Vec<Line>,
}

/// What becomes of segments with the same name and class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Private,
    Public,
    Stack,
    Common,
    /// Names memory at this paragraph, and is not part of the program.
    At(u16),
}

#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub segments: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct External {
    pub name: String,
    /// The segment in which it was declared, and so is taken to lie.
    pub segment: Option<usize>,
}

/// An index into one of a module's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Segment(u16),
    Group(u16),
    External(u16),
}

/// Which part of an address is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Offset,
    LowByte,
    HighByte,
    /// The frame's paragraph, which is known only once the program is loaded.
    Paragraph,
    /// From the end of the field.
    Distance,
}

/// A number that only the linker can work out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub target: Target,
    pub part: Part,
    /// What offsets count from. By default the target's group, or else its segment.
    pub frame: Option<Target>,
}

#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    pub offset: u32,
    pub size: u8,
    pub reference: Reference,
    pub addend: i64,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub offset: u32,
    pub length: u32,
    pub content: Content,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    /// `None` for a constant.
    pub segment: Option<usize>,
    pub value: i64,
    pub element_size: Option<u32>,
    pub visibility: Visibility,
    pub defined_at: Option<(Span, Location)>,
}

/// From most to least eager to answer another module's reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Public,
    /// Used if nothing public has its name. MASM 6 makes procedures public and MASM 5 does not,
    /// and programs rely on each.
    Offered,
    Private,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub target: Target,
    pub offset: i64,
    pub span: Option<Span>,
}

impl Module {
    pub fn group_of(&self, segment: usize) -> Option<usize> {
        self.groups.iter().position(|group| group.segments.contains(&segment))
    }
}
