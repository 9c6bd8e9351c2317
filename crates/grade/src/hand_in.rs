//! What a student handed in, held in memory. Archives are opened as they are added.

use std::fmt::Display;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::difference::visible;

const MOST_FILES: usize = 2000;
const MOST_BYTES: usize = 64 << 20;
/// Course sites wrap a student's zip in one of their own.
const DEEPEST_ARCHIVE: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct HandIn {
    files: Vec<HandedFile>,
    skipped: Vec<String>,
    /// Everything taken in so far, archives and refused contents included.
    file_count: usize,
    byte_count: usize,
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
    /// Adds the file at `path` within the hand-in, which was found at `origin`.
    pub fn add(&mut self, path: &Path, origin: &Path, bytes: Vec<u8>) {
        self.add_within(0, path, origin, bytes);
    }

    /// Records something that could not be added.
    pub fn skip(&mut self, origin: &Path, reason: impl Display) {
        self.skipped.push(format!("{} was not read: {reason}", show(origin)));
    }

    /// Nothing more will be taken.
    pub fn is_full(&self) -> bool {
        self.file_count > MOST_FILES || self.byte_count > MOST_BYTES
    }

    /// Whether a file or folder is one that computers add unasked, such as `.git`.
    pub fn is_clutter(name: &str) -> bool {
        name.starts_with('.') || name == "__MACOSX"
    }

    pub(crate) fn files(&self) -> &[HandedFile] {
        &self.files
    }

    pub(crate) fn skipped(&self) -> &[String] {
        &self.skipped
    }

    fn add_within(&mut self, archive_depth: usize, path: &Path, origin: &Path, bytes: Vec<u8>) {
        if let Err(reason) = self.count(&bytes) {
            return self.skip(origin, reason);
        }
        let is_archive = path.extension().is_some_and(|own| own.eq_ignore_ascii_case("zip"));
        if !is_archive || archive_depth == DEEPEST_ARCHIVE {
            return self.files.push(HandedFile {
                path: path.to_owned(),
                shown: show(origin),
                bytes,
            });
        }
        let before = self.files.len();
        if let Err(reason) = self.add_archive(archive_depth + 1, path, origin, &bytes) {
            self.files.truncate(before);
            self.skip(origin, reason);
        }
    }

    fn count(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.file_count += 1;
        self.byte_count += bytes.len();
        if self.is_full() { Err(too_much()) } else { Ok(()) }
    }

    fn add_archive(
        &mut self,
        depth: usize,
        path: &Path,
        origin: &Path,
        bytes: &[u8],
    ) -> Result<(), String> {
        let damaged = |error: &dyn Display| format!("it cannot be unzipped ({error})");
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(|error| damaged(&error))?;
            let name = entry.enclosed_name().ok_or("it names a file outside itself")?;
            if entry.is_dir() || name.iter().any(|part| HandIn::is_clutter(&part.to_string_lossy()))
            {
                continue;
            }
            let mut content = Vec::new();
            let is_link = entry.is_symlink();
            // The size that an archive declares may be a lie.
            let room = MOST_BYTES - self.byte_count + 1;
            entry.take(room as u64).read_to_end(&mut content).map_err(|error| damaged(&error))?;
            if is_link {
                self.count(&content)?;
                self.skip(&origin.join(name), "it is a symbolic link");
            } else {
                self.add_within(depth, &path.join(&name), &origin.join(&name), content);
            }
            if self.is_full() {
                self.skipped.pop();
                return Err(too_much());
            }
        }
        Ok(())
    }
}

fn too_much() -> String {
    format!("a hand-in may hold at most {MOST_FILES} files and {} MB", MOST_BYTES >> 20)
}

fn show(path: &Path) -> String {
    visible(&path.to_string_lossy())
}
