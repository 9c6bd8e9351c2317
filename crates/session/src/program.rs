use std::sync::Arc;

use asmlab_asm_core::Sources;
use asmlab_machine::Image;

use crate::Typing;
use crate::platform::{Executable, Platform};

/// Something that can be run, any number of times. Cheap to clone.
#[derive(Clone)]
pub struct Program {
    pub(crate) platform: &'static Platform,
    pub(crate) executable: Arc<dyn Executable>,
    pub(crate) sources: Arc<Sources>,
}

impl Program {
    pub fn machine(&self) -> &'static str {
        self.executable.machine()
    }

    pub fn image(&self) -> &Image {
        self.executable.image()
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn typing(&self) -> Typing {
        self.platform.typing
    }

    /// Whether a file has any line that is plainly in this program's language.
    pub fn looks_like_source(&self, bytes: &[u8]) -> bool {
        let mut sources = Sources::default();
        let file = sources.add("", bytes);
        (self.platform.source_evidence)(&sources.file(file).text) > 0
    }

    /// What this program printed, as text.
    pub fn decode(&self, output: &[u8]) -> String {
        (self.platform.decode)(output)
    }

    /// The program as a file, in the format that an extension names.
    pub fn export(&self, extension: &str) -> Result<Vec<u8>, String> {
        self.executable.export(&extension.to_ascii_lowercase())
    }
}
