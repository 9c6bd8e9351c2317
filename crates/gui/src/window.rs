//! One frame of the window: take commands, run the machine for a moment, and draw.

mod drawing;
mod obey;
mod opening;
mod saving;

use std::sync::Arc;

use asmlab_session::{Host, Speed};
use egui::{Context, Event, Theme, ThemePreference, Ui, ViewportCommand};

use self::opening::{Afterwards, Opening};
use crate::Start;
use crate::chooser::Chooser;
use crate::command::{Command, Request};
use crate::dock::{Dock, Pane};
use crate::document::{Document, Spot};
use crate::link::Link;
use crate::panes::Panes;
use crate::panes::search::Search;
use crate::panes::start::StartPage;
use crate::panes::toolbar::Tempo;
use crate::run::{Checking, Run};
use crate::speaker::Speaker;
use crate::store::{Settings, Store};
use crate::theme::{self};

/// The whole application. It needs no display of its own: it draws into any [`Ui`].
pub struct Window {
    host: Arc<dyn Host>,
    link: Link,
    store: Store,
    settings: Settings,
    /// As they are in the store.
    kept_settings: Settings,
    document: Option<Document>,
    opening: Option<Opening>,
    start_page: StartPage,
    dock: Dock,
    panes: Panes,
    chooser: Chooser,
    search: Search,
    speaker: Speaker,
    tempo: Tempo,
    requests: Vec<Request>,
    /// It is carried out when the build under way is done.
    after_build: Option<Command>,
    message: Option<Message>,
    is_full_screen: bool,
    /// Which run, and which of its rests, the panes have been brought up to.
    followed: (u64, u64),
    /// Whether that run had drawn by then.
    had_drawn: bool,
    title: String,
}

/// It stays until it is dismissed, or the next command.
struct Message {
    text: String,
    is_complaint: bool,
}

impl Window {
    pub fn new(context: &Context, start: Start) -> Window {
        let store = Store::new(start.store);
        let settings = store.settings();
        theme::install(context);
        let theme = settings.is_dark.map(|is_dark| Theme::from_dark_mode(is_dark).into());
        context.set_theme(theme.unwrap_or(ThemePreference::System));
        context.set_zoom_factor(settings.zoom.clamp(0.5, 3.0));
        let mut window = Window {
            host: start.host,
            link: start.link,
            store,
            dock: Dock::new(&settings.layouts),
            kept_settings: settings.clone(),
            settings,
            document: None,
            opening: None,
            start_page: StartPage::new(start.games),
            panes: Panes::default(),
            chooser: Chooser::new(start.has_dialogs),
            search: Search::default(),
            speaker: Speaker::default(),
            tempo: Tempo::Machine(Speed::default()),
            requests: Vec::new(),
            after_build: None,
            message: None,
            is_full_screen: false,
            followed: (0, 0),
            had_drawn: false,
            title: String::new(),
        };
        if !start.paths.is_empty() {
            window.open_with(context, start.paths, start.launch, Afterwards::Nothing);
        }
        window
    }

    /// Whether a program is being opened, built or tested on another thread.
    pub fn is_busy(&self) -> bool {
        let is_building = self.document.as_ref().is_some_and(Document::is_building);
        self.opening.is_some() || is_building || self.panes.tests.is_running()
    }

    /// Does one frame's work, and draws it.
    pub fn show(&mut self, ui: &mut Ui) {
        self.work(&ui.ctx().clone());
        self.draw(ui);
    }

    /// Carries out what has been asked, and gives the machine its share of the frame.
    pub fn work(&mut self, context: &Context) {
        self.take_keys(context);
        for request in std::mem::take(&mut self.requests) {
            self.grant(context, request);
        }
        self.follow_opening(context);
        self.follow_files(context);
        self.panes.tests.keep_up();
        self.follow_run();
        let Some(document) = &mut self.document else { return };
        document.is_awaited = self.after_build.is_some() || self.panes.tests.is_running();
        let Some(run) = &mut document.run else { return };
        self.tempo.apply(run);
        run.set_checking(match (self.settings.is_checking, document.checks_throughout) {
            (false, _) => Checking::Off,
            (true, false) => Checking::AtFirst,
            (true, true) => Checking::Throughout,
        });
        self.link.advance(context, run);
        run.advance();
        if let Some((write, name)) = run.take_write() {
            self.go_to_write(write, &name);
        }
        self.follow_run();
    }

    fn run(&mut self) -> Option<&mut Run> {
        self.document.as_mut()?.run.as_mut()
    }

    fn tell(&mut self, text: String) {
        self.message = Some(Message { text, is_complaint: false });
    }

    fn complain(&mut self, text: String) {
        self.message = Some(Message { text, is_complaint: true });
    }

    /// Returns whether the program can be closed without losing anything.
    fn keep_drafts(&mut self) -> bool {
        if let Some(Err(error)) = self.document.as_mut().map(|open| open.keep_drafts(&self.store)) {
            self.complain(format!("Save your edits first, since they cannot be kept. {error}"));
            return false;
        }
        true
    }

    fn close(&mut self, context: &Context) {
        (self.document, self.panes, self.followed) = (None, Panes::default(), (0, 0));
        (self.after_build, self.message, self.dock.arranged) = (None, None, None);
        self.speaker.restart();
        self.set_full_screen(context, false);
    }

    fn take_keys(&mut self, context: &Context) {
        self.requests.extend(self.dock.take_keys(context).map(|pane| Command::Show(pane).into()));
        let is_live = self.run().is_some_and(|run| run.is_live());
        let is_playing = is_live && self.panes.display.has_focus() && self.dock.is_for_display;
        let is_in_field = context.text_edit_focused() && !self.panes.source.has_focus();
        let is_allowed = |command: Command| match command {
            _ if self.opening.is_some() => command == Command::Stop,
            _ if self.chooser.is_typing() || self.search.is_open() => false,
            Command::Pause | Command::Stop | Command::FullScreen => true,
            // egui's own.
            Command::ZoomIn | Command::ZoomOut | Command::ResetZoom => false,
            Command::Undo | Command::Redo | Command::Comment if is_in_field => false,
            // A game may use Ctrl with any letter, and most function keys.
            Command::Back | Command::StepOver | Command::Step | Command::Show(_) => true,
            _ => !is_playing,
        };
        self.requests.extend(Command::from_keyboard(context, is_allowed).map(Request::from));
    }

    fn follow_files(&mut self, context: &Context) {
        let Some(document) = &mut self.document else { return };
        if context.input(|input| input.events.contains(&Event::WindowFocused(true))) {
            document.notice_changes();
            document.build_soon();
        }
        let is_closing = context.input(|input| input.viewport().close_requested());
        let kept = match is_closing {
            true => document.keep_drafts(&self.store),
            false => document.keep_up(context, &self.store),
        };
        let replayed = document.take_test_run();
        if let Some(command) = self.after_build.take_if(|_| !document.is_building()) {
            self.go_forward(command);
        }
        if let Err(error) = replayed {
            self.complain(format!("Cannot replay the test: {error}"));
        }
        if let Err(error) = kept {
            let text = format!("Your unsaved edits will not outlast this window. {error}");
            // Closing again, having read that, does close.
            if is_closing && self.message.as_ref().is_none_or(|shown| !shown.is_complaint) {
                context.send_viewport_cmd(ViewportCommand::CancelClose);
            }
            self.complain(text);
        }
    }

    /// Draws the eye to where the run has come to rest.
    fn follow_run(&mut self) {
        let Some(document @ Document { run: Some(run), runs, .. }) = &self.document else { return };
        let now = (*runs, run.rests);
        let before = std::mem::replace(&mut self.followed, now);
        if now.0 != before.0 {
            self.panes.memory.adopt(&run.session);
            (self.panes.console, self.panes.disassembly) = Default::default();
            self.speaker.restart();
            self.link.restart();
            self.panes.display.restart();
        }
        let has_drawn = run.pace.has_drawn() || self.link.is_pair();
        let had_drawn = std::mem::replace(&mut self.had_drawn, has_drawn) && now.0 == before.0;
        let has_appeared = has_drawn && !had_drawn;
        if has_appeared && !std::mem::replace(&mut self.dock.is_for_display, true) {
            self.dock.bring_forward(code_pane(document));
        }
        let wants_keys = now != before && run.is_waiting() || has_appeared && run.is_moving();
        let wants_keys = wants_keys && run.dialog().is_none();
        // A build made while the user types must leave the cursor alone.
        let has_moved = now != before && (run.rests > 0 || before.0 == 0);
        let has_line = has_moved && !(run.is_waiting() && run.pace.has_drawn());
        let line =
            run.current_line().filter(|_| has_line && (!run.has_ended() || run.has_line_to_show()));
        let spot = line.map(|line| Spot::new(run.session.program().sources(), line));
        // A program opens at the file that was asked for, even if it starts in another.
        let is_welcome =
            |spot: &Spot| run.rests > 0 || document.index_of(&spot.path) == Some(document.active);
        let spot = spot.filter(|spot| document.is_current() && is_welcome(spot));
        let has_problem = has_moved && run.problem().is_some();
        if self.is_full_screen && has_moved && run.has_line_to_show() {
            self.requests.push(Command::FullScreen.into());
        }
        if let Some(spot) = spot {
            self.reveal(&spot);
        }
        if has_problem {
            self.dock.bring_forward(Pane::Problems);
        }
        if wants_keys {
            self.focus_keyboard();
        }
    }

    fn reveal(&mut self, spot: &Spot) {
        if let Some(document) = &mut self.document {
            self.panes.source.reveal(document, spot);
        }
    }

    fn reveal_first_error(&mut self) {
        let mut problems = self.document.iter().flat_map(Document::problems);
        let first = problems.find(|problem| problem.diagnostic.is_error());
        let spot = first.and_then(|error| error.spot());
        drop(problems);
        spot.iter().for_each(|spot| self.reveal(spot));
    }

    fn focus_keyboard(&mut self) {
        if self.link.is_pair() || self.run().is_some_and(|run| run.is_typed_at_display()) {
            self.dock.bring_forward(Pane::Display);
            self.panes.display.focus();
        } else {
            self.requests.extend(self.is_full_screen.then_some(Command::FullScreen.into()));
            self.dock.bring_forward(Pane::Console);
            self.panes.console.focus();
        }
    }

    fn set_full_screen(&mut self, context: &Context, is_on: bool) {
        if std::mem::replace(&mut self.is_full_screen, is_on) != is_on {
            context.send_viewport_cmd(ViewportCommand::Fullscreen(is_on));
            self.panes.display.focus();
        }
    }

    fn keep_settings(&mut self, context: &Context) {
        self.settings.zoom = context.zoom_factor();
        if !self.is_full_screen {
            self.settings.size =
                (context.viewport_rect().size() * context.zoom_factor()).round().into();
        }
        self.settings.layouts = self.dock.layouts();
        if self.settings != self.kept_settings {
            self.kept_settings = self.settings.clone();
            // Forgetting a layout is not worth interrupting anyone for.
            _ = self.store.keep_settings(&self.settings);
        }
    }
}

fn code_pane(document: &Document) -> Pane {
    if document.build.sources.files().is_empty() { Pane::Disassembly } else { Pane::Source }
}

impl Drop for Window {
    fn drop(&mut self) {
        // There is nobody left to tell.
        _ = self.document.as_mut().map(|document| document.keep_drafts(&self.store));
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        self.show(ui);
    }
}
