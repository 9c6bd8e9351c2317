//! Each student's final mark: what the tests gave, and what people added.

use asmlab_session::Outcome;
use serde::Serialize;
use serde_json::{Value, json};

use super::table::{as_text, line};
use super::{Entry, Student};
use crate::{ManualMark, Marks, Points};

/// How the class is marked.
pub struct Scheme {
    pub title: String,
    /// Each with whether it counts. It does once anyone has been given it.
    pub manual: Vec<(ManualMark, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Marked,
    /// A person has yet to give a mark that others have.
    Incomplete,
    TestError,
}

/// All that is kept of a hand-in once its pages are written.
pub struct Grade<'a> {
    pub student: &'a Student,
    pub entry: &'a Entry,
    pub score: Points,
    pub max_score: Points,
    pub status: Status,
    /// What the tests alone gave.
    pub tests_score: Points,
    pub tests: Vec<(Outcome, Option<Points>)>,
    pub groups: Vec<Points>,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Marked => "marked",
            Status::Incomplete => "incomplete",
            Status::TestError => Outcome::TestError.name(),
        }
    }
}

impl Serialize for Status {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Scheme {
    pub fn new(title: &str, manual: &[ManualMark], entries: &[Entry]) -> Scheme {
        let is_given = |at: usize| entries.iter().any(|entry| entry.manual[at].is_some());
        let manual = manual.iter().enumerate().map(|(at, mark)| (mark.clone(), is_given(at)));
        Scheme { title: title.to_owned(), manual: manual.collect() }
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.manual.iter().filter(|(_, counts)| !counts).map(|(mark, _)| {
            format!(
                "Nobody has a mark for \"{}\" in entered.csv yet, so the scores leave it out.",
                mark.name
            )
        })
    }

    pub fn grade<'a>(&self, student: &'a Student, entry: &'a Entry, marks: &Marks) -> Grade<'a> {
        let counted = || self.manual.iter().zip(&entry.manual).filter(|((_, counts), _)| *counts);
        let earned: Points = counted().filter_map(|(_, given)| *given).chain([marks.score]).sum();
        let adjusted =
            (earned.as_float() + entry.adjustment.unwrap_or(0.0)).clamp(0.0, Points::MOST);
        let status = match () {
            () if entry.replacement.is_some() => Status::Marked,
            () if marks.count(Outcome::TestError) > 0 => Status::TestError,
            () if counted().any(|(_, given)| given.is_none()) => Status::Incomplete,
            () => Status::Marked,
        };
        // A person's own score is out of every test, even one that could not be marked.
        let tests = marks.tests.iter().filter(|test| test.score.or(entry.replacement).is_some());
        let manual = counted().map(|((mark, _), _)| mark.max_score);
        Grade {
            student,
            entry,
            score: entry.replacement.or(Points::new(adjusted)).unwrap_or_default(),
            max_score: tests.map(|test| test.max_score).chain(manual).sum(),
            status,
            tests_score: marks.score,
            tests: marks.tests.iter().map(|test| (test.outcome, test.score)).collect(),
            groups: marks.groups.iter().map(|group| group.score).collect(),
        }
    }
}

impl Grade<'_> {
    /// `None` unless it is fit to go in a gradebook.
    pub fn fraction(&self) -> Option<f64> {
        let is_final = self.status == Status::Marked && self.max_score != Points::default();
        is_final.then(|| self.score.as_float() / self.max_score.as_float())
    }

    /// Its item in `results.json`.
    pub fn to_json(&self, marks: &Marks) -> Value {
        let Grade { student, entry, .. } = self;
        let mut item = json!({
            "id": student.id,
            "name": student.name,
            "score": self.score,
            "max_score": self.max_score,
            "status": self.status,
            "late": student.is_late,
            "submitted_at": student.time.map(|time| time.to_string()),
            "page": format!("students/{}.html", student.slug),
            "tests_score": self.tests_score,
            "adjustment": entry.adjustment,
            "override": entry.replacement,
            "comment": entry.comment,
            "files": marks.files,
            "skipped": marks.skipped,
            "tests": marks.tests,
            "groups": marks.groups,
            "manual": marks.manual,
        });
        for (at, given) in entry.manual.iter().enumerate() {
            item["manual"][at]["score"] = json!(given);
        }
        item
    }
}

/// `outline` is any hand-in's marks, for the names of the tests.
pub fn grades_csv(grades: &[Grade], outline: &Marks) -> String {
    let fixed = ["id", "name", "score", "max_score", "status", "late", "adjustment", "comment"];
    let names = (outline.manual.iter().map(|mark| as_text(&mark.name)))
        .chain(outline.groups.iter().map(|group| format!("group: {}", as_text(&group.name))))
        .chain(outline.tests.iter().map(|test| format!("test: {}", as_text(&test.name))));
    let header: Vec<String> = fixed.map(str::to_owned).into_iter().chain(names).collect();
    let cell = |points: Option<Points>| points.map(|points| points.to_string()).unwrap_or_default();
    let row = |grade: &Grade| {
        let Grade { student, entry, status, .. } = grade;
        let mut cells = vec![
            as_text(&student.id),
            as_text(&student.name),
            cell(Some(grade.score).filter(|_| *status != Status::TestError)),
            grade.max_score.to_string(),
            status.name().to_owned(),
            if student.is_late { "yes" } else { "no" }.to_owned(),
            entry.adjustment.map(|points| points.to_string()).unwrap_or_default(),
            as_text(&entry.comment),
        ];
        cells.extend(entry.manual.iter().copied().map(cell));
        cells.extend(grade.groups.iter().map(Points::to_string));
        cells.extend(grade.tests.iter().map(|&(_, score)| cell(score)));
        cells
    };
    [header].into_iter().chain(grades.iter().map(row)).map(|row| line(&row, ',') + "\n").collect()
}
