//! Mistakes on the command line and in `asmlab.toml`.

use crate::support::Folder;

#[test]
fn a_mistyped_command_gets_a_suggestion_and_no_window() {
    let folder = Folder::with(&[("a.asm", "")]);
    folder.asmlab("biuld a.asm").expect(2, &["did you mean `asmlab build`?"]);
}
