//! Opening a `.replay` file.

use std::path::Path;

use asmlab_session::{BackEnd, Mistake, Replay, Session};

use crate::host::read_at_most;
use crate::messages;

/// The session stands at the start. The second part is the replay's note.
pub fn open(path: &Path, back_end: BackEnd) -> Result<(Session, String), Mistake> {
    let bytes =
        read_at_most(path, Replay::MOST_BYTES).map_err(|why| Mistake::unreadable(path, &why))?;
    let replay = Replay::from_bytes(&bytes)
        .map_err(|why| Mistake::new(format!("{} {why}", path.display())))?;
    let build = replay.build();
    if build.has_errors() {
        messages::show_all(&build.diagnostics, &build.sources);
    }
    Ok((replay.open(&build, back_end).map_err(Mistake::new)?, replay.note))
}
