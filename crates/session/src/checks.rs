//! The run-time checks, and what they have found.

use asmlab_asm_core::{Diagnostic, Severity};
use asmlab_machine::{Location, Remark};

use crate::Session;

/// A likely mistake that a run has shown. The run goes on all the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub check: &'static str,
    /// Seeking to this step stands the machine just before the instruction at fault.
    pub step: u64,
    pub location: Option<Location>,
    /// To be rendered with the program's sources.
    pub diagnostic: Diagnostic,
}

impl Session {
    /// Nothing runs compiled while the checks are on.
    pub fn set_checking(&mut self, is_on: bool) {
        self.is_checking = is_on;
    }

    pub fn is_checking(&self) -> bool {
        self.is_checking
    }

    /// Those of the whole run so far, in the order found. Going back loses none.
    pub fn findings(&self) -> Vec<Finding> {
        self.machine.remarks.iter().map(|remark| self.finding(remark)).collect()
    }

    fn finding(&self, remark: &Remark) -> Finding {
        let mut lines = remark.text.lines();
        let location = self.location_of(remark.pc);
        let mut found = self.diagnostic_at(location, lines.next().unwrap_or_default());
        if location.is_none() {
            found = found.help(format!("it is at {}", (self.description().format_pc)(remark.pc)));
        }
        let diagnostic = lines.fold(found, Diagnostic::help).with_severity(Severity::Warning);
        Finding { check: remark.check, step: 0, location, diagnostic }
    }
}
