//! The program that is open: its build, its breakpoints and, if it built, its run.

use std::path::{Path, PathBuf};

use asmlab_session::{Build, Diagnostic, Goal, Host, Location, Project};

use crate::breakpoints::Breakpoints;
use crate::run::Run;

pub struct Document {
    pub paths: Vec<PathBuf>,
    /// The user's choice, if there is one.
    pub machine: Option<&'static str>,
    pub build: Build,
    pub breakpoints: Breakpoints,
    pub run: Option<Run>,
}

impl Document {
    pub fn open(paths: Vec<PathBuf>, machine: Option<&'static str>, files: &dyn Host) -> Document {
        let project = Project::locate(&paths, files).map(|mut project| {
            project.machine = machine.map(str::to_owned).or(project.machine);
            project
        });
        let mut build =
            project.map_or_else(Build::from, |project| project.build(files, Goal::Link));
        let start = |program| Run::new(program, files.home(&paths, program));
        let run = build.program.as_ref().map(start).transpose().unwrap_or_else(|message| {
            build.diagnostics.push(Diagnostic::unplaced(message));
            None
        });
        Document { paths, machine, build, breakpoints: Breakpoints::default(), run }
    }

    /// The same program as it is now on disk, with the same breakpoints.
    pub fn reopen(&self, files: &dyn Host) -> Document {
        let mut document = Document::open(self.paths.clone(), self.machine, files);
        document.breakpoints = self.breakpoints.clone();
        document.breakpoints.follow(&document.build);
        document.arm_breakpoints();
        document
    }

    pub fn differs_from(&self, other: &Document) -> bool {
        let [own, other] = [&self.build, &other.build].map(|build| {
            let texts: Vec<_> = build.sources.files().iter().map(|file| &file.text).collect();
            (texts, &build.diagnostics, build.program.as_ref().map(|program| program.image()))
        });
        own != other
    }

    pub fn toggle_breakpoint(&mut self, location: Location) {
        self.breakpoints.toggle(location, &self.build);
        self.arm_breakpoints();
    }

    fn arm_breakpoints(&mut self) {
        if let Some(run) = &mut self.run {
            run.session.set_breakpoints(self.breakpoints.locations(&self.build));
        }
    }

    /// What stopped the run, if anything, and then what the build found.
    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        self.run.as_ref().and_then(Run::problem).into_iter().chain(&self.build.diagnostics)
    }

    /// A line as people name it: `main.asm:12`.
    pub fn name_line(&self, location: Location) -> String {
        let path = &self.build.sources.file(location.file).path;
        format!("{}:{}", file_name(path), location.line)
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
