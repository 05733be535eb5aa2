//! The branches that a use of a subtree replaces.

use arbitree_graph::edit::{Edit, Table};
use arbitree_graph::settings::{FILE, REPLACE, ROOT};
use arbitree_graph::{Id, JsonMap, Node};
use arbitree_model::Editor;
use eframe::egui::{ComboBox, Ui};

use crate::outbox::Outbox;
use crate::{icons, widgets};

const MOST_CHOICES: usize = 200;

fn branches<'a>(node: &Node, editor: &'a Editor) -> Option<Vec<&'a Id>> {
    let document = match node.get(FILE) {
        Some(file) => editor.state.setup.as_ref()?.documents.get(&editor.path_of(file))?,
        None => editor.document(),
    };
    let tree = document.branch(node.get(ROOT).or(document.root.as_deref())?);
    Some(document.nodes.keys().filter(|id| tree.contains(*id)).take(MOST_CHOICES).collect())
}

/// Returns what has been chosen.
fn choice<'a>(
    ui: &mut Ui,
    name: &str,
    current: &str,
    choices: impl Iterator<Item = &'a Id>,
) -> Option<&'a Id> {
    let list = ComboBox::from_id_salt(name).selected_text(current).truncate().width(ui.available_width());
    let shown = list.show_ui(ui, |ui| {
        choices
            .filter(|id| ui.selectable_label(&***id == current, &***id).clicked())
            .fold(None, |_, id| Some(id))
    });
    shown.response.accessible_name(name);
    shown.inner.flatten()
}

pub(super) fn ui(ui: &mut Ui, id: &Id, node: &Node, editor: &Editor, out: &mut Outbox) {
    let current = Vec::from_iter(node.replacements());
    let set = |all: Vec<(&str, &str)>| {
        let all = JsonMap::from_iter(all.into_iter().map(|(branch, by)| (branch.into(), by.into())));
        let value = (!all.is_empty()).then(|| all.into());
        Edit::SetEntry { table: Table::Settings(id.clone()), key: REPLACE.spec.name.into(), value }
    };
    let (branches, document) = (branches(node, editor).unwrap_or_default(), editor.document());
    let free = || branches.iter().copied().filter(|branch| current.iter().all(|it| it.0 != &***branch));
    let tops = editor.scene.cards.iter().filter(|card| card.parent.is_none() && card.host.is_none());
    let tops = tops.filter(|card| !card.node.kind.is_helper() && node.local_subtree_root() != Some(&card.id));
    // Drafts come first, as a replacement is drawn before it is used.
    let mut tops =
        Vec::from_iter(tops.filter(|card| document.roots().all(|root| *root != card.id) && card.id != *id));
    tops.sort_by_key(|card| !card.is_draft);
    let tops = || tops.iter().take(MOST_CHOICES).map(|card| &card.id);
    widgets::section(ui, "Replaced branches");
    for (row, &(branch, by)) in current.iter().enumerate() {
        let (mut changed, mut edited) = (current.clone(), Some((branch, by)));
        ui.push_id(("replace", row), |ui| {
            ui.horizontal(|ui| {
                let mut pair = (branch, by);
                widgets::label_column(ui, |ui| {
                    pair.0 = choice(ui, "Branch", branch, free()).map_or(branch, |id| id)
                });
                widgets::from_right(ui, |ui| {
                    let is_removed =
                        widgets::field_button(ui, icons::ICON_CLOSE, &format!("Keep {branch}")).clicked();
                    pair.1 = choice(ui, "Replacement", by, tops()).map_or(by, |id| id);
                    edited = (!is_removed).then_some(pair);
                });
            });
        });
        changed.splice(row..=row, edited);
        out.push_if(changed != current, set(changed));
    }
    match tops().next() {
        Some(by) => {
            let added = choice(ui, "Replace a branch", "Replace a branch…", free());
            added.into_iter().for_each(|branch| out.push(set([&current[..], &[(branch, by)]].concat())));
        }
        None => drop(ui.weak("Draw a tree without a parent, and it can run here in the place of a branch.")),
    }
}
