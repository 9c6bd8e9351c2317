//! LC-3 programs, with the operating system and the devices under them.

use crate::support::{Finished, Folder};

fn folder(lines: &str) -> Folder {
    Folder::with(&[("a.asm", &format!(".ORIG x3000\n{lines}\n.END\n"))])
}

fn run(lines: &str, input: &str) -> Finished {
    folder(lines).asmlab_typing("run a.asm --max-steps 1000000", input)
}

#[test]
fn the_traps_read_and_print() {
    let program = r#"
        GETC
        OUT
        IN
        OUT
        LEA R0, TEXT
        PUTS
        LEA R0, PACKED
        PUTSP
        HALT
TEXT    .STRINGZ " café "
PACKED  .FILL x6968
        .FILL x0021
        .FILL x3F3F"#;
    assert_eq!(run(program, "ab").expect(0, &[]).stdout, "a\nInput a character> b\nb café hi!");
}

#[test]
fn traps_keep_the_registers_and_halt_changes_none() {
    let set: String = (1..7).map(|n| format!("ADD R{n}, R{n}, #{n}\n")).collect();
    let rest = "IN\nLEA R0, T\nPUTS\nPUTSP\nOUT\nAND R7, R7, #0\nADD R7, R7, #-7\nHALT";
    let folder = folder(&format!("{set}{rest}\nT .STRINGZ \"ab\""));
    folder.asmlab_typing("run a.asm --report r.json", "k").expect(0, &[]);
    let registers = &folder.json("r.json")["registers"];
    for n in 1..7 {
        assert_eq!(registers[format!("r{n}")], n);
    }
    for (name, value) in [("r0", 0x300E), ("r7", 0xFFF9), ("pc", 0x300D), ("psr", 0x8004)] {
        assert_eq!(registers[name], value, "{name}");
    }
}

#[test]
fn a_program_can_drive_the_devices_itself() {
    let program = "
        LD R1, DEVICES
KEY     LDR R0, R1, #0
        BRzp KEY
        LDR R0, R1, #2
TICK    LDR R2, R1, #8
        BRzp TICK
READY   LDR R2, R1, #4
        BRzp READY
        STR R0, R1, #6
        STI R0, MCR
        OUT
DEVICES .FILL xFE00
MCR     .FILL xFFFE";
    let folder = folder(program);
    assert_eq!(folder.asmlab_typing("run a.asm --report r.json", "z").expect(0, &[]).stdout, "z");
    let steps = folder.json("r.json")["steps"].as_u64().unwrap();
    assert_eq!(steps / 4000, 40, "the first tick comes after 40 ms");
}

#[test]
fn a_course_can_add_and_replace_traps() {
    let traps = "
        .ORIG x0021
        .FILL TWICE
        .END
        .ORIG x0200
TWICE   STI R0, DDR
        STI R0, DDR
        RET
DDR     .FILL xFE06
        .END";
    let folder = folder(
        "
        LEA R0, MINE
        STI R0, VECTOR
        TRAP x40
        OUT
        LEA R0, TEXT
        PUTS
        HALT
MINE    LD R0, TEXT
        RET
VECTOR  .FILL x0040
TEXT    .STRINGZ \"ok\"",
    );
    folder.write("traps.asm", traps);
    assert_eq!(folder.asmlab("run traps.asm a.asm").expect(0, &[]).stdout, "oook");
}

#[test]
fn code_that_a_program_stores_can_run() {
    let program = "LD R1, THERE\nLD R0, CODE\nSTR R0, R1, #0\nJMP R1\nCODE HALT\nTHERE .FILL x5000";
    run(program, "").expect(0, &[]);
}

#[test]
fn a_fault_names_the_line_and_the_likely_cause() {
    let cases: [(&str, &[&str]); 9] = [
        ("ADD R0, R0, #1", &["a.asm:2", "ran past its last line", "HALT"]),
        ("NOT R0, R0\n.FILL xFFFF", &["a.asm:3", "xFFFF, which is not an instruction"]),
        ("JSR F\nHALT\nF AND R7, R7, #1\nRET", &["a.asm:5", "RET went to x0001", "save it"]),
        ("LD R2, P\nJMP R2\nP .FILL x5000", &["a.asm:3", "jumped to x5000", "R2"]),
        ("NOP\nTRAP x40", &["a.asm:3", "no routine for TRAP x40"]),
        ("TRAP 25", &["a.asm:2", "did you mean `TRAP x25`?"]),
        ("LD R0, T\nPUTS\nT .STRINGZ \"Hi\"", &["a.asm:3", "R0 holds x0048", "LEA"]),
        ("STR R0, R6, #-1", &["a.asm:2", "wrote to xFFFF", "R6 holds x0000"]),
        ("RTI", &["a.asm:2", "end with RET"]),
    ];
    for (program, phrases) in cases {
        assert_eq!(run(program, "").expect(1, phrases).stdout, "");
    }
}

#[test]
fn waiting_for_a_key_that_never_comes_is_starving() {
    let folder = folder("GETC\nHALT");
    folder.asmlab("run a.asm --report r.json").expect(1, &[]);
    assert_eq!(folder.json("r.json")["outcome"], "starved");
}

#[test]
fn built_files_run_alone_and_beside_source() {
    let folder = folder("LDI R0, DATA\nOUT\nHALT\nDATA .FILL x4000");
    folder.write("data.asm", ".ORIG x4000\n.FILL x21\n.END");
    for file in ["a.obj", "a.hex", "a.bin"] {
        folder.asmlab(&format!("build a.asm -o {file}")).expect(0, &[]);
        assert_eq!(folder.asmlab(&format!("run data.asm {file}")).expect(0, &[]).stdout, "!");
    }
    folder.asmlab("run a.asm a.obj").expect(1, &["overlaps"]);
}

#[test]
fn the_example_factors_a_number() {
    let folder = Folder::with(&[("a.asm", include_str!("../programs/lc3-primes/primes.asm"))]);
    let finished = folder.asmlab_typing("run a.asm", "32766\n").expect(0, &[]);
    assert_eq!(finished.stdout, "Number: 32766\n32766 = 2 x 3 x 43 x 127\n");
    assert_eq!(finished.stderr, "");
}
