//! What the user has chosen, in place of what a program and its manifest say.

use crate::{Mistake, Project, Settings};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    pub machine: Option<String>,
    pub steps_per_second: Option<u64>,
    /// The names and values of the other settings, all of them valid.
    settings: Vec<(String, String)>,
}

impl Choices {
    /// Each setting is `NAME=VALUE`, or a name alone for one that is to be true.
    pub fn new(machine: Option<String>, settings: &[String]) -> Result<Choices, Mistake> {
        let mut choices = Choices { machine, ..Choices::default() };
        for setting in settings {
            let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
            let mut alone = Settings::default();
            alone.set(name, value).map_err(Mistake::new)?;
            match alone.steps_per_second {
                Some(rate) => choices.steps_per_second = Some(rate),
                None => choices.settings.push((name.to_owned(), value.to_owned())),
            }
        }
        Ok(choices)
    }
}

impl Project {
    pub fn with(mut self, choices: &Choices) -> Project {
        self.machine = choices.machine.clone().or(self.machine);
        let rate = &mut self.settings.steps_per_second;
        *rate = choices.steps_per_second.or(*rate);
        for (name, value) in &choices.settings {
            self.settings.set(name, value).expect("it was tried when it was chosen");
        }
        self
    }
}
