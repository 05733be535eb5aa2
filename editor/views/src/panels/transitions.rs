//! The transitions around the cursor, and searching all of them.

use arbitree_debugger::{Change, Heading, Mark, NodeState, Request, time};
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use arbitree_picture::card::Symbol;
use eframe::egui::{RichText, ScrollArea, Ui};

use super::lists;
use crate::fields::{self, Lines};
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

pub(super) const NOTHING_YET: &str = "Nothing has come from the robot yet.";

fn sign(ui: &Ui, state: NodeState) -> RichText {
    let symbol = match state {
        NodeState::Idle => return icons::ICON_REMOVE.rich_text().weak(),
        NodeState::Running => Symbol::Running,
        NodeState::Succeeded => Symbol::Succeeded,
        NodeState::Failed => Symbol::Failed,
        NodeState::Halted => Symbol::Halted,
    };
    icons::of_symbol(symbol).rich_text().color(palette(ui).color_of(symbol.badge(false).tone))
}

pub(crate) fn transitions(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let Some((about, frame)) = editor.transitions().zip(editor.frame()) else {
        return widgets::empty(ui, NOTHING_YET);
    };
    ui.horizontal(|ui| {
        widgets::from_right(ui, |ui| {
            let next = widgets::icon_button(ui, icons::ICON_CHEVRON_RIGHT, "Next match");
            out.push_if(next.clicked(), Request::Find(Some(Mark::Match), Heading::Forward));
            let previous = widgets::icon_button(ui, icons::ICON_CHEVRON_LEFT, "Previous match");
            out.push_if(previous.clicked(), Request::Find(Some(Mark::Match), Heading::Backward));
            fields::text(
                ui,
                out,
                Lines::One,
                &about.search,
                "Search, say: FollowPath failed",
                Change::Search,
            )
            .accessible_name("Search the transitions");
        });
    });
    if about.rows.is_empty() {
        return widgets::empty(ui, "Nothing nearby matches. The arrows search the whole history.");
    }
    // The list is a window around the cursor, so it is scrolled anew whenever that has moved.
    let shown = (frame.tick, about.search.clone());
    let has_moved = ui
        .data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(ui.scope_id()), shown.clone()))
        != shown;
    let (position, height) =
        (about.rows.partition_point(|row| row.at <= frame.tick), ui.spacing().interact_size.y);
    let most = about.rows.len() as f32 * height - ui.available_height();
    let offset = (position as f32 * height - ui.available_height() / 2.0).min(most).max(0.0);
    let area = if has_moved {
        ScrollArea::vertical().vertical_scroll_offset(offset)
    } else {
        ScrollArea::vertical()
    };
    lists::rows(ui, area, about.rows.len(), |ui, index| {
        let row = &about.rows[index];
        let (icon, text) = match &row.node {
            Some((_, name)) => (sign(ui, row.state), format!("{name} {}", row.state.name())),
            None if row.at == editor.state.first => (icons::ICON_FLAG.rich_text().weak(), "Start".into()),
            None => (
                icons::ICON_WARNING.rich_text().color(palette(ui).fallback),
                "Gap: transitions may be missing".into(),
            ),
        };
        if widgets::list_item(ui, row.at == frame.tick, icon, &text, &time(row.at)).clicked() {
            out.push(Request::GoTo(row.at));
            out.actions.extend(row.node.clone().map(|(key, _)| Action::RevealInstance(key)));
        }
    });
}
