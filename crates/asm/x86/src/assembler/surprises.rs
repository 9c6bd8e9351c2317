//! Warnings for lines that are legal in their dialect, but seldom mean what their writer thought.

use asmlab_asm_core::Diagnostic;
use iced_x86::Register;

use super::Assembler;
use crate::dialect::Dialect;
use crate::statement::{Binary, Expression, Instruction, Node, Type};
use crate::value::{Class, Value};

impl Assembler {
    pub(super) fn warn_of_surprises(&mut self, instruction: &Instruction, operands: &mut [Value]) {
        let warning = match self.dialect {
            _ if instruction.name.is("int") => decimal_interrupt(instruction),
            Dialect::Nasm => self.address_as_number(instruction, operands),
            _ => narrowed(instruction, operands).or_else(|| {
                operands.iter().zip(&instruction.operands).find_map(|(value, written)| {
                    size_without_ptr(value, written)
                        .filter(|_| self.dialect == Dialect::Masm)
                        .or_else(|| index_in_bytes(value, written))
                        .or_else(|| bare_variable(instruction, value, written))
                })
            }),
        };
        warning.into_iter().for_each(|warning| self.complain(warning));
    }

    /// `cmp ax, count`, where `count` is a single number.
    fn address_as_number(
        &self,
        instruction: &Instruction,
        operands: &[Value],
    ) -> Option<Diagnostic> {
        let [_, Expression { node: Node::Name(name), span }] = &instruction.operands[..] else {
            return None;
        };
        let is_sum = instruction.name.is_any(&["add", "sub", "cmp"]);
        let takes_number = match operands[0].class {
            Class::Register(Register::CX) => true,
            Class::Register(Register::AX | Register::DX) => is_sum,
            _ => false,
        };
        let symbol = self.look_up(name).ok().filter(|_| takes_number)?;
        let is_single =
            symbol.extent.whole == 1 && symbol.value.as_ref().ok()?.kind == Some(Type::bytes(2));
        is_single.then(|| {
            Diagnostic::warning(
                *span,
                format!("in NASM this is the address of `{name}`, and not its value"),
            )
            .help(format!("for its value, write `[{name}]`"))
        })
    }
}

/// `int 21`, written with just its two digits.
fn decimal_interrupt(instruction: &Instruction) -> Option<Diagnostic> {
    let [Expression { node: Node::Number(number @ (10 | 20 | 21)), span }] =
        instruction.operands[..]
    else {
        return None;
    };
    (span.range().len() == 2).then(|| {
        Diagnostic::warning(span, format!("{number} is decimal, so this is interrupt {number:X}h"))
            .help(format!("did you mean `int {number}h`?"))
    })
}

fn narrowed(instruction: &Instruction, operands: &mut [Value]) -> Option<Diagnostic> {
    low_byte_of_word(instruction, operands).or_else(|| byte_despite_prefix(instruction, operands))
}

/// `mov w.name, al`, as one of emu8086's own examples has it.
fn byte_despite_prefix(instruction: &Instruction, operands: &mut [Value]) -> Option<Diagnostic> {
    let ([variable, register], [written, _]) = (operands, &instruction.operands[..]) else {
        return None;
    };
    let Node::Binary(Binary::Cast, parts) = &written.node else { return None };
    let has_prefix = matches!(parts[0].node, Node::Type(_)) && parts[0].span.range().len() == 1;
    let is_narrowed = matches!(register.class, Class::Register(own) if own.is_gpr8())
        && (variable.class, variable.size()) == (Class::Memory, Some(2));
    (has_prefix && is_narrowed && instruction.name.is("mov")).then(|| {
        variable.kind = Some(Type::bytes(1));
        Diagnostic::warning(written.span, "`w.` asks for a word, but only a byte is stored")
            .help("write `b.`, or use a 16-bit register")
    })
}

/// `byte [bx]`.
fn size_without_ptr(value: &Value, written: &Expression) -> Option<Diagnostic> {
    let Node::Binary(Binary::Index, parts) = &written.node else { return None };
    let Node::Name(size) = &parts[0].node else { return None };
    (parts[0].is_size_keyword() && value.is_cast).then(|| {
        Diagnostic::warning(size.span, format!("this is taken to mean `{size} ptr`"))
            .help("add `ptr`: without it, MASM adds the size to the address")
    })
}

/// MASM 5 allows this. Any other mismatch of sizes would reach into the next variable.
fn low_byte_of_word(instruction: &Instruction, operands: &mut [Value]) -> Option<Diagnostic> {
    let [register, variable] = operands else { return None };
    let is_narrowed = matches!(register.class, Class::Register(own) if own.is_gpr8())
        && (variable.class, variable.size(), variable.is_cast) == (Class::Memory, Some(2), false)
        && instruction.name.is_any(&["mov", "add", "sub", "cmp"]);
    is_narrowed.then(|| {
        variable.kind = Some(Type::bytes(1));
        let message = "the operands differ in size, so only the low byte of this word is read";
        Diagnostic::warning(instruction.operands[1].span, message)
            .help("use a 16-bit register, or write `byte ptr` if the low byte is what you mean")
    })
}

/// `words[1]`.
fn index_in_bytes(value: &Value, written: &Expression) -> Option<Diagnostic> {
    let Node::Binary(Binary::Index, parts) = &written.node else { return None };
    let [Expression { node: Node::Name(name), .. }, Expression { node: Node::Brackets(index), .. }] =
        &**parts
    else {
        return None;
    };
    let (Node::Number(index), Some(size @ (2 | 4))) = (&index.node, value.size()) else {
        return None;
    };
    (value.is_variable && index % i64::from(size) != 0).then(|| {
        Diagnostic::warning(
            written.span,
            format!("an index counts bytes, so this is partway through an element of `{name}`"),
        )
        .help(format!("for element {index}, write `{name}[{index} * {size}]`"))
    })
}

fn bare_variable(
    instruction: &Instruction,
    value: &Value,
    written: &Expression,
) -> Option<Diagnostic> {
    let Node::Name(name) = &written.node else { return None };
    (instruction.wants_brackets && value.is_variable && !instruction.name.is("lea")).then(|| {
        Diagnostic::warning(
            written.span,
            format!("this is the value of `{name}`, which in IDEAL mode needs brackets"),
        )
        .help(format!("write `[{name}]`, or for its address `offset {name}`"))
    })
}
