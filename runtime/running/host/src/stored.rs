//! What recordings and a host's messages hold of a run. Each type is the counterpart of a live one, and its names
//! are the format: they never change, and a new field needs a default.

use std::num::NonZeroU64;
use std::sync::Arc;

use arbitree_agent::{Call, NodeIndex, Text, Value, answers};
use arbitree_run::{self as live, Metrics, Point};
use arbitree_stored::{converted, counterpart, optional, trace};
use serde::{Deserialize, Serialize};

counterpart!(#[serde(rename_all = "lowercase")] pub(crate) enum FaultKind for live::FaultKind {
    Throw, Reject, Inapplicable, Success, Failure, Stale, Stuck, Noisy, Missing, Nan,
});

counterpart!(pub(crate) struct Period for live::fault::Period { from: u64, to: Option<u64>, every: Option<NonZeroU64> });

counterpart!(pub(crate) struct Fault for live::Fault {
    node: Text,
    kind: FaultKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    amount: Option<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    during: Option<Period> => optional,
});

counterpart!(#[serde(rename_all = "lowercase")] pub(crate) enum PointerKind for live::PointerKind { Press, Drag, Release });
counterpart!(#[serde(rename_all = "lowercase")] pub(crate) enum PointerButton for live::PointerButton { Left, Right, Middle });
counterpart!(pub(crate) struct Pointer for live::Pointer {
    kind: PointerKind,
    x: f64,
    y: f64,
    #[serde(default = "left_button")]
    button: PointerButton,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    keys: Vec<Text>,
});

fn left_button() -> PointerButton {
    PointerButton::Left
}

counterpart!(pub(crate) struct Refusal for live::Refusal { agent: usize, reason: String });

counterpart!(#[serde(rename_all = "lowercase")] pub(crate) enum Shape for live::Shape {
    Rect { corner: Point, size: Point, rounding: f32, color: [u8; 4] },
    Circle { centre: Point, radius: f32, color: [u8; 4] },
    Line { points: Vec<Point>, width: f32, color: [u8; 4] },
    Polygon { points: Vec<Point>, color: [u8; 4] },
    Text { at: Point, text: String, height: f32, color: [u8; 4] },
    Picture { corner: Point, size: Point, png: Arc<[u8]> },
});

counterpart!(pub(crate) struct Drawing for live::Drawing {
    #[serde(default)]
    origin: Point,
    size: Point,
    background: [u8; 4],
    shapes: Vec<Shape> => converted,
});

counterpart!(#[serde(rename_all = "lowercase")] pub(crate) enum Severity for live::Severity { Ok, Notice, Degraded, Invalid });

counterpart!(#[serde(rename_all = "SCREAMING_SNAKE_CASE")] pub(crate) enum FlagKind for live::FlagKind {
    FallbackUsed, LastResortUsed, ControlFlapping, NoProgress, NoCommand, ScriptError, ScriptOverBudget,
    LastResortWaived, CommandRefused, NonFiniteCommand, NonFiniteState, InvariantBroken, WorldError, SilentTick,
    InterfaceMismatch, RuleBroken, RootFailed, EventNotTaken, EventRefused,
});

counterpart!(pub(crate) struct Flag for live::Flag {
    flag: FlagKind,
    severity: Severity,
    tick: u64,
    count: u64,
    agent: Option<usize>,
    node: Option<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule: Option<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    event: Option<Text>,
    cause: Text,
    fix: Text,
});

#[derive(Serialize, Deserialize)]
pub(crate) struct Health {
    flags: Vec<Flag>,
}

impl From<live::Health> for Health {
    fn from(health: live::Health) -> Self {
        Self { flags: converted(health.flags().to_vec()) }
    }
}

impl From<Health> for live::Health {
    fn from(health: Health) -> Self {
        Self::of(converted(health.flags))
    }
}

counterpart!(#[serde(rename_all = "snake_case")] pub(crate) enum Ending for live::Ending { Success, Failure, TickLimit, Invalid });

counterpart!(pub(crate) struct FailureCause for live::FailureCause {
    agent: usize,
    node: Text,
    what: Text,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<String>,
});

counterpart!(pub(crate) struct Summary for live::Summary {
    ticks: u64,
    outcome: Ending,
    metrics: Metrics,
    health: Health,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    causes: Vec<FailureCause> => converted,
});

/// A timeout names its call by its index here.
const CALLS: [Call; Call::ALL.len()] = {
    use Call::*;
    [Applicable, Committed, GainControl, LoseControl, Command, Verify, Cost, Check, Tick, Halt, Next, Rule]
};

#[derive(Serialize, Deserialize)]
pub(crate) struct Timeout {
    node: NodeIndex,
    call: usize,
    #[serde(rename = "place")]
    index: u32,
}

impl From<arbitree_agent::Timeout> for Timeout {
    fn from(arbitree_agent::Timeout { node, call, index }: arbitree_agent::Timeout) -> Self {
        Self { node, call: CALLS.iter().position(|known| *known == call).unwrap_or_default(), index }
    }
}

impl From<Timeout> for arbitree_agent::Timeout {
    fn from(Timeout { node, call, index }: Timeout) -> Self {
        Self { node, call: CALLS.get(call).copied().unwrap_or(Call::Rule), index }
    }
}

/// Converts each agent's timeouts.
pub(crate) fn by_agent<T, U: From<T>>(timeouts: Vec<(usize, Vec<T>)>) -> Vec<(usize, Vec<U>)> {
    timeouts.into_iter().map(|(agent, own)| (agent, converted(own))).collect()
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Answers {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    queries: Vec<QueryAnswer>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    natives: Vec<NativeAnswer>,
}

impl Answers {
    pub(crate) fn is_empty(&self) -> bool {
        self.queries.is_empty() && self.natives.is_empty()
    }
}

/// The fields that were read are stored as the observation.
impl From<answers::Answers> for Answers {
    fn from(live: answers::Answers) -> Self {
        Self { queries: converted(live.queries), natives: converted(live.natives) }
    }
}

impl From<Answers> for answers::Answers {
    fn from(stored: Answers) -> Self {
        Self { queries: converted(stored.queries), natives: converted(stored.natives), ..Self::default() }
    }
}

counterpart!(struct QueryAnswer for answers::QueryAnswer { name: Text, arguments: Vec<Value>, result: Result<Value, String> });

counterpart!(struct NativeAnswer for answers::NativeAnswer {
    node: Text,
    call: trace::Call,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    arguments: Vec<Value>,
    result: Result<Value, trace::LeafError> => with_converted_error,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    effects: Vec<Effect> => converted,
});

fn with_converted_error<E, F: From<E>>(result: Result<Value, E>) -> Result<Value, F> {
    result.map_err(F::from)
}

counterpart!(enum Effect for answers::Effect { Emit(command: Value), Set { key: Text, value: Value }, Remember(memory: Value), Note(text: Text), Raise { name: Text, data: Value } });
