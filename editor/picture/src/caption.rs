//! What a card says of its node whatever the tick, and the room that this takes.

use arbitree_graph::display::glance;
use arbitree_graph::settings::{FILE, ITEM_TO, ITEMS, ROOT};
use arbitree_graph::{Json, Kind, Logic, Node, board_key, to_value};

use crate::text::{clipped, width, wrapped};
use crate::view::{PortNote, View};

pub const NAME_SIZE: f32 = 14.0;
pub const DETAIL_SIZE: f32 = 11.5;
/// A card's name and its second line.
pub const HEAD_HEIGHT: f32 = 42.0;
pub const LINE_HEIGHT: f32 = 14.0;
/// A condition, verifier or estimator on its user's card.
pub const ROW_HEIGHT: f32 = 23.0;
pub const NAME_LEFT: f32 = 29.0;
pub const DETAIL_LEFT: f32 = 13.0;
pub const MARGIN: f32 = 8.0;
pub const BADGES_WIDTH: f32 = 52.0;
pub const FLAGS_WIDTH: f32 = 36.0;

const LEAST_WIDTH: f32 = 124.0;
/// An option's second line says why it lost, which takes room.
const LEAST_OPTION_WIDTH: f32 = 200.0;
const MOST_WIDTH: f32 = 480.0;
/// Parameters widen a leaf up to this. Other cards stay narrower, as their widths add up along a branch.
const MOST_WIDTH_FOR_DETAIL: [f32; 2] = [232.0, 164.0];
const MOST_NOTE_LINES: usize = 5;
const MOST_WIDTH_FOR_LINES: f32 = 380.0;
const MOST_PORTS: usize = 12;
const MOST_CODE_LINES: usize = 16;
const COLUMN_GAP: f32 = 8.0;

/// A parameter, or a line of code.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub direction: &'static str,
    pub name: String,
    pub value: String,
}

/// A node, and what else its card's words depend on.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub id: &'a str,
    pub node: &'a Node,
    pub view: &'a View,
    /// The parameters that tell it from other nodes of its name, or in XML of its type.
    pub telling: &'a [&'a str],
}

#[derive(Clone, Debug, Default)]
pub struct Caption {
    pub name: String,
    /// The second line, for as long as the tick has nothing to say there.
    pub detail: String,
    /// Parameters that have no room in the second line.
    pub third_line: Option<String>,
    pub lines: Vec<Line>,
    /// Where the names and the values of the lines start, from the lines' left edge.
    pub columns: [f32; 2],
    pub note: Vec<String>,
    pub width: f32,
}

impl Caption {
    /// `least_width` is what the rows on the card need.
    pub fn of(subject: Subject<'_>, is_option: bool, least_width: f32) -> Self {
        let (node, rows) = (subject.node, Self::of_lines(subject));
        let (name, entries) = (node.title(subject.id), entries(subject));
        let is_told_apart = !subject.telling.is_empty() && !subject.view.is_detailed;
        let kind =
            type_of(node).filter(|kind| !(repeats(name, kind) || (is_told_apart && node.xml.is_none())));
        let whole = Vec::from_iter(kind.iter().chain(&entries).map(String::as_str)).join(" · ");
        let has_children = node.kind.takes_children();
        let beside_name = NAME_LEFT + MARGIN + if is_option { FLAGS_WIDTH } else { 0.0 };
        let line_width = |line: &str| DETAIL_LEFT + width(line, DETAIL_SIZE) + BADGES_WIDTH + 1.0;
        let for_type = kind.as_deref().map_or(0.0, line_width);
        // A stub that is set up, and a script of the XML's, have nothing else to tell what they do.
        let says_it_all = is_told_apart
            || subject.view.is_detailed
            || node.stub_in_words().is_some()
            || node.params.keys().any(|key| key == "code" || key.starts_with('_'));
        let widths = [
            beside_name + width(name, NAME_SIZE) + 1.0,
            for_type,
            line_width(&whole).min(if says_it_all {
                MOST_WIDTH / if is_told_apart && kind.is_some() { 1.2 } else { 1.5 }
            } else {
                MOST_WIDTH_FOR_DETAIL[usize::from(has_children)]
            }),
            // A condition's second line says what has decided it.
            if node.kind == Kind::Condition && node.logic != Logic::Stub {
                LEAST_OPTION_WIDTH + BADGES_WIDTH
            } else if is_option || node.note.is_some() || node.kind.is_helper() {
                LEAST_OPTION_WIDTH
            } else {
                LEAST_WIDTH
            },
            least_width,
            rows.width,
            if is_option && subject.view.is_detailed { MOST_WIDTH / 1.5 } else { 0.0 },
        ];
        let card = widths.into_iter().fold(0.0, f32::max).min(MOST_WIDTH).ceil();
        let room = card - DETAIL_LEFT - MARGIN;
        let third_line = entries.filter(|_| has_children && line_width(&whole) > card);
        Self {
            name: clipped(name, NAME_SIZE, card - beside_name),
            detail: if third_line.is_some() { kind.unwrap_or_default() } else { whole },
            third_line: third_line.map(|line| clipped(&line, DETAIL_SIZE, room)),
            note: wrapped(node.note.as_deref().unwrap_or_default(), DETAIL_SIZE, room, MOST_NOTE_LINES),
            width: card,
            ..rows
        }
    }

    /// Just the lines of a detailed view, and the width that they need.
    fn of_lines(subject: Subject<'_>) -> Self {
        let Subject { node, view, .. } = subject;
        if !view.is_detailed {
            return Self::default();
        }
        let ports = Vec::from_iter(
            node.params.iter().take(MOST_PORTS).map(|(name, value)| (name, value, subject.note_of(name))),
        );
        let column = |widths: &mut dyn Iterator<Item = f32>| {
            widths.reduce(f32::max).map_or(0.0, |most| most.min(150.0) + COLUMN_GAP)
        };
        let directions =
            ports.iter().filter_map(|(.., note)| Some((*note)?.direction).filter(|it| !it.is_empty()));
        let first = column(&mut directions.map(|it| width(it, DETAIL_SIZE)));
        let columns =
            [first, first + column(&mut ports.iter().map(|(name, ..)| width(name, DETAIL_SIZE) + 1.0))];
        let (room, mut lines) = (MOST_WIDTH_FOR_LINES - DETAIL_LEFT - MARGIN, Vec::new());
        if let (Logic::Expr(body), None) = (&node.logic, &node.native) {
            let code = wrapped(body, DETAIL_SIZE, room, MOST_CODE_LINES);
            lines.extend(code.into_iter().map(|name| Line { name, ..Line::default() }));
        }
        let code_lines = lines.len();
        for (name, value, note) in ports {
            let most = if name == "code" || name.starts_with('_') { MOST_CODE_LINES } else { 2 };
            let mut head = Line {
                direction: note.map_or("", |it| it.direction),
                name: clipped(name, DETAIL_SIZE, columns[1] - columns[0] - COLUMN_GAP),
                value: String::new(),
            };
            let parts = wrapped(&subject.value(name, value, 1_000), DETAIL_SIZE, room - columns[1], most);
            lines.extend(parts.into_iter().map(|value| Line { value, ..std::mem::take(&mut head) }));
        }
        if node.params.len() > MOST_PORTS {
            lines.push(Line {
                value: format!("and {} more", node.params.len() - MOST_PORTS),
                ..Line::default()
            });
        }
        let end = |(index, line): (usize, &Line)| {
            if index < code_lines {
                columns[0] + width(&line.name, DETAIL_SIZE)
            } else {
                columns[1] + width(&line.value, DETAIL_SIZE)
            }
        };
        let width = lines
            .iter()
            .enumerate()
            .map(end)
            .reduce(f32::max)
            .map_or(0.0, |end| DETAIL_LEFT + end + MARGIN + 1.0);
        Self { lines, columns, width, ..Self::default() }
    }

    /// For a node that is a row on its user's card.
    pub fn of_row(subject: Subject<'_>) -> Self {
        let (node, rows) = (subject.node, Self::of_lines(subject));
        let name = clipped(node.title(subject.id), NAME_SIZE, MOST_WIDTH - 2.0 * BADGES_WIDTH);
        let width = NAME_LEFT
            + width(&name, NAME_SIZE)
            + if node.kind == Kind::Condition { 3.5 } else { 2.0 } * BADGES_WIDTH;
        Self {
            name,
            detail: entries(subject).unwrap_or_default(),
            width: width.max(rows.width + 12.0),
            ..rows
        }
    }

    fn lines_height(&self) -> f32 {
        if self.lines.is_empty() { 0.0 } else { 4.0 + LINE_HEIGHT * self.lines.len() as f32 }
    }

    pub fn row_height(&self) -> f32 {
        ROW_HEIGHT + self.lines_height()
    }

    /// The name in the two lines that are closest in length, or in one.
    pub fn name_in_halves(&self) -> [&str; 2] {
        let letters = || self.name.char_indices();
        let breaks = letters().zip(letters().skip(1)).filter(|((_, last), (_, next))| {
            "_ -".contains(*last) || (last.is_lowercase() && next.is_uppercase())
        });
        let at = breaks.map(|(_, (at, _))| at).min_by_key(|at| at.abs_diff(self.name.len() / 2));
        self.name.split_at(at.unwrap_or(self.name.len())).into()
    }

    /// Of the card without its rows.
    pub fn height(&self) -> f32 {
        let note = if self.note.is_empty() { 0.0 } else { 6.0 + LINE_HEIGHT * self.note.len() as f32 };
        self.note_top() + note
    }

    pub fn note_top(&self) -> f32 {
        self.head_height() + self.lines_height()
    }

    pub fn head_height(&self) -> f32 {
        HEAD_HEIGHT + if self.third_line.is_some() { LINE_HEIGHT } else { 0.0 }
    }
}

impl Subject<'_> {
    fn note_of(&self, port: &str) -> Option<&PortNote> {
        let owner =
            if let Logic::Script(path) = &self.node.logic { Some(path.clone()) } else { type_of(self.node) };
        self.view.ports.get(&owner?)?.get(port)
    }

    fn value(&self, port: &str, value: &Json, most: usize) -> String {
        match self.note_of(port).filter(|note| value.is_number() && !note.unit.is_empty()) {
            Some(note) => format!("{} {}", brief(value, most), note.unit),
            None => brief(value, most),
        }
    }
}

fn brief(value: &Json, most: usize) -> String {
    match (board_key(value), value) {
        (Some(key), _) => format!("{{{key}}}"),
        (_, Json::String(text)) if !text.trim().is_empty() => text.chars().take(most.max(60)).collect(),
        _ => glance(&to_value(value), most),
    }
}

/// Whether a name is no more than the type, with a number perhaps.
fn repeats(name: &str, kind: &str) -> bool {
    let letters =
        |text: &str| String::from_iter(text.chars().filter(|letter| letter.is_alphabetic())).to_lowercase();
    letters(name) == letters(kind)
}

fn is_open_as_xml(node: &Node) -> bool {
    node.xml.as_ref().is_some_and(|xml| xml.get("title").is_some())
}

/// The type as its author knows it: an XML element, a native, or the script that a control node follows.
fn type_of(node: &Node) -> Option<String> {
    let imported = node.xml.as_ref().and_then(|xml| xml.get("tag")?.as_str());
    let is_custom =
        |tag: &&str| !["", "Action", "Condition", "Control", "Decorator", "SubTree"].contains(tag);
    let model = || node.xml.as_ref()?.get("attributes")?.get("ID")?.as_str();
    let kind = match (&node.logic, imported.filter(is_custom).or_else(model)) {
        _ if node.disabled => "disabled",
        _ if node.kind == Kind::Subtree && is_open_as_xml(node) => model().unwrap_or("SubTree"),
        _ if node.kind == Kind::Subtree => node.get(FILE).or(node.get(ROOT)).unwrap_or("subtree"),
        (_, Some(tag)) if node.kind.has_logic() || is_open_as_xml(node) => tag,
        _ if node.native.is_some() && imported == Some("") => return None,
        _ if let Some(name) = &node.native => name,
        (Logic::Stub, _) if node.stub_in_words().is_some() => return None,
        (Logic::Script(path), _) if node.kind == Kind::Control => {
            path.rsplit('/').next().unwrap_or(path).trim_end_matches(".rhai")
        }
        (Logic::Expr(_), _) => return None,
        _ => return Some(node.kind.name().replace('_', " ")),
    };
    Some(kind.into())
}

/// An expression, what a stub does, and the first settings and parameters.
fn entries(subject: Subject<'_>) -> Option<String> {
    let (node, has_lines, brief) = (subject.node, subject.view.is_detailed, |value: &Json| brief(value, 24));
    let entry = |(key, value): (&String, &Json)| match board_key(value) {
        Some(board) if board == key => format!("{{{key}}}"),
        _ if value.as_str() == Some(key) || key == "code" => brief(value),
        _ if key == "seconds" => format!("{} s", brief(value)),
        _ => format!("{key} {}", subject.value(key, value, 24)),
    };
    let logic = match &node.logic {
        Logic::Expr(body) if node.native.is_some() => {
            body.trim().lines().next().map(|line| format!("stand-in: {line}"))
        }
        _ if node.native.is_some() => node.stub_in_words().map(|words| format!("stand-in: {words}")),
        Logic::Expr(body) if !has_lines => body.trim().lines().next().map(String::from),
        // All the leaves of an imported tree are stubs, so there only one that was set up says so.
        Logic::Stub if node.kind.has_logic() => {
            let words = node.stub_in_words().map(|words| format!("stub: {words}"));
            words.or_else(|| node.xml.is_none().then(|| "stub".into()))
        }
        _ => None,
    };
    let is_built_in = !node.kind.has_logic() && node.kind != Kind::Subtree;
    // Where XML is open, a built-in node shows its ports in place of its settings.
    let ports =
        node.xml.as_ref().filter(|_| is_open_as_xml(node)).and_then(|xml| xml.get("attributes")?.as_object());
    let is_port = |(key, _): &(&String, &Json)| {
        is_built_in && !key.starts_with('_') && !["name", "ID"].contains(&key.as_str())
    };
    let settings = ports.unwrap_or(&node.settings).iter().filter(is_port);
    let times = [("for_seconds", "for"), ("release_seconds", "released after")].into_iter();
    let times =
        times.filter_map(|(key, words)| Some(format!("{words} {} s", brief(node.settings.get(key)?))));
    if node.kind == Kind::BestOf {
        return Some(format!("{} → {}", brief(node.get(ITEMS)?), node.get(ITEM_TO)?));
    }
    let replaced = node.replacements().map(|(branch, by)| format!("{by} for {branch}"));
    let mut params = Vec::from_iter(node.params.iter().filter(|_| !has_lines));
    params.sort_by_key(|(name, _)| subject.telling.iter().position(|it| it == name).unwrap_or(usize::MAX));
    let entries =
        Vec::from_iter(times.chain(logic).chain(replaced).chain(settings.chain(params).take(4).map(entry)));
    (!entries.is_empty()).then(|| entries.join(", "))
}
