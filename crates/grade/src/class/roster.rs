//! Which row of a gradebook is whose.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::entered::as_number;
use super::gradebook::moodle_grade;
use super::table::{Row, Table};
use super::{Layout, Student};

/// Those that mean the same on every site.
const SHARED_IDS: [&str; 11] = [
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Username",
    "Student ID",
    "ID number",
    "SID",
    "NetID",
    "Login",
    "Email",
    "Email address",
];
const OWN_IDS: [&str; 2] = ["Identifier", "ID"];
const FULL_NAMES: [&str; 3] = ["Student", "Full name", "Name"];
/// In any language, Blackboard's columns start with these.
const BLACKBOARD_LAST_NAME: usize = 0;
const BLACKBOARD_FIRST_NAME: usize = 1;
const BLACKBOARD_USERNAME: usize = 2;

type Index = BTreeMap<String, BTreeSet<usize>>;

pub(super) struct Roster<'a> {
    pub rows: Vec<&'a Row>,
    header: &'a Row,
    site: Layout,
    /// The numbers that the site itself gives people.
    by_own_id: Index,
    by_shared_id: Index,
    by_name: Index,
    by_team: Index,
}

/// Whether this could be the header of a list of students.
pub(super) fn has_id(header: &Row) -> bool {
    [&OWN_IDS[..], &SHARED_IDS, &FULL_NAMES].iter().any(|titles| header.find(titles).is_some())
}

/// The word and the number in `Participant 17`, in any language.
pub(super) fn participant(cell: &str) -> Option<(&str, &str)> {
    let word = cell.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (!word.is_empty() && word != cell).then(|| cell.split_at(word.len()))
}

impl<'a> Roster<'a> {
    pub fn new(table: &'a Table, site: Layout) -> Roster<'a> {
        let header = &table.header;
        let own_id = header.find(&OWN_IDS).or((site == Layout::Moodle).then_some(0));
        // Canvas has rows such as `Points Possible`, which have no ID.
        let is_person =
            |row: &&Row| site != Layout::Canvas || own_id.is_none_or(|at| !row.get(at).is_empty());
        let rows: Vec<&Row> = table.rows.iter().filter(is_person).collect();
        let [by_own_id, by_shared_id, by_name, by_team] = Default::default();
        let mut roster = Roster { rows, header, site, by_own_id, by_shared_id, by_name, by_team };
        let mut shared: Vec<usize> =
            SHARED_IDS.iter().filter_map(|title| header.find(&[title])).collect();
        shared.extend(roster.is_translated_blackboard().then_some(BLACKBOARD_USERNAME));
        // Where the titles are translated, any column between the name and the grade could be it.
        let team_columns = match (header.find(&["Group"]), site) {
            (Some(column), _) => column..column + 1,
            (None, Layout::Moodle) => 2..moodle_grade(header, &table.rows).unwrap_or(0),
            _ => 0..0,
        };
        for (at, row) in roster.rows.clone().into_iter().enumerate() {
            let add = |index: &mut Index, key: String| {
                if !key.is_empty() {
                    index.entry(key).or_default().insert(at);
                }
            };
            let id = own_id.map_or("", |column| row.get(column));
            let number =
                participant(id).filter(|_| site == Layout::Moodle).map(|(_, number)| number);
            add(&mut roster.by_own_id, as_number(number.unwrap_or(id)));
            let emails = row.texts().filter(|text| text.contains('@') && !text.contains(' '));
            for id in shared.iter().map(|&column| row.get(column)).chain(emails) {
                add(&mut roster.by_shared_id, as_number(id));
                add(&mut roster.by_shared_id, as_number(id.split('@').next().unwrap_or(id)));
            }
            // Sites differ on whether the surname comes first.
            let name = roster.name_in(row);
            let words: Vec<&str> = name.split([' ', ',']).collect();
            for first in 0..words.len() {
                add(
                    &mut roster.by_name,
                    letters(&[&words[first..], &words[..first]].concat().concat()),
                );
            }
            team_columns.clone().for_each(|at| add(&mut roster.by_team, letters(row.get(at))));
        }
        roster
    }

    /// The rows that this hand-in's mark goes in: one, or a team's. The error says why none.
    pub fn rows_of(&self, student: &Student, layout: Layout) -> Result<Vec<usize>, &'static str> {
        let (id, name) = (as_number(&student.id), letters(&student.name));
        let look_up = |index: &Index, key: &str| index.get(key).cloned().unwrap_or_default();
        let (own, named) = (look_up(&self.by_own_id, &id), look_up(&self.by_name, &name));
        // A team's number is not a participant's, though it may be equal to one.
        let may_be_team = layout == Layout::Moodle && own.is_disjoint(&named);
        if let Some(team) = self.by_team.get(&name).filter(|_| may_be_team) {
            return Ok(team.iter().copied().collect());
        }
        let ways = if student.has_site_number {
            vec![if layout == self.site { own } else { named }]
        } else {
            let mut by_id = look_up(&self.by_shared_id, &id);
            if layout == Layout::Plain || self.site == Layout::Plain {
                by_id.extend(own);
            }
            let mut ways = vec![look_up(&self.by_shared_id, &student.email.to_lowercase()), by_id];
            // On its own site an id always matches, so a student of the same name is someone else.
            ways.extend((layout != self.site || layout == Layout::Plain).then_some(named));
            ways
        };
        match ways.into_iter().find(|rows| !rows.is_empty()) {
            Some(rows) if rows.len() == 1 => Ok(Vec::from_iter(rows)),
            Some(_) => Err("could be any of several students in the gradebook"),
            None => Err("is not in the gradebook"),
        }
    }

    pub fn name_in(&self, row: &Row) -> String {
        let cell = |titles: &[&str]| self.header.find(titles).map(|column| row.get(column));
        let parts =
            cell(&["First name", "FirstName"]).zip(cell(&["Last name", "LastName", "Surname"]));
        let by_place = (row.get(BLACKBOARD_FIRST_NAME), row.get(BLACKBOARD_LAST_NAME));
        let parts = parts.or(self.is_translated_blackboard().then_some(by_place));
        let translated = (self.site == Layout::Moodle).then(|| row.get(1));
        let whole = cell(&FULL_NAMES).or(translated).map(str::to_owned);
        whole.or(parts.map(|(first, last)| format!("{first} {last}"))).unwrap_or_default()
    }

    /// For a message.
    pub fn person_in(&self, row: &Row) -> String {
        let id = self.header.find(&OWN_IDS).or(self.header.find(&SHARED_IDS));
        let id = id.or(self.is_translated_blackboard().then_some(BLACKBOARD_USERNAME));
        format!("{} ({})", self.name_in(row), row.get(id.unwrap_or(0))).trim().to_owned()
    }

    fn is_translated_blackboard(&self) -> bool {
        self.site == Layout::Blackboard && self.header.find(&["Username"]).is_none()
    }
}

fn letters(name: &str) -> String {
    name.to_lowercase().nfc().filter(|letter| letter.is_alphanumeric()).collect()
}
