//! What a hand-in earned. As JSON these names are fixed: course scripts depend on them.

use std::fmt;
use std::iter::Sum;

use asmlab_session::Outcome;
use serde::{Serialize, Serializer};

use crate::test::Test;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Marks {
    pub score: Points,
    /// Leaves out the tests that could not be marked, so that they cost nothing.
    pub max_score: Points,
    pub files: Vec<MarkedFile>,
    /// What was in the hand-in but could not be read, and why.
    pub skipped: Vec<String>,
    pub tests: Vec<TestMark>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MarkedFile {
    /// What the assignment calls it, and so what messages call it.
    pub name: String,
    /// Where it was found.
    pub from: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TestMark {
    pub name: String,
    /// `None` after a test error, which is never a student's zero.
    pub score: Option<Points>,
    pub max_score: Points,
    pub outcome: Outcome,
    /// Empty if it passed.
    pub message: String,
    pub hidden: bool,
}

/// Why a test gave no marks.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub outcome: Outcome,
    pub message: String,
}

impl Marks {
    pub(crate) fn new(files: Vec<MarkedFile>, skipped: Vec<String>, tests: Vec<TestMark>) -> Marks {
        let marked = || tests.iter().filter(|test| test.score.is_some());
        let score = marked().filter_map(|test| test.score).sum();
        let max_score = marked().map(|test| test.max_score).sum();
        Marks { score, max_score, files, skipped, tests }
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.tests.iter().filter(|test| test.outcome == outcome).count()
    }
}

impl TestMark {
    pub(crate) fn new(test: &Test, result: Result<(), Failure>) -> TestMark {
        let (outcome, message) = match result {
            Ok(()) => (Outcome::Passed, String::new()),
            Err(Failure { outcome, message }) => (outcome, message),
        };
        let score = match outcome {
            Outcome::Passed => Some(test.points),
            Outcome::TestError => None,
            _ => Some(Points::default()),
        };
        let (name, max_score, hidden) = (test.name.clone(), test.points, test.hidden);
        TestMark { name, score, max_score, outcome, message, hidden }
    }
}

/// Counted in millionths, so that ten tests of 0.1 make exactly 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Points(u64);

const PARTS: u64 = 1_000_000;

impl Points {
    pub(crate) const ONE: Points = Points(PARTS);

    /// `None` unless it is from 0 to a million.
    pub(crate) fn new(points: f64) -> Option<Points> {
        (0.0..=1e6).contains(&points).then(|| Points((points * PARTS as f64).round() as u64))
    }

    fn as_float(self) -> f64 {
        self.0 as f64 / PARTS as f64
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Points>>(all: I) -> Points {
        Points(all.map(|points| points.0).sum())
    }
}

impl fmt::Display for Points {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.as_float().fmt(formatter)
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_multiple_of(PARTS) {
            serializer.serialize_u64(self.0 / PARTS)
        } else {
            serializer.serialize_f64(self.as_float())
        }
    }
}
