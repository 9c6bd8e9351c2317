//! INT 21h: the console, the date and time, vectors and exit.

use std::collections::VecDeque;

use asmlab_cpu_x86::flags;
use asmlab_cpu_x86::registers::{AX, BX, CX, DS, DX, ES};
use asmlab_machine::Stop;

use crate::PSP_SEGMENT;
use crate::call::Call;
use crate::keys::{self, BACKSPACE, ENTER};

const BELL: u8 = 0x07;
const DRIVE_C: u8 = 2;
const INVALID_HANDLE: u32 = 6;
/// What DOS allows a line read through a handle, with its carriage return.
const HANDLE_LINE_CAPACITY: usize = 128;

#[derive(Clone, Default)]
pub struct Dos {
    /// The line being typed, kept while the call waits for the rest.
    typed: Vec<u8>,
    /// What a read through a handle has yet to be given of the last line.
    unread: VecDeque<u8>,
}

impl Dos {
    pub fn call(&mut self, call: &mut Call) -> Result<(), Stop> {
        match call.function() {
            0x00 => return Err(Stop::Exited(0)),
            0x31 | 0x4c => return Err(Stop::Exited(call.al().into())),
            function @ (0x01 | 0x06 | 0x07 | 0x08 | 0x0a) => self.input(call, function)?,
            // Input is typed as the program asks for it, so there is no type-ahead to throw away.
            0x0c => self.input(call, call.al())?,
            0x02 => print_dl(call),
            0x09 => print_string(call)?,
            0x0b => {
                let is_ready = keys::poll(call)?.is_some();
                call.set_al(if is_ready { 0xff } else { 0 });
            }
            0x19 => call.set_al(DRIVE_C),
            0x25 => {
                let handler = call.word(DS) << 16 | call.word(DX);
                call.write(0, u32::from(call.al()) * 4, &handler.to_le_bytes());
            }
            0x35 => {
                let handler = u32::from_le_bytes(call.read(0, u32::from(call.al()) * 4));
                call.set_word(ES, handler >> 16);
                call.set_word(BX, handler);
            }
            0x2a | 0x2c => date_or_time(call),
            0x30 => call.set_bytes(AX, 0, 5),
            0x3f | 0x40 => self.use_handle(call)?,
            // The program owns all memory, and nothing else wants any.
            0x4a => call.set_flag(flags::CARRY, false),
            0x51 | 0x62 => call.set_word(BX, PSP_SEGMENT.into()),
            _ => return Err(call.unsupported()),
        }
        Ok(())
    }

    fn input(&mut self, call: &mut Call, function: u8) -> Result<(), Stop> {
        match function {
            0x01 | 0x07 | 0x08 => {
                let key = keys::take(call)?;
                if function == 0x01 {
                    call.print(&[key]);
                }
                call.set_al(key);
            }
            0x06 if call.low(DX) != 0xff => print_dl(call),
            0x06 => {
                let key = keys::poll(call)?.map(|_| keys::take(call)).transpose()?;
                call.set_al(key.unwrap_or(0));
                call.set_flag(flags::ZERO, key.is_none());
            }
            0x0a => {
                let (segment, buffer) = (call.word(DS), call.word(DX));
                let [capacity] = call.read(segment, buffer);
                if capacity > 0 {
                    let line = self.edit_line(call, capacity.into())?;
                    call.write(segment, buffer + 1, &[line.len() as u8 - 1]);
                    call.write(segment, buffer + 2, &line);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Echoes and gathers keys up to Enter. The line, like `capacity`, includes the Enter.
    fn edit_line(&mut self, call: &mut Call, capacity: usize) -> Result<Vec<u8>, Stop> {
        loop {
            match keys::take(call)? {
                BACKSPACE if self.typed.pop().is_some() => call.print(b"\x08 \x08"),
                BACKSPACE => {}
                key if key != ENTER && self.typed.len() + 1 >= capacity => call.print(&[BELL]),
                key => {
                    call.print(&[key]);
                    self.typed.push(key);
                    if key == ENTER {
                        return Ok(std::mem::take(&mut self.typed));
                    }
                }
            }
        }
    }

    /// Reads or writes the console, which is open as handles 0 to 2.
    fn use_handle(&mut self, call: &mut Call) -> Result<(), Stop> {
        let (segment, buffer, length) = (call.word(DS), call.word(DX), call.word(CX) as usize);
        let is_console = call.word(BX) <= 2;
        let result = if !is_console {
            INVALID_HANDLE
        } else if call.function() == 0x40 {
            let bytes: Vec<u8> = call.bytes(segment, buffer).take(length).collect();
            call.print(&bytes);
            length as u32
        } else {
            if self.unread.is_empty() && length > 0 {
                self.unread = self.edit_line(call, HANDLE_LINE_CAPACITY)?.into();
                self.unread.push_back(b'\n');
                call.print(b"\n");
            }
            let bytes: Vec<u8> = self.unread.drain(..length.min(self.unread.len())).collect();
            call.write(segment, buffer, &bytes);
            bytes.len() as u32
        };
        call.set_word(AX, result);
        call.set_flag(flags::CARRY, !is_console);
        Ok(())
    }
}

fn print_dl(call: &mut Call) {
    call.print(&[call.low(DX)]);
    call.set_al(call.low(DX));
}

fn print_string(call: &mut Call) -> Result<(), Stop> {
    let text: Vec<u8> =
        call.bytes(call.word(DS), call.word(DX)).take_while(|&byte| byte != b'$').collect();
    if text.len() > 0xffff {
        return Err(Stop::Fault(format!(
            "the string at DS:DX ({:04X}:{:04X}) never ends\nfunction 09h prints up to a `$`, so put one at the end of the string\ncheck too that DS points at your data, and that DX holds the string's offset",
            call.word(DS),
            call.word(DX)
        )));
    }
    call.print(&text);
    call.set_al(b'$');
    Ok(())
}

fn date_or_time(call: &mut Call) {
    let now = time::UtcDateTime::UNIX_EPOCH + time::Duration::milliseconds(call.now() as i64);
    if call.function() == 0x2a {
        call.set_word(CX, now.year() as u32);
        call.set_bytes(DX, now.month().into(), now.day());
        call.set_al(now.weekday().number_days_from_sunday());
    } else {
        call.set_bytes(CX, now.hour(), now.minute());
        call.set_bytes(DX, now.second(), (now.millisecond() / 10) as u8);
    }
}
