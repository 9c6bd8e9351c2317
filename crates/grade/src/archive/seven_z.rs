//! Reading a 7z file that cannot be trusted.

use std::io::Cursor;

use sevenz_rust2::{
    ArchiveEntry, ArchiveReader, Block, EncoderMethod, EntryDecision, Error, Password,
};

use super::{Allowance, Kind, Listed, Visitor, damaged, path_of, read_exactly};

pub const SIGNATURE: &[u8] = b"7z\xbc\xaf\x27\x1c";
/// 7-Zip asks for no more than the files' own size, and other programs for at most this.
const MOST_DICTIONARY_MB: usize = 64;
/// The header lists the files. Each byte of it may claim a hundred of memory.
const MOST_HEADER_BYTES: u64 = 2 << 20;
/// The longest chain that 7-Zip makes is its BCJ2 filter, with three compressors.
const MOST_CODERS: usize = 4;
const HAS_PASSWORD: &str = "it has a password; pack it again with none";

/// Shows `visit` each file that is not clutter.
pub(crate) fn read_7z(bytes: &[u8], allowance: &Allowance, visit: Visitor) -> Result<(), String> {
    check_header(bytes)?;
    // The decoder's tables take a little more than the dictionary.
    let most_kb = (MOST_DICTIONARY_MB + 1) << 10;
    let mut reader =
        ArchiveReader::new_with_memory_limit(Cursor::new(bytes), Password::empty(), most_kb)
            .map_err(unreadable)?;
    reader.set_thread_count(1);
    for entry in &reader.archive().files {
        listed(entry)?;
    }
    let mut blocks = reader.archive().blocks.iter();
    let size =
        blocks.try_fold(0, |sum, block| size_of(block).map(|size| size.saturating_add(sum)))?;
    allowance.check(size)?;
    allowance.spend(size)?;
    let mut result = Ok(());
    let walked = reader.for_each_entries_with_decision(|entry, content| {
        result = listed(entry).and_then(|file| match file {
            Some(file) => visit(&file, &mut || read_exactly(&mut *content, file.size)),
            None => Ok(()),
        });
        Ok(if result.is_ok() { EntryDecision::Continue } else { EntryDecision::Stop })
    });
    result.and(walked.map_err(unreadable))
}

/// `None` for folders and clutter.
fn listed(entry: &ArchiveEntry) -> Result<Option<Listed>, String> {
    const UNIX_LINK: u32 = 0xa;
    if entry.is_directory || entry.is_anti_item {
        return Ok(None);
    }
    // Unix's mode is kept in the upper half.
    let is_link = entry.windows_attributes >> 28 == UNIX_LINK;
    let kind = if is_link { Kind::Link } else { Kind::File };
    Ok(path_of(&entry.name)?.map(|path| Listed { path, kind, size: entry.size, index: 0 }))
}

/// The most that any step of uncompressing it gives.
fn size_of(block: &Block) -> Result<u64, String> {
    let uses = |id| block.coders.iter().filter(|coder| coder.encoder_method_id() == id).count();
    if uses(EncoderMethod::ID_AES256_SHA256) > 0 {
        return Err(HAS_PASSWORD.to_owned());
    }
    // LZMA2 is held to its size only where it is the last step.
    if block.coders.len() > MOST_CODERS || uses(EncoderMethod::ID_LZMA2) > 1 {
        return Err(repack("it is compressed several times over"));
    }
    let sizes = (0..block.coders.len()).map(|index| block.get_unpack_size_at_index(index));
    Ok(sizes.max().unwrap_or(0))
}

/// The library has one limit for dictionaries and headers, and that is far too much for a header.
fn check_header(bytes: &[u8]) -> Result<(), String> {
    match Fields(bytes).header() {
        None => Err(damaged("it is damaged or cut short")),
        Some(Header::Encrypted) => Err(HAS_PASSWORD.to_owned()),
        Some(Header::Size(..=MOST_HEADER_BYTES)) => Ok(()),
        Some(Header::Size(_)) => {
            Err(format!("its list of files is larger than {} MB", MOST_HEADER_BYTES >> 20))
        }
    }
}

enum Header {
    /// Once it is uncompressed.
    Size(u64),
    Encrypted,
}

/// What is left to be read.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn header(mut self) -> Option<Header> {
        const IS_COMPRESSED: u8 = 0x17;
        // The signature, a version and a checksum come before the header's place, and one after it.
        self.take(12)?;
        let (offset, size) = (self.fixed(8)?, self.fixed(8)?);
        self.take(offset.checked_add(4)?)?;
        let mut header = Fields(self.take(size)?);
        match header.take(1)? {
            [IS_COMPRESSED] => header.compressed_header(),
            _ => Some(Header::Size(size)),
        }
    }

    /// It is described as files are, but is always one stream in one block.
    fn compressed_header(mut self) -> Option<Header> {
        const PACKED: u8 = 0x06;
        const SIZES: u8 = 0x09;
        const CHECKSUMS: u8 = 0x0a;
        const UNPACKED: u8 = 0x07;
        const BLOCKS: u8 = 0x0b;
        const UNPACKED_SIZES: u8 = 0x0c;
        const HAS_PROPERTIES: u64 = 0x20;
        self.skip(&[PACKED])?;
        self.number()?;
        self.skip(&[1, SIZES])?;
        self.number()?;
        if self.skip(&[CHECKSUMS, 1]).is_some() {
            self.take(4)?;
        }
        self.skip(&[0, UNPACKED, BLOCKS, 1, 0])?;
        let (coders, flags) = (self.number()?, self.fixed(1)?);
        if self.take(flags & 0xf)? == EncoderMethod::ID_AES256_SHA256 || coders == 2 {
            return Some(Header::Encrypted);
        } else if coders != 1 || flags & !HAS_PROPERTIES > 0xf {
            return None;
        }
        if flags & HAS_PROPERTIES != 0 {
            let length = self.number()?;
            self.take(length)?;
        }
        self.skip(&[UNPACKED_SIZES])?;
        self.number().map(Header::Size)
    }

    /// The first byte's leading ones count the bytes that follow. Its other bits are the highest.
    fn number(&mut self) -> Option<u64> {
        let first = self.take(1)?[0];
        let length = first.leading_ones();
        let high = u64::from(first) & 0x7f >> length;
        Some(high.unbounded_shl(8 * length) | self.fixed(length.into())?)
    }

    fn fixed(&mut self, length: u64) -> Option<u64> {
        Some(self.take(length)?.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte)))
    }

    fn skip(&mut self, expected: &[u8]) -> Option<()> {
        self.0 = self.0.strip_prefix(expected)?;
        Some(())
    }

    fn take(&mut self, length: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(length).ok()?)
    }
}

fn unreadable(error: Error) -> String {
    match error {
        Error::MaxMemLimited { .. } => {
            repack(&format!("its dictionary is larger than {MOST_DICTIONARY_MB} MB"))
        }
        Error::UnsupportedCompressionMethod(name) => {
            repack(&format!("it is compressed with {name}"))
        }
        _ => damaged("it is damaged or cut short"),
    }
}

fn repack(reason: &str) -> String {
    format!("{reason}; pack it again with the usual settings, or as a zip")
}
