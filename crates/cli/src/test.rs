//! `asmlab test`.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asmlab_grade::{Assignment, Gather, HandIn, Marks, Selection, TestMark, services};
use asmlab_session::{Colour, Manifest, Mistake, Outcome, counted};
use clap::builder::styling::{AnsiColor, Style};
use clap::{Args, ValueEnum};
use walkdir::{DirEntry, WalkDir};

use crate::host::{HostFiles, read_at_most, require};
use crate::options::EngineOptions;
use crate::{PROGRAM_AT_FAULT, REQUEST_AT_FAULT, messages, replay, stdout};

#[derive(Args)]
pub struct Options {
    /// A folder with an asmlab.toml and a tests.star [default: the current folder]
    assignment: Option<PathBuf>,
    /// Files, a folder or a zip [default: the assignment's own files]
    #[arg(value_name = "HANDIN")]
    hand_in: Vec<PathBuf>,
    /// How to print the marks. All but text and json imply --for-student
    #[arg(long, default_value = "text")]
    format: Format,
    /// Run only the test of this name, and those that it needs. May be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Run only the tests of this group, and those that they need. May be repeated
    #[arg(long, value_name = "NAME")]
    group: Vec<String>,
    /// Show nothing of the hidden tests but their names and marks
    #[arg(long)]
    for_student: bool,
    /// Write a replay of each failure in this folder
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Gradescope,
    Prairielearn,
    Autolab,
    Junit,
}

pub fn main(options: &Options) -> Result<ExitCode, Mistake> {
    let paths: Vec<&Path> =
        options.assignment.iter().chain(&options.hand_in).map(|path| &**path).collect();
    paths.iter().copied().try_for_each(require)?;
    let (manifest, hand_in) = find_assignment(&paths)?;
    let folder = Path::new(".").join(&manifest.folder);
    let selection = Selection { tests: options.only.clone(), groups: options.group.clone() };
    let back_end = options.engine.back_end();
    let gather = Gather {
        pictures: matches!(options.format, Format::Gradescope | Format::Prairielearn),
        replays: options.replays.is_some(),
    };
    let assignment =
        Assignment::load_some(manifest, &HostFiles, back_end, &selection)?.gathering(gather);
    let marks = match hand_in {
        [] => assignment.mark_own(),
        paths => assignment.mark_guarded(|| Ok(read_hand_in(paths, &folder))),
    };
    let is_for_student =
        options.for_student || !matches!(options.format, Format::Text | Format::Json);
    let marks = if is_for_student { marks.for_student() } else { marks };
    for warning in &marks.warnings {
        messages::say(&format!("warning: {warning}"));
    }
    if let Some(folder) = &options.replays {
        replay::write(&marks, folder)?;
    }
    let status = match marks.count(Outcome::Passed) {
        _ if marks.count(Outcome::TestError) > 0 => ExitCode::from(REQUEST_AT_FAULT),
        passed if passed < marks.tests.len() => ExitCode::from(PROGRAM_AT_FAULT),
        _ => ExitCode::SUCCESS,
    };
    _ = stdout::print(in_format(marks, options.format, assignment.title()) + "\n");
    Ok(status)
}

fn in_format(marks: Marks, format: Format, title: Option<&str>) -> String {
    match format {
        Format::Text => as_text(&marks, title, messages::colour_for(&io::stdout())),
        Format::Json => serde_json::to_string_pretty(&marks).expect("marks are plain data"),
        Format::Gradescope => services::gradescope(marks),
        Format::Prairielearn => services::prairielearn(marks),
        Format::Autolab => {
            format!(
                "{}\n{}",
                as_text(&marks, title, Colour::None),
                services::autolab(marks.clone())
            )
        }
        Format::Junit => services::junit(marks, title.unwrap_or("asmlab")),
    }
}

/// The first path if that is an assignment, or else the current folder, or else the one whose file
/// is the only path; and the paths that make up the hand-in.
fn find_assignment<'a>(paths: &'a [&'a Path]) -> Result<(Manifest, &'a [&'a Path]), Mistake> {
    if let [first, rest @ ..] = paths {
        let is_manifest = first.ends_with(Manifest::FILE_NAME);
        let folder = first.parent().filter(|_| is_manifest).unwrap_or(first);
        if let Some(manifest) = Manifest::read(folder, &HostFiles)? {
            return Ok((manifest, rest));
        }
    }
    let here = Manifest::read(Path::new(""), &HostFiles)?;
    if let (None, [only]) = (&here, paths)
        && let Some(manifest) = Manifest::naming(only, &HostFiles)?
    {
        return Ok((manifest, &[]));
    }
    let manifest = here.ok_or_else(|| {
        let what = paths.first().map_or("this folder".into(), |path| path.to_string_lossy());
        Mistake::new(format!("{what} is not an assignment")).help(format!(
            "name the folder that holds {} first: `asmlab test ASSIGNMENT HANDIN`",
            Manifest::FILE_NAME
        ))
    })?;
    Ok((manifest, paths))
}

/// The solution must not be taken for a hand-in, so symbolic links are never followed, and the
/// assignment is passed over if it lies inside.
fn read_hand_in(paths: &[&Path], assignment: &Path) -> HandIn {
    let mut hand_in = HandIn::default();
    let is_wanted = |entry: &DirEntry| {
        let is_assignment = entry.file_type().is_dir()
            && same_file::is_same_file(entry.path(), assignment).unwrap_or(false);
        let is_clutter = HandIn::is_clutter(&entry.file_name().to_string_lossy());
        entry.depth() == 0 || !(is_assignment || is_clutter)
    };
    for root in paths {
        let walk = WalkDir::new(root).follow_root_links(false).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_wanted) {
            match entry {
                _ if hand_in.is_full() => break,
                Ok(entry) => add_entry(&mut hand_in, root, &entry),
                Err(error) => hand_in.skip(error.path().unwrap_or(root), &error),
            }
        }
    }
    hand_in
}

fn add_entry(hand_in: &mut HandIn, root: &Path, entry: &DirEntry) {
    let origin = entry.path();
    let below_root = origin.strip_prefix(root).ok().filter(|_| entry.depth() > 0);
    let within = below_root.unwrap_or(Path::new(entry.file_name()));
    if entry.path_is_symlink() {
        hand_in.skip(origin, "it is a symbolic link");
    } else if !entry.file_type().is_dir() {
        match read_at_most(origin, HandIn::size_limit(origin)) {
            Ok(bytes) => hand_in.add(within, origin, bytes),
            Err(error) => hand_in.skip(origin, error),
        }
    }
}

fn as_text(marks: &Marks, title: Option<&str>, colour: Colour) -> String {
    let mut lines: Vec<String> = title.into_iter().map(str::to_owned).collect();
    lines.extend(marks.about_files());
    let mut last_message = "";
    let mut wants_gap = !lines.is_empty();
    for test in &marks.tests {
        lines.extend(wants_gap.then(String::new));
        lines.push(heading(test, colour));
        // A build error fails every test alike, and is worth reading once.
        wants_gap = !test.message.is_empty() && test.message != last_message;
        if wants_gap {
            last_message = &test.message;
            lines.extend(last_message.lines().map(|line| format!("    {line}").trim_end().into()));
        }
    }
    lines.push(String::new());
    for group in &marks.groups {
        lines.push(format!("{}: {}/{}", group.name, group.score, group.max_score));
    }
    lines.push(summary(marks));
    for mark in &marks.manual {
        lines.push(format!("Left for a person to mark, out of {}: {}", mark.max_score, mark.name));
    }
    lines.join("\n")
}

fn heading(test: &TestMark, colour: Colour) -> String {
    let style = match (colour, test.outcome) {
        (Colour::None, _) => Style::new(),
        (_, Outcome::Passed) => AnsiColor::Green.on_default(),
        (_, Outcome::TestError) => AnsiColor::Yellow.on_default().bold(),
        _ => AnsiColor::Red.on_default().bold(),
    };
    let score = test.score.map_or("-".to_owned(), |score| score.to_string());
    let score = format!("{score:>3}/{:<3}", test.max_score);
    let hidden = if test.hidden { " (hidden)" } else { "" };
    format!("{style}{:<11}{style:#} {score} {}{hidden}", test.outcome.name(), test.name)
}

fn summary(marks: &Marks) -> String {
    let (passed, count) = (marks.count(Outcome::Passed), marks.tests.len());
    let tests = counted(count, "test");
    let score = format!("Score: {}/{}", marks.score, marks.max_score);
    let tally = format!("{score} ({passed} of {tests} passed)");
    match marks.count(Outcome::TestError) {
        0 => tally,
        errors => format!(
            "{tally}\nThe score leaves out {errors} of the tests, because the assignment is at fault."
        ),
    }
}
