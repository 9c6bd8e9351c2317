//! From files to a program, on whichever platform they are written for.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use asmlab_asm_core::{Diagnostic, Diagnostics, Files, Sources, Span, decode};
use asmlab_machine::FileId;

use crate::platform::{Executable, Input, Job, PLATFORMS, Platform};
use crate::recipe::{NotedFiles, Recipe};
use crate::{Library, Program, Settings, foreign, machine_names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Names that another file should define are no error, and there need be no program.
    Assemble,
    Link,
}

pub struct Build {
    pub sources: Arc<Sources>,
    /// In the order of the source.
    pub diagnostics: Vec<Diagnostic>,
    /// Present if the goal was to link and there is no error.
    pub program: Option<Program>,
    /// Present if the goal was only to assemble, and the platform can write the result.
    pub unlinked: Option<Unlinked>,
}

/// Gives a file in the format that an extension in lower case names. The error lists the formats.
pub type Unlinked = Arc<dyn Fn(&str) -> Result<Vec<u8>, String> + Send + Sync>;

impl Build {
    pub fn has_errors(&self) -> bool {
        self.errors().next().is_some()
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|found| found.is_error())
    }
}

/// Builds `paths` together. With no `machine`, their content decides.
pub fn build(paths: &[PathBuf], files: &dyn Files, machine: Option<&str>, goal: Goal) -> Build {
    build_with_settings(paths, files, machine, Settings::default(), goal)
}

pub fn build_with_settings(
    paths: &[PathBuf],
    files: &dyn Files,
    machine: Option<&str>,
    settings: Settings,
    goal: Goal,
) -> Build {
    build_all(paths, files, machine, settings, goal, None)
}

/// Builds `paths` for the library's machine, with its routines ready to stand in.
pub fn build_with_library(paths: &[PathBuf], files: &dyn Files, library: &Library) -> Build {
    build_all(paths, files, Some(&library.machine), library.settings, Goal::Link, Some(library))
}

pub(crate) fn build_all(
    paths: &[PathBuf],
    files: &dyn Files,
    machine: Option<&str>,
    settings: Settings,
    goal: Goal,
    library: Option<&Library>,
) -> Build {
    let files = &NotedFiles { files, read: RefCell::default(), bulk: Cell::default() };
    let mut sources = Sources::default();
    let mut diagnostics = Diagnostics::default();
    let inputs: Vec<Input> =
        paths.iter().filter_map(|path| diagnostics.check(read(path, files))).collect();
    if !settings.are_possible() {
        diagnostics.push(Diagnostic::unplaced("the machine's saved settings are damaged"));
    }
    let platform = if diagnostics.has_errors() {
        None
    } else {
        diagnostics.check(choose_platform(&inputs, machine, &mut sources))
    };
    let mut unlinked = None;
    let executable = platform.and_then(|platform| {
        let (sources, diagnostics) = (&mut sources, &mut diagnostics);
        (platform.build)(&mut Job {
            inputs: &inputs,
            machine,
            settings,
            goal,
            library,
            files,
            sources,
            diagnostics,
            unlinked: &mut unlinked,
        })
    });
    if let Some(platform) = platform.filter(|_| diagnostics.has_errors())
        && let Some(error) = in_another_language(&inputs, platform, &sources)
    {
        diagnostics = Diagnostics::default();
        diagnostics.push(error);
    }
    let only_rate = Settings::at_rate(settings.steps_per_second);
    let has_only_rate = |built: &dyn Executable| built.settings() == only_rate;
    if settings != only_rate && executable.as_deref().is_some_and(has_only_rate) {
        let message = "only the MIPS machines have settings other than `steps_per_second`";
        diagnostics.push(Diagnostic::unplaced(message));
    }
    let sources = Arc::new(sources);
    let program = platform.zip(executable).filter(|_| !diagnostics.has_errors()).map(
        |(platform, executable)| Program {
            platform,
            executable: executable.into(),
            sources: sources.clone(),
            borrowed: Arc::default(),
            recipe: Arc::new(Recipe {
                paths: paths.to_vec(),
                files: files.read.take(),
                machine: machine.map(str::to_owned),
                settings,
                library: library.cloned(),
            }),
        },
    );
    let mut diagnostics = diagnostics.into_sorted();
    foreign::point_out(&mut diagnostics, &sources);
    Build { sources, diagnostics, program, unlinked }
}

/// Whether a file is an object, a library or an executable for this machine.
pub fn is_built_code(machine: &str, path: &Path, bytes: &[u8]) -> bool {
    let input = Input { path: path.to_owned(), bytes: bytes.to_vec() };
    Platform::of_machine(machine).is_some_and(|platform| (platform.is_binary)(&input))
}

fn read(path: &Path, files: &dyn Files) -> Result<Input, Diagnostic> {
    match files.read(path) {
        Ok(bytes) => Ok(Input { path: path.to_owned(), bytes }),
        Err(error) => Err(Diagnostic::unplaced(format!("cannot read {}: {error}", path.display()))),
    }
}

fn choose_platform(
    inputs: &[Input],
    machine: Option<&str>,
    sources: &mut Sources,
) -> Result<&'static Platform, Diagnostic> {
    let first = inputs.first().ok_or_else(|| Diagnostic::unplaced("there is no file to build"))?;
    let machines = || machine_names().collect::<Vec<_>>().join(", ");
    if let Some(name) = machine {
        return Platform::of_machine(name).ok_or_else(|| {
            Diagnostic::unplaced(format!("there is no machine called `{name}`"))
                .help(format!("the machines are {}", machines()))
        });
    }
    if let Some(platform) = PLATFORMS.iter().find(|platform| inputs.iter().any(platform.is_binary))
    {
        return Ok(platform);
    }
    if let Some(platform) = likeliest_platform(inputs) {
        return Ok(platform);
    }
    let start = Span::new(sources.add(&first.path, &first.bytes), 0..0);
    sources.file(start.file).check_is_plain_text()?;
    if inputs.iter().all(|input| input.bytes.trim_ascii().is_empty()) {
        return Err(Diagnostic::error(start, "this file is empty")
            .help("if you have written a program in an editor, save it first"));
    }
    let isas: Vec<&str> = PLATFORMS.iter().map(|platform| platform.isa).collect();
    Err(Diagnostic::error(start, "cannot tell which assembly language this file is in")
        .help(format!("no line of it looks like {}", isas.join(" or ")))
        .help(format!("if it is one of those, choose with --machine: {}", machines())))
}

/// Nearly every line of such a file is an error, and none of those would name the cause.
fn in_another_language(
    inputs: &[Input],
    chosen: &Platform,
    sources: &Sources,
) -> Option<Diagnostic> {
    const FEWEST_LINES: usize = 5;
    const CLEAR_RATIO: usize = 5;
    inputs.iter().find_map(|input| {
        let file = sources.files().iter().position(|file| file.path == input.path)?;
        let ranked = ranked_platforms(std::slice::from_ref(input), usize::MAX);
        let &(lines, likeliest) = ranked.last()?;
        let (own_lines, _) = ranked.iter().find(|(_, platform)| platform.isa == chosen.isa)?;
        let (found, wanted) = (likeliest.isa, chosen.isa);
        (lines >= FEWEST_LINES.max(CLEAR_RATIO * own_lines)).then(|| {
            let message =
                format!("this file is in {found} assembly, but the program is for {wanted}");
            Diagnostic::error(Span::new(FileId(file as _), 0..0), message)
                .help("check that it is the right file, and the right machine")
                .help("files that are named together are built as one program")
        })
    })
}

/// The starts of the files nearly always settle it, which saves reading them once for each ISA.
fn likeliest_platform(inputs: &[Input]) -> Option<&'static Platform> {
    const START_BYTES: usize = 4096;
    const CLEAR_LEAD: usize = 20;
    let is_whole = inputs.iter().all(|input| input.bytes.len() <= START_BYTES);
    let lead = |most_bytes| match ranked_platforms(inputs, most_bytes)[..] {
        [.., (second, _), (first, platform)] if first > 0 => Some((first - second, platform)),
        _ => None,
    };
    let by_starts = lead(START_BYTES).filter(|&(lead, _)| is_whole || lead >= CLEAR_LEAD);
    by_starts.or_else(|| lead(usize::MAX)).map(|(_, platform)| platform)
}

/// Each platform with the number of lines that are plainly its own, the most last.
fn ranked_platforms(inputs: &[Input], most_bytes: usize) -> Vec<(usize, &'static Platform)> {
    let texts: Vec<_> = inputs
        .iter()
        .map(|input| decode(&input.bytes[..input.bytes.len().min(most_bytes)]))
        .collect();
    let evidence = |platform: &Platform| -> usize {
        texts.iter().map(|text| (platform.source_evidence)(text)).sum()
    };
    let mut ranked: Vec<_> =
        PLATFORMS.iter().map(|&platform| (evidence(platform), platform)).collect();
    ranked.sort_by_key(|&(lines, _)| lines);
    ranked
}
