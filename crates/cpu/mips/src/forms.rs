//! Every instruction's encoding, as data for the decoder, the disassembler and the assembler.

mod beyond_mars;

use Field::*;
use Operation::*;
use beyond_mars::COMPILER_FORMS;
pub use beyond_mars::SPIM_FORMS;

/// One way of writing a machine instruction.
#[derive(Debug)]
pub struct Form {
    pub mnemonic: &'static str,
    pub operation: Operation,
    /// In the order written.
    pub fields: &'static [Field],
    /// The word, with every field zero.
    pub bits: u32,
    /// The bits that tell this form from the others.
    mask: u32,
}

/// An operand: what it is, and where in the word it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Rd,
    Rs,
    Rt,
    /// Floating-point registers.
    Fd,
    Fs,
    Ft,
    /// The same when they hold doubles, and so must be even.
    Dd,
    Ds,
    Dt,
    /// A register of coprocessor 0.
    Control,
    Shift,
    Signed,
    Unsigned,
    /// `offset(base)`, which is `Signed` and `Rs` together.
    Memory,
    /// Words from the next instruction.
    Branch,
    /// A word in the same 256 MiB.
    Jump,
    /// The floating-point condition that is tested, and the one that is set.
    Flag,
    SetFlag,
    /// For a handler of `break` to read.
    Code,
    /// The size of a bit field, which the word gives as a last bit of the result.
    ExtractedSize,
    InsertedSize,
}

/// What an instruction does. Most are named after their mnemonic.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Nop, Add, Addu, Sub, Subu, And, Or, Xor, Nor, Slt, Sltu, Movz, Movn, Addi, Addiu, Slti, Sltiu,
    Andi, Ori, Xori, Lui, Sll, Srl, Sra, Sllv, Srlv, Srav, Clz, Clo,
    Mul, Mult, Multu, Div, Divu, Madd, Maddu, Msub, Msubu, Mfhi, Mthi, Mflo, Mtlo,
    Lb, Lh, Lwl, Lw, Lbu, Lhu, Lwr, Ll, Sb, Sh, Swl, Sw, Swr, Sc, Lwc1, Ldc1, Swc1, Sdc1,
    Beq, Bne, Blez, Bgtz, Bltz, Bgez, Bltzal, Bgezal, J, Jal, Jr, Jalr,
    Syscall, Break, Tge, Tgeu, Tlt, Tltu, Teq, Tne, Tgei, Tgeiu, Tlti, Tltiu, Teqi, Tnei, Mfc0,
    Mtc0, Eret,
    AddS, SubS, MulS, DivS, SqrtS, AbsS, MovS, NegS, AddD, SubD, MulD, DivD, SqrtD, AbsD, MovD,
    NegD,
    RoundWS, TruncWS, CeilWS, FloorWS, CvtWS, RoundWD, TruncWD, CeilWD, FloorWD, CvtWD, CvtDS,
    CvtSD, CvtSW, CvtDW, Mfc1, Mtc1,
    CompareS, CompareD, BranchOnFlag, MoveOnFlag, MoveOnFlagS, MovzS, MovnS,
    MoveOnFlagD, MovzD, MovnD,
    BeqLikely, BneLikely, BlezLikely, BgtzLikely, BltzLikely, BgezLikely, BranchOnFlagLikely,
    Rotr, Rotrv, Ext, Ins, Wsbh, Seb, Seh, Mfhc1, Mthc1,
    /// Not an instruction.
    Reserved,
    /// An instruction that names an odd register as a double.
    OddDouble,
}

impl Form {
    /// The shortest way of writing a word.
    pub fn of(word: u32) -> Option<&'static Form> {
        Form::all().find(|form| word & form.mask == form.bits)
    }

    pub fn all() -> impl Iterator<Item = &'static Form> + Clone {
        FORMS.iter().chain(&SPIM_FORMS).chain(&COMPILER_FORMS)
    }

    /// For bits that other assemblers fill, and that the CPU does not look at.
    const fn ignoring(self, bits: u32) -> Form {
        Form { mask: self.mask & !bits, ..self }
    }
}

impl Field {
    pub const fn mask(self) -> u32 {
        match self {
            Rs => 0x1f << 21,
            Rt | Ft | Dt => 0x1f << 16,
            Rd | Fs | Ds | Control | ExtractedSize | InsertedSize => 0x1f << 11,
            Shift | Fd | Dd => 0x1f << 6,
            Signed | Unsigned | Branch => 0xffff,
            Memory => Signed.mask() | Rs.mask(),
            Jump => 0x03ff_ffff,
            Flag => 7 << 18,
            SetFlag => 7 << 8,
            Code => 0xf_ffff << 6,
        }
    }

    /// `value` in its place in a word, less any bits that do not fit.
    pub const fn place(self, value: u32) -> u32 {
        (value << self.mask().trailing_zeros()) & self.mask()
    }

    pub const fn extract(self, word: u32) -> u32 {
        (word & self.mask()) >> self.mask().trailing_zeros()
    }

    pub const fn is_double(self) -> bool {
        matches!(self, Dd | Ds | Dt)
    }
}

/// MARS's. Where forms overlap, the shorter comes first.
pub static FORMS: [Form; 155] = [
    // Arithmetic and logic
    form("nop", Nop, 0, &[]),
    form("add", Add, special(0x20), &[Rd, Rs, Rt]),
    form("addu", Addu, special(0x21), &[Rd, Rs, Rt]),
    form("sub", Sub, special(0x22), &[Rd, Rs, Rt]),
    form("subu", Subu, special(0x23), &[Rd, Rs, Rt]),
    form("and", And, special(0x24), &[Rd, Rs, Rt]),
    form("or", Or, special(0x25), &[Rd, Rs, Rt]),
    form("xor", Xor, special(0x26), &[Rd, Rs, Rt]),
    form("nor", Nor, special(0x27), &[Rd, Rs, Rt]),
    form("slt", Slt, special(0x2a), &[Rd, Rs, Rt]),
    form("sltu", Sltu, special(0x2b), &[Rd, Rs, Rt]),
    form("movz", Movz, special(0x0a), &[Rd, Rs, Rt]),
    form("movn", Movn, special(0x0b), &[Rd, Rs, Rt]),
    form("addi", Addi, opcode(0x08), &[Rt, Rs, Signed]),
    form("addiu", Addiu, opcode(0x09), &[Rt, Rs, Signed]),
    form("slti", Slti, opcode(0x0a), &[Rt, Rs, Signed]),
    form("sltiu", Sltiu, opcode(0x0b), &[Rt, Rs, Signed]),
    form("andi", Andi, opcode(0x0c), &[Rt, Rs, Unsigned]),
    form("ori", Ori, opcode(0x0d), &[Rt, Rs, Unsigned]),
    form("xori", Xori, opcode(0x0e), &[Rt, Rs, Unsigned]),
    form("lui", Lui, opcode(0x0f), &[Rt, Unsigned]),
    form("sll", Sll, special(0x00), &[Rd, Rt, Shift]),
    form("srl", Srl, special(0x02), &[Rd, Rt, Shift]),
    form("sra", Sra, special(0x03), &[Rd, Rt, Shift]),
    form("sllv", Sllv, special(0x04), &[Rd, Rt, Rs]),
    form("srlv", Srlv, special(0x06), &[Rd, Rt, Rs]),
    form("srav", Srav, special(0x07), &[Rd, Rt, Rs]),
    form("clz", Clz, special2(0x20), &[Rd, Rs]).ignoring(Rt.mask()),
    form("clo", Clo, special2(0x21), &[Rd, Rs]).ignoring(Rt.mask()),
    // Multiplication and division
    form("mul", Mul, special2(0x02), &[Rd, Rs, Rt]),
    form("mult", Mult, special(0x18), &[Rs, Rt]),
    form("multu", Multu, special(0x19), &[Rs, Rt]),
    form("div", Div, special(0x1a), &[Rs, Rt]),
    form("divu", Divu, special(0x1b), &[Rs, Rt]),
    form("madd", Madd, special2(0x00), &[Rs, Rt]),
    form("maddu", Maddu, special2(0x01), &[Rs, Rt]),
    form("msub", Msub, special2(0x04), &[Rs, Rt]),
    form("msubu", Msubu, special2(0x05), &[Rs, Rt]),
    form("mfhi", Mfhi, special(0x10), &[Rd]),
    form("mthi", Mthi, special(0x11), &[Rs]),
    form("mflo", Mflo, special(0x12), &[Rd]),
    form("mtlo", Mtlo, special(0x13), &[Rs]),
    // Loads and stores
    form("lb", Lb, opcode(0x20), &[Rt, Memory]),
    form("lh", Lh, opcode(0x21), &[Rt, Memory]),
    form("lwl", Lwl, opcode(0x22), &[Rt, Memory]),
    form("lw", Lw, opcode(0x23), &[Rt, Memory]),
    form("lbu", Lbu, opcode(0x24), &[Rt, Memory]),
    form("lhu", Lhu, opcode(0x25), &[Rt, Memory]),
    form("lwr", Lwr, opcode(0x26), &[Rt, Memory]),
    form("ll", Ll, opcode(0x30), &[Rt, Memory]),
    form("sb", Sb, opcode(0x28), &[Rt, Memory]),
    form("sh", Sh, opcode(0x29), &[Rt, Memory]),
    form("swl", Swl, opcode(0x2a), &[Rt, Memory]),
    form("sw", Sw, opcode(0x2b), &[Rt, Memory]),
    form("swr", Swr, opcode(0x2e), &[Rt, Memory]),
    form("sc", Sc, opcode(0x38), &[Rt, Memory]),
    form("lwc1", Lwc1, opcode(0x31), &[Ft, Memory]),
    form("ldc1", Ldc1, opcode(0x35), &[Dt, Memory]),
    form("swc1", Swc1, opcode(0x39), &[Ft, Memory]),
    form("sdc1", Sdc1, opcode(0x3d), &[Dt, Memory]),
    // Branches and jumps
    form("beq", Beq, opcode(0x04), &[Rs, Rt, Branch]),
    form("bne", Bne, opcode(0x05), &[Rs, Rt, Branch]),
    form("blez", Blez, opcode(0x06), &[Rs, Branch]),
    form("bgtz", Bgtz, opcode(0x07), &[Rs, Branch]),
    form("bltz", Bltz, regimm(0x00), &[Rs, Branch]),
    form("bgez", Bgez, regimm(0x01), &[Rs, Branch]),
    form("bltzal", Bltzal, regimm(0x10), &[Rs, Branch]),
    form("bgezal", Bgezal, regimm(0x11), &[Rs, Branch]),
    form("j", J, opcode(0x02), &[Jump]),
    form("jal", Jal, opcode(0x03), &[Jump]),
    form("jr", Jr, special(0x08), &[Rs]),
    form("jalr", Jalr, special(0x09) | 31 << 11, &[Rs]),
    form("jalr", Jalr, special(0x09), &[Rd, Rs]),
    // Exceptions and coprocessor 0
    form("syscall", Syscall, special(0x0c), &[]).ignoring(Code.mask()),
    form("break", Break, special(0x0d), &[]),
    form("break", Break, special(0x0d), &[Code]),
    form("tge", Tge, special(0x30), &[Rs, Rt]).ignoring(TRAP_CODE),
    form("tgeu", Tgeu, special(0x31), &[Rs, Rt]).ignoring(TRAP_CODE),
    form("tlt", Tlt, special(0x32), &[Rs, Rt]).ignoring(TRAP_CODE),
    form("tltu", Tltu, special(0x33), &[Rs, Rt]).ignoring(TRAP_CODE),
    form("teq", Teq, special(0x34), &[Rs, Rt]).ignoring(TRAP_CODE),
    form("tne", Tne, special(0x36), &[Rs, Rt]).ignoring(TRAP_CODE),
    form("tgei", Tgei, regimm(0x08), &[Rs, Signed]),
    form("tgeiu", Tgeiu, regimm(0x09), &[Rs, Signed]),
    form("tlti", Tlti, regimm(0x0a), &[Rs, Signed]),
    form("tltiu", Tltiu, regimm(0x0b), &[Rs, Signed]),
    form("teqi", Teqi, regimm(0x0c), &[Rs, Signed]),
    form("tnei", Tnei, regimm(0x0e), &[Rs, Signed]),
    form("mfc0", Mfc0, coprocessor(0, 0x00), &[Rt, Control]),
    form("mtc0", Mtc0, coprocessor(0, 0x04), &[Rt, Control]),
    form("eret", Eret, coprocessor(0, 0x10) | 0x18, &[]),
    // Floating-point arithmetic
    form("add.s", AddS, single(0x00), &[Fd, Fs, Ft]),
    form("sub.s", SubS, single(0x01), &[Fd, Fs, Ft]),
    form("mul.s", MulS, single(0x02), &[Fd, Fs, Ft]),
    form("div.s", DivS, single(0x03), &[Fd, Fs, Ft]),
    form("sqrt.s", SqrtS, single(0x04), &[Fd, Fs]),
    form("abs.s", AbsS, single(0x05), &[Fd, Fs]),
    form("mov.s", MovS, single(0x06), &[Fd, Fs]),
    form("neg.s", NegS, single(0x07), &[Fd, Fs]),
    form("add.d", AddD, double(0x00), &[Dd, Ds, Dt]),
    form("sub.d", SubD, double(0x01), &[Dd, Ds, Dt]),
    form("mul.d", MulD, double(0x02), &[Dd, Ds, Dt]),
    form("div.d", DivD, double(0x03), &[Dd, Ds, Dt]),
    form("sqrt.d", SqrtD, double(0x04), &[Dd, Ds]),
    form("abs.d", AbsD, double(0x05), &[Dd, Ds]),
    form("mov.d", MovD, double(0x06), &[Dd, Ds]),
    form("neg.d", NegD, double(0x07), &[Dd, Ds]),
    // Conversions
    form("round.w.s", RoundWS, single(0x0c), &[Fd, Fs]),
    form("trunc.w.s", TruncWS, single(0x0d), &[Fd, Fs]),
    form("ceil.w.s", CeilWS, single(0x0e), &[Fd, Fs]),
    form("floor.w.s", FloorWS, single(0x0f), &[Fd, Fs]),
    form("cvt.w.s", CvtWS, single(0x24), &[Fd, Fs]),
    form("round.w.d", RoundWD, double(0x0c), &[Fd, Ds]),
    form("trunc.w.d", TruncWD, double(0x0d), &[Fd, Ds]),
    form("ceil.w.d", CeilWD, double(0x0e), &[Fd, Ds]),
    form("floor.w.d", FloorWD, double(0x0f), &[Fd, Ds]),
    form("cvt.w.d", CvtWD, double(0x24), &[Fd, Ds]),
    form("cvt.d.s", CvtDS, single(0x21), &[Dd, Fs]),
    form("cvt.s.d", CvtSD, double(0x20), &[Fd, Ds]),
    form("cvt.s.w", CvtSW, coprocessor(1, 0x14) | 0x20, &[Fd, Fs]),
    form("cvt.d.w", CvtDW, coprocessor(1, 0x14) | 0x21, &[Dd, Fs]),
    form("mfc1", Mfc1, coprocessor(1, 0x00), &[Rt, Fs]),
    form("mtc1", Mtc1, coprocessor(1, 0x04), &[Rt, Fs]),
    // Floating-point conditions
    form("c.eq.s", CompareS, single(0x32), &[Fs, Ft]),
    form("c.eq.s", CompareS, single(0x32), &[SetFlag, Fs, Ft]),
    form("c.lt.s", CompareS, single(0x3c), &[Fs, Ft]),
    form("c.lt.s", CompareS, single(0x3c), &[SetFlag, Fs, Ft]),
    form("c.le.s", CompareS, single(0x3e), &[Fs, Ft]),
    form("c.le.s", CompareS, single(0x3e), &[SetFlag, Fs, Ft]),
    form("c.eq.d", CompareD, double(0x32), &[Ds, Dt]),
    form("c.eq.d", CompareD, double(0x32), &[SetFlag, Ds, Dt]),
    form("c.lt.d", CompareD, double(0x3c), &[Ds, Dt]),
    form("c.lt.d", CompareD, double(0x3c), &[SetFlag, Ds, Dt]),
    form("c.le.d", CompareD, double(0x3e), &[Ds, Dt]),
    form("c.le.d", CompareD, double(0x3e), &[SetFlag, Ds, Dt]),
    form("bc1f", BranchOnFlag, coprocessor(1, 0x08), &[Branch]),
    form("bc1f", BranchOnFlag, coprocessor(1, 0x08), &[Flag, Branch]),
    form("bc1t", BranchOnFlag, coprocessor(1, 0x08) | IF_TRUE, &[Branch]),
    form("bc1t", BranchOnFlag, coprocessor(1, 0x08) | IF_TRUE, &[Flag, Branch]),
    form("movf", MoveOnFlag, special(0x01), &[Rd, Rs]),
    form("movf", MoveOnFlag, special(0x01), &[Rd, Rs, Flag]),
    form("movt", MoveOnFlag, special(0x01) | IF_TRUE, &[Rd, Rs]),
    form("movt", MoveOnFlag, special(0x01) | IF_TRUE, &[Rd, Rs, Flag]),
    form("movf.s", MoveOnFlagS, single(0x11), &[Fd, Fs]),
    form("movf.s", MoveOnFlagS, single(0x11), &[Fd, Fs, Flag]),
    form("movt.s", MoveOnFlagS, single(0x11) | IF_TRUE, &[Fd, Fs]),
    form("movt.s", MoveOnFlagS, single(0x11) | IF_TRUE, &[Fd, Fs, Flag]),
    form("movz.s", MovzS, single(0x12), &[Fd, Fs, Rt]),
    form("movn.s", MovnS, single(0x13), &[Fd, Fs, Rt]),
    form("movf.d", MoveOnFlagD, double(0x11), &[Dd, Ds]),
    form("movf.d", MoveOnFlagD, double(0x11), &[Dd, Ds, Flag]),
    form("movt.d", MoveOnFlagD, double(0x11) | IF_TRUE, &[Dd, Ds]),
    form("movt.d", MoveOnFlagD, double(0x11) | IF_TRUE, &[Dd, Ds, Flag]),
    form("movz.d", MovzD, double(0x12), &[Dd, Ds, Rt]),
    form("movn.d", MovnD, double(0x13), &[Dd, Ds, Rt]),
];

const IF_TRUE: u32 = 1 << 16;
const TRAP_CODE: u32 = 0x3ff << 6;

const fn form(
    mnemonic: &'static str,
    operation: Operation,
    bits: u32,
    fields: &'static [Field],
) -> Form {
    let mut mask = u32::MAX;
    let mut index = 0;
    while index < fields.len() {
        mask &= !fields[index].mask();
        index += 1;
    }
    Form { mnemonic, operation, fields, bits, mask }
}

const fn opcode(number: u32) -> u32 {
    number << 26
}

const fn special(function: u32) -> u32 {
    opcode(0) | function
}

const fn special2(function: u32) -> u32 {
    opcode(0x1c) | function
}

const fn regimm(function: u32) -> u32 {
    opcode(1) | function << 16
}

const fn coprocessor(number: u32, format: u32) -> u32 {
    opcode(0x10 + number) | format << 21
}

const fn single(function: u32) -> u32 {
    coprocessor(1, 0x10) | function
}

const fn double(function: u32) -> u32 {
    coprocessor(1, 0x11) | function
}
