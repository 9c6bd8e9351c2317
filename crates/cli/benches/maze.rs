//! The time to mark one hand-in of the maze, the solution's own runs included.

use crate::support::{Folder, milliseconds, print_table};

const RUNS: usize = 3;

pub fn measure() {
    let folder = Folder::new();
    folder.asmlab("new maze hand-in");
    let cost = folder.best_of(RUNS, "test maze hand-in/maze3d.asm");
    let row = vec!["Every test".into(), milliseconds(cost.cpu), milliseconds(cost.elapsed)];
    print_table(&["Marking the maze", "CPU time", "Elapsed"], &[row]);
}
