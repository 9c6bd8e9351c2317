use crate::{Core, Domain, Effects, Flow, Habits, Stop, Trap};

pub const MAX_CELLS: usize = 128;

pub type Cells = [u32; MAX_CELLS];

/// Names one cell of a CPU's state. Cells need not be what a programmer sees: flags may be
/// kept as the operands that set them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub u8);

impl Register {
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize % MAX_CELLS
    }
}

/// What the compiler may assume about a register.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// The only bits that are ever set.
    pub mask: u32,
    pub nature: Nature,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    Plain,
    /// It seldom changes (a segment, a mode), so code is compiled for its present value.
    Steady,
    /// It is moved about more than it is worked on, so it is not worth a register of the host's.
    Bulky,
    /// An [`Assist`](crate::Assist) may use it, so every get and put happens at once and in place.
    /// If a meaning may still give up after a put, a second one must change nothing more.
    Shared,
}

impl Cell {
    pub const UNUSED: Cell = Cell { mask: 0, nature: Nature::Plain };

    pub const fn bits(count: u32) -> Cell {
        Cell { mask: u32::MAX >> (32 - count), nature: Nature::Plain }
    }

    pub const fn steady(self) -> Cell {
        Cell { nature: Nature::Steady, ..self }
    }

    pub const fn bulky(self) -> Cell {
        Cell { nature: Nature::Bulky, ..self }
    }

    pub const fn shared(self) -> Cell {
        Cell { nature: Nature::Shared, ..self }
    }

    pub fn is_steady(self) -> bool {
        self.nature == Nature::Steady
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Decoded<I> {
    pub instruction: I,
    pub byte_count: u8,
    /// The program counter of the instruction that follows.
    pub next: u32,
}

/// An instruction that enters or leaves a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Call,
    Return,
    /// From an interrupt's or an exception's handler.
    Resume,
}

/// An instruction set. It holds no state: that is all in a [`Core`].
pub trait Cpu: 'static {
    type Instruction: Copy + Send;

    /// The longest instruction, in bytes.
    const MAX_LENGTH: usize;

    const HABITS: Habits = Habits::NONE;

    const HAS_DELAY_SLOTS: bool = false;

    fn cell(register: Register) -> Cell;

    /// The bus address that a program counter points at. They differ where there are segments.
    #[inline(always)]
    fn address_of(pc: u32) -> u32 {
        pc
    }

    /// `bytes` starts at the instruction and is `MAX_LENGTH` long. Nonsense decodes to an
    /// instruction that traps.
    fn decode(pc: u32, bytes: &[u8]) -> Decoded<Self::Instruction>;

    /// The same instruction, naming another address.
    /// See [`Board::far_operand`](crate::Board::far_operand).
    fn with_operand(instruction: Self::Instruction, _address: u32) -> Self::Instruction {
        instruction
    }

    /// For an instruction that keeps being rewritten: a form that [fetches](Domain::fetch) the
    /// numbers at its end each time that it runs, and how many bytes come before those.
    fn loosen(_pc: u32, _bytes: &[u8]) -> Option<(Self::Instruction, u8)> {
        None
    }

    /// The instruction's meaning.
    fn execute<D: Domain>(domain: &mut D, instruction: &Self::Instruction) -> Flow;

    /// [`Cpu::execute`] for the interpreter, which a CPU may reach by a shorter way.
    #[inline(always)]
    fn interpret(core: &mut Core, instruction: &Self::Instruction) -> Flow {
        Self::execute(core, instruction)
    }

    /// Finishes, in plain Rust, an instruction whose meaning trapped. `core.current` is its
    /// program counter and `core.pc` is where the machine goes next.
    fn finish(core: &mut Core, instruction: &Self::Instruction, trap: Trap) -> Result<(), Stop>;

    fn transfer(_instruction: &Self::Instruction) -> Option<Transfer> {
        None
    }

    /// Whether its meaning jumps to itself, in a domain that [loops](Domain::LOOPS).
    fn repeats(_instruction: &Self::Instruction) -> bool {
        false
    }

    /// Whether a jump has been made that takes effect after the next instruction.
    fn is_in_delay_slot(_core: &Core) -> bool {
        false
    }

    /// On the bus.
    #[inline(always)]
    fn top_of_stack(core: &Core) -> u32 {
        core.register(Self::HABITS.stack_pointer)
    }

    /// What [`Cpu::finish`] is about to do with the registers.
    fn effects(_: &Self::Instruction, _: Trap, _: &Core, _: &mut dyn Effects) {}

    fn disassemble(pc: u32, bytes: &[u8]) -> String;

    fn describe() -> Description;

    /// Reads the register that [`RegisterInfo::id`] names.
    fn read_register(core: &Core, id: u16) -> u32;

    /// `value` fits [`RegisterInfo::bits`].
    fn write_register(core: &mut Core, id: u16, value: u32);
}

/// What front ends need in order to show a CPU that they know nothing about.
#[derive(Clone, Debug)]
pub struct Description {
    pub name: &'static str,
    /// In the order shown. One of them answers to the name `pc`.
    pub registers: Vec<RegisterInfo>,
    /// Hex digits in an address.
    pub address_digits: usize,
    /// A program counter as this CPU's programmers write it.
    pub format_pc: fn(u32) -> String,
}

/// A register as a programmer sees it.
#[derive(Clone, Debug, Default)]
pub struct RegisterInfo {
    /// Means something only to the CPU.
    pub id: u16,
    /// Lower case, with no `$`.
    pub name: String,
    pub aliases: Vec<String>,
    pub bits: u32,
    /// The heading it is listed under. The first group is the everyday one. `None` for a part
    /// of another register, which can be named but is not listed.
    pub group: Option<&'static str>,
    /// Named bits, and their positions.
    pub flags: &'static [(&'static str, u32)],
    /// The bits are an IEEE single.
    pub float: bool,
}

impl Description {
    /// Finds a register by any of its names, in any case, with or without `$`.
    pub fn register(&self, name: &str) -> Option<&RegisterInfo> {
        let name = name.strip_prefix('$').unwrap_or(name).to_ascii_lowercase();
        self.registers.iter().find(|info| info.name == name || info.aliases.contains(&name))
    }
}
