//! Source and objects in; words, messages and files out.

use std::path::Path;

use asmlab_asm_core::{Colour, Diagnostics, Sources, render};
use asmlab_asm_lc3::{Digits, Externals, Part, build, export, is_object, source_evidence};
use asmlab_machine::Image;

struct Built {
    image: Image,
    messages: Vec<String>,
}

impl Built {
    fn of(parts: &[Part], sources: &Sources) -> Built {
        let mut diagnostics = Diagnostics::default();
        let linked = build(parts, sources, Externals::Required, &mut diagnostics);
        let (image, warnings) =
            (linked.image, [linked.wrapped_numbers, linked.returns_lost_to_traps]);
        warnings.into_iter().flatten().for_each(|warning| diagnostics.push(warning));
        let found = diagnostics.into_sorted();
        let messages = found.iter().map(|found| render(found, sources, Colour::None)).collect();
        Built { image, messages }
    }

    fn words(&self) -> Vec<u16> {
        let bytes = self.image.chunks.iter().flat_map(|chunk| chunk.bytes.as_chunks().0);
        bytes.copied().map(u16::from_le_bytes).collect()
    }

    /// There is one message for each phrase, and it holds that phrase.
    #[track_caller]
    fn says(self, phrases: &[&str]) -> Built {
        let all = self.messages.join("\n");
        assert_eq!(self.messages.len(), phrases.len(), "{all}");
        for (message, phrase) in self.messages.iter().zip(phrases) {
            assert!(message.contains(phrase), "`{phrase}` is not in:\n{message}");
        }
        self
    }
}

fn files(texts: &[&[u8]]) -> Built {
    let mut sources = Sources::default();
    let named = texts.iter().zip(["a.asm", "b.asm", "c.asm"]);
    let parts: Vec<Part> =
        named.map(|(text, name)| Part::Source(sources.add(name, text))).collect();
    Built::of(&parts, &sources)
}

fn program(lines: &str) -> Built {
    files(&[format!(".ORIG x3000\n{lines}\n.END\n").as_bytes()])
}

fn object(bytes: &[u8]) -> Built {
    Built::of(&[Part::Object(Path::new("a.obj"), bytes)], &Sources::default())
}

fn digits(text: &[u8], notation: Digits) -> Built {
    let mut sources = Sources::default();
    Built::of(&[Part::Digits(sources.add("a.bin", text), notation)], &sources)
}

#[test]
fn every_dialect_assembles_without_complaint() {
    let cases: &[(&str, &[u16])] = &[
        ("L:ADD R1,R2,R3\nM : and r1 r2 -1,", &[0x1283, 0x52BF]),
        ("A B BRnp a\nJSR b\nLEA R0, C\nC", &[0x0BFF, 0x4FFE, 0xE000]),
        ("LD R1, V\nLDI R2, V\nST R3, V\nSTI R4, V\nV", &[0x2203, 0xA402, 0x3601, 0xB800]),
        ("BR #1\nJSR #-1\nADD R0, R0, xFFFF", &[0x0E01, 0x4FFF, 0x103F]),
        (".FILL 010\n.FILL 0x5\n.FILL b101\n.FILL x-5\n.FILL -x5", &[10, 5, 5, 0xFFFB, 0xFFFB]),
        (".FILL ';'\n.FILL '\\n'\n.FILL #65535 // largest", &[59, 10, 0xFFFF]),
        (".STRINGZ \"é\"", &[0xC3, 0xA9, 0]),
        (".BLKW 0\n.BLKW #1\n.BLKW 2 #7", &[0, 7, 7]),
        (r#".STRINGZ ";\"\e\\\q""#, &[59, 34, 27, 92, 92, 113, 0]),
        (".STRINGZ \"a\r\n;\" ; two lines\nHALT", &[97, 10, 59, 0, 0xF025]),
        ("NOP\nPUTC\nSUB R1,R2,R3\nMUL R1,R2,#3\nRTT", &[0, 0xF021, 0x1293, 0xD2A3, 0xC1C1]),
        ("JSR MUL\nJSR PUTC\nMUL\nSUB HALT\nPUTC\nRET", &[0x4801, 0x4801, 0xF025, 0xC1C0]),
        ("B1 .FILL B1\nXA BR XA\nR8 BR R8", &[0x3000, 0x0FFF, 0x0FFF]),
        ("_a BR 1a\n1a BR a-b.c\na-b.c BR _a", &[0x0E00, 0x0E00, 0x0FFD]),
        ("HALT\n.END\nThanks, \"TA\n.ORIG x4000\n.FILL 1", &[0xF025, 1]),
    ];
    for (source, words) in cases {
        assert_eq!(program(source).says(&[]).words(), *words, "{source}");
    }
}

#[test]
fn what_old_tools_did_in_silence_gets_a_warning() {
    let cases: &[(&str, &[u16], &str)] = &[
        ("ADD R0, R0, #16", &[0x1030], "acts as -16, not 16"),
        ("LDR R0, R0, #32", &[0x6020], "acts as -32, not 32"),
        ("HLT", &[], "did you mean `HALT`?"),
        ("LD R0, #5", &[0x2005], "does not load the number #5"),
        ("X1 .FILL x1", &[1], "taken as a hex number"),
        ("A .FILL a\na .FILL A", &[0x3001, 0x3000], "differ only in case"),
        ("LD R0, N\n.END\nN .FILL 4", &[0x2000, 4], "`N` comes after `.END`"),
        ("HALT\n.END\nOUT", &[0xF025], "not part of the program"),
        ("OUT\nADD R1, R1, #1\nRET", &[0xF021, 0x1261, 0xC1C0], "OUT overwrites R7"),
    ];
    for (source, words, phrase) in cases {
        let built = program(source).says(&[phrase]);
        assert!(built.messages[0].starts_with("warning"), "{source}");
        assert_eq!(built.words(), *words, "{source}");
    }
    program("OUT\nLD R7, SAVED\nRET\nSAVED .BLKW 1").says(&[]);
}

#[test]
fn one_mistake_is_one_error_that_says_what_to_do() {
    let cases = [
        ("LOOP ADDD R1, R1, #1\nBR LOOP", "did you mean `ADD`?"),
        ("L BRpz L", "did you mean `BRzp`?"),
        ("L JRS L", "did you mean `JSR`?"),
        ("L BR z L", "joined to `BR`"),
        ("DONE HLT\nBR DONE", "did you mean `HALT`?"),
        ("N FILL 3\nLD R0, N", "did you mean `.FILL`?"),
        ("N 3\nLD R0, N", "put `.FILL` before it"),
        ("MOV R1, R2", "ADD R0, R1, #0"),
        ("ADD R1, R1, #32", "only -16 to 15"),
        ("ADD RO, R1, R1", "with a zero"),
        ("LDR R1, R2", "write it like `LDR R0, R1, #0`"),
        ("LD R1, R2", "LDR R0, R2, #0"),
        ("LD R1, x4000", "VALUE .FILL x4000"),
        ("L JMP L", "BRnzp L"),
        ("COUNT LD R1, CUONT", "did you mean `COUNT`?"),
        ("N LD R1, N+1", "no arithmetic"),
        ("BRz FAR\n.BLKW 267\nFAR HALT", "this branch is 12 words too far"),
        ("FAR .BLKW 1024\nJSR FAR", "this call is 1 word too far"),
        ("L HALT\nL HALT", "defined twice"),
        ("OUT .FILL 1\nLD R0, OUT", "cannot be a label"),
        ("TRAP x100", "x00 to xFF"),
        (".FILL #70000", "does not fit in 16 bits"),
        (".FILL 99999999999999999999999", "does not fit in 16 bits"),
        (".BLKW -1", "a count of words"),
        (".BLKW xFFFF\n.BLKW xFFFF", "past the end of memory"),
        ("A .STRINGZ \"a\nB .STRINGZ \"\"\nLEA R0, A", "never ends"),
        ("A .STRINGZ “a”\nLEA R0, A", "curly quote"),
        ("ADD R1, R1, #–1", "long dash"),
        ("HALT\n.ORIG x3000\nHALT", "overlaps"),
    ];
    for (source, phrase) in cases {
        assert!(program(source).says(&[phrase]).messages[0].starts_with("error"), "{source}");
    }
}

#[test]
fn a_wrong_kind_of_file_is_one_error() {
    files(&[b"L ADD R0, R0, #1\nBR L\nHALT"]).says(&[".ORIG x3000"]);
    files(&[b".ORG x3000\nL BR L"]).says(&["did you mean `.ORIG`?"]);
    files(&[b""]).says(&[".ORIG x3000"]);
    files(&[b".CODE\n.ADDR x0000\nCONST R0, #1"]).says(&["LC-4"]);
    files(&[b"PK\x03\x04\0\0\xff\n\x01"]).says(&["plain text"]);
}

#[test]
fn errors_come_all_at_once_and_in_order() {
    program("BR NOWHERE\nADD R1\nAND R1, R1, #99").says(&["a.asm:2:4", "a.asm:3:1", "a.asm:4:13"]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let saved: [&[u8]; 3] = [
        b"\xef\xbb\xbf.ORIG\tx3000\r\nNOT R1,R2\r\n.END\x1a",
        b".orig\xc2\xa0x3000 ; caf\xe9\rnot\xa0r1,\xe2\x80\x8br2",
        b".ORIG x3000\nNOT R1, R2\n\x1a",
    ];
    for text in saved {
        assert_eq!(files(&[text]).says(&[]).words(), [0x92BF]);
        assert!(source_evidence(text) >= 3, "with an origin, every line counts");
    }
    assert_eq!(source_evidence(b".code\nadd ax, 1 ; halt\nadd $t0, $t0, 1\n.end main"), 0);
    assert_eq!(source_evidence(b".addr: dw 0\njmp .addr\nCONST segment"), 0);
}

#[test]
fn files_keep_their_own_labels_unless_they_say_otherwise() {
    let library = b".ORIG x3100\nL .FILL L\nSHARED RET";
    let built = files(&[b".EXTERNAL SHARED\n.ORIG x3000\nL JSR SHARED\n.FILL L", library]);
    assert_eq!(built.says(&[]).words(), [0x4900, 0x3000, 0x3100, 0xC1C0]);
    files(&[b".ORIG x3000\nJSR SHARED", library]).says(&["add `.EXTERNAL SHARED`"]);
    files(&[b".EXTERNAL F\n.ORIG x3000\nJSR F"]).says(&["no file defines `F`"]);
    files(&[b".ORIG x3000\n.BLKW x101", library])
        .says(&["x3100-x3101 of b.asm overlaps x3000-x3100 of a.asm"]);
}

#[test]
fn a_program_starts_at_x3000_or_else_at_its_first_code() {
    let entry = |text: &str| files(&[text.as_bytes()]).says(&[]).image.entry;
    assert_eq!(entry(".ORIG x1000\nRET\n.ORIG x3000\nHALT"), 0x3000);
    assert_eq!(entry(".ORIG x3000\n.FILL 1\n.ORIG x5000\nHALT\n.ORIG x4000\nRET"), 0x5000);
}

#[test]
fn exported_files_load_back() {
    let built = program("Start HALT\n.END\n.ORIG x3002\n.FILL xABCD");
    let file = |format| export(&built.image, format).unwrap();
    assert_eq!(file("obj"), b"\x30\x00\xf0\x25\x00\x00\xab\xcd");
    assert_eq!(file("hex"), b"3000\nF025\n0000\nABCD\n");
    let symbols = String::from_utf8(file("sym")).unwrap();
    assert_eq!(symbols.lines().nth(4), Some("//\tStart             3000"));
    let (binary, hex) = (digits(&file("bin"), Digits::Binary), digits(&file("hex"), Digits::Hex));
    for loaded in [object(&file("obj")), binary, hex] {
        assert_eq!(loaded.image.entry, 0x3000);
        assert_eq!(loaded.says(&[]).words(), [0xF025, 0, 0xABCD]);
    }
    let low_block = program("HALT\n.ORIG x0026\n.FILL 1");
    assert!(export(&low_block.image, "obj").unwrap_err().contains("a file of its own"));
}

#[test]
fn typed_machine_code_may_have_spaces_and_comments() {
    let origin = "; mine\n0011 0000 0000 0000\n";
    let typed = |word: &str| digits(format!("{origin}{word}").as_bytes(), Digits::Binary);
    assert_eq!(typed("1111 0000 00100101 ; HALT").says(&[]).words(), [0xF025]);
    typed("1111 0000 0010 010").says(&["this has 15"]);
}

#[test]
fn objects_load_whole_or_not_at_all() {
    let lc3tools = b"\x1c\x30\x15\xc0\x01\x01\x01\
        \x00\x40\x01\x00\x00\x00\x00\
        \x25\xf0\x00\x04\x00\x00\x00HALT";
    let loaded = object(lc3tools).says(&[]);
    assert_eq!((loaded.image.entry, loaded.words()), (0x4000, vec![0xF025]));
    for cut in [&lc3tools[..lc3tools.len() - 1], b"\x30\x00\xf0", b""] {
        object(cut).says(&["a.obj is cut short"]);
    }
    object(b"\xca\xde\x00\x00\x00\x01\x90\x01").says(&["LC-4"]);
    object(b"\xfd\xff\x00\x01\x00\x02").says(&["the end of memory"]);
}

#[test]
fn other_machines_objects_are_left_alone() {
    assert!(is_object(b"\x30\x00\xf0\x25") && is_object(b"\x80\x00\x10\x21\xf0\x25"));
    for other in [&b"\x80\x07\x00\x05a.asm\x00"[..], b"\x7fELF\x01\x01\x01\0", b"v 0 0 1\n"] {
        assert!(!is_object(other));
    }
}
