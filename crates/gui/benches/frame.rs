//! The window's share of a frame, with a 10,000-line file open and a game running: laying out
//! every pane and turning it into triangles. The machine's share and the graphics card's are apart.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use asmlab_gui::{Link, Start, Window};
use asmlab_session::{Files, Home, Host, Program};
use egui::{Context, Event, Key, Modifiers, RawInput, Rect, Vec2};

const LINES: usize = 10_000;
const FRAMES: usize = 240;
const FRAME: Duration = Duration::from_micros(16_667);

/// The game, and then lines that never run.
struct LongGame;

impl Files for LongGame {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let line = |number| format!("spare{number}: addiu $t0, $t0, {number}  # never run\n");
        let game = asmlab_programs::PROGRAMS.get_file("pacman/pacman.s").unwrap();
        let game = game.contents_utf8().unwrap();
        let padding: String = (game.lines().count()..LINES).map(line).collect();
        let text = format!("{game}.text\n{padding}");
        (path == "game.s").then(|| text.into()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, _folder: &Path) -> Vec<String> {
        Vec::new()
    }
}

impl Host for LongGame {
    fn home(&self, _paths: &[PathBuf], _program: &Program) -> Option<Arc<dyn Home>> {
        None
    }
}

fn main() {
    println!("| Window | Median | 99th percentile | The machine's median |\n|---|---|---|---|");
    for size in [[1280.0, 720.0], [1920.0, 1080.0]] {
        let (mut machine, mut drawing): (Vec<_>, Vec<_>) = play(size.into()).into_iter().unzip();
        machine.sort();
        drawing.sort();
        let [median, worst, machine] =
            [drawing[FRAMES / 2], drawing[FRAMES * 99 / 100], machine[FRAMES / 2]];
        println!("| {}x{} | {median:.2?} | {worst:.2?} | {machine:.2?} |", size[0], size[1]);
    }
}

/// The machine's time and the window's, for each frame.
fn play(size: Vec2) -> Vec<(Duration, Duration)> {
    let (context, store) = (Context::default(), tempfile::tempdir().expect("a temporary folder"));
    let start = Start {
        launch: Default::default(),
        paths: vec!["game.s".into()],
        host: Arc::new(LongGame),
        link: Link::None,
        games: Vec::new(),
        store: store.path().into(),
        has_dialogs: false,
    };
    let mut window = Window::new(&context, start);
    while window.is_busy() {
        context.run_ui(RawInput::default(), |ui| window.show(ui)).drop_without_applying_deltas();
    }
    let mut pictures = 0;
    let mut frame = |events: Vec<Event>| {
        let input = RawInput {
            events,
            screen_rect: Some(Rect::ZERO.with_max_x(size.x).with_max_y(size.y)),
            ..RawInput::default()
        };
        let (started, mut machine) = (Instant::now(), Duration::ZERO);
        let mut output = context.run_ui(input, |ui| {
            let before = Instant::now();
            window.work(ui.ctx());
            machine += before.elapsed();
            window.draw(ui);
        });
        context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        pictures += output.textures_delta.set.len();
        output.drop_without_applying_deltas();
        let whole = started.elapsed();
        std::thread::sleep(FRAME.saturating_sub(whole));
        (machine, whole - machine)
    };
    let press = |key| Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    for event in [press(Key::F5), Event::Text("3".into()), press(Key::Enter)] {
        frame(vec![event]);
        (0..20).for_each(|_| _ = frame(Vec::new()));
    }
    let times = (0..FRAMES).map(|_| frame(Vec::new())).collect();
    assert!(pictures > FRAMES / 4, "the game did not run");
    times
}
