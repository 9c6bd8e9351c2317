//! MARS's tool is set up by hand, so a program gives its settings in a comment, for a person.

use super::{Base, Bitmap};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Unit,
    Display,
    Base,
}

/// What the comments have said so far. Sizes are width and height.
#[derive(Default)]
struct Stated {
    unit: [Option<u32>; 2],
    display: [Option<u32>; 2],
    base: Option<Base>,
}

impl Bitmap {
    /// The display that a program's source, all in one text, asks for.
    pub fn stated_in(source: &str) -> Bitmap {
        let source = source.to_ascii_lowercase();
        let has = |word: &str| source.contains(word);
        if !(has("bitmap") || has("unit") && has("display")) {
            return Bitmap::Off;
        }
        let mut stated = Stated::default();
        let comments = source.split(['\n', '\r']).filter_map(|line| line.split_once('#'));
        comments.for_each(|(_, comment)| stated.read(comment));
        let base = stated.base.unwrap_or_else(|| base_used_in(&source));
        let either =
            |[width, height]: [Option<u32>; 2]| Some([width.or(height)?, height.or(width)?]);
        let sized = either(stated.display).and_then(|display| {
            Bitmap::sized(base, display, either(stated.unit).unwrap_or([1, 1]))
        });
        let is_game = has("bitmap") && has("0xffff000") || has("bitmap display");
        sized.unwrap_or(if is_game { Bitmap::Unsized(base) } else { Bitmap::Off })
    }
}

/// Drawing needs the base's address, so it is likely to be written somewhere.
fn base_used_in(source: &str) -> Base {
    let code = || source.lines().map(|line| line.split('#').next().unwrap_or(line));
    let words = || code().flat_map(|line| line.split([' ', '\t', ',', '(', ')']));
    let usual = ["0x10008000", "0x10040000", "0x10010000", "0x10000000", "$gp"];
    let used = usual.into_iter().find(|base| words().any(|word| word == *base));
    used.and_then(Base::named).unwrap_or_default()
}

impl Stated {
    /// The first statement of a setting counts, unless a later one is in the tool's own words:
    /// those who start from an example leave its header above their own.
    fn read(&mut self, comment: &str) {
        let overrides = comment.contains("in pixels") || comment.contains("address for display");
        let (mut subject, mut axes) = (None, Vec::new());
        let mut words = words(comment).peekable();
        while let Some(word) = words.next() {
            let named = match word {
                "unit" | "units" => Some(Subject::Unit),
                "pixel" if subject.is_none() => Some(Subject::Unit),
                "display" | "screen" | "resolution" if subject != Some(Subject::Base) => {
                    Some(Subject::Display)
                }
                "base" => Some(Subject::Base),
                _ => None,
            };
            match (word, subject) {
                _ if named.is_some() => (subject, axes) = (named, Vec::new()),
                ("width", _) => axes.push(0),
                ("height", _) => axes.push(1),
                (_, Some(Subject::Base)) if let Some(base) = Base::named(word) => {
                    let is_usual = !matches!(base, Base::Address(..0x1000_0000));
                    if is_usual
                        && (overrides || self.base.is_none())
                        && !comment.contains("keyboard")
                    {
                        self.base = Some(base);
                    }
                    subject = None;
                }
                (_, Some(subject)) if let Ok(first) = word.parse() => {
                    let second =
                        words.next_if(|next| axes.len() != 1 && next.parse::<u32>().is_ok());
                    let second = second.and_then(|next| next.parse().ok());
                    if axes.is_empty()
                        && (second.is_some()
                            || subject == Subject::Unit && comment.contains("size"))
                    {
                        axes = vec![0, 1];
                    }
                    for (axis, size) in axes.drain(..).zip([first, second.unwrap_or(first)]) {
                        self.set(subject, axis, size, overrides);
                    }
                }
                _ => {}
            }
        }
    }

    fn set(&mut self, subject: Subject, axis: usize, size: u32, overrides: bool) {
        let (setting, sizes) = match subject {
            Subject::Unit => (&mut self.unit[axis], 1..=32),
            Subject::Display => (&mut self.display[axis], 32..=2048),
            Subject::Base => return,
        };
        if sizes.contains(&size) && (overrides || setting.is_none()) {
            *setting = Some(size);
        }
    }
}

/// `512x256` is two words, and so is `512 by 256`.
fn words(comment: &str) -> impl Iterator<Item = &str> {
    let whole = comment.split(|character: char| !character.is_ascii_alphanumeric());
    let parts = whole.flat_map(|word| {
        let is_size = word.starts_with(|first| matches!(first, '1'..='9'));
        word.split(move |letter: char| is_size && letter.is_ascii_alphabetic())
    });
    parts.filter(|word| !matches!(*word, "" | "x" | "by"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_found_however_they_are_worded() {
        let cases = [
            (
                "# - Unit width in pixels: 4 (or more)\r\n# - Unit height in pixels: 8\r\n\
                 # - Display width in pixels: 256\r\n# - Display height in pixels: 512\r\n\
                 # - Base Address for Display: 0x10008000 ($gp)\r\n.eqv W 64 # display width 64",
                "64x64 at 0x10008000",
            ),
            ("#unit width: 32\n#unit height: 32\n#display width: 256\n#display height: 256", "8x8"),
            ("# Bitmap: unit 8x8, display 512x256, base address heap", "64x32 at heap"),
            (
                "# Unit Width / Height: 4 / 8\n# Display width and height: 256\nsw $t0, ($gp)",
                "64x32 at gp",
            ),
            (
                "# Open the bitmap display at 512 by 256\nli $t0, 0x10040000",
                "512x256 at 0x10040000",
            ),
            (
                "# bitmap\n# pixel size: 16\n# screen size: 512px x 512px\n# base: $gp",
                "32x32 at gp",
            ),
            ("# set one bit of the bitmap, which is 64 x 64", "off"),
            ("# display 100 units", "off"),
        ];
        for (source, meant) in cases {
            assert_eq!(Ok(Bitmap::stated_in(source)), meant.parse(), "{source}");
        }
        let bare = Bitmap::stated_in("# Connect the Bitmap Display\nmove $t0, $gp");
        assert_eq!(bare, Bitmap::Unsized(Base::GlobalPointer));
    }
}
