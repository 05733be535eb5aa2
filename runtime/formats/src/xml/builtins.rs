//! BehaviorTree.CPP's own nodes, and the values of ports.

use arbitree_graph::internal::kinds::{EveryKind, KINDS};
use arbitree_graph::internal::{board_key, board_reference};
use arbitree_graph::{Json, Kind, Node};

use super::dom::Attributes;

/// The tag that export writes for a type with a built-in rule.
fn tag_of(kind: Kind) -> Option<&'static str> {
    use EveryKind as K;
    Some(match kind.into() {
        K::Sequence => "Sequence",
        K::Fallback => "Fallback",
        K::ReactiveSequence => "ReactiveSequence",
        K::ReactiveFallback => "ReactiveFallback",
        K::SequenceWithMemory => "SequenceWithMemory",
        K::Parallel => "Parallel",
        K::ParallelAll => "ParallelAll",
        K::IfThenElse => "IfThenElse",
        K::WhileDoElse => "WhileDoElse",
        K::Retry => "RetryUntilSuccessful",
        K::Repeat => "Repeat",
        K::Inverter => "Inverter",
        K::ForceSuccess => "ForceSuccess",
        K::ForceFailure => "ForceFailure",
        K::UntilFailure => "KeepRunningUntilFailure",
        K::Timeout => "Timeout",
        K::Delay => "Delay",
        K::RunOnce => "RunOnce",
        K::Wait => "Sleep",
        K::Set => "SetBlackboard",
        K::Success => "AlwaysSuccess",
        K::Failure => "AlwaysFailure",

        // These have tags that depend on the node.
        K::Switch | K::Subtree | K::Action | K::Condition | K::Control => return None,
        K::Priority
        | K::Cost
        | K::Random
        | K::Behavior
        | K::Verifier
        | K::Estimator
        | K::Cooldown
        | K::Verify => return None,
    })
}

/// The tags that are only read.
const OTHER_TAGS: [(&str, Kind); 4] = [
    ("SequenceStar", Kind::SequenceWithMemory),
    ("RetryUntilSuccesful", Kind::Retry),
    ("AsyncSequence", Kind::Sequence),
    ("AsyncFallback", Kind::Fallback),
];

/// Why a node cannot be read from XML, or written to it.
#[derive(Debug, thiserror::Error)]
pub(super) enum NoCounterpart {
    #[error("its `{0}` comes from the blackboard")]
    SettingFromBlackboard(String),
    #[error("its `seconds` must be a fixed, whole number of milliseconds")]
    Seconds,
    #[error("a port cannot hold {0}")]
    SettingValue(&'static str),
    #[error("`{port}` is {what}")]
    PortValue { port: String, what: &'static str },
    #[error("a port cannot be called `{0}`")]
    PortName(String),
    #[error("a switch has from 2 to 6 cases there")]
    CaseCount,
    #[error("there is no counterpart of {}", .0.with_article())]
    Kind(Kind),
    #[error("its root is in another file")]
    RootInOtherFile,
    #[error("its Rhai has been edited, and does not translate back")]
    EditedScript,
}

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
    let usual = KINDS.iter().map(|spec| spec.kind).find(|&kind| tag_of(kind) == Some(tag));
    usual
        .or(OTHER_TAGS.iter().find(|found| found.0 == tag).map(|found| found.1))
        .or(is_switch.then_some(Kind::Switch))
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

/// Moves a built-in node's settings out of `ports`, and returns the rest.
pub(super) fn take_settings(
    node: &mut Node,
    mut ports: Attributes,
    children: usize,
) -> Result<Attributes, NoCounterpart> {
    for &(_, setting, names) in ATTRIBUTES.iter().filter(|found| found.0 == node.kind) {
        let Some((name, text)) = names.iter().find_map(|&name| ports.shift_remove_entry(name)) else {
            continue;
        };
        let given = value(&name, &text);
        let converted = match (setting, given.as_f64()) {
            ("key", _) => key_in(&text).unwrap_or(&text).trim_start_matches('@').into(),
            ("seconds" | "then_skip", _) if board_key(&given).is_some() => {
                return Err(NoCounterpart::SettingFromBlackboard(name));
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

/// The tag and attributes of a node with a built-in rule.
pub(super) fn element_of(node: &Node, is_format_3: bool) -> Result<(String, Attributes), NoCounterpart> {
    let mut attributes = Attributes::new();
    for &(_, setting, names) in ATTRIBUTES.iter().filter(|found| found.0 == node.kind) {
        let text = match (setting, node.settings.get(setting)) {
            ("seconds", seconds) => match seconds.and_then(Json::as_f64).map(|seconds| seconds * 1_000.0) {
                Some(milliseconds) if (milliseconds - milliseconds.round()).abs() < 1e-6 => {
                    milliseconds.round().to_string()
                }
                _ => return Err(NoCounterpart::Seconds),
            },
            ("times" | "successes" | "failures", Some(count)) if count.is_number() => {
                count.as_f64().unwrap_or_default().to_string()
            }
            (_, Some(value)) => port_text(value).map_err(NoCounterpart::SettingValue)?,
            ("times" | "successes", None) => "-1".into(),
            (_, None) => continue,
        };
        attributes.insert(names[usize::from(is_format_3).min(names.len() - 1)].into(), text);
    }
    let cases = node.settings.get("cases").and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
    for (number, case) in (1..).zip(cases) {
        attributes.insert(format!("case_{number}"), port_text(case).map_err(NoCounterpart::SettingValue)?);
    }
    let tag = match node.kind {
        Kind::Switch if (2..=6).contains(&cases.len()) => format!("Switch{}", cases.len()),
        Kind::Switch => return Err(NoCounterpart::CaseCount),
        Kind::SequenceWithMemory if is_format_3 => "SequenceStar".into(),
        kind => tag_of(kind).ok_or(NoCounterpart::Kind(kind))?.into(),
    };
    Ok((tag, attributes))
}
