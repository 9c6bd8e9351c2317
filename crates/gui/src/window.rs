//! Lays out the panes, and carries out commands.

use std::path::PathBuf;
use std::sync::Arc;

use asmlab_session::{Host, Motion, Picture, Session, Severity};
use egui::{CentralPanel, Context, Event, Frame, Panel, Ui, ViewportCommand};

use crate::command::Command;
use crate::document::{Document, file_name};
use crate::opener::Opener;
use crate::panes::console::ConsolePane;
use crate::panes::display::DisplayPane;
use crate::panes::memory::MemoryPane;
use crate::panes::registers::RegistersPane;
use crate::panes::source::SourcePane;
use crate::panes::{problems, status, toolbar, welcome};
use crate::run::Run;
use crate::speaker::Speaker;
use crate::theme;

/// Room for the LC-3's screen at three times its size, beside a readable source.
const DISPLAY_WIDTH: f32 = 410.0;

/// The whole application. It needs no display of its own: it draws into any [`Ui`].
pub struct Window {
    files: Arc<dyn Host>,
    opener: Opener,
    document: Option<Document>,
    source: SourcePane,
    console: ConsolePane,
    /// From when the program first draws.
    display: Option<DisplayPane>,
    registers: RegistersPane,
    memory: Option<MemoryPane>,
    speaker: Speaker,
}

impl Window {
    pub fn new(context: &Context, paths: Vec<PathBuf>, files: Arc<dyn Host>) -> Window {
        theme::install(context);
        let mut window = Window {
            files,
            opener: Opener::default(),
            document: None,
            source: SourcePane::default(),
            console: ConsolePane::default(),
            display: None,
            registers: RegistersPane::default(),
            memory: None,
            speaker: Speaker::default(),
        };
        window.open(context, paths);
        window
    }

    /// Does one frame's work, and draws it.
    pub fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        if let Some(paths) = self.opener.take_choice(&context) {
            self.open(&context, paths);
        }
        if context.input(|input| input.events.contains(&Event::WindowFocused(true))) {
            self.reload_if_edited();
        }
        if let Some(command) = Command::from_keyboard(&context) {
            self.obey(&context, command);
        }
        self.advance();
        if let Some(command) = self.show_panes(ui) {
            self.obey(&context, command);
            context.request_repaint();
        }
        if let Some(Document { run: Some(run), .. }) = &self.document {
            self.speaker.follow(run);
        }
        if let Some(run) = self.run().filter(|run| run.is_moving()) {
            context.request_repaint_after(run.rest_left());
        }
    }

    fn run(&mut self) -> Option<&mut Run> {
        self.document.as_mut()?.run.as_mut()
    }

    fn open(&mut self, context: &Context, paths: Vec<PathBuf>) {
        let Some(first) = paths.first() else { return };
        self.opener.note_opened(first);
        context.send_viewport_cmd(ViewportCommand::Title(format!("{} - asmlab", file_name(first))));
        self.source = SourcePane::default();
        self.adopt(Document::open(paths, None, &*self.files));
    }

    fn reopened(&self) -> Option<Document> {
        Some(self.document.as_ref()?.reopen(&*self.files))
    }

    fn reload_if_edited(&mut self) {
        if let (Some(fresh), Some(old)) = (self.reopened(), &self.document)
            && fresh.differs_from(old)
        {
            self.adopt(fresh);
        }
    }

    fn adopt(&mut self, document: Document) {
        self.console = ConsolePane::default();
        self.display = None;
        self.speaker.restart();
        self.memory = document.run.as_ref().map(|run| MemoryPane::new(&run.session));
        let first_error = document.problems().find(|problem| problem.severity == Severity::Error);
        if let Some(span) = first_error.and_then(|error| error.span) {
            self.source.reveal(document.build.sources.location(span));
        }
        self.document = Some(document);
        self.clear_changes();
        self.follow_run();
    }

    fn obey(&mut self, context: &Context, command: Command) {
        if !command.is_enabled(self.document.as_ref()) {
            return;
        }
        match command {
            Command::Open => self.opener.start_dialog(context),
            Command::Reload => self.reopened().into_iter().for_each(|fresh| self.adopt(fresh)),
            Command::UseMachine(machine) => {
                if let Some(document) = &mut self.document {
                    document.machine = machine;
                }
                self.obey(context, Command::Reload);
            }
            Command::Run => {
                if self.run().is_some_and(|run| run.has_ended()) {
                    self.reset();
                }
                self.focus_keyboard();
                self.start(Motion::run);
            }
            Command::Step => self.start(Motion::step),
            Command::StepInto => self.start(Motion::step_into),
            Command::Pause => {
                self.run().into_iter().for_each(Run::pause);
                self.follow_run();
            }
            Command::Reset => self.reset(),
        }
    }

    fn start(&mut self, motion: fn(&Session) -> Motion) {
        self.clear_changes();
        self.run().into_iter().for_each(|run| run.start(motion));
    }

    fn reset(&mut self) {
        self.run().into_iter().for_each(Run::reset);
        self.speaker.restart();
        self.console = ConsolePane::default();
        self.clear_changes();
        self.follow_run();
    }

    fn advance(&mut self) {
        if let Some(run) = self.run().filter(|run| run.is_moving()) {
            run.advance();
            self.follow_run();
        }
    }

    fn clear_changes(&mut self) {
        if let (Some(Document { run: Some(run), .. }), Some(memory)) =
            (&self.document, &mut self.memory)
        {
            self.registers.remember(&run.session);
            memory.remember(&run.session);
        }
    }

    /// Draws the eye to where the run has come to rest.
    fn follow_run(&mut self) {
        let Some(Document { run: Some(run), .. }) = &self.document else { return };
        if let Some(line) = run.current_line() {
            self.source.reveal(line);
        }
        let appears = self.display.is_none() && run.pace.has_drawn();
        if appears {
            let is_large = |picture: Picture| picture.width() as f32 > DISPLAY_WIDTH;
            let display = self.display.insert(DisplayPane::default());
            display.is_enlarged = run.session.picture().is_some_and(is_large);
        }
        if let Some(display) = self.display.as_mut().filter(|_| run.has_line_to_show()) {
            display.is_enlarged = false;
        }
        if run.is_waiting() || appears && run.is_moving() {
            self.focus_keyboard();
        }
    }

    fn focus_keyboard(&mut self) {
        let is_at_display = self.run().is_some_and(|run| run.is_typed_at_display());
        match &mut self.display {
            Some(display) if is_at_display => display.focus(),
            _ => self.console.focus(),
        }
    }

    /// Returns the command that was clicked.
    fn show_panes(&mut self, ui: &mut Ui) -> Option<Command> {
        let paper = Frame::new().fill(ui.visuals().panel_fill);
        let size = ui.available_size();
        let toolbar = Panel::top("toolbar").frame(theme::bar(ui).inner_margin(8));
        let clicked = toolbar
            .show(ui, |ui| {
                toolbar::show(ui, self.document.as_ref(), &mut self.opener, &mut self.speaker)
            })
            .inner;
        let Some(document) = &mut self.document else {
            return clicked.or(CentralPanel::no_frame().frame(paper).show(ui, welcome::show).inner);
        };
        let status = Panel::bottom("status").frame(theme::bar(ui));
        let clicked = clicked.or(status.show(ui, |ui| status::show(ui, document)).inner);

        if document.run.is_none() && document.build.sources.files().is_empty() {
            CentralPanel::no_frame().frame(paper).show(ui, |ui| problems::show(ui, document));
            return clicked;
        }

        let heights = 100.0..=(ui.available_height() - 130.0).max(100.0);
        let below = |name: &str, share: f32| {
            let panel = Panel::bottom(name).frame(paper).resizable(true);
            panel.default_size(size.y * share).size_range(heights.clone())
        };
        if let (Some(run), Some(display)) = (&mut document.run, &mut self.display)
            && display.is_enlarged
        {
            let side = Panel::right("console beside display").frame(paper);
            side.default_size(size.x * 0.25).show(ui, |ui| self.console.show(ui, run));
            CentralPanel::no_frame().frame(paper).show(ui, |ui| display.show(ui, run));
            return clicked;
        }
        if let (Some(run), Some(memory)) = (&mut document.run, &mut self.memory) {
            let side = Panel::right("machine").frame(paper).default_size(480.0);
            side.size_range(380.0..=(size.x * 0.6).max(380.0)).show(ui, |ui| {
                let session = &run.session;
                Panel::top(("registers", session.description().name))
                    .frame(paper)
                    .resizable(true)
                    .default_size(self.registers.wanted_height(session).min(size.y * 0.6))
                    .size_range(heights.clone())
                    .show(ui, |ui| self.registers.show(ui, session));
                memory.show(ui, session);
            });
            below("console", 0.3).show(ui, |ui| self.console.show(ui, run));
        }
        if document.problems().next().is_some() {
            let panel =
                if document.run.is_some() { below("notes", 0.16) } else { below("errors", 0.36) };
            if let Some(line) = panel.show(ui, |ui| problems::show(ui, document)).inner {
                self.source.reveal(line);
            }
        }
        if let (Some(run), Some(display)) = (&mut document.run, &mut self.display) {
            let widest = (ui.available_width() - 120.0).max(120.0);
            let side = Panel::right("display").frame(paper).size_range(120.0..=widest);
            let width = DISPLAY_WIDTH.max(ui.available_width() * 0.48);
            side.default_size(width).show(ui, |ui| display.show(ui, run));
        }
        CentralPanel::no_frame().frame(paper).show(ui, |ui| self.source.show(ui, document));
        clicked
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        self.show(ui);
    }
}
