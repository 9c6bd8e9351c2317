use asmlab_cpu_lc3::{self as cpu, Instruction, R7};
use asmlab_machine::{Core, Domain, Image, Register, Width};

use super::{Convention, Linkage};

const R6: Register = Register(6);
/// User mode may go here on every machine, and a program is unlikely to.
const RETURN_ADDRESS: u32 = SPARE_END - 1;
/// Just below video memory, and above the stacks and heaps that courses choose.
const SPARE_END: u32 = 0xc000;
const SPARE_WORDS: u32 = 0x1000;
const STACK_WORDS: u32 = 0x1000;

/// The textbook's: the routine saves what it uses, and R6 is the stack if there is one.
pub struct Lc3Convention;

impl Convention for Lc3Convention {
    fn word(&self) -> Width {
        Width::W16
    }

    fn stack_pointer(&self) -> &'static str {
        "r6"
    }

    fn link_register(&self) -> Option<&'static str> {
        Some("r7")
    }

    fn preserved(&self) -> &'static [&'static str] {
        &["r0", "r1", "r2", "r3", "r4", "r5", "r6"]
    }

    fn unspecified(&self) -> &'static [&'static str] {
        &["r0", "r1", "r2", "r3", "r4", "r5", "cc"]
    }

    fn is_call(&self, mnemonic: &str) -> bool {
        matches!(mnemonic, "jsr" | "jsrr" | "trap")
    }

    fn is_return_by_link(&self, words: &[&str]) -> bool {
        words == ["ret"]
    }

    fn make_ready(&self, core: &mut Core, image: &Image) {
        if core.register(R6) == 0 {
            core.put(R6, self.spare_memory(core, image).0);
        }
    }

    fn push(&self, core: &mut Core, value: u32) -> Option<()> {
        core.put(R6, core.register(R6).wrapping_sub(1) & 0xffff);
        core.bus.memory.write(core.register(R6), &(value as u16).to_le_bytes())
    }

    fn top_of_stack(&self, core: &Core) -> u32 {
        core.register(R6)
    }

    fn enter(&self, core: &mut Core, entry: u32, linkage: Linkage) -> Option<u32> {
        if linkage == Linkage::Interrupt {
            core.pc = RETURN_ADDRESS;
            cpu::interrupt(core, entry as u16, cpu::priority(core));
        } else {
            core.put(R7, RETURN_ADDRESS);
            core.pc = entry;
        }
        Some(RETURN_ADDRESS)
    }

    /// Going by the first RET or RTI that follows.
    fn linkage(&self, core: &Core, entry: u32) -> Linkage {
        let mut code =
            (entry as u16..cpu::DEVICES_START).map(|pc| cpu::decode(pc, cpu::word_at(core, pc)));
        let found = code.find_map(|instruction| match instruction {
            Instruction::Jump { base: R7 } => Some(Linkage::Near),
            Instruction::ReturnFromInterrupt => Some(Linkage::Interrupt),
            _ => None,
        });
        found.unwrap_or_default()
    }

    /// With room for a stack below it.
    fn spare_memory(&self, _core: &Core, image: &Image) -> (u32, u32) {
        let is_free = |start: &u32| {
            image.chunks.iter().all(|chunk| {
                let end = asmlab_asm_lc3::addresses_of(chunk).end;
                end <= start - STACK_WORDS || chunk.address >= start + SPARE_WORDS
            })
        };
        let mut starts = (0x4000..SPARE_END).step_by(SPARE_WORDS as usize).rev();
        starts.find(is_free).map_or((asmlab_asm_lc3::MEMORY_END, 0), |start| (start, SPARE_WORDS))
    }
}
