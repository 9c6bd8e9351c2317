//! PROC, with the stack frame that its parameters, LOCAL variables and USES ask for.

use std::rc::Rc;
use std::slice::from_ref;

use asmlab_asm_core::Diagnostic;
use nom::Parser;
use nom::bytes::complete::{take_till, take_while};
use nom::combinator::opt;
use nom::multi::many0;
use nom::sequence::{delimited, preceded, terminated};

use super::{Masm, Outcome};
use crate::statement::{Binary, Definition, Expression, Node, Statement, Type};
use crate::syntax::{Input, Parsed, Token, expect, expression, keyword, name};

const QUALIFIERS: &[&str] = &[
    "near", "far", "near16", "far16", "c", "stdcall", "syscall", "pascal", "basic", "fortran",
    "public", "private", "export",
];

/// How a procedure is called.
pub struct Signature {
    pub distance: Type,
    /// The bytes that each parameter takes on the stack.
    pub sizes: Vec<u32>,
    pub takes_more: bool,
    pub pushes_first_first: bool,
    pub caller_pops: bool,
}

pub struct Procedure {
    name: Token,
    signature: Rc<Signature>,
    saved: Vec<Token>,
    local_bytes: u32,
    /// The prologue waits until all the LOCAL lines have been seen.
    has_prologue: bool,
}

struct Heading<'a> {
    qualifiers: &'a [Token],
    saved: &'a [Token],
    parameters: Vec<Variable<'a>>,
}

struct Variable<'a> {
    name: Option<&'a Token>,
    count: Option<Expression>,
    kind: Option<&'a [Token]>,
}

fn heading(input: Input<'_>) -> Parsed<'_, Heading<'_>> {
    let is_typed_name = |count: usize| {
        input.tokens.get(count + 1).is_some_and(|next| next.is(":")) && input.tokens[count].is("c")
    };
    let count = (0..)
        .take_while(|&count| {
            input.tokens.get(count).is_some_and(|word| word.is_any(QUALIFIERS))
                && !is_typed_name(count)
        })
        .count();
    let saved =
        opt(preceded(keyword("uses"), take_while(|token: &Token| token.register.is_some())));
    (saved, opt(keyword(",")), variables)
        .map(|(saved, _, parameters): (Option<Input>, _, _)| Heading {
            qualifiers: &input.tokens[..count],
            saved: saved.map_or(&[], |saved| saved.tokens),
            parameters,
        })
        .parse(input.skip(count))
}

/// `name[count]:type, ...`, where a PROTO may leave out the name.
fn variables(input: Input<'_>) -> Parsed<'_, Vec<Variable<'_>>> {
    let count = || opt(delimited(keyword("["), expression, expect("`]`", keyword("]"))));
    let kind = || {
        preceded(keyword(":"), take_till(|token: &Token| token.is(",")))
            .map(|kind: Input| kind.tokens)
    };
    let word = |input| Input::next_if(input, Token::is_name);
    let named = (word, count(), opt(kind())).map(|(name, count, kind)| Variable {
        name: Some(name),
        count,
        kind,
    });
    let nameless = kind().map(|kind| Variable { name: None, count: None, kind: Some(kind) });
    many0(terminated(named.or(nameless), opt(keyword(",")))).parse(input)
}

impl Variable<'_> {
    fn is_variadic(&self) -> bool {
        matches!(self.kind, Some([only]) if only.is("vararg"))
    }
}

fn stack_size(kind: Type) -> u32 {
    kind.size().unwrap_or(if kind == Type::Far { 4 } else { 2 }).next_multiple_of(2)
}

impl Masm<'_> {
    fn variable_type(&self, directive: &Token, variable: &Variable) -> Result<Type, Diagnostic> {
        match variable.kind.filter(|_| !variable.is_variadic()) {
            Some(tokens) => self
                .front
                .assembler
                .type_of(&self.declared_type(variable.name.unwrap_or(directive), tokens)?),
            None => Ok(Type::bytes(2)),
        }
    }

    fn signature(&self, directive: &Token, heading: &Heading) -> Result<Signature, Diagnostic> {
        let distance = heading.qualifiers.iter().find_map(|word| Type::named(&word.lower));
        let is_language = |word: &&Token| {
            Type::named(&word.lower).is_none() && !word.is_any(&["public", "private", "export"])
        };
        let language =
            heading.qualifiers.iter().find(is_language).or(self.segments.language.as_ref());
        if let (None, Some(Variable { name: Some(name), .. })) =
            (language, heading.parameters.first())
        {
            return Err(Diagnostic::error(
                name.span,
                format!("`{name}` reads as a parameter, which needs a calling convention"),
            )
            .help("write `near` or `far` here, or for parameters `.model small, c`"));
        }
        let is = |names| language.is_some_and(|language| language.is_any(names));
        let takes_more = heading.parameters.last().is_some_and(Variable::is_variadic);
        let fixed = heading.parameters.iter().filter(|parameter| !parameter.is_variadic());
        Ok(Signature {
            distance: distance.unwrap_or(self.segments.code_distance()),
            sizes: fixed
                .map(|parameter| self.variable_type(directive, parameter).map(stack_size))
                .collect::<Result<_, _>>()?,
            takes_more,
            pushes_first_first: is(&["pascal", "basic", "fortran"]),
            caller_pops: takes_more || is(&["c", "syscall"]),
        })
    }

    pub(super) fn prototype(&mut self, name: &Token, directive: &Token, rest: &[Token]) -> Outcome {
        let signature =
            self.signature(directive, &self.front.input(directive, rest).all(heading)?)?;
        let kind = Expression { node: Node::Type(signature.distance), span: name.span };
        self.signatures.insert(name.id, Rc::new(signature));
        self.front.add(Statement::Shared(name.clone(), Some(kind)));
        Ok(())
    }

    pub(super) fn procedure(
        &mut self,
        procedure: &Token,
        directive: &Token,
        rest: &[Token],
    ) -> Outcome {
        self.front.input(directive, from_ref(procedure)).all(name)?;
        let parsed = self.front.input(directive, rest).all(heading);
        let (heading, signature) =
            match parsed.and_then(|heading| Ok((self.signature(directive, &heading)?, heading))) {
                Ok((signature, heading)) => (heading, Rc::new(signature)),
                // Opened all the same, so that its name and its ENDP are not errors too.
                Err(error) => return self.procedure(procedure, directive, &[]).and(Err(error)),
            };
        let is = |word| heading.qualifiers.iter().any(|qualifier| qualifier.is(word));
        self.label(
            procedure.clone(),
            if is("private") { Definition::Label } else { Definition::Procedure },
            signature.distance,
        )?;
        if is("public") || is("export") {
            self.front.add(Statement::Public(procedure.clone()));
        }
        self.front.add(Statement::EnterProcedure(procedure.clone()));
        self.signatures.entry(procedure.id).or_insert(signature.clone());
        let mut parameters: Vec<&Variable> = heading.parameters.iter().collect();
        if signature.pushes_first_first {
            parameters.reverse();
        }
        // Above the saved BP and the return address.
        let mut offset = 2 + stack_size(signature.distance);
        let (name, saved) = (procedure.clone(), heading.saved.to_vec());
        self.procedures.push(Procedure {
            name,
            signature,
            saved,
            local_bytes: 0,
            has_prologue: false,
        });
        for parameter in parameters {
            let kind = self.variable_type(directive, parameter)?;
            self.define_on_stack(parameter, kind, offset.into());
            offset = offset.saturating_add(stack_size(kind));
        }
        Ok(())
    }

    pub(super) fn local_variables(&mut self, directive: &Token, rest: &[Token]) -> Outcome {
        for variable in self.front.input(directive, rest).all(variables)? {
            let kind = self.variable_type(directive, &variable)?;
            let count =
                variable.count.as_ref().map_or(Ok(1), |count| self.front.assembler.count(count))?;
            let Some(procedure) =
                self.procedures.last_mut().filter(|procedure| !procedure.has_prologue)
            else {
                let message = "`local` must come straight after the `proc` or `macro` line";
                return Err(Diagnostic::error(directive.span, message));
            };
            let size = u64::from(count) * u64::from(kind.size().unwrap_or(2));
            let total =
                u16::try_from((u64::from(procedure.local_bytes) + size).next_multiple_of(2));
            procedure.local_bytes = total
                .map_err(|_| {
                    Diagnostic::error(directive.span, "these variables do not fit on the stack")
                })?
                .into();
            let offset = -i64::from(procedure.local_bytes);
            self.define_on_stack(&variable, kind, offset);
        }
        Ok(())
    }

    fn define_on_stack(&mut self, variable: &Variable, kind: Type, offset: i64) {
        let Some(name) = variable.name else { return };
        let node = |node| Expression { node, span: name.span };
        let frame = node(Node::Brackets(Box::new(node(Node::Register(iced_x86::Register::BP)))));
        let place = Expression::binary(Binary::Add, frame, node(Node::Number(offset)));
        let value = Expression::binary(Binary::Cast, node(Node::Type(kind)), place);
        self.front.add(Statement::Define(name.clone(), Definition::Local, value));
    }

    pub(super) fn write_prologue(&mut self) -> Outcome {
        let Some(procedure) =
            self.procedures.last_mut().filter(|procedure| !procedure.has_prologue)
        else {
            return Ok(());
        };
        procedure.has_prologue = true;
        let mut text =
            String::from(if procedure.has_frame() { "push bp; mov bp, sp;" } else { "" });
        if procedure.local_bytes > 0 {
            text += &format!("sub sp, {};", procedure.local_bytes);
        }
        text.extend(procedure.saved.iter().map(|register| format!("push {register};")));
        let span = procedure.name.span;
        self.generate(&text, &[], span)
    }

    /// RET or IRET, after whatever undoes the prologue.
    pub(super) fn leave_procedure(&mut self, instruction: &Token, operands: &[Token]) -> Outcome {
        let mut tokens = [from_ref(instruction), operands].concat();
        if let Some(procedure) = self.procedures.last() {
            let mut text: String =
                procedure.saved.iter().rev().map(|register| format!("pop {register};")).collect();
            text += if procedure.local_bytes > 0 { "mov sp, bp;" } else { "" };
            text += if procedure.has_frame() { "pop bp" } else { "" };
            let signature = procedure.signature.clone();
            self.generate(&text, &[], instruction.span)?;
            if let Some(size) = instruction.lower.strip_prefix("ret")
                && signature.distance == Type::Far
            {
                tokens[0] = self.front.lexicon.word(format!("retf{size}"), instruction.span);
            }
            if instruction.is("ret")
                && operands.is_empty()
                && !signature.caller_pops
                && !signature.sizes.is_empty()
            {
                let bytes = signature.sizes.iter().map(|&size| i64::from(size)).sum();
                tokens.extend(self.front.number_tokens(bytes, instruction.span));
            }
        }
        self.front.instruction(&tokens)
    }

    /// A wrong or missing ENDP changes no bytes, and only some tools mind it.
    pub(super) fn end_procedure(&mut self, keyword: &Token, name: Option<&Token>) -> Outcome {
        self.report_unclosed_controls();
        let named =
            name.and_then(|name| self.procedures.iter().rposition(|open| open.name.id == name.id));
        while named.is_some_and(|position| self.procedures.len() > position + 1) {
            self.close_unended_procedure();
        }
        match (self.procedures.pop(), name) {
            (None, _) => self.front.report(Diagnostic::warning(
                keyword.span,
                "there is no open procedure for this to end",
            )),
            (Some(open), Some(name)) if named.is_none() => {
                let warning = Diagnostic::warning(
                    name.span,
                    format!("the open procedure is `{}`, not `{name}`", open.name),
                );
                self.front.report(warning.note(open.name.span, "it starts here"));
            }
            _ => {}
        }
        self.front.add(match self.procedures.last() {
            Some(outer) => Statement::EnterProcedure(outer.name.clone()),
            None => Statement::LeaveProcedure,
        });
        Ok(())
    }

    pub(super) fn report_unclosed_procedures(&mut self) {
        while !self.procedures.is_empty() {
            self.close_unended_procedure();
        }
    }

    fn close_unended_procedure(&mut self) {
        if let Some(Procedure { name, .. }) = self.procedures.pop() {
            let warning = Diagnostic::warning(name.span, "this procedure has no `endp`");
            self.front
                .report(warning.help(format!("write `{name} endp` after its last instruction")));
        }
    }
}

impl Procedure {
    fn has_frame(&self) -> bool {
        self.local_bytes > 0 || !self.signature.sizes.is_empty() || self.signature.takes_more
    }
}
