//! `asmlab pennsim`: the command line of `java -jar PennSim.jar`, for scripts written around it.

use std::fs::{self, File};
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use asmlab_session::{Desk, Diagnostic, Files, Mistake, Sources, Supply};

use crate::host::HostFiles;
use crate::{home, messages};

/// PennSim itself would take about four minutes over these.
const USUAL_MAX_STEPS: u64 = 1_000_000_000;
const LONGEST_LINE: u64 = 1 << 16;
const USAGE: &str = "the options are -t, -s SCRIPT, -lc3, -pipeline and --max-steps N";

pub fn main(args: &[String]) -> Result<ExitCode, Mistake> {
    let (mut script, mut max_steps) = (None, USUAL_MAX_STEPS);
    let mut words = args.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let lacks = |what| Mistake::new(format!("`{word}` needs {what} after it")).help(USAGE);
        match word.to_ascii_lowercase().as_str() {
            "-t" | "-lc3" | "-pipeline" => {}
            "-s" => script = Some(words.next().ok_or_else(|| lacks("a script"))?),
            "--max-steps" => {
                let number = words.next().and_then(|number| number.parse().ok());
                let number = number.ok_or_else(|| lacks("a number"))?;
                max_steps = if number == 0 { u64::MAX } else { number };
            }
            _ => {
                let message = format!("`{word}` is not an option that `asmlab pennsim` has");
                return Err(Mistake::new(message).help(USAGE));
            }
        }
    }
    let supply = if io::stdin().is_terminal() { Supply::Live } else { Supply::OnDemand };
    asmlab_session::pennsim(&mut HostDesk { supply, lines: None }, script, max_steps);
    Ok(ExitCode::SUCCESS)
}

struct HostDesk {
    supply: Supply,
    /// Standard input is left alone until it is wanted.
    lines: Option<Receiver<Vec<u8>>>,
}

impl HostDesk {
    fn lines(&mut self) -> &Receiver<Vec<u8>> {
        self.lines.get_or_insert_with(|| {
            let (sender, lines) = mpsc::sync_channel(0);
            thread::spawn(move || {
                let mut line = Vec::new();
                while let Ok(1..) =
                    io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line)
                    && sender.send(std::mem::take(&mut line)).is_ok()
                {}
            });
            lines
        })
    }
}

impl Desk for HostDesk {
    fn files(&self) -> &dyn Files {
        &HostFiles
    }

    fn print(&mut self, bytes: &[u8]) -> bool {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush()).is_ok()
    }

    fn tell(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        messages::show(diagnostic, sources);
    }

    fn supply(&self) -> Supply {
        self.supply
    }

    fn next_line(&mut self) -> Option<Vec<u8>> {
        self.lines().recv().ok()
    }

    fn typed_line(&mut self) -> Option<Vec<u8>> {
        self.lines().try_recv().ok()
    }

    /// The old file is removed, not written through, since a hand-in may have made it a link.
    fn write_object(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        _ = fs::remove_file(path);
        File::create_new(path)?.write_all(bytes)
    }

    fn write_result(&mut self, path: &Path, bytes: Vec<u8>) -> io::Result<()> {
        home::write_here(path, bytes)
    }
}
