/// What a screen shows: rows from the top, of pixels written 0xRRGGBB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    pixels: Vec<u32>,
}

impl Picture {
    pub fn filled(width: u32, height: u32, colour: u32) -> Picture {
        Picture { width, height, pixels: vec![colour; width as usize * height as usize] }
    }

    /// `None` unless there is one pixel for each place.
    pub fn from_pixels(width: u32, height: u32, pixels: Vec<u32>) -> Option<Picture> {
        let fits = pixels.len() as u64 == u64::from(width) * u64::from(height);
        fits.then_some(Picture { width, height, pixels })
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn height(&self) -> u32 {
        self.height
    }

    pub fn pixels(&self) -> &[u32] {
        &self.pixels
    }

    pub fn pixel(&self, x: u32, y: u32) -> Option<u32> {
        self.index(x, y).map(|index| self.pixels[index])
    }

    /// For painting. `None` outside the picture.
    pub fn pixel_mut(&mut self, x: u32, y: u32) -> Option<&mut u32> {
        self.index(x, y).map(|index| &mut self.pixels[index])
    }

    /// `None` unless the part lies wholly inside.
    pub fn crop(&self, x: u32, y: u32, width: u32, height: u32) -> Option<Picture> {
        let (right, bottom) = (x.checked_add(width)?, y.checked_add(height)?);
        let places = (y..bottom).flat_map(|row| (x..right).map(move |column| (column, row)));
        let pixels = places.map(|(column, row)| self.pixel(column, row)).collect::<Option<_>>()?;
        Some(Picture { width, height, pixels })
    }

    /// Red, green and blue bytes for each pixel.
    pub fn to_rgb(&self) -> Vec<u8> {
        let channels = |pixel: &u32| [(pixel >> 16) as u8, (pixel >> 8) as u8, *pixel as u8];
        self.pixels.iter().flat_map(channels).collect()
    }

    fn index(&self, x: u32, y: u32) -> Option<usize> {
        (x < self.width && y < self.height).then(|| y as usize * self.width as usize + x as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crop_must_lie_inside() {
        let picture = Picture::from_pixels(3, 2, vec![1, 2, 3, 4, 5, 6]).unwrap();
        assert_eq!(picture.crop(1, 0, 2, 2).unwrap().pixels(), [2, 3, 5, 6]);
        assert_eq!(picture.crop(2, 0, 2, 1), None);
        assert_eq!(picture.crop(1, 1, 1, u32::MAX), None);
    }
}
