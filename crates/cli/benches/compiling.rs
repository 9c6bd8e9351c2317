//! What compiling costs a run that ends too soon to repay it, and how long it holds up the window.

use std::time::{Duration, Instant};

use asmlab_session::{BackEnd, Goal, MemoryFiles, Session, build, fixed_setup};

use crate::support::{Folder, milliseconds, print_table};
use crate::workload::Workload;

/// Every workload has been compiled by the time that interpreting it has taken this long.
const LONGEST_RUN: Duration = Duration::from_millis(60);
const RUNS: usize = 25;
const ROUTINES: usize = 400;
const SLICE: u64 = 10_000;
const SLICES: usize = 40_000;

pub fn measure() {
    let folder = Folder::new();
    let rows: Vec<_> =
        Workload::all().iter().map(|workload| worst_run(&folder, workload)).collect();
    print_table(&["ISA", "Workload", "Interpreted", "Compiler's time over that"], &rows);
    println!("\nCPU time, for the length of run at which the compiler does worst.\n");

    let back_ends = [("Command line", BackEnd::Compiler), ("Window", BackEnd::Background)];
    let row =
        |(name, back_end): (&str, _)| vec![name.into(), milliseconds(longest_slice(back_end))];
    print_table(&["As in the", "Longest slice"], &back_ends.map(row));
    println!("\nElapsed time for {SLICE} steps, while {ROUTINES} busy routines are compiled.");
}

fn worst_run(folder: &Folder, workload: &Workload) -> Vec<String> {
    let (mut rounds, mut worst) = (1, (0.0, Duration::ZERO));
    loop {
        workload.write(folder, rounds);
        let [compiled, interpreted] = median_pair(folder);
        if compiled.div_duration_f64(interpreted) > worst.0 {
            worst = (compiled.div_duration_f64(interpreted), interpreted);
        }
        if interpreted > LONGEST_RUN {
            let (isa, name) = (workload.isa.into(), workload.name.clone());
            return vec![isa, name, milliseconds(worst.1), format!("{:.2}", worst.0)];
        }
        rounds += rounds.div_ceil(2);
    }
}

/// A host's speed drifts by more than what is measured here, so only neighbouring runs are compared.
fn median_pair(folder: &Folder) -> [Duration; 2] {
    let time = |engine| folder.asmlab(&format!("run a.asm --engine {engine}")).cpu;
    let mut pairs = [["compiler", "interpreter"]; RUNS].map(|engines| engines.map(time));
    pairs.sort_by(|[a, b], [c, d]| a.div_duration_f64(*b).total_cmp(&c.div_duration_f64(*d)));
    pairs[RUNS / 2]
}

fn longest_slice(back_end: BackEnd) -> Duration {
    let each = |text: &str| -> String {
        (0..ROUTINES).map(|number| text.replace("#N", &number.to_string())).collect()
    };
    let routine = "r#N: push ax|add ax, #N|adc [total], ax|test al, 4|jz s#N|rol bx, 1|s#N: pop ax|inc ax|ret|";
    let source =
        format!("org 100h|again: {}jmp again|total dw 0|{}", each("call r#N|"), each(routine));
    let files = MemoryFiles::from_iter([("a.asm", source.replace('|', "\n"))]);
    let program = build(&["a.asm".into()], &files, None, Goal::Link).program.unwrap();
    let mut session = Session::new(&program, &fixed_setup(1), back_end).unwrap();
    let slice = |_| {
        let started = Instant::now();
        session.run(SLICE);
        started.elapsed()
    };
    let longest = (0..SLICES).map(slice).max().unwrap();
    assert_eq!(session.steps(), SLICE * SLICES as u64, "the program stopped");
    longest
}
