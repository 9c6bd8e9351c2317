//! Sorts the files of a download by student.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use asmlab_session::{Manifest, Mistake, TextFile};

use super::layouts::{Label, plain_label, without_upload_number};
use super::table::narrowed;
use super::{Layout, Timestamp, metadata};
use crate::difference::{visible, visible_path};
use crate::hand_in::is_archive;
use crate::marks::slug;
use crate::{HandIn, Kind, Listed};

/// Gives the content of a file that was listed, or a clause saying why not.
type Reader<'a> = &'a dyn Fn(&Listed) -> Result<Vec<u8>, String>;
type Labelled<'a> = (Label, &'a Listed);

pub struct Download {
    pub layout: Layout,
    /// In the order of their names.
    pub students: Vec<Student>,
    /// What was passed over, for a person to check.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Student {
    /// No two have the same.
    pub id: String,
    pub name: String,
    pub email: String,
    /// Whether `id` is a number that means something only on the site that it came from.
    pub has_site_number: bool,
    /// For the names of their pages. No two have the same, in any letter case.
    pub slug: String,
    pub is_late: bool,
    pub time: Option<Timestamp>,
    /// Those of the latest attempt, each with its original name.
    pub files: Vec<(PathBuf, Listed)>,
}

impl Download {
    /// With no `layout`, it is told from the names.
    pub fn sort(
        listed: &[Listed],
        read: Reader,
        manifest: &Manifest,
        layout: Option<Layout>,
    ) -> Result<Download, Mistake> {
        let name_of = |path: &PathBuf| Some(path.file_name()?.to_string_lossy().to_lowercase());
        let wanted: Vec<String> = manifest.files().filter_map(name_of).collect();
        let inside = unwrapped(listed, &wanted);
        let layout = layout.unwrap_or_else(|| layout_of(&inside));
        let mut download = Download { layout, students: Vec::new(), notes: Vec::new() };
        let (mut by_site, mut by_hand) = (BTreeMap::new(), BTreeMap::new());
        let mut submissions = None;
        for &(path, file) in &inside {
            let is_folder = file.kind == Kind::Folder;
            let (owners, label) = match layout.label(path) {
                None if layout == Layout::Gradescope && path == metadata::FILE_NAME => {
                    submissions = Some(read_metadata(file, read)?);
                    continue;
                }
                // Such as one that came by email, and was put with the rest.
                None if layout == Layout::Plain || is_folder || could_be_hand_in(path, &wanted) => {
                    (&mut by_hand, plain_label(path, is_folder, &wanted))
                }
                label => (&mut by_site, label),
            };
            match label {
                Some(label) => {
                    owners.entry(label.owner.clone()).or_insert_with(Vec::new).push((label, file));
                }
                None => download.notes.push(format!("{} is nobody's hand-in.", visible_path(path))),
            }
        }
        let title = common_prefix(by_site.keys());
        for (owner, files) in by_site {
            let mut student = Student::from_latest_attempt(&files);
            student.has_site_number = [Layout::Canvas, Layout::Moodle].contains(&layout);
            match layout {
                Layout::Canvas => student.restore_canvas_names(&wanted),
                Layout::Blackboard => student.read_receipt(&files, read, &title),
                _ => {}
            }
            let submission = submissions.as_ref().and_then(|all| all.get(&owner));
            download.add_submitters(student, submission);
        }
        download.students.extend(by_hand.values().map(|files| Student::from_latest_attempt(files)));
        if layout == Layout::Gradescope && submissions.is_none() {
            let file = metadata::FILE_NAME;
            download.notes.push(format!("There is no {file}, so students go by folder names."));
        }
        download.tell_apart();
        Ok(download)
    }

    /// Notes who handed in after `due`.
    pub fn set_due(&mut self, due: Timestamp) -> Result<(), Mistake> {
        if self.students.iter().all(|student| student.time.is_none()) {
            self.notes.push("--due was not used, because this download holds no times.".into());
        }
        for student in &mut self.students {
            let Some(time) = student.time else { continue };
            student.is_late = time.is_after(due).ok_or_else(|| {
                Mistake::new(format!("--due needs a time zone, since hand-ins have one: {time}"))
                    .help("add yours, as in `--due \"2027-01-31 23:59 -06:00\"`")
            })?;
        }
        Ok(())
    }

    /// Each member of a team gets the team's files.
    fn add_submitters(&mut self, student: Student, submission: Option<&metadata::Submission>) {
        let Some(submission) = submission.filter(|found| !found.submitters.is_empty()) else {
            return self.students.push(student);
        };
        let time: Option<Timestamp> = submission.created_at.parse().ok();
        for metadata::Submitter { name, sid, email } in &submission.submitters {
            let id = [sid, email, &student.id].into_iter().find(|id| !id.is_empty());
            let (id, name, email) = (id.cloned().unwrap_or_default(), name.clone(), email.clone());
            let new = Student { id, name, email, time, ..student.clone() };
            let is_same = |old: &&mut Student| !old.email.is_empty() && old.email == new.email;
            let seconds = |student: &Student| student.time.map(Timestamp::seconds);
            match self.students.iter_mut().find(is_same) {
                Some(old) if seconds(old) < seconds(&new) => *old = new,
                Some(_) => {}
                None => self.students.push(new),
            }
        }
    }

    fn tell_apart(&mut self) {
        let (mut ids, mut slugs) = (BTreeSet::new(), BTreeSet::new());
        for student in &mut self.students {
            let name = if student.name.is_empty() { &student.id } else { &student.name };
            (student.name, student.id) = (visible(name.trim()), visible(student.id.trim()));
            student.id = unused(&student.id, &mut ids);
            let (name, id) = (slug(&student.name), slug(&student.id));
            let stem = if name == id { id } else { format!("{name}-{id}") };
            student.slug = unused(if stem.is_empty() { "student" } else { &stem }, &mut slugs);
        }
        self.students
            .sort_by_cached_key(|student| (student.name.to_lowercase(), student.id.clone()));
    }
}

impl Student {
    /// Fails if the download itself cannot be read, which is not the student's fault.
    pub fn hand_in(&self, read: Reader) -> Result<HandIn, String> {
        let mut hand_in = HandIn::default();
        for (original, file) in &self.files {
            let unread = |reason| format!("{} was not read: {reason}", visible_path(&file.path));
            match file.refusal() {
                _ if hand_in.is_full() => break,
                Some(reason) => hand_in.skip(original, reason),
                None => hand_in.add(original, original, read(file).map_err(unread)?),
            }
        }
        Ok(hand_in)
    }

    /// An attempt that is only a comment does not undo the one before.
    fn from_latest_attempt(all: &[Labelled]) -> Student {
        let is_work = |(label, file): &&Labelled| {
            file.kind != Kind::Folder && !label.original.as_os_str().is_empty()
        };
        let mut work: Vec<&Labelled> = all.iter().filter(is_work).collect();
        work.sort_by_key(|(label, _)| (label.attempt, label.upload));
        let (latest, _) = work.last().copied().unwrap_or(&all[0]);
        work.retain(|(label, _)| label.attempt == latest.attempt);
        Student {
            id: latest.owner.clone(),
            name: latest.name.clone(),
            is_late: latest.is_late,
            time: latest.time,
            files: work
                .iter()
                .map(|(label, file)| (label.original.clone(), (*file).clone()))
                .collect(),
            ..Student::default()
        }
    }

    /// The student may have meant a name such as `part-2.inc`, so a file of their own keeps both.
    /// An archive's name does not matter, and a second copy would count against the limits.
    fn restore_canvas_names(&mut self, wanted: &[String]) {
        let is_wanted = |path: &Path| wanted.contains(&path.to_string_lossy().to_lowercase());
        for (path, file) in std::mem::take(&mut self.files) {
            let restored =
                without_upload_number(&path).filter(|_| !is_wanted(&path) && !is_archive(&path));
            let keeps_name = !restored.as_deref().is_some_and(is_wanted);
            for path in restored.into_iter().chain(keeps_name.then_some(path)) {
                self.files.retain(|(earlier, _)| *earlier != path);
                self.files.push((path, file.clone()));
            }
        }
    }

    /// Blackboard runs the title into the username. A receipt says `Name: Ann Lee (alee)`.
    fn read_receipt(&mut self, files: &[Labelled], read: Reader, title: &str) {
        let is_receipt = |(label, file): &&Labelled| {
            label.original.as_os_str().is_empty() && file.refusal().is_none()
        };
        let named = files.iter().filter(is_receipt).find_map(|(_, file)| {
            let receipt = TextFile::new(&file.path, &read(file).ok()?);
            let first_line = narrowed(receipt.text().lines().next()?);
            let (_, person) = first_line.split_once(':')?;
            let (name, id) = person.trim().strip_suffix(')')?.rsplit_once('(')?;
            self.id.ends_with(id).then(|| (name.to_owned(), id.to_owned()))
        });
        (self.name, self.id) = named.unwrap_or((String::new(), self.id[title.len()..].to_owned()));
    }
}

fn read_metadata(
    file: &Listed,
    read: Reader,
) -> Result<BTreeMap<String, metadata::Submission>, Mistake> {
    read(file).and_then(|bytes| metadata::read(&String::from_utf8_lossy(&bytes))).map_err(|why| {
        Mistake::new(format!("cannot read {}: {why}", visible_path(&file.path)))
            .help("it says whose each hand-in is, so export the submissions again")
    })
}

/// The paths below any folders that hold the whole class.
fn unwrapped<'a>(listed: &'a [Listed], wanted: &[String]) -> Vec<(&'a Path, &'a Listed)> {
    let mut inside: Vec<(&Path, &Listed)> = listed.iter().map(|file| (&*file.path, file)).collect();
    let mut class = inside.clone();
    let top_of = |path: &'a Path| path.iter().next();
    while let Some(top) = inside.first().and_then(|(path, _)| top_of(path))
        && inside.iter().all(|(path, _)| top_of(path) == Some(top))
        && layout_of(&inside) == Layout::Plain
    {
        let below =
            |&(path, file): &(&'a Path, &'a Listed)| Some((path.strip_prefix(top).ok()?, file));
        inside =
            inside.iter().filter_map(below).filter(|(path, _)| top_of(path).is_some()).collect();
        let is_wanted = |path: &Path| wanted.contains(&path.to_string_lossy().to_lowercase());
        if inside.iter().any(|(path, _)| is_wanted(path)) {
            break;
        }
        let hand_ins = inside.iter().filter(|(path, _)| could_be_hand_in(path, wanted));
        let owners: BTreeSet<_> = hand_ins.map(|(path, _)| top_of(path)).collect();
        if owners.len() > 1 || layout_of(&inside) != Layout::Plain {
            class = inside.clone();
        }
    }
    class
}

/// The site that would have given at least half of the names.
fn layout_of(inside: &[(&Path, &Listed)]) -> Layout {
    let tops: BTreeSet<&Path> =
        inside.iter().flat_map(|(path, _)| path.iter().next()).map(Path::new).collect();
    let fits = |site: &Layout| {
        let labels: Vec<Label> = tops.iter().filter_map(|top| site.label(top)).collect();
        // In `ann_2027_01_gcd.s` the number is no user's.
        let mut names = BTreeMap::new();
        let is_one_name = |label: &Label| {
            *names.entry(label.owner.clone()).or_insert_with(|| label.name.clone()) == label.name
        };
        !labels.is_empty()
            && labels.len() * 2 >= tops.len()
            && (*site != Layout::Canvas || labels.iter().all(is_one_name))
    };
    Layout::SITES.into_iter().find(fits).unwrap_or(Layout::Plain)
}

fn could_be_hand_in(path: &Path, wanted: &[String]) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    path.iter().count() > 1
        || is_archive(path)
        || ["asm", "s"].iter().any(|known| extension == *known)
        || wanted.iter().any(|name| Path::new(name).extension() == Some(&extension))
}

/// As far as an underscore.
fn common_prefix<'a>(mut owners: impl Iterator<Item = &'a String> + Clone) -> String {
    let Some(first) = owners.next() else { return String::new() };
    let mut prefixes = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
    let common = prefixes.find(|prefix| owners.clone().all(|other| other.starts_with(prefix)));
    common.unwrap_or_default().to_owned()
}

/// `name`, or that with a number after it.
fn unused(name: &str, taken: &mut BTreeSet<String>) -> String {
    let mut names =
        [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
    names.find(|name| taken.insert(name.clone())).expect("there are numbers enough")
}

impl std::fmt::Display for Student {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.name)?;
        if self.id == self.name { Ok(()) } else { write!(out, " ({})", self.id) }
    }
}
