//! Which module's symbol each external name means.

use asmlab_asm_core::{Diagnostic, Diagnostics, Span, closest};
use rustc_hash::FxHashMap;

use super::layout::Piece;
use super::{error, with_note};
use crate::module::{External, Module, Symbol, Visibility};

pub struct Exports<'a> {
    modules: &'a [Module],
    /// By name in upper case: each symbol that has it.
    offers: FxHashMap<String, Vec<Piece>>,
}

impl<'a> Exports<'a> {
    pub fn of(modules: &'a [Module], diagnostics: &mut Diagnostics) -> Exports<'a> {
        let mut exports = Exports { modules, offers: FxHashMap::default() };
        let symbol_at = |&(module, index): &Piece| &modules[module].symbols[index];
        let is_needed = modules.len() > 1 || modules.iter().any(|own| !own.externals.is_empty());
        for (module, own) in modules.iter().enumerate().filter(|_| is_needed) {
            let spellings = own.symbols.iter().enumerate().flat_map(|(index, symbol)| {
                symbol.alias.iter().chain([&symbol.name]).map(move |name| (name, index, symbol))
            });
            for (name, index, symbol) in spellings {
                let offers = exports.offers.entry(name.to_ascii_uppercase()).or_default();
                let clashes = |other: &&Piece| {
                    let (other_module, other) = (other.0, symbol_at(other));
                    let is_same_name =
                        match own.is_case_sensitive && modules[other_module].is_case_sensitive {
                            true => other.link_name() == symbol.link_name(),
                            false => other.link_name().eq_ignore_ascii_case(symbol.link_name()),
                        };
                    let both = [symbol.visibility, other.visibility];
                    other_module != module && both == [Visibility::Public; 2] && is_same_name
                };
                if let Some(&first) = offers.iter().find(clashes) {
                    diagnostics.push(defined_twice(modules, first, (module, index)));
                }
                offers.push((module, index));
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
        let offers = self.offers_of(external);
        let own = offers.iter().find(|offer| offer.0 == module && external.is_local);
        let Some(&first) = own.or(offers.first()) else {
            return Err(self.undefined(name, user, span));
        };
        let symbol = self.symbol(first);
        let is_rival =
            |other: &&Piece| rank(self.symbol(**other), external) == rank(symbol, external);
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

    /// Between two sources the plain names are enough, whatever their calling conventions.
    fn offers_of(&self, external: &External) -> Vec<Piece> {
        let names = external.alias.iter().chain([&external.name]);
        let offers = names.filter_map(|name| self.offers.get(&name.to_ascii_uppercase()));
        let mut all: Vec<Piece> = offers.flatten().copied().collect();
        all.sort_by_key(|&offer| (rank(self.symbol(offer), external), offer));
        all.dedup();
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

/// The least is the best.
fn rank(symbol: &Symbol, external: &External) -> impl Ord + use<> {
    let (own, wanted) = (symbol.link_name(), external.link_name());
    let is_hidden = symbol.visibility >= Visibility::StandIn;
    (is_hidden, !own.eq_ignore_ascii_case(wanted), symbol.visibility, own != wanted)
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
