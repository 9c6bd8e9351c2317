//! RECORD: bit fields packed into one number. Its uses are replaced by plain expressions.

use asmlab_asm_core::Diagnostic;
use nom::combinator::opt;
use nom::sequence::preceded;
use rustc_hash::FxHashMap;

use super::text::list;
use super::{Masm, Outcome};
use crate::front::enclosed;
use crate::statement::{Definition, Expression, Node, Statement, Type};
use crate::syntax::{Token, comma_list, expect, expression, keyword, name};

/// Both tables are keyed by the id of a name.
#[derive(Default)]
pub struct Records {
    /// Each record's fields, from its high bits down.
    fields: FxHashMap<u32, Vec<Field>>,
    /// The bits of each field, and of each whole record.
    masks: FxHashMap<u32, i64>,
}

#[derive(Clone, Copy)]
struct Field {
    shift: i64,
    mask: i64,
    default: i64,
}

impl Records {
    pub fn defines(&self, name: &Token) -> bool {
        self.masks.contains_key(&name.id)
    }
}

impl Masm<'_> {
    pub(super) fn record(&mut self, record: &Token, directive: &Token, rest: &[Token]) -> Outcome {
        let field = (
            name,
            expect("`:` and a width", keyword(":")),
            expression,
            opt(preceded(keyword("="), expression)),
        );
        let (mut fields, mut shift) = (Vec::new(), 0);
        for (name, _, width, default) in
            self.front.input(directive, rest).all(comma_list(field))?.into_iter().rev()
        {
            let bits = i64::from(self.front.assembler.count(&width)?);
            if bits == 0 || shift + bits > 32 {
                return Err(Diagnostic::error(
                    width.span,
                    "each field needs a bit, and a record has at most 32",
                ));
            }
            let default =
                default.map_or(Ok(0), |default| self.front.assembler.constant(&default))?;
            let mask = ((1 << bits) - 1) << shift;
            fields.insert(0, Field { shift, mask, default });
            self.define_bits(name, mask, Node::Number(shift));
            shift += bits;
        }
        let size = (shift as u32).div_ceil(8).next_power_of_two();
        self.define_bits(record, (1 << shift) - 1, Node::Type(Type::bytes(size)));
        self.records.fields.insert(record.id, fields);
        Ok(())
    }

    fn define_bits(&mut self, name: &Token, mask: i64, node: Node) {
        self.records.masks.insert(name.id, mask);
        let value = Expression { node, span: name.span };
        self.front.add(Statement::Define(name.clone(), Definition::Constant, value));
    }

    /// Replaces `mask field`, `width field` and `record <values>`.
    pub(super) fn expand_records(&mut self, line: &[Token]) -> Result<Vec<Token>, Diagnostic> {
        let (mut tokens, mut output) = (line, Vec::new());
        // The record whose values `<...>` stands for, as in `flags 2 dup (<1, 0>)`.
        let mut record: Option<&Token> = None;
        while let Some(token) = tokens.first() {
            if let Some(name) = record
                && let Some(values) =
                    enclosed(&mut tokens, "<", ">").or_else(|| enclosed(&mut tokens, "{", "}"))
            {
                let is_data = line[0].mnemonic.is_none()
                    && line.iter().take(2).any(|word| word.span == name.span);
                output.pop_if(|last: &mut Token| !is_data && last.span == name.span);
                output.extend(self.packed(name, values)?);
                continue;
            }
            tokens = &tokens[1..];
            let mask = tokens.first().and_then(|next| self.records.masks.get(&next.id));
            match (&*token.lower, mask) {
                ("mask", Some(&mask)) => output.extend(self.front.number_tokens(mask, token.span)),
                ("width", Some(mask)) => {
                    output.extend(self.front.number_tokens(mask.count_ones().into(), token.span))
                }
                _ => {
                    record =
                        self.records.fields.contains_key(&token.id).then_some(token).or(record);
                    output.push(token.clone());
                    continue;
                }
            }
            tokens = &tokens[1..];
        }
        Ok(output)
    }

    fn packed(&mut self, record: &Token, values: &[Token]) -> Result<Vec<Token>, Diagnostic> {
        let (fields, values) = (&self.records.fields[&record.id], list(values));
        if values.len() > fields.len() {
            return Err(Diagnostic::error(
                record.span,
                "there are more values here than the record has fields",
            ));
        }
        let mut number = 0;
        for (position, field) in fields.iter().enumerate() {
            let value =
                match values.get(position).filter(|value| value.iter().any(|token| !token.is("?")))
                {
                    Some(value) => self.front.constant(record, value)?,
                    None => field.default,
                };
            if !(0..=field.mask >> field.shift).contains(&value) {
                return Err(Diagnostic::error(
                    record.span,
                    format!("{value} does not fit in field {}", position + 1),
                ));
            }
            number |= value << field.shift;
        }
        Ok(self.front.number_tokens(number, record.span))
    }
}
