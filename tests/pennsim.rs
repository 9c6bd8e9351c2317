//! `asmlab pennsim`.

use crate::lc3::COURSE_OS;
use crate::support::{Folder, assert_holds};

const PROGRAM: &str = "
        .ORIG x3000
        JSR TWICE
Store   ST R0, VALUE
Done    HALT
TWICE   ADD R0, R0, R0
        NOP
        RET
VALUE   .FILL 0
        .END";
const LOAD: &str = "as os.asm\nld os.obj\nas a.asm\nld a.obj\n";
const RUNNING: &str = "use the 'stop' command to interrupt execution\n";

fn folder() -> Folder {
    Folder::with(&[("os.asm", COURSE_OS), ("a.asm", PROGRAM)])
}

/// What `commands` print, once both files are loaded.
fn replies(folder: &Folder, commands: &str) -> String {
    folder.write("s.lcs", format!("{LOAD}{commands}\nquit"));
    let output = folder.asmlab("pennsim -t -s s.lcs --max-steps 1000000").expect(0, &[]).stdout;
    let (_, rest) = output.split_once("Loaded symbol file 'a.sym'\n").expect(&output);
    rest.strip_suffix("Bye!\n").expect(&output).to_owned()
}

#[test]
fn a_grading_script_prints_what_pennsim_prints() {
    let exchanges = [
        ("b set x3000", "Breakpoint set at x3000"),
        ("BREAK set done", "Breakpoint set at x3002 ('done')"),
        ("c", &format!("{RUNNING}!Hit breakpoint at x3000\n")),
        ("set r0 -5 # a comment", "Register R0 updated to value xFFFB"),
        ("n", ""),
        ("l", "x3001 : x3004 : ST R0, VALUE"),
        ("s", "Hit breakpoint at x3002\n"),
        ("Check value -10", "TRUE (Check value -10)"),
        ("check R0 7", "FALSE (check R0 7) (actual value: xFFF6)"),
        ("set x4000 x4001 x7", "Memory locations x4001 to x4001 updated to x7"),
        ("check x4001 x4002 7", "FALSE (check x4001 x4002 7) (actual value: x4002:x0000)"),
        ("check P", "FALSE (check P) (actual value: N)"),
        ("check count", "1 check passed, 3 failed"),
        ("c", RUNNING),
        ("stop", "Stopped at x0208"),
        ("check xFFFE 0", "TRUE (check xFFFE 0)"),
        ("reset", "System reset"),
        ("check cumulative", " -> 2 checks passed, 3 failed"),
        ("s", "IllegalInstructionException: Undefined instruction:  x0000"),
        ("list", "x0200 : x0000 : .FILL x0000"),
        ("ld", "l[oa]d <filename>"),
        ("bogus 1", "Unknown command: bogus"),
    ];
    let commands = exchanges.map(|(command, _)| command).join("\r\n");
    let expected: String = exchanges.iter().map(|(_, reply)| format!("{reply}\n")).collect();
    assert_eq!(replies(&folder(), &commands), expected);
}

#[test]
fn commands_come_from_standard_input_at_a_prompt() {
    let finished = folder().asmlab_typing("pennsim -t", "list psr\n").expect(0, &[]);
    assert!(finished.stdout.ends_with("LC3 ISA\n\n==>psr : x8002\n\n==>\n"), "{finished:?}");
}

#[test]
fn an_assembly_error_is_given_in_pennsims_words_and_in_ours() {
    let folder = Folder::with(&[("b.asm", ".ORIG x3000\nADD R1,R1,#16\n.END")]);
    let finished = folder.asmlab_typing("pennsim", "as b.asm").expect(0, &["acts as -16"]);
    let error = "Assembly error: [line 2, 'ADD R1,R1,#16']: Immediate out of range\n";
    assert_holds(&finished.stdout, &[error]);
    assert!(!folder.path("b.obj").exists());
}

#[test]
fn misshapen_lines_are_reported_first_and_by_their_operands() {
    let cases = [
        ("Go: brz R1 ; hi", "Unexpected instruction format: actual: 'BRZ Reg'"),
        ("add r1, #1, Go", "Unexpected instruction format: actual: 'ADD Reg Num Label'"),
        (".FILL \"a\" 2", "Unexpected instruction format: actual: '.FILL String Num'"),
    ];
    for (line, reason) in cases {
        let folder = Folder::with(&[("b.asm", &format!(".ORIG x3000\nBR nowhere\n{line}"))]);
        let output = folder.asmlab_typing("pennsim", "as b.asm").stdout;
        assert_holds(&output, &[&format!("[line 3, '{line}']: {reason}\n")]);
    }
}

#[test]
fn an_offset_may_not_wrap_round_memory() {
    let output = replies(&folder(), "set x200 x71BF\ns\nset x200 x6181\nset r6 -1\ns");
    assert_holds(&output, &["accessing address xFFFF", "accessing address x0000"]);
}

#[test]
fn a_run_that_cannot_end_is_stopped_and_the_script_goes_on() {
    let folder = folder();
    folder.write("keys.txt", "");
    let spin = "set x3000 x0FFF";
    let count = "set x3000 x1021\nset x3001 x0FFE";
    let wait = "set pc x3000\ninput keys.txt\nset x3000 xA001\nset x3001 x07FE\nset x3002 xFE00";
    for setup in [spin, count, wait] {
        let output = replies(&folder, &format!("{setup}\nc\nlist R5"));
        assert_holds(&output, &["Stopped at x300", "R5 : x0000"]);
    }
    assert_holds(&replies(&folder, "script s.lcs"), &["runs itself"]);
}

#[test]
fn dumps_and_traces_harm_no_file() {
    let folder = folder();
    folder.write("t.txt", "precious");
    let commands = "d -check x3000 x3001 d.txt\nd x1 x2 a.asm\nd x1 x2 ../up.txt\n\
        trace on a.asm\ntrace off\ntrace on t.txt\ns\ns";
    let refusals =
        ["File a.asm already exists", "Error opening file: up.txt", "Error opening file: a.asm"];
    assert_holds(&replies(&folder, commands), &refusals);
    assert_eq!(folder.read("d.txt"), b"check x3000 x4802\ncheck x3001 x3004\n");
    assert_eq!(folder.read("a.asm"), PROGRAM.as_bytes());
    let trace = "0200 2007 0001 0FF8 0000 0000 0000 \n0201 B009 0000 0000 0001 FE12 0FF8 \n";
    assert_eq!(folder.read("t.txt"), trace.as_bytes());
    assert_eq!(folder.read(".asmlab-copies/t.txt.1"), b"precious");
}
