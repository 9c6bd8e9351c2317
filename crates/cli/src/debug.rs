//! `asmlab debug`: a prompt with gdb's commands.

mod breakpoints;
mod commands;
mod looking;
mod moving;
mod prompt;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use asmlab_session::{
    Diagnostic, Goal, Keep, Mistake, Motion, Session, Setup, Supply, fixed_setup, render,
};
use clap::Args;

use self::prompt::Prompt;
use crate::options::{ArgumentOptions, EngineOptions, ProgramOptions};
use crate::{PROGRAM_AT_FAULT, REQUEST_AT_FAULT, home, messages, replay, run, signals, stdout};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    program: ProgramOptions,
    /// Fix random numbers and the date, so that the run can be repeated
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Leave the run-time checks off, which is much faster
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    arguments: ArgumentOptions,
}

struct Debugger {
    session: Session,
    prompt: Prompt,
    /// The files that `save` must not overwrite.
    inputs: Vec<PathBuf>,
    /// What was under way when the program began to wait for input.
    waiting: Option<Motion>,
    /// The everyday registers as they were last shown.
    registers: BTreeMap<String, u32>,
    displays: Vec<String>,
    findings_shown: usize,
    is_done: bool,
}

/// A command's failure, in words.
type Outcome = Result<(), Box<dyn std::error::Error>>;

pub fn main(options: &Options) -> Result<ExitCode, Mistake> {
    let back_end = options.engine.back_end();
    if let Some(path) = options.program.replay_path() {
        options.program.machine.refuse_for_replay(&options.arguments)?;
        let (mut session, note) = replay::open(path, back_end)?;
        session.seek(session.step_of_interest());
        session.take_output();
        return Ok(Debugger::new(session, vec![path.to_owned()], !options.no_check)
            .converse(&note)
            .1);
    }
    let (build, inputs) = options.program.build(Goal::Link)?;
    let Some(program) = &build.program else { return Ok(ExitCode::from(PROGRAM_AT_FAULT)) };
    let setup = options.seed.map_or_else(run::host_setup, fixed_setup);
    let home = options.program.home(program);
    let setup =
        home::furnish(Setup { arguments: options.arguments.words.clone(), ..setup }, home.as_ref());
    let mut session = match Session::new(program, &setup, back_end) {
        Ok(session) => session,
        Err(reason) => {
            messages::show(&Diagnostic::unplaced(reason), &build.sources);
            return Ok(ExitCode::from(PROGRAM_AT_FAULT));
        }
    };
    session.keep(Keep::Snapshots);
    session.set_supply(Supply::Script);
    let (session, status) = Debugger::new(session, inputs, !options.no_check).converse("");
    home::save(&session, home.as_ref());
    Ok(status)
}

impl Debugger {
    fn new(mut session: Session, inputs: Vec<PathBuf>, has_checks: bool) -> Debugger {
        session.set_checking(has_checks);
        signals::catch();
        Debugger {
            session,
            prompt: Prompt::new(),
            inputs,
            waiting: None,
            registers: BTreeMap::new(),
            displays: Vec::new(),
            findings_shown: 0,
            is_done: false,
        }
    }

    /// A wrong command from a pipe shows in the status, since nobody saw it.
    fn converse(mut self, note: &str) -> (Session, ExitCode) {
        let mut status = ExitCode::SUCCESS;
        note.lines().for_each(|line| self.say(line));
        if self.prompt.is_watched() {
            self.say("`help` lists the commands. An empty line repeats a step.");
        }
        self.show_place();
        let mut last = String::new();
        while !self.is_done
            && let Some(line) = self.prompt.read("(asmlab) ")
        {
            let is_repeat = line.trim().is_empty() && self.prompt.is_watched();
            let line = if is_repeat { last } else { line };
            last = if commands::is_motion(&line) { line.clone() } else { String::new() };
            // Several lines may be pasted at once.
            for command in line.split(['\r', '\n']) {
                if let Err(error) = commands::obey(&mut self, command) {
                    messages::say(&format!("error: {error}").replace('\n', "\nhelp: "));
                    status =
                        if self.prompt.is_watched() { status } else { REQUEST_AT_FAULT.into() };
                }
            }
        }
        if let Err(mistake) = self.prompt.check() {
            messages::show_mistake(&mistake);
            status = REQUEST_AT_FAULT.into();
        }
        (
            self.session,
            signals::arrived().map_or(status, |number| signals::exit_status(number).into()),
        )
    }

    fn print(&mut self, text: &str) {
        self.is_done |= stdout::print(text).is_err();
    }

    /// On a line of its own, whatever the program has printed.
    fn say(&mut self, line: &str) {
        self.print(&format!("{}{line}\n", if stdout::is_mid_line() { "\n" } else { "" }));
    }

    fn show(&mut self, diagnostic: &Diagnostic) {
        let colour = messages::colour_for(&io::stdout());
        self.say(&render(diagnostic, self.session.program().sources(), colour));
    }
}
