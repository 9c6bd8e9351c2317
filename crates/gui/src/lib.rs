//! The window. It is drawn from a `Session` alone, and knows no ISA.

mod background;
mod chooser;
mod command;
mod dock;
mod document;
mod editor;
mod link;
mod native;
mod panes;
mod run;
mod speaker;
mod store;
mod theme;
mod transcript;
mod window;

use std::path::PathBuf;
use std::sync::Arc;

use asmlab_session::Host;

pub use document::Launch;
pub use link::Link;
pub use native::open;
pub use window::Window;

/// What a window starts with.
pub struct Start {
    /// These make up one program. With none, it shows the start page.
    pub paths: Vec<PathBuf>,
    /// For that program only.
    pub launch: Launch,
    pub host: Arc<dyn Host>,
    pub link: Link,
    pub games: Vec<Game>,
    /// For settings and unsaved edits. See [`usual_store`].
    pub store: PathBuf,
    /// Whether to try the system's file dialogs, before asking for a path to be typed.
    pub has_dialogs: bool,
}

/// A program for the start page.
#[derive(Clone, Copy)]
pub struct Game {
    pub path: &'static str,
    pub title: &'static str,
    pub caption: &'static str,
    /// A PNG file.
    pub picture: &'static [u8],
}

/// `ASMLAB_HOME`, or else a folder among the user's other application data.
pub fn usual_store() -> PathBuf {
    let usual = || dirs::data_local_dir().map_or(".asmlab".into(), |data| data.join("asmlab"));
    std::env::var_os("ASMLAB_HOME").map_or_else(usual, PathBuf::from)
}
