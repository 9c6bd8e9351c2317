//! What Pac-Man looks like. Everything is drawn from shapes, when someone looks.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use asmlab_devices::{Picture, Quiz};

use super::canvas::{BLACK, Canvas, Stamp, WHITE, coverage, disc, length, mix, rounded_box};
use super::ghost::{FLASH_STEPS, Ghost};
use super::maze::{CELL, COLUMNS, Maze, ROWS, Spot};
use super::pacman::{Pacman, Player, Shield};
use super::text::{Style, Typeface};

const WIDTH: i32 = COLUMNS * CELL;
const HEIGHT: i32 = ROWS * CELL;

const FLOOR: u32 = 0x070914;
const PANEL: u32 = 0x121833;
const PALE: u32 = 0xe8edff;
const DIM: u32 = 0x9aa7d6;
const GOLD: u32 = 0xffd23f;
const ALARM: u32 = 0xff5c6c;
const SHIELD: u32 = 0x7df3ff;
const MESSAGE: u32 = 0x6dffa8;
const GHOSTS: [u32; 5] = [0xff5470, 0x3fd8c2, 0xff9a3c, 0xb48cff, 0x9be34f];

/// The walls of odd and even levels: their edge at the top and at the bottom of the screen.
const WALLS: [(u32, u32); 2] = [(0x38c6ff, 0x5a6bff), (0xff5fa8, 0xa65cff)];
/// How far a wall extends from the line through the middles of its cells.
const WALL_RADIUS: f32 = 11.5;
/// Of the curve where two walls meet.
const NOOK_RADIUS: f32 = 8.0;

pub fn paint(game: &Pacman) -> Picture {
    let typeface = Typeface::new();
    let mut picture = game.maze.backdrop.get_or_init(|| backdrop(&game.maze, &typeface)).clone();
    for point in game.points.values() {
        put_point(&mut picture, point.spot, point.value);
    }
    for player in game.players.values() {
        draw_player(&mut around(&mut picture, player.spot, CELL), player, game);
    }
    for ghost in game.ghosts.values() {
        draw_ghost(&mut around(&mut picture, ghost.spot, 2 * CELL), ghost, game);
    }
    if let Some(quiz) = &game.quiz {
        draw_quiz(&mut picture, quiz, game, &typeface);
    }
    typeface.write(&mut picture, "Score", (12, 21), Style::bold(15.0, DIM));
    typeface.write(&mut picture, &game.score.to_string(), (62, 21), Style::bold(21.0, WHITE));
    for (spot, text) in game.texts.values() {
        draw_text(&mut picture, text, *spot, &typeface);
    }
    picture
}

/// A canvas whose origin is the middle of the object at `spot`.
fn around(picture: &mut Picture, spot: Spot, reach: i32) -> Canvas<'_> {
    Canvas::new(picture, middle(spot), (reach, reach))
}

fn middle(spot: Spot) -> (i32, i32) {
    (spot.x.saturating_add(CELL / 2), spot.y.saturating_add(CELL / 2))
}

fn whole(picture: &mut Picture) -> Canvas<'_> {
    Canvas::new(picture, (0, 0), (WIDTH, HEIGHT))
}

fn wall_colours(maze: &Maze) -> (u32, u32) {
    WALLS[usize::from(maze.level % 2 == 0)]
}

fn backdrop(maze: &Maze, typeface: &Typeface) -> Picture {
    let mut picture = Picture::filled(WIDTH as u32, HEIGHT as u32, FLOOR);
    let (top, bottom) = wall_colours(maze);
    whole(&mut picture).paint(|x, y| {
        let distance = distance_to_wall(maze, x, y);
        let neon = mix(top, bottom, y / HEIGHT as f32);
        let halo = 0.3 * (-distance.abs() / 3.0).exp();
        let body = 0.17 * coverage(distance);
        (neon, coverage(distance.abs() - 0.9).max(halo + body))
    });
    let level = format!("Level {}", maze.level);
    typeface.write_centred(&mut picture, &level, (WIDTH * 2 / 3, 20), Style::bold(17.0, PALE));
    for (place, value) in (0..).zip([5, 10, 15, 20]) {
        let spot = Spot { x: WIDTH - 220 + 52 * place, y: HEIGHT - CELL + 3 };
        put_point(&mut picture, spot, value);
        let baseline = (spot.x + 26, spot.y + 20);
        typeface.write(&mut picture, &value.to_string(), baseline, Style::bold(13.0, DIM));
    }
    picture
}

/// Walls are what lies near the lines that join the middles of neighbouring wall cells.
fn distance_to_wall(maze: &Maze, x: f32, y: f32) -> f32 {
    let cell = CELL as f32;
    let (column, row) = ((x / cell - 0.5).floor(), (y / cell - 0.5).floor());
    let is_wall = |across: i32, down: i32| {
        let column = (column as i32 + across).clamp(0, COLUMNS - 1);
        !maze.is_open(Spot::of_cell(column, (row as i32 + down).clamp(0, ROWS - 1)))
    };
    // The point lies between the middles of four cells.
    let (left, top) = (x - (column + 0.5) * cell, y - (row + 0.5) * cell);
    let (right, bottom) = (cell - left, cell - top);
    let corners = [is_wall(0, 0), is_wall(1, 0), is_wall(1, 1), is_wall(0, 1)];
    if corners == [true; 4] {
        return -WALL_RADIUS;
    }
    let sides = [top, right, bottom, left];
    if let Some(open) = (0..4).find(|&open| (0..4).all(|it| corners[it] == (it != open))) {
        let inset = |side: usize| WALL_RADIUS + NOOK_RADIUS - sides[(open + side) % 4];
        if inset(1).min(inset(2)) > 0.0 {
            return NOOK_RADIUS - length(inset(1), inset(2));
        }
    }
    let nearest = (0..4).filter(|&corner| corners[corner]).map(|corner| {
        let is_joined = corners[(corner + 1) % 4];
        if is_joined { sides[corner] } else { length(sides[corner], sides[(corner + 3) % 4]) }
    });
    nearest.fold(cell, f32::min) - WALL_RADIUS
}

/// There are hundreds in every frame, of only four kinds.
fn put_point(picture: &mut Picture, spot: Spot, value: i32) {
    static STAMPS: LazyLock<[Stamp; 4]> = LazyLock::new(|| {
        [5, 10, 15, 20].map(|value| Stamp::new(12, |canvas| draw_point(canvas, value)))
    });
    STAMPS[(value.clamp(1, 20) as usize - 1) / 5].put(picture, middle(spot));
}

fn draw_point(canvas: &mut Canvas, value: i32) {
    match value {
        ..=5 => canvas.fill(0xffe9c7, |x, y| disc(x, y, 2.4)),
        6..=10 => {
            canvas.glow(0xffb347, 10.0, 0.5);
            canvas.shade(0xffb347, |x, y| disc(x, y, 4.2));
        }
        11..=15 => {
            let gem = |x: f32, y: f32| (1.3 * x.abs() + y.abs() - 7.0) * 0.6;
            canvas.glow(0x4ef0a0, 12.0, 0.5);
            canvas.fill(0x27c47e, gem);
            canvas.fill(0xa5ffd3, |x, y| gem(x, y).max(x));
        }
        _ => {
            canvas.glow(0xff8ad8, 12.0, 0.7);
            canvas.shade(0xffc4ee, |x, y| {
                let turn = (x.atan2(-y) + PI / 5.0).rem_euclid(TAU / 5.0) - PI / 5.0;
                let (along, aside) = (length(x, y) * turn.cos(), length(x, y) * turn.sin().abs());
                0.42 * (along - 8.5) + 0.91 * aside
            });
        }
    }
}

fn draw_player(canvas: &mut Canvas, player: &Player, game: &Pacman) {
    // He bites once in each cell, and rests with his mouth open.
    let gape = 0.4 + 0.35 * ((player.moves % 10) as f32 / 10.0 * TAU).cos();
    let (across, down) = (player.heading.0 as f32, player.heading.1 as f32);
    let (across, down) = (across / length(across, down), down / length(across, down));
    let facing = |x: f32, y: f32| (x * across + y * down, y * across.abs() + x * down.abs());
    let is_shielded = game.shield != Shield::Off;
    canvas.glow(if is_shielded { SHIELD } else { GOLD }, 27.0, 0.45);
    canvas.shade(GOLD, |x, y| {
        let (ahead, aside) = facing(x, y);
        disc(x, y, 13.0).max((ahead + 2.5) * gape.sin() - aside.abs() * gape.cos())
    });
    canvas.fill(0x2a1c00, |x, y| {
        let (ahead, aside) = facing(x, y);
        disc(ahead + 0.5, aside + 7.5, 1.9)
    });
    let has_blinked = game.shield == Shield::Fading && game.frame % 10 < 5;
    if is_shielded {
        let bubble = if has_blinked { ALARM } else { SHIELD };
        canvas.paint(|x, y| {
            let edge = disc(x, y, 18.0);
            (bubble, coverage(edge.abs() - 0.8).max(0.45 * (-edge.abs() / 2.5).exp()))
        });
    }
}

fn draw_ghost(canvas: &mut Canvas, ghost: &Ghost, game: &Pacman) {
    let colour = GHOSTS[ghost.rank % GHOSTS.len()];
    if ghost.flash_left > 0 {
        let left = ghost.flash_left as f32 / FLASH_STEPS as f32;
        canvas.paint(|x, y| (colour, left * coverage(disc(x, y, 56.0 - 40.0 * left).abs() - 2.0)));
    }
    let ripple = (game.frame % 16) as f32 / 16.0 * TAU;
    canvas.glow(colour, 27.0, 0.45);
    canvas.shade(colour, |x, y| {
        let hem = y - 11.5 - 1.8 * (x * 0.75 + ripple).sin();
        disc(x, (y + 1.0).min(0.0), 12.5).max(hem * 0.8)
    });
    let is_vampire = game.maze.level > 1;
    let (across, down) = (ghost.heading.0 as f32, ghost.heading.1 as f32);
    // Folding the face down its middle draws both eyes at once.
    let eyes = |x: f32, y: f32, look: f32| ((x - look * across).abs() - 5.0, y + 3.0 - look * down);
    canvas.fill(WHITE, |x, y| {
        let (x, y) = eyes(x, y, 1.0);
        let brow = if is_vampire { (-y - 0.55 * x - 2.0) * 0.9 } else { f32::MIN };
        disc(x, y * 0.85, 3.8).max(brow)
    });
    canvas.fill(if is_vampire { 0x8f0020 } else { 0x161b40 }, |x, y| {
        let (x, y) = eyes(x, y, 2.5);
        disc(x, y - 0.3, 2.0)
    });
    if is_vampire {
        canvas.fill(mix(colour, BLACK, 0.7), |x, y| rounded_box(x, y - 4.5, (5.5, 0.8), 0.8));
        canvas.fill(WHITE, |x, y| (((x.abs() - 3.0).abs() + 0.4 * (y - 9.5)) * 0.9).max(5.0 - y));
    }
}

/// A box with a coloured rim.
fn draw_panel(picture: &mut Picture, centre: (i32, i32), half: (i32, i32), rim: u32) {
    let shape = |x, y| rounded_box(x, y, (half.0 as f32, half.1 as f32), 12.0);
    let mut canvas = Canvas::new(picture, centre, (half.0 + 16, half.1 + 16));
    canvas.shadow(16.0, shape);
    canvas.fill(rim, shape);
    canvas.fill(PANEL, |x, y| shape(x, y) + 2.0);
}

/// Text on the top wall joins the score. Anywhere else it is an announcement, on a panel.
fn draw_text(picture: &mut Picture, text: &str, Spot { x, y }: Spot, typeface: &Typeface) {
    if y <= CELL {
        return typeface.write(picture, text, (x, y.saturating_sub(4)), Style::bold(21.0, MESSAGE));
    }
    let style = Style::bold(28.0, MESSAGE);
    let half_width = typeface.width(text, style) / 2;
    if half_width > 0 {
        let centre = (x.saturating_add(half_width), y - 10);
        draw_panel(picture, centre, (half_width + 22, 32), MESSAGE);
        typeface.write(picture, text, (x, y), style);
    }
}

fn draw_quiz(picture: &mut Picture, quiz: &Quiz, game: &Pacman, typeface: &Typeface) {
    const HALF_WIDTH: i32 = 270;
    const LEFT: i32 = WIDTH / 2 - HALF_WIDTH + 30;
    const LINE: i32 = 30;
    const CHOICE: i32 = 48;
    let style = Style::bold(22.0, WHITE);
    let lines = typeface.wrap(quiz.question, WIDTH - 2 * LEFT, style);
    let half_height = (136 + LINE * lines.len() as i32 + 4 * CHOICE) / 2;
    let (accent, heading) = match quiz.is_urgent {
        true => (ALARM, "Hurry! Time is nearly up"),
        false => (wall_colours(&game.maze).0, "Caught! Answer to earn a shield"),
    };
    let dimmed = picture.pixels().iter().map(|&pixel| mix(pixel, BLACK, 0.55)).collect();
    *picture =
        Picture::from_pixels(WIDTH as u32, HEIGHT as u32, dimmed).expect("it is the same size");
    draw_panel(picture, (WIDTH / 2, HEIGHT / 2), (HALF_WIDTH, half_height), accent);

    let mut y = HEIGHT / 2 - half_height + 42;
    typeface.write(picture, heading, (LEFT, y), Style::bold(17.0, accent));
    y += 10;
    for line in &lines {
        y += LINE;
        typeface.write(picture, line, (LEFT, y), style);
    }
    for (number, choice) in (1..).zip(quiz.choices) {
        y += CHOICE;
        let half = WIDTH / 2 - LEFT;
        Canvas::new(picture, (WIDTH / 2, y - 7), (half, 20))
            .fill(mix(PANEL, PALE, 0.08), |x, y| rounded_box(x, y, (half as f32, 20.0), 9.0));
        Canvas::new(picture, (LEFT + 22, y - 7), (14, 14))
            .shade(GOLD, |x, y| rounded_box(x, y, (13.0, 13.0), 6.0));
        let key = Style::bold(18.0, PANEL);
        typeface.write_centred(picture, &number.to_string(), (LEFT + 22, y - 1), key);
        typeface.write(picture, choice, (LEFT + 50, y), Style::plain(20.0, WHITE));
    }
    let hint = "Press 1, 2, 3 or 4. A wrong answer costs a life.";
    typeface.write_centred(picture, hint, (WIDTH / 2, y + 52), Style::plain(15.0, DIM));
}
