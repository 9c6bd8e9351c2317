use std::ops::RangeInclusive;

use crate::{
    Access, BadAccess, Clock, Contents, Device, Devices, Flow, Layout, Memory, Stop, Trap, Width,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Memory,
    Ports,
}

struct Mapping {
    addresses: RangeInclusive<u32>,
    device: usize,
}

/// Whether a key would interrupt the program, as its board last found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyWait {
    None,
    /// One would, so a loop that does nothing is waiting for input.
    Listening,
    /// One is due from a pipe. The run waits for it, so that the pipe's timing cannot matter.
    Blocked,
}

/// Everything that a CPU can reach.
pub struct Bus {
    pub memory: Memory,
    pub devices: Devices,
    pub clock: Clock,
    /// The step count at which the engine next looks up from running. Anything that may need its
    /// attention brings this forward.
    pub deadline: u64,
    /// How many times the program has used a device or a service, other than steadily or quietly.
    pub activity: u64,
    /// The time until which every steady use in this [`Lap`](crate::Lap) would go the same way.
    pub(crate) steady_until: u64,
    /// A run returns early once `activity` reaches this. It is not part of the machine's state.
    pub activity_limit: u64,
    /// Likewise, once the clock has slept for longer than this.
    pub sleep_limit: u64,
    /// A device or a service that concerns it has been used, or something has been done from outside, since the
    /// board last cleared this. A board that reads RAM to decide on interrupts must do so only then
    /// and on its alarm, since it is also asked at moments that differ from run to run.
    pub is_disturbed: bool,
    pub key_wait: KeyWait,
    /// What [`Board::interrupt`](crate::Board::interrupt) last answered.
    pub alarm: Option<u64>,
    /// For each [`Space`].
    mappings: [Vec<Mapping>; 2],
    stop: Option<Stop>,
}

impl Bus {
    pub fn new(layout: &Layout, steps_per_second: u64) -> Bus {
        Bus {
            memory: Memory::new(layout),
            devices: Devices::default(),
            clock: Clock::new(steps_per_second),
            deadline: 0,
            activity: 0,
            steady_until: u64::MAX,
            activity_limit: u64::MAX,
            sleep_limit: u64::MAX,
            is_disturbed: true,
            key_wait: KeyWait::None,
            alarm: None,
            mappings: Default::default(),
            stop: None,
        }
    }

    /// Whether a run that may go on to the step count `until` has further to go.
    #[inline]
    pub fn may_run(&self, until: u64) -> bool {
        self.clock.steps < until
            && self.activity < self.activity_limit
            && self.clock.slept <= self.sleep_limit
    }

    /// Adds a device that answers at `addresses`, wherever there is no RAM.
    pub fn map(&mut self, space: Space, addresses: RangeInclusive<u32>, device: impl Device) {
        self.mappings[space as usize].push(Mapping { addresses, device: self.devices.count() });
        self.devices.add(device);
    }

    /// Has a device that is already there answer at `addresses` too.
    pub fn map_again<T: Device>(&mut self, space: Space, addresses: RangeInclusive<u32>) {
        let device = self.devices.index_of::<T>();
        self.mappings[space as usize].push(Mapping { addresses, device });
    }

    #[inline(always)]
    pub fn load(&mut self, width: Width, address: u32) -> Flow<u32> {
        match self.memory.direct_offset(address, width) {
            Some(offset) => Ok(self.memory.load_at(offset, width)),
            None => self.load_slowly(width, address),
        }
    }

    #[cold]
    #[inline(never)]
    fn load_slowly(&mut self, width: Width, address: u32) -> Flow<u32> {
        if self.memory.geometry().is_misaligned(width, address) {
            return Err(Trap::Load(BadAccess::Misaligned(width), address));
        }
        let Some(offset) = self.memory.data_offset(address, width.bytes() as usize) else {
            return self.read_device(Space::Memory, Access::new(width, address, self.clock));
        };
        let value = self.memory.load_at(offset, width);
        self.memory.note_load(address, offset, width, value);
        Ok(value)
    }

    #[inline(always)]
    pub fn store(&mut self, width: Width, address: u32, value: u32) -> Flow {
        match self.memory.direct_offset(address, width) {
            Some(offset) if self.memory.try_store_at(offset, width, value) => Ok(()),
            _ => self.store_slowly(width, address, value),
        }
    }

    #[cold]
    #[inline(never)]
    fn store_slowly(&mut self, width: Width, address: u32, value: u32) -> Flow {
        if self.memory.geometry().is_misaligned(width, address) {
            return Err(Trap::Store(BadAccess::Misaligned(width), address));
        }
        let Some(offset) = self.memory.data_offset(address, width.bytes() as usize) else {
            return self.write_device(Space::Memory, width, address, value);
        };
        if self.memory.is_unseen() && self.memory.try_store_at(offset, width, value) {
            return Ok(());
        }
        self.memory.store_at(offset, &value.to_le_bytes()[..width.bytes() as usize]);
        if self.memory.has_changed_code() || self.memory.has_watch_hit() {
            self.deadline = 0;
        }
        Ok(())
    }

    /// Says that the use of a service that is under way is steady, as
    /// [`Device::steady_until`] means it.
    pub fn note_steady(&mut self, until: u64) {
        self.activity -= 1;
        self.steady_until = self.steady_until.min(until);
    }

    /// Whether a [`Lap`](crate::Lap) or a trace is under way. Compiled code would go unseen.
    #[inline]
    pub fn is_watched(&self) -> bool {
        self.memory.is_observed()
    }

    /// For compiled code. See [`Device::read_quietly`].
    #[inline(always)]
    pub fn use_memory_quietly(
        &mut self,
        width: Width,
        address: u32,
        written: Option<u32>,
    ) -> Option<u32> {
        let index = self.device_at(Space::Memory, address)?;
        let access = Access::new(width, address, self.clock);
        self.use_quietly(index, access, written.map(|value| value & width.mask()))
    }

    /// Stores `count` elements side by side, as fast as may be. `None`, with nothing changed, if they
    /// have to be stored one by one.
    #[inline]
    pub fn store_block(
        &mut self,
        width: Width,
        address: u32,
        count: u32,
        contents: Contents<u32>,
    ) -> Option<()> {
        match contents {
            _ if count == 0 => Some(()),
            Contents::AllOf(value) => self.fill(address, count, width, value),
            Contents::From(from) => self.copy(from, address, count, width),
            Contents::FromLast(from) => {
                let byte_count = count * width.bytes();
                let repeats_itself = (address + 1..address + byte_count).contains(&from);
                if repeats_itself {
                    None
                } else {
                    self.memory.copy_data(from, address, byte_count as usize)
                }
            }
        }
    }

    fn fill(&mut self, address: u32, count: u32, width: Width, value: u32) -> Option<()> {
        let (byte_count, value) = (count * width.bytes(), value.to_le_bytes());
        let fill = |target: &mut [u8]| match width {
            Width::W8 => target.fill(value[0]),
            Width::W16 => target.as_chunks_mut().0.fill([value[0], value[1]]),
            Width::W32 => target.as_chunks_mut().0.fill(value),
        };
        let Some(device) = self.device_in_hole(address, byte_count) else {
            return self.memory.data_mut(address, byte_count as usize).map(fill);
        };
        let mut bytes = vec![0; byte_count as usize];
        fill(&mut bytes);
        self.devices.at_mut(device).write_block_quietly(address, &bytes).then_some(())
    }

    #[inline]
    fn copy(&mut self, from: u32, to: u32, count: u32, width: Width) -> Option<()> {
        let byte_count = count * width.bytes();
        let is_done =
            match [self.device_in_hole(from, byte_count), self.device_in_hole(to, byte_count)] {
                [None, Some(device)] => {
                    let bytes = self.memory.data(from, byte_count as usize)?;
                    self.devices.at_mut(device).write_block_quietly(to, bytes)
                }
                [Some(_), Some(device)] if width == Width::W8 => {
                    self.devices.at_mut(device).copy_quietly(from, to, count)
                }
                // Copying forwards onto its own source repeats a pattern.
                _ if (from + 1..from + byte_count).contains(&to) => false,
                _ => return self.memory.copy_data(from, to, byte_count as usize),
            };
        is_done.then_some(())
    }

    /// The one that answers for all these bytes, if nobody needs to see each access.
    #[inline(always)]
    fn device_in_hole(&self, address: u32, byte_count: u32) -> Option<usize> {
        let hole = self.memory.geometry().hole.as_ref()?;
        let is_inside = address >= hole.start && address + byte_count <= hole.end;
        if is_inside && !self.is_watched() { self.device_at(Space::Memory, address) } else { None }
    }

    #[inline(never)]
    pub fn read_device(&mut self, space: Space, access: Access) -> Flow<u32> {
        let unmapped = Trap::Load(BadAccess::Unmapped, access.address);
        let index = self.device_at(space, access.address).ok_or(unmapped)?;
        self.use_at_leisure(index, access, None)
    }

    #[inline(never)]
    pub fn write_device(&mut self, space: Space, width: Width, address: u32, value: u32) -> Flow {
        let unmapped = Trap::Store(BadAccess::Unmapped, address);
        let index = self.device_at(space, address).ok_or(unmapped)?;
        let access = Access::new(width, address, self.clock);
        self.use_at_leisure(index, access, Some(value & width.mask())).map(drop)
    }

    /// For compiled code, whose `access` is ahead of the clock. `None`, with nothing changed, if
    /// the engine would have to look up afterwards.
    #[inline(always)]
    pub fn use_port_in_passing(&mut self, access: Access, written: Option<u32>) -> Option<u32> {
        let index = self.device_at(Space::Ports, access.address)?;
        let written = written.map(|value| value & access.width.mask());
        if let Some(value) = self.use_quietly(index, access, written) {
            return Some(value);
        }
        let must_look_up = self.activity + 1 >= self.activity_limit
            || self.devices.at(index).concerns_board(access, written);
        if must_look_up { None } else { self.use_device(index, access, written).ok() }
    }

    #[inline(always)]
    fn use_at_leisure(&mut self, index: usize, access: Access, written: Option<u32>) -> Flow<u32> {
        if let Some(value) = self.use_quietly(index, access, written) {
            self.memory.spoil_journal();
            return Ok(value);
        }
        let concerns_board = self.devices.at(index).concerns_board(access, written);
        let result = self.use_device(index, access, written);
        self.note_use(concerns_board || result.is_err());
        result
    }

    #[inline(always)]
    fn use_quietly(&mut self, index: usize, access: Access, written: Option<u32>) -> Option<u32> {
        let (device, Access { width, address, .. }) = (self.devices.at_mut(index), access);
        match written {
            None => device.read_quietly(width, address).map(|value| value & width.mask()),
            Some(value) => device.write_quietly(width, address, value).then_some(value),
        }
    }

    /// Gives what was read, or else what was written.
    #[inline(always)]
    fn use_device(&mut self, index: usize, access: Access, written: Option<u32>) -> Flow<u32> {
        let steady_until = match written {
            None => self.devices.at(index).steady_until(access, &self.devices),
            Some(_) => None,
        };
        self.activity += 1;
        // A `Stop` is large, and passing it along would take longer than most uses do.
        let stop = &mut self.stop;
        let value = self.devices.lend(
            index,
            #[inline(always)]
            |device, others| {
                let result = match written {
                    None => device.read(access, others),
                    Some(value) => device.write(access, value, others).map(|()| value),
                };
                result.map_err(|own| *stop = Some(own))
            },
        );
        let value = value.map_err(|()| Trap::Stopped)?;
        steady_until.into_iter().for_each(|until| self.note_steady(until));
        Ok(value & access.width.mask())
    }

    /// Has the engine look up after a use of a device or a service, if it needs to.
    #[inline]
    pub fn note_use(&mut self, concerns_board: bool) {
        self.is_disturbed |= concerns_board;
        if self.is_disturbed || self.memory.has_watch_hit() || !self.may_run(u64::MAX) {
            self.deadline = 0;
        }
    }

    /// What is at a memory address, with nothing changed.
    pub fn peek(&self, width: Width, address: u32) -> Option<u32> {
        let is_in_hole =
            self.memory.geometry().hole.as_ref().is_some_and(|hole| hole.contains(&address));
        if let Some(offset) = self.memory.offset_of(address, width.bytes() as usize)
            && !is_in_hole
        {
            return Some(self.memory.load_at(offset, width));
        }
        let device = self.devices.at(self.device_at(Space::Memory, address)?);
        let access = Access::new(width, address, self.clock);
        Some(device.peek(access, &self.devices) & width.mask())
    }

    /// Why an access gave [`Trap::Stopped`].
    pub fn take_stop(&mut self) -> Stop {
        self.stop.take().expect("a device stopped the machine")
    }

    #[inline]
    fn device_at(&self, space: Space, address: u32) -> Option<usize> {
        let answers = |mapping: &&Mapping| mapping.addresses.contains(&address);
        self.mappings[space as usize].iter().find(answers).map(|mapping| mapping.device)
    }
}
