//! What students are shown: their pages, replays, and each service's results.

use std::fs;

use serde_json::{Value, json};

use crate::class::{BROKEN, RIGHT, WRONG, course, text};
use crate::support::{Folder, assert_holds};

/// The hidden test's input, and the solution's and the wrong program's answers to it.
const SECRETS: [&str; 4] = ["7919", "15838", "62710561", "solution's remark"];

#[track_caller]
fn assert_discreet(shown: &str) {
    assert_holds(shown, &["large"]);
    assert!(SECRETS.iter().all(|secret| !shown.contains(secret)), "{shown}");
}

#[test]
fn a_hidden_test_shows_only_its_name_and_mark() {
    // Which way it fails would tell of the input.
    let faults = WRONG.replace("mul", "blt $v0, 9, fine\nlw $t0, 3\nfine: mul");
    let folder = course(&[("ann.s", WRONG), ("bo.s", &faults)]);
    folder.asmlab("grade lab class -o out").expect(0, &[]);
    assert_holds(&text(&folder, "out/staff/ann.html"), &["7919", "02-large-staff.replay"]);
    for name in ["ann", "bo"] {
        let page = text(&folder, &format!("out/students/{name}.html"));
        assert_discreet(&page);
        assert!(!page.contains("base64") && !page.contains(">fault<") && !page.contains("href"));
        let formats = [
            "gradescope",
            "prairielearn",
            "autolab",
            "junit",
            "json --for-student",
            "text --for-student",
        ];
        for format in formats {
            let shown =
                folder.asmlab(&format!("test lab class/{name}.s --format {format}")).expect(1, &[]);
            assert_discreet(&shown.stdout);
            assert!(!shown.stdout.contains("fault") && shown.stderr.is_empty());
        }
    }
}

fn names_in(folder: &Folder, name: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(name)).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn replays_that_hold_the_solution_are_kept_apart() {
    let folder = Folder::with(&[]);
    folder.asmlab("new mips-fractions lab").expect(0, &[]);
    folder.write("lab/hidden.star", "test('kept', stdin = '1\\n6\\n1\\n2\\n')");
    let solution = text(&folder, "lab/fractions.s");
    folder.write("class/ann.s", solution.replace("div     $v1, $a1, $t0", "move $v1, $a1"));
    folder
        .asmlab("test lab class/ann.s --only reduce --only kept --replays all")
        .expect(1, &["Keep all/staff"]);
    assert_eq!(names_in(&folder, "all"), ["01-reduce.replay", "staff"]);
    assert_eq!(names_in(&folder, "all/staff"), ["01-reduce.replay", "02-kept.replay"]);
    folder.asmlab("test lab class/ann.s --only reduce --only kept --replays safe --for-student");
    assert_eq!(names_in(&folder, "safe"), ["01-reduce.replay"]);
    let replay = asmlab_session::Replay::from_bytes(&folder.read("safe/01-reduce.replay")).unwrap();
    assert!(replay.build().program.unwrap().image().stand_ins.is_empty());
    assert_holds(&replay.note, &["reduce", "is wrong"]);

    folder.asmlab("grade lab class -o out").expect(0, &[]);
    let page = text(&folder, "out/students/ann.html");
    assert!(page.contains("03-reduce.replay") && !page.contains("staff"));

    folder.write(
        "lab/asmlab.toml",
        "sources = ['fractions.s']\nroutines = ['reduce']\ngiven = ['gcd']",
    );
    folder.write("lab/tests.star", "test('sum', routine = 'reduce', stdin = '1\\n6\\n1\\n2\\n')");
    folder.asmlab("test lab class/ann.s --replays given").expect(1, &[]);
    assert_eq!(names_in(&folder, "given"), ["01-sum.replay", "staff"]);
}

#[test]
fn a_file_that_students_have_only_a_part_of_is_never_quoted() {
    let folder = Folder::with(&[
        ("lab/asmlab.toml", "sources = ['main.s', 'lib.s']\nsubmit = ['main.s']"),
        ("lab/main.s", ".globl main\nmain: move $a0, $sp\njal load\nli $v0, 10\nsyscall\n"),
        (
            "lab/lib.s",
            ".globl load\nload:\n# BEGIN SOLUTION\nlw $t0, ($a0) # secret\n# END SOLUTION\njr $ra\n",
        ),
        ("lab/tests.star", "test('loads')"),
        ("class/ann.s", ".globl main\nmain: li $a0, 3\njal load\n"),
    ]);
    folder.asmlab("grade lab class -o out").expect(0, &[]);
    assert_holds(&text(&folder, "out/staff/ann.html"), &["# secret"]);
    let page = text(&folder, "out/students/ann.html");
    assert!(page.contains("lib.s:4") && !page.contains("secret") && !page.contains("base64"));
}

#[test]
fn a_wrong_picture_is_shown_beside_the_right_one() {
    let drawing = |offset: u32| {
        format!(
            ".model tiny\n.code\norg 100h\nmain: mov ax, 13h\nint 10h\nmov ax, 0A000h\nmov es, ax\n\
             mov byte ptr es:[{offset}], 15\nret\nend main\n"
        )
    };
    let tests = "def check(m):\n  m.run()\n  expect_same(m.screen(0, 0, 3, 1))\ntest('dot', script = check)";
    let folder = Folder::assignment(&drawing(0), tests);
    folder.write("lab/hidden.star", "test('hidden dot', script = check)");
    folder.write("class/ann.asm", drawing(1));
    folder.asmlab("grade lab class -o out").expect(0, &[]);
    let count = |page: &str| text(&folder, page).matches("data:image/png").count();
    assert_eq!([count("out/students/ann.html"), count("out/staff/ann.html")], [3, 6]);

    let shown = folder.asmlab("test lab class/ann.asm --format prairielearn").stdout;
    let tests = &serde_json::from_str::<Value>(&shown).unwrap()["tests"];
    let pixels = |image: &Value| {
        use base64::prelude::{BASE64_STANDARD, Engine};
        let file =
            BASE64_STANDARD.decode(image["url"].as_str().unwrap().split_once(',').unwrap().1);
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(file.unwrap())).read_info().unwrap();
        let mut bytes = [0; 9];
        reader.next_frame(&mut bytes).unwrap();
        bytes
    };
    let pictures: Vec<_> = tests[0]["images"].as_array().unwrap().iter().map(pixels).collect();
    let (expected, actual) = ([255, 255, 255, 0, 0, 0, 0, 0, 0], [0, 0, 0, 255, 255, 255, 0, 0, 0]);
    assert_eq!(pictures, [expected, actual, [255, 45, 149, 255, 45, 149, 0, 0, 0]]);
    assert_eq!(tests[1]["images"], json!([]));
}

#[test]
fn junit_keeps_a_students_text_as_text() {
    let folder = course(&[("ann.s", BROKEN)]);
    let xml = folder.asmlab("test lab class/ann.s --format junit").expect(1, &[]).stdout;
    assert_holds(&xml, &["failures=\"2\" errors=\"0\"", "<failure type=\"build-error\"", "]]&gt;"]);
    assert!(!xml.contains("<script") && !xml.contains('\u{1}'));
}

#[test]
fn junit_has_what_its_readers_look_for() {
    let folder = course(&[("ann.s", WRONG), ("ann.rar", "Rar!\x1a\x07"), ("bo.s", BROKEN)]);
    let xml = |files| folder.asmlab(&format!("test lab {files} --format junit")).stdout;
    let wrong = xml("class/ann.s class/ann.rar");
    let passed = "classname=\"Lab 1\" time=\"0\">\n      <system-out>Score: 1/1</system-out>";
    let hidden = "message=\"This test is hidden.\">This test is hidden.</failure>";
    assert_holds(&wrong, &[passed, hidden, "ann.rar was not read"]);
    assert_eq!(wrong.matches("<properties>").count(), 1);
    assert_holds(&xml("class/bo.s"), &["message=\"error: `lii` is not an instruction&#10;"]);
}

#[test]
fn a_test_error_is_recorded_by_no_service_in_silence() {
    let folder = course(&[("ann.s", RIGHT)]);
    folder.write("lab/tests.star", "test('mistaken', stdin = '2\\n', stdout = '5')");
    let shown =
        |format| folder.asmlab(&format!("test lab class --format {format}")).expect(2, &[]).stdout;
    assert_holds(&shown("prairielearn"), &["\"gradable\":false"]);
    assert_holds(&shown("gradescope"), &["could not be marked in full"]);
    assert_holds(&shown("junit"), &["errors=\"1\""]);
    assert!(!shown("autolab").contains("\"scores\""));
    folder.asmlab("handout lab --for autolab -o bundle").expect(2, &[]);
}

#[test]
fn a_binary_that_could_not_run_on_a_service_is_refused() {
    let folder = course(&[]);
    folder.write("mips", include_bytes!("elf/little.elf"));
    let command = "handout lab --for gradescope -o bundle --binary mips";
    folder.asmlab(command).expect(2, &["not a program for x86-64 Linux", "--no-default-features"]);
    assert!(!folder.path("bundle").exists());
}

/// Each bundle is laid out as its service would, and run.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod bundles {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_binary_that_needs_a_feature_of_a_newer_glibc_is_refused() {
        let mut bytes = fs::read(env!("CARGO_BIN_EXE_asmlab")).unwrap();
        let (old, new) = (b"__libc_start_main", b"GLIBC_ABI_DT_RELR");
        let at = bytes.windows(old.len()).position(|name| name == old).unwrap();
        bytes[at..][..new.len()].copy_from_slice(new);
        let folder = course(&[]);
        folder.write("newer", bytes);
        let command = "handout lab --for autolab -o bundle --binary newer";
        folder.asmlab(command).expect(2, &["needs GLIBC_"]);
    }

    /// `None` on a host so new that its own builds are rightly refused.
    fn bundle(service: &str) -> Option<Folder> {
        let folder = course(&[]);
        let finished = folder.asmlab(&format!("handout lab --for {service} -o bundle"));
        if finished.stderr.contains("needs GLIBC") {
            return None;
        }
        finished.expect(0, &[]);
        fs::remove_dir_all(folder.path("lab")).unwrap();
        Some(folder)
    }

    fn run(folder: &Folder, within: &str, command: &str) -> String {
        let mut shell = Command::new("sh");
        let output = shell.args(["-c", command]).current_dir(folder.path(within)).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn gradescope() {
        let Some(folder) = bundle("gradescope") else { return };
        let zip = fs::File::open(folder.path("bundle/autograder.zip")).unwrap();
        zip::ZipArchive::new(zip).unwrap().extract(folder.path("autograder/source")).unwrap();
        run(&folder, "autograder", "source/setup.sh && cp source/run_autograder .");
        for (hand_in, scores) in [(RIGHT, [3, 1, 2]), (WRONG, [1, 1, 0]), (BROKEN, [0, 0, 0])] {
            folder.write("autograder/submission/main.asm", hand_in);
            run(&folder, "autograder", "./run_autograder");
            let results = folder.json("autograder/results/results.json");
            let tests = &results["tests"];
            assert_eq!(
                [&results["score"], &tests[0]["score"], &tests[1]["score"]],
                scores.map(Value::from).each_ref()
            );
            assert_eq!(tests[1]["status"] == "passed", hand_in == RIGHT);
            assert_eq!(results["output"].to_string().contains("lii"), hand_in == BROKEN);
            assert_discreet(&results.to_string());
        }
        run(&folder, "autograder", "rm source/assignment/main.asm; ./run_autograder 2> log");
        assert_holds(&folder.json("autograder/results/results.json").to_string(), &["NOT marked"]);
    }

    #[test]
    fn prairielearn() {
        let Some(folder) = bundle("prairielearn") else { return };
        let options = &folder.json("bundle/info.json")["externalGradingOptions"];
        let entry = format!(".{}", options["entrypoint"].as_str().unwrap());
        assert_holds(&text(&folder, "bundle/question.html"), &["file-names=\"main.asm\""]);
        run(&folder, "", "mkdir grade && mv bundle/tests grade/");
        for (hand_in, score) in
            [(RIGHT, json!(1.0)), (WRONG, json!(1.0 / 3.0)), (BROKEN, Value::Null)]
        {
            folder.write("grade/student/main.asm", hand_in);
            run(&folder, "", &entry);
            let results = folder.json("grade/results/results.json");
            assert_eq!(
                [&results["score"], &results["gradable"]],
                [&score, &json!(hand_in != BROKEN)]
            );
            assert_eq!(results["output"].to_string().contains("lii"), hand_in == BROKEN);
        }
    }

    #[test]
    fn autolab() {
        let Some(folder) = bundle("autolab") else { return };
        // What `make` would run, so that the tests need no more than a shell and tar.
        let makefile = text(&folder, "bundle/autograde-Makefile");
        let recipe: Vec<&str> =
            makefile.lines().filter_map(|line| line.strip_prefix("\t@")).collect();
        run(&folder, "bundle", "mv autograde-Makefile Makefile");
        for (hand_in, score) in [(RIGHT, 3), (WRONG, 1), (BROKEN, 0)] {
            folder.write("bundle/main.asm", hand_in);
            let feedback = run(&folder, "bundle", &recipe.join(" && "));
            let mut lines =
                feedback.lines().rev().map(|line| serde_json::from_str::<Value>(line).unwrap());
            assert_eq!(lines.next().unwrap(), json!({ "scores": { "Tests": score } }));
            assert_eq!(lines.next().unwrap()["Tests"]["large"]["passed"], hand_in == RIGHT);
            assert_discreet(&feedback);
        }
    }
}
