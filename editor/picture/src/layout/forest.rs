//! A document as the trees that are laid out.

use std::collections::{HashMap, HashSet};

use arbitree_graph::settings::FILTER;
use arbitree_graph::{Document, Id, Json, Link, Node};
use emath::{Pos2, Vec2, vec2};
use indexmap::{IndexMap, IndexSet};

use super::tidy::{Item, Style, tidy};
use crate::caption::{Caption, Subject};
use crate::view::View;

/// The nodes as trees, by their index in the document, whatever cycles or second parents it has.
pub struct Forest {
    /// Each node that is shown comes before its helpers and children.
    pub order: Vec<usize>,
    pub parents: Vec<Option<(usize, usize)>>,
    pub hidden: Vec<usize>,
    pub(super) items: Vec<Item>,
    pub(super) roots: Vec<usize>,
    /// The parent, or a helper's first user.
    pub anchors: Vec<Option<usize>>,
    /// For a helper with a single user: the link to it. It is a row on that user's card.
    pub rows: Vec<Option<(usize, Link)>>,
    pub captions: Vec<Caption>,
    /// It is in a subtree that hangs from one of its uses.
    pub is_in_place: Vec<bool>,
}

impl Forest {
    pub fn of(document: &Document, view: &View) -> Self {
        let nodes = &document.nodes;

        let mut forest = Self {
            order: Vec::new(),
            parents: vec![None; nodes.len()],
            hidden: vec![0; nodes.len()],
            items: vec![Item::default(); nodes.len()],
            rows: single_users(document),
            captions: vec![Caption::default(); nodes.len()],
            roots: Vec::new(),
            is_in_place: vec![false; nodes.len()],
            anchors: vec![None; nodes.len()],
        };
        let links = || nodes.values().flat_map(|node| node.links());
        let children: HashSet<&str> =
            links().filter(|(link, _)| matches!(link, Link::Child(_))).map(|(_, id)| id).collect();
        let attached: HashSet<&str> =
            links().filter(|(link, _)| !link.instantiates()).map(|(_, id)| id).collect();
        // A tree that may hang from a use comes after the trees with such uses.
        let in_place = HashSet::<&str>::from_iter(
            view.expanded.iter().filter_map(|id| document.node(id)?.local_subtree_root()),
        );
        let mut loose = Vec::from_iter(
            nodes.keys().filter(|id| !attached.contains(&***id) && !view.only_in_place.contains(*id)),
        );
        loose.sort_by_key(|id| in_place.contains(&***id));
        let tops = document.roots().filter(|id| !children.contains(&***id)).chain(loose);
        let mut taken = vec![false; nodes.len()];
        let mut folded = Vec::new();
        for root in tops.filter_map(|id| nodes.get_index_of(id)) {
            forest.grow(document, root, view, &children, &mut taken, &mut folded);
        }
        let others = Vec::from_iter(
            nodes.keys().enumerate().filter(|(index, id)| view.only_in_place.contains(*id) && !taken[*index]),
        );
        for (top, _) in others {
            taken[top] = true;
            folded.push(top);
        }
        // Hidden branches come last, so that a helper which a shown node uses too stays in view.
        for top in folded {
            let mut waiting = vec![top];
            while let Some(index) = waiting.pop() {
                let below = nodes[index]
                    .links()
                    .filter(|(link, _)| !link.instantiates())
                    .filter_map(|(_, id)| nodes.get_index_of(id));
                let before = waiting.len();
                waiting.extend(below.filter(|&found| !std::mem::replace(&mut taken[found], true)));
                forest.hidden[top] += waiting.len() - before;
            }
        }
        for in_cycle in 0..nodes.len() {
            forest.grow(document, in_cycle, &View::default(), &children, &mut taken, &mut Vec::new());
        }
        forest.measure(document, view);
        forest
    }

    /// Helpers come after their user in the order, so going backwards measures them first.
    fn measure(&mut self, document: &Document, view: &View) {
        let telling = telling_params(document, &self.order);
        let frames = document.frames.values().enumerate();
        let frames: HashMap<&Id, usize> =
            frames.flat_map(|(frame, ids)| ids.iter().map(move |id| (id, frame))).collect();
        let frame_of = |index: usize| frames.get(&document.nodes.keys()[index]);
        for &index in self.order.iter().rev() {
            let Some((id, node)) = document.nodes.get_index(index) else { continue };
            let subject = Subject {
                id,
                node,
                view,
                telling: telling.get(namesake(id, node)).map_or(&[], Vec::as_slice),
            };
            if let Some(user) = self.anchors[index].filter(|_| self.rows[index].is_some()) {
                self.captions[index] = Caption::of_row(subject);
                let size = &mut self.items[user].size;
                *size =
                    vec2(size.x.max(self.captions[index].width), size.y + self.captions[index].row_height());
                continue;
            }
            self.rows[index] = None;
            let is_option =
                self.parents[index].is_some_and(|(parent, _)| document.nodes[parent].kind.is_arbitrator());
            let item = &self.items[index];
            let least_width =
                item.beside.iter().fold(item.size.x, |width, &helper| width.max(self.items[helper].size.x));
            let caption = Caption::of(subject, is_option, least_width);
            let item = &mut self.items[index];
            item.size = vec2(
                caption.width,
                caption.height() + item.size.y + if item.size.y > 0.0 { 2.0 } else { 0.0 },
            );
            item.is_framed =
                frame_of(index).is_some() && frame_of(index) != self.anchors[index].and_then(frame_of);
            self.captions[index] = caption;
        }
    }

    fn grow(
        &mut self,
        document: &Document,
        root: usize,
        view: &View,
        children: &HashSet<&str>,
        taken: &mut [bool],
        folded: &mut Vec<usize>,
    ) {
        let mut take = |id: &str| {
            document.nodes.get_index_of(id).filter(|&index| !std::mem::replace(&mut taken[index], true))
        };
        let mut waiting = Vec::from_iter(document.nodes.get_index(root).and_then(|(id, _)| take(id)));
        self.roots.extend(&waiting);
        while let Some(index) = waiting.pop() {
            let Some((id, node)) = document.nodes.get_index(index) else { continue };
            self.order.push(index);
            self.is_in_place[index] |= self.anchors[index].is_some_and(|anchor| self.is_in_place[anchor]);
            let option =
                self.parents[index].map(|(parent, position)| &document.nodes[parent].children[position]);
            let helpers = option
                .into_iter()
                .flat_map(|option| option.conditions())
                .chain(&node.verifiers)
                .chain(&node.estimator)
                .chain(option.and_then(|option| option.estimator.as_ref()))
                .chain(
                    option
                        .into_iter()
                        .flat_map(|it| &it.transitions)
                        .chain(&node.transitions)
                        .flat_map(|it| &it.when),
                );
            let helpers = node.get(FILTER).into_iter().chain(helpers.map(|id| &**id));
            for helper in helpers.filter(|id| !children.contains(id)).filter_map(&mut take) {
                if self.rows[helper].is_none() {
                    self.items[index].beside.push(helper);
                }
                (self.anchors[helper], self.is_in_place[helper]) = (Some(index), self.is_in_place[index]);
                self.order.push(helper);
            }
            let called =
                node.local_subtree_root().filter(|top| view.expanded.contains(id) && !children.contains(top));
            if let Some(top) = called.and_then(&mut take) {
                (self.anchors[top], self.is_in_place[top], self.items[index].is_call) =
                    (Some(index), true, true);
                self.items[index].below.push(top);
            }
            if view.collapsed.contains(id) && !node.children.is_empty() {
                folded.push(index);
                continue;
            }
            for (position, child) in node
                .children
                .iter()
                .enumerate()
                .filter_map(|(position, child)| Some((position, take(&child.node)?)))
            {
                self.items[index].below.push(child);
                (self.parents[child], self.anchors[child]) = (Some((index, position)), Some(index));
            }
            waiting.extend(self.items[index].below.iter().rev());
        }
    }

    pub(super) fn style(&self, document: &Document, room: Option<Vec2>) -> Style {
        Style::best(&self.items, &self.roots, document.direction, room).0
    }

    /// A position for each node of the document, whatever positions that has.
    pub(super) fn tidied(&self, style: Style) -> Vec<Pos2> {
        tidy(&self.items, &self.roots, style).0
    }

    /// The nodes that have a position although they hang from another.
    pub fn placed_by_hand<'a>(&'a self, document: &'a Document) -> impl Iterator<Item = &'a Id> {
        let hangs = |index: usize| self.anchors[index].is_some();
        document.layout.keys().filter(move |id| document.nodes.get_index_of(*id).is_some_and(hangs))
    }
}

/// Its type in XML, or else its name.
fn namesake<'a>(id: &'a str, node: &'a Node) -> &'a str {
    let of_xml = |xml: &'a Json| xml["attributes"]["ID"].as_str().or(xml["tag"].as_str());
    node.xml.as_ref().and_then(of_xml).unwrap_or(node.title(id))
}

/// For each name that several cards have: the parameters in which they differ, the most telling first.
fn telling_params<'a>(document: &'a Document, shown: &[usize]) -> HashMap<&'a str, Vec<&'a str>> {
    let mut namesakes = IndexMap::<&str, Vec<&Node>>::new();
    for (id, node) in
        shown.iter().filter_map(|&index| document.nodes.get_index(index)).filter(|it| it.1.params.len() > 1)
    {
        namesakes.entry(namesake(id, node)).or_default().push(node);
    }
    let telling = |(name, nodes): (&'a str, Vec<&'a Node>)| {
        let values = |port: &str| {
            HashSet::<Option<&Json>>::from_iter(nodes.iter().map(|node| node.params.get(port))).len()
        };
        let ports =
            IndexSet::<&str>::from_iter(nodes.iter().flat_map(|node| node.params.keys()).map(String::as_str));
        let mut ports = Vec::from_iter(ports.into_iter().take(64).filter(|port| values(port) > 1));
        ports.sort_by_cached_key(|port| std::cmp::Reverse(values(port)));
        (name, ports)
    };
    namesakes.into_iter().filter(|(_, nodes)| nodes.len() > 1).map(telling).collect()
}

/// For each node to which just one link leads, and that as a helper: the node with the link, and the link.
fn single_users(document: &Document) -> Vec<Option<(usize, Link)>> {
    let (mut rows, mut is_used) = (vec![None; document.nodes.len()], vec![false; document.nodes.len()]);
    for (user, node) in document.nodes.values().enumerate() {
        for (link, helper) in
            node.links().filter_map(|(link, id)| Some((link, document.nodes.get_index_of(id)?)))
        {
            let is_first = !std::mem::replace(&mut is_used[helper], true);
            let is_helper = !matches!(link, Link::Child(_))
                && !link.instantiates()
                && link.accepts(document.nodes[helper].kind);
            rows[helper] = (is_first && is_helper).then_some((user, link));
        }
    }
    rows
}
