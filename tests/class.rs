//! `asmlab grade`: downloads, and hand-ins that misbehave.

use std::fs;
use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::support::{Folder, assert_holds, message, outcomes};

/// Doubles the number that it reads. Of the two tests, it passes both.
pub const RIGHT: &str = "main: li $v0, 5\nsyscall\nadd $a0, $v0, $v0\nli $v0, 1\nsyscall\n";
/// It squares, and so passes the first, which is worth 1 of 3.
pub const WRONG: &str = "main: li $v0, 5\nsyscall\nmul $a0, $v0, $v0\nli $v0, 1\nsyscall\n";
pub const BROKEN: &str = "main: lii $v0, 5 # <script>alert(1)</script> ]]> \u{1}\n";

/// With the assignment in `lab`, and these files in `class`.
pub fn course(class: &[(&str, &str)]) -> Folder {
    let folder = Folder::assignment(
        &format!("# the solution's remark\n{RIGHT}"),
        "test('two', stdin = '2\\n', stdout = '4')",
    );
    folder.write("lab/asmlab.toml", "title = 'Lab 1'\nsources = ['main.asm']");
    folder.write("lab/hidden.star", "test('large', points = 2, stdin = '7919\\n')");
    class.iter().for_each(|(name, text)| folder.write(format!("class/{name}"), text));
    folder
}

pub fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

pub fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        archive.start_file(name, options).unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn students(folder: &Folder) -> Vec<Value> {
    folder.json("out/results.json")["students"].as_array().unwrap().clone()
}

/// Each student's id, name, score and lateness, which must be the same zipped, unzipped, and
/// inside another folder.
#[track_caller]
fn graded(files: &[(&str, &str)], options: &str) -> Value {
    let folder = course(files);
    folder.write("class.zip", zip(files));
    files.iter().for_each(|(name, text)| folder.write(format!("wrapped/Lab 1/{name}"), text));
    let [plain, zipped, wrapped] = ["class", "class.zip", "wrapped"].map(|class| {
        folder.asmlab(&format!("grade lab {class} -o out {options}")).expect(0, &[]);
        let brief = |one: &Value| json!([one["id"], one["name"], one["score"], one["late"]]);
        students(&folder).iter().map(brief).collect::<Value>()
    });
    assert_eq!((&zipped, &wrapped), (&plain, &plain));
    plain
}

#[test]
fn earlier_results_in_the_class_are_not_a_student() {
    let folder = course(&[("ann/main.asm", RIGHT), ("bo/main.asm", WRONG)]);
    for earlier in ["first", "ann", "stopped"] {
        folder.asmlab(&format!("grade lab class -o class/{earlier}")).expect(0, &[]);
    }
    folder.write("class/first/to do.txt", "");
    fs::remove_file(folder.path("class/stopped/results.json")).unwrap();
    let results = ["index.html", "grades.csv", "results.json", "students/bo.html"];
    let results = results.map(|name| format!("first/{name}"));
    let files = results.iter().map(|name| (&**name, ""));
    let files = files.chain([("ann/main.asm", RIGHT), ("bo/main.asm", WRONG)]);
    folder.write("class.zip", zip(&Vec::from_iter(files)));
    for class in ["class", "class.zip"] {
        folder.asmlab(&format!("grade lab {class} -o out")).expect(0, &["earlier results"]);
        let brief = |one: &Value| json!([one["id"], one["score"]]);
        let marked: Value = students(&folder).iter().map(brief).collect();
        assert_eq!(marked, json!([["ann", 3], ["bo", 1]]));
    }
}

#[test]
fn a_canvas_download_has_its_names_restored() {
    let files = [
        ("leeann_11_501_main.asm", WRONG),
        ("leeann_11_502_main-1.asm", ".include \"my_body.inc\"\n"),
        ("leeann_11_503_my_body-2.inc", RIGHT),
        ("leeann_LATE_12_504_MAIN.ASM", WRONG),
        ("王伟_13_505_lab_1_final.s", RIGHT),
        ("typist_14_text.html", "<p>I forgot</p>"),
        ("LATE_anon_x7Kq2_506_main.asm", RIGHT),
        ("__MACOSX/._leeann_11_501_main.asm", "\0"),
        ("emailed/main.asm", RIGHT),
        ("notes.txt", "for the other markers"),
    ];
    let expected = json!([
        ["emailed", "emailed", 3, false],
        ["11", "leeann", 3, false],
        ["12", "leeann", 1, true],
        ["14", "typist", 0, false],
        ["x7Kq2", "x7Kq2", 3, true],
        ["13", "王伟", 3, false],
    ]);
    assert_eq!(graded(&files, ""), expected);
}

#[test]
fn canvas_names_an_eighth_upload_with_a_uuid() {
    let files = [
        ("leeann_11_501_main-7.asm", ".include \"part-2.inc\"\n.include \"rest\"\n"),
        ("leeann_11_502_part-2-3f2b8c1e-77aa-4d10-9c55-012345678901.inc", RIGHT),
        ("leeann_11_503_rest-1", ""),
    ];
    assert_eq!(graded(&files, ""), json!([["11", "leeann", 3, false]]));
}

#[test]
fn a_moodle_download_may_have_folders_or_be_flat() {
    let files = [
        ("Ann Lee_101_assignsubmission_file/main.asm", RIGHT),
        ("Ann Lee_101_assignsubmission_onlinetext/onlinetext.html", "<p>Done</p>"),
        ("Ann Lee_102_assignsubmission_file_/src/main.asm", WRONG),
        ("Иван Петров_103_assignsubmission_file_main.asm", ".include \"a_b.inc\"\n"),
        ("Иван Петров_103_assignsubmission_file_a_b.inc", RIGHT),
    ];
    let expected = json!([
        ["101", "Ann Lee", 3, false],
        ["102", "Ann Lee", 1, false],
        ["103", "Иван Петров", 3, false]
    ]);
    assert_eq!(graded(&files, ""), expected);
}

#[test]
fn a_blackboard_download_gives_the_latest_attempt() {
    let files = [
        ("Lab_1_a_lee_attempt_2027-01-30-09-00-00_main.asm", RIGHT),
        ("Lab_1_a_lee_attempt_2027-02-01-00-00-00_answer.asm", WRONG),
        ("Lab_1_a_lee_attempt_2027-02-01-00-00-00.txt", "\u{feff}Name: Ann Lee (a_lee)\r\n"),
        ("Lab_1_bo_attempt_2027-01-31-23-59-30_main.asm", RIGHT),
        ("Lab_1_bo_attempt_2027-02-02-10-00-00.txt", "Only a comment"),
    ];
    let expected = json!([["a_lee", "Ann Lee", 1, true], ["bo", "bo", 3, false]]);
    assert_eq!(graded(&files, "--due 2027-01-31"), expected);
}

#[test]
fn a_blackboard_download_may_be_in_another_language() {
    let files = [
        ("Lab 2 (.asm file)_pb01_尝试_2027-01-30-09-00-00_lab2.asm", WRONG),
        ("Lab 2 (.asm file)_pb01_尝试_2027-01-30-20-12-54_lab2.asm", RIGHT),
        ("Lab 2 (.asm file)_pb01_尝试_2027-01-30-20-12-54.txt", "名称：王伟 (pb01)\n"),
        ("Lab 2 (.asm file)_pb02_尝试_2027-02-01-09-00-00_lab2.asm", WRONG),
    ];
    let expected = json!([["pb02", "pb02", 1, true], ["pb01", "王伟", 3, false]]);
    assert_eq!(graded(&files, "--due 2027-01-31"), expected);
}

#[test]
fn a_gradescope_export_is_named_by_its_metadata() {
    let metadata = "---
submission_1:
  :submitters:
  - :name: Ann Lee
    :sid: '007'
    :email: ann@example.edu
  - :name: \"Zo\\xEB: Z\"
    :sid:
    :email: zoe@example.edu
  :created_at: &1 2027-02-01 05:30:00.000000000 Z
  :results:
    tests:
    - name: Not a student
  :history:
  - :created_at: 2030-01-01 00:00:00.000000000 Z
    :submitters:
    - :name: Earlier
submission_2:
  :submitters:
  - :name: محمد علي
    :sid: '8'
    :email: ali@example.edu
  :created_at: 2027-01-31 22:30:00.000000000 -08:00
";
    let files = [
        ("assignment_9_export/submission_metadata.yml", metadata),
        ("assignment_9_export/submission_1/main.asm", RIGHT),
        ("assignment_9_export/submission_2/main.asm", WRONG),
    ];
    let expected = json!([
        ["007", "Ann Lee", 3, false],
        ["zoe@example.edu", "Zoë: Z", 3, false],
        ["8", "محمد علي", 1, true]
    ]);
    assert_eq!(graded(&files, "--due 2027-01-31T23:59-06:00"), expected);
    course(&files).asmlab("grade lab class -o out --due 2027-01-31").expect(2, &["time zone"]);
}

#[test]
fn an_autolab_download_gives_the_latest_version() {
    let files = [("ann@example.edu_9_main.asm", WRONG), ("ann@example.edu_10_main.asm", RIGHT)];
    assert_eq!(graded(&files, ""), json!([["ann@example.edu", "ann@example.edu", 3, false]]));
}

#[test]
fn a_class_may_be_a_folder_or_a_file_for_each_student() {
    let files = [
        ("ann/draft/main.asm", RIGHT),
        ("bo.asm", WRONG),
        ("bo.pdf", "%PDF"),
        ("cy_main.asm", RIGHT),
    ];
    let expected =
        json!([["ann", "ann", 3, false], ["bo", "bo", 1, false], ["cy", "cy", 3, false]]);
    assert_eq!(graded(&files, ""), expected);

    // These only look like Canvas's names.
    let files = [("ann_2027_01_lab.asm", RIGHT), ("bo_2027_01_lab.asm", WRONG)];
    assert_eq!(graded(&files, "").as_array().unwrap().len(), 2);

    let folder = course(&[("ann/main.asm", RIGHT), ("ann/more/old.asm", WRONG)]);
    for _ in 0..2 {
        folder.asmlab("grade lab class -o class/out").expect(0, &["Marked 1 hand-in."]);
    }
    assert_eq!(
        text(&folder, "class/out/grades.csv"),
        "id,name,score,max_score,status,late,adjustment,comment,test: two,test: large\n\
         ann,ann,3,3,marked,no,,,1,2\n"
    );
}

#[test]
fn no_hand_in_stops_or_changes_another() {
    let folder = course(&[
        ("a-loops.asm", "main: addiu $t0, $t0, 1\nj main"),
        ("b-floods.asm", "main: li $v0, 1\nli $a0, -2000000000\nagain: syscall\nj again"),
        ("c-report.pdf", "%PDF-1.7\n\0\u{1}"),
        ("d-empty.asm", ""),
        ("e-broken.asm", BROKEN),
        ("f-damaged.zip", "PK\u{3}\u{4}"),
    ]);
    fs::create_dir(folder.path("class/g-nothing")).unwrap();
    folder.write("class/h-escapes.zip", zip(&[("main.asm", RIGHT), ("../../x.asm", RIGHT)]));
    let inner = zip(&[("aux.txt", ""), ("main.asm", RIGHT), ("main.asm:Zone.Identifier", "")]);
    folder.write("class/i-nested.zip", zip(&[("inner.zip", inner)]));
    folder.asmlab("grade lab class -o out").expect(0, &["Marked 9 hand-ins"]);
    let all = students(&folder);
    let scores: Vec<&Value> = all.iter().map(|student| &student["score"]).collect();
    assert_eq!(scores, [0, 0, 0, 0, 0, 0, 0, 0, 3]);
    let firsts = [0, 1, 2, 4, 5, 6, 7].map(|at| outcomes(&all[at])[0]);
    assert_eq!(
        firsts,
        ["limit", "limit", "missing", "build-error", "missing", "missing", "missing"]
    );
    assert_holds(&all[7]["skipped"].to_string(), &["outside itself"]);

    folder.asmlab("grade lab class -o again --jobs 1 --engine interpreter").expect(0, &[]);
    assert_eq!(text(&folder, "again/results.json"), text(&folder, "out/results.json"));
}

#[test]
fn damage_to_the_download_is_flagged_and_is_no_zero() {
    let folder = course(&[]);
    let mut bytes = zip(&[("ann.asm", WRONG), ("bo.asm", RIGHT)]);
    let at = bytes.windows(3).position(|three| three == b"mul").unwrap();
    bytes[at] ^= 1;
    folder.write("class.zip", bytes);
    folder.asmlab("grade lab class.zip -o out").expect(0, &["test-error:\n  ann\n"]);
    assert_holds(&text(&folder, "out/grades.csv"), &["ann,ann,,0,test-error,", "bo,bo,3,3,marked"]);
    assert_holds(message(&students(&folder)[0], 0), &["ann.asm was not read"]);
}

#[test]
fn a_class_zip_that_escapes_or_expands_hugely_is_refused() {
    let folder = course(&[]);
    for name in ["../bo.asm", "/bo.asm", "C:\\bo.asm"] {
        folder.write("class.zip", zip(&[("ann.asm", RIGHT), (name, RIGHT)]));
        folder.asmlab("grade lab class.zip -o out").expect(2, &["outside itself"]);
    }
    let names: Vec<String> = (0..80).map(|number| format!("s{number}.asm")).collect();
    let mut bytes = zip(&names.iter().map(|name| (&**name, "")).collect::<Vec<_>>());
    // Each entry of the directory claims 15 MB.
    for at in 0..bytes.len() - 28 {
        if bytes[at..].starts_with(b"PK\x01\x02") {
            bytes[at + 24..at + 28].copy_from_slice(&(15_u32 << 20).to_le_bytes());
        }
    }
    folder.write("class.zip", bytes);
    folder.asmlab("grade lab class.zip -o out").expect(2, &["expands to 1200 MB"]);
    assert!(!folder.path("out").exists());
}

#[test]
fn what_students_write_stays_text() {
    let folder = course(&[]);
    let files = [
        ("=1+1;@A1.asm", BROKEN),
        ("<img src=x onerror=a>.asm", RIGHT),
        ("Bo.s", RIGHT),
        ("bo.s", WRONG),
    ];
    folder.write("class.zip", zip(&files));
    folder.asmlab("grade lab class.zip -o out").expect(0, &[]);
    for table in ["out/grades.csv", "out/entered.csv"] {
        assert_holds(&text(&folder, table), &["\n'=1+1;'@A1,'=1+1;'@A1,"]);
    }
    let pages: Vec<String> =
        students(&folder).iter().map(|one| one["page"].as_str().unwrap().into()).collect();
    assert_eq!(pages[2..], ["students/bo.html", "students/bo-2.html"]);
    let all: String = pages.iter().map(|page| text(&folder, &format!("out/{page}"))).collect();
    assert_holds(&all, &["&lt;script&gt;alert(1)", "&lt;img src=x"]);
    assert!(!all.contains("<script") && !all.contains("<img"));
    assert!(!text(&folder, "out/index.html").contains("<img"));
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    let folder = course(&[("ann.asm", RIGHT)]);
    folder.write("site/index.html", "mine");
    folder.asmlab("grade lab class -o site").expect(2, &["which asmlab did not write"]);
    folder.asmlab("grade lab class -o class").expect(2, &["a folder of their own"]);

    folder.write("book.csv", "Username,Lab 1\nann,\n");
    folder.asmlab("grade lab class -o out --gradebook book.csv --out-of 3").expect(0, &[]);
    let again = "grade lab class -o out --gradebook out/gradebook.csv --out-of 3";
    folder.asmlab(again).expect(2, &["would overwrite out/gradebook.csv"]);

    folder.write("out/grades.csv", "typed in");
    folder
        .asmlab("grade lab class -o out")
        .expect(0, &["had been edited", "gradebook.csv was removed"]);
    assert_eq!(text(&folder, "out/edited-1-grades.csv"), "typed in");
}

#[test]
fn an_interrupted_run_leaves_the_earlier_results_whole() {
    let folder = course(&[("ann.asm", WRONG), ("bo.asm", RIGHT)]);
    folder.asmlab("grade lab class -o out").expect(0, &[]);
    let names = ["grades.csv", "results.json", "index.html", "students/ann.html", "staff/bo.html"];
    let results = || names.map(|name| folder.read(&format!("out/{name}")));
    let earlier = results();

    folder.write("lab/tests.star", "test('two', stdin = '2\\n', max_steps = 1 << 50)");
    folder.write("class/ann.asm", RIGHT);
    folder.write("class/bo.asm", "main: addiu $t0, $t0, 1\nj main");
    let mut child = folder.command("grade lab class -o out --jobs 1").spawn().unwrap();
    while !folder.path("out/.asmlab-grade/new/students/ann.html").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let second = folder.asmlab("grade lab class -o out");
    child.kill().and_then(|()| child.wait()).unwrap();
    second.expect(2, &["another `asmlab grade`"]);
    assert!(results() == earlier);

    fs::remove_file(folder.path("class/bo.asm")).unwrap();
    folder.asmlab("grade lab class -o out").expect(0, &["The mean is 100%"]);
    assert!(!folder.path("out/students/bo.html").exists());
}
