//! Which directive a line is, and the directives that define data and names.

use asmlab_asm_core::{Diagnostic, closest};
use nom::combinator::{opt, rest};

use super::text::list;
use super::{Masm, Outcome};
use crate::front::Stop;
use crate::statement::{Definition, Expression, Node, Processor, Statement, Structure, Type};
use crate::syntax::{Input, Token, comma_list, expect, keyword, name};

/// They shape the listing, or switch on what is always on.
const WITHOUT_EFFECT: &[&str] = &[
    ".list",
    ".nolist",
    ".xlist",
    ".listall",
    ".lall",
    ".sall",
    ".xall",
    ".cref",
    ".xcref",
    ".nocref",
    ".lfcond",
    ".sfcond",
    ".tfcond",
    ".listif",
    ".nolistif",
    ".listmacro",
    ".listmacroall",
    ".nolistmacro",
    ".seq",
    ".dosseg",
    "dosseg",
    ".8087",
    ".287",
    ".387",
    ".no87",
    "option",
    "jumps",
    "nojumps",
    "locals",
    "nolocals",
    "masm",
    "smart",
    "nosmart",
];

const COMMON_DIRECTIVES: &[&str] = &[
    ".model", ".stack", ".data", ".code", ".startup", ".exit", "assume", "include", "public",
    "extrn", "org", "end", "endp", "ends", "endm",
];

const COMMON_DEFINERS: &[&str] =
    &["db", "dw", "dd", "equ", "proc", "endp", "segment", "ends", "macro"];

impl Masm<'_> {
    /// A line that starts with its keyword. `None` if this is not one.
    pub(super) fn directive(&mut self, first: &Token, rest: &[Token]) -> Option<Outcome> {
        Some(match &*first.lower {
            ".model" => self.model(first, rest),
            ".code" | ".data" | ".data?" | ".const" | ".fardata" | ".fardata?" | ".stack" => {
                self.simplified_segment(first, rest)
            }
            ".startup" => self.startup(first),
            ".exit" => self.exit(first, rest),
            "assume" => self.assume(first, rest),
            "org" => self.origin(first, rest),
            "even" => self.generate("align 2", &[], first.span),
            "align" => self.align(first, rest),
            "ends" => self.end_segment_or_structure(first, rest.first()),
            "endp" => self.end_procedure(first, rest.first()),
            "proc" if !rest.is_empty() => self.procedure(&rest[0], first, &rest[1..]),
            "local" => self.local_variables(first, rest),
            "invoke" => self.invoke(first, rest),
            "public" => self.publics(first, rest),
            "extrn" | "extern" => self.externals(first, rest, Statement::External),
            "externdef" | "global" => self.externals(first, rest, Statement::Shared),
            "end" => self.end(first, rest),
            ".radix" => self.radix(first, rest),
            ".if" | ".elseif" | ".else" | ".endif" | ".while" | ".endw" | ".repeat" | ".until"
            | ".untilcxz" | ".break" | ".continue" => self.control(first, rest),
            "#" if rest.last().is_some_and(|last| last.is("#")) => {
                self.emulator_setting(first, rest)
            }
            word if WITHOUT_EFFECT.contains(&word) => Ok(()),
            word if let Some(processor) = processor(word) => {
                self.front.add(Statement::Processor(processor));
                Ok(())
            }
            _ => {
                let element = self.element_type(first)?;
                self.data(None, first, element, rest)
            }
        })
    }

    /// A line that starts with the name that it defines. `None` if this is not one.
    pub(super) fn named_directive(
        &mut self,
        name: &Token,
        keyword: &Token,
        rest: &[Token],
    ) -> Option<Outcome> {
        Some(match &*keyword.lower {
            "=" => self.front.expression(keyword, rest).map(|value| {
                self.front.add(Statement::Define(name.clone(), Definition::Variable, value));
            }),
            "segment" => self.segment(name, keyword, rest),
            "ends" => self.end_segment_or_structure(keyword, Some(name)),
            "group" => self.group(name, keyword, rest),
            "proc" => self.procedure(name, keyword, rest),
            "endp" => self.end_procedure(keyword, Some(name)),
            "proto" => self.prototype(name, keyword, rest),
            "record" => self.record(name, keyword, rest),
            "label" => self.typed_label(name, keyword, rest),
            "typedef" => self.declared_type(keyword, rest).map(|kind| {
                self.front.add(Statement::Define(name.clone(), Definition::Constant, kind));
            }),
            "struc" | "struct" | "union" => self.begin_structure(name, keyword),
            _ => {
                let element = self.element_type(keyword)?;
                self.data(Some(name), keyword, element, rest)
            }
        })
    }

    pub(super) fn unknown_statement(&mut self, tokens: &[Token]) -> Diagnostic {
        let macros = self.macros.values().map(|definition| &*definition.name.lower);
        let mut error =
            self.front.unknown_word(tokens, macros.chain(COMMON_DIRECTIVES.iter().copied()));
        let has_suggestion = error.help.iter().any(|help| help.starts_with("did you mean"));
        if let [_, second, ..] = tokens
            && second.is_name()
            && second.mnemonic.is_none()
            && !has_suggestion
            && let Some(meant) = closest(&second.lower, COMMON_DEFINERS.iter().copied())
        {
            error = Diagnostic::error(second.span, format!("`{second}` is not a directive"))
                .suggest(Some(meant));
        }
        self.front.assembler.excuse(&tokens[0]);
        error
    }

    fn element_type(&self, token: &Token) -> Option<Expression> {
        let built_in = Type::stored_by(&token.lower)
            .or(Type::named(&token.lower).filter(|kind| kind.size().is_some()));
        match built_in {
            Some(kind) => Some(Expression { node: Node::Type(kind), span: token.span }),
            None => self.front.assembler.is_type(token).then(|| Expression::name(token)),
        }
    }

    fn data(
        &mut self,
        name: Option<&Token>,
        directive: &Token,
        element: Expression,
        list: &[Token],
    ) -> Outcome {
        let data = self.front.data(name, directive, element, list);
        if let Some(structure) = &mut self.structure {
            structure.fields.push((data, std::mem::replace(&mut structure.boundary, 1)));
            return Ok(());
        }
        self.prepare_for_code(directive.span)?;
        self.front.add(Statement::Data(data));
        Ok(())
    }

    fn begin_structure(&mut self, name: &Token, keyword: &Token) -> Outcome {
        if let Some(outer) = &self.structure {
            let error = Diagnostic::error(name.span, format!("`{}` has not ended yet", outer.name));
            return Err(
                error.help("define this structure first, and then use it as a field's type")
            );
        }
        self.structure = Some(Structure {
            name: name.clone(),
            is_union: keyword.is("union"),
            fields: Vec::new(),
            boundary: 1,
        });
        Ok(())
    }

    fn end_segment_or_structure(&mut self, keyword: &Token, name: Option<&Token>) -> Outcome {
        match self.structure.take() {
            Some(structure) => self.front.add(Statement::Structure(structure)),
            None => self.end_segment(keyword, name),
        }
        Ok(())
    }

    /// A type as declarations write it, where `ptr byte` and `proc` depend on the memory model.
    pub(super) fn declared_type(
        &self,
        previous: &Token,
        tokens: &[Token],
    ) -> Result<Expression, Diagnostic> {
        let pointer = |is_far| Type::bytes(if is_far { 4 } else { 2 });
        let kind = match tokens {
            [first, ..] if first.is("ptr") => pointer(self.segments.has_far_data),
            [distance, second, ..] if second.is("ptr") => pointer(distance.is("far")),
            [only] if only.is("proc") => self.segments.code_distance(),
            _ => return self.front.expression(previous, tokens),
        };
        Ok(Expression { node: Node::Type(kind), span: tokens[0].span })
    }

    fn typed_label(&mut self, name: &Token, keyword: &Token, rest: &[Token]) -> Outcome {
        let kind = self.declared_type(keyword, rest)?;
        self.prepare_for_code(name.span)?;
        self.front.add(Statement::Define(name.clone(), Definition::Label, kind.here()));
        Ok(())
    }

    fn publics(&mut self, directive: &Token, rest: &[Token]) -> Outcome {
        for part in list(rest).into_iter().map(without_language) {
            for name in self.front.input(directive, part).all(comma_list(name))? {
                self.front.add(Statement::Public(name.clone()));
            }
        }
        Ok(())
    }

    fn externals(
        &mut self,
        directive: &Token,
        tokens: &[Token],
        declare: fn(Token, Option<Expression>) -> Statement,
    ) -> Outcome {
        for part in list(tokens).into_iter().map(without_language) {
            let typed =
                (name, expect("`:` and a type, such as `near` or `word`", keyword(":")), rest);
            let (name, colon, kind): (_, _, Input) =
                self.front.input(directive, part).all(typed)?;
            let kind = match kind.tokens {
                [only] if only.is("abs") => None,
                tokens => Some(self.declared_type(colon, tokens)?),
            };
            self.front.add(declare(name.clone(), kind));
        }
        Ok(())
    }

    fn align(&mut self, directive: &Token, rest: &[Token]) -> Outcome {
        let boundary = self.front.expression(directive, rest)?;
        if let Some(structure) = &mut self.structure {
            structure.boundary = self.front.assembler.count(&boundary)?.max(1);
            return Ok(());
        }
        self.prepare_for_code(directive.span)?;
        self.front.add(Statement::Align(boundary, None));
        Ok(())
    }

    fn end(&mut self, directive: &Token, rest: &[Token]) -> Outcome {
        self.front.stop = Some(Stop::End);
        if !rest.is_empty() {
            self.front.add(Statement::Entry(self.front.expression(directive, rest)?));
        }
        Ok(())
    }

    fn radix(&mut self, directive: &Token, rest: &[Token]) -> Outcome {
        self.front.radix = 10;
        match self.front.constant(directive, rest)? {
            radix @ 2..=16 => self.front.radix = radix as u8,
            _ => return Err(Diagnostic::error(directive.span, "the radix must be from 2 to 16")),
        }
        Ok(())
    }

    /// emu8086's `#make_com#` and the like. The kind of file is told from the program itself.
    fn emulator_setting(&mut self, mark: &Token, tokens: &[Token]) -> Outcome {
        let (setting, _) = self
            .front
            .input(mark, tokens)
            .all((opt(|input| Input::next_if(input, Token::is_name)), rest))?;
        if !setting.is_some_and(|setting| setting.lower.starts_with("make_")) {
            let span = mark.span.to(tokens[tokens.len() - 1].span);
            self.front.report(Diagnostic::warning(span, "this emu8086 setting has no effect here"));
        }
        Ok(())
    }
}

fn without_language(tokens: &[Token]) -> &[Token] {
    match tokens {
        [language, name, ..] if language.is_any(&["c", "pascal", "stdcall"]) && name.is_name() => {
            &tokens[1..]
        }
        _ => tokens,
    }
}

fn processor(directive: &str) -> Option<Processor> {
    Some(match directive.strip_prefix(['.', 'p'])?.trim_end_matches(['p', 'c', 'n']) {
        "8086" => Processor::I8086,
        "186" => Processor::I186,
        "286" => Processor::I286,
        "386" | "486" | "586" | "686" => Processor::I386,
        _ => return None,
    })
}
