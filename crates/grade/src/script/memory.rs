//! `m.read`, `m.write` and their kin.

use anyhow::{Context, bail, ensure};
use asmlab_session::{Place, Session};
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::Value;
use starlark::values::none::{NoneOr, NoneType};

use super::numbers::{Reading, to_bits};
use super::{Plain, meter, trial};
use crate::marks::Failure;
use crate::trial::Trial;

const MOST_ELEMENTS: u32 = 1 << 20;
const LONGEST_STRING: u32 = 1 << 16;

#[starlark_module]
pub(super) fn methods(builder: &mut GlobalsBuilder) {
    fn read<'v>(
        r#where: Value<'v>,
        #[starlark(default = NoneOr::None)] count: NoneOr<u32>,
        #[starlark(require = named, default = NoneOr::None)] size: NoneOr<u32>,
        #[starlark(require = named, default = false)] signed: bool,
        #[starlark(require = named, default = false)] float: bool,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        let count = count.into_option();
        let size = size.into_option();
        let session = &trial(evaluator)?.session;
        let place = locate(session, r#where)?;
        let size = checked_size(session, size.unwrap_or(place.element_bytes))?;
        let element =
            |index| Reading { signed, float }.of(element(session, place, size, index)?, size * 8);
        let value = match count {
            None => element(0)?,
            Some(count @ ..=MOST_ELEMENTS) => {
                Plain::List((0..count).map(element).collect::<Result<_, _>>()?)
            }
            Some(_) => bail!("at most {MOST_ELEMENTS} elements can be read at once"),
        };
        Ok(value.to_value(evaluator.heap()))
    }

    fn string<'v>(
        r#where: Value<'v>,
        #[starlark(default = "\0")] end: &str,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<String> {
        let session = &trial(evaluator)?.session;
        let place = locate(session, r#where)?;
        let &[last] = end.as_bytes() else { bail!("`end` must be one character, such as \"$\"") };
        let mut bytes = Vec::new();
        for index in 0..LONGEST_STRING {
            match element(session, place, session.address_unit().bytes(), index) {
                Ok(code) if code == u64::from(last) => return Ok(session.program().decode(&bytes)),
                Ok(code) => bytes.push(code as u8),
                Err(error) if index == 0 => return Err(error),
                Err(_) => break,
            }
        }
        Err(Failure::wrong(format!("The string has no {end:?} at its end.")).into())
    }

    fn write<'v>(
        r#where: Value<'v>,
        value: Value<'v>,
        #[starlark(require = named, default = NoneOr::None)] size: NoneOr<u32>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<NoneType> {
        let size = size.into_option();
        let trial = trial(evaluator)?;
        let (place, value) = (locate(&trial.session, r#where)?, Plain::of(value)?);
        let bytes = encode(&trial.session, &value, size, place.element_bytes)?;
        // The session keeps it, for going back.
        meter::charge(bytes.len());
        trial
            .session
            .write_memory(place.address, &bytes)
            .with_context(|| no_memory(place.address))?;
        let target = r#where
            .unpack_str()
            .map_or_else(|| format!("address 0x{:X}", place.address), str::to_owned);
        trial.story.tell(format!("Wrote {value} to {target}"));
        Ok(NoneType)
    }

    fn spare<'v>(
        value: Value<'v>,
        #[starlark(require = named, default = NoneOr::None)] size: NoneOr<u32>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<u32> {
        let size = size.into_option();
        let (trial, value) = (trial(evaluator)?, Plain::of(value)?);
        let pointer = set_aside(trial, &value, size)?;
        trial.story.tell(format!("Put {value} at address {pointer} (0x{pointer:X})"));
        Ok(pointer)
    }
}

/// Puts a value in spare memory, and gives a pointer to it.
pub(super) fn set_aside(
    trial: &mut Trial,
    value: &Plain,
    size: Option<u32>,
) -> anyhow::Result<u32> {
    let bytes = encode(&trial.session, value, size, trial.session.program().word().bytes())?;
    Ok(trial.session.set_aside(&bytes)?)
}

/// An address, a label or an expression.
pub(super) fn locate(session: &Session, place: Value) -> anyhow::Result<Place> {
    match Plain::of(place)? {
        Plain::Text(expression) => Ok(session.locate(&expression)?),
        address @ Plain::Int(_) => Ok(session.pointed_at(to_bits(&address, 32, false)? as u32)),
        other => bail!("{other} is not an address\ngive a number, or a label in quotes"),
    }
}

fn checked_size(session: &Session, size: u32) -> anyhow::Result<u32> {
    let unit = session.address_unit().bytes();
    ensure!(size >= unit, "each address here holds {unit} bytes, so an element cannot have {size}");
    ensure!(
        matches!(size, 1 | 2 | 4 | 8),
        "an element has 1, 2, 4 or 8 bytes, not {size}\nchoose with `size =`"
    );
    Ok(size)
}

/// A device's registers can be read too.
fn element(session: &Session, place: Place, size: u32, index: u32) -> anyhow::Result<u64> {
    let unit = session.address_unit();
    let length = size / unit.bytes();
    let start = place.address.wrapping_add(index * length);
    (0..length).try_fold(0, |value, offset| {
        let address = start.wrapping_add(offset);
        let from_memory = session.read_memory(address, unit.bytes() as usize);
        let little_endian =
            |bytes: &[u8]| bytes.iter().rfold(0, |all, &byte| all << 8 | u32::from(byte));
        let part = from_memory.map(little_endian).or_else(|| session.peek(unit, address));
        Ok(value | u64::from(part.with_context(|| no_memory(address))?) << (offset * unit.bits()))
    })
}

fn no_memory(address: u32) -> String {
    format!("there is no memory at address 0x{address:X}")
}

/// A string is its characters. Where there is one, each element takes one address.
fn encode(
    session: &Session,
    value: &Plain,
    size: Option<u32>,
    usual: u32,
) -> anyhow::Result<Vec<u8>> {
    let items = value.as_items().unwrap_or(std::slice::from_ref(value));
    let has_text = items.iter().any(|item| matches!(item, Plain::Text(_)));
    let usual = if has_text { session.address_unit().bytes() } else { usual };
    let size = checked_size(session, size.unwrap_or(usual))?;
    let has_floats = items.iter().any(|item| matches!(item, Plain::Float(_)));
    let mut bytes = Vec::new();
    let mut put = |raw: u64| bytes.extend(&raw.to_le_bytes()[..size as usize]);
    for item in items {
        match item {
            Plain::Text(text) => text.bytes().for_each(|byte| put(byte.into())),
            number => put(to_bits(number, size * 8, has_floats)?),
        }
    }
    Ok(bytes)
}
