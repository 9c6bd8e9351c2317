//! Every mnemonic and directive, and the operands that it takes.

use std::sync::LazyLock;

use asmlab_asm_core::closest;
use rustc_hash::FxHashMap;

#[derive(Debug)]
pub struct Operation {
    pub name: &'static str,
    pub action: Action,
    /// Operands that show how it is used.
    pub example: &'static str,
    /// Only some assemblers know it, so programs written for the others use it as a label.
    pub is_extension: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Instruction { bits: u16, fields: &'static [Field] },
    Origin,
    End,
    Fill,
    Reserve,
    String,
    External,
}

/// An operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Register {
        lowest_bit: u32,
    },
    RegisterOrImmediate,
    Offset,
    /// A label, held as its distance from the next instruction.
    Label {
        bits: u32,
    },
    TrapVector,
}

const FIRST: Field = Field::Register { lowest_bit: 9 };
const SECOND: Field = Field::Register { lowest_bit: 6 };
const THIRD: Field = Field::Register { lowest_bit: 0 };
const NEAR: Field = Field::Label { bits: 9 };

/// A list of operands, and an example of it.
type Form = (&'static [Field], &'static str);

const BARE: Form = (&[], "");
const OPERATE: Form = (&[FIRST, SECOND, Field::RegisterOrImmediate], "R0, R1, #1");
const RELATIVE: Form = (&[FIRST, NEAR], "R0, LABEL");
const BASE_AND_OFFSET: Form = (&[FIRST, SECOND, Field::Offset], "R0, R1, #0");
const BASE: Form = (&[SECOND], "R1");
const BRANCH: Form = (&[NEAR], "LABEL");

const fn instruction(name: &'static str, bits: u16, (fields, example): Form) -> Operation {
    Operation { name, action: Action::Instruction { bits, fields }, example, is_extension: false }
}

const fn extension(name: &'static str, bits: u16, form: Form) -> Operation {
    Operation { is_extension: true, ..instruction(name, bits, form) }
}

const fn directive(name: &'static str, action: Action, example: &'static str) -> Operation {
    Operation { name, action, example, is_extension: false }
}

static OPERATIONS: &[Operation] = &[
    instruction("ADD", 0x1000, OPERATE),
    instruction("AND", 0x5000, OPERATE),
    instruction("NOT", 0x903F, (&[FIRST, SECOND], "R0, R1")),
    instruction("LD", 0x2000, RELATIVE),
    instruction("LDI", 0xA000, RELATIVE),
    instruction("LDR", 0x6000, BASE_AND_OFFSET),
    instruction("LEA", 0xE000, RELATIVE),
    instruction("ST", 0x3000, RELATIVE),
    instruction("STI", 0xB000, RELATIVE),
    instruction("STR", 0x7000, BASE_AND_OFFSET),
    instruction("BR", 0x0E00, BRANCH),
    instruction("BRn", 0x0800, BRANCH),
    instruction("BRz", 0x0400, BRANCH),
    instruction("BRp", 0x0200, BRANCH),
    instruction("BRnz", 0x0C00, BRANCH),
    instruction("BRnp", 0x0A00, BRANCH),
    instruction("BRzp", 0x0600, BRANCH),
    instruction("BRnzp", 0x0E00, BRANCH),
    instruction("JMP", 0xC000, BASE),
    instruction("JSR", 0x4800, (&[Field::Label { bits: 11 }], "LABEL")),
    instruction("JSRR", 0x4000, BASE),
    instruction("RET", 0xC1C0, BARE),
    instruction("RTI", 0x8000, BARE),
    instruction("TRAP", 0xF000, (&[Field::TrapVector], "x25")),
    instruction("GETC", 0xF020, BARE),
    instruction("OUT", 0xF021, BARE),
    instruction("PUTS", 0xF022, BARE),
    instruction("IN", 0xF023, BARE),
    instruction("PUTSP", 0xF024, BARE),
    instruction("HALT", 0xF025, BARE),
    directive(".ORIG", Action::Origin, "x3000"),
    directive(".END", Action::End, ""),
    directive(".FILL", Action::Fill, "#10"),
    directive(".BLKW", Action::Reserve, "10"),
    directive(".STRINGZ", Action::String, "\"hello\""),
    directive(".EXTERNAL", Action::External, "LABEL"),
    extension("NOP", 0x0000, BARE),
    extension("PUTC", 0xF021, BARE),
    extension("SUB", 0x1010, (&[FIRST, SECOND, THIRD], "R0, R1, R2")),
    extension("MUL", 0xD000, OPERATE),
    extension("JMPT", 0xC001, BASE),
    extension("RTT", 0xC1C1, BARE),
];

impl Operation {
    pub fn named(name: &str) -> Option<&'static Operation> {
        static BY_KEY: LazyLock<FxHashMap<u128, &Operation>> = LazyLock::new(|| {
            OPERATIONS.iter().filter_map(|known| Some((key(known.name)?, known))).collect()
        });
        BY_KEY.get(&key(name)?).copied()
    }

    /// The name that `word` is most likely a slip for, among those that take as many operands.
    pub fn nearest(word: &str, operand_count: usize) -> Option<&'static str> {
        let fits = |operation: &&Operation| {
            !operation.is_extension && operation.operand_counts().contains(&operand_count)
        };
        closest(word, OPERATIONS.iter().filter(fits).map(|operation| operation.name))
    }

    pub fn operand_counts(&self) -> std::ops::RangeInclusive<usize> {
        match self.action {
            Action::Instruction { fields, .. } => fields.len()..=fields.len(),
            Action::End => 0..=0,
            Action::Reserve => 1..=2,
            Action::Origin | Action::Fill | Action::String | Action::External => 1..=1,
        }
    }

    pub fn usage(&self) -> String {
        format!("write it like `{}`", format!("{} {}", self.name, self.example).trim_end())
    }
}

/// A short name as a number, the same in any letter case.
fn key(name: &str) -> Option<u128> {
    let append = |key, byte: u8| key << 8 | u128::from(byte.to_ascii_uppercase());
    (name.len() < size_of::<u128>()).then(|| name.bytes().fold(1, append))
}

/// What to write instead of an instruction that other machines have.
pub fn substitute_for(word: &str) -> Option<&'static str> {
    Some(match word.to_ascii_uppercase().as_str() {
        "MOV" | "MOVE" => "to copy R1 into R0, write `ADD R0, R1, #0`",
        "CLR" => "to clear R0, write `AND R0, R0, #0`",
        "INC" => "to add one to R0, write `ADD R0, R0, #1`",
        "DEC" => "to take one from R0, write `ADD R0, R0, #-1`",
        "NEG" => "to negate R0, write `NOT R0, R0` and then `ADD R0, R0, #1`",
        "CMP" => "to compare two numbers, add one to the negative of the other, and then branch",
        "OR" => "A or B is NOT (NOT A AND NOT B)",
        "PUSH" => "to push R0, write `ADD R6, R6, #-1` and then `STR R0, R6, #0`",
        "POP" => "to pop R0, write `LDR R0, R6, #0` and then `ADD R6, R6, #1`",
        "CALL" => "to call a subroutine, write `JSR LABEL`",
        _ => return None,
    })
}
