//! A graph's state machines as a chart: states are boxes, nested where they nest, and transitions are arrows.

mod layers;
mod paint;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arbitree_graph::{Document, Id, Kind, Link, Node, Transition, TransitionAt};
use emath::{Pos2, Rect, Vec2, pos2, vec2};
use indexmap::IndexMap;

pub use paint::{Live, paint};

use crate::caption::{DETAIL_SIZE, HEAD_HEIGHT, NAME_LEFT, NAME_SIZE};
use crate::geometry::Path;
use crate::text::{clipped, width};
use layers::Edge;

const PADDING: f32 = 14.0;
const ROW_HEIGHT: f32 = 21.0;
const LABEL_HEIGHT: f32 = 19.0;
const LEAST_WIDTH: f32 = 128.0;
const MOST_TEXT_WIDTH: f32 = 280.0;
const MOST_ROWS: usize = 40;
/// A machine that is nested more deeply shows as a plain state.
const MOST_LEVELS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A machine that is no state: an outermost one, or a region.
    Machine,
    State {
        is_final: bool,
    },
    /// A node of a state's opened tree.
    Row,
}

pub struct Shape {
    pub id: Id,
    pub node: Arc<Node>,
    pub part: Part,
    pub name: String,
    pub rect: Rect,
    /// For a state: its machine, and its position there.
    pub machine: Option<(Id, usize)>,
    /// It has a tree that can be opened in place.
    pub opens: bool,
}

pub struct Arrow {
    pub machine: Id,
    /// With its place among all those of its machine. The arrow to the first state has none.
    pub transition: Option<(TransitionAt, usize)>,
    pub path: Path,
    pub label: String,
    pub label_rect: Rect,
}

/// Each shape comes before those inside it.
#[derive(Default)]
pub struct Chart {
    pub shapes: Vec<Shape>,
    pub arrows: Vec<Arrow>,
    pub size: Vec2,
    /// Some machine has more transitions than can be drawn.
    pub lacks_arrows: bool,
}

impl Chart {
    /// The states in `opened` show their trees.
    pub fn of(document: &Document, opened: &HashSet<Id>) -> Self {
        let machines = || document.nodes.iter().filter(|(_, node)| node.kind == Kind::StateMachine);
        let states = machines().flat_map(|(_, node)| &node.children).map(|child| &*child.node);
        let inner = document.reach(states, |link| matches!(link, Link::Child(_)));
        let mut builder = Builder { document, opened, drawn: HashSet::new() };
        let outer = machines().filter(|(id, _)| !inner.contains(*id));
        Self::side_by_side(outer.filter_map(|(id, _)| builder.shape(id, None, 0)), 2.0 * PADDING)
    }

    pub fn bounds(&self) -> Rect {
        Rect::from_min_size(Pos2::ZERO, self.size)
    }

    /// The innermost state or machine there.
    pub fn box_at(&self, point: Pos2) -> Option<&Shape> {
        self.shapes.iter().rfind(|shape| shape.part != Part::Row && shape.rect.contains(point))
    }

    pub(crate) fn add(&mut self, mut other: Self, corner: Pos2) {
        let by = corner.to_vec2();
        other.shapes.iter_mut().for_each(|shape| shape.rect = shape.rect.translate(by));
        other.arrows.iter_mut().for_each(|arrow| arrow.translate(by));
        self.shapes.append(&mut other.shapes);
        self.arrows.append(&mut other.arrows);
        self.size = self.size.max(by + other.size);
        self.lacks_arrows |= other.lacks_arrows;
    }

    fn side_by_side(charts: impl Iterator<Item = Self>, gap: f32) -> Self {
        let mut all = Self::default();
        for chart in charts {
            all.add(chart, pos2(if all.shapes.is_empty() { 0.0 } else { all.size.x + gap }, 0.0));
        }
        all
    }
}

impl Arrow {
    fn translate(&mut self, by: Vec2) {
        self.label_rect = self.label_rect.translate(by);
        self.path.0.iter_mut().for_each(|point| *point += by);
    }
}

struct Builder<'a> {
    document: &'a Document,
    opened: &'a HashSet<Id>,
    /// A document that is being edited may have cycles and second parents.
    drawn: HashSet<&'a Id>,
}

impl<'a> Builder<'a> {
    /// A box with all that is inside it.
    fn shape(&mut self, id: &'a Id, machine: Option<(&Id, usize)>, level: usize) -> Option<Chart> {
        let node = self.document.nodes.get(id).filter(|_| self.drawn.insert(id))?;
        let is_machine = node.kind == Kind::StateMachine;
        let inside = match level {
            MOST_LEVELS.. => Chart::default(),
            _ if is_machine => self.states(id, node, level),
            _ => self.tree(id, node, level),
        };
        let name = clipped(node.title(id), NAME_SIZE, MOST_TEXT_WIDTH);
        let own_width = (NAME_LEFT + width(&name, NAME_SIZE) + 30.0).max(LEAST_WIDTH);
        let size = vec2(
            own_width.max(inside.size.x + 2.0 * PADDING),
            HEAD_HEIGHT + if inside.shapes.is_empty() { 0.0 } else { inside.size.y + PADDING },
        );
        let state = |(machine, position): (&Id, usize)| Part::State {
            is_final: self.document.nodes[machine].children[position].is_final,
        };
        let shape = Shape {
            id: id.clone(),
            node: node.clone(),
            part: machine.map_or(Part::Machine, state),
            name,
            rect: Rect::from_min_size(Pos2::ZERO, size),
            machine: machine.map(|(machine, position)| (machine.clone(), position)),
            opens: !is_machine && !node.children.is_empty(),
        };
        let mut chart = Chart { shapes: vec![shape], size, ..Chart::default() };
        if !inside.shapes.is_empty() {
            let left = (size.x - inside.size.x) / 2.0;
            chart.add(inside, pos2(left, HEAD_HEIGHT));
        }
        Some(chart)
    }

    /// Its nodes as an outline if it is open, and below that the machines among them.
    fn tree(&mut self, id: &Id, node: &'a Node, level: usize) -> Chart {
        let (mut chart, mut regions) = (Chart::default(), Vec::new());
        let below =
            |node: &'a Node, depth: usize| node.children.iter().rev().map(move |it| (&it.node, depth));
        let mut waiting = Vec::from_iter(below(node, 0));
        while let Some((inner, depth)) = waiting.pop() {
            let Some(node) = self.document.nodes.get(inner) else { continue };
            if node.kind == Kind::StateMachine {
                regions.extend(self.shape(inner, None, level + 1));
            } else if self.drawn.insert(inner) {
                waiting.extend(below(node, depth + 1));
                if self.opened.contains(id) && chart.shapes.len() < MOST_ROWS {
                    let corner = pos2(14.0 * depth as f32, chart.size.y);
                    chart.add(row(inner, node), corner);
                }
            }
        }
        let right = chart.size.x;
        chart.shapes.iter_mut().for_each(|row| row.rect.max.x = right);
        let corner = pos2(0.0, chart.size.y);
        chart.add(Chart::side_by_side(regions.into_iter(), PADDING), corner);
        chart
    }

    fn states(&mut self, id: &Id, machine: &'a Node, level: usize) -> Chart {
        let (mut states, mut holders) = (Vec::new(), HashMap::new());
        for (position, child) in machine.children.iter().enumerate() {
            if let Some(state) = self.shape(&child.node, Some((id, position)), level + 1) {
                holders.extend(state.shapes.iter().map(|shape| (shape.id.clone(), states.len())));
                states.push(state);
            }
        }
        let arrow = |transition, label| Arrow {
            machine: id.clone(),
            transition,
            path: Path::default(),
            label,
            label_rect: Rect::NOTHING,
        };
        // Transitions between the same two boxes share a line, with their labels one below the other.
        let mut lines = IndexMap::<_, Vec<Arrow>>::new();
        for (number, (at, transition)) in machine.all_transitions().enumerate() {
            let from = at.state.map(|state| holders.get(&machine.children[state].node).copied());
            if let Some(&to) = holders.get(&transition.to).filter(|_| from != Some(None)) {
                let label = self.label(machine, at, transition, states[to].shapes[0].id != transition.to);
                lines.entry((from.flatten(), to)).or_default().push(arrow(Some((at, number)), label));
            }
        }
        let start = (!states.is_empty()).then(|| ((None, 0), vec![arrow(None, String::new())]));
        let edge = |((from, to), arrows): (_, Vec<Arrow>)| {
            let widest = arrows.iter().map(|arrow| width(&arrow.label, DETAIL_SIZE)).fold(0.0, f32::max);
            (Edge { from, to, label: vec2(widest + 14.0, LABEL_HEIGHT * arrows.len() as f32) }, arrows)
        };
        let (edges, arrows): (Vec<_>, Vec<_>) = start.into_iter().chain(lines).map(edge).unzip();
        let layered = layers::lay_out(&Vec::from_iter(states.iter().map(|state| state.size)), &edges);
        let lacks_arrows = layered.edges.len() < edges.len();
        let mut chart = Chart { size: layered.size, lacks_arrows, ..Chart::default() };
        for (mut state, rect) in states.into_iter().zip(layered.boxes) {
            state.shapes[0].rect.max.x = rect.width();
            chart.add(state, rect.min);
        }
        for (arrows, (path, labels)) in arrows.into_iter().zip(layered.edges) {
            for (line, arrow) in arrows.into_iter().enumerate() {
                let top = labels.top() + LABEL_HEIGHT * line as f32;
                let label_rect = labels.with_min_y(top).with_max_y(top + LABEL_HEIGHT);
                chart.arrows.push(Arrow { path: path.clone(), label_rect, ..arrow });
            }
        }
        chart
    }

    /// Of several ways out of a state, the first that fires is taken, so they have numbers.
    fn label(&self, machine: &Node, at: TransitionAt, transition: &Transition, goes_inside: bool) -> String {
        let all = machine.transitions_at(at.state);
        let number = if all.len() > 1 { format!("{}. ", at.position + 1) } else { String::new() };
        let source = if at.state.is_none() { "any state: " } else { "" };
        let target = self.document.node(&transition.to).filter(|_| goes_inside);
        let target = target.map(|node| format!(", to {}", node.title(&transition.to))).unwrap_or_default();
        clipped(&format!("{number}{source}{}{target}", transition.label()), DETAIL_SIZE, MOST_TEXT_WIDTH)
    }
}

fn row(id: &Id, node: &Arc<Node>) -> Chart {
    let name = clipped(node.title(id), NAME_SIZE - 1.0, MOST_TEXT_WIDTH);
    let size = vec2(width(&name, NAME_SIZE - 1.0) + 50.0, ROW_HEIGHT);
    let rect = Rect::from_min_size(Pos2::ZERO, size - vec2(0.0, 2.0));
    let shape = Shape {
        id: id.clone(),
        node: node.clone(),
        part: Part::Row,
        name,
        rect,
        machine: None,
        opens: false,
    };
    Chart { shapes: vec![shape], size, ..Chart::default() }
}
