//! One test: what it gives the program, and how the run is judged.

use asmlab_session::{Ending, Outcome};
use regex::Regex;

use crate::Points;
use crate::difference::{difference, excerpt, quoted, tidy};
use crate::marks::Failure;
use crate::trial::Trial;

#[derive(Debug)]
pub(crate) struct Test {
    pub name: String,
    /// The file and line of the call that made it.
    pub origin: String,
    pub hidden: bool,
    pub points: Points,
    /// Earlier tests that must pass first, by position.
    pub needs: Vec<usize>,
    pub stdin: String,
    pub args: Vec<String>,
    pub max_steps: Option<u64>,
    pub stdout: Option<String>,
    pub matches: Option<Regex>,
}

impl Test {
    /// Judges a run. The solution's own is judged against itself.
    pub fn judge(&self, run: &Trial, solution: &Trial) -> Result<(), Failure> {
        let both_wait = run.ending == Ending::Starved && solution.ending == Ending::Starved;
        let (outcome, trouble) = match run.problem.as_ref().filter(|_| !both_wait) {
            Some(problem) => (run.ending.outcome(), format!("{problem}\n{}", excerpt(&run.output))),
            None => match self.output_trouble(&run.output, &solution.output) {
                Some(trouble) => (Outcome::Wrong, trouble),
                None => return Ok(()),
            },
        };
        Err(Failure { outcome, message: self.what_was_given() + &trouble })
    }

    fn output_trouble(&self, output: &str, solution_output: &str) -> Option<String> {
        if let Some(pattern) = &self.matches
            && !pattern.is_match(&tidy(output))
            && !pattern.is_match(&output.replace('\r', ""))
        {
            let excerpt = excerpt(output);
            return Some(format!(
                "Nothing in the output matches the pattern `{pattern}`.\n{excerpt}"
            ));
        }
        let by_default = self.matches.is_none().then_some(solution_output);
        difference(self.stdout.as_deref().or(by_default)?, output)
    }

    fn what_was_given(&self) -> String {
        let mut given = String::new();
        if !self.args.is_empty() {
            let args: Vec<String> = self.args.iter().map(|arg| quoted(arg)).collect();
            given += &format!("Arguments: {}\n", args.join(" "));
        }
        if !self.stdin.is_empty() {
            given += &format!("Input: {}\n", quoted(&self.stdin));
        }
        given
    }
}
