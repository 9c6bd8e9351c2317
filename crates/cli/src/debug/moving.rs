//! The commands that move the machine, or change it.

use asmlab_session::{
    Ending, Holder, Motion, Pace, Session, State, Stroke, Subject, Supply, Trigger, Typing,
};

use super::{Debugger, Outcome};
use crate::signals;

impl Debugger {
    pub(super) fn repeat(&mut self, motion: fn(&Session) -> Motion, count: &str) -> Outcome {
        let count: u64 = match count {
            "" => 1,
            _ => count.parse().map_err(|_| format!("`{count}` is not a number of times"))?,
        };
        let mut state = None;
        for _ in 0..count {
            let before = self.session.steps();
            state = self.drive(motion(&self.session));
            // Going back from the start goes nowhere, however often it is tried.
            if state != Some(State::Paused) || before == 0 && self.session.steps() == 0 {
                break;
            }
        }
        self.report(state);
        Ok(())
    }

    fn go(&mut self, motion: Motion) -> Outcome {
        let state = self.drive(motion);
        self.report(state);
        Ok(())
    }

    /// `None` if Ctrl-C stopped it.
    fn drive(&mut self, mut motion: Motion) -> Option<State> {
        let pace = Pace::default();
        self.waiting = None;
        self.session.take_hit();
        loop {
            let state = motion.advance(&mut self.session, &pace);
            let output = self.session.take_output();
            if !motion.is_leap() {
                self.print(&self.session.program().decode(&output));
            }
            // A person's Ctrl-C comes back to the prompt. Any other signal ends asmlab.
            let is_stopped = self.prompt.is_watched() && signals::take_interrupt();
            self.is_done |= signals::arrived().is_some();
            match state {
                _ if is_stopped || self.is_done => return None,
                None => {}
                Some(State::Waiting) if self.ask_for_input() => {}
                Some(state) => {
                    self.waiting = Some(motion).filter(|_| state == State::Waiting);
                    return Some(state);
                }
            }
        }
    }

    fn ask_for_input(&mut self) -> bool {
        if self.prompt.is_watched() && crate::stdout::is_mid_line() {
            self.print("\n");
        }
        let Some(line) = self.prompt.read_input() else { return false };
        // A program that reads single keys would take Enter for another.
        let is_one_key = line.len() == 1 && self.session.typing() == Typing::Keys;
        self.session.type_text(format!("{line}{}", if is_one_key { "" } else { "\n" }).as_bytes());
        true
    }

    fn report(&mut self, state: Option<State>) {
        self.show_findings();
        match state {
            Some(State::Exited(code)) => {
                let manner = self.session.manner_of_ending().and_then(|text| text.lines().next());
                let manner =
                    manner.map_or(format!("the program ended with code {code}"), str::to_owned);
                return self.say(&format!("At step {}, {manner}.", self.session.steps()));
            }
            Some(State::Faulted(fault)) => {
                self.show(&fault.diagnostic);
                return self.say(&format!("That was at step {}.", self.session.steps()));
            }
            Some(State::Stuck) => {
                Ending::Stuck.explain(&mut self.session).iter().for_each(|why| self.show(why));
            }
            Some(State::Waiting) => self.say("Waiting for input: use `input TEXT` or `press KEY`."),
            Some(State::Breakpoint) => {
                if let Some(hit) = self.session.take_hit().filter(|hit| !hit.name.is_empty()) {
                    let value = matches!(hit.trigger, Trigger::Write(..))
                        .then(|| self.reading(&hit.name, 'd'));
                    let name = value.and_then(Result::ok).unwrap_or(hit.name);
                    self.say(&format!("Breakpoint {}: {name}", hit.number));
                }
            }
            Some(State::Paused) => {}
            None => _ = self.session.finish_service(),
        }
        self.show_place();
    }

    pub(super) fn until(&mut self, place: &str) -> Outcome {
        self.go_to_place(place, Motion::run)
    }

    pub(super) fn back_until(&mut self, place: &str) -> Outcome {
        self.go_to_place(place, Motion::run_back)
    }

    fn go_to_place(&mut self, place: &str, motion: fn(&Session) -> Motion) -> Outcome {
        let number = self.session.add_breakpoint(self.trigger_at(place)?, "");
        self.go(motion(&self.session))?;
        self.session.edit_breakpoints(|all| all.retain(|own| own.number != number));
        Ok(())
    }

    pub(super) fn start(&mut self, _: &str) -> Outcome {
        self.restart();
        self.show_place();
        Ok(())
    }

    /// At the start, input that has been typed ahead is kept.
    pub(super) fn run_afresh(&mut self, _: &str) -> Outcome {
        if self.session.steps() > 0 {
            self.restart();
        }
        if self.session.location().is_some_and(|line| self.session.breakpoints().contains(&line)) {
            self.report(Some(State::Paused));
            return Ok(());
        }
        self.go(Motion::run(&self.session))
    }

    fn restart(&mut self) {
        self.session.reset();
        self.session.set_supply(Supply::Script);
        (self.waiting, self.findings_shown) = (None, 0);
    }

    pub(super) fn goto(&mut self, step: &str) -> Outcome {
        let last = self.session.last_step();
        match if step == "end" { Ok(last) } else { step.replace([',', '_'], "").parse() } {
            Ok(step) if step <= last => self.go(Motion::seek(step)),
            _ => Err(format!("the run has steps 0 to {last} so far, and not `{step}`").into()),
        }
    }

    pub(super) fn last_write(&mut self, what: &str) -> Outcome {
        let subject = match what.split_whitespace().collect::<Vec<_>>()[..] {
            ["pixel", x, y] => Subject::Pixel { x: x.parse()?, y: y.parse()? },
            ["cell", column, row] => Subject::Cell { column: column.parse()?, row: row.parse()? },
            _ => match self.session.value_of(what)?.holder {
                Some(Holder::Register(field)) => Subject::Register(field),
                Some(Holder::Memory(place)) => Subject::Memory(place, place.element_bytes as usize),
                None => {
                    return Err(format!("`{what}` is not a register or a place in memory").into());
                }
            },
        };
        let Some(write) = self.session.last_write(&subject) else {
            self.say(&format!("The program has not written {what}."));
            return Ok(());
        };
        self.say(&format!("It was written here. `goto {}` comes back.", self.session.steps()));
        self.go(Motion::seek(write.step))
    }

    pub(super) fn set(&mut self, assignment: &str) -> Outcome {
        let assignment = assignment.strip_prefix("var ").unwrap_or(assignment);
        let (target, value) = assignment.split_once('=').ok_or("write it as `set WHAT = VALUE`")?;
        let was_past = self.session.is_in_past();
        self.session.assign(target, value)?;
        self.note_new_future(was_past);
        Ok(())
    }

    pub(super) fn input(&mut self, text: &str) -> Outcome {
        let was_past = self.session.is_in_past();
        self.session.type_text(format!("{text}\n").as_bytes());
        self.note_new_future(was_past);
        self.waiting.take().map_or(Ok(()), |motion| self.go(motion))
    }

    pub(super) fn press(&mut self, name: &str) -> Outcome {
        let was_past = self.session.is_in_past();
        self.session.strike(Stroke::Press(self.session.key(name)?));
        self.note_new_future(was_past);
        self.waiting.take().map_or(Ok(()), |motion| self.go(motion))
    }

    fn note_new_future(&mut self, was_past: bool) {
        if was_past {
            self.say("The run will go on afresh from here.");
        }
    }
}
