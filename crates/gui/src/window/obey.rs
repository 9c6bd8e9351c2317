//! Carrying out commands and requests.

use asmlab_session::{Choices, Location, Motion, Session, Trigger, Write};
use egui::{Context, Theme, gui_zoom};

use super::{Afterwards, Window};
use crate::chooser::Purpose;
use crate::command::{Command, Request};
use crate::dock::{Dock, Layouts, Pane};
use crate::document::{Document, Spot};
use crate::panes::machine;
use crate::run::Run;

impl Window {
    pub(super) fn grant(&mut self, context: &Context, request: Request) {
        match request {
            Request::Command(Command::Stop) if self.opening.is_some() => self.opening = None,
            Request::Command(command) if command.is_enabled(self.document.as_ref()) => {
                self.message = None;
                self.obey(context, command);
            }
            Request::Command(_) => {}
            Request::New(language) => match self.store.new_file(language) {
                Ok(path) => self.open(context, vec![path], Afterwards::Nothing),
                Err(error) => self.complain(format!("Cannot make a new file: {error}")),
            },
            Request::Open(paths) => self.open(context, paths, Afterwards::Nothing),
            Request::Play(path) => self.open(context, vec![path], Afterwards::Run),
            Request::Choose(choices) => self.choose(choices),
            Request::Reveal(spot) => {
                self.reveal(&spot);
                self.show_pane(Pane::Source);
            }
            Request::Seek(step) => self.start(|_| Motion::seek(step)),
            Request::FindWrite(subject, name) => {
                self.message = None;
                if let Some(run) = self.run() {
                    run.find_write(subject, name);
                }
            }
            Request::StopOnWrite(place, bytes, name) => {
                self.document.iter_mut().for_each(|open| open.stop_on_write(place, bytes, &name));
                self.dock.bring_forward(Pane::Breakpoints);
            }
            Request::Watch(expression) => {
                self.panes.watches.add(expression);
                self.dock.bring_forward(Pane::Watches);
            }
            Request::ShowMemory(address) => {
                if let Some(Document { run: Some(run), .. }) = &self.document {
                    self.panes.memory.go_to(address, &run.session);
                    self.dock.bring_forward(Pane::Memory);
                }
            }
            Request::Debug(replay) => {
                self.document.iter_mut().for_each(|open| open.debug(context, (*replay).clone()));
                self.dock.bring_forward(Pane::Source);
            }
            Request::Complain(text) => self.complain(text),
        }
    }

    fn obey(&mut self, context: &Context, command: Command) {
        use Command::*;
        match command {
            Open => self.chooser.ask(context, Purpose::Open, &self.folder()),
            OpenPath => self.chooser.ask_for_typed(Purpose::Open, &self.folder()),
            Save => self.save(context),
            SaveAs => self.ask_for_name(context),
            SaveReplay => {
                self.chooser.ask(context, Purpose::SaveReplay, &self.folder().join("run.replay"))
            }
            SaveTest => self.add_test(),
            Close => {
                if self.keep_drafts() {
                    self.close(context);
                }
            }
            NextFile | PreviousFile => {
                let Some(Document { files, active, .. }) = &mut self.document else { return };
                *active =
                    (*active + if command == NextFile { 1 } else { files.len() - 1 }) % files.len();
                self.show_pane(Pane::Source);
            }
            Undo | Redo | Find | Replace | Comment | GoToDefinition | Breakpoint => {
                let Some(document) = &mut self.document else { return };
                self.requests.extend(self.panes.source.obey(command, document));
                self.dock.bring_forward(Pane::Source);
            }
            GoToLine => self.search.open_for_line(context),
            Search => self.search.open(context),
            Run | Step | StepOver | StepOut | StepInstruction | StepIntoSystem | RunToLine => {
                let Some(document) = &mut self.document else { return };
                document.notice_changes();
                if !document.is_building() {
                    return self.go_forward(command);
                }
                // It is hurried along once the edit has been seen.
                _ = document.keep_up(context, &self.store);
                document.build_soon();
                self.after_build = Some(command);
            }
            Pause => self.run().into_iter().for_each(crate::run::Run::pause),
            Stop => self.stop(context),
            Back => self.start(Motion::back),
            BackOver => self.start(Motion::back_over),
            BackOut => self.start(Motion::back_out),
            BackInstruction => self.start(Motion::back_instruction),
            RunBack => self.start(Motion::run_back),
            RunTests => {
                self.document.iter_mut().for_each(|open| self.panes.tests.start(context, open));
                self.dock.bring_forward(Pane::Tests);
            }
            Faster | Slower => {
                let Some(document) = &self.document else { return };
                let mut choices = document.launch.choices.clone();
                choices.steps_per_second = machine::next_rate(document, command);
                self.choose(choices);
            }
            Checks => self.settings.is_checking ^= true,
            CheckThroughout => {
                let Some(document) = &mut self.document else { return };
                document.checks_throughout ^= true;
                self.settings.is_checking |= document.checks_throughout;
            }
            Heat => self.settings.shows_heat ^= true,
            Show(pane) => self.show_pane(pane),
            FullScreen => self.set_full_screen(context, !self.is_full_screen),
            Command::Theme => self.change_theme(context),
            ZoomIn => gui_zoom::zoom_in(context),
            ZoomOut => gui_zoom::zoom_out(context),
            ResetZoom => context.set_zoom_factor(1.0),
            Arrange => self.dock.start_arranging(),
            ResetLayout => {
                let is_for_display = self.dock.is_for_display;
                self.dock = Dock::new(&Layouts::default());
                self.dock.is_for_display = is_for_display;
            }
        }
    }

    /// After an edit or the end, it starts again from the top.
    pub(super) fn go_forward(&mut self, command: Command) {
        let Some(document) = &mut self.document else { return };
        if !document.is_current() || document.run.as_ref().is_some_and(Run::has_ended) {
            document.restart();
        }
        if !document.is_current() {
            self.dock.bring_forward(Pane::Problems);
            return self.reveal_first_error();
        }
        document.arm_breakpoints();
        let line = document.file().and_then(|file| document.code_line(file.text.caret_line()));
        let target = document.id_in_run(document.active).zip(line);
        self.follow_run();
        let tempo = self.tempo;
        let Some(run) = self.run() else { return };
        match command {
            Command::Step => run.start(Motion::step),
            Command::StepOver => run.start(Motion::step_over),
            Command::StepOut => run.start(Motion::step_out),
            Command::StepInstruction => run.start(Motion::step_instruction),
            Command::StepIntoSystem => run.start(Motion::step_into),
            _ => {
                if let Some((file, line)) = target.filter(|_| command == Command::RunToLine) {
                    run.session
                        .add_breakpoint(Trigger::Line(Location { file, line }), "the cursor");
                    run.session
                        .edit_breakpoints(|all| all.last_mut().map(|it| it.is_temporary = true));
                }
                tempo.apply(run);
                run.run_on();
                self.focus_keyboard();
            }
        }
    }

    /// A run is exact only on one machine, so one that is under way starts again.
    fn choose(&mut self, choices: Choices) {
        let Some(document) = &mut self.document else { return };
        document.launch.choices = choices;
        document.build_soon();
        if document.run.as_ref().is_some_and(Run::is_under_way) {
            self.after_build = Some(Command::Run);
        }
    }

    fn start(&mut self, motion: impl FnOnce(&Session) -> Motion) {
        if let Some(run) = self.run() {
            run.start(motion);
        }
    }

    fn stop(&mut self, context: &Context) {
        self.set_full_screen(context, false);
        let Some(document) = &mut self.document else { return };
        document.stop();
        self.panes.tests.stop();
        self.after_build = None;
        self.speaker.restart();
        self.panes.source.focus();
    }

    fn show_pane(&mut self, pane: Pane) {
        self.dock.bring_forward(pane);
        self.dock.last_used = pane;
        match pane {
            Pane::Source => self.panes.source.focus(),
            Pane::Console => self.panes.console.focus(),
            Pane::Display => self.panes.display.focus(),
            _ => self.panes.to_focus = Some(pane),
        }
    }

    pub(super) fn go_to_write(&mut self, write: Option<Write>, name: &str) {
        let Some(run) = self.run() else { return };
        let Some(write) = write else {
            return self.tell(format!("The program has not written {name} so far."));
        };
        let spot = write.location.map(|line| Spot::new(run.session.program().sources(), line));
        run.start(|_| Motion::seek(write.step));
        let who = spot.map_or("The next instruction".into(), |spot| spot.to_string());
        self.tell(format!("{who} wrote {name}. The run has gone back to just before it."));
        self.dock.bring_forward(Pane::Source);
    }

    fn change_theme(&mut self, context: &Context) {
        let is_dark = context.theme() == Theme::Light;
        self.settings.is_dark = Some(is_dark);
        context.set_theme(Theme::from_dark_mode(is_dark));
    }
}
