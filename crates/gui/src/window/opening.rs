//! Opening a program. Reading and building it may take a while, so that has a thread of its own.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Context, Id, Modal};

use super::{Window, code_pane};
use crate::background::Job;
use crate::command::Command;
use crate::dock::Pane;
use crate::document::{Document, Launch, file_name};
use crate::editor::LineBreakpoint;

/// Most programs are open by then, and need no word about it.
const TIME_UNNOTICED: Duration = Duration::from_millis(60);

pub struct Opening {
    job: Job<Document>,
    name: String,
    started: Instant,
    afterwards: Afterwards,
}

pub enum Afterwards {
    Nothing,
    Run,
    /// It is the same program in a new place.
    CarryOn {
        active: usize,
        /// Each file's cursor and breakpoints.
        places: Vec<(usize, BTreeMap<u32, LineBreakpoint>)>,
    },
}

impl Window {
    pub(super) fn open(&mut self, context: &Context, paths: Vec<PathBuf>, afterwards: Afterwards) {
        self.open_with(context, paths, Launch::default(), afterwards);
    }

    pub(super) fn open_with(
        &mut self,
        context: &Context,
        paths: Vec<PathBuf>,
        launch: Launch,
        afterwards: Afterwards,
    ) {
        if !self.keep_drafts() {
            return;
        }
        let (name, started) = (file_name(&paths[0]), Instant::now());
        let (waker, host, store) = (context.clone(), self.host.clone(), self.store.clone());
        let job = Job::start(context, move || Document::open(&waker, paths, launch, host, &store));
        self.opening = Some(Opening { job, name, started, afterwards });
        self.follow_opening(context);
    }

    pub(super) fn follow_opening(&mut self, context: &Context) {
        let Some(Opening { job, started, .. }) = &mut self.opening else { return };
        let document = job.wait(TIME_UNNOTICED.saturating_sub(started.elapsed()));
        let Some(opening) = self.opening.take_if(|opening| !opening.job.is_running()) else {
            return;
        };
        match document {
            Some(document) => self.take_document(context, document, opening.afterwards),
            None => self.complain("Could not open it, which is a bug in asmlab".into()),
        }
    }

    /// It keeps the old program from being edited, since its edits have already been put by.
    pub(super) fn show_opening(&mut self, context: &Context) {
        let Some(Opening { name, started, .. }) = &self.opening else { return };
        let modal = Modal::new(Id::unique("opening")).show(context, |ui| {
            ui.set_width(360.0);
            ui.spacing_mut().item_spacing.y = 10.0;
            ui.heading(format!("Opening {name}…"));
            ui.weak(format!("Reading and building it has taken {} s", started.elapsed().as_secs()));
            ui.button("Stop opening").clicked()
        });
        context.request_repaint_after_secs(0.5);
        if modal.inner || context.input(|input| input.key_pressed(egui::Key::Escape)) {
            self.requests.push(Command::Stop.into());
        }
    }

    fn take_document(&mut self, context: &Context, document: Document, afterwards: Afterwards) {
        if document.run.is_none() && document.build.sources.files().is_empty() {
            let diagnostics = document.build.diagnostics.iter();
            let reasons = diagnostics.flat_map(|it| [&it.message].into_iter().chain(&it.help));
            let reasons: Vec<_> = reasons.map(String::as_str).collect();
            return self.complain(format!("Could not open it: {}", reasons.join("; ")));
        }
        // It says that the program was saved.
        let message = self.message.take_if(|_| matches!(afterwards, Afterwards::CarryOn { .. }));
        self.close(context);
        self.message = message;
        self.settings.note_opened(&document.paths);
        self.dock.is_for_display = false;
        let first = if document.run.is_some() { Pane::Console } else { Pane::Problems };
        [first, code_pane(&document)].into_iter().for_each(|pane| self.dock.bring_forward(pane));
        self.document = Some(document);
        self.follow_run();
        self.reveal_first_error();
        self.panes.source.focus();
        match (afterwards, &mut self.document) {
            (Afterwards::Run, _) => self.grant(context, Command::Run.into()),
            (Afterwards::CarryOn { active, places }, Some(new)) => {
                for (file, (caret, breakpoints)) in new.files.iter_mut().zip(places) {
                    file.text.move_to(caret);
                    file.text.breakpoints = breakpoints;
                }
                new.active = active.min(new.files.len().saturating_sub(1));
            }
            _ => {}
        }
    }
}
