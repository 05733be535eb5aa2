//! The library's nodes as Arbitree's node types, and the values of ports.

use arbitree_btcpp::values;
use arbitree_graph::kinds::KINDS;
use arbitree_graph::settings::CASES;
use arbitree_graph::{Json, Kind, Node, board_key, board_reference};

use super::dom::Attributes;

/// The tag that export writes for a type with a built-in rule.
fn tag_of(kind: Kind) -> Option<&'static str> {
    use Kind as K;
    Some(match kind {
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
        | K::StateMachine
        | K::WaitForEvent
        | K::BestOf
        | K::Verify => return None,
    })
}

/// Why a node cannot be written to XML.
#[derive(Debug, thiserror::Error)]
pub(super) enum NoCounterpart {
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
    #[error("a condition there has no `for_seconds`, `release_seconds` or `release_when`")]
    TimedCondition,
    #[error("a subtree there cannot `replace` a branch")]
    Replacements,
    #[error("its root is in another file")]
    RootInOtherFile,
    #[error("its Rhai has been edited, and does not translate back")]
    EditedScript,
    #[error("format 3 has no {0}")]
    NotInFormat3(String),
    #[error("conditions need one child, which has no others of the same name")]
    Conditions,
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
    match tag {
        "SequenceStar" => Some(Kind::SequenceWithMemory),
        "RetryUntilSuccesful" => Some(Kind::Retry),
        _ => KINDS
            .iter()
            .map(|spec| spec.kind)
            .find(|&kind| tag_of(kind) == Some(tag))
            .or(is_switch.then_some(Kind::Switch)),
    }
}

/// The key that a port's text refers to, if it does.
pub(super) fn key_in<'a>(port: &'a str, text: &'a str) -> Option<&'a str> {
    let key = text.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).map(str::trim);
    if text == "=" || key == Some("=") {
        Some(port)
    } else {
        key.filter(|key| !key.is_empty() && !key.contains(['{', '"']))
    }
}

/// A port's value: a key, or else text.
pub(super) fn key_or_text(port: &str, text: &str) -> Json {
    key_in(port, text).map_or_else(|| text.into(), board_reference)
}

/// A port's value: a key, a number, true or false, or else text.
pub(super) fn value(port: &str, text: &str) -> Json {
    serde_json::from_str::<Json>(text)
        .ok()
        .filter(|plain| plain.is_number() || plain.is_boolean())
        .unwrap_or_else(|| key_or_text(port, text))
}

/// Whether a port's text stands for this value.
pub(super) fn stands_for(port: &str, text: &str, value: &Json) -> bool {
    key_or_text(port, text) == *value
        || self::value(port, text) == *value
        || (value.is_number() && text.parse().ok() == value.as_f64())
}

/// A value as the text of a port. An error is what a port cannot hold.
pub(super) fn port_text(value: &Json) -> Result<String, &'static str> {
    match (board_key(value), value) {
        (Some(key), _) => Ok(format!("{{{key}}}")),
        (_, Json::String(text)) if key_in("", text).is_some() => {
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

/// The node with a rule of Arbitree's, if that does just what the library does with these ports.
pub(super) fn node_of(name: &str, ports: &Attributes, children: usize, is_format_3: bool) -> Option<Node> {
    let mut node = Node::new(kind_of(name)?);
    // Format 3 goes on within the tick where these wait for the next.
    if is_format_3 && matches!(node.kind, Kind::Retry | Kind::Repeat | Kind::SequenceWithMemory) {
        return None;
    }
    for &(_, setting, names) in ATTRIBUTES.iter().filter(|found| found.0 == node.kind) {
        let Some((name, text)) = names.iter().find_map(|&name| ports.get_key_value(name)) else {
            if ["successes", "failures", "then_skip"].contains(&setting) {
                continue;
            }
            return None;
        };
        let (given, whole, all) = (key_or_text(name, text), text.trim().parse::<i64>().ok(), children as i64);
        let converted = match (setting, whole) {
            ("key", _) => key_in(name, text).unwrap_or(text).into(),
            ("value", _) if board_key(&given).is_some() => return None,
            ("value" | "variable", _) => given,
            ("then_skip", _) => values::to_bool(&text.as_str().into())?.into(),
            ("seconds", Some(milliseconds @ 0..)) if milliseconds > 0 || node.kind == Kind::Wait => {
                (milliseconds as f64 / 1_000.0).into()
            }
            ("times" | "successes" | "failures", _) if board_key(&given).is_some() => given,
            ("times" | "successes", Some(-1)) => continue,
            ("times", Some(count @ 0..4_000_000_000)) => count.into(),
            // -1 stands for all children, -2 for all but one.
            ("successes" | "failures", Some(count)) if count != 0 && (-all..=all).contains(&count) => {
                (if count < 0 { all + count + 1 } else { count }).into()
            }
            _ => return None,
        };
        node.settings.insert(setting.into(), converted);
    }
    if node.kind == Kind::Switch {
        // The library compares as text, and then as numbers with a tolerance.
        let is_word = |text: &&String| {
            key_in("", text).is_none() && text.parse::<f64>().is_err() && text.parse::<bool>().is_err()
        };
        let count: usize = name.strip_prefix("Switch")?.parse().ok().filter(|count| count + 1 == children)?;
        let cases = (1..=count).map(|case| {
            ports.get(&format!("case_{case}")).filter(is_word).map(|text| Json::from(text.as_str()))
        });
        node.set(CASES, Some(&cases.collect::<Option<Vec<_>>>()?));
    }
    Some(node)
}

/// The attributes that may hold a setting of this type of node.
pub(super) fn attributes_of(kind: Kind) -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    ATTRIBUTES.iter().filter(move |found| found.0 == kind).map(|found| (found.1, found.2))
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
    let cases = node.get(CASES).unwrap_or_default();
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
