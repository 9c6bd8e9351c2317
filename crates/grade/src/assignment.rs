//! An assignment: its files, its tests, and what its solution does in each.

use asmlab_session::{
    BackEnd, Build, Colour, Files, Goal, Manifest, MemoryFiles, Mistake, Outcome, Program,
    Severity, build, render,
};

use crate::marks::Failure;
use crate::matching::{self, Matched};
use crate::test::Test;
use crate::trial::{Bench, Budget, Trial};
use crate::{HandIn, Marks, TestMark, script};

/// A student fixes the first few errors and tries again.
const MOST_ERRORS_SHOWN: usize = 10;

/// Loaded once, it marks any number of hand-ins, on any number of threads.
pub struct Assignment {
    manifest: Manifest,
    /// The solution, as if it had been handed in.
    own_hand_in: HandIn,
    /// What the assignment adds to every hand-in. Nothing that a hand-in replaces is here.
    given: MemoryFiles,
    tests: Vec<Test>,
    solution: Result<Solution, Failure>,
    back_end: BackEnd,
}

struct Solution {
    program: Program,
    /// For each test, its run, or why the test cannot be used.
    runs: Vec<Result<Trial, Failure>>,
}

impl Assignment {
    /// Reads the manifest's files and scripts, and runs every test on the solution.
    pub fn load(
        manifest: Manifest,
        files: &dyn Files,
        back_end: BackEnd,
    ) -> Result<Assignment, Mistake> {
        let tests = script::read_tests(&manifest.folder, files)?;
        let (mut own_hand_in, mut given, mut all) = Default::default();
        for name in manifest.files() {
            let path = manifest.folder.join(name);
            let bytes = files.read(&path).map_err(|error| Mistake::unreadable(&path, &error))?;
            MemoryFiles::insert(&mut all, name, &*bytes);
            if manifest.submit.contains(name) {
                HandIn::add(&mut own_hand_in, name, &path, bytes);
            } else {
                MemoryFiles::insert(&mut given, name, bytes);
            }
        }
        let solution = run_solution(&manifest, &all, &tests, back_end);
        Ok(Assignment { manifest, own_hand_in, given, tests, solution, back_end })
    }

    pub fn title(&self) -> Option<&str> {
        self.manifest.title.as_deref()
    }

    /// The assignment's own copies of the files to submit.
    pub fn own_hand_in(&self) -> &HandIn {
        &self.own_hand_in
    }

    pub fn mark(&self, hand_in: &HandIn) -> Marks {
        let (files, tests) = match &self.solution {
            Err(failure) => {
                let fail = |test| TestMark::new(test, Err(failure.clone()));
                (Vec::new(), self.tests.iter().map(fail).collect())
            }
            Ok(solution) => {
                let matched = matching::find(hand_in, &self.manifest, &solution.program);
                let bench = self.build_hand_in(&matched, solution.program.machine());
                (matched.marked_files(), self.mark_program(bench, solution))
            }
        };
        Marks::new(files, hand_in.skipped().to_vec(), tests)
    }

    fn build_hand_in(&self, matched: &Matched, machine: &str) -> Result<Bench, Failure> {
        let mut files = self.given.clone();
        matched.add_to(&mut files)?;
        built(build(&self.manifest.sources, &files, Some(machine), Goal::Link))
            .map(|program| Bench::new(program, files, self.back_end))
            .map_err(|message| Failure { outcome: Outcome::BuildError, message })
    }

    fn mark_program(
        &self,
        mut bench: Result<Bench, Failure>,
        solution: &Solution,
    ) -> Vec<TestMark> {
        let mut marks: Vec<TestMark> = Vec::new();
        for (test, reference) in self.tests.iter().zip(&solution.runs) {
            let result = match (reference, &mut bench) {
                (Err(failure), _) => Err(failure.clone()),
                (_, Err(failure)) => Err(failure.clone()),
                (Ok(reference), Ok(bench)) => {
                    check_needs(test, &marks).and_then(|()| try_hand_in(bench, test, reference))
                }
            };
            marks.push(TestMark::new(test, result));
        }
        marks
    }
}

/// A test that is not run shares the outcome of the one that it needed.
fn check_needs(test: &Test, earlier: &[TestMark]) -> Result<(), Failure> {
    let mut needed = test.needs.iter().map(|&index| &earlier[index]);
    needed.find(|mark| mark.outcome != Outcome::Passed).map_or(Ok(()), |mark| {
        let message = format!("Not run, because \"{}\" must pass first.", mark.name);
        Err(Failure { outcome: mark.outcome, message })
    })
}

fn try_hand_in(bench: &mut Bench, test: &Test, reference: &Trial) -> Result<(), Failure> {
    let run = bench
        .run(test, Budget::for_hand_in(test, reference))
        .map_err(|message| Failure { outcome: Outcome::BuildError, message })?;
    test.judge(&run, reference)
}

/// The solution sees no more than a hand-in would, so a file left out of `data` shows at once.
fn run_solution(
    manifest: &Manifest,
    files: &MemoryFiles,
    tests: &[Test],
    back_end: BackEnd,
) -> Result<Solution, Failure> {
    let program = built(build(&manifest.sources, files, manifest.machine.as_deref(), Goal::Link))
        .map_err(|errors| Failure {
        outcome: Outcome::TestError,
        message: format!(
            "The assignment's own files do not build from what `sources` and `data` name in {}.\n\
             {errors}",
            Manifest::FILE_NAME
        ),
    })?;
    let mut bench = Bench::new(program.clone(), files.clone(), back_end);
    let runs = tests.iter().map(|test| try_solution(&mut bench, test)).collect();
    Ok(Solution { program, runs })
}

fn try_solution(bench: &mut Bench, test: &Test) -> Result<Trial, Failure> {
    let test_error = |reason: String| Failure {
        outcome: Outcome::TestError,
        message: format!("The assignment's solution fails this test ({}).\n{reason}", test.origin),
    };
    let run = bench.run(test, Budget::for_solution(test)).map_err(test_error)?;
    test.judge(&run, &run).map_err(|failure| test_error(failure.message))?;
    Ok(run)
}

/// The program, or else its errors as text.
fn built(build: Build) -> Result<Program, String> {
    build.program.ok_or_else(|| {
        let errors = || build.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let shown = errors().take(MOST_ERRORS_SHOWN);
        let mut parts: Vec<String> =
            shown.map(|error| render(error, &build.sources, Colour::None)).collect();
        if errors().count() > parts.len() {
            parts.push("There are more errors; `asmlab build` shows them all.".to_owned());
        }
        parts.join("\n\n")
    })
}
