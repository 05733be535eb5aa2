//! The sizes of cards, the places of their pins, and the shape of wires, in graph coordinates.

use arbitree_graph::internal::edit::Port;
use arbitree_graph::{Direction, Kind, Position};
use eframe::egui::{Pos2, Rect, Vec2};

/// How far from its centre a pin can be grabbed.
pub(crate) const PIN_REACH: f32 = 10.0;
const SEGMENTS: usize = 24;

pub(crate) fn card_size(kind: Kind) -> Vec2 {
    arbitree_graph::internal::layout::card_size(kind).map(|side| side as f32).into()
}

pub(crate) fn position(point: Pos2) -> Position {
    [f64::from(point.x.round()), f64::from(point.y.round())]
}

/// The direction in which the graph grows, and the one in which siblings follow each other.
pub(crate) fn axes(direction: Direction) -> (Vec2, Vec2) {
    match direction {
        Direction::Right => (Vec2::X, Vec2::Y),
        Direction::Down => (Vec2::Y, Vec2::X),
    }
}

pub(crate) fn is_structural(port: Port) -> bool {
    matches!(port, Port::Children | Port::SubtreeRoot)
}

/// The direction in which a wire leaves its pin, and arrives.
pub(crate) fn heading(port: Port, direction: Direction) -> Vec2 {
    let (along, across) = axes(direction);
    if is_structural(port) { along } else { across }
}

pub(crate) fn pin(card: Rect, port: Port, direction: Direction) -> Pos2 {
    let shift = match port {
        Port::Children | Port::SubtreeRoot => 0.0,
        Port::Verifier => -0.28,
        Port::When => -0.08,
        Port::Estimator => 0.12,
        Port::OptionEstimator => 0.32,
    };
    card.center() + card.size() * (heading(port, direction) * 0.5 + axes(direction).0 * shift)
}

/// Where a wire from such a port arrives.
pub(crate) fn inlet(card: Rect, port: Port, direction: Direction) -> Pos2 {
    card.center() - card.size() * heading(port, direction) * 0.5
}

/// A cubic Bézier curve.
#[derive(Clone, Copy)]
pub(crate) struct Curve(pub(crate) [Pos2; 4]);

impl Curve {
    pub(crate) fn new(start: Pos2, end: Pos2, heading: Vec2) -> Self {
        let ahead = (end - start).dot(heading);
        let pull = heading
            * if ahead > 0.0 { (ahead * 0.5).clamp(10.0, 160.0) } else { (30.0 - ahead * 0.3).min(90.0) };
        Self([start, start + pull, end - pull, end])
    }

    pub(crate) fn between(from: Rect, port: Port, to: Rect, direction: Direction) -> Self {
        let (start, heading) = (pin(from, port, direction), heading(port, direction));
        let (end, along) = (inlet(to, port, direction), axes(direction).0);
        let aside = (start - end).dot(along);
        if is_structural(port) {
            return Self::new(start, end, heading);
        }
        if aside.abs() < to.size().dot(along) / 2.0 - 10.0 && (end - start).dot(heading) > 0.0 {
            return Self::new(start, end + along * aside, heading);
        }
        // A helper that stands elsewhere is reached at its nearer side, so the wire does not cross it.
        let side = along * aside.signum();
        let end = to.center() + to.size() * side * 0.5;
        Self([start, start + heading * 18.0 - side * 24.0, end + side * 44.0, end])
    }

    pub(crate) fn bounds(self) -> Rect {
        Rect::from_points(&self.0)
    }

    pub(crate) fn points(self) -> impl Iterator<Item = Pos2> {
        let [a, b, c, d] = self.0;
        (0..=SEGMENTS).map(move |step| {
            let t = step as f32 / SEGMENTS as f32;
            let middle = b.lerp(c, t);
            a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t)
        })
    }

    fn segments(self) -> impl Iterator<Item = (Pos2, Pos2)> {
        self.points().zip(self.points().skip(1))
    }

    pub(crate) fn distance_to(self, point: Pos2) -> f32 {
        let to_segment = |(a, b): (Pos2, Pos2)| {
            point
                .distance(a.lerp(b, ((point - a).dot(b - a) / (b - a).length_sq().max(1e-6)).clamp(0.0, 1.0)))
        };
        self.segments().map(to_segment).fold(f32::INFINITY, f32::min)
    }

    pub(crate) fn crosses(self, from: Pos2, to: Pos2) -> bool {
        let side = |a: Pos2, b: Pos2, point: Pos2| (b - a).rot90().dot(point - a) > 0.0;
        self.segments()
            .any(|(a, b)| side(a, b, from) != side(a, b, to) && side(from, to, a) != side(from, to, b))
    }
}
