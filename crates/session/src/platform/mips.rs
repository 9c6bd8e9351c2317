use asmlab_asm_core::{Diagnostic, Sources};
use asmlab_asm_mips::{Assembled, Object, Options, Undefined};
use asmlab_board_mars::{Bitmap, Program, add_games, boot, is_game};
use asmlab_cpu_mips::{Mips, Simulator};
use asmlab_machine::{Image, Machine, Setup};
use serde::Deserialize;

use crate::convention::MipsConvention;
use crate::platform::{Executable, Job, Platform};
use crate::runner::runner;
use crate::{Goal, Settings, Shared, Typing};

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
    let assembled = assemble(job)?;
    if job.goal != Goal::Link || job.diagnostics.has_errors() {
        return None;
    }
    let mut notes = Vec::new();
    let has_games = job.machine.map_or_else(|| is_game(&assembled.image), |name| name == COMP2611);
    if has_games && job.machine.is_none() {
        notes.push(format!(
            "running on the machine `{COMP2611}`, since the program uses its game syscalls"
        ));
    } else if let Some(reason) = assembled.why_spim {
        notes.push(format!("running on the machine `{SPIM}`, since {reason}"));
    }
    let bitmap = job.settings.bitmap.unwrap_or_else(|| stated_bitmap(job.sources));
    if matches!(bitmap, Bitmap::Unsized(_)) {
        notes.push(
            "no comment gives the bitmap's size, so it is told from what is drawn; \
             to fix it, use an option such as --set bitmap=512x256/8@gp"
                .to_owned(),
        );
    }
    let settings = Settings { bitmap: Some(bitmap), ..job.settings };
    let name = job.inputs[0].path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Some(Box::new(MipsProgram { assembled, name, has_games, settings, notes }))
}

fn assemble(job: &mut Job) -> Option<Assembled> {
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
        configuration: job.settings.mips,
        undefined: match job.goal {
            Goal::Assemble => Undefined::MayBeElsewhere,
            Goal::Link => Undefined::IsAnError,
        },
    };
    Some(asmlab_asm_mips::assemble(&files, options, job.files, job.sources, job.diagnostics))
}

fn stated_bitmap(sources: &Sources) -> Bitmap {
    let texts: Vec<&[u8]> = sources.files().iter().map(|file| &*file.text).collect();
    Bitmap::stated_in(&String::from_utf8_lossy(&texts.join(&b'\n')))
}

struct MipsProgram {
    assembled: Assembled,
    name: String,
    has_games: bool,
    settings: Settings,
    notes: Vec<String>,
}

impl Executable for MipsProgram {
    fn machine(&self) -> &'static str {
        match self.assembled.simulator {
            _ if self.has_games => COMP2611,
            Simulator::Mars => MARS,
            Simulator::Spim => SPIM,
        }
    }

    fn settings(&self) -> Settings {
        self.settings
    }

    fn notes(&self) -> &[String] {
        &self.notes
    }

    fn image(&self) -> &Image {
        &self.assembled.image
    }

    fn boot(&self, setup: &Setup) -> Result<Machine, String> {
        let program = Program {
            image: self.image(),
            name: &self.name,
            simulator: self.assembled.simulator,
            configuration: self.settings.mips,
            bitmap: self.settings.bitmap.unwrap_or(Bitmap::Off),
            steps_per_second: self.settings.steps_per_second,
            elf: None,
        };
        let mut machine = boot(&program, setup)?;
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
