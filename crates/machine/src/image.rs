//! A built program: its bytes, its names, and the source line behind each address.

/// Which of a build's source files, in the order they were read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub file: FileId,
    /// Counted from 1.
    pub line: u32,
}

/// Addresses and lengths are in the bus's own unit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    pub chunks: Vec<Chunk>,
    /// The first program counter.
    pub entry: u32,
    /// The first stack pointer, written as a program counter is, if the program chooses it.
    pub stack: Option<u32>,
    pub symbols: Vec<Symbol>,
    /// The entries of a library's routines, which may run in place of the program's own.
    pub stand_ins: Vec<Symbol>,
    /// Sorted by address.
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    pub address: u32,
    /// Little-endian, where a unit is more than a byte.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    /// What the name means in an operand: a constant, an address, or an offset in a segment.
    pub value: u32,
    /// The bus address of a label. `None` for a constant.
    pub address: Option<u32>,
    /// Bytes in each element, for a label on data.
    pub element_size: Option<u32>,
    pub defined_at: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Code,
    Data,
}

/// What one source line became. A macro's code belongs to the line that used the macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub address: u32,
    pub length: u32,
    pub content: Content,
    pub location: Location,
}

impl Image {
    pub fn line_at(&self, address: u32) -> Option<&Line> {
        let after = self.lines.partition_point(|line| line.address <= address);
        self.lines[..after].last().filter(|line| address - line.address < line.length)
    }

    /// Finds a symbol by its exact name, or else in any case.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        let exact = self.symbols.iter().find(|symbol| symbol.name == name);
        exact.or_else(|| self.symbols.iter().find(|symbol| symbol.name.eq_ignore_ascii_case(name)))
    }
}
