//! `run --screenshot`, and the pointer to the window for a program that draws.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use asmlab_session::{Mistake, Picture, encode_png};

use crate::host::OutputFile;
use crate::messages;

pub struct Screenshot<'a>(OutputFile<'a>);

impl Screenshot<'_> {
    pub fn new<'a>(path: &'a Path, inputs: &[PathBuf]) -> Result<Screenshot<'a>, Mistake> {
        OutputFile::in_format(path, inputs, "--screenshot", "png").map(Screenshot)
    }

    pub fn write(&self, picture: Option<&Picture>) -> Result<(), Mistake> {
        let Some(picture) = picture else {
            messages::say("note: there is no screenshot, because the program has no pixel screen");
            return Ok(());
        };
        self.0.write(&encode_png(picture))
    }
}

/// Only once, however often the program goes between text and pixels.
pub fn point_to_window() {
    static HAS_POINTED: AtomicBool = AtomicBool::new(false);
    if io::stderr().is_terminal() && !HAS_POINTED.swap(true, Ordering::Relaxed) {
        messages::say(
            "note: this program draws pixels, which cannot be shown here\n      \
             to see them, open it in the window: `asmlab FILE`, without `run`",
        );
    }
}
