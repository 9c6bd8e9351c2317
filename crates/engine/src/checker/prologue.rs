//! Which registers a routine starts by saving, found by running its instructions in order on names
//! instead of numbers.

use asmlab_machine::{Core, Cpu, Domain, Flow, MAX_CELLS, Op, Operand, Register, Trap, Width};

const LONGEST_PROLOGUE: usize = 24;
const LONGEST_ROUTINE: usize = 512;

/// Each has a bit for each of the CPU's watched registers.
#[derive(Clone, Copy, Default)]
pub struct Saves {
    /// Saved, and last given a value by a load.
    pub reloaded: u16,
    /// Saved in a variable that the routine never reads, and not the first register nor
    /// another that looks like a result.
    pub forgotten: u16,
}

/// For the routine that lies from `pc` to `exit`.
#[cold]
pub fn saves<C: Cpu>(core: &Core, mut pc: u32, exit: u32) -> Saves {
    let cells = std::array::from_fn(|cell| Name::Entry(Register(cell as u8)));
    let mut scan = Scan {
        cells,
        read: 0,
        results: 0,
        is_in_prologue: true,
        stores: Vec::new(),
        loads: Vec::new(),
    };
    for count in 0..LONGEST_ROUTINE {
        let bytes = core.bus.memory.padded_bytes(C::address_of(pc), C::MAX_LENGTH);
        let decoded = C::decode(pc, &bytes);
        scan.read = 0;
        scan.is_in_prologue &=
            count < LONGEST_PROLOGUE && C::transfer(&decoded.instruction).is_none();
        scan.is_in_prologue &= C::execute(&mut scan, &decoded.instruction).is_ok();
        if pc == exit {
            break;
        }
        pc = decoded.next;
    }
    let mut saves = Saves::default();
    for (index, &register) in C::HABITS.watched.iter().enumerate() {
        if let Some(&(_, place)) = scan.stores.iter().find(|&&(own, _)| own == register) {
            let is_unread = matches!(place, Name::Number(_)) && !scan.loads.contains(&place);
            saves.reloaded |= u16::from(scan.cells[register.index()] == Name::Loaded) << index;
            let is_result = index == 0 || scan.results >> register.index() & 1 != 0;
            saves.forgotten |= u16::from(is_unread && pc == exit && !is_result) << index;
        }
    }
    saves
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Name {
    /// What this register held on entry.
    Entry(Register),
    Number(u32),
    Loaded,
    Unknown,
}

struct Scan {
    cells: [Name; MAX_CELLS],
    /// A bit for each cell: those that this instruction has read, and those that look like results,
    /// having been worked out from others and not read since.
    read: u128,
    results: u128,
    is_in_prologue: bool,
    stores: Vec<(Register, Name)>,
    loads: Vec<Name>,
}

impl Operand<Scan> for Name {
    fn value(self, _: &mut Scan) -> Name {
        self
    }
}

impl Domain for Scan {
    type Value = Name;

    fn constant(&mut self, n: u32) -> Name {
        Name::Number(n)
    }

    fn known(&self, _: Name) -> Option<u32> {
        None
    }

    fn binary(&mut self, op: Op, a: Name, b: Name) -> Name {
        let only_truncates = op == Op::And && a == Name::Loaded && b == Name::Number(0xffff);
        if only_truncates { a } else { Name::Unknown }
    }

    fn choose(&mut self, _: Name, _: Name, _: Name) -> Name {
        Name::Unknown
    }

    fn get(&mut self, register: Register) -> Name {
        self.read |= 1 << register.index();
        self.results &= !self.read;
        self.cells[register.index()]
    }

    fn put(&mut self, register: Register, value: Name) {
        let is_result = value == Name::Unknown && self.read >> register.index() & 1 == 0;
        self.results |= u128::from(is_result) << register.index();
        // A number is true only on one path, and taking an address is as good as reading there.
        let is_number = matches!(value, Name::Number(_));
        self.loads.extend(is_number.then_some(value));
        self.cells[register.index()] = if is_number { Name::Unknown } else { value };
    }

    fn load(&mut self, _: Width, address: Name) -> Flow<Name> {
        self.is_in_prologue = false;
        self.loads.push(address);
        Ok(Name::Loaded)
    }

    fn store(&mut self, _: Width, address: Name, value: Name) -> Flow {
        if let (Name::Entry(register), true) = (value, self.is_in_prologue) {
            self.stores.push((register, address));
        }
        Ok(())
    }

    fn jump_if(&mut self, _: Name, _: Name) {
        self.is_in_prologue = false;
    }

    fn trap_if(&mut self, _: Name, _: Trap) -> Flow {
        Ok(())
    }
}
