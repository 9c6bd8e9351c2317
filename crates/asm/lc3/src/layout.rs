//! The first pass: which lines count, and the address of each.

use asmlab_asm_core::{Diagnostic, Diagnostics, SourceFile, Span};
use asmlab_machine::{Content, Line, Location};
use rustc_hash::FxHashSet;

use crate::MEMORY_END;
use crate::encode::{number_in, string_in};
use crate::labels::{Labels, Place};
use crate::operation::{Action, Operation};
use crate::parse::{Body, Command, Label, Statement, parse};
use crate::token::Token;

/// One source file, with every address known.
pub struct Layout<'a> {
    pub blocks: Vec<Block<'a>>,
    pub labels: Labels,
}

/// What follows one `.ORIG`.
pub struct Block<'a> {
    /// `None` if it was missing or wrong.
    pub origin: Option<u32>,
    pub span: Span,
    pub length: u32,
    pub items: Vec<(Line, Command<'a>)>,
}

pub fn lay_out<'a>(file: &'a SourceFile, diagnostics: &mut Diagnostics) -> Layout<'a> {
    let mut statements = parse(file);
    // Only a word alone on its line leaves a doubt, which its uses settle.
    let doubtful =
        Names(statements.iter().filter_map(lone_word).map(str::to_ascii_lowercase).collect());
    let used = used_names(&statements).filter(|name| doubtful.has(name));
    let used = Names(used.map(str::to_ascii_lowercase).collect());
    for statement in &mut statements {
        take_lone_extension_as_label(statement, &used);
    }
    let statements = drop_what_follows_end(statements, diagnostics);
    let layout = Layout { blocks: Vec::new(), labels: Labels::new() };
    let mut pass = Pass { layout, diagnostics };
    for statement in statements {
        if pass.diagnostics.is_full() {
            break;
        }
        if let Some(warning) = misspelt_instruction(&statement, &used) {
            pass.diagnostics.push(warning);
        }
        pass.place(statement);
    }
    if pass.layout.blocks.is_empty() {
        pass.diagnostics.push(no_origin(Span::new(file.id, 0..0)));
    }
    pass.layout
}

/// A set of labels, in which case does not matter.
struct Names(FxHashSet<String>);

impl Names {
    fn has(&self, name: &str) -> bool {
        !self.0.is_empty() && self.0.contains(&name.to_ascii_lowercase())
    }
}

/// Every word that stands where a label can: as the last operand.
fn used_names<'a>(statements: &[Statement<'a>]) -> impl Iterator<Item = &'a str> {
    statements.iter().filter_map(|statement| match &statement.body {
        Body::Command(command) => command.operands.last().and_then(Token::word),
        _ => None,
    })
}

/// A label with no colon and nothing after it, or an extension with no operands.
fn lone_word<'a>(statement: &Statement<'a>) -> Option<&'a str> {
    match &statement.body {
        Body::Empty => statement.labels.last().filter(|last| !last.has_colon).map(|last| last.name),
        Body::Command(Command { operation, operands, .. }) => {
            (operation.is_extension && operands.is_empty()).then_some(operation.name)
        }
        Body::Broken(..) => None,
    }
}

/// `PUTC` alone on a line is a label if the program says `JSR PUTC`.
fn take_lone_extension_as_label(statement: &mut Statement, used: &Names) {
    if let Body::Command(Command { operation, span, operands }) = &statement.body
        && operation.is_extension
        && operands.is_empty()
        && statement.labels.is_empty()
        && used.has(operation.name)
    {
        statement.labels.push(Label { name: operation.name, span: *span, has_colon: false });
        statement.body = Body::Empty;
    }
}

/// Lines between an `.END` and the next `.ORIG` are ignored, as most assemblers have it. PennSim
/// assembles them, so they stay if the program could not be built without them.
fn drop_what_follows_end<'a>(
    statements: Vec<Statement<'a>>,
    diagnostics: &mut Diagnostics,
) -> Vec<Statement<'a>> {
    // As a rule nothing does.
    let is_end = |statement: &Statement| statement.action() == Some(Action::End);
    if !statements.iter().rev().skip(1).any(is_end) {
        return statements;
    }
    let mut stretches = vec![Stretch::default()];
    let mut externals = Vec::new();
    for statement in statements {
        let stretch = stretches.last_mut().expect("there is one from the start");
        match (statement.action(), &statement.body) {
            (Some(Action::Origin), _) => {
                stretches.push(Stretch { lines: vec![statement], after_end: Vec::new() });
            }
            (Some(Action::External), _) if stretch.has_ended() => externals.push(statement),
            _ if stretch.has_ended() => stretch.after_end.push(statement),
            _ => stretch.lines.push(statement),
        }
    }
    let wanted = undefined_names(&stretches);
    for stretch in &mut stretches {
        if is_needed(&stretch.after_end, &wanted, diagnostics) {
            stretch.lines.append(&mut stretch.after_end);
        }
    }
    stretches.into_iter().flat_map(|stretch| stretch.lines).chain(externals).collect()
}

/// From one `.ORIG` to the next.
#[derive(Default)]
struct Stretch<'a> {
    lines: Vec<Statement<'a>>,
    after_end: Vec<Statement<'a>>,
}

impl Stretch<'_> {
    fn has_ended(&self) -> bool {
        let last = self.lines.last().filter(|last| matches!(last.body, Body::Command(_)));
        last.is_some_and(|last| last.action() == Some(Action::End))
    }
}

fn undefined_names(stretches: &[Stretch]) -> Names {
    let used = stretches.iter().flat_map(|stretch| used_names(&stretch.lines));
    let mut names: FxHashSet<String> = used.map(str::to_ascii_lowercase).collect();
    for statement in stretches.iter().flat_map(|stretch| &stretch.lines) {
        for label in &statement.labels {
            names.remove(&label.name.to_ascii_lowercase());
        }
    }
    Names(names)
}

fn is_needed(after_end: &[Statement], wanted: &Names, diagnostics: &mut Diagnostics) -> bool {
    let mut labels = after_end.iter().flat_map(|statement| &statement.labels);
    let advice = "move the `.END` below it";
    if let Some(label) = labels.find(|label| wanted.has(label.name)) {
        let message = format!("`{}` comes after `.END`, where only PennSim finds it", label.name);
        diagnostics.push(Diagnostic::warning(label.span, message).help(advice));
        return true;
    }
    let is_code = |statement: &&Statement| {
        matches!(statement.body, Body::Command(_)) && statement.action() != Some(Action::End)
    };
    if let Some(code) = after_end.iter().find(is_code) {
        let message = "this comes after `.END`, so it is not part of the program";
        diagnostics.push(Diagnostic::warning(code.span, message).help(advice));
    }
    false
}

/// A slip such as `HLT` reads as a label, and leaves the instruction out.
fn misspelt_instruction(statement: &Statement, used: &Names) -> Option<Diagnostic> {
    let (Body::Empty, [.., label]) = (&statement.body, statement.labels.as_slice()) else {
        return None;
    };
    if label.has_colon || used.has(label.name) || label.name.contains(|c: char| !c.is_alphabetic())
    {
        return None;
    }
    let meant = Operation::nearest(label.name, 0).filter(|name| !name.starts_with('.'))?;
    let message = format!("`{}` is not an instruction, so it is taken as a label", label.name);
    Some(
        Diagnostic::warning(label.span, message)
            .suggest(Some(meant))
            .help("if it is a label, put a colon after it"),
    )
}

fn no_origin(span: Span) -> Diagnostic {
    Diagnostic::error(span, "the program does not say where in memory it goes")
        .help("put `.ORIG x3000` before its first line")
}

struct Pass<'a, 'd> {
    layout: Layout<'a>,
    diagnostics: &'d mut Diagnostics,
}

impl<'a> Pass<'a, '_> {
    fn place(&mut self, statement: Statement<'a>) {
        let (action, span) = (statement.action(), statement.span);
        let location = Location { file: span.file, line: statement.line };
        let command = match statement.body {
            Body::Empty => None,
            Body::Command(command) => Some(command),
            Body::Broken(error, _) => self.diagnostics.check(Err(error)),
        };
        match (action, &command) {
            (Some(Action::Origin), _) => {
                let origin = command.as_ref().and_then(|command| self.origin(command));
                self.open_block(origin, span);
            }
            (Some(Action::External), Some(command)) => self.declare_external(command),
            (_, Some(_)) if self.layout.blocks.is_empty() => {
                self.diagnostics.push(no_origin(span));
                self.open_block(None, span);
            }
            _ => {}
        }
        for label in &statement.labels {
            self.define(label, location);
        }
        if let Some(command) = command {
            self.add_item(command, location);
        }
    }

    fn origin(&mut self, command: &Command) -> Option<u32> {
        let operand = &command.operands[0];
        let number = self.diagnostics.check(number_in(operand, command))?;
        if !(0..MEMORY_END.into()).contains(&number.value) {
            let error = Diagnostic::error(operand.span, "there is no memory at this address");
            self.diagnostics.push(error.help("memory is x0000 to xFDFF; most programs use x3000"));
            return None;
        }
        if number.radix == 10 && number.value == 3000 {
            let warning = Diagnostic::warning(operand.span, "this is decimal, and means x0BB8");
            self.diagnostics.push(warning.suggest(Some("x3000")));
        }
        Some(number.value as u32)
    }

    fn open_block(&mut self, origin: Option<u32>, span: Span) {
        self.layout.blocks.push(Block { origin, span, length: 0, items: Vec::new() });
    }

    fn declare_external(&mut self, command: &Command) {
        let operand = &command.operands[0];
        let defined = match operand.word() {
            Some(name) => self.layout.labels.define(name, operand.span, Place::Elsewhere),
            None => Err(Diagnostic::error(operand.span, "a label should go here")),
        };
        self.diagnostics.check(defined);
    }

    fn define(&mut self, label: &Label, location: Location) {
        let block = self.layout.blocks.last();
        if block.is_none() && !self.diagnostics.has_errors() {
            let message = format!("`{}` comes before `.ORIG`, so it has no address", label.name);
            let help = "move it below the `.ORIG`; if it is a comment, put `;` before it";
            self.diagnostics.push(Diagnostic::error(label.span, message).help(help));
        }
        let address = block.and_then(|block| Some(block.origin? + block.length));
        let place = address.map_or(Place::Unknown, |address| Place::At(address, location));
        self.diagnostics.check(self.layout.labels.define(label.name, label.span, place));
    }

    fn add_item(&mut self, command: Command<'a>, location: Location) {
        let Some(length) = self.diagnostics.check(length_of(&command)) else { return };
        let Some(block) = self.layout.blocks.last_mut().filter(|_| length > 0) else { return };
        let address = block.origin.unwrap_or(0) + block.length;
        if address + length > MEMORY_END {
            if block.origin.take().is_some() {
                let error = Diagnostic::error(command.span, "this goes past the end of memory");
                self.diagnostics.push(error.help("the last address is xFDFF; devices come next"));
            }
            return;
        }
        let is_code = matches!(command.operation.action, Action::Instruction { .. });
        let content = if is_code { Content::Code } else { Content::Data };
        block.length += length;
        block.items.push((Line { address, length, content, location }, command));
    }
}

/// In words.
fn length_of(command: &Command) -> Result<u32, Diagnostic> {
    match command.operation.action {
        Action::Instruction { .. } | Action::Fill => Ok(1),
        Action::String => Ok(string_in(command)?.len() as u32 + 1),
        Action::Reserve => {
            let operand = &command.operands[0];
            match number_in(operand, command)?.value {
                count @ 0.. => Ok(count.min(0x1_0000) as u32),
                _ => {
                    Err(Diagnostic::error(operand.span, "`.BLKW` cannot reserve less than nothing")
                        .help("it takes a count of words; to store a value, use `.FILL`"))
                }
            }
        }
        Action::Origin | Action::End | Action::External => Ok(0),
    }
}
