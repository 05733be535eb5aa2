//! Finding a node again after its tree has been edited in another program.
//!
//! The number in an address such as `Main/MoveTo#2` shifts when a node of that name is added or removed. So an entry
//! of the side file also notes its node's ports, and what was around it.

use std::fmt;

use arbitree_graph::saving::digest;

use super::dom::Attributes;

/// One of the nodes that have the same name in the same tree.
pub(super) struct Namesake {
    pub(super) ports: Attributes,
    /// The [`short_digest`]s of its parent and of the siblings before and after it.
    pub(super) neighbours: [u16; 3],
}

pub(super) fn short_digest(name: &str, ports: &Attributes) -> u16 {
    let mut ports = Vec::from_iter(ports);
    ports.sort();
    digest(serde_json::json!([name, ports]).to_string().as_bytes()) as u16
}

/// What was around a node when its entry was saved.
#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    namesakes: usize,
    /// How many of those had its ports, itself included.
    twins: usize,
    neighbours: [u16; 3],
}

impl Surroundings {
    pub(super) fn of(index: usize, namesakes: &[Namesake]) -> Self {
        let Namesake { ports, neighbours } = &namesakes[index];
        let twins = namesakes.iter().filter(|other| other.ports == *ports).count();
        Self { namesakes: namesakes.len(), twins, neighbours: *neighbours }
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let numbers = text.split(' ').map(|word| usize::from_str_radix(word, 16).ok());
        let [namesakes, twins, parent, before, after] =
            numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        Some(Self { namesakes, twins, neighbours: [parent, before, after].map(|digest| digest as u16) })
    }

    fn likeness(&self, node: &Namesake) -> usize {
        self.neighbours.iter().zip(node.neighbours).filter(|(old, new)| *old == new).count()
    }
}

impl fmt::Display for Surroundings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [parent, before, after] = self.neighbours;
        write!(f, "{:x} {:x} {parent:x} {before:x} {after:x}", self.namesakes, self.twins)
    }
}

/// The index among `namesakes` of the node that an entry is for. `None` if it is gone, or cannot be told from another.
/// `numbered` is the place that its address says. An entry written by hand has no `surroundings`, and may name just
/// some of the ports.
pub(super) fn find(
    numbered: usize,
    ports: &Attributes,
    surroundings: Option<Surroundings>,
    namesakes: &[Namesake],
) -> Option<usize> {
    let indices = || 0..namesakes.len();
    let Some(old) = surroundings else {
        let has_ports =
            |index: &usize| ports.iter().all(|(port, text)| namesakes[*index].ports.get(port) == Some(text));
        let fitting = Vec::from_iter(indices().filter(has_ports));
        return if fitting.contains(&numbered) {
            Some(numbered)
        } else {
            only(&fitting).filter(|_| !ports.is_empty())
        };
    };
    let likeness = |index: &usize| old.likeness(&namesakes[*index]);
    let by_number =
        Some(numbered).filter(|index| namesakes.len() == old.namesakes && *index < namesakes.len());
    let twins = Vec::from_iter(indices().filter(|index| namesakes[*index].ports == *ports));
    if twins.len() < old.twins {
        // It, or one of its twins, has been removed or has other ports now.
        let in_its_place = Vec::from_iter(indices().filter(|index| likeness(index) == old.neighbours.len()));
        let by_number = by_number.filter(|index| old.namesakes == 1 || likeness(index) >= 2);
        return only(&in_its_place).or(by_number);
    }
    let best = twins.iter().map(likeness).max()?;
    let closest = Vec::from_iter(twins.into_iter().filter(|index| likeness(index) == best));
    only(&closest).or(by_number.filter(|index| closest.contains(index)))
}

fn only(indices: &[usize]) -> Option<usize> {
    if let [index] = indices { Some(*index) } else { None }
}
