//! Programs that end without telling DOS. A PC would crash, but many exercises leave their answer
//! in a register and are only ever run under a debugger.

use std::collections::BTreeSet;
use std::ops::Range;

use asmlab_cpu_x86::registers::{SP, SS};
use asmlab_cpu_x86::{Return, X86, far_pointer};
use asmlab_machine::{Content, Core, Cpu, Image, Line, Memory, Stop, Width};

use crate::faults::{self, HOW_TO_EXIT};
use crate::{PSP_SEGMENT, rom};

/// Where a program's code lies, and the ways in which it can leave it.
pub struct Outline {
    /// In order. With no source, all that was loaded.
    code: Vec<Range<u32>>,
    /// The bytes of `code`, if there is source to say that it is code.
    instructions: Vec<u8>,
    data: Vec<Range<u32>>,
    /// In order of address.
    labels: Vec<Label>,
    /// The returns that the first instruction leads to with no call on the way.
    outer_returns: BTreeSet<u32>,
    stack_top: u32,
    has_segments: bool,
}

struct Label {
    address: u32,
    segment: u32,
    is_variable: bool,
    /// It comes from an object file, whose code has no lines.
    is_foreign: bool,
}

impl Outline {
    pub fn new(image: &Image, memory: &Memory, stack_top: u32) -> Outline {
        let ranges = |content| {
            let lines = image.lines.iter().filter(|line| line.content == content);
            lines.map(|&Line { address, length, .. }| address..address + length).collect::<Vec<_>>()
        };
        let mut code = ranges(Content::Code);
        let instructions = code.iter().flat_map(|range| bytes_in(memory, range)).copied().collect();
        if image.lines.is_empty() {
            let chunks = image.chunks.iter();
            code.extend(
                chunks.map(|chunk| chunk.address..chunk.address + chunk.bytes.len() as u32),
            );
        }
        let labels = image.symbols.iter().filter_map(|symbol| {
            let (address, is_variable) = (symbol.address?, symbol.element_size.is_some());
            let segment = address.wrapping_sub(symbol.value) >> 4;
            Some(Label { address, segment, is_variable, is_foreign: symbol.defined_at.is_none() })
        });
        let mut labels: Vec<Label> = labels.collect();
        labels.sort_by_key(|label| label.address);

        // A near return from a .com program is proper, since DOS leaves an address for it.
        let has_segments = image.stack.is_some();
        let is_improper = |kind| kind == Return::Far || has_segments;
        let is_code = |pc| holds(&code, X86::address_of(pc));
        let returns = asmlab_cpu_x86::returns_from(memory, image.entry, is_code);
        let outer_returns =
            returns.filter(|&(_, kind)| is_improper(kind)).map(|(pc, _)| pc).collect();
        Outline {
            code,
            instructions,
            data: ranges(Content::Data),
            labels,
            outer_returns,
            stack_top,
            has_segments,
        }
    }

    /// For a return that may find nothing on the stack.
    pub fn stack_top_for(&self, pc: u32) -> Option<u32> {
        self.outer_returns.contains(&pc).then_some(self.stack_top)
    }

    pub fn last_return(&self, core: &Core) -> Stop {
        let top = X86::address_of(far_pointer(core.register(SS), core.register(SP)));
        let way_out = far_pointer(PSP_SEGMENT.into(), 0);
        if top == self.stack_top {
            ended(format!(
                "the program returned, but nothing had called it\na real PC would crash here: {HOW_TO_EXIT}"
            ))
        } else if core.bus.peek(Width::W32, top) == Some(way_out) {
            ended("the program returned to DOS with a near RET\na real PC would not get there: declare this procedure `proc far`".into())
        } else {
            faults::wild_jump(core, far_pointer(core.current >> 16, 0))
        }
    }

    pub fn check_fetch(&self, core: &Core) -> Result<(), Stop> {
        let address = X86::address_of(core.pc);
        if holds(&self.code, address) || rom::is_stub(core.pc) {
            return Ok(());
        }
        let is_blank = core.bus.memory.bytes_from(address).starts_with(&[0, 0]);
        let labels = self.labels_from(address).iter().take_while(|label| label.address == address);
        let (variables, places): (Vec<&Label>, Vec<_>) =
            labels.partition(|label| label.is_variable);
        let is_data = holds(&self.data, address);
        let may_start_segment = self.has_segments && address.is_multiple_of(16);
        // Bytes with no name are an instruction spelt out, and so is a variable that is jumped to.
        let is_meant = is_data
            && !is_blank
            && places.is_empty()
            && (variables.is_empty() && !may_start_segment || faults::has_jumped(core));
        // An object file's code may start where the source's ends, with or without a name.
        let has_objects = || self.labels.iter().any(|label| label.is_foreign);
        let is_foreign = || match places[..] {
            [] => !is_data && !is_blank && faults::has_jumped(core) && has_objects(),
            _ => places.iter().any(|label| label.is_foreign),
        };
        if !is_meant && self.is_end_of_code(core.pc, is_blank && !is_data) && !is_foreign() {
            return Err(ended(format!(
                "the program ran past its last instruction\na real PC would run whatever comes next in memory: {HOW_TO_EXIT}"
            )));
        }
        if is_blank {
            Err(self.find_cause(faults::ran_into_nothing(core, is_data), core))
        } else {
            Ok(())
        }
    }

    /// Whether a HLT is there to wait for an interrupt, and not to end the program: it is followed
    /// by work that nothing else leads to.
    pub fn goes_on_after_halt(&self, core: &Core) -> bool {
        let address = X86::address_of(core.pc);
        let has_label = self.labels_from(address).first().is_some_and(|at| at.address == address);
        let bytes = core.bus.memory.padded_bytes(address, X86::MAX_LENGTH);
        let next = X86::disassemble(core.pc, &bytes);
        let is_work = ["ret", "hlt", "jmp", "int"].iter().all(|ending| !next.starts_with(ending));
        holds(&self.code, address) && !has_label && is_work && !bytes.starts_with(&[0, 0])
    }

    /// A program that has lost its way may have written over its own code.
    pub fn find_cause(&self, stop: Stop, core: &Core) -> Stop {
        let memory = &core.bus.memory;
        let now = self.code.iter().flat_map(|range| range.clone().zip(bytes_in(memory, range)));
        let changed = now.zip(&self.instructions).find(|((_, now), first)| now != first);
        match (stop, changed) {
            (Stop::Fault(text), Some(((address, _), _))) => {
                let segment =
                    (core.current >> 16).min(address >> 4).max(address.saturating_sub(0xfff0) >> 4);
                let place =
                    (X86::describe().format_pc)(far_pointer(segment, address - segment * 16));
                Stop::Fault(format!(
                    "{}\nthe program has written over its own code, at {place}\n\
                     check where it stores: an index may run past the end of an array, or DS may be wrong",
                    text.lines().next().unwrap_or_default()
                ))
            }
            (stop, _) => stop,
        }
    }

    /// Whether `pc` is just past the last instruction of its segment, or the last before a gap.
    fn is_end_of_code(&self, pc: u32, is_gap: bool) -> bool {
        let address = X86::address_of(pc);
        let (before, after) =
            self.code.split_at(self.code.partition_point(|code| code.end <= address));
        let elsewhere = self.labels_from(address).iter().find(|label| label.segment != pc >> 16);
        let segment_end = elsewhere.map_or(u32::MAX, |label| label.address);
        before.last().is_some_and(|code| code.end == address)
            && (is_gap || after.first().is_none_or(|code| code.start >= segment_end))
    }

    fn labels_from(&self, address: u32) -> &[Label] {
        &self.labels[self.labels.partition_point(|label| label.address < address)..]
    }
}

fn bytes_in<'a>(memory: &'a Memory, range: &Range<u32>) -> &'a [u8] {
    &memory.bytes_from(range.start)[..range.len()]
}

fn holds(ranges: &[Range<u32>], address: u32) -> bool {
    let started = &ranges[..ranges.partition_point(|range| range.start <= address)];
    started.last().is_some_and(|range| range.contains(&address))
}

pub fn halted() -> Stop {
    ended("the program halted".into())
}

pub fn at_breakpoint() -> Stop {
    ended("the program stopped at INT 3".into())
}

pub fn restarted() -> Stop {
    ended("the program restarted the computer".into())
}

pub fn resident(code: u8) -> Stop {
    let manner = "the program ended and stayed resident\nno other program runs after it here, so nothing will call it";
    Stop::Ended { code: code.into(), manner: manner.into() }
}

fn ended(manner: String) -> Stop {
    Stop::Ended { code: 0, manner }
}
