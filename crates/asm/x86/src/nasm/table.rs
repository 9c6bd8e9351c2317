//! The preprocessor's names, to which letter case may or may not matter.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::syntax::Token;

/// By name in lower case. Several things may share one, and the latest that suits is used.
pub struct Table<T>(FxHashMap<Box<str>, Vec<Entry<T>>>);

struct Entry<T> {
    /// The id of the name, unless letter case does not matter to it.
    id: Option<u32>,
    item: Rc<T>,
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        Table(FxHashMap::default())
    }
}

impl<T> Table<T> {
    pub fn get(&self, name: &Token) -> impl Iterator<Item = &Rc<T>> {
        let entries = self.0.get(&name.lower).into_iter().flatten().rev();
        entries.filter(|entry| entry.id.is_none_or(|id| id == name.id)).map(|entry| &entry.item)
    }

    pub fn has(&self, name: &Token) -> bool {
        self.get(name).next().is_some()
    }

    /// A directive such as `%idefine`, with an `i`, ignores letter case.
    pub fn insert(&mut self, directive: &Token, name: &Token, item: T) {
        let id = (!directive.lower.starts_with("%i")).then_some(name.id);
        self.0.entry(name.lower.clone()).or_default().push(Entry { id, item: Rc::new(item) });
    }

    pub fn remove(&mut self, name: &Token, is_meant: impl Fn(&T) -> bool) {
        if let Some(entries) = self.0.get_mut(&name.lower) {
            entries
                .retain(|entry| entry.id.is_some_and(|id| id != name.id) || !is_meant(&entry.item));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|name| &**name)
    }
}
