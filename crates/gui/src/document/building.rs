//! Building as the user types: a moment after the last key, and on another thread.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use asmlab_session::{Build, Choices, Files, Goal, Host, Language, Program, Project};
use egui::Context;

use super::{Document, TESTS_FILE};
use crate::background::{Job, Watcher};
use crate::editor::OpenFile;

use crate::store::Store;

/// Long enough that a half-typed word is not called an error.
const SECONDS_AFTER_TYPING: f64 = 0.45;

/// The host's files, with what is in the editor in place of those that have been edited.
pub struct Edited {
    host: Arc<dyn Host>,
    edits: BTreeMap<PathBuf, Vec<u8>>,
}

impl Edited {
    /// `None` if none of these files has been edited.
    pub fn without(&self, paths: &[PathBuf]) -> Option<Edited> {
        let mut edits = self.edits.clone();
        edits.retain(|path, _| !paths.contains(path));
        (edits.len() < self.edits.len()).then(|| Edited { host: self.host.clone(), edits })
    }
}

impl Files for Edited {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.edits.get(path).cloned().map_or_else(|| self.host.read(path), Ok)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        self.host.list(folder)
    }
}

pub fn build(paths: &[PathBuf], choices: &Choices, files: &dyn Files) -> Build {
    let project = Project::locate(paths, files).map(|project| project.with(choices));
    project.map_or_else(Build::from, |project| project.build(files, Goal::Link))
}

impl Document {
    pub fn edited(&self) -> Edited {
        let edited = self.files.iter().filter(|file| file.is_edited());
        let edits = edited.map(|file| (file.path.clone(), file.bytes())).collect();
        Edited { host: self.host.clone(), edits }
    }

    pub fn is_building(&self) -> bool {
        let is_working = self.job.is_running() || self.test_run.is_running();
        self.due.is_some() || is_working || self.revision != self.total_revision()
    }

    /// Even with no edit, since a file that is not open may have changed.
    pub fn build_soon(&mut self) {
        self.due = self.replay.is_none().then_some(0.0);
    }

    /// For every frame. The error is that unsaved edits could not be kept.
    pub fn keep_up(&mut self, context: &Context, store: &Store) -> Result<(), String> {
        if self.watcher.has_seen_change() {
            self.notice_changes();
        }
        let (now, revision) = (context.input(|input| input.time), self.total_revision());
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.due = Some(now + SECONDS_AFTER_TYPING);
        }
        if let Some(build) = self.job.take_result().filter(|_| self.due.is_none()) {
            self.adopt(context, build, store);
        }
        match self.due {
            Some(due) if now < due => context.request_repaint_after_secs((due - now) as f32),
            Some(_) if !self.job.is_running() => {
                let (paths, files) = (self.paths.clone(), self.edited());
                let choices = self.launch.choices.clone();
                self.job = Job::start(context, move || build(&paths, &choices, &files));
                self.due = None;
                return self.keep_drafts(store);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn total_revision(&self) -> u64 {
        self.files.iter().map(|file| file.text.revision()).sum()
    }

    pub(super) fn adopt(&mut self, context: &Context, build: Build, store: &Store) {
        let known = self.files.len();
        for source in build.sources.files() {
            let is_open = self.files.iter().any(|file| file.path == source.path);
            if !is_open && self.open_file(&source.path, store).is_none() {
                self.files.push(OpenFile::new(&source.path, &source.text, true));
            }
        }
        if let Some(folder) = self.assignment.clone() {
            self.open_file(&folder.join(TESTS_FILE), store);
        }
        if self.files.len() != known {
            self.watcher =
                Watcher::start(context, self.files.iter().map(|it| it.path.clone()).collect());
        }
        let chosen = self.launch.choices.machine.as_deref();
        let machine = build.program.as_ref().map(Program::machine).or(chosen);
        let guess = || Language::of_source(&build.sources.files().first()?.text);
        self.language = machine.and_then(Language::of_machine).or_else(guess).or(self.language);

        let is_same = build.program.as_ref().zip(self.run_basis.as_ref()).is_some_and(are_same);
        self.is_run_outdated = !is_same;
        self.program = build.program.clone().or(self.program.take());
        self.build = build;
        if self.run.as_ref().is_none_or(|run| run.is_fresh() && self.is_run_outdated) {
            self.restart();
        }
    }
}

fn are_same((one, other): (&Program, &Program)) -> bool {
    let [one, other] = [one, other].map(|program| {
        let texts: Vec<_> = program.sources().files().iter().map(|file| &file.text).collect();
        (texts, program.machine(), program.settings(), program.image())
    });
    one == other
}
