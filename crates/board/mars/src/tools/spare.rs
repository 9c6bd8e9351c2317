//! The rest of the tools' segment, which in MARS is plain memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use asmlab_machine::{Access, Device, Devices, Stop};

/// Words by address. It is not RAM, since nearly every program leaves it alone.
#[derive(Clone, Default)]
pub(crate) struct Spare(Arc<BTreeMap<u32, u32>>);

impl Device for Spare {
    fn peek(&self, access: Access, _: &Devices) -> u32 {
        self.0.get(&(access.address & !3)).map_or(0, |word| word >> shift(access))
    }

    fn write(&mut self, access: Access, value: u32, _: &mut Devices) -> Result<(), Stop> {
        let word = Arc::make_mut(&mut self.0).entry(access.address & !3).or_default();
        *word = *word & !(access.width.mask() << shift(access)) | value << shift(access);
        Ok(())
    }
}

fn shift(access: Access) -> u32 {
    8 * (access.address % 4)
}
