//! The floating-point coprocessor. Every exception gets its masked response: none interrupts.

mod formats;
mod functions;
mod stack;

use std::cmp::Ordering;

use asmlab_machine::{Core, Domain, Flow, Trap, Width};
use iced_x86::{MemorySize, Mnemonic, OpKind};
use rustc_apfloat::ieee::X87DoubleExtended as Real;
use rustc_apfloat::{Float, Round, Status, StatusAnd};

use self::stack::{C0, C1, C2, C3, Stack};
pub(crate) use self::stack::{
    CONDITIONS, control_word, read_single, set_control_word, write_single,
};
use crate::execute::Step;
use crate::registers::{AX, X87_STATUS};
use crate::{exception, flags};

/// What an instruction says, packed to fit where other instructions keep an immediate.
pub(crate) fn pack(iced: &iced_x86::Instruction) -> u32 {
    let register = |index| match iced.op_register(index) {
        register if iced.op_kind(index) == OpKind::Register && register.is_st() => {
            register.number() as u32
        }
        _ => 0,
    };
    let (first, second) = match iced.op_count() {
        0 => (0, 1),
        1 => (0, register(0)),
        _ => (register(0), register(1)),
    };
    (iced.mnemonic() as u32) << 16 | (iced.memory_size() as u32) << 8 | first << 4 | second
}

pub(crate) fn carry_out(step: &mut Step<Core>) -> Flow {
    let packed = step.instruction.immediate as usize;
    let mnemonic = Mnemonic::try_from(packed >> 16).unwrap_or_default();
    let memory = MemorySize::try_from(packed >> 8 & 0xff).ok();
    let mut unit = Unit {
        stack: Stack::load(step.d),
        memory: memory.filter(|_| step.instruction.address.is_used),
        first: packed >> 4 & 7,
        second: packed & 7,
        step,
    };
    unit.execute(mnemonic)?;
    (0..pops(mnemonic)).for_each(|_| unit.stack.pop());
    unit.stack.store(unit.step.d);
    Ok(())
}

fn pops(mnemonic: Mnemonic) -> usize {
    use Mnemonic::*;
    match mnemonic {
        Fcompp | Fucompp => 2,
        Faddp | Fsubp | Fsubrp | Fmulp | Fdivp | Fdivrp | Fcomp | Ficomp | Fucomp | Fcomip
        | Fucomip | Fstp | Fstpnce | Fistp | Fisttp | Fbstp | Ffreep | Fyl2x | Fyl2xp1 | Fpatan => {
            1
        }
        _ => 0,
    }
}

/// One instruction being carried out.
struct Unit<'a, 'b> {
    step: &'a mut Step<'b, Core>,
    stack: Stack,
    /// If there is one, the memory operand takes the place of the second register.
    memory: Option<MemorySize>,
    first: usize,
    second: usize,
}

impl Unit<'_, '_> {
    fn execute(&mut self, mnemonic: Mnemonic) -> Flow {
        use Mnemonic::*;
        let round = self.stack.rounding();
        match mnemonic {
            Fld | Fild | Fbld => {
                self.stack.set_conditions(C1, 0);
                let value = self.source()?;
                self.stack.push(value);
            }
            Fst | Fstp | Fstpnce | Fist | Fistp | Fbstp => self.store(round)?,
            Fisttp => self.store(Round::TowardZero)?,
            Fldz => self.stack.push(Real::ZERO),
            Fld1 => self.stack.push(functions::whole(1)),
            Fldpi | Fldl2t | Fldl2e | Fldlg2 | Fldln2 => {
                self.stack.push(functions::constant(mnemonic, round));
            }
            Fxch => {
                let (top, other) = (self.stack.get(0), self.source()?);
                self.stack.set(0, other);
                self.stack.set(self.second, top);
            }
            Fcmovb | Fcmovnb | Fcmove | Fcmovne | Fcmovbe | Fcmovnbe | Fcmovu | Fcmovnu => {
                self.move_if(mnemonic)?;
            }

            Fadd | Faddp | Fiadd => self.arithmetic(Real::add_r)?,
            Fsub | Fsubp | Fisub => self.arithmetic(Real::sub_r)?,
            Fsubr | Fsubrp | Fisubr => self.arithmetic(|a, b, round| b.sub_r(a, round))?,
            Fmul | Fmulp | Fimul => self.arithmetic(Real::mul_r)?,
            Fdiv | Fdivp | Fidiv => self.arithmetic(Real::div_r)?,
            Fdivr | Fdivrp | Fidivr => self.arithmetic(|a, b, round| b.div_r(a, round))?,
            Fsqrt => {
                let value = self.stack.get(0);
                let root = self.stack.to_precision(|round| functions::square_root(value, round));
                self.stack.set_result(0, root, [value]);
            }
            Fchs | Fabs => {
                let value = self.stack.get(0);
                self.stack.set(0, if mnemonic == Fchs { -value } else { value.abs() });
            }
            Frndint => self.unary(|value| value.round_to_integral(round)),
            Fscale => self.binary(0, |value, power| functions::scale(value, power, round)),
            Fprem | Fprem1 => self.remainder(mnemonic == Fprem1),
            Fxtract => {
                let value = self.stack.get(0);
                self.unary(functions::exponent);
                self.stack.push(value.frexp(&mut 0).scalbn(1));
            }

            F2xm1 => self.unary(functions::power_of_two_less_one),
            Fyl2x => self.binary(1, |x, y| functions::times(y, functions::log2(x), round)),
            Fyl2xp1 => {
                self.binary(1, |x, y| functions::times(y, functions::log2_of_successor(x), round));
            }
            Fpatan => self.binary(1, functions::arc_tangent),
            Fsin | Fcos | Fsincos | Fptan => self.trigonometry(mnemonic),

            Fcom | Fcomp | Fcompp | Ficom | Ficomp | Fucom | Fucomp | Fucompp | Ftst => {
                let other = if mnemonic == Ftst { Real::ZERO } else { self.source()? };
                let is_quiet = matches!(mnemonic, Fucom | Fucomp | Fucompp);
                let conditions = self.compare(other, is_quiet);
                self.stack.set_conditions(C0 | C1 | C2 | C3, conditions);
            }
            Fcomi | Fcomip | Fucomi | Fucomip => {
                // The conditions lie a byte above the flags that stand for them.
                const ARITHMETIC_FLAGS: u32 = 0x8d5;
                let other = self.source()?;
                let conditions = self.compare(other, matches!(mnemonic, Fucomi | Fucomip));
                let others = flags::read(self.step.d) & !ARITHMETIC_FLAGS;
                flags::assign(self.step.d, others | conditions >> 8);
            }
            Fxam => self.stack.examine(),

            Fninit => self.stack.initialise(),
            Fnclex => self.stack.clear_exceptions(),
            Fincstp => self.stack.turn(1),
            Fdecstp => self.stack.turn(7),
            Ffree | Ffreep => self.stack.free(self.second),
            Fldcw => self.stack.control = self.read(0, 2)? as u32,
            Fnstcw => self.write(0, 2, self.stack.control.into())?,
            Fnstsw if self.memory.is_some() => self.write(0, 2, self.stack.status.into())?,
            Fnstsw => self.step.d.set(AX, X87_STATUS),
            Fnstenv | Fnsave => self.save_state(mnemonic == Fnsave)?,
            Fldenv | Frstor => self.restore_state(mnemonic == Frstor)?,
            Fnop | Fneni | Fndisi | Fnsetpm => {}
            _ => return Err(Trap::Exception(exception::INVALID_OPCODE)),
        }
        Ok(())
    }

    fn source(&mut self) -> Flow<Real> {
        let Some(format) = self.memory else { return Ok(self.stack.get(self.second)) };
        let value = formats::decode(format, self.read(0, format.size())?);
        Ok(self.stack.note(value))
    }

    fn store(&mut self, round: Round) -> Flow {
        let value = self.stack.get(0);
        let Some(format) = self.memory else {
            self.stack.set(self.second, value);
            return Ok(());
        };
        let bits = self.stack.note(formats::encode(format, value, round));
        self.write(0, format.size(), bits)
    }

    fn move_if(&mut self, mnemonic: Mnemonic) -> Flow {
        use Mnemonic::*;
        let tested = match mnemonic {
            Fcmovb | Fcmovnb => 1 << flags::CARRY,
            Fcmove | Fcmovne => 1 << flags::ZERO,
            Fcmovbe | Fcmovnbe => 1 << flags::CARRY | 1 << flags::ZERO,
            _ => 1 << flags::PARITY,
        };
        let is_set = flags::read(self.step.d) & tested != 0;
        let value = self.source()?;
        if is_set == matches!(mnemonic, Fcmovb | Fcmove | Fcmovbe | Fcmovu) {
            self.stack.set(0, value);
        }
        Ok(())
    }

    fn arithmetic(&mut self, operation: fn(Real, Real, Round) -> StatusAnd<Real>) -> Flow {
        let (a, b) = (self.stack.get(self.first), self.source()?);
        let result = self.stack.to_precision(|round| operation(a, b, round));
        self.stack.set_result(self.first, result, [a, b]);
        Ok(())
    }

    fn unary(&mut self, function: impl Fn(Real) -> StatusAnd<Real>) {
        let value = self.stack.get(0);
        self.stack.set_result(0, function(value), [value]);
    }

    /// `function` takes ST(0) and ST(1).
    fn binary(&mut self, into: usize, function: impl Fn(Real, Real) -> StatusAnd<Real>) {
        let (top, next) = (self.stack.get(0), self.stack.get(1));
        self.stack.set_result(into, function(top, next), [top, next]);
    }

    /// A real coprocessor may need several goes at this, but programs loop until it is done.
    fn remainder(&mut self, to_nearest: bool) {
        let (dividend, divisor) = (self.stack.get(0), self.stack.get(1));
        let (remainder, quotient) = functions::remainder(dividend, divisor, to_nearest);
        self.stack.set_result(0, remainder, [dividend, divisor]);
        let conditions =
            ((quotient & 1) * C1) | ((quotient >> 1 & 1) * C3) | ((quotient >> 2 & 1) * C0);
        self.stack.set_conditions(C0 | C1 | C2 | C3, conditions);
    }

    fn trigonometry(&mut self, mnemonic: Mnemonic) {
        let angle = self.stack.get(0);
        let is_too_large = angle.is_finite_non_zero() && angle.ilogb() >= 63;
        self.stack.set_conditions(C2, if is_too_large { C2 } else { 0 });
        if is_too_large {
            return;
        }
        let (sine, cosine) = functions::sine_and_cosine(angle);
        let (result, pushed) = match mnemonic {
            Mnemonic::Fsin => (sine, None),
            Mnemonic::Fcos => (cosine, None),
            Mnemonic::Fsincos => (sine, Some(cosine)),
            _ => ((sine / cosine).value, Some(functions::whole(1))),
        };
        self.unary(|_| functions::approximate(result));
        if let Some(pushed) = pushed {
            let pushed = if result.is_nan() { self.stack.get(0) } else { pushed };
            self.stack.push(pushed);
        }
    }

    /// Returns the condition bits.
    fn compare(&mut self, other: Real, is_quiet: bool) -> u32 {
        let top = self.stack.get(0);
        match top.partial_cmp(&other) {
            Some(Ordering::Greater) => 0,
            Some(Ordering::Less) => C0,
            Some(Ordering::Equal) => C3,
            None if is_quiet && !top.is_signaling() && !other.is_signaling() => C0 | C2 | C3,
            None => self.stack.note(Status::INVALID_OP.and(C0 | C2 | C3)),
        }
    }

    /// The state is seven fields, of which the last four would say where an exception happened.
    fn field_size(&self) -> usize {
        if matches!(self.memory, Some(MemorySize::FpuEnv28 | MemorySize::FpuState108)) {
            4
        } else {
            2
        }
    }

    fn save_state(&mut self, with_registers: bool) -> Flow {
        let size = self.field_size();
        let fields = [self.stack.control, self.stack.status, self.stack.tags(), 0, 0, 0, 0];
        for (index, field) in fields.into_iter().enumerate() {
            self.write(index * size, size, field.into())?;
        }
        if with_registers {
            for index in 0..8 {
                let bits = *self.stack.bits(index);
                self.write(7 * size + 10 * index, 10, bits)?;
            }
            self.stack.initialise();
        }
        self.stack.control |= stack::EXCEPTIONS;
        Ok(())
    }

    fn restore_state(&mut self, with_registers: bool) -> Flow {
        let size = self.field_size();
        self.stack.control = self.read(0, 2)? as u32;
        self.stack.status = self.read(size, 2)? as u32;
        let tags = self.read(2 * size, 2)? as u32;
        self.stack.set_tags(tags);
        for index in (0..8).filter(|_| with_registers) {
            *self.stack.bits(index) = self.read(7 * size + 10 * index, 10)?;
        }
        Ok(())
    }

    /// `size` bytes, from `start` in the memory operand.
    fn read(&mut self, start: usize, size: usize) -> Flow<u128> {
        (0..size).try_fold(0, |bits, index| {
            let address = self.step.byte_of_operand((start + index) as u32);
            Ok(bits | u128::from(self.step.d.load(Width::W8, address)?) << (8 * index))
        })
    }

    fn write(&mut self, start: usize, size: usize, bits: u128) -> Flow {
        (start as u32..).zip(&bits.to_le_bytes()[..size]).try_for_each(|(index, &byte)| {
            let address = self.step.byte_of_operand(index);
            self.step.d.store(Width::W8, address, byte.into())
        })
    }
}
