//! The window. It is drawn from a `Session` alone, and knows no ISA.

mod breakpoints;
mod command;
mod document;
mod opener;
mod panes;
mod run;
mod speaker;
mod theme;
mod transcript;
mod window;

use std::path::PathBuf;
use std::sync::Arc;

use asmlab_session::Host;

pub use window::Window;

/// Shows the program that `paths` make up, and returns when the window is closed.
pub fn open(paths: Vec<PathBuf>, files: Arc<dyn Host>) -> Result<(), String> {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1280.0, 720.0])
        .with_min_inner_size([860.0, 520.0])
        .with_drag_and_drop(true);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create: eframe::AppCreator =
        Box::new(|creation| Ok(Box::new(Window::new(&creation.egui_ctx, paths, files))));
    eframe::run_native("asmlab", options, create).map_err(|error| {
        let cause = match error {
            eframe::Error::WinitEventLoop(_) => "there is no display".to_owned(),
            other => other.to_string(),
        };
        format!(
            "cannot open a window: {cause}\nTo run a program without one, use `asmlab run FILE`"
        )
    })
}
