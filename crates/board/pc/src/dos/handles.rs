//! Open files and devices.

use asmlab_cpu_x86::registers::{AX, BX, CX, DS, DX, SI};
use asmlab_devices::{Disk, FileError, Opening};

use super::console::LineEditor;
use super::folders::Folders;
use super::{DRIVE_C, Error, Outcome};
use crate::call::Call;
use crate::{calendar, unsupported};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stream {
    Console,
    Nothing,
    Serial,
    Printer,
    /// One of the disk's handles.
    File(usize),
}

#[derive(Clone)]
pub struct Handles([Option<Stream>; 20]);

/// What to do if the file is there. Function 6Ch's numbers.
const FAIL: u32 = 0;
const OPEN: u32 = 1;
const REPLACE: u32 = 2;
/// And if it is not.
const OR_CREATE: u32 = 0x10;
const READ_AND_WRITE: u32 = 2;

impl Default for Handles {
    fn default() -> Handles {
        use Stream::*;
        let standard = [Console, Console, Console, Serial, Printer];
        Handles(std::array::from_fn(|handle| standard.get(handle).copied()))
    }
}

impl Handles {
    pub fn open(&mut self, call: &mut Call, function: u8, folders: &Folders) -> Outcome {
        let (name, access, action) = match function {
            0x3c => (DX, READ_AND_WRITE, REPLACE | OR_CREATE),
            0x3d => (DX, call.word(AX), OPEN),
            0x5b => (DX, READ_AND_WRITE, FAIL | OR_CREATE),
            _ => (SI, call.word(BX), call.word(DX)),
        };
        let handle = self.first_free()?;
        let path = folders.path(call, DS, name)?;
        let opening = [Opening::Read, Opening::Write, Opening::Update].get(access as usize & 7);
        let opening = *opening.ok_or(Error::InvalidAccessMode)?;
        let (stream, done) = match device_called(&path) {
            Some(device) => (device, 1),
            None => {
                let disk = call.device::<Disk>();
                // Function 6Ch tells whether it opened, created or replaced the file.
                let (opening, done) = match (disk.entry(&path).is_ok(), action & 0xf) {
                    (true, FAIL) => return Err(Error::FileExists.into()),
                    (true, REPLACE) => (Opening::Create, 3),
                    (false, _) if action & OR_CREATE != 0 => (Opening::Create, 2),
                    _ => (opening, 1),
                };
                if opening != Opening::Read {
                    folders.check_writable(&path)?;
                }
                (Stream::File(disk.open(&path, opening)?), done)
            }
        };
        self.0[handle] = Some(stream);
        call.set_word(AX, handle as u32);
        if function == 0x6c {
            call.set_word(CX, done);
        }
        Ok(())
    }

    pub fn close(&mut self, call: &mut Call) -> Outcome {
        self.stream(call)?;
        self.replace(call, call.word(BX) as usize, None)
    }

    pub fn duplicate(&mut self, call: &mut Call) -> Outcome {
        let stream = self.stream(call)?;
        if call.function() == 0x46 {
            return self.replace(call, call.word(CX) as usize, Some(stream));
        }
        let handle = self.first_free()?;
        call.set_word(AX, handle as u32);
        self.replace(call, handle, Some(stream))
    }

    pub fn read(&self, call: &mut Call, editor: &mut LineEditor) -> Outcome {
        let count = call.word(CX) as usize;
        let bytes = match self.usable_stream(call)? {
            Stream::Console => editor.read(call, count)?,
            Stream::File(file) => call.device::<Disk>().read(file, count)?,
            _ => Vec::new(),
        };
        call.write(call.word(DS), call.word(DX), &bytes);
        call.set_word(AX, bytes.len() as u32);
        Ok(())
    }

    pub fn write(&self, call: &mut Call) -> Outcome {
        let mut count = call.word(CX);
        let bytes: Vec<u8> =
            call.bytes(call.word(DS), call.word(DX)).take(count as usize).collect();
        match self.usable_stream(call)? {
            Stream::Console => call.print(&bytes),
            Stream::File(file) if count == 0 => call.device::<Disk>().truncate(file)?,
            Stream::File(file) => match call.device::<Disk>().write(file, &bytes) {
                // DOS tells of a full disk by writing less, with no error.
                Err(FileError::Full) => count = 0,
                result => result?,
            },
            _ => {}
        }
        call.set_word(AX, count);
        Ok(())
    }

    pub fn seek(&self, call: &mut Call) -> Outcome {
        let (origin, distance) = (call.al(), call.word(CX) << 16 | call.word(DX));
        let mut position = 0;
        if let Stream::File(file) = self.stream(call)? {
            let disk = call.device::<Disk>();
            let starts = [0, disk.position(file)?, disk.size(file)?];
            let start = *starts.get(usize::from(origin)).ok_or(Error::InvalidFunction)?;
            position = distance.wrapping_add(start as u32);
            disk.seek(file, position as usize)?;
        }
        call.set_word(DX, position >> 16);
        call.set_word(AX, position);
        Ok(())
    }

    /// Function 44h, with which a C library asks what each handle is.
    pub fn control(&self, call: &mut Call) -> Outcome {
        match call.al() {
            0x00 => {
                let description = match self.stream(call)? {
                    Stream::Console => 0x80d3,
                    Stream::Nothing => 0x8084,
                    Stream::Serial | Stream::Printer => 0x80c0,
                    Stream::File(_) => DRIVE_C.into(),
                };
                call.set_word(DX, description);
                call.set_word(AX, description);
                Ok(())
            }
            // Raw mode only turns off translations that are never made.
            0x01 => self.stream(call).map(drop),
            other => Err(unsupported::subfunction(call.vector, 0x44, other).into()),
        }
    }

    /// Files keep no date, and are always written through.
    pub fn date_or_commit(&self, call: &mut Call) -> Outcome {
        self.stream(call)?;
        if call.word(AX) == 0x5700 {
            call.set_word(CX, 0);
            call.set_word(DX, calendar::FILE_DATE.into());
        }
        Ok(())
    }

    fn stream(&self, call: &Call) -> Outcome<Stream> {
        Ok(self.0.get(call.word(BX) as usize).copied().flatten().ok_or(Error::InvalidHandle)?)
    }

    fn usable_stream(&self, call: &Call) -> Outcome<Stream> {
        match self.stream(call)? {
            Stream::Serial => Err(unsupported::handle(call.word(BX), "serial port").into()),
            Stream::Printer => Err(unsupported::handle(call.word(BX), "printer").into()),
            stream => Ok(stream),
        }
    }

    fn first_free(&self) -> Outcome<usize> {
        Ok(self.0.iter().position(Option::is_none).ok_or(Error::TooManyOpenFiles)?)
    }

    /// A file is closed when its last handle goes.
    fn replace(&mut self, call: &mut Call, handle: usize, stream: Option<Stream>) -> Outcome {
        let old = std::mem::replace(self.0.get_mut(handle).ok_or(Error::InvalidHandle)?, stream);
        if let Some(Stream::File(file)) = old.filter(|_| !self.0.contains(&old)) {
            call.device::<Disk>().close(file)?;
        }
        Ok(())
    }
}

/// These names mean a device in every folder, and with any extension.
fn device_called(path: &str) -> Option<Stream> {
    let stem = path.rsplit('/').next()?.split(['.', ':']).next()?;
    match &*stem.to_ascii_uppercase() {
        "CON" => Some(Stream::Console),
        "NUL" => Some(Stream::Nothing),
        "AUX" | "COM1" | "COM2" | "COM3" | "COM4" => Some(Stream::Serial),
        "PRN" | "LPT1" | "LPT2" | "LPT3" => Some(Stream::Printer),
        _ => None,
    }
}
