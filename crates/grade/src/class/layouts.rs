//! How each course site names the files in its download.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use super::Timestamp;
use crate::hand_in::archive_stem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Moodle,
    Blackboard,
    Gradescope,
    Autolab,
    Canvas,
    /// A folder or a file for each student, named after them.
    Plain,
}

/// What one file's name says.
#[derive(Default)]
pub(super) struct Label {
    /// The same for all of one student's files.
    pub owner: String,
    pub name: String,
    pub is_late: bool,
    pub time: Option<Timestamp>,
    /// Greater for a later attempt.
    pub attempt: i64,
    /// Greater for a later upload within an attempt.
    pub upload: u64,
    /// What the student called it. Empty for a folder or a receipt.
    pub original: PathBuf,
}

/// For the top file or folder, in the order of [`Layout::SITES`].
static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        // The team of those who are in no group has no number.
        r"^(?<name>.*?)(?:_(?<owner>[0-9]+))?_assignsubmission_[a-z]+(?:_(?<file>.*))?$",
        // The word `attempt` is translated.
        r"^(?<owner>.+?_.+?)_[^_0-9]+_(?<time>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?<file>.+))$",
        r"^(?<owner>submission_[0-9]+)$",
        r"^(?<owner>[^@ ]+@[^@_ ]+)_(?<attempt>[0-9]+)_(?<file>.+)$",
        concat!(
            r"^(?:(?<early>LATE_)?anon_(?<anonymous>[A-Za-z0-9]{5})",
            r"|(?<name>.*?)(?<late>_LATE|_late)?_(?<owner>[0-9]+))",
            r"_(?:(?<upload>[0-9]+)_(?<file>.+)|(?<typed>text\.html|link\.html))$"
        ),
    ]
    .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

impl Layout {
    /// Those with the most telling names come first.
    pub(super) const SITES: [Layout; 5] =
        [Layout::Moodle, Layout::Blackboard, Layout::Gradescope, Layout::Autolab, Layout::Canvas];

    pub fn name(self) -> &'static str {
        match self {
            Layout::Moodle => "Moodle",
            Layout::Blackboard => "Blackboard",
            Layout::Gradescope => "Gradescope",
            Layout::Autolab => "Autolab",
            Layout::Canvas => "Canvas",
            Layout::Plain => "plain",
        }
    }

    /// `None` if the site would not have named it so.
    pub(super) fn label(self, path: &Path) -> Option<Label> {
        let mut parts = path.iter();
        let top = parts.next()?.to_string_lossy();
        let found = PATTERNS.get(self as usize)?.captures(&top)?;
        let text = |group: &str| found.name(group).map(|text| text.as_str());
        let time = text("time").and_then(|time| time.parse::<Timestamp>().ok());
        let attempt = text("attempt").and_then(|number| number.parse().ok());
        let file = Path::new(text("file").or(text("typed")).unwrap_or_default());
        Some(Label {
            owner: text("owner").or(text("anonymous")).or(text("name"))?.to_owned(),
            name: text("name").unwrap_or_default().to_owned(),
            is_late: text("late").or(text("early")).is_some(),
            time,
            attempt: time.map(Timestamp::seconds).or(attempt).unwrap_or(0),
            upload: text("upload").and_then(|number| number.parse().ok()).unwrap_or(0),
            original: file.iter().chain(parts).collect(),
        })
    }
}

impl FromStr for Layout {
    type Err = String;

    fn from_str(word: &str) -> Result<Layout, String> {
        let all = || Layout::SITES.into_iter().chain([Layout::Plain]);
        all().find(|layout| layout.name().eq_ignore_ascii_case(word)).ok_or_else(|| {
            let names: Vec<String> = all().map(|layout| layout.name().to_lowercase()).collect();
            format!("the layouts are {}", names.join(", "))
        })
    }
}

/// `ann/gcd.s`, `ann.s`, `ann.zip`, or `ann_gcd.s` where the assignment has a `gcd.s`.
pub(super) fn plain_label(path: &Path, is_folder: bool, wanted: &[String]) -> Option<Label> {
    let mut parts = path.iter();
    let top = parts.next()?.to_string_lossy();
    let label = |owner: &str, original: &Path| Label {
        owner: owner.to_owned(),
        name: owner.to_owned(),
        original: original.to_owned(),
        ..Label::default()
    };
    if is_folder || parts.clone().next().is_some() {
        return Some(label(&top, parts.as_path()));
    }
    let with_prefix = wanted.iter().find_map(|name| {
        let (before, file) = top.split_at_checked(top.len().checked_sub(name.len())?)?;
        let owner = before.strip_suffix(['_', '-', ' ', '.'])?.trim_end_matches([' ', '-']);
        (file.eq_ignore_ascii_case(name) && !owner.is_empty()).then(|| label(owner, file.as_ref()))
    });
    let archived = archive_stem(path).map(|stem| label(&stem, path));
    with_prefix.or(archived).or_else(|| Some(label(&path.file_stem()?.to_string_lossy(), path)))
}

/// Canvas calls a second upload of `gcd.s` `gcd-1.s`. After `gcd-7.s` it puts a UUID there.
pub(super) fn without_upload_number(path: &Path) -> Option<PathBuf> {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
        let uuid = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
        let pattern = format!(r"^(.+?)-(?:[0-9]{{1,3}}|{uuid})((?:\.[A-Za-z0-9]+)*)$");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let (_, parts) = NUMBERED.captures(path.file_name()?.to_str()?)?.extract::<2>();
    Some(path.with_file_name(parts.concat()))
}
