//! Assists for the arithmetic of [`Plain`] numbers. They leave an empty head for any other.

use asmlab_machine::{Assist, Cells, Wide};
use iced_x86::{MemorySize, Mnemonic};
use rustc_apfloat::{Round, Status, StatusAnd};

use super::functions;
use super::plain::{Plain, Short};
use super::stack::{Rounding, Stack};
use super::unit::{conditions_for, conditions_for_quotient};
use crate::registers::{X87_EXTRA, X87_NEW_HEAD};

/// Each instruction has a copy of the shortcut, with its choices made.
#[inline(always)]
pub fn assist_for(mnemonic: Mnemonic, format: MemorySize) -> Option<Assist> {
    use {MemorySize::*, Mnemonic::*};
    macro_rules! copies {
        ($($mnemonic:ident: $formats:tt),+) => {
            match mnemonic {
                $($mnemonic => copies!(@one $mnemonic $formats),)+
                _ => None,
            }
        };
        (@one $mnemonic:ident all) => {
            copies!(@one $mnemonic [Unknown, Float32, Float64, Int16, Int32])
        };
        (@one $mnemonic:ident [$($format:ident),+]) => {
            match format {
                $($format => Some(|cells, a, b| take(cells, a, b, $mnemonic, $format)),)+
                _ => None,
            }
        };
    }
    copies!(
        Fld: [Float32, Float64, Int16, Int32, Int64], Fst: [Float32, Float64, Int16, Int32, Int64],
        Fadd: all, Fsub: all, Fsubr: all, Fmul: all, Fdiv: all, Fdivr: all, Fcom: all,
        Fucom: [Unknown], Ftst: [Unknown], Fsqrt: [Unknown], Frndint: [Unknown], Fsin: [Unknown],
        Fcos: [Unknown], Fsincos: [Unknown], Fptan: [Unknown], Fpatan: [Unknown], F2xm1: [Unknown],
        Fyl2x: [Unknown], Fyl2xp1: [Unknown], Fscale: [Unknown], Fprem: [Unknown],
        Fisttp: [Int16, Int32, Int64]
    )
}

#[inline(always)]
fn take(cells: &mut Cells, a: Wide, b: Wide, mnemonic: Mnemonic, format: MemorySize) -> u64 {
    let mut stack = Stack(cells);
    if !stack.rounds_as_usual() {
        std::hint::cold_path();
        return take_in_any_case(cells, a, b, mnemonic, format);
    }
    Shortcut { stack, mnemonic, format, rounding: Rounding::USUAL }.take(a, b)
}

#[inline(never)]
fn take_in_any_case(
    cells: &mut Cells,
    a: Wide,
    b: Wide,
    mnemonic: Mnemonic,
    format: MemorySize,
) -> u64 {
    let mut stack = Stack(cells);
    Shortcut { rounding: stack.rounding(), stack, mnemonic, format }.take(a, b)
}

struct Shortcut<'a> {
    stack: Stack<'a>,
    mnemonic: Mnemonic,
    format: MemorySize,
    rounding: Rounding,
}

impl Shortcut<'_> {
    #[inline(always)]
    fn take(mut self, a: Wide, b: Wide) -> u64 {
        let Plain { head, digits } = self.result(a, b).unwrap_or(Plain { head: 0, digits: 0 });
        self.stack.0[X87_NEW_HEAD.index()] = head;
        digits
    }

    /// Conditions, and bits for memory, take the place of digits.
    #[inline(always)]
    fn result(&mut self, a: Wide, b: Wide) -> Option<Plain> {
        use Mnemonic::*;
        let (mnemonic, round) = (self.mnemonic, self.rounding.direction);
        if mnemonic == Fld {
            return self.source(b);
        }
        let a = Plain::from_register(a.top, a.bits)?;
        let exact = match mnemonic {
            Fadd => a.sum(self.source(b)?, round),
            Fsub => a.sum(self.source(b)?.negated(), round),
            Fsubr => self.source(b)?.sum(a.negated(), round),
            Fmul => a.product(self.source(b)?),
            Fdiv => a.quotient(self.source(b)?)?,
            Fdivr => self.source(b)?.quotient(a)?,
            Fsqrt => a.square_root()?,
            Fsin | Fcos | Fsincos | Fptan => return self.trigonometry(a),
            Fyl2x => return self.times_inexact(self.source(b)?, log2(a)?),
            Fyl2xp1 => return self.times_inexact(self.source(b)?, log2_of_successor(a)?),
            Fpatan => {
                return self.inexact(libm::atan2(self.source(b)?.to_double()?, a.to_double()?));
            }
            F2xm1 => return self.inexact(functions::double_power_of_two_less_one(a.to_double()?)),
            Fscale => return a.scaled(self.source(b)?),
            Fprem => {
                let (remainder, quotient) = a.remainder(self.source(b)?)?;
                self.stack.0[X87_EXTRA[0].index()] = conditions_for_quotient(quotient as u32);
                return Some(remainder);
            }
            Frndint => {
                let whole = a.to_integer(round).filter(|whole| whole.value != 0)?;
                return Some(Plain::from_integer(self.stack.note(whole)));
            }
            Fst | Fisttp => {
                let round = if mnemonic == Fst { round } else { Round::TowardZero };
                return Some(Plain {
                    digits: self.stack.note(encode(a, self.format, round)?),
                    ..a
                });
            }
            _ => {
                return Some(Plain {
                    digits: conditions_for(a.compare(self.source(b)?)).into(),
                    ..a
                });
            }
        };
        let rounded = exact.round(self.rounding.digit_count, round);
        let result = rounded.value.in_range()?;
        if !self.stack.has_been_inexact() {
            std::hint::cold_path();
            self.stack.note(rounded);
        }
        Some(result)
    }

    #[inline(always)]
    fn trigonometry(&mut self, angle: Plain) -> Option<Plain> {
        let most = angle.to_double().filter(|most| most.abs() < (1u64 << 62) as f64)?;
        let rest = usual_sum(angle, Plain::from_double(-most)?).to_double()?;
        let [sine, cosine] = functions::double_sine_and_cosine(most, rest);
        let [low, high] = X87_EXTRA.map(|cell| cell.index());
        (self.stack.0[low], self.stack.0[high]) =
            (cosine.to_bits() as u32, (cosine.to_bits() >> 32) as u32);
        match self.mnemonic {
            Mnemonic::Fcos if angle.digits == 0 => Some(Plain::from_integer(1)),
            _ if angle.digits == 0 => Some(angle),
            Mnemonic::Fcos => self.inexact(cosine),
            Mnemonic::Fptan => self.inexact(sine / cosine),
            _ => self.inexact(sine),
        }
    }

    /// The precision that is asked for plays no part.
    fn times_inexact(&mut self, factor: Plain, other: Plain) -> Option<Plain> {
        let product = factor.product(other).round(64, self.rounding.direction).value.in_range()?;
        (product.digits != 0).then(|| self.stack.note(Status::INEXACT.and(product)))
    }

    /// Zero is exact, unless it has underflowed.
    fn inexact(&mut self, result: f64) -> Option<Plain> {
        let result = Plain::from_double(result).filter(|_| result != 0.0)?;
        Some(self.stack.note(Status::INEXACT.and(result)))
    }

    #[inline(always)]
    fn source(&self, Wide { bits, top }: Wide) -> Option<Plain> {
        match self.format {
            MemorySize::Unknown => Plain::from_register(top, bits),
            MemorySize::Float32 => Plain::from_short(Short::SINGLE, bits),
            MemorySize::Float64 => Plain::from_short(Short::DOUBLE, bits),
            MemorySize::Int16 => Some(Plain::from_integer((bits as i16).into())),
            MemorySize::Int32 => Some(Plain::from_integer((bits as i32).into())),
            _ => Some(Plain::from_integer(bits as i64)),
        }
    }
}

#[inline(always)]
fn usual_sum(a: Plain, b: Plain) -> Plain {
    let Rounding { direction, digit_count } = Rounding::USUAL;
    a.sum(b, direction).round(digit_count, direction).value
}

fn log2(value: Plain) -> Option<Plain> {
    let exponent = Some(value.exponent()).filter(|_| value.digits != 0)?;
    if functions::is_near_one(exponent) {
        return log2_of_successor(usual_sum(value, Plain::from_integer(-1)));
    }
    let fraction = libm::log2(value.scaled(Plain::from_integer((-exponent).into()))?.to_double()?);
    Some(usual_sum(Plain::from_integer(exponent.into()), Plain::from_double(fraction)?))
}

fn log2_of_successor(value: Plain) -> Option<Plain> {
    Plain::from_double(functions::double_log2_of_successor(value.to_double()?))
}

#[inline(always)]
fn encode(value: Plain, format: MemorySize, round: Round) -> Option<StatusAnd<u64>> {
    let limit: i64 = match format {
        MemorySize::Float32 => return value.to_short(Short::SINGLE, round),
        MemorySize::Float64 => return value.to_short(Short::DOUBLE, round),
        MemorySize::Int16 => 1 << 15,
        MemorySize::Int32 => 1 << 31,
        _ => i64::MAX,
    };
    let whole = value.to_integer(round).filter(|whole| (-limit..limit).contains(&whole.value))?;
    Some(whole.map(|whole| whole as u64))
}

#[cfg(test)]
mod tests {
    use asmlab_machine::{Bus, Core, Cpu, Layout};
    use rustc_apfloat::Float;

    use super::super::{Order, Real, execute, formats, stack, the_long_way};
    use super::*;
    use crate::execute::Step;
    use crate::{X86, flags};

    /// Mostly with near exponents and long runs of one digit, which find the edges of rounding.
    fn any_number(random: &mut fastrand::Rng) -> u128 {
        let exponent = match random.u8(..16) {
            0 => return u128::from(random.bool()) << 79,
            1 => random.u16(1..0x7fff),
            2 => 0x3fff - 1030 + random.u16(..2060),
            3..8 => 0x3fff - 135 + random.u16(..270),
            _ => 0x3ffd + random.u16(..5),
        };
        let mut digits = random.u64(..);
        for _ in 0..random.u8(..4) {
            let run = u64::MAX >> random.u8(..64) << random.u8(..64) >> (random.u8(..2) * 8);
            digits = if random.bool() { digits | run } else { digits & !run };
        }
        u128::from(random.bool()) << 79 | u128::from(exponent) << 64 | u128::from(digits | 1 << 63)
    }

    #[test]
    fn it_agrees_with_the_long_way() {
        let mut random = fastrand::Rng::with_seed(1);
        let seeds = std::env::var("ASMLAB_SEEDS").map_or(30, |text| text.parse().unwrap());
        let layout = Layout { data: std::iter::once(0..0x100).collect(), ..Layout::default() };
        let mut core = Core::new(Bus::new(&layout, 1), 0);
        let mut shortcuts_taken = 0;
        for _ in 0..seeds * 10_000 {
            let form = random.choice([0x00, 0x00, 0xc0, 0xc1]).unwrap() | random.u8(..8) << 3;
            let any = [random.u8(0xd8..=0xdf), form];
            let bytes = match random.u8(..16) {
                0 => [0xd9, 0xfa],
                1..4 => [0xd9, random.u8(0xe0..)],
                // FNINIT, FCOMI and the conditional moves.
                4 => [random.choice([0xda, 0xdb, 0xdf]).unwrap(), random.u8(0xc0..)],
                _ => any,
            };
            let instruction = X86::decode(0, &bytes).instruction;
            let order = Order(instruction.immediate);
            let size = order.format().size();
            // These have no long way.
            if matches!(order.mnemonic(), Mnemonic::Fldcw | Mnemonic::Fnstcw | Mnemonic::Fnstsw) {
                continue;
            }
            let mut stack = Stack(&mut core.registers);
            stack.initialise();
            stack::set_control_word(stack.0, if random.bool() { 0x37f } else { random.u32(..) });
            let other = Real::from_bits(any_number(&mut random));
            let top = match random.u8(..16) {
                0 => other.to_bits() ^ random.u128(..2),
                1 => (other * other).value.to_bits(),
                _ => any_number(&mut random),
            };
            let depth = random.choice([0, 1, 8].into_iter().chain([2; 30]).collect::<Vec<_>>());
            (1..depth.unwrap()).for_each(|_| stack.push(other.to_bits()));
            (0..depth.unwrap().min(1)).for_each(|_| stack.push(top));
            let operand = match size {
                1..=8 if random.u8(..4) > 0 => {
                    formats::encode(order.format(), other, Round::TowardZero).value
                }
                10 if random.bool() => other.to_bits(),
                _ => random.u128(..),
            };
            flags::assign(&mut core, random.u32(..) & 0x8d5);

            let before = core.registers;
            let mut outcome = |way: fn(&mut Step<Core>) -> _| {
                core.registers = before;
                core.bus.memory.write(0, &operand.to_le_bytes());
                Result::ok(way(&mut Step::new(&mut core, &instruction).unwrap()))?;
                [X87_NEW_HEAD, X87_EXTRA[0], X87_EXTRA[1]]
                    .iter()
                    .for_each(|cell| core.registers[cell.index()] = 0);
                let all_flags = flags::read(&mut core);
                flags::assign(&mut core, all_flags);
                Some((core.registers, core.bus.memory.padded_bytes(0, 16)))
            };
            if let Some(got) = outcome(execute) {
                let case = (order.mnemonic(), order.format(), top, other.to_bits(), operand);
                assert_eq!(Some(got), outcome(the_long_way), "{case:x?}");
                shortcuts_taken += 1;
            }
        }
        assert!(shortcuts_taken > seeds * 5_000, "only {shortcuts_taken} took a shortcut");
    }
}
