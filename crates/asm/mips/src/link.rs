//! Fills in the references to labels, within files and between them.

use std::rc::Rc;

use asmlab_asm_core::{Diagnostic, Diagnostics, closest};
use asmlab_cpu_mips::Simulator;
use asmlab_machine::{Content, Image, Line, Symbol};
use rustc_hash::FxHashSet;

use crate::assembler::Assembler;
use crate::code::{Part, Reference};
use crate::library::{Object, Placed, Relocation};
use crate::mistakes::{bad_register, used_too_early};
use crate::operand::Name;
use crate::output::{Fixup, Label, Output, Segment};
use crate::preprocess::note_call;
use crate::{Assembled, Undefined};

/// Searching for near misses is slow, so only so many names get it.
const MAX_MISSING_NAMES: usize = 200;

impl Assembler<'_> {
    pub fn link(
        mut self,
        undefined: Undefined,
        library: Option<&Object>,
    ) -> (Assembled, Diagnostics) {
        self.publish_exports();
        let placed = library.map(|object| self.place_library(object));
        let Placed { chunks: library_chunks, stand_ins } =
            placed.and_then(|placed| self.diagnostics.check(placed)).unwrap_or_default();
        let mut missing = std::mem::take(&mut self.reported_names);
        let mut relocations = Vec::with_capacity(self.output.fixups.len());
        for fixup in std::mem::take(&mut self.output.fixups) {
            let Fixup { place, times, ref reference, .. } = fixup;
            let &Reference { part, label: ref name, offset } = reference;
            let result = if let Some(label) = self.find(fixup.scope, &name.text) {
                relocations.push(Relocation { place, times, part, label, offset });
                let Label { address, segment, .. } = self.output.labels[label];
                self.fill(&fixup, address, segment.content())
            } else if let Some(entry) = self.stand_in(&stand_ins, &name.text) {
                self.fill(&fixup, entry, Content::Code)
            } else if missing.len() < MAX_MISSING_NAMES && missing.insert(name.text.clone()) {
                Err(self.not_defined(fixup.scope, name, undefined))
            } else {
                Ok(())
            };
            self.diagnostics.check(result.map_err(|error| note_call(error, fixup.call)));
        }
        missing.extend(stand_ins.iter().map(|routine| routine.name.as_str().into()));
        self.check_exports(&mut missing);
        self.output.lines.sort_by_key(|line| line.address);
        self.check_overlaps();

        let (entry, symbols) = (self.entry().unwrap_or(self.map.text.start), self.symbols());
        let extents = self.output.extents();
        let Output { mut chunks, labels, lines, .. } = self.output;
        chunks.retain(|chunk| !chunk.bytes.is_empty());
        chunks.extend(library_chunks);
        let image = Image { chunks, entry, stack: None, symbols, stand_ins, lines };
        let (simulator, map) = (self.simulator, self.map);
        (
            Assembled { image, simulator, map, why_spim: None, labels, relocations, extents },
            self.diagnostics,
        )
    }

    /// Where the program starts, if not at its first instruction. A file of exception handlers
    /// may bring its own start-up code, as SPIM's does.
    fn entry(&mut self) -> Option<u32> {
        let global = |name| Some(self.output.labels[self.globals.get(name)?.value].address);
        let own_start = self.scopes.iter().find_map(|scope| scope.labels.get("__start"));
        let own_start = own_start.map(|label| self.output.labels[label.value].address);
        let has_handler = !self.output.extents()[Segment::KernelText as usize].is_empty();
        if self.simulator == Simulator::Spim {
            return own_start.or(self.main());
        }
        if !self.configuration.start_at_main {
            return own_start.filter(|_| has_handler && self.scopes.len() > 1);
        }
        let private = self.scopes.iter().find_map(|scope| scope.labels.get("main"));
        if let Some(private) = private.filter(|_| global("main").is_none()) {
            let warning = Diagnostic::warning(private.span, "the program does not start here");
            self.diagnostics.push(warning.help("MARS starts at `main` only after `.globl main`"));
            return None;
        }
        global("main")
    }

    /// The address of the code labelled `main`.
    pub fn main(&self) -> Option<u32> {
        let exported = self
            .scopes
            .iter()
            .filter(|scope| scope.exports.iter().any(|name| &*name.text == "main"));
        let found = exported.chain(&self.scopes).find_map(|scope| scope.labels.get("main"))?;
        let label = &self.output.labels[found.value];
        (label.segment.content() == Content::Code).then_some(label.address)
    }

    fn publish_exports(&mut self) {
        for scope in &self.scopes {
            for label in scope.exports.iter().filter_map(|name| scope.labels.get(&name.text)) {
                if self.globals.get(&label.name).is_none_or(|global| global.value != label.value) {
                    self.diagnostics.check(self.globals.define(
                        &label.name,
                        label.span,
                        label.value,
                    ));
                }
            }
        }
    }

    /// A file may name with `.globl` what it takes from another, but `main` is always its own.
    fn check_exports(&mut self, missing: &mut FxHashSet<Rc<str>>) {
        for (index, scope) in self.scopes.iter().enumerate() {
            for name in scope.exports.iter().filter(|name| self.globals.get(&name.text).is_none()) {
                if missing.len() < MAX_MISSING_NAMES && missing.insert(name.text.clone()) {
                    let undefined = if &*name.text == "main" {
                        Undefined::IsAnError
                    } else {
                        Undefined::MayBeElsewhere
                    };
                    let problem = self.not_defined(index, name, undefined);
                    let help =
                        format!("`.globl` only shares a label; define it with `{}:`", name.text);
                    self.diagnostics.push(problem.help(help));
                }
            }
        }
    }

    fn find(&self, scope: usize, name: &str) -> Option<usize> {
        Some(self.scopes[scope].labels.get(name).or_else(|| self.globals.get(name))?.value)
    }

    /// The library's entry for a routine that no file defines.
    fn stand_in(&self, stand_ins: &[Symbol], name: &str) -> Option<u32> {
        let entry = stand_ins.iter().find(|routine| routine.name == name)?.value;
        self.scopes.iter().all(|scope| scope.labels.get(name).is_none()).then_some(entry)
    }

    fn fill(&mut self, fixup: &Fixup, target: u32, content: Content) -> Result<(), Diagnostic> {
        let (Reference { part, label: name, .. }, address) =
            (&fixup.reference, fixup.place.address);
        if matches!(part, Part::Branch | Part::Jump) && content == Content::Data {
            return Err(Diagnostic::error(
                name.span,
                format!("`{}` labels data, not code", name.text),
            )
            .help("a branch or jump must go to a label after `.text`"));
        }
        let bits = fixup.reference.resolve(target, address)?;
        let chunk = &mut self.output.chunks[fixup.chunk];
        let words = chunk.bytes[(address - chunk.address) as usize..].as_chunks_mut().0;
        for word in &mut words[..fixup.times as usize] {
            part.patch(word, bits);
        }
        Ok(())
    }

    fn not_defined(&self, scope: usize, name: &Name, undefined: Undefined) -> Diagnostic {
        let Name { text, span } = name;
        let message = format!("`{text}` is not defined");
        let own = &self.scopes[scope];
        let labels = own.labels.iter().chain(self.globals.iter()).map(|label| &*label.name);
        let near = closest(text, labels.chain(own.constant_names()));
        if let Some(private) = self.scopes.iter().find_map(|other| other.labels.get(text)) {
            Diagnostic::error(*span, format!("`{text}` is private to another file"))
                .note(private.span, "defined here")
                .help(format!("put `.globl {text}` in that file"))
        } else if let Some(error) =
            bad_register(text, *span).filter(|_| text.starts_with(['$', '%']) && near.is_none())
        {
            error
        } else if let Some(error) = used_too_early(name, own) {
            error
        } else if undefined == Undefined::MayBeElsewhere {
            Diagnostic::warning(*span, message).label("another file must define it").suggest(near)
        } else if near.is_some() {
            Diagnostic::error(*span, message).suggest(near)
        } else {
            Diagnostic::error(*span, message).help(format!(
                "define it with `{text}:`, or build this together with the file that has it"
            ))
        }
    }

    /// `.text` or `.data` with an address can put two things in one place.
    fn check_overlaps(&mut self) {
        let overlap = |pair: &&[Line]| pair[0].address + pair[0].length > pair[1].address;
        let Some(pair) = self.output.lines.windows(2).find(overlap) else { return };
        let [first, second] = [pair[0].location, pair[1].location]
            .map(|at| self.sources.file(at.file).line_span(at.line));
        let message = format!("two things are placed at {:#010x}", pair[1].address);
        let problem = match pair[1].content {
            Content::Code => Diagnostic::error(second, message),
            Content::Data => Diagnostic::warning(second, message),
        };
        let help = "change or remove the address after the segment's name";
        self.diagnostics.push(problem.note(first, "this is the other").help(help));
    }

    /// Global names come first, so that they are found before any that are private to a file.
    fn symbols(&self) -> Vec<Symbol> {
        let locals = self.scopes.iter().flat_map(|scope| scope.labels.iter()).filter(|local| {
            self.globals.get(&local.name).is_none_or(|global| global.value != local.value)
        });
        let labels = self.globals.iter().chain(locals).map(|definition| {
            let label = &self.output.labels[definition.value];
            Symbol {
                name: definition.name.clone(),
                value: label.address,
                address: Some(label.address),
                element_size: label.element_size,
                defined_at: Some(self.sources.location(definition.span)),
            }
        });
        let constant = |name: &String, span, value: i64| Symbol {
            name: name.clone(),
            value: value as u32,
            address: None,
            element_size: None,
            defined_at: Some(self.sources.location(span)),
        };
        let constants = self.scopes.iter().flat_map(|scope| scope.constants.iter());
        let constants = constants.map(|found| constant(&found.name, found.span, found.value));
        let equivalents = self.scopes.iter().flat_map(|scope| &scope.unit.equivalents);
        let equivalents =
            equivalents.filter_map(|found| Some(constant(&found.name, found.span, found.value?)));
        labels.chain(constants).chain(equivalents).collect()
    }
}
