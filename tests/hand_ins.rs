//! `asmlab test`: which files it marks, and what a hand-in can see.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use sevenz_rust2::{ArchiveEntry, ArchiveWriter, EncoderMethod, SourceReader};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::samples::MIPS;
use crate::support::{Folder, assert_holds};

const RIGHT: &str = ".globl answer\nanswer: li $a0, 'y'\njr $ra\n";
const WRONG: &str = ".globl answer\nanswer: li $a0, 'n'\njr $ra\n";

/// An assignment in `lab`, and these files in `ann`.
fn class(hand_in: &[(&str, &str)]) -> Folder {
    let manifest = "sources = ['main.s', 'answer.s']\nsubmit = ['answer.s']\ndata = ['yes.inc']";
    let folder = Folder::with(&[
        ("lab/asmlab.toml", manifest),
        ("lab/main.s", &MIPS.program(&["jal answer", MIPS.print])),
        ("lab/answer.s", RIGHT),
        ("lab/yes.inc", "li $a0, 'y'"),
        ("lab/spare.s", RIGHT),
        ("lab/tests.star", "test('answers', stdout = 'y')"),
    ]);
    hand_in.iter().for_each(|(name, text)| folder.write(format!("ann/{name}"), text));
    folder
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        let options = SimpleFileOptions::default().compression_level(Some(1));
        archive.start_file(name, options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// With all the files in one block, as 7-Zip packs them.
fn seven_z(method: EncoderMethod, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    archive.set_content_methods(vec![method.into()]);
    let entries = files.iter().map(|(name, _)| ArchiveEntry::new_file(name)).collect();
    let contents = files.iter().map(|(_, bytes)| SourceReader::new(*bytes)).collect();
    archive.push_archive_entries(entries, contents).unwrap();
    archive.finish().unwrap().into_inner()
}

/// A 7z file that is nothing but this header.
fn seven_z_header(header: &[u8]) -> Vec<u8> {
    let checksum = |bytes: &[u8]| {
        let mut sum = flate2::Crc::new();
        sum.update(bytes);
        sum.sum().to_le_bytes()
    };
    let place = [&[0; 8][..], &(header.len() as u64).to_le_bytes(), &checksum(header)].concat();
    [&b"7z\xbc\xaf\x27\x1c\0\x04"[..], &checksum(&place), &place, header].concat()
}

#[track_caller]
fn assert_fails(marks: &Value, outcome: &str, phrases: &[&str]) {
    assert_eq!(marks["tests"][0]["outcome"], outcome, "{marks:#}");
    assert_holds(&marks.to_string(), phrases);
}

#[test]
fn the_one_candidate_is_found_under_any_name() {
    let names =
        ["answer.s", "ANSWER.S", "hw/2/answer.s", "ann_17_answer-1.s", "answer.s.txt", "hw.asm"];
    for name in names {
        let folder = class(&[
            (name, RIGHT),
            ("main.s", "ignored"),
            ("README.md", "My homework"),
            ("__MACOSX/answer.s", WRONG),
            (".git/answer.s", WRONG),
        ]);
        let marks = folder.marks("lab ann", 0);
        assert_eq!(marks["files"], json!([{"name": "answer.s", "from": format!("ann/{name}")}]));
    }
}

#[test]
fn the_right_name_nearest_the_top_wins() {
    let folder = class(&[("answer.s", RIGHT), ("answer-old.s", WRONG), ("old/answer.s", WRONG)]);
    folder.marks("lab ann", 0);
    let text = folder.asmlab("test lab ann/answer-old.s").expect(1, &[]).stdout;
    assert_holds(&text, &["Marking ann/answer-old.s as answer.s"]);
}

#[test]
fn several_candidates_or_none_are_missing() {
    for (one, other) in [("a/answer.s", "b/answer.s"), ("one.s", "two.s")] {
        let marks = class(&[(one, RIGHT), (other, WRONG)]).marks("lab ann", 1);
        assert_fails(&marks, "missing", &["Several files could be answer.s", one, other]);
    }
    let marks = class(&[("report.pdf", "%PDF"), ("ann_main.s", RIGHT)]).marks("lab ann", 1);
    assert_fails(&marks, "missing", &["answer.s was not handed in", "ann/report.pdf"]);
}

#[test]
fn the_assignment_defaults_to_the_current_folder() {
    let folder = class(&[("answer.s", WRONG)]);
    let status = |words| folder.command(words).current_dir(folder.path("lab")).output().unwrap();
    assert_eq!(status("test").status.code(), Some(0));
    assert_eq!(status("test ../ann/answer.s").status.code(), Some(1));
}

#[test]
fn an_assignment_inside_the_hand_in_is_not_handed_in() {
    assert_fails(&class(&[]).marks("lab .", 1), "missing", &["answer.s was not handed in"]);
}

#[test]
fn a_hand_in_includes_its_own_files_and_the_data() {
    let including = |name| format!(".globl answer\nanswer:\n.include \"{name}\"\njr $ra");
    let folder =
        class(&[("hw/answer.s", &including("Lib/own.inc")), ("hw/lib/own.inc", "li $a0, 'y'")]);
    folder.marks("lab ann", 0);
    let folder = class(&[("answer.s", &including("YES.INC")), ("YES.INC", "li $a0, 'n'")]);
    folder.marks("lab ann", 0);
}

#[test]
fn a_hand_in_cannot_include_the_solution_the_tests_or_the_host() {
    let folder = class(&[]);
    let absolute = folder.path("lab/answer.s").display().to_string();
    for name in ["spare.s", "tests.star", "../lab/answer.s", "lab/answer.s", &absolute] {
        folder.write("ann/answer.s", format!(".include \"{name}\""));
        assert_fails(&folder.marks("lab ann", 1), "build-error", &["cannot find the file"]);
    }
    folder.write("mine.s", ".include \"answer.s\"");
    assert_fails(&folder.marks("lab mine.s", 1), "build-error", &[]);
}

#[cfg(unix)]
#[test]
fn symbolic_links_are_not_followed() {
    let folder = class(&[("notes.pdf", "%PDF")]);
    std::os::unix::fs::symlink("../lab/answer.s", folder.path("ann/answer.s")).unwrap();
    std::os::unix::fs::symlink("../lab", folder.path("ann/work")).unwrap();
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.add_symlink("answer.s", "lab/answer.s", SimpleFileOptions::default()).unwrap();
    folder.write("ann.zip", archive.finish().unwrap().into_inner());
    for hand_in in ["ann", "ann/answer.s", "ann/work", "ann.zip"] {
        assert_fails(&folder.marks(&format!("lab {hand_in}"), 1), "missing", &["symbolic link"]);
    }
}

#[test]
fn zips_are_opened_wherever_they_are() {
    let folder = class(&[]);
    let inner = zip(&[("hw\\answer.s", RIGHT.as_bytes()), ("__MACOSX/hw/._answer.s", b"\0")]);
    folder.write("ann/HW.ZIP", &inner);
    folder.write("wrapped.zip", zip(&[("hw.zip", &inner)]));
    for hand_in in ["ann/HW.ZIP", "ann", "wrapped.zip"] {
        folder.marks(&format!("lab {hand_in}"), 0);
    }
}

#[test]
fn tar_files_are_opened_too() {
    let tar = |name: &str, text: &str| {
        let (mut archive, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
        header.set_entry_type(tar::EntryType::Symlink);
        header.set_size(0);
        archive.append_link(&mut header.clone(), "answer.s", "../lab/answer.s").unwrap();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, name, text.as_bytes()).unwrap();
        archive.into_inner().unwrap()
    };
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&tar("./hw/answer.s", RIGHT)).unwrap();
    let (folder, gzip) = (class(&[]), gzip.finish().unwrap());
    folder.write("all/ann.tar.gz", &gzip);
    folder.write("all/bo.TAR", tar("hw/answer.s", WRONG));
    folder.write("all/cy.tgz", &gzip[..40]);
    folder.asmlab("grade lab all -o out").expect(0, &[]);
    let students = &folder.json("out/results.json")["students"];
    let brief = [0, 1, 2].map(|at| json!([students[at]["id"], students[at]["score"]]));
    assert_eq!(json!(brief), json!([["ann", 1], ["bo", 0], ["cy", 0]]));
    assert_fails(&students[1], "wrong", &["symbolic link"]);
    assert_fails(&students[2], "missing", &["cy.tgz was not read"]);
}

#[test]
fn an_archive_is_opened_as_what_it_is_whatever_its_name() {
    let tar = |mut header: tar::Header| {
        let mut archive = tar::Builder::new(Vec::new());
        header.set_size(RIGHT.len() as u64);
        archive.append_data(&mut header, "answer.s", RIGHT.as_bytes()).unwrap();
        archive.into_inner().unwrap()
    };
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&tar(tar::Header::new_gnu())).unwrap();
    let (gzip, zip) = (gzip.finish().unwrap(), zip(&[("Lab 1:/answer.s", RIGHT.as_bytes())]));
    let (ustar, old) = (tar(tar::Header::new_ustar()), tar(tar::Header::new_old()));
    let names = ["a.zip", "b.zip", "c.tar", "d.tar-1.gz", "e.rar", "f.tar.gz"];
    let folder = class(&[]);
    for (name, bytes) in names.into_iter().zip([&ustar, &gzip, &old, &gzip, &zip, &zip]) {
        folder.write(name, bytes);
        folder.marks(&format!("lab {name}"), 0);
    }
}

#[test]
fn an_archive_that_cannot_be_opened_is_told_what_to_change() {
    const FLAGS: usize = 8;
    const METHOD: usize = 10;
    // The same field is 2 bytes earlier in the file's own header than in the directory.
    let zip_with = |field: usize, value: u8| {
        let mut bytes = zip(&[("answer.s", RIGHT.as_bytes())]);
        let directory = bytes.windows(4).position(|four| four == b"PK\x01\x02").unwrap();
        (bytes[field - 2], bytes[directory + field]) = (value, value);
        bytes
    };
    let folder = class(&[]);
    for (name, bytes, reason) in [
        ("a.zip", zip_with(FLAGS, 1), "it has a password"),
        ("a.zip", zip_with(METHOD, 14), "compressed with LZMA"),
        ("a.rar", b"Rar!\x1a\x07\x01\0".into(), "packed with RAR"),
        ("a.tar.xz", b"\xfd7zXZ\0".into(), "packed with xz"),
    ] {
        folder.write(name, bytes);
        assert_fails(&folder.marks(&format!("lab {name}"), 1), "missing", &[reason]);
    }
}

#[test]
fn a_zip_from_windows_has_its_names_in_its_countrys_code_page() {
    let folder = class(&[]);
    let names: [(&str, &[u8]); _] = [
        ("課題表", b"\x89\xdb\x91\xe8\x95\\"),
        ("ソース", b"\x83\\\x81[\x83X"),
        ("作業功", b"\xa7@\xb7~\xa5\\"),
        ("João Simões", b"Jo\xc6o Sim\xe4es"),
        ("Øving", b"\x9dving"),
        ("élève", b"\x82l\x8ave"),
    ];
    for (name, saved) in names {
        let stand_in = "Q".repeat(saved.len());
        let mut bytes = zip(&[(&format!("{stand_in}/answer.s"), RIGHT.as_bytes())]);
        while let Some(at) = bytes.windows(saved.len()).position(|own| own == stand_in.as_bytes()) {
            bytes[at..][..saved.len()].copy_from_slice(saved);
        }
        folder.write("ann.zip", bytes);
        let from = &folder.marks("lab ann.zip", 0)["files"][0]["from"];
        assert_eq!(*from, format!("ann.zip/{name}/answer.s"));
    }
}

#[test]
fn a_bad_zip_is_refused_whole_with_the_reason() {
    let answer = ("answer.s", RIGHT.as_bytes());
    let names: Vec<String> = (0..2000).map(|number| number.to_string()).collect();
    let crowd: Vec<_> = names.iter().map(|name| (&**name, &b""[..])).chain([answer]).collect();
    let zeros = vec![0; 14 << 20];
    let bulk: Vec<_> = names[..5].iter().map(|name| (&**name, &*zeros)).chain([answer]).collect();
    let zips = [
        (zip(&[answer, ("../main.s", b"")]), "outside itself"),
        (zip(&crowd), "at most 2000 files"),
        (zip(&bulk), "64 MB"),
        (zip(&[answer])[..60].to_vec(), "cannot be unzipped"),
    ];
    let folder = class(&[]);
    for (bytes, reason) in zips {
        folder.write("ann.zip", bytes);
        assert_fails(&folder.marks("lab ann.zip", 1), "missing", &["ann.zip was not read", reason]);
    }
}

#[test]
fn a_7z_is_opened_as_a_zip_is() {
    let files = [(".git/answer.s", WRONG.as_bytes()), ("作业/answer.s", RIGHT.as_bytes())];
    let packed = seven_z(EncoderMethod::LZMA2, &files);
    let folder = class(&[]);
    for (name, bytes, within) in [
        ("a.7z", packed.clone(), ""),
        ("b.zip", seven_z(EncoderMethod::LZMA, &files), ""),
        ("c.zip", zip(&[("hw.7z", &packed)]), "hw.7z/"),
        ("d.7z", seven_z(EncoderMethod::COPY, &[("hw.zip", &zip(&files))]), "hw.zip/"),
    ] {
        folder.write(name, bytes);
        let from = &folder.marks(&format!("lab {name}"), 0)["files"][0]["from"];
        assert_eq!(*from, format!("{name}/{within}作业/answer.s"));
    }
}

#[test]
fn a_bad_7z_is_refused_whole_with_the_reason() {
    let answer = ("answer.s", RIGHT.as_bytes());
    let names: Vec<String> = (0..2000).map(|number| number.to_string()).collect();
    let crowd: Vec<_> = names.iter().map(|name| (&**name, &b"."[..])).chain([answer]).collect();
    let stored = |files: &[_]| seven_z(EncoderMethod::COPY, files);
    let mut altered = stored(&[answer]);
    altered[40] ^= 1;
    // An empty stream, with the way that it is compressed and the size that it claims.
    let stream = |coder: &[u8], size: &[u8]| {
        [b"\x06\0\x01\x09\0\0\x07\x0b\x01\0\x01", coder, b"\x0c", size, b"\0"].concat()
    };
    let as_header = |coder, size| seven_z_header(&[b"\x17", &*stream(coder, size), b"\0"].concat());
    let as_file = |coder, size| {
        let named = b"\x08\0\0\x05\x01\x11\x05\0a\0\0\0\0\0";
        seven_z_header(&[b"\x01\x04", &*stream(coder, size), named].concat())
    };
    let (usual, greedy) = (&b"\x21\x21\x01\x10"[..], &b"\x21\x21\x01\x28"[..]);
    let (aes, ppmd) = (&b"\x04\x06\xf1\x07\x01"[..], &b"\x03\x03\x04\x01"[..]);
    let (small, huge) = (&b"\x09"[..], &b"\xf0\0\0\0\x40"[..]);
    let folder = class(&[]);
    for (bytes, reason) in [
        (stored(&[answer, ("../main.s", b".")]), "outside itself"),
        (stored(&crowd), "at most 2000 files"),
        (stored(&[answer])[..60].to_vec(), "damaged"),
        (altered, "cannot be unzipped"),
        (as_file(usual, huge), "more than 64 MB"),
        (as_header(usual, huge), "list of files is larger than 2 MB"),
        (as_file(greedy, small), "dictionary is larger than 64 MB"),
        (as_header(greedy, small), "dictionary is larger than 64 MB"),
        (as_file(aes, small), "password"),
        (as_header(aes, small), "password"),
        (as_file(ppmd, small), "compressed with PPMD"),
    ] {
        folder.write("ann.7z", bytes);
        assert_fails(&folder.marks("lab ann.7z", 1), "missing", &["ann.7z was not read", reason]);
    }
}
