//! The window. It is drawn from a `Session` alone, and knows no ISA.

use std::path::PathBuf;
use std::sync::Arc;

use asmlab_session::{Files, Goal, build};

/// Shows the program that `paths` make up, and returns when the window is closed.
pub fn open(paths: Vec<PathBuf>, files: Arc<dyn Files + Send + Sync>) -> Result<(), String> {
    let build = build(&paths, &*files, None, Goal::Link);
    eframe::run_ui_native("asmlab", eframe::NativeOptions::default(), move |ui, _| {
        for diagnostic in &build.diagnostics {
            ui.label(&diagnostic.message);
        }
    })
    .map_err(|error| {
        format!(
            "cannot open a window: {error}\nTo run a program without one, use `asmlab run FILE`"
        )
    })
}
