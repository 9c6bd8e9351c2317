//! What the toolbar and the keyboard can ask for.

use egui::{Key, KeyboardShortcut, Modifiers};

use crate::document::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Open,
    Reload,
    Run,
    Pause,
    Step,
    StepInto,
    Reset,
    /// Rebuild for this machine or, with none, for the one that the program is written for.
    UseMachine(Option<&'static str>),
}

/// The toolbar shows a command's first key. A key comes before the same key with fewer modifiers,
/// which would also match it.
const KEYS: [(Command, Modifiers, Key); 7] = [
    (Command::Open, Modifiers::COMMAND, Key::O),
    (Command::Reload, Modifiers::COMMAND, Key::R),
    (Command::Reset, Modifiers::SHIFT, Key::F5),
    (Command::Run, Modifiers::NONE, Key::F5),
    (Command::Pause, Modifiers::NONE, Key::F6),
    (Command::StepInto, Modifiers::NONE, Key::F11),
    (Command::Step, Modifiers::NONE, Key::F10),
];

impl Command {
    pub fn from_keyboard(context: &egui::Context) -> Option<Command> {
        let pressed = |&(_, modifiers, key): &(Command, Modifiers, Key)| {
            context.input_mut(|input| input.consume_key(modifiers, key))
        };
        KEYS.into_iter().find(pressed).map(|(command, ..)| command)
    }

    pub fn shortcut(self) -> KeyboardShortcut {
        let found = KEYS.into_iter().find(|&(command, ..)| command == self);
        let (_, modifiers, key) = found.expect("every command in the toolbar has a key");
        KeyboardShortcut::new(modifiers, key)
    }

    pub fn name(self) -> &'static str {
        match self {
            Command::Open => "Open",
            Command::Reload => "Reload",
            Command::Run => "Run",
            Command::Pause => "Pause",
            Command::Step => "Step",
            Command::StepInto => "Step into",
            Command::Reset => "Reset",
            Command::UseMachine(_) => "Machine",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Command::Open => "Choose a program to open",
            Command::Reload => "Read the files again and rebuild, keeping the breakpoints",
            Command::Run => "Run to a breakpoint, or to the end",
            Command::Pause => "Stop running, and show where the program has got to",
            Command::Step => "Run the current line. F11 also goes into an LC-3 trap",
            Command::StepInto => "Run the current line, or go into its trap",
            Command::Reset => "Go back to the start of the program",
            Command::UseMachine(_) => "Choose the machine that the program runs on",
        }
    }

    pub fn is_enabled(self, document: Option<&Document>) -> bool {
        let run = document.and_then(|document| document.run.as_ref());
        match self {
            Command::Open => true,
            Command::Reload | Command::UseMachine(_) => document.is_some(),
            Command::Run => run.is_some_and(|run| !run.is_moving()),
            Command::Pause => run.is_some_and(|run| run.is_moving() || run.is_waiting()),
            Command::Step | Command::StepInto => {
                run.is_some_and(|run| !run.is_moving() && !run.has_ended())
            }
            Command::Reset => run.is_some(),
        }
    }
}
