//! The corners of other tools' file formats.

use crate::support::Folder;

const FIRST: &[u8] = include_bytes!("elf/sums.o");

#[test]
fn elf_addends_and_common_variables_follow_the_abi() {
    let folder = Folder::with(&[]);
    folder.write("a.o", FIRST);
    folder.write("b.o", include_bytes!("elf/sums-second.o"));
    assert_eq!(folder.asmlab("run a.o b.o").expect(0, &[]).stdout, "701");
}

#[test]
fn an_elf_object_with_compressed_debugging_sections_runs() {
    let folder = Folder::with(&[]);
    folder.write("a.o", include_bytes!("elf/compressed.o"));
    assert_eq!(folder.asmlab("run a.o").expect(0, &[]).stdout, "7");
}

#[test]
fn an_elf_file_with_other_encodings_is_refused_by_name() {
    const TOP_OF_FLAGS: usize = 39;
    let folder = Folder::with(&[]);
    for (flags, name) in [(0x90, "release 6"), (0x72, "microMIPS"), (0x54, "MIPS16")] {
        let mut file = FIRST.to_vec();
        file[TOP_OF_FLAGS] = flags;
        folder.write("a.o", file);
        folder.asmlab("run a.o").expect(1, &[name]);
    }
}

#[test]
fn lc3edits_symbol_files_are_read() {
    let symbols = "//Symbol Name\t\tPage Address\r\n//----------------\t------------\r\n\
                   //\tFirst                   3000\r\n//\tSecond                  3001\r\n";
    let script = "def main(m):\n    print(m.symbol('First'), m.symbol('Second'))";
    let folder = Folder::with(&[("a.sym", symbols), ("look.star", script)]);
    folder.write("a.obj", b"\x30\x00\xf0\x25\x00\x07");
    for files in ["a.obj", "a.obj a.sym"] {
        folder.asmlab(&format!("run {files} --script look.star")).expect(0, &["12288 12289"]);
    }
}

/// An object with nothing in it but the name of what made it.
fn object_made_by(version: &str) -> Vec<u8> {
    let comment = format!("\0\0\x1dThe Netwide Assembler {version}");
    let record = |kind, body: &[u8]| [&[kind, body.len() as u8 + 1, 0], body, &[0]].concat();
    [record(0x80, b"\x01a"), record(0x88, comment.as_bytes()), record(0x8a, &[0])].concat()
}

#[test]
fn a_nasm_source_gets_the_sizes_of_the_nasm_that_made_its_objects() {
    let source = "segment code\n..start: jmp next\nnext: adc dx, 1\njmp next";
    let cases: [(&str, &[u8]); _] = [
        ("0.98.06d", b"\xe9\0\0\x81\xd2\x01\0\xe9\xf9\xff"),
        ("0.98.19", b"\xe9\0\0\x83\xd2\x01\xeb\xfb"),
        ("0.98.30", b"\xe9\0\0\x81\xd2\x01\0\xeb\xfa"),
        ("2.07", b"\xe9\0\0\x81\xd2\x01\0\xe9\xf9\xff"),
        ("2.16.01", b"\xeb\0\x83\xd2\x01\xeb\xfb"),
    ];
    for (version, code) in cases {
        let folder = Folder::with(&[("a.asm", source)]);
        folder.write("b.obj", object_made_by(version));
        folder.asmlab("build a.asm b.obj -o a.exe").expect(0, &[]);
        assert_eq!(&folder.read("a.exe")[32..], code, "{version}");
    }
}
