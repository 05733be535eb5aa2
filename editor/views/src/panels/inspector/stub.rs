//! What a leaf without logic answers.

use arbitree_agent::Status;
use arbitree_graph::edit::{Edit, Table};
use arbitree_graph::settings::{STUB_OUTPUTS, STUB_RESULT, STUB_SECONDS, STUB_TICKS, SettingValue};
use arbitree_graph::{Id, Json, JsonMap, Kind, Node};
use eframe::egui::{ComboBox, Ui};

use super::table;
use crate::fields::{self, Allowed};
use crate::icons;
use crate::outbox::Outbox;
use crate::widgets::{self, row};

pub(super) fn ui(ui: &mut Ui, id: &Id, node: &Node, out: &mut Outbox) {
    if node.kind == Kind::Estimator {
        let set =
            |cost| Edit::SetEntry { table: Table::Params(id.clone()), key: "cost".into(), value: Some(cost) };
        let cost = node.params.get("cost").cloned().unwrap_or(0.0.into());
        let allowed = Allowed { keys: Some(&[]), number: Some((false, f64::MIN)) };
        return row(ui, "cost", "What it puts on every command.", |ui| {
            fields::value(ui, out, &cost, allowed, set)
        });
    }
    let results = node.stub().results;
    for index in 0..results.len() {
        ui.push_id(index, |ui| result(ui, id, node.kind, &results, index, out));
    }
    if node.kind == Kind::Action || results.len() > 1 {
        duration(ui, id, node, out);
    }
    if node.kind == Kind::Action {
        let (outputs, none) = (node.get(STUB_OUTPUTS), JsonMap::new());
        table::ui(ui, "Outputs", &Table::Outputs(id.clone()), outputs.unwrap_or(&none), None, out);
    }
}

fn set(id: &Id, key: &str, value: Option<Json>) -> Edit {
    Edit::SetEntry { table: Table::Settings(id.clone()), key: key.into(), value }
}

/// What a result means for a leaf of this type.
fn meaning(kind: Kind, result: Status) -> &'static str {
    match (kind, result) {
        (Kind::Behavior, Status::Success) => "applicable",
        (Kind::Behavior, Status::Failure) => "not applicable",
        (Kind::Behavior, _) => "committed",
        (Kind::Verifier, Status::Failure) => "rejects",
        (Kind::Verifier, _) => "passes",
        _ => result.name(),
    }
}

fn result(ui: &mut Ui, id: &Id, kind: Kind, results: &[Status], index: usize, out: &mut Outbox) {
    let replace = |with: &[Status]| {
        let series = [&results[..index], with, &results[index + 1..]].concat();
        set(id, STUB_RESULT.spec.name, Vec::<Status>::write(Some(series)))
    };
    let (current, can_run) = (results[index], !matches!(kind, Kind::Condition | Kind::Verifier));
    row(ui, if index == 0 { "result" } else { "then" }, "What it answers. The last result repeats.", |ui| {
        ComboBox::from_id_salt("result").selected_text(meaning(kind, current)).show_ui(ui, |ui| {
            for result in
                [Status::Success, Status::Failure].into_iter().chain(can_run.then_some(Status::Running))
            {
                out.push_if(
                    ui.selectable_label(result == current, meaning(kind, result)).clicked(),
                    replace(&[result]),
                );
            }
        });
        let add =
            widgets::field_button(ui, icons::ICON_ADD, &format!("Add a result after result {}", index + 1));
        out.push_if(add.clicked(), replace(&[current; 2]));
        if results.len() > 1 {
            let remove =
                widgets::field_button(ui, icons::ICON_CLOSE, &format!("Remove result {}", index + 1));
            out.push_if(remove.clicked(), replace(&[]));
        }
    });
}

fn duration(ui: &mut Ui, id: &Id, node: &Node, out: &mut Outbox) {
    const UNITS: [&str; 2] = [STUB_SECONDS.spec.name, STUB_TICKS.spec.name];
    let (label, absent) =
        if node.kind == Kind::Action { ("runs for", "no time") } else { ("each holds", "one tick") };
    let current = UNITS.into_iter().find_map(|unit| Some((unit, node.settings.get(unit)?.as_number()?)));
    row(ui, label, STUB_SECONDS.spec.help, |ui| {
        if let Some((unit, amount)) = current {
            let (is_whole, least) = if unit == "ticks" { (true, 1.0) } else { (false, 0.0) };
            fields::number(ui, out, amount, is_whole, least, |amount| set(id, unit, Some(amount.into())));
        }
        let unit = current.map(|(unit, _)| unit);
        ComboBox::from_id_salt("unit").selected_text(unit.unwrap_or(absent)).show_ui(ui, |ui| {
            for (choice, first) in
                [(None, Json::Null), (Some("seconds"), 1.0.into()), (Some("ticks"), 5.into())]
            {
                let edits = UNITS.map(|key| set(id, key, (Some(key) == choice).then(|| first.clone())));
                let is_chosen = ui.selectable_label(choice == unit, choice.unwrap_or(absent)).clicked();
                out.push_if(is_chosen && choice != unit, Edit::All(edits.into()));
            }
        });
    });
}
