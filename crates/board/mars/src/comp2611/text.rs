//! Lettering. There is one light typeface, which is thickened and slanted as needed.

use ab_glyph::{Font, FontRef, OutlinedGlyph, PxScale, ScaleFont};
use asmlab_devices::Picture;

use super::canvas::tint;

const ITALIC_SLANT: f32 = 0.2;
/// What is added to each side of a stroke, as a part of the size.
const PLAIN_WEIGHT: f32 = 0.008;
const BOLD_WEIGHT: f32 = 0.03;

#[derive(Clone, Copy)]
pub struct Style {
    /// Of the em, in pixels.
    pub size: f32,
    pub colour: u32,
    pub is_bold: bool,
    pub is_italic: bool,
}

impl Style {
    pub const fn plain(size: f32, colour: u32) -> Style {
        Style { size, colour, is_bold: false, is_italic: false }
    }

    pub const fn bold(size: f32, colour: u32) -> Style {
        Style { is_bold: true, ..Style::plain(size, colour) }
    }

    fn weight(self) -> f32 {
        self.size * if self.is_bold { BOLD_WEIGHT } else { PLAIN_WEIGHT }
    }
}

pub struct Typeface(FontRef<'static>);

impl Typeface {
    pub fn new() -> Typeface {
        Typeface(FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("it is a font"))
    }

    /// The place is the left end of the baseline.
    pub fn write(&self, picture: &mut Picture, text: &str, (x, y): (i32, i32), style: Style) {
        let (size, mut pen) = (style.size, x as f32);
        if !(-size..picture.height() as f32 + size).contains(&(y as f32)) {
            return;
        }
        for letter in text.chars().filter(|letter| !letter.is_control()) {
            if (-2.0 * size..picture.width() as f32).contains(&pen) {
                let glyph = self.0.glyph_id(letter);
                let glyph = glyph.with_scale_and_position(self.scale(style), (pen, y as f32));
                if let Some(outline) = self.0.outline_glyph(glyph) {
                    stamp(picture, &outline, y, style);
                }
            }
            pen += self.advance(letter, style);
        }
    }

    pub fn write_centred(&self, picture: &mut Picture, text: &str, at: (i32, i32), style: Style) {
        self.write(picture, text, (at.0 - self.width(text, style) / 2, at.1), style);
    }

    pub fn width(&self, text: &str, style: Style) -> i32 {
        let letters = text.chars().filter(|letter| !letter.is_control());
        letters.map(|letter| self.advance(letter, style)).sum::<f32>() as i32
    }

    /// Breaks at spaces, into lines no wider than `width`.
    pub fn wrap(&self, text: &str, width: i32, style: Style) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ') {
            match lines.last_mut().map(|line| (format!("{line} {word}"), line)) {
                Some((longer, line)) if self.width(&longer, style) <= width => *line = longer,
                _ => lines.push(word.to_owned()),
            }
        }
        lines
    }

    fn advance(&self, letter: char, style: Style) -> f32 {
        self.0.as_scaled(self.scale(style)).h_advance(self.0.glyph_id(letter)) + style.weight()
    }

    fn scale(&self, style: Style) -> PxScale {
        let em = self.0.units_per_em().expect("the font has an em");
        PxScale::from(style.size * self.0.height_unscaled() / em)
    }
}

fn stamp(picture: &mut Picture, outline: &OutlinedGlyph, baseline: i32, style: Style) {
    let passes = style.weight().ceil() as usize;
    let (bounds, margin) = (outline.px_bounds(), passes + 1);
    let width = bounds.width() as usize + 2 * margin;
    let mut ink = vec![0.0; width * (bounds.height() as usize + 2 * margin)];
    outline.draw(|x, y, amount| ink[(y as usize + margin) * width + x as usize + margin] = amount);
    for _ in 0..passes {
        let amount = style.weight() / passes as f32;
        ink = spread(&spread(&ink, 1, amount), width, 0.6 * amount);
    }
    for (y, row) in (bounds.min.y as i32 - margin as i32..).zip(ink.chunks(width)) {
        let lean = if style.is_italic { (baseline - y) as f32 * ITALIC_SLANT } else { 0.0 };
        let left = bounds.min.x as i32 - margin as i32 + lean.floor() as i32;
        let between = lean - lean.floor();
        for (x, pair) in (left + 1..).zip(row.windows(2)) {
            tint(picture, x, y, style.colour, pair[0] * between + pair[1] * (1.0 - between));
        }
    }
}

/// Lets ink creep in from the neighbours that are `stride` away.
fn spread(ink: &[f32], stride: usize, amount: f32) -> Vec<f32> {
    let at = |index: usize| ink.get(index).copied().unwrap_or(0.0);
    let beside = |index: usize| at(index.wrapping_sub(stride)).max(at(index + stride));
    (0..ink.len()).map(|index| (ink[index] + amount * beside(index).powi(2)).min(1.0)).collect()
}
