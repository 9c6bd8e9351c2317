//! The `asmlab` command. It owns the host's files, clock and terminal.

mod allocator;
mod build;
mod bundled;
mod completions;
mod console;
mod debug;
mod examples;
mod grade;
mod grader_binary;
mod handout;
mod home;
mod host;
#[cfg(unix)]
mod last_resort;
mod lines;
mod link;
mod mars;
mod messages;
mod misplaced_option;
mod new;
mod new_folder;
mod options;
mod pennsim;
mod profile;
mod recording;
mod replay;
mod report;
mod run;
mod screenshot;
mod script;
mod signals;
mod stdout;
mod summary;
mod terminal;
mod terminal_keys;
mod test;
mod text_screen;
mod window;

use std::process::ExitCode;

use asmlab_session::Mistake;
use clap::{Parser, Subcommand};

/// The exit status when the program did not build, faulted, hit a limit or lost marks.
const PROGRAM_AT_FAULT: u8 = 1;
/// The exit status when the command line or the assignment is wrong.
const REQUEST_AT_FAULT: u8 = 2;

/// Assembles, runs, debugs and marks x86, MIPS and LC-3 programs
#[derive(Parser)]
#[command(name = "asmlab", version, args_conflicts_with_subcommands = true)]
#[command(after_help = examples::after(&bundled::help(), examples::TOP))]
struct CommandLine {
    #[command(flatten)]
    window: window::Options,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Build a program and run it here
    #[command(after_help = examples::list(examples::RUN))]
    Run(run::Options),
    /// Build a program and report every error
    #[command(after_help = examples::list(examples::BUILD))]
    Build(build::Options),
    /// Step through a program, or a replay, forwards and backwards
    #[command(after_help = examples::list(examples::DEBUG))]
    Debug(debug::Options),
    /// Mark one hand-in against an assignment's tests
    #[command(after_help = examples::list(examples::TEST))]
    Test(test::Options),
    /// Mark a whole class into a gradebook and a report
    #[command(after_help = examples::list(examples::GRADE))]
    Grade(grade::Options),
    /// Start an assignment: a blank one, or a copy of a bundled one
    #[command(after_help = examples::list(examples::NEW))]
    New(new::Options),
    /// Write what students get: the starter and the visible tests
    #[command(after_help = examples::list(examples::HANDOUT))]
    Handout(handout::Options),
    /// Take the arguments of `java -jar Mars.jar`, and print what it prints
    #[command(after_help = examples::after(mars::USAGE, examples::MARS))]
    Mars {
        /// Files and the options below, in any order
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Take the arguments and commands of `java -jar PennSim.jar`, and print what it prints
    #[command(after_help = examples::list(examples::PENNSIM))]
    Pennsim {
        /// -t, -s SCRIPT, -lc3, -pipeline or --max-steps N
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Print a script that lets a shell complete asmlab's commands and options
    #[command(after_help = examples::list(examples::COMPLETIONS))]
    Completions(completions::Options),
}

fn main() -> ExitCode {
    // Windows' older console shows colours and moves the cursor only once it is asked to.
    anstyle_query::windows::enable_ansi_colors();
    #[cfg(unix)]
    last_resort::install();
    let result = match CommandLine::try_parse() {
        Ok(command_line) => obey(command_line),
        Err(error) => Err(misplaced_option::explain(&error).unwrap_or_else(|| error.exit())),
    };
    result.and_then(|status| stdout::check().map(|()| status)).unwrap_or_else(|mistake| {
        messages::show_mistake(&mistake);
        ExitCode::from(REQUEST_AT_FAULT)
    })
}

fn obey(command_line: CommandLine) -> Result<ExitCode, Mistake> {
    match command_line.command {
        None => window::main(command_line.window),
        Some(Command::Run(options)) => run::main(&options),
        Some(Command::Build(options)) => build::main(&options),
        Some(Command::Debug(options)) => debug::main(&options),
        Some(Command::Test(options)) => test::main(&options),
        Some(Command::Grade(options)) => grade::main(&options),
        Some(Command::New(options)) => new::main(&options),
        Some(Command::Handout(options)) => handout::main(&options),
        Some(Command::Mars { args }) => Ok(mars::main(&args)),
        Some(Command::Pennsim { args }) => pennsim::main(&args),
        Some(Command::Completions(options)) => Ok(completions::main(&options)),
    }
}
