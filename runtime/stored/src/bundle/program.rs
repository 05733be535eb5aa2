//! A compiled graph, as a bundle holds it.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use arbitree_agent::types::Field;
use arbitree_agent::{Compiled, Text, Value};
use arbitree_core::{self as live, Ranking};
use serde::{Deserialize, Serialize};

use super::types::Type;
use crate::{converted, counterpart, optional};

#[derive(Serialize, Deserialize)]
pub(super) struct Program {
    nodes: Vec<Node>,
    links: Vec<u32>,
    /// By node, up to the last that is not the default. Version 1 has none.
    #[serde(default)]
    extensions: Vec<Extension>,
    instances: Vec<Instance>,
    scopes: Vec<Scope>,
    slots: Vec<SlotInfo>,
    #[serde(default, skip_serializing_if = "is_default")]
    command: Type,
    #[serde(default, skip_serializing_if = "is_default")]
    stops: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    transitions: Vec<Transition>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    events: Vec<(Text, Type)>,
    #[serde(default, skip_serializing_if = "is_default")]
    declared_events: usize,
}

impl From<Compiled> for Program {
    fn from(compiled: Compiled) -> Self {
        let mut extensions = Vec::from_iter(compiled.nodes.iter().map(Extension::of));
        while extensions.pop_if(|last| *last == Extension::default()).is_some() {}
        Self {
            nodes: converted(compiled.nodes),
            links: compiled.links,
            extensions,
            instances: converted(compiled.instances),
            scopes: converted(compiled.scopes),
            slots: converted(compiled.slots),
            command: compiled.command.into(),
            stops: compiled.stops,
            transitions: converted(compiled.charts.transitions),
            events: compiled.events.into_iter().map(|event| (event.name, event.holds.into())).collect(),
            declared_events: compiled.declared_events,
        }
    }
}

/// The program has no leaves yet.
impl From<Program> for Compiled {
    fn from(stored: Program) -> Self {
        let mut nodes: Vec<live::Node> = converted(stored.nodes);
        nodes.iter_mut().zip(stored.extensions).for_each(|(node, extension)| extension.apply(node));
        Self {
            nodes,
            links: stored.links,
            instances: converted(stored.instances),
            scopes: converted(stored.scopes),
            slots: converted(stored.slots),
            command: stored.command.into(),
            stops: stored.stops,
            charts: live::Charts { transitions: converted(stored.transitions), ..live::Charts::default() },
            events: stored.events.into_iter().map(|(name, holds)| Field::new(name, holds.into())).collect(),
            declared_events: stored.declared_events,
            ..Self::default()
        }
    }
}

/// The settings that later versions have beside the [`Node`] of version 1.
#[derive(Default, PartialEq, Serialize, Deserialize)]
// A reader that skipped a setting which it does not know would decide otherwise without a word.
#[serde(default, deny_unknown_fields)]
struct Extension {
    require_command: bool,
    #[serde(skip_serializing_if = "is_default")]
    at_once: bool,
    #[serde(skip_serializing_if = "is_default")]
    highest: bool,
    #[serde(skip_serializing_if = "is_default")]
    margin: f64,
    #[serde(skip_serializing_if = "is_default")]
    allow_silence: bool,
    #[serde(skip_serializing_if = "is_default")]
    when: Option<u32>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Extension {
    fn of(&live::Node { kind, option, .. }: &live::Node) -> Self {
        let Ranking { highest, margin } = kind.ranking().unwrap_or_default();
        let at_once = kind == live::Kind::SequenceWithMemory { at_once: true };
        let allow_silence = matches!(kind, live::Kind::Arbitrator { allow_silence: true, .. });
        let when = option.and_then(|option| option.when);
        Self { require_command: kind.requires_command(), at_once, highest, margin, allow_silence, when }
    }

    fn apply(self, live::Node { kind, option, .. }: &mut live::Node) {
        if let Some(option) = option {
            option.when = self.when;
        }
        if let live::Kind::SequenceWithMemory { at_once } = kind {
            *at_once = self.at_once;
        }
        if let live::Kind::Arbitrator { policy, require_command, allow_silence, .. } = kind {
            *allow_silence = self.allow_silence;
            *require_command = self.require_command;
            if let live::Policy::Cost(ranking) = policy {
                *ranking = Ranking { highest: self.highest, margin: self.margin };
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Node {
    kind: Kind,
    mode: Mode,
    parent: u32,
    end: u32,
    option: Option<OptionSettings>,
    stream: u64,
}

impl From<live::Node> for Node {
    fn from(live::Node { kind, mode, parent, end, option, stream }: live::Node) -> Self {
        Self { kind: kind.into(), mode: mode.into(), parent, end, option: option.map(Into::into), stream }
    }
}

impl From<Node> for live::Node {
    fn from(Node { kind, mode, parent, end, option, stream }: Node) -> Self {
        Self { kind: kind.into(), mode: mode.into(), parent, end, option: option.map(Into::into), stream }
    }
}

counterpart!(enum Kind for live::Kind {
    Arbitrator { policy: Policy, verifiers: Span } + { require_command = false, allow_silence = false },
    Behavior,
    Verifier,
    Estimator,
    Sequence,
    Fallback,
    ReactiveSequence,
    ReactiveFallback,
    SequenceWithMemory + { at_once = false },
    Parallel { successes: Setting, failures: Setting },
    ParallelAll { failures: Setting },
    IfThenElse,
    WhileDoElse,
    Switch { variable: u32, cases: Span },
    Control,
    Retry { times: Setting },
    Repeat { times: Setting },
    Inverter,
    ForceSuccess,
    ForceFailure,
    UntilFailure,
    Timeout { seconds: Setting },
    Delay { seconds: Setting },
    Cooldown { seconds: Setting },
    RunOnce { then_skip: bool },
    Verify { verifiers: Span },
    Subtree,
    Action,
    Condition,
    Wait { seconds: Setting },
    Set { from: u32, to: u32 },
    Success,
    Failure,
    StateMachine { transitions: Span, history: bool },
    TimedCondition { for_seconds: Setting, release_seconds: Setting, release_when: Option<u32> },
    WaitForEvent { event: u32, data_to: Option<u32> },
    BestOf { ranking: ItemRanking, estimator: u32, filter: Option<u32>, to: u32, once: bool },
});

counterpart!(struct ItemRanking for Ranking { highest: bool, margin: f64 });

counterpart!(struct Transition for live::Transition {
    from: u32,
    to: u32,
    on: Option<u32>,
    when: Option<u32>,
    after: Option<Setting> => optional,
    ended: Option<Ended> => optional,
    data_to: Option<u32>,
});

counterpart!(enum Ended for live::Ended { Success, Failure, Any });

counterpart!(enum Policy for live::Policy { Priority, Cost + { 0 = Ranking::default() }, Random });

counterpart!(enum Mode for live::Mode { Normal, Disabled, Inapplicable, Rejected, Succeeds, Fails });

counterpart!(enum Setting for live::Setting { Fixed(number: f64), Board(slot: u32) });

counterpart!(struct Span for live::Span { start: u32, end: u32 });

#[derive(Serialize, Deserialize)]
struct OptionSettings {
    interruptible: bool,
    last_resort: bool,
    weight: Setting,
    #[serde(rename = "when")]
    start_when: Option<u32>,
    estimator: Option<u32>,
}

impl From<live::OptionSettings> for OptionSettings {
    fn from(live: live::OptionSettings) -> Self {
        let live::OptionSettings { interruptible, last_resort, weight, when: _, start_when, estimator } =
            live;
        Self { interruptible, last_resort, weight: weight.into(), start_when, estimator }
    }
}

impl From<OptionSettings> for live::OptionSettings {
    fn from(
        OptionSettings { interruptible, last_resort, weight, start_when, estimator }: OptionSettings,
    ) -> Self {
        Self { interruptible, last_resort, weight: weight.into(), when: None, start_when, estimator }
    }
}

counterpart!(struct Instance for arbitree_agent::Instance { id: Text, key: Text, scope: usize, params: Param });

counterpart!(struct Scope for arbitree_agent::Scope {
    prefix: Text,
    keys: BTreeMap<Text, u32>,
    shares: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    has_private_keys: bool,
    file: Option<Text>,
});

counterpart!(struct SlotInfo for arbitree_agent::SlotInfo {
    name: Option<Text>,
    first: Value,
    typed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    holds: Type,
});

#[derive(Serialize, Deserialize)]
enum Param {
    Fixed(Value),
    Board(u32),
    List(Vec<Param>),
    Map(Vec<(Text, Param)>),
}

impl From<arbitree_agent::Param> for Param {
    fn from(live: arbitree_agent::Param) -> Self {
        use arbitree_agent::Param as Live;
        match live {
            Live::Fixed(value) => Self::Fixed(value),
            Live::Board(slot) => Self::Board(slot),
            Live::List(items) => Self::List(converted(items)),
            Live::Map(entries) => {
                Self::Map(entries.into_iter().map(|(key, item)| (key, item.into())).collect())
            }
        }
    }
}

impl From<Param> for arbitree_agent::Param {
    fn from(stored: Param) -> Self {
        match stored {
            Param::Fixed(value) => Self::Fixed(value),
            Param::Board(slot) => Self::Board(slot),
            Param::List(items) => Self::List(converted(items)),
            Param::Map(entries) => {
                Self::Map(entries.into_iter().map(|(key, item)| (key, item.into())).collect())
            }
        }
    }
}
