//! Lines from a person, with editing and history, or else from a pipe.

use std::io::{self, BufRead, IsTerminal};

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

pub struct Prompt(Option<DefaultEditor>);

impl Prompt {
    pub fn new() -> Prompt {
        Prompt(io::stdin().is_terminal().then(DefaultEditor::new).and_then(Result::ok))
    }

    pub fn is_watched(&self) -> bool {
        self.0.is_some()
    }

    /// `None` at the end of the input. Ctrl-C only clears the line.
    pub fn read(&mut self, prompt: &str) -> Option<String> {
        let Some(editor) = &mut self.0 else {
            let line = io::stdin().lock().split(b'\n').next()?.ok()?;
            let line = String::from_utf8_lossy(&line);
            return Some(line.trim_start_matches('\u{feff}').trim_end_matches('\r').to_owned());
        };
        loop {
            match editor.readline(prompt) {
                Ok(line) => {
                    _ = editor.add_history_entry(&line);
                    return Some(line);
                }
                Err(ReadlineError::Interrupted) => {}
                Err(_) => return None,
            }
        }
    }

    /// A line for the program. `None` if the person would rather not, or there is no person.
    pub fn read_input(&mut self) -> Option<String> {
        self.0.as_mut()?.readline("input> ").ok()
    }
}
