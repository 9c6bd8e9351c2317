use asmlab_board_pc::PSP_SEGMENT;
use asmlab_cpu_x86::registers::{DS, ES, SP, SS};
use asmlab_cpu_x86::{Return, X86, far_pointer, flags};
use asmlab_machine::{Core, Cpu, Domain, Image, Symbol, Width};

use super::{Convention, Linkage};

const RETURN_OFFSET: u32 = 0xffff;
/// Left alone below the stack pointer, when the stack shares the data's segment.
const STACK_BYTES: u32 = 0x1000;

/// That of most courses: a routine leaves everything as it found it, but for its results.
pub struct X86Convention;

impl Convention for X86Convention {
    fn word(&self) -> Width {
        Width::W16
    }

    fn stack_pointer(&self) -> &'static str {
        "sp"
    }

    fn link_register(&self) -> Option<&'static str> {
        None
    }

    fn preserved(&self) -> &'static [&'static str] {
        &["ax", "bx", "cx", "dx", "si", "di", "bp", "sp", "ds", "es", "ss"]
    }

    fn unspecified(&self) -> &'static [&'static str] {
        &["ax", "bx", "cx", "dx", "si", "di", "bp", "cf", "zf", "sf", "of"]
    }

    fn is_call(&self, mnemonic: &str) -> bool {
        matches!(mnemonic, "call" | "int")
    }

    fn routine_brackets(&self) -> Option<(&'static str, &'static str)> {
        Some(("proc", "endp"))
    }

    fn make_ready(&self, core: &mut Core, image: &Image) {
        if core.register(DS) == u32::from(PSP_SEGMENT) {
            let data = data_segment(core, image);
            core.put(DS, data);
            if core.register(ES) == u32::from(PSP_SEGMENT) {
                core.put(ES, data);
            }
        }
    }

    fn push(&self, core: &mut Core, value: u32) -> Option<()> {
        core.put(SP, core.register(SP).wrapping_sub(2) & 0xffff);
        let top = self.top_of_stack(core);
        core.bus.memory.write(top, &(value as u16).to_le_bytes())
    }

    fn top_of_stack(&self, core: &Core) -> u32 {
        X86::address_of(far_pointer(core.register(SS), core.register(SP)))
    }

    fn enter(&self, core: &mut Core, entry: u32, linkage: Linkage) -> Option<u32> {
        if linkage == Linkage::Interrupt {
            let saved = flags::read(core);
            self.push(core, saved)?;
            flags::assign(core, saved & !(1 << flags::INTERRUPT));
        }
        if linkage != Linkage::Near {
            self.push(core, entry >> 16)?;
        }
        self.push(core, RETURN_OFFSET)?;
        core.pc = entry;
        Some(far_pointer(entry >> 16, RETURN_OFFSET))
    }

    /// What the data segment can reach beyond the program and its stack.
    fn spare_memory(&self, core: &Core, image: &Image) -> (u32, u32) {
        let base = data_segment(core, image) << 4;
        let end = image.chunks.first().map(|chunk| chunk.address + chunk.bytes.len() as u32);
        let program_end = end.unwrap_or(base).next_multiple_of(16);
        let stack_top = image.stack.map_or(base + 0xfffe, X86::address_of);
        // A flat program's stand-in routines are a second chunk, high in its segment.
        let segment_end = image.chunks.get(1).map_or(base + 0x10000, |chunk| chunk.address);
        let below_stack = program_end..stack_top.saturating_sub(STACK_BYTES).min(segment_end);
        let above_stack = program_end.max(stack_top + 2)..segment_end;
        let spare = if below_stack.len() > above_stack.len() { below_stack } else { above_stack };
        (spare.start.saturating_sub(base), spare.len() as u32)
    }

    fn linkage(&self, core: &Core, entry: u32) -> Linkage {
        match asmlab_cpu_x86::first_return(&core.bus.memory, entry) {
            None | Some(Return::Near) => Linkage::Near,
            Some(Return::Far) => Linkage::Far,
            Some(Return::Interrupt) => Linkage::Interrupt,
        }
    }

    fn pc_of(&self, label: &Symbol) -> u32 {
        far_pointer(segment_of(label).unwrap_or(0), label.value)
    }

    fn address_of(&self, core: &Core, image: &Image, pointer: u32) -> u32 {
        match pointer {
            ..=0xffff => X86::address_of(far_pointer(data_segment(core, image), pointer)),
            // No offset is this large, so it is an address such as B8000h.
            _ => pointer,
        }
    }

    fn far_address(&self, segment: u32, offset: u32) -> Option<u32> {
        Some(X86::address_of(far_pointer(segment & 0xffff, offset)))
    }
}

fn segment_of(label: &Symbol) -> Option<u32> {
    Some(label.address?.wrapping_sub(label.value) >> 4 & 0xffff)
}

/// DS. Until the program has set it, the segment that holds most of its variables.
fn data_segment(core: &Core, image: &Image) -> u32 {
    let current = core.register(DS);
    if current != u32::from(PSP_SEGMENT) {
        return current;
    }
    let variables = image.symbols.iter().filter(|symbol| symbol.element_size.is_some());
    let mut segments: Vec<u32> = variables.filter_map(segment_of).collect();
    segments.sort_unstable();
    segments.chunk_by(u32::eq).max_by_key(|same| same.len()).map_or(current, |same| same[0])
}
