//! The `asmlab` command. It owns the host's files, clock and terminal, and knows no ISA.

mod build;
mod bundled;
mod console;
mod debug;
mod grade;
mod grader_binary;
mod handout;
mod home;
mod host;
mod link;
mod mars;
mod messages;
mod new;
mod new_folder;
mod options;
mod pennsim;
mod profile;
mod recording;
mod replay;
mod replays;
mod report;
mod run;
mod screenshot;
mod script;
mod summary;
mod terminal;
mod terminal_keys;
mod test;
mod text_screen;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The system's allocator makes a build half as slow again, mostly by taking memory a page at a time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status when the program did not build, faulted, hit a limit or lost marks.
const PROGRAM_AT_FAULT: u8 = 1;
/// The exit status when the command line or the assignment is wrong.
const REQUEST_AT_FAULT: u8 = 2;

/// Assembles, runs, debugs and marks x86, MIPS and LC-3 programs
#[derive(Parser)]
#[command(name = "asmlab", version, args_conflicts_with_subcommands = true)]
#[command(after_help = bundled::help())]
struct CommandLine {
    /// Files, or a folder with an asmlab.toml, to open in the window
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    link: link::Options,
    /// Show two linked PCs side by side, to try a two-player game
    #[arg(long, conflicts_with_all = ["listen", "connect"])]
    pair: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Build a program and run it here
    Run(run::Options),
    /// Build a program and report every error
    Build(build::Options),
    /// Step through a program, or a replay, forwards and backwards
    Debug(debug::Options),
    /// Mark one hand-in against an assignment's tests
    Test(test::Options),
    /// Mark a whole class into a gradebook and a report
    Grade(grade::Options),
    /// Start an assignment: a blank one, or a copy of a bundled one
    New(new::Options),
    /// Write what students get: the starter and the visible tests
    Handout(handout::Options),
    /// Take the arguments of `java -jar Mars.jar`, and print what it prints
    #[command(disable_help_flag = true)]
    Mars {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Take the arguments and commands of `java -jar PennSim.jar`, and print what it prints
    Pennsim {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
}

fn main() -> ExitCode {
    let command_line = CommandLine::parse();
    let result = match command_line.command {
        None => window::main(command_line.paths, &command_line.link, command_line.pair),
        Some(Command::Run(options)) => run::main(&options),
        Some(Command::Build(options)) => build::main(&options),
        Some(Command::Debug(options)) => debug::main(&options),
        Some(Command::Test(options)) => test::main(&options),
        Some(Command::Grade(options)) => grade::main(&options),
        Some(Command::New(options)) => new::main(&options),
        Some(Command::Handout(options)) => handout::main(&options),
        Some(Command::Mars { args }) => Ok(mars::main(&args)),
        Some(Command::Pennsim { args }) => pennsim::main(&args),
    };
    result.unwrap_or_else(|mistake| {
        messages::say(&mistake.render(messages::colour()));
        ExitCode::from(REQUEST_AT_FAULT)
    })
}
