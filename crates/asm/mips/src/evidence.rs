//! Telling from a program what it was written for.

use asmlab_asm_core::rough_lines;
use asmlab_cpu_mips::registers::{RA, V0};
use asmlab_cpu_mips::{Field, Form, Instruction, Operation};
use asmlab_machine::Image;
use rustc_hash::FxHashSet;

/// How many lines of a source could only be MIPS.
pub fn source_evidence(text: &[u8]) -> usize {
    rough_lines(text).filter(|line| is_mips(line)).count()
}

fn is_mips(line: &[u8]) -> bool {
    const WORDS: &[&[u8]] = &[
        b"syscall",
        b"jal",
        b".text",
        b".globl",
        b".word",
        b".half",
        b".byte",
        b".space",
        b".asciiz",
        b".float",
        b".eqv",
        b".end_macro",
        b".include",
    ];
    let code = line.split(|byte| matches!(byte, b'#' | b';' | b'"' | b'\'')).next().unwrap_or(line);
    let statement = code
        .rsplit(|&byte| byte == b':')
        .find(|part| part.trim_ascii_start().first().is_some_and(|first| !first.is_ascii_digit()));
    let is_gap = |byte: &u8| byte.is_ascii_whitespace() || *byte == b',' || !byte.is_ascii();
    let mut words = statement.unwrap_or_default().split(is_gap).filter(|word| !word.is_empty());
    match (words.next(), words.next()) {
        (Some(_), Some(operand @ [b'$', ..])) => {
            str::from_utf8(operand).is_ok_and(|operand| crate::token::register(operand).is_some())
        }
        (Some(first), _) => WORDS.contains(&first),
        (None, _) => false,
    }
}

/// What a walk through the code knows on arriving at an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Arrival {
    address: u32,
    /// `$ra` may hold what it did at the start: no call has changed it, or it has been put back.
    keeps_return_address: bool,
    /// `$v0` holds the number of a syscall that ends the program.
    would_exit: bool,
}

/// Whether the code at `start` can reach a `jr $ra` that returns to its caller. Calls are stepped
/// over, so a program that merely runs on into one of its routines does not count.
pub fn can_return(image: &Image, start: u32) -> bool {
    let mut waiting =
        vec![Arrival { address: start, keeps_return_address: true, would_exit: false }];
    let mut seen = FxHashSet::default();
    let mut chunks: Vec<_> = image.chunks.iter().collect();
    chunks.sort_by_key(|chunk| chunk.address);
    let word_at = |address: u32| {
        let chunk = chunks[..chunks.partition_point(|chunk| chunk.address <= address)].last()?;
        let bytes = chunk.bytes.get((address - chunk.address) as usize..)?.first_chunk()?;
        Some(u32::from_le_bytes(*bytes))
    };
    while let Some(here) = waiting.pop() {
        let Some(word) = word_at(here.address).filter(|_| seen.insert(here)) else { continue };
        let Some(form) = Form::of(word) else { continue };
        let instruction = Instruction::decode(here.address, word);
        let mut next = Arrival { address: instruction.next, ..here };
        let target = Arrival { address: instruction.immediate, ..here };
        use Operation::*;
        match instruction.operation {
            Jr if instruction.rs == RA.0 && here.keeps_return_address => return true,
            Jr | Eret => continue,
            Syscall if here.would_exit => continue,
            J => next = target,
            Bgez if instruction.rs == 0 => next = target,
            Beq if instruction.rs == instruction.rt => next = target,
            Jal | Jalr | Bgezal | Bltzal => next.keeps_return_address = false,
            _ if form.fields.last() == Some(&Field::Branch) => waiting.push(target),
            Sw | Sh | Sb => {}
            operation => match form.fields.first() {
                Some(field @ (Field::Rd | Field::Rt)) if field.extract(word) == RA.0.into() => {
                    next.keeps_return_address = true;
                }
                Some(field @ (Field::Rd | Field::Rt)) if field.extract(word) == V0.0.into() => {
                    let is_constant =
                        matches!(operation, Addi | Addiu | Ori) && instruction.rs == 0;
                    next.would_exit = is_constant && matches!(instruction.immediate, 10 | 17);
                }
                _ => {}
            },
        }
        waiting.push(next);
    }
    false
}
