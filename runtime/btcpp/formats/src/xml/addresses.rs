//! The names by which a side file knows nodes: `Tree/Name`, with `#2` for the second of that name. Unlike an id, an
//! address depends only on the node's own tree.

use std::collections::HashMap;

use arbitree_graph::{Document, Id};
use indexmap::IndexMap;

use super::anchor::{self, Namesake, Surroundings, short_digest};
use super::dom::Attributes;
use super::origin::NodeOrigin;
use super::rules::Head;
use super::trees::Trees;

#[derive(Default)]
pub(super) struct Addresses {
    pub(super) ids: IndexMap<String, Id>,
    /// By the address of the first of them.
    namesakes: HashMap<String, Vec<Namesake>>,
    trees: Vec<String>,
}

fn numbered(name: &str, index: usize) -> String {
    if index == 0 { name.into() } else { format!("{name}#{}", index + 1) }
}

impl Addresses {
    pub(super) fn of(document: &Document, trees: &Trees) -> Self {
        let heads: HashMap<&Id, (String, Attributes, u16)> =
            HashMap::from_iter(document.nodes.iter().map(|(id, node)| {
                let head = Head::of(&NodeOrigin::of(node));
                let (title, ports) = (head.title().to_owned(), head.ports());
                let digest = short_digest(&title, &ports);
                (id, (title, ports, digest))
            }));
        let digest = |id: Option<&Id>| id.and_then(|id| heads.get(id)).map_or(0, |head| head.2);
        let (mut all, mut tree_counts) = (Self::default(), HashMap::<&str, usize>::new());
        for (top, mark) in &trees.marks {
            let index = *tree_counts.entry(&mark.name).and_modify(|index| *index += 1).or_default();
            let (tree, mut waiting) = (numbered(&mark.name, index), vec![(top, [0; 3])]);
            for _ in 0..document.nodes.len() {
                let Some((id, neighbours)) = waiting.pop() else { break };
                let Some((node, (title, ports, own))) = document.node(id).zip(heads.get(id)) else {
                    continue;
                };
                let name = format!("{tree}/{title}");
                let namesakes = all.namesakes.entry(name.clone()).or_default();
                all.ids.insert(numbered(&name, namesakes.len()), id.clone());
                namesakes.push(Namesake { ports: ports.clone(), neighbours });
                let child = |index: usize| node.children.get(index).map(|child| &child.node);
                for (index, each) in node.children.iter().enumerate().rev() {
                    let before = index.checked_sub(1).and_then(child);
                    waiting.push((&each.node, [*own, digest(before), digest(child(index + 1))]));
                }
            }
            all.trees.push(tree + "/");
        }
        all
    }

    /// An address without its number, and the place that this says.
    fn split<'a>(&self, address: &'a str) -> (&'a str, usize) {
        let with_number =
            |(name, number): (&'a str, &str)| Some((name, number.parse::<usize>().ok()?.checked_sub(1)?));
        // A node's own name may end in a number.
        let split = address.rsplit_once('#').filter(|_| !self.namesakes.contains_key(address));
        split.and_then(with_number).unwrap_or((address, 0))
    }

    /// The addresses of all further nodes of this name.
    pub(super) fn numbered_like(&self, address: &str) -> impl Iterator<Item = String> {
        let name = self.split(address).0;
        (1..).map(move |index| numbered(name, index))
    }

    pub(super) fn has_tree_of(&self, address: &str) -> bool {
        self.trees.iter().any(|tree| address.starts_with(tree))
    }

    /// Whether another node of its tree has the same name.
    pub(super) fn is_ambiguous(&self, address: &str) -> bool {
        self.namesakes.get(self.split(address).0).is_some_and(|namesakes| namesakes.len() > 1)
    }

    /// What finds the node with this address again.
    pub(super) fn anchor(&self, address: &str) -> Option<(Attributes, Surroundings)> {
        let (name, index) = self.split(address);
        let namesakes = self.namesakes.get(name)?;
        Some((namesakes.get(index)?.ports.clone(), Surroundings::of(index, namesakes)))
    }

    /// The address now of the node that had this address and this [anchor](Self::anchor).
    pub(super) fn find(
        &self,
        address: &str,
        ports: &Attributes,
        near: Option<Surroundings>,
    ) -> Option<&String> {
        let (name, index) = self.split(address);
        let index = anchor::find(index, ports, near, self.namesakes.get(name)?)?;
        self.ids.get_key_value(&numbered(name, index)).map(|(address, _)| address)
    }
}
