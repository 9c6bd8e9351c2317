use std::collections::BTreeSet;

use asmlab_asm_core::{Diagnostic, Severity, SourceFile, Span};
use asmlab_devices::Console;
use asmlab_engine::{BackEnd, Pause};
use asmlab_machine::{
    Clock, Content, Description, Interrupts, Line, Location, Machine, RegisterInfo, Remark, Setup,
    Snapshot, Stop, Width,
};

use crate::Program;
use crate::loop_watch::{Circle, LoopWatch};
use crate::routines::Taps;
use crate::runner::Runner;

/// Where a run has got to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// It has run the steps asked for.
    Paused,
    Breakpoint,
    /// Nothing will happen until there is more input.
    Waiting,
    /// It is in a loop that provably cannot end.
    Stuck,
    Exited(u32),
    Faulted(Fault),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// One line, in a student's words.
    pub message: String,
    pub location: Option<Location>,
    /// The same with the source line and advice, to be rendered with the program's sources.
    pub diagnostic: Diagnostic,
}

/// A program on its machine.
pub struct Session {
    program: Program,
    pub(crate) machine: Machine,
    pub(crate) runner: Box<dyn Runner>,
    description: Description,
    pub(crate) booted: Snapshot,
    /// How the program ended, once it has.
    pub(crate) ending: Option<State>,
    /// See [`Stop::Ended`].
    pub(crate) manner: Option<String>,
    loop_watch: LoopWatch,
    breakpoints: BTreeSet<Location>,
    pub(crate) taps: Taps,
    /// How much spare memory has been set aside, in addresses.
    pub(crate) spare_used: u32,
}

impl Session {
    /// Boots the machine, which then stands at the program's first instruction.
    pub fn new(program: &Program, setup: &Setup, back_end: BackEnd) -> Result<Session, String> {
        let mut machine = program.executable.boot(setup)?;
        let runner = (program.platform.runner)(back_end);
        let mut session = Session {
            program: program.clone(),
            description: runner.describe(),
            runner,
            booted: machine.snapshot(),
            ending: None,
            manner: None,
            loop_watch: LoopWatch::new(&mut machine.core),
            machine,
            breakpoints: BTreeSet::new(),
            taps: Taps::default(),
            spare_used: 0,
        };
        session.use_borrowed();
        Ok(session)
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Goes back to the first instruction, with no input or output, and no choice of routines.
    /// Breakpoints stay, and so does compiled code, so this is much cheaper than a new session.
    pub fn reset(&mut self) {
        self.machine.restore(&self.booted);
        (self.ending, self.taps, self.spare_used) = (None, Taps::default(), 0);
        self.use_borrowed();
        self.note_outside_change();
    }

    /// Does something to the machine, and then undoes it.
    pub(crate) fn try_out<T>(&mut self, act: impl FnOnce(&mut Session) -> T) -> T {
        let (snapshot, ending, taps) =
            (self.machine.snapshot(), self.ending.clone(), self.taps.clone());
        let result = act(self);
        self.machine.restore(&snapshot);
        (self.ending, self.taps) = (ending, taps);
        self.note_outside_change();
        result
    }

    /// Runs at most `steps` more. Once the program has ended, says so again.
    pub fn run(&mut self, steps: u64) -> State {
        if let Some(ending) = &self.ending {
            return ending.clone();
        }
        let until = self.steps().saturating_add(steps);
        while self.machine.core.bus.may_run(until) {
            let due = self.loop_watch.due(&self.machine.core);
            let pause = match self.runner.run(&mut self.machine, until.min(due)) {
                Ok(pause) => pause,
                Err(stop) => return self.stopped(stop),
            };
            let is_at_stop = pause == Pause::Breakpoint && self.arrive();
            let circle = self.loop_watch.look(&mut self.machine);
            if circle.is_some() {
                self.note_outside_change();
            }
            match circle {
                _ if is_at_stop => return State::Breakpoint,
                None => {}
                Some(Circle::WaitsForKey) => return State::Waiting,
                Some(Circle::Endless) => return State::Stuck,
            }
        }
        State::Paused
    }

    /// Like [`Session::run`], but also pauses after `uses` uses of a device or a service. One step
    /// may print a long string or sleep for an hour, so steps alone do not keep a slice short.
    pub fn run_slice(&mut self, steps: u64, uses: u64) -> State {
        let bus = &mut self.machine.core.bus;
        bus.activity_limit = bus.activity.saturating_add(uses);
        let state = self.run(steps);
        self.machine.core.bus.activity_limit = u64::MAX;
        state
    }

    fn stopped(&mut self, mut stop: Stop) -> State {
        if stop != Stop::Waiting
            && let Some((pc, fault)) = self.machine.board.ignored_fault()
        {
            (self.machine.core.current, stop) = (pc, Stop::Fault(fault));
        }
        self.manner = None;
        let ending = match stop {
            Stop::Waiting => return State::Waiting,
            Stop::Exited(code) => State::Exited(code),
            Stop::Ended { code, manner } => {
                self.manner = Some(manner);
                State::Exited(code)
            }
            Stop::Fault(text) => State::Faulted(self.explain(&text)),
        };
        self.ending.insert(ending).clone()
    }

    fn explain(&self, text: &str) -> Fault {
        let line = self.line_at(self.machine.core.current);
        let location = line.map(|line| line.location);
        let mut lines = text.lines();
        let message = lines.next().unwrap_or_default().to_owned();
        let mut diagnostic = self.diagnostic_at(location, &message);
        if line.is_some_and(|line| line.content == Content::Data) {
            diagnostic = diagnostic.label("this is data, but the program ran it as an instruction");
        }
        if location.is_none() {
            let core = &self.machine.core;
            let at = (self.description.format_pc)(core.current);
            let instruction = self.runner.disassemble(core, core.current);
            diagnostic = diagnostic.help(format!("the instruction was `{instruction}`, at {at}"));
        }
        Fault { message, location, diagnostic: lines.fold(diagnostic, Diagnostic::help) }
    }

    /// The warnings that the run has earned so far, each with the name of its kind.
    pub fn remarks(&self) -> Vec<(&'static str, Diagnostic)> {
        let warning = |remark: &Remark| {
            let mut lines = remark.text.lines();
            let location = self.line_at(remark.pc).map(|line| line.location);
            let mut found = self.diagnostic_at(location, lines.next().unwrap_or_default());
            if location.is_none() {
                found = found.help(format!("it is at {}", (self.description.format_pc)(remark.pc)));
            }
            (remark.check, lines.fold(found, Diagnostic::help).with_severity(Severity::Warning))
        };
        self.machine.remarks.iter().map(warning).collect()
    }

    /// An error that underlines the text of a source line.
    pub fn diagnostic_at(&self, location: Option<Location>, message: &str) -> Diagnostic {
        let span = location.map(|location| {
            let file = self.program.sources().file(location.file);
            let line = file.line_span(location.line);
            let text = &file.text[line.range()];
            let start = line.start as usize + text.len() - text.trim_ascii_start().len();
            Span::new(file.id, start..start + text.trim_ascii().len())
        });
        Diagnostic::new(Severity::Error, span, message)
    }

    pub fn steps(&self) -> u64 {
        self.machine.core.bus.clock.steps
    }

    /// How many steps of idle loops have been counted without being run. It is not the machine's
    /// state, and differs from run to run.
    pub fn skipped_steps(&self) -> u64 {
        self.runner.skipped_steps()
    }

    /// Machine time since the start.
    pub fn micros(&self) -> u64 {
        self.machine.core.bus.clock.micros()
    }

    /// The part of that time that the program spent asleep.
    pub fn slept_micros(&self) -> u64 {
        Clock { steps: 0, ..self.machine.core.bus.clock }.micros()
    }

    pub fn interrupts(&self) -> Option<Interrupts> {
        self.machine.board.interrupts(&self.machine.core)
    }

    /// Whether the program has lately looked for a key and found none. If its steps run out like
    /// this, it was waiting rather than working.
    pub fn is_polling(&self) -> bool {
        self.loop_watch.is_polling(&self.machine.core)
    }

    /// What has been printed and not yet taken. [`Program::decode`] makes it text.
    pub fn output(&self) -> &[u8] {
        self.machine.core.bus.devices.get::<Console>().output()
    }

    pub fn take_output(&mut self) -> Vec<u8> {
        self.machine.core.bus.devices.get_mut::<Console>().take_output()
    }

    pub fn description(&self) -> &Description {
        &self.description
    }

    pub fn register(&self, register: &RegisterInfo) -> u32 {
        self.runner.read_register(&self.machine.core, register.id)
    }

    pub fn set_register(&mut self, register: &RegisterInfo, value: u32) {
        let value = value & (u32::MAX >> (32 - register.bits));
        self.runner.write_register(&mut self.machine.core, register.id, value);
        self.note_outside_change();
    }

    /// The size of what one address holds.
    pub fn address_unit(&self) -> Width {
        [Width::W8, Width::W16, Width::W32][self.machine.core.bus.memory.unit_shift() as usize]
    }

    /// What is at a bus address, if anything. Looking changes nothing.
    pub fn peek(&self, width: Width, address: u32) -> Option<u32> {
        self.machine.core.bus.peek(width, address)
    }

    pub fn pc(&self) -> u32 {
        self.machine.core.pc
    }

    /// The bus address that a program counter points at.
    pub fn address_of(&self, pc: u32) -> u32 {
        self.runner.address_of(pc)
    }

    /// The instruction that will run next.
    pub fn disassemble_next(&self) -> String {
        self.runner.disassemble(&self.machine.core, self.pc())
    }

    /// The source line that will run next. `None` inside the machine's own services.
    pub fn location(&self) -> Option<Location> {
        self.line_at(self.pc()).map(|line| line.location)
    }

    /// Inside one of the machine's own services that has source, that source and the next line.
    pub fn system_line(&self) -> Option<(&SourceFile, u32)> {
        self.program.executable.system_line(self.address_of(self.pc()))
    }

    fn line_at(&self, pc: u32) -> Option<&Line> {
        self.program.image().line_at(self.address_of(pc))
    }

    pub fn breakpoints(&self) -> &BTreeSet<Location> {
        &self.breakpoints
    }

    /// A run stops on arriving at the code of any of these lines.
    pub fn set_breakpoints(&mut self, lines: BTreeSet<Location>) {
        self.breakpoints = lines;
        self.place_breakpoints();
    }

    pub(crate) fn note_outside_change(&mut self) {
        self.loop_watch = LoopWatch::new(&mut self.machine.core);
    }
}

/// A setup that is the same on every day and every host. The date is noon on 1 January 2000.
pub fn fixed_setup(seed: u64) -> Setup {
    Setup { seed, start_time: 946_728_000, ..Setup::default() }
}
