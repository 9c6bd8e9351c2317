//! A script's numbers as the bits of a register or of memory, and back.

use anyhow::{Context, ensure};

use super::Plain;

/// What bits stand for.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub signed: bool,
    pub float: bool,
}

impl Reading {
    pub fn of(self, raw: u64, bits: u32) -> anyhow::Result<Plain> {
        Ok(match (self.float, bits) {
            // By way of its shortest digits, so that it equals what a script would write.
            (true, 32) => Plain::float(f32::from_bits(raw as u32).to_string().parse()?),
            (true, _) => {
                check_float_size(bits)?;
                Plain::Float(raw)
            }
            _ if self.signed => Plain::Int((raw << (64 - bits)) as i64 >> (64 - bits)),
            _ => Plain::Int(raw as i64),
        })
    }
}

/// A whole number may be signed or not, but must fit. With `float`, even that is stored as one.
pub(super) fn to_bits(value: &Plain, bits: u32, float: bool) -> anyhow::Result<u64> {
    if let Some(number) = value.as_whole().filter(|_| !float) {
        let fits = (-1 << (bits - 1)..1 << bits).contains(&i128::from(number));
        ensure!(fits, "{number} does not fit in {bits} bits");
        return Ok(number as u64 & u64::MAX >> (64 - bits));
    }
    let number = value.as_float().with_context(|| format!("{value} is not a number"))?;
    check_float_size(bits)?;
    Ok(if bits == 32 { (number as f32).to_bits().into() } else { number.to_bits() })
}

fn check_float_size(bits: u32) -> anyhow::Result<()> {
    ensure!(
        matches!(bits, 32 | 64),
        "a floating-point number takes 32 or 64 bits, not {bits}\n\
         to divide and get a whole number, write `//`"
    );
    Ok(())
}
