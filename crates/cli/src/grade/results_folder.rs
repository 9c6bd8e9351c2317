//! Where `grade` writes. New results are made out of sight, and replace the old only once whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use asmlab_grade::ManualMark;
use asmlab_grade::class::{Entered, Student};
use asmlab_session::Mistake;
use signal_hook::consts::TERM_SIGNALS;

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
const OWN: &str = ".asmlab-grade";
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
        let entered = Entered::read(&path, bytes.as_deref(), manual, students)?;
        if let Some(extended) = &entered.extended {
            let staged = self.staged(Entered::FILE_NAME);
            let replace = |mut file: File| {
                file.write_all(extended)?;
                file.sync_all()?;
                fs::rename(&staged, path.canonicalize().unwrap_or(path))
            };
            File::create(&staged)
                .and_then(replace)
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
        Mistake::new(format!("cannot write {}: {error}", self.path.join(name).display()))
    }

    /// Puts the new results in place. Returns warnings.
    pub fn finish(self) -> Result<Vec<String>, Mistake> {
        // What is left takes a moment, and stopping it would leave old results mixed with new.
        for &signal in TERM_SIGNALS {
            _ = signal_hook::flag::register(signal, Arc::default());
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

    fn replace(&self, name: &str, warnings: &mut Vec<String>) -> io::Result<()> {
        let (new, place) = (self.staged(name), self.path.join(name));
        if name == GRADES || GRADEBOOKS.contains(&name) {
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
        if place.exists() && (name == GRADES || GRADEBOOKS.contains(&name)) {
            fs::copy(&place, self.own(name))?;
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

    fn own(&self, name: &str) -> PathBuf {
        self.path.join(OWN).join(name)
    }
}
