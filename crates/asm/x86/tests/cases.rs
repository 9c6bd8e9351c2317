//! Each file in `cases` is a test. A line's comment says what the line must give:
//!
//! - `;= B8 01 00`: these bytes, once the program is loaded with its PSP at segment 1000h
//! - `;! some words`: an error or warning that holds these words, in its message or its help
//!
//! There must be no other error or warning.

use std::path::Path;

use asmlab_asm_core::{Diagnostic, Severity};

use crate::{Build, build_one, bytes_at};

#[test]
fn every_line_gives_what_its_comment_says() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut failures = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains(";=") || text.contains(";!"), "{} expects nothing", path.display());
        let build = build_one(&text);
        for (number, line) in (1..).zip(text.lines()) {
            let failure = wrong_message(&build, number, line).or(wrong_bytes(&build, number, line));
            let name = path.file_name().unwrap().display();
            failures.extend(failure.map(|failure| format!("{name}:{number}: {failure}")));
        }
        assert!(build.diagnostics.iter().all(|found| found.span.is_some()), "{:?}", build.errors());
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn wrong_message(build: &Build, number: u32, line: &str) -> Option<String> {
    let is_here = |found: &&Diagnostic| {
        found.span.is_some_and(|span| build.sources.location(span).line == number)
    };
    let shown = |found: &Diagnostic| {
        let severity = if found.severity == Severity::Error { "error" } else { "warning" };
        format!("{severity}: {}; {}", found.message, found.help.join("; "))
    };
    let found: Vec<String> = build.diagnostics.iter().filter(is_here).map(shown).collect();
    match (line.split_once(";! "), &found[..]) {
        (None, []) => None,
        (Some((_, words)), [only]) if only.contains(words) => None,
        _ => Some(format!("got {found:?}")),
    }
}

fn wrong_bytes(build: &Build, number: u32, line: &str) -> Option<String> {
    let expected = line.split_once(";= ")?.1.split(" ;").next()?.trim();
    let Some(image) = build.program.as_ref().map(|_| build.image()) else {
        return Some("was not built".into());
    };
    let lines =
        image.lines.iter().filter(|line| line.location.file.0 == 0 && line.location.line == number);
    let bytes = lines.flat_map(|line| bytes_at(&image, line.address, line.length));
    let actual = bytes.map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ");
    (actual != expected).then(|| format!("got {actual}"))
}
