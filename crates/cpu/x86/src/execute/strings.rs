//! String instructions: one element, or a block. Other repeating is in [`native`](crate::native).

use asmlab_machine::{Contents, Domain, Flow, Register, Trap};

use super::Step;
use crate::flags;
use crate::instruction::{Repeat, StringOperation};
use crate::registers::{CX, DI, DIRECTION_FLAG, ES, SI};

impl<D: Domain> Step<'_, D> {
    #[inline(always)]
    pub fn string(&mut self, operation: StringOperation) -> Flow {
        match operation {
            StringOperation::Move => {
                let value = self.take_source()?;
                self.put_destination(value)
            }
            StringOperation::Store => {
                let value = self.read(self.accumulator())?;
                self.put_destination(value)
            }
            StringOperation::Load => {
                let value = self.take_source()?;
                self.write(self.accumulator(), value)
            }
            StringOperation::Compare | StringOperation::Scan => {
                let value = match operation {
                    StringOperation::Compare => self.take_source()?,
                    _ => self.read(self.accumulator())?,
                };
                let address = self.next_destination()?;
                let other = self.d.load(self.instruction.width, address)?;
                self.subtract(value, other);
                Ok(())
            }
            StringOperation::Input | StringOperation::Output => Err(Trap::Native),
        }
    }

    pub(super) fn compare_and_repeat(&mut self, operation: StringOperation) -> Flow {
        let width = self.instruction.address.width;
        let count = self.register(width, CX);
        let is_none = self.d.not(count);
        self.d.trap_if(is_none, Trap::Native)?;
        self.string(operation)?;
        let left = self.d.sub(count, 1);
        self.set_register(width, CX, left);
        let (goes_on, has_more) = (self.comparison_goes_on(), self.d.not_equal(count, 1));
        let again = self.d.and(goes_on, has_more);
        self.d.branch(again, self.instruction.immediate);
        Ok(())
    }

    #[inline(always)]
    pub fn comparison_goes_on(&mut self) -> D::Value {
        let is_equal = flags::zero(self.d);
        self.d.xor(is_equal, u32::from(self.instruction.repeat == Repeat::WhileNotEqual))
    }

    /// Fills or copies `count` of the elements that are left in one go. It traps unless that comes
    /// to the same as going one by one.
    #[inline(always)]
    pub fn block(&mut self, operation: StringOperation, count: D::Value) -> Flow {
        if !matches!(operation, StringOperation::Move | StringOperation::Store) {
            return Err(Trap::Native);
        }
        let (width, pointer_width) = (self.instruction.width, self.instruction.address.width);
        let direction = self.d.get(DIRECTION_FLAG);
        let is_backwards = self.d.known(direction) == Some(1);
        let is_otherwise = self.d.xor(direction, u32::from(is_backwards));
        self.d.trap_if(is_otherwise, Trap::Native)?;
        let [destination, destination_end] = self.span(DI, count, is_backwards)?;
        let (contents, source_end) = if operation == StringOperation::Move {
            let [source, end] = self.span(SI, count, is_backwards)?;
            let from = self.in_data_segment(source);
            (if is_backwards { Contents::FromLast(from) } else { Contents::From(from) }, Some(end))
        } else {
            (Contents::AllOf(self.read(self.accumulator())?), None)
        };
        let address = self.in_segment(ES, destination);
        self.d.store_block(width, address, count, contents)?;
        self.set_register(pointer_width, DI, destination_end);
        if let Some(end) = source_end {
            self.set_register(pointer_width, SI, end);
        }
        let all = self.register(pointer_width, CX);
        let left = self.d.sub(all, count);
        self.set_register(pointer_width, CX, left);
        Ok(())
    }

    /// The lowest of the next `count` elements, and where their pointer ends. It traps if they
    /// leave the segment.
    #[inline(always)]
    fn span(
        &mut self,
        pointer: Register,
        count: D::Value,
        is_backwards: bool,
    ) -> Flow<[D::Value; 2]> {
        let size = self.instruction.width.bytes();
        let start = self.register(self.instruction.address.width, pointer);
        let bytes = self.d.shl(count, size.ilog2());
        let end = if is_backwards { self.d.sub(start, bytes) } else { self.d.add(start, bytes) };
        let lowest = if is_backwards { self.d.add(end, size) } else { start };
        let (beyond, either) = (self.d.add(lowest, bytes), self.d.or(lowest, count));
        let (is_wide, is_beyond) = (self.d.shr(either, 16), self.d.less(0x10000, beyond));
        let leaves = self.d.or(is_wide, is_beyond);
        self.d.trap_if(leaves, Trap::Native)?;
        Ok([lowest, end])
    }

    #[inline(always)]
    pub fn take_source(&mut self) -> Flow<D::Value> {
        let offset = self.advance(SI)?;
        let address = self.in_data_segment(offset);
        self.d.load(self.instruction.width, address)
    }

    #[inline(always)]
    pub fn put_destination(&mut self, value: D::Value) -> Flow {
        let address = self.next_destination()?;
        self.d.store(self.instruction.width, address, value)
    }

    #[inline(always)]
    fn next_destination(&mut self) -> Flow<D::Value> {
        let offset = self.advance(DI)?;
        Ok(self.in_segment(ES, offset))
    }

    /// Moves a pointer on by one element, and gives where it was.
    #[inline(always)]
    fn advance(&mut self, pointer: Register) -> Flow<D::Value> {
        let (width, size) = (self.instruction.address.width, self.instruction.width.bytes());
        let old = self.register(width, pointer);
        let offset = self.within_segment(width, old)?;
        let backwards = self.d.get(DIRECTION_FLAG);
        let stride = self.d.select(backwards, size.wrapping_neg(), size);
        let new = self.d.add(old, stride);
        self.set_register(width, pointer, new);
        Ok(offset)
    }
}
