//! What floats over the canvas: the legend, and the hint on an empty one.

use arbitree_graph::Kind;
use arbitree_model::Editor;
use arbitree_picture::card::LEGEND;
use eframe::egui::{self, Align, Align2, Color32, Rect, Ui};

use crate::icons::{self, Icon};
use crate::theme::palette;
use crate::widgets::{self, font};
use arbitree_picture::icons::{ANCHOR, LOCK};

pub(super) fn ui(ui: &mut Ui, view: Rect, editor: &Editor) {
    if editor.scene.cards.is_empty() && editor.state.connection.is_none() {
        let hint = "Double-click here to add a node, or drag one from the palette.\nA priority arbitrator or a sequence makes a good root.";
        let mut job =
            egui::text::LayoutJob::simple(hint.into(), font(15.0), palette(ui).weak, view.width() - 40.0);
        job.halign = Align::Center;
        let galley = ui.painter().layout_job(job);
        ui.painter().galley(view.center() - egui::vec2(0.0, galley.size().y / 2.0), galley, palette(ui).weak);
    }
    if editor.shows_legend {
        let area = egui::Area::new(ui.scope_id().with("legend"))
            .pivot(Align2::LEFT_BOTTOM)
            .fixed_pos(view.shrink(8.0).left_bottom());
        area.show(ui.ctx(), |ui| egui::Frame::popup(ui.style()).show(ui, legend));
    }
}

fn legend(ui: &mut Ui) {
    let palette = palette(ui);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    let entry = |ui: &mut Ui, icon: Icon, color: Color32, meaning: &str| {
        ui.horizontal(|ui| (ui.label(icon.rich_text().color(color)), ui.label(meaning)));
    };
    ui.horizontal_top(|ui| {
        for column in [&LEGEND[..1], &LEGEND[1..]] {
            ui.vertical(|ui| {
                for (title, symbols) in column {
                    widgets::section(ui, title);
                    for &symbol in *symbols {
                        entry(
                            ui,
                            icons::of_symbol(symbol),
                            palette.color_of(symbol.badge(false).tone),
                            symbol.meaning(),
                        );
                    }
                }
            });
            ui.add_space(12.0);
        }
        ui.vertical(|ui| {
            widgets::section(ui, "Options");
            entry(ui, icons::ICON_HORIZONTAL_RULE, palette.control, "the path in control");
            entry(ui, Icon::new(LOCK.0), palette.fallback, "not interruptible");
            entry(ui, Icon::new(ANCHOR.0), palette.text, "last resort");
            entry(ui, icons::ICON_BUG_REPORT, palette.rejected, "injected fault");
            entry(ui, icons::ICON_PAUSE_CIRCLE, palette.selection, "breakpoint");
            widgets::section(ui, "Families");
            for (kind, family) in [
                (Kind::Priority, "arbitrators"),
                (Kind::Sequence, "flow"),
                (Kind::Retry, "decorators"),
                (Kind::Action, "leaves that act"),
                (Kind::Condition, "leaves that answer"),
            ] {
                entry(ui, icons::of_kind(kind), palette.tint_of(kind), family);
            }
        });
    });
}
