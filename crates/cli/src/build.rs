//! `asmlab build`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use asmlab_session::{Goal, Mistake};
use clap::Args;

use crate::host::OutputFile;
use crate::options::ProgramOptions;
use crate::{PROGRAM_AT_FAULT, messages};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    program: ProgramOptions,
    /// Write the program to this file, in the format that its extension names
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Assemble without linking, so that names from other files are no error
    #[arg(short = 'c')]
    assemble_only: bool,
}

pub fn main(options: &Options) -> Result<ExitCode, Mistake> {
    let goal = if options.assemble_only { Goal::Assemble } else { Goal::Link };
    let (build, inputs) = options.program.build(goal)?;
    if build.has_errors() {
        return Ok(ExitCode::from(PROGRAM_AT_FAULT));
    }
    if let Some(path) = &options.output {
        let file = OutputFile::new(path, &inputs)?;
        let format = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let bytes = match (build.program, build.unlinked) {
            (Some(program), _) => program.export(&format),
            (_, Some(unlinked)) => unlinked(&format),
            _ => Err("with -c there is nothing to write for this program: leave it out".into()),
        };
        let cannot = || Mistake::new(format!("cannot write {}", path.display()));
        let bytes = bytes.map_err(|reason| cannot().help(reason))?;
        file.write(&bytes)?;
    } else if io::stderr().is_terminal() {
        messages::say("No errors.");
    }
    Ok(ExitCode::SUCCESS)
}
