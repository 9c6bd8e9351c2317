//! The CPU time that one more test of a small program adds to `asmlab test`.

use crate::support::{Folder, milliseconds, print_table};

const EXTRA_TESTS: u32 = 2000;
const RUNS: usize = 5;

struct Example {
    isa: &'static str,
    program: &'static str,
    /// Each declares the test that is numbered `n`.
    whole: &'static str,
    routine: &'static str,
}

const EXAMPLES: [Example; 3] = [
    Example {
        isa: "x86",
        program: "x86-fractions",
        whole: r#"test(str(n), stdin = "%d\n%d\n" % (12 + n, 18))"#,
        routine: r#"test(str(n), routine = "gcd", script = lambda m:
            expect_same(m.call("gcd", ax = randint(1, 999), bx = 18, returns = "ax")))"#,
    },
    Example {
        isa: "MIPS",
        program: "mips-fractions",
        whole: r#"test(str(n), stdin = "%d\n18\n1\n2\n" % (12 + n))"#,
        routine: r#"test(str(n), routine = "gcd", script = lambda m:
            expect_same(m.call("gcd", a0 = randint(1, 999), a1 = 18, returns = "v0")))"#,
    },
    Example {
        isa: "LC-3",
        program: "lc3-primes",
        whole: r#"test(str(n), stdin = "%d\n" % (2 + n % 100))"#,
        routine: r#"test(str(n), routine = "DIVIDE", script = lambda m:
            expect_same(m.call("DIVIDE", r0 = randint(1, 999), r1 = 18, returns = "r0")))"#,
    },
];

pub fn measure() {
    let rows: Vec<Vec<String>> = EXAMPLES
        .iter()
        .flat_map(|example| {
            [row(example, "whole program", example.whole), row(example, "routine", example.routine)]
        })
        .collect();
    print_table(&["ISA", "Test", "Command with one test", "Each further test", "Elapsed"], &rows);
    println!("\nAll but the last are CPU time. A test runs on the solution and then the hand-in.");
}

fn row(example: &Example, kind: &str, declaration: &str) -> Vec<String> {
    let folder = Folder::new();
    for copy in ["lab", "hand-in"] {
        folder.asmlab(&format!("new {} {copy}", example.program));
    }
    let cost_of = |tests: u32| {
        folder.write("lab/tests.star", format!("[{declaration} for n in range({tests})]"));
        folder.best_of(RUNS, "test lab hand-in")
    };
    let (one, many) = (cost_of(1), cost_of(1 + EXTRA_TESTS));
    vec![
        example.isa.into(),
        kind.into(),
        milliseconds(one.cpu),
        milliseconds(many.cpu.saturating_sub(one.cpu) / EXTRA_TESTS),
        milliseconds(many.elapsed.saturating_sub(one.elapsed) / EXTRA_TESTS),
    ]
}
