//! Syscall 100, with an action in `$a0`: a screen of numbered objects, each a picture or a text.
//!
//! An early edition lists its pictures in an array, and names the background when it creates the
//! game. With no action for the background, it numbers redrawing and destroying one lower.

use std::sync::Arc;

use asmlab_cpu_mips::registers::T0;
use asmlab_devices::{Cue, Disk, Opening, Picture, Scene, SceneObject};
use asmlab_machine::{Core, Width};

use super::canvas::{BLACK, Canvas, WHITE, rounded_box};
use super::sprite::{LONGEST_SIDE, Sprite};
use super::text::{Style, Typeface};
use super::{Answer, Game, arguments, course, redraw, sounds, string_at};

const MAX_OBJECTS: i32 = 10_000;
const MAX_LISTED_PICTURES: i32 = 1000;
const LARGEST_FONT: i32 = 400;
/// In all the pictures together.
const MOST_PIXELS: usize = 1 << 24;

/// What stands in for pictures whose files are missing.
const PLAIN_BACKGROUND: u32 = 0x2b3a55;
const TILE_COLOURS: [u32; 6] = [0xffd23f, 0x6dd3ff, 0xff8a80, 0x8ce99a, 0xd0a8ff, 0xffb066];
const HALF_TILE: i32 = 16;

#[derive(Clone)]
pub struct General {
    size: (u32, u32),
    images: Arc<[Image]>,
    background: Option<usize>,
    objects: Arc<Vec<Object>>,
    is_early_edition: bool,
    /// What `$t0` pointed at when the game was created. Only the early edition means it.
    background_name: Option<String>,
}

struct Image {
    name: String,
    /// `None` if there is no such file. Hand-ins often come without their pictures.
    sprite: Option<Sprite>,
}

#[derive(Clone)]
struct Object {
    x: i32,
    y: i32,
    look: Look,
    style: Style,
}

#[derive(Clone)]
enum Look {
    Nothing,
    Image(usize),
    Text(Arc<str>),
}

pub fn syscall(core: &mut Core) -> Answer {
    let [action, a1, a2, a3] = arguments(core);
    let is_early = matches!(&course(core).game, Game::General(game) if game.is_early_edition);
    match action + i32::from(is_early && matches!(action, 5 | 6)) {
        1 => {
            let background_name = string_at(core, "$t0", core.register(T0) as i32).ok();
            course(core).game = Game::General(General::new(a1, a2, background_name)?);
        }
        2 => game_of(core)?.replace_objects(a1)?,
        3 if (1..=MAX_LISTED_PICTURES).contains(&a1) => load_listed(core, a1, a2)?,
        3 => {
            let names = string_at(core, "$a1", a1)?;
            let names = names.split(';').map(str::trim).filter(|name| !name.is_empty());
            game_of(core)?.images = load(names, core.bus.devices.get())?;
        }
        4 | 6 => {
            game_of(core)?;
            redraw(core);
        }
        5 => game_of(core)?.background = game_of(core)?.image(a1)?,
        7 => {
            course(core).game = Game::None;
            redraw(core);
        }
        // The course's manuals leave it out, but its games call it just before they exit.
        10 => sounds::cue(core, 0, Cue::Stop),
        11 => object(core, a1)?.look = game_of(core)?.image(a2)?.map_or(Look::Nothing, Look::Image),
        12 => {
            let object = object(core, a1)?;
            (object.x, object.y) = (a2, a3);
        }
        13 => object(core, a1)?.look = Look::Text(string_at(core, "$a2", a2)?.into()),
        14 => object(core, a1)?.look = Look::Text(a2.to_string().into()),
        15 => object(core, a1)?.style.colour = a2 as u32 & WHITE,
        16 => {
            let (size, is_italic) = (a2.clamp(1, LARGEST_FONT) as f32, core.register(T0) != 0);
            let style = &mut object(core, a1)?.style;
            *style = Style { size, is_bold: a3 != 0, is_italic, ..*style };
        }
        17 => sounds::cue(core, a1, Cue::Loop),
        18 => sounds::cue(core, a1, Cue::Play),
        _ => {
            return Err(format!(
                "syscall 100 has no action {action}\n\
                 put the action in $a0: 1 to 7 for the screen, 11 to 16 for an object, 17 or 18 for a sound\n\
                 a game that passes anything else was written for another term's version of the COMP2611 syscalls"
            ));
        }
    }
    Ok(())
}

fn game_of(core: &mut Core) -> Answer<&mut General> {
    match &mut course(core).game {
        Game::General(game) => Ok(game),
        _ => Err("there is no game yet\ncreate it first, with 1 in $a0 and syscall 100".to_owned()),
    }
}

fn object(core: &mut Core, id: i32) -> Answer<&mut Object> {
    let objects = Arc::make_mut(&mut game_of(core)?.objects);
    let count = objects.len();
    objects.get_mut(id as usize).ok_or_else(|| {
        format!(
            "there is no game object with id {id}\n\
             the id goes in $a1 and counts from 0; action 2 has made {count} objects"
        )
    })
}

/// The early edition's way: `array` holds the addresses of `count` names.
fn load_listed(core: &mut Core, count: i32, array: i32) -> Answer {
    let name = |index: i32| {
        let address = core.bus.peek(Width::W32, array.wrapping_add(4 * index) as u32);
        address.and_then(|address| string_at(core, "$a2", address as i32).ok())
    };
    let mut names: Vec<String> = (0..count).map(name).collect::<Option<_>>().ok_or(
        "action 3 cannot find the names of the pictures\n\
         put in $a1 the address of a string such as \"ship.png;rock.png\"",
    )?;
    let game = game_of(core)?;
    game.is_early_edition = true;
    game.background = game.background_name.as_ref().map(|_| names.len());
    names.extend(game.background_name.clone());
    game_of(core)?.images = load(names.iter().map(String::as_str), core.bus.devices.get())?;
    Ok(())
}

fn load<'a>(names: impl Iterator<Item = &'a str>, disk: &Disk) -> Answer<Arc<[Image]>> {
    let mut room = MOST_PIXELS;
    let mut load_one = |name: &str| {
        // A copy, so that the program's own open files are left alone.
        let mut disk = disk.clone();
        let file = disk.open(name, Opening::Read).and_then(|file| disk.read(file, usize::MAX));
        let Ok(file) = file else { return Ok(None) };
        let sprite = Sprite::decode(&file).ok_or_else(|| {
            format!(
                "`{name}` cannot be read as a picture\n\
                 it must be a PNG, GIF or JPEG file, at most {LONGEST_SIDE} pixels each way"
            )
        })?;
        let too_much = || format!("there is no room for `{name}`\nuse fewer or smaller pictures");
        room = room.checked_sub(sprite.pixel_count()).ok_or_else(too_much)?;
        Answer::Ok(Some(sprite))
    };
    names.map(|name| Ok(Image { name: name.to_owned(), sprite: load_one(name)? })).collect()
}

impl General {
    fn new(width: i32, height: i32, background_name: Option<String>) -> Answer<General> {
        if [width, height].iter().any(|side| !(1..=LONGEST_SIDE as i32).contains(side)) {
            return Err(format!(
                "a game screen cannot be {width} by {height} pixels\n\
                 put its width in $a1 and its height in $a2, each from 1 to {LONGEST_SIDE}"
            ));
        }
        let size = (width as u32, height as u32);
        Ok(General {
            size,
            images: Arc::default(),
            background: None,
            objects: Arc::default(),
            is_early_edition: false,
            background_name,
        })
    }

    fn replace_objects(&mut self, count: i32) -> Answer {
        if !(0..=MAX_OBJECTS).contains(&count) {
            return Err(format!(
                "a game cannot have {count} objects\nput their number, at most {MAX_OBJECTS}, in $a1"
            ));
        }
        let empty = Object { x: 0, y: 0, look: Look::Nothing, style: Style::plain(16.0, BLACK) };
        self.objects = Arc::new(vec![empty; count as usize]);
        Ok(())
    }

    /// A negative index means no picture.
    fn image(&self, index: i32) -> Answer<Option<usize>> {
        match usize::try_from(index).ok() {
            Some(index) if index >= self.images.len() => Err(format!(
                "there is no picture with index {index}\n\
                 indexes count from 0, and action 3 has loaded {} pictures",
                self.images.len()
            )),
            index => Ok(index),
        }
    }

    pub fn scene(&self) -> Scene {
        let objects = (0..).zip(self.objects.iter()).map(|(id, &Object { x, y, ref look, .. })| {
            let (kind, value, text) = match look {
                Look::Nothing => ("empty", 0, ""),
                Look::Image(index) => {
                    ("picture", *index as i32, self.images.get(*index).map_or("", |it| &it.name))
                }
                Look::Text(text) => ("text", 0, &**text),
            };
            SceneObject { kind, id, x, y, value, text: text.to_owned() }
        });
        Scene { kinds: &["picture", "text", "empty"], objects: objects.collect(), quiz: None }
    }

    pub fn paint(&self) -> Picture {
        let typeface = Typeface::new();
        let background = self.background.and_then(|index| self.images.get(index));
        let is_plain = background.is_some_and(|image| image.sprite.is_none());
        let colour = if is_plain { PLAIN_BACKGROUND } else { BLACK };
        let mut picture = Picture::filled(self.size.0, self.size.1, colour);
        if let Some(Image { sprite: Some(sprite), .. }) = background {
            sprite.draw(&mut picture, 0, 0);
        }
        for &Object { x, y, ref look, style } in self.objects.iter() {
            match *look {
                Look::Text(ref text) => typeface.write(&mut picture, text, (x, y), style),
                Look::Image(index) if index < self.images.len() => {
                    self.draw_image(&mut picture, &self.images[index], (x, y), &typeface);
                }
                _ => {}
            }
        }
        self.name_missing_files(&mut picture, &typeface);
        picture
    }

    /// A missing picture is a tile with its initials. Names that start alike share a colour.
    fn draw_image(
        &self,
        picture: &mut Picture,
        image: &Image,
        at: (i32, i32),
        typeface: &Typeface,
    ) {
        if let Some(sprite) = &image.sprite {
            return sprite.draw(picture, at.0, at.1);
        }
        let is_alike = |other: &Image| other.words().next() == image.words().next();
        let mut families: Vec<_> =
            self.images.iter().take_while(|other| !is_alike(other)).collect();
        families.dedup_by_key(|other| other.words().next().map(str::to_owned));
        let [x, y] = [at.0, at.1].map(|at| at.clamp(-99, 2 * LONGEST_SIDE as i32) + HALF_TILE);
        let half = HALF_TILE as f32;
        Canvas::new(picture, (x, y), (HALF_TILE, HALF_TILE))
            .shade(TILE_COLOURS[families.len() % TILE_COLOURS.len()], |x, y| {
                rounded_box(x, y, (half, half), 7.0)
            });
        let initials: String =
            image.words().filter_map(|word| word.chars().next()).take(3).collect();
        let style = Style::bold(13.0, BLACK);
        typeface.write_centred(picture, &initials.to_uppercase(), (x, y + 5), style);
    }

    fn name_missing_files(&self, picture: &mut Picture, typeface: &Typeface) {
        let mut missing = self.images.iter().filter(|image| image.sprite.is_none());
        let Some(Image { name, .. }) = missing.next() else { return };
        let note = match missing.count() {
            0 => format!("The picture {name} is not in the program's folder"),
            more => format!("The picture {name} and {more} more are not in the program's folder"),
        };
        let bottom = self.size.1 as i32;
        Canvas::new(picture, (0, bottom), (self.size.0 as i32, 20)).paint(|_, _| (BLACK, 0.6));
        typeface.write(picture, &note, (8, bottom - 6), Style::plain(13.0, WHITE));
    }
}

impl Image {
    fn words(&self) -> impl Iterator<Item = &str> {
        let file = self.name.rsplit(['/', '\\']).next().unwrap_or_default();
        file.split('.').next().unwrap_or_default().split(['_', '-', ' '])
    }
}
