use std::ops::Range;

use asmlab_cpu_mips::registers::{
    A0, A1, BYTE_FLIP, COUNT_PERIOD, DELAYED_BRANCHING, GP, HANDLER, IGNORES_EXCEPTIONS, RA, SP,
    STATUS, T9,
};
use asmlab_cpu_mips::{Configuration, ElfFacts, MemoryMap, Simulator};
use asmlab_machine::{Bus, Core, Domain, Image, Layout, Machine, Setup};

use crate::board::{Code, MarsBoard};
use crate::{Bitmap, buffers, tools};

/// About what MARS manages, and so what delay loops written for it assume.
const STEPS_PER_SECOND: u64 = 2_500_000;
const SPIM_MICROS_PER_COUNT: u64 = 10_000;
const FIRST_STATUS: u32 = 0xff11;
/// Kernel data is this large at least, so that a handler can use it without declaring it.
const KERNEL_SCRATCH: u32 = 0x1_0000;
/// An ELF file may have code where SPIM's start-up code would be, but not here.
const ELF_RETURNS_TO: u32 = 0x0fff_fff8;

/// A program, and the machine that it is to run on.
pub struct Program<'a> {
    pub image: &'a Image,
    /// Only SPIM passes it on.
    pub name: &'a str,
    pub simulator: Simulator,
    pub configuration: Configuration,
    pub bitmap: Bitmap,
    pub steps_per_second: Option<u64>,
    pub elf: Option<&'a ElfFacts>,
}

/// A machine that stands at the program's first instruction.
pub fn boot(program: &Program, setup: &Setup) -> Result<Machine, String> {
    let &Program { image, simulator, configuration, .. } = program;
    let map = simulator.memory_map(configuration.layout);
    let mut bus =
        Bus::new(&layout(program, &map), program.steps_per_second.unwrap_or(STEPS_PER_SECOND));
    asmlab_devices::add_shared(&mut bus.devices, setup);
    tools::connect(&mut bus, &map.devices, program.bitmap != Bitmap::Off);
    if let Some(address) =
        program.bitmap.address(&map).filter(|&at| bus.memory.offset_of(at, 4).is_none())
    {
        return Err(format!("there is no memory at {address:#010x}, where the bitmap is to be"));
    }
    program.bitmap.connect(&mut bus, &map, image);

    let mut core = Core::new(bus, image.entry);
    let code = code(program, &map);
    set_registers(&mut core, program, &map, &code);
    for chunk in &image.chunks {
        let outside = || format!("there is no memory at {:#010x} to load into", chunk.address);
        buffers::write(&mut core, chunk.address, &chunk.bytes).ok_or_else(outside)?;
    }
    let name = (simulator == Simulator::Spim).then_some(program.name);
    let arguments: Vec<&str> =
        name.into_iter().chain(setup.arguments.iter().map(String::as_str)).collect();
    if !arguments.is_empty() {
        pass_arguments(&mut core, &map, &arguments)
            .ok_or("the arguments do not fit on the stack")?;
    }
    // MARS would hand out the same memory twice to a program with large variables.
    let variables_end = used(image, &map.data).map_or(0, |range| range.end);
    let heap = map.heap.max(variables_end.next_multiple_of(8))..map.data.end;
    Ok(Machine::new(core, MarsBoard::new(simulator, code, heap, setup.seed)))
}

fn code(program: &Program, map: &MemoryMap) -> Code {
    let segments = [&map.text, &map.kernel_text];
    let assembled = || segments.iter().flat_map(|segment| filled(program.image, segment)).collect();
    Code {
        loaded: program.elf.map_or_else(assembled, |elf| elf.code.clone()).into(),
        may_be_anywhere: program.configuration.self_modifying,
        is_elf: program.elf.is_some(),
        main_returns_to: match (program.elf, program.simulator) {
            (Some(_), _) => Some(ELF_RETURNS_TO),
            // Where SPIM's start-up code goes on after its call.
            (None, Simulator::Spim) => Some(map.text.start - 12),
            (None, Simulator::Mars) => None,
        },
    }
}

fn set_registers(core: &mut Core, program: &Program, map: &MemoryMap, code: &Code) {
    core.put(GP, map.global_pointer);
    core.put(SP, map.stack_pointer);
    core.put(RA, code.main_returns_to.unwrap_or(0));
    core.put(STATUS, FIRST_STATUS);
    core.put(DELAYED_BRANCHING, program.configuration.delayed_branches.into());
    if code.contains(map.handler) {
        core.put(HANDLER, map.handler);
    }
    if program.simulator == Simulator::Spim {
        core.put(IGNORES_EXCEPTIONS, 1);
        core.put(COUNT_PERIOD, core.bus.clock.steps_in(SPIM_MICROS_PER_COUNT) as u32);
    }
    if let Some(elf) = program.elf {
        core.put(BYTE_FLIP, if elf.is_big_endian { 3 } else { 0 });
        core.put(GP, elf.global_pointer.unwrap_or(map.global_pointer));
        // Position-independent code finds itself through this.
        core.put(T9, program.image.entry);
    }
}

/// The stretches of a segment that the image puts something in.
fn filled<'a>(image: &'a Image, segment: &'a Range<u32>) -> impl Iterator<Item = Range<u32>> + 'a {
    let within = image.chunks.iter().filter(|chunk| segment.contains(&chunk.address));
    within.map(|chunk| chunk.address..chunk.address + chunk.bytes.len() as u32)
}

/// From a segment's start to the end of the last thing in it.
fn used(image: &Image, segment: &Range<u32>) -> Option<Range<u32>> {
    let lines = image.lines.iter().filter(|line| segment.contains(&line.address));
    let ends = lines.map(|line| line.address + line.length);
    Some(segment.start..ends.chain(filled(image, segment).map(|range| range.end)).max()?)
}

fn layout(program: &Program, map: &MemoryMap) -> Layout {
    let used = |segment| used(program.image, segment);
    let (mut data, mut code_only) = (vec![map.data.clone(), map.stack.clone()], Vec::new());
    if program.elf.is_some() {
        data.extend(filled(program.image, &(0..u32::MAX)));
    } else if program.configuration.self_modifying {
        data.extend([Some(map.text.clone()), used(&map.kernel_text)].into_iter().flatten());
    } else {
        let text = if program.simulator == Simulator::Spim { &mut data } else { &mut code_only };
        text.extend([&map.text, &map.kernel_text].into_iter().filter_map(used));
    }
    let Range { start, end } = map.kernel_data;
    if used(&map.kernel_data).or(used(&map.kernel_text)).is_some() {
        data.push(start..end.min(start + KERNEL_SCRATCH));
    }
    data.extend([&map.kernel_data, &map.library_data].into_iter().filter_map(used));
    // A bitmap here takes the place of the other tools, as it would spoil them in MARS.
    if program.bitmap.address(map) == Some(*map.devices.start()) {
        data.push(*map.devices.start()..map.devices.end() - 3);
    }
    Layout { unit_shift: 0, aligned: true, data: joined(data), code_only, ..Layout::default() }
}

/// Whole words, with ranges that overlap or are close made one. The first keeps its place.
fn joined(mut ranges: Vec<Range<u32>>) -> Vec<Range<u32>> {
    const NEAR: u32 = 0x100;
    let most_used = [ranges[0].start, ranges[1].start];
    ranges.sort_by_key(|range| range.start);
    let mut windows: Vec<Range<u32>> = Vec::new();
    for range in ranges {
        let end = range.end.next_multiple_of(4);
        match windows.last_mut() {
            Some(last) if range.start <= last.end.saturating_add(NEAR) => {
                last.end = last.end.max(end)
            }
            _ => windows.push(range.start & !3..end),
        }
    }
    windows.sort_by_key(|window| most_used.map(|address| !window.contains(&address)));
    windows
}

/// The strings go at the top of the stack. Below them come the count, which `$sp` points at, and
/// the vector.
fn pass_arguments(core: &mut Core, map: &MemoryMap, arguments: &[&str]) -> Option<()> {
    let mut words = vec![arguments.len() as u32];
    let mut free = map.stack.end - 3;
    for argument in arguments {
        free = free.checked_sub(u32::try_from(argument.len() + 1).ok()?)?;
        buffers::write(core, free, argument.as_bytes())?;
        words.push(free);
    }
    words.push(0);
    let last = map.stack_pointer.min((free & !3).checked_sub(4)?);
    let first =
        last.checked_sub(4 * (words.len() as u32 - 1)).filter(|first| map.stack.contains(first))?;
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    core.bus.memory.write(first, &bytes)?;
    core.put(SP, first);
    core.put(A0, words[0]);
    core.put(A1, first + 4);
    Some(())
}
