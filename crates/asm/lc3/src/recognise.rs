//! Tells LC-3 source from other files, without assembling it.

use asmlab_asm_core::{Diagnostic, SourceFile, Span};

use crate::number::register;
use crate::operation::Operation;

const LC3_ONLY: [&str; 7] = [".ORIG", ".FILL", ".BLKW", ".STRINGZ", "HALT", "GETC", "PUTS"];
const LC4_ONLY: [&str; 4] = [".ADDR", ".FALIGN", ".OS", "HICONST"];

/// How many lines are plainly written for the LC-3, or for the LC-4, which we then refuse by name.
pub fn source_evidence(text: &[u8]) -> usize {
    let is_evidence = |line: &&[u8]| {
        let [first, second, third] = first_words(line);
        let is_instruction =
            |name, operand| register(operand).is_some() && Operation::named(name).is_some();
        [first, second].iter().any(|word| is_any(word, &LC3_ONLY) || is_any(word, &LC4_ONLY))
            || is_instruction(first, second)
            || is_instruction(second, third)
    };
    text.split(|byte| matches!(byte, b'\n' | b'\r')).filter(is_evidence).count()
}

/// One error for a file that would otherwise get one on every line.
pub fn check_is_lc3(file: &SourceFile) -> Result<(), Diagnostic> {
    let line_with = |names: &[&str]| -> Option<Span> {
        let has_name = |line| first_words(line)[..2].iter().any(|word| is_any(word, names));
        file.lines().find(|(_, line)| has_name(line)).map(|(span, _)| span)
    };
    if line_with(&[".ORIG"]).is_some() {
        return Ok(());
    }
    if file.text.contains(&0) {
        let message = format!("{} is not LC-3 source or an LC-3 object", file.path.display());
        return Err(Diagnostic::unplaced(message).help("source must be saved as plain text"));
    }
    match line_with(&LC4_ONLY) {
        Some(span) => Err(Diagnostic::error(span, "this is a program for the LC-4, not the LC-3")
            .help("the LC-4 is a different machine, which asmlab does not run")),
        None => Ok(()),
    }
}

/// A line's first three words, or empty strings.
fn first_words(line: &[u8]) -> [&str; 3] {
    let code = line.split(|byte| b";#\"".contains(byte)).next().unwrap_or_default();
    let is_gap = |byte: &u8| !byte.is_ascii_graphic() || b",:".contains(byte);
    let mut words = code.split(is_gap).filter(|word| !word.is_empty());
    std::array::from_fn(|_| words.next().and_then(|word| str::from_utf8(word).ok()).unwrap_or(""))
}

fn is_any(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(word))
}
