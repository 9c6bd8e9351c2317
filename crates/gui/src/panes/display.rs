//! The program's pixel screen, and the keys typed at it.

use asmlab_session::{Picture, Pointer, Speed};
use egui::{
    Align, ColorImage, ComboBox, Event, Id, Layout, PointerButton, Pos2, Rect, Role, Sense, Stroke,
    StrokeKind, TextureFilter, TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, pos2, vec2,
};

use super::keys::{self, KeyTaker};
use crate::run::Run;
use crate::theme::{self, Palette};

const PERCENTAGES: [u32; 7] = [5, 10, 25, 50, 100, 200, 500];
const MARGIN: f32 = 6.0;
/// Shrinking without blending would lose thin lines.
const CRISP: TextureOptions =
    TextureOptions { minification: TextureFilter::Linear, ..TextureOptions::NEAREST };

#[derive(Default)]
pub struct DisplayPane {
    /// It has the room of the source, registers and memory too.
    pub is_enlarged: bool,
    keys: KeyTaker,
    shown: Option<(Picture, TextureHandle)>,
    /// The pixel under the pointer.
    pointed: Option<(u32, u32)>,
    /// As the program was last told.
    mouse: Pointer,
}

impl DisplayPane {
    pub fn focus(&mut self) {
        self.keys.focus();
    }

    pub fn show(&mut self, ui: &mut Ui, run: &mut Run) {
        let response = ui.interact(ui.max_rect(), Id::unique("display"), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Display"));
        let typed = self.keys.take(ui, &response, run.session.wants_key_moves());
        if !typed.is_empty() && !run.has_ended() {
            run.send(&typed);
        }
        let Some(picture) = run.session.picture() else { return };
        theme::heading(ui, "Display", |ui| self.show_heading(ui, run, &picture));

        let room = ui.available_rect_before_wrap();
        let place = fit(&picture, room.shrink(MARGIN), ui.pixels_per_point());
        self.pointed = response.hover_pos().and_then(|pointer| pixel_at(pointer, place, &picture));
        self.follow_mouse(ui, run);
        let palette = Palette::of(ui);
        let texture = self.texture(ui, picture);
        egui::Image::from_texture((texture.id(), place.size())).paint_at(ui, place);
        let edge = if response.has_focus() { palette.accent } else { palette.border };
        ui.painter().rect_stroke(place, 0, Stroke::new(2.0, edge), StrokeKind::Outside);
        ui.advance_cursor_after_rect(room);
    }

    /// A button that is let go outside the picture is let go where the pointer left it.
    fn follow_mouse(&mut self, ui: &Ui, run: &mut Run) {
        if !run.session.wants_mouse() || run.has_ended() {
            return;
        }
        let before = self.mouse;
        let (x, y) = self.pointed.unwrap_or((before.x, before.y));
        let mut states = vec![Pointer { x, y, ..before }];
        for event in ui.input(|input| input.events.clone()) {
            let last = states[states.len() - 1];
            match event {
                Event::PointerButton { pressed: true, .. } if self.pointed.is_none() => {}
                Event::PointerButton { button: PointerButton::Primary, pressed, .. } => {
                    states.push(Pointer { left: pressed, ..last });
                }
                Event::PointerButton { button: PointerButton::Secondary, pressed, .. } => {
                    states.push(Pointer { right: pressed, ..last });
                }
                _ => {}
            }
        }
        for state in states {
            if std::mem::replace(&mut self.mouse, state) != state {
                run.point(state);
            }
        }
    }

    fn show_heading(&mut self, ui: &mut Ui, run: &mut Run, picture: &Picture) {
        let pointed = self.pointed.and_then(|(x, y)| Some((x, y, picture.pixel(x, y)?)));
        ui.weak(match pointed {
            Some((x, y, colour)) => format!("x {x}, y {y}: #{colour:06X}"),
            None => format!("{} × {}", picture.width(), picture.height()),
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.toggle_value(&mut self.is_enlarged, "Enlarge")
                .on_hover_text("Give the display the whole window");
            let speed = run.pace.speed;
            show_speeds(ui, &mut run.pace.speed);
            if run.pace.speed != speed {
                self.focus();
            }
            let takes_keys = run.is_typed_at_display() && (run.is_waiting() || run.is_moving());
            // There is no room for both this and a pixel's place.
            if takes_keys && pointed.is_none() {
                match (self.keys.has_focus(), run.is_waiting()) {
                    (false, _) => keys::show_badge(ui, "Click to type"),
                    (true, true) => keys::show_badge(ui, "Press a key"),
                    (true, false) => {}
                }
            }
        });
    }

    fn texture(&mut self, ui: &Ui, picture: Picture) -> &TextureHandle {
        self.shown.take_if(|(shown, _)| *shown != picture);
        let (_, texture) = self.shown.get_or_insert_with(|| {
            let size = [picture.width() as usize, picture.height() as usize];
            let image = ColorImage::from_rgb(size, &picture.to_rgb());
            (picture, ui.ctx().load_texture("display", image, CRISP))
        });
        texture
    }
}

fn show_speeds(ui: &mut Ui, speed: &mut Speed) {
    let name = |speed| match speed {
        Speed::Percent(percent) => format!("{percent}%"),
        Speed::Full => "Full".to_owned(),
    };
    let list = ComboBox::from_id_salt("speed").width(64.0).selected_text(name(*speed));
    let list = list.show_ui(ui, |ui| {
        for choice in PERCENTAGES.map(Speed::Percent).into_iter().chain([Speed::Full]) {
            ui.selectable_value(speed, choice, name(choice));
        }
    });
    list.response.accessible_name("Speed").on_hover_text("How fast the machine runs");
}

/// As large as fits with every pixel the same whole number of the monitor's, so that none is
/// blurred or fatter than the next. Only a picture too large for that is shrunk.
fn fit(picture: &Picture, room: Rect, dots_per_point: f32) -> Rect {
    let size = vec2(picture.width() as f32, picture.height() as f32);
    let most = (room.size().max(Vec2::ZERO) * dots_per_point / size).min_elem();
    let dots = size * if most >= 1.0 { most.floor() } else { most };
    let corner = (room.center() * dots_per_point - dots / 2.0).round();
    Rect::from_min_size(corner / dots_per_point, dots / dots_per_point)
}

fn pixel_at(pointer: Pos2, place: Rect, picture: &Picture) -> Option<(u32, u32)> {
    let share = (pointer - place.min) / place.size();
    let pixel = pos2(share.x * picture.width() as f32, share.y * picture.height() as f32);
    place.contains(pointer).then_some((pixel.x as u32, pixel.y as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_is_scaled_by_whole_dots_unless_it_is_too_large() {
        let room = Rect::from_min_size(pos2(10.0, 20.0), vec2(500.0, 400.0));
        let size = |width, height, dots| fit(&Picture::filled(width, height, 0), room, dots).size();
        assert_eq!(size(128, 124, 1.0), vec2(384.0, 372.0));
        assert_eq!(size(128, 100, 2.0), vec2(448.0, 350.0));
        assert_eq!(size(1000, 500, 1.0), vec2(500.0, 250.0));
    }
}
