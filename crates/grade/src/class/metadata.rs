//! Gradescope's `submission_metadata.yml`, the only place where it says who handed in what.

use std::collections::BTreeMap;

use yaml_rust2::parser::{Event, Parser};

pub(super) const FILE_NAME: &str = "submission_metadata.yml";

#[derive(Default)]
pub(super) struct Submission {
    pub submitters: Vec<Submitter>,
    pub created_at: String,
}

#[derive(Default)]
pub(super) struct Submitter {
    pub name: String,
    pub sid: String,
    pub email: String,
}

/// One level of nesting.
enum Level {
    List,
    /// With the key whose value is being read.
    Map(Option<String>),
}

/// By the name of its folder. The file also holds every earlier result, so no tree is built.
pub(super) fn read(text: &str) -> Result<BTreeMap<String, Submission>, String> {
    let mut parser = Parser::new_from_str(text.trim_start_matches('\u{feff}'));
    let (mut all, mut levels) = (BTreeMap::<String, Submission>::new(), Vec::new());
    let mut anchored: BTreeMap<usize, String> = BTreeMap::new();
    loop {
        let value = match parser.next_token().map_err(|error| error.to_string())?.0 {
            Event::StreamEnd => return Ok(all),
            Event::SequenceStart(..) => {
                levels.push(Level::List);
                continue;
            }
            Event::MappingStart(..) => {
                if let [Level::Map(Some(folder)), Level::Map(Some(key)), Level::List] = &levels[..]
                    && key == "submitters"
                {
                    all.entry(folder.clone()).or_default().submitters.push(Submitter::default());
                }
                levels.push(Level::Map(None));
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => levels.pop().map(|_| String::new()),
            Event::Scalar(text, _, anchor, _) => {
                anchored.extend((anchor != 0).then(|| (anchor, text.clone())));
                Some(text)
            }
            Event::Alias(anchor) => Some(anchored.get(&anchor).cloned().unwrap_or_default()),
            _ => None,
        };
        let (Some(value), Some((Level::Map(key), outer))) = (value, levels.split_last_mut()) else {
            continue;
        };
        match key.take() {
            None => *key = Some(value.trim_start_matches(':').to_owned()),
            Some(key) => _ = field(&mut all, outer, &key).map(|field| *field = value),
        }
    }
}

fn field<'a>(
    all: &'a mut BTreeMap<String, Submission>,
    outer: &[Level],
    key: &str,
) -> Option<&'a mut String> {
    let [Level::Map(Some(folder)), within @ ..] = outer else { return None };
    let submission = all.entry(folder.clone()).or_default();
    match (within, key) {
        ([], "created_at") => Some(&mut submission.created_at),
        ([Level::Map(Some(list)), Level::List], _) if list == "submitters" => {
            let Submitter { name, sid, email } = submission.submitters.last_mut()?;
            [("name", name), ("sid", sid), ("email", email)]
                .into_iter()
                .find_map(|(own, field)| (own == key).then_some(field))
        }
        _ => None,
    }
}
