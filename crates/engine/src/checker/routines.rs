//! What a routine or a handler owes its caller: the way back, the stack and its registers.

use asmlab_machine::{Core, Cpu, MAX_CELLS, MOST_WATCHED, Machine, Transfer, Width};

use super::prologue::{Saves, saves};
use super::{Checker, SlipKind};
use crate::calls::{Calls, Frame};
use crate::engine::Exit;

/// In [`OnEntry::excused`], after a bit for each watched register.
const STACK: u16 = 1 << MOST_WATCHED;
const CACHED_SAVES: usize = 127;
const MOST_NESTED_INTERRUPTS: usize = 8;
/// A stack pointer that is further out than this is on another stack.
const LARGEST_SURPLUS: u32 = 1024;
/// How many words of a stack are searched for a return address.
const LARGEST_FRAME: u32 = 16;
/// A routine may return this far past its call, over arguments or an error's jump.
const LONGEST_SKIP: u32 = 256;

/// How things stood as a routine began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OnEntry {
    watched: [u32; MOST_WATCHED],
    stack: u32,
    /// The watched registers that had no value.
    unset: u16,
    /// What is not this routine's fault, since one that it called has been blamed.
    excused: u16,
}

/// What has been learnt about the routines that have returned.
#[derive(Clone)]
pub struct Routines {
    /// What a routine left in each watched register, when its caller had nothing there.
    left: [Option<u32>; MOST_WATCHED],
    /// A cache, by a routine's entry and its return.
    saves: [([u32; 2], Saves); CACHED_SAVES],
}

impl Default for Routines {
    fn default() -> Routines {
        Routines { left: [None; MOST_WATCHED], saves: [Default::default(); CACHED_SAVES] }
    }
}

/// How things stood as an interrupt's handler began.
#[derive(Clone)]
pub struct Interrupted {
    at: u64,
    registers: [u32; MAX_CELLS],
    /// The bit of its line, if the handler must say when it is done.
    line: u32,
}

impl Checker {
    #[inline(always)]
    pub(super) fn on_entry<C: Cpu>(&self, core: &Core) -> OnEntry {
        let mut on_entry =
            OnEntry { stack: core.register(C::HABITS.stack_pointer), ..OnEntry::default() };
        for (index, &register) in C::HABITS.watched.iter().enumerate() {
            on_entry.watched[index] = core.register(register);
            on_entry.unset |= u16::from(self.unset[register.index()] != 0) << index;
        }
        on_entry
    }

    /// Whoever calls from outside knows what the routine may change.
    pub(crate) fn enter_from_outside<C: Cpu>(&mut self, core: &Core, frame: &mut Frame) {
        frame.on_entry = OnEntry { excused: u16::MAX, ..self.on_entry::<C>(core) };
    }

    pub(crate) fn enter_interrupt<C: Cpu>(&mut self, machine: &Machine, frame: &mut Frame) {
        let core = &machine.core;
        frame.on_entry = self.on_entry::<C>(core);
        self.define_register(C::HABITS.stack_pointer, u32::MAX);
        if self.interrupted.len() == MOST_NESTED_INTERRUPTS {
            self.interrupted.remove(0);
        }
        let outer = self.interrupted.iter().fold(0, |all, outer| all | outer.line);
        let lines = machine.board.lines_in_service(core) & !outer;
        let line = lines & lines.wrapping_neg();
        self.interrupted.push(Interrupted { at: frame.called_at, registers: core.registers, line });
    }

    /// Says how many frames are left.
    #[inline(always)]
    pub(super) fn check_return<C: Cpu>(
        &mut self,
        machine: &Machine,
        calls: &mut Calls,
        exit: Exit,
    ) -> usize {
        let core = &machine.core;
        let Some(frame) = calls.frames.last().filter(|frame| frame.returns_to == core.pc) else {
            return self.check_odd_return::<C>(core, calls, exit);
        };
        if frame.is_handler || exit.transfer == Transfer::Resume {
            self.check_handler::<C>(machine, frame, exit);
            return 1;
        }
        let mut changed = 0;
        for (index, &register) in C::HABITS.watched.iter().enumerate() {
            changed |= u16::from(core.register(register) != frame.on_entry.watched[index]) << index;
        }
        let is_suspect = changed != 0
            && (C::HABITS.preserves_watched || {
                let Saves { reloaded, forgotten } = self.saves::<C>(core, frame.entry, exit.pc);
                changed & forgotten != 0 || (changed & reloaded).count_ones() > 1
            });
        if is_suspect {
            self.check_registers::<C>(core, calls, exit, changed);
        }
        if C::HABITS.link.is_some()
            && calls.frames.last().is_some_and(|own| own.on_entry.stack != exit.stack)
        {
            self.check_balance::<C>(core, calls, exit);
        }
        1
    }

    #[inline(always)]
    fn saves<C: Cpu>(&mut self, core: &Core, entry: u32, exit: u32) -> Saves {
        let cached = &mut self.routines.saves[exit as usize % CACHED_SAVES];
        if cached.0 != [entry, exit] {
            *cached = ([entry, exit], saves::<C>(core, entry, exit));
        }
        cached.1
    }

    #[inline(never)]
    fn check_registers<C: Cpu>(
        &mut self,
        core: &Core,
        calls: &mut Calls,
        exit: Exit,
        changed: u16,
    ) {
        let Some((frame, outer)) = calls.frames.split_last_mut() else { return };
        let (entry, OnEntry { watched, unset, excused, .. }) = (frame.entry, frame.on_entry);
        let (mut owed, mut exchanged) = (changed, 0);
        if !C::HABITS.preserves_watched {
            let Saves { reloaded, forgotten } = self.saves::<C>(core, entry, exit.pc);
            exchanged = swapped::<C>(core, frame, changed & reloaded);
            owed &= forgotten & !exchanged;
        }
        outer.last_mut().into_iter().for_each(|caller| caller.on_entry.excused |= owed | exchanged);
        // Where the caller has put nothing of its own, the register is a result or a global variable.
        for index in members(owed & !excused) {
            let left = &mut self.routines.left[index];
            if unset >> index & 1 != 0 || *left == Some(watched[index]) {
                *left = Some(core.register(C::HABITS.watched[index]));
                owed &= !(1 << index);
            }
        }
        let [owed, exchanged] = [owed, exchanged].map(|set| cells::<C>(set & !excused));
        let kind = match (owed, exchanged) {
            (0, 0) => return,
            (registers, 0) => SlipKind::Clobbered { entry, registers },
            (_, registers) => SlipKind::Swapped { entry, registers },
        };
        if self.is_own::<C>(exit.pc) {
            self.note(core.bus.clock.steps - 1, exit.pc, kind);
        }
    }

    /// For a routine that has moved the stack pointer.
    #[inline(never)]
    fn check_balance<C: Cpu>(&mut self, core: &Core, calls: &mut Calls, exit: Exit) {
        let Some((frame, outer)) = calls.frames.split_last_mut() else { return };
        let surplus = surplus::<C>(frame, exit);
        let word = if core.bus.memory.unit_shift() == 0 { Width::W32 } else { Width::W16 };
        let stride = word.bytes() >> core.bus.memory.unit_shift();
        let holds = |start: u32, link: u32| {
            let words = 0..(surplus.unsigned_abs() / stride).min(LARGEST_FRAME);
            words
                .into_iter()
                .any(|at| core.bus.peek(word, start.wrapping_add(at * stride)) == Some(link))
        };
        let is_wrong = if C::HABITS.stack_holds_results {
            surplus > 0 && holds(exit.stack, frame.returns_to)
        } else {
            // Some courses have a routine pop its arguments.
            surplus > 0
                || exit.stack > self.stacks[0].highest().saturating_add(stride)
                || outer.last().is_some_and(|caller| {
                    exit.stack > caller.on_entry.stack
                        || holds(frame.on_entry.stack, caller.returns_to)
                })
        };
        if !is_wrong {
            return;
        }
        outer.last_mut().into_iter().for_each(|caller| caller.on_entry.excused |= STACK);
        if frame.on_entry.excused & STACK == 0 && self.is_own::<C>(exit.pc) {
            let kind = SlipKind::Unbalanced { entry: frame.entry, surplus, lost_way: false };
            self.note(core.bus.clock.steps - 1, exit.pc, kind);
        }
    }

    #[inline(never)]
    fn check_handler<C: Cpu>(&mut self, machine: &Machine, frame: &Frame, exit: Exit) {
        if !frame.is_handler {
            self.last_hook = [frame.entry, exit.pc];
            return;
        }
        let index = self.interrupted.iter().rposition(|own| own.at == frame.called_at);
        let Some(before) = index.and_then(|index| self.interrupted.drain(index..).next()) else {
            return;
        };
        // The machine's own handler may have called the program's, or been jumped to by it.
        let ways = [[frame.entry, exit.pc], [frame.entry; 2], self.last_hook];
        let Some([entry, pc]) =
            ways.into_iter().find(|way| way.iter().all(|&pc| self.is_own::<C>(pc)))
        else {
            return;
        };
        let (core, step) = (&machine.core, machine.core.bus.clock.steps - 1);
        if machine.board.lines_in_service(core) & before.line != 0 {
            self.note(step, pc, SlipKind::NoEndOfInterrupt { entry });
        }
        let differs = |cell: &usize| core.registers[*cell] != before.registers[*cell];
        let changed = (0..MAX_CELLS).filter(differs).fold(0, |all, cell| all | 1_u128 << cell);
        let registers = changed & C::HABITS.general;
        // On another stack, it has switched to another task.
        if registers != 0 && exit.stack == frame.on_entry.stack {
            self.note(step, pc, SlipKind::ClobberedByHandler { entry, registers });
        }
    }

    /// For a return that does not go back to the last call. Says how many frames are left.
    #[cold]
    #[inline(never)]
    fn check_odd_return<C: Cpu>(&mut self, core: &Core, calls: &Calls, exit: Exit) -> usize {
        let (to, frame) = (core.pc, calls.frames().last());
        if let Some(count) = calls.unwinding(to) {
            return count;
        }
        let has_forgotten = frame.is_none() && calls.depth() > 0;
        let is_known = self.is_own::<C>(exit.pc) && !self.image.lines.is_empty();
        if has_forgotten || !is_known || self.at_start.exit == Some(to) {
            return 1;
        }
        let (step, address) = (core.bus.clock.steps - 1, C::address_of(to));
        let is_line = self.image.line_at(address).is_some_and(|line| line.address == address)
            && self.is_own::<C>(to);
        let is_label = || {
            // A zero from the stack leads to the start of the segment, where there is often a label.
            let mut symbols = self.image.symbols.iter();
            symbols.any(|symbol| symbol.address == Some(address) && symbol.value != 0)
        };
        if let Some(call) = call_before::<C>(core, exit).filter(|&call| self.is_own::<C>(call))
            && exit.transfer == Transfer::Return
            && frame.is_none_or(|frame| call != frame.returns_to)
        {
            self.note(
                step,
                exit.pc,
                SlipKind::StaleLink { call, entry: frame.map(|own| own.entry) },
            );
            return 0;
        }
        let Some(frame) = frame else { return 0 };
        let surplus = surplus::<C>(frame, exit);
        let has_own_stack = C::HABITS.link.is_none() && surplus.unsigned_abs() > LARGEST_SURPLUS;
        let skips = to.wrapping_sub(frame.returns_to) <= LONGEST_SKIP && surplus == 0;
        // A handler may go on to another task, or past what faulted.
        let may_resume =
            is_line || self.is_own::<C>(to) && (surplus == 0 || C::HABITS.link.is_some());
        if is_line && (skips || has_own_stack) || exit.transfer == Transfer::Resume && may_resume {
            return 1;
        } else if is_line && is_label() {
            // It is only a jump, unless it stands in for the return.
            return usize::from(surplus == 0 && C::HABITS.link.is_none());
        }
        let Frame { entry, from: called_from, .. } = *frame;
        let kind = match surplus != 0 && !has_own_stack && C::HABITS.link.is_none() {
            true => SlipKind::Unbalanced { entry, surplus, lost_way: true },
            false => SlipKind::WrongReturn { entry, called_from, to },
        };
        self.note(step, exit.pc, kind);
        1
    }
}

/// How many addresses a routine has left on the stack.
fn surplus<C: Cpu>(frame: &Frame, exit: Exit) -> i32 {
    let spare_bits = C::cell(C::HABITS.stack_pointer).mask.leading_zeros() % 32;
    (frame.on_entry.stack.wrapping_sub(exit.stack) << spare_bits) as i32 >> spare_bits
}

/// Those of the `changed` watched registers that have exchanged values with another.
fn swapped<C: Cpu>(core: &Core, frame: &Frame, changed: u16) -> u16 {
    let now = |index: usize| core.register(C::HABITS.watched[index]);
    let then = &frame.on_entry.watched;
    let mut found = 0;
    for a in members(changed) {
        for b in members(changed & !(u16::MAX << a)) {
            found |= u16::from(now(a) == then[b] && now(b) == then[a]) * (1 << a | 1 << b);
        }
    }
    found
}

#[inline]
fn members(set: u16) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// From a bit for each watched register, to a bit for each cell.
fn cells<C: Cpu>(watched: u16) -> u128 {
    members(watched).fold(0, |all, index| all | 1 << C::HABITS.watched[index].index())
}

/// The call that a return has gone back to, on a CPU with a link register.
fn call_before<C: Cpu>(core: &Core, exit: Exit) -> Option<u32> {
    C::HABITS.link?;
    let length = C::MAX_LENGTH as u32 >> core.bus.memory.unit_shift();
    let was_delayed = core.current != exit.pc;
    let pc = core.pc.wrapping_sub(length << u32::from(was_delayed));
    let bytes = core.bus.memory.padded_bytes(C::address_of(pc), C::MAX_LENGTH);
    (C::transfer(&C::decode(pc, &bytes).instruction) == Some(Transfer::Call)).then_some(pc)
}
