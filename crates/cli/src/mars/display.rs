//! The registers and memory that are printed after a run.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use asmlab_board_mars::{show_double, show_single};
use asmlab_cpu_mips::Simulator::Mars;
use asmlab_cpu_mips::registers::NAMES;
use asmlab_session::{Session, Width};

const WORDS_PER_LINE: usize = 4;

#[derive(Clone, Copy, Default)]
pub enum Radix {
    #[default]
    Hexadecimal,
    Decimal,
    Ascii,
}

#[derive(Default)]
pub struct Shown {
    pub radix: Radix,
    pub is_brief: bool,
    /// With no `$`.
    registers: Vec<String>,
    pub memory: Vec<RangeInclusive<u32>>,
}

impl Shown {
    /// False if `word` names no register.
    pub fn add_register(&mut self, word: &str) -> bool {
        let name = word.strip_prefix('$').unwrap_or(word);
        let digits = name.strip_prefix('f').unwrap_or(name);
        let is_register =
            NAMES.contains(&name) || (0..32).any(|number| digits == number.to_string());
        self.registers.extend(is_register.then(|| name.to_owned()));
        is_register
    }

    pub fn write(&self, session: &Session, out: &mut dyn Write) -> io::Result<()> {
        let (out, map) = (&mut io::BufWriter::new(out), super::memory_map(session));
        let heading = |text: String| if self.is_brief { String::new() } else { text };
        for name in &self.registers {
            writeln!(out, "{}{}", heading(format!("${name}\t")), self.register(session, name))?;
        }
        for range in &self.memory {
            for start in range.clone().step_by(4 * WORDS_PER_LINE) {
                write!(out, "{}", heading(format!("Mem[{start:#010x}]\t")))?;
                for address in (start..=*range.end()).step_by(4).take(WORDS_PER_LINE) {
                    // MARS has these segments whether or not a program uses them.
                    let segments = [&map.text, &map.kernel_text, &map.kernel_data];
                    let is_unused = map.devices.contains(&address)
                        || segments.iter().any(|segment| segment.contains(&address));
                    match session.peek(Width::W32, address).or(is_unused.then_some(0)) {
                        Some(word) => write!(out, "{}\t", self.radix.show(word))?,
                        None => write!(out, "Invalid address: {}\t", address as i32)?,
                    }
                }
                writeln!(out)?;
            }
        }
        out.flush()
    }

    /// An even floating-point register is shown again as a double.
    fn register(&self, session: &Session, name: &str) -> String {
        let low = super::register(session, name);
        let Some(number) = name.strip_prefix('f').and_then(|digits| digits.parse::<u8>().ok())
        else {
            return self.radix.show(low);
        };
        let single = match self.radix {
            Radix::Decimal => show_single(f32::from_bits(low), Mars),
            radix => radix.show(low),
        };
        if number % 2 == 1 {
            return single;
        }
        let high = super::register(session, &format!("f{}", number + 1));
        let double = match self.radix {
            Radix::Hexadecimal => format!("{high:#010x}{low:08x}"),
            Radix::Decimal => {
                show_double(f64::from_bits(u64::from(high) << 32 | u64::from(low)), Mars)
            }
            Radix::Ascii => Radix::Ascii.show(high) + &Radix::Ascii.show(low),
        };
        format!("{single}\t{double}")
    }
}

impl Radix {
    pub fn show(self, word: u32) -> String {
        match self {
            Radix::Hexadecimal => format!("{word:#010x}"),
            Radix::Decimal => (word as i32).to_string(),
            Radix::Ascii => {
                word.to_be_bytes().map(|byte| format!("{:>3}", as_character(byte))).concat()
            }
        }
    }
}

fn as_character(byte: u8) -> String {
    match byte {
        0 => "\\0".to_owned(),
        8..=13 => format!("\\{}", char::from(b"btnvfr"[usize::from(byte - 8)])),
        b' '..=b'~' => char::from(byte).into(),
        _ => ".".to_owned(),
    }
}
