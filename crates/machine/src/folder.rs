use std::fmt::Debug;
use std::sync::Arc;

/// The files that a program starts with. Asked the same thing twice it gives the same answer, so
/// that a run can be repeated.
///
/// A path is names joined by `/`, spelt as [`Folder::list`] gave them. The empty path is the top.
pub trait Folder: Debug + Send + Sync {
    fn list(&self, folder: &str) -> Vec<Entry>;

    fn read(&self, path: &str) -> Option<Arc<Vec<u8>>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    /// In bytes. `None` for a folder.
    pub size: Option<u64>,
}
