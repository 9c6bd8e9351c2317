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
    if let Some(span) = diagnostic.span {
        let label = diagnostic.label.as_deref();
        group = group.element(snippet(sources, span, AnnotationKind::Primary, label));
    }
    for note in &diagnostic.notes {
        group =
            group.element(snippet(sources, note.span, AnnotationKind::Context, Some(&note.text)));
    }
    let group = group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)));
    let renderer = if colour == Colour::Ansi { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group])
}

/// The first line of a span, underlined.
fn snippet<'a>(
    sources: &'a Sources,
    span: Span,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Snippet<'a, Annotation<'a>> {
    let file = sources.file(span.file);
    let number = sources.location(span).line;
    let line = file.line_span(number);
    let text = file.line_text(number);
    // Bytes that are not UTF-8 change length when shown.
    let shown_offset = |offset: u32| {
        let before = sources.text(Span { end: offset.clamp(line.start, line.end), ..line });
        text.floor_char_boundary(before.len())
    };
    let underline = shown_offset(span.start)..shown_offset(span.end.max(span.start));
    Snippet::source(text)
        .path(file.path.to_string_lossy())
        .line_start(number as usize)
        .annotation(kind.span(underline).label(label))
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
}
