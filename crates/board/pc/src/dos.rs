//! INT 21h. This file sorts the functions, and has the simplest.

mod console;
mod folders;
mod handles;
mod memory;
mod names;

use asmlab_cpu_x86::flags;
use asmlab_cpu_x86::registers::{AX, BX, CX, DS, DX, ES, SI};
use asmlab_devices::FileError;
use asmlab_machine::Stop;

use self::console::LineEditor;
use self::folders::Folders;
use self::handles::Handles;
use self::memory::Blocks;
use crate::call::Call;
use crate::resident::Resident;
use crate::{PSP_SEGMENT, calendar};

const DRIVE_C: u8 = 2;
/// A byte that stays zero, since a handler may call this DOS at any time.
const BUSY_FLAG: (u32, u32) = (0x50, 0);
/// An empty table, since no character takes two bytes.
const NO_LEAD_BYTES: (u32, u32) = (0x50, 2);

#[derive(Clone, Default)]
pub struct Dos {
    pub resident: Resident,
    editor: LineEditor,
    handles: Handles,
    folders: Folders,
    blocks: Blocks,
    last_error: u32,
    checks_for_break: bool,
}

/// The codes that a call returns in AX, with the carry set.
#[derive(Clone, Copy)]
enum Error {
    InvalidFunction = 0x01,
    FileNotFound = 0x02,
    PathNotFound = 0x03,
    TooManyOpenFiles = 0x04,
    AccessDenied = 0x05,
    InvalidHandle = 0x06,
    NotEnoughMemory = 0x08,
    InvalidBlock = 0x09,
    InvalidAccessMode = 0x0c,
    InvalidDrive = 0x0f,
    IsCurrentFolder = 0x10,
    NoMoreFiles = 0x12,
    FileExists = 0x50,
}

enum Failure {
    Error(Error),
    Stop(Stop),
}

type Outcome<T = ()> = Result<T, Failure>;

impl Dos {
    pub fn call(&mut self, call: &mut Call) -> Result<(), Stop> {
        match call.function() {
            0x00 => return Err(Stop::Exited(0)),
            0x4c => return Err(Stop::Exited(call.al().into())),
            0x31 => return Err(self.resident.stay(call, call.al())),

            function @ (0x01 | 0x06 | 0x07 | 0x08 | 0x0a) => self.editor.input(call, function)?,
            0x0c => self.editor.flush_and_input(call)?,
            0x02 => console::print_dl(call),
            0x09 => console::print_string(call)?,
            0x0b => self.editor.tell_status(call)?,

            // Nothing is ever waiting to be written to the disk.
            0x0d => {}
            0x0e => call.set_al(DRIVE_C + 1),
            0x19 => call.set_al(DRIVE_C),
            0x1a => self.folders.transfer_area = (call.word(DS), call.word(DX)),
            0x2f => return_pointer(call, self.folders.transfer_area),
            0x36 => folders::free_space(call),

            0x25 => {
                let handler = call.word(DS) << 16 | call.word(DX);
                call.write(0, u32::from(call.al()) * 4, &handler.to_le_bytes());
            }
            0x35 => {
                let entry = u32::from(call.al()) * 4;
                return_pointer(call, (call.read_word(0, entry + 2), call.read_word(0, entry)));
            }

            0x2a..=0x2d => calendar::dos(call),
            0x30 => {
                call.set_bytes(AX, 0, 5);
                call.set_word(BX, 0);
                call.set_word(CX, 0);
            }
            0x33 if call.al() == 0 => {
                call.set_bytes(DX, call.high(DX), self.checks_for_break.into())
            }
            0x33 if call.al() == 1 => self.checks_for_break = call.low(DX) != 0,
            0x34 => return_pointer(call, BUSY_FLAG),
            0x37 if call.al() == 0 => call.set_bytes(DX, call.high(DX), b'/'),
            0x63 if call.al() == 0 => {
                call.set_word(DS, NO_LEAD_BYTES.0);
                call.set_word(SI, NO_LEAD_BYTES.1);
            }
            0x51 | 0x62 => call.set_word(BX, PSP_SEGMENT.into()),
            0x59 => call.set_word(AX, self.last_error),
            // DOS has none of these.
            0x6d..=0x70 | 0x72.. => {
                call.set_al(0);
                call.ignore();
            }
            _ => return self.call_with_carry(call),
        }
        Ok(())
    }

    /// The functions that set the carry flag if they fail.
    fn call_with_carry(&mut self, call: &mut Call) -> Result<(), Stop> {
        // Function 71h does the same with long names, which all of these take anyway.
        let function = match (call.function(), call.al()) {
            (0x71, same @ (0x39..=0x3b | 0x41 | 0x47 | 0x56 | 0x6c)) => same,
            (function, _) => function,
        };
        let outcome = match function {
            0x3c | 0x3d | 0x5b | 0x6c => self.handles.open(call, function, &self.folders),
            0x3e => self.handles.close(call),
            0x3f => self.handles.read(call, &mut self.editor),
            0x40 => self.handles.write(call),
            0x42 => self.handles.seek(call),
            0x44 => self.handles.control(call),
            0x45 | 0x46 => self.handles.duplicate(call),
            0x57 | 0x68 => self.handles.date_or_commit(call),
            0x39 => self.folders.make(call),
            0x3a => self.folders.remove(call),
            0x3b => self.folders.enter(call),
            0x47 => self.folders.tell_current(call),
            0x41 => self.folders.delete(call),
            0x43 => self.folders.attributes(call),
            0x56 => self.folders.rename(call),
            0x4e => self.folders.find_first(call),
            0x4f => self.folders.find_next(call),
            0x48 => self.blocks.allocate(call),
            0x49 => self.blocks.free(call),
            0x4a => self.blocks.resize(call),
            0x58 => self.blocks.strategy(call),
            _ => Err(call.unsupported().into()),
        };
        match outcome {
            Ok(()) => call.set_flag(flags::CARRY, false),
            Err(Failure::Error(error)) => {
                self.last_error = error as u32;
                call.set_word(AX, self.last_error);
                call.set_flag(flags::CARRY, true);
            }
            Err(Failure::Stop(stop)) => return Err(stop),
        }
        Ok(())
    }
}

fn return_pointer(call: &mut Call, (segment, offset): (u32, u32)) {
    call.set_word(ES, segment);
    call.set_word(BX, offset);
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Error(error)
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        Failure::Stop(stop)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Failure {
        Failure::Error(match error {
            FileError::NoSuchFile => Error::FileNotFound,
            FileError::BadPath => Error::PathNotFound,
            FileError::BadHandle => Error::InvalidHandle,
            FileError::TooManyOpen => Error::TooManyOpenFiles,
            FileError::AlreadyExists | FileError::Denied | FileError::Full => Error::AccessDenied,
        })
    }
}
