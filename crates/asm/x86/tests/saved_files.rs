use asmlab_asm_x86::source_evidence;

use crate::build_one;

const CLEAN: &str = "org 100h\nstart: mov dx, offset text ; a comment\ntext db 'a b'\nend start\n";

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let utf16 =
        [0xfeff].into_iter().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; _] = [
        utf16,
        format!("\u{feff}{CLEAN}").into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace("start\n", "start\x1a").into(),
        CLEAN.replace("mov dx, ", "MOV\u{a0}DX,\t\u{200b}").into(),
        CLEAN.bytes().map(|byte| if byte == b'c' { 0xd6 } else { byte }).collect(),
    ];
    for text in saved {
        assert_eq!(build_one(text).com(), b"\xba\x03\x01a b");
    }
}

#[test]
fn a_string_keeps_its_bytes() {
    assert_eq!(build_one(b"db '\xc9\xcd\xa0'").com(), b"\xc9\xcd\xa0");
}

#[test]
fn other_assembly_languages_are_no_evidence() {
    assert_eq!(source_evidence(CLEAN.as_bytes()), 3);
    assert_eq!(source_evidence(b"again: INC CX\n  add al,1"), 2);
    let mips =
        b".data\nax: .word 1\n.text\nmain: add $t0, $t1, $t2 # mov ax\nmov.s $f0, $f1\njal di";
    let lc3 = b".ORIG x3000\nLOOP ADD R1, R1, #1\nPUSH AND R0, R0, #0\nLEA R0, AX\nRET\n.END";
    assert_eq!((source_evidence(mips), source_evidence(lc3)), (0, 0));
}

#[test]
fn an_include_may_be_named_like_a_keyword() {
    for name in ["macro.inc", "proc.inc", "struc.inc", "equ.inc", "db.inc", "segment/a.inc"] {
        let source = format!(".model tiny\n.code\norg 100h\ninclude {name}\nend");
        let build = crate::build(&[("main.asm", source.as_bytes()), (name, b"db 7")]);
        assert_eq!(build.com(), [7], "{name}");
    }
}
