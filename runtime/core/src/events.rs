//! The events of one tick, and who has taken them.

use alloc::vec::Vec;

use crate::program::NodeIndex;

/// Stands for an event's name within a program.
pub type EventId = u32;

/// How many events one agent can have in a tick.
pub const MOST_EVENTS: usize = u64::BITS as usize;

/// Sets of events have a bit for each position.
#[derive(Clone, Default)]
pub struct Events {
    /// In the order in which they have come. `None` for one that the program does not name.
    ids: Vec<Option<EventId>>,
    /// Those that the machines which are being ticked have taken.
    pub(crate) hidden: u64,
    /// Those that a node has taken or a leaf has read.
    pub(crate) noticed: u64,
    taken: Vec<(NodeIndex, u64)>,
    /// The states that have been entered in this tick.
    pub(crate) entered: Vec<NodeIndex>,
    /// Machines, each with its first state that has ended with a command in this tick, and since its last event.
    pub(crate) retreats: Vec<(NodeIndex, NodeIndex)>,
}

impl Events {
    /// Readies it for a tick with these events. Any past [`MOST_EVENTS`] are left out.
    pub fn begin(&mut self, ids: impl Iterator<Item = Option<EventId>>) {
        self.ids.clear();
        self.ids.extend(ids.take(MOST_EVENTS));
        (self.hidden, self.noticed) = (0, 0);
        self.taken.clear();
        self.entered.clear();
        self.retreats.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Whether a leaf that is being called can see the event at this position. Then it counts as noticed.
    pub fn read(&mut self, position: usize) -> bool {
        let visible = !self.hidden & 1 << position;
        self.noticed |= visible;
        visible != 0
    }

    pub fn is_noticed(&self, position: usize) -> bool {
        self.noticed & 1 << position != 0
    }

    pub(crate) fn retreat_of(&self, machine: NodeIndex) -> Option<NodeIndex> {
        self.retreats.iter().find(|retreat| retreat.0 == machine).map(|retreat| retreat.1)
    }

    pub(crate) fn taken_by(&self, node: NodeIndex) -> u64 {
        self.taken.iter().find(|taken| taken.0 == node).map_or(0, |taken| taken.1)
    }

    /// The position of the first event with this id that is neither hidden nor among `spent`.
    pub(crate) fn first(&self, id: EventId, spent: u64) -> Option<usize> {
        (0..self.ids.len())
            .find(|&position| self.ids[position] == Some(id) && (self.hidden | spent) & 1 << position == 0)
    }

    pub(crate) fn take(&mut self, node: NodeIndex, position: usize) {
        match self.taken.iter_mut().find(|taken| taken.0 == node) {
            Some(taken) => taken.1 |= 1 << position,
            None => self.taken.push((node, 1 << position)),
        }
        self.noticed |= 1 << position;
    }
}
