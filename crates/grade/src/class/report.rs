//! The pages of the report. Each is one file, which loads nothing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use asmlab_session::Outcome;
use minijinja::{Value, context};
use serde::Serialize;

use super::{Filled, Grade, Scheme, Status};
use crate::markup::{data_url, picture_urls, render};
use crate::{Marks, Points, TestMark};

const BANDS: usize = 10;
const MOST_FAILED_SHOWN: usize = 8;

/// What the class's page shows.
pub struct Overview<'a> {
    pub scheme: &'a Scheme,
    pub grades: &'a [Grade<'a>],
    /// Any hand-in's marks, for the names of the tests.
    pub outline: &'a Marks,
    pub notes: &'a [String],
    pub filled: Option<&'a Filled>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    name: &'a str,
    slug: &'a str,
    score: Points,
    max_score: Points,
    percent: f64,
    status: Status,
    is_late: bool,
    has_comment: bool,
    /// What ended every test, if one thing did.
    trouble: Option<Outcome>,
    passed: usize,
    /// A digit for each test: see [`shade`].
    strip: String,
}

/// Safe to send to that student.
pub fn student_page(scheme: &Scheme, grade: &Grade, marks: Marks) -> String {
    page(scheme, grade, &marks.for_student(), false)
}

/// The same, with hidden tests in full and replays that may hold the solution.
pub fn staff_page(scheme: &Scheme, grade: &Grade, marks: &Marks) -> String {
    page(scheme, grade, marks, true)
}

fn page(scheme: &Scheme, grade: &Grade, marks: &Marks, is_for_staff: bool) -> String {
    let Grade { student, entry, .. } = grade;
    let test = |(index, test): (usize, &TestMark)| {
        let is_repeat = Some(&test.message) == marks.trouble.as_ref();
        let replay = test.evidence.replay();
        context! {
            lines => lines(if is_repeat { "" } else { &test.message }),
            pictures => picture_urls(test),
            replay => replay.map(|replay| data_url("application/octet-stream", &replay.to_bytes())),
            is_secret => replay.is_some_and(|replay| replay.is_for_staff),
            stem => test.file_stem(index),
            ..Value::from_serialize(test)
        }
    };
    let manual = scheme.manual.iter().zip(&entry.manual).map(|((mark, _), score)| {
        context! { score, ..Value::from_serialize(mark) }
    });
    let context = context! {
        is_for_staff,
        title => scheme.title,
        row => Row::of(grade),
        time => student.time.map(|time| time.to_string()),
        comment => entry.comment,
        adjustment => entry.adjustment.map(|points| format!("{points:+}")),
        is_replaced => entry.replacement.is_some(),
        files => marks.files,
        skipped => marks.skipped,
        trouble => marks.trouble.as_deref().map(lines),
        groups => marks.groups,
        manual => manual.collect::<Vec<_>>(),
        tests => marks.tests.iter().enumerate().map(test).collect::<Vec<_>>(),
    };
    render("student.html", context)
}

/// Each with its side, if it is a row of a difference.
fn lines(message: &str) -> Vec<(&'static str, &str)> {
    let side = |line: &str| match line.split_once(" |").map(|(label, _)| label.trim()) {
        Some("expected" | "missing") => "expected",
        Some("printed" | "got" | "extra") => "actual",
        _ => "",
    };
    message.lines().map(|line| (side(line), line)).collect()
}

pub fn class_page(overview: &Overview) -> String {
    let Overview { scheme, grades, outline, notes, filled } = *overview;
    let rows: Vec<Row> = grades.iter().map(Row::of).collect();
    let percents = overview.percents();
    let mut bands = [0_usize; BANDS + 1];
    percents.iter().for_each(|percent| bands[(*percent as usize / BANDS).min(BANDS)] += 1);
    let mut lists = vec![("To check", notes)];
    lists.extend(filled.into_iter().flat_map(Filled::lists));
    lists.retain(|(_, items)| !items.is_empty());
    let context = context! {
        title => scheme.title,
        bands,
        tallest => bands.iter().max().map(|&count| count.max(1)),
        mean => overview.mean().map(|mean| mean.round() as u32),
        median => median(&percents).map(|median| median.round() as u32),
        late => rows.iter().filter(|row| row.is_late).count(),
        flagged => rows.iter().filter(|row| row.status == Status::TestError).count(),
        failed => failed_most(grades, outline),
        tests => outline.tests.iter().map(|test| &test.name).collect::<Vec<_>>(),
        lists,
        rows,
    };
    render("class.html", context)
}

impl Overview<'_> {
    /// As a percentage, of those who could be marked.
    pub fn mean(&self) -> Option<f64> {
        let percents = self.percents();
        (!percents.is_empty()).then(|| percents.iter().sum::<f64>() / percents.len() as f64)
    }

    /// In order.
    fn percents(&self) -> Vec<f64> {
        let marked = self.grades.iter().filter(|grade| grade.status != Status::TestError);
        let mut percents: Vec<f64> = marked.map(percent).collect();
        percents.sort_by(f64::total_cmp);
        percents
    }
}

fn median(sorted: &[f64]) -> Option<f64> {
    Some((sorted.get(sorted.len() / 2)? + sorted[(sorted.len() - 1) / 2]) / 2.0)
}

/// To a tenth.
fn percent(grade: &Grade) -> f64 {
    let fraction = grade.score.as_float() / grade.max_score.as_float();
    if fraction.is_finite() { (fraction * 1000.0).round() / 10.0 } else { 0.0 }
}

fn failed_most(grades: &[Grade], outline: &Marks) -> Vec<Value> {
    let mut failed = Vec::new();
    for (index, test) in outline.tests.iter().enumerate() {
        let outcomes = grades.iter().map(|grade| grade.tests[index].0);
        let mut counts = BTreeMap::<&str, usize>::new();
        for outcome in outcomes.filter(|&outcome| outcome != Outcome::Passed) {
            *counts.entry(outcome.name()).or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let count: usize = counts.iter().map(|(_, count)| count).sum();
        let shown = context! { index, count, counts, name => test.name, hidden => test.hidden };
        failed.extend((count > 0).then_some((count, shown)));
    }
    failed.sort_by_key(|&(count, _)| Reverse(count));
    failed.into_iter().take(MOST_FAILED_SHOWN).map(|(_, shown)| shown).collect()
}

impl<'a> Row<'a> {
    fn of(grade: &'a Grade) -> Row<'a> {
        let outcomes = || grade.tests.iter().map(|&(outcome, _)| outcome);
        let ends_all = |first: &Outcome| {
            ![Outcome::Passed, Outcome::Wrong, Outcome::TestError].contains(first)
                && outcomes().all(|other| other == *first)
        };
        Row {
            id: &grade.student.id,
            name: &grade.student.name,
            slug: &grade.student.slug,
            score: grade.score,
            max_score: grade.max_score,
            percent: percent(grade),
            status: grade.status,
            is_late: grade.student.is_late,
            has_comment: !grade.entry.comment.is_empty(),
            trouble: outcomes().next().filter(ends_all),
            passed: outcomes().filter(|&outcome| outcome == Outcome::Passed).count(),
            strip: grade.tests.iter().map(shade).collect(),
        }
    }
}

/// Passed, part marks, failed, or could not be marked.
fn shade(test: &(Outcome, Option<Points>)) -> char {
    match *test {
        (Outcome::Passed, _) => '0',
        (_, Some(score)) if score != Points::default() => '1',
        (_, Some(_)) => '2',
        (_, None) => '3',
    }
}
