//! Diagnostics as text, in rustc's look.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Diagnostic, Severity, Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    None,
    Ansi,
}

/// The text has no line feed at its end.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, colour: Colour) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message));
    let primary =
        diagnostic.span.map(|span| (span, AnnotationKind::Primary, diagnostic.label.as_deref()));
    let notes =
        diagnostic.notes.iter().map(|note| (note.span, AnnotationKind::Context, Some(&*note.text)));
    let marks: Vec<Mark> = primary.into_iter().chain(notes).collect();
    for same_line in marks.chunk_by(|a, b| sources.location(a.0) == sources.location(b.0)) {
        group = group.element(snippet(sources, same_line));
    }
    let group = group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)));
    let renderer = if colour == Colour::Ansi { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group])
}

type Mark<'a> = (Span, AnnotationKind, Option<&'a str>);

/// The line on which all the marks start, with each underlined.
fn snippet<'a>(sources: &'a Sources, marks: &[Mark<'a>]) -> Snippet<'a, Annotation<'a>> {
    let location = sources.location(marks[0].0);
    let file = sources.file(location.file);
    let (line, text) = (file.line_span(location.line), file.line_text(location.line));
    // Bytes that are not UTF-8 change length when shown.
    let shown_offset = |offset: u32| {
        let before = sources.text(Span { end: offset.clamp(line.start, line.end), ..line });
        text.floor_char_boundary(before.len())
    };
    let underline = |&(span, kind, label): &Mark<'a>| {
        kind.span(shown_offset(span.start)..shown_offset(span.end.max(span.start))).label(label)
    };
    let underlines: Vec<Annotation> = marks.iter().map(underline).collect();
    Snippet::source(text)
        .path(file.path.to_string_lossy())
        .line_start(location.line as usize)
        .annotations(underlines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_underline_lands_after_bytes_that_are_not_utf8() {
        let mut sources = Sources::default();
        let file = sources.add("a.asm", b"first\r\ndb '\xc9', cuont\r\n");
        let error = Diagnostic::error(Span::new(file, 15..20), "unknown").suggest(Some("count"));
        let expected = "error: unknown\n --> a.asm:2:9\n  |\n2 | db '\u{fffd}', cuont\n  |         ^^^^^\n  |\n  = help: did you mean `count`?";
        assert_eq!(render(&error, &sources, Colour::None), expected);
    }

    #[test]
    fn a_note_on_the_same_line_does_not_repeat_it() {
        let mut sources = Sources::default();
        let file = sources.add("a.asm", b"mov al, bx");
        let error = Diagnostic::error(Span::new(file, 8..10), "sizes differ")
            .note(Span::new(file, 4..6), "a byte");
        let text = render(&error, &sources, Colour::None);
        assert_eq!(text.matches("mov al, bx").count(), 1);
        assert!(text.contains("a byte"));
    }
}
