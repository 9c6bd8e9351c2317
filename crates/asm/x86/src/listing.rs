//! Listings and maps: a program as text, to read or to print.

use std::collections::BTreeMap;
use std::fmt::Write;

use asmlab_asm_core::Sources;
use asmlab_machine::Location;

use crate::executable::Executable;
use crate::module::Module;

const BYTES_IN_A_ROW: usize = 8;
/// A large array shows only its start.
const ROWS_FOR_A_LINE: usize = 16;

/// What each source line became: a frame if it has one yet, an offset, and bytes.
type Results<'a> = BTreeMap<Location, Vec<(Option<u32>, u32, &'a [u8])>>;

impl Executable {
    /// Each source line, with its address and its bytes.
    pub fn to_listing(&self, sources: &Sources) -> Vec<u8> {
        let mut results = Results::new();
        for line in &self.lines {
            let before = self.segments.iter().rfind(|segment| segment.start <= line.address);
            let frame = before.map_or(0, |segment| segment.frame);
            let bytes = &self.bytes[line.address as usize..][..line.length as usize];
            let result = (Some(frame), line.address - frame * 16, bytes);
            results.entry(line.location).or_default().push(result);
        }
        listing(&results, sources)
    }

    /// Where each segment and each label went.
    pub fn to_map(&self) -> Vec<u8> {
        let mut text =
            String::from("Start  End    Length  Segment               Class         Group\n");
        for segment in &self.segments {
            let (start, end) = (segment.start, segment.end);
            let (name, class, group) = (&segment.name, &segment.class, &segment.group);
            let row = format!(
                "{start:05X}  {end:05X}  {:05X}   {name:20}  {class:12}  {group}",
                end - start
            );
            _ = writeln!(text, "{}", row.trim_end());
        }
        text += "\nAddress    Label\n";
        let mut labels: Vec<_> =
            self.symbols.iter().filter_map(|symbol| Some((symbol.address?, symbol))).collect();
        labels.sort_by_key(|(address, _)| *address);
        for (address, label) in labels {
            let frame = address.wrapping_sub(label.value) / 16;
            _ = writeln!(text, "{frame:04X}:{:04X}  {}", label.value, label.name);
        }
        _ = writeln!(text, "\nEntry  {:04X}:{:04X}", self.entry.segment, self.entry.offset);
        if let Some(stack) = self.stack() {
            _ = writeln!(text, "Stack  {:04X}:{:04X}", stack.segment, stack.offset);
        }
        text.into()
    }
}

impl Module {
    /// Offsets count from the module's own part of each segment, and nothing is linked.
    pub fn to_listing(&self, sources: &Sources) -> Vec<u8> {
        let mut results = Results::new();
        for segment in &self.segments {
            for line in &segment.lines {
                let bytes = &segment.bytes[line.offset as usize..][..line.length as usize];
                results.entry(line.location).or_default().push((None, line.offset, bytes));
            }
        }
        listing(&results, sources)
    }
}

/// The source keeps its own bytes, whatever their encoding.
fn listing(results: &Results, sources: &Sources) -> Vec<u8> {
    let mut output = Vec::new();
    for file in sources.files() {
        output.extend(format!("{}\n\n", file.path.display()).bytes());
        for (line, (_, text)) in (1..).zip(file.lines()) {
            let own = results.get(&Location { file: file.id, line }).into_iter().flatten();
            let mut rows = own.flat_map(|&(frame, offset, bytes)| rows(frame, offset, bytes));
            output.extend(format!("{line:5}  {:35}", rows.next().unwrap_or_default()).bytes());
            output.extend(text);
            output.truncate(output.trim_ascii_end().len());
            let mut more: Vec<String> = rows.take(ROWS_FOR_A_LINE).collect();
            more.get_mut(ROWS_FOR_A_LINE - 1).into_iter().for_each(|last| *last = "...".into());
            more.iter().for_each(|row| output.extend(format!("\n       {row}").bytes()));
            output.push(b'\n');
        }
        output.push(b'\n');
    }
    output
}

fn rows(frame: Option<u32>, offset: u32, bytes: &[u8]) -> impl Iterator<Item = String> {
    (offset..).step_by(BYTES_IN_A_ROW).zip(bytes.chunks(BYTES_IN_A_ROW)).map(
        move |(offset, row)| {
            let frame = frame.map_or(String::new(), |frame| format!("{frame:04X}:"));
            let digits: Vec<String> = row.iter().map(|byte| format!("{byte:02X}")).collect();
            format!("{frame}{offset:04X}  {}", digits.join(" "))
        },
    )
}
