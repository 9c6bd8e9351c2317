use asmlab_asm_core::Diagnostic;
use asmlab_asm_mips::{Assembled, Object, Options, Undefined};
use asmlab_board_mars::{add_games, boot, is_game};
use asmlab_cpu_mips::{Mips, Simulator};
use asmlab_machine::{Image, Machine, Setup};
use serde::Deserialize;

use crate::convention::MipsConvention;
use crate::platform::{Executable, Job, Platform};
use crate::runner::runner;
use crate::{Goal, Shared, Typing};

const MARS: &str = "mars";
const SPIM: &str = "spim";
const COMP2611: &str = "comp2611";

pub(super) const PLATFORM: Platform = Platform {
    isa: "MIPS",
    machines: &[MARS, SPIM, COMP2611],
    source_evidence: asmlab_asm_mips::source_evidence,
    is_binary: |_| false,
    build,
    runner: runner::<Mips>,
    decode: |bytes| String::from_utf8_lossy(bytes).into_owned(),
    typing: Typing::Lines,
    convention: &MipsConvention,
};

fn build(job: &mut Job) -> Option<Box<dyn Executable>> {
    let files: Vec<_> =
        job.inputs.iter().map(|input| job.sources.add(&input.path, &input.bytes)).collect();
    let damaged = |error| Diagnostic::unplaced(format!("the library is damaged: {error}"));
    let library = job.library.map(|library| Object::deserialize(&library.object).map_err(damaged));
    let library = job.diagnostics.check(library.transpose())?;
    let options = Options {
        library: library.as_ref(),
        simulator: job
            .machine
            .map(|name| if name == SPIM { Simulator::Spim } else { Simulator::Mars }),
        undefined: match job.goal {
            Goal::Assemble => Undefined::MayBeElsewhere,
            Goal::Link => Undefined::IsAnError,
        },
    };
    let assembled =
        asmlab_asm_mips::assemble(&files, options, job.files, job.sources, job.diagnostics);
    let name = job.inputs[0].path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_program = job.goal == Goal::Link && !job.diagnostics.has_errors();
    let has_games =
        job.machine.map_or_else(|| is_game(&assembled.image), |machine| machine == COMP2611);
    is_program.then(|| Box::new(MipsProgram { assembled, name, has_games }) as _)
}

struct MipsProgram {
    assembled: Assembled,
    name: String,
    has_games: bool,
}

impl Executable for MipsProgram {
    fn machine(&self) -> &'static str {
        match self.assembled.simulator {
            _ if self.has_games => COMP2611,
            Simulator::Mars => MARS,
            Simulator::Spim => SPIM,
        }
    }

    fn image(&self) -> &Image {
        &self.assembled.image
    }

    fn boot(&self, setup: &Setup) -> Result<Machine, String> {
        let mut machine = boot(self.image(), self.assembled.simulator, &self.name, setup)?;
        if self.has_games {
            add_games(&mut machine, self.image(), setup.seed);
        }
        Ok(machine)
    }

    fn export(&self, format: &str) -> Result<Vec<u8>, String> {
        self.assembled.export(format)
    }

    fn object(&self, shared: &Shared) -> Result<serde_json::Value, String> {
        let object = self.assembled.object(&shared.routines, &shared.variables)?;
        serde_json::to_value(object).map_err(|error| error.to_string())
    }
}
