//! Adding inferred types to an interface.

use arbitree_agent::types::{Interface, Type};
use heck::ToUpperCamelCase;
use serde_json::json;

use crate::document::{Json, JsonMap};

/// `written` with the fields, choices and queries of `found` that it lacks. All that it has stays as it is.
pub fn extended(written: Option<&Json>, found: &Interface) -> Json {
    let mut interface = written.and_then(Json::as_object).cloned().unwrap_or_default();
    let types = interface.get("types").and_then(Json::as_object).cloned().unwrap_or_default();
    let mut writer = Writer { types };
    for (key, holds) in [("observation", &found.observation), ("command", &found.command)] {
        match interface.get_mut(key) {
            Some(part) => writer.extend(part, holds),
            None if *holds == Type::Any => {}
            None => drop(interface.insert(key.into(), writer.inline(key, holds))),
        }
    }
    for query in &found.queries {
        let (name, help) = (&query.result.name, &query.result.help);
        let queries = interface.entry("queries").or_insert_with(|| json!({})).as_object_mut();
        if let Some(queries) =
            queries.filter(|queries| !queries.keys().any(|known| known.starts_with(&format!("{name}("))))
        {
            let arguments = Vec::from_iter(query.arguments.iter().map(|argument| &*argument.name)).join(", ");
            queries.insert(
                format!("{name}({arguments})"),
                format!("any{}{help}", if help.is_empty() { "" } else { " -- " }).into(),
            );
        }
    }
    if !writer.types.is_empty() {
        interface.insert("types".into(), writer.types.into());
    }
    interface.into()
}

struct Writer {
    types: JsonMap,
}

impl Writer {
    fn extend(&mut self, written: &mut Json, found: &Type) {
        for found in found.alternatives() {
            match (&mut *written, found) {
                (Json::Array(values), Type::Choice(choice)) => {
                    let new = Vec::from_iter(
                        choice
                            .values
                            .iter()
                            .map(|value| json!(value))
                            .filter(|value| !values.contains(value)),
                    );
                    values.extend(new);
                }
                (Json::Object(fields), Type::Record(record)) => {
                    for field in &record.fields {
                        match fields.get_mut(&*field.name) {
                            Some(part) => self.extend(part, &field.holds),
                            None => {
                                drop(fields.insert(
                                    field.name.to_string(),
                                    self.line(&field.name, &field.holds).into(),
                                ))
                            }
                        }
                    }
                }
                (Json::String(_), Type::List(item, _)) => self.extend(written, item),
                (Json::String(line), Type::Choice(_) | Type::Record(_)) => {
                    let name = line
                        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                        .next()
                        .unwrap_or_default();
                    if let Some(mut named) = self.types.get(name).cloned() {
                        self.extend(&mut named, found);
                        self.types.insert(name.into(), named);
                    }
                }
                _ => {}
            }
        }
    }

    /// A record or a choice is written out, and not named.
    fn inline(&mut self, field: &str, holds: &Type) -> Json {
        match holds {
            Type::Record(record) => record
                .fields
                .iter()
                .map(|field| (field.name.to_string(), self.line(&field.name, &field.holds)))
                .collect(),
            Type::Choice(choice) => json!(choice.values),
            _ => self.line(field, holds).into(),
        }
    }

    fn line(&mut self, field: &str, holds: &Type) -> String {
        let operand = |line: String| if line.contains('|') { format!("({line})") } else { line };
        match holds {
            Type::Record(_) | Type::Choice(_) => self.name(field, holds),
            Type::List(item, most) => {
                let item = operand(self.line(
                    field.strip_suffix('s').filter(|stem| !stem.ends_with('s')).unwrap_or(field),
                    item,
                ));
                format!("{item}[{}]", most.map(|most| most.to_string()).unwrap_or_default())
            }
            Type::Either(_) if holds.may_be_unit() => {
                format!("{}?", operand(self.line(field, &holds.without_unit())))
            }
            Type::Either(all) => Vec::from_iter(all.iter().map(|each| self.line(field, each))).join(" | "),
            _ => holds.to_string(),
        }
    }

    /// Types that are alike share a name.
    fn name(&mut self, field: &str, holds: &Type) -> String {
        let written = self.inline(field, holds);
        if let Some((name, _)) = self.types.iter().find(|(_, known)| **known == written) {
            return name.clone();
        }
        let is_point = written
            .as_object()
            .is_some_and(|fields| fields.keys().eq(["x", "y"]) || fields.keys().eq(["x", "y", "z"]));
        let stem = if is_point {
            "Point".into()
        } else {
            crate::display::identifier(field, "part").to_upper_camel_case()
        };
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}{number}")));
        let name = names.find(|name| !self.types.contains_key(name)).unwrap_or(stem.clone());
        self.types.insert(name.clone(), written);
        name
    }
}
