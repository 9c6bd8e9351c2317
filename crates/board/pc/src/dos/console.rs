//! DOS's keyboard and display.

use std::collections::VecDeque;

use asmlab_cpu_x86::flags;
use asmlab_cpu_x86::registers::{DS, DX};
use asmlab_devices::{Keyboard, Supply};
use asmlab_machine::Stop;

use crate::call::Call;
use crate::keys::{self, BACKSPACE, ENTER};
use crate::{rom, teletype};

const BELL: u8 = 0x07;
/// What DOS allows a line read through a handle, with its carriage return.
const HANDLE_LINE_CAPACITY: usize = 128;

#[derive(Clone, Default)]
pub struct LineEditor {
    /// The line being typed, kept while the call waits for the rest.
    typed: Vec<u8>,
    /// What a read through a handle has yet to be given of the last line.
    unread: VecDeque<u8>,
    has_told_of_end: bool,
    /// A key that types nothing is read as a zero, and then as this.
    scan_code: Option<u8>,
    /// Function 0Ch has emptied the buffer, and is waiting.
    has_flushed: bool,
}

impl LineEditor {
    pub fn tell_status(&self, call: &mut Call) -> Result<(), Stop> {
        let is_ready = self.is_ready(call)?;
        call.set_al(if is_ready { 0xff } else { 0 });
        call.note_steady();
        Ok(())
    }

    pub fn flush_and_input(&mut self, call: &mut Call) -> Result<(), Stop> {
        if !self.has_flushed {
            keys::flush(call);
            self.scan_code = None;
        }
        let result = self.input(call, call.al());
        self.has_flushed = result.is_err();
        result
    }

    fn is_ready(&self, call: &mut Call) -> Result<bool, Stop> {
        let is_ready = self.scan_code.is_some() || keys::poll(call)?.is_some();
        if !is_ready {
            call.core.pc = rom::AFTER_EMPTY_POLL.start;
        }
        Ok(is_ready)
    }

    fn take_byte(&mut self, call: &mut Call) -> Result<u8, Stop> {
        if let Some(code) = self.scan_code.take() {
            return Ok(code);
        }
        let key = keys::take(call)?;
        self.scan_code = Some(key.code).filter(|&code| key.ascii() == 0 && code != 0);
        Ok(key.ascii())
    }

    /// One of the functions that read keys.
    pub fn input(&mut self, call: &mut Call, function: u8) -> Result<(), Stop> {
        match function {
            0x01 | 0x07 | 0x08 => {
                let key = self.take_byte(call)?;
                if function == 0x01 {
                    call.print(&[key]);
                }
                call.set_al(key);
            }
            0x06 if call.low(DX) != 0xff => print_dl(call),
            0x06 => {
                let key = self.is_ready(call)?.then(|| self.take_byte(call)).transpose()?;
                if key.is_none() {
                    call.note_steady();
                }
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
            match keys::take(call)?.ascii() {
                0 => {}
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

    /// A read through a handle. The end of the input is told once, as a read of no bytes.
    pub fn read(&mut self, call: &mut Call, count: usize) -> Result<Vec<u8>, Stop> {
        if self.unread.is_empty() && count > 0 {
            let has_ended = call.device::<Keyboard>().supply == Supply::Ended
                && !keys::is_on_its_way(call.core);
            self.unread = match self.edit_line(call, HANDLE_LINE_CAPACITY) {
                Ok(line) => {
                    call.print(b"\n");
                    line.into_iter().chain([b'\n']).collect()
                }
                Err(_) if has_ended && !self.has_told_of_end => {
                    self.has_told_of_end = self.typed.is_empty();
                    std::mem::take(&mut self.typed).into()
                }
                Err(stop) => return Err(stop),
            };
        }
        Ok(self.unread.drain(..count.min(self.unread.len())).collect())
    }
}

pub fn print_dl(call: &mut Call) {
    teletype::print(call, &[call.low(DX)]);
    call.set_al(call.low(DX));
}

pub fn print_string(call: &mut Call) -> Result<(), Stop> {
    let bytes = || call.bytes(call.word(DS), call.word(DX));
    let Some(length) = bytes().position(|byte| byte == b'$') else {
        return Err(Stop::Fault(format!(
            "the string at DS:DX ({:04X}:{:04X}) never ends\nfunction 09h prints up to a `$`, so put one at the end of the string\ncheck too that DS points at your data, and that DX holds the string's offset",
            call.word(DS),
            call.word(DX)
        )));
    };
    let text: Vec<u8> = bytes().take(length).collect();
    call.print(&text);
    call.set_al(b'$');
    Ok(())
}
