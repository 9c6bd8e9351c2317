//! Instructions that MARS lacks.

use super::Field::*;
use super::Operation::*;
use super::{Form, IF_TRUE, coprocessor, double, form, opcode, regimm, single, special};

const LIKELY: u32 = 1 << 17;

pub static SPIM_FORMS: [Form; 34] = [
    form("beql", BeqLikely, opcode(0x14), &[Rs, Rt, Branch]),
    form("bnel", BneLikely, opcode(0x15), &[Rs, Rt, Branch]),
    form("blezl", BlezLikely, opcode(0x16), &[Rs, Branch]),
    form("bgtzl", BgtzLikely, opcode(0x17), &[Rs, Branch]),
    form("bltzl", BltzLikely, regimm(0x02), &[Rs, Branch]),
    form("bgezl", BgezLikely, regimm(0x03), &[Rs, Branch]),
    form("bc1fl", BranchOnFlagLikely, coprocessor(1, 0x08) | LIKELY, &[Branch])
        .ignoring(Flag.mask()),
    form("bc1tl", BranchOnFlagLikely, coprocessor(1, 0x08) | LIKELY | IF_TRUE, &[Branch])
        .ignoring(Flag.mask()),
    compare_singles("c.f.s", 0x0),
    compare_doubles("c.f.d", 0x0),
    compare_singles("c.un.s", 0x1),
    compare_doubles("c.un.d", 0x1),
    compare_singles("c.ueq.s", 0x3),
    compare_doubles("c.ueq.d", 0x3),
    compare_singles("c.olt.s", 0x4),
    compare_doubles("c.olt.d", 0x4),
    compare_singles("c.ult.s", 0x5),
    compare_doubles("c.ult.d", 0x5),
    compare_singles("c.ole.s", 0x6),
    compare_doubles("c.ole.d", 0x6),
    compare_singles("c.ule.s", 0x7),
    compare_doubles("c.ule.d", 0x7),
    compare_singles("c.sf.s", 0x8),
    compare_doubles("c.sf.d", 0x8),
    compare_singles("c.ngle.s", 0x9),
    compare_doubles("c.ngle.d", 0x9),
    compare_singles("c.seq.s", 0xa),
    compare_doubles("c.seq.d", 0xa),
    compare_singles("c.ngl.s", 0xb),
    compare_doubles("c.ngl.d", 0xb),
    compare_singles("c.nge.s", 0xd),
    compare_doubles("c.nge.d", 0xd),
    compare_singles("c.ngt.s", 0xf),
    compare_doubles("c.ngt.d", 0xf),
];

/// Compilers use these. They are not assembled, since programs for MARS use their names freely.
pub static COMPILER_FORMS: [Form; 11] = [
    form("sync", Nop, special(0x0f), &[]).ignoring(Shift.mask()),
    form("pref", Nop, opcode(0x33), &[Memory]).ignoring(Rt.mask()),
    form("rotr", Rotr, special(0x02) | 1 << 21, &[Rd, Rt, Shift]),
    form("rotrv", Rotrv, special(0x06) | 1 << 6, &[Rd, Rt, Rs]),
    form("ext", Ext, opcode(0x1f), &[Rt, Rs, Shift, ExtractedSize]),
    form("ins", Ins, opcode(0x1f) | 0x04, &[Rt, Rs, Shift, InsertedSize]),
    form("wsbh", Wsbh, shuffle(0x02), &[Rd, Rt]),
    form("seb", Seb, shuffle(0x10), &[Rd, Rt]),
    form("seh", Seh, shuffle(0x18), &[Rd, Rt]),
    form("mfhc1", Mfhc1, coprocessor(1, 0x03), &[Rt, Ds]),
    form("mthc1", Mthc1, coprocessor(1, 0x07), &[Rt, Ds]),
];

const fn compare_singles(mnemonic: &'static str, predicate: u32) -> Form {
    form(mnemonic, CompareS, single(0x30 | predicate), &[Fs, Ft]).ignoring(SetFlag.mask())
}

const fn compare_doubles(mnemonic: &'static str, predicate: u32) -> Form {
    form(mnemonic, CompareD, double(0x30 | predicate), &[Ds, Dt]).ignoring(SetFlag.mask())
}

const fn shuffle(kind: u32) -> u32 {
    opcode(0x1f) | kind << 6 | 0x20
}
