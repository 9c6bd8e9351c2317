//! What a program leaves behind, for one whose answer is in its registers and variables.

use asmlab_machine::{Location, RegisterInfo};

use crate::{Session, Variable};

const LINE_WIDTH: usize = 100;
const MOST_VARIABLES: usize = 40;
const MOST_ELEMENTS: usize = 16;
const MOST_CHARACTERS: usize = 60;

impl Session {
    /// How the program ended, if not in the usual way. Any lines after the first are advice.
    pub fn manner_of_ending(&self) -> Option<&str> {
        self.ending.as_ref().and(self.manner.as_deref())
    }

    /// The last line that an ended program ran. It may have ended just after a service.
    pub fn final_line(&self) -> Option<Location> {
        let (core, image) = (&self.machine.core, self.program().image());
        let addresses = [self.address_of(core.current), self.address_of(core.pc).wrapping_sub(1)];
        addresses.into_iter().find_map(|address| Some(image.line_at(address)?.location))
    }

    pub fn has_printed(&self) -> bool {
        self.printed() > 0
    }

    /// The registers and variables, as lines of text. Registers outside the everyday group are
    /// shown only if they hold something that the everyday ones do not.
    pub fn summary(&mut self) -> String {
        let registers = self.description().registers.clone();
        let at_start: Vec<u32> = self.try_out(|session| {
            session.machine.restore(&session.booted.snapshot);
            registers.iter().map(|register| session.register(register)).collect()
        });
        let everyday = registers.iter().find_map(|register| register.group);
        let word_mask = self.program().word().mask();
        let is_shown = |&(register, first): &(&RegisterInfo, u32)| {
            let changed = self.register(register) ^ first;
            let is_wider = register.bits > word_mask.count_ones() && !register.float;
            register.group == everyday
                || register.group.is_some() && changed & if is_wider { !word_mask } else { !0 } != 0
        };
        let shown = registers.iter().zip(at_start).filter(is_shown).map(|(register, _)| register);
        let (flags, plain): (Vec<_>, Vec<_>) =
            shown.partition(|register| !register.flags.is_empty());
        let mut lines =
            in_columns(plain.into_iter().map(|register| self.reading(register)).collect());
        lines.extend(flags.into_iter().map(|register| self.flag_reading(register)));

        let mut variables = self.program().variables();
        variables.retain(|variable| !variable.name.starts_with("??"));
        let width = variables.iter().map(|variable| variable.name.len()).max().unwrap_or(0);
        lines.extend((!variables.is_empty()).then(String::new));
        for variable in variables.iter().take(MOST_VARIABLES) {
            lines.push(format!("{:>width$} {}", variable.name, self.contents(variable)));
        }
        if variables.len() > MOST_VARIABLES {
            lines.push(format!("and {} more variables", variables.len() - MOST_VARIABLES));
        }
        let indent = |line: &String| format!("  {line}").trim_end().to_owned();
        lines.iter().map(indent).collect::<Vec<_>>().join("\n")
    }

    fn reading(&self, register: &RegisterInfo) -> String {
        let value = self.register(register);
        match register.float {
            true => format!("{:>4} {:?}", register.name, f32::from_bits(value)),
            false => format!("{:>4} {}", register.name, numbers(&[value.into()], register.bits)),
        }
    }

    fn flag_reading(&self, register: &RegisterInfo) -> String {
        let value = self.register(register);
        let bit = |&(name, position): &(&str, u32)| format!("{name}={}", value >> position & 1);
        let bits: Vec<String> = register.flags.iter().map(bit).collect();
        format!("{:>4} {}", register.name, bits.join(" "))
    }

    /// Its text, or its first elements.
    pub fn contents(&self, variable: &Variable) -> String {
        let byte_count = (variable.length * self.address_unit().bytes()) as usize;
        let bytes = self.read_memory(variable.place.address, byte_count).unwrap_or_default();
        let size = match variable.place.element_bytes as usize {
            size @ (1 | 2 | 4 | 8) if byte_count.is_multiple_of(size) => size,
            _ => 1,
        };
        let join =
            |element: &[u8]| element.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let elements: Vec<u64> = bytes.chunks(size).map(join).collect();
        let most = MOST_ELEMENTS.min(2 * MOST_ELEMENTS / size);
        let (text, shown) = match as_text(&elements) {
            Some(text) => (text, MOST_CHARACTERS),
            None => {
                let first = &elements[..elements.len().min(most)];
                let reals = as_reals(first, size).map(|reals| format!(" or as reals ({reals})"));
                (numbers(first, 8 * size as u32) + &reals.unwrap_or_default(), most)
            }
        };
        match elements.len().saturating_sub(shown) {
            0 => text,
            more => format!("{text} and {more} more"),
        }
    }
}

/// In hex, and then in decimal. A negative number is also given unsigned, if it stands alone.
fn numbers(values: &[u64], bits: u32) -> String {
    let signed = |value: u64| (value << (64 - bits)) as i64 >> (64 - bits);
    let hex = |value: &u64| format!("{value:00$X}", bits.div_ceil(4) as usize);
    let decimal = |&value: &u64| match signed(value) {
        negative @ ..0 if values.len() == 1 => format!("{value} or {negative}"),
        _ if bits == 8 => value.to_string(),
        number => number.to_string(),
    };
    let all = |show: &dyn Fn(&u64) -> String| values.iter().map(show).collect::<Vec<_>>().join(" ");
    format!("{} ({})", all(&hex), all(&decimal))
}

/// Nothing says that a variable holds reals, but few whole numbers look like everyday reals.
fn as_reals(elements: &[u64], size: usize) -> Option<String> {
    let real = |&bits: &u64| {
        let (value, text) = match size {
            4 => (f32::from_bits(bits as u32).into(), format!("{:?}", f32::from_bits(bits as u32))),
            8 => (f64::from_bits(bits), format!("{:?}", f64::from_bits(bits))),
            _ => return None,
        };
        (bits == 0 || (1e-6..1e9).contains(&f64::abs(value))).then_some(text)
    };
    let reals: Vec<String> = elements.iter().map(real).collect::<Option<_>>()?;
    elements.iter().any(|&bits| bits != 0).then(|| reals.join(" "))
}

/// Small numbers are often printable, so most of a text must be letters and spaces.
fn as_text(elements: &[u64]) -> Option<String> {
    let length = elements.iter().rposition(|&element| element != 0)? + 1;
    let bytes = elements[..length].iter().map(|&element| u8::try_from(element).ok());
    let bytes: Vec<u8> = bytes.collect::<Option<_>>()?;
    let wordy = bytes.iter().filter(|byte| byte.is_ascii_alphabetic() || b" $".contains(byte));
    let is_text = length >= 4
        && 3 * wordy.count() > 2 * length
        && bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    is_text.then(|| format!("\"{}\"", bytes[..length.min(MOST_CHARACTERS)].escape_ascii()))
}

fn in_columns(cells: Vec<String>) -> Vec<String> {
    let width = cells.iter().map(String::len).max().unwrap_or(0) + 2;
    let row = |cells: &[String]| cells.iter().map(|cell| format!("{cell:width$}")).collect();
    cells.chunks((LINE_WIDTH / width).clamp(1, 4)).map(row).collect()
}
