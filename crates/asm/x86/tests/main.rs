mod cases;
mod executables;
mod limits;
mod linking;
mod messages;
mod objects;
mod saved_files;

use asmlab_asm_core::{Diagnostic, Diagnostics, MemoryFiles, Severity, Sources};
use asmlab_asm_x86::{Executable, Libraries, StandIns, assemble, link, omf};
use asmlab_machine::Image;

const PSP: u16 = 0x1000;

struct Build {
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
    program: Option<Executable>,
}

/// Links the .asm and .obj files. The others are there to be found.
fn build(files: &[(&str, &[u8])]) -> Build {
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let folder = MemoryFiles::from_iter(files.iter().copied());
    let mut modules = Vec::new();
    for (name, text) in files {
        if name.ends_with(".asm") {
            let file = sources.add(name, text);
            modules.push(assemble(file, &folder, &mut sources, &mut diagnostics));
        } else if name.ends_with(".obj") {
            modules.extend(diagnostics.check(omf::read(name.as_ref(), text)).unwrap_or_default());
        }
    }
    Libraries::default().supply(
        &mut modules,
        &StandIns::default(),
        &folder,
        "".as_ref(),
        &mut diagnostics,
    );
    let program = if diagnostics.has_errors() { None } else { link(&modules, &mut diagnostics) };
    Build { sources, diagnostics: diagnostics.into_sorted(), program }
}

fn object_of(source: &str) -> Vec<u8> {
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let file = sources.add("main.asm", source.as_bytes());
    let module = assemble(file, &MemoryFiles::default(), &mut sources, &mut diagnostics);
    assert_eq!(diagnostics.into_sorted(), []);
    omf::write(&module).unwrap()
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
