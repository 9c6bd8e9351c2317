//! REP. Each element is a step, so a run can stop part way, and carry on from the prefix.

use asmlab_machine::{Core, Flow};

use crate::execute::Step;
use crate::instruction::{Repeat, StringOperation};
use crate::registers::{CX, DI, DIRECTION_FLAG, DX, ES, SI};

pub fn repeat(step: &mut Step<Core>, operation: StringOperation) -> Flow {
    if step.instruction.repeat == Repeat::Once {
        return element(step, operation);
    }
    let width = step.instruction.address.width;
    let mut left = step.register(width, CX);
    let mut try_all = true;
    while left > 0 {
        let started_at = step.d.bus.clock.steps;
        let allowed = step.d.bus.deadline.saturating_sub(started_at).clamp(1, left.into()) as u32;
        let done = match operation {
            _ if !try_all => None,
            _ if operation.compares() => search(step, operation, allowed)?,
            _ => step.block(operation, allowed).ok().map(|()| allowed),
        };
        try_all = done.is_some();
        let done = done.map_or_else(|| element(step, operation).map(|()| 1), Ok)?;
        left -= done;
        step.set_register(width, CX, left);
        let is_over = left == 0 || operation.compares() && step.comparison_goes_on() == 0;
        let core = &mut *step.d;
        // The engine counts the last step.
        core.bus.clock.steps = started_at + u64::from(done - 1);
        if is_over {
            break;
        }
        if core.bus.clock.steps + 1 >= core.bus.deadline {
            core.pc = core.current;
            break;
        }
        core.bus.clock.steps += 1;
    }
    Ok(())
}

fn element(step: &mut Step<Core>, operation: StringOperation) -> Flow {
    let (width, port) = (step.instruction.width, step.d.register(DX));
    match operation {
        StringOperation::Input => {
            let value = step.read_port(width, port)?;
            step.put_destination(value)
        }
        StringOperation::Output => {
            let value = step.take_source()?;
            step.write_port(width, port, value)
        }
        _ => step.string(operation),
    }
}

/// Goes straight to the element that ends a comparison, or to the last, and gives how many that makes.
fn search(step: &mut Step<Core>, operation: StringOperation, most: u32) -> Flow<Option<u32>> {
    let (size, pointer_width) = (step.instruction.width.bytes(), step.instruction.address.width);
    let (source, destination) =
        (step.register(pointer_width, SI), step.register(pointer_width, DI));
    let is_scan = operation == StringOperation::Scan;
    let furthest = if is_scan { destination } else { destination.max(source) };
    let count = most.min(0x10000u32.saturating_sub(furthest) / size);
    if count == 0 || step.d.register(DIRECTION_FLAG) != 0 {
        return Ok(None);
    }
    let wanted = step.read(step.accumulator())?.to_le_bytes();
    let (from, to) = (step.in_data_segment(source), step.in_segment(ES, destination));
    let data = |address| step.d.bus.memory.data(address, ((count - 1) * size) as usize);
    let goes_on = |is_equal: &bool| *is_equal == (step.instruction.repeat == Repeat::WhileEqual);
    let passed = match (data(to), data(from), size as usize) {
        (Some(text), _, 1) if is_scan => {
            text.iter().map(|&byte| byte == wanted[0]).take_while(goes_on).count()
        }
        (Some(text), _, size) if is_scan => {
            text.chunks(size).map(|own| own == &wanted[..size]).take_while(goes_on).count()
        }
        (Some(text), Some(other), 1) => {
            text.iter().zip(other).map(|(a, b)| a == b).take_while(goes_on).count()
        }
        _ => return Ok(None),
    } as u32;
    step.set_register(pointer_width, DI, destination + passed * size);
    if !is_scan {
        step.set_register(pointer_width, SI, source + passed * size);
    }
    step.string(operation).map(|()| Some(passed + 1))
}
