//! INT 5Ch: NetBIOS names and datagrams. It has no sessions.

use asmlab_cpu_x86::registers::{BX, ES};
use asmlab_cpu_x86::{far_pointer, interrupts};
use asmlab_devices::{End, LONGEST_DATAGRAM, Network, NetworkName, Packet};
use asmlab_machine::{Bus, Core, Device, Stop};

use super::block::{
    ADAPTER, ALREADY_OURS, BAD_ADAPTER, BAD_COMMAND, BAD_LENGTH, BAD_NUMBER, BUFFER, Block,
    CANCELLED, COMMAND, DONE, IN_USE_ELSEWHERE, LOCAL_NAME, NAME_DELETED, NAME_NUMBER,
    NO_SUCH_NAME, PENDING, POST_ROUTINE, REMOTE_NAME, RESULT, TABLE_FULL, TOO_LATE_TO_CANCEL,
    TOO_MANY_COMMANDS,
};
use super::post::{self, Post};
use crate::call::Call;

const VECTOR: u8 = 0x5c;
const NO_WAIT: u8 = 0x80;

/// The name that every adapter is made with.
const OWN_NUMBER: u8 = 1;
const ANY_NUMBER: u8 = 0xff;
const MOST_REQUESTS: usize = 64;
/// A claim that has had no answer by then is granted.
const CLAIM_MICROS: u64 = 2_000_000;

#[derive(Clone, Default)]
struct Adapter {
    names: Vec<(u8, NetworkName)>,
    /// Commands that are not complete, oldest first.
    requests: Vec<Request>,
    /// The control blocks of the calls that have not returned.
    waiting: Vec<u32>,
}

impl Device for Adapter {}

#[derive(Clone, Copy)]
struct Request {
    block: Block,
    routine: u32,
    job: Job,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Job {
    /// For a name, or for any.
    Receive(Option<NetworkName>),
    ReceiveBroadcast(NetworkName),
    Claim {
        name: NetworkName,
        ends_at: u64,
    },
}

/// How a command has begun.
enum Start {
    Complete(u8),
    /// Its routine is not called, or one that tries again would never stop.
    Refused(u8),
    Pending(Job),
}

pub fn install(bus: &mut Bus) {
    bus.devices.add(Adapter::default());
}

pub fn call(call: &mut Call) -> Result<(), Stop> {
    call.device::<Network>().is_used = true;
    let block = Block(far_pointer(call.word(ES), call.word(BX)));
    if !call.device::<Adapter>().waiting.contains(&block.0) {
        let waits = block.byte(call, COMMAND) & NO_WAIT == 0;
        let code = submit(call, block, waits)?;
        if !waits || code != DONE {
            call.set_al(code);
            return Ok(());
        }
        call.device::<Adapter>().waiting.push(block.0);
    } else if job_of(call, block).is_some_and(|job| !matches!(job, Job::Claim { .. })) {
        call.note_steady();
    }
    match job_of(call, block) {
        None => {
            call.device::<Adapter>().waiting.retain(|&other| other != block.0);
            call.set_al(block.byte(call, RESULT));
        }
        Some(Job::Claim { ends_at, .. }) => super::wait(call, ends_at),
        // With no end in sight it goes round a loop, which can be seen to be one.
        Some(_) => {
            interrupts::allow(call.core);
            call.core.pc = call.core.current;
        }
    }
    Ok(())
}

fn job_of(call: &mut Call, block: Block) -> Option<Job> {
    let mut requests = call.device::<Adapter>().requests.iter();
    requests.find(|request| request.block == block).map(|request| request.job)
}

/// Returns whether the command was accepted, as a result.
fn submit(call: &mut Call, block: Block, waits: bool) -> Result<u8, Stop> {
    let routine = if waits { 0 } else { block.pointer(call, POST_ROUTINE) };
    call.device::<Adapter>().requests.retain(|request| request.block != block);
    match start(call, block)? {
        Start::Refused(code) => {
            block.set_result(call, code);
            return Ok(code);
        }
        Start::Complete(code) => complete(call, block, routine, code),
        Start::Pending(job) => {
            block.set_result(call, PENDING);
            call.device::<Adapter>().requests.push(Request { block, routine, job });
            advance(call.core);
        }
    }
    Ok(DONE)
}

fn start(call: &mut Call, block: Block) -> Result<Start, Stop> {
    let (command, number) = (block.byte(call, COMMAND) & !NO_WAIT, block.byte(call, NAME_NUMBER));
    let (numbered, local) = (name_numbered(call, number), block.read(call, LOCAL_NAME));
    let is_full = call.device::<Adapter>().requests.len() == MOST_REQUESTS;
    Ok(match (command, numbered) {
        (0x10..=0x17 | 0x34, _) => {
            return Err(Stop::Fault(format!(
                "this machine's NetBIOS has no command {command:02X}h, which is for sessions\n\
                 send datagrams instead, with commands 20h and 21h"
            )));
        }
        (0x20..=0x23 | 0x30..=0x36, _) if block.byte(call, ADAPTER) > 1 => {
            Start::Refused(BAD_ADAPTER)
        }
        (0x21 | 0x23 | 0x30, _) if is_full => Start::Refused(TOO_MANY_COMMANDS),
        (0x21, _) if number == ANY_NUMBER => Start::Pending(Job::Receive(None)),
        (0x20..=0x23, None) => Start::Refused(BAD_NUMBER),
        (0x20, Some(from)) => send(call, block, from, Some(block.read(call, REMOTE_NAME))),
        (0x21, Some(name)) => Start::Pending(Job::Receive(Some(name))),
        (0x22, Some(from)) => send(call, block, from, None),
        (0x23, Some(name)) => Start::Pending(Job::ReceiveBroadcast(name)),
        (0x30 | 0x36, _) if matches!(local[0], 0 | b'*') => Start::Refused(NO_SUCH_NAME),
        (0x30 | 0x36, _) if has_name(call, local) => Start::Refused(ALREADY_OURS),
        (0x30, _) => {
            let clock = call.core.bus.clock;
            call.device::<Network>().claim(local, clock);
            let ends_at = clock.now() + clock.steps_in(CLAIM_MICROS);
            Start::Pending(Job::Claim { name: local, ends_at })
        }
        (0x36, _) => Start::Complete(add_name(call, block, local)),
        (0x31, _) if !has_name(call, local) => Start::Refused(NO_SUCH_NAME),
        (0x31, _) => {
            delete_name(call, local);
            Start::Complete(DONE)
        }
        (0x32, _) => {
            end_requests(call, CANCELLED, |_| true);
            let names = call.device::<Adapter>().names.clone();
            names.into_iter().for_each(|(_, name)| delete_name(call, name));
            Start::Complete(DONE)
        }
        (0x33, _) => {
            let status = status(call);
            Start::Complete(block.fill_buffer(call, &status))
        }
        (0x35, _) => {
            let other = Block(block.pointer(call, BUFFER));
            let code = if job_of(call, other).is_some() { DONE } else { TOO_LATE_TO_CANCEL };
            end_requests(call, CANCELLED, |request| request.block == other);
            Start::Complete(code)
        }
        _ => Start::Refused(BAD_COMMAND),
    })
}

fn complete(call: &mut Call, block: Block, routine: u32, code: u8) {
    block.set_result(call, code);
    if routine != 0 {
        post::add(call.core, Post { block: block.0, routine, code });
    }
}

fn end_requests(call: &mut Call, code: u8, is_chosen: impl Fn(&Request) -> bool) {
    let requests = &mut call.device::<Adapter>().requests;
    let ended: Vec<Request> = requests.extract_if(.., |request| is_chosen(request)).collect();
    for Request { block, routine, job } in ended {
        if let Job::Claim { name, .. } = job
            && !has_name(call, name)
        {
            call.device::<Network>().remove_name(name);
        }
        complete(call, block, routine, code);
    }
}

fn send(call: &mut Call, block: Block, from: NetworkName, to: Option<NetworkName>) -> Start {
    let (buffer, length) = (block.pointer(call, BUFFER), block.length(call));
    if length > LONGEST_DATAGRAM {
        return Start::Refused(BAD_LENGTH);
    }
    let data = call.bytes(buffer >> 16, buffer).take(length).collect();
    let clock = call.core.bus.clock;
    call.device::<Network>().send(Packet::Datagram { from, to, data }, clock);
    Start::Complete(DONE)
}

/// Ten zeros, and then the adapter's address.
fn own_name(call: &mut Call) -> NetworkName {
    let mut name = NetworkName::default();
    name[15] = if call.device::<Network>().end == Some(End::Second) { 2 } else { 1 };
    name
}

fn name_numbered(call: &mut Call, number: u8) -> Option<NetworkName> {
    if number == OWN_NUMBER {
        let name = own_name(call);
        if !call.device::<Network>().names().contains(&name) {
            call.device::<Network>().add_name(name);
        }
        return Some(name);
    }
    call.device::<Adapter>().names.iter().find(|(own, _)| *own == number).map(|&(_, name)| name)
}

fn has_name(call: &mut Call, name: NetworkName) -> bool {
    call.device::<Adapter>().names.iter().any(|(_, own)| *own == name)
}

fn add_name(call: &mut Call, block: Block, name: NetworkName) -> u8 {
    let names = &mut call.device::<Adapter>().names;
    let is_unused = |number: &u8| names.iter().all(|(own, _)| own != number);
    let Some(number) = (OWN_NUMBER + 1..ANY_NUMBER).find(is_unused) else { return TABLE_FULL };
    names.push((number, name));
    call.device::<Network>().add_name(name);
    block.write(call, NAME_NUMBER, &[number]);
    DONE
}

fn delete_name(call: &mut Call, name: NetworkName) {
    call.device::<Adapter>().names.retain(|(_, own)| *own != name);
    call.device::<Network>().remove_name(name);
    let jobs = [Job::Receive(Some(name)), Job::ReceiveBroadcast(name)];
    end_requests(call, NAME_DELETED, |request| jobs.contains(&request.job));
}

/// The adapter's address, counters that are all zero, and its table of names.
fn status(call: &mut Call) -> Vec<u8> {
    const REGISTERED: u8 = 4;
    let mut status = own_name(call)[10..].to_vec();
    let names = &call.device::<Adapter>().names;
    status.resize(58, 0);
    status.extend((names.len() as u16).to_le_bytes());
    for &(number, name) in names {
        status.extend(name.into_iter().chain([number, REGISTERED]));
    }
    status
}

/// Completes whatever can be.
pub fn advance(core: &mut Core) {
    let call = &mut Call::new(core, VECTOR);
    let mut index = 0;
    while let Some(&request) = call.device::<Adapter>().requests.get(index) {
        match try_to_finish(call, request) {
            Some(code) => end_requests(call, code, |other| other.block == request.block),
            None => index += 1,
        }
    }
}

fn try_to_finish(call: &mut Call, Request { block, routine, job }: Request) -> Option<u8> {
    if let Job::Claim { name, ends_at } = job {
        let has_ended = call.core.bus.clock.now() >= ends_at;
        let is_free = call.device::<Network>().answer(name).or(has_ended.then_some(true))?;
        return Some(if is_free { add_name(call, block, name) } else { IN_USE_ELSEWHERE });
    }
    let is_wanted = |packet: &Packet| match (job, packet) {
        (Job::Receive(wanted), Packet::Datagram { to: Some(to), .. }) => {
            wanted.is_none_or(|name| name == *to)
        }
        (Job::ReceiveBroadcast(_), Packet::Datagram { to: None, .. }) => true,
        _ => false,
    };
    let position = call.device::<Network>().datagrams.iter().position(is_wanted)?;
    // The routine may not have finished with the last one yet.
    if routine != 0 && post::is_pending(call.core) {
        return None;
    }
    let Packet::Datagram { from, data, .. } =
        call.device::<Network>().datagrams.remove(position)?
    else {
        return None;
    };
    block.write(call, REMOTE_NAME, &from);
    Some(block.fill_buffer(call, &data))
}

fn requests(core: &Core) -> impl Iterator<Item = &Request> {
    core.bus.devices.get::<Adapter>().requests.iter()
}

pub fn due(core: &Core) -> Option<u64> {
    let end = |request: &Request| match request.job {
        Job::Claim { ends_at, .. } => Some(ends_at),
        _ => None,
    };
    requests(core).filter_map(end).min()
}

pub fn is_receiving(core: &Core) -> bool {
    requests(core).next().is_some()
}

pub fn will_post(core: &Core) -> bool {
    requests(core).any(|request| request.routine != 0)
}
