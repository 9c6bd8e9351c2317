//! The menus, the buttons that move the run, and its speed.

use asmlab_session::{Language, Speed};
use egui::{
    Align, Button, Color32, ComboBox, Layout, Painter, Pos2, Role, Sense, Shape, Stroke,
    StrokeKind, TextStyle, Ui, WidgetInfo, vec2,
};

use crate::command::{Command, MENUS, Request};
use crate::dock::Pane;
use crate::document::Document;
use crate::run::Run;
use crate::speaker::Speaker;
use crate::store::Settings;
use crate::theme::Palette;

const GROUPS: [&[Command]; 2] = [
    &[Command::Run, Command::Pause, Command::Stop],
    &[Command::Back, Command::Step, Command::StepOver, Command::StepOut],
];
const LINES_PER_SECOND: [u32; 4] = [1, 3, 10, 30];
const PERCENTAGES: [u32; 7] = [5, 10, 25, 50, 100, 200, 500];
/// In less room than this, buttons are only pictures.
const WIDTH_FOR_WORDS: f32 = 1120.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Tempo {
    LinesPerSecond(u32),
    Machine(Speed),
}

pub struct Toolbar<'a> {
    pub document: Option<&'a Document>,
    pub settings: &'a Settings,
    pub tempo: &'a mut Tempo,
    pub speaker: &'a mut Speaker,
    pub requests: &'a mut Vec<Request>,
}

impl Tempo {
    pub fn apply(self, run: &mut Run) {
        let (lines, speed) = match self {
            Tempo::LinesPerSecond(lines) => (Some(lines), Speed::default()),
            Tempo::Machine(speed) => (None, speed),
        };
        run.pace.speed = speed;
        run.set_lines_per_second(lines);
    }

    fn name(self) -> String {
        match self {
            Tempo::LinesPerSecond(lines) => {
                format!("{} a second", super::count(lines.into(), "line"))
            }
            Tempo::Machine(Speed::Percent(100)) => "Normal speed".into(),
            Tempo::Machine(Speed::Percent(percent)) => format!("Games at {percent}%"),
            Tempo::Machine(Speed::Full) => "Flat out".into(),
        }
    }
}

impl Toolbar<'_> {
    pub fn show(mut self, ui: &mut Ui) {
        let has_words = ui.available_width() >= WIDTH_FOR_WORDS;
        ui.spacing_mut().interact_size.y = 28.0;
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.horizontal(|ui| {
            for (name, groups) in MENUS {
                let button = Button::new(name).frame_when_inactive(false);
                egui::containers::menu::MenuButton::from_button(button)
                    .ui(ui, |ui| self.show_menu(ui, name, groups));
            }
            if self.document.is_some() {
                for group in GROUPS {
                    ui.add_space(6.0);
                    ui.separator();
                    group.iter().for_each(|&command| self.show_button(ui, command, has_words));
                }
                ui.separator();
                self.show_speeds(ui);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.show_button(ui, Command::Theme, false);
                if self.speaker.has_sounded() && self.document.is_some() {
                    ui.toggle_value(&mut self.speaker.is_muted, "Mute");
                }
                if Command::RunTests.is_enabled(self.document) {
                    self.show_button(ui, Command::RunTests, has_words);
                }
            });
        });
    }

    fn show_menu(&mut self, ui: &mut Ui, name: &str, groups: &[&[Command]]) {
        ui.spacing_mut().interact_size.y = 21.0;
        if name == "File" {
            for language in Language::all() {
                let is_clicked = ui.button(format!("New {} program", language.name)).clicked();
                self.requests.extend(is_clicked.then_some(Request::New(language)));
            }
        }
        let panes = Pane::ALL.map(Command::Show);
        for (index, group) in
            groups.iter().copied().chain((name == "View").then_some(&panes[..])).enumerate()
        {
            if index > 0 || name == "File" {
                ui.separator();
            }
            group.iter().for_each(|&command| self.show_item(ui, command));
        }
    }

    fn show_item(&mut self, ui: &mut Ui, command: Command) {
        let is_enabled = command.is_enabled(self.document);
        let is_ticked = match command {
            Command::Checks => Some(self.settings.is_checking),
            Command::CheckThroughout => Some(self.document.is_some_and(|it| it.checks_throughout)),
            Command::Heat => Some(self.settings.shows_heat),
            _ => None,
        };
        let item = match is_ticked {
            Some(mut tick) => {
                ui.add_enabled(is_enabled, egui::Checkbox::new(&mut tick, command.name()))
            }
            None => ui.add_enabled(
                is_enabled,
                Button::new(command.name()).shortcut_text(command.key_name(ui.ctx())),
            ),
        };
        self.requests
            .extend(item.on_hover_text(command.explanation()).clicked().then(|| command.into()));
    }

    fn show_button(&mut self, ui: &mut Ui, command: Command, has_words: bool) {
        let (palette, is_enabled) = (Palette::of(ui), command.is_enabled(self.document));
        let is_main = is_enabled && command == Command::Run;
        let (ink, icon) = match command {
            _ if !is_enabled => {
                (palette.faint.gamma_multiply(0.6), palette.faint.gamma_multiply(0.5))
            }
            Command::Run => (palette.paper, palette.paper),
            Command::Stop => (palette.text, palette.breakpoint),
            Command::RunTests => (palette.text, palette.success),
            Command::Theme => (palette.text, palette.faint),
            _ => (palette.text, palette.accent),
        };
        let words =
            if has_words || command == Command::Run { command.name() } else { String::new() };
        let words = ui.painter().layout_no_wrap(words, TextStyle::Button.resolve(ui.style()), ink);
        let width = if words.is_empty() { 30.0 } else { words.size().x + 39.0 };
        let sense = if is_enabled { Sense::click() } else { Sense::hover() };
        let (place, response) = ui.allocate_exact_size(vec2(width, 28.0), sense);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, is_enabled, command.name()));
        if is_main || is_enabled && response.hovered() {
            ui.painter().rect_filled(
                place,
                5,
                if is_main { palette.success } else { palette.button },
            );
        }
        if response.has_focus() {
            ui.painter().rect_stroke(place, 5, (2.0, palette.accent), StrokeKind::Outside);
        }
        paint_icon(ui.painter(), command, place.left_center() + vec2(15.0, 0.0), icon);
        ui.painter().galley(place.left_center() + vec2(29.0, -words.size().y / 2.0), words, ink);
        let help = format!(
            "{}   {}\n{}",
            command.name(),
            command.key_name(ui.ctx()),
            command.explanation()
        );
        self.requests.extend(response.on_hover_text(help).clicked().then(|| command.into()));
    }

    fn show_speeds(&mut self, ui: &mut Ui) {
        let speeds =
            PERCENTAGES.map(Speed::Percent).into_iter().chain([Speed::Full]).map(Tempo::Machine);
        let before = *self.tempo;
        let list =
            ComboBox::from_id_salt("speed").width(140.0).height(500.0).selected_text(before.name());
        let list = list.show_ui(ui, |ui| {
            for choice in LINES_PER_SECOND.map(Tempo::LinesPerSecond).into_iter().chain(speeds) {
                ui.selectable_value(self.tempo, choice, choice.name());
            }
            ui.separator();
            self.show_item(ui, Command::Faster);
        });
        let help = "At normal speed, games keep real time and calculations run flat out";
        list.response.accessible_name("Speed").on_hover_text(help);
        let run = self.document.and_then(|document| document.run.as_ref());
        if *self.tempo != before
            && run.is_some_and(|run| run.is_moving() && run.is_typed_at_display())
        {
            self.requests.push(Command::Show(Pane::Display).into());
        }
    }
}

/// Drawn, so that no font has to have them.
fn paint_icon(painter: &Painter, command: Command, centre: Pos2, colour: Color32) {
    let points = |points: &[(f32, f32)]| {
        points.iter().map(|&(x, y)| centre + vec2(x, y)).collect::<Vec<_>>()
    };
    let line = |corners: &[(f32, f32)]| _ = painter.line(points(corners), Stroke::new(1.7, colour));
    let fill = |corners: &[(f32, f32)]| {
        _ = painter.add(Shape::convex_polygon(points(corners), colour, Stroke::NONE))
    };
    let block =
        |left: f32, right: f32| fill(&[(left, -5.0), (right, -5.0), (right, 5.0), (left, 5.0)]);
    let dot = || _ = painter.circle_filled(centre + vec2(0.0, 5.5), 2.0, colour);
    let arch = |way: f32| {
        line(
            &[(-7.0, 2.0), (-5.5, -2.0), (-2.5, -4.5), (1.0, -5.0), (4.0, -3.0), (6.0, 0.5)]
                .map(|(x, y)| (x * way, y)),
        );
        line(&[(1.5, 0.5), (6.3, 1.0), (7.0, -4.0)].map(|(x, y)| (x * way, y)));
        dot();
    };
    let arrow = |tail: f32, tip: f32| {
        let back = tip + 4.0 * (tail - tip).signum();
        line(&[(0.0, tail), (0.0, tip)]);
        line(&[(-4.0, back), (0.0, tip), (4.0, back)]);
        dot();
    };
    match command {
        Command::Run => fill(&[(-4.0, -6.0), (6.0, 0.0), (-4.0, 6.0)]),
        Command::Pause => {
            [(-5.0, -2.0), (2.0, 5.0)].into_iter().for_each(|(left, right)| block(left, right))
        }
        Command::Stop => block(-5.0, 5.0),
        Command::Back => arch(-1.0),
        Command::StepOver => arch(1.0),
        Command::Step => arrow(-8.0, 1.0),
        Command::StepOut => arrow(1.5, -7.0),
        Command::RunTests => line(&[(-6.0, 0.0), (-2.0, 4.5), (6.0, -5.0)]),
        _ => {
            painter.circle_stroke(centre, 6.5, (1.5, colour));
            fill(&[(0.0, -6.5), (4.6, -4.6), (6.5, 0.0), (4.6, 4.6), (0.0, 6.5)]);
        }
    }
}
