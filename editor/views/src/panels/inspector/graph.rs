//! The settings of the graph as a whole: its world, rules, roles and its blackboard.

use arbitree_model::requests::FolderAction;
use std::collections::BTreeSet;

use arbitree_graph::OnFinish;
use arbitree_graph::edit::{Edit, Table};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, FileAction};
use eframe::egui::{ComboBox, Ui};
use serde_json::Number;

use super::table;
use crate::fields::{self, Allowed};
use crate::outbox::Outbox;
use crate::widgets::{self, row, section};

pub(super) fn ui(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    super::keys::all(ui, editor, out);
    ui.push_id("rules", |ui| super::rules::ui(ui, editor, out));
    table::ui(ui, "Blackboard keys", &Table::Blackboard, &editor.document().blackboard, None, out);
    world(ui, editor, out);
    ui.push_id("interface", |ui| super::interface::ui(ui, editor, out));
    roles(ui, editor, out);
    ui.push_id("team", |ui| super::team::ui(ui, editor, out));
    ui.push_id("assumptions", |ui| super::rules::assumptions(ui, editor, out));
    ui.add_space(8.0);
    widgets::empty(ui, "Select a node to see why it ran, and to edit it.");
}

fn world(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let document = editor.document();
    let (settings, known) = (document.world.clone().unwrap_or_default(), editor.registry.world_of(document));
    section(ui, "World");
    row(ui, "world", known.map_or("", |world| world.help), |ui| {
        let current = settings.script.as_deref().or(settings.name.as_deref());
        let current = current.unwrap_or(if settings.command.is_some() { "a program" } else { "blank" });
        ComboBox::from_id_salt("world").selected_text(current).truncate().show_ui(ui, |ui| {
            for world in editor.registry.worlds() {
                let chosen = ui
                    .selectable_label(world.name == current, world.name)
                    .on_hover_text(world.help)
                    .clicked();
                out.push_if(
                    chosen && world.name != current,
                    Edit::SetWorld { name: Some(world.name.into()), script: None },
                );
            }
            for script in editor.workspace.inventory.scripts.iter().filter(|script| script.is_world) {
                let chosen = ui
                    .selectable_label(script.path == current, &script.path)
                    .on_hover_text(&script.summary)
                    .clicked();
                out.push_if(
                    chosen && script.path != current,
                    Edit::SetWorld { name: None, script: Some(script.path.clone()) },
                );
            }
            out.push_if(
                ui.selectable_label(false, "New script…")
                    .on_hover_text("A world of your own, in Rhai.")
                    .clicked(),
                FolderAction::NewWorldScript,
            );
            let program = ui
                .selectable_label(settings.command.is_some(), "A program")
                .on_hover_text("A simulator in any language.");
            out.push_if(
                program.clicked() && settings.command.is_none(),
                Edit::SetWorldCommand(vec!["python3".into(), "sim.py".into()]),
            );
        });
        if let Some(path) = &settings.script {
            let edit = widgets::icon_button(ui, crate::icons::ICON_EDIT, "Edit the world's script");
            out.push_if(edit.clicked(), Action::OpenScript { path: editor.path_of(path), line: None });
        }
    });
    if let Some(command) = &settings.command {
        let set = |value| match serde_json::from_value(value) {
            Ok(command) => Edit::SetWorldCommand(command).into(),
            Err(_) => Action::Refuse("Write the command as [\"python3\", \"sim.py\"].".into()),
        };
        row(ui, "command", "It starts in the graph's folder.", |ui| {
            fields::value_as_it_is(ui, out, &command.clone().into(), Allowed::ANY_CONSTANT, set)
        });
        if editor.untrusted.is_some() {
            row(ui, "", "", |ui| {
                out.push_if(ui.button("Start the program…").clicked(), FileAction::AskForTrust)
            });
        }
    }
    let specs = known.map_or(&[][..], |world| &world.params);
    for spec in specs {
        let set =
            |value| Edit::SetEntry { table: Table::WorldParams, key: spec.name.into(), value: Some(value) };
        row(ui, spec.name, spec.help, |ui| {
            fields::value_as_it_is(
                ui,
                out,
                settings.params.get(spec.name).unwrap_or(&spec.default),
                Allowed::ANY_CONSTANT,
                set,
            )
        });
    }
    row(ui, "seconds a tick", "The world's time step.", |ui| {
        let dt = Number::from_f64(document.dt()).unwrap_or(0.into());
        fields::number(ui, out, &dt, false, 0.000_001, |dt| Edit::SetDt(dt.as_f64().unwrap_or_default()))
    });
    row(ui, "restart tree", "Whether a root tree starts again when it finishes, or ends the run.", |ui| {
        let restarts = document.on_finish == OnFinish::Restart;
        out.push_if(
            ui.checkbox(&mut restarts.clone(), ()).changed(),
            Edit::SetOnFinish(if restarts { OnFinish::Stop } else { OnFinish::Restart }),
        );
    });
    let mut others = settings.params;
    others.retain(|key, _| !specs.iter().any(|spec| spec.name == key));
    if known.is_none() || !others.is_empty() {
        table::ui(ui, "World parameters", &Table::WorldParams, &others, None, out);
    }
}

fn roles(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let document = editor.document();
    let of_world =
        editor.frame().into_iter().flat_map(|frame| &frame.agents).filter_map(|agent| agent.role.as_deref());
    let roles: BTreeSet<&str> = of_world.chain(document.roles.keys().map(String::as_str)).collect();
    if !roles.is_empty() {
        section(ui, "The root of each role");
    }
    for role in roles.into_iter().take(50) {
        row(ui, role, "", |ui| {
            let current = document.roles.get(role);
            ComboBox::from_id_salt("root")
                .selected_text(current.map_or("the graph's root", |id| id))
                .truncate()
                .show_ui(ui, |ui| {
                    let tops = editor
                        .scene
                        .cards
                        .iter()
                        .filter(|card| {
                            card.parent.is_none() && card.host.is_none() && !card.node.kind.is_helper()
                        })
                        .map(|card| Some(&card.id));
                    for root in std::iter::once(None).chain(tops.take(200)) {
                        let chosen = ui
                            .selectable_label(root == current, root.map_or("the graph's root", |id| id))
                            .clicked();
                        out.push_if(chosen, Edit::SetRole { role: role.into(), root: root.cloned() });
                    }
                });
        });
    }
}
