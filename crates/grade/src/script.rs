//! Runs `tests.star` and `hidden.star`, which declare the tests.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use anyhow::{Context, anyhow, bail, ensure};
use asmlab_session::{Files, Mistake, TextFile, closest};
use regex::Regex;
use starlark::collections::SmallMap;
use starlark::environment::{Globals, GlobalsBuilder, LibraryExtension};
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::any::StarlarkAny;
use starlark::values::float::UnpackFloat;
use starlark::values::list_or_tuple::UnpackListOrTuple;
use starlark::values::none::NoneType;
use starlark::values::{UnpackValue, Value};

use crate::Points;
use crate::interpreter::evaluate;
use crate::test::Test;

const VISIBLE_SCRIPT: &str = "tests.star";
const HIDDEN_SCRIPT: &str = "hidden.star";
const SETTINGS: [&str; 7] = ["points", "stdin", "stdout", "matches", "args", "max_steps", "needs"];

const MOST_TESTS: usize = 10_000;

/// Making these takes milliseconds, which only commands that run a script should pay.
static GLOBALS: LazyLock<Globals> = LazyLock::new(|| {
    use LibraryExtension::{Filter, Map, Print, StructType};
    GlobalsBuilder::extended_by(&[Filter, Map, Print, StructType]).with(functions).build()
});

/// The visible tests and then the hidden ones. There is at least one.
pub(crate) fn read_tests(folder: &Path, files: &dyn Files) -> Result<Vec<Test>, Mistake> {
    let declared = Declared::new(Mutex::default());
    for name in [VISIBLE_SCRIPT, HIDDEN_SCRIPT] {
        let path = files.resolve(folder, name);
        match files.read(&path) {
            Ok(bytes) => evaluate(name, &TextFile::new(&path, &bytes), &GLOBALS, &declared)?,
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(Mistake::unreadable(&path, &error)),
        }
    }
    let tests = declared.0.into_inner().expect("no script panicked");
    if tests.is_empty() {
        let path = folder.join(VISIBLE_SCRIPT);
        return Err(Mistake::new("this assignment has no tests").help(format!(
            r#"put a line such as `test("adds", stdin = "2\n3\n", stdout = "5")` in {}"#,
            path.display()
        )));
    }
    Ok(tests)
}

/// The tests so far, in a form that an evaluator can lend to `test`.
type Declared = StarlarkAny<Mutex<Vec<Test>>>;

#[starlark_module]
fn functions(builder: &mut GlobalsBuilder) {
    fn test<'v>(
        name: &str,
        #[starlark(args)] unnamed: UnpackListOrTuple<Value<'v>>,
        #[starlark(kwargs)] settings: SmallMap<String, Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<NoneType> {
        let declared: &Declared = evaluator
            .extra
            .and_then(|extra| extra.downcast_ref())
            .context("no script is running")?;
        let mut tests = declared.lock().expect("no script panicked");
        ensure!(
            unnamed.items.is_empty(),
            "after a test's name, each setting must say which it is\nas in `points = 2`"
        );
        check_name(name, &tests)?;
        let origin =
            evaluator.call_stack_top_location().context("`test` must be called directly")?;
        let mut test = Test {
            name: name.to_owned(),
            origin: format!("{}:{}", origin.filename(), origin.resolve_span().begin.line + 1),
            hidden: origin.filename() == HIDDEN_SCRIPT,
            points: Points::ONE,
            needs: Vec::new(),
            stdin: String::new(),
            args: Vec::new(),
            max_steps: None,
            stdout: None,
            matches: None,
        };
        for (key, &value) in settings.iter() {
            Setting { key, value }.apply(&mut test, &tests)?;
        }
        tests.push(test);
        Ok(NoneType)
    }
}

fn check_name(name: &str, earlier: &[Test]) -> anyhow::Result<()> {
    ensure!(!name.trim().is_empty(), "a test needs a name");
    ensure!(earlier.len() < MOST_TESTS, "an assignment may have at most {MOST_TESTS} tests");
    match earlier.iter().find(|test| test.name == name) {
        None => Ok(()),
        Some(first) => bail!(
            "there is already a test called {name:?}, at {}\ngive each test its own name",
            first.origin
        ),
    }
}

/// One named argument of `test`.
struct Setting<'a, 'v> {
    key: &'a str,
    value: Value<'v>,
}

impl<'v> Setting<'_, 'v> {
    fn apply(&self, test: &mut Test, earlier: &[Test]) -> anyhow::Result<()> {
        match self.key {
            _ if self.value.is_none() && SETTINGS.contains(&self.key) => {}
            "points" => {
                let points = self.unpack::<UnpackFloat>().and_then(|number| Points::new(number.0));
                test.points = self.require(points, "a number from 0 to a million")?;
            }
            "stdin" => test.stdin = self.text()?,
            "stdout" => test.stdout = Some(self.text()?),
            "matches" => test.matches = Some(pattern(&self.text()?)?),
            "args" => test.args = self.require(self.texts(), "a list of strings")?,
            "max_steps" => {
                let steps = self.unpack().filter(|&steps| steps > 0);
                test.max_steps = Some(self.require(steps, "a whole number above 0")?);
            }
            "needs" => {
                let names = self.texts().or_else(|| Some(vec![self.unpack()?]));
                for name in self.require(names, "a test's name, or a list of names")? {
                    test.needs.push(position(&name, earlier)?);
                }
            }
            key => {
                let advice = format!("it takes {}", SETTINGS.join(", "));
                bail!("`test` has no setting called `{key}`\n{}", suggest(key, SETTINGS, advice))
            }
        }
        Ok(())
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
        let advice = suggest(name, names, "a test can need only those above it".to_owned());
        format!("no earlier test is called {name:?}\n{advice}")
    })
}

fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>, otherwise: String) -> String {
    closest(word, known).map_or(otherwise, |near| format!("did you mean `{near}`?"))
}
