//! `.if`, `.while` and `.repeat`, which become comparisons and jumps.

use std::slice::from_ref;

use asmlab_asm_core::Diagnostic;
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{eof, opt, peek, value};
use nom::multi::separated_list1;
use nom::sequence::{delimited, preceded, terminated};

use super::{Masm, Outcome};
use crate::dialect::Dialect;
use crate::statement::Type;
use crate::syntax::{Input, Parsed, Token, expression, keyword};

pub struct Control {
    opener: Token,
    /// For `.if`, the next branch. For a loop, its test.
    next: Token,
    /// A loop's first instruction.
    top: Token,
    end: Token,
}

enum Condition<'a> {
    Any(Vec<Condition<'a>>),
    All(Vec<Condition<'a>>),
    Not(Box<Condition<'a>>),
    /// The suffix of the jump that is taken when it holds.
    Flag(&'static str),
    Compare(&'a [Token], Relation, &'a [Token]),
    NonZero(&'a [Token]),
}

/// An instruction, and its jump's suffix for unsigned and for signed numbers.
type Relation = (&'static str, &'static str, &'static str);

fn pair<'a>(first: &'static str, second: &'static str) -> impl FnMut(Input<'a>) -> Parsed<'a, ()> {
    move |input| value((), (keyword(first), keyword(second))).parse(input)
}

fn condition(input: Input<'_>) -> Parsed<'_, Condition<'_>> {
    let all =
        separated_list1(pair("&", "&"), |input| Input::deeper(input, term)).map(Condition::All);
    separated_list1(pair("|", "|"), all).map(Condition::Any).parse(input)
}

fn term(input: Input<'_>) -> Parsed<'_, Condition<'_>> {
    let not = preceded(keyword("!"), |input| Input::deeper(input, term))
        .map(|inner| Condition::Not(Box::new(inner)));
    let end = alt((value((), eof), value((), keyword(")")), pair("&", "&"), pair("|", "|")));
    let group = terminated(delimited(keyword("("), condition, keyword(")")), peek(end));
    let flag = |name, suffix| keyword(name).map(move |_| Condition::Flag(suffix));
    let flags = alt((
        flag("carry?", "c"),
        flag("zero?", "z"),
        flag("sign?", "s"),
        flag("overflow?", "o"),
        flag("parity?", "p"),
    ));
    let comparison = (operand, opt((relation, operand))).map(|(left, rest)| match rest {
        Some((relation, right)) => Condition::Compare(left, relation, right),
        None => Condition::NonZero(left),
    });
    alt((not, group, flags, comparison)).parse(input)
}

fn relation(input: Input<'_>) -> Parsed<'_, Relation> {
    alt((
        value(("cmp", "e", "e"), pair("=", "=")),
        value(("cmp", "ne", "ne"), pair("!", "=")),
        value(("cmp", "be", "le"), pair("<", "=")),
        value(("cmp", "ae", "ge"), pair(">", "=")),
        value(("cmp", "b", "l"), keyword("<")),
        value(("cmp", "a", "g"), keyword(">")),
        value(("test", "nz", "nz"), (keyword("&"), nom::combinator::not(keyword("&")))),
    ))
    .parse(input)
}

fn operand(input: Input<'_>) -> Parsed<'_, &[Token]> {
    // Here `&` and `|` join conditions, even in emu8086.
    let dialect = if input.dialect == Dialect::Emu8086 { Dialect::Masm } else { input.dialect };
    let (rest, _) = expression(Input { dialect, ..input })?;
    Ok((rest, &input.tokens[..input.tokens.len() - rest.tokens.len()]))
}

impl Masm<'_> {
    pub(super) fn control(&mut self, directive: &Token, rest: &[Token]) -> Outcome {
        let span = directive.span;
        let needed = match &*directive.lower {
            ".if" | ".while" | ".repeat" => return self.open_control(directive, rest),
            ".break" | ".continue" => return self.leave_loop(directive, rest),
            ".endw" => ".while",
            ".until" | ".untilcxz" => ".repeat",
            _ => ".if",
        };
        let Some(mut open) = self.controls.pop_if(|open| open.opener.is(needed)) else {
            return Err(Diagnostic::error(
                span,
                format!("this `{directive}` has no `{needed}` before it"),
            ));
        };
        let (next, top, end) = (open.next.clone(), open.top.clone(), open.end.clone());
        if directive.is_any(&[".else", ".elseif"]) {
            open.next = self.unique_name(span);
            let later = open.next.clone();
            self.controls.push(open);
            self.generate("jmp ^; ^:", &[from_ref(&end), from_ref(&next)], span)?;
            return if directive.is(".else") {
                self.expect_nothing(directive, rest)
            } else {
                self.jump_if(false, directive, rest, &later)
            };
        }
        self.generate("^:", &[from_ref(&next)], span)?;
        let outcome = match &*directive.lower {
            ".until" => self.jump_if(false, directive, rest, &top),
            ".untilcxz" => self
                .generate("loop ^", &[from_ref(&top)], span)
                .and(self.expect_nothing(directive, rest)),
            ".endw" => self.generate("jmp ^", &[from_ref(&top)], span),
            _ => Ok(()),
        };
        self.generate("^:", &[from_ref(&end)], span).and(outcome)
    }

    fn expect_nothing(&self, directive: &Token, rest: &[Token]) -> Outcome {
        self.front.input(directive, rest).all(nom::combinator::success(()))
    }

    fn open_control(&mut self, opener: &Token, rest: &[Token]) -> Outcome {
        let [next, top, end] = [(); 3].map(|()| self.unique_name(opener.span));
        let skip = if opener.is(".if") { next.clone() } else { end.clone() };
        self.generate("^:", &[from_ref(&top)], opener.span)?;
        self.controls.push(Control { opener: opener.clone(), next, top, end });
        if opener.is(".repeat") {
            self.expect_nothing(opener, rest)
        } else {
            self.jump_if(false, opener, rest, &skip)
        }
    }

    fn leave_loop(&mut self, directive: &Token, rest: &[Token]) -> Outcome {
        let Some(open) = self.controls.iter().rfind(|open| !open.opener.is(".if")) else {
            return Err(Diagnostic::error(
                directive.span,
                format!("`{directive}` must be inside `.while` or `.repeat`"),
            ));
        };
        let target = if directive.is(".break") { open.end.clone() } else { open.next.clone() };
        match rest {
            [word, condition @ ..] if word.is(".if") => {
                self.jump_if(true, word, condition, &target)
            }
            _ => self.expect_nothing(directive, rest).and(self.generate(
                "jmp ^",
                &[from_ref(&target)],
                directive.span,
            )),
        }
    }

    pub(super) fn report_unclosed_controls(&mut self) {
        for Control { opener, next, end, .. } in std::mem::take(&mut self.controls) {
            let closer = match &*opener.lower {
                ".if" => ".endif",
                ".while" => ".endw",
                _ => ".until",
            };
            self.front.report(Diagnostic::error(
                opener.span,
                format!("this `{opener}` has no `{closer}`"),
            ));
            [next, end].iter().for_each(|label| self.front.assembler.excuse(label));
        }
    }

    fn jump_if(
        &mut self,
        wanted: bool,
        directive: &Token,
        tokens: &[Token],
        target: &Token,
    ) -> Outcome {
        let condition = self.front.input(directive, tokens).all(condition)?;
        self.jump(&condition, wanted, &target.at(directive.span))
    }

    /// Jumps to `target` if the condition comes out as `wanted`, and otherwise goes on.
    fn jump(&mut self, condition: &Condition, wanted: bool, target: &Token) -> Outcome {
        let span = target.span;
        let suffix = match condition {
            Condition::Not(inner) => return self.jump(inner, !wanted, target),
            Condition::Any(parts) | Condition::All(parts) => {
                let decisive = matches!(condition, Condition::Any(_));
                let after = self.unique_name(span);
                for (position, part) in parts.iter().enumerate() {
                    match position + 1 == parts.len() || decisive == wanted {
                        true => self.jump(part, wanted, target)?,
                        false => self.jump(part, decisive, &after)?,
                    }
                }
                return self.generate("^:", &[from_ref(&after)], span);
            }
            Condition::Flag(suffix) => suffix,
            Condition::NonZero(operand) => {
                if let Ok(number) = self.front.constant(target, operand) {
                    return self.generate(
                        if (number != 0) == wanted { "jmp ^" } else { "" },
                        &[from_ref(target)],
                        span,
                    );
                }
                self.generate("cmp ^, 0", &[operand], span)?;
                "ne"
            }
            Condition::Compare(left, (instruction, unsigned, signed), right) => {
                self.generate(&format!("{instruction} ^, ^"), &[left, right], span)?;
                if self.is_signed(target, left) || self.is_signed(target, right) {
                    signed
                } else {
                    unsigned
                }
            }
        };
        let opposite = suffix.strip_prefix('n').map_or_else(|| format!("n{suffix}"), str::to_owned);
        self.generate(
            &format!("j{} ^", if wanted { suffix } else { &opposite }),
            &[from_ref(target)],
            span,
        )
    }

    fn is_signed(&self, previous: &Token, operand: &[Token]) -> bool {
        let value = self
            .front
            .expression(previous, operand)
            .and_then(|operand| self.front.assembler.evaluate(&operand));
        value.is_ok_and(|value| matches!(value.kind, Some(Type::Data { is_signed: true, .. })))
    }
}
