//! Whether the keys of the file's `team` can be shared.

use arbitree_agent::Value;
use arbitree_agent::types::{Interface, Type};

use super::Findings;
use crate::problem::{Problem, choose_from, nearest};
use crate::team::Combine;

pub(super) fn check_keys(findings: &mut Findings<'_>) {
    let library = findings.library;
    for file in library.files[1..].iter().filter(|file| !file.document.team.keys.is_empty()) {
        let message = "the `team` of a subtree's file does not count";
        findings
            .problems
            .push(Problem::warning(&file.name, message, "move it to the main graph").in_field("team"));
    }
    let main = &library.files[0];
    if main.document.team.keys.is_empty() {
        return;
    }
    let typed = main.document.typed_keys().into_iter().map(|key| (key.name, key.default.unwrap_or_default()));
    let untyped = main
        .document
        .blackboard
        .iter()
        .map(|(key, first)| (key.trim_start_matches('@').into(), crate::to_value(first)));
    let declared = Vec::from_iter(typed.chain(untyped));
    for (key, combine) in &main.document.team.keys {
        let first = declared.iter().find(|(name, _)| name == key).map(|(_, first)| first);
        let (message, fix) = match (first, combine) {
            (None, _) => (
                format!("the team's key `{key}` is not declared"),
                nearest(key, declared.iter().map(|(name, _)| &**name))
                    .map_or("give it a first value under `blackboard`".into(), |near| {
                        format!("did you mean `{near}`?")
                    }),
            ),
            (Some(_), Combine::First)
            | (Some(Value::Map(_)), Combine::Entries)
            | (Some(Value::Int(_) | Value::Float(_)), Combine::Min | Combine::Max | Combine::Sum) => continue,
            (Some(first), _) => (
                format!(
                    "`{}` needs {}, and the key `{key}` starts as {}",
                    combine.name(),
                    if *combine == Combine::Entries { "a map" } else { "a number" },
                    first.brief(40)
                ),
                "give it such a first value, or write \"first\"".into(),
            ),
        };
        findings.problems.push(Problem::error(&main.name, message, fix).in_field(format!("team/keys/{key}")));
    }
}

pub(crate) fn check_field(findings: &mut Findings<'_>, interface: &Interface) {
    let main = &findings.library.files[0];
    if let (Some(by), Type::Record(observation)) = (&main.document.team.by, &interface.observation)
        && observation.field(by).is_none()
        && !observation.is_open
    {
        let fix = choose_from(by, &Vec::from_iter(observation.fields.iter().map(|field| &*field.name)));
        let message = format!("the observation has no field `{by}` to name a team");
        findings.problems.push(Problem::error(&main.name, message, fix).in_field("team/by"));
    }
}
