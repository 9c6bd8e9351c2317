//! Which code page a text that is not Unicode was saved in.

use std::collections::BTreeSet;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, Encoding, GBK, IBM866, SHIFT_JIS, WINDOWS_1252};

/// With fewer different characters, the detector takes Chinese for Korean and other things.
const ENOUGH_CHARACTERS: usize = 12;

pub(crate) struct Guess {
    /// It gives the same bytes back.
    pub encoding: &'static Encoding,
    /// The text could as well be Korean as Chinese.
    pub is_doubtful: bool,
}

pub(crate) fn guess(bytes: &[u8]) -> Guess {
    let keeps_bytes = |encoding: &'static Encoding| {
        encoding.encode(&encoding.decode_without_bom_handling(bytes).0).0 == bytes
    };
    if let Some(characters) = few_chinese_characters(bytes).filter(|_| keeps_bytes(GBK)) {
        let is_korean_too =
            |pair: &[u8; 2]| matches!(pair, [0xa1 | 0xa3 | 0xb0..=0xc8, 0xa1..=0xfe]);
        return Guess { encoding: GBK, is_doubtful: characters.iter().all(is_korean_too) };
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let detected = detector.guess(None, Utf8Detection::Deny);
    // An accent and the letter after it, or the `öß` of `Größe`, can pass for a Chinese character.
    let has_runs = bytes.windows(3).any(|run| run.iter().all(|byte| !byte.is_ascii()));
    let is_likely = (detected.is_single_byte() || has_runs) && keeps_bytes(detected);
    Guess { encoding: if is_likely { detected } else { WINDOWS_1252 }, is_doubtful: false }
}

/// Windows names the files in a zip in its country's DOS code page. `None` for a Western one.
pub(crate) fn guess_for_zip(names: &[u8]) -> Option<&'static Encoding> {
    let guess = guess(names).encoding;
    if !guess.is_single_byte() || guess == IBM866 {
        return Some(guess);
    }
    // A word or two is too little for the detector, and their second bytes can look like `\`.
    let is_kana_or_han =
        |letter: &char| matches!(letter, '\u{3041}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}');
    [SHIFT_JIS, BIG5].into_iter().find(|encoding| {
        let letters: Vec<char> = encoding.decode_without_bom_handling(names).0.chars().collect();
        letters.iter().all(|letter| letter.is_ascii() || is_kana_or_han(letter))
            && letters.windows(2).any(|pair| pair.iter().all(is_kana_or_han))
    })
}

/// Its different pairs of bytes, if they are few, and most are GBK's everyday characters.
fn few_chinese_characters(bytes: &[u8]) -> Option<BTreeSet<[u8; 2]>> {
    let (mut characters, mut bytes) = (BTreeSet::new(), bytes.iter().copied());
    while let Some(first) = bytes.find(|byte| !byte.is_ascii()) {
        characters.insert([first, bytes.next().filter(|second| !second.is_ascii())?]);
        if characters.len() == ENOUGH_CHARACTERS {
            return None;
        }
    }
    let is_everyday = |pair: &&[u8; 2]| matches!(pair, [0xa1 | 0xa3 | 0xb0..=0xd7, 0xa1..=0xfe]);
    (2 * characters.iter().filter(is_everyday).count() > characters.len()).then_some(characters)
}
