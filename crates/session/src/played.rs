//! What a person played, as a test that plays it again.

use std::fmt::Write;

use crate::{Action, Logged, Session};

impl Session {
    /// Starlark for `tests.star`. Inputs come at the same machine times, so it suits any program
    /// that keeps the same time. Edits to registers and memory are left out.
    pub fn as_test(&self, name: &str) -> String {
        let (mut lines, mut now) = (String::new(), 0);
        let mut wait_until = |micros: u64, lines: &mut String| {
            let millis = (micros / 1000).saturating_sub(now);
            now += millis;
            if millis > 0 {
                _ = writeln!(lines, "    m.run(ms = {millis})");
            }
        };
        for Logged { micros, action, .. } in &self.log()[..self.history.cursor] {
            let flag = |is_set: &bool| if *is_set { "True" } else { "False" };
            let call = match action {
                Action::Text(text) => format!("type({})", quoted(&String::from_utf8_lossy(text))),
                Action::Press(key) => format!("press({})", quoted(key)),
                Action::Down(key) => format!("down({})", quoted(key)),
                Action::Up(key) => format!("up({})", quoted(key)),
                Action::Mouse { x, y, left, right } => {
                    format!("mouse({x}, {y}, left = {}, right = {})", flag(left), flag(right))
                }
                _ => continue,
            };
            wait_until(*micros, &mut lines);
            _ = writeln!(lines, "    m.{call}");
        }
        if self.ending.is_some() {
            lines += "    m.run()\n";
        } else {
            wait_until(self.micros() + 1000, &mut lines);
        }
        let seen = if self.has_drawn() { "screen" } else { "output" };
        let (name, seed) = (quoted(name), self.setup.seed);
        format!(
            "def played(m):\n{lines}    expect_same(m.{seen}())\n\n\
             test({name}, script = played, seed = {seed})\n"
        )
    }
}

/// A JSON string is a Starlark one too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
