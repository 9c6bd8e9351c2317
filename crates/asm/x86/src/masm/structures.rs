//! STRUC and UNION, which may be nested.

use asmlab_asm_core::Diagnostic;

use super::text::list;
use super::{Masm, Outcome};
use crate::front::MAX_DEPTH;
use crate::statement::{Data, Expression, Item, Statement, Structure};
use crate::syntax::Token;

pub struct OpenStructure {
    pub structure: Structure,
    /// For one inside another, its name as a field. With none, its own fields are the other's.
    field_name: Option<Token>,
    /// What ALIGN asked for, for the next field.
    pub boundary: u32,
}

impl Masm<'_> {
    pub(super) fn begin_structure(
        &mut self,
        name: Option<&Token>,
        keyword: &Token,
        rest: &[Token],
    ) -> Outcome {
        let (own_name, field_name) = match (self.structures.last(), name) {
            (Some(outer), _)
                if keyword.is("struc") && name.is_some() || self.structures.len() == MAX_DEPTH =>
            {
                let span = name.unwrap_or(keyword).span;
                let error = Diagnostic::error(
                    span,
                    format!("`{}` has not ended yet", outer.structure.name),
                );
                return Err(
                    error.help("define this structure first, and then use it as a field's type")
                );
            }
            (Some(_), _) => (self.unique_name(keyword.span), name.cloned()),
            (None, Some(name)) => (name.clone(), None),
            (None, None) => {
                let error = Diagnostic::error(keyword.span, "this structure has no name");
                return Err(self
                    .front
                    .abandon(error.help(format!("write one before `{keyword}`"))));
            }
        };
        let alignment = match list(rest).first() {
            Some(tokens @ [first, ..]) if !first.is("nonunique") => {
                self.front.expression(keyword, tokens)
            }
            _ => Ok(Expression::number(1, keyword.span)),
        };
        let alignment = alignment.and_then(|alignment| self.front.assembler.count(&alignment));
        let structure = Structure {
            name: own_name,
            is_union: keyword.is("union"),
            is_transparent: !self.structures.is_empty() && field_name.is_none(),
            alignment: alignment.clone().unwrap_or(1).max(1),
            fields: Vec::new(),
        };
        self.structures.push(OpenStructure { structure, field_name, boundary: 1 });
        alignment.map(drop)
    }

    /// Gives the data back if no structure is open.
    pub(super) fn add_field(&mut self, data: Data) -> Option<Data> {
        let Some(open) = self.structures.last_mut() else { return Some(data) };
        open.structure.fields.push((data, std::mem::replace(&mut open.boundary, 1)));
        None
    }

    pub(super) fn end_segment_or_structure(
        &mut self,
        keyword: &Token,
        name: Option<&Token>,
    ) -> Outcome {
        let Some(OpenStructure { structure, field_name, .. }) = self.structures.pop() else {
            self.end_segment(keyword, name);
            return Ok(());
        };
        let element = Expression::name(&structure.name);
        self.front.add(Statement::Structure(structure));
        let items = vec![Item::Fields(Vec::new(), keyword.span)];
        self.add_field(Data { name: field_name, element, items });
        Ok(())
    }

    pub(super) fn report_unclosed_structure(&mut self) {
        if let Some(OpenStructure { structure: Structure { name, .. }, .. }) =
            self.structures.first()
        {
            let error = Diagnostic::error(name.span, "this structure never ends");
            self.front.abandon(error.help(format!("write `{name} ends` after its last field")));
        }
    }
}
