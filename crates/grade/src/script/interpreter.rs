//! Runs Starlark within limits.

use std::path::Path;
use std::sync::Arc;

use asmlab_session::{Mistake, TextFile};
use starlark::any::AnyLifetime;
use starlark::codemap::CodeMap;
use starlark::environment::{FrozenModule, Module};
use starlark::eval::Evaluator;
use starlark::syntax::{AstModule, Dialect};
use starlark::values::dict::{AllocDict, FrozenDictRef};
use starlark::values::{OwnedFrozenValue, Value};
use starlark_syntax::lexer::{Lexer, Token};

use super::meter::{self, Meter};
use super::nesting::{Placed, check_blocks, check_depth, check_length};
use super::rewrite::{self, Edits};
use super::room::DEEPEST;
use super::source::{ScriptError, Source};
use super::{GLOBALS, MACHINE, global, habits, python};
use crate::marks::Failure;

pub(super) const DIALECT: Dialect = Dialect {
    enable_load: false,
    enable_top_level_stmt: true,
    enable_f_strings: true,
    enable_keyword_only_arguments: true,
    enable_positional_only_arguments: true,
    ..Dialect::Standard
};

/// A file that has run to its end. Nothing in it can change now, so tests cannot affect each other.
pub(super) struct Loaded {
    source: Arc<Source>,
    module: FrozenModule,
    counted: Vec<String>,
}

impl Loaded {
    /// It can use what `earlier` defines. `context` is lent to the functions that the script calls.
    pub fn new<'a>(
        name: &str,
        path: &Path,
        bytes: &[u8],
        earlier: Option<&Loaded>,
        context: &mut dyn AnyLifetime<'a>,
    ) -> Result<Loaded, Mistake> {
        let (file, tokens) = read(path, bytes)?;
        let mut source = Source {
            name: name.to_owned(),
            file,
            edits: Edits::default(),
            earlier: earlier.map(|earlier| earlier.source.clone()),
        };
        let script = parse_with_guards(&mut source, &tokens)?;
        let source = Arc::new(source);
        let meter = Meter::start(&source);
        let module = Module::with_temp_heap(|module| {
            earlier.iter().for_each(|earlier| module.import_public_symbols(&earlier.module));
            module.set_extra_value(module.heap().alloc(AllocDict::EMPTY));
            let too_deep = evaluate(&meter, &module, context, |evaluator| {
                evaluator.eval_module(script, &GLOBALS)?;
                let name =
                    evaluator.eval_function(global(&GLOBALS, "_asmlab_too_deep"), &[], &[])?;
                Ok(name.unpack_str().map(str::to_owned))
            });
            if let Some(name) = too_deep.map_err(|error| error.mistake)? {
                return Err(nested_too_deeply(&name, &source.file, &tokens));
            }
            module.freeze().map_err(|error| source.explain(error.into(), None).mistake)
        })?;
        let mut counted = routines_to_count(&tokens);
        counted.extend(earlier.iter().flat_map(|earlier| earlier.counted.clone()));
        Ok(Loaded { source, module, counted })
    }

    pub fn text(&self) -> &str {
        self.source.file.text()
    }

    pub fn get(&self, name: &str) -> Option<OwnedFrozenValue> {
        self.module.get(name).ok()
    }

    /// What was given to [`keep`], counting from 0.
    pub fn kept(&self, position: usize) -> OwnedFrozenValue {
        let all = self.module.owned_extra_value().expect("it was set before the script ran");
        all.map(|all| {
            let all = FrozenDictRef::from_frozen_value(all).expect("it is a dictionary");
            all.iter().nth(position).expect("the script kept that many").1
        })
    }

    /// What `m.calls` may be asked about.
    pub fn counted(&self) -> &[String] {
        &self.counted
    }

    /// Calls one of this file's functions with `m`.
    pub fn call<'a>(
        &self,
        function: &OwnedFrozenValue,
        context: &mut dyn AnyLifetime<'a>,
    ) -> Result<(), Box<ScriptError>> {
        Module::with_temp_heap(|module| {
            let function = module.heap().access_owned_frozen_value(function);
            let machine = global(&GLOBALS, MACHINE);
            evaluate(&Meter::start(&self.source), &module, context, |evaluator| {
                let result = evaluator.eval_function(function, &[machine], &[])?;
                // Or `lambda m: m.reg("v0") == 6` would pass every hand-in.
                if result.unpack_bool() == Some(false) {
                    let failure = Failure::wrong("The test's function gave False.");
                    return Err(starlark::Error::new_native(failure));
                }
                Ok(())
            })
        })
    }
}

/// Makes a value outlive the running of its file.
pub(super) fn keep<'v>(
    evaluator: &Evaluator<'v, '_, '_>,
    value: Value<'v>,
) -> starlark::Result<()> {
    let all = evaluator.module().extra_value().expect("it was set before the script ran");
    all.set_at(evaluator.heap().alloc(all.length()?), value)
}

fn read(path: &Path, bytes: &[u8]) -> Result<(TextFile, Vec<Placed>), Mistake> {
    let mut file = TextFile::new(path, bytes);
    check_length(&file)?;
    if let Some(text) = python::without_tabs(file.text(), &DIALECT) {
        file = TextFile::new(path, text.as_bytes());
    }
    let map = CodeMap::new(String::new(), file.text().to_owned());
    let tokens: Vec<_> = Lexer::new(file.text(), &DIALECT, map).map_while(Result::ok).collect();
    check_blocks(&file, &tokens)?;
    check_depth(&file, &tokens)?;
    let mut code = tokens.iter().filter(|(_, token, _)| !matches!(token, Token::Comment(_)));
    code.try_for_each(|&(start, _, end)| file.check_decoded(start..end))?;
    Ok((file, tokens))
}

fn parse_with_guards(source: &mut Source, tokens: &[Placed]) -> Result<AstModule, Mistake> {
    let parse = |source: &Source, text| {
        AstModule::parse(&source.name, text, &DIALECT)
            .map_err(|error| source.explain(error, None).mistake)
    };
    let written = parse(source, source.file.text().to_owned())?;
    rewrite::check_names(&source.file, tokens)?;
    habits::check_type_tests(&source.file, &written)?;
    let text;
    (text, source.edits) = rewrite::with_guards(source.file.text(), tokens, &written);
    drop(written);
    let mut script = parse(source, text)?;
    rewrite::guard_operators(&mut script);
    Ok(script)
}

fn evaluate<'v, 'e, T>(
    meter: &Meter,
    module: &Module<'v>,
    context: &mut dyn AnyLifetime<'e>,
    act: impl FnOnce(&mut Evaluator<'v, '_, 'e>) -> starlark::Result<T>,
) -> Result<T, Box<ScriptError>> {
    let mut evaluator = Evaluator::new(module);
    evaluator.extra_mut = Some(context);
    meter.watch(&mut evaluator);
    let result = act(&mut evaluator);
    let statement = meter.take_statement();
    // Starlark's own error for a limit would blame the statement after.
    let result = meter::check(&evaluator).map_err(starlark::Error::new_other).and(result);
    result.map_err(|error| Box::new(meter::source().explain(error, statement)))
}

fn nested_too_deeply(name: &str, file: &TextFile, tokens: &[Placed]) -> Mistake {
    let is_name = |token: &Token| matches!(token, Token::Identifier(own) if own == name);
    let first = tokens.iter().find(|(_, token, _)| is_name(token));
    let at = first.map_or(0..0, |&(start, _, end)| start..end);
    file.mistake(at, format!("`{name}` is nested over {DEEPEST} deep"))
        .help("to add to a list, write `items.append(item)`")
}

/// Counting has to start with the machine, and slows it. So it is done for the names that `.calls`
/// is given in quotes or, if it is ever given anything else, for every string in the file.
fn routines_to_count(tokens: &[Placed]) -> Vec<String> {
    let tokens: Vec<&Token> = tokens.iter().map(|(_, token, _)| token).collect();
    let uses = (0..tokens.len()).filter_map(|at| match &tokens[at..] {
        [Token::Dot, Token::Identifier(method), rest @ ..] if method == "calls" => Some(rest),
        _ => None,
    });
    let quoted = |rest: &[&Token]| match rest {
        [Token::OpeningRound, Token::String(name), Token::ClosingRound, ..] => Some(name.clone()),
        _ => None,
    };
    let string =
        |token: &&Token| if let Token::String(text) = token { Some(text.clone()) } else { None };
    let named: Option<Vec<String>> = uses.map(quoted).collect();
    let mut names = named.unwrap_or_else(|| tokens.iter().filter_map(string).collect());
    names.sort();
    names.dedup();
    names
}
