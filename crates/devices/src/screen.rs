//! The pixel screen. It holds no pixels: they are worked out when someone looks, so drawing costs
//! a program no more than any other store.

use std::ops::Range;
use std::time::Duration;

use asmlab_machine::{Bus, Core, Device, Register};

use crate::{Picture, TextScreen};

/// A stack has no more zero words together than this.
const WIDEST_GAP_IN_A_STACK: usize = 48;
/// Nor this many words together that are equal and not zero.
const SHORTEST_STROKE: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub enum Screen {
    #[default]
    Off,
    Framebuffer(Framebuffer),
    /// The board paints it, from state that it keeps in a device of its own. The board switches
    /// to this when the program first draws.
    Painted(fn(&Bus) -> Picture),
    Card(&'static Card),
}

impl Device for Screen {}

/// A video card. It is on from the start, and shows either text or pixels.
#[derive(Debug)]
pub struct Card {
    pub paint: fn(&Bus, Blink) -> Picture,
    pub shows_text: fn(&Bus) -> bool,
    /// `None` while it shows pixels.
    pub text: fn(&Bus) -> Option<TextScreen>,
    pub mode: fn(&Bus) -> u32,
    /// See [`Screen::bytes_of`].
    pub bytes_of: fn(&Bus, u32, u32) -> Option<(u32, usize)>,
    /// Whether it shows anything that the console's stream of text does not.
    pub is_in_use: fn(&Bus) -> bool,
}

/// Which of the things that blink are lit. It is up to whoever looks, and no part of a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blink {
    pub shows_cursor: bool,
    pub shows_text: bool,
}

impl Blink {
    /// For pictures that are kept or compared. Where the cursor was left makes no difference.
    pub const STILL: Blink = Blink { shows_cursor: false, shows_text: true };
    /// How long the cursor stays on, or off. Text takes twice as long.
    pub const BEAT: Duration = Duration::from_millis(229);

    /// For a person who has been watching for this long.
    pub fn after(time: Duration) -> Blink {
        let beats = time.as_millis() / Blink::BEAT.as_millis();
        Blink { shows_cursor: beats & 1 == 0, shows_text: beats & 2 == 0 }
    }
}

/// Plain RAM, row by row from the top.
#[derive(Clone, Copy, Debug)]
pub struct Framebuffer {
    pub address: u32,
    pub width: u32,
    pub height: u32,
    pub format: PixelFormat,
    /// For a machine whose programs may keep their stack here, knowing nothing of the screen.
    pub stack_pointer: Option<Register>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelFormat {
    /// 16 bits: five each of red, green and blue, which are multiplied by 8.
    Rgb555,
    /// 32 bits: 0x00RRGGBB.
    Rgb888,
}

impl Screen {
    pub fn picture(&self, bus: &Bus) -> Option<Picture> {
        self.blinking_picture(bus, Blink::STILL)
    }

    /// The address of a pixel, and its count of bytes, if it is in RAM. In text, its character's.
    pub fn bytes_of(&self, bus: &Bus, x: u32, y: u32) -> Option<(u32, usize)> {
        match self {
            Screen::Off | Screen::Painted(_) => None,
            Screen::Framebuffer(Framebuffer { address, width, format, .. }) => {
                let distance = (y * width + x) * format.byte_count() as u32;
                Some((address + (distance >> bus.memory.unit_shift()), format.byte_count()))
            }
            Screen::Card(card) => (card.bytes_of)(bus, x, y),
        }
    }

    pub fn blinking_picture(&self, bus: &Bus, blink: Blink) -> Option<Picture> {
        match self {
            Screen::Off => None,
            Screen::Framebuffer(framebuffer) => framebuffer.picture(bus),
            Screen::Painted(paint) => Some(paint(bus)),
            Screen::Card(card) => Some((card.paint)(bus, blink)),
        }
    }

    pub fn card(&self) -> Option<&'static Card> {
        if let Screen::Card(card) = self { Some(card) } else { None }
    }

    /// Whether there is anything to see just now. Much cheaper than the picture.
    pub fn shows_something(&self, core: &Core) -> bool {
        match self {
            Screen::Off => false,
            Screen::Framebuffer(framebuffer) => framebuffer.shows_something(core),
            Screen::Painted(_) => true,
            Screen::Card(card) => (card.is_in_use)(&core.bus),
        }
    }
}

impl Framebuffer {
    fn picture(&self, bus: &Bus) -> Option<Picture> {
        let mut pixels = self.colours(bus);
        pixels.resize(self.pixel_count(), 0);
        Picture::from_pixels(self.width, self.height, pixels)
    }

    fn shows_something(&self, core: &Core) -> bool {
        if self.bytes(&core.bus).iter().fold(0, |all, byte| all | byte) == 0 {
            return false;
        }
        let colours = self.colours(&core.bus);
        let stack = self.stack_among(&colours, core).unwrap_or_default();
        colours[..stack.start].iter().chain(&colours[stack.end..]).any(|&colour| colour != 0)
    }

    /// The pixels that hang together around the stack pointer, unless they look drawn: a program
    /// with no stack may well draw through that register.
    fn stack_among(&self, colours: &[u32], core: &Core) -> Option<Range<usize>> {
        let distance = core.register(self.stack_pointer?).checked_sub(self.address)? as usize;
        let top = (distance << core.bus.memory.unit_shift()) / self.format.byte_count();
        let (below, above) = colours.split_at_checked(top)?;
        let stack = top - reach(below.iter().rev())..top + reach(above.iter());
        let is_stroke = |run: &[u32]| run[0] != 0 && run.len() >= SHORTEST_STROKE;
        (!colours[stack.clone()].chunk_by(PartialEq::eq).any(is_stroke)).then_some(stack)
    }

    /// Fewer than the screen holds, if RAM ends first.
    fn colours(&self, bus: &Bus) -> Vec<u32> {
        let bytes = self.bytes(bus);
        match self.format {
            PixelFormat::Rgb555 => {
                let words = bytes.as_chunks().0.iter().map(|&word| u16::from_le_bytes(word).into());
                let widen =
                    |word: u32| (word & 0x7C00) << 9 | (word & 0x3E0) << 6 | (word & 0x1F) << 3;
                words.map(widen).collect()
            }
            PixelFormat::Rgb888 => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&word| u32::from_le_bytes(word) & 0xFF_FFFF)
                .collect(),
        }
    }

    fn bytes<'a>(&self, bus: &'a Bus) -> &'a [u8] {
        let bytes = bus.memory.bytes_from(self.address);
        &bytes[..bytes.len().min(self.pixel_count() * self.format.byte_count())]
    }

    fn pixel_count(&self) -> usize {
        self.width as usize * self.height as usize
    }
}

impl PixelFormat {
    fn byte_count(self) -> usize {
        match self {
            PixelFormat::Rgb555 => 2,
            PixelFormat::Rgb888 => 4,
        }
    }
}

/// How many words there are up to the last that is not zero, before any wide gap.
fn reach<'a>(words: impl Iterator<Item = &'a u32>) -> usize {
    let mut reach = 0;
    for (index, _) in words.enumerate().filter(|&(_, &word)| word != 0) {
        if index - reach > WIDEST_GAP_IN_A_STACK {
            break;
        }
        reach = index + 1;
    }
    reach
}

#[cfg(test)]
mod tests {
    use asmlab_machine::{Domain, Layout, Width};

    use super::*;

    const STACK_POINTER: Register = Register(6);

    fn machine(format: PixelFormat, unit_shift: u32) -> (Core, Screen) {
        let data = std::iter::once(0..0x4000).collect();
        let bus = Bus::new(&Layout { unit_shift, data, ..Layout::default() }, 1);
        let stack_pointer = Some(STACK_POINTER);
        let framebuffer =
            Framebuffer { address: 0x1000, width: 128, height: 64, format, stack_pointer };
        (Core::new(bus, 0), Screen::Framebuffer(framebuffer))
    }

    #[test]
    fn five_bit_channels_are_multiplied_by_eight() {
        let (mut core, screen) = machine(PixelFormat::Rgb555, 1);
        assert!(!screen.shows_something(&core));
        core.store(Width::W16, 0x1000 + 128 * 2 + 5, 0xFC41).unwrap();
        assert!(screen.shows_something(&core));
        assert_eq!(screen.picture(&core.bus).unwrap().pixel(5, 2), Some(0xF8_1008));
    }

    #[test]
    fn pixels_past_the_end_of_memory_are_black() {
        let (mut core, screen) = machine(PixelFormat::Rgb888, 0);
        core.store(Width::W32, 0x1004, 0xFF12_3456).unwrap();
        let picture = screen.picture(&core.bus).unwrap();
        assert_eq!((picture.pixel(1, 0), picture.pixel(127, 63)), (Some(0x12_3456), Some(0)));
    }

    #[test]
    fn a_stack_is_not_a_drawing_but_a_line_through_its_register_is() {
        let (mut core, screen) = machine(PixelFormat::Rgb555, 1);
        core.put(STACK_POINTER, 0x3000);
        for depth in 1..500 {
            core.store(Width::W16, 0x3000 - 3 * depth, 0x3010).unwrap();
        }
        assert!(!screen.shows_something(&core));
        for address in 0x2FF0..0x3000 {
            core.store(Width::W16, address, 0x7FFF).unwrap();
        }
        assert!(screen.shows_something(&core));
    }
}
