//! The graph's rules, and what proofs may assume.

use arbitree_debugger::Breakpoint;
use arbitree_graph::edit::{Edit, Table};
use arbitree_graph::{Json, JsonMap};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Pane, ViewChange};
use arbitree_proof::Verdict;
use eframe::egui::{Button, Ui};
use serde_json::{Number, json};

use super::table::Rows;
use crate::fields::{self, Lines};
use crate::outbox::{Outbox, TableField};
use crate::panels::breakpoints::breakpoint_toggle;
use crate::panels::problem_remark;
use crate::panels::proofs::glyph;
use crate::{icons, widgets};

const MOST_SHOWN: usize = 100;

pub(super) fn ui(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let rules = &editor.document().rules;
    widgets::section(ui, "Rules");
    let wanted = out.focus_in_table.take_if(|field| field.table == Table::Rules);
    for (row, (name, json)) in rules.iter().take(MOST_SHOWN).enumerate() {
        ui.push_id(row, |ui| {
            head(ui, name, wanted.as_ref().is_some_and(|field| field.row == row), editor, out);
            parts(ui, name, json, editor.document().dt(), out);
        });
        let is_own = |field: &str| {
            field.strip_prefix("rules/").is_some_and(|rest| rest.split('/').next() == Some(name))
        };
        for problem in editor.state.problems.iter().filter(|problem| problem.field().is_some_and(is_own)) {
            problem_remark(ui, problem);
        }
        ui.add_space(6.0);
    }
    if widgets::icon_button(ui, icons::ICON_ADD, "Add to rules").clicked() {
        let free = (1..).map(|number: u32| format!("rule_{number}")).find(|name| !rules.contains_key(name));
        out.push(set(&free.unwrap_or_default(), Some(json!({ "always": "true" }))));
        out.focus_in_table = Some(TableField { table: Table::Rules, row: rules.len(), is_value: false });
    }
}

pub(super) fn assumptions(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    widgets::section(ui, "Assumptions of proofs");
    let (table, entries) = (&Table::Assumptions, &editor.document().assumptions);
    Rows { title: "Assumptions", table, entries, first: ("assumption_#", "true".into()), hidden: &[] }.ui(
        ui,
        out,
        |ui, out, value, set| {
            fields::text(
                ui,
                out,
                Lines::Wrapped,
                value.as_str().unwrap_or_default(),
                "ctx.world.gap >= 0.0",
                |text| set(text.into()),
            );
        },
    );
    for problem in editor
        .state
        .problems
        .iter()
        .filter(|problem| problem.field().is_some_and(|field| field.starts_with("assumptions/")))
    {
        problem_remark(ui, problem);
    }
}

fn set(name: &str, value: Option<Json>) -> Edit {
    Edit::SetEntry { table: Table::Rules, key: name.into(), value }
}

fn head(ui: &mut Ui, name: &str, takes_focus: bool, editor: &Editor, out: &mut Outbox) {
    ui.horizontal(|ui| {
        let help = format!("Break when {name} is broken");
        breakpoint_toggle(ui, Breakpoint::Rule(name.into()), help, editor, out);
        widgets::from_right(ui, |ui| {
            let remove = widgets::field_button(ui, icons::ICON_CLOSE, &format!("Remove {name}"));
            out.push_if(remove.clicked(), set(name, None));
            // In a scope, so that the name's field keeps its id, and the focus, when a verdict comes.
            ui.scope(|ui| {
                // The Proofs tab has the claims that are not settled. Runs watch them all the same.
                let Some(proof) = editor.proofs.of(name).filter(|it| it.verdict != Verdict::Unknown) else {
                    return;
                };
                let shown =
                    ui.add(Button::new((glyph(ui, proof.verdict), proof.verdict.name())).frame(false));
                out.push_if(
                    shown.on_hover_text(widgets::plain(&proof.reason)).clicked(),
                    Action::View(ViewChange::Show(Pane::Proofs)),
                );
            });
            let rename = |to: String| Edit::RenameEntry {
                table: Table::Rules,
                key: name.into(),
                to: to.trim().into(),
            };
            out.focus_next_field = takes_focus;
            fields::text(ui, out, Lines::One, name, "", rename).accessible_name(format!("Name of {name}"));
        });
    });
}

/// A rule without a `when` is written as `always`.
fn parts(ui: &mut Ui, name: &str, json: &Json, dt: f64, out: &mut Outbox) {
    let text = |key: &str| json[key].as_str();
    let (when, then) =
        (text("when").unwrap_or_default(), text("then").or(text("always")).unwrap_or_default());
    let seconds = arbitree_graph::rules::seconds_in(&json["within"]);
    let within =
        if seconds.is_some() { &json["within"] } else { &json!(json["within"].as_u64().unwrap_or(0)) };
    let write = |when: &str, then: &str, within: &Json| {
        let is_always = when.trim().is_empty();
        let entries = [
            (if is_always { "always" } else { "when" }, Some(json!(if is_always { then } else { when }))),
            ("then", (!is_always).then(|| json!(then))),
            ("within", (!is_always && *within != 0).then(|| within.clone())),
            ("note", json.get("note").cloned()),
        ];
        let entries =
            JsonMap::from_iter(entries.into_iter().filter_map(|(key, part)| Some((key.into(), part?))));
        set(name, Some(entries.into()))
    };
    widgets::wide_row(
        ui,
        "when",
        "Rhai, such as ctx.world.person < 1.0. Without it, the rule holds always.",
        |ui| {
            fields::text(ui, out, Lines::Wrapped, when, "always", |when| write(&when, then, within));
        },
    );
    widgets::wide_row(ui, "then", "It may use commands, active(\"id\") and status(\"id\").", |ui| {
        fields::text(ui, out, Lines::Wrapped, then, "", |then| write(when, &then, within));
    });
    if !when.is_empty() {
        widgets::row(ui, "within", "With 0, it must hold in the same tick.", |ui| {
            let in_unit = |number: f64, is_seconds: bool| {
                write(
                    when,
                    then,
                    &if is_seconds { json!(format!("{number} s")) } else { json!(number as u64) },
                )
            };
            let shown = seconds.and_then(Number::from_f64).unwrap_or(within.as_u64().unwrap_or(0).into());
            fields::number(ui, out, &shown, seconds.is_none(), 0.0, |number| {
                in_unit(number.as_f64().unwrap_or(0.0), seconds.is_some())
            });
            for (unit, is_seconds) in [("ticks", false), ("s", true)] {
                let is_current = is_seconds == seconds.is_some();
                let converted = seconds.map_or_else(
                    || (shown.as_f64().unwrap_or(0.0) * dt * 1e6).round() / 1e6,
                    |seconds| (seconds / dt).round(),
                );
                out.push_if(
                    ui.selectable_label(is_current, unit)
                        .accessible_name(format!("Count in {}", if is_seconds { "seconds" } else { "ticks" }))
                        .clicked()
                        && !is_current,
                    in_unit(converted, is_seconds),
                );
            }
        });
    }
}
