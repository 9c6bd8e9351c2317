//! Writing sources, copies, replays and tests.

use std::fs;
use std::path::{Path, PathBuf};

use asmlab_session::{Files, Replay};
use egui::Context;

use super::{Afterwards, Window};
use crate::chooser::Purpose;
use crate::dock::Pane;
use crate::document::{Document, Spot, TESTS_FILE, file_name};
use crate::editor::OpenFile;
use crate::store::{lasting_name, write_atomically};

impl Window {
    /// Where the user is likeliest to keep things. It ends with a separator.
    pub(super) fn folder(&self) -> PathBuf {
        let open = self.document.as_ref().map(|document| lasting_name(&document.paths[0]));
        let open = open.filter(|path| path.exists() && !self.store.holds(path));
        let beside = open.as_deref().and_then(|path| path.ancestors().find(|it| it.is_dir()));
        beside.map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned).join("")
    }

    pub(super) fn save(&mut self, context: &Context) {
        let Some(document) = &mut self.document else { return };
        if document.is_built_in() || self.store.holds(&document.paths[0]) {
            return self.ask_for_name(context);
        }
        let edited = document.files.iter_mut().enumerate().filter(|(_, file)| file.is_edited());
        let failures =
            edited.filter_map(|(index, file)| Some((index, file.save(&*self.host).err()?)));
        let failure = failures.last();
        // Drafts that are left behind are no different from their files, and so are ignored.
        _ = document.keep_drafts(&self.store);
        if let Some((index, error)) = failure {
            document.active = index;
            self.complain(error);
        }
    }

    pub(super) fn ask_for_name(&mut self, context: &Context) {
        let Some(document) = &self.document else { return };
        let (purpose, name) = match (&document.assignment, document.file()) {
            (Some(folder), _) if document.is_built_in() => {
                (Purpose::SaveCopy, format!("my-{}", file_name(folder)))
            }
            (_, Some(file)) => (Purpose::SaveAs, file.name()),
            _ => return,
        };
        self.chooser.ask(context, purpose, &self.folder().join(name));
    }

    pub(super) fn use_paths(&mut self, context: &Context, purpose: Purpose, paths: Vec<PathBuf>) {
        let done = match purpose {
            Purpose::Open => return self.open(context, paths, Afterwards::Nothing),
            Purpose::SaveAs => self.save_as(context, &paths[0]),
            Purpose::SaveCopy => self.save_copy(context, &paths[0]),
            Purpose::SaveReplay => self.save_replay(&paths[0]),
        };
        match done {
            Ok(()) => self.tell(format!("Saved {}", paths[0].display())),
            Err(error) => self.complain(error),
        }
    }

    /// A file that was opened by name is known by the new one from then on. One that another
    /// file names must keep its name, so that is only a copy.
    fn save_as(&mut self, context: &Context, path: &Path) -> Result<(), String> {
        let Some(document) = &mut self.document else { return Ok(()) };
        let (mut paths, is_listed) = (document.paths.clone(), document.assignment.is_some());
        let Some(file) = document.file_mut() else { return Ok(()) };
        let old = file.path.clone();
        if lasting_name(path) == lasting_name(&old) {
            return file.save(&*self.host);
        }
        let Some(named) = paths.iter_mut().find(|own| **own == old && !is_listed) else {
            return write_atomically(path, &file.bytes());
        };
        file.save_as(path)?;
        *named = path.to_owned();
        self.settings
            .recent
            .retain(|paths| !(paths[0] == lasting_name(&old) && self.store.holds(&old)));
        self.reopen(context, paths);
        Ok(())
    }

    fn save_copy(&mut self, context: &Context, folder: &Path) -> Result<(), String> {
        let Some(document @ Document { assignment: Some(_), .. }) = &mut self.document else {
            return Ok(());
        };
        if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(format!("{} is not empty. Name a new folder.", folder.display()));
        }
        copy_folder(&document.edited(), document.assignment.as_deref().unwrap_or(folder), folder)?;
        // The edits now live in the copy.
        document.files.iter_mut().for_each(OpenFile::call_saved);
        self.reopen(context, vec![folder.to_owned()]);
        Ok(())
    }

    /// The same program in a new place, with the same cursors and breakpoints.
    fn reopen(&mut self, context: &Context, paths: Vec<PathBuf>) {
        let Some(old) = &self.document else { return };
        let (active, launch) = (old.active, old.launch.clone());
        let places: Vec<_> =
            old.files.iter().map(|it| (it.text.caret(), it.text.breakpoints.clone())).collect();
        self.open_with(context, paths, launch, Afterwards::CarryOn { active, places });
    }

    fn save_replay(&mut self, path: &Path) -> Result<(), String> {
        if !Replay::is_name(path) {
            return Err(format!("A replay's name must end in .{}", Replay::EXTENSION));
        }
        let Some(run) = self.run() else { return Ok(()) };
        let mut replay = run.session.replay();
        replay.note = run.note.clone().unwrap_or_default();
        write_atomically(path, &replay.to_bytes())
    }

    /// It goes into the editor, to be read and renamed before it is saved.
    pub(super) fn add_test(&mut self) {
        let Some(document) = &mut self.document else { return };
        let (Some(folder), Some(run)) = (&document.assignment, &document.run) else { return };
        let path = folder.join(TESTS_FILE);
        let index = document.index_of(&path).unwrap_or(document.files.len());
        if index == document.files.len() {
            document.files.push(OpenFile::new(&path, b"", false));
        }
        let text = &mut document.files[index].text;
        let is_free = |name: &String| !text.as_str().contains(name.as_str());
        let name = (1..).map(|number| format!("played_{number}")).find(is_free).unwrap_or_default();
        let test = run.session.as_test(&name).replace("played(m)", &format!("{name}(m)"));
        let line = text.line_count() + 1;
        text.move_to(text.as_str().len());
        text.insert(&format!("\n{}", test.replace("script = played", &format!("script = {name}"))));
        self.reveal(&Spot { path, line });
        self.dock.bring_forward(Pane::Source);
        self.tell(format!("The run is now a test at the end of {TESTS_FILE}. Save to keep it."));
    }
}

fn copy_folder(files: &dyn Files, from: &Path, to: &Path) -> Result<(), String> {
    fs::create_dir_all(to).map_err(|error| format!("Cannot make {}: {error}", to.display()))?;
    files.list(from).iter().try_for_each(|name| match files.read(&from.join(name)) {
        Ok(bytes) => write_atomically(&to.join(name), &bytes),
        Err(_) => copy_folder(files, &from.join(name), &to.join(name)),
    })
}
