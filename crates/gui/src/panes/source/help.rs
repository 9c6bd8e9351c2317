//! What a word in the source means, what it holds, and where it is defined.

use asmlab_session::{Diagnostic, Language, TokenKind};
use egui::{RichText, Ui};

use super::language_of;
use crate::command::Request;
use crate::document::{Document, Spot};
use crate::panes::prose;
use crate::panes::value::describe;
use crate::theme::Palette;

#[derive(Default)]
pub struct Help {
    problems: Vec<Diagnostic>,
    /// Set as code.
    heading: Option<String>,
    meanings: Vec<String>,
}

impl Help {
    pub fn show(&self, ui: &mut Ui) {
        let palette = Palette::of(ui);
        ui.set_max_width(ui.spacing().tooltip_width);
        for problem in &self.problems {
            ui.label(prose(ui, &problem.message, palette.severity(problem.severity)));
            problem.help.iter().for_each(|help| _ = ui.label(prose(ui, help, palette.text)));
        }
        self.heading
            .iter()
            .for_each(|text| _ = ui.label(RichText::new(text).monospace().color(palette.accent)));
        self.meanings.iter().for_each(|text| _ = ui.label(text));
    }
}

pub fn about(document: &Document, offset: usize) -> Option<Help> {
    let (text, language) = (&document.file()?.text, language_of(document)?);
    let number = text.line_at(offset);
    let (line, within) = (text.line(number), offset - text.line_range(number).start);
    let mut help = Help::default();
    for problem in document.problems() {
        if problem.spot().is_some_and(|at| {
            at.line == number && document.index_of(&at.path) == Some(document.active)
        }) {
            help.problems.push(problem.diagnostic.clone());
        }
    }
    let is_code = |kind| !matches!(kind, TokenKind::Comment | TokenKind::Text);
    let tokens = language.tokens(&line[..line.floor_char_boundary(super::line::LONGEST_LINE)]);
    if let Some(token) =
        tokens.into_iter().find(|own| own.range.contains(&within) && is_code(own.kind))
    {
        let word = &line[token.range];
        let service = language.service(line, (1..number).rev().map(|earlier| text.line(earlier)));
        help.heading = heading(document, language, word, token.kind);
        help.meanings
            .extend(service.or(language.term(word).map(|term| term.meaning)).map(str::to_owned));
    }
    (help.heading.is_some() || !help.problems.is_empty()).then_some(help)
}

/// How an instruction is written, or what something else holds.
fn heading(
    document: &Document,
    language: &Language,
    word: &str,
    kind: TokenKind,
) -> Option<String> {
    let session = document.run.as_ref().filter(|_| document.is_current()).map(|run| &run.session);
    let value = || session?.value_of(word).ok().map(|it| describe(word, it.unsigned(), it.bits));
    match kind {
        TokenKind::Instruction | TokenKind::Directive => {
            Some(format!("{word} {}", language.term(word)?.operands))
        }
        TokenKind::Register => value().or(Some(word.to_owned())),
        TokenKind::Number => value(),
        _ => {
            let (session, symbol) = (session?, session?.program().symbol(word).ok()?);
            let digits = session.description().address_digits;
            let place =
                symbol.address.map(|address| format!("{word} is at address {address:0digits$X}"));
            let holds =
                value().filter(|_| symbol.address.is_none() || symbol.element_size.is_some());
            Some(Vec::from_iter(holds.into_iter().chain(place)).join("\n"))
        }
    }
}

pub fn go_to_definition(document: &Document, offset: usize) -> Request {
    let word = document.file().map_or("", |file| &file.text.as_str()[file.text.word_at(offset)]);
    match built_definition(document, word).or_else(|| written_definition(document, word)) {
        Some(spot) => Request::Reveal(spot),
        None if word.is_empty() => Request::Complain("Put the cursor on a label first.".into()),
        None => Request::Complain(format!("No line defines `{word}`.")),
    }
}

fn built_definition(document: &Document, word: &str) -> Option<Spot> {
    let program = document.build.program.as_ref().filter(|_| !document.is_building())?;
    Some(Spot::new(program.sources(), program.symbol(word).ok()?.defined_at?))
}

/// For a program that does not build, and names that only the assembler knows, such as macros.
fn written_definition(document: &Document, word: &str) -> Option<Spot> {
    let language = document.language?;
    let defines = |line: &str| {
        let first = language.tokens(line).into_iter().next();
        first.is_some_and(|own| {
            own.kind == TokenKind::Label && line[own.range].eq_ignore_ascii_case(word)
        })
    };
    document.file().into_iter().chain(&document.files).find_map(|file| {
        let line = (1..=file.text.line_count()).find(|&number| defines(file.text.line(number)))?;
        Some(Spot { path: file.path.clone(), line })
    })
}
