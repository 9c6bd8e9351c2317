//! `asmlab run`.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use asmlab_grade::Script;
use asmlab_session::{
    Diagnostic, Ending, Goal, Keep, Mistake, Outcome, Replay, Session, Setup, Wire, fixed_setup,
};
use clap::Args;

use crate::console::{self, Interruption};
use crate::host::{HostFiles, OutputFile};
use crate::options::{ArgumentOptions, EngineOptions, ProgramOptions};
use crate::recording::Recording;
use crate::report::Report;
use crate::screenshot::Screenshot;
use crate::{PROGRAM_AT_FAULT, home, messages, script, signals};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    program: ProgramOptions,
    /// Stop after this many instructions; 0 is no limit
    #[arg(long, value_name = "N", default_value_t = 0)]
    max_steps: u64,
    /// Fix random numbers and the date, so that the run can be repeated
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Hand the machine to `main(m)` in this script, and end when that returns
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Warn of likely mistakes that running shows, such as using a value that was never set
    #[arg(long)]
    check: bool,
    /// Show where the steps went, and which lines never ran
    #[arg(long)]
    profile: bool,
    /// Write how the run ended, and the registers, to this JSON file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the pixel screen, as the run leaves it, to this PNG file
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Write the sound of the run to this WAV file
    #[arg(long, value_name = "FILE")]
    audio: Option<PathBuf>,
    /// Write the program and its input to this .replay file, to debug later or elsewhere
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    link: crate::link::Options,
    #[command(flatten)]
    engine: EngineOptions,
    /// Exit with the program's own exit code
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    arguments: ArgumentOptions,
}

impl Options {
    pub fn step_limit(&self) -> u64 {
        if self.max_steps == 0 { u64::MAX } else { self.max_steps }
    }

    pub fn status_after_exit(&self, code: u32) -> u8 {
        if self.exit_code {
            // A status is one byte, and a failure must not become a success.
            return (code as u8).max(u8::from(code != 0));
        }
        if code != 0 {
            messages::say(&format!("note: the program ended with exit code {}", code as i32));
        }
        0
    }
}

pub fn main(options: &Options) -> Result<ExitCode, Mistake> {
    let script = options.script.as_ref().map(|path| Script::read(path, &HostFiles)).transpose()?;
    let (mut build, mut inputs) = options.program.build(Goal::Link)?;
    inputs.extend(options.script.clone());
    let report_file = options.report.as_ref().map(|path| OutputFile::new(path, &inputs));
    let report_file = report_file.transpose()?;
    let screenshot = options.screenshot.as_ref().map(|path| Screenshot::new(path, &inputs));
    let screenshot = screenshot.transpose()?;
    let recording = options.audio.as_ref().map(|path| Recording::new(path, &inputs)).transpose()?;
    let in_format = |path| OutputFile::in_format(path, &inputs, "--record", Replay::EXTENSION);
    let replay_file = options.record.as_deref().map(in_format).transpose()?;
    let setup = Setup {
        arguments: options.arguments.words.clone(),
        ..options.seed.map_or_else(host_setup, fixed_setup)
    };
    let home = build.program.as_ref().and_then(|program| options.program.home(program));
    let setup = home::furnish(setup, home.as_ref());
    let back_end = options.engine.back_end();
    let booted = build.program.as_ref().map(|program| Session::new(program, &setup, back_end));
    let mut picture = None;
    let mut recorded = None;
    let mut replay = None;
    let (report, status) = match booted {
        Some(Ok(mut session)) => {
            if replay_file.is_none() && script.is_none() {
                session.keep(Keep::Nothing);
            }
            let wire = options.link.open_for(&mut session)?;
            session.set_checking(options.check);
            if options.profile {
                session.start_profiling();
            }
            let mut result;
            match &script {
                Some(script) => {
                    (session, result) = script::run(script, session, wire, setup.seed, options)
                }
                None => result = run(&mut session, wire, setup.seed, options),
            }
            if options.profile {
                let profile = session.profile();
                messages::say(&crate::profile::describe(&profile, session.program().sources()));
                result.0.add_profile(&profile, session.program().sources());
            }
            replay = replay_file.as_ref().map(|_| session.replay());
            home::save(&session, home.as_ref());
            picture = screenshot.as_ref().map(|_| session.picture());
            recorded = recording.map(|recording| recording.write(&session));
            result
        }
        Some(Err(reason)) => {
            let error = Diagnostic::unplaced(reason);
            messages::show(&error, &build.sources);
            build.diagnostics.push(error);
            (Report::of_build(&build, setup.seed), PROGRAM_AT_FAULT)
        }
        None => (Report::of_build(&build, setup.seed), PROGRAM_AT_FAULT),
    };
    // Each is tried, whatever became of the others.
    let written = [
        report_file.map(|file| file.write(report.to_json().as_bytes())),
        screenshot.zip(picture).map(|(screenshot, picture)| screenshot.write(picture.as_ref())),
        replay_file.zip(replay).map(|(file, replay)| file.write(&replay.to_bytes())),
        recorded,
    ];
    written.into_iter().flatten().collect::<Result<(), _>>()?;
    Ok(ExitCode::from(status))
}

/// A new seed, short enough to type again, and today's date.
pub fn host_setup() -> Setup {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let seed = RandomState::new().hash_one(now) as u32;
    Setup { start_time: now.as_secs(), ..fixed_setup(seed.into()) }
}

/// Returns the report and the exit status.
fn run(session: &mut Session, wire: Option<Wire>, seed: u64, options: &Options) -> (Report, u8) {
    let result = console::run(session, wire, options.step_limit());
    messages::show_remarks(session);
    let ending = match result {
        Ok(ending) => ending,
        Err(interruption) => {
            let report = Report::of_run(session, seed, Outcome::Interrupted, None, None);
            return (report, explain_interruption(interruption, session));
        }
    };
    let problem = ending.explain(session);
    if let Some(mut problem) = problem.clone() {
        if !options.check && ending != Ending::Starved {
            problem = problem.help("run it again with `--check`, to look for an earlier mistake");
        }
        messages::show(&problem, session.program().sources());
    }
    let exit_code = if let Ending::Exited(code) = ending { Some(code) } else { None };
    // With `--exit-code`, that is the answer.
    if exit_code.is_some() && (!options.exit_code || session.manner_of_ending().is_some()) {
        crate::summary::show(session);
    }
    let status = exit_code.map_or(PROGRAM_AT_FAULT, |code| options.status_after_exit(code));
    (Report::of_run(session, seed, ending.outcome(), exit_code, problem.as_ref()), status)
}

/// Returns the exit status.
pub fn explain_interruption(interruption: Interruption, session: &mut Session) -> u8 {
    match interruption {
        // Unless a pipe was closed, `stdout::check` has more to say.
        Interruption::OutputClosed => 0,
        Interruption::TooMuchInput(limit) => {
            messages::say(&format!("error: the run was stopped, because {limit}"));
            crate::REQUEST_AT_FAULT
        }
        Interruption::Signal(number) => {
            let line = session.line_in_progress();
            let place = line.map(|at| format!(" at {}", session.program().sources().place(at)));
            let (place, steps) = (place.unwrap_or_default(), session.steps());
            messages::say(&format!("note: stopped{place}, after {steps} steps"));
            signals::exit_status(number)
        }
    }
}
