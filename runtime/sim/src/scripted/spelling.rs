//! Finds misspelled names around a scripted world, which a script would silently read as `()`.
//!
//! Such a world declares nothing, so a name counts as misspelled if it stands nowhere else.

use std::collections::{BTreeMap, BTreeSet};

use arbitree_agent::Text;
use arbitree_graph::{Document, Id, Json, Logic, Problem, Project, nearest};

const FIELD: &str = "ctx.world.";
const MOST_REPORTED: usize = 20;

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn first_word(text: &str) -> &str {
    text.split(|letter| !is_in_word(letter)).next().unwrap_or_default()
}

fn expressions(document: &Document) -> impl Iterator<Item = (&Id, &str)> {
    document.nodes.iter().filter_map(|(id, node)| match &node.logic {
        Logic::Expr(body) => Some((id, body.as_str())),
        _ => None,
    })
}

/// The world's parameters that are not among those that its script is known to `read`. If it hands them on
/// as a whole, these are the ones that no script or expression names, unless as a node's own parameter.
pub(crate) fn unread_params(
    document: &Document,
    files: &BTreeMap<String, Text>,
    read: Option<&[String]>,
) -> Vec<String> {
    let is_named = |key: &str| {
        let mut code = files.values().map(|text| &**text).chain(expressions(document).map(|(_, body)| body));
        code.any(|text| {
            text.match_indices(key).any(|(at, _)| {
                let (before, after) = (&text[..at], &text[at + key.len()..]);
                !before.ends_with(is_in_word)
                    && !after.starts_with(is_in_word)
                    && !before.ends_with("ctx.params.")
            })
        })
    };
    let given = document.world.iter().flat_map(|world| world.params.keys());
    given.filter(|key| !read.map_or_else(|| is_named(key), |read| read.contains(key))).cloned().collect()
}

pub(crate) fn warnings(
    project: &Project,
    files: &BTreeMap<String, Text>,
    unread_params: &[String],
    params_read: Option<&[String]>,
) -> Vec<Problem> {
    let document = &project.document;
    let params = Json::from(document.world.as_ref().map(|world| world.params.clone())).to_string();
    let mut known = BTreeSet::new();
    for text in files.values().map(|text| &**text).chain([params.as_str()]) {
        for (place, part) in text.split(FIELD).enumerate() {
            known.extend(part.split(|letter| !is_in_word(letter)).skip(usize::from(place > 0)));
        }
    }
    let fix = |name: &str| {
        let near = nearest(name, known.iter().copied().filter(|other| *other != name));
        near.map_or("check its spelling".into(), |near| format!("did you mean `{near}`?"))
    };
    let unknown_fields = |file: &str, code: &str| {
        let fields = code.split(FIELD).skip(1).map(|rest| (first_word(rest), rest));
        let unknown = fields.filter(|(name, rest)| {
            !name.is_empty() && !known.contains(name) && !rest[name.len()..].starts_with('(')
        });
        Vec::from_iter(unknown.take(MOST_REPORTED).map(|(name, _)| {
            Problem::warning(
                file,
                format!("the world's script has no `{name}`, so it reads as ()"),
                fix(name),
            )
        }))
    };
    let of_params = unread_params.iter().map(|key| {
        let fix = params_read.map_or_else(
            || fix(key),
            |read| {
                let near = nearest(key, read.iter().map(String::as_str));
                near.map_or("remove it, or read it in `init`".into(), |near| {
                    format!("did you mean `{near}`?")
                })
            },
        );
        Problem::warning(&project.name, format!("no script reads the world's parameter `{key}`"), fix)
            .in_field(format!("world/params/{key}"))
    });
    let of_expressions = expressions(document).flat_map(|(id, body)| {
        unknown_fields(&project.name, body).into_iter().map(|problem| problem.on_node(id).in_field("expr"))
    });
    let of_scripts = files.iter().flat_map(|(path, text)| {
        let code = (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with("//"));
        code.flat_map(|(number, line)| {
            unknown_fields(path, line).into_iter().map(move |problem| problem.at_line(number))
        })
    });
    of_params.chain(of_expressions).chain(of_scripts).take(MOST_REPORTED).collect()
}
