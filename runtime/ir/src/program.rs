//! What every export for a device needs of a graph.

use arbitree_agent::LeafError;
use arbitree_agent::script::{Code, folder_of, join_path};
use arbitree_graph::refusal::Refusal;
use arbitree_graph::{Logic, Plan, Problem, Project, Reader};

/// The program to export. Neither the world nor native leaves need be known for it.
pub fn plan(project: &Project, reader: &mut Reader<'_>, role: Option<&str>) -> Result<Plan, Refusal> {
    let roles = &project.document.roles;
    let index = match role.map(|role| (role, roles.get_index_of(role))) {
        None => 0,
        Some((_, Some(index))) => index + 1,
        Some((role, None)) => {
            let names = Vec::from_iter(roles.keys().map(String::as_str));
            let fix = if names.is_empty() {
                "leave the role out".into()
            } else {
                arbitree_graph::choose_from(role, &names)
            };
            return Err(Problem::error(&project.name, format!("the graph has no role `{role}`"), fix).into());
        }
    };
    let built = arbitree_graph::plan(project, reader);
    let errors = Refusal(built.problems.into_iter().filter(Problem::is_error).collect());
    built.plans.into_iter().nth(index).ok_or(errors)
}

/// Calls `compile` on a leaf's script or expression, if it has one.
pub fn with_code<T>(
    source: &arbitree_graph::Source,
    id: &arbitree_graph::Id,
    problems: &mut Vec<Problem>,
    compile: impl FnOnce(Code<'_>, &str) -> Result<T, LeafError>,
) -> Option<T> {
    let (folder, origin) = (folder_of(&source.file), format!("{}#{id}", source.file));
    let compiled = match (&source.node.logic, source.node.kind.spec().functions.first()) {
        _ if source.node.native.is_some() => return None,
        (Logic::Script(path), _) => compile(Code::File(&join_path(folder, path)), folder),
        (Logic::Expr(body), Some(&call)) => compile(Code::Body { call, body, origin: &origin }, folder),
        _ => return None,
    };
    let problem = |error| {
        Problem::error(&source.file, format!("its script cannot be used: {error}"), "correct the script")
    };
    compiled.map_err(|error| problems.push(problem(error).on_node(id))).ok()
}
