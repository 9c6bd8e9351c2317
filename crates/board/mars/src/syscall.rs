//! The services that `syscall` asks for by the number in `$v0`. SPIM's are the first seventeen.

use asmlab_cpu_mips::Simulator;
use asmlab_cpu_mips::registers::{A0, A1, A2, A3, V0, double, set_double, set_single, single};
use asmlab_devices::{Console, Timer};
use asmlab_machine::{Core, Domain, Stop};

use crate::board::MarsBoard;
use crate::buffers::{check_room, store, string_at};
use crate::numbers::{read_integer, read_real, show_double, show_single};
use crate::random::Random;
use crate::{comp2611, midi};

/// The few of Linux's that programs from its toolchain use without a C library.
const LINUX_EXIT: u32 = 4001;
const LINUX_READ: u32 = 4003;
const LINUX_WRITE: u32 = 4004;
const LINUX_EXIT_GROUP: u32 = 4246;

/// How much of a wrong line of input is quoted back.
const QUOTED_CHARACTERS: usize = 40;

pub(crate) enum Failure {
    Stop(Stop),
    /// The program's mistake, which its exception handler may deal with.
    Refused(String),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        Failure::Stop(stop)
    }
}

impl MarsBoard {
    pub fn syscall(&mut self, core: &mut Core) -> Result<(), Failure> {
        let [number, a0, a1, a2] = [V0, A0, A1, A2].map(|register| core.register(register));
        match number {
            1 => print(core, (a0 as i32).to_string()),
            2 => print(core, show_single(single(core, 12), self.simulator)),
            3 => print(core, show_double(double(core, 12), self.simulator)),
            4 => print(core, string_at(core, a0)?),
            11 => print(core, [a0 as u8]),
            34 => print(core, format!("{a0:#010x}")),
            35 => print(core, format!("{a0:032b}")),
            36 => print(core, a0.to_string()),

            5 => {
                let value =
                    self.read_number(core, read_integer, "a whole number that fits in 32 bits")?;
                core.put(V0, value as u32);
            }
            6 => {
                let value = self.read_number(core, read_real, "a number")?;
                set_single(core, 0, value);
            }
            7 => {
                let value = self.read_number(core, read_real, "a number")?;
                set_double(core, 0, value);
            }
            8 => self.read_string(core, a0, a1 as i32)?,
            12 => {
                let key = self.input.key(core)?;
                let key =
                    key.map_or_else(|| self.read_part_of_line(core, 1).map(|line| line[0]), Ok)?;
                core.put(V0, key.into());
            }

            13 => answer(self.open(core, a0, a1)?, core),
            14 => answer(self.read(core, a0, a1, a2)?, core),
            15 => answer(self.write(core, a0, a1, a2)?, core),
            16 => self.close(core, a0),
            50..=59 => self.dialog(core, number)?,
            LINUX_READ if self.code.is_elf => answer_as_linux(self.read(core, a0, a1, a2)?, core),
            LINUX_WRITE if self.code.is_elf => answer_as_linux(self.write(core, a0, a1, a2)?, core),
            LINUX_EXIT | LINUX_EXIT_GROUP if self.code.is_elf => {
                return Err(Stop::Exited(a0).into());
            }

            9 => core.put(V0, self.allocate(a0 as i32)?),
            10 => return Err(Stop::Exited(0).into()),
            17 => return Err(Stop::Exited(a0).into()),
            30 => {
                let millis = core.bus.devices.get::<Timer>().date_millis(core.bus.clock);
                let clock = core.bus.clock;
                core.bus.note_steady(clock.time_at((clock.micros() / 1000 + 1) * 1000));
                core.put(A0, millis as u32);
                core.put(A1, (millis >> 32) as u32);
            }
            32 => core.bus.clock.sleep_micros(1000 * (a0 as i32).max(0) as u64),

            40 => *self.random.get(a0) = Random::new(a1 as i32 as u64),
            41 => core.put(A0, self.random.get(a0).bits(32)),
            42 if a1 as i32 > 0 => core.put(A0, self.random.get(a0).below(a1)),
            42 => {
                return Err(Failure::Refused(format!(
                    "there is no random number from 0 up to {}\n\
                     syscall 42 takes its upper bound, which must be positive, in $a1",
                    a1 as i32
                )));
            }
            43 => set_single(core, 0, self.random.get(a0).single()),
            44 => set_double(core, 0, self.random.get(a0).double()),
            31 => _ = midi::play_note(core),
            33 => midi::play_note_and_wait(core),
            _ if comp2611::is_game_syscall(number) => comp2611::syscall(number, core)?,
            _ => return Err(unknown(number)),
        }
        Ok(())
    }

    fn read_number<T>(
        &mut self,
        core: &mut Core,
        parse: fn(&str, Simulator) -> Option<T>,
        wanted: &str,
    ) -> Result<T, Failure> {
        let line = self.input.number_line(core)?;
        let line = String::from_utf8_lossy(&line);
        parse(line.trim(), self.simulator).ok_or_else(|| {
            let quoted: String = line.trim().chars().take(QUOTED_CHARACTERS).collect();
            Failure::Refused(format!(
                "the program asked for {wanted}, but the input was {quoted:?}\n\
                 type each number on a line of its own"
            ))
        })
    }

    /// MARS drops the rest of the line, and SPIM keeps it for the next read.
    fn read_part_of_line(&mut self, core: &mut Core, count: usize) -> Result<Vec<u8>, Stop> {
        let taken = if self.simulator == Simulator::Spim { count } else { usize::MAX };
        let mut bytes = self.input.at_most(taken, core)?;
        bytes.truncate(count);
        Ok(bytes)
    }

    fn read_string(&mut self, core: &mut Core, buffer: u32, size: i32) -> Result<(), Failure> {
        check_room(core, "$a0", buffer, usize::from(size > 0))?;
        let mut bytes = self.read_part_of_line(core, size.max(1) as usize - 1)?;
        if size > 0 {
            bytes.push(0);
            store(core, "$a0", buffer, &bytes)?;
        }
        Ok(())
    }

    fn allocate(&mut self, size: i32) -> Result<u32, Failure> {
        let (start, left) = (self.heap.start, self.heap.len());
        match u32::try_from(size) {
            Ok(size) if size as usize <= left => {
                self.heap.start += size.next_multiple_of(4);
                Ok(start)
            }
            Ok(_) => Err(Failure::Refused(format!(
                "the heap is full: the program asked for {size} bytes, and {left} are left\n\
                 syscall 9 takes the number of bytes in $a0, and memory is never given back"
            ))),
            Err(_) => Err(Failure::Refused(format!(
                "the program asked for {size} bytes of memory\n\
                 syscall 9 takes the number of bytes in $a0, which cannot be negative"
            ))),
        }
    }
}

pub(crate) fn print(core: &mut Core, text: impl AsRef<[u8]>) {
    console_for(core, text.as_ref()).print(text.as_ref());
}

/// One syscall can print megabytes. Counting that as many uses ends the slice, so that the text is
/// taken before more piles up.
pub(crate) fn console_for<'a>(core: &'a mut Core, text: &[u8]) -> &'a mut Console {
    const BYTES_PER_USE: usize = 4096;
    core.bus.activity += (text.len() / BYTES_PER_USE) as u64;
    core.bus.devices.get_mut()
}

fn answer(result: Option<u32>, core: &mut Core) {
    core.put(V0, result.unwrap_or(u32::MAX));
}

fn answer_as_linux(result: Option<u32>, core: &mut Core) {
    const BAD_DESCRIPTOR: u32 = 9;
    core.put(V0, result.unwrap_or(BAD_DESCRIPTOR));
    core.put(A3, result.is_none().into());
}

fn unknown(number: u32) -> Failure {
    Failure::Refused(format!(
        "there is no syscall number {}\n\
         put the number in $v0 just before `syscall`: 1 prints an integer, 4 a string, \
         5 reads an integer, 10 exits",
        number as i32
    ))
}
