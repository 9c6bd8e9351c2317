//! `asmlab grade`.

mod earlier_results;
mod marking;
mod results_folder;
mod source;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asmlab_grade::class::{
    Download, Entered, Filled, Grade, Gradebook, Layout, Overview, Scheme, Status, Timestamp,
    class_page, grades_csv,
};
use asmlab_grade::{Assignment, Gather};
use asmlab_session::{Mistake, Outcome, counted};
use clap::Args;

use self::results_folder::{GRADES, INDEX, ResultsFolder};
use self::source::Source;
use crate::handout::read_manifest;
use crate::host::{HostFiles, read_at_most, require};
use crate::options::EngineOptions;
use crate::{REQUEST_AT_FAULT, messages, signals};

const MOST_STUDENTS: usize = 50_000;
const MOST_TABLE_BYTES: u64 = 64 << 20;
const MOST_TABLE_LINES: usize = 200_000;
const MOST_TABLE_CELLS: usize = 4_000_000;
/// The report has the rest.
const MOST_NAMES_SAID: usize = 20;

#[derive(Args)]
pub struct Options {
    /// A folder with an asmlab.toml and a solution
    assignment: PathBuf,
    /// A course site's download, zipped or not, or a folder with a folder or file for each student
    class: PathBuf,
    /// The folder for the results. Name it again to regrade, keeping the marks entered there
    #[arg(short, long = "output", value_name = "DIR")]
    output: PathBuf,
    /// The course's own export. A copy with one column filled is written in DIR
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column to fill [default: its only assignment, or the one with this title]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// What that column is out of [default: what the gradebook says]
    #[arg(long, value_name = "N", requires = "gradebook", value_parser = positive)]
    out_of: Option<f64>,
    /// The deadline, as in "2027-01-31 23:59", where the download gives times and not lateness
    #[arg(long, value_name = "TIME")]
    due: Option<Timestamp>,
    /// canvas, moodle, blackboard, gradescope, autolab or plain [default: told from the names]
    #[arg(long, value_name = "NAME")]
    layout: Option<Layout>,
    /// How many hand-ins to mark at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    jobs: Option<u8>,
    #[command(flatten)]
    engine: EngineOptions,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("it must be a number above 0")
}

pub fn main(options: &Options) -> Result<ExitCode, Mistake> {
    let inputs = [&options.assignment, &options.class].into_iter().chain(&options.gradebook);
    let inputs: Vec<&Path> = inputs.map(PathBuf::as_path).collect();
    inputs.iter().copied().try_for_each(require)?;
    let manifest = read_manifest(&options.assignment)?;
    let assignment = Assignment::load(manifest, &HostFiles, options.engine.back_end())?;
    let assignment = assignment.gathering(Gather::ALL);
    assignment.check_solution()?;
    let (title, outline) = (title_of(&assignment), assignment.outline());
    let gradebook = options.gradebook.as_deref().map(|path| {
        Gradebook::read(path, &read_table(path)?, options.column.as_deref(), &title, options.out_of)
    });
    let gradebook = gradebook.transpose()?;
    let (source, mut download) = read_class(options, &assignment)?;
    gradebook.iter().for_each(|gradebook| gradebook.add_details(&mut download));

    // Only the marking can be stopped. The rest takes a moment, and must not be left half done.
    signals::catch();
    let folder = ResultsFolder::open(&options.output, &inputs)?;
    let entered = folder.read_entered(&outline.manual, &download.students)?;
    let scheme = Scheme::new(&title, &outline.manual, &entered.entries);
    let class = marking::Class { assignment: &assignment, scheme: &scheme, source: &source };
    let mark = || class.mark(&download.students, &entered.entries, &folder, options.jobs);
    let grades = signals::watched(mark, || {
        folder.discard();
        messages::say("\nnote: stopped, and any earlier results are as they were");
    })?;

    let mut notes = [download.notes.clone(), entered.notes.clone()].concat();
    notes.extend(scheme.notes());
    let filled = gradebook.as_ref().map(|gradebook| gradebook.fill(&grades, download.layout));
    let overview = Overview {
        scheme: &scheme,
        grades: &grades,
        outline: &outline,
        notes: &notes,
        filled: filled.as_ref(),
    };
    folder.write(INDEX, class_page(&overview))?;
    folder.write(GRADES, grades_csv(&grades, &outline))?;
    let copy = options.gradebook.as_deref().map(results_folder::gradebook_name);
    if let Some((name, filled)) = copy.zip(filled.as_ref()) {
        folder.write(name, &filled.bytes)?;
    }
    let warnings = folder.finish()?;

    say_overview(&overview, download.layout, &options.output);
    if let (Some(name), Some(gradebook), Some(filled)) = (copy, &gradebook, &filled) {
        say_filled(gradebook, filled, &options.output.join(name));
    }
    notes.iter().chain(&warnings).for_each(|note| messages::say(&format!("warning: {note}")));
    let broken = outline.tests.iter().filter(|test| test.outcome == Outcome::TestError);
    broken.clone().for_each(|test| messages::say(&format!("error: {}", test.message)));
    Ok(if broken.count() > 0 { ExitCode::from(REQUEST_AT_FAULT) } else { ExitCode::SUCCESS })
}

fn title_of(assignment: &Assignment) -> String {
    let folder = Path::new(".").join(&assignment.manifest().folder);
    let folder = folder.canonicalize().unwrap_or(folder);
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    assignment.title().unwrap_or(&name).to_owned()
}

fn read_table(path: &Path) -> Result<Vec<u8>, Mistake> {
    let bytes =
        read_at_most(path, MOST_TABLE_BYTES).map_err(|error| Mistake::unreadable(path, &error))?;
    let count = |marks: &[u8]| bytes.iter().filter(|byte| marks.contains(byte)).count();
    if count(b"\n").max(count(b"\r")) > MOST_TABLE_LINES || count(b",;\t") > MOST_TABLE_CELLS {
        return Err(Mistake::new(format!(
            "{} is too large: a table may have at most {MOST_TABLE_LINES} lines and {MOST_TABLE_CELLS} cells",
            path.display()
        )));
    }
    Ok(bytes)
}

fn read_class(options: &Options, assignment: &Assignment) -> Result<(Source, Download), Mistake> {
    let others = [&options.assignment, &options.output].into_iter().chain(&options.gradebook);
    let (source, mut listed) = Source::open(&options.class, others)?;
    let notes = earlier_results::set_aside(&options.class, &mut listed, assignment.manifest());
    let read = |file: &_| source.read(file);
    let mut download = Download::sort(&listed, &read, assignment.manifest(), options.layout)?;
    download.notes.extend(notes);
    if download.students.is_empty() {
        return Err(Mistake::new(format!("there are no hand-ins in {}", options.class.display())));
    }
    if download.students.len() > MOST_STUDENTS {
        let class = options.class.display();
        return Err(Mistake::new(format!("{class} holds more than {MOST_STUDENTS} hand-ins")));
    }
    source.check_expansion(&download.students)?;
    options.due.map(|due| download.set_due(due)).transpose()?;
    Ok((source, download))
}

fn say_overview(overview: &Overview, layout: Layout, folder: &Path) {
    let hand_ins = counted(overview.grades.len(), "hand-in");
    let from =
        if layout == Layout::Plain { String::new() } else { format!(" from {}", layout.name()) };
    let mean = overview.mean().map(|mean| format!(" The mean is {mean:.0}%.")).unwrap_or_default();
    messages::say(&format!("Marked {hand_ins}{from}.{mean}"));
    messages::say(&format!(
        "Open {} to see the results. Your own marks and comments go in {}.",
        folder.join(INDEX).display(),
        folder.join(Entered::FILE_NAME).display()
    ));
    let say_those = |heading, is_one: &dyn Fn(&Grade) -> bool| {
        let those = overview.grades.iter().filter(|grade| is_one(grade));
        say_list(heading, &Vec::from_iter(those.map(|grade| grade.student.to_string())));
    };
    // A person may want to look at these before giving a zero.
    for (heading, outcome) in
        [("Did not build", Outcome::BuildError), ("Nothing to mark was found", Outcome::Missing)]
    {
        say_those(heading, &|grade| {
            !grade.tests.is_empty() && grade.tests.iter().all(|&(own, _)| own == outcome)
        });
    }
    say_those("Not marked in full, because of a test-error", &|grade| {
        grade.status == Status::TestError
    });
}

fn say_filled(gradebook: &Gradebook, filled: &Filled, path: &Path) {
    messages::say(&format!(
        "Filled {} of the cells of \"{}\", out of {}, in {}.",
        filled.count,
        gradebook.title(),
        gradebook.maximum(),
        path.display()
    ));
    filled.lists().into_iter().for_each(|(heading, items)| say_list(heading, items));
}

fn say_list(heading: &str, items: &[String]) {
    if items.is_empty() {
        return;
    }
    messages::say(&format!("{heading}:"));
    items.iter().take(MOST_NAMES_SAID).for_each(|item| messages::say(&format!("  {item}")));
    if items.len() > MOST_NAMES_SAID {
        messages::say(&format!("  and {} more, in the report", items.len() - MOST_NAMES_SAID));
    }
}
