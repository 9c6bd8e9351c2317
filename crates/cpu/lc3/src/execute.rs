//! What each instruction means.

use asmlab_machine::Width::W16;
use asmlab_machine::{Domain, Flow, Op, Operand, Register, Trap};

use crate::protection::refusal;
use crate::registers::{AFTER_TRAP, LAST_RESULT, MODEL, R7, R7_BEFORE_TRAP, SUPERVISOR};
use crate::system::{ACCESS_VIOLATION, ILLEGAL_INSTRUCTION, PRIVILEGE_VIOLATION};
use crate::{Instruction, Model};

const MOST_POSITIVE: u32 = 0x7FFF;

#[inline(always)]
pub fn execute<D: Domain>(d: &mut D, instruction: &Instruction) -> Flow {
    use Instruction as I;

    match *instruction {
        I::Add { to, a, b } => operate(d, Op::Add, to, a, b),
        I::AddImmediate { to, a, value } => operate(d, Op::Add, to, a, u32::from(value)),
        I::And { to, a, b } => operate(d, Op::And, to, a, b),
        I::AndImmediate { to, a, value } => operate(d, Op::And, to, a, u32::from(value)),
        I::Multiply { to, a, b } => operate_on_pennsim(d, Op::Mul, to, a, b)?,
        I::MultiplyImmediate { to, a, value } => {
            operate_on_pennsim(d, Op::Mul, to, a, u32::from(value))?;
        }
        I::Subtract { to, a, b } => operate_on_pennsim(d, Op::Sub, to, a, b)?,
        I::Not { to, a } => operate(d, Op::Xor, to, a, W16.mask()),

        I::LoadAddress { to, address } => {
            let keeps_codes = is_model(d, Model::ThirdEdition);
            let codes = d.select(keeps_codes, LAST_RESULT, u32::from(address));
            d.set(to, u32::from(address));
            d.put(LAST_RESULT, codes);
        }
        I::Load { to, address } => {
            let value = load(d, u32::from(address))?;
            set_result(d, to, value);
        }
        I::LoadIndirect { to, pointer } => {
            let address = load(d, u32::from(pointer))?;
            let value = load(d, address)?;
            set_result(d, to, value);
        }
        I::LoadOffset { to, base, offset } => {
            let address = offset_from(d, base, offset);
            let value = load(d, address)?;
            set_result(d, to, value);
        }
        I::Store { from, address } => store(d, u32::from(address), from)?,
        I::StoreIndirect { from, pointer } => {
            let address = load(d, u32::from(pointer))?;
            store(d, address, from)?;
        }
        I::StoreOffset { from, base, offset } => {
            let address = offset_from(d, base, offset);
            store(d, address, from)?;
        }

        I::Nothing => {}
        I::IfNegative { target } => branch(d, Op::Less, MOST_POSITIVE, LAST_RESULT, target),
        I::UnlessNegative { target } => branch(d, Op::Less, LAST_RESULT, MOST_POSITIVE + 1, target),
        I::IfZero { target } => branch(d, Op::Equal, LAST_RESULT, 0, target),
        I::UnlessZero { target } => branch(d, Op::NotEqual, LAST_RESULT, 0, target),
        // Taking one away wraps zero round, to beyond the negative numbers.
        I::IfPositive { target } => {
            let one_less = d.sub(LAST_RESULT, 1);
            branch(d, Op::Less, one_less, MOST_POSITIVE, target);
        }
        I::UnlessPositive { target } => {
            let one_less = d.sub(LAST_RESULT, 1);
            branch(d, Op::Less, MOST_POSITIVE - 1, one_less, target);
        }
        I::Branch { target } => d.jump(u32::from(target)),
        I::Jump { base } => jump(d, base)?,
        I::JumpToUser { base } => {
            require_pennsim(d)?;
            d.set(SUPERVISOR, 0);
            jump(d, base)?;
        }
        I::Call { target, next } => call(d, u32::from(target), next)?,
        I::CallRegister { base, next } => call(d, base, next)?,
        I::Trap { vector, next } => trap(d, vector, next)?,
        I::ReturnFromInterrupt => {
            let is_user = d.not(SUPERVISOR);
            d.trap_if(is_user, PRIVILEGE_VIOLATION)?;
            return Err(Trap::Native);
        }

        I::Service { number } => return Err(Trap::Service(number.into())),
        I::Illegal { .. } => return Err(ILLEGAL_INSTRUCTION),
    }
    Ok(())
}

#[inline(always)]
fn operate<D: Domain>(d: &mut D, op: Op, to: Register, a: Register, b: impl Operand<D>) {
    let wide = d.op(op, a, b);
    let result = d.truncate(W16, wide);
    set_result(d, to, result);
}

#[inline(always)]
fn operate_on_pennsim<D: Domain>(
    d: &mut D,
    op: Op,
    to: Register,
    a: Register,
    b: impl Operand<D>,
) -> Flow {
    require_pennsim(d)?;
    operate(d, op, to, a, b);
    Ok(())
}

#[inline(always)]
fn require_pennsim<D: Domain>(d: &mut D) -> Flow {
    let is_other = d.not_equal(MODEL, Model::PennSim as u32);
    d.trap_if(is_other, ILLEGAL_INSTRUCTION)
}

#[inline(always)]
fn is_model<D: Domain>(d: &mut D, model: Model) -> D::Value {
    d.equal(MODEL, model as u32)
}

/// Sets a register, and with it the condition codes.
#[inline(always)]
fn set_result<D: Domain>(d: &mut D, to: Register, result: impl Operand<D>) {
    let result = result.value(d);
    d.put(to, result);
    d.put(LAST_RESULT, result);
}

#[inline(always)]
fn offset_from<D: Domain>(d: &mut D, base: Register, offset: u16) -> D::Value {
    let wide = d.add(base, u32::from(offset));
    d.truncate(W16, wide)
}

#[inline(always)]
fn load<D: Domain>(d: &mut D, address: impl Operand<D>) -> Flow<D::Value> {
    let address = address.value(d);
    check_access(d, address)?;
    d.load(W16, address)
}

#[inline(always)]
fn store<D: Domain>(d: &mut D, address: impl Operand<D>, from: Register) -> Flow {
    let (address, value) = (address.value(d), d.get(from));
    check_access(d, address)?;
    d.store(W16, address, value)
}

#[inline(always)]
fn check_access<D: Domain>(d: &mut D, address: D::Value) -> Flow {
    refusal(d, address).map_or(Ok(()), |is_refused| d.trap_if(is_refused, ACCESS_VIOLATION))
}

#[inline(always)]
fn branch<D: Domain>(d: &mut D, test: Op, a: impl Operand<D>, b: impl Operand<D>, target: u16) {
    let taken = d.op(test, a, b);
    d.branch(taken, u32::from(target));
}

/// The fetch that follows is checked here, so that other instructions need not check theirs.
#[inline(always)]
fn jump<D: Domain>(d: &mut D, target: impl Operand<D>) -> Flow {
    let target = target.value(d);
    d.jump(target);
    check_access(d, target)
}

/// The target is read first, so that `JSRR R7` goes to the old R7.
#[inline(always)]
fn call<D: Domain>(d: &mut D, target: impl Operand<D>, next: u16) -> Flow {
    let target = target.value(d);
    d.set(R7, u32::from(next));
    jump(d, target)
}

#[inline(always)]
fn trap<D: Domain>(d: &mut D, vector: u8, next: u16) -> Flow {
    d.set(AFTER_TRAP, u32::from(next));
    let uses_stack = is_model(d, Model::ThirdEdition);
    d.trap_if(uses_stack, Trap::Native)?;
    let entry = d.constant(vector.into());
    let routine = d.load(W16, entry)?;
    // PennSim's trap routines end with a plain RET, so it stays in supervisor mode afterwards.
    let is_pennsim = is_model(d, Model::PennSim);
    if d.known(is_pennsim) != Some(0) {
        let is_supervisor = d.or(is_pennsim, SUPERVISOR);
        d.put(SUPERVISOR, is_supervisor);
    }
    d.set(R7_BEFORE_TRAP, R7);
    d.set(R7, u32::from(next));
    d.jump(routine);
    Ok(())
}
