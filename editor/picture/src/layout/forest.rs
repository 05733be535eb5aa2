//! A document as the trees that are laid out.

use std::collections::{HashMap, HashSet};

use arbitree_graph::settings::FILTER;
use arbitree_graph::{Document, Id, Link};
use emath::{Pos2, vec2};

use super::tidy::{Item, Style, tidy};
use crate::caption::{Caption, ROW_HEIGHT};

/// The nodes as trees, by their index in the document, whatever cycles or second parents it has.
pub struct Forest {
    /// Each node that is shown comes before its helpers and children.
    pub order: Vec<usize>,
    pub parents: Vec<Option<(usize, usize)>>,
    pub hidden: Vec<usize>,
    pub(super) items: Vec<Item>,
    roots: Vec<usize>,
    /// The parent, or a helper's first user.
    pub anchors: Vec<Option<usize>>,
    /// For a helper with a single user: the link to it. It is a row on that user's card.
    pub rows: Vec<Option<(usize, Link)>>,
    pub captions: Vec<Caption>,
}

impl Forest {
    pub fn of(document: &Document, collapsed: &HashSet<Id>) -> Self {
        let nodes = &document.nodes;

        let mut forest = Self {
            order: Vec::new(),
            parents: vec![None; nodes.len()],
            hidden: vec![0; nodes.len()],
            items: vec![Item::default(); nodes.len()],
            rows: single_users(document),
            captions: vec![Caption::default(); nodes.len()],
            roots: Vec::new(),
            anchors: vec![None; nodes.len()],
        };
        let links = || nodes.values().flat_map(|node| node.links());
        let children: HashSet<&str> =
            links().filter(|(link, _)| matches!(link, Link::Child(_))).map(|(_, id)| id).collect();
        let attached: HashSet<&str> =
            links().filter(|(link, _)| !link.instantiates()).map(|(_, id)| id).collect();
        let tops = document
            .roots()
            .filter(|id| !children.contains(&***id))
            .chain(nodes.keys().filter(|id| !attached.contains(&***id)));
        let mut taken = vec![false; nodes.len()];
        let mut folded = Vec::new();
        for root in tops.filter_map(|id| nodes.get_index_of(id)) {
            forest.grow(document, root, collapsed, &children, &mut taken, &mut folded);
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
            forest.grow(document, in_cycle, &HashSet::new(), &children, &mut taken, &mut Vec::new());
        }
        forest.measure(document);
        forest
    }

    /// Helpers come after their user in the order, so going backwards measures them first.
    fn measure(&mut self, document: &Document) {
        let frames = document.frames.values().enumerate();
        let frames: HashMap<&Id, usize> =
            frames.flat_map(|(frame, ids)| ids.iter().map(move |id| (id, frame))).collect();
        let frame_of = |index: usize| frames.get(&document.nodes.keys()[index]);
        for &index in self.order.iter().rev() {
            let Some((id, node)) = document.nodes.get_index(index) else { continue };
            if let Some(user) = self.anchors[index].filter(|_| self.rows[index].is_some()) {
                self.captions[index] = Caption::of_row(id, node);
                let size = &mut self.items[user].size;
                *size = vec2(size.x.max(self.captions[index].width), size.y + ROW_HEIGHT);
                continue;
            }
            self.rows[index] = None;
            let is_option =
                self.parents[index].is_some_and(|(parent, _)| document.nodes[parent].kind.is_arbitrator());
            let item = &self.items[index];
            let least_width =
                item.beside.iter().fold(item.size.x, |width, &helper| width.max(self.items[helper].size.x));
            let caption = Caption::of(id, node, is_option, least_width);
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
        collapsed: &HashSet<Id>,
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
                self.anchors[helper] = Some(index);
                self.order.push(helper);
            }
            if collapsed.contains(id) && !node.children.is_empty() {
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

    pub(super) fn style(&self, document: &Document) -> Style {
        Style::best(&self.items, &self.roots, document.direction)
    }

    /// A position for each node of the document, whatever positions that has.
    pub(super) fn tidied(&self, style: Style) -> Vec<Pos2> {
        tidy(&self.items, &self.roots, style).0
    }

    /// Whether all positions follow from those of the roots, as no other card was placed by hand.
    pub fn is_automatic(&self, document: &Document) -> bool {
        self.placed_by_hand(document).next().is_none()
    }

    /// The nodes that have a position although they hang from another.
    pub fn placed_by_hand<'a>(&'a self, document: &'a Document) -> impl Iterator<Item = &'a Id> {
        let hangs = |index: usize| self.anchors[index].is_some();
        document.layout.keys().filter(move |id| document.nodes.get_index_of(*id).is_some_and(hangs))
    }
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
