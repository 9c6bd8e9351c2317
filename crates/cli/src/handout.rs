//! `asmlab handout`.

use std::path::PathBuf;
use std::process::ExitCode;

use asmlab_grade::{Assignment, Lending};
use asmlab_session::{BackEnd, Manifest, Mistake};
use clap::Args;

use crate::host::{HostFiles, exists};
use crate::messages;
use crate::new_folder::NewFolder;

#[derive(Args)]
pub struct Options {
    /// A folder with an asmlab.toml and a solution
    assignment: PathBuf,
    /// A new or empty folder for what students get
    #[arg(short, long = "output", value_name = "DIR")]
    output: PathBuf,
    /// Add the solution as object code, whose routines stand in for unwritten ones. Students could disassemble it
    #[arg(long)]
    with_library: bool,
}

pub fn main(options: &Options) -> Result<ExitCode, Mistake> {
    let path = &options.assignment;
    if !exists(path) {
        return Err(Mistake::no_such_file(path, &HostFiles));
    }
    let manifest = Manifest::read(path, &HostFiles)?.ok_or_else(|| {
        Mistake::new(format!("{} is not an assignment", path.display()))
            .help(format!("name the folder that holds {}", Manifest::FILE_NAME))
    })?;
    let folder = NewFolder::at(&options.output)?;
    let assignment = Assignment::load(manifest, &HostFiles, BackEnd::default())?;
    let lending = if options.with_library { Lending::Library } else { Lending::Nothing };
    let files = assignment.handout(&HostFiles, lending)?;
    for warning in assignment.mark_own().warnings {
        messages::say(&format!("warning: {warning}"));
    }
    for name in assignment.withheld_routines().iter().filter(|_| !options.with_library) {
        messages::say(&format!(
            "warning: `{name}` is `given`, but the starter lacks its code, so students cannot run \
             it: leave it in the starter, or add --with-library"
        ));
    }
    messages::say(&format!("Wrote {} in {}.", folder.fill(&files)?, options.output.display()));
    Ok(ExitCode::SUCCESS)
}
