//! What the search has found, each as a small case.

use asmlab_session::{BackEnd, Files, Goal, Replay, Session, State, fixed_setup};
use serde_json::{Value, json};

use crate::files::{REPLAYS, replay_of};
use crate::{Case, messages};

fn source(text: &str) -> Case {
    Case::of("a.asm", text.replace('|', "\n"))
}

fn boot(case: &Case) -> Session {
    Session::new(&case.program(), &fixed_setup(1), BackEnd::Interpreter).unwrap()
}

fn changed_replay(machine: &str, change: impl Fn(&mut Value)) -> Replay {
    let mut json = REPLAYS.iter().find(|json| json["machine"] == machine).unwrap().clone();
    change(&mut json);
    let case = replay_of(&json);
    Replay::from_bytes(&case.files.read(&case.paths[0]).unwrap()).unwrap()
}

#[test]
fn a_nasm_label_has_the_size_of_the_data_after_it() {
    let text = "bits 16| org 100h| code: ret| x: times 6 db 0| y times 2 dd 0| alone:| also:| db 1
        pair:| dw 1, 2| last:";
    let program = source(text).program();
    let sizes = ["code", "x", "y", "alone", "also", "pair", "last"]
        .map(|name| program.image().symbol(name).unwrap().element_size);
    assert_eq!(sizes, [None, Some(1), Some(4), Some(1), Some(1), Some(2), None]);
}

#[test]
fn an_origin_far_out_of_range_is_an_error() {
    assert!(source("org 100h| nop| org -9223372036854775808").build(Goal::Link).has_errors());
}

#[test]
fn a_replay_with_impossible_settings_is_refused() {
    let huge = json!({"Sized": {"base": "Heap", "columns": 1 << 20, "rows": 1 << 20}});
    for (name, value) in [("steps_per_second", json!(0)), ("bitmap", huge)] {
        let build = changed_replay("mars", |json| json["settings"][name] = value.clone()).build();
        assert!(messages(&build).contains("settings are damaged"), "{name}");
    }
}

#[test]
fn a_replay_may_jump_from_anywhere() {
    let jump =
        json!({"step": 1, "micros": 0, "action": {"jump": {"pc": 0x9000, "from": u32::MAX}}});
    let replay = changed_replay("lc3-2e", |json| json["log"] = json!([jump]));
    let mut session = replay.open(&replay.build(), BackEnd::Interpreter).unwrap();
    assert!(matches!(session.run(9), State::Faulted(_)));
}

/// Scrolling these a pixel at a time made a program that prints for ever seem to hang.
#[test]
fn cga_and_vesa_screens_scroll_by_whole_characters() {
    // In mode 101h, line 102 crosses from the first bank to the second.
    for (ax, bx, height) in [(4, 0, 8), (6, 0, 8), (0x4f02, 0x101, 16)] {
        let picture = |row: u8, then: &str| {
            let text = format!(
                "bits 16| org 100h| mov ax, {ax}| mov bx, {bx}| int 10h
                mov ah, 2| mov bh, 0| mov dx, {row} * 256 + 1| int 10h
                mov ax, 0900h + 'R'| mov bx, 3| mov cx, 38| int 10h| {then}| int 20h"
            );
            let mut session = boot(&source(&text));
            assert_eq!(session.run(1000), State::Exited(0));
            session.picture().unwrap()
        };
        let scroll = |ax| format!("mov ax, {ax}| mov bh, 0| mov cx, 0101h| mov dx, 1426h| int 10h");
        let row = 102 / height;
        assert!(picture(row, "") != picture(row + 1, ""));
        assert!(picture(row + 2, &scroll(0x602)) == picture(row, ""), "up in mode {ax:x}");
        assert!(picture(row, &scroll(0x701)) == picture(row + 1, ""), "down in mode {ax:x}");
        assert!(picture(row, &scroll(0x600)).pixels().iter().all(|&pixel| pixel == 0));
    }
}

#[test]
fn a_slice_ends_once_much_has_been_printed() {
    let text = ".data| long: .byte 65 : 500000| .byte 0| .text| main: la $a0, long| li $v0, 4
        syscall| j main";
    let mut session = boot(&source(text));
    assert_eq!(session.run_slice(10_000, 100), State::Paused);
    assert_eq!(session.printed(), 500_000);
}

#[test]
fn scrolling_stays_on_the_screen_whatever_the_bios_variables_say() {
    let text = "bits 16| org 100h| mov ax, 13h| int 10h| push 40h| pop ds
        mov byte [84h], 255| mov byte [85h], 32
        mov ax, 0600h| mov bh, 9| xor cx, cx| mov dx, 0FFFFh| int 10h| int 20h";
    let mut session = boot(&source(text));
    assert_eq!(session.run(100), State::Exited(0));
    assert_eq!(session.read_memory(0xa0000 + 320 * 200 - 1, 2).unwrap(), [9, 0]);
}

#[test]
fn an_empty_lc3_object_may_start_past_the_end_of_memory() {
    assert!(matches!(boot(&Case::of("a.obj", [0xff, 0xff])).run(100), State::Faulted(_)));
}
