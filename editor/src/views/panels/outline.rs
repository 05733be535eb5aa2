//! The graph as an indented list.

use arbitree_picture::card::{Tone, badges};
use eframe::egui::{AtomExt as _, Button, RichText, ScrollArea, Ui, vec2};

use super::lists;
use crate::model::action::Action;
use crate::model::editor::Editor;
use crate::views::outbox::Outbox;
use crate::views::theme::palette;
use crate::views::{canvas, icons, menus, widgets};

pub(crate) fn outline(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    if editor.scene.cards.is_empty() {
        return widgets::empty(ui, "The graph's nodes will be listed here.");
    }
    lists::rows(ui, ScrollArea::vertical(), editor.scene.cards.len(), |ui, index| {
        let card = &editor.scene.cards[index];
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.add_space(9.0 * card.depth.min(10) as f32);
        if card.node.children.is_empty() {
            ui.add_space(14.0);
        } else {
            let arrow = if card.hides > 0 { icons::ICON_CHEVRON_RIGHT } else { icons::ICON_EXPAND_MORE };
            let arrow = ui
                .add(Button::new(arrow.rich_text()).frame(false))
                .accessible_name(format!("Collapse or expand {}", card.id));
            out.push_if(arrow.clicked(), Action::ToggleCollapsed(card.id.clone()));
        }
        let tone = canvas::tone(editor, card);
        let report = editor.shown.report(&card.id).filter(|_| !matches!(tone, Tone::Dim | Tone::Neutral));
        let badge =
            report.and_then(|(_, report)| badges(report, tone == Tone::Control).into_iter().flatten().last());
        let (icon, color) = badge
            .map_or((icons::of_kind(card.node.kind), palette(ui).color_of(tone)), |badge| {
                (canvas::icon(badge.symbol), palette(ui).color_of(badge.tone))
            });
        let text = (
            icon.rich_text().color(color),
            RichText::new(card.node.name.as_deref().unwrap_or(&card.id))
                .color(palette(ui).color_of(tone))
                .atom_shrink(true),
        );
        let item = Button::selectable(editor.selection.contains(&card.id), text)
            .right_text("")
            .truncate()
            .min_size(vec2(ui.available_width(), 0.0));
        let item = ui.add(item).accessible_name(format!("Go to {}", card.id));
        out.push_if(item.clicked() || item.secondary_clicked(), Action::Reveal(None, card.id.clone()));
        item.context_menu(|ui| menus::of_selection(ui, editor, out));
    });
}
