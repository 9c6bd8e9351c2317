//! Names, and the values that they had in this pass or the one before.
//!
//! A procedure's labels and a structure's fields are in a scope of their own, as in MASM 6. One
//! that no other scope shares can also be used from anywhere, as in MASM 5.

use std::cell::RefCell;

use asmlab_asm_core::{Diagnostic, Span, closest};
use asmlab_machine::Location;
use rustc_hash::FxHashMap;

use super::Assembler;
use crate::dialect::Dialect;
use crate::module::{self, External, Module, Part, Target, Visibility};
use crate::statement::{Definition, Expression, Scope, Type};
use crate::syntax::Token;
use crate::value::Value;

pub struct Symbol {
    name: Token,
    /// Its place among all the symbols.
    pub index: u32,
    location: Option<Location>,
    role: Role,
    /// What is wrong with its definition is what is wrong with each use.
    pub value: Result<Value, Diagnostic>,
    pub extent: Extent,
    /// For a label with no type, that of the data that it stands before.
    element_size: Option<u32>,
    /// The latest pass that defined it.
    pub pass_number: u32,
    is_public: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Defined(Definition),
    Field,
    External { may_be_defined: bool },
}

/// How many elements a variable has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    /// For LENGTH, which sees only a leading DUP.
    pub leading: u32,
    pub whole: u32,
}

impl Extent {
    pub const SINGLE: Extent = Extent { leading: 1, whole: 1 };
}

#[derive(Default)]
pub struct Symbols {
    all: Vec<Symbol>,
    indices: FxHashMap<(Option<Scope>, u32), usize>,
    /// Each name's definitions that are in some scope.
    scoped: FxHashMap<u32, Vec<usize>>,
    /// What a front end knows about names that are not symbols.
    hints: FxHashMap<u32, &'static str>,
    /// Uses of names that were not found, so that advice is worked out only for those reported.
    missing: RefCell<FxHashMap<Span, Token>>,
}

impl Symbol {
    pub fn is_address(&self) -> bool {
        !matches!(self.role, Role::External { .. })
            && self.value.as_ref().is_ok_and(|value| value.reference.is_some())
    }
}

impl Symbols {
    pub fn get(&self, scope: Option<Scope>, name: &Token) -> Option<&Symbol> {
        self.indices.get(&(scope, name.id)).map(|&index| &self.all[index])
    }

    /// The definitions of a name in all structures.
    pub fn fields(&self, name: &Token) -> impl Iterator<Item = &Symbol> {
        let scoped = self.scoped.get(&name.id).into_iter().flatten();
        scoped.map(|&index| &self.all[index]).filter(|symbol| symbol.role == Role::Field)
    }

    pub fn missing_at(&self, span: Span) -> Option<Token> {
        self.missing.borrow().get(&span).cloned()
    }

    pub fn advise(&self, name: &Token, error: Diagnostic) -> Diagnostic {
        if let Some(hint) = self.hints.get(&name.id) {
            return error.help(*hint);
        }
        let is_hexadecimal = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        if name.lower.strip_suffix('h').is_some_and(is_hexadecimal) {
            return error.help(format!("a number must start with a digit: write `0{name}`"));
        }
        if name.is_any(&["@data", "@code", "dgroup"]) {
            return error
                .help("it exists only after `.model small`; or use the segment's own name");
        }
        if name.is_any(&["ip", "eip"]) {
            return error.help("IP cannot be named: `jmp` sets it, and `$` is this line's address");
        }
        if name.is_any(&["flags", "cf", "zf"]) {
            return error.help("flags cannot be named: test one with a jump such as `jc` or `jz`");
        }
        if name.is("data") && self.all.iter().any(|symbol| symbol.name.is("dgroup")) {
            return error.suggest(Some("@data"));
        }
        let names = self.all.iter().filter_map(|symbol| str::from_utf8(&symbol.name.bytes).ok());
        match closest(&name.to_string(), names) {
            None if name.lower.len() <= 2 && is_hexadecimal(&name.lower) => {
                error.help(format!("for a number write `0{name}h`, and for text `'{name}'`"))
            }
            suggestion => error.suggest(suggestion),
        }
    }

    /// Lists the symbols in the module, and has its references count in that list.
    pub fn export(&self, module: &mut Module) {
        let exported = |symbol: &Symbol| {
            let value = symbol.value.as_ref().ok().filter(|_| symbol.role != Role::Field)?;
            let segment = match value.reference.map(|reference| (reference.target, reference.part))
            {
                Some((Target::Segment(index), Part::Offset)) => Some(index.into()),
                _ => value.constant().filter(|_| !value.is_type()).map(|_| None)?,
            };
            Some(module::Symbol {
                name: symbol.name.text().into(),
                alias: None,
                segment,
                value: value.number,
                element_size: symbol.element_size.or(value.size()),
                is_far: value.kind == Some(Type::Far),
                visibility: match symbol.role {
                    _ if symbol.is_public => Visibility::Public,
                    Role::Defined(Definition::Procedure) => Visibility::Offered,
                    _ => Visibility::Private,
                },
                defined_at: symbol.location.map(|location| (symbol.name.span, location)),
            })
        };
        module.symbols.reserve(self.all.len());
        let mut list = |symbol: &Symbol| {
            module.symbols.push(exported(symbol).filter(|_| !symbol.name.is_made_up())?);
            Some(module.symbols.len() as u32 - 1)
        };
        let indices: Vec<Option<u32>> = self.all.iter().map(&mut list).collect();
        for fixup in module.segments.iter_mut().flat_map(|segment| &mut segment.fixups) {
            let symbol = &mut fixup.reference.symbol;
            *symbol = symbol.and_then(|index| indices[index as usize]);
        }
    }
}

impl Assembler {
    /// Gives the help to show if `name` is used as a symbol and never defined.
    pub fn hint(&mut self, name: &Token, help: &'static str) {
        self.symbols.hints.insert(name.id, help);
    }

    /// Whether any scope has this name.
    pub fn has_name(&self, name: &Token) -> bool {
        self.symbols.get(None, name).is_some() || self.symbols.scoped.contains_key(&name.id)
    }

    pub(super) fn look_up(&self, name: &Token) -> Result<&Symbol, Diagnostic> {
        self.find(name).map(|index| &self.symbols.all[index])
    }

    fn find(&self, name: &Token) -> Result<usize, Diagnostic> {
        let symbols = &self.symbols;
        let own =
            self.pass.procedure.and_then(|scope| symbols.indices.get(&(Some(scope), name.id)));
        if let Some(&index) = own.or_else(|| symbols.indices.get(&(None, name.id))) {
            return Ok(index);
        }
        // In the first pass, this procedure's own label of that name may be yet to come.
        let is_visible = |index: &&usize| match &symbols.all[**index] {
            Symbol { role: Role::Field, .. } => true,
            symbol => !self.is_first_pass() && symbol.is_address(),
        };
        let mut others = symbols.scoped.get(&name.id).into_iter().flatten().filter(is_visible);
        let Some(&first) = others.next() else {
            if !self.is_first_pass() {
                symbols.missing.borrow_mut().insert(name.span, name.clone());
            }
            return Err(Diagnostic::error(name.span, format!("`{name}` is not defined")));
        };
        match others.find(|&&other| symbols.all[other].value != symbols.all[first].value) {
            None => Ok(first),
            Some(&second) => {
                Err(Diagnostic::error(name.span, format!("cannot tell which `{name}` is meant"))
                    .note(symbols.all[first].name.span, "it could be this")
                    .note(symbols.all[second].name.span, "or this")
                    .help("give one of them another name"))
            }
        }
    }

    pub(super) fn define(
        &mut self,
        name: &Token,
        definition: Definition,
        value: Result<Value, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let scope = self.pass.procedure.filter(|_| definition == Definition::Local);
        self.enter(scope, name, Role::Defined(definition), value, Extent::SINGLE)?;
        if definition == Definition::Label && self.dialect == Dialect::Nasm {
            self.pass.bare_labels.push(self.symbols.indices[&(scope, name.id)]);
        }
        Ok(())
    }

    /// In NASM, data's name may be on a line of its own, or stand before `times`.
    pub(super) fn size_bare_labels(&mut self, data: &Value, element_size: Option<u32>) {
        let is_here = |at: &Value| (at.reference, at.number) == (data.reference, data.number);
        for index in self.pass.bare_labels.drain(..) {
            let symbol = &mut self.symbols.all[index];
            if symbol.value.as_ref().is_ok_and(is_here) {
                symbol.element_size = element_size;
            }
        }
    }

    pub(super) fn define_on_stack(
        &mut self,
        name: &Token,
        place: &Expression,
        count: u32,
    ) -> Result<(), Diagnostic> {
        let (role, extent) =
            (Role::Defined(Definition::Local), Extent { leading: count, whole: count });
        self.enter(self.pass.procedure, name, role, self.evaluate(place), extent)
    }

    /// Defines a variable, or with a scope, a structure's field.
    pub(super) fn define_data(
        &mut self,
        scope: Option<Scope>,
        name: &Token,
        value: Value,
        extent: Extent,
    ) -> Result<(), Diagnostic> {
        let role = if scope.is_some() { Role::Field } else { Role::Defined(Definition::Label) };
        self.enter(scope, name, role, Ok(value), extent)
    }

    fn enter(
        &mut self,
        scope: Option<Scope>,
        name: &Token,
        role: Role,
        value: Result<Value, Diagnostic>,
        extent: Extent,
    ) -> Result<(), Diagnostic> {
        let value = value.map(|value| Value { is_forward: false, ..value });
        let location = self.pass.provenance.map(|provenance| provenance.location);
        let pass_number = self.pass_number;
        let mut new = Symbol {
            name: name.clone(),
            index: self.symbols.all.len() as u32,
            location,
            role,
            value,
            extent,
            element_size: None,
            pass_number,
            is_public: false,
        };
        let symbols = &mut self.symbols;
        let index = *symbols.indices.entry((scope, name.id)).or_insert(symbols.all.len());
        let Some(old) = symbols.all.get_mut(index) else {
            symbols.all.push(new);
            if scope.is_some() {
                symbols.scoped.entry(name.id).or_default().push(index);
            }
            self.unsettle(name.span);
            return Ok(());
        };
        let is_variable = (old.role, role) == (Role::Defined(Definition::Variable), old.role);
        let is_same = old.value == new.value && old.extent == extent;
        let was_shared = old.role == Role::External { may_be_defined: true };
        if old.pass_number == pass_number && !is_variable && !was_shared {
            let may_repeat = matches!(
                role,
                Role::Field | Role::Defined(Definition::Constant | Definition::Variable)
            );
            return if may_repeat && is_same { Ok(()) } else { Err(defined_twice(old, name)) };
        }
        new.index = old.index;
        new.is_public = old.is_public || was_shared;
        *old = new;
        if !is_same && !is_variable {
            self.unsettle(name.span);
        }
        Ok(())
    }

    pub(super) fn publish(&mut self, name: &Token) -> Result<(), Diagnostic> {
        let index = self.find(name)?;
        self.symbols.all[index].is_public = true;
        Ok(())
    }

    pub(super) fn declare(
        &mut self,
        name: &Token,
        kind: Option<&Expression>,
        may_be_defined: bool,
    ) -> Result<(), Diagnostic> {
        let known =
            self.symbols.indices.get(&(None, name.id)).map(|&index| &mut self.symbols.all[index]);
        match known {
            Some(Symbol { role: Role::External { .. }, pass_number, .. }) => {
                *pass_number = self.pass_number;
                return Ok(());
            }
            Some(symbol) if may_be_defined => {
                symbol.is_public = true;
                return Ok(());
            }
            Some(symbol) => return Err(external_but_defined(name, &symbol.name)),
            None => {}
        }
        let index = u16::try_from(self.module.externals.len())
            .map_err(|_| Diagnostic::error(name.span, "there are too many external names"))?;
        let mut value = Value::address(Target::External(index), Part::Offset, 0);
        match kind {
            Some(kind) => value = value.labelled(self.type_of(kind)?),
            None => value.is_absolute = self.dialect != Dialect::Nasm,
        }
        let segment = self.pass.segment.filter(|_| !may_be_defined);
        let (is_optional, external) = (may_be_defined, External::default());
        self.module.externals.push(External {
            name: name.to_string(),
            segment,
            is_optional,
            ..external
        });
        self.enter(None, name, Role::External { may_be_defined }, Ok(value), Extent::SINGLE)
    }
}

fn defined_twice(first: &Symbol, name: &Token) -> Diagnostic {
    if matches!(first.role, Role::External { .. }) {
        return external_but_defined(&first.name, name);
    }
    let error = Diagnostic::error(name.span, format!("`{name}` is defined twice"));
    if first.name.span == name.span {
        return error.help("each use of the macro defines it again: make it local to the macro");
    }
    error.note(first.name.span, "first defined here").help(if first.name.bytes == name.bytes {
        "give one of them another name"
    } else {
        "upper and lower case count as the same here; give one of them another name"
    })
}

fn external_but_defined(declaration: &Token, definition: &Token) -> Diagnostic {
    Diagnostic::error(
        definition.span,
        format!("`{definition}` is defined here, and also declared external"),
    )
    .note(declaration.span, "this says that another file defines it")
    .help("to use your own, take it out of the EXTRN line")
}
