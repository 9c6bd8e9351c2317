//! The instructions that need real numbers: floating point, counting bits, and control.

use std::cmp::Ordering;

use asmlab_machine::{Core, Domain, Register};

use crate::registers::{self, CONDITIONS, double, float, set_double, set_single, single};
use crate::{Field, Instruction, Operation, control};

pub(crate) fn run(core: &mut Core, i: &Instruction) {
    use Operation::*;
    let (single_s, single_t) = (single(core, i.fs()), single(core, i.ft()));
    let (double_s, double_t) = (double(core, i.fs()), double(core, i.ft()));
    let word = core.register(float(i.fs())) as i32;
    let fd = i.fd();
    match i.operation {
        AddS => set_single(core, fd, single_s + single_t),
        SubS => set_single(core, fd, single_s - single_t),
        MulS => set_single(core, fd, single_s * single_t),
        DivS => set_single(core, fd, single_s / single_t),
        SqrtS => set_single(core, fd, single_s.sqrt()),
        AddD => set_double(core, fd, double_s + double_t),
        SubD => set_double(core, fd, double_s - double_t),
        MulD => set_double(core, fd, double_s * double_t),
        DivD => set_double(core, fd, double_s / double_t),
        SqrtD => set_double(core, fd, double_s.sqrt()),

        RoundWS => set_rounded(core, fd, single_s.round_ties_even().into()),
        TruncWS => set_rounded(core, fd, single_s.trunc().into()),
        CeilWS => set_rounded(core, fd, single_s.ceil().into()),
        FloorWS => set_rounded(core, fd, single_s.floor().into()),
        RoundWD => set_rounded(core, fd, double_s.round_ties_even()),
        TruncWD => set_rounded(core, fd, double_s.trunc()),
        CeilWD => set_rounded(core, fd, double_s.ceil()),
        FloorWD => set_rounded(core, fd, double_s.floor()),
        // As in MARS, these truncate where the hardware would round.
        CvtWS => core.put(float(fd), single_s as i32 as u32),
        CvtWD => core.put(float(fd), double_s as i32 as u32),
        CvtDS => set_double(core, fd, single_s.into()),
        CvtSD => set_single(core, fd, double_s as f32),
        CvtSW => set_single(core, fd, word as f32),
        CvtDW => set_double(core, fd, word.into()),

        CompareS => set_condition(core, i, single_s.partial_cmp(&single_t)),
        CompareD => set_condition(core, i, double_s.partial_cmp(&double_t)),

        Mfc0 | Mtc0 | Eret => control::run(core, i),
        Clz => count_bits(core, i, u32::leading_zeros),
        Clo => count_bits(core, i, u32::leading_ones),
        other => unreachable!("{other:?} does not ask for real numbers"),
    }
}

/// Whatever does not fit, NaN included, becomes the largest integer.
fn set_rounded(core: &mut Core, number: u8, whole: f64) {
    let fits = (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&whole);
    core.put(float(number), if fits { whole as i32 } else { i32::MAX } as u32);
}

fn set_condition(core: &mut Core, i: &Instruction, order: Option<Ordering>) {
    // The predicate has a bit for each outcome that it accepts.
    let holds = i.immediate
        & match order {
            None => 1,
            Some(Ordering::Equal) => 2,
            Some(Ordering::Less) => 4,
            Some(Ordering::Greater) => 0,
        }
        != 0;
    let flag = Field::SetFlag.extract(i.immediate);
    let others = core.register(CONDITIONS) & !(1 << flag);
    core.put(CONDITIONS, others | u32::from(holds) << flag);
}

fn count_bits(core: &mut Core, i: &Instruction, count: fn(u32) -> u32) {
    registers::write(core, i.rd.into(), count(core.register(Register(i.rs))));
}
