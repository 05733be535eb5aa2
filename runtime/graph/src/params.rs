//! Declared parameters: a script's `// @param` lines, and the `declared_params` of a subtree's root.

use arbitree_agent::types::{Field, Interface, Type};
use arbitree_agent::{Text, Value};

use super::interface::as_declared;
use super::interface::spec::{self};
use super::interface::{SpecError, declaration};
use crate::document::{Json, JsonMap, Node, board_key, to_json, to_value};

/// A declaration as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub name: Text,
    /// All after the name: the type, and so on.
    pub rest: String,
    /// In a script, its line.
    pub line: Option<usize>,
}

impl Declaration {
    pub fn read(&self, interface: &Interface) -> Result<Field, SpecError> {
        declaration(&self.name, &self.rest, interface)
    }
}

pub fn of_script(text: &str) -> Vec<Declaration> {
    let declaration = |(line, text): (usize, &str)| {
        let comment = text.trim_start().strip_prefix("//")?.trim_start_matches('/').trim_start();
        let (name, rest) = comment.strip_prefix("@param ")?.split_once(':')?;
        let name = Some(name.trim()).filter(|name| !name.is_empty() && !name.contains(' '))?;
        Some(Declaration { name: name.into(), rest: rest.into(), line: Some(line) })
    };
    (1..).zip(text.lines()).filter_map(declaration).collect()
}

pub fn of_subtree(root: &Node) -> Vec<Declaration> {
    let declaration = |(name, rest): (&String, &Json)| Declaration {
        name: name.as_str().into(),
        rest: rest.as_str().map_or_else(|| rest.to_string(), Into::into),
        line: None,
    };
    root.declared_params.iter().map(declaration).collect()
}

/// Those that can be read without the interface's types. That is enough for their defaults.
pub fn loosely(declarations: &[Declaration]) -> Vec<Field> {
    declarations
        .iter()
        .filter_map(|each| spec::parse(&each.name, &each.rest, &mut |_| Ok(Type::Any)).ok())
        .collect()
}

/// `given` with the defaults that it lacks, and with its numbers as they are declared.
pub(crate) fn filled(given: &JsonMap, declared: &[Field]) -> JsonMap {
    let mut params = given.clone();
    for field in declared {
        let value = match given.get(&*field.name) {
            Some(value) => Some(as_declared(to_value(value), &field.holds))
                .filter(|converted| *converted != to_value(value)),
            None => field.default.clone(),
        };
        params.extend(value.map(|value| (field.name.to_string(), to_json(&value))));
    }
    params
}

/// What the type check of a script knows of a node's parameters.
pub fn typed(given: &JsonMap, declared: &[Field]) -> Vec<Field> {
    let is_there = |field: &&Field| {
        given.contains_key(&*field.name)
            || field.default.is_some()
            || (field.holds.may_be_unit() && field.holds != Type::Any)
    };
    let of_declared = declared.iter().filter(is_there).map(|field| {
        let value = given.get(&*field.name);
        let is_present =
            value.map_or(field.default.is_some(), |value| !value.is_null() && board_key(value).is_none());
        Field {
            default: None,
            holds: if is_present { field.holds.without_unit() } else { field.holds.clone() },
            ..field.clone()
        }
    });
    let others = given.iter().filter(|(name, _)| declared.iter().all(|field| *field.name != **name));
    let others = others
        .map(|(name, value)| Field { default: value.as_str().map(Value::from), ..of_value(name, value) });
    of_declared.chain(others).collect()
}

/// The type that a first value suggests. What is inside an array or a map is left open.
pub fn of_value(name: &str, value: &Json) -> Field {
    let holds = match to_value(value) {
        Value::Bool(_) => Type::Bool,
        Value::Int(_) => Type::Int(None),
        Value::Float(_) => Type::Float(None),
        Value::Text(_) => Type::Text,
        Value::List(_) => Type::List(Type::Any.into(), None),
        Value::Unit | Value::Map(_) => Type::Any,
    };
    Field::new(name, holds)
}
