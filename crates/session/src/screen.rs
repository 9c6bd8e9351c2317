//! Looking at the pixel screen.

use asmlab_devices::{Picture, Screen};

use crate::Session;

impl Session {
    /// `None` if the machine has no screen, or has not turned it on.
    pub fn picture(&self) -> Option<Picture> {
        self.screen().picture(&self.machine.core.bus)
    }

    /// Whether the screen shows anything just now. Cheap enough to ask for every frame.
    pub fn has_drawn(&self) -> bool {
        self.screen().shows_something(&self.machine.core)
    }

    fn screen(&self) -> &Screen {
        self.machine.core.bus.devices.get()
    }
}

/// A picture as the bytes of a PNG file. It must have at least one pixel.
pub fn encode_png(picture: &Picture) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&picture.to_rgb()))
        .expect("any picture with pixels can be written to memory");
    file
}
