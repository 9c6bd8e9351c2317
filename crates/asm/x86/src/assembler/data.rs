//! Data and structures.

use std::rc::Rc;

use asmlab_asm_core::{Diagnostic, Span};
use asmlab_machine::Content;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};

use super::Assembler;
use super::segments::segment_too_large;
use super::symbols::Extent;
use crate::dialect::Dialect;
use crate::encode::size_name;
use crate::executable::{MAX_PROGRAM_BYTES, SEGMENT_BYTES};
use crate::module::{Fixup, Part, Reference};
use crate::statement::{Data, Definition, Expression, Item, Node, Structure, Type};
use crate::syntax::Token;
use crate::value::{Class, Override, Value};

/// Nested DUPs and structures work out each byte several times, but never this often.
const MAX_EFFORT: usize = 16 * MAX_PROGRAM_BYTES;

/// Bytes that have no place yet.
#[derive(Clone, Default)]
pub struct Block {
    pub bytes: Vec<u8>,
    /// The bytes from here on were only reserved.
    pub stored_length: usize,
    pub fixups: Vec<Fixup>,
}

/// A structure's fields.
pub type Layout = Rc<[Field]>;

/// A field's name, offset, type and length.
pub type Member = (Token, usize, Type, Extent);

pub struct Field {
    offset: usize,
    kind: Type,
    default: Block,
    /// A shorter string is then padded with spaces.
    is_text: bool,
}

impl Block {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.fixups.clear();
        self.stored_length = 0;
    }

    pub fn store(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.stored_length = self.bytes.len();
    }

    pub fn reserve(&mut self, length: usize) {
        self.bytes.resize(self.bytes.len() + length, 0);
    }

    pub fn store_value(&mut self, value: &Value, size: usize, span: Span) {
        self.note_reference(value, self.bytes.len(), size, span);
        self.store(&i128::from(value.number).to_le_bytes()[..size]);
    }

    /// Has the linker fill in a field, if its value needs that.
    pub fn note_reference(&mut self, value: &Value, offset: usize, size: usize, span: Span) {
        if let Some(reference) = value.reference {
            let (offset, size) = (offset as u32, size.min(4) as u8);
            self.fixups.push(Fixup {
                offset,
                size,
                reference,
                addend: value.number,
                span: Some(span),
            });
        }
    }

    /// An offset and then its segment.
    pub fn store_far_pointer(&mut self, value: &Value, span: Span) {
        let (paragraph, frame) = match (value.segment, value.reference) {
            (Some(Override::Paragraph(paragraph)), _) => (Value::number(paragraph.into()), None),
            (Some(Override::Frame(frame)), _) => {
                (Value::address(frame, Part::Paragraph, 0), Some(frame))
            }
            (_, Some(reference)) => (Value::paragraph_of(reference), None),
            (_, None) => (Value::number(0), None),
        };
        let reference = value.reference.map(|reference| Reference { frame, ..reference });
        self.store_value(&Value { reference, ..*value }, 2, span);
        self.store_value(&paragraph, 2, span);
    }

    pub fn fixups_from(&self, start: u32) -> impl Iterator<Item = Fixup> {
        self.fixups.iter().map(move |fixup| Fixup { offset: start + fixup.offset, ..*fixup })
    }

    fn repeated(&self, times: usize) -> Block {
        let length = self.bytes.len();
        let starts =
            (0..times).map(|nth| (nth * length) as u32).take_while(|_| !self.fixups.is_empty());
        Block {
            bytes: self.bytes.repeat(times),
            stored_length: if self.stored_length == 0 {
                0
            } else {
                (times * length).saturating_sub(length - self.stored_length)
            },
            fixups: starts.flat_map(|start| self.fixups_from(start)).collect(),
        }
    }

    fn append(&mut self, other: &Block) {
        self.fixups.extend(other.fixups_from(self.bytes.len() as u32));
        if other.stored_length > 0 {
            self.stored_length = self.bytes.len() + other.stored_length;
        }
        self.bytes.extend(&other.bytes);
    }
}

impl Assembler {
    pub(super) fn data(&mut self, data: &Data) -> Result<(), Diagnostic> {
        let span = data.element.span;
        let start = self.position(self.offset(), span)?;
        let (kind, block, extent) = self.contents(data)?;
        self.size_bare_labels(&start, kind.size());
        if let Some(name) = &data.name {
            let address = match self.dialect {
                Dialect::Nasm => Value { kind: Some(kind), ..start },
                _ => start.labelled(kind),
            };
            self.define_data(None, name, address, extent)
                .unwrap_or_else(|error| self.complain(error));
        }
        self.emit(&block, Content::Data, span)
    }

    fn contents(&mut self, data: &Data) -> Result<(Type, Block, Extent), Diagnostic> {
        let kind = self.type_of(&data.element)?;
        let size = kind
            .size()
            .ok_or_else(|| Diagnostic::error(data.element.span, "data cannot have this type"))?;
        let mut block = Block::default();
        self.items(&data.items, kind, &mut block);
        if self.pass.effort > MAX_EFFORT {
            data.name.iter().for_each(|name| self.excuse(name));
            return Err(self.overflow(data.element.span, false));
        }
        let leading = match data.items.first() {
            Some(Item::Repeat(count, _)) => self.count(count).unwrap_or(1),
            _ => 1,
        };
        let whole = block.bytes.len() as u32 / size.max(1);
        Ok((kind, block, Extent { leading, whole }))
    }

    /// An item that is wrong is reported, and takes the room of one element.
    fn items(&mut self, items: &[Item], kind: Type, block: &mut Block) {
        let size = kind.size().unwrap_or(0) as usize;
        for item in items {
            let before = block.bytes.len();
            if before > SEGMENT_BYTES || self.pass.effort > MAX_EFFORT {
                return;
            }
            if let Err(error) = self.item(item, kind, size, block) {
                self.complain(error);
                block.reserve(size);
            }
            self.pass.effort += block.bytes.len() - before;
        }
    }

    fn item(
        &mut self,
        item: &Item,
        kind: Type,
        size: usize,
        block: &mut Block,
    ) -> Result<(), Diagnostic> {
        let layout = match kind {
            Type::Data { fields: Some(scope), .. } => self.layouts.get(&scope).cloned(),
            _ => None,
        };
        match (item, layout) {
            (Item::Unset, _) => block.reserve(size),
            (Item::Repeat(count, items), _) => {
                let (times, mut once) = (self.count(count)? as usize, Block::default());
                self.items(items, kind, &mut once);
                if let ([Item::Text(_, span)], true) = (&items[..], once.bytes.is_empty()) {
                    // Taking no room would put this variable on top of the next.
                    once.store(&vec![0; size]);
                    let warning = Diagnostic::warning(*span, "this is empty, so zero is stored");
                    self.complain(warning.help("write `0`, or `' '` for a space"));
                }
                if times * once.bytes.len() > SEGMENT_BYTES {
                    return Err(segment_too_large(count.span));
                }
                block.append(&once.repeated(times));
            }
            (Item::Fields(values, span), Some(fields)) => {
                let end = block.bytes.len() + size;
                self.instance(values, &fields, block, *span)?;
                block.reserve(end.saturating_sub(block.bytes.len()));
            }
            (Item::Fields(values, _), None) => {
                let values: Vec<Item> =
                    values.iter().map(|value| value.clone().unwrap_or(Item::Unset)).collect();
                self.items(&values, kind, block);
            }
            (
                Item::Value(Expression { span, .. })
                | Item::Text(_, span)
                | Item::Real(_, span)
                | Item::Bytes(_, span),
                Some(_),
            ) => {
                return Err(Diagnostic::error(
                    *span,
                    "a structure's values go between `<` and `>`",
                ));
            }
            (Item::Text(text, span), None) => self.text(text, size, block, *span)?,
            (Item::Real(text, span), None) => block.store(&real_bytes(text, size, *span)?),
            (Item::Bytes(bytes, _), None) if bytes.len() == size => block.store(bytes),
            (Item::Bytes(bytes, span), None) => {
                let message =
                    format!("this takes {} bytes, but there is room for {size}", bytes.len());
                return Err(Diagnostic::error(*span, message));
            }
            (Item::Value(expression), None) => self.scalar(expression, size, block)?,
        }
        Ok(())
    }

    fn text(
        &self,
        text: &[u8],
        size: usize,
        block: &mut Block,
        span: Span,
    ) -> Result<(), Diagnostic> {
        if size == 1 {
            block.store(text);
            return Ok(());
        }
        let mut bytes = text.to_vec();
        if self.dialect != Dialect::Nasm {
            if text.len() <= size {
                bytes.reverse();
            } else if self.dialect == Dialect::Masm {
                let message = format!("this string does not fit in {}", size_name(size as u32));
                return Err(Diagnostic::error(span, message).help("store text with `db`"));
            }
        }
        bytes.resize(bytes.len().next_multiple_of(size), 0);
        block.store(&bytes);
        Ok(())
    }

    fn scalar(
        &mut self,
        expression: &Expression,
        size: usize,
        block: &mut Block,
    ) -> Result<(), Diagnostic> {
        let span = expression.span;
        if self.dialect != Dialect::Nasm {
            self.pass.here = self.offset() + block.bytes.len() as u32;
        }
        let value = match expression.node {
            // Pictures and tables have thousands of these.
            Node::Number(number) => Value::number(number),
            _ => self.evaluate(expression)?,
        };
        if value.has_registers() || matches!(value.class, Class::Register(_)) {
            return Err(Diagnostic::error(span, "a register has no value until the program runs")
                .help("write `?` here, and store the register with `mov`"));
        }
        let is_label = value.reference.is_some() && value.kind.is_some() && !self.is_32_bit();
        if size == 4 && (is_label || value.segment.is_some()) {
            block.store_far_pointer(&value, span);
        } else if value.fits(size as u32) {
            block.store_value(&value, size, span);
        } else {
            let larger =
                if size == 1 { "store it with `dw`" } else { "store it with a larger type" };
            return Err(value.too_large(size as u32, span).help(larger));
        }
        Ok(())
    }

    fn instance(
        &mut self,
        values: &[Option<Item>],
        fields: &[Field],
        block: &mut Block,
        span: Span,
    ) -> Result<(), Diagnostic> {
        if values.iter().skip(fields.len()).any(Option::is_some) {
            return Err(Diagnostic::error(
                span,
                "there are more values here than the structure has fields",
            ));
        }
        let start = block.bytes.len();
        for (position, Field { offset, kind, default, is_text }) in fields.iter().enumerate() {
            block.reserve(start + offset - block.bytes.len());
            let Some(Some(item)) = values.get(position) else {
                block.append(default);
                continue;
            };
            let mut field = Block::default();
            self.items(std::slice::from_ref(item), *kind, &mut field);
            let Some(rest) = default.bytes.get(field.bytes.len()..) else {
                return Err(Diagnostic::error(
                    span,
                    format!("value {} is too long for its field", position + 1),
                ));
            };
            match item {
                Item::Text(..) if *is_text => field.store(&vec![b' '; rest.len()]),
                _ => field.store(rest),
            }
            block.append(&field);
        }
        Ok(())
    }

    pub(super) fn structure(&mut self, structure: &Structure) -> Result<(), Diagnostic> {
        let Structure { name, is_union, is_transparent, alignment, fields } = structure;
        let (mut size, mut defaults, mut members) = (0usize, Vec::new(), Vec::new());
        let mut widest = 1;
        for (field, boundary) in fields {
            let (kind, block, extent) = self.contents(field)?;
            let natural = 1 << kind.size().unwrap_or(1).max(1).trailing_zeros();
            let boundary = natural.min(*alignment).max(*boundary);
            widest = widest.max(natural.min(*alignment));
            let offset = if *is_union { 0 } else { size.next_multiple_of(boundary as usize) };
            size = size.max(offset + block.bytes.len());
            if size > SEGMENT_BYTES {
                return Err(Diagnostic::error(name.span, "this structure is larger than 64 KB"));
            }
            members.extend(field.name.clone().map(|name| (name, offset, kind, extent)));
            if let Type::Data { fields: Some(scope), .. } = kind {
                let inner = self.pass.inner_fields.remove(&scope).into_iter().flatten();
                members.extend(
                    inner.map(|(name, at, kind, extent)| (name, offset + at, kind, extent)),
                );
            }
            // Only a union's first field can be given a value.
            if !is_union || defaults.is_empty() {
                let is_text = matches!(field.items[..], [Item::Text(..)]);
                defaults.push(Field { offset, kind, default: block, is_text });
            }
        }
        for (field, offset, kind, extent) in members.iter().filter(|_| !is_transparent) {
            let value = Value { kind: Some(*kind), ..Value::number(*offset as i64) };
            self.define_data(Some(name.id), field, value, *extent)
                .unwrap_or_else(|error| self.complain(error));
        }
        if *is_transparent {
            self.pass.inner_fields.insert(name.id, members);
        }
        self.layouts.insert(name.id, defaults.into());
        let kind = Type::Data {
            size: (size as u32).next_multiple_of(widest),
            is_signed: false,
            fields: Some(name.id),
        };
        self.define(name, Definition::Constant, Ok(Value::of_type(kind)))
    }
}

fn real_bytes(text: &str, size: usize, span: Span) -> Result<Vec<u8>, Diagnostic> {
    fn bits<F: Float>(text: &str) -> Option<u128> {
        text.parse::<F>().ok().filter(|number| number.is_finite()).map(F::to_bits)
    }
    let bits = match size {
        4 => bits::<Single>(text),
        8 => bits::<Double>(text),
        10 => bits::<X87DoubleExtended>(text),
        _ => {
            return Err(Diagnostic::error(span, "a number with a point needs at least four bytes")
                .help("store it with `dd`, or use a whole number"));
        }
    };
    let bits = bits.ok_or_else(|| Diagnostic::error(span, "this number is too large"))?;
    Ok(bits.to_le_bytes()[..size].into())
}
