//! Which port belongs to which chip.

use asmlab_machine::{Access, Bus, Device, Devices, Space, Stop};

use super::{Sound, World, dsp};

const NOTHING: u8 = 0xff;

#[derive(Clone, Copy)]
pub struct Use {
    pub micros: u64,
    port: u16,
    written: Option<u8>,
}

enum Chip {
    Dma,
    Dsp,
    Fm,
    Mpu,
}

fn chip(port: u16) -> Chip {
    match port {
        ..0x100 => Chip::Dma,
        0x220..=0x223 | 0x228 | 0x229 | 0x388.. => Chip::Fm,
        0x330.. => Chip::Mpu,
        _ => Chip::Dsp,
    }
}

/// A bus has one device of each type, so each range of ports has a type.
#[derive(Clone)]
struct Ports<const FIRST: u32>;

pub fn install(bus: &mut Bus) {
    fn map<const FIRST: u32>(bus: &mut Bus, last: u32) {
        bus.map(Space::Ports, FIRST..=last, Ports::<FIRST>);
    }
    map::<0x00>(bus, 0x0f);
    map::<0x81>(bus, 0x8b);
    map::<0xc0>(bus, 0xdf);
    map::<0x220>(bus, 0x22f);
    map::<0x330>(bus, 0x331);
    map::<0x388>(bus, 0x389);
}

impl<const FIRST: u32> Device for Ports<FIRST> {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        let value = self.peek(access, others);
        if self.steady_until(access, others).is_none() {
            others.get_mut::<Sound>().note(access, 0, None);
        }
        Ok(value)
    }

    fn peek(&self, access: Access, others: &Devices) -> u32 {
        let (sound, port) = (others.get::<Sound>(), access.address as u16);
        let now = access.clock.micros();
        let value = match chip(port) {
            Chip::Dma => sound.player.dma_at(now, &sound.dma).peek(port),
            Chip::Dsp => sound.dsp.peek(port),
            Chip::Fm => sound.fm.peek(port, now),
            Chip::Mpu => sound.mpu.peek(port),
        };
        // Every chip here is a byte wide.
        u32::from(value.unwrap_or(NOTHING)) | !0xff
    }

    fn steady_until(&self, access: Access, others: &Devices) -> Option<u64> {
        let (sound, port) = (others.get::<Sound>(), access.address as u16);
        let is_steady = match chip(port) {
            Chip::Dma => return sound.dma.is_steady(port).then_some(u64::MAX),
            Chip::Dsp => sound.dsp.is_steady(port),
            Chip::Fm => return sound.fm.is_steady(access.clock.micros()).then_some(u64::MAX),
            Chip::Mpu => return sound.mpu.is_steady(port).then_some(u64::MAX),
        };
        // The end of a block changes what the mixer tells.
        let end = sound.player.block_end(&sound.dma).filter(|_| port == dsp::MIXER_DATA);
        is_steady.then(|| end.map_or(u64::MAX, |end| access.clock.time_at(end)))
    }

    fn write(&mut self, access: Access, value: u32, others: &mut Devices) -> Result<(), Stop> {
        let bytes = value.to_le_bytes().into_iter().take(access.width.bytes() as usize);
        for (offset, byte) in (0..).zip(bytes) {
            others.get_mut::<Sound>().note(access, offset, Some(byte));
        }
        Ok(())
    }
}

impl Sound {
    fn note(&mut self, access: Access, offset: u16, written: Option<u8>) {
        let (micros, port) = (access.clock.micros(), access.address as u16 + offset);
        self.uses.push(Use { micros, port, written });
        self.due = Some(0);
    }

    pub(super) fn follow_use(&mut self, Use { port, written, .. }: Use, world: &mut World) {
        if matches!(chip(port), Chip::Dma | Chip::Dsp) {
            self.play_on(world);
        }
        match (chip(port), written) {
            (Chip::Dma, Some(value)) => self.dma.write(port, value),
            (Chip::Dma, None) => self.dma.read(port),
            (Chip::Dsp, Some(value)) => {
                self.dsp.write(port, value, &mut self.player, &mut self.mpu, world);
            }
            (Chip::Dsp, None) => self.dsp.read(port),
            (Chip::Fm, Some(value)) => self.fm.write(port, value, world),
            (Chip::Fm, None) => self.fm.read(),
            (Chip::Mpu, Some(value)) => self.mpu.write(port, value, world),
            (Chip::Mpu, None) => self.mpu.read(),
        }
    }
}
