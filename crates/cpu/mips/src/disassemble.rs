use crate::registers::NAMES;
use crate::{Field, Form, Instruction};

pub(crate) fn disassemble(pc: u32, word: u32) -> String {
    let Some(form) = Form::of(word) else {
        return format!(".word {word:#010x}");
    };
    let Instruction { rs, immediate, .. } = Instruction::decode(pc, word);
    let operand = |field: &Field| {
        let value = field.extract(word);
        match field {
            Field::Rd | Field::Rs | Field::Rt => format!("${}", NAMES[value as usize]),
            Field::Fd | Field::Fs | Field::Ft | Field::Dd | Field::Ds | Field::Dt => {
                format!("$f{value}")
            }
            Field::Control => format!("${value}"),
            Field::Shift | Field::Flag | Field::SetFlag | Field::Code => value.to_string(),
            Field::ExtractedSize => (value + 1).to_string(),
            Field::InsertedSize => (value + 1).saturating_sub(immediate).to_string(),
            Field::Signed => (immediate as i32).to_string(),
            Field::Unsigned => format!("{value:#x}"),
            Field::Memory => format!("{}(${})", immediate as i32, NAMES[usize::from(rs)]),
            Field::Branch | Field::Jump => format!("{immediate:#010x}"),
        }
    };
    let operands: Vec<String> = form.fields.iter().map(operand).collect();
    format!("{} {}", form.mnemonic, operands.join(", ")).trim_end().to_owned()
}
