//! Scripts: `m`, the checks, and `run --script`.

use serde_json::json;

use crate::samples::{ISAS, LC3, MIPS, X86};
use crate::support::{Finished, Folder, assert_holds, message, outcomes};

/// A function of `m`, whose first statement is on line 2.
fn function(name: &str, body: &str) -> String {
    let lines: Vec<String> =
        body.trim().lines().map(|line| format!("    {}\n", line.trim())).collect();
    format!("def {name}(m):\n{}", lines.concat())
}

fn run(source: &str, body: &str) -> Finished {
    Folder::with(&[("a.asm", source), ("a.star", &function("main", body))])
        .asmlab("run a.asm --script a.star")
}

/// An assignment with one test.
fn assignment(solution: &str, body: &str) -> Folder {
    Folder::assignment(
        solution,
        &(function("check", body) + "test('it', points = 4, script = check)"),
    )
}

/// Marks the solution with one piece of it replaced.
#[track_caller]
fn assert_fails(
    solution: &str,
    body: &str,
    (right, wrong): (&str, &str),
    outcome: &str,
    phrases: &[&str],
) {
    assert!(solution.contains(right));
    let marks = assignment(solution, body).mark(&solution.replace(right, wrong), 1);
    assert_eq!(outcomes(&marks), [outcome], "{marks:#}");
    assert_holds(message(&marks, 0), phrases);
}

const MIPS_ROUTINES: &str = "\
.data
count: .word 3
small: .byte 1, -2, 3
name: .asciiz \"Ann\"
.text
main: li $v0, 10
syscall
sum: li $v0, 0
more: lw $t0, ($a0)
add $v0, $v0, $t0
addi $a0, $a0, 4
addi $a1, $a1, -1
bgtz $a1, more
sw $v0, count
jr $ra
first: lbu $v0, ($a0)
jr $ra
mean: add.s $f0, $f12, $f14
jr $ra
wide: add.d $f0, $f12, $f14
jr $ra
down: addi $a0, $a0, -1
bgtz $a0, down
jr $ra
both: move $t9, $ra
jal down
li $a0, 5
jal down
jr $t9
";

const X86_ROUTINES: &str = "\
.model small
.stack 100h
.data
grid dw 10, 20, 30
ticks db 0
text db 'Hi$'
LIMIT equ 40
.code
main: mov ah, 4Ch
int 21h
minus proc far
push bp
mov bp, sp
mov ax, [bp+8]
sub ax, [bp+6]
pop bp
ret 4
minus endp
handler: inc ticks
iret
is_zero: cmp byte ptr [si], 0
ret
end main
";

const LC3_ROUTINES: &str = "\
.ORIG x3000
HALT
PLUS ST R0, KEPT
LDR R0, R6, #0
ADD R0, R0, R1
ADD R6, R6, #-1
STR R0, R6, #0
LD R0, KEPT
RET
KEPT .BLKW 1
WORD .STRINGZ \"go\"
.END
";

#[test]
fn none_can_be_given_where_it_is_the_default() {
    let script = "def main(m):\n  m.write('x', 5, size = None)\n  m.run(ms = None, until = None)
  expect(m.read('x', None, size = None), 5)";
    let folder =
        Folder::with(&[("a.s", ".data\nx: .word 0\n.text\nli $t0, 1"), ("a.star", script)]);
    folder.asmlab("run a.s --script a.star").expect(0, &[]);
}

#[test]
fn a_script_types_runs_and_reads_on_every_isa() {
    for isa in ISAS {
        let body = format!(
            "expect(m.steps(), 0)
             expect(m.run(), 'waiting')
             m.press('a')
             expect(m.run(until = 'shown'), 'paused')
             expect(m.reg('{register}'), ord('a'))
             m.set({register} = ord('x'))
             before = m.steps()
             expect([m.run(steps = 1), m.steps() - before], ['paused', 1])
             expect([m.run(), m.run(ms = 5)], ['exited', 'exited'])
             expect(m.reg('{register}'.upper()), ord('y'))
             print('saw', m.output())",
            register = isa.register,
        );
        let finished = run(&isa.program(&[isa.read, "shown:", isa.change, isa.print]), &body);
        assert!(finished.expect(0, &["saw y"]).stdout.starts_with('y'));
    }
}

#[test]
fn memory_is_read_and_written_in_its_declared_size() {
    let mips = "expect([m.read('count'), m.read('small', 3)], [3, [1, 254, 3]])
        expect(m.read('small+1', signed = True), -2)
        m.write('count', -1)
        expect(m.read(m.symbol('count'), 2, size = 2), [65535, 65535])
        m.write('name', 'Bo')
        expect(m.string('name'), 'Bon')
        m.write('count', 0.1)
        expect(m.read('count', float = True), 0.1)";
    run(MIPS_ROUTINES, mips).expect(0, &[]);
    let x86 = "m.write('grid+2', [7, 8])
        expect([m.read('grid', 3), m.read(m.symbol('grid') + 4)], [[10, 7, 8], 8])
        expect([m.symbol('LIMIT'), m.string('text', end = '$')], [40, 'Hi'])
        m.write('0B800h:2', 0x741)
        expect(m.read(0xB8002, size = 1), 0x41)";
    run(X86_ROUTINES, x86).expect(0, &[]);
    run(LC3_ROUTINES, "expect([m.read('WORD', 3), m.string('x3009')], [[103, 111, 0], 'go'])")
        .expect(0, &[]);
}

#[test]
fn calls_take_and_give_every_kind_of_value() {
    let mips = "expect(m.call('sum', a0 = [1, -2, -3], a1 = 3, returns = 'v0', signed = True), -4)
        expect(m.call('first', a0 = 'name', returns = ['v0']), ord('A'))
        expect(m.call('first', a0 = ['Zed', 0], returns = 'v0'), ord('Z'))
        m.set(a0 = m.spare([9, 8], size = 1) + 1)
        expect(m.call('first', returns = 'v0'), 8)
        expect(m.call('mean', f12 = 0.1, f14 = 2, returns = 'f0'), 2.1, tolerance = 1e-6)
        expect(m.call('wide', f12 = 0.1, f14 = 0.2, returns = 'f0', double = True), 0.1 + 0.2)
        expect([m.call('both', a0 = 9), m.calls('down'), m.calls('both')], [None, 2, 1])
        expect([m.reg('pc'), m.run()], [m.symbol('main'), 'exited'])
        expect(m.call('first', a0 = 'small', returns = 'v0'), 1)";
    run(MIPS_ROUTINES, mips).expect(0, &[]);
    let x86 = "expect(m.call('minus', stack = [9, 2], returns = 'ax'), 7)
        m.call('handler', changes = 'ticks')
        expect(m.read('ticks'), 1)
        expect([m.call('is_zero', si = [byte], returns = 'zf') for byte in [0, 1]], [True, False])";
    run(X86_ROUTINES, x86).expect(0, &[]);
    run(LC3_ROUTINES, "expect(m.call('PLUS', stack = [30], r1 = 12, returns = 'stack'), 42)")
        .expect(0, &[]);
}

#[test]
fn a_failed_call_says_what_was_given_and_what_went_wrong() {
    let body = "expect(m.call('sum', a0 = [1, 2], a1 = 2, returns = 'v0', changes = ['count']), 3)";
    let called = "Called `sum` with a0 = the address of [1, 2], a1 = 2.";
    let failures: [(_, _, &[&str]); 9] = [
        (
            ("sum: li $v0, 0", "sum: li $v0, 1"),
            "wrong",
            &[called, "expected | 3", "got | 4", "tests.star:2"],
        ),
        // It would pass if registers started at zero.
        (("sum: li $v0, 0", "sum: andi $v0, $v0, 0xFFFF"), "wrong", &["expected | 3"]),
        (("sw $v0, count", "move $s1, $v0"), "wrong", &["must leave s1 as it found it"]),
        (("sw $v0, count", "addi $sp, $sp, -8"), "wrong", &["2 words too many on the stack"]),
        (("sw $v0, count", "sb $zero, small+2"), "wrong", &["changed item [2] of `small`"]),
        (("sw $v0, count", "j main"), "wrong", &["ended before `sum` returned"]),
        (("sw $v0, count", "sw $v0, 1($a0)"), "fault", &[called, "main.asm:14:"]),
        (("sw $v0, count", "spin: addi $t0, $t0, 0\nj spin"), "limit", &[called, "lines 14-15"]),
        (("sum:", "summ:"), "missing", &["no label `sum`, though it has `summ`"]),
    ];
    for (change, outcome, phrases) in failures {
        assert_fails(MIPS_ROUTINES, body, change, outcome, phrases);
    }
}

#[test]
fn a_routine_is_called_as_the_solutions_is() {
    let far = "m.call('minus', stack = [9, 2], returns = 'ax')";
    assert_fails(
        X86_ROUTINES,
        far,
        ("proc far", "proc near"),
        "wrong",
        &["called as a far routine"],
    );
    assert_fails(
        X86_ROUTINES,
        "m.call('handler')",
        ("iret", "ret"),
        "wrong",
        &["must end with `iret`"],
    );
}

#[test]
fn an_assignment_can_change_the_convention() {
    let folder = assignment(MIPS_ROUTINES, "m.call('first', a0 = 'name')");
    let uses = |register| MIPS_ROUTINES.replace("lbu $v0", &format!("lbu ${register}"));
    folder.write("lab/asmlab.toml", "sources = ['main.asm']\npreserved = ['$t0']");
    assert_eq!(outcomes(&folder.mark(&uses("s0"), 0)), ["passed"]);
    assert_eq!(outcomes(&folder.mark(&uses("t0"), 1)), ["wrong"]);
}

#[test]
fn reference_gives_what_the_solution_had_each_time_round() {
    let each = "[expect_same(m.call('sum', a0 = [randint(1, 99), n], a1 = 2, returns = 'v0')) for n in [0, 1000]]";
    assert_fails(MIPS_ROUTINES, each, ("lw $t0", "lbu $t0"), "wrong", &[", 1000], a1 = 2"]);
    let kept = "expect(reference({'a': (m.read('count'), 0.5, None)}), {'a': (3, 0.5, None)})
        expect_same(m.read('small', 3), 'Look at small.')";
    let change = ("3\nsmall: .byte 1, -2", "4\nsmall: .byte 1, 2");
    assert_fails(
        MIPS_ROUTINES,
        kept,
        change,
        "wrong",
        &["Look at small.", "Item [1] is wrong", "[1, 254, 3]"],
    );
    let change = ("count: .word 3", "count: .word 4");
    let longer = "[reference(n) for n in range(m.read('count'))]";
    assert_fails(MIPS_ROUTINES, longer, change, "wrong", &["never takes with the solution"]);
    assert_fails(
        MIPS_ROUTINES,
        "1 // (4 - m.read('count'))",
        change,
        "wrong",
        &["tests.star:2:", "by zero"],
    );
    assert_fails(
        MIPS_ROUTINES,
        "expect_same(m.string('name'))",
        ("Ann", "Amy"),
        "wrong",
        &["got | \"Amy\""],
    );
}

#[test]
fn a_script_gives_part_of_the_marks_or_none() {
    let body = "count = m.read('count')\nscore(3 / count, 'Too many.')\nfail('Far', 'too many.') if count > 4 else None";
    let folder = assignment(MIPS_ROUTINES, body);
    for (count, score, words) in [(4, 3, "Too many."), (6, 0, "Far too many.")] {
        let marks = folder.mark(&MIPS_ROUTINES.replace(".word 3", &format!(".word {count}")), 1);
        assert_eq!((outcomes(&marks), &marks["score"]), (vec!["wrong"], &json!(score)));
        assert_holds(message(&marks, 0), &[words]);
    }
}

#[test]
fn time_passes_whether_the_program_sleeps_spins_or_waits() {
    let sleeper =
        MIPS.program(&["again: li $a0, 100\nli $v0, 32\nsyscall", MIPS.count, MIPS.repeat]);
    run(&sleeper, "[m.run(ms = 10) for _ in range(35)]\nexpect(m.reg('t0'), 3)").expect(0, &[]);
    run(
        &X86.next_key(),
        "expect(m.run(ms = 60000), 'waiting')\nm.wait(1000)\nexpect(m.steps() < 9, True)",
    )
    .expect(0, &[]);

    // Passing the time is not charged to the budget.
    let folder = assignment(&sleeper, "m.run(steps = 1)\nm.run(ms = 15000)");
    folder.write("main.asm", MIPS.program(&["again:", MIPS.count, MIPS.repeat]));
    assert_eq!(outcomes(&folder.marks("lab main.asm", 0)), ["passed"]);
}

#[test]
fn a_mistake_in_a_function_gives_its_line() {
    let mistakes = [
        ("m.reg('v9')", "no register `v9`"),
        ("m.call('sum', retruns = 'v0')", "did you mean `returns`?"),
        ("m.call('first', a0 = 'Zed')", "put it in a list"),
        ("m.call('first', a0 = 'name', changes = ['cuont'])", "did you mean `count`?"),
        ("m.read('cuont')", "`count`"),
        ("m.read(4)", "no memory at address 0x4"),
        ("m.read('count', 2000000000)", "at most"),
        ("m.write('small', 256)", "256 does not fit in 8 bits"),
        ("m.press('spcae')", "no key called \"spcae\""),
        ("m.run(ms = 1, steps = 1)", "only one of"),
        ("m.wait(-1)", "`ms` must be"),
        ("m.raed('count')", "`read`"),
        ("score(2)", "from 0 to 1"),
        ("test('inner')", "while a test is running"),
        ("a = []; a.append(a); expect(a, 1)", "too deeply nested"),
        ("for n in range(99): text = text + text if n else 'a'", "too much memory"),
    ];
    for (body, advice) in mistakes {
        let marks = assignment(MIPS_ROUTINES, body).marks("lab", 2);
        assert_eq!(outcomes(&marks), ["test-error"]);
        assert_holds(message(&marks, 0), &["tests.star:2:", advice]);
    }
    run(MIPS_ROUTINES, "m.reg('v9')").expect(2, &["a.star:2:", "no register"]);
    run(MIPS_ROUTINES, "reference(1)").expect(2, &["a.star:2:", "no solution"]);
}

#[test]
fn a_result_that_was_never_set_is_called_junk() {
    let body = "expect(m.call('first', a0 = 'name', returns = 'v0'), 65)";
    let unset = ["`first` never set v0", "junk", "expected | 65"];
    assert_fails(MIPS_ROUTINES, body, ("lbu $v0", "lbu $t0"), "wrong", &unset);
    let body = "expect(m.call('minus', stack = [5, 3], returns = ['ax', 'cf']), [2, 0])";
    let forgetful = ("mov ax, [bp+8]\nsub ax", "cmp ax");
    assert_fails(X86_ROUTINES, body, forgetful, "wrong", &["`minus` never set ax"]);
    run(LC3_ROUTINES, "expect(m.call('PLUS', returns = ['stack', 'r2']), 0)")
        .expect(1, &["`PLUS` never set r2"]);
    // One is set, though wrongly, and the other is an argument.
    let body = "expect(m.call('first', a0 = 'name', returns = ['v0', 'a0']), 0)";
    assert!(!run(MIPS_ROUTINES, body).expect(1, &[]).stderr.contains("junk"));
}

#[test]
fn run_with_a_script_reports_how_it_ended() {
    let endings = [
        (LC3.next_key(), "m.run()", 0, "paused"),
        (LC3.next_key(), "m.type('a')\nm.run()", 0, "exited"),
        (LC3.next_key(), "expect(1, 2)", 1, "wrong"),
        (LC3.program(&[LC3.read, "later:"]), "m.run(until = 'later')", 1, "starved"),
        (LC3.program(&[LC3.fault]), "m.run()", 1, "fault"),
        (LC3.busy(), "m.type('a')\nm.run()", 1, "limit"),
    ];
    for (source, body, status, outcome) in endings {
        let folder = Folder::with(&[("a.asm", &source), ("a.star", &function("main", body))]);
        folder
            .asmlab("run a.asm --script a.star --max-steps 9000 --report r.json")
            .expect(status, &[]);
        assert_eq!(folder.json("r.json")["outcome"], outcome);
    }
    let folder = Folder::with(&[("a.asm", &LC3.next_key()), ("a.star", "def mian(m): pass")]);
    folder.asmlab("run a.asm --script a.star").expect(2, &["no function `main`"]);
    folder.asmlab("run a.asm --script b.star").expect(2, &["no file called b.star"]);
}

#[test]
fn tests_can_be_grouped_chosen_and_left_for_a_person() {
    let tests = "test('a', stdin = 'A', group = 'one')\ntest('b', stdin = 'B', points = 2, group = 'one')\n\
                 test('c', stdin = 'C', needs = 'b', group = 'two')\nmanual('style', points = 5, group = 'two')";
    let folder = Folder::assignment(&LC3.next_key(), tests);
    let marks = folder.marks("lab", 0);
    assert_eq!(marks["groups"][0], json!({"name": "one", "score": 3, "max_score": 3}));
    assert_eq!(marks["manual"], json!([{"name": "style", "max_score": 5, "group": "two"}]));
    assert_holds(&folder.asmlab("test lab").stdout, &["one: 3/3", "Score: 4/4", "out of 5: style"]);
    for (choice, max_score) in
        [("--only a", 1), ("--only c", 3), ("--group one", 3), ("--group two --only a", 4)]
    {
        assert_eq!(folder.marks(&format!("lab {choice}"), 0)["max_score"], max_score);
    }
    folder.asmlab("test lab --group tow").expect(2, &["no group called \"tow\"", "`two`"]);
}

#[test]
fn a_student_sees_nothing_of_a_hidden_test_but_its_name_and_mark() {
    let folder =
        Folder::assignment(&LC3.next_key(), "def expecting(key): return chr(ord(key) + 1)");
    folder.write("lab/hidden.star", "test('secret', stdin = 'Q', stdout = expecting('Q'))");
    folder.write("main.asm", LC3.program(&[]));
    assert_holds(&folder.asmlab("test lab main.asm").stdout, &["secret", "Input: \"Q\""]);
    for format in ["text", "json"] {
        let shown = folder
            .asmlab(&format!("test lab main.asm --for-student --format {format}"))
            .expect(1, &[]);
        assert!(shown.stdout.contains("secret") && !shown.stdout.contains('Q'));
    }
}

#[test]
fn a_test_chooses_the_programs_seed() {
    let solution = MIPS.program(&["li $v0, 41\nsyscall\nli $v0, 1\nsyscall"]);
    let folder = Folder::assignment(&solution, "");
    let printed = |seed| folder.asmlab(&format!("run lab --seed {seed}")).stdout;
    let tests = format!(
        "test('a', stdout = '{}')\ntest('b', seed = 7, stdout = '{}')",
        printed(0),
        printed(7)
    );
    folder.write("lab/tests.star", tests);
    assert_ne!(printed(0), printed(7));
    assert_eq!(outcomes(&folder.marks("lab", 0)), ["passed"; 2]);
}

#[test]
fn random_cases_do_not_depend_on_how_many_calls_came_before() {
    let body = "[m.call('down', a0 = 1) for _ in range(m.read('count'))]\n\
                expect_same(randint(0, 1000000))";
    let hand_in = MIPS_ROUTINES.replace("count: .word 3", "count: .word 5");
    assert_eq!(outcomes(&assignment(MIPS_ROUTINES, body).mark(&hand_in, 0)), ["passed"]);
}

#[test]
fn a_script_that_waits_for_what_never_happens_ends() {
    let solution = "main: li $s0, 1\nagain: addiu $t0, $t0, 1\nj again";
    let tests = "def check(m):\n  for _ in range(1000000):\n    m.run(steps = 10000000)\n\
                 \x20   if m.reg('s0'): return\ntest('it', script = check)";
    let folder = Folder::assignment(solution, tests);
    folder.write("main.asm", solution.replace("$s0, 1", "$s0, 0"));
    assert_eq!(outcomes(&folder.marks("lab main.asm", 1)), ["limit"]);
}

#[test]
fn a_student_sees_nothing_of_a_solution_that_fails() {
    let folder = Folder::assignment("main: lw $t0, 3 # secret", "test('it')");
    folder.write("main.asm", "main: li $v0, 10\nsyscall");
    assert_holds(message(&folder.marks("lab main.asm", 2), 0), &["secret"]);
    let marks = folder.marks("lab main.asm --for-student", 2);
    assert_eq!(outcomes(&marks), ["test-error"]);
    assert!(!marks.to_string().contains("secret"), "{marks:#}");
}

#[test]
fn a_function_that_gives_false_fails() {
    let body = "return m.read('count') == 3";
    assert_fails(MIPS_ROUTINES, body, (".word 3", ".word 4"), "wrong", &["False", "tests.star:2"]);
}

#[test]
fn a_routine_that_does_not_come_back_is_shown_where() {
    let (body, leave) = ("m.call('both', a0 = 1)", "jr $t9");
    assert_fails(MIPS_ROUTINES, body, (leave, "jr $ra"), "limit", &["a call overwrites `ra`"]);
    let phrases = ["ended before `both` returned", "| sub $a0, $a0, $a0"];
    assert_fails(MIPS_ROUTINES, body, (leave, "sub $a0, $a0, $a0"), "wrong", &phrases);

    let lc3 = ".ORIG x3000\nHALT\nf ST R7, back\nJSR g\nLD R7, back\ng RET\nback .BLKW 1\n.END";
    assert_fails(lc3, "m.call('f')", ("LD R7, back", ""), "limit", &["a call overwrites `r7`"]);
    let marks = assignment(lc3, "m.call('f')").mark(&lc3.replace("LD R7, back", "BRnzp f"), 1);
    assert!(!message(&marks, 0).contains("overwrites"), "{marks:#}");
    let marks = assignment(lc3, "m.call('f')").mark(".ORIG x3000\nHALT\nf\n.END", 1);
    assert!(!message(&marks, 0).contains("| HALT"), "{marks:#}");
}

#[test]
fn tabs_indent_unless_their_width_would_matter() {
    let run = |script| {
        Folder::with(&[("a.asm", MIPS_ROUTINES), ("a.star", script)])
            .asmlab("run a.asm --script a.star")
    };
    run("def main(m):\n\tfor n in [1,\n   2]:\t# two\n\t\tprint('''a\n\tb''',\tf'{n}\t.')\n")
        .expect(0, &["a\n\tb 1\t.\n"]);
    run("def main(m):\n  if False:\n    pass\n\t\tprint(1)\n").expect(2, &["both tabs and spaces"]);
}
