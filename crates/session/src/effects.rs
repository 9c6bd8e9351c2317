//! What one step read and wrote, as a sentence.
//!
//! A CPU's cells are not the registers that a programmer sees, so each register is asked about by
//! experiment: the instruction is rehearsed with that register changed.

use asmlab_machine::{MAX_CELLS, Touch};

use crate::{Content, Field, Line, Session, State};

const MOST_TOUCHES_NAMED: usize = 6;
/// As far from its top as a routine's arguments and locals usually are.
const NEAR_THE_STACK: u32 = 64;

/// The registers and the program counter.
type Registers = ([u32; MAX_CELLS], u32);

impl Session {
    /// `None` at the start.
    pub fn explain_last_step(&mut self) -> Option<String> {
        let step = self.steps().checked_sub(1)?;
        self.visit_past(|session| {
            session.seek(step);
            session.settle();
            // What was done to the machine afterwards is no part of the step.
            let log = &mut session.history.log;
            let later = log.split_off(log.partition_point(|logged| logged.step <= step));
            let sentence = session.step_and_explain();
            session.history.log.extend(later);
            Some(sentence)
        })
    }

    fn step_and_explain(&mut self) -> String {
        let (instruction, next) = (self.disassemble_next(), self.instruction_at(self.pc()).1);
        let instruction = instruction.split_whitespace().collect::<Vec<_>>().join(" ");
        let named = self.registers_named_in(&instruction);
        let fields = self.fields_to_ask_about(&named);
        let written: Vec<Field> =
            fields.iter().filter(|field| self.would_write(field)).cloned().collect();
        let mut read = Vec::new();
        for field in &fields {
            let is_operand = named.contains(field);
            let is_part_of_operand =
                !is_operand && named.iter().any(|own| self.overlap(own, field));
            if is_operand && !written.contains(field)
                || !is_part_of_operand && self.matters(field, &written)
            {
                read.push(self.reading_of(field));
            }
        }
        let (before, printed) =
            (fields.iter().map(|field| self.get(field)).collect::<Vec<_>>(), self.printed());

        self.machine.core.bus.memory.set_tracing(true);
        let state = self.run_observed_step();
        let touches = self.machine.core.bus.memory.set_tracing(false);
        let mut wrote = Vec::new();
        for (field, &before) in fields.iter().zip(&before) {
            let is_news = if named.contains(field) {
                written.contains(field) || self.get(field) != before
            } else {
                self.has_changed_apart_from(field, before, &named)
            };
            wrote.extend(is_news.then(|| self.reading_of(field)));
        }
        read.extend(self.readings_of(&touches, false));
        wrote.extend(self.readings_of(&touches, true));
        // A return may look at the stack twice.
        read.dedup();

        let mut parts = Vec::new();
        parts.extend((!read.is_empty()).then(|| format!("read {}", read.join(", "))));
        parts.extend((!wrote.is_empty()).then(|| format!("wrote {}", wrote.join(", "))));
        let fresh = self.console().len().saturating_sub((self.printed() - printed) as usize);
        let text: String =
            self.program().decode(&self.console()[fresh..]).chars().take(60).collect();
        parts.extend((!text.is_empty()).then(|| format!("printed {text:?}")));
        match state {
            State::Exited(_) => parts.push("ended the program".into()),
            _ if self.pc() == self.machine.core.current => parts.push("runs again".into()),
            _ if self.pc() != next => {
                parts.push(format!("went to {}", self.name_of_code(self.pc())))
            }
            _ if wrote.is_empty() && text.is_empty() => {
                parts.push("went on to the next instruction".into())
            }
            _ => {}
        }
        let last = parts.pop().unwrap_or_default();
        let others = parts.iter().map(|part| format!("{part}; ")).collect::<String>();
        format!("`{instruction}` {others}{}{last}.", if parts.is_empty() { "" } else { "and " })
    }

    /// One step, whatever breakpoints there are.
    pub(crate) fn run_observed_step(&mut self) -> State {
        let was_quiet = std::mem::replace(&mut self.breakpoints.is_quiet, true);
        let state = self.run(1);
        self.breakpoints.is_quiet = was_quiet;
        state
    }

    fn registers_named_in(&self, instruction: &str) -> Vec<Field> {
        let operands = instruction.split(|c: char| !c.is_alphanumeric() && c != '$').skip(1);
        let names = operands.filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
        let mut named = Vec::new();
        for field in
            names.filter_map(|name| self.description().register(name).and(self.field(name).ok()))
        {
            if !named.contains(&field) {
                named.push(field);
            }
        }
        named
    }

    /// The operands, then each listed register or its flags, less the program counter.
    fn fields_to_ask_about(&mut self, named: &[Field]) -> Vec<Field> {
        let registers = self.description().registers.clone();
        let names = registers.iter().filter(|info| info.group.is_some()).flat_map(|info| {
            let flags = info.flags.iter().map(|&(name, _)| name);
            flags.chain(info.flags.is_empty().then_some(info.name.as_str()))
        });
        let mut fields = named.to_vec();
        for field in names.filter_map(|name| self.field(name).ok()).collect::<Vec<_>>() {
            let moves = self.with_inverted(&field, |session| session.pc()) != self.pc();
            let is_repeat = fields[named.len()..].iter().any(|other| self.overlap(other, &field));
            if !moves && !is_repeat && !fields.contains(&field) {
                fields.push(field);
            }
        }
        fields
    }

    /// Whether the next instruction gives a register a value, even the one that it has. False if
    /// the instruction cannot be rehearsed.
    pub(crate) fn would_write(&mut self, field: &Field) -> bool {
        let changes = |session: &mut Session| {
            let before = session.get(field);
            session
                .rehearse(std::slice::from_ref(field))
                .is_some_and(|(after, ..)| after != [before])
        };
        changes(self) || self.with_inverted(field, changes)
    }

    /// Whether the outcome depends on a register.
    fn matters(&mut self, field: &Field, written: &[Field]) -> bool {
        let written: Vec<Field> = written
            .iter()
            .filter(|other| *other == field || !self.overlap(other, field))
            .cloned()
            .collect();
        let usual = self.rehearse(&written);
        let other = self.with_inverted(field, |session| session.rehearse(&written));
        // A flag or a segment that makes it trap is no operand.
        usual.is_some() && other != usual && (other.is_some() || field.bits == 32)
    }

    /// The values of `fields`, the program counter and the loads and stores that would follow.
    fn rehearse(&mut self, fields: &[Field]) -> Option<(Vec<u32>, u32, Vec<Touch>)> {
        let before = self.save_registers();
        let touches = self.runner.rehearse(&mut self.machine.core);
        let (values, pc) = (fields.iter().map(|field| self.get(field)).collect(), self.pc());
        self.restore_registers(before);
        Some((values, pc, touches?))
    }

    /// Whether more of a register has changed than the operands that are part of it.
    fn has_changed_apart_from(&mut self, field: &Field, before: u32, named: &[Field]) -> bool {
        let now = self.get(field);
        let of_operands = named.iter().fold(0, |bits, part| {
            bits | now ^ self.with_inverted(part, |session| session.get(field))
        });
        (now ^ before) & !of_operands != 0
    }

    /// Whether changing one changes the other, as with AL and AX.
    pub(crate) fn overlap(&mut self, a: &Field, b: &Field) -> bool {
        self.with_inverted(a, |session| session.get(b)) != self.get(b)
    }

    fn with_inverted<T>(&mut self, field: &Field, look: impl FnOnce(&mut Session) -> T) -> T {
        let before = self.save_registers();
        let inverted = self.whole_with(field, !self.get(field));
        self.runner.write_register(&mut self.machine.core, field.id, inverted);
        let result = look(self);
        self.restore_registers(before);
        result
    }

    fn save_registers(&self) -> Registers {
        (self.machine.core.registers, self.machine.core.pc)
    }

    fn restore_registers(&mut self, registers: Registers) {
        (self.machine.core.registers, self.machine.core.pc) = registers;
    }

    fn reading_of(&self, field: &Field) -> String {
        let value = self.get(field);
        match field.bits {
            1 => format!("{} = {value}", field.name.to_ascii_uppercase()),
            _ if field.float => format!("{} = {}", field.name, f32::from_bits(value)),
            bits => format!("{} = {}", field.name, self.format_number(value, bits)),
        }
    }

    fn readings_of(&self, touches: &[Touch], is_store: bool) -> Vec<String> {
        let touches = touches.iter().filter(|touch| touch.is_store == is_store);
        let reading = |&Touch { address, byte_count, value, .. }: &Touch| match byte_count {
            1 | 2 | 4 => format!(
                "[{}] = {}",
                self.name_of(address),
                self.format_number(value, 8 * byte_count)
            ),
            _ => format!("{byte_count} bytes at {}", self.name_of(address)),
        };
        let more = touches.clone().count().checked_sub(MOST_TOUCHES_NAMED).filter(|&more| more > 0);
        let more = more.map(|more| format!("{more} more places"));
        touches.take(MOST_TOUCHES_NAMED).map(reading).chain(more).collect()
    }

    /// In decimal and signed, with hex too unless it is small.
    pub fn format_number(&self, value: u32, bits: u32) -> String {
        let signed = (value << (32 - bits)) as i32 >> (32 - bits);
        let hex = (self.program().platform.format_hex)(value, bits.div_ceil(4) as usize);
        if (0..10).contains(&signed) { signed.to_string() } else { format!("{signed} ({hex})") }
    }

    /// A bus address, counted from its variable's label if it has one.
    pub fn name_of(&self, address: u32) -> String {
        let image = self.program().image();
        // A stack's space follows the last variable, and has no label of its own.
        let is_stack = |line: &Line| {
            address.abs_diff(self.top_of_stack()) <= NEAR_THE_STACK
                && image.symbols.iter().all(|symbol| symbol.address != Some(line.address))
        };
        let is_data = image
            .line_at(address)
            .is_some_and(|line| line.content == Content::Data && !is_stack(line));
        self.label_before(address).filter(|_| is_data).unwrap_or_else(|| {
            (self.program().platform.format_hex)(address, self.description().address_digits)
        })
    }

    /// A program counter, counted from a label if it is in the program's code.
    pub fn name_of_code(&self, pc: u32) -> String {
        let address = self.address_of(pc);
        let label =
            self.program().image().line_at(address).and_then(|_| self.label_before(address));
        label.unwrap_or_else(|| (self.description().format_pc)(pc))
    }

    fn label_before(&self, address: u32) -> Option<String> {
        let symbols = self.program().image().symbols.iter();
        let labels = symbols
            .filter_map(|symbol| Some((address.checked_sub(symbol.address?)?, &symbol.name)));
        Some(match labels.min_by_key(|&(distance, _)| distance)? {
            (0, name) => name.clone(),
            (distance, name) => format!("{name}+{distance}"),
        })
    }
}
