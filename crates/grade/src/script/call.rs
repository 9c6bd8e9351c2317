//! `m.call`, and the rules that a routine must keep.

#![allow(clippy::too_many_arguments, reason = "they are the named settings of `m.call`")]

use anyhow::{bail, ensure};
use asmlab_session::{
    Call, Colour, Linkage, Returned, Session, Variable, counted, render, suggest,
};
use starlark::collections::SmallMap;
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::Value;
use starlark::values::list_or_tuple::UnpackListOrTuple;
use starlark::values::none::NoneOr;

use super::compare::number_in_full;
use super::declare::Setting;
use super::machine::{argument, assignments, read_register};
use super::numbers::Reading;
use super::plain::listed;
use super::room::Room;
use super::{Plain, trial};
use crate::marks::Failure;
use crate::trial::{Oracle, Trial};

/// In `returns`, a word that the routine leaves on top of the stack.
const STACK: &str = "stack";

#[starlark_module]
pub(super) fn methods(builder: &mut GlobalsBuilder) {
    fn call<'v>(
        name: &str,
        #[starlark(require = named, default = UnpackListOrTuple::default())]
        stack: UnpackListOrTuple<Value<'v>>,
        #[starlark(require = named, default = NoneOr::None)] returns: NoneOr<Value<'v>>,
        #[starlark(require = named, default = NoneOr::None)] changes: NoneOr<Value<'v>>,
        #[starlark(require = named, default = false)] signed: bool,
        #[starlark(require = named, default = false)] double: bool,
        #[starlark(kwargs)] registers: SmallMap<String, Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        let returns = returns.into_option();
        let changes = changes.into_option();
        for &names in returns.iter().chain(&changes) {
            Room::of(evaluator).take_str(names)?;
        }
        let trial = trial(evaluator)?;
        let names = |key, value: Option<Value>| {
            value.map(|value| Setting { key, value }.names()).transpose()
        };
        let returns = names("returns", returns)?.unwrap_or_default();
        let call = prepare(trial, name, &registers, &stack.items, &returns, double)?;
        let returned = make(trial, &call, names("changes", changes)?.as_deref())?;
        Ok(results(trial, &returns, &returned, signed, double)?.to_value(evaluator.heap()))
    }
}

fn prepare(
    trial: &mut Trial,
    routine: &str,
    registers: &SmallMap<String, Value>,
    stack: &[Value],
    returns: &[String],
    double: bool,
) -> anyhow::Result<Call> {
    for name in registers.keys() {
        if let Err(unknown) = trial.session.field(name) {
            let settings = [STACK, "returns", "changes", "signed", "double"];
            bail!(
                "{unknown}\n{}",
                suggest(name, settings, "arguments are registers, or in `stack`")
            );
        }
    }
    let (given, mut words) = assignments(trial, registers, double)?;
    let just_set =
        trial.set_registers.iter().map(|field| (field.clone(), trial.session.get(field)));
    let arguments = just_set.chain(given).map(|(field, value)| (field.name, value)).collect();

    let bits = trial.session.program().word().bits();
    let push = |&value: &Value| argument(trial, &Plain::of(value)?, bits, false);
    let (stack, pushed): (Vec<u64>, Vec<String>) =
        stack.iter().map(push).collect::<anyhow::Result<_>>()?;
    words.extend(
        (!stack.is_empty()).then(|| format!("{} pushed on the stack", listed(pushed.iter()))),
    );
    let with = if words.is_empty() { String::new() } else { format!(" with {}", words.join(", ")) };
    trial.story.tell(format!("Called `{routine}`{with}"));

    let in_registers: Vec<String> = returns.iter().filter(|name| *name != STACK).cloned().collect();
    Ok(Call {
        routine: routine.to_owned(),
        linkage: linkage(trial, routine)?,
        arguments,
        stack: stack.into_iter().map(|word| word as u32).collect(),
        stack_results: (returns.len() - in_registers.len()) as u32,
        returns: in_registers,
        preserved: trial.rules.preserved.clone(),
        seed: trial.junk.u64(..),
    })
}

/// A hand-in's routine is called as the solution's is, however it returns.
fn linkage(trial: &mut Trial, routine: &str) -> anyhow::Result<Linkage> {
    let own = || trial.session.linkage(routine);
    let known = match &trial.oracle {
        Oracle::Recording(recorded) => recorded.linkages.get(routine),
        Oracle::Replaying(recorded, _) => recorded.linkages.get(routine),
        Oracle::Absent => None,
    };
    let linkage = known.copied().map_or_else(own, Ok)?;
    if let Oracle::Recording(recorded) = &mut trial.oracle {
        recorded.linkages.insert(routine.to_owned(), linkage);
    }
    Ok(linkage)
}

fn make(trial: &mut Trial, call: &Call, changes: Option<&[String]>) -> anyhow::Result<Returned> {
    let name = &call.routine;
    let open = trial.session.begin_call(call)?;
    let kept = changes.map(|changes| kept_variables(trial, changes)).transpose()?;
    let result = trial.run_to_stop().and_then(|has_returned| {
        if !has_returned {
            return Err(ended_early(name, &trial.session));
        }
        let returned = trial.session.end_call(open);
        for register in &returned.unset {
            trial.story.tell(format!(
                "`{name}` never set {register}, or put back what it held, so that result is junk"
            ));
        }
        let mut broken = broken_conventions(name, &returned);
        broken.extend(kept.iter().flatten().filter_map(|kept| kept.trouble(name, &trial.session)));
        if broken.is_empty() { Ok(returned) } else { Err(Failure::wrong(broken.join("\n"))) }
    });
    result.map_err(|mut failure| {
        if trial.session.linkage(name).is_ok_and(|own| own != call.linkage) {
            failure.message += &format!("\n`{name}` {}.", call.linkage.requirement());
        }
        failure.into()
    })
}

fn ended_early(routine: &str, session: &Session) -> Failure {
    let message = format!("the program ended before `{routine}` returned");
    let problem = (session.diagnostic_at(session.last_line(), &message))
        .label("this was the last line to run")
        .help("check that every path through it ends with a return, and pops all that it pushed");
    Failure::wrong(render(&problem, session.program().sources(), Colour::None))
}

fn broken_conventions(routine: &str, returned: &Returned) -> Vec<String> {
    let clobbered = |(register, before, after): &(String, u32, u32)| {
        let [before, after] = [before, after].map(|&value| number_in_full(value.into()));
        format!(
            "`{routine}` must leave {register} as it found it, but changed it from {before} to {after}."
        )
    };
    let mut broken: Vec<String> = returned.clobbered.iter().map(clobbered).collect();
    let words = counted(returned.stack_surplus.unsigned_abs(), "word");
    broken.extend(match returned.stack_surplus {
        0 => None,
        1.. => Some(format!("`{routine}` returned with {words} too many on the stack.")),
        _ => Some(format!("`{routine}` returned with {words} too few on the stack.")),
    });
    broken
}

/// A variable that a routine must not change, and what it held.
struct Kept {
    variable: Variable,
    bytes: Vec<u8>,
}

/// The starter's, but for those named and for one that is the stack.
fn kept_variables(trial: &Trial, changes: &[String]) -> anyhow::Result<Vec<Kept>> {
    let has = |names: &[String], name: &str| names.iter().any(|own| own.eq_ignore_ascii_case(name));
    let (session, starters) = (&trial.session, &trial.rules.variables);
    for name in changes {
        let advice =
            || suggest(name, starters.iter().map(String::as_str), "`changes` names labels on data");
        ensure!(
            has(starters, name),
            "`{name}` is not one of the starter's variables\n{}",
            advice()
        );
    }
    let variables = session.program().variables();
    let free: Vec<u32> = variables
        .iter()
        .filter(|own| has(changes, &own.name))
        .map(|own| own.place.address)
        .collect();
    let keep = |variable: Variable| {
        let Variable { place, length, .. } = variable;
        let is_stack =
            (place.address + 1..=place.address + length).contains(&session.top_of_stack());
        let is_kept = has(starters, &variable.name) && !free.contains(&place.address) && !is_stack;
        let bytes =
            session.read_memory(place.address, (length * session.address_unit().bytes()) as usize);
        Some(Kept { variable, bytes: bytes.filter(|_| is_kept)?.to_vec() })
    };
    Ok(variables.into_iter().filter_map(keep).collect())
}

impl Kept {
    fn trouble(&self, routine: &str, session: &Session) -> Option<String> {
        let Variable { name, place, .. } = &self.variable;
        let now = session.read_memory(place.address, self.bytes.len())?;
        let first = now.iter().zip(&self.bytes).position(|(now, before)| now != before)?;
        let size = place.element_bytes as usize;
        let part = if self.bytes.len() > size {
            format!("item [{}] of ", first / size)
        } else {
            String::new()
        };
        Some(format!("`{routine}` changed {part}`{name}`, which it should leave alone."))
    }
}

/// One result by itself, or a list of several.
fn results(
    trial: &Trial,
    returns: &[String],
    returned: &Returned,
    signed: bool,
    double: bool,
) -> anyhow::Result<Plain> {
    let mut on_stack = returned.stack_results.iter();
    let result = |name: &String| match (name == STACK).then(|| on_stack.next()).flatten() {
        Some(&word) => {
            Reading { signed, float: false }.of(word.into(), trial.session.program().word().bits())
        }
        None => read_register(trial, name, signed, None, double),
    };
    let mut results: Vec<Plain> = returns.iter().map(result).collect::<Result<_, _>>()?;
    Ok(if results.len() > 1 { Plain::List(results) } else { results.pop().unwrap_or(Plain::None) })
}
