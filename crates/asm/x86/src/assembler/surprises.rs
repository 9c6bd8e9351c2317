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
            Dialect::Nasm => self.address_as_number(instruction, operands),
            _ => low_byte_of_word(instruction, operands).or_else(|| {
                operands.iter().zip(&instruction.operands).find_map(|(value, written)| {
                    index_in_bytes(value, written)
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
