//! The commands for breakpoints.

use std::error::Error;

use asmlab_session::{Breakpoint, Holder, Location, Trigger};

use super::{Debugger, Outcome};

impl Debugger {
    pub(super) fn add_break(&mut self, words: &str) -> Outcome {
        self.add_at(words, false)
    }

    pub(super) fn add_temporary(&mut self, words: &str) -> Outcome {
        self.add_at(words, true)
    }

    fn add_at(&mut self, words: &str, is_temporary: bool) -> Outcome {
        let (place, condition) = split_condition(words);
        let trigger = self.trigger_at(place)?;
        let name =
            self.location_of(&trigger).map_or(place.to_owned(), |line| self.name_of_line(line));
        self.add(trigger, &name, condition)?;
        self.session
            .edit_breakpoints(|all| all.last_mut().map(|own| own.is_temporary = is_temporary));
        Ok(())
    }

    pub(super) fn add_watch(&mut self, words: &str) -> Outcome {
        let (what, condition) = split_condition(words);
        let Some(Holder::Memory(place)) = self.session.value_of(what)?.holder else {
            let advice = "`last-write` finds what wrote a register";
            return Err(
                format!("only memory can be watched, and `{what}` is not there\n{advice}").into()
            );
        };
        let variables = self.session.program().variables();
        let whole = variables.iter().find(|variable| variable.name.eq_ignore_ascii_case(what));
        let unit = self.session.address_unit().bytes();
        let bytes = whole.map_or(place.element_bytes, |variable| variable.length * unit) as usize;
        self.session.read_memory(place.address, bytes).ok_or("only RAM can be watched")?;
        self.add(Trigger::Write(place, bytes), what, condition)
    }

    pub(super) fn add_catch(&mut self, words: &str) -> Outcome {
        self.add(Trigger::Interrupt, "any interrupt", split_condition(words).1)
    }

    fn add(&mut self, trigger: Trigger, name: &str, condition: &str) -> Outcome {
        let condition = self.checked_condition(condition)?;
        let number = self.session.add_breakpoint(trigger, name);
        self.edit(&number.to_string(), |own| own.condition.clone_from(&condition))?;
        self.say(&format!("Breakpoint {number} is on {name}."));
        Ok(())
    }

    fn checked_condition(&self, text: &str) -> Result<Option<String>, Box<dyn Error>> {
        if text.is_empty() {
            return Ok(None);
        }
        self.session.check_expression(text)?;
        Ok(Some(text.to_owned()))
    }

    pub(super) fn condition(&mut self, words: &str) -> Outcome {
        let (number, text) = words.split_once(' ').unwrap_or((words, ""));
        let condition = self.checked_condition(text.trim())?;
        self.edit(number, |own| own.condition.clone_from(&condition))
    }

    pub(super) fn ignore(&mut self, words: &str) -> Outcome {
        let usage = "write it as `ignore BREAKPOINT COUNT`";
        let (number, count) = words.split_once(' ').ok_or(usage)?;
        let count = count.trim().parse().map_err(|_| usage)?;
        self.edit(number, |own| own.ignore = count)
    }

    pub(super) fn enable(&mut self, number: &str, is_enabled: bool) -> Outcome {
        self.edit(number, |own| own.is_enabled = is_enabled)
    }

    pub(super) fn delete(&mut self, number: &str) -> Outcome {
        let mut numbers = Vec::new();
        self.edit(number, |own| numbers.push(own.number))?;
        self.session.edit_breakpoints(|all| all.retain(|own| !numbers.contains(&own.number)));
        Ok(())
    }

    /// With no number, all of them.
    fn edit(&mut self, number: &str, change: impl FnMut(&mut Breakpoint)) -> Outcome {
        let is_chosen = |own: &Breakpoint| number.is_empty() || number == own.number.to_string();
        if !number.is_empty() && !self.session.all_breakpoints().iter().any(is_chosen) {
            return Err(
                format!("there is no breakpoint {number}\n`info breakpoints` lists them").into()
            );
        }
        self.session
            .edit_breakpoints(|all| all.iter_mut().filter(|own| is_chosen(own)).for_each(change));
        Ok(())
    }

    pub(super) fn list_breakpoints(&mut self) {
        if self.session.all_breakpoints().is_empty() {
            self.say("There are no breakpoints.");
        }
        for own in self.session.all_breakpoints().to_vec() {
            let condition = own.condition.map(|text| format!(" if {text}")).unwrap_or_default();
            let off = if own.is_enabled { "" } else { ", disabled" };
            self.say(&format!("{}  {}{condition} (hits: {}{off})", own.number, own.name, own.hits));
        }
    }

    /// With no words, where the machine stands.
    pub(super) fn trigger_at(&self, place: &str) -> Result<Trigger, Box<dyn Error>> {
        let (session, program) = (&self.session, self.session.program());
        if let Some(address) = place.strip_prefix('*') {
            return Ok(Trigger::Address(session.locate(address)?.address));
        }
        if place.is_empty() {
            return Ok(Trigger::Address(session.address_of(session.pc())));
        }
        let (name, line) = place.rsplit_once(':').unwrap_or(("", place));
        let Ok(line) = line.parse() else {
            return Ok(Trigger::Address(session.address_of(session.entry(place)?)));
        };
        let files = program.sources().files();
        let file = match name {
            "" => session.location().map(|here| here.file).or(files.first().map(|file| file.id)),
            _ => files.iter().find(|file| file.path.ends_with(name)).map(|file| file.id),
        };
        let file = file.ok_or_else(|| format!("the program has no source file `{name}`"))?;
        let code = program.code_line_from(Location { file, line });
        Ok(Trigger::Line(code.ok_or_else(|| format!("there is no code from line {line} on"))?))
    }

    pub(super) fn location_of(&self, trigger: &Trigger) -> Option<Location> {
        match *trigger {
            Trigger::Line(line) => Some(line),
            Trigger::Address(address) => {
                Some(self.session.program().image().line_at(address)?.location)
            }
            _ => None,
        }
    }
}

fn split_condition(words: &str) -> (&str, &str) {
    let parts = words.strip_prefix("if ").map(|condition| ("", condition));
    let (place, condition) = parts.or(words.split_once(" if ")).unwrap_or((words, ""));
    (place.trim(), condition.trim())
}
