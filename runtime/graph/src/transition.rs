//! The transitions of a state machine, as they are drawn and saved.

use arbitree_core::Ended;

use crate::display::number;
use crate::document::{Document, Id, Json, Link, Node, board_key};
use crate::kinds::Kind;
use crate::settings::{DATA_TO, KEY};

/// It fires when all that it names is so.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transition {
    /// A state of the machine, or of a machine inside it.
    pub to: Id,
    /// An event's name.
    pub on: Option<String>,
    pub when: Option<Id>,
    /// The seconds in the state, as they are written.
    pub after: Option<Json>,
    pub ended: Option<Ended>,
    /// The key that gets the event's data.
    pub data_to: Option<String>,
}

/// Where a transition stands in its machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TransitionAt {
    /// The position of its state. `None` for the machine's own.
    pub state: Option<usize>,
    pub position: usize,
}

impl TransitionAt {
    /// The way to it within the node.
    pub fn field(self) -> String {
        let state = self.state.map(|state| format!("children/{state}/")).unwrap_or_default();
        format!("{state}transitions/{}", self.position)
    }
}

impl Transition {
    pub fn to(to: impl Into<Id>) -> Self {
        Self { to: to.into(), ..Self::default() }
    }

    /// Whether it names nothing to wait for.
    pub fn is_unconditional(&self) -> bool {
        self.on.is_none() && self.when.is_none() && self.after.is_none() && self.ended.is_none()
    }

    /// What it waits for, such as "on hit, when armed".
    pub fn label(&self) -> String {
        let seconds = |after: &Json| {
            board_key(after).map_or_else(
                || after.as_f64().map_or_else(|| after.to_string(), number),
                |key| format!("{{{key}}}"),
            )
        };
        let parts = [
            self.ended.map(|ended| if ended == Ended::Any { "ended".into() } else { ended.name().into() }),
            self.on.as_ref().map(|event| format!("on {event}")),
            self.after.as_ref().map(|after| format!("after {} s", seconds(after))),
            self.when.as_ref().map(|condition| format!("when {condition}")),
        ];
        if self.is_unconditional() {
            "at once".into()
        } else {
            Vec::from_iter(parts.into_iter().flatten()).join(", ")
        }
    }
}

impl Node {
    /// First its own, then those of each state, which is also their order in a program.
    pub fn all_transitions(&self) -> impl Iterator<Item = (TransitionAt, &Transition)> {
        let of_states =
            self.children.iter().enumerate().map(|(state, child)| (Some(state), &child.transitions));
        [(None, &self.transitions)].into_iter().chain(of_states).flat_map(|(state, list)| {
            list.iter()
                .enumerate()
                .map(move |(position, transition)| (TransitionAt { state, position }, transition))
        })
    }

    /// The keys that a `set` writes, or that get the data of events.
    pub fn written_keys(&self) -> impl Iterator<Item = &str> {
        let of_transitions =
            self.all_transitions().filter_map(|(_, transition)| transition.data_to.as_deref());
        self.get(KEY)
            .into_iter()
            .chain(self.get(DATA_TO))
            .chain(self.get(crate::settings::ITEM_TO))
            .chain(of_transitions)
    }

    /// The keys that its settings, parameters, weights and times are bound to.
    pub fn bound_keys(&self) -> Vec<&str> {
        let (mut keys, mut values) =
            (Vec::new(), Vec::from_iter(self.settings.values().chain(self.params.values())));
        values.extend(self.children.iter().flat_map(|child| &child.weight));
        values.extend(self.all_transitions().flat_map(|(_, transition)| &transition.after));
        while let Some(value) = values.pop() {
            match (crate::document::board_key(value), value) {
                (Some(key), _) => keys.push(key),
                (_, Json::Object(entries)) => values.extend(entries.values()),
                (_, Json::Array(items)) => values.extend(items),
                _ => {}
            }
        }
        keys
    }

    /// Those of the state at this position, or with `None` the machine's own.
    pub fn transitions_at(&self, state: Option<usize>) -> &[Transition] {
        state.map_or(&self.transitions, |state| self.children.get(state).map_or(&[], |it| &it.transitions))
    }

    pub(crate) fn transitions_mut(&mut self, state: Option<usize>) -> Option<&mut Vec<Transition>> {
        match state {
            None => Some(&mut self.transitions),
            Some(state) => Some(&mut self.children.get_mut(state)?.transitions),
        }
    }

    pub(crate) fn transition_lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<Transition>> {
        self.children.iter_mut().map(|child| &mut child.transitions).chain([&mut self.transitions])
    }
}

impl Document {
    /// What a machine's transitions may lead to: its states, and those of the machines inside it.
    pub fn targets_of(&self, machine: &str) -> Vec<&Id> {
        let inside = self.reach([machine], |link| matches!(link, Link::Child(_)));
        let mut machines = Vec::from_iter(
            inside
                .iter()
                .filter_map(|id| self.nodes.get_full(id))
                .filter(|it| it.2.kind == Kind::StateMachine),
        );
        machines.sort_by_key(|(index, id, _)| (*id != machine, *index));
        machines.into_iter().flat_map(|(.., node)| &node.children).map(|child| &child.node).collect()
    }
}
