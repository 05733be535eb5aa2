//! Setting a parameter of a node or of the world by name, for one run.

use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_agent::types::{ExtraFields, Field};
use arbitree_graph::edit::{Edit, Table};
use arbitree_graph::interface::as_declared;
use arbitree_graph::params::{self, Declaration};
use arbitree_graph::{Id, Json, Logic, Node, Project, board_key, choose_from, nearest, to_value};
use indexmap::IndexSet;

/// The node and the key of `NODE.NAME`. An id may have dots of its own.
fn split<'a>(project: &'a Project, name: &'a str) -> Option<(&'a Id, &'a Node, &'a str)> {
    name.rmatch_indices('.').find_map(|(at, _)| {
        let (id, node) = project.document.nodes.get_key_value(&name[..at])?;
        Some((id, &**node, &name[at + 1..]))
    })
}

fn code_of(project: &Project, node: &Node) -> Text {
    match &node.logic {
        Logic::Script(path) => project.folder.read(path).unwrap_or_default(),
        Logic::Expr(body) => body.as_str().into(),
        _ => "".into(),
    }
}

fn declarations(project: &Project, node: &Node) -> Vec<Declaration> {
    let root = node.local_subtree_root().and_then(|root| project.document.node(root));
    root.map_or_else(|| params::of_script(&code_of(project, node)), params::of_subtree)
}

fn declared_field(project: &Project, node: &Node, key: &str) -> Option<Field> {
    params::loosely(&declarations(project, node)).into_iter().find(|field| &*field.name == key)
}

/// The edit that sets `NODE.NAME`, a parameter or a setting. Any other name is the world's.
pub fn edit_for(project: &Project, name: &str, value: Json) -> Result<Edit, String> {
    let Some((id, node, key)) = split(project, name) else {
        return Ok(Edit::SetEntry { table: Table::WorldParams, key: name.into(), value: Some(value) });
    };
    let declared = declarations(project, node);
    let mut known = IndexSet::<&str>::from_iter(node.params.keys().map(String::as_str));
    known.extend(declared.iter().map(|declaration| &*declaration.name));
    let is_param = known.contains(key)
        || node.native.is_some()
        || code_of(project, node)
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .any(|word| word == key);
    let settings =
        node.kind.spec().settings.iter().filter(|spec| !spec.is_for_stub || node.logic == Logic::Stub);
    known.extend(settings.map(|spec| spec.name));
    let table = if is_param {
        Table::Params(id.clone())
    } else if known.contains(key) {
        Table::Settings(id.clone())
    } else {
        return Err(format!(
            "the node `{id}` has no parameter `{key}`; {}",
            choose_from(key, &Vec::from_iter(known))
        ));
    };
    Ok(Edit::SetEntry { table, key: key.into(), value: Some(value) })
}

/// Why setting this in the unchanged `project` is likely a mistake, though it runs.
pub fn warning_for(project: &Project, name: &str, value: &Json) -> Option<String> {
    if let Some((_, node, key)) = split(project, name) {
        let field = declared_field(project, node, key)?;
        let mismatch =
            field.holds.mismatch(&as_declared(to_value(value), &field.holds), ExtraFields::Allowed)?;
        return Some(format!("`{name}{}` {}", mismatch.path, mismatch.cause));
    }
    // What a simulator reads cannot be seen from here.
    let world = project.document.world.as_ref().filter(|world| world.command.is_some())?;
    let near = nearest(name, world.params.keys().map(String::as_str))
        .map(|near| format!("; did you mean `{near}`?"));
    (!world.params.contains_key(name)).then(|| {
        format!(
            "the simulator gets `{name}`, which is not among the world's `params`{}",
            near.unwrap_or_else(|| hint_for(project, name))
        )
    })
}

/// What a parameter is, where that is a number or a flag, and `given` is something else.
fn expected_kind(project: &Project, name: &str, given: &Json) -> Option<&'static str> {
    // Any parameter may be left out with `null`, or be read from the blackboard with `{key}`.
    if given.is_null() || board_key(given).is_some() {
        return None;
    }
    let kind_of = |value: &Json| match value {
        Json::Number(_) if !given.is_number() => Some("a number, such as 5 or 0.5"),
        Json::Bool(_) if !given.is_boolean() => Some("true or false"),
        _ => None,
    };
    let Some((_, node, key)) = split(project, name) else {
        return kind_of(project.document.world.as_ref()?.params.get(name)?);
    };
    let Some(field) = declared_field(project, node, key) else { return kind_of(node.params.get(key)?) };
    let fits = |value: &Json| {
        field.holds.mismatch(&as_declared(to_value(value), &field.holds), ExtraFields::Allowed).is_none()
    };
    if fits(given) {
        return None;
    }
    node.params
        .get(key)
        .cloned()
        .into_iter()
        .chain([0.into(), true.into()])
        .find(fits)
        .as_ref()
        .and_then(kind_of)
}

pub fn set(project: &mut Project, name: &str, value: Json) -> Result<(), String> {
    if let Some(kind) = expected_kind(project, name, &value) {
        let found = if value.is_string() { "text" } else { "not" };
        return Err(format!("the parameter `{name}` is {kind}, and {value} is {found}"));
    }
    let edit = edit_for(project, name, value)?;
    project.document = Arc::new(project.document.with_edit(edit).map_err(|error| error.to_string())?.0);
    Ok(())
}

/// What is no JSON is taken as text.
pub fn value_of(text: &str) -> Json {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

/// The names of nodes' parameters that are called `key`, to suggest in place of the world's.
pub fn hint_for(project: &Project, key: &str) -> String {
    let bare = key.rsplit('.').next().unwrap_or(key);
    let owner = project.document.nodes.iter().find(|(_, node)| node.params.contains_key(bare));
    owner
        .map(|(id, _)| format!("; for the parameter of the node `{id}`, write {id}.{bare}"))
        .unwrap_or_default()
}
