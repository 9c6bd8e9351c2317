//! The state of what surrounds the processor.

use asmlab_session::{Session, Typing};
use egui::{Grid, Label, Ui};

use super::{count, grouped, scrolling};
use crate::run::Run;

pub fn show(ui: &mut Ui, run: &Run) {
    scrolling(ui, |ui| {
        Grid::new("devices").num_columns(2).spacing([16.0, 3.0]).show(ui, |ui| {
            for (device, state) in states(&run.session) {
                ui.weak(device);
                ui.add(Label::new(state).wrap());
                ui.end_row();
            }
        });
    });
}

fn states(session: &Session) -> Vec<(&'static str, String)> {
    let (seconds, rate) = (session.micros() as f64 / 1e6, grouped(session.steps_in(1_000_000)));
    let keyboard = match session.typing() {
        _ if session.wants_key_moves() => "The program follows keys as they go down and up",
        Typing::Keys => "The program takes each key as it is typed",
        Typing::Lines => "The program takes a line at a time",
    };
    let size =
        session.picture().filter(|_| session.has_drawn()).map(|it| (it.width(), it.height()));
    let mut screen = size.map_or("Nothing is drawn".into(), |(x, y)| format!("{x} × {y} pixels"));
    if let Some(mode) = session.video_mode() {
        screen += &format!(
            ", in {} mode {mode:X}h",
            if session.shows_text() { "text" } else { "graphics" }
        );
    }
    let mut states = vec![
        ("Clock", format!("{seconds:.3} s of machine time, at {rate} steps a second")),
        ("Keyboard", keyboard.into()),
        ("Mouse", if session.wants_mouse() { "In use" } else { "Not in use" }.into()),
        ("Screen", screen),
        ("Console", format!("{} printed", count(session.printed(), "byte"))),
        ("Sound", format!("{} so far", count(session.audio().count() as u64, "sound"))),
    ];
    if let Some(interrupts) = session.interrupts() {
        states.push(("Timer", format!("{:.1} ticks a second", interrupts.timer_rate)));
        let own = interrupts
            .vectors
            .iter()
            .enumerate()
            .filter(|(_, pc)| session.location_of(**pc).is_some());
        let own: Vec<_> = own
            .map(|(number, &pc)| format!("{number:02X}h goes to {}", session.name_of_code(pc)))
            .collect();
        states.push((
            "Handlers",
            if own.is_empty() { "None of the program's own".into() } else { own.join(", ") },
        ));
        let lines: Vec<_> =
            interrupts.in_service.iter().map(|line| format!("line {line}")).collect();
        states.extend((!lines.is_empty()).then(|| ("Being handled", lines.join(", "))));
    }
    states.extend(session.program().notes().iter().map(|note| ("Note", note.clone())));
    states
}
