//! Each platform's language, as an editor sees it.

use std::sync::OnceLock;

use crate::Language;

pub static X86: Language = Language {
    name: "x86",
    comment: ';',
    extension: "asm",
    starter: include_str!("../../languages/x86.asm"),
    glossary: include_str!("../../languages/x86.txt"),
    selectors: &[("ah", 0), ("ax", 8)],
    parsed: OnceLock::new(),
};

pub static MIPS: Language = Language {
    name: "MIPS",
    comment: '#',
    extension: "s",
    starter: include_str!("../../languages/mips.s"),
    glossary: include_str!("../../languages/mips.txt"),
    selectors: &[("$v0", 0), ("$2", 0)],
    parsed: OnceLock::new(),
};

pub static LC3: Language = Language {
    name: "LC-3",
    comment: ';',
    extension: "asm",
    starter: include_str!("../../languages/lc3.asm"),
    glossary: include_str!("../../languages/lc3.txt"),
    selectors: &[],
    parsed: OnceLock::new(),
};
