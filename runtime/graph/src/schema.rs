//! The JSON Schema of the file, and the reference of node types, both made from the table of kinds.

use crate::settings::SettingType;
use std::fmt::Write;

use serde_json::json;

use crate::document::{Json, JsonMap};
use crate::kinds::{Group, KINDS, Kind, KindSpec};
use crate::limits::FORMAT_VERSION;

/// Lets other editors complete and check a graph. `arbitree check` knows more, such as dangling ids.
pub fn json_schema() -> Json {
    let id = json!({ "type": "string", "description": "A node's id." });
    let by_type = KINDS.iter().map(|spec| json!({ "if": { "required": ["type"], "properties": { "type": { "const": spec.name } } }, "then": node(spec) }));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Arbitree graph",
        "type": "object",
        "required": ["version", "root", "nodes"],
        "additionalProperties": false,
        "properties": {
            "$schema": { "type": "string" },
            "version": { "enum": [1, FORMAT_VERSION] },
            "world": {
                "type": "object",
                "additionalProperties": false,
                "properties": {
                    "type": { "type": "string" },
                    "script": { "type": "string" },
                    "command": { "type": "array", "items": { "type": "string" }, "minItems": 1, "description": "A program that is the world, with its arguments." },
                    "timeout": { "type": "number", "exclusiveMinimum": 0, "description": "Seconds that this program has for each answer." },
                    "dt": { "type": "number", "exclusiveMinimum": 0, "description": "Seconds from tick to tick." },
                    "params": { "type": "object" },
                },
            },
            "rules": {
                "type": "object",
                "additionalProperties": {
                    "type": "object",
                    "additionalProperties": false,
                    "properties": {
                        "always": { "type": "string" },
                        "when": { "type": "string" },
                        "then": { "type": "string" },
                        "within": { "type": ["integer", "string"], "minimum": 0, "pattern": "^[0-9.]+ ?s$" },
                        "note": { "type": "string" },
                    },
                },
            },
            "assumptions": { "type": "object", "additionalProperties": { "type": "string" } },
            "interface": {
                "type": "object",
                "additionalProperties": false,
                "properties": {
                    "observation": { "$ref": "#/definitions/type" },
                    "command": { "$ref": "#/definitions/type" },
                    "queries": { "type": "object", "additionalProperties": { "$ref": "#/definitions/type" } },
                    "events": { "type": "object", "additionalProperties": { "anyOf": [{ "type": "null" }, { "$ref": "#/definitions/type" }] } },
                    "blackboard": { "type": "object", "additionalProperties": { "$ref": "#/definitions/type" } },
                    "types": { "type": "object", "additionalProperties": { "$ref": "#/definitions/type" } },
                },
            },
            "root": { "type": ["string", "null"] },
            "roles": { "type": "object", "additionalProperties": id },
            "on_finish": { "enum": ["stop", "restart"] },
            "blackboard": { "type": "object", "description": "Keys with their first values, and so their types." },
            "team": {
                "type": "object",
                "additionalProperties": false,
                "properties": {
                    "by": { "type": "string", "description": "The field of the observation that names an agent's team." },
                    "keys": {
                        "type": "object",
                        "description": "The keys that a team shares, each with the way in which changes of one round combine.",
                        "additionalProperties": { "enum": crate::Combine::ALL.map(crate::Combine::name) },
                    },
                },
            },
            "nodes": { "type": "object", "additionalProperties": { "$ref": "#/definitions/node" } },
            "xml": { "type": "object", "description": "How an imported file was written." },
            "direction": { "enum": ["right", "down"] },
            "layout": {
                "type": "object",
                "additionalProperties": { "type": "array", "items": { "type": "number" }, "minItems": 2, "maxItems": 2 },
            },
            "frames": {
                "description": "The nodes of each frame on the canvas, by its title.",
                "type": "object",
                "additionalProperties": { "type": "array", "items": { "type": "string" } },
            },
        },
        "definitions": {
            "type": {
                "description": "A line such as `float in 0..100 (%) -- Charge left`, a record's fields, or strings to choose from.",
                "type": ["string", "object", "array"],
                "additionalProperties": { "$ref": "#/definitions/type" },
                "items": { "type": "string" },
            },
            "board": {
                "type": "object",
                "required": ["$board"],
                "additionalProperties": false,
                "properties": { "$board": { "type": "string" } },
            },
            "option": {
                "type": ["string", "object"],
                "required": ["node"],
                "additionalProperties": false,
                "properties": {
                    "node": id,
                    "interruptible": { "type": "boolean", "default": true },
                    "last_resort": { "type": "boolean" },
                    "weight": setting(SettingType::Seconds),
                    "when": id,
                    "start_when": id,
                    "estimator": id,
                    "transitions": { "$ref": "#/definitions/transitions" },
                    "final": { "type": "boolean", "description": "The state is meant to have no way out." },
                },
            },
            "transitions": transitions(),
            "node": {
                "type": "object",
                "required": ["type"],
                "properties": { "type": { "enum": Vec::from_iter(KINDS.iter().map(|spec| spec.name)) } },
                "allOf": Json::from_iter(by_type),
            },
        },
    })
}

fn transitions() -> Json {
    json!({
        "type": "array",
        "items": {
            "type": "object",
            "required": ["to"],
            "additionalProperties": false,
            "properties": {
                "to": { "type": "string", "description": "A state of this machine, or of one inside it." },
                "on": { "type": "string", "description": "An event." },
                "when": { "type": "string", "description": "A condition." },
                "after": setting(SettingType::Seconds),
                "ended": { "enum": crate::Ended::ALL.map(crate::Ended::name) },
                "data_to": { "type": "string", "description": "The key that gets the event's data." },
            },
        },
    })
}

fn node(spec: &KindSpec) -> Json {
    let property = |key: &str| match (key, spec.kind.setting(key)) {
        (_, Some(found)) => {
            let mut schema = setting(found.holds);
            schema["description"] = found.help.into();
            schema
        }
        ("disabled", _) => json!({ "type": "boolean" }),
        ("params" | "declared_params" | "xml" | "as_option", _) => json!({ "type": "object" }),
        ("verifier", _) => json!({ "type": ["string", "array"], "items": { "type": "string" } }),
        ("transitions", _) => json!({ "$ref": "#/definitions/transitions" }),
        ("children", _) => json!({ "type": "array", "items": { "$ref": "#/definitions/option" } }),
        _ => json!({ "type": "string" }),
    };
    let properties: JsonMap = spec
        .kind
        .keys()
        .into_iter()
        .chain(["declared_params", "as_option", "xml"])
        .map(|key| (key.into(), property(key)))
        .collect();
    let required =
        spec.settings.iter().filter(|setting| setting.absent.is_none()).map(|setting| setting.name);
    json!({ "description": spec.help, "required": Json::from_iter(required), "additionalProperties": false, "properties": properties })
}

fn setting(holds: SettingType) -> Json {
    let or_board = |number: Json| json!({ "anyOf": [number, { "$ref": "#/definitions/board" }] });
    match holds {
        SettingType::Count { least } => or_board(json!({ "type": "integer", "minimum": least })),
        SettingType::Amount => json!({ "type": "number", "minimum": 0 }),
        SettingType::Seconds => or_board(json!({ "type": "number", "minimum": 0 })),
        SettingType::Flag { .. } => json!({ "type": "boolean" }),
        SettingType::Key
        | SettingType::Event
        | SettingType::NodeId
        | SettingType::File
        | SettingType::Field => {
            json!({ "type": "string" })
        }
        SettingType::Value => json!({}),
        SettingType::Values => json!({ "type": "array" }),
        SettingType::Result => {
            let result = json!({ "enum": ["success", "failure", "running"] });
            json!({ "anyOf": [result, { "type": "array", "items": result, "minItems": 1 }] })
        }
        SettingType::Items => or_board(json!({ "type": ["string", "array"] })),
        SettingType::Replacements => {
            json!({ "type": "object", "additionalProperties": { "type": "string" } })
        }
        SettingType::Outputs => json!({ "type": "object" }),
    }
}

/// A Markdown table for each group of node types.
pub fn reference() -> String {
    let mut text = String::new();
    for group in Group::ALL {
        let _ =
            writeln!(text, "\n## {}\n\n| Type | Does | Takes | Settings |\n|---|---|---|---|", group.title());
        for spec in KINDS.iter().filter(|spec| spec.group == group) {
            let settings = spec.settings.iter().filter(|setting| !setting.is_for_stub).map(|setting| {
                let absent =
                    setting.absent.map_or_else(|| "required".into(), |absent| format!("default: {absent}"));
                format!("`{}` ({absent}): {}", setting.name, setting.help)
            });
            let _ = writeln!(
                text,
                "| `{}` | {} | {} | {} |",
                spec.name,
                spec.help,
                spec.children_in_words(),
                Vec::from_iter(settings).join("<br>")
            );
        }
    }
    text += "
## Stubs

A leaf without logic is a [stub](file-format.md#stubs).

| Setting | Means | Default |
|---|---|---|
";
    for setting in Kind::Action.spec().settings {
        let _ = writeln!(
            text,
            "| `{}` | {} | {} |",
            setting.name,
            setting.help,
            setting.absent.unwrap_or_default()
        );
    }
    text
}
