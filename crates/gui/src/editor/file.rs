//! A text and the file that it came from.

use std::path::{Path, PathBuf};

use asmlab_session::Files;

use super::Text;
use super::encoding::Encoding;
use crate::store::{Draft, Store, write_atomically};

pub struct OpenFile {
    pub path: PathBuf,
    pub text: Text,
    /// It is part of a replay or of a built-in library.
    pub is_read_only: bool,
    pub notice: Option<Notice>,
    encoding: Encoding,
    /// As the file was when it was last read or written.
    saved: String,
    saved_bytes: Vec<u8>,
    /// The revision that the store knows of.
    drafted: u64,
}

/// Something that the user has to decide.
#[derive(Clone, Copy, PartialEq)]
pub enum Notice {
    Restored,
    /// Both this text and the file have changed.
    Conflict,
    /// The file's encoding has no such character.
    Lacks(char),
}

impl OpenFile {
    pub fn new(path: &Path, bytes: &[u8], is_read_only: bool) -> OpenFile {
        let (saved, encoding) = Encoding::decode(bytes);
        let (path, text) = (path.to_owned(), Text::new(saved.clone()));
        OpenFile {
            path,
            text,
            is_read_only,
            notice: None,
            encoding,
            saved,
            saved_bytes: bytes.to_vec(),
            drafted: 0,
        }
    }

    /// With any edits that were left unsaved last time.
    pub fn open(path: &Path, bytes: &[u8], store: &Store) -> OpenFile {
        let mut file = OpenFile::new(path, bytes, false);
        if let Some(draft) = store.draft(path).filter(|draft| draft.edited != file.saved) {
            file.text.replace_all(&draft.edited);
            let is_same_file = draft.original == file.saved;
            file.notice = Some(if is_same_file { Notice::Restored } else { Notice::Conflict });
            file.drafted = file.text.revision();
        }
        file
    }

    pub fn name(&self) -> String {
        crate::document::file_name(&self.path)
    }

    pub fn encoding_name(&self) -> &'static str {
        self.encoding.name()
    }

    pub fn is_edited(&self) -> bool {
        self.text.revision() > 0 && self.text.as_str() != self.saved
    }

    /// What is to be built, even if it cannot be saved as it is.
    pub fn bytes(&self) -> Vec<u8> {
        let text = self.text.as_str();
        self.encoding.encode(text).unwrap_or_else(|_| text.into())
    }

    /// Takes in what another program has written, unless that would lose edits.
    pub fn notice_changes(&mut self, files: &dyn Files) {
        let Some(bytes) = files.read(&self.path).ok().filter(|_| !self.is_read_only) else {
            return;
        };
        if bytes == self.saved_bytes {
            return;
        }
        let (was_edited, (text, encoding)) = (self.is_edited(), Encoding::decode(&bytes));
        let is_new_text = text != self.saved;
        (self.saved, self.saved_bytes, self.encoding) = (text, bytes, encoding);
        if !was_edited {
            self.discard_edits();
        } else if is_new_text && self.is_edited() {
            self.notice = Some(Notice::Conflict);
        }
    }

    /// Undo brings them back.
    pub fn discard_edits(&mut self) {
        self.text.replace_all(&self.saved);
        self.notice = None;
    }

    pub fn use_unicode(&mut self) {
        (self.encoding, self.notice) = (Encoding::Utf8 { has_mark: false }, None);
    }

    pub fn save(&mut self, files: &dyn Files) -> Result<(), String> {
        self.notice_changes(files);
        if self.notice == Some(Notice::Conflict) {
            return Err(format!(
                "{} was not saved: first choose which version to keep.",
                self.name()
            ));
        }
        self.save_as(&self.path.clone())
    }

    pub fn save_as(&mut self, path: &Path) -> Result<(), String> {
        let bytes = self.encoding.encode(self.text.as_str()).map_err(|character| {
            self.notice = Some(Notice::Lacks(character));
            format!("{} was not saved: its encoding has no {character}.", self.name())
        })?;
        write_atomically(path, &bytes)?;
        self.call_saved();
        Ok(())
    }

    pub fn call_saved(&mut self) {
        (self.saved, self.notice) = (self.text.as_str().to_owned(), None);
        self.saved_bytes = self.bytes();
        // No revision has this number, so the draft is seen to.
        self.drafted = u64::MAX;
    }

    pub fn keep_draft(&mut self, store: &Store) -> Result<(), String> {
        if self.drafted == self.text.revision() {
            return Ok(());
        }
        if self.is_edited() {
            let (original, edited) = (self.saved.clone(), self.text.as_str().to_owned());
            store.keep_draft(&self.path, Draft { original, edited })?;
        } else {
            store.drop_draft(&self.path);
        }
        self.drafted = self.text.revision();
        Ok(())
    }
}
