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
        self.paint_near(|_, _| 0.0, None, |x, y, _| paint(x, y));
    }

    /// Paints only in and beside a shape. `paint` is given the distance from it too, and is not asked
    /// about the depths if those are `solid`.
    fn paint_near(
        &mut self,
        shape: impl Fn(f32, f32) -> f32,
        solid: Option<u32>,
        paint: impl Fn(f32, f32, f32) -> (u32, f32),
    ) {
        let span = |centre: i32, reach: i32, size: u32| {
            centre.saturating_sub(reach).max(0)..centre.saturating_add(reach).min(size as i32)
        };
        let columns = span(self.centre.0, self.reach.0, self.picture.width());
        for y in span(self.centre.1, self.reach.1, self.picture.height()) {
            let mut x = columns.start;
            while x < columns.end {
                let point = ((x - self.centre.0) as f32 + 0.5, (y - self.centre.1) as f32 + 0.5);
                let distance = shape(point.0, point.1);
                // Only half way to the edge, since a stretched shape overstates its distance.
                let next =
                    x.saturating_add((distance.abs() / 2.0).max(1.0) as i32).min(columns.end);
                x = match solid {
                    _ if distance >= 0.5 => next,
                    Some(colour) if distance <= -0.5 => {
                        (x..next).for_each(|x| tint(self.picture, x, y, colour, 1.0));
                        next
                    }
                    _ => {
                        let (colour, amount) = paint(point.0, point.1, distance);
                        tint(self.picture, x, y, colour, amount);
                        x + 1
                    }
                };
            }
        }
    }

    /// Darkens what lies within `width` outside a shape.
    pub fn shadow(&mut self, width: f32, shape: impl Fn(f32, f32) -> f32) {
        let band = |x, y| (shape(x, y) - width / 2.0).abs() - width / 2.0;
        let depth = |x, y| (1.0 - shape(x, y) / width).clamp(0.0, 1.0).powi(2);
        self.paint_near(band, None, |x, y, _| (BLACK, 0.7 * depth(x, y)));
    }

    pub fn fill(&mut self, colour: u32, shape: impl Fn(f32, f32) -> f32) {
        self.paint_near(shape, Some(colour), |_, _, distance| (colour, coverage(distance)));
    }

    /// Fills with a colour that is lighter at the top.
    pub fn shade(&mut self, colour: u32, shape: impl Fn(f32, f32) -> f32) {
        self.paint_near(shape, None, |_, y, distance| {
            (mix(colour, if y < 0.0 { WHITE } else { BLACK }, y.abs() / 45.0), coverage(distance))
        });
    }

    pub fn glow(&mut self, colour: u32, radius: f32, strength: f32) {
        let fade = |distance: f32| (-distance / radius).max(0.0).powi(2);
        self.paint_near(
            |x, y| disc(x, y, radius),
            None,
            |_, _, distance| (colour, strength * fade(distance)),
        );
    }
}

/// A small drawing that is worked out once, and can then be laid on any background.
pub struct Stamp {
    on_black: Picture,
    on_white: Picture,
}

impl Stamp {
    pub fn new(reach: i32, draw: impl Fn(&mut Canvas)) -> Stamp {
        let [on_black, on_white] = [BLACK, WHITE].map(|background| {
            let mut picture = Picture::filled(2 * reach as u32, 2 * reach as u32, background);
            draw(&mut Canvas::new(&mut picture, (reach, reach), (reach, reach)));
            picture
        });
        Stamp { on_black, on_white }
    }

    pub fn put(&self, picture: &mut Picture, centre: (i32, i32)) {
        let size = self.on_black.width() as i32;
        let (left, top) = (centre.0.saturating_sub(size / 2), centre.1.saturating_sub(size / 2));
        let pixels = self.on_black.pixels().iter().zip(self.on_white.pixels());
        for (index, (&black, &white)) in (0..).zip(pixels) {
            if (black, white) != (BLACK, WHITE)
                && let (x, y) =
                    (left.saturating_add(index % size), top.saturating_add(index / size))
                && let Some(pixel) = picture.pixel_mut(x as u32, y as u32)
            {
                let channel = |shift: u32| {
                    let [below, black, white] =
                        [*pixel, black, white].map(|all| all >> shift & 0xff);
                    (black + below * white.saturating_sub(black) / 0xff) << shift
                };
                *pixel = channel(16) | channel(8) | channel(0);
            }
        }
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
