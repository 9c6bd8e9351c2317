mod cases;
mod executables;
mod limits;
mod linking;
mod saved_files;

use asmlab_asm_core::{Diagnostic, Diagnostics, MemoryFiles, Severity, Sources};
use asmlab_asm_x86::{Executable, assemble, link};
use asmlab_machine::Image;

const PSP: u16 = 0x1000;

struct Build {
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
    program: Option<Executable>,
}

/// Assembles and links the .asm files. The others are there to be included.
fn build(files: &[(&str, &[u8])]) -> Build {
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let folder = MemoryFiles::from_iter(files.iter().copied());
    let mut modules = Vec::new();
    for (name, text) in files.iter().filter(|(name, _)| name.ends_with(".asm")) {
        let file = sources.add(name, text);
        modules.push(assemble(file, &folder, &mut sources, &mut diagnostics));
    }
    let program = if diagnostics.has_errors() { None } else { link(&modules, &mut diagnostics) };
    Build { sources, diagnostics: diagnostics.into_sorted(), program }
}

fn build_one(text: impl AsRef<[u8]>) -> Build {
    build(&[("main.asm", text.as_ref())])
}

impl Build {
    fn program(&self) -> &Executable {
        self.program.as_ref().unwrap_or_else(|| panic!("it did not build: {:?}", self.errors()))
    }

    fn image(&self) -> Image {
        self.program().place(PSP)
    }

    fn com(&self) -> Vec<u8> {
        self.program().to_com().unwrap()
    }

    fn errors(&self) -> Vec<&str> {
        let errors = self.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        errors.map(|error| error.message.as_str()).collect()
    }
}

fn bytes_at(image: &Image, address: u32, length: u32) -> &[u8] {
    let chunk = &image.chunks[0];
    &chunk.bytes[(address - chunk.address) as usize..][..length as usize]
}
