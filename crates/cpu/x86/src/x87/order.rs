//! What an instruction says to the coprocessor, packed where other instructions keep an immediate.

use iced_x86::{MemorySize, Mnemonic, OpKind};

#[derive(Clone, Copy)]
pub(crate) struct Order(pub u32);

impl Order {
    pub fn of(iced: &iced_x86::Instruction) -> Order {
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
        let uses_memory = iced.op_kinds().any(|kind| kind == OpKind::Memory);
        let format = if uses_memory { iced.memory_size() } else { MemorySize::Unknown };
        let mnemonic = iced.mnemonic();
        let small = pops(mnemonic) << 6 | first << 3 | second;
        Order((family(mnemonic) as u32) << 19 | (format as u32) << 11 | small)
    }

    /// That of its family.
    #[inline(always)]
    pub(super) fn mnemonic(self) -> Mnemonic {
        Mnemonic::try_from(self.0 as usize >> 19).unwrap_or_default()
    }

    /// Of the memory operand, which takes the place of the second register. Else `Unknown`.
    #[inline(always)]
    pub(super) fn format(self) -> MemorySize {
        MemorySize::try_from(self.0 as usize >> 11 & 0xff).unwrap_or_default()
    }

    pub(super) fn is_store(self) -> bool {
        matches!(self.mnemonic(), Mnemonic::Fst | Mnemonic::Fisttp)
    }

    #[inline(always)]
    pub(super) fn pops(self) -> u32 {
        self.0 >> 6 & 3
    }

    #[inline(always)]
    pub(super) fn first(self) -> usize {
        self.0 as usize >> 3 & 7
    }

    #[inline(always)]
    pub(super) fn second(self) -> usize {
        self.0 as usize & 7
    }
}

/// Those that differ only in popping, or in the format of an operand, go by one name.
fn family(mnemonic: Mnemonic) -> Mnemonic {
    use Mnemonic::*;
    match mnemonic {
        Fild | Fbld => Fld,
        Fstp | Fstpnce | Fist | Fistp | Fbstp => Fst,
        Faddp | Fiadd => Fadd,
        Fsubp | Fisub => Fsub,
        Fsubrp | Fisubr => Fsubr,
        Fmulp | Fimul => Fmul,
        Fdivp | Fidiv => Fdiv,
        Fdivrp | Fidivr => Fdivr,
        Fcomp | Fcompp | Ficom | Ficomp => Fcom,
        Fucomp | Fucompp => Fucom,
        Fcomip => Fcomi,
        Fucomip => Fucomi,
        Ffreep => Ffree,
        other => other,
    }
}

fn pops(mnemonic: Mnemonic) -> u32 {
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
