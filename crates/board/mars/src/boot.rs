use std::ops::Range;

use asmlab_cpu_mips::registers::{A0, A1, GP, HANDLER, RA, SP, STATUS};
use asmlab_cpu_mips::{MemoryMap, Simulator};
use asmlab_machine::{
    Access, Bus, Core, Device, Devices, Domain, Image, Layout, Machine, Setup, Space, Stop,
};

use crate::board::{MAIN_RETURNS_TO, MarsBoard};

/// About what MARS manages, and so what delay loops written for it assume.
const STEPS_PER_SECOND: u64 = 2_500_000;
const FIRST_STATUS: u32 = 0xff11;
/// Kernel data is this large at least, so that a handler can use it without declaring it.
const KERNEL_SCRATCH: u32 = 0x1_0000;

/// A machine that stands at the program's first instruction. Only SPIM passes on its `name`.
pub fn boot(
    image: &Image,
    simulator: Simulator,
    name: &str,
    setup: &Setup,
) -> Result<Machine, String> {
    let map = simulator.memory_map();
    let mut bus = Bus::new(&layout(image, simulator, &map), STEPS_PER_SECOND);
    asmlab_devices::add_shared(&mut bus.devices, setup);
    bus.map(Space::Memory, map.devices..=u32::MAX, AbsentTools);
    for chunk in &image.chunks {
        let outside = || format!("there is no memory at {:#010x} to load into", chunk.address);
        bus.memory.write(chunk.address, &chunk.bytes).ok_or_else(outside)?;
    }

    let code: Vec<_> =
        [&map.text, &map.kernel_text].iter().flat_map(|segment| filled(image, segment)).collect();
    let mut core = Core::new(bus, image.entry);
    core.put(GP, map.global_pointer);
    core.put(SP, map.stack_pointer);
    core.put(STATUS, FIRST_STATUS);
    if code.iter().any(|range| range.contains(&map.handler)) {
        core.put(HANDLER, map.handler);
    }
    let mut arguments: Vec<&str> = setup.arguments.iter().map(String::as_str).collect();
    if simulator == Simulator::Spim {
        core.put(RA, MAIN_RETURNS_TO);
        arguments.insert(0, name);
    }
    if !arguments.is_empty() {
        pass_arguments(&mut core, &map, &arguments)
            .ok_or("the arguments do not fit on the stack")?;
    }
    // MARS would hand out the same memory twice to a program with large variables.
    let variables_end = image.lines.iter().filter(|line| map.data.contains(&line.address));
    let variables_end = variables_end.map(|line| line.address + line.length).max().unwrap_or(0);
    let heap = map.heap.max(variables_end.next_multiple_of(8))..map.data.end;
    Ok(Machine::new(core, MarsBoard::new(simulator, code.into(), heap, setup.seed)))
}

/// The stretches of a segment that the image puts something in.
fn filled<'a>(image: &'a Image, segment: &'a Range<u32>) -> impl Iterator<Item = Range<u32>> + 'a {
    let within = image.chunks.iter().filter(|chunk| segment.contains(&chunk.address));
    within.map(|chunk| chunk.address..chunk.address + chunk.bytes.len() as u32)
}

fn layout(image: &Image, simulator: Simulator, map: &MemoryMap) -> Layout {
    let used = |segment: &Range<u32>| {
        let lines = image.lines.iter().filter(|line| segment.contains(&line.address));
        let ends = lines.map(|line| line.address + line.length);
        Some(segment.start..ends.chain(filled(image, segment).map(|range| range.end)).max()?)
    };
    let mut data = vec![map.data.clone(), map.stack.clone()];
    let mut code_only: Vec<_> =
        [&map.text, &map.kernel_text].into_iter().filter_map(used).collect();
    if simulator == Simulator::Spim {
        data.append(&mut code_only);
    }
    let kernel_data = &map.kernel_data;
    if used(kernel_data).or(used(&map.kernel_text)).is_some() {
        let end = used(kernel_data).map_or(0, |range| range.end);
        data.push(kernel_data.start..end.max(kernel_data.start + KERNEL_SCRATCH));
    }
    data.extend(used(&map.library_data));
    Layout { unit_shift: 0, aligned: true, data, code_only }
}

/// The strings go at the top of the stack. Below them come the count, which `$sp` points at, and
/// the vector.
fn pass_arguments(core: &mut Core, map: &MemoryMap, arguments: &[&str]) -> Option<()> {
    let mut words = vec![arguments.len() as u32];
    let mut free = map.stack.end - 3;
    for argument in arguments {
        free = free.checked_sub(u32::try_from(argument.len() + 1).ok()?)?;
        core.bus.memory.write(free, argument.as_bytes())?;
        words.push(free);
    }
    words.push(0);
    let last = map.stack_pointer.min((free & !3) - 4);
    let first = last.checked_sub(4 * (words.len() as u32 - 1))?;
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    core.bus.memory.write(first, &bytes)?;
    core.put(SP, first);
    core.put(A0, words[0]);
    core.put(A1, first + 4);
    Some(())
}

/// Answers where MARS's tools would be, so that a program that needs one is told so.
#[derive(Clone)]
struct AbsentTools;

impl AbsentTools {
    fn refuse(access: Access) -> Stop {
        let address = access.address;
        Stop::Fault(if address < 0xffff_0020 {
            format!(
                "address {address:#010x} belongs to a memory-mapped device, which asmlab does not have\n\
                 use syscalls to read the keyboard and to print"
            )
        } else {
            format!(
                "there is no memory at address {address:#010x}\n\
                 as a signed number that is {}: check the register that should hold an address",
                address as i32
            )
        })
    }
}

impl Device for AbsentTools {
    fn read(&mut self, access: Access, _: &mut Devices) -> Result<u32, Stop> {
        Err(AbsentTools::refuse(access))
    }

    fn write(&mut self, access: Access, _: u32, _: &mut Devices) -> Result<(), Stop> {
        Err(AbsentTools::refuse(access))
    }
}
