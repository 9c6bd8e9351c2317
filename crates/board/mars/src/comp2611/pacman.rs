//! Syscalls 200 to 213. The program keeps the rules; these keep what is seen, and move the ghosts.

use std::collections::BTreeMap;
use std::sync::Arc;

use asmlab_cpu_mips::registers::{V0, V1};
use asmlab_devices::{Cue, Quiz, Scene, SceneObject};
use asmlab_machine::{Core, Domain};

use super::ghost::Ghost;
use super::maze::{self, CELL, Maze, Spot};
use super::quiz::Deck;
use super::{Answer, Course, Game, arguments, course, pick, redraw, sounds, string_at};
use crate::random::Random;

/// Of one type. The maze has 500 cells.
const MAX_OBJECTS: usize = 1000;
/// Drawn from evenly, so that the higher values are treats.
const POINT_VALUES: [i32; 16] = [5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 10, 10, 10, 15, 15, 20];
/// Of syscall 210, in iterations.
const SHORTEST_DURATION: u32 = 100;

const POINT: i32 = 0;
const PLAYER: i32 = 1;
const GHOST: i32 = 2;
const TEXT: i32 = 3;
const TYPE_NAMES: [&str; 4] = ["score point", "Pac-Man", "ghost", "text"];

/// Each type of object has ids of its own.
#[derive(Clone)]
pub struct Pacman {
    pub maze: Arc<Maze>,
    /// Shared with the frame on show, since they seldom change.
    pub points: Arc<BTreeMap<i32, Point>>,
    pub players: BTreeMap<i32, Player>,
    pub ghosts: BTreeMap<i32, Ghost>,
    pub texts: BTreeMap<i32, (Spot, Arc<str>)>,
    pub score: i32,
    pub shield: Shield,
    pub quiz: Option<Quiz>,
    /// How many redraws there have been.
    pub frame: u64,
    deck: Deck,
    ghosts_in_level: usize,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub spot: Spot,
    pub value: i32,
}

#[derive(Clone, Copy)]
pub struct Player {
    pub spot: Spot,
    pub heading: (i32, i32),
    pub moves: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shield {
    Off = 0,
    On = 1,
    Fading = 2,
}

pub fn syscall(number: u32, core: &mut Core) -> Answer {
    let [a0, a1, a2, a3] = arguments(core);
    let spot = Spot { x: a1, y: a2 };
    if number == 200 {
        course(core).game = Game::Pacman(Pacman::new(read_maze(core, 1)?));
        redraw(core);
        return Ok(());
    }
    let (game, random) = game_of(core)?;
    match number {
        201 => {
            game.frame += 1;
            redraw(core);
        }
        202 if a1 == 1 => sounds::cue(core, a0, Cue::Loop),
        202 if a1 == 2 => sounds::cue(core, a0, Cue::Stop),
        202 => sounds::cue(core, a0, Cue::Play),
        203 => game.score = a0,
        204 => {
            let maze = read_maze(core, a0)?;
            let (game, _) = game_of(core)?;
            (game.maze, game.ghosts_in_level) = (maze, 0);
        }
        205 => {
            if let Some(value) = game.create(a3, a0, spot, random)? {
                core.put(V0, value as u32);
            }
        }
        206 => game.place(a3, a0, spot)?,
        207 => {
            let text = string_at(core, "$a3", a3)?;
            add(&mut game_of(core)?.0.texts, TEXT, a0, (spot, text.into()))?;
        }
        208 => {
            let spot = find(&mut game.ghosts, GHOST, a0)?.spot;
            give_spot(core, spot);
        }
        209 => {
            let no_room = || format!("there is no open cell: `{}` holds only walls", maze::LABEL);
            let spot = pick(random, &game.maze.open_cells).ok_or_else(no_room)?;
            give_spot(core, spot);
        }
        210 => {
            let duration = SHORTEST_DURATION + random.below(2 * SHORTEST_DURATION);
            core.put(V0, duration);
        }
        211 => match a0 {
            0 => game.quiz = None,
            1 => {
                let answer = game.quiz.insert(game.deck.draw(random)).answer;
                core.put(V0, answer);
            }
            2 => game.quiz.iter_mut().for_each(|quiz| quiz.is_urgent = true),
            _ => return Err(bad_mode(211, a0, "1 to show the quiz, 0 to close it, or 2 to warn")),
        },
        212 => {
            let looks = [Shield::Off, Shield::On, Shield::Fading];
            let unknown = || bad_mode(212, a0, "1 for the shield, 0 for none, or 2 for it fading");
            game.shield = *looks.get(a0 as usize).ok_or_else(unknown)?;
        }
        _ => {
            let player = game.players.values().next().map(|player| player.spot);
            game.ghosts.values_mut().for_each(|ghost| ghost.step(&game.maze, player, random));
        }
    }
    Ok(())
}

impl Pacman {
    fn new(maze: Arc<Maze>) -> Pacman {
        Pacman {
            maze,
            points: Arc::default(),
            players: BTreeMap::new(),
            ghosts: BTreeMap::new(),
            texts: BTreeMap::new(),
            score: 0,
            shield: Shield::Off,
            quiz: None,
            frame: 0,
            deck: Deck::default(),
            ghosts_in_level: 0,
        }
    }

    /// Returns a score point's value.
    fn create(
        &mut self,
        kind: i32,
        id: i32,
        spot: Spot,
        random: &mut Random,
    ) -> Answer<Option<i32>> {
        match kind {
            POINT => {
                let value = POINT_VALUES[random.below(POINT_VALUES.len() as u32) as usize];
                add(Arc::make_mut(&mut self.points), kind, id, Point { spot, value })?;
                return Ok(Some(value));
            }
            PLAYER => add(&mut self.players, kind, id, Player { spot, heading: (1, 0), moves: 0 })?,
            GHOST => {
                add(&mut self.ghosts, kind, id, Ghost::new(spot, self.ghosts_in_level))?;
                self.ghosts_in_level += 1;
            }
            _ => return Err(bad_type(kind)),
        }
        Ok(None)
    }

    fn place(&mut self, kind: i32, id: i32, spot: Spot) -> Answer {
        match kind {
            POINT => find(Arc::make_mut(&mut self.points), kind, id)?.spot = spot,
            PLAYER => {
                let player = find(&mut self.players, kind, id)?;
                // A leap across the maze is not a turn.
                if spot != player.spot && spot.is_within(CELL as u32, player.spot) {
                    player.heading = player.spot.direction_to(spot);
                }
                (player.spot, player.moves) = (spot, player.moves + 1);
            }
            GHOST => find(&mut self.ghosts, kind, id)?.place(spot),
            TEXT => find(&mut self.texts, kind, id)?.0 = spot,
            _ => return Err(bad_type(kind)),
        }
        Ok(())
    }

    pub fn scene(&self) -> Scene {
        let object = |kind, &id, Spot { x, y }, value| SceneObject {
            kind,
            id,
            x,
            y,
            value,
            text: String::new(),
        };
        let points = self.points.iter().map(|(id, it)| object("point", id, it.spot, it.value));
        let shield = self.shield as i32;
        let players = self.players.iter().map(|(id, it)| object("pacman", id, it.spot, shield));
        let ghosts = self.ghosts.iter().map(|(id, it)| object("ghost", id, it.spot, 0));
        let counters = [("score", self.score), ("level", self.maze.level)]
            .map(|(kind, value)| object(kind, &0, Spot::default(), value));
        let texts = self.texts.iter().map(|(id, (spot, text))| SceneObject {
            text: text.to_string(),
            ..object("text", id, *spot, 0)
        });
        Scene {
            kinds: &["point", "pacman", "ghost", "score", "level", "text"],
            objects: points.chain(players).chain(ghosts).chain(counters).chain(texts).collect(),
            quiz: self.quiz.clone(),
        }
    }
}

fn game_of(core: &mut Core) -> Answer<(&mut Pacman, &mut Random)> {
    match course(core) {
        Course { game: Game::Pacman(game), random, .. } => Ok((game, random)),
        _ => Err("there is no game screen yet\n\
                  create it with syscall 200 before any of syscalls 201 to 213"
            .to_owned()),
    }
}

fn read_maze(core: &mut Core, level: i32) -> Answer<Arc<Maze>> {
    let address = course(core).maze_address;
    let bitmap = address.and_then(|address| core.bus.memory.bytes_from(address).first_chunk());
    let missing = || {
        format!(
            "this program has no maze: there is no variable called `{}`\n\
             syscalls 200 to 213 are Pac-Man's, which read 20 rows of 25 bytes there, 1 for a wall\n\
             a game written for another term's version of the COMP2611 syscalls cannot run",
            maze::LABEL
        )
    };
    Ok(Arc::new(Maze::new(bitmap.ok_or_else(missing)?, level)))
}

fn give_spot(core: &mut Core, spot: Spot) {
    core.put(V0, spot.x as u32);
    core.put(V1, spot.y as u32);
}

fn add<T>(objects: &mut BTreeMap<i32, T>, kind: i32, id: i32, object: T) -> Answer {
    if objects.len() == MAX_OBJECTS && !objects.contains_key(&id) {
        return Err(format!(
            "there are already {MAX_OBJECTS} {} objects, which is the most there can be\n\
             check that the loop that creates them ends",
            TYPE_NAMES[kind as usize]
        ));
    }
    objects.insert(id, object);
    Ok(())
}

fn find<T>(objects: &mut BTreeMap<i32, T>, kind: i32, id: i32) -> Answer<&mut T> {
    let ids = objects.keys().next().copied().zip(objects.keys().next_back().copied());
    objects.get_mut(&id).ok_or_else(|| {
        let name = TYPE_NAMES[kind as usize];
        let known = match ids {
            None => format!("no {name} has been created yet"),
            Some((first, last)) if first == last => format!("the only {name} has id {first}"),
            Some((first, last)) => format!("{name} ids run from {first} to {last}"),
        };
        format!(
            "there is no {name} with id {id}\n{known}\n\
             the id goes in $a0, and for syscall 206 the object's type goes in $a3"
        )
    })
}

fn bad_type(kind: i32) -> String {
    format!(
        "there is no type of object numbered {kind}\n\
         put the type in $a3: 0 for a score point, 1 for Pac-Man, 2 for a ghost"
    )
}

fn bad_mode(number: u32, mode: i32, modes: &str) -> String {
    format!("syscall {number} does not know what to do with {mode} in $a0\nit takes {modes}")
}
