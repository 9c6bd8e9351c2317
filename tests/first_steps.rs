//! What a newcomer types, and is told.

use crate::samples::{LC3, MIPS};
use crate::support::{Folder, assert_holds};

#[test]
fn a_run_that_goes_wrong_points_to_the_checks() {
    let folder = Folder::with(&[("a.asm", &LC3.program(&[LC3.fault]))]);
    folder.asmlab("run a.asm").expect(1, &["again with `--check`"]);
    assert!(!folder.asmlab("run a.asm --check").expect(1, &[]).stderr.contains("--check"));
}

#[test]
fn an_argument_or_a_setting_under_another_name_is_put_right() {
    let folder = Folder::with(&[("a.s", &MIPS.program(&[]))]);
    for words in ["run a.s 5", "a.s 5"] {
        folder.asmlab(words).expect(2, &["no file called 5", "`-- 5`"]);
    }
    assert!(!folder.asmlab("run a.s b.s").expect(2, &[]).stderr.contains("argument"));
    folder.asmlab("run a.s --set cycles=max").expect(2, &["use `steps_per_second`"]);
}

#[test]
fn a_file_in_another_language_gets_one_error_that_says_so() {
    let folder = Folder::with(&[]);
    for isa in ["mips", "x86", "lc3"] {
        folder.asmlab(&format!("new {isa} {isa}")).expect(0, &[]);
    }
    for (words, found, wanted) in [
        ("mips/main.s --machine pc", "MIPS", "x86"),
        ("x86/main.asm --machine pennsim", "x86", "LC-3"),
        ("lc3/main.asm --machine mars", "LC-3", "MIPS"),
    ] {
        let message = format!("is in {found} assembly, but the program is for {wanted}");
        let stderr = folder.asmlab(&format!("build {words}")).expect(1, &[&message]).stderr;
        assert_eq!(stderr.matches("error").count(), 1, "{stderr}");
    }
    assert_holds(&folder.asmlab("test x86 lc3/main.asm").stdout, &["is in LC-3 assembly"]);
}

#[test]
fn a_file_of_an_assignment_stands_for_it_in_test_as_in_run() {
    let folder = Folder::with(&[]);
    folder.asmlab("new mips lab").expect(0, &[]);
    assert_eq!(folder.marks("lab/main.s", 0), folder.marks("lab", 0));
}

#[test]
fn marking_a_class_names_those_whose_work_never_ran() {
    let folder = Folder::with(&[("class/bob/main.s", "lli $t0, 1"), ("class/cy/a.pdf", "%PDF")]);
    folder.asmlab("new mips lab").expect(0, &[]);
    folder.write("class/ann/main.s", folder.read("lab/main.s"));
    let stderr = folder.asmlab("grade lab class -o marks").expect(0, &[]).stderr;
    assert!(
        stderr.ends_with("Did not build:\n  bob\nNothing to mark was found:\n  cy\n"),
        "{stderr}"
    );
}

#[test]
fn the_debugger_prints_whole_strings_and_arrays_and_takes_plain_names() {
    let data = ".data\ntext: .asciiz \"Enter n\"\nlist: .word 5, 7\none: .word 6\n.text\nnop\nnop";
    let commands = "p text\np list\np list[1]\np one\np/c one\nstep\nback\nregs\nstack\nmem list";
    let folder = Folder::with(&[("a.s", data)]);
    let shown = folder.asmlab_typing("debug a.s --machine mars", commands).expect(0, &[]).stdout;
    let values = ["text = \"Enter n\"", "(5 7)", "list[1] = 7", "one = 6\n", "one = \"\\x06\""];
    assert_holds(&shown, &values);
    let help = folder.asmlab_typing("debug a.s --machine mars", "help x").stdout;
    assert!(help.contains("Show memory") && !help.contains("breakpoint"), "{help}");
}

#[test]
fn a_value_set_after_a_step_is_not_put_down_to_it() {
    let folder = Folder::with(&[("a.s", "li $t0, 1\nli $t1, 2\nli $v0, 10\nsyscall")]);
    let commands = "step\nset t5 = 9\nexplain\nstep\ngoto 0\ngoto end\np t5";
    let shown = folder.asmlab_typing("debug a.s", commands).expect(0, &[]).stdout;
    assert_holds(&shown, &["wrote t0 = 1.\n"]);
    assert!(shown.ends_with("t5 = 9\n"), "{shown}");
}

#[test]
fn a_language_that_asmlab_lacks_is_named() {
    for (source, language) in [
        ("section .text\n_start: mov rax, 60\nxor rdi, rdi\nsyscall", "`rax` suggests 64-bit x86"),
        (".text\nmain: li a0, 5\nli a7, 1\necall\nsw t0, 0(sp)", "`ecall` suggests RISC-V"),
        ("#include <stdio.h>\nint main() { return 0; }", "`stdio.h` suggests C"),
    ] {
        Folder::with(&[("a.s", source)]).asmlab("run a.s").expect(1, &[language]);
    }
}
