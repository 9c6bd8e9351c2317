//! Marks in each service's format. Students read all of these, so each starts from
//! [`Marks::for_student`].

use asmlab_session::Outcome;
use minijinja::{Value as Context, context};
use serde_json::{Map, Value, json};

use crate::markup::{picture_urls, render};
use crate::{Marks, Points, TestMark};

/// The problem for the tests that are in no group.
pub const AUTOLAB_PROBLEM: &str = "Tests";
/// Its limit is 1 MB.
const MOST_PRAIRIELEARN_BYTES: usize = 900_000;
const NOT_MARKED: &str =
    "This could not be marked in full. The fault is not in your program. Tell your course's staff.";

pub fn gradescope(marks: Marks) -> String {
    let marks = marks.for_student();
    let test = |test: &TestMark| {
        let mut item = json!({
            "name": test.name,
            "status": if test.outcome == Outcome::Passed { "passed" } else { "failed" },
            "output": own_message(&marks, test),
        });
        if let Some(score) = test.score {
            (item["score"], item["max_score"]) = (json!(score), json!(test.max_score));
        }
        let pictures = picture_urls(test);
        if !pictures.is_empty() {
            item["output_format"] = json!("html");
            item["output"] =
                json!(render("gradescope.html", context! { pictures, message => test.message }));
        }
        item
    };
    let results = json!({
        "score": marks.score,
        "output": preface(&marks),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": { "test_errors": marks.count(Outcome::TestError) },
        "tests": marks.tests.iter().map(test).collect::<Vec<_>>(),
    });
    format!("{results:#}")
}

pub fn prairielearn(marks: Marks) -> String {
    let marks = marks.for_student();
    let mut room = MOST_PRAIRIELEARN_BYTES;
    let mut fitted = |value: Value| {
        let left = room.checked_sub(value.to_string().len());
        room = left.unwrap_or(room);
        left.map(|_| value)
    };
    let mut fitted_text =
        |text: &str| fitted(json!(text)).unwrap_or(json!("This is too long to show."));
    let preface = fitted_text(&preface(&marks));
    // This costs the student no attempt, and records no mark.
    if marks.trouble.is_some() || marks.count(Outcome::TestError) > 0 {
        let reason = match marks.trouble {
            Some(_) => "No test could be run. The output says why.",
            None => NOT_MARKED,
        };
        return json!({ "gradable": false, "format_errors": [reason], "output": preface })
            .to_string();
    }
    let test = |test: &TestMark| {
        let output = fitted_text(&test.message);
        json!({ "name": test.name, "points": test.score, "max_points": test.max_score, "output": output })
    };
    let mut tests: Vec<Value> = marks.tests.iter().map(test).collect();
    for (item, test) in tests.iter_mut().zip(&marks.tests) {
        let image = |(label, url)| json!({ "label": label, "url": url });
        let images = fitted(picture_urls(test).into_iter().map(image).collect());
        item["images"] = images.unwrap_or(json!([]));
    }
    let score = match marks.max_score.as_float() {
        0.0 => f64::from(marks.count(Outcome::Passed) == marks.tests.len()),
        most => marks.score.as_float() / most,
    };
    json!({ "gradable": true, "score": score, "output": preface, "tests": tests }).to_string()
}

/// The lines that follow the feedback. With no scores in the last, Autolab records none.
pub fn autolab(marks: Marks) -> String {
    if marks.count(Outcome::TestError) > 0 {
        return NOT_MARKED.to_owned();
    }
    let marks = marks.for_student();
    let problem_of = |test: &TestMark| test.group.clone().unwrap_or(AUTOLAB_PROBLEM.to_owned());
    let (mut scores, mut table) = (Map::new(), json!({ "_presentation": "semantic" }));
    for test in &marks.tests {
        let problem = problem_of(test);
        let alike = marks.tests.iter().filter(|other| problem_of(other) == problem);
        let score: Points = alike.filter_map(|test| test.score).sum();
        // A hint is shown as it is, so it holds nothing that a student wrote.
        let hint = format!("{}/{}", test.score.unwrap_or_default(), test.max_score);
        table[&problem][&test.name] =
            json!({ "passed": test.outcome == Outcome::Passed, "hint": hint });
        scores.insert(problem, json!(score));
    }
    table["stages"] = scores.keys().cloned().collect();
    format!("{table}\n{}", json!({ "scores": scores }))
}

pub fn junit(marks: Marks, title: &str) -> String {
    let marks = marks.for_student();
    let errors = marks.count(Outcome::TestError);
    let failures = marks.tests.len() - marks.count(Outcome::Passed) - errors;
    let files: Vec<String> = marks.about_files().collect();
    render(
        "junit.xml",
        context! { title, failures, errors, files, ..Context::from_serialize(&marks) },
    )
}

/// What is about the hand-in as a whole.
fn preface(marks: &Marks) -> String {
    let flag = (marks.count(Outcome::TestError) > 0).then(|| NOT_MARKED.to_owned());
    let lines = flag.into_iter().chain(marks.about_files()).chain(marks.trouble.clone());
    lines.collect::<Vec<_>>().join("\n")
}

fn own_message<'a>(marks: &Marks, test: &'a TestMark) -> &'a str {
    if Some(&test.message) == marks.trouble.as_ref() { "Not run." } else { &test.message }
}
