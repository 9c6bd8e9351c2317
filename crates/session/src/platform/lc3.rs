use std::path::Path;
use std::sync::Arc;

use asmlab_asm_core::{Diagnostic, Diagnostics, Severity, SourceFile, Sources};
use asmlab_asm_lc3::{Digits, Externals, Library, Part, is_symbol_file};
use asmlab_board_lc3::{Program, likeliest_model};
use asmlab_cpu_lc3::{Lc3, Model};
use asmlab_machine::{Image, Machine, Setup};
use serde::Deserialize;

use crate::convention::Lc3Convention;
use crate::platform::{Executable, Input, Job, Platform};
use crate::runner::runner;
use crate::{Goal, Shared, Typing};

pub(super) const PLATFORM: Platform = Platform {
    isa: "LC-3",
    machines: &[Model::SecondEdition.name(), Model::ThirdEdition.name(), Model::PennSim.name()],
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
    let mut parts: Vec<Part> = job.inputs.iter().map(|input| part(input, job.sources)).collect();
    parts.extend(symbols_beside_objects(job));
    let library = job.library.map(|library| Library::deserialize(&library.object)).transpose();
    let damaged = |_| Diagnostic::unplaced("the library of routines is damaged");
    let library = job.diagnostics.check(library.map_err(damaged))?;
    let externals = match job.goal {
        Goal::Assemble => Externals::MayBeMissing,
        Goal::Link => library.as_ref().map_or(Externals::Required, Externals::In),
    };
    let linked = asmlab_asm_lc3::build(&parts, job.sources, externals, job.diagnostics);
    let named = Model::ALL.into_iter().find(|model| job.machine == Some(model.name()));
    let likeliest =
        named.is_none().then(|| likeliest_model(&linked, is_beside_pennsim(job))).flatten();
    let program = Program { linked, named, likeliest };
    warn_for_model(&program, job.diagnostics);
    let is_program = job.goal == Goal::Link && !job.diagnostics.has_errors();
    is_program.then(|| Box::new(Lc3Program(Arc::new(program))) as _)
}

/// The old tools load `a.sym` whenever they load `a.obj`.
fn symbols_beside_objects(job: &mut Job) -> Vec<Part<'static>> {
    let objects = job.inputs.iter().filter(|input| is_object(input));
    let paths = objects.map(|object| object.path.with_extension("sym"));
    let unnamed = paths.filter(|path| job.inputs.iter().all(|input| input.path != *path));
    let found = unnamed.filter_map(|path| {
        let bytes = job.files.read(&path).ok().filter(|bytes| is_symbol_file(bytes))?;
        Some(Part::Symbols(job.sources.add(path, &bytes)))
    });
    found.collect()
}

fn is_beside_pennsim(job: &Job) -> bool {
    let folder = job.inputs[0].path.parent().unwrap_or(Path::new(""));
    job.files.list(folder).iter().any(|name| name.eq_ignore_ascii_case("PennSim.jar"))
}

/// A wrapped number is an error if the user has named a machine whose own assembler refuses it.
fn warn_for_model(program: &Program, diagnostics: &mut Diagnostics) {
    let is_strict = program.named.is_some_and(|model| model != Model::SecondEdition);
    let severity = if is_strict { Severity::Error } else { Severity::Warning };
    for number in &program.linked.wrapped_numbers {
        diagnostics.push(number.clone().with_severity(severity));
    }
    if program.model() != Model::ThirdEdition {
        let returns = program.linked.returns_lost_to_traps.iter();
        returns.for_each(|warning| diagnostics.push(warning.clone()));
    }
}

fn part<'a>(input: &'a Input, sources: &mut Sources) -> Part<'a> {
    if is_object(input) {
        return Part::Object(&input.path, &input.bytes);
    }
    let file = sources.add(&input.path, &input.bytes);
    if is_symbol_file(&sources.file(file).text) {
        return Part::Symbols(file);
    }
    digits_in(input).map_or(Part::Source(file), |digits| Part::Digits(file, digits))
}

struct Lc3Program(Arc<Program>);

impl Executable for Lc3Program {
    fn machine(&self) -> &'static str {
        self.0.model().name()
    }

    fn image(&self) -> &Image {
        &self.0.linked.image
    }

    fn boot(&self, setup: &Setup) -> Result<Machine, String> {
        asmlab_board_lc3::boot(&self.0, setup)
    }

    fn system_line(&self, address: u32) -> Option<(&SourceFile, u32)> {
        self.0.os()?.line_at(address)
    }

    fn export(&self, format: &str) -> Result<Vec<u8>, String> {
        asmlab_asm_lc3::export(self.image(), format)
    }

    fn object(&self, shared: &Shared) -> Result<serde_json::Value, String> {
        let library = Library::of(&self.0.linked, &shared.routines, &shared.variables);
        serde_json::to_value(library).map_err(|error| error.to_string())
    }
}
