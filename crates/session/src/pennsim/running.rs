//! The commands that run the machine. It goes one instruction at a time, with no engine, since
//! `counters` and `trace` may ask about any of them.

use std::fmt::Write;

use asmlab_board_lc3::execute;
use asmlab_cpu_lc3::{
    ACCESS_VIOLATION, Instruction, PRIVILEGE_VIOLATION, R7, addresses_used, decode, is_refused,
    leave, refused_address, word_at,
};
use asmlab_devices::{Keyboard, Supply};
use asmlab_machine::{Stop, Trap};

use super::{Bench, PennSim, Refusal, Reply};
use crate::MAX_FILE_BYTES;
use crate::loop_watch::{Circle, LoopWatch};

/// Output is shown, and a typed `stop` noticed, this often.
const STEPS_PER_SLICE: u64 = 1 << 18;
const LONGEST_TRACE: usize = 8 * MAX_FILE_BYTES as usize;
const CYCLES_PER_WRONG_PREDICTION: u64 = 2;
const USUAL_PREDICTOR_SIZE: usize = 8;

pub struct Counters {
    wrong_predictions: u64,
    /// Where the instruction at an address last went, by the low bits of that address.
    predictor: Vec<Option<(u32, u32)>>,
}

impl Default for Counters {
    fn default() -> Counters {
        Counters { wrong_predictions: 0, predictor: vec![None; USUAL_PREDICTOR_SIZE] }
    }
}

impl Counters {
    fn count(&mut self, from: u32, to: u32) {
        let index = from as usize & (self.predictor.len() - 1);
        let entry = &mut self.predictor[index];
        if to != entry.filter(|&(known, _)| known == from).map_or(from + 1, |(_, last)| last) {
            self.wrong_predictions += 1;
            *entry = Some((from, to));
        }
    }
}

pub struct Trace {
    name: String,
    text: String,
}

/// Why an instruction could not be run.
enum Halt {
    NeedsKey,
    Exception(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    OneStep,
    Address(u32),
    Halted,
}

pub fn step(simulator: &mut PennSim, _: &[&str]) -> Reply {
    simulator.run(Until::OneStep)
}

pub fn next(simulator: &mut PennSim, _: &[&str]) -> Reply {
    let after = simulator.bench.machine.core.pc + 1;
    let is_call = simulator.bench.fetch().is_call();
    simulator.run(if is_call { Until::Address(after) } else { Until::OneStep })
}

pub fn carry_on(simulator: &mut PennSim, _: &[&str]) -> Reply {
    simulator.print("use the 'stop' command to interrupt execution\n");
    simulator.run(Until::Halted)
}

pub fn stop(simulator: &mut PennSim, _: &[&str]) -> Reply {
    Ok(format!("Stopped at x{:04X}", simulator.bench.machine.core.pc))
}

impl PennSim<'_> {
    fn run(&mut self, until: Until) -> Reply {
        if !self.bench.has_input_file {
            self.bench.keyboard().supply = self.desk.supply();
        }
        let limit = self.bench.machine.core.bus.clock.steps.saturating_add(self.max_steps);
        let mut watch = LoopWatch::new(&mut self.bench.machine.core);
        let trouble = loop {
            let steps = self.bench.machine.core.bus.clock.steps;
            let end = watch.due(&self.bench.machine.core).min(limit).min(steps + STEPS_PER_SLICE);
            let circle = match self.bench.run(until, end) {
                Ok(None) => watch.look(&mut self.bench.machine),
                Ok(Some(reply)) => return Ok(reply),
                Err(Halt::Exception(text)) => return Ok(text),
                Err(Halt::NeedsKey) => Some(Circle::WaitsForKey),
            };
            self.show_console();
            let line = match circle {
                Some(Circle::Endless) => break "is in a loop that can never end".to_owned(),
                Some(_) if self.bench.keyboard().supply == Supply::Ended => {
                    break "is waiting for input, but there is no more".to_owned();
                }
                Some(_) => self.desk.next_line().or_else(|| {
                    self.bench.keyboard().supply = Supply::Ended;
                    Some(Vec::new())
                }),
                None if self.bench.machine.core.bus.clock.steps == limit => {
                    break format!(
                        "was still running after {} steps (--max-steps)",
                        self.max_steps
                    );
                }
                None if self.desk.supply() == Supply::Live => self.desk.typed_line(),
                None => None,
            };
            if self.has_quit || line.as_ref().is_some_and(|line| line.trim_ascii() == b"stop") {
                return stop(self, &[]);
            }
            if let Some(line) = line {
                self.bench.keyboard().type_text(&line);
                watch = LoopWatch::new(&mut self.bench.machine.core);
            }
        };
        self.warn(format!("the program {trouble}, so it was stopped"));
        stop(self, &[])
    }

    pub fn end_trace(&mut self) -> Reply {
        let Some(Trace { name, text }) = self.bench.trace.take() else {
            return Ok("Tracing is already off.".into());
        };
        if text.len() >= LONGEST_TRACE {
            self.warn(format!("{name} holds only the first {} MB", LONGEST_TRACE >> 20));
        }
        self.write_result(&name, text.into_bytes())?;
        Ok("Tracing is off.".into())
    }
}

impl Bench {
    fn keyboard(&mut self) -> &mut Keyboard {
        self.machine.core.bus.devices.get_mut()
    }

    #[inline(always)]
    fn fetch(&self) -> Instruction {
        let pc = self.machine.core.pc as u16;
        decode(pc, word_at(&self.machine.core, pc))
    }

    /// Gives the command's reply if the run is over, and `None` on reaching the step count `end`.
    fn run(&mut self, until: Until, end: u64) -> Result<Option<String>, Halt> {
        while self.machine.core.bus.clock.steps < end {
            self.is_halted = self.step()?;
            let pc = self.machine.core.pc;
            if self.breakpoints.contains(&(pc as u16)) {
                return Ok(Some(format!("Hit breakpoint at x{pc:04X}\n")));
            }
            if self.is_halted || until == Until::OneStep || until == Until::Address(pc) {
                return Ok(Some(String::new()));
            }
        }
        Ok(None)
    }

    /// Whether the instruction has cleared MCR.
    #[inline(always)]
    fn step(&mut self) -> Result<bool, Halt> {
        let (pc, instruction) = (self.machine.core.pc, self.fetch());
        if is_refused(&mut self.machine.core, pc as u16) {
            return Err(refusal(pc as u16));
        }
        if instruction == Instruction::Nothing {
            return Err(self.undefined());
        }
        if let Some(address) = self.wrapped_address(instruction) {
            return Err(refusal(address));
        }
        let before = self.trace.is_some().then(|| self.before_tracing(instruction));
        let has_halted = match execute(&mut self.machine.core, &instruction) {
            Ok(()) => false,
            Err(trap) => self.finish(instruction, trap)?,
        };
        self.machine.core.bus.clock.steps += 1;
        self.counters.count(pc, self.machine.core.pc);
        if let Some((word, stored)) = before {
            self.record(word, instruction, stored);
        }
        Ok(has_halted)
    }

    /// PennSim refuses a base and offset that go past either end of memory, even to a supervisor.
    #[inline(always)]
    fn wrapped_address(&self, instruction: Instruction) -> Option<u16> {
        let (Instruction::LoadOffset { base, offset, .. }
        | Instruction::StoreOffset { base, offset, .. }) = instruction
        else {
            return None;
        };
        let base = self.machine.core.register(base) as u16;
        let (address, has_wrapped) = base.overflowing_add_signed(offset as i16);
        has_wrapped.then_some(address)
    }

    /// Ends a step whose meaning trapped. If it has failed, the machine stands before it.
    #[cold]
    fn finish(&mut self, instruction: Instruction, trap: Trap) -> Result<bool, Halt> {
        let core = &mut self.machine.core;
        let halt = match trap {
            Trap::Native => {
                leave(core);
                return Ok(false);
            }
            // PennSim makes the jump, and refuses the next fetch.
            ACCESS_VIOLATION if addresses_used(core, &instruction).is_empty() => return Ok(false),
            ACCESS_VIOLATION => refusal(refused_address(core, &instruction)),
            PRIVILEGE_VIOLATION => Halt::Exception(
                "IllegalInstructionException: RTI can only be executed in privileged mode".into(),
            ),
            Trap::Stopped => match core.bus.take_stop() {
                Stop::Waiting => Halt::NeedsKey,
                Stop::Exited(_) | Stop::Ended { .. } => return Ok(true),
                // PennSim ignores an attempt to turn on interrupts.
                _ => return Ok(false),
            },
            _ => {
                core.pc = core.current;
                self.undefined()
            }
        };
        self.machine.core.pc = self.machine.core.current;
        Err(halt)
    }

    fn undefined(&self) -> Halt {
        let word = self.word(self.machine.core.pc as u16);
        Halt::Exception(format!("IllegalInstructionException: Undefined instruction:  x{word:04X}"))
    }

    /// The instruction's word, and the address and value that it will store.
    fn before_tracing(&self, instruction: Instruction) -> (u16, Option<(u32, u32)>) {
        use Instruction::*;

        let stored = match instruction {
            Store { from, .. } | StoreIndirect { from, .. } | StoreOffset { from, .. } => {
                let address = addresses_used(&self.machine.core, &instruction).pop();
                address.map(|address| (address.into(), self.machine.core.register(from)))
            }
            _ => None,
        };
        (self.word(self.machine.core.pc as u16), stored)
    }

    fn record(&mut self, word: u16, instruction: Instruction, stored: Option<(u32, u32)>) {
        let Some(trace) = self.trace.as_mut().filter(|trace| trace.text.len() < LONGEST_TRACE)
        else {
            return;
        };
        let written = instruction.destination().or(instruction.is_call().then_some(R7));
        let value = written.map_or(0, |register| self.machine.core.register(register));
        let (address, datum) = stored.unwrap_or_default();
        let (has_written, has_stored) = (written.is_some().into(), stored.is_some().into());
        for field in
            [self.machine.core.current, word.into(), has_written, value, has_stored, address, datum]
        {
            write!(trace.text, "{field:04X} ").expect("a string grows");
        }
        trace.text.push('\n');
    }
}

fn refusal(address: u16) -> Halt {
    Halt::Exception(format!(
        "IllegalMemAccessException accessing address x{address:04X}\n\
         (The MPR and PSR do not permit access to this address)"
    ))
}

pub fn change_breakpoint(simulator: &mut PennSim, words: &[&str]) -> Reply {
    let bench = &mut simulator.bench;
    let (is_set, place) = match *words {
        [verb, place] if verb.eq_ignore_ascii_case("set") => (true, place),
        [verb, place] if verb.eq_ignore_ascii_case("clear") => (false, place),
        _ => return Err(Refusal::Usage),
    };
    let is_number = bench.number(place).is_some() && bench.label(place).is_none();
    let named = if is_number { String::new() } else { format!(" ('{place}')") };
    let Some(address) = bench.address(place) else {
        return Ok(format!("Error: Invalid address or label{named}"));
    };
    if is_set {
        bench.breakpoints.insert(address);
    } else {
        bench.breakpoints.remove(&address);
    }
    Ok(format!("Breakpoint {} at x{address:04X}{named}", if is_set { "set" } else { "cleared" }))
}

pub fn trace(simulator: &mut PennSim, words: &[&str]) -> Reply {
    match *words {
        [off] if off.eq_ignore_ascii_case("off") => simulator.end_trace(),
        [on, _] if !on.eq_ignore_ascii_case("on") => Err(Refusal::Usage),
        [_, _] if simulator.bench.trace.is_some() => Ok("Tracing is already on.".into()),
        [_, name] => {
            simulator.bench.trace = Some(Trace { name: name.to_owned(), text: String::new() });
            Ok("Tracing is on.".into())
        }
        _ => Err(Refusal::Usage),
    }
}

/// PennSim 1.2.5 counts no stall for a load.
pub fn show_counters(simulator: &mut PennSim, _: &[&str]) -> Reply {
    let Bench { machine, counters, .. } = &simulator.bench;
    let (steps, stalls) =
        (machine.core.bus.clock.steps, counters.wrong_predictions * CYCLES_PER_WRONG_PREDICTION);
    Ok(format!(
        "Cycle count: {}\nInstruction count: {steps}\nLoad stall count: 0\n\
         Branch stall count: {stalls}\n",
        steps + stalls
    ))
}

pub fn set_predictor(simulator: &mut PennSim, words: &[&str]) -> Reply {
    let [size] = words else { return Err(Refusal::Usage) };
    let size: u16 = size.parse().map_err(|_| Refusal::Usage)?;
    simulator.bench.counters.predictor = vec![None; usize::from(size).next_power_of_two()];
    Ok("done".into())
}
