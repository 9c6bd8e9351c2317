//! What a word can be besides a label.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// One too large for this type is its largest value, which fits nowhere either.
    pub value: i64,
    pub radix: u32,
}

impl Number {
    /// `#10`, `10`, `xA`, `0xA`, `b1010` or `0b1010`, with a sign before or after the prefix.
    pub fn parse(word: &str) -> Option<Number> {
        let (before, word) = sign(word);
        let (radix, word) = match word.as_bytes() {
            [b'x' | b'X', ..] => (16, &word[1..]),
            [b'0', b'x' | b'X', ..] => (16, &word[2..]),
            [b'b' | b'B', ..] => (2, &word[1..]),
            [b'0', b'b' | b'B', ..] => (2, &word[2..]),
            _ => (10, word.strip_prefix('#').unwrap_or(word)),
        };
        let (after, digits) = sign(word);
        let size = digits.chars().try_fold(0_i64, |total, digit| {
            Some(total.saturating_mul(radix.into()).saturating_add(digit.to_digit(radix)?.into()))
        })?;
        match (before, after) {
            _ if digits.is_empty() => None,
            (Some(_), Some(_)) => None,
            (Some('-'), _) | (_, Some('-')) => Some(Number { value: -size, radix }),
            _ => Some(Number { value: size, radix }),
        }
    }

    /// The value, with xFFFF taken as the -1 that it is in a register.
    pub fn signed(self) -> i64 {
        let is_negative_word = self.radix != 10 && (0x8000..=0xFFFF).contains(&self.value);
        if is_negative_word { self.value - 0x1_0000 } else { self.value }
    }
}

fn sign(word: &str) -> (Option<char>, &str) {
    word.strip_prefix(['+', '-']).map_or((None, word), |rest| (word.chars().next(), rest))
}

pub fn register(word: &str) -> Option<u16> {
    match word.as_bytes() {
        [b'R' | b'r', digit @ b'0'..=b'7'] => Some(u16::from(digit - b'0')),
        _ => None,
    }
}

/// Labels such as `B1` and `XA` are allowed, though they read as numbers too.
pub fn can_be_label(word: &str) -> bool {
    let starts_well = word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        || word.starts_with(|first: char| first.is_ascii_digit()) && Number::parse(word).is_none();
    starts_well && !word.contains(['#', '+']) && register(word).is_none()
}
