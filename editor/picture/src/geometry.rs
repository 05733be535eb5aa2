//! The gaps between cards, the places of their pins, and the shape of wires, in graph coordinates.

use arbitree_graph::edit::Port;
use arbitree_graph::{Direction, Position};
use emath::{Pos2, Rect, Vec2, pos2, vec2};

use crate::caption::HEAD_HEIGHT;

/// How far from its centre a pin can be grabbed.
pub const PIN_REACH: f32 = 10.0;
pub const BETWEEN_LEVELS: f32 = 40.0;
pub(crate) const BETWEEN_SIBLINGS: f32 = 10.0;
/// Of a listed child from its parent's left edge.
pub(crate) const INDENT: f32 = 32.0;
/// From the wire that listed or stacked children share to their left edge.
pub(crate) const TRUNK: f32 = 18.0;
pub(crate) const FRAME_MARGIN: f32 = 12.0;
pub const FRAME_TITLE_HEIGHT: f32 = 24.0;
const SEGMENTS: usize = 20;

pub fn position(point: Pos2) -> Position {
    [f64::from(point.x.round()), f64::from(point.y.round())]
}

pub(crate) fn point(position: Position) -> Pos2 {
    position.map(|value| value.clamp(-1e7, 1e7) as f32).into()
}

/// The frame around cards with these bounds.
pub fn around_frame(cards: Rect) -> Rect {
    let frame = cards.expand(FRAME_MARGIN);
    frame.with_min_y(cards.top() - FRAME_TITLE_HEIGHT - 6.0)
}

/// The direction in which the graph grows, and the one in which siblings follow each other.
pub fn axes(direction: Direction) -> (Vec2, Vec2) {
    match direction {
        Direction::Right => (Vec2::X, Vec2::Y),
        Direction::Down => (Vec2::Y, Vec2::X),
    }
}

pub fn is_structural(port: Port) -> bool {
    matches!(port, Port::Children | Port::SubtreeRoot)
}

/// The direction in which a wire leaves its pin, and arrives.
pub fn heading(port: Port, direction: Direction) -> Vec2 {
    let (along, across) = axes(direction);
    if is_structural(port) { along } else { across }
}

/// How the wire from its parent reaches a card.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Approach {
    /// In the direction of growth.
    #[default]
    Ahead,
    /// From the left, as the card is indented below its parent.
    Listed,
    /// From the left, as the card is in a stack of siblings that starts this much higher.
    Stacked(f32),
}

/// A card as wires see it.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub rect: Rect,
    pub entry: Approach,
    pub lists_children: bool,
    pub direction: Direction,
}

impl Footprint {
    pub fn moved(self, by: Vec2) -> Self {
        Self { rect: self.rect.translate(by), ..self }
    }

    pub fn pin(self, port: Port) -> Pos2 {
        let (rect, is_down) = (self.rect, self.direction == Direction::Down);
        let share = match port {
            Port::Children if self.lists_children => {
                return pos2(rect.left() + INDENT - TRUNK, rect.bottom());
            }
            Port::Children | Port::SubtreeRoot if is_down => return rect.center_bottom(),
            Port::Children | Port::SubtreeRoot => return pos2(rect.right(), rect.top() + HEAD_HEIGHT / 2.0),
            Port::Verifier => 0.0,
            Port::When => 1.0,
            Port::StartWhen => 2.0,
            Port::Estimator => 3.0,
            Port::OptionEstimator => 4.0,
        };
        if is_down {
            pos2(rect.right(), rect.top() + rect.height() * (0.14 + 0.18 * share))
        } else {
            pos2(rect.left() + rect.width() * (0.3 + 0.14 * share), rect.bottom())
        }
    }

    /// Where the wire from a parent arrives.
    pub fn inlet(self) -> Pos2 {
        match (self.direction, self.entry) {
            (Direction::Down, Approach::Ahead) => self.rect.center_top(),
            _ => pos2(self.rect.left(), self.rect.top() + self.rect.height().min(HEAD_HEIGHT) / 2.0),
        }
    }

    /// The wire from one of its pins, without regard to other cards.
    pub fn wire_to(self, port: Port, to: Self) -> Path {
        let (start, end, heading) = (self.pin(port), to.inlet(), heading(port, self.direction));
        match to.entry {
            _ if !is_structural(port) => Path::curve(start, to.rect.clamp(start), heading),
            Approach::Listed if port == Port::Children => Path::rounded(&[start, pos2(start.x, end.y), end]),
            Approach::Stacked(rise) if port == Port::Children => {
                let top = pos2(end.x - TRUNK, to.rect.top() - rise);
                Path(
                    [Path::curve(start, top, heading).0, Path::rounded(&[top, pos2(top.x, end.y), end]).0]
                        .concat(),
                )
            }
            _ => Path::curve(start, end, heading),
        }
    }
}

/// A line through points.
#[derive(Clone, Debug, Default)]
pub struct Path(pub Vec<Pos2>);

impl Path {
    /// A cubic Bézier curve that starts and ends with the same heading.
    pub fn curve(start: Pos2, end: Pos2, heading: Vec2) -> Self {
        let ahead = (end - start).dot(heading);
        let pull = heading
            * if ahead > 0.0 { (ahead * 0.7).clamp(10.0, 160.0) } else { (30.0 - ahead * 0.3).min(90.0) };
        let [a, b, c, d] = [start, start + pull * 0.6, end - pull * 1.2, end];
        let at = |step: usize| {
            let t = step as f32 / SEGMENTS as f32;
            let middle = b.lerp(c, t);
            a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t)
        };
        Self((0..=SEGMENTS).map(at).collect())
    }

    /// An S-curve that starts and ends upright.
    pub(crate) fn bend(start: Pos2, end: Pos2) -> Self {
        let at = |step: usize| {
            let t = step as f32 / SEGMENTS as f32;
            let (across, down) = (t * t * (3.0 - 2.0 * t), t * (1.5 - 1.5 * t + t * t));
            start + (end - start) * vec2(across, down)
        };
        Self((0..=SEGMENTS).map(at).collect())
    }

    /// Straight lines with rounded corners.
    pub(crate) fn rounded(corners: &[Pos2]) -> Self {
        let mut points = Vec::from_iter(corners.first().copied());
        for turn in corners.windows(3) {
            let [before, after] = [turn[0], turn[2]]
                .map(|far| turn[1] + (far - turn[1]).clamp(vec2(-10.0, -10.0), vec2(10.0, 10.0)) / 2.0);
            points.extend(
                [0.0, 0.33, 0.67, 1.0].map(|t| before.lerp(turn[1], t).lerp(turn[1].lerp(after, t), t)),
            );
        }
        points.extend(corners.last());
        Self(points)
    }

    pub fn bounds(&self) -> Rect {
        Rect::from_points(&self.0)
    }

    fn segments(&self) -> impl Iterator<Item = (Pos2, Pos2)> {
        self.0.windows(2).map(|ends| (ends[0], ends[1]))
    }

    pub fn distance_to(&self, point: Pos2) -> f32 {
        let to_segment = |(a, b): (Pos2, Pos2)| {
            point
                .distance(a.lerp(b, ((point - a).dot(b - a) / (b - a).length_sq().max(1e-6)).clamp(0.0, 1.0)))
        };
        self.segments().map(to_segment).fold(f32::INFINITY, f32::min)
    }

    pub fn crosses(&self, from: Pos2, to: Pos2) -> bool {
        let side = |a: Pos2, b: Pos2, point: Pos2| (b - a).rot90().dot(point - a) > 0.0;
        self.segments()
            .any(|(a, b)| side(a, b, from) != side(a, b, to) && side(from, to, a) != side(from, to, b))
    }
}
