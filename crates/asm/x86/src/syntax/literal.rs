//! The values of numbers and strings.

use std::num::IntErrorKind;

use asmlab_asm_core::Diagnostic;
use nom::branch::alt;
use nom::bytes::complete::take_while_m_n;
use nom::character::complete::char;
use nom::multi::many0;
use nom::number::complete::u8 as byte;
use nom::sequence::preceded;
use nom::{AsChar, IResult, Parser};

use super::token::Token;
use crate::dialect::Dialect;

pub fn integer(token: &Token, default_radix: u8) -> Result<i64, Diagnostic> {
    let text = &*token.lower;
    let (head, suffix) = text.split_at(text.len() - 1);
    let (digits, radix) = match (text.get(..2), suffix) {
        (Some("0x"), _) => (&text[2..], 16),
        _ if text.starts_with('$') => (&text[1..], 16),
        (_, "h") => (head, 16),
        (Some("0h"), _) if text.len() > 2 => (&text[2..], 16),
        (_, "b") if default_radix <= 11 => (head, 2),
        (_, "d") if default_radix <= 13 => (head, 10),
        (_, "y") => (head, 2),
        (_, "o" | "q") => (head, 8),
        (_, "t") => (head, 10),
        (Some("0b"), _) if default_radix <= 11 => (&text[2..], 2),
        (Some("0y"), _) => (&text[2..], 2),
        (Some("0o" | "0q"), _) => (&text[2..], 8),
        _ => (text, default_radix.into()),
    };
    let parsed = match digits.contains('_') {
        true => u64::from_str_radix(&digits.replace('_', ""), radix),
        false => u64::from_str_radix(digits, radix),
    };
    parsed.map(|number| number as i64).map_err(|cause| {
        if *cause.kind() == IntErrorKind::PosOverflow {
            return Diagnostic::error(token.span, "this number is too large");
        }
        let error = Diagnostic::error(token.span, format!("`{token}` is not a number"));
        if text.contains('.') {
            error.help("a number with a point can only be stored, with `dd`, `dq` or `dt`")
        } else if text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            error.help(format!("a hexadecimal number ends with `h`: `{token}h`"))
        } else {
            error
                .help("numbers look like `26`, `1Ah` or `11010b`; a name cannot start with a digit")
        }
    })
}

pub fn string_bytes(token: &Token, dialect: Dialect) -> Vec<u8> {
    let (quote, inside) = (token.bytes[0], &token.bytes[1..token.bytes.len() - 1]);
    if quote == b'`' {
        return unescape(inside).map_or_else(|_| inside.to_vec(), |(_, bytes)| bytes);
    }
    let mut bytes = inside.to_vec();
    if dialect != Dialect::Nasm {
        let mut is_second = true;
        bytes.retain(|&byte| {
            is_second ^= byte == quote;
            byte != quote || is_second
        });
    }
    bytes
}

/// The C-like escapes of NASM's backquoted strings.
fn unescape(input: &[u8]) -> IResult<&[u8], Vec<u8>, ()> {
    let digits = |most, radix| {
        take_while_m_n(1, most, move |byte: u8| byte.as_char().is_digit(radix))
            .map_opt(move |digits| u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok())
    };
    let letter = byte.map(|letter| match char::from(letter) {
        'a' => 7,
        'b' => 8,
        't' => 9,
        'n' => 10,
        'v' => 11,
        'f' => 12,
        'r' => 13,
        'e' => 27,
        _ => letter,
    });
    let escape = alt((preceded(char('x'), digits(2, 16)), digits(3, 8), letter));
    many0(alt((preceded(char('\\'), escape), byte))).parse(input)
}

/// A string used as a number. MASM puts its last character in the low byte, and NASM its first.
pub fn character_constant(token: &Token, dialect: Dialect) -> Result<i64, Diagnostic> {
    let mut bytes = string_bytes(token, dialect);
    if bytes.len() > 8 {
        return Err(Diagnostic::error(token.span, "this string is too long to use as a number")
            .help("store it with `db`, and use its address"));
    }
    if dialect == Dialect::Nasm {
        bytes.reverse();
    }
    Ok(bytes.iter().fold(0, |number, &byte| number << 8 | i64::from(byte)))
}
