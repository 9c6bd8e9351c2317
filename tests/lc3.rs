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
    assert_eq!(steps / 500, 40, "the first tick comes after 40 ms");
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
    let cases: [(&str, &[&str]); 10] = [
        (".FILL 1\n.BLKW 3", &["only data", "together with the program"]),
        ("ADD R0, R0, #1", &["a.asm:2", "ran past its last line", "HALT"]),
        ("NOT R0, R0\n.FILL xFFFF", &["a.asm:3", "xFFFF, which is not an instruction"]),
        ("JSR F\nHALT\nF AND R7, R7, #1\nRET", &["a.asm:5", "RET went to x0001", "save it"]),
        ("LD R2, P\nJMP R2\nP .FILL x5000", &["a.asm:3", "jumped to x5000", "R2"]),
        ("NOP\nTRAP x40", &["a.asm:3", "no routine for TRAP x40"]),
        ("TRAP 25", &["a.asm:2", "did you mean `TRAP x25`?"]),
        ("LD R0, T\nPUTS\nT .STRINGZ \"Hi\"", &["a.asm:3", "R0 holds x0048", "LEA"]),
        (".FILL xD000", &["a.asm:2", "only on PennSim", "--machine pennsim"]),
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

/// The report of a run that ends with `status`, and whose messages hold `phrases`.
#[track_caller]
fn report(lines: &str, options: &str, status: i32, phrases: &[&str]) -> serde_json::Value {
    let folder = folder(lines);
    folder.asmlab(&format!("run a.asm --report r.json {options}")).expect(status, phrases);
    folder.json("r.json")
}

#[test]
fn every_machine_has_the_same_traps() {
    let set: String = (1..7).map(|n| format!("ADD R{n}, R{n}, #{n}\n")).collect();
    let rest = "GETC\nOUT\nIN\nOUT\nLEA R0, T\nPUTS\nLEA R0, P\nPUTSP\nHALT";
    let folder = folder(&format!("{set}{rest}\nT .STRINGZ \"cd\"\nP .FILL x6665\n.FILL x67"));
    for machine in ["lc3-2e", "lc3-3e", "pennsim"] {
        let command = format!("run a.asm --machine {machine} --report r.json");
        let finished = folder.asmlab_typing(&command, "ab").expect(0, &[]);
        assert_eq!(finished.stdout, "a\nInput a character> b\nbcdefg");
        let registers = &folder.json("r.json")["registers"];
        (1..7).for_each(|n| assert_eq!(registers[format!("r{n}")], n));
        assert_eq!(registers["pc"], 0x300E);
        let refused = format!("--machine {machine}");
        report("AND R0, R0, #0\nPUTS", &refused, 1, &["a.asm:3", "R0 holds x0000"]);
    }
}

#[test]
fn the_machines_differ_over_r7_codes_and_the_mode_bit() {
    let program = "ADD R7, R7, #5\nOUT\nADD R1, R1, #-1\nHERE LEA R2, HERE\nHALT";
    for (machine, r7, psr) in
        [("lc3-2e", 0x3002, 0x8001), ("lc3-3e", 5, 0x8004), ("pennsim", 0x3002, 0x8001)]
    {
        let registers = &report(program, &format!("--machine {machine}"), 0, &[])["registers"];
        assert_eq!((&registers["r7"], &registers["psr"]), (&r7.into(), &psr.into()), "{machine}");
    }
}

#[test]
fn each_machine_protects_its_own_addresses() {
    let cases = [
        ("x0400", "lc3-2e", 0),
        ("xFE20", "lc3-2e", 0),
        ("x2FFF", "lc3-3e", 1),
        ("xFDFF", "lc3-3e", 0),
        ("xFE00", "lc3-3e", 1),
        ("x2FFF", "pennsim", 1),
        ("xFE20", "pennsim", 0),
    ];
    for (address, machine, status) in cases {
        let program = format!("ADD R0, R0, #7\nSTI R0, P\nLDI R1, P\nHALT\nP .FILL {address}");
        let phrases: &[&str] = if status == 0 { &[] } else { &["a.asm:3", address, "protected"] };
        let report = report(&program, &format!("--machine {machine}"), status, phrases);
        assert_eq!(report["registers"]["r1"], if status == 0 { 7 } else { 0 });
    }
    report("OUT\nSTI R0, P\nHALT\nP .FILL x2FFF", "--machine pennsim", 0, &[]);
    report("OUT\nLD R1, P\nJMP R1\nP .FILL x0200", "--machine lc3-3e", 1, &["went to x0200"]);
}

#[test]
fn a_compiled_loop_is_stopped_on_the_same_step_by_protection() {
    let program = "LD R1, TOP\nAGAIN ADD R2, R2, #-1\nLDR R0, R1, #0\nBRnzp TEST\n\
        TEST AND R3, R2, #15\nBRnp AGAIN\nADD R1, R1, #-1\nBRnzp AGAIN\nTOP .FILL xF000";
    for machine in ["lc3-3e", "pennsim"] {
        let run = |engine| report(program, &format!("--machine {machine} {engine}"), 1, &["x2FFF"]);
        assert_eq!(run("--seed 1"), run("--seed 1 --engine interpreter"));
    }
}

const HANDLERS: &str = "
        .ORIG x0800
        LD R0, KEY_AT
        STI R0, KEY_VECTOR
        LD R0, ENABLE
        STI R0, KBSR
        LEA R0, REFUSED
        STI R0, ACV_VECTOR
        LD R0, USER_PSR
        STR R0, R6, #-1
        LD R0, USER_PC
        STR R0, R6, #-2
        ADD R6, R6, #-2
        RTI
REFUSED LDI R0, PSR
        LDR R1, R6, #0
        HALT
KEY_AT  .FILL x1000
KEY_VECTOR .FILL x0180
ACV_VECTOR .FILL x0102
ENABLE  .FILL x4000
KBSR    .FILL xFE00
PSR     .FILL xFFFC
USER_PSR .FILL x8002
USER_PC .FILL x3000
        .END
        .ORIG x1000
        LDI R0, KBDR
        OUT
        ADD R2, R2, #1
        RTI
KBDR    .FILL xFE02
        .END
        .ORIG x3000
WAIT    ADD R3, R2, #-3
        BRnp WAIT
        LDR R0, R3, #0
        .END";

#[test]
fn the_third_edition_has_interrupts_and_exceptions() {
    let folder = Folder::with(&[("a.asm", HANDLERS)]);
    assert_eq!(
        folder.asmlab_typing("run a.asm --report r.json", "abc").expect(0, &[]).stdout,
        "abc"
    );
    let report = folder.json("r.json");
    assert_eq!(report["machine"], "lc3-3e");
    for (name, value) in [("r0", 0x0002), ("r1", 0x3002), ("r6", 0x2FFE)] {
        assert_eq!(report["registers"][name], value, "{name}");
    }
    folder.asmlab_typing("run a.asm", "ab").expect(1, &["waiting for input"]);
}

#[test]
fn a_second_edition_program_sets_up_its_own_interrupts() {
    let program = "LEA R0, KEY\nSTI R0, VECTOR\nLD R0, ENABLE\nSTI R0, KBSR
WAIT    ADD R1, R1, #0\nBRz WAIT\nADD R0, R1, #0\nOUT\nHALT
KEY     LDI R1, KBDR\nRTI
VECTOR  .FILL x0180\nENABLE .FILL x4000\nKBSR .FILL xFE00\nKBDR .FILL xFE02";
    let finished = run(program, "k").expect(0, &[]);
    assert_eq!((&*finished.stdout, &*finished.stderr), ("k", ""));
    let elsewhere = program.replace("LEA R0, KEY", "LD R0, ENABLE");
    run(&elsewhere, "k").expect(1, &["a key's interrupt went to x4000"]);
}

#[test]
fn full_stops_are_ticks_when_the_timer_is_manual() {
    let program = "ADD R0, R0, #1\nSTI R0, TMI
POLL    LDI R0, TMR\nBRzp KEY\nLD R0, T\nOUT
KEY     LDI R0, KBSR\nBRzp POLL\nGETC\nOUT\nBRnzp POLL
T       .FILL x54\nTMR .FILL xFE08\nTMI .FILL xFE0A\nKBSR .FILL xFE00";
    assert_eq!(run(program, "a..b.").expect(1, &["waiting for input"]).stdout, "aTTbT");
}

pub const COURSE_OS: &str = "
        .ORIG x0000
        .BLKW x25 STOP
        .FILL STOP
        .BLKW x1DA
        LD R0, OPEN
        STI R0, MPR
        LD R0, HELLO
        STI R0, DDR
        LD R7, USER
        JMPT R7
STOP    AND R0, R0, #0
        STI R0, MCR
OPEN    .FILL x0FF8
HELLO   .FILL x21
USER    .FILL x3000
MPR     .FILL xFE12
DDR     .FILL xFE06
MCR     .FILL xFFFE
        .END";

#[test]
fn a_course_os_boots_in_place_of_ours() {
    let folder = folder("STI R0, VIDEO\nHALT\nVIDEO .FILL xC000");
    folder.write("os.asm", COURSE_OS);
    let finished = folder.asmlab("run os.asm a.asm --report r.json");
    assert_eq!(finished.expect(1, &["a.asm:2", "xC000, which is protected"]).stdout, "!");
    let report = folder.json("r.json");
    assert_eq!((&report["machine"], &report["steps"]), (&"pennsim".into(), &0.into()));
}

#[test]
fn a_course_os_in_the_folder_is_loaded_for_traps_that_only_it_has() {
    let os = COURSE_OS
        .replace(".BLKW x1DA", ".BLKW x1A STOP\n.FILL SHOUT\n.BLKW x1BF STOP")
        .replace("OPEN    .FILL", "SHOUT STI R0, DDR\nRET\nOPEN .FILL");
    let folder = folder("TRAP x40\nHALT");
    folder.write("lc3os.asm", &os);
    assert_eq!(folder.asmlab("run a.asm").expect(0, &["lc3os.asm has"]).stdout, "!!");
    folder.asmlab("build a.asm -o a.obj").expect(0, &[]);
    folder.asmlab_typing("pennsim", "as a.asm").expect(0, &[]);
    assert_eq!(folder.read("a.obj"), b"\x30\x00\xF0\x40\xF0\x25");

    folder.write("b.asm", ".ORIG x3000\nTRAP x41");
    assert_eq!(folder.asmlab("run b.asm").expect(1, &["no routine for TRAP x41"]).stdout, "");
    folder.write("otherOS.asm", &os);
    folder.asmlab("run a.asm").expect(1, &["no routine for TRAP x40"]);
}

#[test]
fn the_machine_is_told_from_the_files() {
    let cases = [
        ("HALT\n.FILL xC000\n.FILL xD000", "lc3-2e"),
        ("NOP\nNOP\nNOP\nHLT\nHALT", "lc3-2e"),
        ("MUL R0, R0, R0\nHALT", "pennsim"),
        ("STR R0, R0, #0\nHALT\n.FILL xFE08", "pennsim"),
        ("HALT\n.FILL xC000\n.FILL x7C00", "pennsim"),
        ("HALT\n.END\n.ORIG x4000\n.FILL 1", "lc3-3e"),
        ("TRAP x30\nHALT\n.END\n.ORIG x30\n.FILL T\n.END\n.ORIG x1000\nT RTI", "lc3-3e"),
        ("TRAP x30\nHALT\n.END\n.ORIG x30\n.FILL T\n.END\n.ORIG x1000\nT RET", "lc3-2e"),
    ];
    for (program, machine) in cases {
        assert_eq!(report(program, "", 0, &[])["machine"], machine, "{program}");
    }
}

#[test]
fn depending_on_the_machine_is_pointed_out_unless_one_was_chosen() {
    let cases = [
        ("OUT\nADD R1, R1, #1\nADD R0, R7, #0\nHALT", "r7-across-trap", 4),
        ("OUT\nBRn #0\nST R0, #2\nHALT", "codes-after-trap", 3),
        ("A LEA R0, A\nST R0, B\nBRp #0\nHALT\nB .FILL 0", "codes-after-lea", 4),
        ("NOP\nSTR R0, R6, #-1\nSTR R0, R6, #-3\nHALT", "protected-address", 3),
    ];
    for (program, check, line) in cases {
        let findings = &report(program, "", 0, &["--machine lc3-3e"])["findings"];
        assert_eq!(findings.as_array().unwrap().len(), 1, "{findings}");
        assert_eq!((&findings[0]["check"], &findings[0]["line"]), (&check.into(), &line.into()));
        assert_eq!(report(program, "--machine lc3-2e", 0, &[])["findings"], serde_json::json!([]));
    }
}

#[test]
fn warnings_depend_on_the_machine() {
    report("ADD R0, R0, #16\nHALT", "", 0, &["warning", "acts as -16, not 16"]);
    report("ADD R0, R0, #16\nHALT", "--machine pennsim", 1, &["error", "acts as -16"]);
    let folder = folder("JSR F\nHALT\nF OUT\nRET");
    folder.asmlab("build a.asm").expect(0, &["overwrites R7"]);
    assert_eq!(folder.asmlab("run a.asm --machine lc3-3e").expect(0, &[]).stderr, "");
}

#[test]
fn lc3_ensembles_objects_run_and_take_labels_from_other_files() {
    let text = "LC-3 OBJ FILE\n\n.TEXT\n3000\n4\nA002\nF021\nF025\n????\n\n.SYMBOL\n\
        ADDR | EXT | LABEL\n0000 |   1 | DATA\n\n.LINKER_INFO\nADDR | LABEL\n3003 | DATA\n\n\
        .DEBUG\n# DEBUG SYMBOLS\n====================\n";
    let binary = b"obj\x21\x10\0\x01\0\0\x40\x01\0\xff\x21\0\
        \x01\0\x40\0\0\0\0\0\0\0\0\0\x04\0\0\0\0\0\0\0DATA";
    let folder = Folder::with(&[("a.obj", text)]);
    folder.write("data.obj", binary);
    assert_eq!(folder.asmlab("run a.obj data.obj").expect(0, &[]).stdout, "!");
    folder.asmlab("run a.obj").expect(1, &["no file defines `DATA`"]);
    folder.write("data.obj", &binary[..binary.len() - 1]);
    folder.asmlab("run a.obj data.obj").expect(1, &["data.obj is cut short"]);
}

#[test]
fn an_object_brings_the_symbols_beside_it() {
    let folder = folder("START HALT");
    for file in ["a.obj", "a.sym"] {
        folder.asmlab(&format!("build a.asm -o {file}")).expect(0, &[]);
    }
    for inputs in ["a.obj", "a.obj a.sym"] {
        folder.asmlab(&format!("build {inputs} -o b.sym")).expect(0, &[]);
        assert_eq!(folder.read("b.sym"), folder.read("a.sym"));
    }
}

#[test]
fn an_object_that_is_cut_short_is_noticed() {
    let folder = folder("HALT\n.BLKW 4\nLAST .FILL 1\nAFTER");
    for file in ["a.obj", "a.sym"] {
        folder.asmlab(&format!("build a.asm -o {file}")).expect(0, &[]);
    }
    assert!(!folder.asmlab("build a.obj").expect(0, &[]).stderr.contains("warning"));
    let whole = folder.read("a.obj");
    folder.write("a.obj", &whole[..6]);
    folder.asmlab("run a.obj").expect(0, &["`LAST` is at x3005, beyond x3000-x3001", "cut short"]);
    folder.write("a.obj", &whole[..5]);
    folder.asmlab("run a.obj").expect(1, &["a.obj is cut short"]);
}

#[test]
fn lc4_files_are_refused_by_name() {
    let files: [(&str, &[u8]); 3] = [
        ("a.asm", b".CODE\n.ADDR x0000\nCMP R1, R2"),
        ("b.asm", b".DATA\nT .FILL #1\n.CODE\nMAIN CONST R1, #1\nCMP R1, R2\nJMP MAIN"),
        ("a.obj", b"\xCA\xDE\0\0\0\x01\x90\x01"),
    ];
    for (name, bytes) in files {
        let folder = Folder::with(&[]);
        folder.write(name, bytes);
        folder.asmlab(&format!("run {name}")).expect(1, &["LC-4, not the LC-3"]);
    }
}
