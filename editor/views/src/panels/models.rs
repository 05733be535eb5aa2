//! Editing node models.

use arbitree_formats::xml::{Category, Change, Direction, Element, Model, Port};
use arbitree_graph::{Kind, Node};
use eframe::egui::{CollapsingHeader, ComboBox, Ui};

use crate::fields::{self, Lines};
use crate::icons;
use crate::outbox::Outbox;
use crate::widgets::{self, row};

/// The model of the selected node, or an offer to declare one.
pub(super) fn of_node(ui: &mut Ui, node: &Node, element: &Element, model: Option<&Model>, out: &mut Outbox) {
    match model {
        Some(model) if model.file.is_some() => drop(
            CollapsingHeader::new(format!("Edit the model of {}", model.id))
                .show(ui, |ui| self::ui(ui, model, out)),
        ),
        Some(_) => {}
        None if ui
            .button(format!("Declare a model for {}", element.name))
            .on_hover_text("It gets the ports that this node has.")
            .clicked() =>
        {
            let category = match node.kind {
                _ if element.sharing_attribute.is_some() => Category::SubTree,
                Kind::Condition => Category::Condition,
                Kind::Control => Category::Control,
                _ => Category::Action,
            };
            out.push(Change::Model { id: element.name.clone(), category });
        }
        None => {}
    }
}

pub(super) fn ui(ui: &mut Ui, model: &Model, out: &mut Outbox) {
    let id = || model.id.clone();
    if model.category != Category::SubTree {
        row(ui, "ID", "The nodes of this type follow.", |ui| {
            drop(fields::text(ui, out, Lines::One, &model.id, "", |to| Change::RenameModel {
                id: id(),
                to: to.trim().into(),
            }))
        });
        row(ui, "category", "", |ui| {
            ComboBox::from_id_salt("category").selected_text(model.category.tag()).show_ui(ui, |ui| {
                for category in Category::ALL.into_iter().filter(|category| *category != Category::SubTree) {
                    out.push_if(
                        ui.selectable_label(category == model.category, category.tag()).clicked(),
                        Change::Model { id: id(), category },
                    );
                }
            });
        });
    }
    for (index, port) in model.ports.iter().enumerate() {
        ui.separator();
        ui.push_id(index, |ui| port_ui(ui, model, port, out));
    }
    ui.separator();
    ui.horizontal(|ui| {
        let name = (1..)
            .map(|number: u32| format!("port_{number}"))
            .find(|name| model.port(name).is_none())
            .unwrap_or_default();
        let port = Some(Port { name: name.clone(), ..Port::default() });
        out.push_if(
            widgets::button(ui, icons::ICON_ADD, "New port").clicked(),
            Change::Port { model: id(), name, port },
        );
        out.push_if(
            widgets::button(ui, icons::ICON_DELETE, "Remove the model").clicked(),
            Change::RemoveModel(id()),
        );
    });
}

fn port_ui(ui: &mut Ui, model: &Model, port: &Port, out: &mut Outbox) {
    let set =
        |new: Option<Port>| Change::Port { model: model.id.clone(), name: port.name.clone(), port: new };
    row(ui, "port", "The nodes' attributes follow a new name.", |ui| {
        widgets::from_right(ui, |ui| {
            out.push_if(
                widgets::field_button(ui, icons::ICON_CLOSE, &format!("Remove the port {}", port.name))
                    .clicked(),
                set(None),
            );
            fields::text(ui, out, Lines::One, &port.name, "", |name| {
                set(Some(Port { name: name.trim().into(), ..port.clone() }))
            });
        });
    });
    row(ui, "direction", "", |ui| {
        ComboBox::from_id_salt("direction").selected_text(port.direction.name()).show_ui(ui, |ui| {
            for direction in Direction::ALL {
                out.push_if(
                    ui.selectable_label(direction == port.direction, direction.name()).clicked(),
                    set(Some(Port { direction, ..port.clone() })),
                );
            }
        });
    });
    let mut text_row = |label: &str, text: &str, changed: &dyn Fn(String) -> Port| {
        row(ui, label, "", |ui| {
            drop(fields::text(ui, out, Lines::One, text, "", |text| set(Some(changed(text)))))
        });
    };
    text_row("C++ type", &port.holds, &|holds| Port { holds, ..port.clone() });
    text_row("default", port.default.as_deref().unwrap_or_default(), &|text| Port {
        default: Some(text).filter(|text| !text.is_empty()),
        ..port.clone()
    });
    text_row("description", &port.description, &|description| Port { description, ..port.clone() });
}
