//! A node's settings.

use arbitree_graph::edit::{Edit, Field, Port, Socket, Table};
use arbitree_graph::settings::{SettingSpec, SettingType, SettingValue};
use arbitree_graph::{Child, Id, Json, Kind, Link, Logic, Node, board_reference};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command, FolderAction, Join, Purpose};
use arbitree_run::Pace;
use eframe::egui::{self, Ui};

use super::{params, transitions};
use crate::fields::{self, Allowed, Lines};
use crate::icons;
use crate::outbox::{Outbox, TableField};
use crate::widgets::{self, row, section};

const MOST_LINKS: usize = 60;

pub(super) fn ui(ui: &mut Ui, id: &Id, node: &Node, editor: &Editor, out: &mut Outbox) {
    let set = |field| Edit::Set { id: id.clone(), field };
    let keys = editor.board_keys();
    if node.kind.has_logic() {
        ui.push_id("logic", |ui| logic(ui, id, node, editor, out));
        if !node.is_stub() {
            in_a_run(ui, id, node, editor);
            on_a_device(ui, id, node, editor);
        }
    }
    for spec in node.kind.spec().settings.iter().filter(|spec| !spec.is_for_stub) {
        if matches!(spec.holds, SettingType::Flag { .. } | SettingType::Replacements) {
            // The names of flags are too long for the column of labels.
            setting(ui, id, node, spec, &keys, editor, out);
        } else {
            row(ui, spec.name, spec.help, |ui| setting(ui, id, node, spec, &keys, editor, out));
        }
    }
    if node.kind.has_logic() && node.logic == Logic::Stub {
        ui.push_id("stub", |ui| super::stub::ui(ui, id, node, out));
    }
    for key in node.settings.keys().filter(|key| node.kind.setting(key).is_none()) {
        let remove = Edit::SetEntry { table: Table::Settings(id.clone()), key: key.clone(), value: None };
        row(ui, key, "This type has no such setting.", |ui| {
            out.push_if(ui.button("Remove").clicked(), remove)
        });
    }
    let has_only_cost = node.kind == Kind::Estimator
        && node.logic == Logic::Stub
        && node.params.keys().all(|key| key == "cost");
    if (node.kind.takes_params() || !node.params.is_empty()) && !has_only_cost {
        params::given(ui, id, node, &keys, editor, out);
    }
    params::declared_by_root(ui, id, node, editor, out);
    transitions::ui(ui, id, node, editor, out);
    if let Some((option, arbitrator)) = editor.scene.card(id).and_then(|card| editor.scene.option(card)) {
        section(ui, &format!("As an option of {}", arbitrator.id));
        ui.horizontal(|ui| {
            let interruptible = ui
                .checkbox(&mut !option.uninterruptible, "Interruptible")
                .on_hover_text("A better option may take over while it is committed.");
            out.push_if(interruptible.changed(), set(Field::Interruptible(option.uninterruptible)));
            let last_resort = ui
                .checkbox(&mut option.last_resort.clone(), "Last resort")
                .on_hover_text("It passes whatever its arbitrator's verifier says.");
            out.push_if(last_resort.changed(), set(Field::LastResort(!option.last_resort)));
        });
        if arbitrator.node.kind == Kind::Random {
            let (weight, allowed) = (
                option.weight.clone().unwrap_or(1.0.into()),
                Allowed { keys: Some(&keys), number: Some((false, 0.0)) },
            );
            row(ui, "weight", "Its share of the draws.", |ui| {
                fields::value(ui, out, &weight, allowed, |weight| set(Field::Weight(Some(weight))))
            });
        }
    }
    if let Some(kept) = &node.as_option {
        kept_option(ui, kept);
    }
    links(ui, id, editor, out);
    section(ui, "Node");
    row(ui, "id", "What other nodes and the output call it.", |ui| {
        drop(fields::text(ui, out, Lines::One, id, "", |to| Edit::Rename {
            id: id.clone(),
            to: to.trim().into(),
        }))
    });
    row(ui, "name", "Shown in place of the id.", |ui| {
        drop(fields::text(ui, out, Lines::One, node.name.as_deref().unwrap_or_default(), id, |name| {
            set(Field::Name(name))
        }))
    });
    note(ui, id, node, out);
    row(ui, "type", node.kind.spec().help, |ui| {
        out.push_if(
            widgets::button(ui, icons::of_kind(node.kind), node.kind.name()).clicked(),
            Command::ChangeKind,
        );
    });
    row(ui, "disabled", "It is skipped, with all below it.", |ui| {
        out.push_if(
            ui.checkbox(&mut node.disabled.clone(), ()).changed(),
            set(Field::Disabled(!node.disabled)),
        )
    });
}

pub(super) fn note(ui: &mut Ui, id: &Id, node: &Node, out: &mut Outbox) {
    let set = |note: String| Edit::Set { id: id.clone(), field: Field::Note(note.trim_end().into()) };
    row(ui, "note", "It is shown on the card.", |ui| {
        drop(fields::text(ui, out, Lines::Many, node.note.as_deref().unwrap_or_default(), "", set))
    });
}

fn in_a_run(ui: &mut Ui, id: &Id, node: &Node, editor: &Editor) {
    let key = editor
        .frame()
        .zip(editor.shown.instance(id))
        .and_then(|(frame, node)| frame.compiled.instances.get(node as usize));
    let pace =
        editor.state.setup.as_ref().zip(key).and_then(|(setup, instance)| setup.pace_of(&instance.key));
    row(ui, "in a run", "A script runs in its typed form where it can, which is many times as fast.", |ui| {
        match pace.map(Pace::why_slow) {
            Some(Some(why)) => drop(ui.add(egui::Label::new(widgets::plain(&format!("{why}."))).wrap())),
            Some(None) => drop(ui.weak("Compiled")),
            None if node.native.is_some() => drop(ui.weak("Native")),
            None => drop(ui.weak("Not known")),
        }
    });
}

/// The row is there before its answer is. One that came later would take the focus from the fields below.
fn on_a_device(ui: &mut Ui, id: &Id, node: &Node, editor: &Editor) {
    let refusal = editor.uncompiled.iter().flatten().find(|problem| problem.node.as_ref() == Some(id));
    row(ui, "on a device", "What becomes of it in an export with scripts.", |ui| {
        match (refusal, &node.native) {
            (Some(problem), _) => {
                let reason = problem.message.split_once(": ").map_or(&*problem.message, |split| split.1);
                ui.add(egui::Label::new(widgets::plain(&format!("Hand-written, as {reason}."))).wrap())
                    .on_hover_text(widgets::plain(&problem.to_string()));
            }
            (None, Some(_)) => drop(ui.weak("Hand-written")),
            (None, _) if node.disabled => drop(ui.weak("Left out")),
            (None, _) if editor.uncompiled.is_none() || editor.shown.instance(id).is_none() => {
                drop(ui.weak("Not known"))
            }
            (None, _) => drop(ui.weak("Compiled")),
        }
    });
}

fn kept_option(ui: &mut Ui, kept: &Child) {
    let settings = [
        kept.uninterruptible.then(|| "not interruptible".into()),
        kept.last_resort.then(|| "last resort".into()),
        kept.when.as_ref().map(|id| format!("when {id}")),
        kept.start_when.as_ref().map(|id| format!("start when {id}")),
        kept.estimator.as_ref().map(|id| format!("estimator {id}")),
        kept.weight.as_ref().map(|weight| format!("weight {weight}")),
    ];
    section(ui, "As an option");
    ui.label(Vec::from_iter(settings.into_iter().flatten()).join(", "));
    ui.weak("These apply again once it is wired to an arbitrator.");
}

/// With a native, the logic below it is the stand-in.
fn native(ui: &mut Ui, id: &Id, node: &Node, editor: &Editor, out: &mut Outbox) {
    let set = |name: String| Edit::Set { id: id.clone(), field: Field::Native(name.trim().into()) };
    let of_kind = editor.registry.natives().iter().filter(|(_, native)| native.kind == node.kind);
    let natives = Vec::from_iter(of_kind.map(|(name, _)| name.clone()));
    let toggle = ui
        .checkbox(&mut node.native.is_some(), "Native")
        .on_hover_text("Your program has the logic. The editor and tests run a stand-in.");
    let first_name = || natives.first().cloned().unwrap_or_else(|| id.to_string());
    out.push_if(toggle.changed(), set(if node.native.is_some() { String::new() } else { first_name() }));
    let Some(name) = &node.native else { return };
    row(ui, "native", "The name under which your program registers it.", |ui| {
        if natives.is_empty() {
            fields::text(ui, out, Lines::One, name, "", set);
        } else {
            fields::choice_or_text(ui, out, name, &natives, set);
        }
    });
    let is_here = editor.state.connection.is_some() || natives.contains(name);
    ui.weak(if is_here { "Its stand-in, where the native is missing:" } else { "This stand-in runs here:" });
}

pub(super) fn logic(ui: &mut Ui, id: &Id, node: &Node, editor: &Editor, out: &mut Outbox) {
    let set = |logic| Edit::Set { id: id.clone(), field: Field::Logic(logic) };
    let scripts = Vec::from_iter(
        editor
            .workspace
            .inventory
            .scripts
            .iter()
            .filter(|script| script.kind == Some(node.kind))
            .map(|script| script.path.clone()),
    );
    section(ui, "Logic");
    native(ui, id, node, editor, out);
    let example = match node.kind {
        Kind::Behavior => "ctx.node",
        Kind::Estimator => "1.0",
        Kind::Action | Kind::Control => "Status::Success",
        _ => "true",
    };
    let choices = [
        ("Stub", Some(Logic::Stub)),
        ("Script", scripts.first().cloned().map(Logic::Script)),
        ("Expression", Some(Logic::Expr(example.into()))),
    ];
    let current = [
        matches!(node.logic, Logic::Stub),
        matches!(node.logic, Logic::Script(_)),
        matches!(node.logic, Logic::Expr(_)),
    ];
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for ((name, logic), is_current) in choices.into_iter().zip(current) {
            if ui.selectable_label(is_current, name).accessible_name(format!("{name} logic")).clicked()
                && !is_current
            {
                out.push(logic.map_or_else(
                    || Action::from(FolderAction::NewScript(id.clone())),
                    |logic| set(logic).into(),
                ));
            }
        }
        widgets::from_right(ui, |ui| {
            out.push_if(
                widgets::icon_button(ui, icons::ICON_NOTE_ADD, "New script from a template").clicked(),
                FolderAction::NewScript(id.clone()),
            )
        });
    });
    match &node.logic {
        Logic::Script(path) => row(ui, "script", "From the graph's folder.", |ui| {
            fields::choice_or_text(ui, out, path, &scripts, |path| set(Logic::Script(path)))
        }),

        Logic::Expr(body) => drop(
            fields::text(ui, out, Lines::Code, body, "", |body| set(Logic::Expr(body)))
                .accessible_name("expression"),
        ),
        Logic::Stub => {}
    }
}

fn setting(
    ui: &mut Ui,
    id: &Id,
    node: &Node,
    spec: &SettingSpec,
    keys: &[String],
    editor: &Editor,
    out: &mut Outbox,
) {
    let set = |value: Option<Json>| Edit::SetEntry {
        table: Table::Settings(id.clone()),
        key: spec.name.into(),
        value,
    };
    let current = node.settings.get(spec.name);
    let text = current.and_then(Json::as_str).unwrap_or_default();
    let set_text = |text: String| set((!text.is_empty()).then(|| text.into()));
    let number = match spec.holds {
        SettingType::Count { least } => Some((true, f64::from(least))),
        SettingType::Seconds | SettingType::Amount => Some((false, 0.0)),
        SettingType::Flag { .. } => {
            return out.push_if(
                ui.checkbox(&mut bool::read(spec, current), spec.name).on_hover_text(spec.help).changed(),
                set(Some((!bool::read(spec, current)).into())),
            );
        }
        SettingType::Key => return fields::choice_or_text(ui, out, text, keys, set_text),
        SettingType::File => {
            return fields::choice_or_text(ui, out, text, &editor.workspace.inventory.graphs, set_text);
        }
        SettingType::Event => {
            return fields::choice_or_text(ui, out, text, &transitions::event_names(editor), set_text);
        }
        SettingType::Replacements => return super::variants::ui(ui, id, node, editor, out),
        SettingType::Field => {
            return fields::choice_or_text(ui, out, text, &editor.item_fields(node), set_text);
        }
        SettingType::Items if current.is_none_or(Json::is_string) => {
            let lists = editor.observed_paths(|holds| matches!(holds, arbitree_agent::types::Type::List(..)));
            let choices =
                Vec::from_iter(lists.into_iter().chain(keys.iter().map(|key| format!("{{{key}}}"))));
            return fields::choice_or_text(ui, out, text, &choices, |text| {
                let key = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).map(board_reference);
                set(Some(
                    key.or_else(|| serde_json::from_str(&text).ok().filter(Json::is_array))
                        .unwrap_or(text.into()),
                ))
            });
        }
        SettingType::NodeId if node.kind != Kind::Subtree => {
            return fields::choice_or_text(ui, out, text, &transitions::conditions(editor, id), set_text);
        }
        SettingType::NodeId => {
            let tops = editor.scene.cards.iter().filter(|card| {
                card.parent.is_none() && card.host.is_none() && !card.node.kind.is_helper() && card.id != *id
            });
            return fields::choice_or_text(
                ui,
                out,
                text,
                &Vec::from_iter(tops.take(200).map(|card| card.id.to_string())),
                set_text,
            );
        }
        SettingType::Result | SettingType::Outputs => return,
        SettingType::Values => {
            return fields::value_as_it_is(
                ui,
                out,
                current.unwrap_or(&Json::Array(Vec::new())),
                Allowed::ANY_CONSTANT,
                |value| set(Some(value)),
            );
        }
        SettingType::Value | SettingType::Items => None,
    };
    let row = node.kind.spec().settings.iter().position(|other| other.name == spec.name).unwrap_or_default();
    let field = TableField { table: Table::Settings(id.clone()), row, is_value: true };
    let Some(current) = current else {
        let first = if matches!(spec.holds, SettingType::Seconds) {
            1.0.into()
        } else if spec.name == "times" {
            3.into()
        } else {
            1.into()
        };
        if ui.button(spec.absent.unwrap_or("missing")).on_hover_text("Click to set a value.").clicked() {
            out.push(set(Some(first)));
            out.focus_in_table = Some(field);
        }
        return;
    };
    out.focus_next_field = out.focus_in_table.take_if(|wanted| *wanted == field).is_some();
    widgets::from_right(ui, |ui| {
        if let Some(absent) = spec.absent {
            out.push_if(
                widgets::field_button(ui, icons::ICON_CLOSE, &format!("Back to {absent}")).clicked(),
                set(None),
            );
        }
        fields::value(ui, out, current, Allowed { keys: Some(keys), number }, |value| set(Some(value)));
    });
}

/// What is wired to each of the node's pins.
fn links(ui: &mut Ui, id: &Id, editor: &Editor, out: &mut Outbox) {
    let Some(card) = editor.scene.card(id) else { return };
    let position = card.parent.map(|(_, position)| position);
    for (index, port) in editor.scene.ports(card).filter(|port| *port != Port::SubtreeRoot).enumerate() {
        if index == 0 {
            section(ui, "Wired to");
        }
        let holder = if matches!(port, Port::When | Port::StartWhen | Port::OptionEstimator) {
            editor.scene.option(card).map_or(card, |(_, parent)| parent)
        } else {
            card
        };
        let wired = holder.node.links().filter(|(link, _)| match (port, *link) {
            (Port::Children, Link::Child(_))
            | (Port::Verifier, Link::Verifier(_))
            | (Port::Estimator, Link::Estimator) => true,
            (Port::When, Link::When(option))
            | (Port::StartWhen, Link::StartWhen(option))
            | (Port::OptionEstimator, Link::OptionEstimator(option)) => Some(option) == position,
            _ => false,
        });
        let help = match port {
            Port::When => "It must hold for as long as the option has control.",
            Port::StartWhen => "It must hold for the option to start, and is not asked after that.",
            _ => "",
        };
        row(ui, port.name(), help, |ui| {
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
                wired.take(MOST_LINKS).for_each(|(link, target)| {
                    link_ui(ui, &holder.id, link, target, holder.node.children.len() > 1, out)
                });
                if port == Port::Children
                    && holder.node.children.len() >= holder.node.kind.spec().most_children
                {
                    return;
                }
                let add = Purpose::Add { at: None, join: Join::To(Socket { node: id.clone(), port }) };
                out.push_if(
                    widgets::icon_button(ui, icons::ICON_ADD, &format!("Add to {}", port.name())).clicked(),
                    Action::Pick(add),
                );
            });
        });
    }
}

fn link_ui(ui: &mut Ui, holder: &Id, link: Link, target: &str, has_siblings: bool, out: &mut Outbox) {
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 2.0;
        widgets::from_right(ui, |ui| {
            out.push_if(
                widgets::icon_button(ui, icons::ICON_LINK_OFF, &format!("Disconnect {target}")).clicked(),
                Edit::Disconnect(vec![(holder.clone(), link)]),
            );
            let mut text = target.to_owned();
            if let Link::Child(index) = link
                && has_siblings
            {
                text = format!("{}  {target}", index + 1);
                for (icon, word, to) in [
                    (icons::ICON_ARROW_DOWNWARD, "later", index + 1),
                    (icons::ICON_ARROW_UPWARD, "earlier", index.saturating_sub(1)),
                ] {
                    out.push_if(
                        widgets::icon_button(ui, icon, &format!("Move {target} {word}")).clicked(),
                        Edit::Reorder { child: target.into(), to },
                    );
                }
            }
            widgets::the_rest(ui, |ui| {
                out.push_if(
                    ui.add(egui::Button::new(text).frame_when_inactive(false).truncate()).clicked(),
                    Action::Reveal(None, target.into()),
                )
            });
        });
    });
}
