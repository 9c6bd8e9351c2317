//! Writing, opening and saving.

use asmlab_session::{Language, TokenKind};
use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;

use crate::programs::{COUNTDOWN, DOUBLE};
use crate::student::Student;

const CTRL: Modifiers = Modifiers::COMMAND;

#[test]
fn a_new_program_in_each_language_runs_and_is_saved_by_name() {
    for language in Language::all() {
        let mut student = Student::starts(&[], &[]);
        student.clicks(&format!("New {}", language.name));
        student.presses(Key::F5);
        student.window.get_by_label("Hello, world!");
        student.window.get_by_label("Problems");
        student.chords(CTRL, Key::S);
        student.enters("Path", student.path("hello.asm").to_str().unwrap());
        assert_eq!(student.reads("hello.asm"), language.starter.as_bytes());
        student.window.get_by_label("hello.asm");
    }
}

#[test]
fn an_error_shows_as_it_is_typed_and_goes_when_it_is_fixed() {
    let mut student = Student::opens(COUNTDOWN);
    student.clicks("Breakpoint on line 6");
    student.goes_to(5);
    student.types("BRz AGAIM");
    student.presses(Key::Enter);
    student.sees("1 error to fix");
    student.presses(Key::F5);
    student.sees("did you mean AGAIN?");
    student.presses(Key::End);
    student.presses(Key::Backspace);
    student.types("N");
    student.sees("Ready at");
    student.presses(Key::F5);
    student.sees("Breakpoint at main.asm:7");
    assert_eq!(student.reads("main.asm"), COUNTDOWN.as_bytes());
}

#[test]
fn saving_changes_only_the_bytes_that_were_edited() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let files: [[Vec<u8>; 3]; 5] = [
        [b"\xef\xbb\xbf.ORIG x3000\r\n".into(), b"RET\r\n".into(), b"HALT \t\r\n.END".into()],
        [b".ORIG x3000\n".into(), b"RET\r".into(), b"HALT\r.END\r\n\r\n".into()],
        [
            b".ORIG x3000 ; \xc9\xcd\xcd\xcd\xcd\xbb\r\n".into(),
            b"RET\r\n".into(),
            b"HALT\r\n.END\r\n\x1a".into(),
        ],
        [b".ORIG x3000 ; caf\xe9 cr\xe8me\n".into(), b"RET\n".into(), b"HALT\n.END\n".into()],
        [utf16("\u{feff}.ORIG x3000\r\n"), utf16("RET\r\n"), utf16("HALT\r\n.END\r\n")],
    ];
    for [before, added, after] in files {
        let mut student =
            Student::starts(&["main.asm"], &[("main.asm", &[&*before, &after].concat())]);
        student.goes_to(2);
        student.window.event(Event::Paste("RET\n".into()));
        student.waits();
        student.sees("Line 3: HALT");
        student.chords(CTRL, Key::S);
        assert_eq!(student.reads("main.asm"), [before, added, after].concat());
    }
}

#[test]
fn a_character_that_the_encoding_lacks_is_not_lost_silently() {
    let source = b".ORIG x3000 ; \xcd\xcd\xcd\xcd\nHALT\n.END\n";
    let mut student = Student::starts(&["main.asm"], &[("main.asm", source)]);
    student.presses(Key::End);
    student.types(" ; €");
    student.chords(CTRL, Key::S);
    student.sees("was not saved");
    assert_eq!(student.reads("main.asm"), source);
    student.clicks("Change it to UTF-8");
    student.chords(CTRL, Key::S);
    assert_eq!(student.reads("main.asm"), ".ORIG x3000 ; ════\nHALT ; €\n.END\n".as_bytes());
}

#[test]
fn unsaved_edits_outlast_a_crash_until_they_are_discarded() {
    let mut first = Student::opens(DOUBLE);
    first.asks("light or dark");
    first.types("# precious\n");
    let mut second = first.starts_again(&["main.asm"]);
    second.sees("Line 1: # precious");
    second.sees("unsaved edits from last time");
    second.clicks("Discard them");
    second.starts_again(&["main.asm"]).does_not_see("precious");
}

#[test]
fn another_editors_changes_are_taken_in_but_never_overwritten_unasked() {
    let mut student = Student::opens(COUNTDOWN);
    student.clicks("Breakpoint on line 6");
    student.edits_elsewhere("main.asm", &format!("; one\n; two\n{COUNTDOWN}"));
    assert_eq!(student.breakpoints(), ["Breakpoint on line 8"]);
    student.goes_to(1);
    student.types("; mine ");
    std::fs::write(student.path("main.asm"), "; theirs").unwrap();
    student.chords(CTRL, Key::S);
    assert_eq!(student.reads("main.asm"), b"; theirs");
    student.clicks("Keep mine");
    student.chords(CTRL, Key::S);
    assert!(student.reads("main.asm").starts_with(b"; mine ; one\n"));
}

#[test]
fn replacing_can_be_undone_and_done_again() {
    let mut student = Student::opens(COUNTDOWN);
    student.chords(CTRL, Key::H);
    student.types("again");
    student.sees("1 of 2");
    student.enters("Replacement", "MORE");
    student.clicks("Replace all");
    student.sees("BRp MORE");
    student.chords(CTRL, Key::Z);
    student.sees("BRp AGAIN");
    student.chords(CTRL, Key::Y);
    student.sees("MORE   ADD");
}

#[test]
fn labels_are_completed_and_found() {
    let mut student = Student::opens(COUNTDOWN);
    student.goes_to(8);
    student.types("LD R2, le");
    student.sees("Complete as LEFT");
    student.presses(Key::Tab);
    student.presses(Key::Enter);
    student.sees("Line 8: LD R2, LEFT");
    student.presses(Key::ArrowUp);
    student.presses(Key::End);
    student.presses(Key::F12);
    student.chords(CTRL, Key::Slash);
    student.sees("Line 11: ;LEFT");
}

#[test]
fn a_typed_folder_opens_with_a_tab_for_each_file_and_is_remembered() {
    let files: [(&str, &[u8]); 3] = [
        ("lab/asmlab.toml", b"sources = ['main.s', 'stop.s']"),
        ("lab/main.s", b".globl main\nmain: jal stop\n"),
        ("lab/stop.s", b".globl stop\nstop: li $v0, 10\nsyscall\n"),
    ];
    let mut student = Student::starts(&[], &files);
    student.chords(CTRL, Key::O);
    student.enters("Path", student.path("lab/mian.s").to_str().unwrap());
    student.sees("there is no file called");
    student.chords(CTRL, Key::O);
    student.enters("Path", &format!("{:?}", student.path("lab")));
    student.clicks("Step");
    student.sees("Line 2, current: stop:");
    student.clicks("main.s");
    student.sees("Line 2: main:");
    student.clicks("Light or dark");
    let mut again = student.starts_again(&[]);
    again.clicks("lab");
    again.sees("Ready at main.s:2");
}

#[test]
fn settings_of_another_format_are_not_read() {
    for (format, is_read) in [(1, true), (2, false)] {
        let settings = format!(r#"{{"format": {format}, "content": {{"recent": [["old.asm"]]}}}}"#);
        let student = Student::starts(&[], &[("store/window.json", settings.as_bytes())]);
        assert_eq!(student.window.query_by_label("old.asm").is_some(), is_read);
    }
}

#[test]
fn lines_are_coloured_and_services_explained() {
    use TokenKind::*;
    let [mips, lc3, x86] =
        ["mars", "pennsim", "pc"].map(|name| Language::of_machine(name).unwrap());
    let kinds =
        |language: &Language, line| Vec::from_iter(language.tokens(line).iter().map(|it| it.kind));
    assert_eq!(
        kinds(mips, "add: lw $t0, 4($sp) # it's"),
        [Label, Instruction, Register, Number, Register, Comment]
    );
    assert_eq!(kinds(lc3, "TOP LD R1, xFE ; é"), [Label, Instruction, Register, Number, Comment]);
    assert_eq!(kinds(x86, r"path db 'C:\', each ; 0"), [Label, Directive, Text, Name, Comment]);
    let help = |language: &Language, line, earlier: &[&'static str]| {
        language.service(line, earlier.iter().copied())
    };
    assert!(
        help(mips, "syscall", &["la $a0, text", "li $v0, 4"])
            .unwrap()
            .contains("prints the string")
    );
    assert!(help(x86, "INT 0x21", &["mov ax, 4C00h"]).unwrap().contains("ends the program"));
    assert!(help(lc3, "DONE TRAP x25", &[]).unwrap().contains("HALT"));
    assert_eq!(help(x86, "int 21h", &["mov ah, bl", "mov ah, 9"]), None);
}
