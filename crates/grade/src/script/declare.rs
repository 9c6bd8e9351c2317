//! `test` and `manual`, which say what there are marks for.

use anyhow::{Context, anyhow, bail, ensure};
use asmlab_session::{Manifest, suggest};
use regex::Regex;
use starlark::collections::SmallMap;
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::float::UnpackFloat;
use starlark::values::list_or_tuple::UnpackListOrTuple;
use starlark::values::none::{NoneOr, NoneType};
use starlark::values::{UnpackValue, Value};

use super::interpreter::keep;
use super::room::Room;
use super::source::line_of;
use super::{HIDDEN_SCRIPT, Lent, Suite, meter, seed_from};
use crate::test::Test;
use crate::{ManualMark, Points};

pub(super) const SETTINGS: [&str; 12] = [
    "points",
    "stdin",
    "stdout",
    "matches",
    "args",
    "seed",
    "max_steps",
    "needs",
    "group",
    "script",
    "routine",
    "check",
];

const MOST_TESTS: usize = 10_000;

/// What a file's own lines work on, as opposed to its functions that take `m`.
pub(super) struct Declared {
    /// The manifest's. `None` for a script that stands alone.
    routines: Option<Vec<String>>,
    pub suite: Suite,
    hidden: bool,
    pub random: fastrand::Rng,
    /// The tests of this file that have a script, by position.
    pub scripted: Vec<usize>,
}

impl Declared {
    pub fn new(file: &str, manifest: Option<&Manifest>, suite: Suite) -> Declared {
        let random = fastrand::Rng::with_seed(seed_from(file));
        let routines = manifest.map(|manifest| manifest.routines.clone());
        Declared { routines, suite, hidden: file == HIDDEN_SCRIPT, random, scripted: Vec::new() }
    }

    pub fn of<'a>(evaluator: &'a mut Evaluator) -> anyhow::Result<&'a mut Declared> {
        Lent::within(evaluator).context("marks cannot be declared while a test is running")
    }

    fn check_name(&self, name: &str) -> anyhow::Result<()> {
        ensure!(
            self.routines.is_some(),
            "tests belong in an assignment's tests.star\nrun those with `asmlab test`"
        );
        let Suite { tests, manual, .. } = &self.suite;
        ensure!(!name.trim().is_empty(), "a test needs a name");
        ensure!(
            tests.len() + manual.len() < MOST_TESTS,
            "an assignment may have at most {MOST_TESTS} tests"
        );
        if let Some(first) = tests.iter().find(|test| test.name == name) {
            bail!(
                "there is already a test called {name:?}, at {}\ngive each test its own name",
                first.origin
            );
        }
        ensure!(
            manual.iter().all(|mark| mark.name != name),
            "there is already a mark called {name:?}"
        );
        Ok(())
    }
}

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn test<'v>(
        name: &str,
        #[starlark(args)] unnamed: UnpackListOrTuple<Value<'v>>,
        #[starlark(kwargs)] settings: SmallMap<String, Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<NoneType> {
        ensure!(
            unnamed.items.is_empty(),
            "after a test's name, each setting must say which it is\nas in `points = 2`"
        );
        let origin =
            evaluator.call_stack_top_location().context("`test` must be called directly")?;
        for &value in settings.values() {
            meter::charge(Room::of(evaluator).take_str(value)?);
        }
        let declared = Declared::of(evaluator)?;
        declared.check_name(name)?;
        let mut test = Test {
            name: name.to_owned(),
            origin: line_of(&origin),
            hidden: declared.hidden,
            points: Points::ONE,
            ..Test::default()
        };
        for (key, &value) in settings.iter() {
            Setting { key, value }.apply(&mut test, declared)?;
        }
        declared.suite.tests.push(test);
        if let Some(&script) = settings.get("script").filter(|script| !script.is_none()) {
            declared.scripted.push(declared.suite.tests.len() - 1);
            keep(evaluator, script).map_err(starlark::Error::into_anyhow)?;
        }
        Ok(NoneType)
    }

    fn manual<'v>(
        name: &str,
        #[starlark(require = named, default = NoneOr::None)] points: NoneOr<Value<'v>>,
        #[starlark(require = named, default = NoneOr::None)] group: NoneOr<String>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<NoneType> {
        let points = points.into_option();
        points.map(|value| Room::of(evaluator).take_str(value)).transpose()?;
        let group = group.into_option();
        let declared = Declared::of(evaluator)?;
        declared.check_name(name)?;
        let max_score =
            points.map_or(Ok(Points::ONE), |value| Setting { key: "points", value }.points())?;
        declared.suite.manual.push(ManualMark { name: name.to_owned(), max_score, group });
        Ok(NoneType)
    }
}

/// One named argument.
pub(super) struct Setting<'a, 'v> {
    pub key: &'a str,
    pub value: Value<'v>,
}

impl<'v> Setting<'_, 'v> {
    fn apply(&self, test: &mut Test, declared: &Declared) -> anyhow::Result<()> {
        match self.key {
            _ if self.value.is_none() && SETTINGS.contains(&self.key) => {}
            "points" => test.points = self.points()?,
            "stdin" => test.stdin = self.text()?,
            "stdout" => test.stdout = Some(self.text()?),
            "matches" => test.matches = Some(pattern(&self.text()?)?),
            "args" => test.args = self.require(self.texts(), "a list of strings")?,
            "seed" => test.seed = self.require(self.unpack(), "a whole number, 0 or above")?,
            "max_steps" => {
                let steps = self.unpack().filter(|&steps| steps > 0);
                test.max_steps = Some(self.require(steps, "a whole number above 0")?);
            }
            "needs" => {
                for name in self.names()? {
                    test.needs.push(position(&name, &declared.suite.tests)?);
                }
            }
            "check" => test.checks = super::findings::chosen(self)?,
            "group" => test.group = Some(self.text()?),
            "script" => {
                let function = (self.value.get_type() == "function").then_some(());
                self.require(function, "the name of a function, with no quotes or brackets")?;
            }
            "routine" => {
                for name in self.names()? {
                    test.routines.push(routine(&name, declared)?);
                }
            }
            key => {
                let advice = format!("it takes {}", SETTINGS.join(", "));
                bail!("`test` has no setting called `{key}`\n{}", suggest(key, SETTINGS, &advice))
            }
        }
        Ok(())
    }

    fn points(&self) -> anyhow::Result<Points> {
        let points = self.unpack::<UnpackFloat>().and_then(|number| Points::new(number.0));
        self.require(points, "a number from 0 to a million")
    }

    pub fn names(&self) -> anyhow::Result<Vec<String>> {
        let names = self.texts().or_else(|| Some(vec![self.unpack()?]));
        self.require(names, "a name in quotes, or a list of them")
    }

    fn text(&self) -> anyhow::Result<String> {
        self.require(self.unpack(), "a string in quotes")
    }

    fn texts(&self) -> Option<Vec<String>> {
        self.unpack::<UnpackListOrTuple<String>>().map(|list| list.items)
    }

    fn unpack<T: UnpackValue<'v>>(&self) -> Option<T> {
        T::unpack_value(self.value).ok().flatten()
    }

    fn require<T>(&self, value: Option<T>, wanted: &str) -> anyhow::Result<T> {
        value.with_context(|| {
            format!("`{}` must be {wanted}, not {:.60}", self.key, self.value.to_repr())
        })
    }
}

fn pattern(text: &str) -> anyhow::Result<Regex> {
    Regex::new(text).map_err(|error| {
        let error = error.to_string();
        let reason = error.rsplit("error: ").next().unwrap_or_default();
        anyhow!(
            "`matches` is not a regular expression that can be used: {reason}\n\
             to match one of ( ) [ ] + * ? as it is, put \\ before it, in a string written r\"...\""
        )
    })
}

fn position(name: &str, earlier: &[Test]) -> anyhow::Result<usize> {
    earlier.iter().position(|test| test.name == name).with_context(|| {
        let names = earlier.iter().map(|test| test.name.as_str());
        let advice = suggest(name, names, "a test can need only those above it");
        format!("no earlier test is called {name:?}\n{advice}")
    })
}

/// As the manifest spells it.
fn routine(name: &str, declared: &Declared) -> anyhow::Result<String> {
    let known = || declared.routines.iter().flatten().map(String::as_str);
    let found = known().find(|own| *own == name);
    let found = found.or_else(|| known().find(|own| own.eq_ignore_ascii_case(name)));
    found.map(str::to_owned).with_context(|| {
        let advice = suggest(name, known(), "list there every routine that students write");
        format!("`{name}` is not among the `routines` of {}\n{advice}", Manifest::FILE_NAME)
    })
}
