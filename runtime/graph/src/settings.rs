//! The settings of node types, each with the type of its value.
//!
//! A node keeps its settings as they were written, so that a wrong one is reported and never lost. [`Node::get`]
//! reads one by its type.

use std::marker::PhantomData;

use arbitree_agent::Status;

use crate::document::{Json, JsonMap, Node, board_key, board_reference};

/// What a setting holds. Counts, seconds and values may also be read from the blackboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingType {
    Count {
        least: u32,
    },
    Seconds,
    /// A fixed number, 0 or more.
    Amount,
    Flag {
        default: bool,
    },
    /// The name of a blackboard key.
    Key,
    /// The name of an event.
    Event,
    Value,
    Values,
    NodeId,
    File,
    /// `success`, `failure` or `running`, or a series of those.
    Result,
    /// Values by blackboard key.
    Outputs,
    /// The way to a list in the observation, an array, or a key.
    Items,
    /// The name of a record's field.
    Field,
    /// Ids by id.
    Replacements,
}

#[derive(Clone, Copy, Debug)]
pub struct SettingSpec {
    pub name: &'static str,
    pub holds: SettingType,
    /// What its absence means; `None` if it is required.
    pub absent: Option<&'static str>,
    pub help: &'static str,
    /// It counts only while the leaf has no logic.
    pub is_for_stub: bool,
}

/// A setting whose value is read as a `T`.
pub struct Setting<T> {
    pub spec: SettingSpec,
    value: PhantomData<T>,
}

impl<T> Clone for Setting<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Setting<T> {}

pub type NumberSetting = Setting<Number<'static>>;

/// A type that a setting's JSON is read as. A value of another type reads as an absent one.
pub trait SettingValue {
    type Value<'a>;

    fn read<'a>(spec: &SettingSpec, json: Option<&'a Json>) -> Self::Value<'a>;
    /// `None` leaves the setting out.
    fn write(value: Self::Value<'_>) -> Option<Json>;
}

/// The value of a setting that may come from the blackboard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number<'a> {
    Fixed(f64),
    Board(&'a str),
}

impl<'a> Number<'a> {
    pub fn of(json: &'a Json) -> Option<Self> {
        board_key(json).map(Self::Board).or(json.as_f64().map(Self::Fixed))
    }

    pub fn fixed(self) -> Option<f64> {
        if let Self::Fixed(number) = self { Some(number) } else { None }
    }
}

impl SettingValue for bool {
    type Value<'a> = Self;

    fn read(spec: &SettingSpec, json: Option<&Json>) -> Self {
        json.and_then(Json::as_bool).unwrap_or(spec.holds == SettingType::Flag { default: true })
    }

    fn write(flag: Self) -> Option<Json> {
        Some(flag.into())
    }
}

/// Implements [`SettingValue`] for types that are `None` when the setting is absent.
macro_rules! optional_values {
    ($($owner:ty => $value:ty, $read:expr, $write:expr;)*) => {$(
        impl SettingValue for $owner {
            type Value<'a> = Option<$value>;

            fn read<'a>(_: &SettingSpec, json: Option<&'a Json>) -> Self::Value<'a> {
                json.and_then($read)
            }

            fn write(value: Self::Value<'_>) -> Option<Json> {
                value.map($write)
            }
        }
    )*};
}

optional_values! {
    Number<'static> => Number<'a>, Number::of, |number| match number {
        Number::Fixed(number) => number.into(),
        Number::Board(key) => board_reference(key),
    };
    String => &'a str, Json::as_str, Json::from;
    Json => &'a Json, Some, Json::clone;
    Vec<Json> => &'a [Json], |json| Some(&json.as_array()?[..]), Json::from;
    JsonMap => &'a JsonMap, Json::as_object, |map| map.clone().into();
    Vec<Status> => Vec<Status>, results, |series| match series[..] {
        [only] => only.name().into(),
        _ => series.iter().map(|result| result.name()).collect(),
    };
}

/// One result, or a series of them.
pub(crate) fn results(json: &Json) -> Option<Vec<Status>> {
    let series = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
    let status = |result: &Json| Status::from_name(result.as_str()?).filter(|it| *it != Status::Skipped);
    series.iter().map(status).collect::<Option<_>>().filter(|_| !series.is_empty())
}

impl Node {
    /// A setting that the node's type lacks reads as absent.
    pub fn get<T: SettingValue>(&self, setting: Setting<T>) -> T::Value<'_> {
        let is_own = |_: &&Json| self.kind.setting(setting.spec.name).is_some();
        T::read(&setting.spec, self.settings.get(setting.spec.name).filter(is_own))
    }

    /// Whether the setting is written, rightly or not.
    pub fn has<T>(&self, setting: Setting<T>) -> bool {
        self.settings.contains_key(setting.spec.name)
    }

    pub fn set<T: SettingValue>(&mut self, setting: Setting<T>, value: T::Value<'_>) {
        match T::write(value) {
            Some(json) => self.settings.insert(setting.spec.name.into(), json),
            None => self.settings.shift_remove(setting.spec.name),
        };
    }
}

const fn setting<T>(
    name: &'static str,
    holds: SettingType,
    absent: Option<&'static str>,
    help: &'static str,
) -> Setting<T> {
    Setting { spec: SettingSpec { name, holds, absent, help, is_for_stub: false }, value: PhantomData }
}

const fn flag(name: &'static str, default: bool, help: &'static str) -> Setting<bool> {
    setting(name, SettingType::Flag { default }, Some(if default { "true" } else { "false" }), help)
}

const fn count(name: &'static str, least: u32, absent: &'static str, help: &'static str) -> NumberSetting {
    setting(name, SettingType::Count { least }, Some(absent), help)
}

const fn for_stub<T>(mut setting: Setting<T>) -> Setting<T> {
    setting.spec.is_for_stub = true;
    setting
}

pub const REQUIRE_COMMAND: Setting<bool> =
    flag("require_command", false, "An option that runs without a command is rejected.");
pub const ALLOW_SILENCE: Setting<bool> =
    flag("allow_silence", false, "Under a verifier, a winner may go without a command.");
pub const HIGHEST: Setting<bool> =
    flag("highest", false, "The estimators give scores, and the highest wins.");
pub const MARGIN: NumberSetting =
    setting("margin", SettingType::Amount, Some("0"), "By how much a rival must beat the option in control.");
pub const AT_ONCE: Setting<bool> =
    flag("at_once", false, "After a child that succeeds at once, the next starts in the same tick.");
pub const SUCCESSES: NumberSetting = count("successes", 1, "all", "How many children must succeed.");
pub const FAILURES: NumberSetting = count("failures", 1, "1", "How many failed children fail it.");
pub const VARIABLE: Setting<Json> =
    setting("variable", SettingType::Value, None, "The value to look for among the cases.");
pub const CASES: Setting<Vec<Json>> =
    setting("cases", SettingType::Values, None, "One value for each child but the last.");
pub const TIMES: NumberSetting = count("times", 0, "no limit", "Attempts in all.");
pub const SECONDS: NumberSetting = setting("seconds", SettingType::Seconds, None, "In the world's time.");
pub const THEN_SKIP: Setting<bool> =
    flag("then_skip", true, "Afterwards it is skipped; if false, it repeats the result.");
pub const KEY: Setting<String> = setting("key", SettingType::Key, None, "The key to write.");
pub const VALUE: Setting<Json> = setting("value", SettingType::Value, None, "What to write.");
pub const ROOT: Setting<String> =
    setting("root", SettingType::NodeId, Some("the root of `file`"), "The node to make an instance of.");
pub const FILE: Setting<String> =
    setting("file", SettingType::File, Some("this file"), "The graph that holds it.");
pub const SHARE_BLACKBOARD: Setting<bool> =
    flag("share_blackboard", false, "Keys not in `params` are those of the scope outside.");
pub const PRIVATE_KEYS: Setting<bool> =
    flag("private_keys", false, "Keys that start with `_` are not shared.");
pub const REPLACE: Setting<JsonMap> = setting(
    "replace",
    SettingType::Replacements,
    Some("none"),
    "Branches of the subtree by their ids, each with the node that runs in its place.",
);
pub const ITEMS: Setting<Json> =
    setting("items", SettingType::Items, None, "A list of the observation by its name, an array, or a key.");
pub const ITEM_TO: Setting<String> = setting(
    "to",
    SettingType::Key,
    None,
    "The key in which the estimator, the filter and the child find the item.",
);
pub const FILTER: Setting<String> =
    setting("filter", SettingType::NodeId, Some("none"), "A condition that an item must meet.");
pub const SAME_BY: Setting<String> = setting(
    "same_by",
    SettingType::Field,
    Some("the whole item"),
    "The field by which an item is known again in the next tick.",
);
pub const ITEM_MARGIN: NumberSetting =
    setting("margin", SettingType::Amount, Some("0"), "By how much another item must beat the last pick.");
pub const ONCE: Setting<bool> = flag("once", false, "It keeps its pick for as long as its child runs.");
pub const HISTORY: Setting<bool> = flag("history", false, "It starts in the state that it was last in.");
pub const EVENT: Setting<String> = setting("event", SettingType::Event, None, "The event to wait for.");
pub const DATA_TO: Setting<String> =
    setting("data_to", SettingType::Key, Some("none"), "The key that gets the event's data.");
pub const FOR_SECONDS: NumberSetting =
    setting("for_seconds", SettingType::Seconds, Some("0"), "It is true once it has held this long.");
pub const RELEASE_SECONDS: NumberSetting = setting(
    "release_seconds",
    SettingType::Seconds,
    Some("0"),
    "It stays true until it has been false this long.",
);
pub const RELEASE_WHEN: Setting<String> = setting(
    "release_when",
    SettingType::NodeId,
    Some("none"),
    "It stays true until it is false and this other condition holds.",
);

pub const STUB_RESULT: Setting<Vec<Status>> = for_stub(setting(
    "result",
    SettingType::Result,
    Some("success"),
    "What it answers, or a series of answers. The last repeats.",
));
pub const STUB_SECONDS: NumberSetting = for_stub(setting(
    "seconds",
    SettingType::Seconds,
    Some("not set"),
    "An action runs this long before each result. On other leaves, each result holds this long.",
));
pub const STUB_TICKS: NumberSetting = for_stub(count("ticks", 1, "not set", "The same, counted in ticks."));
pub const STUB_OUTPUTS: Setting<JsonMap> = for_stub(setting(
    "outputs",
    SettingType::Outputs,
    Some("none"),
    "What an action writes to the blackboard when it succeeds.",
));

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Kind;

    #[test]
    fn a_wrong_or_foreign_setting_is_kept_and_reads_as_absent() {
        let mut node = Node::new(Kind::Parallel);
        node.set(SUCCESSES, Some(Number::Board("needed")));
        node.set(HIGHEST, true);
        node.settings.insert("failures".into(), "two".into());
        assert_eq!(node.get(SUCCESSES), Some(Number::Board("needed")));
        assert_eq!((node.get(FAILURES), node.has(FAILURES), node.get(HIGHEST)), (None, true, false));
        node.set(SUCCESSES, None);
        assert_eq!(json!(node.settings), json!({ "highest": true, "failures": "two" }));
    }
}
