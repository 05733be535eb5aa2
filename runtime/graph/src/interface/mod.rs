//! A graph's `interface`: the types of what it observes and commands. The document keeps it as written.

pub(crate) mod spec;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

pub use arbitree_agent::numbers::{as_declared, converted};
use arbitree_agent::types::{Choice, Field, Interface, QueryType, Record, Type};
pub use spec::{BUILT_IN_TYPES, SpecError};
pub use write::extended;

use crate::document::{Document, Json, JsonMap, to_value};
use crate::problem::{Problem, choose_from};

const KEYS: [&str; 6] = ["observation", "command", "queries", "events", "blackboard", "types"];
/// Limits on one type with its names written out, which a few lines could otherwise multiply.
const MOST_PARTS: usize = 10_000;
const DEEPEST: usize = 32;
const MOST_NAMES: usize = 1_000;

/// What is wrong with an interface, and the way to that part from the top of the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in `{}`: {cause}", path.join("."))]
pub struct InterfaceError {
    pub path: Vec<String>,
    pub cause: SpecError,
}

impl InterfaceError {
    pub fn problem(&self, file: &str) -> Problem {
        let message = format!("in `{}`: {}", self.path.join("."), self.cause.message);
        Problem::error(file, message, &self.cause.fix).in_field(self.path.join("/"))
    }
}

pub fn read(json: &Json) -> Result<Interface, InterfaceError> {
    let empty = JsonMap::new();
    let mut reader =
        Reader { declared: &empty, named: HashMap::new(), path: vec!["interface".into()], open: Vec::new() };
    reader.interface(json).map_err(|cause| InterfaceError { path: reader.path, cause })
}

impl Document {
    /// The file's interface. It is empty if there is none, or if it has an error.
    pub fn own_interface(&self) -> Interface {
        self.interface.as_ref().and_then(|json| read(json).ok()).unwrap_or_default()
    }

    /// The keys that the interface declares, each with its first value as `default`.
    pub fn typed_keys(&self) -> Vec<Field> {
        let with_first = |key: Field| {
            let written =
                self.blackboard.get(&*key.name).map(|first| as_declared(to_value(first), &key.holds));
            Field { default: written.or(key.default).or_else(|| Some(key.holds.example())), ..key }
        };
        let has_any = self.interface.as_ref().is_some_and(|json| json.get("blackboard").is_some());
        if has_any {
            self.own_interface().blackboard.into_iter().map(with_first).collect()
        } else {
            Vec::new()
        }
    }
}

/// Reads a parameter's declaration, which may use the interface's types.
pub fn declaration(name: &str, line: &str, interface: &Interface) -> Result<Field, SpecError> {
    spec::parse(name, line, &mut |name| {
        let found =
            interface.types.iter().find(|named| &*named.name == name).map(|named| named.holds.clone());
        found.ok_or_else(|| SpecError::unknown_type(name, interface.types.iter().map(|named| &*named.name)))
    })
}

struct Reader<'a> {
    declared: &'a JsonMap,
    named: HashMap<String, Field>,
    /// The way to what is being read. After an error, it is left at the part that is wrong.
    path: Vec<String>,
    /// The names whose types are being read.
    open: Vec<String>,
}

fn object<'a>(json: &'a Json, example: &str) -> Result<&'a JsonMap, SpecError> {
    json.as_object()
        .ok_or_else(|| SpecError::new("this must be an object", format!("write it as in {example}")))
}

impl<'a> Reader<'a> {
    fn within<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&mut Self) -> Result<T, SpecError>,
    ) -> Result<T, SpecError> {
        self.path.push(key.into());
        let found = read(self)?;
        self.path.pop();
        Ok(found)
    }

    fn interface(&mut self, json: &'a Json) -> Result<Interface, SpecError> {
        let (entries, mut interface) =
            (object(json, r#"{ "observation": { "battery": "float" } }"#)?, Interface::default());
        if let Some(types) = entries.get("types") {
            self.declared = self.within("types", |_| {
                match object(types, r#"{ "Point": { "x": "int", "y": "int" } }"#)? {
                    many if many.len() > MOST_NAMES => {
                        Err(SpecError::new("there are more than 1,000 types", "use fewer"))
                    }
                    types => Ok(types),
                }
            })?;
        }
        for name in self.declared.keys() {
            interface.types.push(self.named(name)?);
        }
        for (key, part) in entries {
            self.within(key, |reader| {
                match key.as_str() {
                    "observation" => interface.observation = reader.whole_field(key, part)?.holds,
                    "command" => interface.command = reader.whole_field(key, part)?.holds,
                    "queries" => {
                        for (signature, result) in object(part, r#"{ "distance(to: Point)": "int" }"#)? {
                            interface
                                .queries
                                .push(reader.within(signature, |reader| reader.query(signature, result))?);
                        }
                    }
                    "blackboard" => {
                        for (name, holds) in object(part, r#"{ "mode": ["idle", "land"] }"#)? {
                            interface.blackboard.push(reader.within(name, |reader| reader.key(name, holds))?);
                        }
                    }
                    "events" => {
                        for (name, data) in
                            object(part, r#"{ "start": "none", "hit": { "damage": "int" } }"#)?
                        {
                            interface.events.push(reader.within(name, |reader| reader.event(name, data))?);
                        }
                    }
                    "types" => {}
                    _ => {
                        return Err(SpecError::new(
                            format!("unknown setting `{key}`"),
                            choose_from(key, &KEYS),
                        ));
                    }
                }
                Ok(())
            })?;
        }
        Ok(interface)
    }

    fn named(&mut self, name: &str) -> Result<Field, SpecError> {
        if let Some(known) = self.named.get(name) {
            return Ok(known.clone());
        }
        let json = self
            .declared
            .get(name)
            .ok_or_else(|| SpecError::unknown_type(name, self.declared.keys().map(String::as_str)))?;
        if self.open.iter().any(|open| open == name) || self.open.len() > DEEPEST {
            return Err(SpecError::new(
                format!("the type `{name}` contains itself, or is nested too deeply"),
                "use `any` for the inner part",
            ));
        }
        let outer = std::mem::replace(&mut self.path, ["interface", "types", name].map(Into::into).into());
        if BUILT_IN_TYPES.contains(&name)
            || name.is_empty()
            || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        {
            return Err(SpecError::new(
                format!("`{name}` cannot be the name of a type"),
                "use a word such as `Point`",
            ));
        }
        self.open.push(name.into());
        let mut field = self.whole_field(name, json)?;
        match &mut field.holds {
            Type::Record(record) if record.name.is_none() => Arc::make_mut(record).name = Some(name.into()),
            Type::Choice(choice) if choice.name.is_none() => Arc::make_mut(choice).name = Some(name.into()),
            _ => {}
        }
        self.open.pop();
        self.path = outer;
        self.named.insert(name.into(), field.clone());
        Ok(field)
    }

    fn whole_field(&mut self, name: &str, json: &Json) -> Result<Field, SpecError> {
        let field = self.field(name, json)?;
        match parts_left(&field.holds, MOST_PARTS, DEEPEST) {
            Some(_) => Ok(field),
            None => Err(SpecError::new(
                "with its names written out, the type is past the limit of 10,000 parts or 32 levels",
                "make it simpler",
            )),
        }
    }

    fn field(&mut self, name: &str, json: &Json) -> Result<Field, SpecError> {
        let holds = match json {
            Json::String(line) => return spec::parse(name, line, &mut |name| Ok(self.named(name)?.holds)),
            Json::Object(fields) => {
                let fields =
                    fields.iter().map(|(name, part)| self.within(name, |reader| reader.field(name, part)));
                Type::Record(Arc::new(Record {
                    fields: fields.collect::<Result<_, _>>()?,
                    ..Record::default()
                }))
            }
            _ => {
                let values = json.as_array().and_then(|all| {
                    all.iter().map(|value| value.as_str().map(Into::into)).collect::<Option<Vec<_>>>()
                });
                let wrong = || {
                    SpecError::new(
                        "this is no type",
                        "write a name such as \"float\", an object of fields, or a list of strings to choose from",
                    )
                };
                Type::Choice(Arc::new(Choice {
                    name: None,
                    values: values.filter(|values| !values.is_empty()).ok_or_else(wrong)?,
                }))
            }
        };
        Ok(Field::new(name, holds))
    }

    fn key(&mut self, name: &str, json: &Json) -> Result<Field, SpecError> {
        let key = self.whole_field(name.strip_prefix('@').unwrap_or(name), json)?;
        match key.holds {
            Type::Bool | Type::Int(_) | Type::Float(_) | Type::Text | Type::Choice(_) => Ok(key),
            _ => Err(SpecError::new(
                "a key's type must be `bool`, `int`, `float`, `text` or choices",
                "for another type, give the key only its first value, under the graph's `blackboard`",
            )),
        }
    }

    /// One without data has `none`, `null` or `{}`.
    fn event(&mut self, name: &str, data: &Json) -> Result<Field, SpecError> {
        match data {
            Json::String(line) if line.split("--").next().is_some_and(|holds| holds.trim() == "none") => {
                spec::parse(name, line, &mut |_| Ok(Type::Unit))
            }
            _ if data.is_null() || data.as_object().is_some_and(JsonMap::is_empty) => {
                Ok(Field::new(name, Type::Unit))
            }
            _ => self.whole_field(name, data),
        }
    }

    fn query(&mut self, signature: &str, result: &Json) -> Result<QueryType, SpecError> {
        let parts = signature.trim().strip_suffix(')').and_then(|rest| rest.split_once('('));
        let (name, arguments) = parts.ok_or_else(|| {
            SpecError::new("a query's name must end in its arguments", "write it as in `distance(to: Point)`")
        })?;
        let arguments = arguments.split(',').filter(|argument| !argument.trim().is_empty()).map(|argument| {
            let (name, holds) = argument.split_once(':').unwrap_or((argument, "any"));
            self.whole_field(name.trim(), &holds.into())
        });
        Ok(QueryType {
            arguments: arguments.collect::<Result<_, _>>()?,
            result: self.whole_field(name.trim(), result)?,
        })
    }
}

/// `None` if the type has more parts or levels than these.
fn parts_left(of: &Type, parts: usize, levels: usize) -> Option<usize> {
    let (parts, levels) = (parts.checked_sub(1)?, levels.checked_sub(1)?);
    match of {
        Type::Record(record) => {
            record.fields.iter().try_fold(parts, |parts, field| parts_left(&field.holds, parts, levels))
        }
        Type::Choice(choice) => parts.checked_sub(choice.values.len()),
        Type::List(item, _) => parts_left(item, parts, levels),
        Type::Either(all) => all.iter().try_fold(parts, |parts, each| parts_left(each, parts, levels + 1)),
        _ => Some(parts),
    }
}
