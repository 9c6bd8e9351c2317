//! From a mnemonic and its operands to machine words.

use std::sync::LazyLock;

use asmlab_asm_core::{Diagnostic, Span};
use asmlab_cpu_mips::{FORMS, Field, Form, SPIM_FORMS};
use rustc_hash::FxHashMap;

use crate::code::{Code, Part};
use crate::mistakes;
use crate::operand::{Operand, Shape};
use crate::pseudo::{self, Family, PSEUDO_INSTRUCTIONS};

/// Everything that one mnemonic can stand for.
#[derive(Default)]
struct Meanings {
    forms: Vec<&'static Form>,
    pseudo: Option<&'static (&'static str, Family)>,
}

static MEANINGS: LazyLock<FxHashMap<&str, Meanings>> = LazyLock::new(|| {
    let mut all: FxHashMap<&str, Meanings> = FxHashMap::default();
    for form in FORMS.iter().chain(&SPIM_FORMS) {
        all.entry(form.mnemonic).or_default().forms.push(form);
    }
    for pseudo in PSEUDO_INSTRUCTIONS {
        all.entry(pseudo.0).or_default().pseudo = Some(pseudo);
    }
    all
});

fn meanings_of(word: &str) -> Option<&'static Meanings> {
    MEANINGS.get(word).or_else(|| MEANINGS.get(&*word.to_ascii_lowercase()))
}

pub fn mnemonics() -> impl Iterator<Item = &'static str> {
    MEANINGS.keys().copied()
}

pub fn is_mnemonic(word: &str) -> bool {
    meanings_of(word).is_some()
}

pub fn forms_of(mnemonic: &str) -> impl Iterator<Item = &'static Form> {
    meanings_of(mnemonic).map_or(&[][..], |meanings| &meanings.forms).iter().copied()
}

pub fn pseudo_of(mnemonic: &str) -> Option<&'static (&'static str, Family)> {
    meanings_of(mnemonic)?.pseudo
}

/// A machine instruction is preferred to an expansion. `mnemonic` is a known one, and `code` is empty.
pub fn encode(
    mnemonic: &str,
    at: Span,
    operands: &[Operand],
    mut code: Code,
) -> Result<Code, Diagnostic> {
    let Meanings { forms, pseudo } = meanings_of(mnemonic).expect("the mnemonic is known");
    if forms.iter().any(|form| encode_basic(form, operands, &mut code).is_some()) {
        return Ok(code);
    }
    match pseudo.and_then(|found| pseudo::expand(found, operands, code)) {
        Some(code) if code.configuration.refuses_pseudo_instructions => {
            let error = Diagnostic::error(at, "pseudo-instructions are turned off");
            Err(error.help(match forms.first() {
                Some(_) => format!("the machine has `{mnemonic}`, but not with these operands"),
                None => format!("the machine has no `{mnemonic}`: write out what it stands for"),
            }))
        }
        Some(code) => Ok(code),
        None => Err(mistakes::wrong_operands(&mnemonic.to_ascii_lowercase(), at, operands)),
    }
}

fn encode_basic(form: &Form, operands: &[Operand], code: &mut Code) -> Option<()> {
    if form.fields.len() != operands.len() {
        return None;
    }
    let (mut numbers, mut target) = ([0; 3], None);
    for (index, (field, operand)) in form.fields.iter().zip(operands).enumerate() {
        use Field::*;
        match (field, &operand.shape) {
            (Rd | Rs | Rt | Control, &Shape::Register(number))
            | (Fd | Fs | Ft | Dd | Ds | Dt, &Shape::FloatRegister(number)) => {
                numbers[index] = number.into();
            }
            (Memory, Shape::Memory(Some(offset), base)) => {
                numbers[index] = fitting(Signed, offset.constant()?)?;
                numbers[index + 1] = (*base).into();
            }
            (Branch, Shape::Value(value)) if value.label.is_some() => {
                target = Some((Part::Branch, value))
            }
            (Jump, Shape::Value(value)) if value.label.is_some() => {
                target = Some((Part::Jump, value))
            }
            (_, Shape::Value(value)) => numbers[index] = fitting(*field, value.constant()?)?,
            _ => return None,
        }
    }
    code.put_form(form, &numbers);
    code.is_spim_syntax = SPIM_FORMS.as_ptr_range().contains(&std::ptr::from_ref(form));
    if let Some((part, value)) = target {
        code.fill_last(part, value);
    }
    Some(())
}

/// The numbers that a field can hold, if it is one for a number.
pub fn range_of(field: Field) -> Option<std::ops::RangeInclusive<i32>> {
    match field {
        Field::Signed => Some(i16::MIN.into()..=i16::MAX.into()),
        Field::Unsigned | Field::Shift | Field::Flag | Field::SetFlag | Field::Code => {
            Some(0..=field.extract(u32::MAX) as i32)
        }
        _ => None,
    }
}

pub fn fitting(field: Field, number: i32) -> Option<u32> {
    range_of(field)?.contains(&number).then_some(number as u32)
}
