//! Setting a parameter of a node or of the world by name, for one run.

use std::sync::Arc;

use arbitree_graph::internal::choose_from;
use arbitree_graph::internal::edit::{Edit, Table};
use arbitree_graph::{Json, Logic, Project};

/// The edit that sets `NODE.NAME`, a parameter or a setting. Any other name is the world's.
pub fn edit_for(project: &Project, name: &str, value: Json) -> Result<Edit, String> {
    let split = |(at, _)| Some((project.document.nodes.get_key_value(&name[..at])?, &name[at + 1..]));
    let Some(((id, node), key)) = name.rmatch_indices('.').find_map(split) else {
        return Ok(Edit::SetEntry { table: Table::WorldParams, key: name.into(), value: Some(value) });
    };
    let code = match &node.logic {
        Logic::Script(path) => project.folder.read(path).unwrap_or_default(),
        Logic::Expr(body) => body.as_str().into(),
        _ => "".into(),
    };
    let declared = node.local_subtree_root().and_then(|root| project.document.node(root));
    let is_param = node.params.contains_key(key)
        || matches!(node.logic, Logic::Native(_))
        || declared.is_some_and(|root| root.declared_params.contains_key(key))
        || code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == key);
    let settings =
        node.kind.spec().settings.iter().filter(|spec| !spec.is_for_stub || node.logic == Logic::Stub);
    let settings = Vec::from_iter(settings.map(|spec| spec.name));
    let table = match () {
        () if is_param => Table::Params(id.clone()),
        () if settings.contains(&key) => Table::Settings(id.clone()),
        () => {
            let known = Vec::from_iter(node.params.keys().map(String::as_str).chain(settings));
            return Err(format!("the node `{id}` has no parameter `{key}`; {}", choose_from(key, &known)));
        }
    };
    Ok(Edit::SetEntry { table, key: key.into(), value: Some(value) })
}

pub fn set(project: &mut Project, name: &str, value: Json) -> Result<(), String> {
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
