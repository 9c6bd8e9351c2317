//! PennSim's video memory. On the textbook's machines it is ordinary RAM, so showing it there too
//! changes nothing for the program.

use asmlab_devices::{Framebuffer, PixelFormat, Screen};
use asmlab_machine::{Bus, Register};

const VIDEO: Framebuffer = Framebuffer {
    address: 0xC000,
    width: 128,
    height: 124,
    format: PixelFormat::Rgb555,
    stack_pointer: Some(Register(6)),
};

pub fn switch_on(bus: &mut Bus) {
    *bus.devices.get_mut() = Screen::Framebuffer(VIDEO);
}
