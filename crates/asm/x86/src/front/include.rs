//! Finds the file that an include names.

use asmlab_asm_core::{Diagnostic, Span};
use asmlab_machine::FileId;

use super::Front;

/// Files that come with a tool, and so are missing from the programs written for it.
const BUNDLED: [(&str, &[u8]); 2] = [
    ("emu8086.inc", include_bytes!("../../include/emu8086.inc")),
    ("irvine16.inc", include_bytes!("../../include/irvine16.inc")),
];

/// A course keeps its shared files above its exercises, where its assembler was set up to look.
const FOLDERS_ABOVE: [&str; 2] = ["../", "../../"];

impl Front<'_> {
    /// Looks beside the including file and the main file, then among our own, then further up.
    pub(super) fn find_include(&mut self, name: &str, span: Span) -> Result<FileId, Diagnostic> {
        let missing = match self.sources.include(self.files, name, span) {
            Ok(file) => return Ok(file),
            Err(error) => error,
        };
        let in_main = Span::new(self.main_file(), 0..0);
        if let Ok(file) = self.sources.include(self.files, name, in_main) {
            return Ok(file);
        }
        let last_part = name.rsplit(['/', '\\']).next().unwrap_or(name);
        if let Some((name, text)) =
            BUNDLED.iter().find(|(own, _)| own.eq_ignore_ascii_case(last_part))
        {
            return Ok(self.sources.add(name, text));
        }
        let above =
            |folder| self.sources.include(self.files, &format!("{folder}{name}"), in_main).ok();
        let file = FOLDERS_ABOVE.into_iter().find_map(above).ok_or(missing)?;
        let path = self.sources.file(file).path.display();
        let warning = Diagnostic::warning(
            span,
            format!("`{name}` is not in this folder, so `{path}` is used"),
        );
        self.report(warning.help("copy it here before you hand this in"));
        Ok(file)
    }
}
