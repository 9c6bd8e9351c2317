//! The sound of a Yamaha OPL2.

use oplon::Opl2;

use super::SAMPLE_RATE;

/// One operator at its loudest is about an eighth of this.
const FULL_SCALE: f32 = 24_000.0;
const FIRST_KEY: u8 = 0xb0;
const KEY_IS_DOWN: u8 = 0x20;
const RHYTHM: u8 = 0xbd;
const RELEASE_RATES: std::ops::RangeInclusive<u8> = 0x80..=0x95;
const QUICK_RELEASE: u8 = 0x08;

pub(super) struct FmChip {
    pub volume: f32,
    /// From the first write.
    chip: Option<Box<Opl2>>,
    keys: [u8; 9],
    is_in_use: bool,
}

impl Default for FmChip {
    fn default() -> FmChip {
        FmChip { volume: 1.0, chip: None, keys: [0; 9], is_in_use: false }
    }
}

impl FmChip {
    pub fn write(&mut self, register: u8, value: u8) {
        self.chip.get_or_insert_with(|| Opl2::new(SAMPLE_RATE).into()).write_reg(register, value);
        if let Some(key) = self.keys.get_mut(usize::from(register.wrapping_sub(FIRST_KEY))) {
            *key = value;
        }
        self.is_in_use = true;
    }

    /// Ends every note, even one whose instrument would never fade.
    pub fn let_go(&mut self) {
        if self.is_in_use {
            for (register, key) in (FIRST_KEY..).zip(self.keys) {
                self.write(register, key & !KEY_IS_DOWN);
            }
            self.write(RHYTHM, 0);
            RELEASE_RATES.for_each(|register| self.write(register, QUICK_RELEASE));
            self.is_in_use = false;
        }
    }

    pub fn is_holding(&self) -> bool {
        self.keys.iter().any(|key| key & KEY_IS_DOWN != 0)
    }

    pub fn is_silent(&self) -> bool {
        !self.chip.as_ref().is_some_and(|chip| chip.any_active())
    }

    pub fn add_to(&mut self, mix: &mut [f32]) {
        if let Some(chip) = self.chip.as_mut().filter(|chip| chip.any_active()) {
            for sample in mix {
                *sample += self.volume * chip.render_frame().0 as f32 / FULL_SCALE;
            }
        }
    }
}
