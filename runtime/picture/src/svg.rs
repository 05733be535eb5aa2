//! The canvas in its light theme, as SVG.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use arbitree_agent::{Compiled, NodeReport, path_of_control};
use arbitree_graph::internal::Link;
use arbitree_graph::internal::display::printable;
use arbitree_graph::internal::kinds::Group;
use arbitree_graph::internal::layout::{Forest, card_size};
use arbitree_graph::{Direction, Document, Kind, Node, Position};
use quick_xml::escape::escape;

use crate::card::{self, Badge, Symbol, Tone};
use crate::{Wire, lines_of, wires};

const INK: &str = "#14181f";
const WEAK: &str = "#566070";
const WIRE: &str = "#8b95a5";
const CONTROL: &str = "#00805f";
const REJECTED: &str = "#cc1f44";
const FALLBACK: &str = "#a86400";
const MARGIN: f64 = 28.0;
/// The first line starts and ends with these in every version, which tells our pictures from others.
pub(super) const OPENING: &str = "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=";
pub(super) const FONT: &str = "font-family=\"Helvetica, Arial, sans-serif\">";

/// What a card says of a tick.
#[derive(Default)]
struct Look {
    tone: Tone,
    badges: [Option<Badge>; 3],
    detail: Option<(String, Tone)>,
}

impl Look {
    fn of(compiled: &Compiled, report: &NodeReport, on_path: bool) -> Self {
        Self {
            tone: card::tone(report, on_path),
            badges: card::badges(report, on_path),
            detail: card::detail(compiled, report),
        }
    }

    /// The colours of its edge and its fill, if it stands out.
    fn tint(&self) -> Option<[&'static str; 2]> {
        match self.tone {
            Tone::Control => Some([CONTROL, "#def0eb"]),
            Tone::Rejected => Some([REJECTED, "#f8e2e7"]),
            Tone::Fallback | Tone::Neutral | Tone::Dim => None,
        }
    }
}

fn color_of(tone: Tone) -> &'static str {
    match tone {
        Tone::Control => CONTROL,
        Tone::Rejected => REJECTED,
        Tone::Fallback => FALLBACK,
        Tone::Neutral => INK,
        Tone::Dim => WEAK,
    }
}

fn badge_glyph(symbol: Symbol) -> &'static str {
    match symbol {
        Symbol::Applicable | Symbol::Succeeded => "✓",
        Symbol::Inapplicable => "⊘",
        Symbol::Running => "▶",
        Symbol::Failed => "✕",
        Symbol::Halted => "■",
        Symbol::Passed => "◆",
        Symbol::Rejected | Symbol::Error => "✖",
        Symbol::Waived => "!",
        Symbol::Silent => "∅",
        Symbol::FallbackTaken => "↳",
    }
}

/// Of a subtree's several uses, the busiest counts.
fn looks<'a>((compiled, reports): (&'a Compiled, &[NodeReport])) -> HashMap<&'a str, Look> {
    let path = path_of_control(compiled, reports);
    let mut order = Vec::from_iter(
        (0..reports.len()).filter(|&node| compiled.scopes[compiled.instances[node].scope].file.is_none()),
    );
    order.sort_by_key(|&node| (path[node], reports[node].status.is_some() || reports[node].asked));
    order
        .into_iter()
        .map(|node| (&*compiled.instances[node].id, Look::of(compiled, &reports[node], path[node])))
        .collect()
}

fn glyph(kind: Kind) -> &'static str {
    match kind {
        Kind::Priority => "≡",
        Kind::Cost | Kind::Estimator => "∑",
        Kind::Random => "⚄",
        Kind::Verifier | Kind::Verify => "◆",
        Kind::Sequence | Kind::SequenceWithMemory | Kind::ReactiveSequence => "→",
        Kind::Fallback | Kind::ReactiveFallback => "?",
        Kind::Parallel | Kind::ParallelAll => "⇉",
        Kind::Retry | Kind::Repeat => "↻",
        Kind::Subtree => "⊞",
        Kind::Condition => "○",
        _ if kind.takes_children() => "◇",
        _ => "●",
    }
}

/// Letters differ in width, so this only keeps the usual ones inside the card.
fn clipped(text: &str, letters: usize) -> String {
    let end = if text.chars().count() > letters { "…" } else { "" };
    escape(format!("{text:.*}{end}", letters - end.chars().count())).into_owned()
}

fn card(out: &mut String, id: &str, node: &Node, [x, y]: Position, look: &Look, flags: &str) {
    let ([width, height], [name, summary]) = (card_size(node.kind), lines_of(id, node));
    let rounding = match node.kind.spec().group {
        _ if node.kind.is_helper() => 23,
        _ if node.kind.is_arbitrator() => 1,
        Group::Flow | Group::Decorator => 5,
        _ => 12,
    };
    let [edge, fill] = look.tint().unwrap_or(if look.tone == Tone::Dim || node.disabled {
        ["#ccd2db", "#f4f6f8"]
    } else {
        [WIRE, "#ffffff"]
    });
    let ink = if look.tone == Tone::Dim { WEAK } else { INK };
    let (detail, color) =
        look.detail.as_ref().map_or((summary, WEAK), |(text, tone)| (printable(text), color_of(*tone)));
    let (top, bottom, inset) = if node.kind.is_helper() { (20, 36, 6) } else { (21, 40, 0) };
    let _ = writeln!(
        out,
        "<g transform=\"translate({x} {y})\"><title>{}</title>",
        escape(format!("{name}: {detail}"))
    );
    let _ = writeln!(
        out,
        "<rect width=\"{width}\" height=\"{height}\" rx=\"{rounding}\" fill=\"{fill}\" stroke=\"{edge}\" stroke-width=\"{}\"/>",
        1 + usize::from(look.tint().is_some())
    );
    if node.kind.is_arbitrator() {
        let _ = writeln!(out, "<rect width=\"5\" height=\"{height}\" fill=\"{edge}\"/>");
    }
    let mut text = |x: f64, y: i32, size: f64, color: &str, anchor: &str, text: &str| {
        let _ = writeln!(
            out,
            "<text x=\"{x}\" y=\"{y}\" font-size=\"{size}\" fill=\"{color}\" text-anchor=\"{anchor}\">{text}</text>"
        );
    };
    text(f64::from(24 + inset), top, 14.0, ink, "middle", glyph(node.kind));
    text(
        f64::from(37 + inset),
        top,
        13.0,
        ink,
        "start",
        &clipped(&name, if look.badges == [None; 3] { 24 } else { 19 }),
    );
    text(
        f64::from(16 + inset),
        bottom,
        11.0,
        color,
        "start",
        &clipped(&detail, (width as usize - 36 - 2 * inset as usize) / 6),
    );
    if !flags.is_empty() {
        text(width - 10.0, -3, 9.0, WEAK, "end", flags);
    }
    for (badge, from_right) in look.badges.iter().zip([50.0, 33.0, 16.0]) {
        if let Some(Badge { symbol, tone }) = *badge {
            text(width - from_right, top, 13.0, color_of(tone), "middle", badge_glyph(symbol));
        }
    }
    out.push_str("</g>\n");
}

/// Returns where the wire ends.
fn wire(
    out: &mut String,
    boxes: [(Position, [f64; 2]); 2],
    is_child: bool,
    direction: Direction,
    tint: Option<&str>,
) -> Position {
    let axis = usize::from((direction == Direction::Right) != is_child);
    let [start, end] = [(boxes[0], 1.0), (boxes[1], 0.0)].map(|((corner, size), side)| {
        [0, 1].map(|at| corner[at] + size[at] * if at == axis { side } else { 0.5 })
    });
    let (mut one, mut other, pull) = (start, end, ((end[axis] - start[axis]).abs() / 2.0).clamp(10.0, 160.0));
    (one[axis], other[axis]) = (one[axis] + pull, other[axis] - pull);
    let [start, one, other, to] = [start, one, other, end].map(|[x, y]| format!("{x} {y}"));
    let (width, dashes) =
        if is_child { (if tint == Some(CONTROL) { 4.0 } else { 1.5 }, "none") } else { (1.2, "5 4") };
    let color = tint.filter(|_| is_child).unwrap_or(WIRE);
    let _ = writeln!(
        out,
        "<path d=\"M{start} C{one} {other} {to}\" fill=\"none\" stroke=\"{color}\" stroke-width=\"{width}\" stroke-dasharray=\"{dashes}\"/>"
    );
    end
}

/// With a program and its reports, the picture shows that tick.
pub fn svg(document: &Document, tick: Option<(&Compiled, &[NodeReport])>) -> String {
    let saved: Option<Vec<Position>> =
        document.nodes.keys().map(|id| document.layout.get(id).copied()).collect();
    let positions = saved.unwrap_or_else(|| Forest::of(document, &HashSet::new()).tidied(document.direction));
    let (looks, plain) = (tick.map(looks).unwrap_or_default(), Look::default());
    let look = |index: usize| looks.get(&*document.nodes.keys()[index]).unwrap_or(&plain);
    let placed = |index: usize| (positions[index], card_size(document.nodes[index].kind));
    let (mut lines, mut cards, mut ranks, mut flags) =
        (String::new(), String::new(), String::new(), HashMap::new());
    for Wire { from, to, link, label } in wires(document).filter(|wire| wire.link != Link::SubtreeRoot) {
        let tint = look(to).tint().map(|[edge, _]| edge);
        let [x, y] = wire(
            &mut lines,
            [placed(from), placed(to)],
            matches!(link, Link::Child(_)),
            document.direction,
            tint,
        );
        if let Link::Child(place) = link {
            flags.extend(label.split_once(", ").map(|(_, set)| (to, set.to_owned())));
            let (fill, ink) = tint.map_or(("#e2e6ec", INK), |fill| (fill, "#ffffff"));
            let _ = writeln!(
                ranks,
                "<circle cx=\"{x}\" cy=\"{y}\" r=\"9\" fill=\"{fill}\" stroke=\"{}\"/>",
                tint.unwrap_or(WIRE)
            );
            let _ = writeln!(
                ranks,
                "<text x=\"{x}\" y=\"{}\" font-size=\"11\" fill=\"{ink}\" text-anchor=\"middle\">{}</text>",
                y + 4.0,
                place + 1
            );
        }
    }
    for (index, (id, node)) in document.nodes.iter().enumerate() {
        card(
            &mut cards,
            id,
            node,
            positions[index],
            look(index),
            flags.get(&index).map_or("", String::as_str),
        );
    }
    let extent = |axis: usize| {
        let ends = || {
            (0..positions.len())
                .map(placed)
                .flat_map(|(corner, size)| [corner[axis], corner[axis] + size[axis]])
        };
        let low = ends().reduce(f64::min).unwrap_or(0.0) - MARGIN;
        (low, ends().reduce(f64::max).unwrap_or(0.0) + MARGIN - low)
    };
    let [(x, width), (y, height)] = [0, 1].map(extent);
    format!(
        "{OPENING}\"{x} {y} {width} {height}\" width=\"{width}\" height=\"{height}\" {FONT}\n\
        <rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"#ffffff\"/>\n{lines}{cards}{ranks}</svg>\n"
    )
}
