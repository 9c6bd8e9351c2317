//! Each mnemonic's forms: the operands that it takes, and iced's code for each.
//!
//! iced can list these itself, but takes milliseconds to build that list for every x86 ever made.

use iced_x86::Code::{self, *};
use iced_x86::Register;

use super::Slot::{self, *};
use super::StringOperand::{self, Accumulator, Destination, Port, Source};

type Shapes = &'static [&'static [Slot]];

#[derive(Clone, Copy, Debug)]
pub enum Mnemonic {
    /// Shapes and codes go in pairs, the shortest encoding first.
    Plain(Shapes, &'static [Code]),
    /// The same, for two operands that may come in either order.
    Commutative(Shapes, &'static [Code]),
    /// Codes for bytes, words and doublewords, and the size that the mnemonic names, if any.
    String(&'static [Code; 3], [StringOperand; 2], Option<u32>),
    Translate,
    Jump,
    Call,
    /// Has a short form, which is given, and on the 386 a near one.
    Conditional(Code),
    /// Has a short form only.
    Loop(Code),
    Prefix(u8),
}

const AL: Slot = Exactly(Register::AL);
const AX: Slot = Exactly(Register::AX);
const EAX: Slot = Exactly(Register::EAX);
const CL: Slot = Exactly(Register::CL);
const DX: Slot = Exactly(Register::DX);
const ST0: Slot = Exactly(Register::ST0);
const TOP: Slot = Implied(Register::ST0);
const SECOND: Slot = Implied(Register::ST1);

const NONE: Shapes = &[&[]];

#[rustfmt::skip]
mod shapes {
    use super::*;

    pub const ARITHMETIC: Shapes = &[
        &[Reg(1), RegMem(1)], &[Reg(2), RegMem(2)], &[Reg(4), RegMem(4)],
        &[RegMem(1), Reg(1)], &[RegMem(2), Reg(2)], &[RegMem(4), Reg(4)],
        &[AL, Imm(1)], &[RegMem(1), Imm(1)],
        &[RegMem(2), Extended(2)], &[AX, Imm(2)], &[RegMem(2), Imm(2)],
        &[RegMem(4), Extended(4)], &[EAX, Imm(4)], &[RegMem(4), Imm(4)],
    ];
    pub const MOVE: Shapes = &[
        &[AL, Direct(1)], &[AX, Direct(2)], &[EAX, Direct(4)],
        &[Direct(1), AL], &[Direct(2), AX], &[Direct(4), EAX],
        &[Reg(1), RegMem(1)], &[Reg(2), RegMem(2)], &[Reg(4), RegMem(4)],
        &[RegMem(1), Reg(1)], &[RegMem(2), Reg(2)], &[RegMem(4), Reg(4)],
        &[Reg(1), Imm(1)], &[Reg(2), Imm(2)], &[Reg(4), Imm(4)],
        &[RegMem(1), Imm(1)], &[RegMem(2), Imm(2)], &[RegMem(4), Imm(4)],
        &[Loadable, RegMem(2)], &[RegMem(2), Segment], &[Loadable, Reg(4)], &[Reg(4), Segment],
    ];
    pub const TEST: Shapes = &[
        &[RegMem(1), Reg(1)], &[RegMem(2), Reg(2)], &[RegMem(4), Reg(4)],
        &[AL, Imm(1)], &[AX, Imm(2)], &[EAX, Imm(4)],
        &[RegMem(1), Imm(1)], &[RegMem(2), Imm(2)], &[RegMem(4), Imm(4)],
    ];
    pub const EXCHANGE: Shapes = &[
        &[Reg(2), AX], &[Reg(4), EAX], &[RegMem(1), Reg(1)],
        &[RegMem(2), Reg(2)], &[RegMem(4), Reg(4)],
    ];
    pub const EXCHANGE_WITH: Shapes =
        &[&[RegMem(1), Reg(1)], &[RegMem(2), Reg(2)], &[RegMem(4), Reg(4)]];
    pub const SHIFT: Shapes = &[
        &[RegMem(1), One], &[RegMem(2), One], &[RegMem(4), One],
        &[RegMem(1), CL], &[RegMem(2), CL], &[RegMem(4), CL],
        &[RegMem(1), Imm(1)], &[RegMem(2), Imm(1)], &[RegMem(4), Imm(1)],
    ];
    pub const DOUBLE_SHIFT: Shapes = &[
        &[RegMem(2), Reg(2), Imm(1)], &[RegMem(4), Reg(4), Imm(1)],
        &[RegMem(2), Reg(2), CL], &[RegMem(4), Reg(4), CL],
    ];
    pub const UNARY: Shapes = &[&[RegMem(1)], &[RegMem(2)], &[RegMem(4)]];
    pub const STEP: Shapes = &[&[Reg(2)], &[Reg(4)], &[RegMem(1)], &[RegMem(2)], &[RegMem(4)]];
    pub const SIGNED_MULTIPLY: Shapes = &[
        &[RegMem(1)], &[RegMem(2)], &[RegMem(4)], &[Reg(2), RegMem(2)], &[Reg(4), RegMem(4)],
        &[Reg(2), RegMem(2), Extended(2)], &[Reg(2), RegMem(2), Imm(2)],
        &[Reg(4), RegMem(4), Extended(4)], &[Reg(4), RegMem(4), Imm(4)],
        &[Reg(2), Again, Extended(2)], &[Reg(2), Again, Imm(2)],
        &[Reg(4), Again, Extended(4)], &[Reg(4), Again, Imm(4)],
    ];
    /// `pop` has the first nine.
    pub const STACK: Shapes = &[
        &[Reg(2)], &[Reg(4)], &[RegMem(2)], &[RegMem(4)],
        &[Exactly(Register::ES)], &[Exactly(Register::SS)], &[Exactly(Register::DS)],
        &[Exactly(Register::FS)], &[Exactly(Register::GS)], &[Exactly(Register::CS)],
        &[Extended(2)], &[Imm(2)], &[Extended(4)], &[Imm(4)],
    ];
    pub const ADDRESS: Shapes = &[&[Reg(2), Address], &[Reg(4), Address]];
    pub const WIDEN: Shapes = &[&[Reg(2), RegMem(1)], &[Reg(4), RegMem(1)], &[Reg(4), RegMem(2)]];
    pub const SCAN: Shapes = &[&[Reg(2), RegMem(2)], &[Reg(4), RegMem(4)]];
    pub const BIT: Shapes = &[
        &[RegMem(2), Reg(2)], &[RegMem(4), Reg(4)],
        &[RegMem(2), Imm(1)], &[RegMem(4), Imm(1)],
    ];
    pub const IN: Shapes = &[
        &[AL, DX], &[AX, DX], &[EAX, DX],
        &[AL, Imm(1)], &[AX, Imm(1)], &[EAX, Imm(1)],
    ];
    pub const OUT: Shapes = &[
        &[DX, AL], &[DX, AX], &[DX, EAX],
        &[Imm(1), AL], &[Imm(1), AX], &[Imm(1), EAX],
    ];
    pub const RETURN: Shapes = &[&[], &[Imm(2)]];
    pub const INDIRECT: Shapes = &[&[RegMem(2)], &[Mem(4)], &[Reg(4)], &[Mem(6)]];

    pub const REAL_ARITHMETIC: Shapes = &[
        &[Mem(4)], &[Mem(8)], &[ST0, Stack],
        &[TOP, Stack], &[Stack, ST0], &[SECOND, TOP],
    ];
    pub const REAL_AND_POP: Shapes = &[&[Stack, ST0], &[Stack, TOP], &[SECOND, TOP]];
    /// Those that take no memory have the first three.
    pub const REAL_COMPARE: Shapes =
        &[&[TOP, Stack], &[TOP, SECOND], &[ST0, Stack], &[Mem(4)], &[Mem(8)]];
    pub const REAL_MOVE: Shapes = &[&[Stack], &[Mem(4)], &[Mem(8)], &[Mem(10)]];
    pub const INTEGER: Shapes = &[&[Mem(2)], &[Mem(4)], &[Mem(8)]];
}
use shapes::*;

pub const INDIRECT_JUMP: Mnemonic =
    Mnemonic::Plain(INDIRECT, &[Jmp_rm16, Jmp_m1616, Jmp_rm32, Jmp_m1632]);
pub const INDIRECT_CALL: Mnemonic =
    Mnemonic::Plain(INDIRECT, &[Call_rm16, Call_m1616, Call_rm32, Call_m1632]);

/// A condition's spellings, its jump, its `set` and its `cmov`.
type Condition = (&'static [&'static str], Code, &'static [Code], &'static [Code]);

#[rustfmt::skip]
const CONDITIONS: [Condition; 16] = [
    (&["o"], Jo_rel8_16, &[Seto_rm8], &[Cmovo_r16_rm16, Cmovo_r32_rm32]),
    (&["no"], Jno_rel8_16, &[Setno_rm8], &[Cmovno_r16_rm16, Cmovno_r32_rm32]),
    (&["b", "c", "nae"], Jb_rel8_16, &[Setb_rm8], &[Cmovb_r16_rm16, Cmovb_r32_rm32]),
    (&["ae", "nb", "nc"], Jae_rel8_16, &[Setae_rm8], &[Cmovae_r16_rm16, Cmovae_r32_rm32]),
    (&["e", "z"], Je_rel8_16, &[Sete_rm8], &[Cmove_r16_rm16, Cmove_r32_rm32]),
    (&["ne", "nz"], Jne_rel8_16, &[Setne_rm8], &[Cmovne_r16_rm16, Cmovne_r32_rm32]),
    (&["be", "na"], Jbe_rel8_16, &[Setbe_rm8], &[Cmovbe_r16_rm16, Cmovbe_r32_rm32]),
    (&["a", "nbe"], Ja_rel8_16, &[Seta_rm8], &[Cmova_r16_rm16, Cmova_r32_rm32]),
    (&["s"], Js_rel8_16, &[Sets_rm8], &[Cmovs_r16_rm16, Cmovs_r32_rm32]),
    (&["ns"], Jns_rel8_16, &[Setns_rm8], &[Cmovns_r16_rm16, Cmovns_r32_rm32]),
    (&["p", "pe"], Jp_rel8_16, &[Setp_rm8], &[Cmovp_r16_rm16, Cmovp_r32_rm32]),
    (&["np", "po"], Jnp_rel8_16, &[Setnp_rm8], &[Cmovnp_r16_rm16, Cmovnp_r32_rm32]),
    (&["l", "nge"], Jl_rel8_16, &[Setl_rm8], &[Cmovl_r16_rm16, Cmovl_r32_rm32]),
    (&["ge", "nl"], Jge_rel8_16, &[Setge_rm8], &[Cmovge_r16_rm16, Cmovge_r32_rm32]),
    (&["le", "ng"], Jle_rel8_16, &[Setle_rm8], &[Cmovle_r16_rm16, Cmovle_r32_rm32]),
    (&["g", "nle"], Jg_rel8_16, &[Setg_rm8], &[Cmovg_r16_rm16, Cmovg_r32_rm32]),
];

#[rustfmt::skip]
const STRINGS: [(&str, &[Code; 3], [StringOperand; 2]); 7] = [
    ("movs", &[Movsb_m8_m8, Movsw_m16_m16, Movsd_m32_m32], [Destination, Source]),
    ("cmps", &[Cmpsb_m8_m8, Cmpsw_m16_m16, Cmpsd_m32_m32], [Source, Destination]),
    ("stos", &[Stosb_m8_AL, Stosw_m16_AX, Stosd_m32_EAX], [Destination, Accumulator]),
    ("lods", &[Lodsb_AL_m8, Lodsw_AX_m16, Lodsd_EAX_m32], [Accumulator, Source]),
    ("scas", &[Scasb_AL_m8, Scasw_AX_m16, Scasd_EAX_m32], [Accumulator, Destination]),
    ("ins", &[Insb_m8_DX, Insw_m16_DX, Insd_m32_DX], [Destination, Port]),
    ("outs", &[Outsb_DX_m8, Outsw_DX_m16, Outsd_DX_m32], [Port, Source]),
];

/// Makes both the look-up and the list of names from one table.
macro_rules! mnemonics {
    ($($($name:literal)|+ => $mnemonic:expr,)*) => {
        const NAMES: &[&str] = &[$($($name,)+)*];

        fn listed(name: &str) -> Option<Mnemonic> {
            use Mnemonic::*;
            match name {
                $($($name)|+ => Some(const { $mnemonic }),)*
                _ => None,
            }
        }
    };
}

impl Mnemonic {
    /// `name` is in lower case.
    pub fn named(name: &str) -> Option<Mnemonic> {
        let condition = |prefix| {
            let suffix = name.strip_prefix(prefix)?;
            CONDITIONS.iter().find(|(spellings, ..)| spellings.contains(&suffix))
        };
        let string = |&(stem, codes, operands)| {
            let size = match name.strip_prefix::<&str>(stem)? {
                "" => None,
                "b" => Some(1),
                "w" => Some(2),
                "d" => Some(4),
                _ => return None,
            };
            Some(Mnemonic::String(codes, operands, size))
        };
        listed(name)
            .or_else(|| condition("j").map(|(_, jump, ..)| Mnemonic::Conditional(*jump)))
            .or_else(|| condition("set").map(|(.., set, _)| Mnemonic::Plain(&[&[RegMem(1)]], set)))
            .or_else(|| condition("cmov").map(|(.., cmov)| Mnemonic::Plain(SCAN, cmov)))
            .or_else(|| STRINGS.iter().find_map(string))
    }

    /// For suggesting.
    pub fn names() -> impl Iterator<Item = String> {
        let spellings = CONDITIONS.iter().flat_map(|(spellings, ..)| spellings.iter());
        let strings =
            STRINGS.iter().flat_map(|(stem, ..)| [format!("{stem}b"), format!("{stem}w")]);
        let jumps = spellings.map(|condition| format!("j{condition}"));
        NAMES.iter().map(|name| name.to_string()).chain(jumps).chain(strings)
    }

    /// Its second operand counts bits, and so says nothing about the size of its first.
    pub fn takes_count(self) -> bool {
        matches!(self, Mnemonic::Plain(shapes, _) if shapes == SHIFT || shapes == BIT)
    }

    pub fn is_branch(self) -> bool {
        use Mnemonic::{Call, Conditional, Jump, Loop};
        matches!(self, Jump | Call | Conditional(_) | Loop(_))
    }
}

mnemonics! {
    "mov" => Plain(MOVE, &[
        Mov_AL_moffs8, Mov_AX_moffs16, Mov_EAX_moffs32, Mov_moffs8_AL, Mov_moffs16_AX,
        Mov_moffs32_EAX, Mov_r8_rm8, Mov_r16_rm16, Mov_r32_rm32, Mov_rm8_r8, Mov_rm16_r16,
        Mov_rm32_r32, Mov_r8_imm8, Mov_r16_imm16, Mov_r32_imm32, Mov_rm8_imm8, Mov_rm16_imm16,
        Mov_rm32_imm32, Mov_Sreg_rm16, Mov_rm16_Sreg, Mov_Sreg_r32m16, Mov_r32m16_Sreg,
    ]),
    "add" => Plain(ARITHMETIC, &[
        Add_r8_rm8, Add_r16_rm16, Add_r32_rm32, Add_rm8_r8, Add_rm16_r16, Add_rm32_r32, Add_AL_imm8,
        Add_rm8_imm8, Add_rm16_imm8, Add_AX_imm16, Add_rm16_imm16, Add_rm32_imm8, Add_EAX_imm32,
        Add_rm32_imm32,
    ]),
    "adc" => Plain(ARITHMETIC, &[
        Adc_r8_rm8, Adc_r16_rm16, Adc_r32_rm32, Adc_rm8_r8, Adc_rm16_r16, Adc_rm32_r32, Adc_AL_imm8,
        Adc_rm8_imm8, Adc_rm16_imm8, Adc_AX_imm16, Adc_rm16_imm16, Adc_rm32_imm8, Adc_EAX_imm32,
        Adc_rm32_imm32,
    ]),
    "sub" => Plain(ARITHMETIC, &[
        Sub_r8_rm8, Sub_r16_rm16, Sub_r32_rm32, Sub_rm8_r8, Sub_rm16_r16, Sub_rm32_r32, Sub_AL_imm8,
        Sub_rm8_imm8, Sub_rm16_imm8, Sub_AX_imm16, Sub_rm16_imm16, Sub_rm32_imm8, Sub_EAX_imm32,
        Sub_rm32_imm32,
    ]),
    "sbb" => Plain(ARITHMETIC, &[
        Sbb_r8_rm8, Sbb_r16_rm16, Sbb_r32_rm32, Sbb_rm8_r8, Sbb_rm16_r16, Sbb_rm32_r32, Sbb_AL_imm8,
        Sbb_rm8_imm8, Sbb_rm16_imm8, Sbb_AX_imm16, Sbb_rm16_imm16, Sbb_rm32_imm8, Sbb_EAX_imm32,
        Sbb_rm32_imm32,
    ]),
    "and" => Plain(ARITHMETIC, &[
        And_r8_rm8, And_r16_rm16, And_r32_rm32, And_rm8_r8, And_rm16_r16, And_rm32_r32, And_AL_imm8,
        And_rm8_imm8, And_rm16_imm8, And_AX_imm16, And_rm16_imm16, And_rm32_imm8, And_EAX_imm32,
        And_rm32_imm32,
    ]),
    "or" => Plain(ARITHMETIC, &[
        Or_r8_rm8, Or_r16_rm16, Or_r32_rm32, Or_rm8_r8, Or_rm16_r16, Or_rm32_r32, Or_AL_imm8,
        Or_rm8_imm8, Or_rm16_imm8, Or_AX_imm16, Or_rm16_imm16, Or_rm32_imm8, Or_EAX_imm32,
        Or_rm32_imm32,
    ]),
    "xor" => Plain(ARITHMETIC, &[
        Xor_r8_rm8, Xor_r16_rm16, Xor_r32_rm32, Xor_rm8_r8, Xor_rm16_r16, Xor_rm32_r32, Xor_AL_imm8,
        Xor_rm8_imm8, Xor_rm16_imm8, Xor_AX_imm16, Xor_rm16_imm16, Xor_rm32_imm8, Xor_EAX_imm32,
        Xor_rm32_imm32,
    ]),
    "cmp" => Plain(ARITHMETIC, &[
        Cmp_r8_rm8, Cmp_r16_rm16, Cmp_r32_rm32, Cmp_rm8_r8, Cmp_rm16_r16, Cmp_rm32_r32, Cmp_AL_imm8,
        Cmp_rm8_imm8, Cmp_rm16_imm8, Cmp_AX_imm16, Cmp_rm16_imm16, Cmp_rm32_imm8, Cmp_EAX_imm32,
        Cmp_rm32_imm32,
    ]),
    "test" => Commutative(TEST, &[
        Test_rm8_r8, Test_rm16_r16, Test_rm32_r32, Test_AL_imm8, Test_AX_imm16, Test_EAX_imm32,
        Test_rm8_imm8, Test_rm16_imm16, Test_rm32_imm32,
    ]),
    "xchg" => Commutative(EXCHANGE, &[
        Xchg_r16_AX, Xchg_r32_EAX, Xchg_rm8_r8, Xchg_rm16_r16, Xchg_rm32_r32,
    ]),
    "shl" | "sal" => Plain(SHIFT, &[
        Shl_rm8_1, Shl_rm16_1, Shl_rm32_1, Shl_rm8_CL, Shl_rm16_CL, Shl_rm32_CL, Shl_rm8_imm8,
        Shl_rm16_imm8, Shl_rm32_imm8,
    ]),
    "shr" => Plain(SHIFT, &[
        Shr_rm8_1, Shr_rm16_1, Shr_rm32_1, Shr_rm8_CL, Shr_rm16_CL, Shr_rm32_CL, Shr_rm8_imm8,
        Shr_rm16_imm8, Shr_rm32_imm8,
    ]),
    "sar" => Plain(SHIFT, &[
        Sar_rm8_1, Sar_rm16_1, Sar_rm32_1, Sar_rm8_CL, Sar_rm16_CL, Sar_rm32_CL, Sar_rm8_imm8,
        Sar_rm16_imm8, Sar_rm32_imm8,
    ]),
    "rol" => Plain(SHIFT, &[
        Rol_rm8_1, Rol_rm16_1, Rol_rm32_1, Rol_rm8_CL, Rol_rm16_CL, Rol_rm32_CL, Rol_rm8_imm8,
        Rol_rm16_imm8, Rol_rm32_imm8,
    ]),
    "ror" => Plain(SHIFT, &[
        Ror_rm8_1, Ror_rm16_1, Ror_rm32_1, Ror_rm8_CL, Ror_rm16_CL, Ror_rm32_CL, Ror_rm8_imm8,
        Ror_rm16_imm8, Ror_rm32_imm8,
    ]),
    "rcl" => Plain(SHIFT, &[
        Rcl_rm8_1, Rcl_rm16_1, Rcl_rm32_1, Rcl_rm8_CL, Rcl_rm16_CL, Rcl_rm32_CL, Rcl_rm8_imm8,
        Rcl_rm16_imm8, Rcl_rm32_imm8,
    ]),
    "rcr" => Plain(SHIFT, &[
        Rcr_rm8_1, Rcr_rm16_1, Rcr_rm32_1, Rcr_rm8_CL, Rcr_rm16_CL, Rcr_rm32_CL, Rcr_rm8_imm8,
        Rcr_rm16_imm8, Rcr_rm32_imm8,
    ]),
    "shld" => Plain(DOUBLE_SHIFT, &[
        Shld_rm16_r16_imm8, Shld_rm32_r32_imm8, Shld_rm16_r16_CL, Shld_rm32_r32_CL,
    ]),
    "shrd" => Plain(DOUBLE_SHIFT, &[
        Shrd_rm16_r16_imm8, Shrd_rm32_r32_imm8, Shrd_rm16_r16_CL, Shrd_rm32_r32_CL,
    ]),
    "not" => Plain(UNARY, &[Not_rm8, Not_rm16, Not_rm32]),
    "neg" => Plain(UNARY, &[Neg_rm8, Neg_rm16, Neg_rm32]),
    "mul" => Plain(UNARY, &[Mul_rm8, Mul_rm16, Mul_rm32]),
    "div" => Plain(UNARY, &[Div_rm8, Div_rm16, Div_rm32]),
    "idiv" => Plain(UNARY, &[Idiv_rm8, Idiv_rm16, Idiv_rm32]),
    "inc" => Plain(STEP, &[Inc_r16, Inc_r32, Inc_rm8, Inc_rm16, Inc_rm32]),
    "dec" => Plain(STEP, &[Dec_r16, Dec_r32, Dec_rm8, Dec_rm16, Dec_rm32]),
    "imul" => Plain(SIGNED_MULTIPLY, &[
        Imul_rm8, Imul_rm16, Imul_rm32, Imul_r16_rm16, Imul_r32_rm32, Imul_r16_rm16_imm8,
        Imul_r16_rm16_imm16, Imul_r32_rm32_imm8, Imul_r32_rm32_imm32, Imul_r16_rm16_imm8,
        Imul_r16_rm16_imm16, Imul_r32_rm32_imm8, Imul_r32_rm32_imm32,
    ]),
    "push" => Plain(STACK, &[
        Push_r16, Push_r32, Push_rm16, Push_rm32, Pushw_ES, Pushw_SS, Pushw_DS, Pushw_FS, Pushw_GS,
        Pushw_CS, Pushw_imm8, Push_imm16, Pushd_imm8, Pushd_imm32,
    ]),
    "pop" => Plain(STACK, &[
        Pop_r16, Pop_r32, Pop_rm16, Pop_rm32, Popw_ES, Popw_SS, Popw_DS, Popw_FS, Popw_GS,
    ]),
    "pushw" => Plain(&[&[Extended(2)], &[Imm(2)]], &[Pushw_imm8, Push_imm16]),
    "pushd" => Plain(&[&[Extended(4)], &[Imm(4)]], &[Pushd_imm8, Pushd_imm32]),
    "lea" => Plain(ADDRESS, &[Lea_r16_m, Lea_r32_m]),
    "lds" => Plain(ADDRESS, &[Lds_r16_m1616, Lds_r32_m1632]),
    "les" => Plain(ADDRESS, &[Les_r16_m1616, Les_r32_m1632]),
    "lss" => Plain(ADDRESS, &[Lss_r16_m1616, Lss_r32_m1632]),
    "lfs" => Plain(ADDRESS, &[Lfs_r16_m1616, Lfs_r32_m1632]),
    "lgs" => Plain(ADDRESS, &[Lgs_r16_m1616, Lgs_r32_m1632]),
    "bound" => Plain(ADDRESS, &[Bound_r16_m1616, Bound_r32_m3232]),
    "movzx" => Plain(WIDEN, &[Movzx_r16_rm8, Movzx_r32_rm8, Movzx_r32_rm16]),
    "movsx" => Plain(WIDEN, &[Movsx_r16_rm8, Movsx_r32_rm8, Movsx_r32_rm16]),
    "bsf" => Plain(SCAN, &[Bsf_r16_rm16, Bsf_r32_rm32]),
    "bsr" => Plain(SCAN, &[Bsr_r16_rm16, Bsr_r32_rm32]),
    "bt" => Plain(BIT, &[Bt_rm16_r16, Bt_rm32_r32, Bt_rm16_imm8, Bt_rm32_imm8]),
    "bts" => Plain(BIT, &[Bts_rm16_r16, Bts_rm32_r32, Bts_rm16_imm8, Bts_rm32_imm8]),
    "btr" => Plain(BIT, &[Btr_rm16_r16, Btr_rm32_r32, Btr_rm16_imm8, Btr_rm32_imm8]),
    "btc" => Plain(BIT, &[Btc_rm16_r16, Btc_rm32_r32, Btc_rm16_imm8, Btc_rm32_imm8]),
    "xadd" => Plain(EXCHANGE_WITH, &[Xadd_rm8_r8, Xadd_rm16_r16, Xadd_rm32_r32]),
    "cmpxchg" => Plain(EXCHANGE_WITH, &[Cmpxchg_rm8_r8, Cmpxchg_rm16_r16, Cmpxchg_rm32_r32]),
    "bswap" => Plain(&[&[Reg(4)]], &[Bswap_r32]),
    "in" => Plain(IN, &[In_AL_DX, In_AX_DX, In_EAX_DX, In_AL_imm8, In_AX_imm8, In_EAX_imm8]),
    "out" => Plain(OUT, &[
        Out_DX_AL, Out_DX_AX, Out_DX_EAX, Out_imm8_AL, Out_imm8_AX, Out_imm8_EAX,
    ]),
    "ret" | "retn" => Plain(RETURN, &[Retnw, Retnw_imm16]),
    "retd" => Plain(RETURN, &[Retnd, Retnd_imm16]),
    "retfd" => Plain(RETURN, &[Retfd, Retfd_imm16]),
    "retf" => Plain(RETURN, &[Retfw, Retfw_imm16]),
    "int" => Plain(&[&[Imm(1)]], &[Int_imm8]),
    "enter" => Plain(&[&[Imm(2), Imm(1)]], &[Enterw_imm16_imm8]),
    "aam" => Plain(&[&[Ten], &[Imm(1)]], &[Aam_imm8, Aam_imm8]),
    "aad" => Plain(&[&[Ten], &[Imm(1)]], &[Aad_imm8, Aad_imm8]),
    "lar" => Plain(SCAN, &[Lar_r16_rm16, Lar_r32_r32m16]),
    "lsl" => Plain(SCAN, &[Lsl_r16_rm16, Lsl_r32_r32m16]),
    "arpl" => Plain(&[&[RegMem(2), Reg(2)]], &[Arpl_rm16_r16]),
    "rdtsc" => Plain(NONE, &[Rdtsc]),
    "cpuid" => Plain(NONE, &[Cpuid]),
    "smsw" => Plain(&[&[RegMem(2)]], &[Smsw_rm16]),
    "lmsw" => Plain(&[&[RegMem(2)]], &[Lmsw_rm16]),
    "sgdt" => Plain(&[&[Address]], &[Sgdt_m1632_16]),
    "sidt" => Plain(&[&[Address]], &[Sidt_m1632_16]),
    "lgdt" => Plain(&[&[Address]], &[Lgdt_m1632_16]),
    "lidt" => Plain(&[&[Address]], &[Lidt_m1632_16]),
    "aaa" => Plain(NONE, &[Aaa]),
    "aas" => Plain(NONE, &[Aas]),
    "daa" => Plain(NONE, &[Daa]),
    "das" => Plain(NONE, &[Das]),
    "cbw" => Plain(NONE, &[Cbw]),
    "cwd" => Plain(NONE, &[Cwd]),
    "cwde" => Plain(NONE, &[Cwde]),
    "cdq" => Plain(NONE, &[Cdq]),
    "clc" => Plain(NONE, &[Clc]),
    "stc" => Plain(NONE, &[Stc]),
    "cmc" => Plain(NONE, &[Cmc]),
    "cld" => Plain(NONE, &[Cld]),
    "std" => Plain(NONE, &[Std]),
    "cli" => Plain(NONE, &[Cli]),
    "sti" => Plain(NONE, &[Sti]),
    "lahf" => Plain(NONE, &[Lahf]),
    "sahf" => Plain(NONE, &[Sahf]),
    "hlt" => Plain(NONE, &[Hlt]),
    "int3" => Plain(NONE, &[Int3]),
    "into" => Plain(NONE, &[Into]),
    "iretd" => Plain(NONE, &[Iretd]),
    "pushad" => Plain(NONE, &[Pushad]),
    "popad" => Plain(NONE, &[Popad]),
    "pushfd" => Plain(NONE, &[Pushfd]),
    "popfd" => Plain(NONE, &[Popfd]),
    "salc" => Plain(NONE, &[Salc]),
    "clts" => Plain(NONE, &[Clts]),
    "wait" | "fwait" => Plain(NONE, &[Wait]),
    "nop" => Plain(NONE, &[Nopw]),
    "leave" => Plain(NONE, &[Leavew]),
    "iret" | "iretw" => Plain(NONE, &[Iretw]),
    "pusha" | "pushaw" => Plain(NONE, &[Pushaw]),
    "popa" | "popaw" => Plain(NONE, &[Popaw]),
    "pushf" | "pushfw" => Plain(NONE, &[Pushfw]),
    "popf" | "popfw" => Plain(NONE, &[Popfw]),
    "xlat" | "xlatb" => Translate,
    "jmp" => Jump,
    "call" => Call,
    "loop" | "loopw" => Loop(Loop_rel8_16_CX),
    "loopd" => Loop(Loop_rel8_16_ECX),
    "loope" | "loopz" | "loopew" | "loopzw" => Loop(Loope_rel8_16_CX),
    "loopne" | "loopnz" | "loopnew" | "loopnzw" => Loop(Loopne_rel8_16_CX),
    "jcxz" => Loop(Jcxz_rel8_16),
    "jecxz" => Loop(Jecxz_rel8_16),
    "rep" | "repe" | "repz" => Prefix(0xf3),
    "repne" | "repnz" => Prefix(0xf2),
    "lock" => Prefix(0xf0),
    "o32" => Prefix(0x66),
    "a32" => Prefix(0x67),

    "fadd" => Plain(REAL_ARITHMETIC, &[
        Fadd_m32fp, Fadd_m64fp, Fadd_st0_sti, Fadd_st0_sti, Fadd_sti_st0, Faddp_sti_st0,
    ]),
    "faddp" => Plain(REAL_AND_POP, &[Faddp_sti_st0, Faddp_sti_st0, Faddp_sti_st0]),
    "fiadd" => Plain(INTEGER, &[Fiadd_m16int, Fiadd_m32int]),
    "fmul" => Plain(REAL_ARITHMETIC, &[
        Fmul_m32fp, Fmul_m64fp, Fmul_st0_sti, Fmul_st0_sti, Fmul_sti_st0, Fmulp_sti_st0,
    ]),
    "fmulp" => Plain(REAL_AND_POP, &[Fmulp_sti_st0, Fmulp_sti_st0, Fmulp_sti_st0]),
    "fimul" => Plain(INTEGER, &[Fimul_m16int, Fimul_m32int]),
    "fsub" => Plain(REAL_ARITHMETIC, &[
        Fsub_m32fp, Fsub_m64fp, Fsub_st0_sti, Fsub_st0_sti, Fsub_sti_st0, Fsubp_sti_st0,
    ]),
    "fsubp" => Plain(REAL_AND_POP, &[Fsubp_sti_st0, Fsubp_sti_st0, Fsubp_sti_st0]),
    "fisub" => Plain(INTEGER, &[Fisub_m16int, Fisub_m32int]),
    "fsubr" => Plain(REAL_ARITHMETIC, &[
        Fsubr_m32fp, Fsubr_m64fp, Fsubr_st0_sti, Fsubr_st0_sti, Fsubr_sti_st0, Fsubrp_sti_st0,
    ]),
    "fsubrp" => Plain(REAL_AND_POP, &[Fsubrp_sti_st0, Fsubrp_sti_st0, Fsubrp_sti_st0]),
    "fisubr" => Plain(INTEGER, &[Fisubr_m16int, Fisubr_m32int]),
    "fdiv" => Plain(REAL_ARITHMETIC, &[
        Fdiv_m32fp, Fdiv_m64fp, Fdiv_st0_sti, Fdiv_st0_sti, Fdiv_sti_st0, Fdivp_sti_st0,
    ]),
    "fdivp" => Plain(REAL_AND_POP, &[Fdivp_sti_st0, Fdivp_sti_st0, Fdivp_sti_st0]),
    "fidiv" => Plain(INTEGER, &[Fidiv_m16int, Fidiv_m32int]),
    "fdivr" => Plain(REAL_ARITHMETIC, &[
        Fdivr_m32fp, Fdivr_m64fp, Fdivr_st0_sti, Fdivr_st0_sti, Fdivr_sti_st0, Fdivrp_sti_st0,
    ]),
    "fdivrp" => Plain(REAL_AND_POP, &[Fdivrp_sti_st0, Fdivrp_sti_st0, Fdivrp_sti_st0]),
    "fidivr" => Plain(INTEGER, &[Fidivr_m16int, Fidivr_m32int]),
    "fcom" => Plain(REAL_COMPARE, &[
        Fcom_st0_sti, Fcom_st0_sti, Fcom_st0_sti, Fcom_m32fp, Fcom_m64fp,
    ]),
    "fcomp" => Plain(REAL_COMPARE, &[
        Fcomp_st0_sti, Fcomp_st0_sti, Fcomp_st0_sti, Fcomp_m32fp, Fcomp_m64fp,
    ]),
    "fucom" => Plain(REAL_COMPARE, &[Fucom_st0_sti; 3]),
    "fucomp" => Plain(REAL_COMPARE, &[Fucomp_st0_sti; 3]),
    "fxch" => Plain(REAL_COMPARE, &[Fxch_st0_sti; 3]),
    "fcomi" => Plain(REAL_COMPARE, &[Fcomi_st0_sti; 3]),
    "fcomip" => Plain(REAL_COMPARE, &[Fcomip_st0_sti; 3]),
    "fucomi" => Plain(REAL_COMPARE, &[Fucomi_st0_sti; 3]),
    "fucomip" => Plain(REAL_COMPARE, &[Fucomip_st0_sti; 3]),
    "fcmovb" => Plain(REAL_COMPARE, &[Fcmovb_st0_sti; 3]),
    "fcmovnb" => Plain(REAL_COMPARE, &[Fcmovnb_st0_sti; 3]),
    "fcmove" => Plain(REAL_COMPARE, &[Fcmove_st0_sti; 3]),
    "fcmovne" => Plain(REAL_COMPARE, &[Fcmovne_st0_sti; 3]),
    "fcmovbe" => Plain(REAL_COMPARE, &[Fcmovbe_st0_sti; 3]),
    "fcmovnbe" => Plain(REAL_COMPARE, &[Fcmovnbe_st0_sti; 3]),
    "fcmovu" => Plain(REAL_COMPARE, &[Fcmovu_st0_sti; 3]),
    "fcmovnu" => Plain(REAL_COMPARE, &[Fcmovnu_st0_sti; 3]),
    "fld" => Plain(REAL_MOVE, &[Fld_sti, Fld_m32fp, Fld_m64fp, Fld_m80fp]),
    "fstp" => Plain(REAL_MOVE, &[Fstp_sti, Fstp_m32fp, Fstp_m64fp, Fstp_m80fp]),
    "fst" => Plain(REAL_MOVE, &[Fst_sti, Fst_m32fp, Fst_m64fp]),
    "ffree" => Plain(REAL_MOVE, &[Ffree_sti]),
    "ffreep" => Plain(REAL_MOVE, &[Ffreep_sti]),
    "ficom" => Plain(INTEGER, &[Ficom_m16int, Ficom_m32int]),
    "ficomp" => Plain(INTEGER, &[Ficomp_m16int, Ficomp_m32int]),
    "fist" => Plain(INTEGER, &[Fist_m16int, Fist_m32int]),
    "fild" => Plain(INTEGER, &[Fild_m16int, Fild_m32int, Fild_m64int]),
    "fistp" => Plain(INTEGER, &[Fistp_m16int, Fistp_m32int, Fistp_m64int]),
    "fisttp" => Plain(INTEGER, &[Fisttp_m16int, Fisttp_m32int, Fisttp_m64int]),
    "fbld" => Plain(&[&[Mem(10)]], &[Fbld_m80bcd]),
    "fbstp" => Plain(&[&[Mem(10)]], &[Fbstp_m80bcd]),
    "fldcw" => Plain(&[&[Mem(2)]], &[Fldcw_m2byte]),
    "fstcw" => Plain(&[&[Mem(2)]], &[Fstcw_m2byte]),
    "fnstcw" => Plain(&[&[Mem(2)]], &[Fnstcw_m2byte]),
    "fstsw" => Plain(&[&[Mem(2)], &[AX]], &[Fstsw_m2byte, Fstsw_AX]),
    "fnstsw" => Plain(&[&[Mem(2)], &[AX]], &[Fnstsw_m2byte, Fnstsw_AX]),
    "fldenv" => Plain(&[&[Address]], &[Fldenv_m14byte]),
    "fstenv" => Plain(&[&[Address]], &[Fstenv_m14byte]),
    "fnstenv" => Plain(&[&[Address]], &[Fnstenv_m14byte]),
    "frstor" => Plain(&[&[Address]], &[Frstor_m94byte]),
    "fsave" => Plain(&[&[Address]], &[Fsave_m94byte]),
    "fnsave" => Plain(&[&[Address]], &[Fnsave_m94byte]),
    "finit" => Plain(NONE, &[Finit]),
    "fninit" => Plain(NONE, &[Fninit]),
    "fclex" => Plain(NONE, &[Fclex]),
    "fnclex" => Plain(NONE, &[Fnclex]),
    "feni" => Plain(NONE, &[Feni]),
    "fneni" => Plain(NONE, &[Fneni]),
    "fdisi" => Plain(NONE, &[Fdisi]),
    "fndisi" => Plain(NONE, &[Fndisi]),
    "fsetpm" => Plain(NONE, &[Fsetpm]),
    "fnop" => Plain(NONE, &[Fnop]),
    "fchs" => Plain(NONE, &[Fchs]),
    "fabs" => Plain(NONE, &[Fabs]),
    "ftst" => Plain(NONE, &[Ftst]),
    "fxam" => Plain(NONE, &[Fxam]),
    "fld1" => Plain(NONE, &[Fld1]),
    "fldl2t" => Plain(NONE, &[Fldl2t]),
    "fldl2e" => Plain(NONE, &[Fldl2e]),
    "fldpi" => Plain(NONE, &[Fldpi]),
    "fldlg2" => Plain(NONE, &[Fldlg2]),
    "fldln2" => Plain(NONE, &[Fldln2]),
    "fldz" => Plain(NONE, &[Fldz]),
    "f2xm1" => Plain(NONE, &[F2xm1]),
    "fyl2x" => Plain(NONE, &[Fyl2x]),
    "fyl2xp1" => Plain(NONE, &[Fyl2xp1]),
    "fptan" => Plain(NONE, &[Fptan]),
    "fpatan" => Plain(NONE, &[Fpatan]),
    "fxtract" => Plain(NONE, &[Fxtract]),
    "fprem" => Plain(NONE, &[Fprem]),
    "fprem1" => Plain(NONE, &[Fprem1]),
    "fdecstp" => Plain(NONE, &[Fdecstp]),
    "fincstp" => Plain(NONE, &[Fincstp]),
    "fsqrt" => Plain(NONE, &[Fsqrt]),
    "fsin" => Plain(NONE, &[Fsin]),
    "fcos" => Plain(NONE, &[Fcos]),
    "fsincos" => Plain(NONE, &[Fsincos]),
    "frndint" => Plain(NONE, &[Frndint]),
    "fscale" => Plain(NONE, &[Fscale]),
    "fcompp" => Plain(NONE, &[Fcompp]),
    "fucompp" => Plain(NONE, &[Fucompp]),
}
