//! The solution as object code, whose routines can stand in for a hand-in's.
//!
//! A platform that is given a library links it in as one more module:
//!
//! - Its uses of a name in `variables` mean the hand-in's variable, if there is one. Everything
//!   else in it is private, and takes no memory that the hand-in alone would have used.
//! - A name in `routines` that the hand-in uses but does not define means the library's.
//! - The image's `stand_ins` give the library's entry for each of `routines`. It has no lines and
//!   no other symbols for the library, and the program still starts where the hand-in does.
//!
//! Which version of a routine runs is then chosen by [`Session::use_own`](crate::Session::use_own).

use serde::{Deserialize, Serialize};

use crate::{Program, Settings};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Library {
    pub machine: String,
    pub settings: Settings,
    pub shared: Shared,
    /// In the platform's own form. It holds no source text, and no name that is not shared.
    pub(crate) object: serde_json::Value,
}

/// The names that a library has in common with a hand-in, spelt as in the solution.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Shared {
    pub routines: Vec<String>,
    pub variables: Vec<String>,
}

impl Library {
    pub fn of(solution: &Program, shared: Shared) -> Result<Library, String> {
        let object = solution.executable.object(&shared)?;
        let (machine, settings) = (solution.machine().to_owned(), solution.settings());
        Ok(Library { machine, settings, shared, object })
    }
}
