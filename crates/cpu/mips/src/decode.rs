use crate::{Field, Form, Operation};

/// An instruction with its fields taken apart and its target worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub operation: Operation,
    pub rs: u8,
    pub rt: u8,
    pub rd: u8,
    /// The constant, extended to 32 bits; a branch's target; a comparison's flag and predicate,
    /// in their places; or else bits 6 to 10.
    pub immediate: u32,
    /// The address after this instruction.
    pub next: u32,
}

impl Instruction {
    pub fn decode(pc: u32, word: u32) -> Instruction {
        let next = pc.wrapping_add(4);
        let (mut operation, fields) = Form::of(word)
            .map_or((Operation::Reserved, &[][..]), |form| (form.operation, form.fields));
        if fields.iter().any(|field| field.is_double() && field.extract(word) % 2 == 1) {
            operation = Operation::OddDouble;
        }
        let signed = word as i16 as u32;
        let immediate = match fields.last() {
            Some(Field::Signed | Field::Memory) => signed,
            Some(field @ (Field::Unsigned | Field::Code)) => field.extract(word),
            Some(Field::Branch) => next.wrapping_add(signed << 2),
            Some(Field::Jump) => next & 0xf000_0000 | Field::Jump.extract(word) << 2,
            _ if matches!(operation, Operation::CompareS | Operation::CompareD) => word & 0x707,
            _ => Field::Shift.extract(word),
        };
        let [rs, rt, rd] = [Field::Rs, Field::Rt, Field::Rd].map(|field| field.extract(word) as u8);
        Instruction { operation, rs, rt, rd, immediate, next }
    }

    /// The floating-point registers lie where `rd`, `rt` and the shift do.
    #[inline(always)]
    pub(crate) fn fs(&self) -> u8 {
        self.rd
    }

    #[inline(always)]
    pub(crate) fn ft(&self) -> u8 {
        self.rt
    }

    #[inline(always)]
    pub(crate) fn fd(&self) -> u8 {
        self.immediate as u8
    }
}
