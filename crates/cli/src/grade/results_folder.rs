//! Where `grade` writes. New results are made out of sight, and replace the old only once whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use asmlab_grade::ManualMark;
use asmlab_grade::class::{Entered, Student};
use asmlab_session::Mistake;

use super::read_table;

pub const INDEX: &str = "index.html";
pub const GRADES: &str = "grades.csv";
pub const RESULTS: &str = "results.json";
pub const STUDENTS: &str = "students";
pub const STAFF: &str = "staff";
const GRADEBOOKS: [&str; 3] = ["gradebook.csv", "gradebook.xls", "gradebook.tsv"];
/// The tables come first, since they are what a spreadsheet may be holding open.
const REPLACED: [&str; 8] =
    [GRADES, GRADEBOOKS[0], GRADEBOOKS[1], GRADEBOOKS[2], RESULTS, STUDENTS, STAFF, INDEX];

/// Marks the folder as ours. It holds a lock, the work in progress, and the tables as last written.
pub const OWN: &str = ".asmlab-grade";
const NEW: &str = "new";
const OLD: &str = "old";

pub struct ResultsFolder<'a> {
    path: &'a Path,
    _lock: File,
}

/// Blackboard tells a tab-separated file by its extension.
pub fn gradebook_name(export: &Path) -> &'static str {
    let extension = export.extension().unwrap_or_default().to_ascii_lowercase();
    let same = GRADEBOOKS.into_iter().find(|name| Path::new(name).extension() == Some(&extension));
    same.unwrap_or(GRADEBOOKS[0])
}

/// A spreadsheet offers to save marks in its own format, where they would go uncounted.
fn check_no_workbook(table: &Path) -> Result<(), Mistake> {
    let saved_at = |path: &Path| path.metadata().and_then(|about| about.modified()).ok();
    let workbooks = ["xlsx", "xls", "ods", "numbers"].map(|kind| table.with_extension(kind));
    match workbooks.iter().find(|workbook| saved_at(workbook) > saved_at(table)) {
        None => Ok(()),
        Some(workbook) => Err(Mistake::new(format!(
            "{} is newer than {}, which is the only one that counts",
            workbook.display(),
            Entered::FILE_NAME
        ))
        .help("save it as CSV over that file, or move it away")),
    }
}

/// Whether a results folder has a file or folder of this name.
pub fn is_written_by_us(name: &str) -> bool {
    REPLACED.contains(&name) || name == Entered::FILE_NAME
}

fn is_table(name: &str) -> bool {
    name == GRADES || GRADEBOOKS.contains(&name)
}

impl<'a> ResultsFolder<'a> {
    pub fn open(path: &'a Path, inputs: &[&Path]) -> Result<ResultsFolder<'a>, Mistake> {
        let own = path.join(OWN);
        for place in REPLACED.map(|name| path.join(name)) {
            let Ok(real) = place.canonicalize() else { continue };
            let is_inside =
                |input: &&&Path| input.canonicalize().is_ok_and(|at| at.starts_with(&real));
            if let Some(input) = inputs.iter().find(is_inside) {
                return Err(Mistake::new(format!(
                    "the results would overwrite {}",
                    input.display()
                ))
                .help("move it, or name another folder for the results"));
            }
            if !own.is_dir() {
                let message = format!(
                    "the results would overwrite {}, which asmlab did not write",
                    place.display()
                );
                return Err(Mistake::new(message).help("name another folder for the results"));
            }
        }
        let unusable =
            |error| Mistake::new(format!("cannot use {} as a folder: {error}", path.display()));
        let lock = fs::create_dir_all(&own)
            .and_then(|()| File::create(own.join("lock")))
            .map_err(unusable)?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Mistake::new(format!(
                "another `asmlab grade` is writing in {}",
                path.display()
            )));
        }
        let folder = ResultsFolder { path, _lock: lock };
        folder.clear_work().map_err(unusable)?;
        for made in [folder.staged(STUDENTS), folder.staged(STAFF), own.join(OLD)] {
            fs::create_dir_all(made).map_err(unusable)?;
        }
        Ok(folder)
    }

    /// Gives the file a row for each student first, so that it can be edited while marking goes on.
    pub fn read_entered(
        &self,
        manual: &[ManualMark],
        students: &[Student],
    ) -> Result<Entered, Mistake> {
        let path = self.path.join(Entered::FILE_NAME);
        let bytes = path.exists().then(|| read_table(&path)).transpose()?;
        check_no_workbook(&path)?;
        let entered = Entered::read(&path, bytes.as_deref(), manual, students)?;
        if let Some(extended) = &entered.extended {
            asmlab_disk::save_durably(&path, extended)
                .map_err(|error| self.unwritten(Entered::FILE_NAME, &error))?;
        }
        Ok(entered)
    }

    pub fn staged(&self, name: impl AsRef<Path>) -> PathBuf {
        self.own(NEW).join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<(), Mistake> {
        fs::write(self.staged(&name), bytes).map_err(|error| self.unwritten(name, &error))
    }

    pub fn unwritten(&self, name: impl AsRef<Path>, error: &io::Error) -> Mistake {
        Mistake::unwritable(&self.path.join(name), error)
    }

    /// Puts the new results in place. Returns warnings.
    pub fn finish(self) -> Result<Vec<String>, Mistake> {
        // Past this nothing needs room on the disk, so old results are never left mixed with new.
        for name in REPLACED.into_iter().filter(|name| is_table(name) && self.staged(name).exists())
        {
            fs::copy(self.staged(name), self.staged_copy(name))
                .map_err(|error| self.unwritten(name, &error))?;
        }
        let mut warnings = Vec::new();
        for name in REPLACED {
            self.replace(name, &mut warnings).map_err(|error| {
                self.unwritten(name, &error).help("if another program has it open, close that")
            })?;
        }
        _ = self.clear_work();
        Ok(warnings)
    }

    /// Drops the new results. They are moved first, since other threads may be adding to them.
    pub fn discard(&self) {
        let moved = self.own(OLD).join(NEW);
        _ = fs::rename(self.own(NEW), &moved).and_then(|()| fs::remove_dir_all(moved));
        _ = fs::remove_dir(self.own(OLD));
    }

    fn replace(&self, name: &str, warnings: &mut Vec<String>) -> io::Result<()> {
        let (new, place) = (self.staged(name), self.path.join(name));
        if is_table(name) {
            warnings.extend(self.keep_if_edited(name)?);
        }
        if !new.exists() && place.exists() {
            warnings.push(format!(
                "{} was removed, because its marks are out of date.",
                place.display()
            ));
        }
        if !new.is_file() && place.exists() {
            fs::rename(&place, self.own(OLD).join(name))?;
        }
        if new.exists() {
            fs::rename(&new, &place)?;
        }
        if place.exists() && is_table(name) {
            fs::rename(self.staged_copy(name), self.own(name))?;
        }
        Ok(())
    }

    /// People type marks into whichever table they have open.
    fn keep_if_edited(&self, name: &str) -> io::Result<Option<String>> {
        let (place, written) = (self.path.join(name), fs::read(self.own(name)).ok());
        if !place.is_file() || Some(fs::read(&place)?) == written {
            return Ok(None);
        }
        let mut names = (1..).map(|number| self.path.join(format!("edited-{number}-{name}")));
        let kept = names.find(|kept| !kept.exists()).expect("there are numbers enough");
        fs::rename(&place, &kept)?;
        Ok(Some(format!(
            "{name} had been edited, and is kept as {}. Only what is in {} counts.",
            kept.display(),
            Entered::FILE_NAME
        )))
    }

    fn clear_work(&self) -> io::Result<()> {
        [NEW, OLD].into_iter().try_for_each(|name| match fs::remove_dir_all(self.own(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result,
        })
    }

    fn staged_copy(&self, name: &str) -> PathBuf {
        self.staged(name).with_added_extension("copy")
    }

    fn own(&self, name: &str) -> PathBuf {
        self.path.join(OWN).join(name)
    }
}

/// Results that were never finished take up no room.
impl Drop for ResultsFolder<'_> {
    fn drop(&mut self) {
        self.discard();
    }
}
