//! What shows a failure better than words can: its pictures, and a replay of it.

use std::fmt;

use asmlab_session::{Picture, Replay};

/// Which evidence to gather. What is not asked for costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gather {
    pub pictures: bool,
    pub replays: bool,
}

impl Gather {
    pub const ALL: Gather = Gather { pictures: true, replays: true };
}

/// Empty for a test that passed, or never ran.
#[derive(Clone, Default)]
pub struct Evidence {
    /// If it failed on comparing two.
    pub pictures: Option<Pictures>,
    /// Of the failure that counted. If that ran stand-ins, and the hand-in's own build failed too,
    /// that one is next.
    pub replays: Vec<Replay>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pictures {
    pub expected: Picture,
    pub actual: Picture,
}

impl Evidence {
    pub fn replay(&self) -> Option<&Replay> {
        self.replays.first()
    }

    pub(crate) fn is_only_for_staff(&self) -> bool {
        !self.replays.is_empty() && self.replays.iter().all(|replay| replay.is_for_staff)
    }

    /// Takes one from another failure of the same test, if it needs one.
    pub(crate) fn add_student_replay(&mut self, other: Evidence) {
        if self.is_only_for_staff() {
            self.replays.extend(other.replays.into_iter().find(|replay| !replay.is_for_staff));
        }
    }
}

impl fmt::Debug for Evidence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "Evidence({} pictures, {} replays)",
            self.pictures.iter().len(),
            self.replays.len()
        )
    }
}

impl Pictures {
    /// The colour of a wrong pixel in [`Pictures::difference`].
    pub const WRONG: u32 = 0xFF_2D_95;

    /// The wrong pixels, over a dim grey copy of the right ones.
    pub fn difference(&self) -> Picture {
        let Pictures { expected, actual } = self;
        let (width, height) =
            (expected.width().max(actual.width()), expected.height().max(actual.height()));
        let pixel = |x, y| match (expected.pixel(x, y), actual.pixel(x, y)) {
            (Some(wanted), Some(found)) if wanted == found => dim(found),
            _ => Pictures::WRONG,
        };
        let pixels = (0..height).flat_map(|y| (0..width).map(move |x| pixel(x, y)));
        Picture::from_pixels(width, height, pixels.collect()).expect("there is one for each place")
    }

    /// Each with the word that a person would know it by.
    pub fn labelled(&self) -> [(&'static str, Picture); 3] {
        [
            ("expected", self.expected.clone()),
            ("actual", self.actual.clone()),
            ("difference", self.difference()),
        ]
    }
}

fn dim(pixel: u32) -> u32 {
    let [_, red, green, blue] = pixel.to_be_bytes().map(u32::from);
    (red + green + blue) / 8 * 0x01_01_01
}
