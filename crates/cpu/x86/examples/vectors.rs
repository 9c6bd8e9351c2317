//! Runs single-instruction cases captured from real processors, on both back ends.
//!
//!     cargo run -p asmlab-cpu-x86 --example vectors -- FOLDER...
//!
//! Each folder holds gzipped JSON Lines files in the layout of `Case`.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asmlab_cpu_x86::{HALT_SERVICE, X86, exception};
use asmlab_engine::{BackEnd, Engine};
use asmlab_machine::{Board, Bus, Core, Cpu, Description, Layout, Machine, Stop};
use flate2::read::GzDecoder;
use serde::Deserialize;

/// The 286 and the 386 disagree about the bits above these.
const COMPARED_FLAGS: u32 = 0x0fff;
const MOST_STEPS: u64 = 100_000;

#[derive(Deserialize)]
struct Case {
    idx: u32,
    name: String,
    initial: State,
    #[serde(rename = "final")]
    changes: State,
    undefined_flags: u32,
    exception: Option<Exception>,
    only_286: Option<String>,
}

#[derive(Deserialize)]
struct State {
    regs: BTreeMap<String, u32>,
    /// Addresses, each with a run of bytes in hex.
    ram: Vec<(u32, String)>,
}

#[derive(Deserialize)]
struct Exception {
    number: u8,
    /// Of the bus cycle, so one too low when the stack pointer is odd.
    flag_address: u32,
}

impl Case {
    /// A 286 has no FS or GS and refuses to move them, which not every such case is marked for.
    fn is_only_286(&self) -> bool {
        let refused =
            self.exception.as_ref().is_some_and(|taken| taken.number == exception::INVALID_OPCODE);
        let names_386_segment = self.name.split([' ', ',']).any(|word| matches!(word, "fs" | "gs"));
        self.only_286.is_some() || refused && names_386_segment
    }

    fn pushed_flags_address(&self) -> Option<u32> {
        Some(self.exception.as_ref()?.flag_address + self.initial.regs["sp"] % 2)
    }
}

impl State {
    fn bytes(&self) -> impl Iterator<Item = (u32, u8)> {
        self.ram.iter().flat_map(|(address, hex)| {
            let byte = |at: usize| u8::from_str_radix(&hex[at..at + 2], 16).expect("hex digits");
            (*address..).zip((0..hex.len()).step_by(2).map(byte))
        })
    }
}

#[derive(Clone)]
struct StopAtHalt;

impl Board for StopAtHalt {
    fn service(&mut self, number: u32, core: &mut Core) -> Result<(), Stop> {
        core.current = core.pc;
        Err(if number == HALT_SERVICE { Stop::Exited(0) } else { Stop::Fault("a service".into()) })
    }
}

#[derive(Default)]
struct Tally {
    passed: u32,
    failed: u32,
    skipped: u32,
    compiled: u32,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut files: Vec<PathBuf> = Vec::new();
    for folder in std::env::args().skip(1) {
        files.extend(fs::read_dir(folder)?.flatten().map(|entry| entry.path()));
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "gz"));
    files.sort();
    let mut tally = Tally::default();
    for path in &files {
        run_file(path, &mut tally)?;
    }
    let Tally { passed, failed, skipped, compiled } = tally;
    println!("{compiled} cases ran as compiled code, which leaves the others to the interpreter");
    println!("vectors: {passed} passed, {failed} failed, {skipped} skipped");
    Ok(if failed == 0 && passed > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_file(path: &Path, tally: &mut Tally) -> Result<(), Box<dyn Error>> {
    let description = X86::describe();
    let layout = Layout { data: std::iter::once(0..0x20_0010).collect(), ..Layout::default() };
    let mut machine = Machine::new(Core::new(Bus::new(&layout, 1), 0), StopAtHalt);
    let blank = machine.snapshot();
    let reader = BufReader::new(GzDecoder::new(File::open(path)?));
    for case in serde_json::Deserializer::from_reader(reader).into_iter::<Case>() {
        let case = case?;
        if case.is_only_286() {
            tally.skipped += 1;
            continue;
        }
        let mut is_right = true;
        for back_end in [BackEnd::Interpreter, BackEnd::Eager { after: 0 }] {
            machine.restore(&blank);
            load(&case, &mut machine.core, &description);
            let mut engine = Engine::<X86>::new(back_end);
            let mut wrong = match engine.run(&mut machine, MOST_STEPS) {
                Err(Stop::Exited(_)) => Vec::new(),
                other => vec![format!("{other:?}")],
            };
            wrong.extend(differences(&case, &machine.core, &description));
            tally.compiled += u32::from(engine.compiled_steps() > 0);
            if !wrong.is_empty() {
                println!(
                    "{} {} `{}`, {back_end:?}: {}",
                    path.display(),
                    case.idx,
                    case.name,
                    wrong.join("; ")
                );
                is_right = false;
            }
        }
        *(if is_right { &mut tally.passed } else { &mut tally.failed }) += 1;
    }
    Ok(())
}

fn register_id(description: &Description, name: &str) -> u16 {
    let name = if matches!(name, "eip" | "eflags") { &name[1..] } else { name };
    description.register(name).expect("a register of the 386").id
}

fn load(case: &Case, core: &mut Core, description: &Description) {
    // Compiled code leaves the first store to a page to the interpreter, so get that over with.
    let touched = case.changes.bytes().map(|(address, byte)| (address, !byte));
    for (address, byte) in touched.chain(case.initial.bytes()) {
        core.bus.memory.write(address, &[byte]).expect("a real-mode address");
    }
    for (name, &value) in &case.initial.regs {
        let value = if name.ends_with("flags") { value & COMPARED_FLAGS } else { value };
        X86::write_register(core, register_id(description, name), value);
    }
}

fn differences(case: &Case, core: &Core, description: &Description) -> Vec<String> {
    let defined_flags = COMPARED_FLAGS & !case.undefined_flags;
    let mut wrong = Vec::new();
    for (name, before) in &case.initial.regs {
        let expected = case.changes.regs.get(name).unwrap_or(before);
        let actual = X86::read_register(core, register_id(description, name));
        if (actual ^ expected) & if name.ends_with("flags") { defined_flags } else { u32::MAX } != 0
        {
            wrong.push(format!("{name} is {actual:x}, not {expected:x}"));
        }
    }
    let memory: BTreeMap<u32, u8> = case.initial.bytes().chain(case.changes.bytes()).collect();
    for (address, expected) in memory {
        let within_flags = case.pushed_flags_address().map(|at| address.wrapping_sub(at));
        let mask =
            within_flags.filter(|&at| at < 2).map_or(0xff, |at| (defined_flags >> (8 * at)) as u8);
        let actual = core.bus.memory.bytes_from(address)[0];
        if (actual ^ expected) & mask != 0 {
            wrong.push(format!("[{address:x}] is {actual:x}, not {expected:x}"));
        }
    }
    wrong
}
