//! The checks of `best_of` nodes, and the types of their items.

use arbitree_agent::types::{Field, Interface, Record, Type};

use super::{Findings, Library, NodeRef};
use crate::document::{Json, Node, board_key};
use crate::kinds::Kind;
use crate::problem::choose_from;
use crate::settings::{FILTER, ITEM_MARGIN, ITEM_TO, ITEMS, ONCE, SAME_BY};

pub(super) fn check_node(findings: &mut Findings<'_>, at: NodeRef) {
    let (node, document) = (findings.library.node(at), findings.library.document(at.file));
    if node.estimator.is_none() {
        findings.error(at, "type", "`best_of` has no estimator", "name one in `estimator`");
    }
    if node.get(FILTER).and_then(|id| document.node(id)).is_some_and(Node::is_timed_condition) {
        let message = "a filter is asked for each item, so it cannot have times or a `release_when`";
        findings.error(at, "filter", message, "remove them from the condition");
    }
    let id = findings.library.id(at);
    let options = document.nodes.values().flat_map(|parent| &parent.children).filter(|it| it.node == *id);
    if let Some(filter) =
        node.get(FILTER).filter(|filter| options.flat_map(|it| it.conditions()).any(|it| &**it == *filter))
    {
        let message = format!(
            "`{filter}` is also a condition of this option, where it is asked before there is an item"
        );
        findings.warning(
            at,
            "filter",
            message,
            "remove it there: the node fails by itself if no item passes",
        );
    }
    let list = node.get(ITEMS).and_then(board_key);
    if list
        .zip(node.get(ITEM_TO))
        .is_some_and(|(list, to)| list.trim_start_matches('@') == to.trim_start_matches('@'))
    {
        findings.error(at, "to", "the item would take the place of its list", "name another key in `to`");
    }
}

/// The type at the end of a way such as `squad.covers`, or the name on it that its record lacks.
fn observed<'a>(path: &'a str, observation: &'a Type) -> Result<&'a Type, (&'a str, &'a [Field])> {
    path.split('.').try_fold(observation, |owner, name| match owner.if_present() {
        Type::Record(record) => match record.field(name) {
            Some(field) => Ok(&field.holds),
            None if record.is_open => Ok(&Type::Any),
            None => Err((name, &record.fields[..])),
        },
        _ => Ok(&Type::Any),
    })
}

/// The type of the items of a `best_of` whose list is in the observation.
pub fn item_type<'a>(node: &'a Node, interface: &'a Interface) -> Option<&'a Type> {
    let list = observed(node.get(ITEMS)?.as_str()?, &interface.observation).ok()?;
    if let Type::List(item, _) = list.if_present() { Some(item) } else { None }
}

/// Each `best_of` whose items have a known type, with its key.
pub(crate) fn keys(library: &Library, interface: &Interface) -> Vec<(NodeRef, Field)> {
    let key = |at: NodeRef| {
        let node = library.node(at);
        Some((at, Field::new(node.get(ITEM_TO)?, item_type(node, interface)?.clone())))
    };
    library.node_refs().filter(|at| library.node(*at).kind == Kind::BestOf).filter_map(key).collect()
}

/// Whether it has more than a place, and so is likely to change from tick to tick.
fn is_measured(item: &Record) -> bool {
    item.fields
        .iter()
        .any(|field| matches!(field.holds, Type::Float(_)) && !["x", "y", "z"].contains(&&*field.name))
}

pub(crate) fn check_types(findings: &mut Findings<'_>, interface: &Interface) {
    let library = findings.library;
    let names = |fields: &[Field], wrong: &str| {
        choose_from(wrong, &Vec::from_iter(fields.iter().map(|it| &*it.name)))
    };
    for at in findings.node_refs().into_iter().filter(|at| library.node(*at).kind == Kind::BestOf) {
        let node = library.node(at);
        let Some(path) = node.get(ITEMS).and_then(Json::as_str) else { continue };
        if let Some(rest) = path.strip_prefix("ctx.world.") {
            findings.error(
                at,
                "items",
                "`items` is the name of a field, and no expression",
                format!("write \"{rest}\""),
            );
            continue;
        }
        match observed(path, &interface.observation).map(Type::if_present) {
            Err((name, fields)) => {
                let lists = fields
                    .iter()
                    .filter(|it| matches!(it.holds.if_present(), Type::List(..) | Type::Record(_)));
                let fix = if library.document(at.file).keys_seen(true).iter().any(|key| &*key.name == path) {
                    format!("for the key, write {{ \"$board\": \"{path}\" }}")
                } else {
                    names(&Vec::from_iter(lists.cloned()), name)
                };
                findings.error(at, "items", format!("the observation has no field `{name}`"), fix)
            }
            Ok(Type::List(..) | Type::Any | Type::Either(_)) => {}
            Ok(other) => {
                findings.error(at, "items", format!("`{path}` is {other}, and no list"), "name a list")
            }
        }
        match (item_type(node, interface), node.get(SAME_BY)) {
            (Some(Type::Record(item)), Some(name)) if item.field(name).is_none() && !item.is_open => findings
                .error(at, "same_by", format!("the items have no field `{name}`"), names(&item.fields, name)),
            (Some(Type::Record(item)), None)
                if (!node.get(ONCE) || node.has(ITEM_MARGIN)) && is_measured(item) =>
            {
                let message = "an item counts as another one whenever one of its fields changes, which restarts the child and loses the margin";
                findings.warning(at, "type", message, "name a field such as an id in `same_by`");
            }
            (
                Some(item @ (Type::Bool | Type::Int(_) | Type::Float(_) | Type::Text | Type::Choice(_))),
                Some(name),
            ) => findings.error(
                at,
                "same_by",
                format!("each item is {item}, and has no field `{name}`"),
                "remove `same_by`",
            ),
            _ => {}
        }
    }
}
