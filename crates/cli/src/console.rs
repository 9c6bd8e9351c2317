//! Runs a program with standard input as its keyboard and standard output as its console.

use std::io::{self, IsTerminal, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use asmlab_session::{Ending, Pace, Session, State, Supply, Typing, Wire};

use crate::screenshot::point_to_window;
use crate::terminal::SingleKeys;
use crate::text_screen::ScreenView;
use crate::{messages, signals, stdout, terminal_keys};

/// Output is written, and Ctrl-C noticed, between slices.
const STEPS_PER_SLICE: u64 = 1 << 20;
const USES_PER_SLICE: u64 = 256;
/// Output is gathered until there is this much, or for a moment, to save system calls.
const BATCH_BYTES: usize = 1 << 15;
/// Too short for a person to notice.
const MOMENT: Duration = Duration::from_millis(10);
/// A program that reads a line gets nothing until the line ends.
const LONGEST_LINE: usize = 4 << 20;
/// A replay keeps all input, and a linked machine is given it whether or not it asks.
const MOST_KEPT_INPUT: usize = 16 << 20;

/// Why a run was cut short from outside.
pub enum Interruption {
    Signal(u8),
    /// Standard output takes no more.
    OutputClosed,
    /// With the limit that it passed.
    TooMuchInput(String),
}

impl From<io::Error> for Interruption {
    fn from(_: io::Error) -> Interruption {
        Interruption::OutputClosed
    }
}

pub fn run(
    session: &mut Session,
    wire: Option<Wire>,
    max_steps: u64,
) -> Result<Ending, Interruption> {
    let mut console = Console { wire, ..Console::new() };
    // Until the program first asks, standard input and the terminal are left alone.
    session.set_supply(Supply::OnDemand);
    if session.is_linked() {
        console.keyboard = Some(Keyboard::connect(session));
    }
    console.show_output(session)?;
    let result = console.drive(session, max_steps);
    let shown = console.show_output(session).and_then(|()| Ok(console.screen.finish(session)?));
    console.end_line();
    result.and_then(|ending| shown.map(|()| ending))
}

struct Console {
    keyboard: Option<Keyboard>,
    is_watched: bool,
    last_shown: Instant,
    started: Instant,
    pace: Pace,
    screen: ScreenView,
    wire: Option<Wire>,
}

impl Console {
    fn new() -> Console {
        signals::catch();
        let is_watched = io::stdout().is_terminal();
        Console {
            keyboard: None,
            is_watched,
            last_shown: Instant::now(),
            started: Instant::now(),
            pace: Pace::default(),
            screen: ScreenView::default(),
            wire: None,
        }
    }

    fn drive(&mut self, session: &mut Session, max_steps: u64) -> Result<Ending, Interruption> {
        // From this first look on, rows that scroll off the screen are kept.
        self.show_output(session)?;
        loop {
            let steps_left = max_steps - session.steps();
            let state = if self.is_watched || session.is_linked() {
                self.run_watched(session, steps_left)?
            } else {
                session.run_slice(STEPS_PER_SLICE.min(steps_left), USES_PER_SLICE)
            };
            check_signal()?;
            self.keyboard.iter_mut().for_each(|keyboard| keyboard.follow(session));
            match state {
                State::Paused if session.steps() < max_steps => self.keep_up(session)?,
                State::Waiting if self.wait_for_input(session, max_steps)? => {}
                state => return Ok(Ending::of(state, session)),
            }
        }
    }

    fn run_watched(&mut self, session: &mut Session, steps: u64) -> Result<State, Interruption> {
        let had_drawn = self.pace.has_drawn();
        let state = self.pace.run_slice(session, steps);
        self.wire.iter_mut().for_each(|wire| wire.exchange(session));
        self.pace.note_progress(session, self.started.elapsed());
        let rest = self.pace.rest_left(self.started.elapsed());
        if !rest.is_zero() {
            self.show_output(session)?;
            self.sleep(rest)?;
        }
        if state != State::Paused {
            self.pace.settle(session, self.started.elapsed());
        }
        if self.is_watched && self.pace.has_drawn() && !had_drawn {
            self.show_output(session)?;
            if !session.shows_text() {
                point_to_window();
            }
        }
        Ok(state)
    }

    /// Shows output that is due, and passes on a person's keys. A pipe waits to be asked.
    fn keep_up(&mut self, session: &mut Session) -> Result<(), Interruption> {
        if let Some(keyboard) = self.keyboard.as_mut().filter(|own| own.supply == Supply::Live)
            && let Some(arrival) = keyboard.receive(Duration::ZERO)
        {
            keyboard.deliver(arrival, session)?;
        }
        let is_due = session.output().len() >= BATCH_BYTES || self.last_shown.elapsed() >= MOMENT;
        if is_due { self.show_output(session) } else { Ok(()) }
    }

    /// False if the program already knew that the input has ended.
    fn wait_for_input(
        &mut self,
        session: &mut Session,
        max_steps: u64,
    ) -> Result<bool, Interruption> {
        if self.keyboard.is_none() {
            // A program that only polled may now go on.
            self.keyboard = Some(Keyboard::connect(session));
            return Ok(true);
        }
        self.show_output(session)?;
        let since = Instant::now();
        while let Some(keyboard) = self.keyboard.as_mut().filter(|own| own.supply != Supply::Ended)
        {
            if let Some(arrival) = keyboard.receive(MOMENT) {
                if keyboard.supply == Supply::Live {
                    session.make_up_for_wait(since.elapsed(), max_steps);
                }
                keyboard.deliver(arrival, session)?;
                self.pace.settle(session, self.started.elapsed());
                return Ok(true);
            }
            check_signal()?;
            self.show_output(session)?;
        }
        Ok(false)
    }

    fn sleep(&self, length: Duration) -> Result<(), Interruption> {
        let started = Instant::now();
        while let Some(left) = length.checked_sub(started.elapsed()) {
            thread::sleep(left.min(MOMENT));
            check_signal()?;
        }
        Ok(())
    }

    fn show_output(&mut self, session: &mut Session) -> Result<(), Interruption> {
        // A person sees both streams in one place, and in order.
        if !self.is_watched {
            messages::pass_on(&session.take_errors());
        }
        if self.is_watched && self.screen.is_wanted(session) {
            // Otherwise a key typed early would be echoed into the picture.
            if self.keyboard.is_none() && io::stdin().is_terminal() {
                self.keyboard = Some(Keyboard::connect(session));
            }
            self.end_line();
            self.last_shown = Instant::now();
            return Ok(self.screen.show(session)?);
        }
        let mut output = session.take_output();
        if output.is_empty() {
            return Ok(());
        }
        self.last_shown = Instant::now();
        if self.is_watched {
            output = session.program().decode(&output).into_bytes();
        }
        Ok(stdout::print(output)?)
    }

    /// What comes next on a terminal, such as the shell's prompt, starts on its own line.
    fn end_line(&self) {
        if self.is_watched && io::stderr().is_terminal() {
            messages::end_line();
        }
    }
}

fn check_signal() -> Result<(), Interruption> {
    signals::arrived().map_or(Ok(()), |number| Err(Interruption::Signal(number)))
}

/// Standard input, read on another thread so that a wait can be interrupted.
struct Keyboard {
    typed: Receiver<Vec<u8>>,
    supply: Supply,
    single_keys: Option<SingleKeys>,
    bytes_delivered: usize,
    /// The step at which input last came, and how many bytes have come at that step.
    unread: (u64, usize),
}

impl Keyboard {
    fn connect(session: &mut Session) -> Keyboard {
        // A linked machine cannot stand still for a pipe.
        let is_live = io::stdin().is_terminal() || session.is_linked();
        let supply = if is_live { Supply::Live } else { Supply::OnDemand };
        session.set_supply(supply);
        let (sender, typed) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = io::stdin().read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        });
        let mut keyboard =
            Keyboard { typed, supply, single_keys: None, bytes_delivered: 0, unread: (0, 0) };
        keyboard.follow(session);
        keyboard
    }

    /// Has the terminal give keys or lines, whichever the program now reads.
    fn follow(&mut self, session: &Session) {
        let wants_keys = self.supply == Supply::Live && session.typing() == Typing::Keys;
        if wants_keys != self.single_keys.is_some() {
            self.single_keys = wants_keys.then(SingleKeys::switch_on).flatten();
        }
    }

    /// `None` if nothing came in time.
    fn receive(&self, patience: Duration) -> Option<Arrival> {
        match self.typed.recv_timeout(patience) {
            Ok(text) => Some(Arrival::Text(text)),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Arrival::End),
        }
    }

    fn deliver(&mut self, arrival: Arrival, session: &mut Session) -> Result<(), Interruption> {
        if let Arrival::Text(text) = &arrival {
            self.count(text.len(), session).map_err(Interruption::TooMuchInput)?;
        }
        match arrival {
            Arrival::Text(text) if self.single_keys.is_some() => {
                terminal_keys::strokes(&text).into_iter().for_each(|stroke| session.strike(stroke));
            }
            Arrival::Text(text) => session.type_text(&text),
            // Packets may still come.
            Arrival::End if session.is_linked() => {}
            Arrival::End => {
                self.supply = Supply::Ended;
                session.set_supply(Supply::Ended);
            }
        }
        Ok(())
    }

    fn count(&mut self, bytes: usize, session: &Session) -> Result<(), String> {
        let (step, unread) = self.unread;
        self.unread = (session.steps(), bytes + if step == session.steps() { unread } else { 0 });
        self.bytes_delivered += bytes;
        if self.unread.1 > LONGEST_LINE {
            return Err(format!("a line of input may hold at most {} MB", LONGEST_LINE >> 20));
        }
        let is_kept = session.is_linked() || !session.log().is_empty();
        if is_kept && self.bytes_delivered > MOST_KEPT_INPUT {
            let megabytes = MOST_KEPT_INPUT >> 20;
            return Err(format!("a recorded or linked run takes at most {megabytes} MB of input"));
        }
        Ok(())
    }
}

enum Arrival {
    Text(Vec<u8>),
    End,
}
