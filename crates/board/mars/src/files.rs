//! File descriptors. The first three are the console, and the rest are handles of the disk.

use std::collections::BTreeMap;

use asmlab_cpu_mips::Simulator;
use asmlab_devices::{Disk, Opening};
use asmlab_machine::Core;

use crate::board::MarsBoard;
use crate::buffers::{check_room, load, store, string_at};
use crate::syscall::{Failure, console_for, print};

const FIRST_FILE: u32 = 3;
const MOST_DESCRIPTORS: usize = 32;

/// By descriptor.
pub(crate) type OpenFiles = BTreeMap<u32, OpenFile>;

#[derive(Clone)]
pub(crate) struct OpenFile {
    name: String,
    is_readable: bool,
}

/// `None` is a failure that the program is told of, and may carry on from.
type Answer = Result<Option<u32>, Failure>;

impl MarsBoard {
    pub fn open(&mut self, core: &mut Core, name: u32, flags: u32) -> Answer {
        let name = String::from_utf8_lossy(&string_at(core, name)?).into_owned();
        let is_refused = self.simulator == Simulator::Mars
            && (self.files.len() + FIRST_FILE as usize == MOST_DESCRIPTORS
                || self.files.values().any(|file| file.name == name));
        let opening = opening(flags, self.simulator).filter(|_| !is_refused);
        let Some(handle) = opening.and_then(|how| disk(core).open(&name, how).ok()) else {
            return Ok(None);
        };
        let descriptor = FIRST_FILE + handle as u32;
        self.files.insert(descriptor, OpenFile { name, is_readable: flags & 1 == 0 });
        Ok(Some(descriptor))
    }

    pub fn read(&mut self, core: &mut Core, descriptor: u32, buffer: u32, count: u32) -> Answer {
        let count = length(count)?;
        check_room(core, "$a1", buffer, count.min(1))?;
        let bytes = match self.files.get(&descriptor) {
            None if descriptor == 0 => Some(self.input.until_end(count, core)?),
            Some(file) if file.is_readable => disk(core).read(handle(descriptor), count).ok(),
            _ => None,
        };
        let Some(bytes) = bytes else { return Ok(None) };
        store(core, "$a1", buffer, &bytes)?;
        Ok(Some(bytes.len() as u32))
    }

    pub fn write(&mut self, core: &mut Core, descriptor: u32, buffer: u32, count: u32) -> Answer {
        let bytes = load(core, "$a1", buffer, length(count)?)?;
        match descriptor {
            1 => print(core, bytes),
            2 => console_for(core, &bytes).print_error(&bytes),
            _ => return Ok(disk(core).write(handle(descriptor), &bytes).ok().map(|()| count)),
        }
        Ok(Some(count))
    }

    pub fn close(&mut self, core: &mut Core, descriptor: u32) {
        self.files.remove(&descriptor);
        _ = disk(core).close(handle(descriptor));
    }
}

/// MARS has three values. SPIM passes the flags to its host, so these are those of Linux, macOS
/// and Windows together.
fn opening(flags: u32, simulator: Simulator) -> Option<Opening> {
    const APPEND: u32 = 0x8;
    const LINUX_APPEND: u32 = 0x400;
    match (simulator, flags) {
        (_, 0) => Some(Opening::Read),
        (Simulator::Mars, 1) => Some(Opening::Create),
        (Simulator::Mars, 9) => Some(Opening::Append),
        (Simulator::Mars, _) => None,
        (Simulator::Spim, _) if flags & 3 == 0 => Some(Opening::Read),
        (Simulator::Spim, 2) => Some(Opening::Update),
        _ if flags & APPEND != 0 || flags & 0x600 == LINUX_APPEND => Some(Opening::Append),
        _ => Some(Opening::Create),
    }
}

fn length(count: u32) -> Result<usize, Failure> {
    usize::try_from(count as i32).map_err(|_| {
        Failure::Refused(format!(
            "the program asked to read or write {} bytes\n\
             the number of bytes goes in $a2; a read that failed leaves -1 in $v0",
            count as i32
        ))
    })
}

fn handle(descriptor: u32) -> usize {
    descriptor.wrapping_sub(FIRST_FILE) as usize
}

fn disk(core: &mut Core) -> &mut Disk {
    core.bus.devices.get_mut()
}
