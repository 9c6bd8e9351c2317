//! Runs one program through one test after another.

use std::sync::Arc;

use asmlab_session::{
    BackEnd, Colour, Ending, Folder, MemoryFiles, Program, Session, Setup, State, Supply,
    fixed_setup, folder_of, render,
};

use crate::test::Test;

/// `asmlab run --seed 0` repeats what a test saw.
const SEED: u64 = 0;
/// Output is measured after this many uses of a device or a service.
const USES_PER_SLICE: u64 = 64;
/// A program that has printed nothing for this many steps, and looks for a key, is waiting.
const QUIET_STEPS: u64 = 10_000_000;

/// How much a run may use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    steps: u64,
    output_bytes: usize,
    /// Whether it may well end up waiting for a key, in a loop that counts or reads the clock and
    /// so cannot be proved idle.
    may_wait: bool,
}

impl Budget {
    pub fn for_solution(test: &Test) -> Budget {
        Budget {
            steps: test.max_steps.unwrap_or(500_000_000),
            output_bytes: 4 << 20,
            may_wait: test.max_steps.is_none(),
        }
    }

    /// Generous, so that a slow but right program passes.
    pub fn for_hand_in(test: &Test, solution: &Trial) -> Budget {
        Budget {
            steps: test.max_steps.unwrap_or((solution.steps * 20).max(10_000_000)),
            output_bytes: (solution.output.len() * 4).max(256 << 10),
            may_wait: test.max_steps.is_none() && solution.ending == Ending::Starved,
        }
    }
}

/// One finished run.
pub(crate) struct Trial {
    pub ending: Ending,
    /// Why it did not simply exit, with the source line.
    pub problem: Option<String>,
    pub output: String,
    pub steps: u64,
}

/// A program, and the machine that last ran it.
pub(crate) struct Bench {
    program: Program,
    /// All that the program can open.
    folder: Arc<dyn Folder>,
    back_end: BackEnd,
    /// With the arguments that it was booted with.
    booted: Option<(Vec<String>, Session)>,
}

impl Bench {
    pub fn new(program: Program, files: MemoryFiles, back_end: BackEnd) -> Bench {
        Bench { program, folder: folder_of(files), back_end, booted: None }
    }

    /// Fails if the program cannot be loaded.
    pub fn run(&mut self, test: &Test, budget: Budget) -> Result<Trial, String> {
        let session = self.fresh_session(&test.args)?;
        session.type_text(test.stdin.as_bytes());
        session.set_supply(Supply::Ended);
        let ending = run_to_end(session, budget);
        let problem = ending.explain(session);
        let sources = session.program().sources();
        Ok(Trial {
            problem: problem.map(|found| render(&found, sources, Colour::None)),
            ending,
            output: session.program().decode(session.output()),
            steps: session.steps(),
        })
    }

    /// Resetting is cheaper than booting, and keeps compiled code.
    fn fresh_session(&mut self, arguments: &[String]) -> Result<&mut Session, String> {
        let session = match self.booted.take() {
            Some((booted_with, mut session)) if booted_with == arguments => {
                session.reset();
                session
            }
            _ => {
                let setup = Setup {
                    arguments: arguments.to_vec(),
                    folder: Some(self.folder.clone()),
                    ..fixed_setup(SEED)
                };
                Session::new(&self.program, &setup, self.back_end)?
            }
        };
        Ok(&mut self.booted.insert((arguments.to_vec(), session)).1)
    }
}

fn run_to_end(session: &mut Session, budget: Budget) -> Ending {
    let (mut printed, mut quiet_since) = (0, 0);
    loop {
        let state = session.run_slice(budget.steps - session.steps(), USES_PER_SLICE);
        if session.output().len() > printed {
            (printed, quiet_since) = (session.output().len(), session.steps());
        }
        if printed > budget.output_bytes {
            return Ending::Flooded;
        }
        let is_waiting =
            budget.may_wait && session.steps() - quiet_since >= QUIET_STEPS && session.is_polling();
        if state != State::Paused || session.steps() >= budget.steps || is_waiting {
            return Ending::of(state, session);
        }
    }
}
