//! An MPU-401 with a General MIDI instrument on it. It acknowledges every command, but only ever
//! passes bytes on, as in UART mode.

use asmlab_devices::{Cue, Midi};

use super::World;

const DATA: u16 = 0x330;
const ACKNOWLEDGE: u8 = 0xfe;
/// The status bit that says there is nothing to read.
const IS_EMPTY: u8 = 0x80;

#[derive(Clone, Default)]
pub struct Mpu {
    has_reply: bool,
    /// Further messages of the same kind may leave it out.
    status: Option<u8>,
    first_data: Option<u8>,
}

impl Mpu {
    pub fn peek(&self, port: u16) -> Option<u8> {
        Some(match port {
            DATA => ACKNOWLEDGE,
            _ => 0x3f | if self.has_reply { 0 } else { IS_EMPTY },
        })
    }

    pub fn is_steady(&self, port: u16) -> bool {
        port != DATA || !self.has_reply
    }

    pub fn read(&mut self) {
        self.has_reply = false;
    }

    pub fn write(&mut self, port: u16, value: u8, world: &mut World) {
        match port {
            DATA => self.send(value, world),
            _ => self.has_reply = true,
        }
    }

    pub fn send(&mut self, byte: u8, world: &mut World) {
        match (byte, self.status) {
            // Clock messages may come in the middle of another.
            (0xf8.., _) | (..0x80, None) => {}
            (0x80.., _) => (self.status, self.first_data) = ((byte < 0xf0).then_some(byte), None),
            (_, Some(status)) => {
                let data = match self.first_data.take() {
                    Some(first) => [first, byte],
                    None if Midi::data_length(status) == 1 => [byte, 0],
                    None => return self.first_data = Some(byte),
                };
                Midi::decode(status, data).into_iter().for_each(|it| world.cue(Cue::Midi(it)));
            }
        }
    }
}
