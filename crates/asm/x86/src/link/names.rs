//! Which module's symbol each external name means.

use asmlab_asm_core::{Diagnostic, Diagnostics, Span, closest};
use rustc_hash::FxHashMap;

use super::layout::Piece;
use super::{error, with_note};
use crate::module::{Module, Symbol, Visibility};

pub struct Exports<'a> {
    modules: &'a [Module],
    /// By name in upper case: each symbol that has it, the most eager first.
    offers: FxHashMap<String, Vec<Piece>>,
}

impl<'a> Exports<'a> {
    pub fn of(modules: &'a [Module], diagnostics: &mut Diagnostics) -> Exports<'a> {
        let mut exports = Exports { modules, offers: FxHashMap::default() };
        let symbol_at = |&(module, index): &Piece| &modules[module].symbols[index];
        let is_needed = modules.len() > 1 || modules.iter().any(|own| !own.externals.is_empty());
        for (module, own) in modules.iter().enumerate().filter(|_| is_needed) {
            for (index, symbol) in own.symbols.iter().enumerate() {
                let offers = exports.offers.entry(symbol.name.to_ascii_uppercase()).or_default();
                let clashes = |other: &&Piece| {
                    let is_same_name = symbol_at(other).name == symbol.name
                        || !(own.is_case_sensitive && modules[other.0].is_case_sensitive);
                    let both = [symbol.visibility, symbol_at(other).visibility];
                    other.0 != module && both == [Visibility::Public; 2] && is_same_name
                };
                if let Some(&first) = offers.iter().find(clashes) {
                    diagnostics.push(defined_twice(modules, first, (module, index)));
                }
                let place = offers
                    .partition_point(|other| symbol_at(other).visibility <= symbol.visibility);
                offers.insert(place, (module, index));
            }
        }
        exports
    }

    /// The module and the index of the symbol that one of a module's externals means.
    pub fn resolve(
        &self,
        module: usize,
        external: u16,
        span: Option<Span>,
    ) -> Result<Piece, Diagnostic> {
        let user = &self.modules[module];
        let external = &user.externals[usize::from(external)];
        if let Some(symbol) = external.bound_to {
            return Ok(symbol);
        }
        let name = &external.name;
        let offers = self.offers_of(name, user);
        let own = offers.iter().find(|offer| offer.0 == module && external.is_local);
        let Some(&first) = own.or(offers.first()) else {
            return Err(self.undefined(name, user, span));
        };
        let symbol = self.symbol(first);
        let is_rival = |other: &&Piece| {
            self.symbol(**other).visibility == symbol.visibility
                && (self.symbol(**other).name == *name) == (symbol.name == *name)
        };
        match offers.get(1).filter(is_rival) {
            _ if own.is_some() => Ok(first),
            _ if symbol.visibility == Visibility::Private => {
                let error = error(span, format!("`{name}` is not public"));
                Err(with_note(error, span_of(symbol), "defined here").help(format!(
                    "write `public {name}` in {}, or in NASM `global {name}`",
                    self.modules[first.0].name
                )))
            }
            Some(&second) if symbol.visibility != Visibility::Fallback => {
                Err(defined_twice(self.modules, first, second))
            }
            _ => Ok(first),
        }
    }

    /// C puts `_` before each name, and MASM does so in a C program without being told.
    fn offers_of(&self, name: &str, user: &Module) -> Vec<Piece> {
        let other_spelling = match name.strip_prefix('_') {
            _ if user.has_c_names => format!("_{name}"),
            Some(plain) => plain.to_owned(),
            None => String::new(),
        };
        let offers = |name: &str| self.offers.get(&name.to_ascii_uppercase()).into_iter().flatten();
        let is_c = |offer: &&Piece| self.modules[offer.0].has_c_names != user.has_c_names;
        let mut all: Vec<Piece> =
            offers(name).chain(offers(&other_spelling).filter(is_c)).copied().collect();
        all.sort_by_key(|&offer| (self.symbol(offer).visibility, self.symbol(offer).name != name));
        all
    }

    fn undefined(&self, name: &str, user: &Module, span: Option<Span>) -> Diagnostic {
        let names = self.offers.values().map(|offers| self.symbol(offers[0]).name.as_str());
        let message = match span {
            Some(_) => format!("`{name}` is declared external, but no file defines it"),
            None => format!("{} uses `{name}`, but no file defines it", user.name),
        };
        error(span, message)
            .suggest(closest(name, names))
            .help("name the file that defines it along with this one")
    }

    fn symbol(&self, (module, index): Piece) -> &'a Symbol {
        &self.modules[module].symbols[index]
    }
}

fn span_of(symbol: &Symbol) -> Option<Span> {
    symbol.defined_at.map(|(span, _)| span)
}

fn defined_twice(modules: &[Module], first: Piece, second: Piece) -> Diagnostic {
    let [earlier, later] = [first, second].map(|(module, index)| &modules[module].symbols[index]);
    let (name, files) = (&later.name, [first, second].map(|(module, _)| &modules[module].name));
    let message = format!("`{name}` is defined in two files: {} and {}", files[0], files[1]);
    let error = error(span_of(later).or(span_of(earlier)), message);
    with_note(error, span_of(later).and(span_of(earlier)), "first defined here")
        .help("give one of them another name, or do not make it public")
}
