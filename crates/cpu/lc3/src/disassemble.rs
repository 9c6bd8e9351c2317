use asmlab_machine::Register;

use crate::{Instruction, R7, decode};

/// The traps that have names, from x20 up.
const TRAP_NAMES: [&str; 6] = ["GETC", "OUT", "PUTS", "IN", "PUTSP", "HALT"];

/// A word or an address, as LC-3 programmers write it.
pub fn format_word(word: u32) -> String {
    format!("x{word:04X}")
}

/// `word` as an instruction at the address `pc`. Where source has a label, this has its address.
pub fn disassemble(pc: u16, word: u16) -> String {
    use Instruction::*;

    let r = |register: Register| format!("R{}", register.0);
    let n = |value: u16| format!("#{}", value as i16);
    let x = |address: u16| format_word(address.into());
    let (mnemonic, operands) = match decode(pc, word) {
        Add { to, a, b } => ("ADD", vec![r(to), r(a), r(b)]),
        AddImmediate { to, a, value } => ("ADD", vec![r(to), r(a), n(value)]),
        And { to, a, b } => ("AND", vec![r(to), r(a), r(b)]),
        AndImmediate { to, a, value } => ("AND", vec![r(to), r(a), n(value)]),
        Multiply { to, a, b } => ("MUL", vec![r(to), r(a), r(b)]),
        MultiplyImmediate { to, a, value } => ("MUL", vec![r(to), r(a), n(value)]),
        Subtract { to, a, b } => ("SUB", vec![r(to), r(a), r(b)]),
        Not { to, a } => ("NOT", vec![r(to), r(a)]),
        LoadAddress { to, address } => ("LEA", vec![r(to), x(address)]),
        Load { to, address } => ("LD", vec![r(to), x(address)]),
        LoadIndirect { to, pointer } => ("LDI", vec![r(to), x(pointer)]),
        LoadOffset { to, base, offset } => ("LDR", vec![r(to), r(base), n(offset)]),
        Store { from, address } => ("ST", vec![r(from), x(address)]),
        StoreIndirect { from, pointer } => ("STI", vec![r(from), x(pointer)]),
        StoreOffset { from, base, offset } => ("STR", vec![r(from), r(base), n(offset)]),
        Nothing => ("NOP", vec![]),
        IfNegative { target } => ("BRn", vec![x(target)]),
        IfZero { target } => ("BRz", vec![x(target)]),
        IfPositive { target } => ("BRp", vec![x(target)]),
        UnlessNegative { target } => ("BRzp", vec![x(target)]),
        UnlessZero { target } => ("BRnp", vec![x(target)]),
        UnlessPositive { target } => ("BRnz", vec![x(target)]),
        Branch { target } => ("BRnzp", vec![x(target)]),
        Jump { base: R7 } => ("RET", vec![]),
        Jump { base } => ("JMP", vec![r(base)]),
        JumpToUser { base: R7 } => ("RTT", vec![]),
        JumpToUser { base } => ("JMPT", vec![r(base)]),
        Call { target, .. } => ("JSR", vec![x(target)]),
        CallRegister { base, .. } => ("JSRR", vec![r(base)]),
        Trap { vector: vector @ 0x20..=0x25, .. } => {
            (TRAP_NAMES[usize::from(vector - 0x20)], vec![])
        }
        Trap { vector, .. } => ("TRAP", vec![format!("x{vector:02X}")]),
        ReturnFromInterrupt => ("RTI", vec![]),
        Service { .. } | Illegal { .. } => (".FILL", vec![x(word)]),
    };
    format!("{mnemonic} {}", operands.join(", ")).trim_end().to_owned()
}
