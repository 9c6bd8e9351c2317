//! Blocks of memory. DOS's control blocks are not kept in memory, though room is left for them.

use std::collections::BTreeMap;

use asmlab_cpu_x86::registers::{AX, BX, ES};

use super::{Error, Outcome};
use crate::boot::{END_OF_PROGRAM_MEMORY, ENVIRONMENT_SEGMENT, PSP_SEGMENT};
use crate::call::Call;

/// Each block's segment, and its size in paragraphs.
#[derive(Clone)]
pub struct Blocks(BTreeMap<u32, u32>);

impl Default for Blocks {
    /// A program starts out owning all memory.
    fn default() -> Blocks {
        let [environment, program, end] =
            [ENVIRONMENT_SEGMENT, PSP_SEGMENT, END_OF_PROGRAM_MEMORY].map(u32::from);
        Blocks([(environment, program - environment - 1), (program, end - program)].into())
    }
}

impl Blocks {
    pub fn allocate(&mut self, call: &mut Call) -> Outcome {
        let after_each = self.0.iter().map(|(segment, size)| segment + size + 1);
        let starts = [ENVIRONMENT_SEGMENT.into()].into_iter().chain(after_each);
        let free = starts.filter(|start| !self.0.contains_key(start));
        let gaps: Vec<(u32, u32)> = free.map(|start| (start, self.room_at(start))).collect();
        let Some(&(segment, _)) = gaps.iter().find(|(_, room)| *room >= call.word(BX).max(1))
        else {
            call.set_word(BX, gaps.iter().map(|&(_, room)| room).max().unwrap_or(0));
            return Err(Error::NotEnoughMemory.into());
        };
        self.0.insert(segment, call.word(BX));
        call.set_word(AX, segment);
        Ok(())
    }

    pub fn free(&mut self, call: &mut Call) -> Outcome {
        self.0.remove(&call.word(ES)).ok_or(Error::InvalidBlock)?;
        Ok(())
    }

    /// A block that cannot grow enough grows as far as it can.
    pub fn resize(&mut self, call: &mut Call) -> Outcome {
        let (wanted, room) = (call.word(BX), self.room_at(call.word(ES)));
        *self.0.get_mut(&call.word(ES)).ok_or(Error::InvalidBlock)? = wanted.min(room);
        call.set_word(BX, wanted.min(room));
        if wanted > room { Err(Error::NotEnoughMemory.into()) } else { Ok(()) }
    }

    fn room_at(&self, segment: u32) -> u32 {
        let next = self.0.range(segment + 1..).next();
        next.map_or(END_OF_PROGRAM_MEMORY.into(), |(next, _)| next - 1).saturating_sub(segment)
    }
}
