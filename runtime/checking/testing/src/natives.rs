//! The answers of native leaves as a test writes them: `NODE[.FUNCTION][(ARGUMENTS)][.PART]`, each with its value.

use arbitree_agent::answers::{Effect, NativeAnswer};
use arbitree_agent::{Call, LeafError, Status, Value};
use arbitree_graph::{Json, JsonMap, choose_from, to_value};
use arbitree_run::overlay::key_of_query;
use arbitree_run::rules::Complaint;
use arbitree_run::{Setup, json};

use crate::capture::written;

const PARTS: [&str; 3] = ["emit", "set", "error"];

/// The key of each native node, with the functions of its type. The first is the one that it requires.
fn native_nodes(setup: &Setup) -> impl Iterator<Item = (&str, &'static [Call])> {
    let nodes = setup.plans.iter().flat_map(|plan| plan.sources.iter().zip(&plan.compiled.instances));
    nodes
        .filter(|(source, _)| source.node.native.is_some())
        .map(|(source, it)| (&*it.key, source.node.kind.spec().functions))
}

/// The call that a key names, without an answer yet, and the part of the answer that it gives.
fn parse<'a>(key: &'a str, setup: &Setup) -> Result<(NativeAnswer, &'a str), Complaint> {
    let (key, part) = key.rsplit_once('.').filter(|(_, part)| PARTS.contains(part)).unwrap_or((key, ""));
    let (key, arguments) = key.strip_suffix(')').and_then(|key| key.split_once('(')).unwrap_or((key, ""));
    let (node, function) = key.split_once('.').map_or((key, None), |(node, function)| (node, Some(function)));
    let (_, functions) = native_nodes(setup).find(|(known, _)| *known == node).ok_or_else(|| {
        let known = Vec::from_iter(native_nodes(setup).map(|(key, _)| key));
        let fix =
            if known.is_empty() { "use `stubs` for other leaves".into() } else { choose_from(node, &known) };
        (format!("the graph has no native leaf `{node}`"), fix)
    })?;
    let call =
        functions.iter().find(|call| function.is_none_or(|name| call.name() == name)).ok_or_else(|| {
            let (name, known) = (
                function.unwrap_or_default(),
                Vec::from_iter(functions.iter().map(|it| it.name()).chain(PARTS)),
            );
            (format!("`{node}` has no function `{name}`"), choose_from(name, &known))
        })?;
    let arguments = json::parse(&format!("[{arguments}]"))
        .map_err(|cause| (format!("the arguments are no JSON: {cause}"), "correct them".into()))?;
    let arguments = arguments.as_list().unwrap_or_default().into();
    Ok((
        NativeAnswer {
            node: node.into(),
            call: *call,
            arguments,
            result: Ok(Value::Unit),
            effects: Vec::new(),
        },
        part,
    ))
}

/// What to write instead, if the function cannot give this answer.
fn misfit(call: Call, answer: &Json) -> Option<String> {
    let statuses = Status::ALL.map(Status::name);
    match (call, answer) {
        (Call::Tick | Call::Next, Json::String(name)) => {
            (!statuses.contains(&&**name)).then(|| choose_from(name, &statuses))
        }
        (Call::Tick, _) => Some("give a status, such as \"running\"".into()),
        (Call::Verify, Json::String(_))
        | (Call::Applicable | Call::Committed | Call::Check | Call::Verify, Json::Bool(_)) => None,
        (Call::Applicable | Call::Committed | Call::Check | Call::Verify, _) => {
            Some("give true or false".into())
        }
        (Call::Cost | Call::Next, _) => (!answer.is_number()).then(|| "give a number".into()),
        _ => None,
    }
}

/// An error comes with its key. A null gives nothing.
pub(crate) fn answers<'a>(
    given: &'a JsonMap,
    setup: &Setup,
) -> Result<Vec<NativeAnswer>, (&'a str, Complaint)> {
    let mut all = Vec::<NativeAnswer>::new();
    for (key, json) in given {
        let (call, part) = parse(key, setup).map_err(|complaint| (&**key, complaint))?;
        if json.is_null() {
            continue;
        }
        let known = all
            .iter()
            .position(|it| (&it.node, it.call, &it.arguments) == (&call.node, call.call, &call.arguments));
        let answer = match known {
            Some(index) => &mut all[index],
            None => all.push_mut(call),
        };
        match (part, json) {
            ("emit", Json::Array(commands)) => {
                answer.effects.extend(commands.iter().map(|it| Effect::Emit(to_value(it))))
            }
            ("set", Json::Object(keys)) => answer.effects.extend(
                keys.iter().map(|(key, it)| Effect::Set { key: key.as_str().into(), value: to_value(it) }),
            ),
            ("error", Json::String(message)) => answer.result = Err(LeafError::new(message)),

            ("", _) if let Some(fix) = misfit(answer.call, json) => {
                return Err((key, (format!("`{key}` cannot answer {json}"), fix)));
            }
            ("", _) => answer.result = answer.result.clone().map(|_| to_value(json)),
            _ => {
                return Err((
                    key,
                    (
                        format!("`{key}` has the wrong kind of value"),
                        "`emit` takes a list, `set` an object, and `error` a string".into(),
                    ),
                ));
            }
        }
    }
    // An answer for particular arguments comes before one for any.
    all.sort_by_key(|answer| answer.arguments.is_empty());
    Ok(all)
}

/// The last answer to each call of one tick. Arguments are named only where answers differ by them.
pub(crate) fn as_written(answers: &[NativeAnswer], setup: &Setup) -> JsonMap {
    let mut all = JsonMap::new();
    for answer in answers {
        let mut key = answer.node.to_string();
        if native_nodes(setup)
            .all(|(node, functions)| (node, functions.first()) != (&answer.node, Some(&answer.call)))
        {
            key = format!("{key}.{}", answer.call.name());
        }
        let mut others = answers.iter().filter(|it| (&it.node, it.call) == (&answer.node, answer.call));
        if others.any(|it| it.arguments != answer.arguments && it.result != answer.result) {
            key = key_of_query(&key, &answer.arguments);
        }
        let (mut emitted, mut set) = (Vec::new(), JsonMap::new());
        for effect in &answer.effects {
            match effect {
                Effect::Emit(command) => emitted.push(written(command)),
                Effect::Set { key, value } => drop(set.insert(key.to_string(), written(value))),
                Effect::Remember(_) | Effect::Note(_) | Effect::Raise { .. } => {}
            }
        }
        all.extend(
            [
                answer
                    .result
                    .as_ref()
                    .ok()
                    .filter(|it| !it.is_unit())
                    .map(|result| (key.clone(), written(result))),
                answer
                    .result
                    .as_ref()
                    .err()
                    .map(|error| (format!("{key}.error"), error.message().lines().next().into())),
                (!emitted.is_empty()).then(|| (format!("{key}.emit"), emitted.into())),
                (!set.is_empty()).then(|| (format!("{key}.set"), set.into())),
            ]
            .into_iter()
            .flatten(),
        );
    }
    all
}
