//! PROC, with the stack frame that its parameters, LOCAL variables and USES ask for.

use std::rc::Rc;
use std::slice::from_ref;

use asmlab_asm_core::Diagnostic;
use nom::Parser;
use nom::bytes::complete::take_till;
use nom::combinator::opt;
use nom::multi::many0;
use nom::sequence::{delimited, preceded, terminated};

use super::{Masm, Outcome};
use crate::front::only_16_bit;
use crate::statement::{Binary, Definition, Expression, Node, Statement, Type};
use crate::syntax::{Input, Parsed, Token, expect, expression, keyword, name};

pub const LANGUAGES: &[&str] = &["c", "stdcall", "syscall", "pascal", "basic", "fortran"];
const QUALIFIERS: &[&str] = &[
    "near", "far", "near16", "far16", "c", "stdcall", "syscall", "pascal", "basic", "fortran",
    "public", "private", "export",
];

/// How a procedure is called.
#[derive(Clone)]
pub struct Signature {
    pub language: Option<Token>,
    pub distance: Type,
    /// The bytes of each parameter.
    pub widths: Vec<u32>,
    pub takes_more: bool,
}

impl Signature {
    /// The bytes that each parameter takes on the stack.
    pub fn sizes(&self) -> impl Iterator<Item = u32> {
        self.widths.iter().map(|width| width.next_multiple_of(2))
    }

    pub fn pushes_first_first(&self) -> bool {
        self.language.as_ref().is_some_and(|own| own.is_any(&["pascal", "basic", "fortran"]))
    }

    pub fn caller_pops(&self) -> bool {
        let takes_any =
            self.takes_more && self.language.as_ref().is_none_or(|own| own.is("stdcall"));
        takes_any || self.language.as_ref().is_none_or(|own| own.is_any(&["c", "syscall"]))
    }
}

pub struct Procedure {
    name: Token,
    signature: Rc<Signature>,
    saved: Vec<Token>,
    local_bytes: u32,
    /// The prologue waits until all the LOCAL lines have been seen.
    has_prologue: bool,
    /// TASM leaves the frame to the program, unless there is a calling convention.
    makes_own_frame: bool,
}

struct Heading<'a> {
    qualifiers: &'a [Token],
    saved: Vec<Token>,
    parameters: Vec<Variable<'a>>,
}

struct Variable<'a> {
    name: Option<&'a Token>,
    count: Option<Expression>,
    kind: Option<&'a [Token]>,
}

fn heading(input: Input<'_>) -> Parsed<'_, Heading<'_>> {
    let is_typed_name = |count: usize| {
        input.tokens.get(count + 1).is_some_and(|next| next.is(":") && !next.spaced)
            && input.tokens[count].is("c")
    };
    let count = (0..)
        .take_while(|&count| {
            input.tokens.get(count).is_some_and(|word| word.is_any(QUALIFIERS))
                && !is_typed_name(count)
        })
        .count();
    (opt(preceded(keyword("uses"), registers)), opt(keyword(",")), variables)
        .map(|(saved, _, parameters)| Heading {
            qualifiers: &input.tokens[..count],
            saved: saved.unwrap_or_default(),
            parameters,
        })
        .parse(input.skip(count))
}

fn registers(input: Input<'_>) -> Parsed<'_, Vec<Token>> {
    let register = |input| Input::next_if(input, |token| token.register.is_some());
    many0(preceded(opt(keyword(",")), register).map(Token::clone)).parse(input)
}

/// TASM's `= name` after a list of variables, which names their total size.
fn sized_variables(input: Input<'_>) -> Parsed<'_, (Vec<Variable<'_>>, Option<&Token>)> {
    (variables, opt(preceded(keyword("="), name))).parse(input)
}

/// `name[count]:type, ...`, where a PROTO may leave out the name.
fn variables(input: Input<'_>) -> Parsed<'_, Vec<Variable<'_>>> {
    let count = || opt(delimited(keyword("["), expression, expect("`]`", keyword("]"))));
    let kind = || {
        preceded(keyword(":"), take_till(|token: &Token| token.is_any(&[",", ":", "="])))
            .map(|kind: Input| kind.tokens)
    };
    let word = |input| Input::next_if(input, Token::is_name);
    let named = (word, count(), opt(kind()), opt(preceded(keyword(":"), expression))).map(
        |(name, before, kind, after)| Variable { name: Some(name), count: before.or(after), kind },
    );
    let nameless = kind().map(|kind| Variable { name: None, count: None, kind: Some(kind) });
    many0(terminated(named.or(nameless), opt(keyword(",")))).parse(input)
}

impl Variable<'_> {
    fn is_variadic(&self) -> bool {
        matches!(self.kind, Some([only]) if only.is("vararg"))
    }
}

fn too_large_for_stack(directive: &Token) -> Diagnostic {
    Diagnostic::error(directive.span, "these variables do not fit on the stack")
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
        let is_language = |word: &&Token| word.is_any(LANGUAGES);
        let language =
            heading.qualifiers.iter().find(is_language).or(self.segments.language.as_ref());
        if let (None, Some(Variable { name: Some(name), .. })) =
            (language, heading.parameters.first())
            && !self.turbo.is_certain
        {
            return Err(Diagnostic::error(
                name.span,
                format!("`{name}` reads as a parameter, which needs a calling convention"),
            )
            .help("write `near` or `far` here, or for parameters `.model small, c`"));
        }
        Ok(Signature {
            language: language.cloned(),
            distance: distance.unwrap_or(self.segments.code_distance()),
            widths: self.widths(directive, &heading.parameters)?,
            takes_more: heading.parameters.last().is_some_and(Variable::is_variadic),
        })
    }

    pub(super) fn prototype(&mut self, name: &Token, directive: &Token, rest: &[Token]) -> Outcome {
        let signature =
            self.signature(directive, &self.front.input(directive, rest).all(heading)?)?;
        let kind = Expression { node: Node::Type(signature.distance), span: name.span };
        self.linkage.note_procedure(name, &signature);
        self.signatures.insert(name.id, Rc::new(signature));
        self.front.add(Statement::Shared(name.clone(), Some(kind)));
        Ok(())
    }

    /// `name typedef proto ...`.
    pub(super) fn procedure_type(
        &mut self,
        name: &Token,
        directive: &Token,
        rest: &[Token],
    ) -> Outcome {
        let signature =
            self.signature(directive, &self.front.input(directive, rest).all(heading)?)?;
        let kind = Expression { node: Node::Type(signature.distance), span: name.span };
        self.signatures.insert(name.id, Rc::new(signature));
        self.front.add(Statement::Define(name.clone(), Definition::Constant, kind));
        Ok(())
    }

    /// A pointer to a procedure is invoked as that procedure is.
    pub(super) fn note_pointer(&mut self, name: &Token, kind: &[Token]) {
        if let Some(signature) = kind.last().and_then(|target| self.signatures.get(&target.id)) {
            self.signatures.insert(name.id, signature.clone());
        }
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
            if is("private") || self.options.has_private_procedures {
                Definition::Label
            } else {
                Definition::Procedure
            },
            signature.distance,
        )?;
        if is("public") || is("export") {
            self.front.add(Statement::Public(procedure.clone()));
        }
        self.front.add(Statement::EnterProcedure(procedure.clone()));
        self.linkage.note_procedure(procedure, &signature);
        self.signatures.entry(procedure.id).or_insert(signature.clone());
        self.procedures.push(Procedure {
            name: procedure.clone(),
            signature: signature.clone(),
            saved: heading.saved.clone(),
            local_bytes: 0,
            has_prologue: false,
            makes_own_frame: !signature.widths.is_empty() && signature.language.is_none(),
        });
        self.define_parameters(directive, &heading.parameters, &signature, 0)
    }

    pub(super) fn local_variables(&mut self, directive: &Token, rest: &[Token]) -> Outcome {
        let (variables, total) = self.front.input(directive, rest).all(sized_variables)?;
        self.turbo.is_certain |= total.is_some();
        self.leave_frame_to_program();
        for variable in variables {
            let kind = self.variable_type(directive, &variable)?;
            let width = self.width(directive, &variable)?;
            let procedure = self.unstarted_procedure(directive)?;
            procedure.local_bytes = (procedure.local_bytes + width).next_multiple_of(2);
            if procedure.local_bytes > u16::MAX.into() {
                return Err(too_large_for_stack(directive));
            }
            let offset = -i64::from(procedure.local_bytes);
            self.define_on_stack(&variable, kind, offset);
        }
        self.name_size(total, self.procedures.last().map_or(0, |own| own.local_bytes.into()));
        Ok(())
    }

    fn name_size(&mut self, name: Option<&Token>, size: i64) {
        let define = |name: &Token| {
            Statement::Define(name.clone(), Definition::Local, Expression::number(size, name.span))
        };
        name.map(define).into_iter().for_each(|statement| self.front.add(statement));
    }

    fn leave_frame_to_program(&mut self) {
        if let Some(procedure) = self.procedures.last_mut() {
            procedure.makes_own_frame |=
                self.turbo.is_certain && procedure.signature.language.is_none();
        }
    }

    /// TASM's ARG, which gives the parameters on a line of their own.
    pub(super) fn stack_arguments(&mut self, directive: &Token, rest: &[Token]) -> Outcome {
        self.turbo.is_certain = true;
        let (parameters, total) = self.front.input(directive, rest).all(sized_variables)?;
        let widths = self.widths(directive, &parameters)?;
        let procedure = self.unstarted_procedure(directive)?;
        let earlier: u32 = procedure.signature.sizes().sum();
        if earlier > 0 && procedure.signature.pushes_first_first() {
            return Err(Diagnostic::error(
                directive.span,
                "put all of this procedure's arguments on one line",
            ));
        }
        Rc::make_mut(&mut procedure.signature).widths.extend(widths);
        let (name, signature) = (procedure.name.clone(), procedure.signature.clone());
        self.leave_frame_to_program();
        self.name_size(total, signature.sizes().map(i64::from).sum());
        self.signatures.insert(name.id, signature.clone());
        self.define_parameters(directive, &parameters, &signature, earlier)
    }

    /// TASM's USES, on a line of its own.
    pub(super) fn saved_registers(&mut self, directive: &Token, rest: &[Token]) -> Outcome {
        let saved = self.front.input(directive, rest).all(registers)?;
        let procedure = self.unstarted_procedure(directive)?;
        if procedure.signature.language.is_some() {
            procedure.saved.extend(saved);
        } else {
            let warning = Diagnostic::warning(
                directive.span,
                "TASM saves nothing here, since there is no calling convention",
            );
            self.front.report(warning.help("name one, as in `model small, pascal`"));
        }
        Ok(())
    }

    fn unstarted_procedure(&mut self, directive: &Token) -> Result<&mut Procedure, Diagnostic> {
        self.procedures.last_mut().filter(|procedure| !procedure.has_prologue).ok_or_else(|| {
            Diagnostic::error(
                directive.span,
                format!("`{directive}` must come straight after the `proc` line"),
            )
        })
    }

    /// `skipped` bytes of parameters have been defined already.
    fn define_parameters(
        &mut self,
        directive: &Token,
        parameters: &[Variable],
        signature: &Signature,
        skipped: u32,
    ) -> Outcome {
        let mut parameters: Vec<&Variable> = parameters.iter().collect();
        if signature.pushes_first_first() {
            parameters.reverse();
        }
        // Above the saved BP and the return address.
        let mut offset = i64::from(skipped) + 2 + i64::from(stack_size(signature.distance));
        for parameter in parameters {
            let kind = self.variable_type(directive, parameter)?;
            self.define_on_stack(parameter, kind, offset);
            offset += i64::from(self.width(directive, parameter)?.next_multiple_of(2));
        }
        Ok(())
    }

    fn widths(&self, directive: &Token, parameters: &[Variable]) -> Result<Vec<u32>, Diagnostic> {
        let fixed = parameters.iter().filter(|parameter| !parameter.is_variadic());
        let widths: Vec<u32> =
            fixed.map(|own| self.width(directive, own)).collect::<Result<_, _>>()?;
        match widths.iter().copied().map(u64::from).sum::<u64>() <= u16::MAX.into() {
            true => Ok(widths),
            false => Err(too_large_for_stack(directive)),
        }
    }

    fn width(&self, directive: &Token, variable: &Variable) -> Result<u32, Diagnostic> {
        let kind = self.variable_type(directive, variable)?;
        let count =
            variable.count.as_ref().map_or(Ok(1), |count| self.front.assembler.count(count))?;
        let width = u64::from(count) * u64::from(kind.size().unwrap_or(stack_size(kind)));
        u16::try_from(width).map(u32::from).map_err(|_| too_large_for_stack(directive))
    }

    fn define_on_stack(&mut self, variable: &Variable, kind: Type, offset: i64) {
        let Some(name) = variable.name else { return };
        self.note_pointer(name, variable.kind.unwrap_or_default());
        let node = |node| Expression { node, span: name.span };
        let frame = node(Node::Brackets(Box::new(node(Node::Register(iced_x86::Register::BP)))));
        let place = Expression::binary(Binary::Add, frame, node(Node::Number(offset)));
        let value = Expression::binary(Binary::Cast, node(Node::Type(kind)), place);
        let count =
            variable.count.as_ref().and_then(|count| self.front.assembler.count(count).ok());
        self.front.add(Statement::OnStack(name.clone(), value, count.unwrap_or(1)));
    }

    pub(super) fn write_prologue(&mut self) -> Outcome {
        let Some(procedure) =
            self.procedures.last_mut().filter(|procedure| !procedure.has_prologue)
        else {
            return Ok(());
        };
        procedure.has_prologue = true;
        if procedure.makes_own_frame || self.options.lacks_prologue {
            return Ok(());
        }
        if procedure.has_frame() && self.front.assembler.is_32_bit() {
            return Err(only_16_bit(procedure.name.span));
        }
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
            let is_bare = self.options.lacks_epilogue || procedure.makes_own_frame;
            let mut text: String =
                procedure.saved.iter().rev().map(|register| format!("pop {register};")).collect();
            text += if procedure.local_bytes > 0 { "mov sp, bp;" } else { "" };
            text += if procedure.has_frame() { "pop bp" } else { "" };
            let signature = procedure.signature.clone();
            self.generate(if is_bare { "" } else { &text }, &[], instruction.span)?;
            if let Some(size) = instruction.lower.strip_prefix("ret")
                && signature.distance == Type::Far
            {
                tokens[0] = self.front.lexicon.word(format!("retf{size}"), instruction.span);
            }
            if instruction.is("ret")
                && operands.is_empty()
                && !is_bare
                && !signature.caller_pops()
                && !signature.widths.is_empty()
            {
                let bytes = signature.sizes().map(i64::from).sum();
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
        self.local_bytes > 0 || !self.signature.widths.is_empty() || self.signature.takes_more
    }
}
