//! The ways to choose a program: the system's dialog, a typed path, and dropped files.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, TryRecvError};

use egui::{Context, Key, TextEdit, Ui, vec2};

#[derive(Default)]
pub struct Opener {
    typed: String,
    entered: Option<PathBuf>,
    dialog: Option<Receiver<Option<Vec<PathBuf>>>>,
    /// Where the system has no dialog it answers just as if the user had cancelled.
    dialog_gave_nothing: bool,
}

impl Opener {
    /// The dialog has a thread of its own, so that the window goes on drawing.
    pub fn start_dialog(&mut self, context: &Context) {
        if self.dialog.is_some() {
            return;
        }
        let mut dialog = rfd::FileDialog::new().set_title("Open a program");
        if let Some(folder) =
            std::path::absolute(&self.typed).ok().as_deref().and_then(Path::parent)
        {
            dialog = dialog.set_directory(folder);
        }
        let (sender, receiver) = mpsc::channel();
        let context = context.clone();
        std::thread::spawn(move || {
            if sender.send(dialog.pick_files()).is_ok() {
                context.request_repaint();
            }
        });
        self.dialog = Some(receiver);
    }

    /// What the user has chosen since the last call.
    pub fn take_choice(&mut self, context: &Context) -> Option<Vec<PathBuf>> {
        let dropped = context.input_mut(|input| std::mem::take(&mut input.raw.dropped_files));
        if !dropped.is_empty() {
            return Some(dropped.iter().map(|file| file.path().to_owned()).collect());
        }
        self.entered.take().map(|path| vec![path]).or_else(|| self.take_dialog_answer())
    }

    fn take_dialog_answer(&mut self) -> Option<Vec<PathBuf>> {
        let answer = match self.dialog.as_ref()?.try_recv() {
            Err(TryRecvError::Empty) => return None,
            answer => answer.ok().flatten(),
        };
        self.dialog = None;
        self.dialog_gave_nothing = answer.is_none();
        answer
    }

    pub fn note_opened(&mut self, path: &Path) {
        self.typed = path.display().to_string();
        self.dialog_gave_nothing = false;
    }

    pub fn show_path_field(&mut self, ui: &mut Ui) {
        let field = TextEdit::singleline(&mut self.typed)
            .id_salt("path")
            .hint_text("Type the path of a program, and press Enter")
            .margin(vec2(8.0, 5.0))
            .desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name("Path");
        if field.lost_focus() || field.changed() {
            self.dialog_gave_nothing = false;
        }
        if self.dialog_gave_nothing {
            if !field.has_focus() {
                field.request_focus();
            }
            field.show_tooltip_text("No file was chosen. You can type its path here instead.");
        }
        // File managers put quotes round a path that they copy.
        let path = self.typed.trim().trim_matches(['"', '\'']);
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !path.is_empty()
        {
            self.entered = Some(path.into());
            ui.ctx().request_repaint();
        }
    }
}
