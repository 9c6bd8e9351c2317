//! `dump SEGMENT FORMAT FILE`.

use std::path::PathBuf;

use asmlab_session::{Mistake, Session, Width};

const TEXT: u32 = 0x0040_0000;
const DATA: u32 = 0x1001_0000;
const DATA_END: u32 = 0x1040_0000;
/// MARS dumps data in whole blocks of this size, up to the first that was never written.
const BLOCK: u32 = 4096;

pub struct Dump {
    segment: Segment,
    format: Format,
    pub path: PathBuf,
}

#[derive(Clone, Copy)]
enum Segment {
    Text,
    Data,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Ascii,
    Binary,
    BinaryText,
    HexText,
    IntelHex,
}

const SEGMENTS: [(&str, Segment); 2] = [(".text", Segment::Text), (".data", Segment::Data)];
const FORMATS: [(&str, Format); 5] = [
    ("AsciiText", Format::Ascii),
    ("Binary", Format::Binary),
    ("BinaryText", Format::BinaryText),
    ("HexText", Format::HexText),
    ("HEX", Format::IntelHex),
];

impl Dump {
    pub fn parse<'a>(words: &mut impl Iterator<Item = &'a String>) -> Result<Dump, Mistake> {
        let (Some(segment), Some(format), Some(path)) = (words.next(), words.next(), words.next())
        else {
            return Err(Mistake::new("`dump` takes a segment, a format and a file")
                .help("as in `dump .text HexText code.txt`"));
        };
        let (segment, format) =
            (choose(segment, &SEGMENTS, "segment")?, choose(format, &FORMATS, "format")?);
        Ok(Dump { segment, format, path: path.into() })
    }

    /// `None` if the segment is empty.
    pub fn render(&self, session: &Session) -> Option<Vec<u8>> {
        let (start, end) = match self.segment {
            Segment::Text => (TEXT, end_of_text(session)),
            Segment::Data => (DATA, end_of_data(session)),
        };
        let words = (start..end).step_by(4).map(|address| (address, word_at(session, address)));
        let mut bytes: Vec<u8> =
            words.flat_map(|(address, word)| self.format.show(address, word)).collect();
        if self.format == Format::IntelHex {
            bytes.extend(b":00000001FF\n");
        }
        (start < end).then_some(bytes)
    }
}

fn choose<T: Copy>(word: &str, choices: &[(&str, T)], kind: &str) -> Result<T, Mistake> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    found.map(|(_, choice)| *choice).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        Mistake::new(format!("`{word}` is not a {kind} that `asmlab mars` can dump"))
            .help(format!("the {kind}s are {}", names.join(", ")))
    })
}

fn word_at(session: &Session, address: u32) -> u32 {
    session.peek(Width::W32, address).unwrap_or(0)
}

fn end_of_text(session: &Session) -> u32 {
    let image = session.program().image();
    (TEXT..).step_by(4).find(|&address| image.line_at(address).is_none()).expect("the text ends")
}

fn end_of_data(session: &Session) -> u32 {
    let is_written = |block: u32| {
        let mut chunks = session.program().image().chunks.iter();
        chunks.any(|chunk| {
            chunk.address < block + BLOCK && block < chunk.address + chunk.bytes.len() as u32
        }) || (block..block + BLOCK).step_by(4).any(|address| word_at(session, address) != 0)
    };
    (DATA..DATA_END).step_by(BLOCK as usize).find(|&block| !is_written(block)).unwrap_or(DATA_END)
}

impl Format {
    fn show(self, address: u32, word: u32) -> Vec<u8> {
        let line = match self {
            Format::Binary => return word.to_le_bytes().into(),
            Format::Ascii => {
                word.to_be_bytes().map(|byte| format!("{:>3}", as_character(byte))).concat()
            }
            Format::BinaryText => format!("{word:032b}"),
            Format::HexText => format!("{word:08x}"),
            Format::IntelHex => {
                let bytes = (address as u16).to_be_bytes().into_iter().chain(word.to_be_bytes());
                let checksum = bytes.fold(4, u8::wrapping_add).wrapping_neg();
                format!(":04{:04X}00{word:08X}{checksum:02X}", address as u16)
            }
        };
        (line + "\n").into_bytes()
    }
}

fn as_character(byte: u8) -> String {
    match byte {
        0 => "\\0".to_owned(),
        8..=13 => format!("\\{}", char::from(b"btnvfr"[usize::from(byte - 8)])),
        b' '..=b'~' => char::from(byte).into(),
        _ => ".".to_owned(),
    }
}
