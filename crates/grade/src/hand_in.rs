//! What a student handed in, held in memory. Archives are opened as they are added.

use std::fmt::Display;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use asmlab_session::MAX_FILE_BYTES;
use zip::ZipArchive;

use crate::difference::visible;

const MOST_FILES: usize = 2000;
const MOST_BYTES: u64 = 64 << 20;
/// Course sites wrap a student's zip in one of their own.
const DEEPEST_ARCHIVE: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct HandIn {
    files: Vec<HandedFile>,
    skipped: Vec<String>,
    /// Everything taken in so far, archives and refused contents included.
    file_count: usize,
    byte_count: u64,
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
        match self.make_room(bytes.len() as u64) {
            Ok(()) => self.add_within(0, path, origin, bytes),
            Err(reason) => self.skip(origin, reason),
        }
    }

    /// Records something that could not be added.
    pub fn skip(&mut self, origin: &Path, reason: impl Display) {
        self.skipped.push(format!("{} was not read: {reason}", show(origin)));
    }

    /// Nothing more will be taken.
    pub fn is_full(&self) -> bool {
        self.file_count > MOST_FILES || self.byte_count > MOST_BYTES
    }

    /// A larger file than this should be skipped. A zip may also hold a report or a video.
    pub fn size_limit(path: &Path) -> u64 {
        if is_archive(path) { MOST_BYTES } else { MAX_FILE_BYTES }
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

    fn make_room(&mut self, size: u64) -> Result<(), String> {
        self.file_count += 1;
        self.byte_count += size;
        if self.is_full() {
            let megabytes = MOST_BYTES >> 20;
            return Err(format!(
                "a hand-in may hold at most {MOST_FILES} files and {megabytes} MB"
            ));
        }
        Ok(())
    }

    fn add_within(&mut self, archive_depth: usize, path: &Path, origin: &Path, bytes: Vec<u8>) {
        if !is_archive(path) || archive_depth == DEEPEST_ARCHIVE {
            return self.files.push(HandedFile {
                path: path.to_owned(),
                shown: show(origin),
                bytes,
            });
        }
        let (files, skipped) = (self.files.len(), self.skipped.len());
        if let Err(reason) = self.add_archive(archive_depth + 1, path, origin, &bytes) {
            self.files.truncate(files);
            self.skipped.truncate(skipped);
            self.skip(origin, reason);
        }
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
            let (size, limit, origin) =
                (entry.size(), HandIn::size_limit(&name), origin.join(&name));
            self.make_room(if size > limit { 0 } else { size })?;
            if entry.is_symlink() {
                self.skip(&origin, "it is a symbolic link");
            } else if size > limit {
                self.skip(&origin, format!("it is larger than {} MB", limit >> 20));
            } else {
                let mut content = Vec::new();
                entry.take(size + 1).read_to_end(&mut content).map_err(|error| damaged(&error))?;
                if content.len() as u64 != size {
                    return Err(damaged(&"a file in it is not the size that it claims"));
                }
                self.add_within(depth, &path.join(&name), &origin, content);
            }
        }
        Ok(())
    }
}

fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case("zip"))
}

fn show(path: &Path) -> String {
    visible(&path.to_string_lossy())
}
