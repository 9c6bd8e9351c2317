//! A whole class: who handed in what, the marks that people add, gradebooks and the report.

mod download;
mod entered;
mod gradebook;
mod layouts;
mod metadata;
mod report;
mod results;
mod roster;
mod table;
mod timestamp;

pub use download::{Download, Student};
pub use entered::{Entered, Entry};
pub use gradebook::{Filled, Gradebook};
pub use layouts::Layout;
pub use report::{Overview, class_page, staff_page, student_page};
pub use results::{Grade, Scheme, Status, grades_csv};
pub use timestamp::Timestamp;
