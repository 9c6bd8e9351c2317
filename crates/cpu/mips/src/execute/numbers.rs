//! The instructions that need real numbers: floating point, and counting bits.

use std::cmp::Ordering;

use asmlab_machine::{Assist, Domain, Flow, Register, Wide};

use super::{General, write};
use crate::registers::{CONDITIONS, double_bits, float, single_bits};
use crate::{Field, Instruction, Operation};

#[inline(never)]
pub(super) fn calculate<D: Domain>(d: &mut D, i: &Instruction) -> Flow {
    use Operation::*;
    let (word_count, assist): (u8, Assist) = match i.operation {
        AddS => (1, |_, s, t| from_single(single(s) + single(t))),
        SubS => (1, |_, s, t| from_single(single(s) - single(t))),
        MulS => (1, |_, s, t| from_single(single(s) * single(t))),
        DivS => (1, |_, s, t| from_single(single(s) / single(t))),
        SqrtS => (1, |_, s, _| from_single(single(s).sqrt())),
        AddD => (2, |_, s, t| double_bits(double(s) + double(t))),
        SubD => (2, |_, s, t| double_bits(double(s) - double(t))),
        MulD => (2, |_, s, t| double_bits(double(s) * double(t))),
        DivD => (2, |_, s, t| double_bits(double(s) / double(t))),
        SqrtD => (2, |_, s, _| double_bits(double(s).sqrt())),

        RoundWS => (1, |_, s, _| from_whole(single(s).round_ties_even().into())),
        TruncWS => (1, |_, s, _| from_whole(single(s).trunc().into())),
        CeilWS => (1, |_, s, _| from_whole(single(s).ceil().into())),
        FloorWS => (1, |_, s, _| from_whole(single(s).floor().into())),
        RoundWD => (1, |_, s, _| from_whole(double(s).round_ties_even())),
        TruncWD => (1, |_, s, _| from_whole(double(s).trunc())),
        CeilWD => (1, |_, s, _| from_whole(double(s).ceil())),
        FloorWD => (1, |_, s, _| from_whole(double(s).floor())),
        // As in MARS, these truncate where the hardware would round.
        CvtWS => (1, |_, s, _| single(s) as i32 as u64),
        CvtWD => (1, |_, s, _| double(s) as i32 as u64),
        CvtDS => (2, |_, s, _| double_bits(single(s).into())),
        CvtSD => (1, |_, s, _| from_single(double(s) as f32)),
        CvtSW => (1, |_, s, _| from_single(s.bits as i32 as f32)),
        CvtDW => (2, |_, s, _| double_bits((s.bits as i32).into())),

        CompareS => return compare(d, i, |_, s, t| outcome(single(s).partial_cmp(&single(t)))),
        CompareD => return compare(d, i, |_, s, t| outcome(double(s).partial_cmp(&double(t)))),
        Clz => return count_bits(d, i, |_, n, _| (n.bits as u32).leading_zeros().into()),
        Clo => return count_bits(d, i, |_, n, _| (n.bits as u32).leading_ones().into()),
        other => unreachable!("{other:?} does not ask for real numbers"),
    };
    let result = on_floats(d, i, assist)?;
    (0..word_count).zip(result).for_each(|(word, value)| d.put(float(i.fd() + word), value));
    Ok(())
}

#[inline(always)]
fn on_floats<D: Domain>(d: &mut D, i: &Instruction, assist: Assist) -> Flow<[D::Value; 2]> {
    let numbers =
        [i.fs(), i.ft()].map(|first| [d.get(float(first)), d.get(float(first + 1)), d.constant(0)]);
    d.assist(assist, numbers)
}

fn single(number: Wide) -> f32 {
    f32::from_bits(number.bits as u32)
}

fn double(number: Wide) -> f64 {
    f64::from_bits(number.bits)
}

fn from_single(value: f32) -> u64 {
    single_bits(value).into()
}

/// Whatever does not fit, NaN included, becomes the largest integer.
fn from_whole(whole: f64) -> u64 {
    let fits = (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&whole);
    (if fits { whole as i32 } else { i32::MAX }) as u64
}

/// A predicate has a bit for each outcome that it accepts.
fn outcome(order: Option<Ordering>) -> u64 {
    match order {
        None => 1,
        Some(Ordering::Equal) => 2,
        Some(Ordering::Less) => 4,
        Some(Ordering::Greater) => 0,
    }
}

fn compare<D: Domain>(d: &mut D, i: &Instruction, assist: Assist) -> Flow {
    let [outcome, _] = on_floats(d, i, assist)?;
    let (accepted, flag) = (d.and(outcome, i.immediate), Field::SetFlag.extract(i.immediate));
    let (own, others) = (d.select(accepted, 1 << flag, 0), d.and(CONDITIONS, !(1 << flag)));
    let conditions = d.or(own, others);
    d.put(CONDITIONS, conditions);
    Ok(())
}

fn count_bits<D: Domain>(d: &mut D, i: &Instruction, assist: Assist) -> Flow {
    let number = d.get(Register(i.rs));
    let [count, _] = d.assist(assist, [[number; 3]; 2])?;
    write(d, General(i.rd), count);
    Ok(())
}
