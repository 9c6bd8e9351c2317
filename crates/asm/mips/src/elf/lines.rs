//! Source lines from DWARF. A program runs as well without them, so any trouble just ends the list.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use asmlab_asm_core::{Files, Sources};
use asmlab_machine::{Content, FileId, Line, Location};
use gimli::{Dwarf, EndianSlice, RunTimeEndian, Unit};
use object::{Object, ObjectSection};

use super::Module;

/// More than any hand-written program has, and few enough to look for.
const MOST_FILES: usize = 256;

type Reader<'a> = EndianSlice<'a, RunTimeEndian>;

/// From `address` to the next row. The last row of a stretch of code has no place.
struct Row {
    address: u32,
    place: Option<(u64, u32)>,
}

impl Module<'_> {
    pub(super) fn lines(&self, files: &dyn Files, sources: &mut Sources) -> Vec<Line> {
        let endian =
            if self.file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let Ok(dwarf) = Dwarf::load(|id| {
            let section = self.file.section_by_name(id.name());
            let section = section.and_then(|section| self.sections.get(&section.index().0));
            Ok::<_, std::convert::Infallible>(Reader::new(
                section.map_or(&[], |section| &section.bytes),
                endian,
            ))
        });
        let (mut lines, mut headers) = (Vec::new(), dwarf.units());
        while let Some(unit) =
            headers.next().ok().flatten().and_then(|header| dwarf.unit(header).ok())
        {
            let mut found = BTreeMap::new();
            for pair in rows(&unit).windows(2) {
                let (address, Some((index, line))) = (pair[0].address, pair[0].place) else {
                    continue;
                };
                if found.len() == MOST_FILES {
                    break;
                }
                let find =
                    || self.find_source(&path_of(&dwarf, &unit, index)?, &unit, files, sources);
                let file = found.entry(index).or_insert_with(find);
                let length = pair[1].address.saturating_sub(address);
                if let Some(file) =
                    file.filter(|&file| length > 0 && line <= sources.file(file).line_count())
                {
                    lines.push(Line {
                        address,
                        length,
                        content: Content::Code,
                        location: Location { file, line },
                    });
                }
            }
        }
        lines
    }

    /// The folder may have moved since it was built, so what lies beside the ELF file comes first.
    fn find_source(
        &self,
        path: &Path,
        unit: &Unit<Reader>,
        files: &dyn Files,
        sources: &mut Sources,
    ) -> Option<FileId> {
        let (beside, built_in) =
            (self.path.parent()?, unit.comp_dir.map(as_path).unwrap_or_default());
        let relative = path.strip_prefix(&built_in).unwrap_or(path);
        let candidates =
            [beside.join(relative), beside.join(path.file_name()?), built_in.join(path)];
        candidates.into_iter().find_map(|path| {
            let path: PathBuf =
                path.components().filter(|&part| part != Component::CurDir).collect();
            let known = sources.files().iter().find(|file| file.path == path).map(|file| file.id);
            known.or_else(|| Some(sources.add(&path, &files.read(&path).ok()?)))
        })
    }
}

fn rows(unit: &Unit<Reader>) -> Vec<Row> {
    let Some(mut table) = unit.line_program.clone().map(|program| program.rows()) else {
        return Vec::new();
    };
    let next = || {
        let (_, row) = table.next_row().ok()??;
        let line = row
            .line()
            .filter(|_| !row.end_sequence())
            .and_then(|line| u32::try_from(line.get()).ok());
        Some(Row {
            address: row.address() as u32,
            place: line.map(|line| (row.file_index(), line)),
        })
    };
    std::iter::from_fn(next).collect()
}

fn path_of(dwarf: &Dwarf<Reader>, unit: &Unit<Reader>, index: u64) -> Option<PathBuf> {
    let header = unit.line_program.as_ref()?.header();
    let text = |value| dwarf.attr_string(unit, value).ok().map(as_path);
    let file = header.file(index)?;
    Some(file.directory(header).and_then(text).unwrap_or_default().join(text(file.path_name())?))
}

fn as_path(text: Reader) -> PathBuf {
    text.to_string_lossy().into_owned().into()
}
