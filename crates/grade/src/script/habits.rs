//! Scripts are written by people who know Python. This says what to write for what Starlark lacks.

use asmlab_session::{Mistake, TextFile};
use starlark::syntax::AstModule;
use starlark_syntax::syntax::ast::{AstExpr, BinOp, Expr};

use super::source::range;

pub(super) const USE_PERCENT: &str =
    r#"for a width, a base or decimal places, use `%`, as in `"%04x" % value`"#;
const NO_MODULES: &str = "there are no modules; `randint`, `choice` and `pow` are built in, and \
                          hidden.star can use what tests.star defines";
const COMPARE_TYPES: &str =
    r#"`type` gives a name, as in `type(x) == "int"`, `"string"`, `"list"` or `"dict"`"#;

/// Parts of Starlark's errors, and what to do about any of them.
const ADVICE: &[(&[&str], &str)] = &[
    (&["keyword `while`"], "write `for _ in range(1000):`, and leave it with `break`"),
    (&["keyword `is`"], "write `==` or `!=`"),
    (&["keyword `assert`"], "write `expect(actual, expected)`, or `fail(message)` under an `if`"),
    (
        &[
            "keyword `import`",
            "keyword `from`",
            "`load`",
            "Variable `math`",
            "Variable `random`",
            "Variable `re`",
        ],
        NO_MODULES,
    ),
    (
        &["keyword `try`", "keyword `except`", "keyword `finally`"],
        "an error ends the test, so check first with `if`, as in `if text.isdigit():`",
    ),
    (&["keyword `raise`", "Variable `exit`"], "write `fail(message)`"),
    (
        &["keyword `class`"],
        "write `struct(x = 1, y = 2)` or a dictionary, and functions that take it",
    ),
    (&["keyword `del`"], "write `items.pop(key)`"),
    (&["keyword `yield`"], "add each to a list, and return that"),
    (&["keyword `with`", "Variable `open`"], "a script cannot open files; write the data in it"),
    (
        &["keyword `global`", "keyword `nonlocal`"],
        "keep what changes in a list or dictionary, made inside the test's function",
    ),
    (
        &["Immutable"],
        "a tuple cannot change, nor can a file's top-level values once tests start; copy one with \
         `list(x)`, `dict(x)` or `set(x)`",
    ),
    (&["mutates an iterable"], "loop over a copy, as in `for item in list(items):`"),
    (
        &["call stack overflow"],
        "calls may go 500 deep; check that the recursion ends, or use a loop",
    ),
    (&["unexpected symbol '**'"], "write `pow(a, b)`"),
    (&["comparisons are not associative"], "write `a < b and b < c`"),
    (&["symbol ':', expected f-string"], USE_PERCENT),
    (&["symbol '=', expected f-string"], r#"write the name out, as in `f"x={x}"`"#),
    (
        &["keyword 'for', expected symbol ')'"],
        "put it in square brackets, as in `sum([x for x in items])`",
    ),
    (
        &["keyword 'for', expected symbol ':'", "symbol '}', expected symbol ':'"],
        "a set is written `set([1, 2])`",
    ),
    (
        &["symbol ',', expected symbol ':'"],
        "a set is written `set([1, 2])`, and a loop `for x in [1, 2]:`",
    ),
    (&["symbol '=', expected new line"], "give each assignment a line of its own"),
    (
        &["unexpected string literal"],
        "put `+` between strings to join them, or a comma between items",
    ),
    (&["unexpected identifier '_"], "write a number without `_`"),
    (&["cannot have leading 0"], "leave out the 0, or write `0x`, `0b` or `0o` for another base"),
    (
        &["symbol '*', expected expression", "unparenthesized tuple"],
        "`*` unpacks only in a call, so use `+` or a slice; and a tuple of one is written `(x,)`",
    ),
    (&["keyword 'else', expected expression"], "`else` must line up with an `if`; a loop has none"),
    (&["Operation `[,]`"], "put a pair in brackets, as in `grid[(x, y)]`"),
    (
        &["left-hand-side of assignment"],
        "to replace a slice, write `x = x[:i] + new + x[j:]`; for a pair as a key, `grid[(x, y)]`",
    ),
    (&["type annotations", "return types"], "leave out the type"),
    (&["`(iter)` not supported on type `string`"], "for its characters, write `text.elems()`"),
    (&["types `bool` and `int`", "types `int` and `bool`"], "write `int(x)` to make `True` 1"),
    (
        &["types `string` and `int`", "types `int` and `string`"],
        "write `str(number)` or `int(text)`",
    ),
    (&["`compare` not supported for types `set`"], "write `a.issubset(b)`"),
    (&["` as an integer"], "`int` takes no spaces or line ends; `text.strip()` removes them"),
    (&["Variable `isinstance`"], COMPARE_TYPES),
    (&["Variable `format`"], USE_PERCENT),
    (&["Variable `_"], "a name that starts with `_` can be used only in its own file"),
    (&["attribute `sort`"], "write `items = sorted(items)`"),
    (&["attribute `reverse`"], "write `items = reversed(items)`"),
    (&["attribute `copy`"], "write `list(x)`, `dict(x)` or `set(x)`"),
    (&["attribute `count`"], "write `len([x for x in items if x == wanted])`"),
    (&["attribute `zfill`", "attribute `ljust`", "attribute `rjust`"], USE_PERCENT),
    (&["attribute `encode`"], "for the characters' codes, write `list(text.codepoints())`"),
    (&["attribute `bit_length`"], r#"write `len("%b" % number)`"#),
    (&["attribute `isdisjoint`"], "write `not a & b`"),
    (&["_update`"], "write `a -= b`, `a &= b` or `a ^= b`"),
    (&["`default` extra named"], "write such as `max(items) if items else 0`"),
    (
        &["`sep` extra named", "`maxsplit` extra named"],
        r#"leave out the name, as in `split(",", 1)`"#,
    ),
    (&["tabs are not allowed"], "this file is indented with both tabs and spaces; use only one"),
];

pub(super) fn advice_for(error: &str) -> Option<&'static str> {
    let fits = |(parts, _): &&(&[&str], &str)| parts.iter().any(|part| error.contains(part));
    ADVICE.iter().find(fits).map(|&(_, advice)| advice)
}

/// Refuses `type(x) == int`, which Starlark takes, and finds false.
pub(super) fn check_type_tests(file: &TextFile, script: &AstModule) -> Result<(), Mistake> {
    script.statement().visit_expr_result(|expression| check_within(file, expression))
}

fn check_within(file: &TextFile, expression: &AstExpr) -> Result<(), Mistake> {
    let is_one_of = |expression: &AstExpr, names: &[&str]| match &expression.node {
        Expr::Identifier(name) => names.contains(&&*name.ident),
        _ => false,
    };
    if let Expr::Op(left, BinOp::Equal | BinOp::NotEqual, right) = &expression.node
        && let Expr::Call(function, _) = &left.node
        && is_one_of(function, &["type"])
        && is_one_of(right, &["bool", "dict", "float", "int", "list", "set", "str", "tuple"])
    {
        let mistake = file.mistake(range(expression.span), "these can never be equal");
        return Err(mistake.help(COMPARE_TYPES));
    }
    expression.visit_expr_err(|inner| check_within(file, inner))
}
