//! What the window shows with nothing open: games, new programs and recent ones.

use std::path::PathBuf;

use asmlab_session::Language;
use egui::{
    Align2, Button, Color32, ColorImage, CursorIcon, FontId, Label, Rect, RichText, Role,
    ScrollArea, Sense, StrokeKind, TextureHandle, TextureOptions, Ui, WidgetInfo, vec2,
};

use crate::Game;
use crate::command::{Command, Request};
use crate::document::file_name;
use crate::store::{Settings, Store};
use crate::theme::Palette;

const WIDEST: f32 = 1360.0;
const GAP: f32 = 16.0;
const CAPTION_HEIGHT: f32 = 56.0;

/// Pictures are decoded when they are first shown.
pub struct StartPage(Vec<(Game, Option<TextureHandle>)>);

impl StartPage {
    pub fn new(games: Vec<Game>) -> StartPage {
        StartPage(games.into_iter().map(|game| (game, None)).collect())
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        settings: &Settings,
        store: &Store,
        requests: &mut Vec<Request>,
    ) {
        let side = ((ui.available_width() - WIDEST) / 2.0).max(40.0);
        let (width, top) =
            (ui.available_width() - 2.0 * side, (ui.available_height() - 640.0).max(60.0) / 2.5);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.add_space(top);
            ui.horizontal_top(|ui| {
                ui.add_space(side);
                ui.vertical(|ui| {
                    ui.set_width(width);
                    self.show_page(ui, settings, store, requests);
                });
            });
        });
    }

    fn show_page(
        &mut self,
        ui: &mut Ui,
        settings: &Settings,
        store: &Store,
        requests: &mut Vec<Request>,
    ) {
        ui.spacing_mut().item_spacing = vec2(GAP, 8.0);
        ui.label(RichText::new("asmlab").size(38.0).monospace().color(Palette::of(ui).accent));
        ui.label(
            RichText::new("Write assembly, run it, and step through it forwards and backwards.")
                .size(17.0)
                .weak(),
        );
        if !self.0.is_empty() {
            ui.add_space(18.0);
            ui.heading("Play a game, and see how it works");
            let width = ((ui.available_width() + GAP) / self.0.len().max(4) as f32 - GAP).floor();
            ui.horizontal(|ui| {
                for (game, texture) in &mut self.0 {
                    requests.extend(
                        show_game(ui, game, texture, width)
                            .then(|| Request::Play(game.path.into())),
                    );
                }
            });
        }
        ui.add_space(22.0);
        ui.columns_const(|[new, recent]| {
            show_new(new, requests);
            show_recent(recent, &settings.recent, store, requests);
        });
    }
}

/// Returns whether it was clicked.
fn show_game(ui: &mut Ui, game: &Game, texture: &mut Option<TextureHandle>, width: f32) -> bool {
    let palette = Palette::of(ui);
    let (card, response) =
        ui.allocate_exact_size(vec2(width, width * 0.66 + CAPTION_HEIGHT), Sense::click());
    response
        .widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Play {}", game.title)));
    let (frame, caption) = card.split_top_bottom_at_y(card.bottom() - CAPTION_HEIGHT);
    let painter = ui.painter_at(card);
    painter.rect_filled(card, 6, palette.chrome);
    painter.rect_filled(frame, egui::CornerRadius { nw: 6, ne: 6, sw: 0, se: 0 }, Color32::BLACK);
    let texture = texture.get_or_insert_with(|| {
        let png = eframe::icon_data::from_png_bytes(game.picture).unwrap_or_default();
        let image = ColorImage::from_rgba_unmultiplied(
            [png.width as usize, png.height as usize],
            &png.rgba,
        );
        let options = TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear));
        ui.ctx().load_texture(game.path, image, options)
    });
    let size = texture.size_vec2() * (frame.shrink(4.0).size() / texture.size_vec2()).min_elem();
    egui::Image::from_texture((texture.id(), size))
        .paint_at(ui, Rect::from_center_size(frame.center(), size));
    for (text, y, size, colour) in
        [(game.title, 8.0, 16.0, palette.text), (game.caption, 31.0, 13.0, palette.faint)]
    {
        painter.text(
            caption.min + vec2(12.0, y),
            Align2::LEFT_TOP,
            text,
            FontId::proportional(size),
            colour,
        );
    }
    let edge = if response.hovered() || response.has_focus() {
        (2.0, palette.accent)
    } else {
        (1.0, palette.border)
    };
    painter.rect_stroke(card, 6, edge, StrokeKind::Inside);
    response.on_hover_cursor(CursorIcon::PointingHand).clicked()
}

fn show_new(ui: &mut Ui, requests: &mut Vec<Request>) {
    let button = |text: &str| {
        Button::new(RichText::new(text).size(15.0)).min_size(vec2(120.0, 38.0)).corner_radius(6)
    };
    ui.heading("Start a program");
    ui.spacing_mut().item_spacing.x = 10.0;
    ui.spacing_mut().button_padding.x = 18.0;
    ui.horizontal_wrapped(|ui| {
        for language in Language::all() {
            let is_clicked = ui.add(button(&format!("New {}", language.name))).clicked();
            requests.extend(is_clicked.then_some(Request::New(language)));
        }
    });
    ui.add_space(14.0);
    ui.heading("Open your own");
    ui.horizontal_wrapped(|ui| {
        for command in [Command::Open, Command::OpenPath] {
            requests.extend(ui.add(button(&command.name())).clicked().then(|| command.into()));
        }
    });
    ui.weak("Or drop files, or an assignment's folder, on this window.");
}

fn show_recent(ui: &mut Ui, recent: &[Vec<PathBuf>], store: &Store, requests: &mut Vec<Request>) {
    ui.heading("Recent");
    if recent.is_empty() {
        ui.weak("The programs that you open will be listed here.");
    }
    ui.spacing_mut().item_spacing = vec2(10.0, 4.0);
    for (first, paths) in recent.iter().filter_map(|paths| Some((paths.first()?, paths))) {
        let place = match first.parent().filter(|folder| !folder.as_os_str().is_empty()) {
            _ if store.holds(first) => "not saved yet".into(),
            Some(folder) => folder.display().to_string(),
            None => "built in".into(),
        };
        ui.horizontal(|ui| {
            requests
                .extend(ui.link(file_name(first)).clicked().then(|| Request::Open(paths.clone())));
            ui.add(Label::new(RichText::new(place).weak()).truncate());
        });
    }
}
