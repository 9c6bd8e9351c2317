//! Source in; words, bytes and messages out.

use asmlab_asm_core::{Colour, Diagnostics, MemoryFiles, Sources, render};
use asmlab_asm_mips::{Assembled, Options, assemble};
use asmlab_cpu_mips::{FORMS, Field, Mips, Simulator};
use asmlab_machine::Cpu;

struct Built {
    assembled: Assembled,
    messages: Vec<String>,
}

/// Assembles the files whose names end in `.s`.
fn build_files(files: &[(&str, &[u8])], simulator: Option<Simulator>) -> Built {
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let named = files.iter().filter(|(name, _)| name.ends_with(".s"));
    let inputs: Vec<_> = named.map(|(name, text)| sources.add(name, text)).collect();
    let options = Options { simulator, ..Options::default() };
    let files: MemoryFiles = files.iter().copied().collect();
    let assembled = assemble(&inputs, options, &files, &mut sources, &mut diagnostics);
    let sorted = diagnostics.into_sorted();
    Built {
        assembled,
        messages: sorted.iter().map(|one| render(one, &sources, Colour::None)).collect(),
    }
}

fn build(source: &str) -> Built {
    build_files(&[("a.s", source.as_bytes())], None)
}

impl Built {
    #[track_caller]
    fn clean(self) -> Built {
        assert!(self.messages.is_empty(), "{}", self.messages.join("\n"));
        self
    }

    fn words(&self) -> Vec<u32> {
        let text = self.assembled.export("bin").unwrap();
        text.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
    }

    fn listing(&self) -> String {
        let start = self.assembled.map.text.start;
        let placed = (start..).step_by(4).zip(self.words());
        let lines: Vec<_> =
            placed.map(|(pc, word)| Mips::disassemble(pc, &word.to_le_bytes())).collect();
        lines.join("; ").replace('$', "")
    }

    fn data(&self) -> &[u8] {
        &self
            .assembled
            .image
            .chunks
            .iter()
            .find(|chunk| chunk.address == 0x1001_0000)
            .unwrap()
            .bytes
    }

    fn symbol(&self, name: &str) -> u32 {
        self.assembled.image.symbol(name).unwrap().value
    }
}

#[test]
fn machine_instructions_have_the_standard_encodings() {
    let cases = [
        ("add $t0, $t1, $t2", 0x012a_4020),
        ("addi $sp, $sp, -8", 0x23bd_fff8),
        ("lw $ra, 4($sp)", 0x8fbf_0004),
        ("sllv $2, $3, $4", 0x0083_1004),
        ("top: bne $t0, $0, top", 0x1500_ffff),
        ("top: jal top", 0x0c10_0000),
        ("jalr $t9", 0x0320_f809),
        ("mul.d $f0, $f2, $f4", 0x4624_1002),
        ("c.lt.s 3, $f1, $f2", 0x4602_0b3c),
        ("mfc0 $k0, $13", 0x401a_6800),
        ("ADD, $t0 $t1,,$t2", 0x012a_4020),
    ];
    for (source, word) in cases {
        assert_eq!(build(source).clean().words(), [word], "{source}");
    }
}

#[test]
fn every_form_assembles_from_its_own_disassembly() {
    for form in &FORMS {
        let value = |(index, field): (u32, &Field)| match field {
            Field::Branch => field.place(u32::MAX),
            Field::Jump => field.place(0x0040_0000 >> 2),
            _ => field.place(2 * index + 2),
        };
        let word = (0..).zip(form.fields).map(value).fold(form.bits, |word, bits| word | bits);
        let text = Mips::disassemble(0x0040_0000, &word.to_le_bytes());
        assert!(text.starts_with(form.mnemonic), "{text} is not {}", form.mnemonic);
        let source = format!("here: {}", text.replace("0x00400000", "here"));
        assert_eq!(build(&source).clean().words(), [word], "{text}");
    }
}

#[test]
fn instructions_that_only_spim_has_choose_it() {
    let built = build("main: c.ult.d $f2, $f4\nbnel $t0, $t1, main").clean();
    assert_eq!(built.words(), [0x4624_1035, 0x5509_fffe]);
    assert_eq!(built.assembled.simulator, Simulator::Spim);
}

#[test]
fn pseudo_instructions_expand_as_in_mars() {
    let cases = [
        ("li $t0, 0xffffffff", "addiu t0, zero, -1"),
        ("li $t0, 40000", "ori t0, zero, 0x9c40"),
        ("li $t0, 100000", "lui at, 0x1; ori t0, at, 0x86a0"),
        ("la $t0, far+4", "lui at, 0x1001; ori t0, at, 0x8004"),
        ("la $t0, 4($t1)", "ori at, zero, 0x4; add t0, t1, at"),
        ("lw $t0, far($t1)", "lui at, 0x1002; addu at, at, t1; lw t0, -32768(at)"),
        ("sb $t0, 40000", "ori at, zero, 0x9c40; sb t0, 0(at)"),
        ("l.s $f0, 4($t1)", "lui at, 0x0; addu at, at, t1; lwc1 f0, 4(at)"),
        ("ld $t0, 8($a0)", "lw t0, 8(a0); lui at, 0x0; addu at, at, a0; lw t1, 12(at)"),
        ("ulw $t0, ($a0)", "lwl t0, 3(a0); lwr t0, 0(a0)"),
        ("addi $t0, $t0, 0xffff", "lui at, 0x0; ori at, at, 0xffff; add t0, t0, at"),
        ("subu $sp, $sp, 4", "lui at, 0x0; ori at, at, 0x4; subu sp, sp, at"),
        ("andi $t0, -2", "lui at, 0xffff; ori at, at, 0xfffe; and t0, t0, at"),
        ("rem $t0, $t1, $t2", "bne t2, zero, 0x00400008; break; div t1, t2; mfhi t0"),
        ("sge $t0, $t1, 5", "addi at, zero, 5; slt t0, t1, at; ori at, zero, 0x1; subu t0, at, t0"),
        ("rol $t0, $t1, 5", "srl at, t1, 27; sll t0, t1, 5; or t0, t0, at"),
        ("bgt $t0, $t1, top", "slt at, t1, t0; bne at, zero, 0x00400000"),
        ("bgeu $t0, 5, top", "sltiu at, t0, 5; beq at, zero, 0x00400000"),
        ("ble $t0, 5, top", "addi at, t0, -1; slti at, at, 5; bne at, zero, 0x00400000"),
        (
            "bgt $t0, 0xffff, top",
            "lui at, 0x1; ori at, at, 0x0; slt at, t0, at; beq at, zero, 0x00400000",
        ),
        (
            "bgt $t0, 0x7fffffff, top",
            "lui at, 0x7fff; ori at, at, 0xffff; slt at, at, t0; bne at, zero, 0x00400000",
        ),
    ];
    for (source, listing) in cases {
        let program = format!(".data 0x10018000\nfar: .word 0\n.text\ntop: {source}");
        assert_eq!(build(&program).clean().listing(), listing, "{source}");
    }
}

#[test]
fn data_aligns_itself_and_lists_run_on() {
    let built = build(
        ".data:\na: .byte 'a' -1\n 2:2, 3\nb:\n.half 0x1234\nc: .word b+1\n.asciiz \"é\\n\"\n\
         .align 0\nd: .float -.5\ne: .space 3\n.data\nf: .double 1\n.extern g 4",
    )
    .clean();
    assert_eq!(built.data(), b"a\xff\x02\x02\x03\0\x34\x12\x07\0\x01\x10\xc3\xa9\n\0\0\0\0\xbf");
    let offsets = ["a", "b", "c", "d", "e", "f"].map(|name| built.symbol(name) - 0x1001_0000);
    assert_eq!(offsets, [0, 6, 8, 16, 20, 24]);
    assert_eq!(built.symbol("g"), 0x1000_0000);
    assert_eq!(built.assembled.image.symbol("b").unwrap().element_size, Some(2));
}

#[test]
fn macros_get_their_own_labels_and_belong_to_the_line_that_uses_them() {
    let library =
        b".eqv STEP -1\n.macro spin (%r)\nagain: addi %r, %r, STEP\nbnez %r, again\n.end_macro\n\
                    .macro spin\nspin $t9\n.end_macro";
    let main = b".include \"Lib.inc\"\nspin ($t0)\nspin";
    let built = build_files(&[("a.s", main), ("lib.inc", library)], None).clean();
    let listing =
        "addi t0, t0, -1; bne t0, zero, 0x00400000; addi t9, t9, -1; bne t9, zero, 0x00400008";
    assert_eq!(built.listing(), listing);
    let lines = built.assembled.image.lines.iter().map(|line| (line.location.line, line.length));
    assert_eq!(lines.collect::<Vec<_>>(), [(2, 8), (3, 8)]);
    assert_eq!(built.symbol("STEP"), u32::MAX);
}

#[test]
fn labels_are_private_to_their_file_unless_shared() {
    let first = ("a.s", &b"loop: jal helper\nj loop"[..]);
    let shared = build_files(&[first, ("b.s", b".globl helper\nhelper:\nloop: j loop")], None);
    assert_eq!(shared.clean().listing(), "jal 0x00400008; j 0x00400000; j 0x00400008");
    let private = build_files(&[first, ("b.s", b"helper: jr $ra")], None);
    assert!(private.messages[0].contains("put `.globl helper` in that file"));
}

#[test]
fn spim_has_constants_arithmetic_and_shorter_forms() {
    let built =
        build("main: addu $t0, N*(2+1); li $t1, 010\nsll $t0, $t0, $t1\nj $ra\n.word N-1\nN = 4");
    let listing = "lui at, 0x0; ori at, at, 0xc; addu t0, t0, at; addiu t1, zero, 10; \
                   sllv t0, t0, t1; jr ra; sra zero, zero, 0";
    assert_eq!(built.clean().listing(), listing);
}

#[test]
fn spim_lets_one_mnemonic_stand_for_its_neighbour() {
    let built = build("main: sllv $t0, $t1, 3\nsrav $kt0, 1\nmtc1 $9, $4\njalr main\njr main");
    let listing = "sll t0, t1, 3; sra k0, k0, 1; mtc1 t1, f4; jal 0x00400024; j 0x00400024";
    assert_eq!(built.clean().listing(), listing);
}

#[test]
fn spim_compares_with_a_constant_without_overflow() {
    let listing = build("main: ble $t0, 5, main\njr $ra").clean().listing();
    assert_eq!(listing, "addi at, zero, 5; slt at, at, t0; beq at, zero, 0x00400024; jr ra");
}

#[test]
fn spim_has_its_own_escapes_in_strings() {
    let source = br#".data
        .ascii "\033[\X41\377/\ \\\n\0""#;
    let data = |simulator| build_files(&[("a.s", source)], Some(simulator)).data().to_vec();
    assert_eq!(data(Simulator::Spim), b"\x1b[A\xff/\\ \\\n\0");
    assert_eq!(data(Simulator::Mars), b"\x0033[X41377/ \\\n\0");
}

#[test]
fn spim_sets_variables_aside_from_any_segment() {
    let files: [(&str, &[u8]); 2] = [
        ("a.s", b".lcomm own 1\nmain: la $t0, shared"),
        ("b.s", b".lcomm own, 2\n.comm shared, 8"),
    ];
    assert_eq!(build_files(&files, None).clean().listing(), "lui at, 0x1001; ori t0, at, 0x8");
}

#[test]
fn the_simulator_is_mars_unless_the_program_needs_spim() {
    use Simulator::{Mars, Spim};
    let cases = [
        ("main: li $v0, 10\nsyscall\nf: jr $ra", Mars),
        ("main: jal f\nf: jr $ra", Mars),
        ("jal main\nli $v0, 10\nsyscall\nmain: jr $ra", Mars),
        ("jr $ra", Mars),
        (".eqv N 1\nmain: li $t0, N+1", Mars),
        ("main: beqz $t0, out\nli $v0, 10\nsyscall\nout: jr $ra", Spim),
        ("main: move $s0, $ra\njal f\nmove $ra, $s0\njr $ra\nf: jr $ra", Spim),
        ("f: jr $ra\nmain: jal f\nli $v0, 10\nsyscall", Spim),
        ("main: addi $t0, 1", Spim),
    ];
    for (source, simulator) in cases {
        assert_eq!(build(source).assembled.simulator, simulator, "{source}");
    }
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let saved: [&[u8]; 3] = [
        b"\xef\xbb\xbf.data\r\nop\xc3\xa7\xc3\xa3o:\xc2\xa0.asciiz \"\xc3\xa9\"\r\n\x1a",
        b".data # caf\xe9\nop\xe7\xe3o:\xa0.asciiz \"\xe9\"",
        b"\t.DATA\rx:.asciiz\"\xc3\xa9\"",
    ];
    for text in saved {
        assert_eq!(build_files(&[("a.s", text)], None).clean().data(), "é\0".as_bytes());
    }
}

#[test]
fn each_mistake_gets_one_message_that_says_what_to_do() {
    let far = format!("b end\n{}end:", "nop\n".repeat(32779));
    let nested = format!("li $t0, {}", "(".repeat(10_000));
    let doubling: String = (0..40).map(|n| format!(".eqv A{n} A{0} A{0}\n", n + 1)).collect();
    let cases = [
        ("addd $t0, $t0, $t0", "did you mean `add`?"),
        ("loop\nj loop", "it needs a colon: `loop:`"),
        ("loop: j Loop\nj Loop", "did you mean `loop`?"),
        ("add $t0, $t1", "`add $t0, $t1, $t2` or `add $t0, $t1, 100`"),
        ("addi $t0, $t1, $t2", "it is `add`"),
        ("li $t10, 1", "only $t0 to $t9"),
        ("lw $t0, 4(sp)", "did you mean `$sp`?"),
        ("lw $t0, $t1", "write `0($t1)`"),
        ("x: li $a0, x", "`la` loads the address"),
        (".eqv SIZE 4\nli $a0, SIZ", "did you mean `SIZE`?"),
        ("li $a0, N\n.eqv N 4", "used before it is defined"),
        ("sll $t0, $t0, 32", "from 0 to 31"),
        ("ld $ra, ($sp)", "this is the last"),
        ("li $t0, 4294967296", "does not fit in 32 bits"),
        ("li $t0, 010", "octal, so this is 8"),
        ("li $t0, 1/0", "divides by zero"),
        ("add.d $f1, $f2, $f4", "even-numbered"),
        ("x: nop ; the end\nj x", "use `#`"),
        (".data\nx: .asciiz “hi”\n.word x", "curly quote"),
        (".data\n.asciiz \"hi", "no closing"),
        (".data\n.word 5-1", "two numbers"),
        (".data\n.byte 300", "44 is stored"),
        (".data\n.space 5000000\n.space 5000000", "does not fit in memory"),
        (".data\nnop\nnop", "put `.text`"),
        ("x: .word 1\ny: .asciiz \"\"", "put `.data`"),
        (".data\nx: .word 1\n.text\nj x", "labels data"),
        ("nop\n.text 0x400000\nnop", "two things are placed"),
        (".globl main\nMain: nop", "did you mean `Main`?"),
        (".macro m\nnop", "never ends"),
        (".macro m\nm\n.end_macro\nm", "uses itself"),
        (".macro m (%a)\nli %b, 1\n.end_macro\nm (1)", "in this use of the macro"),
        (".macro m (%a)\n.end_macro\nm", "takes 1 argument, not 0"),
        (".eqv A A\nli $t0, A", "by means of itself"),
        (".include \"a.s\"", "cannot include itself"),
        (&far, "this branch is 12 words too far"),
        (&nested, "nested too deeply"),
        (&format!("{doubling}.word A0"), "more than a program can hold"),
    ];
    for (source, advice) in cases {
        let messages = build(source).messages;
        assert!(messages.len() == 1 && messages[0].contains(advice), "{advice}: {messages:#?}");
    }
}

#[test]
fn no_jumble_of_tokens_panics() {
    let pieces = [
        "\n",
        "\n",
        "\n",
        "\n",
        " ",
        ",",
        "(",
        ")",
        ":",
        "+",
        "-",
        "*",
        "<<",
        "=",
        ";",
        "'",
        "\"",
        "x",
        "x:",
        "main:",
        "%a",
        "$t0",
        "$31",
        "$f31",
        "0",
        "1",
        "-32768",
        "0xffffffff",
        "1.5",
        "\"s\"",
        "9223372036854775807",
        "lw",
        "ld",
        "la",
        "li.d",
        "ble",
        "j",
        "jr",
        "rol",
        "break",
        "c.eq.d",
        ".data",
        ".text",
        ".ktext",
        ".word",
        ".byte",
        ".double",
        ".ascii",
        ".space",
        ".align",
        ".globl",
        ".extern",
        ".eqv",
        ".macro",
        ".end_macro",
        ".include",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let words: Vec<&str> = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let source = words.join(if random.u8(..4) == 0 { "" } else { " " });
        let messages = build(&source).messages;
        assert!(messages.iter().all(|message| message.contains("a.s:")), "{source}: {messages:?}");
    }
}
