//! Runs one program through one test after another.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use asmlab_session::{
    BackEnd, MemoryFiles, Outcome, Program, Session, Setup, fixed_setup, folder_of,
};

use crate::marks::Failure;
use crate::script::Lent;
use crate::test::Test;
use crate::trial::{Oracle, Rules, Trial};

/// A program, and the machine that last ran it.
pub(crate) struct Bench {
    program: Program,
    setup: Setup,
    back_end: BackEnd,
    booted: Option<Session>,
}

impl Bench {
    /// The program can open `files`, and nothing else.
    pub fn new(program: Program, files: MemoryFiles, back_end: BackEnd) -> Bench {
        let setup = Setup { folder: Some(folder_of(files)), ..fixed_setup(0) };
        Bench { program, setup, back_end, booted: None }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Begins a test on a fresh machine. Resetting is cheaper than booting, and keeps compiled code.
    pub fn with_trial<T>(
        &mut self,
        test: &Test,
        rules: &Arc<Rules>,
        oracle: Oracle,
        act: impl FnOnce(&mut Lent<Trial>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let is_alike = (&self.setup.arguments, self.setup.seed) == (&test.args, test.seed);
        (self.setup.arguments, self.setup.seed) = (test.args.clone(), test.seed);
        guarded(|| {
            let session = match self.booted.take().filter(|_| is_alike) {
                Some(mut session) => {
                    session.reset();
                    session
                }
                None => Session::new(&self.program, &self.setup, self.back_end)
                    .map_err(|message| Failure { outcome: Outcome::BuildError, message })?,
            };
            let mut trial = Lent::new(test.begin(session, rules.clone(), oracle));
            let result = act(&mut trial);
            self.booted = Some(trial.into_inner().session);
            result
        })
    }
}

/// A bug in asmlab must not stop a class from being marked, or cost a student marks.
pub(crate) fn guarded<T>(act: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(act)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let reason = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(Failure::test_error(format!("asmlab itself failed, which is a bug in it: {reason}")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_test_error() {
        let failure = guarded::<()>(|| panic!("index {} is out of range", 7)).unwrap_err();
        assert_eq!(failure.outcome, Outcome::TestError);
        assert!(failure.message.ends_with("index 7 is out of range"));
    }
}
