//! Which bits of memory have no value, and why. Copies share the pages that neither has changed.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use asmlab_machine::{Register, Width};

const PAGE: usize = 4096;
/// These follow each page's bytes and are all unset, so a look past its end goes the slow way.
const PADDING: usize = 4;

type Bits = [u8; PAGE + PADDING];

static ALL_SET: LazyLock<Arc<Bits>> =
    LazyLock::new(|| Arc::new(std::array::from_fn(|at| if at < PAGE { 0 } else { u8::MAX })));
static ALL_UNSET: LazyLock<Arc<Bits>> = LazyLock::new(|| Arc::new([u8::MAX; PAGE + PADDING]));

/// Where a value came from that nothing had set: a register, or an address and the load of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin(u64);

impl Origin {
    /// For memory, that it is as the program found it.
    pub const NONE: Origin = Origin(0);

    pub fn register(register: Register) -> Origin {
        Origin::load(u32::MAX, register.0.into())
    }

    pub fn load(address: u32, pc: u32) -> Origin {
        Origin(u64::from(address) << 32 | u64::from(pc))
    }

    /// The register, or else the address and the program counter.
    pub fn unpack(self) -> Result<Register, (u32, u32)> {
        match ((self.0 >> 32) as u32, self.0 as u32) {
            (u32::MAX, cell) => Ok(Register(cell as u8)),
            load => Err(load),
        }
    }
}

/// By offset in memory's buffer.
#[derive(Clone)]
pub struct Shadow {
    unset: Vec<Arc<Bits>>,
    origins: Vec<Option<Arc<[Origin; PAGE]>>>,
}

impl Shadow {
    pub fn new(size: usize) -> Shadow {
        let pages = size.div_ceil(PAGE);
        Shadow { unset: vec![ALL_SET.clone(); pages], origins: vec![None; pages] }
    }

    /// It may say no at the end of a page.
    #[inline(always)]
    pub fn is_plainly_set(&self, offset: usize, width: Width) -> bool {
        let four = self.unset[offset / PAGE][offset % PAGE..].first_chunk().expect("it is padded");
        u32::from_le_bytes(*four) & width.mask() == 0
    }

    #[inline]
    pub fn byte(&self, offset: usize) -> (u8, Origin) {
        let (page, at) = (offset / PAGE, offset % PAGE);
        (self.unset[page][at], self.origins[page].as_ref().map_or(Origin::NONE, |own| own[at]))
    }

    #[inline]
    pub fn set_byte(&mut self, offset: usize, unset: u8, origin: Origin) {
        let (page, at, old) = (offset / PAGE, offset % PAGE, self.byte(offset));
        if unset != old.0 {
            Arc::make_mut(&mut self.unset[page])[at] = unset;
        }
        if unset != 0 && origin != old.1 {
            let origins = self.origins[page].get_or_insert_with(|| Arc::new([Origin::NONE; PAGE]));
            Arc::make_mut(origins)[at] = origin;
        }
    }

    pub fn fill(&mut self, offsets: Range<usize>, is_set: bool) {
        let (bits, whole) = if is_set { (0, &*ALL_SET) } else { (u8::MAX, &*ALL_UNSET) };
        for (page, part) in parts(offsets) {
            if Arc::ptr_eq(&self.unset[page], whole) {
                continue;
            } else if part.len() == PAGE {
                (self.unset[page], self.origins[page]) = (whole.clone(), None);
            } else if self.unset[page][part.clone()] != whole[part.clone()] {
                Arc::make_mut(&mut self.unset[page])[part].fill(bits);
            }
        }
    }

    pub fn first_unset(&self, offsets: Range<usize>) -> Option<usize> {
        parts(offsets).find_map(|(page, part)| {
            let bits = &self.unset[page];
            let has_any = bits[part.clone()] != ALL_SET[part.clone()];
            has_any.then(|| part.clone().find(|&at| bits[at] != 0))?.map(|at| page * PAGE + at)
        })
    }

    pub fn bytes_beyond(&self, other: &Shadow) -> usize {
        let bits =
            self.unset.iter().zip(&other.unset).filter(|(own, other)| !Arc::ptr_eq(own, other));
        let place = |page: &Option<Arc<[Origin; PAGE]>>| page.as_ref().map(Arc::as_ptr);
        let origins = self.origins.iter().zip(&other.origins).filter(|(a, b)| place(a) != place(b));
        bits.count() * size_of::<Bits>()
            + origins.count() * size_of::<[Origin; PAGE]>()
            + 2 * size_of_val(&self.unset[..])
    }
}

/// Each page that the offsets touch, and their part of it.
fn parts(offsets: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    (offsets.start / PAGE..offsets.end.div_ceil(PAGE)).map(move |page| {
        let start = page * PAGE;
        (page, offsets.start.saturating_sub(start)..(offsets.end - start).min(PAGE))
    })
}
