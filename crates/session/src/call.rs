//! Calling one routine from outside, as its caller would.

use crate::{Action, Field, Linkage, Session, State, Unknown};

/// Registers and flags are named as for [`Session::field`].
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub routine: String,
    pub linkage: Linkage,
    pub arguments: Vec<(String, u32)>,
    /// Pushed in order.
    pub stack: Vec<u32>,
    /// Naming any part of a preserved register frees all of it.
    pub returns: Vec<String>,
    /// How many words the routine leaves on top of the stack.
    pub stack_results: u32,
    /// In place of the platform's own list.
    pub preserved: Option<Vec<String>>,
    /// For the junk that the other registers start with.
    pub seed: u64,
}

/// A call that has begun. Run the session until [`Session::has_returned`].
pub struct OpenCall {
    /// The stack pointers that a return may leave, with the arguments and without, if it matters.
    balanced: Option<[u32; 2]>,
    stack_results: u32,
    /// Each with its value on entry.
    preserved: Vec<(Field, u32)>,
    /// Each with its junk, and the value that the junk hides.
    junk: Vec<(Field, u32, u32)>,
    /// The results that start as junk, each with that junk.
    results: Vec<(Field, u32)>,
    /// What to put back, whatever the routine does.
    outer: Vec<(Field, u32)>,
    outer_pc: u32,
    outer_instruction: u32,
    outer_ending: Option<State>,
    outer_stops: Vec<u32>,
}

/// How a routine came back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Returned {
    /// From the top down.
    pub stack_results: Vec<u32>,
    /// Preserved registers that were not: name, value on entry, and value on return.
    pub clobbered: Vec<(String, u32, u32)>,
    /// Result registers that still hold the junk that they started with.
    pub unset: Vec<String>,
    /// Words that the routine left on the stack or, if negative, took off it.
    pub stack_surplus: i32,
}

impl Session {
    /// How a routine returns, going by its code.
    pub fn linkage(&self, routine: &str) -> Result<Linkage, Unknown> {
        Ok(self.program().platform.convention.linkage(&self.machine.core, self.entry(routine)?))
    }

    /// Copies `bytes` to memory that the program does not use, and gives a pointer to them. They
    /// are followed by zeros, and stay until a reset.
    pub fn set_aside(&mut self, bytes: &[u8]) -> Result<u32, Unknown> {
        /// So that a routine that overruns one list does not spoil the next.
        const GAP: u32 = 16;
        let (start, size) = self
            .program()
            .platform
            .convention
            .spare_memory(&self.machine.core, self.program().image());
        let pointer = (start + self.spare_used + GAP).next_multiple_of(8);
        let end = u64::from(pointer) + bytes.len() as u64 / u64::from(self.address_unit().bytes());
        let full =
            || Unknown::Invalid(format!("there is no spare memory for {} more bytes", bytes.len()));
        if end + u64::from(GAP) > u64::from(start + size) {
            return Err(full());
        }
        let padded = [bytes, &[0; GAP as usize]].concat();
        self.write_memory(self.pointed_at(pointer).address, &padded).ok_or_else(full)?;
        self.spare_used = end as u32 - start;
        Ok(pointer)
    }

    /// Works from wherever the machine stands, even after the program has ended.
    pub fn begin_call(&mut self, call: &Call) -> Result<OpenCall, Unknown> {
        let program = self.program().clone();
        let convention = program.platform.convention;
        let entry = self.entry(&call.routine)?;
        let arguments = self.fields(call.arguments.iter().map(|(name, _)| name))?;
        let returns = self.fields(&call.returns)?;
        let mut preserved = match &call.preserved {
            Some(names) => self.fields(names)?,
            None => self.fields(convention.preserved())?,
        };
        let stack_pointer = self.field(convention.stack_pointer())?;
        let checks_stack = preserved.contains(&stack_pointer) && !returns.contains(&stack_pointer);
        preserved.retain(|whole| {
            *whole != stack_pointer && !returns.iter().any(|part| self.overlap(part, whole))
        });

        let kept = self
            .fields(convention.link_register().into_iter().chain([convention.stack_pointer()]))?;
        let mut outer: Vec<(Field, u32)> =
            kept.into_iter().map(|field| self.with_value(field)).collect();
        outer.retain(|(field, _)| !returns.contains(field));
        let outer_pc = self.pc();
        let outer_instruction = self.machine.core.current;
        self.apply(Action::Prepare);
        let mut junk = self.fill_with_junk(call.seed)?;
        let mut results = returns.clone();
        // A flag is as likely as not to match its junk.
        results.retain(|result| {
            result.bits >= 8
                && junk.iter().any(|(whole, ..)| self.overlap(result, whole))
                && !arguments.iter().any(|argument| self.overlap(result, argument))
        });
        let results = results.into_iter().map(|field| self.with_value(field)).collect();
        junk.retain(|(whole, ..)| {
            !arguments.iter().chain(&returns).any(|part| self.overlap(part, whole))
        });
        arguments
            .iter()
            .zip(&call.arguments)
            .for_each(|(field, &(_, value))| self.set(field, value));

        let no_stack = || {
            Unknown::Invalid(
                "the stack pointer does not point at memory, so no routine can be called".into(),
            )
        };
        let without_arguments = self.get(&stack_pointer);
        for &value in &call.stack {
            self.apply(Action::Push(value)).ok_or_else(no_stack)?;
        }
        let balanced = [self.get(&stack_pointer), without_arguments];
        let preserved = preserved.into_iter().map(|field| self.with_value(field)).collect();
        let enter = Action::Enter { entry, linkage: call.linkage };
        let return_pc = self.apply(enter).ok_or_else(no_stack)?;
        let outer_stops = self.taps.stops.clone();
        self.set_stops(vec![return_pc]);
        Ok(OpenCall {
            balanced: checks_stack.then_some(balanced),
            stack_results: call.stack_results,
            preserved,
            junk,
            results,
            outer,
            outer_pc,
            outer_instruction,
            outer_ending: self.ending.take(),
            outer_stops,
        })
    }

    /// On the bus.
    pub fn top_of_stack(&self) -> u32 {
        self.program().platform.convention.top_of_stack(&self.machine.core)
    }

    /// Goes back to where the machine stood. Arguments, results and whatever else the routine
    /// changed stay as it left them.
    pub fn end_call(&mut self, call: OpenCall) -> Returned {
        let changed = |(field, before): &(Field, u32)| {
            Some((field.name.clone(), *before, self.get(field)))
                .filter(|(_, before, after)| before != after)
        };
        let (top, stride) = (self.top_of_stack(), self.stack_stride());
        let result = |index: u32| {
            self.peek(self.program().word(), top.wrapping_add(index * stride)).unwrap_or(0)
        };
        let unset = call.results.iter().filter(|(field, junk)| self.get(field) == *junk);
        let returned = Returned {
            unset: unset.map(|(field, _)| field.name.clone()).collect(),
            stack_results: (0..call.stack_results).map(result).collect(),
            clobbered: call.preserved.iter().filter_map(changed).collect(),
            stack_surplus: self.stack_surplus(&call),
        };
        for (field, junk, hidden) in &call.junk {
            // A flag is as likely as not to be a result that happens to match its junk.
            if self.get(field) == *junk && field.bits >= 8 {
                self.set(field, *hidden);
            }
        }
        call.outer.iter().for_each(|(field, value)| self.set(field, *value));
        self.apply(Action::Jump { pc: call.outer_pc, from: call.outer_instruction });
        self.ending = call.outer_ending;
        self.set_stops(call.outer_stops);
        returned
    }

    /// The link register, if the program keeps returning without calling: a routine has let a call
    /// of its own overwrite its return address.
    pub fn lost_link_register(&mut self) -> Option<&'static str> {
        const STEPS_TO_LOOK: u32 = 500;
        let convention = self.program().platform.convention;
        let register = convention.link_register()?;
        self.try_out(|session| {
            let mut returns = 0;
            for _ in 0..STEPS_TO_LOOK {
                if session.location().is_some() {
                    let instruction = session.disassemble_next().to_ascii_lowercase();
                    let words: Vec<&str> = instruction.split_whitespace().collect();
                    if convention.is_call(words.first()?) {
                        return None;
                    }
                    returns += u32::from(convention.is_return_by_link(&words));
                }
                if !matches!(session.run(1), State::Paused | State::Stuck) {
                    return None;
                }
            }
            (returns > 1).then_some(register)
        })
    }

    /// Against whichever is nearer, since either side may pop the arguments.
    fn stack_surplus(&self, call: &OpenCall) -> i32 {
        let convention = self.program().platform.convention;
        let pointer =
            self.get(&self.field(convention.stack_pointer()).expect("it was found for the call"));
        let unused_bits = 32 - convention.word().bits();
        let surplus = |expected: u32| {
            let addresses = (expected.wrapping_sub(pointer) << unused_bits) as i32 >> unused_bits;
            let words =
                addresses.signum() * addresses.unsigned_abs().div_ceil(self.stack_stride()) as i32;
            words - call.stack_results as i32
        };
        call.balanced
            .iter()
            .flatten()
            .map(|&expected| surplus(expected))
            .min_by_key(|words| words.unsigned_abs())
            .unwrap_or(0)
    }

    /// The addresses that a word takes.
    fn stack_stride(&self) -> u32 {
        self.program().word().bytes() / self.address_unit().bytes()
    }

    fn fill_with_junk(&mut self, seed: u64) -> Result<Vec<(Field, u32, u32)>, Unknown> {
        let mut random = fastrand::Rng::with_seed(seed);
        let fields = self.fields(self.program().platform.convention.unspecified())?;
        let fill = |field: Field| {
            let hidden = self.get(&field);
            self.set(&field, random.u32(..));
            let (field, junk) = self.with_value(field);
            (field, junk, hidden)
        };
        Ok(fields.into_iter().map(fill).collect())
    }

    fn fields(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<Field>, Unknown> {
        names.into_iter().map(|name| self.field(name.as_ref())).collect()
    }

    fn with_value(&self, field: Field) -> (Field, u32) {
        let value = self.get(&field);
        (field, value)
    }
}
