use std::any::{Any, TypeId};
use std::hash::BuildHasher;
use std::sync::Arc;

use dyn_clone::DynClone;
use rustc_hash::FxBuildHasher;

use crate::{Clock, Stop, Width};

/// A part of the machine beside the CPU and memory. It is a plain value, so that a snapshot can
/// copy it.
///
/// A shared device (the keyboard) has no address, and leaves these methods as they are. A board
/// maps a small adapter, itself a `Device`, that reaches the shared one through `others`.
pub trait Device: Any + DynClone + Send {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        Ok(self.peek(access, others))
    }

    /// What `read` would give, with nothing changed.
    fn peek(&self, _access: Access, _others: &Devices) -> u32 {
        0
    }

    /// Asked before a read. If that read is *steady*, the [`Clock::now`] until which it stays so:
    /// repeating it would give the same value, and leave the devices as the last read alone
    /// would. A loop that makes only steady reads can be skipped.
    fn steady_until(&self, _access: Access, _others: &Devices) -> Option<u64> {
        None
    }

    /// Asked before a use that is not quiet. If it gives the board nothing to act on, the run goes
    /// straight on, and compiled code makes it at a port without leaving. Such a use must not fail.
    fn concerns_board(&self, _access: Access, _written: Option<u32>) -> bool {
        true
    }

    /// Tried before `read`. A *quiet* use needs no clock and no other device, and gives the board
    /// nothing to act on, so compiled code makes it without leaving. `None`, with nothing changed,
    /// if this one is not. A quiet read of memory may be repeated, which must change nothing more.
    fn read_quietly(&mut self, _width: Width, _address: u32) -> Option<u32> {
        None
    }

    /// Likewise for `write`. Says whether it did.
    fn write_quietly(&mut self, _width: Width, _address: u32, _value: u32) -> bool {
        false
    }

    /// Likewise, for a byte at each address from this one up.
    fn write_block_quietly(&mut self, _address: u32, _bytes: &[u8]) -> bool {
        false
    }

    /// Likewise, for a read of each byte and then its write, both on this device.
    fn copy_quietly(&mut self, _from: u32, _to: u32, _count: u32) -> bool {
        false
    }

    fn write(&mut self, _access: Access, _value: u32, _others: &mut Devices) -> Result<(), Stop> {
        Ok(())
    }
}

dyn_clone::clone_trait_object!(Device);

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub address: u32,
    pub width: Width,
    pub clock: Clock,
    /// For a read of a port, the program counter after the instruction.
    pub next: u32,
}

impl Access {
    #[inline(always)]
    pub fn new(width: Width, address: u32, clock: Clock) -> Access {
        Access { address, width, clock, next: 0 }
    }
}

/// A machine's devices, at most one of each type.
#[derive(Clone)]
pub struct Devices {
    all: Vec<(TypeId, Box<dyn Device>)>,
    /// By a hash of a device's type. Boards look for theirs all the time.
    hints: Arc<[Hint; HINT_COUNT]>,
}

/// Hashes differ from build to build. With this many, two devices seldom share one.
const HINT_COUNT: usize = 4096;

#[derive(Clone, Copy)]
enum Hint {
    Nowhere,
    At(u8),
    Several,
}

impl Default for Devices {
    fn default() -> Devices {
        Devices { all: Vec::new(), hints: Arc::new([Hint::Nowhere; HINT_COUNT]) }
    }
}

/// Holds a device's place while that device is using the others.
#[derive(Clone)]
struct Busy;

impl Device for Busy {}

impl Devices {
    pub fn add<T: Device>(&mut self, device: T) {
        let hint = &mut Arc::make_mut(&mut self.hints)[hash_of::<T>()];
        *hint =
            if let Hint::Nowhere = hint { Hint::At(self.all.len() as u8) } else { Hint::Several };
        self.all.push((TypeId::of::<T>(), Box::new(device)));
    }

    /// Panics if the board did not add a `T`.
    #[inline(always)]
    pub fn get<T: Device>(&self) -> &T {
        (&*self.all[self.index_of::<T>()].1 as &dyn Any).downcast_ref().expect("it is not in use")
    }

    /// Panics if the board did not add a `T`.
    #[inline(always)]
    pub fn get_mut<T: Device>(&mut self) -> &mut T {
        let index = self.index_of::<T>();
        (&mut *self.all[index].1 as &mut dyn Any).downcast_mut().expect("it is not in use")
    }

    #[inline(always)]
    pub(crate) fn index_of<T: Device>(&self) -> usize {
        match self.hints[hash_of::<T>()] {
            Hint::At(index) => index.into(),
            Hint::Nowhere | Hint::Several => self.search(TypeId::of::<T>()),
        }
    }

    #[cold]
    fn search(&self, wanted: TypeId) -> usize {
        let found = self.all.iter().position(|(own, _)| *own == wanted);
        found.expect("the board adds every device that is used")
    }

    pub(crate) fn count(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn at(&self, index: usize) -> &dyn Device {
        &*self.all[index].1
    }

    #[inline]
    pub(crate) fn at_mut(&mut self, index: usize) -> &mut dyn Device {
        &mut *self.all[index].1
    }

    #[inline(always)]
    pub(crate) fn lend<T>(
        &mut self,
        index: usize,
        act: impl FnOnce(&mut dyn Device, &mut Devices) -> T,
    ) -> T {
        let mut device = std::mem::replace(&mut self.all[index].1, Box::new(Busy));
        let result = act(&mut *device, self);
        self.all[index].1 = device;
        result
    }
}

#[inline(always)]
fn hash_of<T: Device>() -> usize {
    FxBuildHasher.hash_one(TypeId::of::<T>()) as usize % HINT_COUNT
}
