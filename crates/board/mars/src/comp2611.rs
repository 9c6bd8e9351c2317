//! The game syscalls of HKUST's COMP2611. The course numbers them afresh each term. Here are
//! Pac-Man's, 200 to 213, and the general-purpose syscall 100.

mod art;
mod canvas;
mod general;
mod ghost;
mod maze;
mod pacman;
mod quiz;
mod sounds;
mod sprite;
mod text;

use std::ops::RangeInclusive;

use asmlab_cpu_mips::registers::{A0, A1, A2, A3, V0};
use asmlab_cpu_mips::{Field, Form, Instruction, Operation};
use asmlab_devices::{Picture, Scene, Screen, Stage};
use asmlab_machine::{Bus, Content, Core, Device, Image, Machine, Stop};

use crate::random::{Random, Streams};
use general::General;
use pacman::Pacman;

const GENERAL: u32 = 100;
const OTHER_TERMS: RangeInclusive<u32> = 101..=123;
const PACMAN: RangeInclusive<u32> = 200..=213;
const LONGEST_STRING: usize = 4096;

/// What went wrong, in a student's words. Any lines after the first are advice.
type Answer<T = ()> = Result<T, String>;

/// It is a device so that the screen can be painted from it.
#[derive(Clone)]
struct Course {
    game: Game,
    /// The game as it stood at the last redraw.
    shown: Game,
    random: Random,
    maze_address: Option<u32>,
    is_of_another_term: bool,
}

impl Device for Course {}

#[derive(Clone, Default)]
enum Game {
    #[default]
    None,
    Pacman(Pacman),
    General(General),
}

/// Whether a program asks for any of the course's syscalls, of whichever term.
pub fn is_game(image: &Image) -> bool {
    syscalls_in(image).any(is_game_syscall)
}

pub(crate) fn is_game_syscall(number: u32) -> bool {
    number == GENERAL || OTHER_TERMS.contains(&number) || PACMAN.contains(&number)
}

/// Gives a machine that has just booted the game syscalls.
pub fn add_games(machine: &mut Machine, image: &Image, seed: u64) {
    let devices = &mut machine.core.bus.devices;
    *devices.get_mut() = Stage(Some(scene));
    devices.add(Course {
        game: Game::None,
        shown: Game::None,
        random: Streams::new(!seed).get(0).clone(),
        maze_address: image.symbol(maze::LABEL).and_then(|symbol| symbol.address),
        is_of_another_term: syscalls_in(image).any(|number| OTHER_TERMS.contains(&number)),
    });
}

pub(crate) fn syscall(number: u32, core: &mut Core) -> Result<(), Stop> {
    if core.bus.devices.get::<Stage>().0.is_none() {
        return Err(Stop::Fault(format!(
            "syscall {number} belongs to the COMP2611 course's own version of MARS\n\
             choose that machine with `--machine comp2611`"
        )));
    }
    let answer = if PACMAN.contains(&number) {
        pacman::syscall(number, core)
    } else if number == GENERAL && !course(core).is_of_another_term {
        general::syscall(core)
    } else {
        Err("this game was written for another term's version of the COMP2611 syscalls\n\
             it uses numbers from 101 to 123, whose meanings change with each term's game\n\
             asmlab has Pac-Man's syscalls, 200 to 213, and syscall 100 with an action in $a0"
            .to_owned())
    };
    answer.map_err(Stop::Fault)
}

/// The constants that the code loads into `$v0` on its way to a `syscall`.
fn syscalls_in(image: &Image) -> impl Iterator<Item = u32> {
    let is_code =
        |address| image.line_at(address).is_some_and(|line| line.content == Content::Code);
    let chunks = image.chunks.iter().filter(move |chunk| is_code(chunk.address));
    let words = chunks.flat_map(|chunk| chunk.bytes.as_chunks().0);
    let mut loaded = None;
    words.filter_map(move |&bytes| {
        let word = u32::from_le_bytes(bytes);
        let instruction = Instruction::decode(0, word);
        use Operation::*;
        match instruction.operation {
            Syscall => return loaded,
            Addi | Addiu | Ori if instruction.rt == V0.0 && instruction.rs == 0 => {
                loaded = Some(instruction.immediate);
            }
            Jr | Jal | Jalr => loaded = None,
            _ if loaded.is_some() && names_v0_first(word) => loaded = None,
            _ => {}
        }
        None
    })
}

fn names_v0_first(word: u32) -> bool {
    let first = Form::of(word).and_then(|form| form.fields.first());
    matches!(first, Some(field @ (Field::Rd | Field::Rt)) if field.extract(word) == V0.0.into())
}

fn course(core: &mut Core) -> &mut Course {
    core.bus.devices.get_mut()
}

fn arguments(core: &Core) -> [i32; 4] {
    [A0, A1, A2, A3].map(|register| core.register(register) as i32)
}

fn string_at(core: &Core, register: &str, address: i32) -> Answer<String> {
    let bytes = core.bus.memory.bytes_from(address as u32);
    match bytes.iter().take(LONGEST_STRING).position(|&byte| byte == 0) {
        Some(length) => Ok(String::from_utf8_lossy(&bytes[..length]).into_owned()),
        None => Err(format!(
            "there is no string at address {address:#010x}\n\
             this syscall takes a string's address in {register}, as `la {register}, message` gives"
        )),
    }
}

fn redraw(core: &mut Core) {
    let course = course(core);
    course.shown = course.game.clone();
    let is_on = !matches!(course.shown, Game::None);
    *core.bus.devices.get_mut() = if is_on { Screen::Painted(paint) } else { Screen::Off };
}

fn paint(bus: &Bus) -> Picture {
    match &bus.devices.get::<Course>().shown {
        Game::Pacman(game) => art::paint(game),
        Game::General(game) => game.paint(),
        Game::None => unreachable!("the screen is off while there is no game"),
    }
}

fn scene(bus: &Bus) -> Scene {
    match &bus.devices.get::<Course>().game {
        Game::Pacman(game) => game.scene(),
        Game::General(game) => game.scene(),
        Game::None => Scene::default(),
    }
}

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> Option<T> {
    (!choices.is_empty()).then(|| choices[random.below(choices.len() as u32) as usize])
}

fn shuffle<T>(random: &mut Random, items: &mut [T]) {
    for last in (1..items.len()).rev() {
        items.swap(last, random.below(last as u32 + 1) as usize);
    }
}
