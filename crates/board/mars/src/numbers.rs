//! Numbers as text: as Java writes and reads them for MARS, and as C does for SPIM.

use std::fmt::{Display, LowerExp};
use std::str::FromStr;

use asmlab_cpu_mips::Simulator;

pub fn show_single(value: f32, simulator: Simulator) -> String {
    match simulator {
        Simulator::Mars => as_java(value),
        Simulator::Spim => format!("{value:.8}").to_lowercase(),
    }
}

pub fn show_double(value: f64, simulator: Simulator) -> String {
    match simulator {
        Simulator::Mars => as_java(value),
        Simulator::Spim => as_c_general(value),
    }
}

/// The fewest digits that tell the value from its neighbours, with at least one after the point.
fn as_java(value: impl Display + LowerExp) -> String {
    let with_point =
        |digits: &str| format!("{digits}{}", if digits.contains('.') { "" } else { ".0" });
    let scientific = format!("{value:e}");
    match split_exponent(&scientific) {
        None => scientific.replace("inf", "Infinity"),
        Some((_, -3..7)) => with_point(&value.to_string()),
        Some((digits, exponent)) if digits.contains('.') => format!("{digits}E{exponent}"),
        // The second digit is not always 0: the smallest float is 1.4E-45.
        Some(_) => format!("{value:.1e}").replace('e', "E"),
    }
}

/// C's `%.18g`.
fn as_c_general(value: f64) -> String {
    fn trimmed(digits: &str) -> &str {
        if digits.contains('.') {
            digits.trim_end_matches('0').trim_end_matches('.')
        } else {
            digits
        }
    }
    let scientific = format!("{value:.17e}");
    match split_exponent(&scientific) {
        None => scientific.to_lowercase(),
        Some((_, exponent @ -4..18)) => {
            trimmed(&format!("{value:.*}", (17 - exponent) as usize)).to_owned()
        }
        Some((digits, exponent)) => format!("{}e{exponent:+03}", trimmed(digits)),
    }
}

/// `None` for infinity and NaN.
fn split_exponent(scientific: &str) -> Option<(&str, i32)> {
    let (digits, exponent) = scientific.split_once('e')?;
    Some((digits, exponent.parse().ok()?))
}

/// MARS wants the whole line to be a number. SPIM takes what it starts with, or else zero.
pub(crate) fn read_integer(line: &str, simulator: Simulator) -> Option<i32> {
    match simulator {
        Simulator::Mars => line.parse().ok(),
        Simulator::Spim => Some(leading::<i64>(line) as i32),
    }
}

pub(crate) fn read_real<T: FromStr + Default>(line: &str, simulator: Simulator) -> Option<T> {
    if simulator == Simulator::Spim {
        return Some(leading(line));
    }
    let unsigned = line.trim_start_matches(['+', '-']);
    if unsigned.starts_with(char::is_alphabetic) && !matches!(unsigned, "Infinity" | "NaN") {
        return None;
    }
    line.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(line).parse().ok()
}

fn leading<T: FromStr + Default>(line: &str) -> T {
    const LONGEST: usize = 400;
    (1..=line.len().min(LONGEST))
        .rev()
        .find_map(|end| line.get(..end)?.parse().ok())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use Simulator::{Mars, Spim};

    #[test]
    fn reals_print_as_each_simulator_prints_them() {
        let singles = [
            (1.0, "1.0", "1.00000000"),
            (-0.0, "-0.0", "-0.00000000"),
            (0.001, "0.001", "0.00100000"),
            (0.0001, "1.0E-4", "0.00010000"),
            (9_999_999.0, "9999999.0", "9999999.00000000"),
            (1e7, "1.0E7", "10000000.00000000"),
            (1e-45, "1.4E-45", "0.00000000"),
            (f32::NEG_INFINITY, "-Infinity", "-inf"),
            (f32::NAN, "NaN", "nan"),
        ];
        for (value, mars, spim) in singles {
            assert_eq!([Mars, Spim].map(|simulator| show_single(value, simulator)), [mars, spim]);
        }
        let doubles = [
            (100.0, "100.0", "100"),
            (0.1, "0.1", "0.100000000000000006"),
            (2e23, "2.0E23", "1.99999999999999983e+23"),
            (0.00001525878906250, "1.52587890625E-5", "1.52587890625e-05"),
        ];
        for (value, mars, spim) in doubles {
            assert_eq!([Mars, Spim].map(|simulator| show_double(value, simulator)), [mars, spim]);
        }
    }

    #[test]
    fn mars_reads_strictly_and_spim_loosely() {
        assert_eq!(read_integer("+12", Mars), Some(12));
        assert_eq!(read_integer("3 4", Mars), None);
        assert_eq!(read_integer("2147483648", Mars), None);
        assert_eq!(read_integer("-3 4", Spim), Some(-3));
        assert_eq!(read_integer("x", Spim), Some(0));
        assert_eq!(read_real("2.5f", Mars), Some(2.5));
        assert_eq!(read_real("-Infinity", Mars), Some(f32::NEG_INFINITY));
        assert_eq!(read_real::<f32>("nan", Mars), None);
        assert_eq!(read_real("1e2 kg", Spim), Some(100.0));
    }
}
