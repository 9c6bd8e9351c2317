//! `asmlab run` and `asmlab build`, with files and pipes.

use std::io::{Read, Write};
use std::process::{Child, Stdio};

use serde_json::json;

use crate::samples::{ISAS, Isa, LC3, MIPS, X86};
use crate::support::Folder;

fn folder_with(program: &str) -> Folder {
    Folder::with(&[("a.asm", program)])
}

fn start_piped(folder: &Folder, words: &str) -> Child {
    let mut command = folder.command(words);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Types a key, and waits for one byte of output.
fn exchange(child: &mut Child, isa: &Isa, key: &str) -> u8 {
    child.stdin.as_mut().unwrap().write_all(isa.keys(key).as_bytes()).unwrap();
    let mut answer = [0];
    child.stdout.as_mut().unwrap().read_exact(&mut answer).unwrap();
    answer[0]
}

#[test]
fn a_run_prints_only_the_console_and_reports_the_same_on_both_engines() {
    for isa in ISAS {
        let folder = folder_with(&isa.next_key());
        let run = folder.asmlab_typing("run a.asm --seed 7 --report a.json", "A").expect(0, &[]);
        assert_eq!((&*run.stdout, &*run.stderr), ("B", ""));
        let report = folder.json("a.json");
        assert_eq!(report["outcome"], "exited");
        assert_eq!(report["exit_code"], 0);
        assert_eq!(report["machine"], isa.machine);
        assert_eq!(report["seed"], 7);
        assert_eq!(report["registers"][isa.register], b'B');
        assert_eq!(report["findings"], json!([]));
        folder.asmlab_typing("run a.asm --seed 7 --report b.json --engine interpreter", "A");
        assert_eq!(folder.json("b.json"), report);
    }
}

#[test]
fn a_pipe_gets_the_bytes_as_they_are() {
    for isa in [LC3, X86] {
        let run = folder_with(&isa.next_key()).asmlab_typing("run a.asm", [0xc8]);
        assert_eq!(run.bytes, [0xc9]);
    }
}

#[test]
fn long_piped_input_is_not_lost_and_its_end_starves_the_program_at_its_line() {
    let input = "0123456789".repeat(10_000);
    for isa in ISAS {
        let folder = folder_with(&isa.echo());
        let run = folder.asmlab_typing("run a.asm --report a.json", isa.keys(&input));
        assert_eq!(run.expect(1, &["waiting for input", "it waits here"]).stdout, input);
        let report = folder.json("a.json");
        assert_eq!(report["outcome"], "starved");
        assert_eq!(report["findings"][0]["file"], "a.asm");
        let line = report["findings"][0]["line"].as_u64().unwrap() as usize;
        assert!(isa.read.contains(isa.echo().lines().nth(line - 1).unwrap()));
    }
}

#[test]
fn output_arrives_before_a_wait_for_input() {
    for isa in ISAS {
        let folder = folder_with(&isa.echo());
        let mut child = start_piped(&folder, "run a.asm");
        assert_eq!(["x", "y"].map(|key| exchange(&mut child, &isa, key)), *b"xy");
        assert_eq!(child.wait_with_output().unwrap().status.code(), Some(1));
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = folder_with(&LC3.flood());
    let mut child = start_piped(&folder, "run a.asm --report a.json");
    assert_eq!(exchange(&mut child, &LC3, "x"), b'x');
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    assert_eq!(folder.json("a.json")["outcome"], "interrupted");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_busy_or_a_waiting_program_and_still_reports() {
    for (isa, program) in [(MIPS, MIPS.busy()), (LC3, LC3.echo())] {
        let folder = folder_with(&program);
        let mut child = start_piped(&folder, "run a.asm --report a.json");
        assert_eq!(exchange(&mut child, &isa, "x"), b'x');
        let _kept_open = child.stdin.take();
        crate::support::interrupt(&child);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert!(String::from_utf8_lossy(&output.stderr).contains("stopped at a.asm:"));
        assert_eq!(folder.json("a.json")["outcome"], "interrupted");
    }
}

#[test]
fn a_fault_names_its_line() {
    for isa in ISAS {
        let folder = folder_with(&isa.program(&[isa.fault]));
        folder.asmlab("run a.asm --report a.json").expect(1, &["error: ", "a.asm:2:1", isa.fault]);
        let report = folder.json("a.json");
        assert_eq!((&report["outcome"], &report["exit_code"]), (&json!("fault"), &json!(null)));
        assert_eq!(report["findings"][0]["line"], 2);
    }
}

#[test]
fn the_step_limit_is_exact_and_the_loop_is_named() {
    for isa in ISAS {
        let folder = folder_with(&isa.program(&["again:", isa.count, isa.repeat]));
        let run = folder.asmlab("run a.asm --max-steps 1001 --report a.json");
        run.expect(1, &["limit of 1001 steps", "going round lines 3-4"]);
        let report = folder.json("a.json");
        assert_eq!((&report["outcome"], &report["steps"]), (&json!("limit"), &json!(1001)));
    }
}

#[test]
fn a_loop_that_cannot_end_needs_no_limit() {
    for isa in ISAS {
        let folder = folder_with(&isa.program(&["again:", isa.repeat]));
        folder.asmlab("run a.asm --report a.json").expect(1, &["can never end", "a.asm:3:1"]);
        assert_eq!(folder.json("a.json")["outcome"], "limit");
    }
}

#[test]
fn an_exit_code_is_ours_only_when_asked_for() {
    let folder = folder_with(&MIPS.program(&["li $a0, 3", "li $v0, 17", "syscall"]));
    folder.asmlab("run a.asm").expect(0, &["exit code 3"]);
    assert_eq!(folder.asmlab("run a.asm --exit-code").expect(3, &[]).stderr, "");
    folder.write("a.asm", MIPS.program(&["li $a0, 256", "li $v0, 17", "syscall"]));
    folder.asmlab("run a.asm --exit-code").expect(1, &[]);
}

#[test]
fn arguments_reach_the_program() {
    let folder = folder_with(&MIPS.program(&["lw $a0, 4($a1)", "li $v0, 4", "syscall"]));
    assert_eq!(folder.asmlab("run a.asm -- one --two").stdout, "--two");
}

#[test]
fn a_seed_fixes_random_numbers_and_the_date() {
    let print = "li $v0, 1\nsyscall";
    for service in ["li $v0, 41\nsyscall", "li $v0, 30\nsyscall"] {
        let folder = folder_with(&MIPS.program(&[service, print]));
        let seeded = folder.asmlab("run a.asm --seed 1").stdout;
        assert_eq!(folder.asmlab("run a.asm --seed 1").stdout, seeded);
        assert_ne!(folder.asmlab("run a.asm").stdout, seeded);
    }
}

#[test]
fn build_errors_come_all_at_once_without_colour_and_nothing_is_written() {
    for isa in ISAS {
        let also_wrong = isa.repeat.replace("again", "elsewhere");
        let folder = folder_with(&isa.program(&[isa.repeat, isa.count, &also_wrong]));
        let build = folder.asmlab("build a.asm -o a.bin").expect(1, &["a.asm:2:", "a.asm:4:"]);
        assert!(build.stdout.is_empty() && !build.stderr.contains('\x1b'));
        assert!(!folder.path("a.bin").exists());
        folder.asmlab("run a.asm --report a.json").expect(1, &["a.asm:2:"]);
        let report = folder.json("a.json");
        assert_eq!(report["outcome"], "build-error");
        assert_eq!(report["findings"][1]["line"], 4);
    }
}

#[test]
fn what_build_writes_can_be_run() {
    for (isa, name) in [(LC3, "a.obj"), (X86, "a.com")] {
        let folder = folder_with(&isa.next_key());
        folder.asmlab("build a.asm").expect(0, &[]);
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
        folder.asmlab(&format!("build a.asm -o {name}")).expect(0, &[]);
        assert_eq!(folder.asmlab_typing(&format!("run {name}"), "A").stdout, "B");
        folder.asmlab("build a.asm -o a.pdf").expect(2, &["cannot write a.pdf"]);
    }
}

#[test]
fn no_input_is_overwritten_under_any_name() {
    let folder = Folder::with(&[
        ("a.asm", &MIPS.program(&[".include \"part.bin\""])),
        ("part.bin", MIPS.count),
        ("asmlab.toml", "sources = ['a.asm']"),
    ]);
    std::fs::hard_link(folder.path("a.asm"), folder.path("linked.bin")).unwrap();
    for name in ["a.asm", "./a.asm", "part.bin", "linked.bin", "asmlab.toml"] {
        let before = folder.read(name);
        folder.asmlab(&format!("build a.asm -o {name}")).expect(2, &["would overwrite"]);
        folder.asmlab(&format!("run a.asm --report {name}")).expect(2, &["would overwrite"]);
        assert_eq!(folder.read(name), before);
    }
}

#[test]
fn a_file_named_in_a_manifest_is_built_with_the_rest() {
    let folder = Folder::with(&[
        ("lab/main.s", &MIPS.program(&["jal show"])),
        ("lab/show.s", ".globl show\nshow: li $a0, 7\nli $v0, 1\nsyscall\njr $ra"),
        ("lab/other.s", &MIPS.next_key()),
    ]);
    folder.asmlab("build lab/main.s").expect(1, &["`show`"]);
    folder.write("lab/asmlab.toml", "sources = ['main.s', 'show.s']");
    for paths in ["lab", "lab/", "lab/show.s", "lab/show.s lab/main.s", "lab/asmlab.toml"] {
        assert_eq!(folder.asmlab(&format!("run {paths}")).expect(0, &[]).stdout, "7");
    }
    assert_eq!(folder.asmlab_typing("run lab/other.s", "A").stdout, "B");
}

#[test]
fn assembling_alone_allows_names_from_other_files() {
    let folder = folder_with(&LC3.program(&[".EXTERNAL shared", ".FILL shared"]));
    folder.asmlab("build a.asm").expect(1, &["`shared`"]);
    folder.asmlab("build -c a.asm").expect(0, &[]);
}

#[test]
fn the_machine_option_overrules_the_content() {
    folder_with(&LC3.next_key()).asmlab("run a.asm --machine mars").expect(1, &["a.asm:1:"]);
}
