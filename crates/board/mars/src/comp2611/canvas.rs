//! Painting with smooth edges. A shape is a function that gives a point's distance from its edge,
//! negative inside, so `min` joins two shapes and `max` keeps what they share.

use asmlab_devices::Picture;

pub const BLACK: u32 = 0x000000;
pub const WHITE: u32 = 0xffffff;

/// A part of a picture to paint on, with the origin at its centre.
pub struct Canvas<'a> {
    picture: &'a mut Picture,
    centre: (i32, i32),
    reach: (i32, i32),
}

impl Canvas<'_> {
    /// `reach` is how far it extends from the centre, across and down.
    pub fn new(picture: &mut Picture, centre: (i32, i32), reach: (i32, i32)) -> Canvas<'_> {
        Canvas { picture, centre, reach }
    }

    /// `paint` gives each point's colour, and how much of it to lay on, from 0 to 1.
    pub fn paint(&mut self, paint: impl Fn(f32, f32) -> (u32, f32)) {
        let span = |centre: i32, reach: i32, size: u32| {
            centre.saturating_sub(reach).max(0)..centre.saturating_add(reach).min(size as i32)
        };
        for y in span(self.centre.1, self.reach.1, self.picture.height()) {
            for x in span(self.centre.0, self.reach.0, self.picture.width()) {
                let (colour, amount) =
                    paint((x - self.centre.0) as f32 + 0.5, (y - self.centre.1) as f32 + 0.5);
                tint(self.picture, x, y, colour, amount);
            }
        }
    }

    pub fn fill(&mut self, colour: u32, shape: impl Fn(f32, f32) -> f32) {
        self.paint(|x, y| (colour, coverage(shape(x, y))));
    }

    /// Fills with a colour that is lighter at the top.
    pub fn shade(&mut self, colour: u32, shape: impl Fn(f32, f32) -> f32) {
        self.paint(|x, y| {
            let lit = mix(colour, if y < 0.0 { WHITE } else { BLACK }, y.abs() / 45.0);
            (lit, coverage(shape(x, y)))
        });
    }

    pub fn glow(&mut self, colour: u32, radius: f32, strength: f32) {
        self.paint(|x, y| (colour, strength * (1.0 - length(x, y) / radius).max(0.0).powi(2)));
    }
}

/// How much of a pixel is inside an edge that is this far away.
pub fn coverage(distance: f32) -> f32 {
    (0.5 - distance).clamp(0.0, 1.0)
}

pub fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

pub fn disc(x: f32, y: f32, radius: f32) -> f32 {
    length(x, y) - radius
}

pub fn rounded_box(x: f32, y: f32, (half_width, half_height): (f32, f32), corner: f32) -> f32 {
    let (across, down) = (x.abs() - half_width + corner, y.abs() - half_height + corner);
    length(across.max(0.0), down.max(0.0)) + across.max(down).min(0.0) - corner
}

pub fn mix(from: u32, to: u32, amount: f32) -> u32 {
    let part = (amount.clamp(0.0, 1.0) * 256.0) as u32;
    let channels = |mask: u32| ((from & mask) * (256 - part) + (to & mask) * part) >> 8 & mask;
    channels(0xff00ff) | channels(0x00ff00)
}

/// Does nothing outside the picture.
pub fn tint(picture: &mut Picture, x: i32, y: i32, colour: u32, amount: f32) {
    if amount > 0.0
        && let Some(pixel) = picture.pixel_mut(x as u32, y as u32)
    {
        *pixel = mix(*pixel, colour, amount);
    }
}
