//! What `run --report` writes. Course scripts depend on these names.

use asmlab_session::{Build, Diagnostic, Outcome, Session, Severity, Sources};
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Serialize)]
pub struct Report {
    outcome: Outcome,
    exit_code: Option<u32>,
    machine: Option<&'static str>,
    steps: u64,
    seed: u64,
    registers: Map<String, Value>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    file: Option<String>,
    line: Option<u32>,
    message: String,
}

impl Report {
    /// For a program that never ran.
    pub fn of_build(build: &Build, seed: u64) -> Report {
        let errors = build.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let outcome = Outcome::BuildError;
        Report {
            outcome,
            exit_code: None,
            machine: build.program.as_ref().map(|program| program.machine()),
            steps: 0,
            seed,
            registers: Map::new(),
            findings: errors
                .map(|error| Finding::new(outcome.name(), error, &build.sources))
                .collect(),
        }
    }

    pub fn of_run(
        session: &Session,
        seed: u64,
        outcome: Outcome,
        exit_code: Option<u32>,
        problem: Option<&Diagnostic>,
    ) -> Report {
        let registers = session.description().registers.iter();
        let mut found = session.remarks();
        found.extend(problem.map(|problem| (outcome.name(), problem.clone())));
        let finding = |(check, found)| Finding::new(check, &found, session.program().sources());
        Report {
            outcome,
            exit_code,
            machine: Some(session.program().machine()),
            steps: session.steps(),
            seed,
            registers: registers
                .map(|register| (register.name.clone(), session.register(register).into()))
                .collect(),
            findings: found.into_iter().map(finding).collect(),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report is plain data") + "\n"
    }
}

impl Finding {
    fn new(check: &'static str, diagnostic: &Diagnostic, sources: &Sources) -> Finding {
        let location = diagnostic.span.map(|span| sources.location(span));
        Finding {
            check,
            file: location.map(|at| sources.file(at.file).path.display().to_string()),
            line: location.map(|at| at.line),
            message: diagnostic.message.clone(),
        }
    }
}
