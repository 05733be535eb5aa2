//! Finds the parameters that a graph gives to a scripted world in vain.

use std::collections::BTreeMap;

use arbitree_agent::Text;
use arbitree_agent::script::{ScriptLanguage, Snippet};
use arbitree_graph::{Logic, Problem, Project, nearest};

/// `read` are those that `init` reads. If it hands them on as a whole, one counts as read if any code names it.
pub(crate) fn params(
    project: &Project,
    files: &BTreeMap<String, Text>,
    language: &dyn ScriptLanguage,
    read: Option<&[String]>,
) -> Vec<String> {
    let mut unread =
        Vec::from_iter(project.document.world.iter().flat_map(|world| world.params.keys()).cloned());
    if let Some(read) = read {
        unread.retain(|name| !read.contains(name));
        return unread;
    }
    let expressions = project.document.nodes.values().filter_map(|node| {
        if let Logic::Expr(body) = &node.logic { Some(Snippet::Body(body)) } else { None }
    });
    for code in files.values().map(|text| Snippet::File(text)).chain(expressions) {
        if let Some(outline) = (!unread.is_empty()).then(|| language.outline(code)).flatten() {
            unread.retain(|name| !outline.names.contains(name) && !outline.texts.contains(name));
        }
    }
    unread
}

pub(crate) fn warning(project: &Project, name: &str, read: Option<&[String]>) -> Problem {
    let near = nearest(name, read.into_iter().flatten().map(String::as_str));
    let fix = near.map_or("remove it, or read it in `init`".into(), |near| format!("did you mean `{near}`?"));
    Problem::warning(&project.name, format!("no script reads the world's parameter `{name}`"), fix)
        .in_field(format!("world/params/{name}"))
}
