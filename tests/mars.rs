//! `asmlab mars`. What is expected is what MARS 4.5 prints.

use crate::mips::folder;
use crate::support::assert_holds;

#[test]
fn descriptor_2_is_standard_error() {
    let program =
        ".data\ntext: .ascii \"ab\"\n.text\nla $a1, text\nli $a2, 1\nli $a0, 2\nli $v0, 15\nsyscall
        addi $a1, $a1, 1\nli $a0, 1\nli $v0, 15\nsyscall";
    let finished = crate::support::Folder::with(&[("a.s", program)]).asmlab("mars nc a.s");
    assert_eq!((finished.stdout.trim(), finished.stderr.as_str()), ("b", "a"));
}

#[test]
fn it_runs_several_files_and_gives_their_status() {
    let folder = folder("jal answer\ncall 1\ncall 17");
    folder.write("b.s", ".globl answer\nanswer: li $a0, 7\njr $ra");
    assert_eq!(folder.asmlab("mars NC a.s b.s").expect(7, &[]).stdout, "7\n");
    let banner = folder.asmlab("mars a a.s b.s").expect(0, &[]).stdout;
    assert!(banner.starts_with("MARS 4.5 ") && banner.lines().count() == 2, "{banner}");
}

#[test]
fn it_reports_errors_in_the_shape_that_scripts_expect() {
    let terminated = "\n\nProcessing terminated due to errors.\n";
    let wrong = folder("  addd $t0");
    wrong.asmlab("mars nc se3 a.s").expect(0, &[]);
    let shown = wrong.asmlab("mars nc ae2 a.s").expect(2, &[]).stdout;
    assert_holds(&shown, &["Error in ", "a.s line 2 column 3: `addd`", terminated]);

    let cases = [
        ("sw $t0, 1($gp)", "0x00400000: store address not aligned on word boundary 0x10008001"),
        ("lb $t0, 3", "0x00400000: address out of range 0x00000003"),
        ("call 4", "0x00400004: address out of range 0x00000000"),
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
fn it_dumps_segments() {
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
fn it_refuses_what_it_cannot_do() {
    let folder = folder("nop");
    folder.asmlab("mars dd a.s").expect(2, &["`dd`", "lists the options"]);
    folder.asmlab("mars 2-8 a.s").expect(2, &["multiples of 4"]);
    folder.asmlab("mars mc Tiny a.s").expect(2, &["CompactDataAtZero"]);
    folder.asmlab("mars nc b.s").expect(2, &["no file called b.s"]);
    folder.asmlab("mars dump .text Octal out a.s").expect(2, &["HexText"]);
    folder.asmlab("mars dump .text HexText m.inc a.s").expect(2, &["would overwrite"]);
}

#[test]
fn it_prints_the_count_registers_and_memory() {
    let folder = folder("li $t0, -5\nl.d $f0, x\ncall 10\n.data\nx: .double 1.5\n.ascii \"Hi\\n\"");
    let cases = [
        ("ic t0 $8", "\n5\n\n$t0\t0xfffffffb\n$8\t0xfffffffb\n"),
        ("dec f0 f1", "\n$f0\t0.0\t1.5\n$f1\t1.9375\n"),
        ("f0 b", "\n0x00000000\t0x3ff8000000000000\n"),
        ("ascii 0x10010008-0x10010008", "\nMem[0x10010008]\t \\0 \\n  i  H\t\n"),
        ("b dec 0x10010008-0x10010018 0-0", "\n682312\t0\t0\t0\t\n0\t\nInvalid address: 0\t\n"),
        ("me t0", ""),
    ];
    for (options, printed) in cases {
        assert_eq!(folder.asmlab(&format!("mars nc a.s {options}")).expect(0, &[]).stdout, printed);
    }
}

#[test]
fn it_stops_at_a_step_limit_even_in_a_loop_that_cannot_end() {
    let folder = folder("li $t0, 3\nx: j x");
    let printed =
        "\nProgram terminated when maximum step limit 50000 reached.\n\n$t0\t0x00000003\n";
    assert_eq!(folder.asmlab("mars nc 50000 t0 a.s").expect(0, &[]).stdout, printed);
    folder.asmlab("mars nc 100 se2 a.s").expect(2, &[]);
}

#[test]
fn it_takes_settings_a_folder_and_arguments() {
    let folder = folder(".globl main\nbreak\nmain: jal show\nlw $a0, 4($a1)\ncall 10");
    folder.write("b.asm", ".globl show\nshow: li $v0, 4\nsyscall\njr $ra\nnop");
    assert_eq!(folder.asmlab("mars nc p sm db a.s pa one nc").expect(0, &[]).stdout, "nc\n");
    folder.asmlab("mars nc p np ae4 a.s").expect(4, &[]);
}

#[test]
fn it_expands_as_the_layout_and_delayed_branches_require() {
    let folder = folder("lw $t0, x($t1)\ndiv $t0, $t1, $t2\n.data\nx: .word 0");
    folder
        .asmlab("mars nc a db mc CompactTextAtZero dump .text SegmentWindow t a.s")
        .expect(0, &[]);
    let listing = [
        "0x00000000  0x8d282000  lw $8,0x00002000($9)  2    lw $t0, x($t1)\n",
        "0x00000004  0x15400002  bne $10,$0,0x00000002 3    div $t0, $t1, $t2\n",
        "0x00000008  0x00000000  nop  ",
    ];
    assert_holds(&String::from_utf8(folder.read("t")).unwrap(), &listing);
}

#[test]
fn only_the_warnings_that_mars_has_become_errors() {
    for line in [".data\n.byte 300", ".set noreorder", ".wrod 1", "N = 4"] {
        folder(line).asmlab("mars nc a ae3 a.s").expect(0, &[]);
        folder(line).asmlab("mars nc a we ae3 a.s").expect(3, &[]);
    }
    folder("li $t0, 010").asmlab("mars nc we ae3 a.s").expect(0, &["octal"]);
}

#[test]
fn a_file_of_only_data_ends_at_once() {
    let folder = folder(".data\n.word 7");
    let shown = folder.asmlab("mars nc se3 ic b dec 0x10010000-0x10010000 a.s").expect(0, &[]);
    assert_eq!(shown.stdout, "\n1\n\n7\t\n");
}
