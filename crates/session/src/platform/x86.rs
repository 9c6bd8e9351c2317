use std::path::Path;
use std::sync::Arc;

use asmlab_asm_core::{Diagnostic, Sources};
use asmlab_asm_x86::module::Module;
use asmlab_asm_x86::{Executable as DosProgram, Libraries, StandIns, assemble_beside, omf};
use asmlab_board_pc::PSP_SEGMENT;
use asmlab_cpu_x86::X86;
use asmlab_machine::{Cpu, Image, Machine, RegisterInfo, Setup};
use oem_cp::code_table::DECODING_TABLE_CP437;

use super::damaged_library;
use crate::convention::X86Convention;
use crate::platform::{Executable, Input, Job, Platform};
use crate::runner::runner;
use crate::{Goal, Settings, Shared, Typing};

const MACHINE: &str = "pc";

pub(super) const PLATFORM: Platform = Platform {
    isa: "x86",
    machines: &[MACHINE],
    source_evidence: asmlab_asm_x86::source_evidence,
    is_binary,
    build,
    runner: runner::<X86>,
    decode: |bytes| oem_cp::decode_string_complete_table(bytes, &DECODING_TABLE_CP437),
    format_hex: |number, digits| {
        let text = format!("{number:0digits$X}h");
        if text.starts_with(char::is_alphabetic) { format!("0{text}") } else { text }
    },
    typing: Typing::Keys,
    language: &super::languages::X86,
    convention: &X86Convention,
};

fn is_binary(input: &Input) -> bool {
    is_program(input) || is_object_code(input) || is_windows_object(input)
}

/// COFF, for the 386 or for x86-64. It is ours to refuse.
fn is_windows_object(input: &Input) -> bool {
    input.has_extension("obj") && matches!(input.bytes[..], [0x4c, 0x01, ..] | [0x64, 0x86, ..])
}

/// A .com file has no signature: any bytes at all are a program.
fn is_program(input: &Input) -> bool {
    input.has_extension("com") || input.has_extension("exe") && DosProgram::is_exe(&input.bytes)
}

/// LC-3 has .obj files too, so there the content decides.
fn is_object_code(input: &Input) -> bool {
    omf::is_library(&input.bytes)
        || input.has_extension("lib") && input.bytes.contains(&0)
        || input.has_extension("obj") && omf::is_object(&input.bytes)
}

fn build(job: &mut Job) -> Option<Box<dyn Executable>> {
    let (program, modules) = match job.inputs.iter().find(|input| is_program(input)) {
        Some(binary) => (job.diagnostics.check(read(binary, job.inputs.len()))?, Vec::new()),
        None => assemble_and_link(job)?,
    };
    let (image, sources) = (program.place(PSP_SEGMENT), job.sources.clone());
    let steps_per_second = job.settings.steps_per_second;
    let built = PcProgram { program, modules, image, sources, steps_per_second };
    (job.goal == Goal::Link).then(|| Box::new(built) as _)
}

fn read(binary: &Input, input_count: usize) -> Result<DosProgram, Diagnostic> {
    let program = match input_count {
        1 => DosProgram::read(&binary.bytes),
        _ => Err("is a whole program already, and cannot be built with other files".into()),
    };
    program.map_err(|trouble| Diagnostic::unplaced(format!("{} {trouble}", binary.path.display())))
}

fn assemble_and_link(job: &mut Job) -> Option<(DosProgram, Vec<Module>)> {
    let stand_ins: Option<StandIns> = job.diagnostics.check(job.library_object())?;
    let none = StandIns::default();
    let provided = stand_ins.as_ref().unwrap_or(&none);
    let (mut modules, libraries) = read_inputs(job, provided);
    if job.diagnostics.has_errors() {
        return None;
    } else if job.goal == Goal::Assemble {
        let sources = job.sources.clone();
        *job.unlinked = Some(Arc::new(move |format| export_unlinked(&modules, &sources, format)));
        return None;
    }
    let folder = job.inputs[0].path.parent().unwrap_or(Path::new(""));
    libraries.supply(&mut modules, provided, job.files, folder, job.diagnostics);
    asmlab_asm_x86::supply_bundled(&mut modules, provided, job.sources, job.diagnostics);
    if let Some(stand_ins) = stand_ins {
        modules
            .push(job.diagnostics.check(stand_ins.beside(&modules).ok_or_else(damaged_library))?);
    }
    Some((asmlab_asm_x86::link(&modules, job.diagnostics)?, modules))
}

fn read_inputs(job: &mut Job, stand_ins: &StandIns) -> (Vec<Module>, Libraries) {
    let is_source = |input: &Input| !is_object_code(input) && !input.has_extension("obj");
    let mut libraries = Libraries::default();
    let read = |input: &Input| match input {
        _ if is_source(input) => Ok(Vec::new()),
        _ if omf::is_library(&input.bytes) => {
            libraries.add(&input.path, &input.bytes).map(|()| Vec::new())
        }
        _ => omf::read(&input.path, &input.bytes),
    };
    let objects = job.inputs.iter().map(read);
    let objects: Vec<_> =
        objects.map(|read| job.diagnostics.check(read).unwrap_or_default()).collect();
    let (mut modules, nasm) = (Vec::new(), libraries.nasm_version(&objects));
    for (input, object) in job.inputs.iter().zip(objects) {
        modules.extend(object);
        if is_source(input) {
            let file = job.sources.add(&input.path, &input.bytes);
            modules.push(assemble_beside(
                stand_ins,
                nasm,
                file,
                job.files,
                job.sources,
                job.diagnostics,
            ));
        }
    }
    (modules, libraries)
}

fn export_unlinked(modules: &[Module], sources: &Sources, format: &str) -> Result<Vec<u8>, String> {
    match (modules, format) {
        ([only], "obj") => omf::write(only),
        ([only], "lst") => Ok(only.to_listing(sources)),
        ([_], _) => Err("without linking, an x86 file can be written as .obj or .lst".into()),
        _ => Err("an object file holds one source, so name just one".into()),
    }
}

struct PcProgram {
    program: DosProgram,
    /// None, if it was read from an executable.
    modules: Vec<Module>,
    image: Image,
    sources: Sources,
    steps_per_second: Option<u64>,
}

impl Executable for PcProgram {
    fn machine(&self) -> &'static str {
        MACHINE
    }

    fn settings(&self) -> Settings {
        Settings::at_rate(self.steps_per_second)
    }

    fn image(&self) -> &Image {
        &self.image
    }

    fn boot(&self, setup: &Setup) -> Result<Machine, String> {
        let mut machine = asmlab_board_pc::boot(&self.image, self.steps_per_second, setup)?;
        for (name, value) in self.program.presets(PSP_SEGMENT) {
            if let Some(&RegisterInfo { id, bits, .. }) = X86::describe().register(name) {
                X86::write_register(&mut machine.core, id, u32::from(value) & ((1 << bits) - 1));
            }
        }
        Ok(machine)
    }

    fn export(&self, format: &str) -> Result<Vec<u8>, String> {
        match format {
            "com" => self.program.to_com(),
            "exe" => self.program.to_exe(),
            "lst" => Ok(self.program.to_listing(&self.sources)),
            "map" => Ok(self.program.to_map()),
            _ => Err(
                "an x86 program can be written as .com, .exe, .lst or .map, and with -c as .obj"
                    .into(),
            ),
        }
    }

    fn object(&self, shared: &Shared) -> Result<serde_json::Value, String> {
        let stand_ins = StandIns::of(&self.modules, &shared.routines, &shared.variables)?;
        serde_json::to_value(stand_ins).map_err(|error| error.to_string())
    }
}
