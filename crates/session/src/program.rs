use std::sync::Arc;

use asmlab_asm_core::Sources;
use asmlab_machine::Image;

use crate::platform::{Executable, Platform};
use crate::recipe::Recipe;
use crate::{Settings, Typing};

/// Something that can be run, any number of times. Cheap to clone.
#[derive(Clone)]
pub struct Program {
    pub(crate) platform: &'static Platform,
    pub(crate) executable: Arc<dyn Executable>,
    pub(crate) sources: Arc<Sources>,
    /// The routines for which a library stands in from the start.
    pub(crate) borrowed: Arc<[String]>,
    pub(crate) recipe: Arc<Recipe>,
}

impl Program {
    pub fn machine(&self) -> &'static str {
        self.executable.machine()
    }

    /// Those that it was built with, and any that its text decided.
    pub fn settings(&self) -> Settings {
        self.executable.settings()
    }

    /// What was decided for the user, and why.
    pub fn notes(&self) -> &[String] {
        self.executable.notes()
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

    /// What this program printed, as text.
    pub fn decode(&self, output: &[u8]) -> String {
        (self.platform.decode)(output)
    }

    /// The program as a file, in the format that an extension names.
    pub fn export(&self, extension: &str) -> Result<Vec<u8>, String> {
        self.executable.export(&extension.to_ascii_lowercase())
    }
}
