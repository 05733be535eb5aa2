//! The graph as an indented list.

use arbitree_graph::Id;
use arbitree_graph::edit::Edit;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use arbitree_picture::card::{Tone, badges};
use arbitree_picture::scene::Card;
use eframe::egui::{AtomExt as _, Button, Response, RichText, ScrollArea, Sense, Ui, vec2};

use super::lists;
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{canvas, icons, menus, widgets};

pub(crate) fn outline(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    if editor.scene.cards.is_empty() {
        return widgets::empty(ui, "The graph's nodes will be listed here.");
    }
    lists::rows(ui, ScrollArea::vertical(), editor.scene.cards.len(), |ui, index| {
        let card = &editor.scene.cards[index];
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.add_space(9.0 * card.depth.min(10) as f32);
        let is_call = editor.can_expand(&card.node);
        if card.node.children.is_empty() && !is_call {
            ui.add_space(14.0);
        } else {
            let is_closed = card.hides > 0 || (is_call && !editor.scene.is_expanded(card));
            let arrow = if is_closed { icons::ICON_CHEVRON_RIGHT } else { icons::ICON_EXPAND_MORE };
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
                (icons::of_symbol(badge.symbol), palette(ui).color_of(badge.tone))
            });
        let text = (
            icon.rich_text().color(color),
            RichText::new(card.node.title(&card.id)).color(palette(ui).color_of(tone)).atom_shrink(true),
        );
        let item = Button::selectable(editor.focus.selection.contains(&card.id), text)
            .right_text("")
            .sense(Sense::click_and_drag())
            .truncate()
            .min_size(vec2(ui.available_width(), 0.0));
        let item = ui.add(item).accessible_name(format!("Go to {}", card.id));
        out.push_if(item.clicked() || item.secondary_clicked(), Action::Reveal(None, card.id.clone()));
        item.context_menu(|ui| menus::of_selection(ui, editor, out));
        if card.parent.is_some() {
            item.dnd_set_drag_payload(Dragged(card.id.clone()));
        }
        offer_drop(ui, &item, card, editor, out);
    });
}

struct Dragged(Id);

/// A node that is dropped on the upper or lower half of a line goes before or after that node.
fn offer_drop(ui: &Ui, line: &Response, card: &Card, editor: &Editor, out: &mut Outbox) -> Option<()> {
    let (Dragged(child), scene) = (&*line.dnd_hover_payload::<Dragged>()?, &editor.scene);
    let ((parent, index), (old_parent, old_index)) = (card.parent?, scene.card(child)?.parent?);
    let is_after = ui.ctx().pointer_interact_pos()?.y > line.rect.center().y;
    let gap = index + usize::from(is_after);
    let reorder = Edit::Reorder {
        child: child.clone(),
        to: gap - usize::from(parent == old_parent && old_index < gap),
    };
    let rewire = (parent != old_parent)
        .then(|| Edit::Rewire { child: child.clone(), parent: scene.cards[parent].id.clone() });
    ui.painter().hline(
        line.rect.x_range(),
        if is_after { line.rect.bottom() } else { line.rect.top() },
        (2.0, palette(ui).selection),
    );
    out.push_if(
        line.dnd_release_payload::<Dragged>().is_some(),
        Edit::All(rewire.into_iter().chain([reorder]).collect()),
    );
    Some(())
}
