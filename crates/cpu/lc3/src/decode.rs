use asmlab_machine::Register;

/// Memory below this address is the operating system's.
pub const USER_START: u16 = 0x3000;

/// One variant for each thing that the interpreter does, so that running it takes one `match`.
/// Offsets from the program counter are already addresses, and the rest are sign-extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Instruction {
    Add { to: Register, a: Register, b: Register },
    AddImmediate { to: Register, a: Register, value: u16 },
    And { to: Register, a: Register, b: Register },
    AndImmediate { to: Register, a: Register, value: u16 },
    Multiply { to: Register, a: Register, b: Register },
    MultiplyImmediate { to: Register, a: Register, value: u16 },
    Subtract { to: Register, a: Register, b: Register },
    Not { to: Register, a: Register },

    LoadAddress { to: Register, address: u16 },
    Load { to: Register, address: u16 },
    LoadIndirect { to: Register, pointer: u16 },
    LoadOffset { to: Register, base: Register, offset: u16 },
    Store { from: Register, address: u16 },
    StoreIndirect { from: Register, pointer: u16 },
    StoreOffset { from: Register, base: Register, offset: u16 },

    /// A branch on no condition.
    Nothing,
    IfNegative { target: u16 },
    IfZero { target: u16 },
    IfPositive { target: u16 },
    UnlessNegative { target: u16 },
    UnlessZero { target: u16 },
    UnlessPositive { target: u16 },
    Branch { target: u16 },
    Jump { base: Register },
    /// PennSim's JMPT, with which its operating systems start a program.
    JumpToUser { base: Register },
    Call { target: u16, next: u16 },
    CallRegister { base: Register, next: u16 },
    Trap { vector: u8, next: u16 },
    ReturnFromInterrupt,

    /// The word xF1nn, in system memory only: how the operating system calls on its board.
    Service { number: u8 },
    Illegal { word: u16 },
}

impl Instruction {
    /// The register that gets its result, and with it the condition codes.
    pub fn destination(self) -> Option<Register> {
        use Instruction::*;

        match self {
            Add { to, .. }
            | AddImmediate { to, .. }
            | And { to, .. }
            | AndImmediate { to, .. }
            | Multiply { to, .. }
            | MultiplyImmediate { to, .. }
            | Subtract { to, .. }
            | Not { to, .. }
            | LoadAddress { to, .. }
            | Load { to, .. }
            | LoadIndirect { to, .. }
            | LoadOffset { to, .. } => Some(to),
            _ => None,
        }
    }

    /// JSR, JSRR or TRAP.
    pub fn is_call(self) -> bool {
        use Instruction::*;

        matches!(self, Call { .. } | CallRegister { .. } | Trap { .. })
    }

    /// Whether only PennSim has it.
    pub fn is_pennsims(self) -> bool {
        use Instruction::*;

        matches!(
            self,
            Multiply { .. } | MultiplyImmediate { .. } | Subtract { .. } | JumpToUser { .. }
        )
    }

    /// The same instruction with another label, if it has one.
    pub fn naming(mut self, label: u16) -> Instruction {
        use Instruction::*;

        match &mut self {
            LoadAddress { address, .. } | Load { address, .. } | Store { address, .. } => {
                *address = label;
            }
            LoadIndirect { pointer, .. } | StoreIndirect { pointer, .. } => *pointer = label,
            IfNegative { target }
            | IfZero { target }
            | IfPositive { target }
            | UnlessNegative { target }
            | UnlessZero { target }
            | UnlessPositive { target }
            | Branch { target }
            | Call { target, .. } => *target = label,
            _ => {}
        }
        self
    }
}

/// What `word` means at the address `pc`. A bit that should be fixed and is not makes it illegal,
/// which stops a program soon after it strays into its data.
pub fn decode(pc: u16, word: u16) -> Instruction {
    use Instruction::*;

    let register = |lowest_bit: u16| Register((word >> lowest_bit & 7) as u8);
    let signed = |bits: u32| ((word << (16 - bits)) as i16 >> (16 - bits)) as u16;
    let next = pc.wrapping_add(1);
    let (to, a, b) = (register(9), register(6), register(0));
    let (from, base) = (to, a);
    let (value, offset, address) = (signed(5), signed(6), next.wrapping_add(signed(9)));
    let is_immediate = word & 0x20 != 0;

    match word >> 12 {
        0x0 => branch(word >> 9, address),
        0x1 if is_immediate => AddImmediate { to, a, value },
        0x1 if word & 0x18 == 0 => Add { to, a, b },
        0x1 if word & 0x18 == 0x10 => Subtract { to, a, b },
        0x2 => Load { to, address },
        0x3 => Store { from, address },
        0x4 if word & 0x0800 != 0 => Call { target: next.wrapping_add(signed(11)), next },
        0x4 if word & 0x063F == 0 => CallRegister { base, next },
        0x5 if is_immediate => AndImmediate { to, a, value },
        0x5 if word & 0x18 == 0 => And { to, a, b },
        0x6 => LoadOffset { to, base, offset },
        0x7 => StoreOffset { from, base, offset },
        0x8 if word == 0x8000 => ReturnFromInterrupt,
        0x9 if word & 0x3F == 0x3F => Not { to, a },
        0xA => LoadIndirect { to, pointer: address },
        0xB => StoreIndirect { from, pointer: address },
        0xC if word & 0x0E3F == 0 => Jump { base },
        0xC if word & 0x0E3F == 1 => JumpToUser { base },
        0xD if is_immediate => MultiplyImmediate { to, a, value },
        0xD if word & 0x18 == 0 => Multiply { to, a, b },
        0xE => LoadAddress { to, address },
        0xF if word >> 8 == 0xF0 => Trap { vector: word as u8, next },
        0xF if word >> 8 == 0xF1 && pc < USER_START => Service { number: word as u8 },
        _ => Illegal { word },
    }
}

fn branch(nzp: u16, target: u16) -> Instruction {
    match nzp {
        0b000 => Instruction::Nothing,
        0b100 => Instruction::IfNegative { target },
        0b010 => Instruction::IfZero { target },
        0b001 => Instruction::IfPositive { target },
        0b011 => Instruction::UnlessNegative { target },
        0b101 => Instruction::UnlessZero { target },
        0b110 => Instruction::UnlessPositive { target },
        _ => Instruction::Branch { target },
    }
}
