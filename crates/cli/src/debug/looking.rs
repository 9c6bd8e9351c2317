//! The commands that show things, or save them.

use std::error::Error;
use std::path::Path;

use asmlab_session::{Location, Mistake, Replay, Value, Variable, Width, encode_png};

use super::{Debugger, Outcome};
use crate::host::OutputFile;

const LINES_AROUND: u32 = 5;
const INSTRUCTIONS_SHOWN: usize = 8;
const MOST_FRAMES_SHOWN: usize = 40;
const MOST_ELEMENTS: u32 = 4096;
const ELEMENTS_TO_A_ROW: usize = 8;

impl Debugger {
    /// The registers that have changed, the values on display, and the next line.
    pub(super) fn show_place(&mut self) {
        let registers = self.session.description().registers.clone();
        let everyday = registers.iter().find_map(|register| register.group);
        let mut changed = Vec::new();
        for info in registers.iter().filter(|info| info.group == everyday) {
            let (value, is_counter) =
                (self.session.register(info), info.name == "pc" || info.aliases == ["pc"]);
            let before = self.registers.insert(info.name.clone(), value).unwrap_or(value);
            if info.flags.is_empty() && before != value && !is_counter {
                changed.push(format!(
                    "{} = {}",
                    info.name,
                    self.session.format_number(value, info.bits)
                ));
            }
            let flags = info.flags.iter().filter(|&&(_, bit)| (before ^ value) >> bit & 1 != 0);
            changed.extend(flags.map(|&(name, bit)| format!("{name} = {}", value >> bit & 1)));
        }
        if !changed.is_empty() {
            self.say(&format!("  {}", changed.join(", ")));
        }
        for expression in self.displays.clone() {
            let reading = self.reading(&expression, 'd');
            self.say(&format!("  {}", reading.unwrap_or_else(|error| error.to_string())));
        }
        let (pc, step) = (self.session.pc(), self.session.steps());
        let place = match (self.session.location(), self.session.line_in_progress()) {
            (Some(line), _) => self.line_with_text(line),
            (None, caller) => {
                let caller = caller.map(|line| format!("  (from {})", self.line_with_text(line)));
                let instruction = self.session.disassemble_next();
                format!(
                    "{}  {instruction}{}",
                    self.session.name_of_code(pc),
                    caller.unwrap_or_default()
                )
            }
        };
        self.say(&format!("[step {step}] {place}"));
    }

    pub(super) fn show_findings(&mut self) {
        let findings = self.session.findings();
        for finding in findings.iter().skip(self.findings_shown) {
            self.show(&finding.diagnostic);
            self.say(&format!("`goto {}` goes there.", finding.step));
        }
        self.findings_shown = findings.len();
    }

    pub(super) fn name_of_line(&self, line: Location) -> String {
        let path = self.session.program().sources().path(line.file);
        format!("{}:{}", path.file_name().unwrap_or_default().display(), line.line)
    }

    fn line_with_text(&self, line: Location) -> String {
        let text = self.session.program().sources().line_text(line);
        format!("{}  {}", self.name_of_line(line), text.trim())
    }

    pub(super) fn reading(&self, expression: &str, format: char) -> Result<String, Box<dyn Error>> {
        let value = self.session.value_of(expression)?;
        let text = match self.array_named(expression).filter(|_| format == 'd') {
            Some(array) => self.session.contents(&array),
            None => self.formatted(&value, format)?,
        };
        Ok(format!("{expression} = {text}"))
    }

    /// A string counts as one.
    fn array_named(&self, name: &str) -> Option<Variable> {
        let (program, unit) = (self.session.program(), self.session.address_unit());
        let name = &program.symbol(name).ok()?.name;
        let is_array = |own: &Variable| own.length * unit.bytes() > own.place.element_bytes;
        program.variables().into_iter().find(|own| own.name == *name && is_array(own))
    }

    fn formatted(&self, value: &Value, format: char) -> Result<String, Box<dyn Error>> {
        let (number, bits) = (value.unsigned(), value.bits as usize);
        Ok(match format {
            'd' if value.is_float() => f32::from_bits(number).to_string(),
            'd' if value.holder.is_none() && value.signed() != value.number => {
                value.number.to_string()
            }
            'd' if value.number >> bits > 0 || bits == 1 => value.number.to_string(),
            'd' => self.session.format_number(number, value.bits),
            'u' => number.to_string(),
            'x' => format!("{number:00$x}", bits.div_ceil(4)),
            't' => format!("{number:0bits$b}"),
            'c' => self.quoted(&[number as u8]),
            _ => {
                return Err(
                    format!("there is no format `{format}`\nthey are x, d, u, t and c").into()
                );
            }
        })
    }

    fn quoted(&self, bytes: &[u8]) -> String {
        let escape = |character: char| match character {
            '\0'..' ' | '"' | '\\' | '\x7f'..='\u{9f}' => {
                (character as u8).escape_ascii().to_string()
            }
            _ => character.to_string(),
        };
        format!(
            "\"{}\"",
            self.session.program().decode(bytes).chars().map(escape).collect::<String>()
        )
    }

    pub(super) fn print_value(&mut self, words: &str) -> Outcome {
        let (format, expression) = split_format(words);
        self.say(&self.reading(expression, format.chars().next().unwrap_or('d'))?);
        Ok(())
    }

    pub(super) fn examine(&mut self, words: &str) -> Outcome {
        let (format, address) = split_format(words);
        let (count, letters) =
            format.split_at(format.find(char::is_alphabetic).unwrap_or(format.len()));
        let count = if count.is_empty() { ELEMENTS_TO_A_ROW as u32 } else { count.parse()? };
        let (place, unit) =
            (self.session.locate(address.trim_start_matches('&'))?, self.session.address_unit());
        if letters == "s" {
            let codes = (place.address..=u32::MAX).map_while(|at| self.session.peek(unit, at));
            let bytes: Vec<u8> =
                codes.map(|code| code as u8).take_while(|&byte| byte != 0).take(200).collect();
            self.say(&self.quoted(&bytes));
            return Ok(());
        }
        let sizes = [('b', Width::W8), ('h', Width::W16), ('w', Width::W32)];
        let asked = sizes.iter().find(|(letter, _)| letters.contains(*letter));
        let declared = sizes.iter().find(|(_, width)| width.bytes() == place.element_bytes);
        let width = asked
            .or(declared)
            .map(|&(_, width)| width)
            .filter(|width| width.bytes() >= unit.bytes());
        let (width, format) =
            (width.unwrap_or(unit), letters.chars().find(|letter| !"bhw".contains(*letter)));
        let stride = width.bytes() / unit.bytes();
        let addresses: Vec<u32> = (0..count.min(MOST_ELEMENTS))
            .map(|index| place.address.wrapping_add(index * stride))
            .collect();
        for row in addresses.chunks(ELEMENTS_TO_A_ROW) {
            let cell = |&address: &u32| {
                let number =
                    self.session.peek(width, address).ok_or("there is no memory there")?.into();
                let value = Value { number, bits: width.bits(), holder: None };
                match format {
                    Some('d') => Ok(value.signed().to_string()),
                    format => self.formatted(&value, format.unwrap_or('x')),
                }
            };
            let cells = row.iter().map(cell).collect::<Result<Vec<_>, _>>()?;
            self.say(&format!("{}:  {}", self.session.name_of(row[0]), cells.join(" ")));
        }
        Ok(())
    }

    pub(super) fn display(&mut self, expression: &str) -> Outcome {
        self.print_value(expression)?;
        self.displays.push(split_format(expression).1.to_owned());
        Ok(())
    }

    pub(super) fn undisplay(&mut self, _: &str) -> Outcome {
        self.displays.clear();
        Ok(())
    }

    pub(super) fn explain(&mut self, _: &str) -> Outcome {
        let sentence = self.session.explain_last_step();
        self.say(&sentence.unwrap_or("Nothing has run yet.".into()));
        Ok(())
    }

    pub(super) fn backtrace(&mut self, _: &str) -> Outcome {
        let frames = self.session.frames();
        let outer = frames.iter().rev().map(|frame| (frame.from, frame.is_handler));
        let places = [(self.session.pc(), false)].into_iter().chain(outer);
        for (number, (pc, is_interrupted)) in places.enumerate().take(MOST_FRAMES_SHOWN) {
            if is_interrupted {
                self.say("    <interrupt>");
            }
            let line = self.session.location_of(pc).map(|line| self.line_with_text(line));
            self.say(&format!(
                "#{number}  {}  {}",
                self.session.name_of_code(pc),
                line.unwrap_or_default()
            ));
        }
        if let Some(more @ 1..) = (frames.len() + 1).checked_sub(MOST_FRAMES_SHOWN) {
            self.say(&format!("and {more} more"));
        }
        Ok(())
    }

    pub(super) fn info(&mut self, topic: &str) -> Outcome {
        let is_one_of =
            |names: &[&str]| !topic.is_empty() && names.iter().any(|name| name.starts_with(topic));
        if is_one_of(&["registers", "variables", "locals", "flags"]) {
            let summary = self.session.summary();
            self.say(&summary);
        } else if is_one_of(&["breakpoints", "watchpoints"]) {
            self.list_breakpoints();
        } else {
            return Err("there are `info registers` and `info breakpoints`".into());
        }
        Ok(())
    }

    pub(super) fn profile(&mut self, _: &str) -> Outcome {
        let profile = self.session.profile();
        self.session.stop_profiling();
        self.say(&crate::profile::describe(&profile, self.session.program().sources()));
        Ok(())
    }

    pub(super) fn list(&mut self, place: &str) -> Outcome {
        let here = self.session.line_in_progress();
        let chosen =
            if place.is_empty() { here } else { self.location_of(&self.trigger_at(place)?) };
        let centre =
            chosen.ok_or("there is no source here\n`disassemble` shows the instructions")?;
        let program = self.session.program().clone();
        let file = program.sources().file(centre.file);
        let count = file.text.split_inclusive(|&byte| byte == b'\n').count() as u32;
        for line in
            centre.line.saturating_sub(LINES_AROUND).max(1)..=count.min(centre.line + LINES_AROUND)
        {
            let mark = if here == Some(Location { line, ..centre }) { "=>" } else { "" };
            self.say(&format!("{mark:2} {line:4}  {}", file.line_text(line)));
        }
        Ok(())
    }

    pub(super) fn disassemble(&mut self, _: &str) -> Outcome {
        let mut pc = self.session.pc();
        for index in 0..INSTRUCTIONS_SHOWN {
            let (instruction, next) = self.session.instruction_at(pc);
            let at = (self.session.description().format_pc)(pc);
            self.say(&format!("{:2} {at}  {instruction}", if index == 0 { "=>" } else { "" }));
            pc = next;
        }
        Ok(())
    }

    pub(super) fn screen(&mut self, path: &str) -> Outcome {
        if !path.is_empty() {
            let picture = self.session.picture().ok_or("this program has no screen")?;
            return self.write(path, "png", &encode_png(&picture));
        }
        let text =
            self.session.text_screen().ok_or("the screen shows no text\nuse `screen FILE.png`")?;
        let lines: String =
            text.lines().iter().map(|line| format!("{}\n", line.trim_end())).collect();
        self.say(lines.trim_end());
        Ok(())
    }

    pub(super) fn save(&mut self, path: &str) -> Outcome {
        if !path.ends_with(".star") {
            return self.write(path, Replay::EXTENSION, &self.session.replay().to_bytes());
        }
        if Path::new(path).exists() {
            return Err(
                format!("{path} exists already, and may hold tests\nchoose a new name").into()
            );
        }
        self.write(path, "star", self.session.as_test("plays as it was played").as_bytes())
    }

    fn write(&mut self, path: &str, extension: &str, bytes: &[u8]) -> Outcome {
        if Path::new(path).extension().is_none_or(|own| own != extension) {
            return Err(format!("the file's name must end in .{extension}").into());
        }
        let written =
            OutputFile::new(path.as_ref(), &self.inputs).and_then(|file| file.write(bytes));
        written.map_err(|mistake: Mistake| mistake.message().to_owned())?;
        self.say(&format!("Saved {path}."));
        Ok(())
    }
}

/// The letters after a slash, and the rest.
fn split_format(words: &str) -> (&str, &str) {
    let parts = words.strip_prefix('/').map(|rest| rest.split_once(' ').unwrap_or((rest, "")));
    parts.map_or(("", words), |(format, rest)| (format, rest.trim()))
}
