//! ELF files from another toolchain: one executable, or objects that are linked here.

mod lines;
mod relocate;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use asmlab_asm_core::{Diagnostic, Diagnostics, Files, Sources, bare_label};
use asmlab_cpu_mips::{ElfFacts, MemoryMap};
use asmlab_machine::{Chunk, Image, Symbol};
use object::elf::{SHF_ALLOC, SHF_COMPRESSED, SHF_EXECINSTR, SHF_MIPS_GPREL, SHN_MIPS_SCOMMON};
use object::read::elf::{ElfFile32, ElfSection32, ElfSymbol32};
use object::{
    Architecture, Object, ObjectKind, ObjectSection, ObjectSymbol, SectionFlags, SymbolKind,
    SymbolSection,
};

/// A file can claim any size for memory that starts as zeros.
const MOST_BYTES: u64 = 64 << 20;
const MOST_SECTIONS: usize = 4096;

pub struct Elf {
    pub image: Image,
    pub facts: ElfFacts,
}

pub fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF")
}

/// `map` says where objects go. Source files that can be found are added to `sources`.
pub fn load_elf(
    inputs: &[(&Path, &[u8])],
    map: &MemoryMap,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Elf> {
    let mut memory = Memory::new(map);
    let read = |&(path, bytes)| diagnostics.check(Module::read(path, bytes, &mut memory));
    let mut modules =
        inputs.iter().map(read).collect::<Vec<_>>().into_iter().collect::<Option<Vec<_>>>()?;
    diagnostics.check(check_fit_together(&modules))?;
    let globals = gather_globals(&modules, &mut memory, diagnostics);
    for module in modules.iter_mut().filter(|module| !module.is_executable()) {
        module.relocate(&globals, diagnostics);
    }
    let loaded = || {
        modules
            .iter()
            .flat_map(|module| module.sections.values())
            .filter(|section| section.is_loaded && !section.bytes.is_empty())
    };
    let code: Vec<_> = loaded().filter(|section| section.is_code).map(Section::addresses).collect();
    let mut symbols: Vec<_> =
        globals.iter().map(|(name, &address)| bare_label(name, address)).collect();
    symbols.extend(modules.iter().flat_map(Module::local_symbols));
    let mut lines: Vec<_> =
        modules.iter().flat_map(|module| module.lines(files, sources)).collect();
    lines.sort_by_key(|line| line.address);

    let first = &modules[0];
    let start =
        ["__start", "_start", "main"].into_iter().find_map(|name| globals.get(name).copied());
    let entry = if first.is_executable() {
        first.file.entry() as u32
    } else {
        start.unwrap_or(map.text.start)
    };
    let chunk =
        |section: &Section| Chunk { address: section.address, bytes: section.bytes.clone() };
    let mut chunks: Vec<_> = loaded().map(chunk).collect();
    chunks.append(&mut memory.commons);
    let image = Image { chunks, entry, symbols, lines, ..Image::default() };
    let (is_big_endian, global_pointer) =
        (!first.file.is_little_endian(), globals.get("_gp").copied());
    Some(Elf { image, facts: ElfFacts { code, is_big_endian, global_pointer } })
}

type Globals<'a> = BTreeMap<&'a str, u32>;

struct Module<'a> {
    path: &'a Path,
    file: ElfFile32<'a>,
    /// Those that are loaded, and those for a debugger, by their index in the file.
    sections: BTreeMap<usize, Section>,
}

struct Section {
    address: u32,
    bytes: Vec<u8>,
    is_loaded: bool,
    is_code: bool,
}

impl Section {
    fn addresses(&self) -> Range<u32> {
        self.address..self.address + self.bytes.len() as u32
    }
}

/// What is still free.
struct Memory {
    text: Range<u32>,
    /// Within reach of `$gp`.
    small_data: Range<u32>,
    data: Range<u32>,
    bytes_left: u64,
    global_pointer: u32,
    commons: Vec<Chunk>,
}

impl Memory {
    fn new(map: &MemoryMap) -> Memory {
        Memory {
            text: map.text.clone(),
            small_data: map.external.clone(),
            data: map.static_data..map.data.end,
            bytes_left: MOST_BYTES,
            global_pointer: map.global_pointer,
            commons: Vec::new(),
        }
    }
}

fn allocate(free: &mut Range<u32>, size: u64, alignment: u64) -> Option<u32> {
    let start = u64::from(free.start).next_multiple_of(alignment.max(4));
    free.start = u32::try_from(start + size).ok().filter(|&end| end <= free.end)?;
    Some(start as u32)
}

fn other_processor(bytes: &[u8]) -> Option<&'static str> {
    match object::File::parse(bytes).ok()?.architecture() {
        Architecture::I386 => Some("32-bit x86"),
        Architecture::X86_64 => Some("64-bit x86"),
        Architecture::Arm | Architecture::Aarch64 => Some("ARM"),
        Architecture::Riscv32 | Architecture::Riscv64 => Some("RISC-V"),
        Architecture::Mips64 | Architecture::Mips64_N32 => Some("64-bit MIPS"),
        _ => None,
    }
}

impl<'a> Module<'a> {
    fn read(
        path: &'a Path,
        bytes: &'a [u8],
        memory: &mut Memory,
    ) -> Result<Module<'a>, Diagnostic> {
        if !is_elf(bytes) {
            let error = refuse(path, "is source, and cannot be built together with ELF files");
            return Err(error.help("assemble it with the same toolchain as they were"));
        }
        let file =
            ElfFile32::parse(bytes).ok().filter(|file| file.architecture() == Architecture::Mips);
        let file = file.ok_or_else(|| match other_processor(bytes) {
            Some(name) => refuse(path, &format!("is an ELF file for {name}, as on Linux"))
                .help("asmlab runs ELF files only for 32-bit MIPS, and x86 programs only for DOS"),
            None => refuse(path, "is not an ELF file for 32-bit MIPS, or is damaged"),
        })?;
        if file.section_by_name(".dynamic").is_some() {
            return Err(
                refuse(path, "needs shared libraries").help("link it with `-static -nostdlib`")
            );
        }
        if let Some(kind) = other_encoding(&file) {
            let error =
                refuse(path, &format!("is for {kind}, whose instructions are encoded differently"));
            return Err(error.help("build it for plain MIPS32, with `-march=mips32`"));
        }
        if !(2..=MOST_SECTIONS).contains(&file.elf_section_table().len()) {
            return Err(refuse(path, &format!("must have from 1 to {MOST_SECTIONS} sections")));
        }
        let mut module = Module { path, file, sections: BTreeMap::new() };
        for section in module.file.sections() {
            if let Some(loaded) = module.load(&section, memory)? {
                module.sections.insert(section.index().0, loaded);
            }
        }
        Ok(module)
    }

    fn load(
        &self,
        section: &ElfSection32,
        memory: &mut Memory,
    ) -> Result<Option<Section>, Diagnostic> {
        let SectionFlags::Elf { sh_flags: flags, .. } = section.flags() else { return Ok(None) };
        let name = section.name().unwrap_or_default();
        let is_loaded = flags.contains(SHF_ALLOC) && !matches!(name, ".reginfo" | ".MIPS.abiflags");
        let is_for_debugger = name.starts_with(".debug_") && !flags.contains(SHF_COMPRESSED);
        if !is_loaded && !is_for_debugger {
            return Ok(None);
        }
        let (size, is_code) = (section.size(), flags.contains(SHF_EXECINSTR));
        let too_large =
            || refuse(self.path, &format!("has a section, {name}, that does not fit in memory"));
        memory.bytes_left = memory.bytes_left.checked_sub(size).ok_or_else(too_large)?;
        let address = match () {
            _ if !is_loaded => Some(0),
            _ if self.is_executable() => Some(section.address() as u32)
                .filter(|&start| u64::from(start) + size <= 0xffff_0000),
            _ if is_code => allocate(&mut memory.text, size, section.align()),
            _ if flags.contains(SHF_MIPS_GPREL) => {
                allocate(&mut memory.small_data, size, section.align())
            }
            _ => allocate(&mut memory.data, size, section.align()),
        };
        let mut bytes = section.data().map_err(|_| self.damaged())?.to_vec();
        bytes.resize(size as usize, 0);
        Ok(Some(Section { address: address.ok_or_else(too_large)?, bytes, is_loaded, is_code }))
    }

    fn is_executable(&self) -> bool {
        self.file.kind() != ObjectKind::Relocatable
    }

    /// `None` unless the symbol is defined here.
    fn address_of(&self, symbol: &ElfSymbol32) -> Option<u32> {
        let start = match symbol.section() {
            SymbolSection::Section(_) if self.is_executable() => 0,
            SymbolSection::Section(index) => self.sections.get(&index.0)?.address,
            SymbolSection::Absolute => 0,
            _ => return None,
        };
        Some(start.wrapping_add(symbol.address() as u32))
    }

    fn local_symbols(&self) -> impl Iterator<Item = Symbol> {
        let is_label = |symbol: &ElfSymbol32| {
            symbol.is_local() && !matches!(symbol.kind(), SymbolKind::Section | SymbolKind::File)
        };
        self.file
            .symbols()
            .filter(is_label)
            .filter_map(|symbol| Some(bare_label(symbol.name().ok()?, self.address_of(&symbol)?)))
    }

    fn damaged(&self) -> Diagnostic {
        refuse(self.path, "is damaged").help("build it again")
    }
}

/// By the header's flags: the architecture is in the top four bits, and extensions in the next.
fn other_encoding(file: &ElfFile32) -> Option<&'static str> {
    let flags = file.elf_header().e_flags.get(file.endian()).0;
    match (flags >> 28, flags >> 24) {
        (9 | 10, _) => Some("MIPS release 6"),
        (_, extensions) if extensions & 2 != 0 => Some("microMIPS"),
        (_, extensions) if extensions & 4 != 0 => Some("MIPS16"),
        _ => None,
    }
}

fn check_fit_together(modules: &[Module]) -> Result<(), Diagnostic> {
    if let Some(executable) =
        modules.iter().find(|module| module.is_executable() && modules.len() > 1)
    {
        return Err(refuse(executable.path, "is a whole program already").help("run it on its own"));
    }
    let first = &modules[0];
    match modules.iter().find(|module| module.file.endianness() != first.file.endianness()) {
        Some(odd) => {
            Err(refuse(odd.path, &format!("has another byte order than {}", first.path.display())))
        }
        None => Ok(()),
    }
}

/// A common definition gives way to a plain one or a larger one, and a weak one to any.
fn gather_globals<'a>(
    modules: &[Module<'a>],
    memory: &mut Memory,
    diagnostics: &mut Diagnostics,
) -> Globals<'a> {
    let mut globals = Globals::new();
    let all =
        modules.iter().flat_map(|module| module.file.symbols().map(move |symbol| (module, symbol)));
    let mut shared: Vec<_> =
        all.filter(|(_, symbol)| symbol.is_global() || symbol.name() == Ok("_gp")).collect();
    shared.sort_by_key(|(_, symbol)| {
        (symbol.is_weak(), is_common(symbol).then(|| Reverse(symbol.size())))
    });
    for (module, symbol) in shared {
        let name = symbol.name().unwrap_or_default();
        let address = if is_common(&symbol) && !globals.contains_key(name) {
            let alignment = symbol.elf_symbol().st_value.get(symbol.endian());
            // A small one may be reached through `$gp`.
            let free = if symbol.size() <= 8 { &mut memory.small_data } else { &mut memory.data };
            let address = allocate(free, symbol.size(), alignment.into());
            memory.commons.extend(
                address.map(|address| Chunk { address, bytes: vec![0; symbol.size() as usize] }),
            );
            diagnostics.check(address.ok_or_else(|| {
                refuse(
                    module.path,
                    &format!("has a variable, `{name}`, that does not fit in memory"),
                )
            }))
        } else {
            module.address_of(&symbol)
        };
        let Some(address) = address else { continue };
        if *globals.entry(name).or_insert(address) != address && !symbol.is_weak() {
            diagnostics
                .push(refuse(module.path, &format!("defines `{name}`, and so does another file")));
        }
    }
    globals.entry("_gp").or_insert(memory.global_pointer);
    globals
}

fn is_common(symbol: &ElfSymbol32) -> bool {
    symbol.is_common() || symbol.elf_symbol().st_shndx.get(symbol.endian()) == SHN_MIPS_SCOMMON
}

fn refuse(path: &Path, trouble: &str) -> Diagnostic {
    Diagnostic::unplaced(format!("{} {trouble}", path.display()))
}
