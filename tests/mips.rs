//! MIPS programs on the `mars` and `spim` machines, and `asmlab mars`.

use crate::support::{Finished, Folder, assert_holds};

/// `call N` is syscall N, and `space` prints one.
const MACROS: &str = ".macro call %n\nli $v0, %n\nsyscall\n.end_macro\n\
                      .macro space\nli $a0, ' '\ncall 11\n.end_macro";

/// The first of `lines` is line 2.
fn folder(lines: &str) -> Folder {
    Folder::with(&[("a.s", &format!(".include \"m.inc\"\n{lines}\n")), ("m.inc", MACROS)])
}

fn run(lines: &str, input: &str) -> Finished {
    folder(lines).asmlab_typing("run a.s --max-steps 9000000", input)
}

#[test]
fn the_syscalls_read_and_print() {
    let program = "
        call 5\n move $a0, $v0\n call 1\n call 34\n call 35\n call 36\n space
        call 6\n mov.s $f12, $f0\n call 2\n space
        call 7\n mov.d $f12, $f0\n call 3\n space
        la $a0, buffer\n li $a1, 4\n call 8\n call 4
        call 12\n move $a0, $v0\n call 11
        li $a0, 0\n la $a1, buffer\n li $a2, 8\n call 14\n move $a2, $v0\n li $a0, 1\n call 15
        .data\n buffer: .space 8";
    let printed = run(program, " -2 \n1e7\r\n.25\nabcdef\nxyz\né\n").expect(0, &[]).stdout;
    assert_eq!(printed, format!("-20xfffffffe{}04294967294 1.0E7 0.25 abcxé\n", "1".repeat(31)));
}

#[test]
fn spim_calls_main_and_has_its_own_console() {
    let program = "
        helper: jr $ra
        main:   move $t0, $a1\n call 1\n lw $a0, ($t0)\n call 4
                call 12\n call 12\n move $a0, $v0\n call 11
                call 5\n move $a0, $v0\n call 1
                li.s $f12, 1.5\n call 2\n jr $ra";
    let folder = folder(program);
    let finished = folder.asmlab_typing("run a.s --report r.json -- x", "ab12 kg\n").expect(0, &[]);
    assert_eq!(finished.stdout, "2a.sb121.50000000");
    assert_eq!(folder.json("r.json")["machine"], "spim");
}

#[test]
fn arguments_the_heap_time_and_random_numbers_are_as_in_mars() {
    let program = "
        call 1\n lw $a0, 4($a1)\n call 4\n space
        li $a0, 5\n call 9\n call 9\n move $a0, $v0\n call 34\n space
        call 30\n move $s0, $a0\n li $a0, 1500\n call 32\n call 30\n sub $a0, $a0, $s0\n call 1\n space
        li $a0, 0\n li $a1, 42\n call 40\n li $a1, 100\n call 42\n call 1
        li $a0, 3\n call 17";
    let finished = folder(program).asmlab("run a.s --exit-code -- one two").expect(3, &[]);
    assert_eq!(finished.stdout, "2two 0x10040008 1500 30");
}

#[test]
fn the_heap_starts_after_large_variables() {
    let program = ".data\n.space 0x40000\n.text\nli $a0, 4\ncall 9\nmove $a0, $v0\ncall 34";
    assert_eq!(run(program, "").expect(0, &[]).stdout, "0x10050000");
}

#[test]
fn a_handler_takes_exceptions_and_refused_syscalls() {
    let program = "
        teq $0, $0\n lw $t0, 0\n call 5\n j end\n break\n end:
        .ktext 0x80000180
        mfc0 $a0, $13\n srl $a0, $a0, 2\n sw $a0, saved\n lw $a0, saved\n call 1\n space
        mfc0 $k0, $14\n addi $k0, $k0, 4\n mtc0 $k0, $14\n eret
        .kdata\n saved: .word 0";
    assert_eq!(run(program, "x\n").expect(0, &[]).stdout, "13 4 8 ");
}

#[test]
fn a_fault_names_its_line_and_its_cause() {
    let cases = [
        ("li $t0, 0x7fffffff\naddi $t0, $t0, 1", "2147483647 + 1 does not fit"),
        ("nop\ndiv $t0, $t1, $t2", "division by zero"),
        ("li $t0, 0x10000\nmulo $t0, $t0, $t0", "the product does not fit"),
        ("li $t0, 5\nlw $t1, 3($t0)", "$t0 holds 5"),
        ("nop\nsw $t0, 2($gp)", "not a multiple of 4"),
        ("x: nop\nsw $t0, x", "among the program's instructions"),
        ("f: addi $sp, $sp, -4\nsw $ra, ($sp)\njal f", "the stack is full"),
        ("nop\njr $ra", "nothing has called this code"),
        ("li $t0, 0x400002\njr $t0", "where there is no instruction"),
        ("li $a0, 7\ncall 4", "no string to print at address 0x00000007"),
        ("li $a1, 9\ncall 8", "no room for a buffer"),
        ("nop\ncall 5", "the input was \"3 4\""),
        ("li $a0, 0x400000\ncall 9", "the heap is full"),
        ("nop\ncall 42", "upper bound"),
        ("nop\ncall 99", "no syscall number 99"),
        ("nop\ncall 51", "opens a dialog"),
        ("nop\nlw $t0, 0xffff0000", "memory-mapped device"),
    ];
    for (lines, cause) in cases {
        run(lines, "3 4\n").expect(1, &["a.s:3:", cause]);
    }
}

#[test]
fn the_example_gets_full_marks() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../programs/mips-fractions");
    let output = Folder::with(&[]).command("test").arg(example).output().unwrap();
    assert_holds(&String::from_utf8_lossy(&output.stdout), &["8/8"]);
}

#[test]
fn asmlab_mars_runs_several_files_and_gives_their_status() {
    let folder = folder("jal answer\ncall 1\ncall 17");
    folder.write("b.s", ".globl answer\nanswer: li $a0, 7\njr $ra");
    assert_eq!(folder.asmlab("mars NC a.s b.s").expect(7, &[]).stdout, "7\n");
    let banner = folder.asmlab("mars a a.s b.s").expect(0, &[]).stdout;
    assert!(banner.starts_with("MARS 4.5 ") && banner.lines().count() == 2, "{banner}");
}

#[test]
fn asmlab_mars_reports_errors_in_the_shape_that_scripts_expect() {
    let terminated = "\n\nProcessing terminated due to errors.\n";
    let wrong = folder("  addd $t0");
    wrong.asmlab("mars nc se3 a.s").expect(0, &[]);
    let shown = wrong.asmlab("mars nc ae2 a.s").expect(2, &[]).stdout;
    assert_holds(&shown, &["Error in ", "a.s line 2 column 3: `addd`", terminated]);

    let cases = [
        ("sw $t0, 1($gp)", "0x00400000: store address not aligned on word boundary 0x10008001"),
        ("lb $t0, 3", "0x00400000: address out of range 0x00000003"),
        ("break", "0x00400000: break instruction executed; no code given."),
        ("call 5", "0x00400004: invalid integer input (syscall 5)"),
    ];
    for (line, cause) in cases {
        let shown = folder(line).asmlab_typing("mars nc ae2 se3 a.s", "x\n").expect(3, &[]).stdout;
        let ending = format!("a.s line 2: Runtime exception at {cause}{terminated}\n");
        assert!(shown.ends_with(&ending), "{shown}");
    }
}

#[test]
fn asmlab_mars_dumps_segments() {
    let folder = folder("li $t0, 1\nsw $t0, x\n.data\n.asciiz \"Hi\\n\"\nx: .word 0");
    let dumps = "dump .text HexText t dump .text HEX i dump .text Binary b dump .data AsciiText d";
    folder.asmlab(&format!("mars nc {dumps} dump .data BinaryText x a.s")).expect(0, &[]);
    assert_eq!(folder.read("t"), b"24080001\n3c011001\nac280004\n");
    assert!(folder.read("i").ends_with(b":04000800AC2800041C\n:00000001FF\n"));
    assert!(folder.read("b").starts_with(&[1, 0, 8, 0x24]));
    assert!(folder.read("d").starts_with(b" \\0 \\n  i  H\n"));
    let words = String::from_utf8(folder.read("x")).unwrap();
    assert_eq!(
        (words.lines().count(), words.lines().nth(1)),
        (1024, Some(&*format!("{:032b}", 1)))
    );
}

#[test]
fn asmlab_mars_refuses_what_it_cannot_do() {
    let folder = folder("nop");
    folder.asmlab("mars db a.s").expect(2, &["`db`", "the options are"]);
    folder.asmlab("mars 100 a.s").expect(2, &["`100`"]);
    folder.asmlab("mars nc b.s").expect(2, &["no file called b.s"]);
    folder.asmlab("mars dump .text Octal out a.s").expect(2, &["HexText"]);
    folder.asmlab("mars dump .text HexText m.inc a.s").expect(2, &["would overwrite"]);
}
