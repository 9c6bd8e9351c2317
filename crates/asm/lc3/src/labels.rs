//! One file's labels. Case does not matter, except between labels that differ by nothing else:
//! programs written for complx have both `A` and `a`.

use asmlab_asm_core::{Case, Definition, Diagnostic, Span, SymbolTable};
use asmlab_machine::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    At(u32, Location),
    /// `.EXTERNAL` says that another file has it.
    Elsewhere,
    /// An error, already reported, has left its address unknown.
    Unknown,
}

pub struct Labels {
    as_written: SymbolTable<Place>,
    /// The first spelling of each name, and whether there are others.
    in_any_case: SymbolTable<bool>,
}

impl Labels {
    pub fn new() -> Labels {
        let (as_written, in_any_case) = (Case::Matters, Case::Ignored);
        Labels {
            as_written: SymbolTable::new(as_written),
            in_any_case: SymbolTable::new(in_any_case),
        }
    }

    /// The label is defined all the same if the problem is only a warning.
    pub fn define(&mut self, name: &str, span: Span, place: Place) -> Result<(), Diagnostic> {
        self.as_written.define(name, span, place)?;
        let Some(first) = self.in_any_case.get_mut(name) else {
            return self.in_any_case.define(name, span, false);
        };
        first.value = true;
        let message = format!("`{name}` and `{}` differ only in case", first.name);
        Err(Diagnostic::warning(span, message)
            .note(first.span, "the other one")
            .help("most LC-3 assemblers take them for one label; give one of them another name"))
    }

    pub fn get(&self, name: &str) -> Option<&Definition<Place>> {
        self.as_written.get(name).or_else(|| {
            let only = self.in_any_case.get(name).filter(|first| !first.value)?;
            self.as_written.get(&only.name)
        })
    }

    /// Looks up a name that is used at `span`.
    pub fn require(&self, name: &str, span: Span) -> Result<Place, Diagnostic> {
        match self.get(name) {
            Some(label) => Ok(label.value),
            None => self.as_written.require(name, span).copied(),
        }
    }

    /// In the order defined.
    pub fn iter(&self) -> impl Iterator<Item = &Definition<Place>> {
        self.as_written.iter()
    }
}
