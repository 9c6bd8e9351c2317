//! `asmlab debug`, replays, and going back in scripts.

use std::io::{Read, Write};

use crate::support::{Folder, assert_holds};

/// The same program for each ISA: it adds 3, 2 and 1 to `total` through `add_on`, and prints a
/// character that it reads. The lines of the call and of the store have the same numbers in each.
const PROGRAMS: [(&str, &str); 3] = [
    (
        "cx",
        ".model tiny\n.code\norg 100h\nstart: mov cx, 3\nagain: call add_on\ndec cx\njnz again
        mov ah, 1\nint 21h\nint 20h\nadd_on: mov ax, total\nadd ax, cx\nmov total, ax\nret
        total dw 0\nend start",
    ),
    (
        "$s0",
        ".data\ntotal: .word 0\n.text\nli $s0, 3\nagain: jal add_on\naddi $s0, $s0, -1\nbnez $s0, again
        li $v0, 12\nsyscall\nj done\nadd_on: lw $t0, total\nadd $t0, $t0, $s0\nsw $t0, total\njr $ra
        done: move $a0, $v0\nli $v0, 11\nsyscall",
    ),
    (
        "r1",
        ".ORIG x3000\n\nAND R1, R1, #0\nADD R1, R1, #3\nagain JSR add_on\nADD R1, R1, #-1\nBRp again
        GETC\nOUT\nHALT\nadd_on LD R0, total\nADD R0, R0, R1\nST R0, total\nRET\ntotal .FILL 0\n.END",
    ),
];

fn debug(source: &str, commands: &str) -> String {
    let folder = Folder::with(&[("a.asm", source)]);
    folder.asmlab_typing("debug a.asm", commands.replace('|', "\n")).expect(0, &[]).stdout
}

/// The line of each stop.
fn stops(said: &str) -> Vec<u32> {
    let line = |text: &str| {
        text.strip_prefix("[step")?.split("a.asm:").nth(1)?.split(' ').next()?.parse().ok()
    };
    said.lines().filter_map(line).collect()
}

#[test]
fn it_steps_into_over_and_out_in_both_directions() {
    for (_, source) in PROGRAMS {
        let said = debug(source, "until 5|s|s|bt|finish|n|n|n|rn|rs|rs|rs|rs|rs|rf|goto end");
        assert_eq!(stops(&said)[1..], [5, 11, 12, 6, 7, 5, 6, 5, 7, 6, 14, 13, 12, 5, 6], "{said}");
        assert_holds(&said, &["#0  add_on+", "#1  again  a.asm:5"]);
    }
}

#[test]
fn breakpoints_have_conditions_and_counts_and_work_backwards() {
    for (counter, source) in PROGRAMS {
        let commands = format!(
            "b 13 if {counter} < 3 && total != 0|c|p total|c|p total|rc|p {counter}|d|b add_on|goto 0
            ignore 2 2|c|p total|info b"
        );
        let said = debug(source, &commands);
        let values: Vec<&str> =
            said.lines().filter(|line| !line.starts_with(' ') && line.contains(" = ")).collect();
        assert_eq!(
            values,
            ["total = 3", "total = 5", &format!("{counter} = 2"), "total = 5"],
            "{said}"
        );
        assert_holds(&said, &["(hits: 3)"]);
    }
}

#[test]
fn a_watch_stops_after_a_write_and_going_back_before_it() {
    for (_, source) in PROGRAMS {
        let said = debug(source, "watch total|c|c|rc|rc|rc");
        let hits: Vec<&str> =
            said.lines().filter_map(|line| line.strip_prefix("Breakpoint 1: total = ")).collect();
        assert_eq!(
            (&stops(&said)[1..5], hits),
            (&[14, 14, 13, 13][..], vec!["3", "5", "3", "0"]),
            "{said}"
        );
    }
}

#[test]
fn input_and_edits_in_the_past_start_a_new_future() {
    for (counter, source) in PROGRAMS {
        let commands = format!(
            "c|input q|goto 0|c|who {counter}|who total|set {counter} = 2|c|p total|input z"
        );
        let said = debug(source, &commands);
        assert_holds(&said, &["Waiting for input", "afresh", "total = 7", "ended with code 0"]);
        let printed: Vec<&str> = said.lines().filter(|line| line.len() == 1).collect();
        assert_eq!(printed, ["q", "q", "z"], "{said}");
        assert!(stops(&said).windows(2).any(|pair| pair == [6, 13]), "{said}");
    }
}

#[test]
fn each_step_has_a_sentence() {
    let sentences = |source: &str, commands: &str| -> Vec<String> {
        let said = debug(source, commands);
        said.lines()
            .filter_map(|line| Some(line.strip_prefix('`')?.split_once("` ")?.1.into()))
            .collect()
    };
    let [x86, mips, lc3] =
        PROGRAMS.map(|(_, source)| sentences(source, "until 13|e|s|e|until 5|e"));
    assert_eq!(
        x86[..2],
        [
            "read ax = 0, cx = 3; and wrote ax = 3, PF = 1.",
            "read ds = 2048 (0800h), ax = 3; and wrote [total] = 3."
        ]
    );
    assert_eq!(x86[2], "read ZF = 0; and went to again.");
    assert_eq!(mips[0], "read t0 = 0, s0 = 3; and wrote t0 = 3.");
    assert_eq!(lc3[1], "read r0 = 3; and wrote [total] = 3.");
    let said = sentences("mov al, 200\nmov bl, 2\nmul bl\npush ax\nhlt", "si|e|si 2|e|si|e");
    assert_eq!(said[0], "wrote al = -56 (0C8h).");
    assert_holds(&said[1], &["read bl = 2, ax = 200 (00C8h)", "wrote ax = 400 (0190h)", "CF = 1"]);
    let stacked = ".model small\n.stack\n.data\nlast dw 0\n.code\npush ax\nhlt\nend";
    assert!(!sentences(stacked, "si|e")[0].contains("last"));
    assert_holds(&said[2], &["wrote sp = ", "] = 400 (0190h)"]);
}

#[test]
fn it_stops_on_an_interrupt_and_shows_the_handler_on_the_stack() {
    let source =
        "bits 16\norg 100h\nmov ax, 251Ch\nmov dx, tick\nint 21h\ncall idle\nidle: jmp idle
        tick: inc word [cs:count]\niret\ncount: dw 0";
    let said = debug(source, "catch|c|c|p count|d|until tick|bt|finish|finish|rsi|rc");
    assert_holds(
        &said,
        &["any interrupt", "count = 1", "#0  tick", "<interrupt>\n#2  idle  a.asm:7", "#3"],
    );
    assert_eq!(stops(&said).last(), Some(&3), "{said}");
}

#[test]
fn checks_are_on_and_a_profile_can_be_asked_for() {
    let said = debug(".text\nli $t0, 1\nbeq $t5, $t0, done\ndone: nop", "c|profile");
    assert_holds(&said, &["warning", "a.asm:3", "`goto 1` goes there", "Profile of 3 steps"]);
}

#[test]
fn a_wrong_command_is_explained_and_shows_in_the_status() {
    let folder = Folder::with(&[("a.asm", PROGRAMS[0].1)]);
    let commands = "contine\nb 99\nb 5 if totl == 1\np 1 +\nset al = 300\ngoto 5\np 1/0\nwatch ax\nsave a.asm\nd 7";
    folder.asmlab_typing("debug a.asm", commands).expect(
        2,
        &[
            "did you mean `continue`",
            "no code from line 99",
            "though it has `total`",
            "not an expression",
            "does not fit",
            "steps 0 to 0",
            "divides by zero",
            "only memory",
            "end in .replay",
            "no breakpoint 7",
        ],
    );
}

#[test]
fn expressions_use_the_programs_labels_and_numbers() {
    let source =
        ".model small\n.data\nlist dw 5, -2, 7\ntext db 'Hi', 0\n.code\nmov ax, @data\nmov ds, ax
        mov si, offset list + 2\nhlt\nend";
    let asked = [
        "list[2]",
        "[si] == -2",
        "*si < 0",
        "byte ptr [list+2]",
        "text == 'H'",
        "&text - &list",
        "(0FFh & 101b) << 1",
        "zf",
    ];
    let said = debug(source, &format!("s 3|p {}|x/3d list|x/s text", asked.join("|p ")));
    for (expression, value) in
        asked.into_iter().zip(["7", "1", "1", "-2 (0FEh)", "1", "6", "10 (000Ah)", "0"])
    {
        assert_holds(&said, &[&format!("{expression} = {value}\n")]);
    }
    assert_holds(&said, &["list:  5 -2 7", "\"Hi\""]);
}

fn drive(source: &str, options: &str, lines: &str) {
    let script = format!("def main(m):\n  {}\n", lines.replace('|', "\n  "));
    let folder = Folder::with(&[("a.asm", source), ("a.star", &script)]);
    folder.asmlab(&format!("run a.asm --script a.star {options}")).expect(0, &[]);
}

#[test]
fn a_script_goes_back_and_finds_the_last_write() {
    for (counter, source) in PROGRAMS {
        let lines = format!(
            "expect(m.last_write('total'), None)|m.type('q')|m.run()|write = m.last_write('total')\
             |expect([write.file, write.line, m.last_write('{counter}').line], ['a.asm', 13, 6])\
             |m.back(m.steps() - write.step)|expect([m.read('total'), m.output()], [5, ''])\
             |m.write('total', 0)|expect(m.last_write('total'), None)|m.run()|expect(m.read('total'), 6)"
        );
        drive(source, "", &lines);
    }
}

#[test]
fn a_pixel_is_followed_back_through_a_double_buffer_but_not_into_a_sprite() {
    let pc =
        "bits 16\norg 100h\nmov ax, 13h\nint 10h\nmov ax, 5000h\nmov es, ax\nmov byte [sprite], 9
        mov byte [es:330], 4
        mov si, sprite\nmov di, 700\nmov cx, 8\nrep movsb
        push es\npop ds\npush 0A000h\npop es\nxor si, si\nxor di, di\nmov cx, 16000\nrep movsd\nret
        sprite: times 8 db 1";
    drive(
        pc,
        "",
        "m.run()|expect([m.last_write(pixel = at).line for at in [(10, 1), (60, 2), (0, 0)]], [8, 12, 20])",
    );
    let mips =
        ".data\nscreen: .space 4096\nback: .space 4096\n.text\nli $t0, 0xff0000\nsw $t0, back+132
        copy: lw $t0, back($t1)\nsw $t0, screen($t1)\naddi $t1, $t1, 4\nblt $t1, 4096, copy";
    drive(
        mips,
        "--set bitmap=256x256/8@static",
        "m.run()|expect(m.last_write(pixel = (1, 1)).line, 6)",
    );
    let planar = "bits 16\norg 100h\nmov ax, 12h\nint 10h\nmov ax, 0C04h\nmov cx, 9\nmov dx, 9\nint 10h\ninc cx\nint 10h\nret";
    drive(planar, "", "m.run()|expect(m.last_write(pixel = (9, 9)).line, 8)");
}

#[test]
fn a_character_is_followed_back_through_scrolling() {
    let source =
        "bits 16\norg 100h\nmov ah, 9\nmov dx, rows\nmov cx, 24\nagain: int 21h\nloop again
        mov dx, mark\nint 21h\nmov dx, rows\nint 21h\nint 21h\nret
        rows: db 'row', 13, 10, '$'\nmark: db 'mark', 13, 10, '$'";
    drive(
        source,
        "",
        "m.run()|expect([m.text()[21].strip(), m.last_write(cell = (1, 21)).line], ['mark', 9])",
    );
}

const COPIER: &str =
    ".data\nname: .asciiz \"in.txt\"\ntext: .space 9\n.text\nla $a0, name\nli $v0, 13\nsyscall
    move $a0, $v0\nla $a1, text\nli $a2, 8\nli $v0, 14\nsyscall\nla $a0, text\nli $v0, 4\nsyscall
    li $v0, 5\nsyscall\nmove $s0, $v0\nla $a0, name\nli $a1, 1\nli $v0, 13\nsyscall\nlw $t0, ($s0)";

#[test]
fn a_replay_opens_anywhere_at_its_end_and_touches_no_file() {
    let folder = Folder::with(&[
        ("private/a.asm", COPIER),
        ("private/in.txt", "kept"),
        ("private/other.txt", "secret"),
    ]);
    folder.asmlab_typing("run private/a.asm --record a.replay", "77\n").expect(1, &["a.asm:23"]);
    let mut json = String::new();
    flate2::read::GzDecoder::new(&folder.read("a.replay")[..]).read_to_string(&mut json).unwrap();
    assert!(
        json.starts_with("{\"format\":1,") && !json.contains("secret") && !json.contains("private")
    );

    let elsewhere = Folder::with(&[("in.txt", "changed")]);
    elsewhere.write("a.replay", folder.read("a.replay"));
    let said =
        elsewhere.asmlab_typing("debug a.replay", "p s0\nwho s0\ngoto 0\nc").expect(0, &[]).stdout;
    assert_holds(&said, &["a.asm:23", "s0 = 77", "a.asm:18", "kept", "error"]);
    assert_eq!(std::fs::read_dir(elsewhere.path("")).unwrap().count(), 2);
    assert_eq!(elsewhere.read("in.txt"), b"changed");
    elsewhere.asmlab("run a.replay").expect(2, &["asmlab debug a.replay"]);
}

#[test]
fn a_damaged_or_newer_replay_is_refused() {
    let folder = Folder::with(&[("a.asm", PROGRAMS[0].1)]);
    folder.asmlab_typing("run a.asm --record a.replay", "q").expect(0, &[]);
    let whole = folder.read("a.replay");
    let (mut flipped, mut newer) =
        (whole.clone(), flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    flipped[whole.len() / 2] ^= 1;
    newer.write_all(br#"{"format": 2}"#).unwrap();
    for (bytes, phrase) in [
        (&whole[..whole.len() - 9], "is damaged"),
        (&flipped, "is damaged"),
        (b"", "is not a replay"),
        (&newer.finish().unwrap(), "newer asmlab"),
    ] {
        folder.write("b.replay", bytes);
        folder.asmlab("debug b.replay").expect(2, &[phrase]);
    }
}

#[test]
fn what_was_played_becomes_a_test() {
    let folder = Folder::assignment(PROGRAMS[2].1, "");
    folder.asmlab_typing("debug lab", "c\npress \"\nsave played.star").expect(0, &[]);
    folder.write("lab/tests.star", folder.read("played.star"));
    assert_eq!(folder.mark(PROGRAMS[2].1, 0)["score"], 1.0);
    assert_eq!(folder.mark(&PROGRAMS[2].1.replace("\nOUT", ""), 1)["score"], 0.0);
}
