//! `run --audio`.

use std::path::{Path, PathBuf};

use asmlab_session::{LONGEST_RECORDING_MINUTES, Mistake, Recorded, Session};

use crate::host::OutputFile;
use crate::messages;

pub struct Recording<'a>(OutputFile<'a>);

impl Recording<'_> {
    pub fn new<'a>(path: &'a Path, inputs: &[PathBuf]) -> Result<Recording<'a>, Mistake> {
        OutputFile::in_format(path, inputs, "--audio", "wav").map(Recording)
    }

    pub fn write(&self, session: &Session) -> Result<(), Mistake> {
        let note = match self.0.write_with(|file| session.write_wav(file))? {
            _ if session.audio().count() == 0 => "is silent, because the program made no sound",
            Recorded::Everything => return Ok(()),
            Recorded::TheStart => {
                &format!("holds only the first {LONGEST_RECORDING_MINUTES} minutes")
            }
            Recorded::TheLatestSounds => "lacks the earliest sounds, because there were so many",
        };
        messages::say(&format!("note: the recording {note}"));
        Ok(())
    }
}
