//! Going back, after a billion steps. It drives a session directly, as the window does.

use std::time::{Duration, Instant};

use asmlab_session::{BackEnd, Goal, Keep, MemoryFiles, Session, Subject, build, fixed_setup};

use crate::support::{milliseconds, print_table};

const STEPS: u64 = 1_000_000_000;

/// Each writes `first` once, and then for ever rewrites a table and `count`, which lies beside it.
const PROGRAMS: [(&str, &str); 3] = [
    (
        "x86",
        "bits 16| org 100h| mov word [first], 1| again: mov si, 4000h| inc word [count]
        each: mov ax, [si]| call mix| mov [si], ax| add si, 2| cmp si, 0F000h| jb each| jmp again
        mix: add ax, [count]| rol ax, 3| xor ax, si| ret| first: dw 0| count: dw 0",
    ),
    (
        "MIPS",
        ".data| first: .word 0| count: .word 0| table: .space 1000000| .text| li $t0, 1| sw $t0, first
        again: la $s0, table| addiu $s1, $s0, 1000000| addiu $s2, $s2, 1| sw $s2, count
        each: lw $a0, ($s0)| jal mix| sw $v0, ($s0)| addiu $s0, $s0, 4| bne $s0, $s1, each| j again
        mix: addu $v0, $a0, $s2| sll $t0, $v0, 3| xor $v0, $t0, $s0| jr $ra",
    ),
    (
        "LC-3",
        ".ORIG x3000| ADD R0, R0, #1| ST R0, first| again LD R1, TABLE| ADD R2, R2, #1| ST R2, count
        each LDR R0, R1, #0| JSR mix| STR R0, R1, #0| ADD R1, R1, #1| BRp each| BR again
        mix ADD R0, R0, R2| ADD R0, R0, R1| RET| TABLE .FILL x4000| first .FILL 0| count .FILL 0| .END",
    ),
];

pub fn measure() {
    let heading = [
        "ISA",
        "Run",
        "With history",
        "History",
        "Step back",
        "Seek",
        "Last write",
        "Of the oldest",
    ];
    print_table(&heading, &PROGRAMS.map(|(isa, source)| row(isa, source)));
    println!("\nA step back and a seek are the worst of 50.");
}

fn row(isa: &str, source: &str) -> Vec<String> {
    let run = |keep| {
        let files = MemoryFiles::from_iter([("a.asm", source.replace('|', "\n"))]);
        let program = build(&["a.asm".into()], &files, None, Goal::Link).program.unwrap();
        let mut session = Session::new(&program, &fixed_setup(1), BackEnd::Compiler).unwrap();
        session.keep(keep);
        (time(|| _ = session.run(STEPS)), session)
    };
    let best = |keep| (0..3).map(|_| run(keep)).min_by_key(|(time, _)| *time).unwrap();
    let ((plain, _), (kept, mut session)) = (best(Keep::Nothing), best(Keep::Snapshots));
    assert_eq!(session.steps(), STEPS);
    let megabytes = format!("{} MB", session.history_bytes() >> 20);
    let [recent, oldest] = ["count", "first"].map(|name| {
        let subject = Subject::Memory(session.locate(name).unwrap(), 2);
        time(|| assert!(session.last_write(&subject).is_some()))
    });
    let back = (1..=50).map(|count| time(|| session.seek(STEPS - count))).max().unwrap();
    let seek =
        (1..=50).map(|count| time(|| session.seek(count * 618_033_989 % STEPS))).max().unwrap();
    let [plain, kept, back, seek, recent, oldest] =
        [plain, kept, back, seek, recent, oldest].map(milliseconds);
    vec![isa.into(), plain, kept, megabytes, back, seek, recent, oldest]
}

fn time(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}
