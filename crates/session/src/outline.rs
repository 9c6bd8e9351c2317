//! Which of a program's labels are routines, and which of those each one calls.

use std::collections::BTreeMap;

use asmlab_machine::{Line, Location, Symbol};

use crate::{Content, Session};

impl Session {
    /// In the order of their addresses. A routine is a label on code that is declared as one or
    /// is called, or else that nothing mentions and no declared routine encloses.
    pub fn outline(&self) -> Vec<(String, Vec<String>)> {
        let image = self.program().image();
        let is_on_code = |label: &&Symbol| {
            let line = label.address.and_then(|address| image.line_at(address));
            line.is_some_and(|line| line.content == Content::Code)
        };
        let mut labels: Vec<&Symbol> = image.symbols.iter().filter(is_on_code).collect();
        labels.sort_by_key(|label| label.address);
        let by_name =
            labels.iter().map(|&label| (label.name.to_ascii_lowercase(), label)).collect();
        let code = image.lines.iter().filter(|line| line.content == Content::Code);
        let mentions: Vec<Mention> = code.filter_map(|line| self.mention(line, &by_name)).collect();
        labels.retain(|label| {
            let mut own = mentions.iter().filter(|mention| mention.label == *label).peekable();
            match label.defined_at.and_then(|at| Some((at.line, self.enclosing_routine(at)?))) {
                Some((line, start)) if line == start => true,
                None if own.peek().is_none() => true,
                _ => own.any(|mention| mention.is_call),
            }
        });

        let mut outline: Vec<_> = labels.iter().map(|own| (own.name.clone(), Vec::new())).collect();
        for call in mentions.iter().filter(|mention| mention.is_call) {
            let after = labels.partition_point(|label| label.address <= Some(call.address));
            if let Some((_, callees)) = after.checked_sub(1).map(|caller| &mut outline[caller])
                && !callees.contains(&call.label.name)
            {
                callees.push(call.label.name.clone());
            }
        }
        outline
    }

    /// The label that a line of code uses, if any. `labels` are by name, in lower case.
    fn mention<'a>(
        &self,
        line: &Line,
        labels: &BTreeMap<String, &'a Symbol>,
    ) -> Option<Mention<'a>> {
        let convention = self.program().platform.convention;
        let Location { file, line: number } = line.location;
        let text = self.program().sources().file(file).line_text(number).to_ascii_lowercase();
        let mut named = words(&text).filter_map(|word| labels.get(word).copied());
        let label = named.find(|label| label.defined_at != Some(line.location))?;
        let pc = convention.pc_of(label).wrapping_add(line.address.wrapping_sub(label.address?));
        let instruction = self.runner.disassemble(&self.machine.core, pc).to_ascii_lowercase();
        let is_call = convention.is_call(instruction.split(' ').next()?);
        Some(Mention { label, address: line.address, is_call })
    }

    /// The line that declares the routine which this line is in.
    fn enclosing_routine(&self, at: Location) -> Option<u32> {
        let (opener, closer) = self.program().platform.convention.routine_brackets()?;
        let file = self.program().sources().file(at.file);
        let has = |line: u32, bracket: &str| {
            words(&file.line_text(line)).any(|word| word.eq_ignore_ascii_case(bracket))
        };
        (1..=at.line).rev().take_while(|&line| !has(line, closer)).find(|&line| has(line, opener))
    }
}

struct Mention<'a> {
    label: &'a Symbol,
    address: u32,
    is_call: bool,
}

/// Those before any comment.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let code = line.split([';', '#']).next().unwrap_or_default();
    code.split(|letter: char| !letter.is_alphanumeric() && !"_.$@?".contains(letter))
}
