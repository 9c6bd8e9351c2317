//! Breakpoints that follow their lines through edits, and outlast builds that fail.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use asmlab_session::{Build, Location, SourceFile};
use similar::{Algorithm, DiffOp, DiffTag};

/// After this a comparison settles for a rougher answer.
const TIME_TO_COMPARE: Duration = Duration::from_millis(100);

/// Each with the text in which it was set.
#[derive(Clone, Default)]
pub struct Breakpoints(Vec<(SourceFile, u32)>);

impl Breakpoints {
    pub fn contains(&self, file: &SourceFile, line: u32) -> bool {
        self.0.iter().any(|(own, at)| *at == line && own.path == file.path)
    }

    /// Acts on the first line from `location` on that has code.
    pub fn toggle(&mut self, location: Location, build: &Build) {
        let file = build.sources.file(location.file);
        let Some(line) = settle(location, build) else { return };
        if !self.contains(file, line) {
            self.0.push((file.clone(), line));
        } else if line == location.line {
            self.0.retain(|(own, at)| *at != line || own.path != file.path);
        }
    }

    /// Moves each to where its line is in a new build.
    pub fn follow(&mut self, build: &Build) {
        for file in build.sources.files() {
            let moving: Vec<_> = self.0.extract_if(.., |(old, _)| old.path == file.path).collect();
            let Some((old, _)) = moving.first() else { continue };
            let edits = compare(old, file);
            let moved = moving.iter().filter_map(|&(_, line)| {
                let line = line_after(&edits, line)?.min(file.line_count());
                Some((file.clone(), settle(Location { file: file.id, line }, build)?))
            });
            self.0.extend(moved);
        }
    }

    pub fn locations(&self, build: &Build) -> BTreeSet<Location> {
        let locate = |(own, line): &(SourceFile, u32)| {
            let file = build.sources.files().iter().find(|file| file.path == own.path)?;
            Some(Location { file: file.id, line: *line })
        };
        self.0.iter().filter_map(locate).collect()
    }
}

/// Until a build succeeds, any line may turn out to have code.
fn settle(location: Location, build: &Build) -> Option<u32> {
    match &build.program {
        Some(program) => Some(program.code_line_from(location)?.line),
        None => Some(location.line),
    }
}

fn compare(old: &SourceFile, new: &SourceFile) -> Vec<DiffOp> {
    let [old, new] = [old, new].map(|file| Vec::from_iter(file.lines().map(|(_, text)| text)));
    let deadline = Instant::now() + TIME_TO_COMPARE;
    similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline))
}

/// A line that was deleted gives way to the one after it.
fn line_after(edits: &[DiffOp], line: u32) -> Option<u32> {
    let index = line as usize - 1;
    let (tag, old, new) =
        edits.iter().map(DiffOp::as_tag_tuple).find(|(_, old, _)| old.contains(&index))?;
    let offset = if tag == DiffTag::Delete { 0 } else { (index - old.start).min(new.len() - 1) };
    Some((new.start + offset) as u32 + 1)
}
