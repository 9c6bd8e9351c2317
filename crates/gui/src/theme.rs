//! Colours and type, in light and dark.

use asmlab_session::{Severity, TokenKind};
use egui::{Color32, Context, FontId, Frame, Margin, Stroke, Style, TextStyle, Theme, Ui, vec2};

pub const MONO: FontId = FontId::monospace(13.0);
pub const ROW_HEIGHT: f32 = 18.0;

pub struct Palette {
    /// Behind source, values and output.
    pub paper: Color32,
    /// Behind bars and headings.
    pub chrome: Color32,
    pub button: Color32,
    pub border: Color32,
    pub text: Color32,
    pub faint: Color32,
    pub accent: Color32,
    /// Code quoted in a message.
    pub code: Color32,
    pub register: Color32,
    pub label: Color32,
    pub number: Color32,
    pub comment: Color32,
    pub heat: Color32,
    pub changed: Color32,
    pub breakpoint: Color32,
    pub success: Color32,
    pub warning: Color32,
    pub error: Color32,
}

const fn rgb(colour: u32) -> Color32 {
    Color32::from_rgb((colour >> 16) as u8, (colour >> 8) as u8, colour as u8)
}

const LIGHT: Palette = Palette {
    paper: rgb(0xffffff),
    chrome: rgb(0xf0f2f5),
    button: rgb(0xdfe3e9),
    border: rgb(0xcfd4dc),
    text: rgb(0x161a20),
    faint: rgb(0x5a6370),
    accent: rgb(0x0a5cc8),
    code: rgb(0x6f36b8),
    register: rgb(0x00707a),
    label: rgb(0x7a5200),
    number: rgb(0xb4400a),
    comment: rgb(0x5f7568),
    heat: rgb(0xff8a1f),
    changed: rgb(0xffe592),
    breakpoint: rgb(0xe5383b),
    success: rgb(0x14702f),
    warning: rgb(0x8f5a00),
    error: rgb(0xc4222c),
};

const DARK: Palette = Palette {
    paper: rgb(0x16191e),
    chrome: rgb(0x21252c),
    button: rgb(0x333943),
    border: rgb(0x383e49),
    text: rgb(0xe0e4ea),
    faint: rgb(0x929ba8),
    accent: rgb(0x6cb0ff),
    code: rgb(0xd0b0ff),
    register: rgb(0x5fd4cf),
    label: rgb(0xf0d080),
    number: rgb(0xffa874),
    comment: rgb(0x85998c),
    heat: rgb(0xd96a12),
    changed: rgb(0x614c10),
    breakpoint: rgb(0xe5383b),
    success: rgb(0x6fd08a),
    warning: rgb(0xe8b850),
    error: rgb(0xff7f7a),
};

impl Palette {
    pub fn of(ui: &Ui) -> &'static Palette {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }

    pub fn severity(&self, severity: Severity) -> Color32 {
        match severity {
            Severity::Error => self.error,
            Severity::Warning => self.warning,
        }
    }

    pub fn token(&self, kind: TokenKind) -> Color32 {
        match kind {
            TokenKind::Instruction => self.accent,
            TokenKind::Directive => self.code,
            TokenKind::Register => self.register,
            TokenKind::Label => self.label,
            TokenKind::Name => self.text,
            TokenKind::Number => self.number,
            TokenKind::Text => self.success,
            TokenKind::Comment => self.comment,
        }
    }

    /// Paper with a hint of `colour`.
    pub fn tint(&self, colour: Color32) -> Color32 {
        self.paper.lerp_to_gamma(colour, 0.16)
    }
}

pub fn install(context: &Context) {
    context.style_mut_of(Theme::Light, |style| apply(&LIGHT, style));
    context.style_mut_of(Theme::Dark, |style| apply(&DARK, style));
}

fn apply(palette: &Palette, style: &mut Style) {
    style.text_styles.insert(TextStyle::Body, FontId::proportional(14.0));
    style.text_styles.insert(TextStyle::Button, FontId::proportional(14.0));
    style.text_styles.insert(TextStyle::Monospace, MONO);
    style.text_styles.insert(TextStyle::Heading, FontId::proportional(19.0));
    style.text_styles.insert(TextStyle::Small, FontId::proportional(12.0));
    style.spacing.tooltip_width = 420.0;
    style.spacing.button_padding = vec2(8.0, 2.0);
    style.spacing.scroll = egui::style::ScrollStyle::solid();
    style.spacing.scroll.fade.strength = 0.0;
    style.spacing.scroll.kinetic.rubber_band = false;

    let visuals = &mut style.visuals;
    visuals.panel_fill = palette.paper;
    visuals.extreme_bg_color = palette.paper;
    visuals.window_fill = palette.chrome;
    visuals.window_stroke.color = palette.border;
    visuals.weak_text_color = Some(palette.faint);
    visuals.hyperlink_color = palette.accent;
    visuals.selection.bg_fill = palette.paper.lerp_to_gamma(palette.accent, 0.3);
    visuals.selection.stroke.color = palette.text;
    // Blinking would wake a paused window twice a second.
    visuals.text_cursor.blink = false;

    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = palette.text;
    widgets.noninteractive.bg_stroke.color = palette.border;
    widgets.noninteractive.weak_bg_fill = palette.chrome;
    widgets.inactive.fg_stroke.color = palette.text;
    widgets.inactive.weak_bg_fill = palette.button;
    widgets.inactive.bg_stroke = Stroke::new(1.0, palette.border);
    widgets.inactive.bg_fill = palette.border;
    widgets.hovered.weak_bg_fill = palette.button;
    widgets.hovered.bg_stroke = Stroke::new(1.0, palette.accent);
}

/// The frame of the toolbar, the status line and each pane's controls.
pub fn bar(ui: &Ui) -> Frame {
    Frame::new().fill(Palette::of(ui).chrome).inner_margin(Margin::symmetric(10, 4))
}

/// A strip of controls across the top of a pane.
pub fn strip<T>(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> T) -> T {
    let strip = Frame::new().inner_margin(Margin::symmetric(10, 4)).show(ui, |ui| {
        ui.take_available_width();
        ui.spacing_mut().interact_size.y = 21.0;
        ui.horizontal(add).inner
    });
    strip.inner
}

/// Something that the user should read, across the top of a pane.
pub fn banner(ui: &mut Ui, colour: Color32, add: impl FnOnce(&mut Ui)) {
    bar(ui).fill(Palette::of(ui).tint(colour)).show(ui, |ui| {
        ui.take_available_width();
        ui.horizontal_wrapped(add);
    });
}

pub fn character_width(ui: &Ui) -> f32 {
    ui.ctx().fonts_mut(|fonts| fonts.glyph_width(&MONO, '0'))
}
