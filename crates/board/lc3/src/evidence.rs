//! Which machine a program was written for, going by what is in it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use asmlab_asm_lc3::{Linked, addressed_words, addresses_of};
use asmlab_cpu_lc3::{INTERRUPT_TABLE, Instruction, Model, USER_START, decode};
use asmlab_machine::{Chunk, Content, Image};

use crate::adapters::{DDR, KBSR, MPR, TMI, TMR};

/// Where an operating system starts, just after the vector tables.
pub const SYSTEM_START: u32 = 0x0200;
const SYSTEM_CODE: Range<u32> = SYSTEM_START..USER_START as u32;
const USUAL_TRAPS: RangeInclusive<u8> = 0x20..=0x25;
const RTI: u16 = 0x8000;
const RET: u16 = 0xC1C0;
const RTT: u16 = 0xC1C1;

/// `None` if nothing tells.
pub fn likeliest_model(linked: &Linked, is_beside_pennsim: bool) -> Option<Model> {
    let image = &linked.image;
    let (code, data) = (words(image, Content::Code), words(image, Content::Data));
    let count = |wanted: u16| code.iter().filter(|&&word| word == wanted).count();
    let has_any = |wanted: &[u32]| data.iter().any(|&word| wanted.contains(&word.into()));

    // An object's data cannot be told from its code, and any number may look like a MUL.
    let mut typed = image.chunks.iter().flat_map(addressed_words).filter(|&(address, _)| {
        image.line_at(address).is_some_and(|line| line.content == Content::Code)
    });
    if typed.any(|(_, word)| is_pennsims(word)) || count(RTT) > 0 || has_any(&[TMR, TMI, MPR]) {
        return Some(Model::PennSim);
    }
    if has_whole_os(image) {
        return Some(if count(RTI) > count(RET) {
            Model::ThirdEdition
        } else {
            Model::SecondEdition
        });
    }
    let fills = |table: Range<u32>| {
        image.chunks.iter().any(|chunk| table.contains(&chunk.address) && !chunk.bytes.is_empty())
    };
    let keyboard_vector = u32::from(INTERRUPT_TABLE) + 0x80;
    if linked.has_lc3tools_object
        || count(RTI) > 0 && (supervisor_entry(linked).is_some() || fills(0..keyboard_vector))
    {
        return Some(Model::ThirdEdition);
    }
    // Only the second edition lets a program at x3000 set up its own interrupts.
    if count(RTI) > 0 && has_any(&[KBSR]) && (has_any(&[keyboard_vector]) || fills(0..SYSTEM_START))
    {
        return Some(Model::SecondEdition);
    }
    let (red, green, blue, white, row) = (0x7C00, 0x03E0, 0x001F, 0x7FFF, 128);
    let draws = has_any(&[0xC000])
        && (has_any(&[red, green]) || has_any(&[blue, white]) && has_any(&[row]));
    if draws || image.entry == SYSTEM_START || linked.has_pennsim_symbols || is_beside_pennsim {
        return Some(Model::PennSim);
    }
    let needs_privilege = fills(0..USER_START.into()) || has_any(&[KBSR, DDR]);
    (linked.has_source_of_several_blocks && !needs_privilege).then_some(Model::ThirdEdition)
}

/// Those that are `content`, or may be.
fn words(image: &Image, content: Content) -> Vec<u16> {
    let all = image.chunks.iter().flat_map(addressed_words);
    let may_be = |address| image.line_at(address).is_none_or(|line| line.content == content);
    all.filter(|&(address, _)| may_be(address)).map(|(_, word)| word).collect()
}

fn is_pennsims(word: u16) -> bool {
    decode(USER_START, word).is_pennsims()
}

/// A course's operating system brings the usual traps, and start-up code.
pub fn has_whole_os(image: &Image) -> bool {
    let is_loaded =
        |address| image.chunks.iter().any(|chunk| addresses_of(chunk).contains(&address));
    [0x20, 0x25, SYSTEM_START].into_iter().all(is_loaded)
}

/// The traps that a program uses, which neither it nor our operating system has a routine for.
pub fn missing_traps(image: &Image) -> BTreeSet<u8> {
    let vectors = words(image, Content::Code).into_iter().filter_map(|word| {
        let Instruction::Trap { vector, .. } = decode(USER_START, word) else { return None };
        Some(vector)
    });
    let table = trap_table(image);
    vectors.filter(|vector| !USUAL_TRAPS.contains(vector) && !table.contains_key(vector)).collect()
}

/// Whether a whole operating system has a routine for each of `vectors`. It sends the traps that
/// it lacks, xFF among them, to one place.
pub fn is_os_with(image: &Image, vectors: &BTreeSet<u8>) -> bool {
    let table = trap_table(image);
    let has_routine = |vector| table.get(vector) != table.get(&u8::MAX);
    has_whole_os(image) && vectors.iter().all(has_routine)
}

fn trap_table(image: &Image) -> BTreeMap<u8, u16> {
    let all = image.chunks.iter().flat_map(addressed_words);
    all.filter_map(|(address, word)| Some((address.try_into().ok()?, word))).collect()
}

/// A block of code in system memory that nothing points at, so that it can only be meant to run
/// first. The third edition's programs install their handlers from such a block.
pub fn supervisor_entry(linked: &Linked) -> Option<u32> {
    let image = &linked.image;
    let pointers = words(image, Content::Data);
    let is_start = |chunk: &&Chunk| {
        SYSTEM_CODE.contains(&chunk.address)
            && !pointers.contains(&(chunk.address as u16))
            && image.line_at(chunk.address).is_none_or(|line| line.content == Content::Code)
            && !linked.library.contains(&chunk.address)
    };
    image.chunks.iter().find(is_start).map(|chunk| chunk.address)
}
