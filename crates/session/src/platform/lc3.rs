use asmlab_asm_core::{Diagnostic, Sources};
use asmlab_asm_lc3::{Digits, Externals, Library, Linked, Part};
use asmlab_cpu_lc3::Lc3;
use asmlab_machine::{Image, Machine, Setup};
use serde::Deserialize;

use crate::convention::Lc3Convention;
use crate::platform::{Executable, Input, Job, Platform};
use crate::runner::runner;
use crate::{Goal, Shared, Typing};

const MACHINE: &str = "lc3-2e";

pub(super) const PLATFORM: Platform = Platform {
    isa: "LC-3",
    machines: &[MACHINE],
    source_evidence: asmlab_asm_lc3::source_evidence,
    is_binary: |input| is_object(input) || digits_in(input).is_some(),
    build,
    runner: runner::<Lc3>,
    decode: |bytes| String::from_utf8_lossy(bytes).into_owned(),
    typing: Typing::Keys,
    convention: &Lc3Convention,
};

fn is_object(input: &Input) -> bool {
    input.has_extension("obj") && asmlab_asm_lc3::is_object(&input.bytes)
}

fn digits_in(input: &Input) -> Option<Digits> {
    let notations = [("bin", Digits::Binary), ("hex", Digits::Hex)];
    let (_, digits) = notations.into_iter().find(|(name, _)| input.has_extension(name))?;
    let mut sources = Sources::default();
    let file = sources.add(&input.path, &input.bytes);
    digits.starts(&sources.file(file).text).then_some(digits)
}

fn build(job: &mut Job) -> Option<Box<dyn Executable>> {
    let parts: Vec<Part> = job.inputs.iter().map(|input| part(input, job.sources)).collect();
    let library = job.library.map(|library| Library::deserialize(&library.object)).transpose();
    let damaged = |_| Diagnostic::unplaced("the library of routines is damaged");
    let library = job.diagnostics.check(library.map_err(damaged))?;
    let externals = match job.goal {
        Goal::Assemble => Externals::MayBeMissing,
        Goal::Link => library.as_ref().map_or(Externals::Required, Externals::In),
    };
    let linked = asmlab_asm_lc3::build(&parts, job.sources, externals, job.diagnostics);
    let is_program = job.goal == Goal::Link && !job.diagnostics.has_errors();
    is_program.then(|| Box::new(Lc3Program(linked)) as _)
}

fn part<'a>(input: &'a Input, sources: &mut Sources) -> Part<'a> {
    if is_object(input) {
        return Part::Object(&input.path, &input.bytes);
    }
    let file = sources.add(&input.path, &input.bytes);
    digits_in(input).map_or(Part::Source(file), |digits| Part::Digits(file, digits))
}

struct Lc3Program(Linked);

impl Executable for Lc3Program {
    fn machine(&self) -> &'static str {
        MACHINE
    }

    fn image(&self) -> &Image {
        &self.0.image
    }

    fn boot(&self, setup: &Setup) -> Result<Machine, String> {
        asmlab_board_lc3::boot(&self.0, setup)
    }

    fn export(&self, format: &str) -> Result<Vec<u8>, String> {
        asmlab_asm_lc3::export(&self.0.image, format)
    }

    fn object(&self, shared: &Shared) -> Result<serde_json::Value, String> {
        let library = Library::of(&self.0, &shared.routines, &shared.variables);
        serde_json::to_value(library).map_err(|error| error.to_string())
    }
}
