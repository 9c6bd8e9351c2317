//! The program that is open: its files, their latest build and, if one has succeeded, a run.

mod building;
mod marks;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use asmlab_session::{
    BackEnd, Build, Choices, Diagnostic, Host, Language, Manifest, Mistake, Program, Replay,
};
use egui::Context;

pub use self::building::Edited;
pub use self::marks::{Problem, Spot};
use crate::background::{Job, Watcher};
use crate::editor::OpenFile;
use crate::run::Run;
use crate::store::Store;

pub const TESTS_FILE: &str = "tests.star";

/// How a program is to be built and started.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub choices: Choices,
    pub arguments: Vec<String>,
}

pub struct Document {
    pub paths: Vec<PathBuf>,
    pub launch: Launch,
    /// Its folder, if it has a manifest.
    pub assignment: Option<PathBuf>,
    pub files: Vec<OpenFile>,
    /// Which of them is shown.
    pub active: usize,
    pub language: Option<&'static Language>,
    pub build: Build,
    /// It outlasts edits and failed builds, so it may be of an older program.
    pub run: Option<Run>,
    /// How many runs it has had.
    pub runs: u64,
    /// Whether even a long run is to be checked to its end.
    pub checks_throughout: bool,
    /// Whether the user is waiting for a build or for the tests.
    pub is_awaited: bool,
    /// The latest that built.
    pub program: Option<Program>,
    host: Arc<dyn Host>,
    /// If that is what was opened.
    replay: Option<Replay>,
    /// What the editor held when the run began.
    run_basis: Option<Program>,
    is_run_outdated: bool,
    /// The sum of the files' revisions when it was last looked at.
    revision: u64,
    /// When the next build is due.
    due: Option<f64>,
    job: Job<Build>,
    test_run: Job<Result<Run, String>>,
    watcher: Watcher,
}

impl Document {
    pub fn open(
        context: &Context,
        paths: Vec<PathBuf>,
        launch: Launch,
        host: Arc<dyn Host>,
        store: &Store,
    ) -> Document {
        let is_replay = Replay::is_name(&paths[0]);
        let (build, replay) = match is_replay.then(|| Replay::read(&paths[0], &*host)) {
            Some(Ok(replay)) => (replay.build(), Some(replay)),
            Some(Err(mistake)) => (mistake.into(), None),
            None => (building::build(&paths, &launch.choices, &*host), None),
        };
        let mut document = Document {
            assignment: assignment_of(&paths[0], &*host),
            paths,
            launch,
            files: Vec::new(),
            active: 0,
            language: None,
            build: Mistake::new("").into(),
            run: None,
            runs: 0,
            checks_throughout: false,
            is_awaited: false,
            program: None,
            host,
            replay,
            run_basis: None,
            is_run_outdated: false,
            revision: 0,
            due: None,
            job: Job::default(),
            test_run: Job::default(),
            watcher: Watcher::start(context, Vec::new()),
        };
        document.adopt(context, build, store);
        document.active = document.index_of(&document.paths[0]).unwrap_or(0);
        document
    }

    pub fn file(&self) -> Option<&OpenFile> {
        self.files.get(self.active)
    }

    pub fn file_mut(&mut self) -> Option<&mut OpenFile> {
        self.files.get_mut(self.active)
    }

    /// Whether it is one of the programs inside asmlab, which can be edited but not saved.
    pub fn is_built_in(&self) -> bool {
        let is_listed = |folder: &PathBuf| !folder.as_os_str().is_empty() && !folder.exists();
        self.assignment.as_ref().is_some_and(is_listed)
    }

    pub fn is_replay(&self) -> bool {
        self.replay.is_some()
    }

    /// The one that has been chosen, even before it is built.
    pub fn steps_per_second(&self) -> Option<u64> {
        let own = self.run.as_ref().map(|run| run.session.steps_in(1_000_000));
        self.launch.choices.steps_per_second.or(own)
    }

    /// Whether the run is of the text in the editor.
    pub fn is_current(&self) -> bool {
        self.run.is_some() && !self.is_run_outdated && !self.is_building()
    }

    /// Starts afresh with the latest build, if that succeeded.
    pub fn restart(&mut self) {
        let Some(program) = self.build.program.clone() else { return };
        let watched = self.watched_places();
        // The old run's files are saved before the new one looks.
        self.run = None;
        let run = match &self.replay {
            Some(replay) => replaying(replay, &self.build),
            None => {
                Run::new(&program, &self.launch.arguments, self.host.home(&self.paths, &program))
            }
        };
        match run {
            Ok(run) => self.set_run(run),
            Err(message) => self.build.diagnostics.push(Diagnostic::unplaced(message)),
        }
        self.watch_places(&watched);
    }

    pub fn stop(&mut self) {
        self.test_run = Job::default();
        match self.build.program {
            Some(_) => self.restart(),
            None => self.run = None,
        }
    }

    /// Puts a failed test's run in the place of the program's own, once that has been built.
    pub fn debug(&mut self, context: &Context, replay: Replay) {
        self.test_run = Job::start(context, move || replaying(&replay, &replay.build()));
    }

    pub fn is_building_test(&self) -> bool {
        self.test_run.is_running()
    }

    /// For every frame.
    pub fn take_test_run(&mut self) -> Result<(), String> {
        self.test_run.take_result().map_or(Ok(()), |run| run.map(|run| self.set_run(run)))
    }

    fn set_run(&mut self, run: Run) {
        (self.run, self.is_run_outdated) = (Some(run), false);
        self.run_basis = self.build.program.clone();
        self.runs += 1;
        self.arm_breakpoints();
    }

    /// Returns its place among the files.
    pub fn open_file(&mut self, path: &Path, store: &Store) -> Option<usize> {
        self.files.iter().position(|file| file.path == path).or_else(|| {
            let bytes = self.host.read(path).ok().filter(|_| self.replay.is_none())?;
            self.files.push(OpenFile::open(path, &bytes, store));
            Some(self.files.len() - 1)
        })
    }

    pub fn notice_changes(&mut self) {
        self.files.iter_mut().for_each(|file| file.notice_changes(&*self.host));
    }

    pub fn keep_drafts(&mut self, store: &Store) -> Result<(), String> {
        let mut files = self.files.iter_mut().filter(|file| !file.is_read_only);
        files.try_for_each(|file| file.keep_draft(store))
    }
}

/// The folder of the manifest that a path is, holds, or is named in.
fn assignment_of(path: &Path, host: &dyn Host) -> Option<PathBuf> {
    let inside = Manifest::read(path, host).ok().flatten();
    Some(inside.or_else(|| Manifest::naming(path, host).ok()?)?.folder)
}

fn replaying(replay: &Replay, build: &Build) -> Result<Run, String> {
    Ok(Run::replaying(replay.open(build, BackEnd::Background)?, &replay.note))
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
