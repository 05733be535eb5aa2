//! Where each card and wire is. It is worked out once for each version of the graph.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use arbitree_graph::edit::{Port, Socket};
use arbitree_graph::{Direction, Document, Id, Link, Node, Position};
use emath::{Pos2, Rect, Vec2, vec2};

use crate::caption::{Caption, NAME_SIZE};
use crate::geometry::{self, Approach, FRAME_MARGIN, FRAME_TITLE_HEIGHT, Footprint, INDENT, Path};
use crate::layout::{self, Forest};
use crate::routing::Router;
use crate::text;
use crate::view::View;

const SKETCH_CELLS: Vec2 = vec2(30.0, 20.0);
/// What a card's margins and its one badge take of its width, when it shows only its name.
pub const BESIDE_FAR_NAME: f32 = 36.0;

pub struct Card {
    pub id: Id,
    pub node: Arc<Node>,
    /// With the rows that are on it.
    pub rect: Rect,
    pub caption: Caption,
    /// For a row: the card that it is on, and the link to it.
    pub host: Option<(usize, (Id, Link))>,
    entry: Approach,
    lists_children: bool,
    /// The parent's card, and this one's position among its children.
    pub parent: Option<(usize, usize)>,
    pub depth: usize,
    /// How many nodes collapsing it has hidden.
    pub hides: usize,
    /// The root does not reach it.
    pub is_draft: bool,
    /// It is disabled, or one of its ancestors is.
    pub is_off: bool,
    /// It is the root of a subtree.
    pub is_subtree: bool,
    /// It is in a subtree that hangs from one of its uses.
    pub is_in_place: bool,
    /// The card that it hangs from, as a child, a helper or a subtree's root.
    pub anchor: Option<usize>,
}

impl Card {
    fn far_name_size(&self) -> f32 {
        let lines =
            if self.host.is_some() { [&*self.caption.name, ""] } else { self.caption.name_in_halves() };
        (self.rect.width() - BESIDE_FAR_NAME)
            / lines.into_iter().map(|line| text::width(line, 1.0)).fold(0.1, f32::max)
    }

    /// Its area without the rows that are on it.
    pub fn head(&self) -> Rect {
        self.rect.with_max_y(self.rect.bottom().min(self.rect.top() + self.caption.height()))
    }
}

pub struct Wire {
    /// The card with the pin, which for an option's helpers is not the node that holds the link.
    pub from: usize,
    pub port: Port,
    pub to: usize,
    pub link: (Id, Link),
    pub bounds: Rect,
    /// The way around the cards between. A helper's wire without one is drawn above them.
    pub route: Option<Path>,
    /// It leads to a child, or to a subtree that hangs from its use.
    pub is_branch: bool,
}

impl Wire {
    /// Any other wire never passes behind a card.
    pub fn is_above_cards(&self) -> bool {
        !self.is_branch && self.route.is_none()
    }
}

pub struct Frame {
    pub title: String,
    pub cards: Vec<usize>,
    pub rect: Rect,
}

/// In the graph's own coordinates. Cards are in the order of an outline.
#[derive(Default)]
pub struct Scene {
    pub cards: Vec<Card>,
    pub wires: Vec<Wire>,
    pub frames: Vec<Frame>,
    /// It lays itself out, but for a few cards that were moved.
    pub is_automatic: bool,
    pub has_machines: bool,
    pub direction: Direction,
    pub subtree_roots: Vec<Id>,
    pub bounds: Option<Rect>,
    /// A coarse picture of the cards, for the minimap.
    pub sketch: Vec<Rect>,
    /// The largest size at which each card has room for its whole name, if it shows nothing else.
    pub far_name_size: f32,
    by_id: HashMap<Id, usize>,
}

impl Scene {
    pub fn of(document: &Document, view: &View) -> Self {
        let mut forest = Forest::of(document, view);
        let rects = layout::place(&forest, document, view);
        let running = document.reach(document.roots().map(|id| &**id), |_| true);
        let mut scene = Self {
            direction: document.direction,
            is_automatic: view.shifts.is_some() || layout::is_automatic(document),
            has_machines: document.nodes.values().any(|node| node.kind == arbitree_graph::Kind::StateMachine),
            ..Self::default()
        };
        let roots = HashSet::<&Id>::from_iter(document.subtree_roots());
        let mut cards: Vec<Option<usize>> = vec![None; document.nodes.len()];
        for &index in &forest.order {
            let Some((id, node)) = document.nodes.get_index(index) else { continue };
            let parent =
                forest.parents[index].and_then(|(parent, position)| Some((cards[parent]?, position)));
            let anchor = forest.anchors[index].and_then(|anchor| cards[anchor]);
            let host = anchor
                .zip(forest.rows[index].map(|(user, link)| (document.nodes.keys()[user].clone(), link)));
            let is_off = anchor.is_some_and(|anchor| scene.cards[anchor].is_off)
                && (parent.is_some() || host.is_some() || forest.is_in_place[index]);
            let depth = anchor.map_or(0, |anchor| scene.cards[anchor].depth + 1);
            cards[index] = Some(scene.cards.len());
            scene.by_id.insert(id.clone(), scene.cards.len());
            scene.cards.push(Card {
                id: id.clone(),
                node: node.clone(),
                rect: rects[index],
                caption: std::mem::take(&mut forest.captions[index]),
                host,
                entry: Approach::Ahead,
                lists_children: false,
                parent,
                depth,
                hides: forest.hidden[index],
                is_draft: !running.contains(id),
                is_in_place: forest.is_in_place[index],
                anchor,
                is_off: is_off || node.disabled,
                is_subtree: roots.contains(id),
            });
        }
        scene.find_lists();
        scene.wires =
            scene.cards.iter().enumerate().flat_map(|(index, card)| scene.wires_of(index, card)).collect();
        scene.frames = document.frames.iter().filter_map(|(title, ids)| scene.frame(title, ids)).collect();
        scene.route_wires(document.layout.is_empty());
        scene.subtree_roots = document.subtree_roots().cloned().collect();
        scene.bounds = scene
            .cards
            .iter()
            .map(|card| card.rect)
            .chain(scene.frames.iter().map(|frame| frame.rect))
            .reduce(Rect::union);
        scene.sketch = sketch(&scene);
        scene.far_name_size = scene.cards.iter().map(Card::far_name_size).fold(18.0, f32::min);
        scene
    }

    /// Tells from the positions which children are listed or stacked, so that this holds for saved ones too.
    fn find_lists(&mut self) {
        let mut children = vec![Vec::new(); self.cards.len()];
        for (index, card) in self.cards.iter().enumerate() {
            card.parent.iter().for_each(|&(parent, _)| children[parent].push(index));
        }
        for (parent, children) in children.iter().enumerate().filter(|(_, children)| !children.is_empty()) {
            let above = self.cards[parent].rect;
            let rects = Vec::from_iter(children.iter().map(|&child| (child, self.cards[child].rect)));
            let indents = INDENT - 8.0..=INDENT + FRAME_MARGIN + 8.0;
            if rects.iter().all(|(_, rect)| {
                rect.top() >= above.bottom() && indents.contains(&(rect.left() - above.left()))
            }) {
                self.cards[parent].lists_children = true;
                children.iter().for_each(|&child| self.cards[child].entry = Approach::Listed);
            } else if self.direction == Direction::Down {
                let stacks = rects.chunk_by(|(_, upper), (_, lower)| {
                    (upper.left() - lower.left()).abs() < 8.0 && lower.top() > upper.top()
                });
                for stack in stacks.filter(|stack| stack.len() > 1) {
                    stack.iter().for_each(|&(child, rect)| {
                        self.cards[child].entry = Approach::Stacked(rect.top() - stack[0].1.top())
                    });
                }
            }
        }
    }

    fn route_wires(&mut self, is_tidy: bool) {
        let title = |frame: &Frame| {
            Rect::from_min_size(
                frame.rect.min,
                vec2(text::width(&frame.title, NAME_SIZE) + 14.0, FRAME_TITLE_HEIGHT),
            )
        };
        let cards = self.cards.iter().filter(|card| card.host.is_none()).map(|card| card.rect);
        let cards = Vec::from_iter(cards.chain(self.frames.iter().map(title)));
        let mut router = Router::new(&cards);
        // The wire to a subtree's root shows only on a selection, so it gets the work that is left.
        let mut order = Vec::from_iter(0..self.wires.len());
        order.sort_by_key(|&index| self.wires[index].port == Port::SubtreeRoot);
        for index in order {
            let Wire { from, port, to, is_branch, .. } = self.wires[index];
            let [from, to] = [from, to].map(|end| self.footprint(&self.cards[end]));
            // A tidy layout leaves room for its branches. Their wires end at the child's number.
            let target = match port {
                _ if is_branch && is_tidy => continue,
                _ if is_branch
                    && !router.is_blocked(&self.path(&self.wires[index]), [from.rect, to.rect]) =>
                {
                    continue;
                }
                _ if is_branch => Rect::from_center_size(
                    to.inlet(),
                    if to.inlet().x == to.rect.left() { vec2(0.0, 26.0) } else { vec2(26.0, 0.0) },
                ),
                _ => to.rect,
            };
            let heading = if from.lists_children && port == Port::Children {
                Vec2::Y
            } else {
                geometry::heading(port, self.direction)
            };
            if let Some(route) = router.route(from.pin(port), heading, target) {
                (self.wires[index].bounds, self.wires[index].route) = (route.bounds(), Some(route));
            }
        }
    }

    fn frame(&self, title: &str, ids: &[Id]) -> Option<Frame> {
        let cards = Vec::from_iter(
            ids.iter().filter_map(|id| self.find(id)).filter(|&card| self.cards[card].host.is_none()),
        );
        let bounds = cards.iter().map(|&card| self.cards[card].rect).reduce(Rect::union)?;
        Some(Frame { title: title.into(), cards, rect: geometry::around_frame(bounds) })
    }

    pub fn footprint(&self, card: &Card) -> Footprint {
        Footprint {
            rect: card.rect,
            entry: card.entry,
            lists_children: card.lists_children,
            direction: self.direction,
        }
    }

    /// The card itself or, for a row, the card that it is on.
    pub fn whole<'a>(&'a self, card: &'a Card) -> &'a Card {
        card.host.as_ref().map_or(card, |(host, _)| &self.cards[*host])
    }

    /// The rank that a child of `parent` would have at `point`, going by the places of the others.
    pub fn rank_at(&self, parent: &str, point: Pos2) -> usize {
        let is_before = |card: &Card| match (self.direction, card.entry) {
            (Direction::Down, Approach::Ahead) => card.rect.center().x <= point.x,
            (Direction::Down, Approach::Stacked(_)) if !card.rect.x_range().contains(point.x) => {
                card.rect.center().x <= point.x
            }
            _ => card.rect.center().y <= point.y,
        };
        let children = self.card(parent).into_iter().flat_map(|card| &card.node.children);
        children.filter(|child| self.card(&child.node).is_none_or(is_before)).count()
    }

    fn wires_of<'a>(&'a self, index: usize, card: &'a Card) -> impl Iterator<Item = Wire> + 'a {
        card.node.links().filter_map(move |(link, target)| {
            let option = |position: usize| self.find(&card.node.children[position].node);
            let (from, port) = match link {
                Link::Child(_) => (index, Port::Children),
                Link::Verifier(_) => (index, Port::Verifier),
                Link::Estimator | Link::Filter => (index, Port::Estimator),
                Link::SubtreeRoot | Link::Replacement(_) => (index, Port::SubtreeRoot),
                Link::When(position) => (option(position)?, Port::When),
                Link::StartWhen(position) => (option(position)?, Port::StartWhen),
                Link::TransitionWhen(at) => (at.state.map_or(Some(index), option)?, Port::When),
                Link::ReleaseWhen => (card.host.as_ref().map_or(index, |host| host.0), Port::When),
                Link::Target => return None,
                Link::OptionEstimator(position) => (option(position)?, Port::OptionEstimator),
            };
            let to = self.find(target).filter(|&to| self.cards[to].host.is_none())?;
            let bounds = self.cards[from].rect.union(self.cards[to].rect).expand(90.0);
            let is_branch =
                port == Port::Children || (link == Link::SubtreeRoot && self.cards[to].anchor == Some(index));
            Some(Wire { from, port, to, link: (card.id.clone(), link), bounds, route: None, is_branch })
        })
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.bounds
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    pub fn card(&self, id: &str) -> Option<&Card> {
        self.find(id).map(|index| &self.cards[index])
    }

    /// Whether the card is a use of a subtree whose tree hangs from it.
    pub fn is_expanded(&self, card: &Card) -> bool {
        let top = card.node.local_subtree_root().and_then(|top| self.card(top));
        top.and_then(|top| top.anchor).is_some_and(|anchor| self.cards[anchor].id == card.id)
    }

    /// The card's settings as an option, and its arbitrator.
    pub fn option(&self, card: &Card) -> Option<(&arbitree_graph::Child, &Card)> {
        let (parent, index) = card.parent?;
        let parent = &self.cards[parent];
        parent.node.kind.is_arbitrator().then(|| (&parent.node.children[index], parent))
    }

    /// The pins from which wires can start on a card.
    pub fn ports(&self, card: &Card) -> impl Iterator<Item = Port> + use<> {
        let (kind, arbitrator) = (card.node.kind, self.option(card).map(|(_, parent)| parent.node.kind));
        let ports = [
            (Port::Children, kind.takes_children()),
            (Port::SubtreeRoot, kind == arbitree_graph::Kind::Subtree),
            (Port::Verifier, kind.takes_verifier()),
            (Port::Estimator, kind.takes_estimator()),
            (Port::When, arbitrator.is_some()),
            (Port::StartWhen, arbitrator.is_some()),
            (Port::OptionEstimator, arbitrator == Some(arbitree_graph::Kind::Cost)),
        ];
        ports.into_iter().filter_map(|(port, has)| has.then_some(port))
    }

    /// The pin by which a card would hold a node of this type.
    pub fn socket_for(&self, card: &Card, kind: arbitree_graph::Kind) -> Option<Socket> {
        Some(Socket { node: card.id.clone(), port: self.ports(card).find(|port| port.accepts(kind))? })
    }

    pub fn card_at(&self, point: Pos2) -> Option<usize> {
        let reach = |card: &Card| if card.host.is_some() { 0.0 } else { geometry::PIN_REACH };
        self.cards
            .iter()
            .rposition(|card| card.rect.contains(point))
            .or_else(|| self.cards.iter().rposition(|card| card.rect.expand(reach(card)).contains(point)))
    }

    pub fn path(&self, wire: &Wire) -> Path {
        let direct = || {
            self.footprint(&self.cards[wire.from]).wire_to(wire.port, self.footprint(&self.cards[wire.to]))
        };
        wire.route.clone().unwrap_or_else(direct)
    }

    /// The wire nearest to a point, if one is within `reach`.
    pub fn wire_at(&self, point: Pos2, reach: f32, counts: impl Fn(&Wire) -> bool) -> Option<usize> {
        let near = self
            .wires
            .iter()
            .enumerate()
            .filter(|(_, wire)| wire.bounds.expand(reach).contains(point) && counts(wire));
        let distances = near.map(|(index, wire)| (index, self.path(wire).distance_to(point)));
        distances
            .filter(|(_, distance)| *distance <= reach)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, _)| index)
    }

    /// The positions that were found automatically, so that an edit can pin them.
    pub fn unsaved_positions(&self, document: &Document) -> Vec<(Id, Position)> {
        let unsaved = self.cards.iter().filter(|card| {
            card.host.is_none() && !card.is_in_place && !document.layout.contains_key(&card.id)
        });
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
        .map(|card| <[f32; 2]>::from((card.rect.center() - bounds.min) / cell).map(|index| index as u32))
        .collect();
    taken
        .into_iter()
        .map(|[x, y]| Rect::from_min_size(bounds.min + vec2(x as f32, y as f32) * cell, cell))
        .collect()
}
