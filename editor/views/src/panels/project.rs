//! The trees of XML that is open, with who calls each, and its node models.

use arbitree_formats::xml::{Category, Change, Tree};
use arbitree_graph::edit::Edit;
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command};
use eframe::egui::{self, CollapsingHeader, Label, RichText, Ui};

use super::{lists, models};
use crate::fields::{self, Lines};
use crate::icons;
use crate::outbox::Outbox;
use crate::widgets::{self, section};

const BUTTONS_WIDTH: f32 = 96.0;
const NAME_WIDTH: f32 = 340.0;
const MOST_CALLERS: usize = 12;

pub(crate) fn project(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    if !editor.edits_xml() {
        return widgets::empty(
            ui,
            "Open BehaviorTree.CPP's XML, and its trees and node models are listed here.",
        );
    }
    lists::scrolling(ui, |ui| {
        section(ui, "Trees");
        for (index, tree) in editor.xml.trees.iter().enumerate() {
            ui.push_id(index, |ui| ui.horizontal(|ui| tree_row(ui, index, tree, editor, out)));
            ui.horizontal_wrapped(|ui| callers(ui, tree, editor, out));
            ui.add_space(4.0);
        }
        let beside = editor.shown_tree().map(|tree| tree.top.clone());
        name_field(ui, "", "Add a tree by its ID", out, |name| Change::AddTree { name, beside });
        section(ui, "Node models");
        ui.horizontal(|ui| {
            name_field(ui, "", "Add a node type by its ID", out, |id| Change::Model {
                id,
                category: Category::Action,
            });
            out.push_if(ui.button(Command::LoadModels.label()).clicked(), Command::LoadModels);
        });
        for (index, model) in editor.xml.models.of_files().enumerate() {
            CollapsingHeader::new(format!("{}   ({})", model.id, model.category.tag())).id_salt(index).show(
                ui,
                |ui| {
                    ui.set_max_width(480.0);
                    models::ui(ui, model, out);
                },
            );
        }
    });
}

fn name_field(
    ui: &mut Ui,
    current: &str,
    hint: &str,
    out: &mut Outbox,
    change: impl FnOnce(String) -> Change,
) {
    ui.allocate_ui(egui::vec2(NAME_WIDTH, ui.spacing().interact_size.y), |ui| {
        ui.set_width(NAME_WIDTH);
        fields::text(ui, out, Lines::One, current, hint, |name| change(name.trim().into()))
            .accessible_name(hint);
    });
}

fn tree_row(ui: &mut Ui, index: usize, tree: &Tree, editor: &Editor, out: &mut Outbox) {
    let (name, is_root) = (&tree.name, editor.document().root.as_ref() == Some(&tree.top));
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        out.push_if(
            widgets::icon_button(ui, icons::ICON_VISIBILITY, &format!("Show {name}")).clicked(),
            Action::ShowTree(index),
        );
        ui.add_enabled_ui(!is_root, |ui| {
            out.push_if(
                widgets::icon_button(ui, icons::ICON_PLAY_CIRCLE, &format!("Make {name} the root")).clicked(),
                Edit::SetRoot(tree.top.clone()),
            );
            out.push_if(
                widgets::icon_button(ui, icons::ICON_DELETE, &format!("Remove {name}")).clicked(),
                Change::RemoveTree(tree.top.clone()),
            );
        });
    });
    name_field(ui, name, &format!("ID of {name}"), out, |name| Change::RenameTree {
        top: tree.top.clone(),
        name,
    });
    ui.add(Label::new(RichText::new(&tree.file).weak()).truncate());
}

fn callers(ui: &mut Ui, tree: &Tree, editor: &Editor, out: &mut Outbox) {
    ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
    ui.spacing_mut().interact_size.y = 0.0;
    ui.add_space(BUTTONS_WIDTH);
    let callers = Vec::from_iter(tree.callers.chunk_by(|one, other| one.0 == other.0));
    ui.weak(match editor.document().root.as_ref() == Some(&tree.top) {
        true => "It is the root.",
        false if callers.is_empty() => "Nothing calls it.",
        false => "Called by",
    });
    for (index, calls) in callers.iter().take(MOST_CALLERS).enumerate() {
        let times = if calls.len() > 1 { format!(" ×{}", calls.len()) } else { String::new() };
        let comma = if index + 1 < callers.len() { "," } else { "" };
        let link = ui.link(format!("{}{times}{comma}", calls[0].0));
        out.push_if(link.clicked(), Action::Reveal(None, calls[0].1.clone()));
    }
    if callers.len() > MOST_CALLERS {
        ui.weak(format!("and {} more", callers.len() - MOST_CALLERS));
    }
}
