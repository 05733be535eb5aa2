//! The palettes as egui's dark and light style.

pub(crate) use arbitree_picture::palette::Palette;
use arbitree_picture::palette::{DARK, LIGHT};
use eframe::egui::{self, Color32, CornerRadius, FontId, Stroke, TextStyle, Theme, Ui, Visuals, vec2};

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
        options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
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
