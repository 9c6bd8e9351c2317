//! Instructions, and the lists that follow `db` and its kin.

use asmlab_asm_core::Diagnostic;
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{eof, opt, peek, value};
use nom::multi::separated_list1;
use nom::sequence::{delimited, preceded, terminated};

use super::expression::expression;
use super::input::{Input, Parsed, comma_list, expect, keyword, string, unexpected};
use super::literal::string_bytes;
use super::token::{Kind, Token, span_of};
use crate::encode::{Mnemonic, segment_prefix};
use crate::statement::{Instruction, Item};

/// `rep` and its kin, or a segment register that stands before an instruction.
pub fn is_prefix(token: &Token) -> bool {
    prefix_byte(token).is_some()
}

fn prefix_byte(token: &Token) -> Option<u8> {
    match token.mnemonic {
        Some(Mnemonic::Prefix(byte)) => Some(byte),
        _ => segment_prefix(token.register?),
    }
}

pub fn instruction(mut input: Input<'_>) -> Parsed<'_, Instruction> {
    let span = span_of(input.tokens).unwrap_or(input.previous);
    let mut prefixes = Vec::new();
    let (rest, name, mnemonic) = loop {
        let Some(token) = input.peek() else {
            return input.refuse(unexpected(input, "an instruction"));
        };
        let rest = input.skip(1);
        match (prefix_byte(token), token.mnemonic) {
            (Some(byte), _) => {
                (input, _) = opt(keyword(":")).parse(rest)?;
                if input.tokens.is_empty() {
                    break (input, token, Mnemonic::Prefix(byte));
                }
                prefixes.push(byte);
            }
            (None, Some(mnemonic)) => break (rest, token, mnemonic),
            (None, None) => return input.refuse(unexpected(input, "an instruction")),
        }
    };
    let (rest, operands) = match rest.tokens {
        [] => (rest, Vec::new()),
        _ => separated_list1(keyword(","), expression).parse(rest)?,
    };
    Ok((rest, Instruction { prefixes, name: name.clone(), mnemonic, operands, span }))
}

pub fn data_items(input: Input<'_>) -> Parsed<'_, Vec<Item>> {
    comma_list(item).parse(input)
}

fn item(input: Input<'_>) -> Parsed<'_, Item> {
    let text = terminated(string, peek(end_of_item))
        .map(|token| Item::Text(string_bytes(token, input.dialect), token.span));
    let unset = keyword("?").map(|_| Item::Unset);
    let (rest, item) =
        input.deeper(|input| alt((text, unset, real, fields, repeated)).parse(input))?;
    Ok((Input { complexity: input.complexity, ..rest }, item))
}

fn end_of_item(input: Input<'_>) -> Parsed<'_, ()> {
    let closer = |input| Input::next_if(input, |token| token.is_any(&[",", ")", ">", "}"]));
    alt((value((), eof), value((), closer))).parse(input)
}

fn real(input: Input<'_>) -> Parsed<'_, Item> {
    let has_point = |token: &Token| token.kind == Kind::Number && token.lower.contains('.');
    let sign = opt(alt((value(-1.0, keyword("-")), value(1.0, keyword("+")))));
    let (rest, (sign, token)) = (sign, |input| Input::next_if(input, has_point)).parse(input)?;
    match token.lower.parse::<f64>() {
        Ok(number) => Ok((rest, Item::Real(sign.unwrap_or(1.0) * number, token.span))),
        Err(_) => rest.refuse(Diagnostic::error(token.span, format!("`{token}` is not a number"))),
    }
}

/// A structure's values, as in `<1, , "ab">`.
fn fields(input: Input<'_>) -> Parsed<'_, Item> {
    let list = || {
        let field = alt((peek(end_of_item).map(|()| None), item.map(Some)));
        separated_list1(keyword(","), field)
    };
    let angled = delimited(keyword("<"), list(), expect("`>`", keyword(">")));
    let braced = delimited(keyword("{"), list(), expect("`}`", keyword("}")));
    let (rest, fields) = alt((angled, braced)).parse(input)?;
    Ok((rest, Item::Fields(fields, input.tokens[0].span.to(rest.previous))))
}

/// A value, or the count before `dup`.
fn repeated(input: Input<'_>) -> Parsed<'_, Item> {
    if let Some(dup) = input.peek().filter(|token| token.is("dup")) {
        let error = Diagnostic::error(dup.span, "`dup` needs a count before it");
        return input.refuse(error.help("ten zeros are `10 dup(0)`"));
    }
    let list = delimited(keyword("("), data_items, expect("`)`", keyword(")")));
    let body = alt((list, item.map(|item| vec![item])));
    (expression, opt(preceded(keyword("dup"), body)))
        .map(|(value, body)| match body {
            Some(items) => Item::Repeat(value, items),
            None => Item::Value(value),
        })
        .parse(input)
}
