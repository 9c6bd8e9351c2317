//! `asmlab mars`: the command line of `java -jar Mars.jar`, for scripts written around it.

mod dump;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asmlab_session::{
    BackEnd, Build, Diagnostic, Ending, Goal, Host, Mistake, Session, Severity, Sources, Width,
};

use crate::host::{HostFiles, OutputFile};
use crate::{console, home, messages, run};
use dump::Dump;

/// Scripts that do not pass `nc` skip two lines, so there must be two.
const BANNER: &str = "MARS 4.5  Copyright 2003-2014 Pete Sanderson and Kenneth Vollmar\n\n";
const TERMINATED: &str = "\nProcessing terminated due to errors.\n";
const USAGE: &str = "the options are nc, a, ae<n>, se<n> and dump SEGMENT FORMAT FILE";

/// MARS's other options that are one fixed word.
const UNSUPPORTED: &[&str] = &[
    "ascii", "b", "d", "db", "dec", "h", "hex", "ic", "mc", "me", "np", "p", "pa", "sm", "smc",
    "we",
];

#[derive(Default)]
struct Options {
    files: Vec<PathBuf>,
    hides_banner: bool,
    assembles_only: bool,
    assembly_error_status: u8,
    run_error_status: u8,
    dumps: Vec<Dump>,
}

pub fn main(args: &[String]) -> ExitCode {
    let status = parse(args).and_then(|options| act(&options)).unwrap_or_else(|mistake| {
        messages::say(&mistake.render(messages::colour()));
        crate::REQUEST_AT_FAULT
    });
    ExitCode::from(status)
}

fn parse(args: &[String]) -> Result<Options, Mistake> {
    let mut options = Options::default();
    let mut words = args.iter();
    while let Some(word) = words.next() {
        let lower = word.to_ascii_lowercase();
        let status_after = |prefix| Some(lower.strip_prefix(prefix)?.parse::<i32>().ok()? as u8);
        match &*lower {
            "nc" => options.hides_banner = true,
            "a" => options.assembles_only = true,
            "dump" => options.dumps.push(Dump::parse(&mut words)?),
            _ if let Some(status) = status_after("ae") => options.assembly_error_status = status,
            _ if let Some(status) = status_after("se") => options.run_error_status = status,
            known if Path::new(word).exists() && !UNSUPPORTED.contains(&known) => {
                options.files.push(word.into());
            }
            _ if word.contains(['.', '/', '\\']) => {
                return Err(Mistake::no_such_file(Path::new(word), &HostFiles));
            }
            _ => {
                let message =
                    format!("`{word}` is not a file, or an option that `asmlab mars` has");
                return Err(Mistake::new(message).help(USAGE));
            }
        }
    }
    if options.files.is_empty() {
        return Err(
            Mistake::new("name a file to assemble, as in `asmlab mars nc main.asm`").help(USAGE)
        );
    }
    Ok(options)
}

/// Returns the exit status.
fn act(options: &Options) -> Result<u8, Mistake> {
    let build = asmlab_session::build(&options.files, &HostFiles, Some("mars"), Goal::Link);
    let inputs: Vec<PathBuf> = build.sources.files().iter().map(|file| file.path.clone()).collect();
    let outputs = options.dumps.iter().map(|dump| OutputFile::new(&dump.path, &inputs));
    let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
    if !options.hides_banner {
        print(BANNER);
    }
    show_diagnostics(&build);
    let Some(program) = &build.program else {
        print(TERMINATED);
        return Ok(options.assembly_error_status);
    };
    let home = HostFiles.home(&options.files, program);
    let setup = home::furnish(run::host_setup(), home.as_ref());
    let mut session = Session::new(program, &setup, BackEnd::default()).map_err(Mistake::new)?;
    let status = if options.assembles_only { 0 } else { simulate(&mut session, options) };
    home::save(&session, home.as_ref());
    for (dump, output) in options.dumps.iter().zip(outputs) {
        match dump.render(&session) {
            Some(bytes) => output.write(&bytes)?,
            None => print("This segment has not been written to, there is nothing to dump.\n"),
        }
    }
    Ok(status)
}

/// Warnings go to standard error, since ours are not MARS's and would spoil a comparison.
fn show_diagnostics(build: &Build) {
    for diagnostic in &build.diagnostics {
        let (place, message) = (place_of(diagnostic, &build.sources), &diagnostic.message);
        let column = diagnostic.span.map(|span| format!(" column {}", build.sources.column(span)));
        let advice: String = diagnostic.help.iter().map(|help| format!("; {help}")).collect();
        let text = format!("{place}{}: {message}{advice}", column.unwrap_or_default());
        match diagnostic.severity {
            Severity::Error => print(&format!("Error{text}\n")),
            Severity::Warning => messages::say(&format!("Warning{text}")),
        }
    }
}

fn place_of(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let Some(span) = diagnostic.span else { return String::new() };
    let path = &sources.file(span.file).path;
    let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
    format!(" in {} line {}", path.display(), sources.location(span).line)
}

fn simulate(session: &mut Session, options: &Options) -> u8 {
    let ending = match console::run(session, u64::MAX) {
        Ok(ending) => ending,
        Err(interruption) => return run::explain_interruption(interruption, session),
    };
    let Some(problem) = ending.explain(session) else {
        print("\n");
        return if let Ending::Exited(code) = ending { code as u8 } else { 0 };
    };
    let cause = match &ending {
        Ending::Faulted(_) => as_mars_says(session),
        _ => None,
    };
    let place = place_of(&problem, session.program().sources());
    let cause = cause.as_ref().unwrap_or(&problem.message);
    print(&format!(
        "Error{place}: Runtime exception at {:#010x}: {cause}\n{TERMINATED}\n",
        session.pc()
    ));
    options.run_error_status
}

/// MARS's words for the faults that scripts look for. Coprocessor 0 tells which it was.
fn as_mars_says(session: &Session) -> Option<String> {
    let register = |name| session.description().register(name).map(|info| session.register(info));
    if register("epc")? != session.pc() {
        return None;
    }
    let (address, word) = (register("badvaddr")?, session.peek(Width::W32, session.pc())?);
    let size = match word >> 26 {
        0x21 | 0x25 | 0x29 => Some((2, "halfword")),
        0x23 | 0x2b | 0x30 | 0x31 | 0x38 | 0x39 => Some((4, "word")),
        _ => None,
    };
    Some(match (register("cause")? >> 2 & 0x1f, size) {
        (code @ (4 | 5), Some((bytes, unit))) if address % bytes != 0 => {
            let action = if code == 4 { "fetch" } else { "store" };
            format!("{action} address not aligned on {unit} boundary {address:#010x}")
        }
        (4 | 5, _) if session.peek(Width::W8, address).is_none() => {
            format!("address out of range {address:#010x}")
        }
        (8, _) if register("v0")? == 5 => "invalid integer input (syscall 5)".to_owned(),
        (9, _) if word == 0xd => "break instruction executed; no code given.".to_owned(),
        (12, _) => "arithmetic overflow".to_owned(),
        _ => return None,
    })
}

/// If nobody is reading, the exit status still tells.
fn print(text: &str) {
    _ = io::stdout().write_all(text.as_bytes());
}
