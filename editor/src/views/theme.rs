//! Every colour of the window. Hue is for status alone, and always comes with a glyph.

use arbitree_picture::card::Tone;
use eframe::egui::{self, Color32, CornerRadius, FontId, Stroke, TextStyle, Theme, Ui, Visuals, vec2};

pub(crate) struct Palette {
    pub(crate) canvas: Color32,
    pub(crate) panel: Color32,
    pub(crate) field: Color32,
    pub(crate) card: Color32,
    pub(crate) raised: Color32,
    pub(crate) line: Color32,
    pub(crate) wire: Color32,
    pub(crate) text: Color32,
    pub(crate) weak: Color32,
    pub(crate) selection: Color32,
    pub(crate) control: Color32,
    pub(crate) rejected: Color32,
    pub(crate) fallback: Color32,
    /// Keywords, strings and numbers.
    pub(crate) code: [Color32; 3],
}

impl Palette {
    pub(crate) fn color_of(&self, tone: Tone) -> Color32 {
        match tone {
            Tone::Control => self.control,
            Tone::Rejected => self.rejected,
            Tone::Fallback => self.fallback,
            Tone::Neutral => self.text,
            Tone::Dim => self.weak,
        }
    }
}

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

// The green leans to blue and the red to magenta, which keeps them apart for red-green blindness.
const DARK: Palette = Palette {
    canvas: hex(0x14171c),
    panel: hex(0x1c2027),
    field: hex(0x101216),
    card: hex(0x272c36),
    raised: hex(0x313744),
    line: hex(0x39404d),
    wire: hex(0x687386),
    text: hex(0xe8ebf0),
    weak: hex(0x9aa4b4),
    selection: hex(0x7db2ff),
    control: hex(0x35dcae),
    rejected: hex(0xff6b7d),
    fallback: hex(0xffc145),
    code: [hex(0xb9a3ff), hex(0x9cd3e8), hex(0xe6b89c)],
};

const LIGHT: Palette = Palette {
    canvas: hex(0xeceff3),
    panel: hex(0xf8f9fb),
    field: hex(0xffffff),
    card: hex(0xffffff),
    raised: hex(0xe2e6ec),
    line: hex(0xccd2db),
    wire: hex(0x8b95a5),
    text: hex(0x14181f),
    weak: hex(0x566070),
    selection: hex(0x1f66d6),
    control: hex(0x00805f),
    rejected: hex(0xcc1f44),
    fallback: hex(0xa86400),
    code: [hex(0x6236c9), hex(0x0b6285), hex(0x99491a)],
};

pub(crate) fn palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

/// Status colours for marks on a world's own background.
pub(crate) fn palette_on(background: Color32) -> &'static Palette {
    if background.intensity() < 0.5 { &DARK } else { &LIGHT }
}

pub(crate) fn install(ctx: &egui::Context) {
    egui_material_icons::initialize(ctx);
    ctx.set_visuals_of(Theme::Dark, visuals(Visuals::dark(), &DARK));
    ctx.set_visuals_of(Theme::Light, visuals(Visuals::light(), &LIGHT));
    ctx.options_mut(|options| {
        options.fallback_theme = Theme::Dark;
        // A drag, too, must end the typing in a field, or the next shortcut lands there.
        options.input_options.surrender_focus_on = eframe::egui::SurrenderFocusOn::Presses;
    });
    ctx.all_styles_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Body, FontId::proportional(13.5)),
            (TextStyle::Button, FontId::proportional(13.5)),
            (TextStyle::Small, FontId::proportional(11.5)),
            (TextStyle::Heading, FontId::proportional(18.0)),
            (TextStyle::Monospace, FontId::monospace(12.5)),
        ]);
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.interact_size.y = 21.0;
        style.spacing.tooltip_width = 380.0;
        style.interaction.selectable_labels = false;
    });
}

fn visuals(mut visuals: Visuals, palette: &Palette) -> Visuals {
    (visuals.panel_fill, visuals.window_fill) = (palette.panel, palette.panel);
    (visuals.extreme_bg_color, visuals.faint_bg_color) = (palette.field, palette.card);
    (visuals.warn_fg_color, visuals.error_fg_color) = (palette.fallback, palette.rejected);
    (visuals.weak_text_color, visuals.hyperlink_color) = (Some(palette.weak), palette.selection);
    visuals.window_stroke = Stroke::new(1.0, palette.line);
    visuals.selection.bg_fill = palette.panel.lerp_to_gamma(palette.selection, 0.3);
    visuals.selection.stroke = Stroke::new(1.0, palette.text);
    // A blinking cursor would keep an idle window repainting.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (widget, fill, edge) in [
        (&mut widgets.noninteractive, palette.panel, palette.line),
        (&mut widgets.inactive, palette.raised, palette.line),
        (&mut widgets.hovered, palette.line, palette.wire),
        (&mut widgets.active, palette.line, palette.selection),
        (&mut widgets.open, palette.raised, palette.wire),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
        (widget.bg_stroke, widget.fg_stroke.color) = (Stroke::new(1.0, edge), palette.text);
        (widget.corner_radius, widget.expansion) = (CornerRadius::same(4), 0.0);
    }
    visuals
}
