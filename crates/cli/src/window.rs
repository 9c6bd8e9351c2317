//! `asmlab [PATH...]`, which opens the window.

use std::path::PathBuf;
use std::process::ExitCode;

use asmlab_session::{Mistake, Project, Wire, closest};
use clap::CommandFactory;

use crate::host::{HostFiles, exists};
use crate::{CommandLine, bundled, link};

pub fn main(paths: Vec<PathBuf>, link: &link::Options, is_pair: bool) -> Result<ExitCode, Mistake> {
    if let Some(word) = paths.first().filter(|path| !exists(path)).and_then(|path| path.to_str())
        && word.chars().all(char::is_alphabetic)
    {
        return Err(unknown_command(word));
    }
    Project::locate(&paths, &HostFiles)?;
    open(paths, link.open()?, is_pair)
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
fn open(paths: Vec<PathBuf>, wire: Option<Wire>, is_pair: bool) -> Result<ExitCode, Mistake> {
    use asmlab_gui::{Link, Start, usual_store};
    let link = wire.map_or(if is_pair { Link::Pair(None) } else { Link::None }, Link::Remote);
    let (host, games) = (std::sync::Arc::new(HostFiles), games());
    asmlab_gui::open(Start { paths, host, link, games, store: usual_store(), has_dialogs: true })
        .map_err(Mistake::new)?;
    Ok(ExitCode::SUCCESS)
}

/// Those on the start page.
#[cfg(feature = "window")]
fn games() -> Vec<asmlab_gui::Game> {
    macro_rules! game {
        ($path:literal, $title:literal, $caption:literal) => {{
            let picture = include_bytes!(concat!("../pictures/", $path, ".png"));
            asmlab_gui::Game { path: $path, title: $title, caption: $caption, picture }
        }};
    }
    vec![
        game!("shoplifter", "ShopLifter", "x86. Arrows and Space"),
        game!("pacman", "Pac-Man", "MIPS. W, A, S and D"),
        game!("maze", "The 3D Maze", "x86. G, then the arrows"),
        game!("litecycles", "LiteCycles", "x86. Space, then WASD"),
        game!("tictactoe", "Tic-tac-toe", "LC-3. Keys 1 to 9"),
    ]
}

#[cfg(not(feature = "window"))]
fn open(_: Vec<PathBuf>, _: Option<Wire>, _: bool) -> Result<ExitCode, Mistake> {
    Err(Mistake::new("this copy of asmlab was built without the window")
        .help("use `asmlab run FILE` to run a program here"))
}
