//! The commands that show the machine, and how they name its parts.

use std::ops::RangeInclusive;
use std::path::Path;

use asmlab_board_lc3::{MCR, MPR};
use asmlab_cpu_lc3::{Instruction, decode, disassemble, psr, word_at};
use asmlab_machine::Register;

use super::{Bench, PennSim, Refusal, Reply};

#[derive(Clone, Copy)]
pub enum Named {
    General(Register),
    Pc,
    Psr,
    Mpr,
}

impl Named {
    pub fn parse(word: &str) -> Option<Named> {
        Some(match word.to_ascii_uppercase().as_bytes() {
            [b'R', digit @ b'0'..=b'7'] => Named::General(Register(digit - b'0')),
            b"PC" => Named::Pc,
            b"PSR" => Named::Psr,
            b"MPR" => Named::Mpr,
            _ => return None,
        })
    }
}

impl Bench {
    pub fn get(&self, register: Named) -> u16 {
        match register {
            Named::General(register) => self.machine.core.register(register) as u16,
            Named::Pc => self.machine.core.pc as u16,
            Named::Psr => psr(&self.machine.core) as u16,
            Named::Mpr => self.word(MPR as u16),
        }
    }

    pub fn word(&self, address: u16) -> u16 {
        if self.is_halted && u32::from(address) == MCR {
            0
        } else {
            word_at(&self.machine.core, address)
        }
    }

    pub fn condition(&self) -> &'static str {
        match psr(&self.machine.core) & 0b111 {
            0b100 => "N",
            0b010 => "Z",
            _ => "P",
        }
    }

    /// Decimal, hex after a small `x`, or a label's address.
    pub fn number(&self, word: &str) -> Option<i32> {
        let parsed = match word.strip_prefix('x') {
            Some(digits) => u32::from_str_radix(digits, 16).ok().and_then(|n| n.try_into().ok()),
            None => word.parse().ok(),
        };
        parsed.or_else(|| self.label(word).map(i32::from))
    }

    pub fn label(&self, word: &str) -> Option<u16> {
        self.addresses.get(&word.to_uppercase()).copied()
    }

    pub fn address(&self, word: &str) -> Option<u16> {
        self.number(word)?.try_into().ok()
    }

    /// `unknown` is the complaint about a word that is no address.
    pub fn range(
        &self,
        [first, last]: [&str; 2],
        unknown: impl Fn(&str) -> String,
    ) -> Result<RangeInclusive<u16>, Refusal> {
        let address = |word| self.address(word).ok_or_else(|| Refusal::Because(unknown(word)));
        let (first, last) = (address(first)?, address(last)?);
        if first > last {
            let text =
                format!("Second address in range (x{last:04X}) must be >= first (x{first:04X})");
            return Err(Refusal::Because(text));
        }
        Ok(first..=last)
    }

    /// As PennSim writes it.
    fn instruction(&self, address: u16) -> String {
        let word = self.word(address);
        let (instruction, text) = (decode(address, word), disassemble(address, word));
        let has_label = instruction.naming(0) != instruction.naming(1);
        let text = match instruction {
            Instruction::Nothing => format!(".FILL x{word:04X}"),
            Instruction::Trap { vector: vector @ ..0x10, .. } => format!("TRAP x{vector:X}"),
            _ => text.replace("BRnzp", "BR"),
        };
        let labelled = text.rsplit_once('x').filter(|_| has_label).and_then(|(start, target)| {
            Some(format!("{start}{}", self.labels.get(&u16::from_str_radix(target, 16).ok()?)?))
        });
        labelled.unwrap_or(text)
    }
}

pub fn no_such_place(word: &str) -> String {
    format!("Error: Invalid register, address, or label  ('{word}')")
}

pub fn print(simulator: &mut PennSim, _: &[&str]) -> Reply {
    let bench = &simulator.bench;
    let general = |n| format!("R{n}: x{:04X}", bench.get(Named::General(Register(n))));
    let [pc, mpr, psr] = [Named::Pc, Named::Mpr, Named::Psr].map(|register| bench.get(register));
    Ok(format!(
        "[{}]\nPC = x{pc:04X}\nMPR = x{mpr:04X}\nPSR = x{psr:04X}\nCC = {}",
        (0..8).map(general).collect::<Vec<_>>().join(","),
        bench.condition()
    ))
}

pub fn list(simulator: &mut PennSim, words: &[&str]) -> Reply {
    let bench = &simulator.bench;
    let address = |word: &str| {
        let unknown = || Refusal::Because(format!("Error: Invalid address or label ({word})"));
        bench.address(word).ok_or_else(unknown)
    };
    let (first, last) = match *words {
        [] => (bench.get(Named::Pc), bench.get(Named::Pc)),
        [name] if let Some(register) = Named::parse(name) => {
            return Ok(format!("{name} : x{:04X}", bench.get(register)));
        }
        [only] => (address(only)?, address(only)?),
        [first, last] => (address(first)?, address(last)?),
        _ => return Err(Refusal::Usage),
    };
    if first > last {
        return Ok("Error: addr2 should be larger than addr1".into());
    }
    let line = |at| format!("x{at:04X} : x{:04X} : {}", bench.word(at), bench.instruction(at));
    Ok((first..=last).map(line).collect::<Vec<_>>().join("\n"))
}

pub fn dump(simulator: &mut PennSim, words: &[&str]) -> Reply {
    let (flag, ends, name) = match *words {
        [first, last, name] => ("", [first, last], name),
        [flag, first, last, name] => (flag, [first, last], name),
        _ => return Err(Refusal::Usage),
    };
    let line: fn(&Bench, u16) -> String = match flag.to_ascii_lowercase().as_str() {
        "" => |bench, at| format!("x{:04X}\n", bench.word(at)),
        "-check" => |bench, at| format!("check x{at:04X} x{:04X}\n", bench.word(at)),
        "-readmemh" => |bench, at| format!("{:04X}\n", bench.word(at)),
        "-disasm" => |bench, at| bench.instruction(at) + "\n",
        "-coe" => |bench, at| format!("{:016b},\n", bench.word(at)),
        _ => {
            simulator.print(&format!("Unrecognized flag: {flag}\n"));
            return Err(Refusal::Usage);
        }
    };
    let bench = &simulator.bench;
    let mut text: String = bench.range(ends, no_such_place)?.map(|at| line(bench, at)).collect();
    if let Some(rows) = text.strip_suffix(",\n") {
        text = format!("MEMORY_INITIALIZATION_RADIX=2;\nMEMORY_INITIALIZATION_VECTOR=\n{rows};\n");
    }
    let found = simulator.desk.files().read(Path::new(name));
    if !found.is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
        return Ok(format!("File {name} already exists. Choose a different filename."));
    }
    simulator.write_result(name, text.into_bytes())?;
    Ok("Memory dumped.".into())
}

impl PennSim<'_> {
    pub fn write_result(&mut self, name: &str, bytes: Vec<u8>) -> Result<(), Refusal> {
        self.desk.write_result(Path::new(name), bytes).map_err(|error| {
            self.warn(format!("cannot write {name}: {error}"));
            let file = Path::new(name).file_name().unwrap_or_default();
            Refusal::Because(format!("Error opening file: {}", file.display()))
        })
    }
}
