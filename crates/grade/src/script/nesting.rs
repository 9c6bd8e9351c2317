//! Refuses a script that is too long or too deep for Starlark to parse safely.

use asmlab_session::{Mistake, TextFile};
use starlark::codemap::CodeMap;
use starlark_syntax::lexer::{Lexer, Token};

use super::interpreter::DIALECT;

/// The parser recurses on operators, and several times on each bracket.
const DEEPEST_EXPRESSION: usize = 250;
const DEPTH_OF_BRACKET: usize = 10;
/// It also recurses on each block, and on each `elif`.
const DEEPEST_BLOCK: usize = 250;
/// Each takes a few hundred bytes to parse and compile.
const MOST_TOKENS: usize = 500_000;

pub(super) type Placed = (usize, Token, usize);

pub(super) fn check_length(file: &TextFile) -> Result<(), Mistake> {
    if file.text().len() <= MOST_TOKENS {
        return Ok(());
    }
    let text = file.text().replace('\t', " ");
    let mut tokens = Lexer::new(&text, &DIALECT, CodeMap::new(String::new(), text.clone()));
    let Some(excess) = tokens.nth(MOST_TOKENS) else { return Ok(()) };
    let at = excess.map_or(0..0, |(start, _, end)| start..end);
    let limit = format!("it may have at most {MOST_TOKENS} words, numbers, strings and marks");
    Err(file.mistake(at, "this script is too long").help(limit))
}

/// Refuses blocks that would overflow the stack.
pub(super) fn check_blocks(file: &TextFile, tokens: &[Placed]) -> Result<(), Mistake> {
    let (mut depth, mut at_indents, mut starts_line) = (0, Vec::new(), true);
    for (start, token, end) in tokens {
        match token {
            Token::Indent => {
                at_indents.push(depth);
                depth += 1;
            }
            Token::Dedent => depth = at_indents.pop().unwrap_or(0),
            Token::Elif => depth += 1,
            Token::Else | Token::Newline | Token::Comment(_) => {}
            _ if starts_line => depth = at_indents.last().map_or(0, |outside| outside + 1),
            _ => {}
        }
        starts_line = matches!(token, Token::Newline | Token::Indent | Token::Dedent);
        if depth > DEEPEST_BLOCK {
            let mistake = file.mistake(*start..*end, "this is inside too many blocks or `elif`s");
            return Err(mistake.help("use a dictionary or a function"));
        }
    }
    Ok(())
}

/// Refuses an expression that would overflow the stack.
pub(super) fn check_depth(file: &TextFile, tokens: &[Placed]) -> Result<(), Mistake> {
    let (mut depth, mut at_brackets) = (0, Vec::new());
    for (start, token, end) in tokens {
        depth = match token {
            Token::OpeningRound | Token::OpeningSquare | Token::OpeningCurly => {
                at_brackets.push(depth);
                depth + DEPTH_OF_BRACKET
            }
            Token::ClosingRound | Token::ClosingSquare | Token::ClosingCurly => {
                at_brackets.pop().unwrap_or(0) + 1
            }
            Token::Comma | Token::Newline | Token::Dedent => {
                at_brackets.last().map_or(0, |outside| outside + DEPTH_OF_BRACKET)
            }
            Token::Comment(_) => depth,
            _ => depth + 1,
        };
        if depth > DEEPEST_EXPRESSION {
            let mistake = file.mistake(*start..*end, "this expression is too long or too deep");
            return Err(mistake.help("work it out in several steps"));
        }
    }
    Ok(())
}
