//! The Bitmap Display: one word for each unit, row by row. The screen has one pixel to a unit.

mod comments;
mod shape;

use std::str::FromStr;

use asmlab_cpu_mips::MemoryMap;
use asmlab_devices::{Framebuffer, PixelFormat, Screen};
use asmlab_machine::{Bus, Image};
use serde::{Deserialize, Serialize};

const LARGEST_SIDE: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bitmap {
    Off,
    /// The size is in units.
    Sized {
        base: Base,
        columns: u32,
        rows: u32,
    },
    /// The program does not give a size, so it is worked out from what has been drawn.
    Unsized(Base),
}

/// Where the first unit is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Base {
    GlobalPointer,
    #[default]
    StaticData,
    Heap,
    Address(u32),
}

impl Base {
    fn named(word: &str) -> Option<Base> {
        match word.trim_start_matches(['$', '.']) {
            "gp" => Some(Base::GlobalPointer),
            "data" | "static" => Some(Base::StaticData),
            "heap" => Some(Base::Heap),
            other => u32::from_str_radix(other.strip_prefix("0x")?, 16).ok().map(Base::Address),
        }
    }

    fn address(self, map: &MemoryMap) -> u32 {
        match self {
            Base::GlobalPointer => map.global_pointer,
            Base::StaticData => map.static_data,
            Base::Heap => map.heap,
            Base::Address(address) => address,
        }
    }
}

/// `off`, or `WIDTHxHEIGHT`, then perhaps `/UNIT`, then perhaps `at BASE`.
impl FromStr for Bitmap {
    type Err = String;

    fn from_str(text: &str) -> Result<Bitmap, String> {
        let text = text.to_ascii_lowercase().replace(' ', "").replace('@', "at");
        let parse = || {
            let (size, base) = text.split_once("at").unwrap_or((&text, "data"));
            let (display, unit) = size.split_once('/').unwrap_or((size, "1"));
            let pair = |text: &str| {
                let (width, height) = text.split_once('x').unwrap_or((text, text));
                Some([width.parse().ok()?, height.parse().ok()?])
            };
            Bitmap::sized(Base::named(base)?, pair(display)?, pair(unit)?)
        };
        if text == "off" { Some(Bitmap::Off) } else { parse() }.ok_or_else(|| {
            format!(
                "write the display's size, its unit and its base, as in \"512x256/8 at gp\", or \"off\"; \
                 the base is gp, data, heap or the address of a word, and a side has 1 to {LARGEST_SIDE} units"
            )
        })
    }
}

impl Bitmap {
    fn sized(base: Base, display: [u32; 2], unit: [u32; 2]) -> Option<Bitmap> {
        let side = |axis: usize| {
            display[axis].checked_div(unit[axis]).filter(|units| (1..=LARGEST_SIDE).contains(units))
        };
        let is_aligned = !matches!(base, Base::Address(address) if address % 4 != 0);
        is_aligned.then_some(Bitmap::Sized { base, columns: side(0)?, rows: side(1)? })
    }

    /// Whether it could have been written as text. One that is read from a file may be anything.
    pub fn is_possible(self) -> bool {
        match self {
            Bitmap::Off => true,
            Bitmap::Sized { base, columns, rows } => {
                Bitmap::sized(base, [columns, rows], [1, 1]).is_some()
            }
            Bitmap::Unsized(base) => Bitmap::sized(base, [1, 1], [1, 1]).is_some(),
        }
    }

    pub(crate) fn address(self, map: &MemoryMap) -> Option<u32> {
        match self {
            Bitmap::Off => None,
            Bitmap::Sized { base, .. } | Bitmap::Unsized(base) => Some(base.address(map)),
        }
    }

    pub(crate) fn connect(self, bus: &mut Bus, map: &MemoryMap, image: &Image) {
        let Some(address) = self.address(map) else { return };
        *bus.devices.get_mut() = match self {
            Bitmap::Sized { columns, rows, .. } => Screen::Framebuffer(Framebuffer {
                address,
                width: columns,
                height: rows,
                format: PixelFormat::Rgb888,
                stack_pointer: None,
            }),
            _ => shape::connect(bus, address, image),
        };
    }
}
