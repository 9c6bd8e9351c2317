//! Runs a Starlark file within limits, and explains its errors at their lines.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use asmlab_session::{Mistake, TextFile};
use starlark::any::AnyLifetime;
use starlark::codemap::{CodeMap, FileSpanRef, Span};
use starlark::environment::{Globals, Module};
use starlark::eval::{BeforeStmtFunc, BeforeStmtFuncDyn, Evaluator};
use starlark::syntax::{AstModule, Dialect};
use starlark_syntax::lexer::{Lexer, Token};

/// A tick is a call, or a turn of a loop.
const MOST_TICKS: u64 = 1_000_000;
const MOST_HEAP_BYTES: usize = 64 << 20;
/// The parser recurses on operators, and several times on each bracket.
const DEEPEST_EXPRESSION: usize = 250;
const DEPTH_OF_BRACKET: usize = 10;

const DIALECT: Dialect = Dialect {
    enable_load: false,
    enable_top_level_stmt: true,
    enable_f_strings: true,
    ..Dialect::Standard
};

/// `context` is lent to the functions in `globals`. In their errors, as in faults, any lines after
/// the first are advice.
pub(crate) fn evaluate<'a>(
    name: &str,
    file: &TextFile,
    globals: &Globals,
    context: &dyn AnyLifetime<'a>,
) -> Result<(), Mistake> {
    check_depth(file)?;
    let statement = Rc::new(Cell::new(Span::default()));
    let explain = |error: starlark::Error| {
        let text = error.without_diagnostic().to_string();
        let mut lines = text.lines();
        let at = range(error.span().map_or(statement.get(), |at| at.span));
        let mistake = file.mistake(at, lines.next().unwrap_or_default());
        lines.fold(mistake, Mistake::help)
    };
    let script = AstModule::parse(name, file.text().to_owned(), &DIALECT).map_err(explain)?;
    Module::with_temp_heap(|module| {
        let mut evaluator = Evaluator::new(&module);
        evaluator.extra = Some(context);
        evaluator.set_max_tick_count(MOST_TICKS).expect("the limit is set once");
        evaluator.set_max_heap_size(MOST_HEAP_BYTES).expect("the limit is set once");
        let watcher = Watcher { statement: statement.clone() };
        evaluator.before_stmt_for_dap(BeforeStmtFunc::from_dyn(Box::new(watcher)));
        let Err(error) = evaluator.eval_module(script, globals) else { return Ok(()) };
        let excess = if evaluator.get_total_tick_count() > MOST_TICKS {
            "ran for too long"
        } else if is_heap_full(&evaluator) {
            "used too much memory"
        } else {
            return Err(explain(error));
        };
        let message = format!("this script {excess}, and was stopped here");
        Err(file.mistake(range(statement.get()), message).help("check how far its loops go"))
    })
}

/// Starlark looks at its limits only now and then, which is too late for a string that doubles in
/// a loop, and it does not say where it was.
struct Watcher {
    statement: Rc<Cell<Span>>,
}

impl<'e> BeforeStmtFuncDyn<'e> for Watcher {
    fn call<'v>(
        &mut self,
        at: FileSpanRef,
        _continued: bool,
        evaluator: &mut Evaluator<'v, '_, 'e>,
    ) -> starlark::Result<()> {
        if is_heap_full(evaluator) {
            return Err(anyhow::anyhow!("the heap is full").into());
        }
        self.statement.set(at.span);
        Ok(())
    }
}

fn is_heap_full(evaluator: &Evaluator) -> bool {
    let frozen = evaluator.frozen_heap().allocated_bytes();
    evaluator.heap().peak_allocated_bytes() + frozen > MOST_HEAP_BYTES
}

fn range(span: Span) -> Range<usize> {
    span.begin().get() as usize..span.end().get() as usize
}

/// Refuses an expression that would overflow the stack.
fn check_depth(file: &TextFile) -> Result<(), Mistake> {
    let map = CodeMap::new(String::new(), file.text().to_owned());
    let (mut depth, mut at_brackets) = (0, Vec::new());
    for (start, token, end) in Lexer::new(file.text(), &DIALECT, map).map_while(Result::ok) {
        depth = match token {
            Token::OpeningRound | Token::OpeningSquare | Token::OpeningCurly => {
                at_brackets.push(depth);
                depth + DEPTH_OF_BRACKET
            }
            Token::ClosingRound | Token::ClosingSquare | Token::ClosingCurly => {
                at_brackets.pop().unwrap_or(0) + 1
            }
            Token::Comma | Token::Newline => {
                at_brackets.last().map_or(0, |outside| outside + DEPTH_OF_BRACKET)
            }
            Token::Comment(_) => depth,
            _ => depth + 1,
        };
        if depth > DEEPEST_EXPRESSION {
            let mistake = file.mistake(start..end, "this expression is too long or too deep");
            return Err(mistake.help("work it out in several steps"));
        }
    }
    Ok(())
}
