//! Services that run a grader on each hand-in: what they read back, and what they are given.

mod bundle;
mod results;

pub use bundle::Packed;
pub use results::{AUTOLAB_PROBLEM, autolab, gradescope, junit, prairielearn};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    Gradescope,
    PrairieLearn,
    Autolab,
}
