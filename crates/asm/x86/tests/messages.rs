//! What the cases cannot state: notes, and how often an error is given.

use crate::build_one;

#[test]
fn a_wrong_argument_shows_the_line_of_the_macro_that_used_it() {
    let build = build_one("load macro from\n  mov al, from\nendm\norg 100h\nload bx\n");
    let [error] = &build.diagnostics[..] else { panic!("{:?}", build.diagnostics) };
    assert_eq!(build.sources.text(error.span.unwrap()), "bx");
    let notes: Vec<_> = error.notes.iter().map(|note| build.sources.text(note.span)).collect();
    assert_eq!(notes, ["  mov al, from"]);
}

#[test]
fn a_full_segment_is_reported_once() {
    let build = build_one("fill macro\n  db 40000 dup (1)\nendm\norg 100h\nfill\nfill\nfill\n");
    assert_eq!(build.errors(), ["this makes the segment larger than 64 KB"]);
}

#[test]
fn a_dialect_is_told_however_late_it_shows() {
    let source = "nop\n".repeat(50) + "mov ax, total\ntotal resw 1\n";
    assert_eq!(build_one(source).com()[50..53], [0xb8, 0x35, 0x01]);
}
