//! `asmlab [PATH...]`, which opens the window.

use std::path::PathBuf;
use std::process::ExitCode;

use asmlab_session::{Choices, Mistake, Project, Replay, Wire, closest};
use clap::{Args, CommandFactory};

use crate::host::{HostFiles, exists};
use crate::options::{ArgumentOptions, MachineOptions, refuse_stray_word};
use crate::{CommandLine, bundled, link};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// Files, or a folder with an asmlab.toml, to open in the window
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    machine: MachineOptions,
    #[command(flatten)]
    link: link::Options,
    /// Show two linked PCs side by side, to try a two-player game
    #[arg(long, conflicts_with_all = ["listen", "connect"])]
    pair: bool,
    #[command(flatten)]
    arguments: ArgumentOptions,
}

pub fn main(options: Options) -> Result<ExitCode, Mistake> {
    let first = options.paths.first();
    if let Some(word) = first.filter(|path| !exists(path)).and_then(|path| path.to_str())
        && word.chars().all(char::is_alphabetic)
    {
        return Err(unknown_command(word));
    }
    refuse_stray_word(&options.paths)?;
    Project::locate(&options.paths, &HostFiles)?;
    if first.is_some_and(|path| Replay::is_name(path)) {
        options.machine.refuse_for_replay(&options.arguments)?;
    }
    open(options.machine.choices()?, options.link.open()?, options)
}

fn unknown_command(word: &str) -> Mistake {
    let command_line = CommandLine::command();
    let commands: Vec<&str> = command_line.get_subcommands().map(|own| own.get_name()).collect();
    if commands.contains(&word) {
        return Mistake::new(format!("`{word}` must come before its options"))
            .help(format!("begin with `asmlab {word}`"));
    }
    match closest(word, [commands.clone(), bundled::names()].concat()) {
        Some(near) => Mistake::new(format!("there is no command or program called `{word}`"))
            .help(format!("did you mean `asmlab {near}`?")),
        None => Mistake::no_such_file(word.as_ref(), &HostFiles)
            .help(format!("if you meant a command, the commands are {}", commands.join(", "))),
    }
}

#[cfg(feature = "window")]
fn open(choices: Choices, wire: Option<Wire>, options: Options) -> Result<ExitCode, Mistake> {
    use asmlab_gui::{Launch, Link, Start, usual_store};
    let start = Start {
        paths: options.paths,
        launch: Launch { choices, arguments: options.arguments.words },
        host: std::sync::Arc::new(HostFiles),
        link: wire.map_or(if options.pair { Link::Pair(None) } else { Link::None }, Link::Remote),
        games: games(),
        store: usual_store(),
        has_dialogs: true,
    };
    asmlab_gui::open(start).map_err(Mistake::new)?;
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
fn open(_: Choices, _: Option<Wire>, _: Options) -> Result<ExitCode, Mistake> {
    Err(Mistake::new("this copy of asmlab was built without the window")
        .help("use `asmlab run FILE` to run a program here"))
}
