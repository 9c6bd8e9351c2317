//! Showing a bitmap of unknown size. In a picture, a unit is much like the one below it, and that
//! tells how long a row is.

use asmlab_devices::{Picture, Screen};
use asmlab_machine::{Bus, Device, Image};

/// Those of the tool's largest usual display.
const MOST_UNITS: u32 = 512 * 512;
const WIDTHS: [usize; 7] = [32, 64, 16, 128, 256, 512, 8];

#[derive(Clone)]
struct Canvas {
    address: u32,
    units: usize,
}

impl Device for Canvas {}

/// The bitmap is taken to end where the program's next variable starts.
pub(super) fn connect(bus: &mut Bus, address: u32, image: &Image) -> Screen {
    let later = image.chunks.iter().filter_map(|chunk| chunk.address.checked_sub(address));
    let units =
        later.map(|bytes| bytes / 4).filter(|&units| units >= 64).fold(MOST_UNITS, u32::min);
    bus.devices.add(Canvas { address, units: units as usize });
    Screen::Painted(paint)
}

fn paint(bus: &Bus) -> Picture {
    let canvas = bus.devices.get::<Canvas>();
    let words = bus.memory.bytes_from(canvas.address).as_chunks().0.iter().take(canvas.units);
    let mut units: Vec<u32> = words.map(|&word| u32::from_le_bytes(word) & 0xff_ffff).collect();
    units.truncate(units.iter().rposition(|&colour| colour != 0).map_or(0, |last| last + 1));
    let edges = |width: usize| {
        let below = units.iter().skip(width).chain(std::iter::repeat(&0));
        units.iter().zip(below).filter(|(unit, below)| unit != below).count()
    };
    // A picture is much like itself two rows down as well, so the usual shapes are favoured.
    let oddness = |width: usize| match 4 * units.len().div_ceil(width) {
        quarters if quarters > 8 * width => 25,
        quarters if quarters > 4 * width => 13,
        quarters if quarters > width => 10,
        _ => 15,
    };
    let width = WIDTHS.into_iter().min_by_key(|&width| edges(width) * oddness(width));
    let width = width.expect("there are widths to try");
    let height = units.len().div_ceil(width).next_power_of_two().max(width / 2);
    units.resize(width * height, 0);
    Picture::from_pixels(width as u32, height as u32, units).expect("it has just been filled")
}
