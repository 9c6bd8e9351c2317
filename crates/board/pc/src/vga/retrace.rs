//! Port 3DAh: where the beam is, by the machine's clock.

use asmlab_cpu_x86::X86;
use asmlab_machine::{Clock, Cpu, Memory};

use super::Vga;

const BLANKING: u8 = 0x01;
const RETRACE: u8 = 0x08;

/// Time is counted in fifths of a scan line. The last of each five is blank.
const PARTS_PER_LINE: u64 = 5;
const PARTS_PER_SECOND: u128 = 31_469 * PARTS_PER_LINE as u128;
const RETRACE_LINES: u64 = 2;

/// Bit 0 changes twice in every scan line, and a loop that saw that could never be skipped. So it
/// is hidden from code that plainly ignores it.
#[derive(Clone, Default)]
pub(super) struct Watcher {
    pub has_just_read: bool,
    sees_blanking: bool,
}

impl Watcher {
    /// `pc` is just after the IN, if there has been one.
    pub fn study(&mut self, memory: &Memory, pc: u32) {
        if std::mem::take(&mut self.has_just_read) {
            self.sees_blanking = !ignores_blanking(memory.bytes_from(X86::address_of(pc)));
        }
    }
}

fn ignores_blanking(code: &[u8]) -> bool {
    match *code {
        // TEST or AND, of AL or AX, with a constant.
        [0xa8 | 0xa9 | 0x24 | 0x25, mask, ..]
        | [0xf6 | 0xf7, 0xc0, mask, ..]
        | [0x80 | 0x81 | 0x83, 0xe0, mask, ..] => mask & BLANKING == 0,
        // BT AX, 3
        [0x0f, 0xba, 0xe0, 3, ..] => true,
        _ => false,
    }
}

pub(super) struct Status {
    pub value: u8,
    /// The time at which the value may next change.
    pub until: u64,
}

impl Vga {
    pub(super) fn status(&self, clock: Clock) -> Status {
        // Whatever the registers say, there is a retrace: a program that waits for one goes on.
        let lines = u64::from(self.registers.total_lines()).max(2 * RETRACE_LINES);
        let first = u64::from(self.registers.first_retrace_line()).min(lines - RETRACE_LINES);
        let retrace = first * PARTS_PER_LINE..(first + RETRACE_LINES) * PARTS_PER_LINE;
        let frame = lines * PARTS_PER_LINE;

        let rate = u128::from(clock.steps_per_second);
        let now = (u128::from(clock.now()) * PARTS_PER_SECOND / rate) as u64;
        let part = now % frame;
        let (value, next) = if retrace.contains(&part) {
            (RETRACE | BLANKING, retrace.end)
        } else if !self.watcher.sees_blanking {
            (0, retrace.start + if part < retrace.start { 0 } else { frame })
        } else {
            let is_below = part / PARTS_PER_LINE >= self.registers.shown_lines().into();
            let is_beside = part % PARTS_PER_LINE == PARTS_PER_LINE - 1;
            (if is_below || is_beside { BLANKING } else { 0 }, part + 1)
        };
        let until = (u128::from(now - part + next) * rate).div_ceil(PARTS_PER_SECOND) as u64;
        Status { value, until }
    }
}
