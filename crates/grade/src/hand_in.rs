//! What a student handed in, held in memory. Archives are opened as they are added.

use std::fmt::Display;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use asmlab_session::MAX_FILE_BYTES;
use regex::Regex;

use crate::archive::{Allowance, Format, read_7z, read_tar};
use crate::difference::visible_path;
use crate::{Archive, Kind, Listed};

const MOST_FILES: usize = 2000;
/// Course sites wrap a student's zip in one of their own.
const DEEPEST_ARCHIVE: usize = 3;
/// Browsers and sites number a second copy before its last dot, as in `hw.tar (1).gz`.
static ARCHIVE_ENDING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\.(zip|7z|rar|tgz|tar([^.]*\.(gz|xz|bz2|zst))?)$")
        .expect("the pattern is valid")
});

#[derive(Clone, Debug, Default)]
pub struct HandIn {
    files: Vec<HandedFile>,
    skipped: Vec<String>,
    /// Everything taken in so far, archives and refused contents included.
    file_count: usize,
    byte_count: u64,
    allowance_spent: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct HandedFile {
    /// Within the hand-in. An archive counts as a folder.
    pub path: PathBuf,
    /// Where a person would look for it.
    pub shown: String,
    pub bytes: Vec<u8>,
}

impl HandIn {
    pub const MOST_BYTES: u64 = 64 << 20;

    /// Adds the file at `path` within the hand-in, which was found at `origin`.
    pub fn add(&mut self, path: &Path, origin: &Path, bytes: Vec<u8>) {
        match self.make_room(bytes.len() as u64) {
            Ok(()) => {
                let allowance = Allowance { spent: self.allowance_spent.into() };
                self.add_within(0, &allowance, path, origin, bytes);
                self.allowance_spent = allowance.spent.get();
            }
            Err(reason) => self.skip(origin, reason),
        }
    }

    /// Records something that could not be added.
    pub fn skip(&mut self, origin: &Path, reason: impl Display) {
        self.skipped.push(format!("{} was not read: {reason}", visible_path(origin)));
    }

    /// Nothing more will be taken.
    pub fn is_full(&self) -> bool {
        self.file_count > MOST_FILES || self.byte_count > HandIn::MOST_BYTES
    }

    /// A larger file than this should be skipped. A zip may also hold a report or a video.
    pub fn size_limit(path: &Path) -> u64 {
        if is_archive(path) { HandIn::MOST_BYTES } else { MAX_FILE_BYTES }
    }

    /// Whether a file or folder is one that computers add unasked, such as `.git`.
    pub fn is_clutter(name: &str) -> bool {
        name.starts_with('.')
            || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name)
            || name.ends_with("Zone.Identifier")
    }

    pub(crate) fn files(&self) -> &[HandedFile] {
        &self.files
    }

    pub(crate) fn skipped(&self) -> &[String] {
        &self.skipped
    }

    fn make_room(&mut self, size: u64) -> Result<(), String> {
        self.file_count += 1;
        self.byte_count += size;
        if self.is_full() {
            let megabytes = HandIn::MOST_BYTES >> 20;
            return Err(format!(
                "a hand-in may hold at most {MOST_FILES} files and {megabytes} MB"
            ));
        }
        Ok(())
    }

    fn add_within(
        &mut self,
        archive_depth: usize,
        allowance: &Allowance,
        path: &Path,
        origin: &Path,
        bytes: Vec<u8>,
    ) {
        if !is_archive(path) || archive_depth == DEEPEST_ARCHIVE {
            return self.files.push(HandedFile {
                path: path.to_owned(),
                shown: visible_path(origin),
                bytes,
            });
        }
        let (files, skipped) = (self.files.len(), self.skipped.len());
        if let Err(reason) = self.add_archive(archive_depth + 1, allowance, path, origin, &bytes) {
            self.files.truncate(files);
            self.skipped.truncate(skipped);
            self.skip(origin, reason);
        }
    }

    fn add_archive(
        &mut self,
        depth: usize,
        allowance: &Allowance,
        path: &Path,
        origin: &Path,
        bytes: &[u8],
    ) -> Result<(), String> {
        let mut add = |file: &Listed, read: &mut dyn FnMut() -> Result<Vec<u8>, String>| {
            let (refusal, origin) = (file.refusal(), origin.join(&file.path));
            self.make_room(if refusal.is_some() { 0 } else { file.size })?;
            match refusal {
                Some(reason) => self.skip(&origin, reason),
                None => self.add_within(depth, allowance, &path.join(&file.path), &origin, read()?),
            }
            Ok(())
        };
        let mut archive = match Format::of(bytes)? {
            Format::Tar => return read_tar(bytes, allowance, &mut add),
            Format::SevenZ => return read_7z(bytes, allowance, &mut add),
            Format::Zip => Archive::new(Cursor::new(bytes))?,
        };
        let listed = archive.list()?;
        let mut files = listed.iter().filter(|file| file.kind != Kind::Folder);
        files.try_for_each(|file| add(file, &mut || archive.read(file)))
    }
}

/// Its name without the ending, if it is named as an archive.
pub(crate) fn archive_stem(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy();
    Some(name[..ARCHIVE_ENDING.find(&name)?.start()].to_owned())
}

pub(crate) fn is_archive(path: &Path) -> bool {
    archive_stem(path).is_some()
}
