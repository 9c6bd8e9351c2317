//! Test scripts, in Starlark.
//!
//! A new function goes in [`GLOBALS`], and so does a new method of `m`. A new kind of value that
//! `expect` and `reference` should take goes in [`Plain`], and its difference in `compare`.
//!
//! Starlark does not limit what one operation may take. So `rewrite` puts in calls of `guards` and
//! `methods`, which measure first, and `meter` keeps the total. A function that writes out a value
//! must ask `room` first, and one that keeps a copy must charge `meter` for it.

mod call;
mod checks;
mod compare;
mod declare;
mod findings;
mod game;
mod guards;
mod habits;
mod hardware;
mod interpreter;
mod lent;
mod machine;
mod memory;
mod meter;
mod methods;
mod nesting;
mod network;
mod numbers;
mod percent;
mod picture;
mod picture_difference;
mod picture_text;
mod plain;
mod python;
mod random;
mod rewrite;
mod room;
mod running;
mod sounds;
mod source;
mod timeline;

use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::Context;
use asmlab_session::{Files, Manifest, Mistake, Outcome, Unknown, read_if_present};
use starlark::environment::{Globals, GlobalsBuilder, LibraryExtension};
use starlark::eval::Evaluator;
use starlark::values::{OwnedFrozenValue, Value};

pub(crate) use self::compare::wrong_pictures;
use self::declare::Declared;
pub(crate) use self::findings::report_findings;
use self::interpreter::Loaded;
pub(crate) use self::lent::Lent;
pub use self::meter::with_running_script;
pub(crate) use self::plain::Plain;
pub(crate) use self::random::seed_from;
use crate::ManualMark;
use crate::marks::Failure;
use crate::test::Test;
use crate::trial::{Oracle, Trial};

pub(crate) const VISIBLE_SCRIPT: &str = "tests.star";
pub(crate) const HIDDEN_SCRIPT: &str = "hidden.star";
/// `m` is only its methods: they find the machine through [`trial`]. No script can write this name.
const MACHINE: &str = "the machine";

const EXTENSIONS: [LibraryExtension; 2] = [LibraryExtension::SetType, LibraryExtension::StructType];

/// Making these takes milliseconds, which only commands that run a script should pay.
static GLOBALS: LazyLock<Globals> = LazyLock::new(|| {
    GlobalsBuilder::extended_by(&EXTENSIONS)
        .with(guards::functions)
        .with(methods::functions)
        .with(python::functions)
        .with(declare::functions)
        .with(checks::functions)
        .with(random::functions)
        .with_namespace(MACHINE, |builder| {
            machine::methods(builder);
            hardware::methods(builder);
            findings::methods(builder);
            timeline::methods(builder);
            memory::methods(builder);
            running::methods(builder);
            call::methods(builder);
            game::methods(builder);
            network::methods(builder);
            sounds::methods(builder);
            picture::methods(builder);
            picture_text::methods(builder);
        })
        .build()
});

/// What an assignment's scripts declare.
#[derive(Default)]
pub(crate) struct Suite {
    /// The visible ones and then the hidden ones.
    pub tests: Vec<Test>,
    pub manual: Vec<ManualMark>,
    /// Of the visible script, however it was saved.
    pub checksum: u32,
}

/// A function that takes `m`.
#[derive(Clone)]
pub(crate) struct Function {
    value: OwnedFrozenValue,
    script: Arc<Loaded>,
}

/// Why a function did not return.
pub(crate) enum Stop {
    /// The program did not do as it should.
    Failed(Failure),
    Mistaken(Mistake),
}

impl Suite {
    /// The hidden script can use whatever the visible one defines.
    pub fn read(manifest: &Manifest, files: &dyn Files) -> Result<Suite, Mistake> {
        let mut suite = Suite::default();
        let mut earlier: Option<Arc<Loaded>> = None;
        for name in [VISIBLE_SCRIPT, HIDDEN_SCRIPT] {
            let path = files.resolve(&manifest.folder, name);
            let Some(bytes) = read_if_present(&path, files)? else { continue };
            let mut declared = Lent::new(Declared::new(name, Some(manifest), suite));
            let script = Arc::new(Loaded::new(
                name,
                &path,
                &bytes,
                earlier.as_deref(),
                declared.as_context(),
            )?);
            let declared = declared.into_inner();
            suite = declared.suite;
            for (position, test) in declared.scripted.into_iter().enumerate() {
                let value = script.kept(position);
                suite.tests[test].script = Some(Function { value, script: script.clone() });
            }
            if name == VISIBLE_SCRIPT {
                suite.checksum = seed_from(script.text().trim_end()) as u32;
            }
            earlier = Some(script);
        }
        if suite.tests.is_empty() && suite.manual.is_empty() {
            let path = manifest.folder.join(VISIBLE_SCRIPT);
            return Err(Mistake::new("this assignment has no tests").help(format!(
                r#"put a line such as `test("adds", stdin = "2\n3\n", stdout = "5")` in {}"#,
                path.display()
            )));
        }
        Ok(suite)
    }
}

/// The function `main` of a script that stands alone.
pub(crate) fn read_main(path: &Path, files: &dyn Files) -> Result<Function, Mistake> {
    let bytes = files.read(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Mistake::no_such_file(path, files),
        _ => Mistake::unreadable(path, &error),
    })?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut declared = Lent::new(Declared::new(&name, None, Suite::default()));
    let script = Loaded::new(&name, path, &bytes, None, declared.as_context())?;
    let value = script.get("main").ok_or_else(|| {
        Mistake::new(format!("{} has no function `main`", path.display()))
            .help("write `def main(m):`, and indent what it should do below that")
    })?;
    Ok(Function { value, script: Arc::new(script) })
}

impl Function {
    pub fn call(&self, trial: &mut Lent<Trial>) -> Result<(), Stop> {
        for name in self.script.counted() {
            // It may be no routine at all, or one that this hand-in lacks.
            _ = trial.get().session.count_calls(name);
        }
        let is_hand_in = matches!(trial.get().oracle, Oracle::Replaying(..));
        let result = self.script.call(&self.value, trial.as_context());
        trial.get().disconnect();
        result.map_err(|error| {
            let placed = |failure: Failure| {
                let message = format!("{failure}\n({})", error.place);
                Failure { message, ..failure }
            };
            match (error.cause::<Failure>(), error.cause::<Unknown>()) {
                (Some(failure), _) if failure.outcome == Outcome::Wrong => {
                    Stop::Failed(placed(failure.clone()))
                }
                (Some(failure), _) => Stop::Failed(failure.clone()),
                (_, Some(unknown @ Unknown::Symbol(..))) if is_hand_in => {
                    Stop::Failed(placed(unknown.clone().into()))
                }
                _ => Stop::Mistaken(error.mistake),
            }
        })
    }
}

impl Stop {
    /// A script that works on the solution may still trip over what a hand-in gives it.
    pub fn into_failure(self) -> Failure {
        match self {
            Stop::Failed(failure) => failure,
            Stop::Mistaken(mistake) => {
                Failure::wrong(format!("The test could not go on.\n{mistake}"))
            }
        }
    }
}

fn global<'v>(globals: &'static Globals, name: &str) -> Value<'v> {
    globals.iter().find(|(own, _)| *own == name).expect("it is among them").1.to_value()
}

/// The test that is under way.
fn trial<'a>(evaluator: &'a mut Evaluator) -> anyhow::Result<&'a mut Trial> {
    Lent::within(evaluator).context(
        "this works only while a machine is running\n\
         put it in a function that takes `m`, as in `test(\"name\", script = that_function)`",
    )
}

#[cfg(test)]
mod tests {
    use starlark::docs::{DocItem, DocMember, DocModule};

    use super::*;

    const REFERENCE: &str = include_str!("../../../docs/scripts.md");

    /// Each function's name as a script would write it, and the names of its parameters.
    fn signatures(module: &DocModule, prefix: &str) -> Vec<(String, Vec<String>)> {
        let of_member = |(name, item): (&String, &DocItem)| match item {
            DocItem::Module(inner) if name == MACHINE => signatures(inner, "m."),
            DocItem::Member(DocMember::Function(function)) if !name.starts_with('_') => {
                let names = function.params.regular_params().map(|one| one.name.clone());
                vec![(format!("{prefix}{name}"), names.collect())]
            }
            _ => Vec::new(),
        };
        module.members.iter().flat_map(of_member).collect()
    }

    #[test]
    fn the_reference_names_every_function_and_parameter_and_no_others() {
        let standard = GlobalsBuilder::extended_by(&EXTENSIONS).build();
        let mut ours = signatures(&GLOBALS.documentation(), "");
        ours.retain(|(name, _)| standard.names().all(|other| other.as_str() != name));
        let rows: Vec<&str> =
            REFERENCE.lines().filter_map(|line| line.strip_prefix("| `")).collect();
        for (name, parameters) in &ours {
            let row = rows.iter().find(|row| row.contains(&format!("{name}(")));
            let written = row.unwrap_or_else(|| panic!("`{name}` has no row")).split(" | ").next();
            for parameter in parameters {
                assert!(written.unwrap().contains(parameter), "`{name}` lacks `{parameter}`");
            }
        }
        for after in REFERENCE.split("m.").skip(1) {
            let name = after.split(|letter: char| !letter.is_ascii_lowercase()).next().unwrap();
            let is_ours = ours.iter().any(|(own, _)| *own == format!("m.{name}"));
            assert!(is_ours || !after[name.len()..].starts_with('('), "there is no `m.{name}`");
        }
        for setting in declare::SETTINGS {
            assert!(rows.iter().any(|row| row.starts_with(&format!("{setting}`"))), "{setting}");
        }
    }
}
