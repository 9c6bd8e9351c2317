//! Emitting loads and stores. This is what keeps compiled code inside guest memory: each address
//! is either proved to lie in a window, or tested.

use asmlab_machine::{PLAIN_TAG, Width, Window};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, Endianness, InstBuilder, MemFlagsData, Value};

use super::Emitter;
use crate::compiler::graph::NodeId;
use crate::compiler::proof::{fixed_offset, is_surely_ram, proof};
use crate::compiler::trace::Store;

const GUEST: MemFlagsData = MemFlagsData::new().with_notrap().with_endianness(Endianness::Little);

/// A guest address as a host pointer and a displacement.
#[derive(Clone, Copy)]
pub(super) struct Located {
    address: NodeId,
    width: Width,
    pointer: Value,
    displacement: i32,
}

impl Emitter<'_, '_> {
    pub(super) fn load(&mut self, result: NodeId, width: Width, address: NodeId) {
        let value = match self.fork_at_hole(width, address) {
            None => self.load_ram(width, address),
            Some([hole, ram]) => {
                let done = self.builder.create_block();
                let loaded = self.builder.append_block_param(done, I32);
                self.side_path(hole, |emitter| {
                    let value = emitter.read_device(width, address);
                    emitter.builder.ins().jump(done, &[value.into()]);
                });
                self.side_path(ram, |emitter| {
                    let value = emitter.load_ram(width, address);
                    emitter.builder.ins().jump(done, &[value.into()]);
                });
                self.join(done);
                loaded
            }
        };
        self.define(result, value);
    }

    pub(super) fn stores(&mut self, stores: &[Store]) {
        // A device's store cannot be checked first, so it must be the instruction's only one.
        if let [store] = stores
            && let Some([hole, ram]) = self.fork_at_hole(store.width, store.address)
        {
            let done = self.builder.create_block();
            self.side_path(hole, |emitter| {
                emitter.write_device(store);
                emitter.builder.ins().jump(done, &[]);
            });
            self.side_path(ram, |emitter| {
                emitter.store_ram(stores);
                emitter.builder.ins().jump(done, &[]);
            });
            self.join(done);
        } else {
            self.store_ram(stores);
        }
    }

    /// If the address may be in the hole, branches to a block for that and one for RAM.
    fn fork_at_hole(&mut self, width: Width, address: NodeId) -> Option<[ir::Block; 2]> {
        let hole = self.shared.memory.hole.as_ref()?;
        let is_ram = is_surely_ram(self.shared.memory, self.graph, width, address);
        // A device must not see an access that the interpreter would refuse.
        if is_ram || self.shared.memory.is_misaligned(width, self.graph.bits(address)) {
            return None;
        }
        let address = self.value(address);
        let within = self.builder.ins().iadd_imm_u(address, i64::from(hole.start.wrapping_neg()));
        let is_inside =
            self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, within, hole.len() as i64);
        Some(self.fork(is_inside))
    }

    fn join(&mut self, block: ir::Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    fn load_ram(&mut self, width: Width, address: NodeId) -> Value {
        let Located { pointer, displacement, .. } = self.locate(width, address);
        self.read(width, pointer, displacement)
    }

    fn store_ram(&mut self, stores: &[Store]) {
        let places: Vec<Located> =
            stores.iter().map(|store| self.locate(store.width, store.address)).collect();
        for place in &places {
            let tags = self.read(
                place.width,
                place.pointer,
                place.displacement + self.shared.memory.size as i32,
            );
            let plain = u32::from_le_bytes([PLAIN_TAG; 4]) & place.width.mask();
            let is_tagged = self.builder.ins().icmp_imm_u(IntCC::NotEqual, tags, i64::from(plain));
            self.bail_if(is_tagged);
        }
        for (store, Located { pointer, displacement, .. }) in stores.iter().zip(places) {
            let value = self.value(store.value);
            match store.width {
                Width::W8 => self.builder.ins().istore8(GUEST, value, pointer, displacement),
                Width::W16 => self.builder.ins().istore16(GUEST, value, pointer, displacement),
                Width::W32 => self.builder.ins().store(GUEST, value, pointer, displacement),
            };
        }
    }

    fn read(&mut self, width: Width, pointer: Value, displacement: i32) -> Value {
        match width {
            Width::W8 => self.builder.ins().uload8(I32, GUEST, pointer, displacement),
            Width::W16 => self.builder.ins().uload16(I32, GUEST, pointer, displacement),
            Width::W32 => self.builder.ins().load(I32, GUEST, pointer, displacement),
        }
    }

    fn locate(&mut self, width: Width, address: NodeId) -> Located {
        let same = |known: &&Located| known.address == address && known.width == width;
        if let Some(&known) = self.located.iter().find(same) {
            return known;
        }
        let (pointer, offset) = match fixed_offset(self.shared.memory, self.graph, width, address) {
            Some(offset) => (self.shared.buffer, offset),
            None => match proof(self.shared.memory, self.graph, width, address) {
                Some((index, offset)) => {
                    let index = self.value(index);
                    let index = self.builder.ins().uextend(I64, index);
                    (self.pointer(index), offset)
                }
                None => self.tested(width, address),
            },
        };
        let located = Located { address, width, pointer, displacement: offset as i32 };
        self.located.push(located);
        located
    }

    /// Tries the likeliest window in line, and the others out of the way.
    fn tested(&mut self, width: Width, address: NodeId) -> (Value, usize) {
        let memory = self.shared.memory;
        let mut windows = memory.data.clone();
        windows.retain(|window| window.byte_count >= width.bytes() as usize);
        let guess = self.graph.guess(address);
        windows
            .sort_by_key(|window| guess.wrapping_sub(window.start) as usize >= window.byte_count);
        let (last, earlier) = windows.split_last().expect("a machine has memory");
        let likeliest = windows[0];
        let address = self.value(address);
        let found = self.builder.create_block();
        let index = self.builder.append_block_param(found, I64);
        for window in earlier {
            let (index, is_outside) = self.index_in(window, &likeliest, width, address);
            let next = self.builder.create_block();
            self.builder.ins().brif(is_outside, next, &[], found, &[index.into()]);
            self.builder.seal_block(next);
            self.builder.set_cold_block(next);
            self.builder.switch_to_block(next);
        }
        let (last_index, is_outside) = self.index_in(last, &likeliest, width, address);
        self.bail_if(is_outside);
        if !earlier.is_empty() {
            self.mark_cold();
        }
        self.builder.ins().jump(found, &[last_index.into()]);
        self.join(found);
        (self.pointer(index), likeliest.offset)
    }

    /// How many units an address in `window` is from the start of `origin`, in the buffer, and
    /// whether the access fails to fit `window`.
    fn index_in(
        &mut self,
        window: &Window,
        origin: &Window,
        width: Width,
        address: Value,
    ) -> (Value, Value) {
        let memory = self.shared.memory;
        let unit_shift = memory.unit_shift;
        let within = self.builder.ins().iadd_imm_u(address, i64::from(window.start.wrapping_neg()));
        let last = ((window.byte_count - width.bytes() as usize) >> unit_shift) as i64;
        let is_outside = if memory.is_misaligned(width, u32::MAX) {
            // Rotating sends a misaligned address far out of range, so one test does for both.
            let shift = i64::from(width.bytes().ilog2());
            let rotated = self.builder.ins().rotr_imm_u(within, shift);
            self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, rotated, last >> shift)
        } else {
            self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, within, last)
        };
        let index = self.builder.ins().uextend(I64, within);
        let distance = (window.offset as i64 - origin.offset as i64) >> unit_shift;
        (self.builder.ins().iadd_imm_s(index, distance), is_outside)
    }

    fn pointer(&mut self, index: Value) -> Value {
        let bytes = self.builder.ins().ishl_imm_u(index, i64::from(self.shared.memory.unit_shift));
        self.builder.ins().iadd(self.shared.buffer, bytes)
    }
}
