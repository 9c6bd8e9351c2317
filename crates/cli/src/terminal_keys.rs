//! Keys as a terminal sends them. One that types no character comes as an escape sequence.

use asmlab_session::{Key, Stroke};

/// A terminal sends each sequence whole, so an escape at the end is the key itself.
pub fn strokes(mut bytes: &[u8]) -> Vec<Stroke> {
    let mut strokes = Vec::new();
    while let [first, rest @ ..] = bytes {
        match sequence(bytes) {
            Some((key, after)) => {
                strokes.extend(key.map(Stroke::Press));
                bytes = after;
            }
            None => {
                strokes.push(Stroke::Text(*first));
                bytes = rest;
            }
        }
    }
    strokes
}

/// The key, if it is one that we know, and the bytes after it.
fn sequence(bytes: &[u8]) -> Option<(Option<Key>, &[u8])> {
    let [0x1b, b'[' | b'O', body @ ..] = bytes else { return None };
    let end = body.iter().position(|byte| !matches!(byte, b'0'..=b'9' | b';'))?;
    let number = str::from_utf8(&body[..end]).ok()?.split(';').next()?.parse::<u8>().ok();
    let key = match (body[end], number) {
        (b'A', _) => Some(Key::Up),
        (b'B', _) => Some(Key::Down),
        (b'C', _) => Some(Key::Right),
        (b'D', _) => Some(Key::Left),
        (b'H', _) | (b'~', Some(1 | 7)) => Some(Key::Home),
        (b'F', _) | (b'~', Some(4 | 8)) => Some(Key::End),
        (letter @ b'P'..=b'S', _) => Some(Key::Function(letter - b'P' + 1)),
        (b'~', Some(2)) => Some(Key::Insert),
        (b'~', Some(3)) => Some(Key::Delete),
        (b'~', Some(5)) => Some(Key::PageUp),
        (b'~', Some(6)) => Some(Key::PageDown),
        (b'~', Some(number @ 11..=15)) => Some(Key::Function(number - 10)),
        (b'~', Some(number @ 17..=21)) => Some(Key::Function(number - 11)),
        (b'~', Some(number @ 23..=24)) => Some(Key::Function(number - 12)),
        _ => None,
    };
    Some((key, &body[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_become_keys_and_a_lone_escape_stays() {
        let keys = [Key::Up, Key::Function(1), Key::Function(12), Key::Left].map(Stroke::Press);
        let expected = [&keys[..], &[Stroke::Text(b'a'), Stroke::Text(0x1b)]].concat();
        assert_eq!(strokes(b"\x1b[A\x1bOP\x1b[24~\x1b[1;5Da\x1b"), expected);
    }
}
