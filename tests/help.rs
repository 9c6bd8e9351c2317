//! `--help` and `completions`.

use crate::support::{Folder, assert_holds};

/// The lines under a heading.
fn section<'a>(help: &'a str, heading: &str) -> impl Iterator<Item = &'a str> {
    let (_, rest) = help.split_once(heading).unwrap_or_else(|| panic!("no {heading} in {help}"));
    rest.lines().skip(1).take_while(|line| line.is_empty() || line.starts_with(' ')).map(str::trim)
}

pub fn commands() -> Vec<String> {
    let help = Folder::with(&[]).asmlab("--help").expect(0, &[]).stdout;
    let names = section(&help, "Commands:").filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(str::to_owned).collect()
}

#[cfg(unix)]
#[test]
fn every_command_has_examples_that_work() {
    for command in commands().into_iter().chain([String::new()]) {
        let folder = Folder::with(&[]);
        let help = folder.asmlab(&format!("{command} --help")).expect(0, &[]).stdout;
        let examples: Vec<&str> = section(&help, "Examples:")
            .filter(|line| line.starts_with(char::is_alphabetic))
            .collect();
        assert!(examples.iter().any(|line| line.contains(&format!("asmlab {command}"))), "{help}");
        for example in examples {
            let finished = folder.shell(example);
            let opens_window = ["asmlab", "asmlab pacman"].contains(&example);
            if opens_window {
                finished.expect(2, &["window"]);
            } else {
                let said = finished.stdout + &finished.stderr;
                assert_eq!(finished.status, 0, "{example}\n{said}");
                // As the tools that they stand for do, `mars` and `pennsim` exit with 0 regardless.
                assert!(!said.contains("Error") && !said.contains("error:"), "{example}\n{said}");
            }
        }
    }
}

#[test]
fn each_shell_can_complete_every_command() {
    let commands = commands();
    let mut words: Vec<&str> = commands.iter().map(String::as_str).collect();
    words.push("max-steps");
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::with(&[]).asmlab(&format!("completions {shell}")).expect(0, &[]);
        assert_holds(&script.stdout, &words);
    }
}

#[test]
fn an_option_without_its_command_names_the_command() {
    let folder = Folder::with(&[("a.s", "nop")]);
    for words in ["a.s --check", "--max-steps 9 a.s", "a.s --seed=1"] {
        folder.asmlab(words).expect(2, &["is an option of `asmlab run`", "put `run` first"]);
    }
    folder.asmlab("a.s --only x").expect(2, &["`--only` is an option of `asmlab test`"]);
    for words in ["a.s --nonsense", "build a.s --check"] {
        folder.asmlab(words).expect(2, &["unexpected argument"]);
    }
}

#[test]
fn the_window_takes_a_machine_settings_and_arguments_as_run_does() {
    let folder = Folder::with(&[("a.s", "li $v0, 10\nsyscall")]);
    folder.asmlab("a.s --machine spim --set delayed_branches -- one").expect(2, &["window"]);
    folder.asmlab("a.s --set bitmop=1").expect(2, &["did you mean `bitmap`"]);
    folder.asmlab("--machine spim").expect(2, &["<PATH>"]);
    folder.asmlab("--machine spim run a.s").expect(2, &["`run` must come before its options"]);
    folder.asmlab("run a.s --record a.replay").expect(0, &[]);
    for words in ["a.replay --machine spim", "a.replay -- one", "debug a.replay --set layout=x"] {
        folder.asmlab(words).expect(2, &["a replay keeps the machine"]);
    }
}
