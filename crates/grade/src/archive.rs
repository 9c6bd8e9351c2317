//! Reading a zip, tar or 7z file that cannot be trusted.

mod seven_z;

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Display;
use std::io::{Read, Seek};
use std::path::PathBuf;

use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
use oem_cp::code_table::DECODING_TABLE_CP850;
use oem_cp::decode_string_complete_table;
use tar::EntryType;
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;
use zip::result::ZipError;

pub(crate) use self::seven_z::read_7z;
use crate::difference::visible;
use crate::{HandIn, code_page};

/// The flag of an entry in a zip that says that its name is in UTF-8.
const IS_UTF_8: u16 = 1 << 11;
const GZIP: &[u8] = b"\x1f\x8b";
/// How the archives start that cannot be opened.
const OTHER_FORMATS: [(&[u8], &str); 4] = [
    (b"Rar!\x1a\x07", "RAR"),
    (b"\xfd7zXZ\0", "xz"),
    (b"BZh", "bzip2"),
    (b"\x28\xb5\x2f\xfd", "Zstandard"),
];

pub(crate) enum Format {
    Zip,
    Tar,
    SevenZ,
}

/// Is shown a file in an archive, and a way to read it.
type Visitor<'a> =
    &'a mut dyn FnMut(&Listed, &mut dyn FnMut() -> Result<Vec<u8>, String>) -> Result<(), String>;

/// Counts what a hand-in's tar and 7z files unpack to, since in those even what is passed over
/// has to be uncompressed.
pub(crate) struct Allowance {
    pub spent: Cell<u64>,
}

impl Allowance {
    fn left(&self) -> u64 {
        2 * HandIn::MOST_BYTES - self.spent.get()
    }

    fn spend(&self, bytes: u64) -> Result<(), String> {
        let result = self.check(bytes);
        self.spent.set(self.spent.get() + bytes.min(self.left()));
        result
    }

    fn check(&self, bytes: u64) -> Result<(), String> {
        if bytes >= self.left() {
            return Err(format!("it holds more than {} MB", HandIn::MOST_BYTES >> 20));
        }
        Ok(())
    }
}

impl Format {
    /// By its content, since `tar -cf hw.zip` makes no zip, and sites take only certain names.
    pub fn of(bytes: &[u8]) -> Result<Format, String> {
        if bytes.starts_with(seven_z::SIGNATURE) {
            return Ok(Format::SevenZ);
        }
        let is_tar = bytes.get(257..).is_some_and(|rest| rest.starts_with(b"ustar"));
        if is_tar || bytes.starts_with(GZIP) {
            return Ok(Format::Tar);
        }
        match OTHER_FORMATS.iter().find(|(start, _)| bytes.starts_with(start)) {
            Some((_, name)) => Err(format!("it is packed with {name}; pack it as a zip instead")),
            // The oldest tar files have no signature.
            None if bytes.len().is_multiple_of(512)
                && bytes.ends_with(&[0; 512])
                && !bytes.starts_with(b"PK") =>
            {
                Ok(Format::Tar)
            }
            None => Ok(Format::Zip),
        }
    }
}

pub struct Archive<R>(ZipArchive<R>);

/// A file or a folder in an archive, or on a disk.
#[derive(Clone, Debug)]
pub struct Listed {
    pub path: PathBuf,
    pub kind: Kind,
    pub size: u64,
    /// Its place in the archive.
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
}

impl Listed {
    /// Why it is passed over, if it is.
    pub fn refusal(&self) -> Option<String> {
        let limit = HandIn::size_limit(&self.path);
        match self.kind {
            Kind::Link => Some("it is a symbolic link".to_owned()),
            _ => (self.size > limit).then(|| format!("it is larger than {} MB", limit >> 20)),
        }
    }
}

/// Each error is a clause about the archive, starting with "it".
impl<R: Read + Seek> Archive<R> {
    pub fn new(reader: R) -> Result<Archive<R>, String> {
        ZipArchive::new(reader).map(Archive).map_err(|error| match error {
            ZipError::InvalidArchive(_) => damaged("it is not a zip, or is damaged or cut short"),
            _ => unreadable(error),
        })
    }

    /// Without the clutter.
    pub fn list(&self) -> Result<Vec<Listed>, String> {
        let (mut all, code_page) = (Vec::new(), self.code_page()?);
        for index in 0..self.0.len() {
            let entry = self.0.by_index_data(index).map_err(damaged)?;
            let code_page = code_page.filter(|_| entry.flags().as_u16() & IS_UTF_8 == 0);
            let name = match (code_page, str::from_utf8(entry.name_raw())) {
                (Some(code_page), _) => code_page.decode_without_bom_handling(entry.name_raw()).0,
                // macOS writes UTF-8 without saying so.
                (None, Ok(name)) => name.into(),
                // Code page 850 has the accented letters of the standard's 437, and more.
                (None, Err(_)) => {
                    decode_string_complete_table(entry.name_raw(), &DECODING_TABLE_CP850).into()
                }
            };
            let kind = match (entry.is_dir(), entry.is_symlink()) {
                (true, _) => Kind::Folder,
                (_, true) => Kind::Link,
                _ => Kind::File,
            };
            all.extend(path_of(&name)?.map(|path| Listed {
                path,
                kind,
                size: entry.size(),
                index,
            }));
        }
        Ok(all)
    }

    /// Of the names that are not marked as UTF-8.
    fn code_page(&self) -> Result<Option<&'static Encoding>, String> {
        let mut names = Vec::new();
        for index in 0..self.0.len() {
            let entry = self.0.by_index_data(index).map_err(damaged)?;
            if entry.flags().as_u16() & IS_UTF_8 == 0 && !entry.name_raw().is_ascii() {
                names.extend(entry.name_raw().iter().chain(b"\n"));
            }
        }
        Ok(str::from_utf8(&names).is_err().then(|| code_page::guess_for_zip(&names)).flatten())
    }

    /// Never more than the size that was listed.
    pub fn read(&mut self, file: &Listed) -> Result<Vec<u8>, String> {
        read_exactly(self.0.by_index(file.index).map_err(unreadable)?, file.size)
    }
}

/// Shows `visit` each thing in a tar file, gzipped or not, that is not clutter, and a way to read it.
pub(crate) fn read_tar(bytes: &[u8], allowance: &Allowance, visit: Visitor) -> Result<(), String> {
    let is_gzipped = bytes.starts_with(GZIP);
    let reader: Box<dyn Read> =
        if is_gzipped { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) };
    let left = allowance.left();
    let mut reader = reader.take(left);
    let result = visit_entries(tar::Archive::new(&mut reader), visit);
    allowance.spend(left - reader.limit()).and(result)
}

fn visit_entries(mut archive: tar::Archive<impl Read>, visit: Visitor) -> Result<(), String> {
    for (index, entry) in archive.entries().map_err(damaged)?.enumerate() {
        let mut entry = entry.map_err(damaged)?;
        let kind = match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous => Kind::File,
            EntryType::Symlink | EntryType::Link => Kind::Link,
            _ => continue,
        };
        let Some(path) = path_of(&name_in_tar(&entry.path_bytes()))? else { continue };
        let file = Listed { path, kind, size: entry.size(), index };
        visit(&file, &mut || read_exactly(&mut entry, file.size))?;
    }
    Ok(())
}

fn name_in_tar(bytes: &[u8]) -> Cow<'_, str> {
    let in_code_page = |_| code_page::guess(bytes).encoding.decode_without_bom_handling(bytes).0;
    str::from_utf8(bytes).map_or_else(in_code_page, Cow::Borrowed)
}

/// `None` for clutter.
fn path_of(name: &str) -> Result<Option<PathBuf>, String> {
    // macOS writes a letter and its accent apart.
    let name: String = name.nfc().collect();
    let parts: Vec<&str> = name.split(['/', '\\']).collect();
    let is_absolute = matches!(parts[0].as_bytes(), [] | [_, b':']);
    if is_absolute && name != "/" || parts.contains(&"..") {
        return Err("it names a file outside itself".to_owned());
    }
    let parts = parts.into_iter().filter(|part| !["", "."].contains(part));
    Ok((!parts.clone().any(HandIn::is_clutter)).then(|| parts.collect()))
}

fn read_exactly(entry: impl Read, size: u64) -> Result<Vec<u8>, String> {
    let mut content = Vec::new();
    entry
        .take(size + 1)
        .read_to_end(&mut content)
        .map_err(|error| error.downcast().map_or_else(damaged, unreadable))?;
    if content.len() as u64 != size {
        return Err(damaged("a file in it is not the size that it claims"));
    }
    Ok(content)
}

fn unreadable(error: ZipError) -> String {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            "it has a password; zip it again with none".to_owned()
        }
        ZipError::CompressionMethodNotSupported(method) => {
            let name = match method {
                12 => "BZip2",
                14 => "LZMA",
                93 => "Zstandard",
                95 => "xz",
                98 => "PPMd",
                _ => &format!("method {method}"),
            };
            format!("it is compressed with {name}; zip it again with the usual method, Deflate")
        }
        _ => damaged(error),
    }
}

/// The error may quote any bytes of the archive.
fn damaged(error: impl Display) -> String {
    format!("it cannot be unzipped ({})", visible(&error.to_string()))
}
