//! `asmlab mars`: the command line of `java -jar Mars.jar`.

use std::process::ExitCode;

pub fn main(args: &[String]) -> ExitCode {
    crate::messages::say(&format!("error: cannot act on `{}`", args.join(" ")));
    ExitCode::from(crate::REQUEST_AT_FAULT)
}
