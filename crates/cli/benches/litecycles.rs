//! How much faster than real time a scripted game runs, and how long a hand-in takes to mark.

use crate::support::{Folder, milliseconds, print_table};

const MACHINE_SECONDS: u32 = 600;
const RUNS: usize = 3;

/// Blue rides in a staircase until it crashes, and the next round starts within a second.
const GAME: &str = r#"
def main(m):
    for second in range(SECONDS):
        m.run(ms = 500)
        m.press("space")
        m.run(ms = 500)
        m.press("wd"[second % 2])
    if m.read("round") < 20:
        fail("The game did not reach its top speed.")
    m.press("escape")
    expect(m.run(), "exited")
"#;

pub fn measure() {
    let folder = Folder::new();
    folder.write("game.star", format!("SECONDS = {MACHINE_SECONDS}{GAME}"));
    folder.asmlab("new litecycles hand-in");
    let game = folder.best_of(RUNS, "run litecycles --script game.star");
    let marking = folder.best_of(RUNS, "test litecycles hand-in/mp3.asm");
    let speed = f64::from(MACHINE_SECONDS) / game.cpu.as_secs_f64();
    let rows = [
        (format!("A game of {MACHINE_SECONDS} s"), game, format!("{speed:.0}")),
        ("Marking a complete hand-in".to_owned(), marking, String::new()),
    ];
    let rows = rows.map(|(job, cost, speed)| {
        vec![job, milliseconds(cost.cpu), milliseconds(cost.elapsed), speed]
    });
    print_table(&["Command", "CPU time", "Elapsed", "Times real time"], &rows);
}
