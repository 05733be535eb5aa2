//! BehaviorTree.CPP's own nodes, and the values of ports.

use arbitree_graph::{Json, Kind, Node, board_key, board_reference};

use super::dom::Attributes;

/// Export uses the first tag of each kind.
const TAGS: [(&str, Kind); 26] = [
    ("Sequence", Kind::Sequence),
    ("Fallback", Kind::Fallback),
    ("ReactiveSequence", Kind::ReactiveSequence),
    ("ReactiveFallback", Kind::ReactiveFallback),
    ("SequenceWithMemory", Kind::SequenceWithMemory),
    ("Parallel", Kind::Parallel),
    ("ParallelAll", Kind::ParallelAll),
    ("IfThenElse", Kind::IfThenElse),
    ("WhileDoElse", Kind::WhileDoElse),
    ("RetryUntilSuccessful", Kind::Retry),
    ("Repeat", Kind::Repeat),
    ("Inverter", Kind::Inverter),
    ("ForceSuccess", Kind::ForceSuccess),
    ("ForceFailure", Kind::ForceFailure),
    ("KeepRunningUntilFailure", Kind::UntilFailure),
    ("Timeout", Kind::Timeout),
    ("Delay", Kind::Delay),
    ("RunOnce", Kind::RunOnce),
    ("Sleep", Kind::Wait),
    ("SetBlackboard", Kind::Set),
    ("AlwaysSuccess", Kind::Success),
    ("AlwaysFailure", Kind::Failure),
    ("SequenceStar", Kind::SequenceWithMemory),
    ("RetryUntilSuccesful", Kind::Retry),
    ("AsyncSequence", Kind::Sequence),
    ("AsyncFallback", Kind::Fallback),
];

/// Each setting's attributes: that of format 4, then those of format 3.
const ATTRIBUTES: [(Kind, &str, &[&str]); 12] = [
    (Kind::Parallel, "successes", &["success_count", "success_threshold", "threshold"]),
    (Kind::Parallel, "failures", &["failure_count", "failure_threshold"]),
    (Kind::ParallelAll, "failures", &["max_failures"]),
    (Kind::Retry, "times", &["num_attempts"]),
    (Kind::Repeat, "times", &["num_cycles"]),
    (Kind::Timeout, "seconds", &["msec"]),
    (Kind::Delay, "seconds", &["delay_msec"]),
    (Kind::Wait, "seconds", &["msec"]),
    (Kind::RunOnce, "then_skip", &["then_skip"]),
    (Kind::Set, "key", &["output_key"]),
    (Kind::Set, "value", &["value"]),
    (Kind::Switch, "variable", &["variable"]),
];

pub(super) fn kind_of(tag: &str) -> Option<Kind> {
    let is_switch = tag.strip_prefix("Switch").is_some_and(|cases| matches!(cases.parse::<u8>(), Ok(2..=6)));
    TAGS.iter().find(|found| found.0 == tag).map(|found| found.1).or(is_switch.then_some(Kind::Switch))
}

pub(super) fn key_in(text: &str) -> Option<&str> {
    text.trim()
        .strip_prefix('{')?
        .strip_suffix('}')
        .map(str::trim)
        .filter(|key| !key.is_empty() && !key.contains(['{', '"']))
}

/// A port's value: a key, a number, true or false, or else text.
pub(super) fn value(port: &str, text: &str) -> Json {
    match (key_in(text), serde_json::from_str(text)) {
        (Some(key), _) => board_reference(if key == "=" { port } else { key.trim_start_matches('@') }),
        (_, Ok(plain @ (Json::Number(_) | Json::Bool(_)))) => plain,
        _ => text.into(),
    }
}

/// The other way round. An error is what a port cannot hold.
pub(super) fn port_text(value: &Json) -> Result<String, &'static str> {
    match (board_key(value), value) {
        (Some(key), _) => Ok(format!("{{{key}}}")),
        (_, Json::String(text)) if key_in(text).is_some() => {
            Err("a text in braces, which would be read as a key")
        }
        (_, Json::String(text)) => Ok(text.clone()),
        (_, Json::Number(_) | Json::Bool(_)) => Ok(value.to_string()),
        (_, Json::Array(items))
            if items
                .iter()
                .all(|item| item.is_number() || item.as_str().is_some_and(|text| !text.contains(';'))) =>
        {
            Ok(items.iter().map(port_text).collect::<Result<Vec<_>, _>>()?.join(";"))
        }
        _ => Err("a map, a nested list or nothing"),
    }
}

/// Moves a built-in node's settings out of `ports`, and returns the rest. An error says what has no counterpart.
pub(super) fn take_settings(
    node: &mut Node,
    mut ports: Attributes,
    children: usize,
) -> Result<Attributes, String> {
    for &(_, setting, names) in ATTRIBUTES.iter().filter(|found| found.0 == node.kind) {
        let Some((name, text)) = names.iter().find_map(|&name| ports.shift_remove_entry(name)) else {
            continue;
        };
        let given = value(&name, &text);
        let converted = match (setting, given.as_f64()) {
            ("key", _) => key_in(&text).unwrap_or(&text).trim_start_matches('@').into(),
            ("seconds" | "then_skip", _) if board_key(&given).is_some() => {
                return Err(format!("its `{name}` comes from the blackboard"));
            }
            ("seconds", Some(milliseconds)) => (milliseconds / 1_000.0).into(),
            ("times", Some(..0.0)) | ("successes", Some(-1.0)) => continue,
            // -1 stands for all children, -2 for all but one.
            ("successes" | "failures", Some(count @ ..0.0)) => {
                ((children as f64 + count + 1.0) as i64).into()
            }
            _ => given,
        };
        node.settings.insert(setting.into(), converted);
    }
    if node.kind == Kind::Switch {
        let cases =
            (1..).map_while(|case| ports.shift_remove(&format!("case_{case}"))).map(|text| value("", &text));
        node.settings.insert("cases".into(), cases.collect());
    }
    Ok(ports)
}

/// The tag and attributes of a node with a built-in rule. An error says why it has none.
pub(super) fn element_of(node: &Node, is_format_3: bool) -> Result<(String, Attributes), String> {
    let (mut attributes, unfit) = (Attributes::new(), |cause: &str| format!("a port cannot hold {cause}"));
    for &(_, setting, names) in ATTRIBUTES.iter().filter(|found| found.0 == node.kind) {
        let text = match (setting, node.settings.get(setting)) {
            ("seconds", seconds) => match seconds.and_then(Json::as_f64).map(|seconds| seconds * 1_000.0) {
                Some(milliseconds) if (milliseconds - milliseconds.round()).abs() < 1e-6 => {
                    milliseconds.round().to_string()
                }
                _ => return Err("its `seconds` must be a fixed, whole number of milliseconds".into()),
            },
            ("times" | "successes" | "failures", Some(count)) if count.is_number() => {
                count.as_f64().unwrap_or_default().to_string()
            }
            (_, Some(value)) => port_text(value).map_err(unfit)?,
            ("times" | "successes", None) => "-1".into(),
            (_, None) => continue,
        };
        attributes.insert(names[usize::from(is_format_3).min(names.len() - 1)].into(), text);
    }
    let cases = node.settings.get("cases").and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
    for (number, case) in (1..).zip(cases) {
        attributes.insert(format!("case_{number}"), port_text(case).map_err(unfit)?);
    }
    let tag = match node.kind {
        Kind::Switch if (2..=6).contains(&cases.len()) => format!("Switch{}", cases.len()),
        Kind::Switch => return Err("a switch has from 2 to 6 cases there".into()),
        Kind::SequenceWithMemory if is_format_3 => "SequenceStar".into(),
        kind => TAGS
            .iter()
            .find(|found| found.1 == kind)
            .ok_or_else(|| format!("there is no counterpart of {}", kind.with_article()))?
            .0
            .into(),
    };
    Ok((tag, attributes))
}
