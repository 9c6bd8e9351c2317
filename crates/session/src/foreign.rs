//! Programs in languages that asmlab does not have, as a search of the web turns up.

use asmlab_asm_core::{Diagnostic, Sources};

/// Each with words that give it away.
const LANGUAGES: [(&str, &[&str]); 3] = [
    ("64-bit x86", &["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "rsp"]),
    ("RISC-V", &["ecall", "auipc"]),
    ("C", &["stdio.h", "stdlib.h"]),
];

/// Names the language under the first error, if any line with an error has one of its words.
pub(crate) fn point_out(diagnostics: &mut [Diagnostic], sources: &Sources) {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    let mut lines =
        errors.filter_map(|error| Some(sources.line_text(sources.location(error.span?))));
    let Some(advice) = lines.find_map(|line| advice_on(&line)) else { return };
    if let Some(first) = diagnostics.iter_mut().find(|diagnostic| diagnostic.is_error()) {
        *first = first.clone().help(advice);
    }
}

fn advice_on(line: &str) -> Option<String> {
    line.split(|c: char| !c.is_alphanumeric() && !"._".contains(c)).find_map(|word| {
        let is_its = |words: &[&str]| words.iter().any(|own| own.eq_ignore_ascii_case(word));
        let (language, _) = LANGUAGES.iter().find(|(_, words)| is_its(words))?;
        Some(format!(
            "`{word}` suggests {language}, but asmlab runs only 16-bit x86, MIPS and LC-3 assembly"
        ))
    })
}
