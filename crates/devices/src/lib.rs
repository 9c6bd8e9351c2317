//! The devices that every board shares. None has an address: boards put adapters in front of them.

mod audio;
mod console;
mod disk;
mod key_names;
mod keyboard;
mod picture;
mod scene;
mod screen;
mod timer;

pub use audio::{Audio, AudioEvent, Cue, Mixer, Note, Part, SAMPLE_RATE, Tune, sample_at};
pub use console::Console;
pub use disk::{Change, Changes, Disk, FileError, Opening};
pub use keyboard::{Keyboard, Supply};
pub use picture::Picture;
pub use scene::{Quiz, Scene, SceneObject, Stage};
pub use screen::{Framebuffer, PixelFormat, Screen};
pub use timer::Timer;

use asmlab_machine::{Devices, Setup};

/// Adds the devices that front ends count on finding.
pub fn add_shared(devices: &mut Devices, setup: &Setup) {
    devices.add(Console::default());
    devices.add(Keyboard::default());
    devices.add(Screen::default());
    devices.add(Audio::default());
    devices.add(Stage::default());
    devices.add(Timer::new(setup.start_time));
    devices.add(Disk::new(setup.folder.clone()));
}
