//! A saved agent: a line that names the format, CBOR, and a CRC-32 of both. Later versions of Arbitree must read it, so
//! the stored types' names never change, and a new field needs a default.

use std::borrow::Cow;
use std::collections::BTreeMap;

use arbitree_agent::saving::{self as live, AgentState};
use arbitree_agent::{Clock, NodeIndex, Standing, Text, Value};
use arbitree_core::NodeState;
use arbitree_run::rules::Waiting;
use arbitree_run::teams::{Change, Membership};
use arbitree_stored::trace::Status;
use arbitree_stored::{converted, counterpart, optional};
use serde::{Deserialize, Serialize};

use crate::clock::AgentClock;
use crate::payload::LAST_TICK;
use crate::stored::is_default;

const MAGIC: &[u8] = b"arbitree agent\n";
const VERSION: u8 = 1;

/// All that an agent of a host goes on from.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(crate) number: usize,
    pub(crate) role: Option<Text>,
    pub(crate) name: Option<Text>,
    pub(crate) clock: AgentClock,
    pub(crate) state: AgentState,
    /// By the rule's name.
    pub(crate) waiting: BTreeMap<Text, Waiting>,
    /// The last one, on which it is halted if it is removed before its next tick.
    pub(crate) observation: Value,
    /// A recording has none, as it holds what the team has set.
    pub(crate) team: Option<Membership>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    #[error("these bytes are no saved agent")]
    NotAnAgent,
    #[error("the saved agent has version {0}, which is newer than this Arbitree reads ({VERSION})")]
    TooNew(u8),
    #[error("the saved agent is damaged or cut short")]
    Damaged,
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

impl Snapshot {
    pub(crate) fn into_bytes(self) -> std::io::Result<Vec<u8>> {
        let mut bytes = [MAGIC, &[VERSION]].concat();
        ciborium::into_writer(&SavedAgent::from(self), &mut bytes).map_err(std::io::Error::other)?;
        bytes.extend(checksum(&bytes));
        Ok(bytes)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        if bytes.is_empty() || !MAGIC.iter().zip(bytes).all(|(one, other)| one == other) {
            return Err(LoadError::NotAnAgent);
        }
        let checked = bytes.split_last_chunk().filter(|(body, sum)| checksum(body) == **sum);
        match checked.and_then(|(body, _)| body.strip_prefix(MAGIC)?.split_first()) {
            Some((&version, _)) if version > VERSION => Err(LoadError::TooNew(version)),
            Some((_, body)) => crate::framing::decode::<SavedAgent>(body)
                .ok()
                .and_then(SavedAgent::checked)
                .ok_or(LoadError::Damaged),
            None => Err(LoadError::Damaged),
        }
    }
}

counterpart!(#[derive(Clone)] pub(crate) struct SavedAgent for Snapshot {
    number: usize,
    role: Option<Text>,
    name: Option<Text>,
    clock: SavedClock,
    state: State,
    waiting: BTreeMap<Text, Vec<Moment>> => each_converted,
    observation: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    team: Option<SavedMembership> => optional,
});

counterpart!(#[derive(Clone)] struct SavedMembership for Membership {
    team: Value,
    values: BTreeMap<Text, Value> => collected,
    known: BTreeMap<Text, Value> => collected,
    writes: BTreeMap<Text, u32>,
    has_ticked: bool,
    changes: Vec<SavedChange> => converted,
});
counterpart!(#[derive(Clone)] struct SavedChange for Change { agent: usize, key: Text, before: Value, after: Value });

fn collected<T: IntoIterator, U: FromIterator<T::Item>>(items: T) -> U {
    items.into_iter().collect()
}

fn each_converted<T: IntoIterator, U: FromIterator<V> + IntoIterator<Item = V>, V: From<T::Item>>(
    lists: BTreeMap<Text, T>,
) -> BTreeMap<Text, U> {
    lists.into_iter().map(|(name, list)| (name, list.into_iter().map(V::from).collect())).collect()
}

impl SavedAgent {
    pub(crate) fn role(&self) -> Option<&str> {
        self.role.as_deref()
    }

    /// `None` if it holds a time that no clock can have.
    pub(crate) fn checked(self) -> Option<Snapshot> {
        let SavedClock { tick, base, step, steps } = self.clock;
        let ticks = self.waiting.values().flatten().map(|since| since.tick).chain([tick, steps]);
        let is_possible =
            ticks.max() <= Some(LAST_TICK) && [base, step].iter().all(|it| (0.0..f64::MAX).contains(it));
        is_possible.then(|| self.into())
    }
}

counterpart!(#[derive(Clone)] struct SavedClock for AgentClock { tick: u64, base: f64, step: f64, steps: u64 });
counterpart!(#[derive(Clone)] pub(crate) struct Moment for Clock { tick: u64, seconds: f64 });
counterpart!(#[derive(Clone)] struct State for AgentState {
    seed: u64,
    status: Status,
    nodes: Vec<Node> => converted,
    board: Vec<Key> => converted,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    events: Vec<arbitree_stored::trace::AgentEvent> => converted,
    #[serde(default, skip_serializing_if = "is_default")]
    raised_events: usize,
});

#[derive(Clone, Serialize, Deserialize)]
struct Key {
    key: Text,
    /// Empty if the key has its first value. An `Option` could not tell that from `()`.
    value: Vec<Value>,
    writes: u32,
}

impl From<live::SavedKey> for Key {
    fn from(live::SavedKey { key, value, writes }: live::SavedKey) -> Self {
        Self { key, value: Vec::from_iter(value), writes }
    }
}

impl From<Key> for live::SavedKey {
    fn from(Key { key, mut value, writes }: Key) -> Self {
        Self { key, value: value.pop(), writes }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Node {
    key: Text,
    rule: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    native: Option<Text>,
    parent: Option<NodeIndex>,
    #[serde(default, skip_serializing_if = "is_default")]
    is_off: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    running: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    in_control: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    latch: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ended: Option<Status>,
    #[serde(default, skip_serializing_if = "is_default")]
    cursor: NodeIndex,
    #[serde(default, skip_serializing_if = "is_default")]
    count: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    stamp: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    started: u32,
    #[serde(default, skip_serializing_if = "Value::is_unit")]
    this: Value,
}

impl From<live::SavedNode> for Node {
    fn from(live::SavedNode { key, standing, state, memory }: live::SavedNode) -> Self {
        let Standing { rule, native, parent, is_off } = standing;
        let NodeState { running, in_control, latch, ended, cursor, count, stamp, started } = state;
        Self {
            key,
            rule,
            native,
            parent,
            is_off,
            running,
            in_control,
            latch,
            ended: optional(ended),
            cursor,
            count,
            stamp,
            started,
            this: memory,
        }
    }
}

impl From<Node> for live::SavedNode {
    fn from(node: Node) -> Self {
        let Node { running, in_control, latch, cursor, count, stamp, started, .. } = node;
        let state = NodeState {
            running,
            in_control,
            latch,
            ended: optional(node.ended),
            cursor,
            count,
            stamp,
            started,
        };
        let standing =
            Standing { rule: node.rule, native: node.native, parent: node.parent, is_off: node.is_off };
        Self { key: node.key, standing, state, memory: node.this }
    }
}
