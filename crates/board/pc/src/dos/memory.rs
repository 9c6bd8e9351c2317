//! Blocks of memory. DOS's control blocks are not kept in memory, though room is left for them.

use std::collections::BTreeMap;

use asmlab_cpu_x86::registers::{AX, BX, ES};

use super::{Error, Outcome};
use crate::boot::{END_OF_PROGRAM_MEMORY, ENVIRONMENT_SEGMENT, PSP_SEGMENT};
use crate::call::Call;

// The low bits of a strategy. Its top two ask for upper memory, of which there is none.
const FIT: u32 = 0x3f;
const FIRST_FIT: u32 = 0;
const BEST_FIT: u32 = 1;
const LAST_FIT: u32 = 2;

#[derive(Clone)]
pub struct Blocks {
    /// Each block's segment, and its size in paragraphs.
    sizes: BTreeMap<u32, u32>,
    strategy: u32,
}

impl Default for Blocks {
    /// A program starts out owning all memory.
    fn default() -> Blocks {
        let [environment, program, end] =
            [ENVIRONMENT_SEGMENT, PSP_SEGMENT, END_OF_PROGRAM_MEMORY].map(u32::from);
        let sizes = [(environment, program - environment - 1), (program, end - program)].into();
        Blocks { sizes, strategy: FIRST_FIT }
    }
}

impl Blocks {
    pub fn allocate(&mut self, call: &mut Call) -> Outcome {
        let after_each = self.sizes.iter().map(|(segment, size)| segment + size + 1);
        let starts = [ENVIRONMENT_SEGMENT.into()].into_iter().chain(after_each);
        let free = starts.filter(|start| !self.sizes.contains_key(start));
        let gaps: Vec<(u32, u32)> = free.map(|start| (start, self.room_at(start))).collect();
        let size = call.word(BX).max(1);
        let mut fitting = gaps.iter().filter(|(_, room)| *room >= size);
        let chosen = match self.strategy & FIT {
            BEST_FIT => fitting.min_by_key(|(_, room)| room).map(|(start, _)| *start),
            LAST_FIT => fitting.next_back().map(|(start, room)| start + room - size),
            _ => fitting.next().map(|(start, _)| *start),
        };
        let Some(segment) = chosen else {
            call.set_word(BX, gaps.iter().map(|&(_, room)| room).max().unwrap_or(0));
            return Err(Error::NotEnoughMemory.into());
        };
        self.sizes.insert(segment, call.word(BX));
        call.set_word(AX, segment);
        Ok(())
    }

    pub fn free(&mut self, call: &mut Call) -> Outcome {
        self.sizes.remove(&call.word(ES)).ok_or(Error::InvalidBlock)?;
        Ok(())
    }

    /// A block that cannot grow enough grows as far as it can.
    pub fn resize(&mut self, call: &mut Call) -> Outcome {
        let (wanted, room) = (call.word(BX), self.room_at(call.word(ES)));
        *self.sizes.get_mut(&call.word(ES)).ok_or(Error::InvalidBlock)? = wanted.min(room);
        call.set_word(BX, wanted.min(room));
        if wanted > room { Err(Error::NotEnoughMemory.into()) } else { Ok(()) }
    }

    /// As in DOS 5 without `DOS=UMB`, where upper memory is never linked, and cannot be.
    pub fn strategy(&mut self, call: &mut Call) -> Outcome {
        match call.al() {
            0 => call.set_word(AX, self.strategy),
            1 if call.word(BX) & FIT <= LAST_FIT => self.strategy = call.low(BX).into(),
            2 => call.set_al(0),
            _ => return Err(Error::InvalidFunction.into()),
        }
        Ok(())
    }

    fn room_at(&self, segment: u32) -> u32 {
        let next = self.sizes.range(segment + 1..).next();
        next.map_or(END_OF_PROGRAM_MEMORY.into(), |(next, _)| next - 1).saturating_sub(segment)
    }
}
