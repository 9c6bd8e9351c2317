//! Port 3DAh: where the beam is, by the machine's clock.

use asmlab_cpu_x86::X86;
use asmlab_machine::{Access, Clock, Cpu, Memory};

use super::Vga;

const BLANKING: u8 = 0x01;
const RETRACE: u8 = 0x08;

/// Time is counted in fifths of a scan line. The last of each five is blank.
const PARTS_PER_LINE: u64 = 5;
const PARTS_PER_SECOND: u64 = 31_469 * PARTS_PER_LINE;
const RETRACE_LINES: u64 = 2;

/// Bit 0 changes twice in every scan line, and a loop that saw that could never be skipped. So it
/// is hidden from code that plainly ignores it.
#[derive(Clone, Default)]
pub(super) struct Watcher {
    /// The program counter after the last IN.
    reader: u32,
    /// When that code must be studied again, in case it has been patched.
    studied_until: u64,
    is_to_study: bool,
    sees_blanking: bool,
}

impl Watcher {
    /// Whether this read will have the code after it studied.
    #[inline]
    pub fn is_due(&self, access: Access) -> bool {
        access.next != self.reader || access.clock.now() >= self.studied_until
    }

    #[inline]
    pub fn note_read(&mut self, access: Access) {
        self.is_to_study |= self.is_due(access);
        self.reader = access.next;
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
    pub(super) fn study_reader(&mut self, memory: &Memory, clock: Clock) {
        if std::mem::take(&mut self.watcher.is_to_study) {
            let is_blind =
                ignores_blanking(memory.bytes_from(X86::address_of(self.watcher.reader)));
            self.watcher.sees_blanking = !is_blind;
            self.watcher.studied_until = if is_blind { self.status(clock).until } else { u64::MAX };
        }
    }

    #[inline]
    pub(super) fn status(&self, clock: Clock) -> Status {
        // Whatever the registers say, there is a retrace: a program that waits for one goes on.
        let lines = u64::from(self.registers.total_lines()).max(2 * RETRACE_LINES);
        let first = u64::from(self.registers.first_retrace_line()).min(lines - RETRACE_LINES);
        let retrace = first * PARTS_PER_LINE..(first + RETRACE_LINES) * PARTS_PER_LINE;
        let frame = lines * PARTS_PER_LINE;

        let now = clock.ticks(PARTS_PER_SECOND);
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
        Status { value, until: clock.time_of_tick(now - part + next, PARTS_PER_SECOND) }
    }
}
