//! `m.connect`, and the methods of `m` for packets.

use std::sync::LazyLock;

use anyhow::{Context, bail, ensure};
use asmlab_session::{LONGEST_DATAGRAM, NetworkName, Packet, Sent};
use starlark::collections::SmallMap;
use starlark::environment::{Globals, GlobalsBuilder, LibraryExtension};
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::Value;
use starlark::values::float::UnpackFloat;
use starlark::values::list_or_tuple::UnpackListOrTuple;
use starlark::values::none::{NoneOr, NoneType};
use starlark::values::structs::AllocStruct;
use starlark::values::tuple::UnpackTuple;

use super::running::micros;
use super::{GLOBALS, MACHINE, Plain, global, trial};
use crate::trial::Trial;

/// What the second machine's methods are made of. No script sees these.
static PARTS: LazyLock<Globals> =
    LazyLock::new(|| GlobalsBuilder::extended_by(&[LibraryExtension::Partial]).with(parts).build());

#[starlark_module]
fn parts(builder: &mut GlobalsBuilder) {
    fn on_second<'v>(
        #[starlark(require = pos)] method: Value<'v>,
        #[starlark(args)] positional: UnpackTuple<Value<'v>>,
        #[starlark(kwargs)] named: SmallMap<&'v str, Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let named: Vec<(&str, Value)> = named.into_iter().collect();
        trial(evaluator)?.change_machines();
        let result = evaluator.eval_function(method, &positional.items, &named);
        trial(evaluator)?.change_machines();
        result
    }
}

#[starlark_module]
pub(super) fn methods(builder: &mut GlobalsBuilder) {
    fn connect<'v>(
        #[starlark(require = named, default = NoneOr::None)] args: NoneOr<
            UnpackListOrTuple<String>,
        >,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let args = args.into_option();
        start_second(networked(evaluator)?, args.map(|args| args.items))?;
        let (heap, machine) = (evaluator.heap(), global(&GLOBALS, MACHINE));
        let mut methods = Vec::new();
        for name in machine.dir_attr() {
            let parts = [global(&PARTS, "on_second"), machine.get_attr_error(&name, heap)?];
            methods.push((name, evaluator.eval_function(global(&PARTS, "partial"), &parts, &[])?));
        }
        Ok(heap.alloc(AllocStruct(methods)))
    }

    fn drop(
        #[starlark(default = NoneOr::None)] count: NoneOr<u64>,
        evaluator: &mut Evaluator,
    ) -> anyhow::Result<NoneType> {
        let count = count.into_option();
        let trial = networked(evaluator)?;
        trial.link.line.drops = count.unwrap_or(u64::MAX);
        trial.story.tell(match count {
            None => "Lost every packet sent from here on".to_owned(),
            Some(0) => "Stopped losing packets".to_owned(),
            Some(1) => "Lost the next packet sent".to_owned(),
            Some(count) => format!("Lost the next {count} packets sent"),
        });
        Ok(NoneType)
    }

    fn delay(ms: UnpackFloat, evaluator: &mut Evaluator) -> anyhow::Result<NoneType> {
        let trial = networked(evaluator)?;
        trial.link.line.delay_micros = micros(ms.0)?;
        trial.story.tell(format!("Delayed each packet sent by {} ms", ms.0));
        Ok(NoneType)
    }

    fn receive<'v>(
        data: Value<'v>,
        #[starlark(require = named, default = NoneOr::None)] to: NoneOr<&str>,
        #[starlark(require = named, default = "")] sender: &str,
        #[starlark(require = named, default = false)] serial: bool,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<NoneType> {
        let to = to.into_option();
        let (trial, given) = (networked(evaluator)?, Plain::of(data)?);
        let data = bytes_of(&given)?;
        super::meter::charge(data.len());
        if serial {
            ensure!(to.is_none() && sender.is_empty(), "a serial port has no `to` or `sender`");
            let parts = data.chunks(LONGEST_DATAGRAM);
            parts.for_each(|part| trial.session.receive(&Packet::Serial(part.to_vec())));
            trial.story.tell(format!("Sent {given} to the serial port"));
            return Ok(NoneType);
        }
        let to = match to {
            Some("*") => None,
            Some(name) => Some(name_of(name)?),
            // With no name, it is sent to one that nobody has.
            None => Some(trial.session.network_names().first().copied().unwrap_or([b'*'; 16])),
        };
        trial.session.receive(&Packet::Datagram { from: name_of(sender)?, to, data });
        trial.story.tell(format!("Sent it the packet {given}"));
        Ok(NoneType)
    }

    fn packets<'v>(evaluator: &mut Evaluator<'v, '_, '_>) -> anyhow::Result<Value<'v>> {
        let packets = networked(evaluator)?.link.line.log.iter().map(record).collect();
        Ok(Plain::List(packets).to_value(evaluator.heap()))
    }
}

/// The trial, with all that has been sent so far accounted for.
fn networked<'a>(evaluator: &'a mut Evaluator) -> anyhow::Result<&'a mut Trial> {
    let trial = trial(evaluator)?;
    ensure!(trial.session.has_network(), "this machine has no network\nonly `pc` has one");
    trial.gather_packets();
    Ok(trial)
}

fn start_second(trial: &mut Trial, arguments: Option<Vec<String>>) -> anyhow::Result<()> {
    ensure!(!trial.session.is_linked(), "there are two machines already, and that is the most");
    trial.connect(arguments).map_err(anyhow::Error::msg)?;
    trial.story.tell("Connected a second machine".to_owned());
    Ok(())
}

fn bytes_of(data: &Plain) -> anyhow::Result<Vec<u8>> {
    let too_large = |item: &dyn std::fmt::Debug| format!("{item:?} does not fit in a byte");
    match data {
        Plain::Int(number @ -128..=255) => Ok(vec![*number as u8]),
        Plain::Int(number) => bail!(too_large(number)),
        Plain::Text(text) => {
            let byte = |letter| u8::try_from(letter).with_context(|| too_large(&letter));
            text.chars().map(byte).collect()
        }
        Plain::List(items) | Plain::Tuple(items) => {
            Ok(items.iter().map(bytes_of).collect::<anyhow::Result<Vec<_>>>()?.concat())
        }
        _ => bail!("a packet is made of text and numbers, not {data}"),
    }
}

fn name_of(text: &str) -> anyhow::Result<NetworkName> {
    let mut bytes = bytes_of(&Plain::Text(format!("{text:<16}")))?;
    ensure!(bytes.len() == 16, "a name on the network has at most 16 characters");
    Ok(std::array::from_fn(|_| bytes.remove(0)))
}

fn record(Sent { micros, packet }: &Sent) -> Plain {
    let text = |bytes: &[u8]| Plain::Text(bytes.iter().copied().map(char::from).collect());
    let (kind, sender, to) = match &**packet {
        Packet::Datagram { from, to, .. } => {
            ("datagram", text(from), text(to.as_ref().map_or(b"*", |name| &name[..])))
        }
        _ => ("serial", Plain::None, Plain::None),
    };
    let data = packet.data().unwrap_or_default();
    Plain::record([
        ("kind", Plain::Text(kind.to_owned())),
        ("ms", Plain::Int((micros / 1000) as i64)),
        ("sender", sender),
        ("to", to),
        ("data", Plain::List(data.iter().map(|&byte| Plain::Int(byte.into())).collect())),
        ("text", text(data)),
    ])
}
