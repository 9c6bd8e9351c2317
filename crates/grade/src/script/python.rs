//! Scripts are written by people who know Python. This adds what they will reach for, and says what
//! to write for the rest.

use std::mem::discriminant;

use anyhow::{Context, ensure};
use starlark::codemap::CodeMap;
use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::syntax::Dialect;
use starlark::values::float::UnpackFloat;
use starlark::values::{Heap, Value};
use starlark_syntax::lexer::{Lexer, Token};

const NO_WIDTHS: &str = "formats take no width: use `%d`, `%x`, `%s` or `{}`, and pad with `+`";

/// A part of one of Starlark's errors, and what to do about it.
const ADVICE: [(&str, &str); 10] = [
    ("keyword `while`", "write `for _ in range(1000):`, and leave it with `break`"),
    ("keyword `is`", "write `==` or `!=`"),
    ("keyword `assert`", "write `expect(actual, expected)`, or `fail(message)` under an `if`"),
    ("keyword `import`", "there are no modules; `randint` and `choice` are built in"),
    ("keyword `from`", "there are no modules; `randint` and `choice` are built in"),
    ("unexpected symbol '**'", "write `pow(a, b)`"),
    ("comparisons are not associative", "write `a < b and b < c`"),
    ("Unsupported format character", NO_WIDTHS),
    ("Key `:", NO_WIDTHS),
    ("tabs are not allowed", "this file is indented with both tabs and spaces; use only one"),
];

pub(super) fn advice_for(error: &str) -> Option<&'static str> {
    ADVICE.iter().find(|(part, _)| error.contains(part)).map(|&(_, advice)| advice)
}

/// The text with spaces for the tabs between its tokens, which Starlark refuses. `None` if it has
/// none, or if its blocks depend on how wide a tab is.
pub(super) fn without_tabs(text: &str, dialect: &Dialect) -> Option<String> {
    let tokens = |text: &str| {
        let map = CodeMap::new(String::new(), text.to_owned());
        Lexer::new(text, dialect, map).collect::<Result<Vec<_>, _>>().ok()
    };
    let narrow = tokens(&text.contains('\t').then(|| text.replace('\t', " "))?)?;
    let (mut wide, mut done) = (String::new(), 0);
    for &(start, ref token, end) in &narrow {
        if start >= done && !matches!(token, Token::Indent | Token::Dedent | Token::Newline) {
            wide += &text[done..start].replace('\t', "    ");
            wide += &text[start..end];
            done = end;
        }
    }
    wide += &text[done..].replace('\t', "    ");
    let kind = |(_, token, _): &(usize, Token, usize)| discriminant(token);
    tokens(&wide)?.iter().map(kind).eq(narrow.iter().map(kind)).then_some(wide)
}

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn sum<'v>(items: Value<'v>, heap: Heap<'v>) -> starlark::Result<Value<'v>> {
        items.iterate(heap)?.try_fold(heap.alloc(0), |total, item| total.add(item, heap))
    }

    fn pow(base: i64, exponent: u32) -> anyhow::Result<i64> {
        base.checked_pow(exponent).context("this number needs more than 64 bits")
    }

    fn divmod<'v>(
        a: Value<'v>,
        b: Value<'v>,
        heap: Heap<'v>,
    ) -> starlark::Result<(Value<'v>, Value<'v>)> {
        Ok((a.floor_div(b, heap)?, a.percent(b, heap)?))
    }

    fn round(number: UnpackFloat) -> anyhow::Result<i64> {
        ensure!(number.0.abs() < i64::MAX as f64, "{} cannot be made a whole number", number.0);
        Ok(number.0.round_ties_even() as i64)
    }

    fn hex(number: i64) -> anyhow::Result<String> {
        Ok(format!("{}{:#x}", sign_of(number), number.unsigned_abs()))
    }

    fn bin(number: i64) -> anyhow::Result<String> {
        Ok(format!("{}{:#b}", sign_of(number), number.unsigned_abs()))
    }
}

fn sign_of(number: i64) -> &'static str {
    if number < 0 { "-" } else { "" }
}
