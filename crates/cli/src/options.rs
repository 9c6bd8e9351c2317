//! Options that several commands share.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use asmlab_session::{
    BackEnd, Build, Choices, Files, Goal, Home, Host, Mistake, Program, Project, Replay,
    machine_names,
};
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};

use crate::host::{HostFiles, exists};
use crate::messages;

#[derive(Args)]
pub struct ProgramOptions {
    /// Source, object or executable files, or a folder with an asmlab.toml
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pub machine: MachineOptions,
}

#[derive(Args)]
pub struct MachineOptions {
    /// The machine to build for [default: told from the program's content]
    #[arg(long, value_name = "NAME", requires = "paths")]
    #[arg(value_parser = PossibleValuesParser::new(machine_names()))]
    machine: Option<String>,
    /// A setting: steps_per_second=50000000 for a game that crawls (DOSBox's cycles, times 1000),
    /// or on MIPS bitmap=512x256/8@gp, delayed_branches and the like
    #[arg(long = "set", value_name = "NAME[=VALUE]", requires = "paths")]
    settings: Vec<String>,
}

impl MachineOptions {
    pub fn choices(&self) -> Result<Choices, Mistake> {
        Choices::new(self.machine.clone(), &self.settings)
    }

    /// A replay is exact only as it was recorded.
    pub fn refuse_for_replay(&self, arguments: &ArgumentOptions) -> Result<(), Mistake> {
        if self.machine.is_none() && self.settings.is_empty() && arguments.words.is_empty() {
            return Ok(());
        }
        Err(Mistake::new("a replay keeps the machine, settings and arguments of its run")
            .help("give only its name"))
    }
}

#[derive(Args)]
pub struct ArgumentOptions {
    /// Arguments for the program
    #[arg(last = true, value_name = "ARGS", requires = "paths")]
    pub words: Vec<String>,
}

impl ProgramOptions {
    pub fn replay_path(&self) -> Option<&Path> {
        self.paths.first().map(PathBuf::as_path).filter(|path| Replay::is_name(path))
    }

    pub fn home(&self, program: &Program) -> Option<Arc<dyn Home>> {
        HostFiles.home(&self.paths, program)
    }

    /// Builds and shows the errors. Also returns every file that was read, so that none of them
    /// is overwritten.
    pub fn build(&self, goal: Goal) -> Result<(Build, Vec<PathBuf>), Mistake> {
        if let Some(path) = self.replay_path() {
            let name = path.display();
            return Err(Mistake::new(format!("{name} is a replay, and not a program"))
                .help(format!("open it with `asmlab {name}` or `asmlab debug {name}`")));
        }
        refuse_stray_word(&self.paths)?;
        let files = NotedFiles::default();
        let project = Project::locate(&self.paths, &files)?.with(&self.machine.choices()?);
        let build = project.build(&files, goal);
        messages::show_all(&build);
        for note in build.program.iter().flat_map(Program::notes) {
            messages::say(&format!("note: {note}"));
        }
        Ok((build, files.read.into_inner()))
    }
}

/// As in `asmlab run lab.s 5`, where the last word was hardly meant for a file.
pub fn refuse_stray_word(paths: &[PathBuf]) -> Result<(), Mistake> {
    let missing = paths.iter().position(|path| !exists(path)).filter(|&index| index > 0);
    match missing.map(|index| &paths[index]).filter(|path| path.extension().is_none()) {
        Some(word) => Err(Mistake::no_such_file(word, &HostFiles).help(format!(
            "if it is an argument for the program, put `--` before it: `-- {}`",
            word.display()
        ))),
        None => Ok(()),
    }
}

#[derive(Default)]
struct NotedFiles {
    read: RefCell<Vec<PathBuf>>,
}

impl Files for NotedFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        HostFiles.read(path).inspect(|_| self.read.borrow_mut().push(path.to_owned()))
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        HostFiles.list(folder)
    }
}

#[derive(Args)]
pub struct EngineOptions {
    /// How to run instructions. The results are the same either way
    #[arg(long, value_name = "NAME", default_value = "compiler")]
    engine: Engine,
}

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    Compiler,
    Interpreter,
}

impl EngineOptions {
    pub fn back_end(&self) -> BackEnd {
        match self.engine {
            Engine::Compiler => BackEnd::Compiler,
            Engine::Interpreter => BackEnd::Interpreter,
        }
    }
}
