use std::any::{Any, TypeId};

use dyn_clone::DynClone;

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

    /// Asked after each use. False spares the board a look, where that can change nothing.
    fn concerns_board(&self) -> bool {
        true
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
}

/// A machine's devices, at most one of each type.
#[derive(Clone, Default)]
pub struct Devices(Vec<(TypeId, Box<dyn Device>)>);

/// Holds a device's place while that device is using the others.
#[derive(Clone)]
struct Busy;

impl Device for Busy {}

impl Devices {
    pub fn add<T: Device>(&mut self, device: T) {
        self.0.push((TypeId::of::<T>(), Box::new(device)));
    }

    /// Panics if the board did not add a `T`.
    pub fn get<T: Device>(&self) -> &T {
        let found = self.0.iter().find(|(id, _)| *id == TypeId::of::<T>());
        let found = found.and_then(|(_, device)| (&**device as &dyn Any).downcast_ref());
        found.expect("the board adds every device that is used")
    }

    /// Panics if the board did not add a `T`.
    pub fn get_mut<T: Device>(&mut self) -> &mut T {
        let found = self.0.iter_mut().find(|(id, _)| *id == TypeId::of::<T>());
        let found = found.and_then(|(_, device)| (&mut **device as &mut dyn Any).downcast_mut());
        found.expect("the board adds every device that is used")
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn at(&self, index: usize) -> &dyn Device {
        &*self.0[index].1
    }

    pub(crate) fn lend<T>(
        &mut self,
        index: usize,
        act: impl FnOnce(&mut dyn Device, &mut Devices) -> T,
    ) -> T {
        let mut device = std::mem::replace(&mut self.0[index].1, Box::new(Busy));
        let result = act(&mut *device, self);
        self.0[index].1 = device;
        result
    }
}
