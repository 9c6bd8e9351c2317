//! What students start from: the assignment's files with the solution cut out.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use asmlab_session::{Files, Manifest, MemoryFiles, Mistake, Sources, TextFile};

const FOLDER: &str = "starter";
const BEGIN: &str = "BEGIN SOLUTION";
const END: &str = "END SOLUTION";

#[derive(Default)]
pub(crate) struct Starter {
    /// All of `sources` and `data`.
    pub files: MemoryFiles,
    /// The files to submit that nothing was cut from or put in place of.
    pub whole: Vec<PathBuf>,
}

impl Starter {
    /// `solution` holds the manifest's files.
    pub fn read(
        manifest: &Manifest,
        solution: &MemoryFiles,
        files: &dyn Files,
    ) -> Result<Starter, Mistake> {
        let mut starter = Starter::default();
        let folder = files.resolve(&manifest.folder, FOLDER);
        for name in manifest.files() {
            let bytes = solution.read(name).expect("the solution has every file");
            let path = files.resolve(&folder, &name.to_string_lossy());
            let replacement = match files.read(&path) {
                Ok(bytes) => Some(cut(&path, &bytes)?.unwrap_or(bytes)),
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
                {
                    cut(&manifest.folder.join(name), &bytes)?
                }
                Err(error) => return Err(Mistake::unreadable(&path, &error)),
            };
            if replacement.is_none() && manifest.submit.contains(name) {
                starter.whole.push(name.clone());
            }
            starter.files.insert(name, replacement.unwrap_or(bytes));
        }
        Ok(starter)
    }

    /// Fails if that would give away a solution.
    pub fn to_hand_out(&self) -> Result<&MemoryFiles, Mistake> {
        let Some(name) = self.whole.first() else { return Ok(&self.files) };
        let name = name.display();
        Err(Mistake::new(format!("handing out {name} would give its solution away"))
            .help(format!(
                "put comments holding `{BEGIN}` and `{END}` around what students should write"
            ))
            .help(format!("or put the file that they should start from in {FOLDER}/{name}")))
    }
}

/// `None` if it has no markers. A comment takes the place of what is cut.
fn cut(path: &Path, bytes: &[u8]) -> Result<Option<Vec<u8>>, Mistake> {
    let mut sources = Sources::default();
    let id = sources.add(path, bytes);
    let file = sources.file(id);
    let mistake = |line: usize, message: String| {
        let text = TextFile::new(path, bytes);
        let lengths = || text.text().split('\n').map(str::len);
        let start = lengths().take(line).map(|length| length + 1).sum();
        text.mistake(start..start + lengths().nth(line).unwrap_or(0), message)
    };
    let (mut kept, mut from, mut open) = (Vec::new(), 0, None);
    for (number, (span, line)) in file.lines().enumerate() {
        match (marker(line, BEGIN), marker(line, END), open) {
            (None, None, _) => {}
            (Some(column), None, None) => {
                kept.extend(&file.text[from..span.start as usize + column]);
                kept.extend(b"Write your code here.");
                open = Some(number);
            }
            (None, Some(_), Some(_)) => (from, open) = (span.end as usize, None),
            (Some(_), Some(_), _) => {
                return Err(mistake(
                    number,
                    format!("`{BEGIN}` and `{END}` each need a line of their own"),
                ));
            }
            (Some(_), None, Some(begin)) => {
                return Err(mistake(
                    begin,
                    format!("this has no `{END}` before the next `{BEGIN}`"),
                ));
            }
            (None, Some(_), None) => {
                return Err(mistake(number, format!("this has no `{BEGIN}` above it")));
            }
        }
    }
    if let Some(begin) = open {
        return Err(mistake(begin, format!("this has no `{END}` below it")));
    }
    Ok((from > 0).then(|| [&kept, &file.text[from..]].concat()))
}

/// Where `words` start, if they are in a comment. Prose may use them in lower case.
fn marker(line: &[u8], words: &str) -> Option<usize> {
    let comment = line.iter().position(|byte| b";#/".contains(byte))?;
    let found = line[comment..].windows(words.len()).position(|part| part == words.as_bytes());
    Some(comment + found?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut_text(text: &[u8]) -> Result<Option<Vec<u8>>, String> {
        cut(Path::new("a.s"), text).map_err(|mistake| mistake.to_string())
    }

    #[test]
    fn what_is_left_keeps_its_bytes_and_line_ends() {
        let solution = b"db '\xc9'\r\n  ; BEGIN SOLUTION\r\n  secret\r\n  ; END SOLUTION\r\nret";
        let starter = b"db '\xc9'\r\n  ; Write your code here.\r\nret";
        assert_eq!(cut_text(solution), Ok(Some(starter.to_vec())));
        assert_eq!(cut_text(b"ret"), Ok(None));
    }

    #[test]
    fn unbalanced_markers_are_refused_at_their_line() {
        for (text, place) in [
            ("a\n# BEGIN SOLUTION\nb", "a.s:2:"),
            ("a\nb\n# END SOLUTION", "a.s:3:"),
            ("# BEGIN SOLUTION\n# BEGIN SOLUTION\n# END SOLUTION", "a.s:1:"),
            ("# BEGIN SOLUTION END SOLUTION", "a.s:1:"),
        ] {
            assert!(cut_text(text.as_bytes()).unwrap_err().contains(place), "{text}");
        }
    }
}
