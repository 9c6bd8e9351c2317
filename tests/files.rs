//! What a running program can see and change on the host. The programs are for DOS, but the rules
//! are the same on every machine.

use crate::support::{Finished, Folder, assert_holds};

/// Makes the DOS call in AX on `name`, and prints the error's code as a letter from `a`, or `+`.
/// A file that it makes gets `new`, and one that it opens is printed.
fn program(calls: &[(u16, &str)]) -> String {
    let call = |(index, (ax, name)): (usize, &(u16, &str))| {
        format!(
            "jmp go{index}\nname{index}: db '{name}', 0\ngo{index}: mov ax, {ax}\nmov dx, name{index}\ncall try\n"
        )
    };
    let calls: String = calls.iter().enumerate().map(call).collect();
    format!(
        "bits 16\norg 100h\n{calls} ret
        try: mov bp, ax\n xor cx, cx\n int 21h\n jc failed
            mov bx, ax\n mov dx, text\n mov cx, 3
            cmp bp, 3C00h\n je write\n cmp bp, 3D00h\n jne good
            mov ah, 3Fh\n int 21h\n mov bx, 1
        write: mov ah, 40h\n int 21h
        good: mov al, '+' - 'a' + 1
        failed: add al, 'a' - 1\n int 29h\n ret
        text: db 'new'\n"
    )
}

const CREATE: u16 = 0x3c00;
const OPEN: u16 = 0x3d00;
const DELETE: u16 = 0x4100;
const MAKE_FOLDER: u16 = 0x3900;
const REMOVE_FOLDER: u16 = 0x3a00;

fn run(folder: &Folder, calls: &[(u16, &str)]) -> Finished {
    folder.write("own/main.asm", program(calls));
    folder.asmlab("run own/main.asm").expect(0, &[])
}

#[test]
fn changes_are_made_in_the_programs_own_folder() {
    let folder = Folder::with(&[("own/Words.txt", "old"), ("own/empty/last", "")]);
    let calls = [
        (MAKE_FOLDER, "sub"),
        (CREATE, r"C:\SUB\made.txt"),
        (DELETE, "empty/last"),
        (REMOVE_FOLDER, "empty"),
        (OPEN, "WORDS.TXT"),
    ];
    assert_eq!(run(&folder, &calls).stdout, "++++old+");
    assert_eq!(folder.read("own/sub/made.txt"), b"new");
    assert!(!folder.path("own/empty").exists());
}

#[test]
fn a_copy_is_kept_of_each_version_that_is_overwritten_or_deleted() {
    let folder = Folder::with(&[("own/a.txt", "first"), ("own/b.txt", "gone")]);
    let finished = run(&folder, &[(CREATE, "A.TXT"), (DELETE, "b.txt")]);
    assert_holds(&finished.stderr, &["the old a.txt is kept as", "a.txt.1"]);
    assert_eq!(run(&folder, &[(CREATE, "a.txt")]).stderr, "");
    folder.write("own/a.txt", "second");
    run(&folder, &[(CREATE, "a.txt")]);
    for (copy, text) in [("a.txt.1", "first"), ("a.txt.2", "second"), ("b.txt.1", "gone")] {
        assert_eq!(folder.read(&format!("own/.asmlab-copies/{copy}")), text.as_bytes());
    }
    assert!(!folder.path("own/b.txt").exists());
}

#[test]
fn changes_are_saved_however_the_run_ends() {
    for ending in ["int 60h", "jmp $", "mov ah, 1\nint 21h"] {
        let source = program(&[(CREATE, "out")]).replacen(" ret", ending, 1);
        let folder = Folder::with(&[("main.asm", &source)]);
        folder.asmlab("run main.asm").expect(1, &[]);
        assert_eq!(folder.read("out"), b"new");
    }
}

#[test]
fn sources_objects_and_assignment_files_stay_as_they_are() {
    let manifest = "sources = ['main.asm']\ndata = ['table.dat']";
    let names = ["other.ASM", "old.obj", "table.dat", "tests.star"];
    let folder = Folder::with(&[("own/asmlab.toml", manifest)]);
    names.iter().for_each(|name| folder.write(format!("own/{name}"), "kept"));
    let mut calls = names.map(|name| (CREATE, name)).to_vec();
    calls.extend([(DELETE, "main.asm"), (CREATE, "asmlab.toml"), (CREATE, "hidden.star")]);
    assert_eq!(run(&folder, &calls).stderr.matches("was not saved").count(), calls.len());
    names.iter().for_each(|name| assert_eq!(folder.read(&format!("own/{name}")), b"kept"));
    assert!(folder.path("own/main.asm").exists() && !folder.path("own/hidden.star").exists());
}

#[test]
fn nothing_outside_or_hidden_is_seen() {
    let folder = Folder::with(&[("outer.txt", "out"), ("own/.hidden", "hid")]);
    let absolute = folder.path("outer.txt").display().to_string();
    let names = [r"..\outer.txt", "/../outer.txt", &absolute, ".hidden"];
    for call in [OPEN, CREATE, DELETE] {
        assert_eq!(run(&folder, &names.map(|name| (call, name))).stdout, "cccc");
    }
}

#[cfg(unix)]
#[test]
fn links_lead_nowhere() {
    let folder = Folder::with(&[("outer/file", "out"), ("own/.hidden/file", "hid")]);
    for (target, link) in [("../outer/file", "direct"), ("../outer", "up"), (".hidden", "aside")] {
        std::os::unix::fs::symlink(target, folder.path("own").join(link)).unwrap();
    }
    std::fs::hard_link(folder.path("outer/file"), folder.path("own/hard")).unwrap();
    let calls = [
        (OPEN, "direct"),
        (OPEN, "up/file"),
        (MAKE_FOLDER, "aside"),
        (OPEN, "aside/file"),
        (CREATE, "aside/file"),
        (CREATE, "direct"),
        (CREATE, "hard"),
    ];
    let finished = run(&folder, &calls).expect(0, &["belongs to a link"]);
    assert_eq!(finished.stdout, "bc+b+++");
    assert_eq!([folder.read("outer/file"), folder.read("own/.hidden/file")], [b"out", b"hid"]);
}

#[test]
fn a_test_sees_only_what_it_was_given_and_leaves_nothing_behind() {
    let calls =
        [(OPEN, "made"), (CREATE, "made"), (OPEN, "tests.star"), (OPEN, "notes"), (OPEN, "given")];
    let tests = "test('first', stdout = 'b+bbyes+')\ntest('again', stdout = 'b+bbyes+')";
    let folder = Folder::with(&[
        ("asmlab.toml", "sources = ['main.asm']\ndata = ['given']"),
        ("main.asm", &program(&calls)),
        ("tests.star", tests),
        ("given", "yes"),
        ("notes", "no"),
    ]);
    assert_eq!(folder.marks(".", 0)["score"], 2);
    assert!(!folder.path("made").exists());
}
