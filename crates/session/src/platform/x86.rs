use asmlab_asm_core::Diagnostic;
use asmlab_asm_x86::module::Module;
use asmlab_asm_x86::{Executable as DosProgram, StandIns};
use asmlab_board_pc::PSP_SEGMENT;
use asmlab_cpu_x86::X86;
use asmlab_machine::{Image, Machine, Setup};
use oem_cp::code_table::DECODING_TABLE_CP437;
use serde::Deserialize;

use crate::convention::X86Convention;
use crate::platform::{Executable, Input, Job, Platform};
use crate::runner::runner;
use crate::{Goal, Shared, Typing};

const MACHINE: &str = "pc";

pub(super) const PLATFORM: Platform = Platform {
    isa: "x86",
    machines: &[MACHINE],
    source_evidence: asmlab_asm_x86::source_evidence,
    is_binary,
    build,
    runner: runner::<X86>,
    decode: |bytes| oem_cp::decode_string_complete_table(bytes, &DECODING_TABLE_CP437),
    typing: Typing::Keys,
    convention: &X86Convention,
};

/// A .com file has no signature: any bytes at all are a program.
fn is_binary(input: &Input) -> bool {
    input.has_extension("com") || input.has_extension("exe") && DosProgram::is_exe(&input.bytes)
}

fn build(job: &mut Job) -> Option<Box<dyn Executable>> {
    let (program, modules) = match job.inputs.iter().find(|input| is_binary(input)) {
        Some(binary) => (job.diagnostics.check(read(binary, job.inputs.len()))?, Vec::new()),
        None => assemble_and_link(job)?,
    };
    let image = program.place(PSP_SEGMENT);
    (job.goal == Goal::Link).then(|| Box::new(PcProgram { program, modules, image }) as _)
}

fn read(binary: &Input, input_count: usize) -> Result<DosProgram, Diagnostic> {
    let program = match input_count {
        1 => DosProgram::read(&binary.bytes),
        _ => Err("is a whole program already, and cannot be built with other files".into()),
    };
    program.map_err(|trouble| Diagnostic::unplaced(format!("{} {trouble}", binary.path.display())))
}

fn assemble_and_link(job: &mut Job) -> Option<(DosProgram, Vec<Module>)> {
    let damaged = || Diagnostic::unplaced("the library of reference routines is damaged");
    let stand_ins = job.library.map(|library| StandIns::deserialize(&library.object));
    let stand_ins = job.diagnostics.check(stand_ins.transpose().map_err(|_| damaged()))?;
    let none = StandIns::default();
    let mut modules = Vec::new();
    for input in job.inputs {
        let file = job.sources.add(&input.path, &input.bytes);
        modules.push(asmlab_asm_x86::assemble_beside(
            stand_ins.as_ref().unwrap_or(&none),
            file,
            job.files,
            job.sources,
            job.diagnostics,
        ));
    }
    if job.goal == Goal::Assemble || job.diagnostics.has_errors() {
        return None;
    }
    if let Some(stand_ins) = stand_ins {
        modules.push(job.diagnostics.check(stand_ins.beside(&modules).ok_or_else(damaged))?);
    }
    Some((asmlab_asm_x86::link(&modules, job.diagnostics)?, modules))
}

struct PcProgram {
    program: DosProgram,
    /// None, if it was read from an executable.
    modules: Vec<Module>,
    image: Image,
}

impl Executable for PcProgram {
    fn machine(&self) -> &'static str {
        MACHINE
    }

    fn image(&self) -> &Image {
        &self.image
    }

    fn boot(&self, setup: &Setup) -> Result<Machine, String> {
        asmlab_board_pc::boot(&self.image, setup)
    }

    fn export(&self, format: &str) -> Result<Vec<u8>, String> {
        match format {
            "com" => self.program.to_com(),
            "exe" => self.program.to_exe(),
            _ => Err("an x86 program can be written as .com or .exe".into()),
        }
    }

    fn object(&self, shared: &Shared) -> Result<serde_json::Value, String> {
        let stand_ins = StandIns::of(&self.modules, &shared.routines, &shared.variables)?;
        serde_json::to_value(stand_ins).map_err(|error| error.to_string())
    }
}
