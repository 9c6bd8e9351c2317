//! The list of commands.

use asmlab_session::{Motion, Session, suggest};

use super::{Debugger, Outcome};

enum Does {
    Move(fn(&Session) -> Motion),
    Act(fn(&mut Debugger, &str) -> Outcome),
}

use Does::{Act, Move};

/// Each with its names, the first being the usual one; its arguments; and what it is for.
#[rustfmt::skip]
const COMMANDS: &[(&str, &str, &str, Does)] = &[
    ("step s", "[N]", "To the next line, into calls", Move(Motion::step)),
    ("next n", "[N]", "To the next line, over calls", Move(Motion::step_over)),
    ("stepi si", "[N]", "One instruction", Move(Motion::step_instruction)),
    ("nexti ni", "[N]", "One instruction, over a call", Move(Motion::step_over_instruction)),
    ("finish fin", "", "Out of this routine", Move(Motion::step_out)),
    ("continue c", "", "To a breakpoint. Ctrl-C pauses", Move(Motion::run)),
    ("until u advance", "PLACE", "To a line or a label", Act(Debugger::until)),
    ("run r", "", "From the start to a breakpoint", Act(Debugger::run_afresh)),
    ("start restart", "", "To the start, forgetting the run", Act(Debugger::start)),
    ("reverse-step rs back", "[N]", "Back a line", Move(Motion::back)),
    ("reverse-next rn", "[N]", "Back a line, over calls", Move(Motion::back_over)),
    ("reverse-stepi rsi", "[N]", "Back an instruction", Move(Motion::back_instruction)),
    ("reverse-nexti rni", "[N]", "Back an instruction, over a call", Move(Motion::back_over_instruction)),
    ("reverse-finish rf", "", "Back to the call of this routine", Move(Motion::back_out)),
    ("reverse-continue rc", "", "Back to a breakpoint", Move(Motion::run_back)),
    ("reverse-until ru", "PLACE", "Back to a line or a label", Act(Debugger::back_until)),
    ("goto seek", "STEP|end", "To any step of the run", Act(Debugger::goto)),
    ("last-write who", "WHAT", "Back to the last write of a register, a variable, `[address]`, `pixel X Y` or `cell COLUMN ROW`", Act(Debugger::last_write)),
    ("break b", "[PLACE] [if COND]", "Stop at `LINE`, `FILE:LINE`, a label or `*ADDRESS`", Act(Debugger::add_break)),
    ("tbreak", "[PLACE] [if COND]", "The same, once", Act(Debugger::add_temporary)),
    ("watch", "WHAT [if COND]", "Stop after a write to a variable or `[address]`", Act(Debugger::add_watch)),
    ("catch", "[if COND]", "Stop on entering an interrupt's handler", Act(Debugger::add_catch)),
    ("condition", "N [COND]", "Change a breakpoint's condition", Act(Debugger::condition)),
    ("ignore", "N COUNT", "Pass a breakpoint so many times", Act(Debugger::ignore)),
    ("delete d", "[N]", "Remove a breakpoint, or all", Act(Debugger::delete)),
    ("disable", "[N]", "Turn one off, or all", Act(|own, words| own.enable(words, false))),
    ("enable", "[N]", "Turn one on, or all", Act(|own, words| own.enable(words, true))),
    ("print p", "[/x] EXPR", "Show a value. Formats are x, d, u, t and c", Act(Debugger::print_value)),
    ("x memory mem", "[/16xb] ADDRESS", "Show memory. Sizes are b, h and w; `/s` is a string", Act(Debugger::examine)),
    ("set", "WHAT = EXPR", "Change a register or memory", Act(Debugger::set)),
    ("display", "EXPR", "Show a value at every stop", Act(Debugger::display)),
    ("undisplay", "", "Stop showing them", Act(Debugger::undisplay)),
    ("explain e", "", "What the last step read and wrote", Act(Debugger::explain)),
    ("backtrace bt where stack", "", "The calls and handlers under way", Act(Debugger::backtrace)),
    ("info i", "registers|breakpoints", "Registers and variables, or breakpoints", Act(Debugger::info)),
    ("registers regs", "", "Registers and variables", Act(|own, _| own.info("registers"))),
    ("profile", "", "Steps by routine and line, and the lines never run", Act(Debugger::profile)),
    ("list l", "[PLACE]", "Show source", Act(Debugger::list)),
    ("disassemble disas", "", "Show the next instructions", Act(Debugger::disassemble)),
    ("screen", "[FILE.png]", "Show the text screen, or save the picture", Act(Debugger::screen)),
    ("input", "TEXT", "Type a line at the program", Act(Debugger::input)),
    ("press", "KEY", "Press one key, such as w or escape", Act(Debugger::press)),
    ("save", "FILE", "Save the run as a .replay, or its input as a .star test", Act(Debugger::save)),
    ("help h", "[COMMAND]", "This list, or one line of it", Act(help)),
    ("quit q exit", "", "Leave", Act(quit)),
];

/// The command's name, and the rest. A format may follow the name directly, as in `p/x`.
fn split(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    let (name, rest) = line.split_at(line.find([' ', '\t', '/']).unwrap_or(line.len()));
    (name, rest.strip_prefix([' ', '\t']).unwrap_or(rest))
}

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|own| own.eq_ignore_ascii_case(name))
}

fn find(name: &str) -> Option<&'static Does> {
    COMMANDS.iter().find(|(names, ..)| is_among(name, names)).map(|(.., does)| does)
}

pub fn is_motion(line: &str) -> bool {
    matches!(find(split(line).0), Some(Move(_)))
}

pub fn obey(debugger: &mut Debugger, line: &str) -> Outcome {
    let (name, rest) = split(line);
    match find(name) {
        _ if name.is_empty() || name.starts_with('#') => Ok(()),
        Some(&Move(motion)) => debugger.repeat(motion, rest.trim()),
        // Spaces count in what is typed.
        Some(Act(act)) => act(debugger, if name == "input" { rest } else { rest.trim() }),
        None => {
            let names = COMMANDS.iter().flat_map(|(names, ..)| names.split(' '));
            let advice = suggest(name, names, "`help` lists them");
            Err(format!("there is no command called `{name}`\n{advice}").into())
        }
    }
}

fn help(debugger: &mut Debugger, name: &str) -> Outcome {
    let is_wanted = |names| find(name).is_none() || is_among(name, names);
    for (names, arguments, purpose, _) in COMMANDS.iter().filter(|(names, ..)| is_wanted(names)) {
        let usage = format!("{} {arguments}", names.replace(' ', ", "));
        debugger.say(&format!("{usage:<32} {purpose}"));
    }
    Ok(())
}

fn quit(debugger: &mut Debugger, _: &str) -> Outcome {
    debugger.is_done = true;
    Ok(())
}
