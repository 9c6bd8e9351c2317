//! A course's own export, with one column filled.

use std::path::Path;
use std::sync::LazyLock;

use asmlab_session::{Mistake, closest};
use regex::{Captures, Regex};

use super::roster::{Roster, has_id, participant};
use super::table::{Row, Table, number};
use super::{Download, Grade, Layout, Status};
use crate::difference::visible;

/// What sites put in the cell of a student who need not hand in.
const EXCUSED: [&str; 5] = ["EX", "Excused", "Exempt", "Exempted", "N/A"];
/// As in `Lab 1 [Total Pts: 30 Score] |22`. In another language, the number at the end tells it.
static BLACKBOARD_TITLE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?<name>.*)\[(?:Total Pts:(?<english>[^\[]*)\].*|[^\[]*[:：](?<other>[^\[]*)\] \|[0-9]+)$";
    Regex::new(pattern).expect("the pattern is valid")
});

pub struct Gradebook {
    table: Table,
    /// [`Layout::Plain`] for any other list of students.
    site: Layout,
    column: usize,
    maximum: f64,
}

pub struct Filled {
    pub bytes: Vec<u8>,
    pub count: usize,
    /// Students with no hand-in.
    pub absent: Vec<String>,
    /// Hand-ins with no student.
    pub unmatched: Vec<String>,
    /// Students with a hand-in whose cells were left as they were, each with the reason.
    pub left: Vec<String>,
}

impl Filled {
    /// Each with its heading.
    pub fn lists(&self) -> [(&'static str, &[String]); 3] {
        [
            ("Students with no hand-in", &self.absent),
            ("Hand-ins with no student", &self.unmatched),
            ("Left as they were in the gradebook", &self.left),
        ]
    }
}

impl Gradebook {
    /// Without `column`, it takes the only assignment's, or the one called `title`.
    pub fn read(
        path: &Path,
        bytes: &[u8],
        column: Option<&str>,
        title: &str,
        out_of: Option<f64>,
    ) -> Result<Gradebook, Mistake> {
        let mistake = |trouble: &str| Mistake::new(format!("{} {trouble}", path.display()));
        let starts_table = |rows: &[Row]| {
            has_id(&rows[0])
                || is_blackboard(&rows[0])
                || moodle_grade(&rows[0], &rows[1..]).is_some()
        };
        let table = Table::read(bytes, starts_table).map_err(|trouble| mistake(&trouble))?;
        let table = table.ok_or_else(|| {
            mistake("has no column that says who each student is").help(
                "export it from the course's site, or give it a column called `ID`, `Username` or `Email`",
            )
        })?;
        let (site, header) = (site_of(&table), &table.header);
        let titles = || header.texts().enumerate().filter(|(_, title)| !title.is_empty());
        let maximum_of = |column: usize| maximum_of(&table, site, column);
        let offered: Vec<(usize, &str)> = match site {
            Layout::Plain => titles().collect(),
            _ => titles().filter(|&(column, _)| maximum_of(column).is_some()).collect(),
        };
        let called = |name: &str| -> Vec<(usize, &str)> {
            titles().filter(|(_, title)| is_called(title, name)).collect()
        };
        let found = match column {
            None if offered.len() == 1 => offered.clone(),
            _ => called(column.unwrap_or(title)),
        };
        let [(column, title)] = found[..] else {
            let choices = if found.is_empty() { &offered } else { &found };
            let near = column.and_then(|name| closest(name, choices.iter().map(|own| bare(own.1))));
            let names: Vec<String> = choices.iter().map(|(_, title)| visible(title)).collect();
            let trouble = match column {
                Some(name) if found.is_empty() => format!("has no column called `{name}`"),
                _ => "does not show which column to fill".to_owned(),
            };
            let advice = match names.is_empty() {
                true => "add the assignment on the course's site, and export it again".to_owned(),
                false => format!("name one with --column:\n{}", names.join("\n")),
            };
            return Err(mistake(&trouble).suggest_or(near, advice));
        };
        if site == Layout::Moodle && header.get(column + 1) == "Scale" {
            return Err(mistake("is marked on a scale, and Moodle would ignore numbers")
                .help("set the assignment's grade type to Point, and export it again"));
        }
        let maximum = out_of.or_else(|| number(&maximum_of(column)?)).filter(|&most| most > 0.0);
        let maximum = maximum.ok_or_else(|| {
            mistake(&format!("does not say what `{}` is out of", visible(title)))
                .help("give its maximum, as in `--out-of 100`")
        })?;
        if site == Layout::Blackboard
            && title.contains(" Percentage]")
            && maximum != 100.0
            && out_of.is_none()
        {
            let trouble = format!(
                "shows `{}` as a percentage of {maximum} points, so a mark could mean either",
                visible(bare(title))
            );
            return Err(mistake(&trouble).help(
                "have the column show its score, and export it again; or choose with --out-of",
            ));
        }
        Ok(Gradebook { table, site, column, maximum })
    }

    /// The title of the column.
    pub fn title(&self) -> String {
        visible(self.table.header.get(self.column))
    }

    pub fn maximum(&self) -> f64 {
        self.maximum
    }

    /// Adds what a download leaves out: Moodle's lateness, and Canvas's names as people write them.
    pub fn add_details(&self, download: &mut Download) {
        let roster = Roster::new(&self.table, self.site);
        let status = self.table.header.find(&["Status"]);
        for student in &mut download.students {
            for at in roster.rows_of(student, download.layout).unwrap_or_default() {
                let row = roster.rows[at];
                student.is_late |=
                    status.is_some_and(|at| row.get(at).split(' ').any(|word| word == "late"));
                if self.site == Layout::Canvas
                    && download.layout == Layout::Canvas
                    && student.has_site_number
                {
                    student.name = visible(&roster.name_in(row));
                }
            }
        }
    }

    pub fn fill(&self, grades: &[Grade], layout: Layout) -> Filled {
        let roster = Roster::new(&self.table, self.site);
        let mut claims: Vec<Vec<&Grade>> = vec![Vec::new(); roster.rows.len()];
        let (mut absent, mut unmatched, mut left, mut edits) = (vec![], vec![], vec![], vec![]);
        for grade in grades {
            match roster.rows_of(grade.student, layout) {
                Ok(rows) => rows.into_iter().for_each(|at| claims[at].push(grade)),
                Err(reason) => unmatched.push(format!("{} {reason}", grade.student)),
            }
        }
        let point = self.decimal_point();
        for (row, grades) in roster.rows.iter().zip(claims) {
            let person = visible(&roster.person_in(row));
            let is_excused =
                EXCUSED.iter().any(|word| word.eq_ignore_ascii_case(row.get(self.column)));
            let reason = match grades[..] {
                [] if is_excused => continue,
                [] => {
                    absent.push(person);
                    continue;
                }
                _ if is_excused => "is excused",
                [grade] => match (grade.fraction(), grade.status) {
                    (Some(fraction), _) if self.site == Layout::Moodle && fraction > 1.0 => {
                        "has a mark above the maximum, which Moodle would ignore"
                    }
                    (Some(fraction), _) => {
                        let mark = (fraction * self.maximum * 100.0).round() / 100.0;
                        let mark = mark.to_string().replace('.', point);
                        edits.push(self.table.set(row, self.column, &mark));
                        continue;
                    }
                    (_, Status::TestError) => "met a test-error",
                    _ => "lacks a mark in entered.csv",
                },
                _ => "has several hand-ins under different names",
            };
            left.push(format!("{person} {reason}"));
        }
        Filled { count: edits.len(), bytes: self.table.edited(edits), absent, unmatched, left }
    }

    /// As the file's own numbers have it. Semicolons are used where commas mark decimals.
    fn decimal_point(&self) -> &'static str {
        let cells = || self.table.rows.iter().flat_map(Row::texts);
        let is_used = |point: &&str| {
            let has_decimals =
                |cell: &str| cell.rsplit_once(point).is_some_and(|(_, after)| after.len() < 3);
            cells().any(|cell| has_decimals(cell) && number(cell).is_some())
        };
        let usual = if self.table.delimiter == ';' { [",", "."] } else { [".", ","] };
        usual.into_iter().find(is_used).unwrap_or(usual[0])
    }
}

fn site_of(table: &Table) -> Layout {
    let header = &table.header;
    if header
        .find(&["Student", "LastName"])
        .and(header.find(&["ID"]))
        .and(header.find(&["Section"]))
        .is_some()
    {
        Layout::Canvas
    } else if is_blackboard(header) {
        Layout::Blackboard
    } else if moodle_grade(header, &table.rows).is_some() {
        Layout::Moodle
    } else {
        Layout::Plain
    }
}

fn is_blackboard(header: &Row) -> bool {
    header.texts().any(|title| BLACKBOARD_TITLE.is_match(title))
}

/// Moodle translates its titles, but the grade always comes just before its maximum.
pub(super) fn moodle_grade(header: &Row, rows: &[Row]) -> Option<usize> {
    if let Some((grade, _)) = header.find(&["Grade"]).zip(header.find(&["Identifier"])) {
        return Some(grade);
    }
    let first = rows.first()?;
    let (word, _) = participant(first.get(0))?;
    let is_participant = |row: &Row| participant(row.get(0)).is_some_and(|(own, _)| own == word);
    let is_maximum = |&column: &usize| {
        first.get(column).contains(['.', ','])
            && number(first.get(column)).is_some()
            && number(first.get(column + 1)).is_none()
            && rows.iter().all(|row| row.get(column) == first.get(column))
    };
    let is_worksheet = !is_participant(header) && rows.iter().all(is_participant);
    is_worksheet.then(|| (2..header.width() - 1).find(is_maximum)).flatten().map(|at| at - 1)
}

/// As it is written, if the column is one that a site takes marks in.
fn maximum_of(table: &Table, site: Layout, column: usize) -> Option<String> {
    let title = table.header.get(column);
    match site {
        Layout::Canvas => {
            let is_maxima =
                |row: &&Row| row.texts().any(|text| text.eq_ignore_ascii_case("Points Possible"));
            let maximum = table.rows.iter().find(is_maxima).map_or("", |row| row.get(column));
            (id_in(title).is_some() || number(maximum).is_some()).then(|| maximum.to_owned())
        }
        Layout::Blackboard => blackboard_maximum(&BLACKBOARD_TITLE.captures(title)?),
        Layout::Moodle if moodle_grade(&table.header, &table.rows) == Some(column) => Some(
            table
                .rows
                .first()?
                .get(table.header.find(&["Maximum Grade"]).unwrap_or(column + 1))
                .to_owned(),
        ),
        _ => None,
    }
}

/// `None` for a total that Blackboard works out, which is "up to" its maximum.
fn blackboard_maximum(title: &Captures) -> Option<String> {
    let text = match title.name("english") {
        Some(english) => english.as_str().replace(',', ""),
        None => title["other"].to_owned(),
    };
    let first = text.split_whitespace().next()?;
    first.starts_with(|letter: char| letter.is_ascii_digit()).then(|| first.to_owned())
}

/// By its whole title, the assignment's name, or its number.
fn is_called(title: &str, name: &str) -> bool {
    let mut names = [title, bare(title)].into_iter().chain(id_in(title));
    names.any(|own| own.to_lowercase() == name.trim().to_lowercase())
}

fn id_in(title: &str) -> Option<&str> {
    let (_, id) = title.strip_suffix(')').unwrap_or(title).rsplit_once(['(', '|'])?;
    id.parse::<u64>().is_ok().then_some(id)
}

/// Without what the site has added.
fn bare(title: &str) -> &str {
    let numbered = id_in(title).and(title.rsplit_once(['(', '|']));
    let blackboard = BLACKBOARD_TITLE.captures(title).and_then(|parts| parts.name("name"));
    let name = blackboard.map(|name| name.as_str()).or(numbered.map(|(name, _)| name));
    name.map_or(title, str::trim)
}
