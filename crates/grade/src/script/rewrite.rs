//! Puts calls of the guards around whatever could take much memory unseen. Starlark has no hook for
//! that, and its syntax tree cannot be changed, so this edits the text.

use std::collections::HashMap;
use std::ops::Range;

use asmlab_session::{Mistake, TextFile};
use starlark::codemap::Span;
use starlark::syntax::AstModule;
use starlark_syntax::lexer::Token;
use starlark_syntax::syntax::ast::{
    AssignOp, AssignTarget, AstAssignTarget, AstExpr, AstLiteral, AstStmt, BinOp, Expr, Stmt,
};
use starlark_syntax::syntax::uniplate::Visit;

use super::guards::ASSIGNMENTS;
use super::methods::METHODS;
use super::nesting::Placed;
use super::source::range;

/// In order, each piece of the text as written and what it became.
#[derive(Default)]
pub(super) struct Edits(Vec<(Range<usize>, Range<usize>)>);

impl Edits {
    /// Where a piece of the edited text is in the text as written.
    pub fn undo(&self, edited: Range<usize>) -> Range<usize> {
        self.bounds(edited.start).start..self.bounds(edited.end).end
    }

    /// An offset that is within an edit could be anywhere in what that replaced.
    fn bounds(&self, offset: usize) -> Range<usize> {
        match self.0[..self.0.partition_point(|(_, new)| new.start < offset)].last() {
            None => offset..offset,
            Some((old, new)) => match offset.checked_sub(new.end) {
                Some(past) => old.end + past..old.end + past,
                None => old.clone(),
            },
        }
    }
}

/// Refuses a name that could stand in for a guard.
pub(super) fn check_names(file: &TextFile, tokens: &[Placed]) -> Result<(), Mistake> {
    let is_ours =
        |token: &Token| matches!(token, Token::Identifier(name) if name.starts_with("_asmlab"));
    match tokens.iter().find(|(_, token, _)| is_ours(token)) {
        Some(&(start, _, end)) => {
            Err(file.mistake(start..end, "a name cannot start with `_asmlab`"))
        }
        None => Ok(()),
    }
}

/// The text with guards in it, on the same lines.
pub(super) fn with_guards(text: &str, tokens: &[Placed], script: &AstModule) -> (String, Edits) {
    let has_text = |token: &Token| !matches!(token, Token::Indent | Token::Dedent | Token::Newline);
    let tokens = tokens.iter().filter(|(_, token, _)| has_text(token)).collect();
    let mut editor = Editor { text, tokens, changes: Vec::new() };
    editor.statement(script.statement());
    editor.changes.sort_by_key(|(old, _)| (old.start, old.end));
    let (mut edited, mut edits, mut done) = (String::new(), Edits::default(), 0);
    for (old, new) in editor.changes {
        edited += &text[done..old.start];
        done = old.end;
        edits.0.push((old, edited.len()..edited.len() + new.len()));
        edited += &new;
    }
    (edited + &text[done..], edits)
}

/// This much Starlark can do in the tree.
pub(super) fn guard_operators(script: &mut AstModule) {
    let calls = [("*", "_asmlab_multiply"), ("<<", "_asmlab_shift_left"), ("%", "_asmlab_percent")];
    script.replace_binary_operators(&HashMap::from(
        calls.map(|(sign, name)| (sign.into(), name.into())),
    ));
}

struct Editor<'a> {
    text: &'a str,
    tokens: Vec<&'a Placed>,
    /// Those at one place are made in this order.
    changes: Vec<(Range<usize>, String)>,
}

impl Editor<'_> {
    fn statement(&mut self, statement: &AstStmt) {
        let closing = match &statement.node {
            Stmt::AssignModify(target, operator, value) => {
                self.assignment(target, *operator, value)
            }
            _ => None,
        };
        statement.visit_children(|child| match child {
            Visit::Stmt(inner) => self.statement(inner),
            Visit::Expr(inner) => self.expression(inner),
        });
        if let Some(closing) = closing {
            self.insert(self.whole(range(statement.span)).end, closing);
        }
    }

    /// Begins to guard such as `x *= y`, and gives what must follow it.
    fn assignment(
        &mut self,
        target: &AstAssignTarget,
        operator: AssignOp,
        value: &AstExpr,
    ) -> Option<&'static str> {
        use AssignOp::{Add, LeftShift, Multiply, Percent};
        if is_plain_number(value) && !matches!(operator, Multiply | LeftShift | Percent) {
            return None;
        }
        let sign = operator.to_string();
        let is_sign = |&index: &usize| self.text[self.place(index)] == *sign.trim();
        let index = (self.first_from(range(target.span).end)..self.tokens.len()).find(is_sign)?;
        let sign = self.place(index);
        if operator == Add {
            self.insert(sign.end, "_asmlab_made((");
            return Some("))");
        }
        let which = ASSIGNMENTS.iter().position(|&own| own == operator)?;
        let guarded = match &target.node {
            AssignTarget::Identifier(name) => {
                format!("= _asmlab_modified({which}, {}, (", name.ident)
            }
            AssignTarget::Index(_) => {
                self.keep_list_and_index(target, index)?;
                let item = "_asmlab_items[_asmlab_index]";
                format!("; {item} = _asmlab_modified({which}, {item}, (")
            }
            _ => return None,
        };
        self.changes.push((sign, guarded));
        Some("))")
    }

    /// Writes `a[i]`, which comes before the token `sign`, as two assignments. So each part is worked
    /// out once, and the item is read before the value that changes it is worked out.
    fn keep_list_and_index(&mut self, target: &AstAssignTarget, sign: usize) -> Option<()> {
        let is_closing = |(_, token, _): &&Placed| *token == Token::ClosingSquare;
        let closing = self.tokens[..sign].iter().rposition(is_closing)?;
        let opening = self.opening(closing + 1, Token::OpeningSquare, Token::ClosingSquare)?;
        // The whole may be in brackets, as in `(a[i]) *= 2`.
        let after = self.tokens[closing..sign].iter();
        let depth = after.filter(|(_, token, _)| *token == Token::ClosingRound).count();
        let start = range(target.span).start;
        self.open(self.whole(start..self.place(sign).start).start, "_asmlab_items = ");
        let between = format!("{}; _asmlab_index = ({}", ")".repeat(depth), "(".repeat(depth));
        self.changes.push((self.place(opening), between));
        self.changes.push((self.place(closing), ")".into()));
        Some(())
    }

    fn expression(&mut self, expression: &AstExpr) {
        match &expression.node {
            // A call with nothing between the name and its bracket needs no bound method.
            Expr::Call(function, arguments)
                if let Expr::Dot(object, name) = &function.node
                    && let Some(which) = method_number(name)
                    && let next = self.first_from(range(name.span).end)
                    && self.tokens[next].1 == Token::OpeningRound =>
            {
                self.method(
                    function.span,
                    "_asmlab_call_method(",
                    object,
                    name.span,
                    which.to_string(),
                );
                self.changes.push((self.place(next), ", ".into()));
                arguments.args.iter().for_each(|argument| self.expression(argument.expr()));
            }
            Expr::Dot(object, name) if let Some(which) = method_number(name) => {
                self.method(
                    expression.span,
                    "_asmlab_method(",
                    object,
                    name.span,
                    format!("{which})"),
                );
            }
            Expr::FString(text) => {
                for part in &text.expressions {
                    self.wrap(part.span, "_asmlab_shown((", "))", |editor| editor.expression(part));
                }
            }
            node if can_be_large(node) => {
                self.wrap(expression.span, "_asmlab_made(", ")", |editor| {
                    node.visit_expr(|inner| editor.expression(inner));
                })
            }
            node => node.visit_expr(|inner| self.expression(inner)),
        }
    }

    /// Writes `object.name`, which is all of `span`, as `call`, the object, a comma and `which`.
    fn method(&mut self, span: Span, call: &str, object: &AstExpr, name: Span, which: String) {
        let before = &self.tokens[..self.first_from(range(name).start)];
        let dot = before.iter().rposition(|(_, token, _)| *token == Token::Dot);
        self.open(self.whole(range(span)).start, call);
        self.expression(object);
        self.changes.push((self.place(dot.expect("a dot comes before it")), ",".into()));
        self.changes.push((range(name), which));
    }

    fn wrap(&mut self, span: Span, before: &str, after: &str, within: impl FnOnce(&mut Self)) {
        let whole = self.whole(range(span));
        self.open(whole.start, before);
        within(self);
        self.insert(whole.end, after);
    }

    /// It must not run into a keyword, as in `return[1][:]`.
    fn open(&mut self, at: usize, call: &str) {
        let gap = if self.text[..at].ends_with(char::is_alphanumeric) { " " } else { "" };
        self.insert(at, &format!("{gap}{call}"));
    }

    fn insert(&mut self, at: usize, text: &str) {
        self.changes.push((at..at, text.to_owned()));
    }

    /// A span may leave out brackets at its ends, as in `a) + (b`.
    fn whole(&self, span: Range<usize>) -> Range<usize> {
        let (mut first, mut end) = (self.first_from(span.start), self.first_from(span.end));
        let (mut at, mut depth) = (first, 0);
        while at < end || depth > 0 {
            match self.tokens[at].1 {
                Token::OpeningRound => depth += 1,
                Token::ClosingRound if depth > 0 => depth -= 1,
                Token::ClosingRound => {
                    let opening = self.opening(at + 1, Token::OpeningRound, Token::ClosingRound);
                    first = opening.expect("it was parsed");
                }
                _ => {}
            }
            at += 1;
            end = end.max(at);
        }
        self.place(first).start.min(span.start)..self.place(end - 1).end.max(span.end)
    }

    /// The bracket that is closed by the token before `end`.
    fn opening(&self, end: usize, opening: Token, closing: Token) -> Option<usize> {
        let mut depth = 0;
        self.tokens[..end].iter().rposition(|(_, token, _)| {
            depth += i32::from(*token == closing) - i32::from(*token == opening);
            depth == 0
        })
    }

    fn first_from(&self, offset: usize) -> usize {
        self.tokens.partition_point(|(start, ..)| *start < offset)
    }

    fn place(&self, token: usize) -> Range<usize> {
        self.tokens[token].0..self.tokens[token].2
    }
}

fn method_number(name: &str) -> Option<usize> {
    METHODS.iter().position(|own| *own == name)
}

/// Memory is measured after every call. These either are no call, or make what Starlark cannot measure.
fn can_be_large(expression: &Expr) -> bool {
    use BinOp::{Add, BitAnd, BitOr, BitXor, Subtract};
    match expression {
        Expr::Op(left, Add | Subtract | BitAnd | BitOr | BitXor, right) => {
            !is_plain_number(left) && !is_plain_number(right)
        }
        Expr::Slice(..) | Expr::DictComprehension(..) => true,
        Expr::Dict(entries) => !entries.is_empty(),
        Expr::Call(function, _) => match &function.node {
            Expr::Identifier(name) => matches!(&*name.ident, "dict" | "set" | "struct"),
            _ => false,
        },
        _ => false,
    }
}

fn is_plain_number(expression: &AstExpr) -> bool {
    matches!(expression.node, Expr::Literal(AstLiteral::Int(_) | AstLiteral::Float(_)))
}
