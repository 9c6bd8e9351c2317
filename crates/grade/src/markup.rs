//! HTML and XML. It all comes from templates, which escape whatever is put into them.

use std::sync::LazyLock;

use asmlab_session::encode_png;
use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::{Environment, Value};

use crate::TestMark;

const TEMPLATES: [(&str, &str); 7] = [
    ("page.html", include_str!("../templates/page.html")),
    ("page.css", include_str!("../templates/page.css")),
    ("class.html", include_str!("../templates/class.html")),
    ("class.js", include_str!("../templates/class.js")),
    ("student.html", include_str!("../templates/student.html")),
    ("gradescope.html", include_str!("../templates/gradescope.html")),
    ("junit.xml", include_str!("../templates/junit.xml")),
];

static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    for (name, text) in TEMPLATES {
        environment.add_template(name, text).expect("the templates are valid");
    }
    environment
});

pub(crate) fn render(name: &str, context: Value) -> String {
    let text = ENVIRONMENT.get_template(name).and_then(|template| template.render(context));
    let text = text.expect("the templates are valid");
    // XML has no way to write these, even escaped.
    let is_barred = |letter: char| {
        letter < ' ' && !matches!(letter, '\n' | '\t' | '\r')
            || matches!(letter, '\u{fffe}' | '\u{ffff}')
    };
    if text.contains(is_barred) { text.replace(is_barred, "\u{fffd}") } else { text }
}

pub(crate) fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

/// Each with its label.
pub(crate) fn picture_urls(test: &TestMark) -> Vec<(&'static str, String)> {
    let pictures = test.evidence.pictures.iter().flat_map(|pictures| pictures.labelled());
    pictures.map(|(label, picture)| (label, data_url("image/png", &encode_png(&picture)))).collect()
}
