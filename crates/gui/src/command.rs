//! What menus, buttons, keys and panes can ask of the window.

use std::path::PathBuf;

use asmlab_session::{Choices, Language, Place, Replay, Subject};
use egui::{Key, KeyboardShortcut, Modifiers};

use crate::dock::Pane;
use crate::document::{Document, Spot};
use crate::panes::machine;

/// Those that have a name, and so a place in a menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Open,
    OpenPath,
    Save,
    SaveAs,
    SaveReplay,
    SaveTest,
    Close,
    Undo,
    Redo,
    Find,
    Replace,
    Comment,
    GoToDefinition,
    GoToLine,
    NextFile,
    PreviousFile,
    Run,
    Pause,
    Stop,
    Step,
    StepOver,
    StepOut,
    StepInstruction,
    StepIntoSystem,
    RunToLine,
    Back,
    BackOver,
    BackOut,
    BackInstruction,
    RunBack,
    Breakpoint,
    RunTests,
    Checks,
    CheckThroughout,
    Heat,
    Faster,
    Slower,
    Show(Pane),
    FullScreen,
    Theme,
    ZoomIn,
    ZoomOut,
    ResetZoom,
    Arrange,
    ResetLayout,
    Search,
}

pub enum Request {
    Command(Command),
    New(&'static Language),
    Open(Vec<PathBuf>),
    /// Opens a program, and runs it.
    Play(PathBuf),
    Choose(Choices),
    Reveal(Spot),
    Seek(u64),
    /// Goes back to the step that last wrote something, which has this name.
    FindWrite(Subject, String),
    StopOnWrite(Place, usize, String),
    Watch(String),
    ShowMemory(u32),
    Debug(Box<Replay>),
    Complain(String),
}

impl From<Command> for Request {
    fn from(command: Command) -> Request {
        Request::Command(command)
    }
}

/// Each with its groups.
pub const MENUS: [(&str, &[&[Command]]); 4] = {
    use Command::*;
    [
        ("File", &[&[Open, OpenPath], &[Save, SaveAs], &[SaveReplay, SaveTest], &[Close]]),
        (
            "Edit",
            &[
                &[Undo, Redo],
                &[Find, Replace, Comment],
                &[GoToDefinition, GoToLine, NextFile, PreviousFile],
            ],
        ),
        (
            "Debug",
            &[
                &[Run, Pause, Stop, RunToLine],
                &[Step, StepOver, StepOut, StepInstruction, StepIntoSystem],
                &[Back, BackOver, BackOut, BackInstruction, RunBack],
                &[Breakpoint, RunTests, Checks, CheckThroughout, Heat],
                &[Faster, Slower],
            ],
        ),
        (
            "View",
            &[&[Search], &[FullScreen, Theme, ZoomIn, ZoomOut, ResetZoom, Arrange, ResetLayout]],
        ),
    ]
};

const PANE_KEYS: [Key; 9] = [
    Key::Num1,
    Key::Num2,
    Key::Num3,
    Key::Num4,
    Key::Num5,
    Key::Num6,
    Key::Num7,
    Key::Num8,
    Key::Num9,
];

impl Command {
    pub fn all() -> impl Iterator<Item = Command> {
        let in_menus = MENUS.into_iter().flat_map(|(_, groups)| groups.concat());
        in_menus.chain(Pane::ALL.map(Command::Show))
    }

    /// The command's name, its key, and what it does.
    #[rustfmt::skip]
    fn facts(self) -> (&'static str, Option<(Modifiers, Key)>, &'static str) {
        use Command::*;
        let [plain, ctrl, shift, alt] = [Modifiers::NONE, Modifiers::COMMAND, Modifiers::SHIFT, Modifiers::ALT];
        match self {
            Open => ("Open…", Some((ctrl, Key::O)), "Choose a program or a replay"),
            OpenPath => ("Open by path…", Some((ctrl | shift, Key::O)), "Type the path of a file or a folder"),
            Save => ("Save", Some((ctrl, Key::S)), "Save every edited file"),
            SaveAs => ("Save as…", Some((ctrl | shift, Key::S)), "Save under another name"),
            SaveReplay => ("Save the run as a replay…", None, "One file that shows this run to anyone"),
            SaveTest => ("Make the run into a test", None, "Add what you typed and played to tests.star"),
            Close => ("Start page", Some((ctrl, Key::W)), "Close this program. Unsaved edits are kept"),
            Undo => ("Undo", Some((ctrl, Key::Z)), "Take back the last edit"),
            Redo => ("Redo", Some((ctrl | shift, Key::Z)), "Make the edit again"),
            Find => ("Find…", Some((ctrl, Key::F)), "Look for text in this file"),
            Replace => ("Replace…", Some((ctrl, Key::H)), "Change text throughout this file"),
            Comment => ("Comment or uncomment", Some((ctrl, Key::Slash)), "Turn the selected lines into comments, or back"),
            GoToDefinition => ("Go to definition", Some((plain, Key::F12)), "Go to the label under the cursor"),
            GoToLine => ("Go to line…", Some((ctrl, Key::G)), "Go to a line by its number"),
            NextFile => ("Next file", Some((ctrl, Key::PageDown)), "Show the next of this program's files"),
            PreviousFile => ("Previous file", Some((ctrl, Key::PageUp)), "Show the file before this one"),
            Run => ("Run", Some((plain, Key::F5)), "Run to a breakpoint, or to the end"),
            Pause => ("Pause", Some((plain, Key::F6)), "See where the program has got to, or give up a search"),
            Stop => ("Stop", Some((shift, Key::F5)), "End this run or the tests, and be ready to start again"),
            Step => ("Step", Some((plain, Key::F11)), "Run one line, following a call into its routine"),
            StepOver => ("Step over", Some((plain, Key::F10)), "Run one line, and all of any routine that it calls"),
            StepOut => ("Step out", Some((shift, Key::F11)), "Run until this routine returns"),
            StepInstruction => ("Step one instruction", Some((ctrl, Key::F11)), "A line may be several instructions"),
            StepIntoSystem => ("Step into the system", Some((alt, Key::F11)), "Follow a call into the operating system's source"),
            RunToLine => ("Run to this line", Some((ctrl, Key::F10)), "Run until the cursor's line is reached"),
            Back => ("Step back", Some((plain, Key::F8)), "Undo one line"),
            BackOver => ("Step back over", Some((plain, Key::F7)), "Undo one line, and all of any routine that it called"),
            BackOut => ("Step back out", Some((shift, Key::F8)), "Go back to the call of this routine"),
            BackInstruction => ("Step back one instruction", Some((ctrl, Key::F8)), "A line may be several instructions"),
            RunBack => ("Run back", Some((shift, Key::F7)), "Go back to the last breakpoint, or to the start"),
            Breakpoint => ("Set or clear a breakpoint", Some((plain, Key::F9)), "A run pauses when it gets to this line"),
            RunTests => ("Run the tests", Some((ctrl, Key::T)), "Mark the program as it is in the editor"),
            Checks => ("Check for mistakes", None, "Watch the run for common mistakes. A long calculation is watched only at first"),
            CheckThroughout => ("Check long runs to the end", None, "Watch every step of this program, though it then runs many times slower"),
            Heat => ("Show line heat", None, "Shade each line's number by how often it has run, while the checks are on"),
            Faster => ("Faster machine (more cycles)", None, "For a game that is slow or stays black. It starts again, at a higher speed"),
            Slower => ("Slower machine (fewer cycles)", None, "For a game that is too fast. It starts again, at a lower speed"),
            FullScreen => ("Full screen", Some((alt, Key::Enter)), "Give the display the whole monitor, or leave it"),
            Theme => ("Light or dark", None, "Change the theme"),
            ZoomIn => ("Zoom in", Some((ctrl, Key::Plus)), "Make everything larger"),
            ZoomOut => ("Zoom out", Some((ctrl, Key::Minus)), "Make everything smaller"),
            ResetZoom => ("Usual size", Some((ctrl, Key::Num0)), "Undo any zoom"),
            Arrange => ("Arrange the panes", Some((ctrl, Key::L)), "Move and resize panes with the arrow keys"),
            ResetLayout => ("Reset the layout", None, "Put every pane back in its usual place"),
            Search => ("Search commands…", Some((plain, Key::F1)), "Find any command by its name"),
            Show(pane) => ("Show", PANE_KEYS.get(pane as usize).map(|&key| (ctrl, key)), "Bring this pane forward"),
        }
    }

    pub fn name(self) -> String {
        match self {
            Command::Show(pane) => format!("{} {}", self.facts().0, pane.name()),
            _ => self.facts().0.to_owned(),
        }
    }

    pub fn explanation(self) -> &'static str {
        self.facts().2
    }

    pub fn key_name(self, context: &egui::Context) -> String {
        let name =
            |(modifiers, key)| context.format_shortcut(&KeyboardShortcut::new(modifiers, key));
        self.facts().1.map(name).unwrap_or_default()
    }

    /// Takes the first key press that means one of the commands allowed. Others are left for a game.
    pub fn from_keyboard(
        context: &egui::Context,
        is_allowed: impl Fn(Command) -> bool,
    ) -> Option<Command> {
        let mut keyed: Vec<_> =
            Command::all().filter_map(|own| Some((own, own.facts().1?))).collect();
        keyed.push((Command::Redo, (Modifiers::COMMAND, Key::Y)));
        // A key matches even with more modifiers than it asks for.
        keyed.sort_by_key(|(_, (modifiers, _))| !(modifiers.shift || modifiers.alt));
        context.input_mut(|input| {
            let is_pressed = |&(_, (modifiers, key)): &(Command, (Modifiers, Key))| {
                input.events.iter().any(|event| {
                    matches!(event, egui::Event::Key { key: own, pressed: true, modifiers: held, .. }
                        if *own == key && held.matches_logically(modifiers))
                })
            };
            let (command, (modifiers, key)) = keyed.into_iter().find(is_pressed)?;
            (is_allowed(command) && input.consume_key(modifiers, key)).then_some(command)
        })
    }

    /// Whether it runs the program on, and so needs the latest edits built.
    pub fn goes_forward(self) -> bool {
        use Command::*;
        matches!(
            self,
            Run | Step | StepOver | StepOut | StepInstruction | StepIntoSystem | RunToLine
        )
    }

    pub fn is_enabled(self, document: Option<&Document>) -> bool {
        use Command::*;
        let Some(document) = document else {
            return matches!(self, Open | OpenPath | Theme | ZoomIn | ZoomOut | ResetZoom | Search);
        };
        let (run, file) = (document.run.as_ref(), document.file());
        let is_still = run.is_none_or(|run| !run.is_moving());
        match self {
            Save | SaveAs | Undo | Redo | Replace | Comment => {
                file.is_some_and(|file| !file.is_read_only)
            }
            Find | GoToDefinition | GoToLine | NextFile | PreviousFile | Breakpoint => {
                file.is_some()
            }
            SaveReplay | FullScreen => run.is_some(),
            SaveTest => run.is_some() && document.assignment.is_some(),
            Faster | Slower => machine::next_rate(document, self).is_some(),
            RunTests => document.assignment.is_some(),
            Run => {
                is_still && !(document.is_current() && run.is_some_and(|run| run.is_under_way()))
            }
            Pause => run.is_some_and(|run| run.is_live() || run.errand().is_some()),
            Stop => {
                let is_awaited = document.is_awaited || document.is_building_test();
                is_awaited || run.is_some_and(|run| !run.is_fresh())
            }
            Back | BackOver | BackOut | BackInstruction | RunBack => {
                run.is_some_and(|run| run.session.steps() > 0 || run.has_ended())
            }
            _ if self.goes_forward() => {
                is_still && (!document.is_current() || run.is_some_and(|run| !run.has_ended()))
            }
            _ => true,
        }
    }
}
