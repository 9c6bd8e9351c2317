//! The 64 bytes in which a program gives NetBIOS a command, and gets its result.

use crate::call::Call;

// Fields.
pub const COMMAND: u32 = 0x00;
pub const RESULT: u32 = 0x01;
pub const NAME_NUMBER: u32 = 0x03;
pub const BUFFER: u32 = 0x04;
pub const LENGTH: u32 = 0x08;
pub const REMOTE_NAME: u32 = 0x0a;
pub const LOCAL_NAME: u32 = 0x1a;
pub const POST_ROUTINE: u32 = 0x2c;
pub const ADAPTER: u32 = 0x30;
pub const COMPLETION: u32 = 0x31;

// Results.
pub const DONE: u8 = 0x00;
pub const BAD_LENGTH: u8 = 0x01;
pub const BAD_COMMAND: u8 = 0x03;
pub const CUT_SHORT: u8 = 0x06;
pub const CANCELLED: u8 = 0x0b;
pub const ALREADY_OURS: u8 = 0x0d;
pub const TABLE_FULL: u8 = 0x0e;
pub const BAD_NUMBER: u8 = 0x13;
pub const NO_SUCH_NAME: u8 = 0x15;
pub const IN_USE_ELSEWHERE: u8 = 0x16;
pub const NAME_DELETED: u8 = 0x17;
pub const TOO_MANY_COMMANDS: u8 = 0x22;
pub const BAD_ADAPTER: u8 = 0x23;
pub const TOO_LATE_TO_CANCEL: u8 = 0x24;
pub const PENDING: u8 = 0xff;

/// A control block, by its far address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Block(pub u32);

impl Block {
    pub fn read<const N: usize>(self, call: &Call, field: u32) -> [u8; N] {
        call.read(self.0 >> 16, (self.0 & 0xffff) + field)
    }

    pub fn byte(self, call: &Call, field: u32) -> u8 {
        u8::from_le_bytes(self.read(call, field))
    }

    pub fn pointer(self, call: &Call, field: u32) -> u32 {
        u32::from_le_bytes(self.read(call, field))
    }

    pub fn length(self, call: &Call) -> usize {
        u16::from_le_bytes(self.read(call, LENGTH)).into()
    }

    pub fn write(self, call: &mut Call, field: u32, bytes: &[u8]) {
        call.write(self.0 >> 16, (self.0 & 0xffff) + field, bytes);
    }

    pub fn set_result(self, call: &mut Call, code: u8) {
        self.write(call, RESULT, &[code]);
        self.write(call, COMPLETION, &[code]);
    }

    /// Returns the result.
    pub fn fill_buffer(self, call: &mut Call, data: &[u8]) -> u8 {
        let (buffer, length) = (self.pointer(call, BUFFER), self.length(call).min(data.len()));
        call.write(buffer >> 16, buffer, &data[..length]);
        self.write(call, LENGTH, &(length as u16).to_le_bytes());
        if length < data.len() { CUT_SHORT } else { DONE }
    }
}
