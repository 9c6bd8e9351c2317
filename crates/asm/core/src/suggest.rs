/// Comparing two words takes the product of their lengths.
const LONGEST_WORD: usize = 64;

/// The candidate that `word` is most likely a slip for, if any is near enough.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > LONGEST_WORD {
        return None;
    }
    let lower = word.to_ascii_lowercase();
    let allowed = (word.len() / 3).clamp(1, 3);
    let ranked = candidates
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| {
            let other = candidate.to_ascii_lowercase();
            let shared_start = lower.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
            (strsim::osa_distance(&lower, &other), std::cmp::Reverse(shared_start), candidate)
        });
    let (distance, _, best) = ranked.min()?;
    (distance <= allowed && distance < word.len()).then_some(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_near_misses() {
        let names = ["count", "Loop", "n"];
        assert_eq!(closest("cuont", names), Some("count"));
        assert_eq!(closest("loop", names), Some("Loop"));
        assert_eq!(closest("total", names), None);
        assert_eq!(closest("x", names), None);
    }
}
