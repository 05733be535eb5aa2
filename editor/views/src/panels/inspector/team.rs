//! The keys that the agents of a team share.

use arbitree_agent::Text;
use arbitree_graph::Combine;
use arbitree_graph::edit::Edit;
use arbitree_model::Editor;
use eframe::egui::{ComboBox, Ui};

use crate::fields;
use crate::outbox::Outbox;
use crate::widgets::{row, section};

pub(super) fn ui(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let (document, team) = (editor.document(), &editor.document().team);
    let untyped = document.blackboard.keys().map(|key| Text::from(key.trim_start_matches('@')));
    let declared = document.typed_keys().into_iter().map(|key| key.name).chain(untyped);
    let unshared = Vec::from_iter(declared.filter(|key| !team.keys.contains_key(key)).take(200));
    if unshared.is_empty() && team.keys.is_empty() {
        return;
    }
    let set = |key: &Text, combine: Option<Combine>| {
        let mut team = team.clone();
        match combine {
            Some(combine) => team.keys.insert(key.clone(), combine),
            None => team.keys.shift_remove(key),
        };
        Edit::SetTeam(team)
    };
    section(ui, "Shared by a team");
    for (key, &current) in team.keys.iter().take(200) {
        row(ui, key, current.help(), |ui| {
            ComboBox::from_id_salt(key).selected_text(current.name()).show_ui(ui, |ui| {
                for combine in Combine::ALL {
                    let choice =
                        ui.selectable_label(combine == current, combine.name()).on_hover_text(combine.help());
                    out.push_if(choice.clicked(), set(key, Some(combine)));
                }
                out.push_if(ui.selectable_label(false, "not shared").clicked(), set(key, None));
            });
        });
    }
    if !team.keys.is_empty() {
        row(
            ui,
            "team by",
            "The observation's field that names an agent's team. Without one, all are one team.",
            |ui| {
                let fields = editor.observed_paths(|_| true);
                fields::choice_or_text(ui, out, team.by.as_deref().unwrap_or_default(), &fields, |by| {
                    Edit::SetTeam(arbitree_graph::Team {
                        by: Some(by).filter(|by| !by.is_empty()),
                        ..team.clone()
                    })
                });
            },
        );
    }
    if !unshared.is_empty() {
        let list = ComboBox::from_id_salt("share").selected_text("Share a key…").show_ui(ui, |ui| {
            for key in &unshared {
                out.push_if(ui.selectable_label(false, &**key).clicked(), set(key, Some(Combine::First)));
            }
        });
        list.response.accessible_name("Share a key");
    }
}
