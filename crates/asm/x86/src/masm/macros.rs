//! MACRO, and the blocks that repeat.

use std::rc::Rc;

use asmlab_asm_core::{Diagnostic, Span};
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{opt, rest, value};
use nom::sequence::preceded;
use rustc_hash::FxHashMap;

use super::lines::unclosed_comment;
use super::text::{list, literal};
use super::{Masm, Outcome, defines_first};
use crate::dialect::without_label;
use crate::front::{Cursor, Translator, file_name, splice, weight};
use crate::syntax::{self, Input, Kind, Line, Parsed, Token, expect, keyword, span_of, spelling};

const REPEATS: &[&str] = &["rept", "repeat", "irp", "for", "irpc", "forc", "while"];

/// What each name stands for, by its id.
pub type Bindings = FxHashMap<u32, Vec<Token>>;

pub struct Macro {
    pub name: Token,
    parameters: Vec<Parameter>,
    body: Vec<Line>,
    /// It gives back text, and is called in the middle of a line.
    pub is_function: bool,
}

struct Parameter {
    name: Token,
    rule: Rule,
}

#[derive(Clone)]
enum Rule {
    Default(Vec<Token>),
    Required,
    /// Takes all the remaining arguments.
    Rest,
}

fn parameter(input: Input<'_>) -> Parsed<'_, Parameter> {
    let default = preceded(keyword("="), rest)
        .map(|text: Input| Rule::Default(literal(text.tokens).unwrap_or(text.tokens).to_vec()));
    let rule =
        alt((value(Rule::Required, keyword("req")), value(Rule::Rest, keyword("vararg")), default));
    let word = expect("a parameter's name", |input| {
        Input::next_if(input, |token| token.kind == Kind::Word)
    });
    (word, opt(preceded(keyword(":"), expect("`req`, `vararg` or `=`", rule))))
        .map(|(name, rule)| Parameter {
            name: name.clone(),
            rule: rule.unwrap_or(Rule::Default(Vec::new())),
        })
        .parse(input)
}

fn nesting(tokens: &[Token]) -> i32 {
    match without_label(tokens) {
        [percent, rest @ ..] if percent.is("%") => {
            rest.first().is_some_and(|first| first.is_any(REPEATS)).into()
        }
        line if super::has_free_text(line) => 0,
        [first, ..] if first.is("endm") => -1,
        [first, second] if second.is("endm") && first.mnemonic.is_none() => -1,
        [first, second, ..]
            if second.is("macro") || first.is("macro") && !defines_first(tokens) =>
        {
            1
        }
        line @ [first, ..] => (first.is_any(REPEATS) && !defines_first(line)).into(),
        [] => 0,
    }
}

impl Masm<'_> {
    fn body<'c>(
        &mut self,
        opener: &Token,
        cursor: &mut Cursor<'c>,
    ) -> Result<&'c [Line], Diagnostic> {
        cursor.block(opener, "endm", nesting).map_err(|error| self.front.abandon(error))
    }

    pub(super) fn define_macro(
        &mut self,
        name: &Token,
        keyword: &Token,
        rest: &[Token],
        cursor: &mut Cursor,
    ) -> Outcome {
        let body = self.body(keyword, cursor)?.to_vec();
        let parsed = list(rest)
            .into_iter()
            .filter(|part| !part.is_empty())
            .map(|part| self.front.input(keyword, part).all(parameter));
        let parameters =
            parsed.collect::<Result<_, _>>().map_err(|error| self.front.abandon(error))?;
        let is_function =
            body.iter().any(|line| matches!(&line.tokens[..], [first, _, ..] if first.is("exitm")));
        self.front
            .assembler
            .hint(name, "it is a macro: write its name first on a line, with no `call`");
        self.macros
            .insert(name.id, Rc::new(Macro { name: name.clone(), parameters, body, is_function }));
        Ok(())
    }

    pub(super) fn call_macro(
        &mut self,
        definition: &Macro,
        call: &Token,
        arguments: &[Token],
    ) -> Outcome {
        let (mut given, mut bindings, mut taken) =
            (list(arguments).into_iter(), Bindings::default(), 0);
        for Parameter { name, rule } in &definition.parameters {
            let written = given.next().unwrap_or(&[]);
            let text = match rule {
                Rule::Rest => {
                    given.by_ref().for_each(drop);
                    arguments.get(taken..).unwrap_or(&[]).to_vec()
                }
                Rule::Required if written.is_empty() => {
                    let error = Diagnostic::error(
                        call.span,
                        format!("`{call}` needs a value for `{name}`"),
                    );
                    return Err(error.note(name.span, "required here"));
                }
                Rule::Default(default) if written.is_empty() => default.clone(),
                _ => self.argument(written)?,
            };
            taken += written.len() + 1;
            bindings.insert(name.id, text);
        }
        if let Some(span) = given.find_map(span_of) {
            let warning = Diagnostic::warning(
                span,
                format!("`{call}` has no parameter for this, so it is ignored"),
            );
            self.front.report(warning.note(definition.name.span, "the macro is defined here"));
        }
        self.returned.clear();
        self.expand_body(&definition.body, bindings, call.span).map(drop)
    }

    /// Tells whether the body ran to its end.
    fn expand_body(
        &mut self,
        body: &[Line],
        mut bindings: Bindings,
        span: Span,
    ) -> Result<bool, Diagnostic> {
        // emu8086 takes LOCAL anywhere in a macro. One with types, or in a procedure, is for a stack.
        let (mut depth, mut is_in_procedure, mut statements) =
            (0, false, Vec::with_capacity(body.len()));
        for line @ Line { tokens, .. } in body {
            depth += nesting(tokens);
            is_in_procedure |= tokens.iter().take(2).any(|token| token.is("proc"));
            let is_typed = || tokens.iter().any(|token| token.is(":"));
            if !tokens[0].is("local")
                || depth > 0
                || is_in_procedure
                || defines_first(tokens)
                || is_typed()
            {
                statements.push(line);
                continue;
            }
            for name in
                self.front.input(&tokens[0], &tokens[1..]).all(syntax::comma_list(syntax::name))?
            {
                bindings.insert(name.id, vec![self.unique_name(name.span)]);
            }
        }
        let mut lines = Vec::with_capacity(body.len());
        for line in statements {
            let tokens = self.substitute(&line.tokens, &bindings)?;
            lines.extend((!tokens.is_empty()).then_some(Line { tokens, span: line.span }));
        }
        self.expand(&lines, span)
    }

    /// Puts arguments in the place of parameters. An `&` beside one joins it to its neighbour.
    pub(super) fn substitute(
        &mut self,
        tokens: &[Token],
        bindings: &Bindings,
    ) -> Result<Vec<Token>, Diagnostic> {
        let is_bound =
            |token: Option<&Token>| token.is_some_and(|token| bindings.contains_key(&token.id));
        let mut output: Vec<Token> = Vec::with_capacity(tokens.len());
        let mut joins = Vec::new();
        for (position, token) in tokens.iter().enumerate() {
            let (before, after) = (tokens[..position].last(), tokens.get(position + 1));
            let joins_before = !token.spaced && is_bound(before);
            let joins_after = is_bound(after.filter(|after| !after.spaced));
            if token.is("&") && (joins_before || joins_after) {
                joins.extend((!token.spaced).then_some(output.len()));
            } else if let Some(text) = bindings.get(&token.id) {
                self.front.charge(weight(text), token.span)?;
                splice(&mut output, token, text);
            } else if token.kind == Kind::String && token.bytes.contains(&b'&') {
                let text = self.substitute_in_string(token, bindings)?;
                splice(&mut output, token, &text);
            } else {
                output.push(token.clone());
            }
        }
        joins.dedup();
        for position in joins.into_iter().rev() {
            self.front.paste(&mut output, position)?;
        }
        Ok(output)
    }

    /// In a string, a parameter counts only with an `&` beside it.
    fn substitute_in_string(
        &mut self,
        string: &Token,
        bindings: &Bindings,
    ) -> Result<Vec<Token>, Diagnostic> {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_@$?".contains(byte);
        let mut pieces =
            string.bytes.chunk_by(|left, right| is_in_word(left) && is_in_word(right)).peekable();
        let (mut text, mut follows_ampersand) = (Vec::new(), false);
        while let Some(piece) = pieces.next() {
            let is_marked =
                is_in_word(&piece[0]) && (follows_ampersand || pieces.peek() == Some(&&b"&"[..]));
            let id = is_marked.then(|| self.front.lexicon.generated(piece, string.span)[0].id);
            match id.and_then(|id| bindings.get(&id)) {
                Some(argument) => {
                    self.front.charge(weight(argument), string.span)?;
                    text.pop_if(|last| follows_ampersand && *last == b'&');
                    text.extend(spelling(argument));
                    follows_ampersand = pieces.next_if_eq(b"&").is_some();
                }
                None => {
                    text.extend(piece);
                    follows_ampersand = piece == b"&";
                }
            }
        }
        Ok(self.front.lexicon.generated(text, string.span))
    }

    /// Tells whether the line was a directive that takes its text as written.
    pub(super) fn macro_directive(
        &mut self,
        first: &Token,
        rest: &[Token],
        cursor: &mut Cursor,
    ) -> Result<bool, Diagnostic> {
        match &*first.lower {
            word if REPEATS.contains(&word) => {
                let body = self.body(first, cursor)?;
                self.repeat(first, rest, body)?;
            }
            "exitm" => {
                self.returned = self.text_item(rest)?;
                self.front.exit_expansion(first)?;
            }
            "endm" => self.front.report(
                Diagnostic::warning(
                    first.span,
                    "this `endm` has no macro to end, so it is ignored",
                )
                .help("a procedure ends with `endp`, and the program with `end`"),
            ),
            "goto" if let [label] = rest => self.go_to(first, label, cursor)?,
            ":" if rest.len() == 1 && self.front.is_expanding() => {}
            "purge" => rest.iter().for_each(|name| _ = self.macros.remove(&name.id)),
            "include" => {
                let (name, span) = file_name(first, rest)?;
                self.include(&name, span)?;
            }
            "comment" => return Err(self.front.abandon(unclosed_comment(first))),
            "title" | "subttl" | "subtitle" | "page" | "name" | "echo" | "%" => {}
            "includelib" => self.include_library(first, rest)?,
            "err" if self.turbo.is_certain => self.forced_error("", first, rest)?,
            "errif" => self.forced_error("nz", first, rest)?,
            word if let Some(test) = word.strip_prefix(".err").or(word.strip_prefix("errif")) => {
                self.forced_error(test, first, rest)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn go_to(&mut self, directive: &Token, label: &Token, cursor: &mut Cursor) -> Outcome {
        if !self.front.is_expanding() {
            let error = Diagnostic::error(directive.span, "`goto` can only be used inside a macro");
            return Err(error.help("to go to a label when the program runs, write `jmp`"));
        }
        let is_it = |tokens: &[Token]| matches!(tokens, [colon, own] if colon.is(":") && own.id == label.id);
        let Some(cost) = cursor.go_to(is_it) else {
            return Err(Diagnostic::error(
                label.span,
                format!("this macro has no line `:{label}`"),
            ));
        };
        self.front.charge(cost, directive.span)
    }

    /// emu8086 lets a macro be defined after its uses. `None` if the file has no such macro.
    pub(super) fn call_later_macro(
        &mut self,
        name: &Token,
        arguments: &[Token],
    ) -> Option<Outcome> {
        let lines = self.lines.clone();
        let defines_it = |line: &Line| match &line.tokens[..] {
            [first, second, ..] => [(first, second), (second, first)]
                .iter()
                .any(|(own, keyword)| own.id == name.id && keyword.is("macro")),
            _ => false,
        };
        let is_later = |line: &&Line| {
            line.span > self.front.line_span() && !self.macros.contains_key(&name.id)
        };
        let start = lines.iter().position(|line| defines_it(line) && is_later(&line))?;
        let heading =
            self.reordered(&lines[start].tokens).unwrap_or_else(|| lines[start].tokens.clone());
        let defined = self.define_macro(
            &heading[0],
            &heading[1],
            &heading[2..],
            &mut Cursor::new(&lines[start + 1..]),
        );
        Some(
            defined.and_then(|()| self.call_macro(&self.macros[&name.id].clone(), name, arguments)),
        )
    }

    fn forced_error(&mut self, test: &str, directive: &Token, rest: &[Token]) -> Outcome {
        let operand = list(rest).first().copied().unwrap_or(rest);
        let is_error = match test {
            "nz" => self.test("", directive, operand)?,
            "e" | "def" | "ndef" | "b" | "nb" => self.test(test, directive, operand)?,
            "idn" | "idni" | "dif" | "difi" => self.test(test, directive, rest)?,
            _ => true,
        };
        if is_error { Err(crate::front::requested_error(directive, rest)) } else { Ok(()) }
    }

    fn repeat(&mut self, directive: &Token, rest: &[Token], body: &[Line]) -> Outcome {
        let span = directive.span;
        if directive.is("while") {
            while self.expanded_constant(directive, rest)? != 0
                && self.expand_body(body, Bindings::default(), span)?
            {}
            return Ok(());
        }
        if directive.is_any(&["rept", "repeat"]) {
            let mut left = self.expanded_constant(directive, rest)?;
            while left > 0 && self.expand_body(body, Bindings::default(), span)? {
                left -= 1;
            }
            return Ok(());
        }
        let parts = list(rest);
        let [variable, values, ..] = parts[..] else {
            return Err(Diagnostic::error(
                span,
                format!("`{directive}` needs a name and a list, as in `x, <1, 2>`"),
            ));
        };
        let name = self.front.input(directive, variable).all(parameter)?.name;
        // TASM needs no brackets, which a list loses on becoming a macro's argument.
        let values = if parts.len() == 2 {
            self.text_item(values)?
        } else {
            rest[variable.len() + 1..].into()
        };
        let texts: Vec<Vec<Token>> = match directive.is_any(&["irp", "for"]) {
            true => list(&values)
                .into_iter()
                .map(|value| literal(value).unwrap_or(value).to_vec())
                .collect(),
            false => spelling(&values)
                .chunks(1)
                .map(|letter| self.front.lexicon.generated(letter, span))
                .collect(),
        };
        for text in texts {
            if !self.expand_body(body, Bindings::from_iter([(name.id, text)]), span)? {
                break;
            }
        }
        Ok(())
    }
}
