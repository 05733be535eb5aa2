//! How a graph is laid out and painted, on the canvas and as SVG, and the sources for Graphviz and Mermaid.

pub mod caption;
pub mod card;
pub mod chart;
mod film;
pub mod geometry;
pub mod icons;
pub mod layout;
mod legend;
pub mod paint;
pub mod palette;
mod routing;
pub mod scene;
mod svg;
pub mod text;
pub mod view;

use std::fmt::Write;

use arbitree_graph::display::printable;
use arbitree_graph::{Direction, Document, Link, Node};

pub use film::Film;
pub use svg::{detailed_svg, svg};

/// A wire from one node's index to another's.
struct Wire {
    from: usize,
    to: usize,
    link: Link,
    label: String,
}

/// An option's own helpers hang from the option, as on the canvas.
fn wires(document: &Document) -> impl Iterator<Item = Wire> {
    document.nodes.values().enumerate().flat_map(move |(index, node)| {
        node.links().filter_map(move |(link, target)| {
            let option = |position: usize| document.nodes.get_index_of(&node.children[position].node);
            let (from, label) = match link {
                Link::Child(position) => (index, rank(node, position)),
                Link::Verifier(_) => (index, "verifier".into()),
                Link::Estimator => (index, "estimator".into()),
                Link::SubtreeRoot => (index, "root".into()),
                Link::When(position) => (option(position)?, "when".into()),
                Link::StartWhen(position) => (option(position)?, "start when".into()),
                Link::TransitionWhen(at) => (at.state.map_or(Some(index), option)?, "when".into()),
                Link::ReleaseWhen => (index, "release when".into()),
                Link::Filter => (index, "filter".into()),
                Link::Replacement(position) => {
                    (index, format!("for {}", node.replacements().nth(position)?.0))
                }
                Link::Target => return None,
                Link::OptionEstimator(position) => (option(position)?, "estimator".into()),
            };
            Some(Wire { from, to: document.nodes.get_index_of(target)?, link, label })
        })
    })
}

/// A machine's own start at the machine.
fn transitions(document: &Document) -> impl Iterator<Item = Wire> {
    document.nodes.values().enumerate().flat_map(move |(index, node)| {
        node.all_transitions().filter_map(move |(at, transition)| {
            let from = at
                .state
                .map_or(Some(index), |state| document.nodes.get_index_of(&node.children[state].node))?;
            let (to, label) = (document.nodes.get_index_of(&transition.to)?, printable(&transition.label()));
            Some(Wire { from, to, link: Link::Target, label })
        })
    })
}

fn rank(parent: &Node, index: usize) -> String {
    let child = &parent.children[index];
    let flags = [(child.uninterruptible, ", not interruptible"), (child.last_resort, ", last resort")];
    flags.into_iter().filter(|flag| flag.0).fold((index + 1).to_string(), |label, flag| label + flag.1)
}

fn lines_of(id: &str, node: &Node) -> [String; 2] {
    [printable(node.name.as_deref().unwrap_or(id)), printable(&node.summary())]
}

/// For Graphviz.
pub fn dot(document: &Document) -> String {
    let escaped = |text: &String| {
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', " ")
    };
    let direction = if document.direction == Direction::Right { "LR" } else { "TB" };
    let mut text = format!(
        "digraph arbitree {{\n  rankdir={direction};\n  ordering=out;\n  node [shape=box, fontname=\"sans-serif\"];\n  edge [fontname=\"sans-serif\", fontsize=10];\n"
    );
    for (index, (id, node)) in document.nodes.iter().enumerate() {
        let style = if node.kind.is_helper() {
            ", style=\"rounded,dashed\""
        } else if node.kind.takes_children() {
            ""
        } else {
            ", style=rounded"
        };
        let _ = writeln!(
            text,
            "  n{index} [label=\"{}\"{style}];",
            lines_of(id, node).each_ref().map(escaped).join("\\n")
        );
    }
    for Wire { from, to, link, label } in wires(document) {
        let _ = writeln!(
            text,
            "  n{from} -> n{to} [label=\"{label}\"{}];",
            if matches!(link, Link::Child(_)) { "" } else { ", style=dashed" }
        );
    }
    for Wire { from, to, label, .. } in transitions(document) {
        let _ = writeln!(
            text,
            "  n{from} -> n{to} [label=\"{}\", style=bold, constraint=false];",
            escaped(&label)
        );
    }
    text + "}\n"
}

/// For Markdown on GitHub and elsewhere.
pub fn mermaid(document: &Document) -> String {
    let letter = |letter: char| match letter {
        _ if letter.is_alphanumeric() || " _-.,".contains(letter) => letter.to_string(),
        _ => format!("#{};", u32::from(letter)),
    };
    let mut text =
        format!("flowchart {}\n", if document.direction == Direction::Right { "LR" } else { "TB" });
    for (index, (id, node)) in document.nodes.iter().enumerate() {
        let [open, close] = if node.kind.is_helper() {
            ["([", "])"]
        } else if node.kind.takes_children() {
            ["[", "]"]
        } else {
            ["(", ")"]
        };
        let _ = writeln!(
            text,
            "  n{index}{open}\"{}\"{close}",
            lines_of(id, node).map(|line| String::from_iter(line.chars().map(letter))).join("<br>")
        );
    }
    for Wire { from, to, link, label } in wires(document) {
        let _ = writeln!(
            text,
            "  n{from} {}|\"{label}\"| n{to}",
            if matches!(link, Link::Child(_)) { "-->" } else { "-.->" }
        );
    }
    for Wire { from, to, label, .. } in transitions(document) {
        let _ = writeln!(text, "  n{from} ==>|\"{}\"| n{to}", String::from_iter(label.chars().map(letter)));
    }
    text
}
