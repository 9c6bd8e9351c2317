use asmlab_machine::{Assist, Domain, Flow, Op, Trap, Width};

use super::{AH, Step};
use crate::exception;
use crate::flags::{self, AUXILIARY, OVERFLOW, Source};
use crate::instruction::{Operand, Sign};
use crate::registers::{AX, CARRY_FLAG, DX};

impl<D: Domain> Step<'_, D> {
    #[inline(always)]
    fn read_both(&mut self) -> Flow<(D::Value, D::Value)> {
        let [first, second, _] = self.instruction.operands;
        Ok((self.read(first)?, self.read(second)?))
    }

    #[inline(always)]
    fn wrapping(&mut self, op: Op, a: D::Value, b: D::Value) -> D::Value {
        let full = self.d.binary(op, a, b);
        self.d.truncate(self.instruction.width, full)
    }

    #[inline(always)]
    pub(super) fn add(&mut self) -> Flow {
        let (a, b) = self.read_both()?;
        self.add_into_first(a, b)
    }

    pub(super) fn exchange_and_add(&mut self) -> Flow {
        let (a, b) = self.read_both()?;
        self.write(self.instruction.operands[1], a)?;
        self.add_into_first(a, b)
    }

    pub(super) fn compare_and_exchange(&mut self) -> Flow {
        let ((old, new), expected) = (self.read_both()?, self.read(self.accumulator())?);
        let difference = self.subtract(expected, old);
        let value = self.d.select(difference, old, new);
        self.write(self.accumulator(), old)?;
        self.write(self.instruction.operands[0], value)
    }

    #[inline(always)]
    fn add_into_first(&mut self, a: D::Value, b: D::Value) -> Flow {
        let sum = self.wrapping(Op::Add, a, b);
        let carry = self.d.less(sum, b);
        flags::record(self.d, Source::Sum, self.instruction.width, a, b);
        self.d.set(CARRY_FLAG, carry);
        self.write(self.instruction.operands[0], sum)
    }

    #[inline(always)]
    pub(super) fn compare_operands(&mut self) -> Flow<D::Value> {
        let (a, b) = self.read_both()?;
        Ok(self.subtract(a, b))
    }

    #[inline(always)]
    pub(super) fn subtract(&mut self, a: D::Value, b: D::Value) -> D::Value {
        let borrow = self.d.less(a, b);
        flags::record(self.d, Source::Difference, self.instruction.width, a, b);
        self.d.set(CARRY_FLAG, borrow);
        self.wrapping(Op::Sub, a, b)
    }

    /// INC and DEC.
    #[inline(always)]
    pub(super) fn count(&mut self, op: Op) -> Flow {
        let operand = self.instruction.operands[0];
        let (value, one) = (self.read(operand)?, self.d.constant(1));
        let source = if op == Op::Add { Source::Sum } else { Source::Difference };
        flags::record(self.d, source, self.instruction.width, value, one);
        let result = self.wrapping(op, value, one);
        self.write(operand, result)
    }

    #[inline(always)]
    pub(super) fn logic(&mut self, op: Op) -> Flow<D::Value> {
        let (a, b) = self.read_both()?;
        let result = self.d.binary(op, a, b);
        flags::record_logic(self.d, self.instruction.width, result);
        Ok(result)
    }

    #[inline(always)]
    pub(super) fn logic_into_first(&mut self, op: Op) -> Flow {
        let result = self.logic(op)?;
        self.write(self.instruction.operands[0], result)
    }

    /// ADC and SBB.
    #[inline(always)]
    pub(super) fn with_carry(&mut self, op: Op) -> Flow {
        let width = self.instruction.width;
        let (a, b) = self.read_both()?;
        let (partial, carry_in) = (self.wrapping(op, a, b), self.d.get(CARRY_FLAG));
        let result = self.wrapping(op, partial, carry_in);
        let d = &mut *self.d;
        let (first, second) = match op {
            Op::Add => (d.less(partial, b), d.less(result, carry_in)),
            _ => (d.less(a, b), d.less(partial, carry_in)),
        };
        let carry = d.or(first, second);

        let operands = d.xor(a, b);
        let carries = d.xor(operands, result);
        let carry_into_sign = d.shr(carries, width.bits() - 1);
        let overflow = d.xor(carry_into_sign, carry);
        let (overflow, auxiliary) = (d.shl(overflow, OVERFLOW), d.and(carries, 1 << AUXILIARY));
        let others = d.or(overflow, auxiliary);
        flags::record(d, Source::Result, width, result, others);
        d.set(CARRY_FLAG, carry);
        self.write(self.instruction.operands[0], result)
    }

    #[inline(always)]
    pub(super) fn multiply(&mut self, sign: Sign) -> Flow {
        let (low, high) = self.product(sign, self.accumulator(), self.instruction.operands[0])?;
        self.write(self.accumulator(), low)?;
        self.write(self.upper_accumulator(), high)
    }

    #[inline(always)]
    pub(super) fn multiply_into(&mut self) -> Flow {
        let [destination, a, b] = self.instruction.operands;
        let (low, _) = self.product(Sign::Signed, a, b)?;
        self.write(destination, low)
    }

    /// The two halves. The carry and overflow flags say whether the upper one matters.
    #[inline(always)]
    fn product(&mut self, sign: Sign, a: Operand, b: Operand) -> Flow<(D::Value, D::Value)> {
        let width = self.instruction.width;
        let (a, b) = (self.read_extended(sign, a)?, self.read_extended(sign, b)?);
        let full = self.d.op(Op::Mul, a, b);
        let low = self.d.truncate(width, full);
        let (high, overflow) = if width == Width::W32 {
            let (op, implied) = match sign {
                Sign::Unsigned => (Op::MulHigh, self.d.constant(0)),
                Sign::Signed => (Op::MulHighSigned, self.d.op(Op::ShrSigned, low, 31)),
            };
            let high = self.d.op(op, a, b);
            (high, self.d.not_equal(high, implied))
        } else {
            let shifted = self.d.shr(full, width.bits());
            (self.d.truncate(width, shifted), self.exceeds_width(sign, full))
        };
        flags::record_result(self.d, width, low, overflow);
        self.d.set(CARRY_FLAG, overflow);
        Ok((low, high))
    }

    #[inline(always)]
    pub(super) fn divide(&mut self, sign: Sign) -> Flow {
        let width = self.instruction.width;
        if width == Width::W32 {
            return self.divide_64_bits(sign);
        }
        let divisor = self.read_extended(sign, self.instruction.operands[0])?;
        let dividend = if width == Width::W8 {
            self.read_extended(sign, Operand::Word(AX))?
        } else {
            let upper = self.d.shl(DX, 16);
            self.d.or(upper, AX)
        };
        let ops = match sign {
            Sign::Unsigned => [Op::Div, Op::Rem],
            Sign::Signed => [Op::DivSigned, Op::RemSigned],
        };
        let [quotient, remainder] = ops.map(|op| self.d.binary(op, dividend, divisor));
        for impossible in [self.d.not(divisor), self.exceeds_width(sign, quotient)] {
            self.d.trap_if(impossible, Trap::Exception(exception::DIVIDE))?;
        }
        self.write_truncated(self.accumulator(), quotient)?;
        self.write_truncated(self.upper_accumulator(), remainder)
    }

    fn divide_64_bits(&mut self, sign: Sign) -> Flow {
        let divisor = self.read(self.instruction.operands[0])?;
        let [low, high] = [AX, DX].map(|half| self.register(Width::W32, half));
        let divide: Assist = match sign {
            Sign::Unsigned => |_, a, b| long_division::<u32>(a.bits.into(), (b.bits as u32).into()),
            Sign::Signed => {
                |_, a, b| long_division::<i32>((a.bits as i64).into(), (b.bits as i32).into())
            }
        };
        let [quotient, remainder] = self.d.assist(divide, [[low, high, high], [divisor; 3]])?;
        let impossible = self.d.equal(remainder, divisor);
        self.d.trap_if(impossible, Trap::Exception(exception::DIVIDE))?;
        self.write(Operand::Dword(AX), quotient)?;
        self.write(Operand::Dword(DX), remainder)
    }

    #[inline(always)]
    fn read_extended(&mut self, sign: Sign, operand: Operand) -> Flow<D::Value> {
        match sign {
            Sign::Unsigned => self.read(operand),
            Sign::Signed => self.read_signed(operand),
        }
    }

    #[inline(always)]
    fn exceeds_width(&mut self, sign: Sign, value: D::Value) -> D::Value {
        let width = self.instruction.width;
        let kept = match sign {
            Sign::Unsigned => self.d.truncate(width, value),
            Sign::Signed => self.d.sign_extend(width, value),
        };
        self.d.not_equal(kept, value)
    }

    /// AH, DX or EDX, by the instruction's width.
    #[inline(always)]
    fn upper_accumulator(&self) -> Operand {
        match self.instruction.width {
            Width::W8 => AH,
            Width::W16 => Operand::Word(DX),
            Width::W32 => Operand::Dword(DX),
        }
    }
}

/// The remainder above the quotient. With no quotient that is a `Q`, the remainder is the divisor.
fn long_division<Q: TryFrom<i128>>(dividend: i128, divisor: i128) -> u64 {
    let fitting = dividend.checked_div(divisor).filter(|&quotient| Q::try_from(quotient).is_ok());
    let (quotient, remainder) =
        fitting.map_or((0, divisor), |quotient| (quotient, dividend - quotient * divisor));
    u64::from(remainder as u32) << 32 | u64::from(quotient as u32)
}
