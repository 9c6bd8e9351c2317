//! Reads `.obj` files: the plain kind of PennSim and the second edition, and lc3tools' own.
//! lc3-ensemble's are read by `ensemble`.

use std::path::Path;

use asmlab_asm_core::Diagnostic;
use asmlab_machine::Symbol;
use nom::combinator::all_consuming;
use nom::multi::{length_data, many0};
use nom::number::complete::{be_u16, le_u16, le_u32, u8 as byte};
use nom::{IResult, Parser};

use crate::ensemble;
use crate::link::Loaded;

const LC3TOOLS_MAGIC: &[u8] = b"\x1c\x30\x15\xc0\x01";
const ENSEMBLE_MAGICS: [&[u8]; 2] = [ensemble::BINARY_MAGIC, ensemble::TEXT_MAGIC.as_bytes()];
/// The marks of LC-4's code, data and symbol sections.
const LC4_MAGICS: [&[u8]; 3] = [b"\xca\xde", b"\xda\xda", b"\xc3\xb7"];
/// ELF, and COFF for the 386 and for x86-64.
const OTHER_MAGICS: [&[u8]; 3] = [b"\x7fELF", b"\x4c\x01", b"\x64\x86"];

#[derive(Default)]
pub struct Object {
    pub blocks: Vec<Loaded>,
    pub labels: Vec<Symbol>,
    pub imports: Vec<Import>,
}

/// A word that is to hold the address of another file's label.
pub struct Import {
    pub address: u16,
    pub label: String,
}

pub fn is_lc3tools(bytes: &[u8]) -> bool {
    bytes.starts_with(LC3TOOLS_MAGIC)
}

/// Whether a file named `.obj` is ours to read or refuse. A plain one has no magic number, so it
/// is whatever is neither text nor another machine's object.
pub fn is_object(bytes: &[u8]) -> bool {
    let is_text =
        str::from_utf8(bytes).is_ok_and(|text| text.contains('\n') && !text.contains('\0'));
    starts_with_any(bytes, &ENSEMBLE_MAGICS)
        || !(is_text || is_omf(bytes) || starts_with_any(bytes, &OTHER_MAGICS))
}

/// A DOS object opens with a record that holds just a name and a checksum.
fn is_omf(bytes: &[u8]) -> bool {
    matches!(*bytes, [0x80 | 0x82, low, high, name_length, ..]
        if u16::from_le_bytes([low, high]) == u16::from(name_length) + 2)
}

fn starts_with_any(bytes: &[u8], magics: &[&[u8]]) -> bool {
    magics.iter().any(|magic| bytes.starts_with(magic))
}

pub fn read(path: &Path, bytes: &[u8]) -> Result<Object, Diagnostic> {
    let error = |what: &str| Diagnostic::unplaced(format!("{} {what}", path.display()));
    if starts_with_any(bytes, &LC4_MAGICS) {
        return Err(error("is an object file for the LC-4, not the LC-3")
            .help("the LC-4 is a different machine, which asmlab does not run"));
    }
    let of_blocks = |blocks| Object { blocks, ..Object::default() };
    let object = match bytes.strip_prefix(LC3TOOLS_MAGIC) {
        Some(rest) => lc3tools_blocks(rest).map(of_blocks),
        None if starts_with_any(bytes, &ENSEMBLE_MAGICS) => ensemble::read(bytes),
        None => plain_block(bytes).ok().map(|(_, block)| of_blocks(vec![block])),
    };
    object.filter(|object| !object.blocks.is_empty()).ok_or_else(|| {
        error("is cut short or damaged").help("assemble it again, or open its .asm file instead")
    })
}

fn plain_block(bytes: &[u8]) -> IResult<&[u8], Loaded, ()> {
    all_consuming((be_u16, many0(be_u16)))
        .map(|(origin, words)| Loaded { origin: origin.into(), words })
        .parse(bytes)
}

/// After a version, each record has a word, whether it is an origin, and a line of source.
fn lc3tools_blocks(bytes: &[u8]) -> Option<Vec<Loaded>> {
    let record = (le_u16, byte, length_data(le_u32));
    let parsed: IResult<_, _, ()> = all_consuming((le_u16, many0(record))).parse(bytes);
    let (_, (_version, records)) = parsed.ok()?;
    let mut blocks: Vec<Loaded> = Vec::new();
    for (word, is_origin, _source) in records {
        match is_origin {
            0 => blocks.last_mut()?.words.push(word),
            _ => blocks.push(Loaded { origin: word.into(), words: Vec::new() }),
        }
    }
    Some(blocks)
}
