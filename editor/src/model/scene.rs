//! Where each card and wire is. It is worked out once for each version of the graph.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use arbitree_graph::internal::Link;
use arbitree_graph::internal::edit::{Port, Socket};
use arbitree_graph::{Direction, Document, Id, Node, Position};
use eframe::egui::{Pos2, Rect, Vec2, vec2};

use super::geometry::{self, Curve};
use super::placement;

const SKETCH_CELLS: Vec2 = vec2(30.0, 20.0);

pub(crate) struct Card {
    pub(crate) id: Id,
    pub(crate) node: Arc<Node>,
    pub(crate) rect: Rect,
    /// The parent's card, and this one's position among its children.
    pub(crate) parent: Option<(usize, usize)>,
    pub(crate) depth: usize,
    /// How many nodes collapsing it has hidden.
    pub(crate) hides: usize,
    /// The root does not reach it.
    pub(crate) is_draft: bool,
    /// It is disabled, or one of its ancestors is.
    pub(crate) is_off: bool,
}

pub(crate) struct Wire {
    /// The card with the pin, which for an option's helpers is not the node that holds the link.
    pub(crate) from: usize,
    pub(crate) port: Port,
    pub(crate) to: usize,
    pub(crate) link: (Id, Link),
    pub(crate) bounds: Rect,
}

/// In the graph's own coordinates. Cards are in the order of an outline.
#[derive(Default)]
pub(crate) struct Scene {
    pub(crate) cards: Vec<Card>,
    pub(crate) wires: Vec<Wire>,
    pub(crate) direction: Direction,
    pub(crate) subtree_roots: Vec<Id>,
    pub(crate) bounds: Option<Rect>,
    /// A coarse picture of the cards, for the minimap.
    pub(crate) sketch: Vec<Rect>,
    by_id: HashMap<Id, usize>,
}

impl Scene {
    /// With a `focus`, only that subtree and the drafts are shown.
    pub(crate) fn of(document: &Document, collapsed: &HashSet<Id>, focus: Option<&str>) -> Self {
        let forest = arbitree_graph::internal::layout::Forest::of(document, collapsed);
        let rects = placement::place(&forest, document);
        let running = document.reach(document.roots().map(|id| &**id), |_| true);
        let focused = focus.map(|root| document.reach([root], |_| true));
        let mut scene = Self { direction: document.direction, ..Self::default() };
        let mut cards: Vec<Option<usize>> = vec![None; document.nodes.len()];
        for &index in &forest.order {
            let Some((id, node)) = document.nodes.get_index(index) else { continue };
            if focused.as_ref().is_some_and(|focused| !focused.contains(id) && running.contains(id)) {
                continue;
            }
            let parent = forest.parents[index].and_then(|(parent, place)| Some((cards[parent]?, place)));
            let is_off = parent.is_some_and(|(parent, _)| scene.cards[parent].is_off);
            let anchor = forest.anchors[index].and_then(|anchor| cards[anchor]);
            let depth = anchor.map_or(0, |anchor| scene.cards[anchor].depth + 1);
            cards[index] = Some(scene.cards.len());
            scene.by_id.insert(id.clone(), scene.cards.len());
            scene.cards.push(Card {
                id: id.clone(),
                node: node.clone(),
                rect: rects[index],
                parent,
                depth,
                hides: forest.hidden[index],
                is_draft: !running.contains(id)
                    && focused.as_ref().is_none_or(|focused| !focused.contains(id)),
                is_off: is_off || node.disabled,
            });
        }
        scene.wires =
            scene.cards.iter().enumerate().flat_map(|(index, card)| scene.wires_of(index, card)).collect();
        let roots: HashSet<&str> =
            document.nodes.values().filter_map(|node| node.local_subtree_root()).collect();
        scene.subtree_roots = document.nodes.keys().filter(|id| roots.contains(&***id)).cloned().collect();
        scene.bounds = scene.cards.iter().map(|card| card.rect).reduce(Rect::union);
        scene.sketch = sketch(&scene);
        scene
    }

    fn wires_of<'a>(&'a self, index: usize, card: &'a Card) -> impl Iterator<Item = Wire> + 'a {
        card.node.links().filter_map(move |(link, target)| {
            let option = |place: usize| self.find(&card.node.children[place].node);
            let (from, port) = match link {
                Link::Child(_) => (index, Port::Children),
                Link::Verifier(_) => (index, Port::Verifier),
                Link::Estimator => (index, Port::Estimator),
                Link::SubtreeRoot => (index, Port::SubtreeRoot),
                Link::When(place) => (option(place)?, Port::When),
                Link::OptionEstimator(place) => (option(place)?, Port::OptionEstimator),
            };
            let to = self.find(target)?;
            let bounds =
                Curve::between(self.cards[from].rect, port, self.cards[to].rect, self.direction).bounds();
            Some(Wire { from, port, to, link: (card.id.clone(), link), bounds })
        })
    }

    pub(crate) fn bounds(&self) -> Option<Rect> {
        self.bounds
    }

    pub(crate) fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    pub(crate) fn card(&self, id: &str) -> Option<&Card> {
        self.find(id).map(|index| &self.cards[index])
    }

    /// The card's settings as an option, and its arbitrator.
    pub(crate) fn option(&self, card: &Card) -> Option<(&arbitree_graph::Child, &Card)> {
        let (parent, place) = card.parent?;
        let parent = &self.cards[parent];
        parent.node.kind.is_arbitrator().then(|| (&parent.node.children[place], parent))
    }

    /// The pins from which wires can start on a card.
    pub(crate) fn ports(&self, card: &Card) -> impl Iterator<Item = Port> + use<> {
        let (kind, arbitrator) = (card.node.kind, self.option(card).map(|(_, parent)| parent.node.kind));
        let ports = [
            (Port::Children, kind.takes_children()),
            (Port::SubtreeRoot, kind == arbitree_graph::Kind::Subtree),
            (Port::Verifier, kind.takes_verifier()),
            (Port::Estimator, kind == arbitree_graph::Kind::Cost),
            (Port::When, arbitrator.is_some()),
            (Port::OptionEstimator, arbitrator == Some(arbitree_graph::Kind::Cost)),
        ];
        ports.into_iter().filter_map(|(port, has)| has.then_some(port))
    }

    /// The pin by which a card would hold a node of this type.
    pub(crate) fn socket_for(&self, card: &Card, kind: arbitree_graph::Kind) -> Option<Socket> {
        Some(Socket { node: card.id.clone(), port: self.ports(card).find(|port| port.accepts(kind))? })
    }

    pub(crate) fn card_at(&self, point: Pos2) -> Option<usize> {
        self.cards.iter().rposition(|card| card.rect.expand(geometry::PIN_REACH).contains(point))
    }

    pub(crate) fn curve(&self, wire: &Wire) -> Curve {
        Curve::between(self.cards[wire.from].rect, wire.port, self.cards[wire.to].rect, self.direction)
    }

    /// The wire nearest to a point, if one is within `reach`.
    pub(crate) fn wire_at(&self, point: Pos2, reach: f32, counts: impl Fn(&Wire) -> bool) -> Option<usize> {
        let near = self
            .wires
            .iter()
            .enumerate()
            .filter(|(_, wire)| wire.bounds.expand(reach).contains(point) && counts(wire));
        let distances = near.map(|(index, wire)| (index, self.curve(wire).distance_to(point)));
        distances
            .filter(|(_, distance)| *distance <= reach)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, _)| index)
    }

    /// The positions that were found automatically, so that an edit can pin them.
    pub(crate) fn unsaved_positions(&self, document: &Document) -> Vec<(Id, Position)> {
        let unsaved = self.cards.iter().filter(|card| !document.layout.contains_key(&card.id));
        unsaved.map(|card| (card.id.clone(), geometry::position(card.rect.min))).collect()
    }
}

/// The cards themselves or, if they are many, the cells of a grid that hold any.
fn sketch(scene: &Scene) -> Vec<Rect> {
    let Some(bounds) = scene.bounds.filter(|_| scene.cards.len() > 150) else {
        return scene.cards.iter().map(|card| card.rect).collect();
    };
    let cell = bounds.size() / SKETCH_CELLS;
    let taken: BTreeSet<[u32; 2]> = scene
        .cards
        .iter()
        .map(|card| <[f32; 2]>::from((card.rect.center() - bounds.min) / cell).map(|place| place as u32))
        .collect();
    taken
        .into_iter()
        .map(|[x, y]| Rect::from_min_size(bounds.min + vec2(x as f32, y as f32) * cell, cell))
        .collect()
}
