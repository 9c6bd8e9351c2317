//! What belongs to lines: problems and breakpoints. The editor knows lines by path, and a build by
//! number.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use asmlab_session::{Diagnostic, FileId, Location, Place, Sources, Span, Trigger};

use super::{Document, file_name};
use crate::editor::LineBreakpoint;

/// It shows as people name it: `main.asm:12`.
#[derive(Clone, PartialEq)]
pub struct Spot {
    pub path: PathBuf,
    pub line: u32,
}

pub struct Problem<'a> {
    pub diagnostic: &'a Diagnostic,
    pub sources: &'a Sources,
    /// Where a check found it.
    pub step: Option<u64>,
}

impl Spot {
    pub fn new(sources: &Sources, location: Location) -> Spot {
        Spot { path: sources.file(location.file).path.clone(), line: location.line }
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", file_name(&self.path), self.line)
    }
}

impl Problem<'_> {
    pub fn spot_of(&self, span: Span) -> Spot {
        Spot::new(self.sources, self.sources.location(span))
    }

    pub fn spot(&self) -> Option<Spot> {
        Some(self.spot_of(self.diagnostic.span?))
    }
}

impl Document {
    /// What stopped the run, what the build found, and then what the checks did.
    pub fn problems(&self) -> impl Iterator<Item = Problem<'_>> {
        let run = self.run.as_ref().filter(|_| !self.is_run_outdated);
        let sources = run.map_or(&*self.build.sources, |run| run.session.program().sources());
        let fault = run.and_then(|run| run.problem());
        let fault = fault.map(|diagnostic| Problem { diagnostic, sources, step: None });
        let found = run.into_iter().flat_map(|run| &run.findings);
        let found = found.map(move |it| Problem {
            diagnostic: &it.diagnostic,
            sources,
            step: Some(it.step),
        });
        let sources = &*self.build.sources;
        let built = self.build.diagnostics.iter().map(move |diagnostic| Problem {
            diagnostic,
            sources,
            step: None,
        });
        fault.into_iter().chain(built).chain(found)
    }

    /// A test's replay names files from within their assignment.
    pub fn index_of(&self, path: &Path) -> Option<usize> {
        let find = |path: &Path| self.files.iter().position(|file| file.path == path);
        find(path).or_else(|| find(&self.assignment.as_ref()?.join(path)))
    }

    /// What the run calls an open file, so long as their lines agree.
    pub fn id_in_run(&self, index: usize) -> Option<FileId> {
        let sources = self.run.as_ref()?.session.program().sources().files();
        let source = sources.iter().find(|source| self.index_of(&source.path) == Some(index))?;
        let is_edited = self.is_run_outdated || self.due.is_some_and(|due| due > 0.0);
        (!is_edited).then_some(source.id)
    }

    /// The first line from this one on that has code. Until it is built, any line may have some.
    pub fn code_line(&self, line: u32) -> Option<u32> {
        match (self.id_in_run(self.active), &self.run) {
            (Some(file), Some(run)) => {
                Some(run.session.program().code_line_from(Location { file, line })?.line)
            }
            _ => Some(line),
        }
    }

    pub fn toggle_breakpoint(&mut self, line: u32) {
        let code_line = self.code_line(line);
        let Some(file) = self.file_mut() else { return };
        if let (None, Some(line)) = (file.text.breakpoints.remove(&line), code_line) {
            file.text.breakpoints.entry(line).or_default();
        }
        self.arm_breakpoints();
    }

    /// Tells the run of those in the editor.
    pub fn arm_breakpoints(&mut self) {
        let ids: Vec<_> = (0..self.files.len()).map(|index| self.id_in_run(index)).collect();
        let Some(run) = &mut self.run else { return };
        let mut wanted: BTreeMap<Location, &LineBreakpoint> = BTreeMap::new();
        for (open, file) in self.files.iter().zip(ids) {
            for (&line, breakpoint) in
                open.text.breakpoints.iter().filter(|(_, it)| !it.is_disabled)
            {
                let place = file
                    .and_then(|file| run.session.program().code_line_from(Location { file, line }));
                wanted.extend(place.map(|place| (place, breakpoint)));
            }
        }
        run.session.set_breakpoints(wanted.keys().copied().collect());
        run.session.edit_breakpoints(|all| {
            for armed in all {
                let Trigger::Line(line) = armed.trigger else { continue };
                let LineBreakpoint { condition, skips, .. } = wanted[&line];
                armed.condition = Some(condition.clone()).filter(|text| !text.trim().is_empty());
                armed.ignore = skips.saturating_sub(armed.hits);
            }
        });
    }

    /// The name and size of each place at which a write stops the run.
    pub(super) fn watched_places(&self) -> Vec<(String, usize)> {
        let all = self.run.iter().flat_map(|run| run.session.all_breakpoints());
        let watched = all.filter_map(|own| match own.trigger {
            Trigger::Write(_, bytes) => Some((own.name.clone(), bytes)),
            _ => None,
        });
        watched.collect()
    }

    pub(super) fn watch_places(&mut self, places: &[(String, usize)]) {
        for (name, bytes) in places {
            if let Some(place) = self.run.as_ref().and_then(|run| run.session.locate(name).ok()) {
                self.stop_on_write(place, *bytes, name);
            }
        }
    }

    pub fn stop_on_write(&mut self, place: Place, bytes: usize, name: &str) {
        if let Some(run) = &mut self.run {
            run.session.add_breakpoint(Trigger::Write(place, bytes), name);
        }
    }
}
