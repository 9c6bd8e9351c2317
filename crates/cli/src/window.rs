//! `asmlab [PATH...]`, which opens the window.

use std::path::PathBuf;
use std::process::ExitCode;

use asmlab_session::{Mistake, Project, closest};
use clap::CommandFactory;

use crate::host::{HostFiles, exists};
use crate::{CommandLine, bundled};

pub fn main(paths: Vec<PathBuf>) -> Result<ExitCode, Mistake> {
    if let Some(word) = paths.first().filter(|path| !exists(path)).and_then(|path| path.to_str())
        && word.chars().all(char::is_alphabetic)
    {
        return Err(unknown_command(word));
    }
    Project::locate(&paths, &HostFiles)?;
    open(paths)
}

fn unknown_command(word: &str) -> Mistake {
    let command_line = CommandLine::command();
    let commands: Vec<&str> = command_line.get_subcommands().map(|own| own.get_name()).collect();
    match closest(word, [commands.clone(), bundled::names()].concat()) {
        Some(near) => Mistake::new(format!("there is no command or program called `{word}`"))
            .help(format!("did you mean `asmlab {near}`?")),
        None => Mistake::no_such_file(word.as_ref(), &HostFiles)
            .help(format!("if you meant a command, the commands are {}", commands.join(", "))),
    }
}

#[cfg(feature = "window")]
fn open(paths: Vec<PathBuf>) -> Result<ExitCode, Mistake> {
    asmlab_gui::open(paths, std::sync::Arc::new(HostFiles)).map_err(Mistake::new)?;
    Ok(ExitCode::SUCCESS)
}

#[cfg(not(feature = "window"))]
fn open(_paths: Vec<PathBuf>) -> Result<ExitCode, Mistake> {
    Err(Mistake::new("this copy of asmlab was built without the window")
        .help("use `asmlab run FILE` to run a program here"))
}
