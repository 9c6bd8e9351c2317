//! Tells LC-3 source from other files, without assembling it.

use asmlab_asm_core::{Diagnostic, SourceFile, rough_lines};

use crate::number::{Number, register};
use crate::operation::Operation;

const LC3_ONLY: [&str; 7] = [".ORIG", ".FILL", ".BLKW", ".STRINGZ", "HALT", "GETC", "PUTS"];
const LC4_LOADS: [&str; 2] = ["CONST", "HICONST"];

/// How many lines are plainly written for the LC-3, or for the LC-4, which we then refuse by name.
pub fn source_evidence(text: &[u8]) -> usize {
    let mut count = 0;
    for words in rough_lines(text).map(first_words).filter(|[first, ..]| !first.is_empty()) {
        // These settle it, however many other lines, such as `HLT` or `CMP`, would pass for x86.
        if places(".ORIG", words) || is_lc4(words) {
            return rough_lines(text).count() + 1;
        }
        count += usize::from(is_lc3(words));
    }
    count
}

fn is_lc3([first, second, third]: [&str; 3]) -> bool {
    let is_instruction =
        |name: &str, operand: &str| register(operand).is_some() && Operation::named(name).is_some();
    [first, second].iter().any(|word| is_any(word, &LC3_ONLY))
        || is_instruction(first, second)
        || is_instruction(second, third)
}

/// One error for a file that would otherwise get one on every line.
pub fn check_is_lc3(file: &SourceFile) -> Result<(), Diagnostic> {
    let lines = || file.lines().map(|(span, line)| (span, first_words(line)));
    if lines().any(|(_, words)| words[..2].iter().any(|word| is_any(word, &[".ORIG"]))) {
        return Ok(());
    }
    if file.text.contains(&0) {
        let message = format!("{} is not LC-3 source or an LC-3 object", file.path.display());
        return Err(Diagnostic::unplaced(message).help("source must be saved as plain text"));
    }
    match lines().find(|&(_, words)| is_lc4(words)) {
        Some((span, _)) => {
            Err(Diagnostic::error(span, "this is a program for the LC-4, not the LC-3")
                .help("the LC-4 is a different machine, which asmlab does not run"))
        }
        None => Ok(()),
    }
}

/// Whether a line is `directive` and an address. Without one, it may be a local label in NASM.
fn places(directive: &str, [first, second, _]: [&str; 3]) -> bool {
    first.eq_ignore_ascii_case(directive) && Number::parse(second).is_some()
}

fn is_lc4(words @ [first, second, third]: [&str; 3]) -> bool {
    let is_load = |name, operand| is_any(name, &LC4_LOADS) && register(operand).is_some();
    places(".ADDR", words)
        || first.eq_ignore_ascii_case(".FALIGN")
        || is_load(first, second)
        || is_load(second, third)
}

/// A line's first three words, or empty strings.
fn first_words(line: &[u8]) -> [&str; 3] {
    let code = line.split(|byte| matches!(byte, b';' | b'#' | b'"')).next().unwrap_or_default();
    let is_gap = |byte: &u8| !byte.is_ascii_graphic() || matches!(byte, b',' | b':');
    let mut words = code.split(is_gap).filter(|word| !word.is_empty());
    std::array::from_fn(|_| words.next().and_then(|word| str::from_utf8(word).ok()).unwrap_or(""))
}

fn is_any(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(word))
}
