//! The canvas in its light theme, as SVG.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;

use arbitree_agent::{Compiled, NodeIndex, NodeReport, path_of_control};
use arbitree_graph::Document;
use arbitree_graph::display::{number, printable};
use arbitree_graph::edit::Port;
use ecolor::Color32;
use emath::{Pos2, Rect};
use quick_xml::escape::escape;

use crate::card::{Look, Tone};
use crate::chart::{self, Chart, Live};
use crate::geometry::Path;
use crate::icons::Icon;
use crate::layout::{self, Shifts};
use crate::paint::{self, Painted, Stroke, Surface};
use crate::palette::LIGHT;
use crate::scene::{Card, Scene};
use crate::view::View;
use crate::{legend, text};

const MARGIN: f32 = 28.0;

/// The first line starts and ends with these in every version, which tells our pictures from others.
const OPENING: &str = "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=";
const FONT: &str = "font-family=\"Helvetica, Arial, sans-serif\">";

#[derive(Default)]
pub(crate) struct Svg {
    pub(crate) elements: String,
    icons: BTreeSet<Icon>,
}

fn short(value: f32) -> String {
    number(f64::from(value))
}

fn hex(color: Color32) -> String {
    if color.a() == 0 {
        "none".into()
    } else {
        format!("#{:02x}{:02x}{:02x}", color.r(), color.g(), color.b())
    }
}

fn stroke((width, color): Stroke) -> String {
    if width == 0.0 {
        String::new()
    } else {
        format!(" stroke=\"{}\" stroke-width=\"{}\"", hex(color), short(width))
    }
}

impl Surface for Svg {
    fn rect(&mut self, rect: Rect, radius: f32, fill: Color32, edge: Stroke) {
        let rect = rect.shrink(edge.0 / 2.0);
        let [x, y, width, height, radius] =
            [rect.left(), rect.top(), rect.width(), rect.height(), radius].map(short);
        let (fill, edge) = (hex(fill), stroke(edge));
        let _ = writeln!(
            self.elements,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}"{edge}/>"#
        );
    }

    fn line(&mut self, path: &Path, line: Stroke, is_dashed: bool) {
        let points =
            Vec::from_iter(path.0.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y))).join(" ");
        let (line, dashes) = (stroke(line), if is_dashed { " stroke-dasharray=\"5 4\"" } else { "" });
        let _ = writeln!(self.elements, r#"<polyline points="{points}" fill="none"{line}{dashes}/>"#);
    }

    /// Its length is given, so that it fits in a viewer that lacks the font too.
    fn text(&mut self, start: Pos2, words: &str, size: f32, color: Color32) {
        if words.is_empty() {
            return;
        }
        let [x, y, length, size] =
            [start.x, start.y + 0.36 * size, text::width(words, size), size].map(short);
        let (fill, words) = (hex(color), escape(printable(words)));
        let _ = writeln!(
            self.elements,
            r#"<text x="{x}" y="{y}" font-size="{size}" textLength="{length}" fill="{fill}">{words}</text>"#
        );
    }

    fn icon(&mut self, centre: Pos2, icon: Icon, size: f32, color: Color32) {
        self.icons.insert(icon);
        let [x, y] = [centre.x - size / 2.0, centre.y - size / 2.0].map(short);
        let (code, scale, fill) = (icon.code(), size / 960.0, hex(color));
        let _ = writeln!(
            self.elements,
            r##"<use href="#i{code:x}" transform="translate({x} {y}) scale({scale:.5})" fill="{fill}"/>"##
        );
    }
}

/// Of a subtree's several uses, the busiest counts.
pub(crate) fn looks<'a>(
    (compiled, reports): (&'a Compiled, &[NodeReport]),
) -> HashMap<&'a str, (NodeIndex, Look)> {
    let path = path_of_control(compiled, reports);
    let mut order = Vec::from_iter(
        (0..reports.len()).filter(|&node| compiled.scopes[compiled.instances[node].scope].file.is_none()),
    );
    order.sort_by_key(|&node| (path[node], reports[node].status.is_some() || reports[node].asked));
    let look = |node: usize| Look::of(compiled, reports, node as _, path[node]);
    order.into_iter().map(|node| (&*compiled.instances[node].id, (node as _, look(node)))).collect()
}

/// What a viewer shows for the card under the pointer: its texts in full.
fn title(card: &Card, look: &Look) -> String {
    let detail = look.detail.as_ref().map_or_else(|| card.node.summary(), |(text, _)| text.clone());
    let badges = look.badges.iter().flatten().map(|badge| format!("\n{}", badge.symbol.meaning()));
    let title = format!("{}: {detail}{}", card.node.title(&card.id), String::from_iter(badges));
    escape(printable(&title)).into_owned()
}

/// The look of each card.
pub(crate) fn looks_in(scene: &Scene, of_tick: &HashMap<&str, (NodeIndex, Look)>) -> Vec<Look> {
    let look_of = |card: &Card| {
        let look = of_tick.get(&*card.id).map(|found| found.1.clone()).unwrap_or_default();
        if card.is_off { Look { tone: Tone::Dim, ..look } } else { look }
    };
    scene.cards.iter().map(look_of).collect()
}

/// What a picture is made of, by its index in the scene.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Wire(usize),
    Card(usize),
}

impl Part {
    /// From the lowest to the topmost.
    pub(crate) fn all(scene: &Scene, looks: &[Look]) -> Vec<Self> {
        let is_shown = |index: &usize| scene.wires[*index].port != Port::SubtreeRoot;
        let mut wires = Vec::from_iter((0..scene.wires.len()).filter(is_shown));
        wires.sort_by_key(|&wire| looks[scene.wires[wire].to].tone == Tone::Control);
        let (above, below): (Vec<_>, Vec<_>) =
            wires.into_iter().partition(|&wire| scene.wires[wire].is_above_cards());
        let cards = (0..scene.cards.len()).map(Self::Card);
        below.into_iter().map(Self::Wire).chain(cards).chain(above.into_iter().map(Self::Wire)).collect()
    }

    /// The card whose look it has.
    pub(crate) fn card(self, scene: &Scene) -> usize {
        match self {
            Self::Wire(wire) => scene.wires[wire].to,
            Self::Card(card) => card,
        }
    }

    pub(crate) fn paint(self, svg: &mut Svg, document: &Document, scene: &Scene, look: &Look) {
        if let Self::Wire(wire) = self {
            let wire = &scene.wires[wire];
            return svg.line(&scene.path(wire), paint::wire_stroke(wire, look.tone, &LIGHT), !wire.is_branch);
        }
        let card = &scene.cards[self.card(scene)];
        let _ = writeln!(svg.elements, "<g><title>{}</title>", title(card, look));
        let tags = &paint::tags_of(document, scene, card, &LIGHT);
        let painted = Painted { scene, card, footprint: scene.footprint(card), look, tags, palette: &LIGHT };
        painted.paint(svg);
        painted.rank(svg);
        svg.elements.push_str("</g>\n");
    }
}

/// With a program and its reports, the picture shows that tick.
pub fn svg(document: &Document, tick: Option<(&Compiled, &[NodeReport])>) -> String {
    picture(document, &View::default(), tick)
}

/// Each parameter has a row, and each expression is whole.
pub fn detailed_svg(document: &Document) -> String {
    let shifts = layout::is_automatic(document).then(|| Shifts::in_document(document));
    picture(document, &View { is_detailed: true, shifts, ..View::default() }, None)
}

fn picture(document: &Document, view: &View, tick: Option<(&Compiled, &[NodeReport])>) -> String {
    let (scene, of_tick, mut svg) =
        (Scene::of(document, view), tick.map(looks).unwrap_or_default(), Svg::default());
    let looks = looks_in(&scene, &of_tick);
    scene.frames.iter().for_each(|frame| paint::frame(&mut svg, frame.rect, &frame.title, &LIGHT));
    for part in Part::all(&scene, &looks) {
        part.paint(&mut svg, document, &scene, &looks[part.card(&scene)]);
    }
    let mut graph = scene.bounds.unwrap_or(Rect::ZERO);
    let machines = Chart::of(document, &HashSet::new());
    if !machines.shapes.is_empty() {
        let mut beside = Chart::default();
        beside.add(machines, graph.right_top() + emath::vec2(2.0 * MARGIN, 0.0));
        let instance = |id: &str| of_tick.get(id).map(|found| found.0);
        let live = tick.map(|(compiled, reports)| Live { compiled, reports, instance: &instance });
        chart::paint(&mut svg, &beside, Rect::EVERYTHING, live, &LIGHT);
        graph = beside.shapes.iter().fold(graph, |all, shape| all | shape.rect);
    }
    finished(svg, &scene, &looks, graph)
}

/// Adds the legend below `graph`, and gives the whole text.
pub(crate) fn finished(mut svg: Svg, scene: &Scene, looks: &[Look], graph: Rect) -> String {
    let area = graph.union(legend::paint(&mut svg, scene, looks, graph, &LIGHT)).expand(MARGIN);
    let [x, y, width, height] =
        [area.left(), area.top(), area.width().ceil(), area.height().ceil()].map(short);
    let outline = |icon: &Icon| {
        format!("<path id=\"i{:x}\" d=\"{}\"/>\n", icon.code(), icon.outline().unwrap_or_default())
    };
    let (outlines, elements) = (String::from_iter(svg.icons.iter().map(outline)), svg.elements);
    format!(
        "{OPENING}\"{x} {y} {width} {height}\" width=\"{width}\" height=\"{height}\" {FONT}\n\
         <rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"#ffffff\"/>\n\
         <defs>\n{outlines}</defs>\n\
         <g font-family=\"Ubuntu, Helvetica, Arial, sans-serif\" font-weight=\"300\">\n{elements}</g>\n</svg>\n"
    )
}
