//! Choices about a machine that a program's own text does not make.

use std::ops::RangeInclusive;

use asmlab_asm_core::suggest;
use asmlab_board_mars::Bitmap;
use asmlab_cpu_mips::Configuration;
use serde::{Deserialize, Serialize};

/// Every machine has a rate. The rest are for the MIPS machines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub mips: Configuration,
    /// With none, the program's comments decide.
    pub(crate) bitmap: Option<Bitmap>,
    pub steps_per_second: Option<u64>,
}

const RATES: RangeInclusive<u64> = 1000..=1_000_000_000;
const NAMES: [&str; 7] = [
    "bitmap",
    "layout",
    "delayed_branches",
    "start_at_main",
    "self_modifying",
    "pseudo_instructions",
    "steps_per_second",
];

impl From<Configuration> for Settings {
    fn from(mips: Configuration) -> Settings {
        Settings { mips, ..Settings::default() }
    }
}

impl Settings {
    /// With nothing else chosen.
    pub(crate) fn at_rate(steps_per_second: Option<u64>) -> Settings {
        Settings { steps_per_second, ..Settings::default() }
    }

    /// Whether [`Settings::set`] could have made them. A replay or a library may hold any.
    pub(crate) fn are_possible(&self) -> bool {
        self.bitmap.is_none_or(Bitmap::is_possible)
            && self.steps_per_second.is_none_or(|rate| RATES.contains(&rate))
    }

    /// The error says what could have been written instead.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let flag = || value.parse::<bool>().map_err(|_| format!("`{name}` is true or false"));
        match name {
            "bitmap" => self.bitmap = Some(value.parse()?),
            "layout" => self.mips.layout = value.parse()?,
            "delayed_branches" => self.mips.delayed_branches = flag()?,
            "start_at_main" => self.mips.start_at_main = flag()?,
            "self_modifying" => self.mips.self_modifying = flag()?,
            "pseudo_instructions" => self.mips.refuses_pseudo_instructions = !flag()?,
            "steps_per_second" => {
                let rate =
                    value.replace(['_', ','], "").parse().ok().filter(|rate| RATES.contains(rate));
                self.steps_per_second = Some(
                    rate.ok_or("`steps_per_second` is a whole number from 1000 to 1000000000")?,
                );
            }
            "cycles" | "speed" | "rate" => {
                let advice = "use `steps_per_second`, where 3000000 is DOSBox's 3000 cycles";
                return Err(format!("there is no setting called `{name}`; {advice}"));
            }
            _ => {
                let advice =
                    suggest(name, NAMES, &format!("the settings are {}", NAMES.join(", ")));
                return Err(format!("there is no setting called `{name}`; {advice}"));
            }
        }
        Ok(())
    }
}
