//! The directives that start with `%`.

use std::borrow::Cow;
use std::rc::Rc;

use asmlab_asm_core::{Diagnostic, closest};
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{opt, rest};
use nom::sequence::preceded;
use rustc_hash::FxHashMap;

use super::{Nasm, Outcome};
use crate::front::{
    Clause, Cursor, MAX_DEPTH, Translator, enclosed, file_name, requested_error, splice, weight,
};
use crate::syntax::{
    Input, Kind, Line, Token, expect, keyword, name, spelling, split_at_commas, string,
    string_bytes,
};

const COMMON_DIRECTIVES: [&str; 12] = [
    "%define",
    "%assign",
    "%undef",
    "%macro",
    "%endmacro",
    "%rep",
    "%endrep",
    "%include",
    "%ifdef",
    "%ifndef",
    "%else",
    "%endif",
];

#[derive(Default)]
pub struct Preprocessor {
    definitions: Table<Definition>,
    macros: Table<Macro>,
    /// The macros being expanded, innermost last.
    calls: Vec<Call>,
}

/// By name in lower case. Several things may share one, and the latest that suits is used.
struct Table<T>(FxHashMap<Box<str>, Vec<Entry<T>>>);

struct Entry<T> {
    /// The id of the name, unless letter case does not matter to it.
    id: Option<u32>,
    item: Rc<T>,
}

struct Definition {
    parameters: Option<Vec<u32>>,
    text: Vec<Token>,
}

struct Macro {
    name: Token,
    least: usize,
    most: usize,
    /// The last parameter takes the rest of the line.
    is_greedy: bool,
    defaults: Vec<Vec<Token>>,
    body: Vec<Line>,
}

struct Call {
    arguments: Vec<Vec<Token>>,
    serial_number: u32,
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        Table(FxHashMap::default())
    }
}

impl<T> Table<T> {
    fn get(&self, name: &Token) -> impl Iterator<Item = &Rc<T>> {
        let entries = self.0.get(&name.lower).into_iter().flatten().rev();
        entries.filter(|entry| entry.id.is_none_or(|id| id == name.id)).map(|entry| &entry.item)
    }

    fn has(&self, name: &Token) -> bool {
        self.get(name).next().is_some()
    }

    /// A directive such as `%idefine`, with an `i`, ignores letter case.
    fn insert(&mut self, directive: &Token, name: &Token, item: T) {
        let id = (!directive.lower.starts_with("%i")).then_some(name.id);
        self.0.entry(name.lower.clone()).or_default().push(Entry { id, item: Rc::new(item) });
    }

    fn remove(&mut self, name: &Token) {
        self.0
            .entry(name.lower.clone())
            .or_default()
            .retain(|entry| entry.id.is_some_and(|id| id != name.id));
    }
}

impl Preprocessor {
    pub fn macro_names(&self) -> impl Iterator<Item = &str> {
        self.macros.0.keys().map(|name| &**name)
    }
}

fn arguments_of(tokens: &[Token]) -> Vec<&[Token]> {
    split_at_commas(tokens, &["{"], &["}"])
}

fn unbraced(argument: &[Token]) -> Vec<Token> {
    match argument {
        [open, inside @ .., close] if open.is("{") && close.is("}") => inside.to_vec(),
        _ => argument.to_vec(),
    }
}

impl Nasm<'_> {
    /// What is left of a line for the assembler, if anything.
    pub(super) fn preprocess<'t>(
        &mut self,
        tokens: &'t [Token],
        cursor: &mut Cursor,
    ) -> Result<Option<Cow<'t, [Token]>>, Diagnostic> {
        let first = &tokens[0];
        let conditional = match &*first.lower {
            "%else" => Some((Clause::Else, "")),
            "%endif" => Some((Clause::EndIf, "")),
            word => word
                .strip_prefix("%if")
                .map(|test| (Clause::If, test))
                .or(word.strip_prefix("%elif").map(|test| (Clause::ElseIf, test))),
        };
        if let Some((clause, test)) = conditional {
            cursor.conditions.apply(clause, first, || self.test(test, first, &tokens[1..]))?;
        }
        if conditional.is_some() || cursor.conditions.is_skipping() {
            return Ok(None);
        }
        let tokens = self.with_arguments(tokens)?;
        if let [directive, rest @ ..] = &tokens[..]
            && matches!(*directive.bytes, [b'%', letter, ..] if letter.is_ascii_alphabetic())
        {
            return self.preprocessor_directive(directive, rest, cursor).map(|()| None);
        }
        if tokens.iter().any(|token| self.preprocessor.definitions.has(token)) {
            return Ok(Some(self.expanded(&tokens)?.into()));
        }
        Ok(Some(tokens))
    }

    fn test(
        &mut self,
        test: &str,
        directive: &Token,
        written: &[Token],
    ) -> Result<bool, Diagnostic> {
        let written = self.with_arguments(written)?;
        let (is_negated, test) = test
            .strip_prefix('n')
            .filter(|_| test != "num")
            .map_or((false, test), |test| (true, test));
        let holds = match test {
            "def" => {
                self.preprocessor.definitions.has(self.front.input(directive, &written).all(name)?)
            }
            "macro" => written.first().is_some_and(|name| self.is_macro(name)),
            "" => self.number(directive, &written)? != 0,
            "empty" => self.expanded(&written)?.is_empty(),
            "id" | "num" | "str" => {
                let kind = self
                    .expanded(&written)?
                    .iter()
                    .find(|token| !token.is("-"))
                    .map(|token| token.kind);
                matches!(
                    (test, kind),
                    ("id", Some(Kind::Word))
                        | ("num", Some(Kind::Number))
                        | ("str", Some(Kind::String))
                )
            }
            "idn" | "idni" => {
                let tokens = self.expanded(&written)?;
                let [left, right] = arguments_of(&tokens)[..] else {
                    return Err(Diagnostic::error(
                        directive.span,
                        format!("`{directive}` needs two things to compare"),
                    ));
                };
                if test == "idn" {
                    spelling(left) == spelling(right)
                } else {
                    spelling(left).eq_ignore_ascii_case(&spelling(right))
                }
            }
            _ => return Err(unknown_directive(directive)),
        };
        Ok(holds != is_negated)
    }

    fn number(&mut self, directive: &Token, tokens: &[Token]) -> Result<i64, Diagnostic> {
        let tokens: Vec<Token> =
            self.expanded(tokens)?.iter().map(|token| self.full_name(token)).collect();
        self.front.constant(directive, &tokens)
    }

    fn preprocessor_directive(
        &mut self,
        directive: &Token,
        tokens: &[Token],
        cursor: &mut Cursor,
    ) -> Outcome {
        match &*directive.lower {
            "%define" | "%idefine" | "%xdefine" | "%ixdefine" | "%assign" | "%iassign"
            | "%strlen" => self.define(directive, tokens)?,
            "%undef" => {
                self.preprocessor.definitions.remove(self.front.input(directive, tokens).all(name)?)
            }
            "%macro" | "%imacro" => {
                let nesting = |line: &[Token]| {
                    i32::from(line[0].is_any(&["%macro", "%imacro"]))
                        - i32::from(line[0].is_any(&["%endmacro", "%endm"]))
                };
                let defined = cursor
                    .block(directive, "%endmacro", nesting)
                    .and_then(|body| self.define_macro(directive, tokens, body));
                defined.map_err(|error| self.front.abandon(error))?;
            }
            "%rep" => {
                let nesting = |line: &[Token]| {
                    i32::from(line[0].is("%rep")) - i32::from(line[0].is("%endrep"))
                };
                let body = cursor
                    .block(directive, "%endrep", nesting)
                    .map_err(|error| self.front.abandon(error))?;
                let mut left = self.number(directive, tokens)?;
                while left > 0 && self.expand(body, directive.span)? {
                    left -= 1;
                }
            }
            "%exitrep" | "%exitmacro" => self.front.exit_expansion(directive)?,
            "%rotate" => {
                let places = self.number(directive, tokens)?;
                if let Some(Call { arguments, .. }) = self.preprocessor.calls.last_mut() {
                    let places = places.checked_rem_euclid(arguments.len() as i64).unwrap_or(0);
                    arguments.rotate_left(places as usize);
                }
            }
            "%include" => {
                let (name, span) = file_name(directive, &self.expanded(tokens)?)?;
                self.include(&name, span)?;
            }
            "%error" | "%fatal" => return Err(requested_error(directive, tokens)),
            "%warning" => self.front.report(Diagnostic::warning(
                directive.span,
                String::from_utf8_lossy(&spelling(tokens)),
            )),
            "%endmacro" | "%endrep" => {
                return Err(Diagnostic::error(
                    directive.span,
                    format!("this `{directive}` has nothing to end"),
                ));
            }
            _ => return Err(unknown_directive(directive)),
        }
        Ok(())
    }

    fn define(&mut self, directive: &Token, tokens: &[Token]) -> Outcome {
        let word =
            expect("a name", |input| Input::next_if(input, |token| token.kind == Kind::Word));
        let (name, text): (_, Input) = self.front.input(directive, tokens).all((word, rest))?;
        let mut written = text.tokens;
        let has_parameters = written.first().is_some_and(|next| !next.spaced);
        let parameters = has_parameters.then(|| enclosed(&mut written, "(", ")")).flatten();
        let parameters = parameters
            .map(|list| list.iter().filter(|token| !token.is(",")).map(|token| token.id).collect());
        let text = match &*directive.lower {
            "%define" | "%idefine" => written.to_vec(),
            "%xdefine" | "%ixdefine" => self.expanded(written)?,
            "%strlen" => {
                let tokens = self.expanded(written)?;
                let text = string_bytes(
                    self.front.input(name, &tokens).all(expect("a string", string))?,
                    self.front.dialect,
                );
                self.front.number_tokens(text.len() as i64, name.span)
            }
            _ => {
                let number = self.number(name, written)?;
                self.front.number_tokens(number, name.span)
            }
        };
        self.preprocessor.definitions.remove(name);
        self.preprocessor.definitions.insert(directive, name, Definition { parameters, text });
        Ok(())
    }

    fn expanded(&mut self, tokens: &[Token]) -> Result<Vec<Token>, Diagnostic> {
        let mut output = Vec::new();
        self.expand_into(&mut output, tokens, &mut Vec::new())?;
        while let Some(position) = output.iter().rposition(|token| token.is("%+")) {
            output.remove(position);
            output.get_mut(position).into_iter().for_each(|next| next.spaced = false);
            self.front.paste(&mut output, position)?;
        }
        Ok(output)
    }

    /// `active` are the names being replaced already, which then stand for themselves.
    fn expand_into(
        &mut self,
        output: &mut Vec<Token>,
        mut tokens: &[Token],
        active: &mut Vec<Option<u32>>,
    ) -> Outcome {
        while let Some(token) = tokens.split_off_first() {
            let definition = self
                .preprocessor
                .definitions
                .get(token)
                .next()
                .filter(|_| !active.contains(&Some(token.id)))
                .cloned();
            let takes_arguments =
                definition.as_ref().is_some_and(|definition| definition.parameters.is_some());
            let arguments =
                if takes_arguments { enclosed(&mut tokens, "(", ")") } else { Some(&[][..]) };
            let (Some(definition), Some(arguments)) = (definition, arguments) else {
                output.push(token.clone());
                continue;
            };
            if active.len() == MAX_DEPTH {
                return Err(self.front.runaway(token.span));
            }
            let (parameters, arguments) = (
                definition.parameters.as_deref().unwrap_or(&[]),
                split_at_commas(arguments, &["("], &[")"]),
            );
            if parameters.len() != arguments.len() {
                return Err(wrong_count(token, arguments.len()));
            }
            let mut text = Vec::new();
            active.push(None);
            for part in &definition.text {
                match parameters.iter().position(|&id| id == part.id) {
                    Some(position) => self.expand_into(&mut text, arguments[position], active)?,
                    None => text.push(part.at(token.span)),
                }
            }
            active.pop();
            self.front.charge(1 + weight(&text), token.span)?;
            active.push(Some(token.id));
            self.expand_into(output, &text, active)?;
            active.pop();
        }
        Ok(())
    }

    fn define_macro(&mut self, directive: &Token, tokens: &[Token], body: &[Line]) -> Outcome {
        let count = || {
            (|input| Input::next_if(input, |token| token.kind == Kind::Number))
                .map_opt(|token| token.lower.trim_end_matches('.').parse().ok())
        };
        let most = preceded(keyword("-"), alt((count(), keyword("*").map(|_| usize::MAX))));
        let heading =
            (name, expect("the number of parameters", count()), opt(most), opt(keyword("+")), rest);
        let (name, least, most, plus, defaults): (_, usize, _, _, Input) =
            self.front.input(directive, tokens).all(heading)?;
        let defaults = arguments_of(defaults.tokens).into_iter().map(unbraced).collect();
        let (most, is_greedy, body) = (most.unwrap_or(least), plus.is_some(), body.to_vec());
        self.preprocessor.macros.insert(
            directive,
            name,
            Macro { name: name.clone(), least, most, is_greedy, defaults, body },
        );
        Ok(())
    }

    /// Inside its own body, a macro named after an instruction is that instruction.
    pub(super) fn is_macro(&self, name: &Token) -> bool {
        self.preprocessor.macros.has(name)
            && (name.mnemonic.is_none() || self.preprocessor.calls.is_empty())
    }

    pub(super) fn call_macro(&mut self, call: &Token, tokens: &[Token]) -> Outcome {
        let written = arguments_of(tokens);
        let suits = |definition: &&Rc<Macro>| {
            written.len() >= definition.least
                && (written.len() <= definition.most || definition.is_greedy)
        };
        let Some(definition) = self.preprocessor.macros.get(call).find(suits).cloned() else {
            if call.mnemonic.is_some() {
                return self.statement(None, &[std::slice::from_ref(call), tokens].concat());
            }
            let definitions = self.preprocessor.macros.get(call);
            return Err(definitions.fold(wrong_count(call, written.len()), |error, other| {
                error.note(other.name.span, "it is defined here")
            }));
        };
        let mut arguments: Vec<Vec<Token>> =
            written.iter().take(definition.most).copied().map(unbraced).collect();
        if let (Some(last), true) = (arguments.last_mut(), written.len() > definition.most) {
            let start: usize =
                written[..definition.most - 1].iter().map(|argument| argument.len() + 1).sum();
            *last = tokens[start..].to_vec();
        }
        arguments
            .extend(definition.defaults.iter().skip(written.len() - definition.least).cloned());
        let serial_number = self.front.serial_number();
        self.preprocessor.calls.push(Call { arguments, serial_number });
        let outcome = self.expand(&definition.body, call.span);
        self.preprocessor.calls.pop();
        outcome.map(drop)
    }

    /// Replaces `%1`, `%0` and `%%label`. It is done line by line, because of `%rotate`.
    fn with_arguments<'t>(&mut self, tokens: &'t [Token]) -> Result<Cow<'t, [Token]>, Diagnostic> {
        let Some(call) = self.preprocessor.calls.last() else { return Ok(tokens.into()) };
        let (mut output, mut joins) = (Vec::new(), Vec::new());
        for token in tokens {
            let text = match token.lower.strip_prefix('%').map(str::parse::<usize>) {
                Some(Ok(0)) => self.front.number_tokens(call.arguments.len() as i64, token.span),
                Some(Ok(number)) => call.arguments.get(number - 1).cloned().unwrap_or_default(),
                _ if token.kind == Kind::Word && token.lower.starts_with("%%") => {
                    vec![self.front.lexicon.word(
                        format!("..@{}.{}", call.serial_number, &token.to_string()[2..]),
                        token.span,
                    )]
                }
                _ => {
                    output.push(token.clone());
                    continue;
                }
            };
            self.front.charge(weight(&text), token.span)?;
            joins.extend([output.len(), output.len() + text.len()]);
            splice(&mut output, token, &text);
        }
        joins.dedup();

        for position in joins.into_iter().rev() {
            self.front.paste(&mut output, position)?;
        }
        Ok(output.into())
    }
}

fn wrong_count(call: &Token, count: usize) -> Diagnostic {
    let noun = if count == 1 { "argument" } else { "arguments" };
    Diagnostic::error(call.span, format!("the macro `{call}` does not take {count} {noun}"))
}

fn unknown_directive(directive: &Token) -> Diagnostic {
    Diagnostic::error(directive.span, format!("`{directive}` is not a directive"))
        .suggest(closest(&directive.lower, COMMON_DIRECTIVES))
}
