//! Says why no form of an instruction fits its operands, and what to write instead.

use asmlab_asm_core::Diagnostic;
use iced_x86::Register;

use super::{Mnemonic, Slot, fitting};
use crate::statement::{Instruction, Node};
use crate::value::{Class, Value};

pub fn explain(instruction: &Instruction, mnemonic: Mnemonic, operands: &[Value]) -> Diagnostic {
    let (Mnemonic::Plain(shapes, codes) | Mnemonic::Commutative(shapes, codes)) = mnemonic else {
        unreachable!("only these have forms to choose from");
    };
    let shapes = &shapes[..codes.len()];
    wrong_count(instruction, shapes)
        .or_else(|| particular(instruction, operands))
        .or_else(|| too_large(instruction, mnemonic, operands))
        .or_else(|| wrong_pair(instruction, operands))
        .unwrap_or_else(|| {
            let kinds: Vec<String> = operands.iter().map(describe).collect();
            let message = format!("`{}` cannot take {}", instruction.name, kinds.join(" and "));
            Diagnostic::error(instruction.span, message)
        })
}

fn wrong_count(instruction: &Instruction, shapes: &[&[Slot]]) -> Option<Diagnostic> {
    let written = |shape: &&[Slot]| shape.iter().filter(|slot| slot.is_written()).count();
    let mut counts: Vec<usize> = shapes.iter().map(written).collect();
    let (name, given) = (&instruction.name, instruction.operands.len());
    if counts.contains(&given) {
        return None;
    }
    counts.sort_unstable();
    counts.dedup();
    let words: Vec<&str> =
        counts.iter().map(|&count| ["no", "one", "two", "three"][count]).collect();
    let noun = if counts.last() == Some(&1) { "operand" } else { "operands" };
    let message = format!("`{name}` takes {} {noun}, but has {given}", words.join(" or "));
    let error = Diagnostic::error(instruction.span, message);
    Some(match &*name.lower {
        "mul" => error.help("it multiplies AL or AX by its one operand, as in `mul bl`"),
        "div" | "idiv" => error.help("it divides AX or DX:AX by its one operand, as in `div bl`"),
        "inc" | "dec" if given == 2 => error.help("it always counts by 1: use `add` or `sub`"),
        _ => error,
    })
}

/// The limits of single instructions that everybody runs into.
fn particular(instruction: &Instruction, operands: &[Value]) -> Option<Diagnostic> {
    let name = &instruction.name;
    let is = |operand: &Value, register| operand.class == Class::Register(register);
    let (operand, message, help) = match (&*name.lower, operands) {
        ("mul" | "imul" | "div" | "idiv", [only]) if only.class == Class::Immediate => (
            0,
            format!("`{name}` cannot take a number"),
            "move the number into a register first, and give that register",
        ),
        ("push" | "pop", [only]) if only.size() == Some(1) => (
            0,
            format!("`{name}` moves a whole word, but this is a byte"),
            "use a 16-bit register, such as AX for AL",
        ),
        ("mov" | "pop", [first, ..]) if is(first, Register::CS) => {
            (0, "CS cannot be set this way".into(), "use a far `jmp` or `call`")
        }
        ("mov", [first, second]) if is_segment(first) && second.class == Class::Immediate => (
            1,
            "a number cannot be moved straight into a segment register".into(),
            "move it into AX first, and then AX into the segment register",
        ),
        ("mov", [first, second]) if is_segment(first) && is_segment(second) => (
            1,
            "one segment register cannot be moved straight into another".into(),
            "go through AX, or `push` one and `pop` the other",
        ),
        ("shl" | "sal" | "shr" | "sar" | "rol" | "ror" | "rcl" | "rcr", [_, count])
            if count.class != Class::Immediate && !is(count, Register::CL) =>
        {
            (1, "the count must be a number or CL".into(), "move the count into CL first")
        }
        ("lea", [first, _]) if first.size() == Some(1) || first.class == Class::Memory => {
            (0, "`lea` puts an address in a 16-bit register".into(), "use one such as DX, BX or SI")
        }
        ("lea", [_, second]) if second.class != Class::Memory => (
            1,
            "`lea` needs something in memory to take the address of".into(),
            "to copy a register or a number, use `mov`",
        ),
        ("in" | "out", _) => (
            0,
            format!("`{name}` cannot take these operands"),
            "the data goes in AL or AX; the port is DX, or a number up to 255",
        ),
        _ => return None,
    };
    Some(Diagnostic::error(instruction.operands[operand].span, message).help(help))
}

fn too_large(
    instruction: &Instruction,
    mnemonic: Mnemonic,
    operands: &[Value],
) -> Option<Diagnostic> {
    let position = operands.iter().rposition(|operand| operand.class == Class::Immediate)?;
    let mut smaller = operands.to_vec();
    smaller[position] = Value::number(0x7f);
    let size =
        fitting(mnemonic, &smaller).next()?.slots.iter().rev().find_map(|slot| match slot {
            Slot::Imm(size) | Slot::Extended(size) => Some(*size),
            _ => None,
        })?;
    let written = &instruction.operands[position];
    if let Node::Characters(number) = written.node {
        let count = 8 - number.leading_zeros() / 8;
        let message = format!("{count} characters do not fit in {}", size_name(size));
        let help = "each takes a byte: store text with `db`, and write a number with no quotes";
        return Some(Diagnostic::error(written.span, message).help(help));
    }
    let error = operands[position].too_large(size, written.span);
    Some(match &*instruction.name.lower {
        "int" => error,
        _ if size == 1 => error.help("use a 16-bit register or a word variable"),
        _ => error,
    })
}

fn wrong_pair(instruction: &Instruction, operands: &[Value]) -> Option<Diagnostic> {
    let span = |operand: usize| instruction.operands[operand].span;
    if operands.first()?.class == Class::Immediate {
        let error = Diagnostic::error(span(0), "the first operand must be a register or memory");
        return Some(match &*instruction.name.lower {
            _ if operands[0].is_bracketed => {
                error.help("for memory at this address, write `ds:` before it")
            }
            _ if operands[0].reference.is_some() => error
                .label("this is an address")
                .help("for what is stored at the address, put it in brackets"),
            "cmp" | "test" => error.label("this is a number").help("put the number second"),
            _ => error.label("this is a number").help("the result goes into the first operand"),
        });
    }
    let [first, second] = operands else { return None };
    if first.class == Class::Memory && second.class == Class::Memory {
        let error = Diagnostic::error(span(0).to(span(1)), "both operands are memory");
        return Some(error.help("move one into a register first"));
    }
    if let Some(position) =
        operands.iter().position(is_segment).filter(|_| !instruction.name.is("mov"))
    {
        let message = "only `mov`, `push` and `pop` work on a segment register";
        return Some(Diagnostic::error(span(position), message).help("move it into AX first"));
    }
    let (first_size, second_size) = (first.size()?, second.size()?);
    if first_size == second_size || second.class == Class::Immediate {
        return None;
    }
    let error = Diagnostic::error(span(1), "the operands differ in size").label(format!(
        "this is {}, but the first is {}",
        size_name(second_size),
        size_name(first_size)
    ));
    let register_size = if first.class == Class::Memory { second_size } else { first_size };
    Some(match (first.class, second.class, register_size) {
        (Class::Register(_), Class::Register(_), _) => {
            error.help("use two registers of one size; to widen BL to BX, set BH to 0")
        }
        (Class::Register(_), _, 2) if second_size == 1 && instruction.name.is("mov") => error.help(
            "for its value, use an 8-bit register; for its address, write `offset` before it",
        ),
        (.., 1) => error.help("use a 16-bit register, or `byte ptr` for the variable's low byte"),
        (.., 2) => {
            error.help("use a register of the variable's size, or write `word ptr` before it")
        }
        _ => error.help("use a register of the variable's size"),
    })
}

fn is_segment(operand: &Value) -> bool {
    matches!(operand.class, Class::Register(register) if register.is_segment_register())
}

fn describe(operand: &Value) -> String {
    match (operand.class, operand.size()) {
        (Class::Register(register), _) => format!("{register:?}"),
        (Class::Memory, Some(size)) => format!("{} in memory", size_name(size)),
        (Class::Memory, None) => "memory".into(),
        _ => "a number".into(),
    }
}

pub fn size_name(size: u32) -> String {
    match size {
        1 => "a byte".into(),
        2 => "a word".into(),
        4 => "a doubleword".into(),
        _ => format!("{size} bytes"),
    }
}
