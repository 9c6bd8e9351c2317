use std::sync::Arc;

use dyn_clone::DynClone;

use crate::{
    Access, Assist, Bus, Cells, Clock, Contents, Devices, Domain, Effects, Flow, Folder, Image,
    MAX_CELLS, MemorySnapshot, Op, Register, Space, Trap, Unset, Wide, Width,
};

/// Why the machine cannot go on. It is left standing at [`Core::current`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program ended, with this exit code.
    Exited(u32),
    /// It ended too, but not in the usual way, and its answer may be in its registers. Any lines
    /// of `manner` after the first are advice.
    Ended { code: u32, manner: String },
    /// The instruction needs input that has not come. It changed nothing, and will be run again.
    Waiting,
    /// The program did something impossible: what, in a student's words. Any lines after the
    /// first are advice.
    Fault(String),
}

/// Something that the user should know about a run, which goes on all the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// Its kind, as reports name it.
    pub check: &'static str,
    pub pc: u32,
    /// Any lines after the first are advice.
    pub text: String,
    /// The step count when it was made.
    pub step: u64,
    /// Tells one mistake from another of its kind. With none, only the first of the kind is kept.
    pub subject: Option<u64>,
}

impl Remark {
    pub fn new(check: &'static str, pc: u32, text: String) -> Remark {
        Remark { check, pc, text, step: 0, subject: None }
    }
}

/// How a machine's interrupts are set up just now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interrupts {
    /// Ticks a second.
    pub timer_rate: f64,
    /// The program counter of each handler, by number.
    pub vectors: Vec<u32>,
    /// The lines whose handlers have started, and have not said that they are done.
    pub in_service: Vec<u8>,
}

/// What a board is told when it boots.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub seed: u64,
    /// The date at the first step, in seconds since 1970.
    pub start_time: u64,
    pub arguments: Vec<String>,
    /// The files that the program finds. With none, its folder starts empty.
    pub folder: Option<Arc<dyn Folder>>,
}

/// The system around a CPU: its services, and its interrupts. A plain value, like a device.
pub trait Board: DynClone + Send {
    /// Answers [`Trap::Service`]. `core.pc` is already past the instruction. The board is asked for
    /// interrupts straight afterwards, unless it leaves [`Bus::is_disturbed`] false.
    fn service(&mut self, number: u32, core: &mut Core) -> Result<(), Stop>;

    /// Asked before the instruction at `core.pc` is decoded, whether or not there is RAM there.
    /// `core.current` is the instruction that led here. Consent is remembered until the
    /// instruction's bytes change, so it must depend on nothing else that changes.
    fn check_fetch(&self, _core: &Core) -> Result<(), Stop> {
        Ok(())
    }

    /// Asked before the instruction at `core.pc` first runs.
    fn remark(&self, _core: &Core) -> Option<Remark> {
        None
    }

    /// The address that the instruction at `pc` names, if it is not the one in its bits. That is
    /// how a library reaches a hand-in on a CPU whose operands are short, and how a return
    /// learns where its stack starts.
    fn far_operand(&self, _pc: u32) -> Option<u32> {
        None
    }

    /// If the machine stands inside one of the board's own services, a program counter within the
    /// instruction that called it.
    fn caller(&self, _core: &Core) -> Option<u32> {
        None
    }

    /// Whether the program goes on after an instruction has faulted. The board makes that possible.
    fn carry_on(&mut self, _core: &mut Core, _fault: &str) -> bool {
        false
    }

    /// The first fault that the program carried on from, and its program counter. It is how the
    /// run ends.
    fn ignored_fault(&self) -> Option<(u32, String)> {
        None
    }

    /// Takes any interrupt that is due, and returns the step count at which one next may be.
    /// Called by then, after each use of a device or service, and at other times that differ
    /// from run to run, when it must change nothing.
    fn interrupt(&mut self, _core: &mut Core) -> Option<u64> {
        None
    }

    /// Whether a handler is going to run, even if no input comes.
    fn may_interrupt(&self, core: &Core) -> bool {
        core.bus.alarm.is_some()
    }

    /// `None` if the machine has no table of handlers.
    fn interrupts(&self, _core: &Core) -> Option<Interrupts> {
        None
    }

    /// For the checks: what has no value on a machine that has just booted.
    fn unset(&self, _core: &Core, _image: &Image) -> Unset {
        Unset::default()
    }

    /// For the checks: what [`Board::service`] is about to do with the registers.
    fn service_effects(&self, _number: u32, _core: &Core, _effects: &mut dyn Effects) {}

    /// For the checks: a bit for each interrupt that a handler has still to say is done.
    fn lines_in_service(&self, _core: &Core) -> u32 {
        0
    }

    /// For the checks: what a program that has exited should have put back.
    fn left_behind(&self, _core: &Core, _image: &Image) -> Vec<Remark> {
        Vec::new()
    }

    /// Whether a hardware interrupt's handler seems to be under way.
    fn is_in_handler(&self, _core: &Core) -> bool {
        false
    }
}

dyn_clone::clone_trait_object!(Board);

/// A CPU's registers and its bus. As a [`Domain`] of plain numbers, it is the interpreter.
pub struct Core {
    pub registers: Cells,
    /// The program counter of the next instruction.
    pub pc: u32,
    /// That of the instruction being run, or last run. A service that stops the machine may
    /// point this at its caller, so that the program's own line is blamed.
    pub current: u32,
    pub bus: Bus,
}

impl Core {
    pub fn new(bus: Bus, pc: u32) -> Core {
        Core { registers: [0; MAX_CELLS], pc, current: pc, bus }
    }

    #[inline(always)]
    pub fn register(&self, register: Register) -> u32 {
        self.registers[register.index()]
    }
}

impl Domain for Core {
    type Value = u32;

    #[inline(always)]
    fn constant(&mut self, n: u32) -> u32 {
        n
    }

    #[inline(always)]
    fn known(&self, value: u32) -> Option<u32> {
        Some(value)
    }

    #[inline(always)]
    fn binary(&mut self, op: Op, a: u32, b: u32) -> u32 {
        op.apply(a, b)
    }

    #[inline(always)]
    fn choose(&mut self, condition: u32, a: u32, b: u32) -> u32 {
        self.registers.choose(condition, a, b)
    }

    #[inline(always)]
    fn get(&mut self, register: Register) -> u32 {
        self.register(register)
    }

    #[inline(always)]
    fn put(&mut self, register: Register, value: u32) {
        self.registers[register.index()] = value;
    }

    #[inline(always)]
    fn load(&mut self, width: Width, address: u32) -> Flow<u32> {
        self.bus.load(width, address)
    }

    #[inline(always)]
    fn store(&mut self, width: Width, address: u32, value: u32) -> Flow {
        self.bus.store(width, address, value)
    }

    #[inline(always)]
    fn jump_if(&mut self, condition: u32, target: u32) {
        if condition != 0 {
            self.pc = target;
        }
    }

    #[inline(always)]
    fn trap_if(&mut self, condition: u32, trap: Trap) -> Flow {
        self.registers.trap_if(condition, trap)
    }

    #[inline(always)]
    fn assist(&mut self, assist: Assist, numbers: [[u32; 3]; 2]) -> Flow<[u32; 2]> {
        let join =
            |[low, high, top]: [u32; 3]| Wide { bits: u64::from(high) << 32 | u64::from(low), top };
        let result = assist(&mut self.registers, join(numbers[0]), join(numbers[1]));
        Ok([result as u32, (result >> 32) as u32])
    }

    #[inline(always)]
    fn fetch(&mut self, width: Width, address: u32) -> Flow<u32> {
        let memory = &self.bus.memory;
        let offset = memory.offset_of(address, width.bytes() as usize);
        Ok(memory.load_at(offset.expect("code is in RAM"), width))
    }

    #[inline(always)]
    fn store_block(
        &mut self,
        width: Width,
        address: u32,
        count: u32,
        contents: Contents<u32>,
    ) -> Flow {
        let bus = &mut self.bus;
        let more_steps = u64::from(count.saturating_sub(1));
        let has_time = more_steps == 0 || bus.clock.steps + more_steps < bus.deadline;
        if !has_time || bus.store_block(width, address, count, contents).is_none() {
            return Err(Trap::Native);
        }
        bus.clock.steps += more_steps;
        Ok(())
    }

    #[inline(always)]
    fn input(&mut self, width: Width, port: u32) -> Flow<u32> {
        let access = Access { next: self.pc, ..Access::new(width, port, self.bus.clock) };
        self.bus.read_device(Space::Ports, access)
    }

    #[inline(always)]
    fn output(&mut self, width: Width, port: u32, value: u32) -> Flow {
        self.bus.write_device(Space::Ports, width, port, value)
    }
}

pub struct Machine {
    pub core: Core,
    pub board: Box<dyn Board>,
    /// What the board and the checks have remarked on. Like a cache, it is not state.
    pub remarks: Vec<Remark>,
}

/// The whole state of a machine. Caches are not state, and are not in it.
#[derive(Clone)]
pub struct Snapshot {
    registers: Cells,
    pc: u32,
    current: u32,
    memory: MemorySnapshot,
    devices: Devices,
    clock: Clock,
    activity: u64,
    is_disturbed: bool,
    board: Box<dyn Board>,
}

impl Snapshot {
    pub fn steps(&self) -> u64 {
        self.clock.steps
    }

    pub fn memory(&self) -> &MemorySnapshot {
        &self.memory
    }
}

impl Machine {
    pub fn new(core: Core, board: impl Board + 'static) -> Machine {
        Machine { core, board: Box::new(board), remarks: Vec::new() }
    }

    /// Lets the board look at the instruction at `core.pc`, which is about to be decoded.
    pub fn before_decoding(&mut self) -> Result<(), Stop> {
        self.board.check_fetch(&self.core)?;
        let is_new = |new: &Remark| self.remarks.iter().all(|old| old.check != new.check);
        let remark = self.board.remark(&self.core).filter(is_new);
        self.remarks.extend(remark.map(|new| Remark { step: self.core.bus.clock.steps, ..new }));
        Ok(())
    }

    pub fn snapshot(&mut self) -> Snapshot {
        let Core { registers, pc, current, ref mut bus } = self.core;
        Snapshot {
            registers,
            pc,
            current,
            memory: bus.memory.snapshot(bus.clock.steps),
            devices: bus.devices.clone(),
            clock: bus.clock,
            activity: bus.activity,
            is_disturbed: bus.is_disturbed,
            board: self.board.clone(),
        }
    }

    /// `snapshot` is of this machine, or of one booted in the same way.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let core = &mut self.core;
        core.registers = snapshot.registers;
        core.pc = snapshot.pc;
        core.current = snapshot.current;
        core.bus.memory.restore(&snapshot.memory);
        core.bus.devices = snapshot.devices.clone();
        core.bus.clock = snapshot.clock;
        core.bus.activity = snapshot.activity;
        core.bus.is_disturbed = snapshot.is_disturbed;
        self.board = snapshot.board.clone();
    }
}
