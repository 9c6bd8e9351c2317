//! Runs a program with standard input as its keyboard and standard output as its console.

use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use asmlab_session::{Ending, Session, State, Supply, Typing};
use signal_hook::consts::TERM_SIGNALS;

use crate::terminal::SingleKeys;

/// Output is written, and Ctrl-C noticed, between slices of this many steps.
const SLICE: u64 = 1 << 20;
/// How long a wait goes on before it looks for Ctrl-C.
const NAP: Duration = Duration::from_millis(20);

/// Why a run was cut short from outside.
pub enum Interruption {
    Signal(u8),
    /// Whoever read the output has seen enough.
    ClosedPipe,
    CannotWrite(io::Error),
}

pub fn run(session: &mut Session, max_steps: u64) -> Result<Ending, Interruption> {
    let mut console = Console::new();
    // Until the program first asks, standard input and the terminal are left alone.
    session.set_supply(Supply::OnDemand);
    loop {
        let state = session.run(SLICE.min(max_steps - session.steps()));
        if state == State::Waiting && console.keyboard.is_none() {
            console.keyboard = Some(Keyboard::connect(session));
            continue;
        }
        console.show_output(session)?;
        console.check_signal()?;
        match state {
            State::Paused if session.steps() < max_steps => console.type_what_is_ready(session),
            State::Waiting if console.wait_for_input(session)? => {}
            state => return Ok(Ending::of(state, session)),
        }
    }
}

struct Console {
    /// The number of a signal to stop that has arrived, or 0.
    signal: Arc<AtomicUsize>,
    keyboard: Option<Keyboard>,
    is_watched: bool,
    is_mid_line: bool,
}

impl Console {
    fn new() -> Console {
        let signal = Arc::new(AtomicUsize::new(0));
        for &number in TERM_SIGNALS {
            signal_hook::flag::register_usize(number, signal.clone(), number as usize)
                .expect("these signals can be caught");
        }
        let is_watched = io::stdout().is_terminal();
        Console { signal, keyboard: None, is_watched, is_mid_line: false }
    }

    fn check_signal(&self) -> Result<(), Interruption> {
        match self.signal.load(Ordering::Relaxed) {
            0 => Ok(()),
            number => Err(Interruption::Signal(number as u8)),
        }
    }

    fn show_output(&mut self, session: &mut Session) -> Result<(), Interruption> {
        let mut output = session.take_output();
        let Some(&last) = output.last() else { return Ok(()) };
        self.is_mid_line = last != b'\n';
        if self.is_watched {
            output = session.program().decode(&output).into_bytes();
        }
        let mut stdout = io::stdout().lock();
        stdout.write_all(&output).and_then(|()| stdout.flush()).map_err(|error| {
            match error.kind() {
                ErrorKind::BrokenPipe => Interruption::ClosedPipe,
                _ => Interruption::CannotWrite(error),
            }
        })
    }

    /// A person's keys arrive when pressed. A pipe's wait to be asked for.
    fn type_what_is_ready(&mut self, session: &mut Session) {
        if let Some(keyboard) = self.keyboard.as_mut().filter(|own| own.supply == Supply::Live) {
            keyboard.receive(session, Duration::ZERO);
        }
    }

    /// False if the program already knew that the input has ended.
    fn wait_for_input(&mut self, session: &mut Session) -> Result<bool, Interruption> {
        while let Some(keyboard) = self.keyboard.as_mut().filter(|own| own.supply != Supply::Ended)
        {
            if keyboard.receive(session, NAP) {
                return Ok(true);
            }
            self.check_signal()?;
        }
        Ok(false)
    }
}

impl Drop for Console {
    /// What comes next on a terminal, a message or the shell's prompt, starts on its own line.
    fn drop(&mut self) {
        if self.is_watched && self.is_mid_line && io::stderr().is_terminal() {
            crate::messages::say("");
        }
    }
}

/// Standard input, read on another thread so that a wait can be interrupted.
struct Keyboard {
    typed: Receiver<Vec<u8>>,
    supply: Supply,
    _single_keys: Option<SingleKeys>,
}

impl Keyboard {
    fn connect(session: &mut Session) -> Keyboard {
        let is_person = io::stdin().is_terminal();
        let wants_keys = is_person && session.program().typing() == Typing::Keys;
        let _single_keys = wants_keys.then(SingleKeys::switch_on).flatten();
        let supply = if is_person { Supply::Live } else { Supply::OnDemand };
        session.set_supply(supply);
        let (sender, typed) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = io::stdin().read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        });
        Keyboard { typed, supply, _single_keys }
    }

    /// Whether anything came in time: text, or the end of the input.
    fn receive(&mut self, session: &mut Session, patience: Duration) -> bool {
        match self.typed.recv_timeout(patience) {
            Ok(text) => session.type_text(&text),
            Err(RecvTimeoutError::Timeout) => return false,
            Err(RecvTimeoutError::Disconnected) => {
                self.supply = Supply::Ended;
                session.set_supply(Supply::Ended);
            }
        }
        true
    }
}
