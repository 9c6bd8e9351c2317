//! Both back ends, side by side, on programs that do anything at all.

use std::ops::Range;

use asmlab_engine::{BackEnd, Engine};
use asmlab_machine::{
    Access, Board, Bus, Core, Cpu, Device, Devices, Layout, Machine, Register, Space, Stop, Width,
};
use fastrand::Rng;

/// Set `ASMLAB_SEEDS` for a longer search.
const SEEDS: u64 = 40;
/// One that sent a misaligned store to a device.
const FOUND_SEED: u64 = 531;
const SLICES: usize = 300;

pub struct RandomProgram {
    pub layout: Layout,
    /// Where some runs have a device in place of RAM.
    pub hole: Range<u32>,
    pub code: Vec<u8>,
    pub code_addresses: Range<u32>,
    /// The program counter of each instruction.
    pub starts: Vec<u32>,
    pub registers: Vec<(Register, u32)>,
}

#[derive(Clone)]
struct Fence(Range<u32>, fn(u32) -> u32);

impl Board for Fence {
    fn service(&mut self, _number: u32, _core: &mut Core) -> Result<(), Stop> {
        Ok(())
    }

    fn check_fetch(&self, core: &Core) -> Result<(), Stop> {
        if self.0.contains(&self.1(core.pc)) { Ok(()) } else { Err(Stop::Exited(core.pc)) }
    }
}

/// Remembers all that it is sent. Some uses are quiet, some need the clock, and some the board.
#[derive(Clone, Default)]
struct Digest(u32);

impl Digest {
    fn add(&mut self, width: Width, address: u32, value: u32) {
        self.0 = (self.0 ^ value).wrapping_mul(31).wrapping_add(address + width.bytes());
    }
}

impl Device for Digest {
    fn peek(&self, access: Access, _: &Devices) -> u32 {
        self.0 ^ access.clock.steps as u32 ^ access.next
    }

    fn concerns_board(&self, access: Access, _: Option<u32>) -> bool {
        access.clock.steps.is_multiple_of(3)
    }

    fn write(&mut self, access: Access, value: u32, _: &mut Devices) -> Result<(), Stop> {
        self.add(access.width, access.address, value ^ access.clock.steps as u32);
        Ok(())
    }

    fn read_quietly(&mut self, _: Width, address: u32) -> Option<u32> {
        (!address.is_multiple_of(2)).then_some(self.0 ^ address)
    }

    fn write_quietly(&mut self, width: Width, address: u32, value: u32) -> bool {
        (!value.is_multiple_of(3)).then(|| self.add(width, address, value)).is_some()
    }
}

pub fn boot<C: Cpu>(program: &RandomProgram, seed: u64) -> Machine {
    let mut bus = Bus::new(&program.layout, 1);
    let mut random = Rng::with_seed(seed);
    for window in &program.layout.data {
        let mut junk = vec![0; window.len().min(0x20000) << program.layout.unit_shift];
        random.fill(&mut junk);
        bus.memory.write(window.start, &junk).unwrap();
    }
    bus.memory.write(program.code_addresses.start, &program.code).unwrap();
    bus.map(Space::Ports, 0..=0xffff, Digest::default());
    if seed.is_multiple_of(3) {
        bus.map_again::<Digest>(Space::Memory, program.hole.start..=program.hole.end - 1);
        bus.memory.set_hole(Some(program.hole.clone()));
    }
    let mut core = Core::new(bus, program.starts[0]);
    for &(register, value) in &program.registers {
        core.registers[register.index()] = value;
    }
    Machine::new(core, Fence(program.code_addresses.clone(), C::address_of))
}

/// Stops at random steps and breakpoints, and now and then goes back to a snapshot.
pub fn check<C: Cpu>(generate: fn(&mut Rng) -> RandomProgram) {
    let seeds = std::env::var("ASMLAB_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    let (mut compiled_steps, mut all_steps, mut rewritten) = (0, 0, 0);
    for seed in (0..seeds).chain([FOUND_SEED]) {
        let mut random = Rng::with_seed(seed);
        let program = generate(&mut random);
        let back_ends = [BackEnd::Interpreter, BackEnd::Eager { after: random.u32(8..60) }];
        let mut sides = back_ends.map(|back_end| {
            let mut machine = boot::<C>(&program, seed);
            (Engine::<C>::new(back_end), machine.snapshot(), machine)
        });
        for slice in 0..SLICES {
            let longest = random.choice([3, 40, 400, 400]).unwrap();
            let (steps, event) = (random.u64(1..longest), random.u8(..100));
            let elsewhere = *random.choice(&program.starts).unwrap();
            let before = sides[0].2.core.bus.clock.steps;
            let [expected, actual] =
                sides.each_mut().map(|(engine, _, machine)| engine.run(machine, before + steps));
            assert_eq!(actual, expected, "seed {seed}, slice {slice}");
            assert_same::<C>(
                &sides[1].2.core,
                &sides[0].2.core,
                &program,
                &format!("seed {seed}, slice {slice}"),
            );
            all_steps += sides[0].2.core.bus.clock.steps - before;
            let code = sides[0].2.core.bus.memory.bytes_from(program.code_addresses.start);
            rewritten += u32::from(!code.starts_with(&program.code));

            for (engine, snapshot, machine) in &mut sides {
                match event {
                    0 => *snapshot = machine.snapshot(),
                    1..4 => machine.restore(snapshot),
                    4 => engine.set_breakpoints(&[C::address_of(elsewhere)]),
                    5..10 => engine.set_breakpoints(&[]),
                    _ if expected.is_err() || event < 40 => machine.core.pc = elsewhere,
                    _ => {}
                }
            }
        }
        compiled_steps += sides[1].0.compiled_steps();
    }
    assert!(
        compiled_steps * 4 > all_steps,
        "only {compiled_steps} of {all_steps} steps were compiled"
    );
    assert!(rewritten > 0, "no program changed its own code");
}

/// One run, beside as many runs of one step.
pub fn check_steps<C: Cpu>(generate: fn(&mut Rng) -> RandomProgram) {
    const STEPS: u64 = 400;
    for seed in 0..SEEDS * 4 {
        let program = generate(&mut Rng::with_seed(seed));
        let [at_once, in_steps] = [STEPS, 1].map(|stride| {
            let mut engine = Engine::<C>::new(BackEnd::Interpreter);
            let mut machine = boot::<C>(&program, seed);
            let mut ends = (1..=STEPS / stride).map(|count| count * stride);
            _ = ends.try_for_each(|until| engine.run(&mut machine, until).map(drop));
            machine
        });
        assert_same::<C>(&at_once.core, &in_steps.core, &program, &format!("seed {seed}"));
    }
}

fn assert_same<C: Cpu>(actual: &Core, expected: &Core, program: &RandomProgram, when: &str) {
    let state = |core: &Core| {
        let digest = core.bus.devices.get::<Digest>().0;
        (core.bus.clock.steps, core.bus.activity, core.pc, core.current, core.registers, digest)
    };
    assert_eq!(state(actual), state(expected), "{when}");
    for (register, value) in (0..).map(Register).zip(expected.registers) {
        assert_eq!(value & !C::cell(register).mask, 0, "{when}: {register:?} overflows its cell");
    }
    for window in &program.layout.data {
        let [actual, expected] =
            [actual, expected].map(|core| core.bus.memory.bytes_from(window.start));
        assert!(actual == expected, "{when}: memory differs");
    }
}
