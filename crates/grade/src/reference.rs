//! What the solution did in each test, as plain data. Students mark with this in its place.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use asmlab_session::{Files, Library, Linkage, Mistake, machine_names};
use serde::{Deserialize, Serialize};

use crate::script::Plain;

/// Raise it whenever an older file would be misread, or would mark differently.
const FORMAT: u32 = 1;

/// Holds nothing of the hidden tests.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reference {
    format: u32,
    pub machine: String,
    /// Of `tests.star`.
    pub(crate) checksum: u32,
    /// The starter's.
    pub(crate) variables: Vec<String>,
    pub(crate) tests: BTreeMap<String, Recorded>,
    pub library: Option<Library>,
}

/// One test's run on the solution.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Recorded {
    pub steps: u64,
    pub output_bytes: usize,
    /// Only where the test expects the same.
    pub output: Option<String>,
    /// Whether it was left waiting for input.
    pub waits: bool,
    /// What was given to `reference` at each call site, in order.
    pub values: BTreeMap<String, Vec<Plain>>,
    /// Of each routine that the script called.
    pub linkages: BTreeMap<String, Linkage>,
    /// How much `values` holds, roughly in bytes.
    #[serde(skip)]
    pub weight: usize,
}

#[derive(Deserialize)]
struct Heading {
    format: u32,
}

impl Reference {
    /// It lies beside the manifest.
    pub const FILE_NAME: &str = "reference.json";
    pub(crate) const ADVICE: &str = "get a fresh copy of the assignment from your course";

    pub(crate) fn new(machine: &str, checksum: u32, variables: Vec<String>) -> Reference {
        let machine = machine.to_owned();
        Reference {
            format: FORMAT,
            machine,
            checksum,
            variables,
            tests: BTreeMap::new(),
            library: None,
        }
    }

    /// `None` if the folder has none.
    pub fn read(folder: &Path, files: &dyn Files) -> Result<Option<Reference>, Mistake> {
        let path = folder.join(Reference::FILE_NAME);
        let bytes = match files.read(&path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(Mistake::unreadable(&path, &error)),
        };
        let refuse = |trouble: &str| Mistake::new(format!("{} {trouble}", path.display()));
        let damaged = |error| refuse(&format!("is damaged: {error}")).help(Reference::ADVICE);
        let Heading { format } = serde_json::from_slice(&bytes).map_err(damaged)?;
        let other_version = || {
            refuse("was made by another version of asmlab")
                .help("use the version that your course does")
        };
        if format != FORMAT {
            return Err(other_version());
        }
        let reference: Reference = serde_json::from_slice(&bytes).map_err(damaged)?;
        if machine_names().all(|name| name != reference.machine) {
            return Err(other_version());
        }
        Ok(Some(reference))
    }
}
