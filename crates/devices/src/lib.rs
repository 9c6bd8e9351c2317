//! The devices that every board shares. None has an address: boards put adapters in front of them.

mod console;
mod disk;
mod keyboard;
mod picture;
mod screen;
mod timer;

pub use console::Console;
pub use disk::{Change, Changes, Disk, FileError, Opening};
pub use keyboard::{Keyboard, Supply};
pub use picture::Picture;
pub use screen::{Framebuffer, PixelFormat, Screen};
pub use timer::Timer;

use asmlab_machine::{Devices, Setup};

/// Adds the devices that front ends count on finding.
pub fn add_shared(devices: &mut Devices, setup: &Setup) {
    devices.add(Console::default());
    devices.add(Keyboard::default());
    devices.add(Screen::default());
    devices.add(Timer::new(setup.start_time));
    devices.add(Disk::new(setup.folder.clone()));
}
