//! A node as an element of XML: its name, its ports and its conditions.

use arbitree_btcpp::{POSTCONDITIONS, PRECONDITIONS};
use arbitree_formats::xml::{Category, Change, Element, Port, has_library_rule};
use arbitree_graph::settings::SHARE_BLACKBOARD;
use arbitree_graph::{Id, Kind, Logic, Node};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command};
use eframe::egui::{self, Label, RichText, Ui};

use crate::fields::{self, Lines};
use crate::icons;
use crate::outbox::Outbox;
use crate::panels::models;
use crate::widgets::{self, row, section};

const MOST_COMPLETIONS: usize = 8;

/// An empty text removes the attribute.
fn set(id: &Id, name: &str, text: String) -> Change {
    Change::Attribute { id: id.clone(), name: name.into(), text: Some(text).filter(|text| !text.is_empty()) }
}

pub(super) fn ui(ui: &mut Ui, id: &Id, node: &Node, element: &Element, editor: &Editor, out: &mut Outbox) {
    if element.name.is_empty() {
        return conditions(ui, id, Some(node), out);
    }
    let model = editor.xml.models.get(&element.name, element.is_format_3);
    let text = |name: &str| element.attributes.get(name).map_or("", String::as_str);
    row(
        ui,
        if node.kind == Kind::Subtree { "tree" } else { "type" },
        model.map_or("", |model| &model.description),
        |ui| {
            let action = if node.kind == Kind::Subtree {
                Action::Enter(id.clone())
            } else {
                Command::ChangeKind.into()
            };
            out.push_if(widgets::button(ui, icons::of_kind(node.kind), &element.name).clicked(), action);
        },
    );
    row(ui, "name", "Tells it from other nodes of its type.", |ui| {
        drop(fields::text(ui, out, Lines::One, text("name"), &element.name, |name| set(id, "name", name)))
    });
    if let Some(flag) = element.sharing_attribute {
        let shares = node.get(SHARE_BLACKBOARD);
        let toggled = ui
            .checkbox(&mut shares.clone(), flag)
            .on_hover_text("The tree uses the keys of its caller.")
            .changed();
        out.push_if(toggled, set(id, flag, if shares { "" } else { "true" }.into()));
    }
    let declared = model.map_or(&[][..], |model| &model.ports);
    let is_other = |name: &&String| {
        !name.starts_with('_')
            && !["name", "ID"].contains(&name.as_str())
            && declared.iter().all(|port| port.name != **name)
    };
    let others = Vec::from_iter(
        element.attributes.keys().filter(is_other).map(|name| Port { name: name.clone(), ..Port::default() }),
    );
    let takes_any = model.is_none_or(|model| model.category == Category::SubTree);
    if takes_any || !declared.is_empty() || !others.is_empty() {
        section(ui, "Ports");
    }
    for (index, port) in declared.iter().chain(&others).enumerate() {
        ui.push_id(("port", index), |ui| {
            port_ui(ui, id, port, index < declared.len(), text(&port.name), editor, out)
        });
    }
    if takes_any {
        let add = |name: String| Change::Attribute {
            id: id.clone(),
            text: Some(format!("{{{}}}", name.trim())),
            name: name.trim().into(),
        };
        ui.push_id("new port", |ui| {
            fields::text(ui, out, Lines::One, "", "Add a port by its name", add).accessible_name("Add a port")
        });
    }
    if !element.is_format_3 {
        let above = editor
            .scene
            .card(id)
            .and_then(|card| card.parent)
            .map(|(parent, _)| &*editor.scene.cards[parent].node);
        let holder = above.filter(|above| above.native.as_deref() == Some(arbitree_btcpp::CONDITIONS));
        ui.push_id("conditions", |ui| conditions(ui, id, holder, out));
    }
    if node.kind.has_logic() && !has_library_rule(node) {
        ui.push_id("logic", |ui| super::node::logic(ui, id, node, editor, out));
        if node.logic == Logic::Stub {
            ui.push_id("stub", |ui| super::stub::ui(ui, id, node, out));
        }
    }
    section(ui, "Node");
    super::node::note(ui, id, node, out);
    ui.push_id("model", |ui| models::of_node(ui, node, element, model, out));
}

fn port_ui(
    ui: &mut Ui,
    id: &Id,
    port: &Port,
    is_declared: bool,
    text: &str,
    editor: &Editor,
    out: &mut Outbox,
) {
    ui.add_space(3.0);
    ui.horizontal(|ui| {
        ui.label(&port.name);
        let holds = if port.holds.is_empty() { String::new() } else { format!(" · {}", port.holds) };
        ui.add(
            Label::new(
                RichText::new(if is_declared {
                    format!("{}{holds}", port.direction.name())
                } else {
                    String::new()
                })
                .small()
                .weak(),
            )
            .truncate(),
        );
    });
    // A key whose brace is still open is completed to the first match when the field is left.
    let matches = |typed: &str| {
        let start =
            Some(typed).filter(|typed| typed.starts_with('{') && !typed.contains('}')).map(String::from);
        editor.xml.keys.iter().filter(move |key| start.as_ref().is_some_and(|start| key.starts_with(start)))
    };
    let complete = |typed: String| match matches(&typed).next() {
        Some(key) => key.clone(),
        None if typed.len() > 1 && typed.starts_with('{') && !typed.contains('}') => typed + "}",
        None => typed,
    };
    let mut typed = None;
    ui.horizontal(|ui| {
        widgets::from_right(ui, |ui| {
            egui::Popup::menu(&widgets::field_button(
                ui,
                icons::ICON_EXPAND_MORE,
                &format!("Choose a key for {}", port.name),
            ))
            .show(|ui| {
                egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                    editor.xml.keys.iter().for_each(|key| {
                        out.push_if(ui.button(key).clicked(), set(id, &port.name, key.clone()))
                    });
                });
            });
            let hint = port.default.as_deref().unwrap_or_default();
            let field =
                fields::text(ui, out, Lines::One, text, hint, |typed| set(id, &port.name, complete(typed)));
            typed = out.staged_text(field.id).map(String::from);
            field.accessible_name(format!("Port {}", port.name));
        });
    });
    let offered = Vec::from_iter(
        matches(typed.as_deref().unwrap_or_default()).take(MOST_COMPLETIONS).map(String::as_str),
    );
    let below = if offered.is_empty() {
        port.description.clone()
    } else {
        format!("Enter takes the first of: {}", offered.join("  "))
    };
    if !below.is_empty() {
        ui.add(Label::new(RichText::new(below).small().weak()).wrap());
    }
}

/// `holder` is the node that has the conditions, if there are any.
fn conditions(ui: &mut Ui, id: &Id, holder: Option<&Node>, out: &mut Outbox) {
    section(ui, "Pre- and post-conditions");
    let code = |name: &str| holder?.params.get(name)?.as_str();
    let all = || PRECONDITIONS.into_iter().chain(POSTCONDITIONS);
    let just_added = ui.scope_id().with("just added");
    for (name, code) in all().filter_map(|name| Some((name, code(name)?))) {
        if ui.data(|data| data.get_temp(just_added)) == Some(name) {
            ui.data_mut(|data| data.remove::<&str>(just_added));
            out.focus_next_field = true;
        }
        row(ui, name, "A script of BehaviorTree.CPP's. Clear it to remove it.", |ui| {
            drop(fields::text(ui, out, Lines::One, code, "", |code| set(id, name, code)))
        });
    }
    egui::Popup::menu(&widgets::icon_button(ui, icons::ICON_ADD, "Add a condition")).show(|ui| {
        for name in all().filter(|name| code(name).is_none()) {
            let first = if POSTCONDITIONS.contains(&name) {
                "done := true"
            } else if name == "_while" {
                "true"
            } else {
                "false"
            };
            if ui.button(name).clicked() {
                ui.data_mut(|data| data.insert_temp(just_added, name));
                out.push(set(id, name, first.into()));
            }
        }
    });
}
