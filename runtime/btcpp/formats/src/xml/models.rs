//! Node models: the node types that a project may use, with their ports.

use std::sync::LazyLock;

use arbitree_graph::{Document, Kind};
use indexmap::IndexMap;

use super::dom::{self, Element};
use super::origin::{Origin, Part};
use super::rules::Head;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Action,
    Condition,
    Control,
    Decorator,
    SubTree,
}

impl Category {
    pub const ALL: [Self; 5] = [Self::Action, Self::Condition, Self::Control, Self::Decorator, Self::SubTree];

    pub fn tag(self) -> &'static str {
        ["Action", "Condition", "Control", "Decorator", "SubTree"][self as usize]
    }

    /// An element with one of these tags names its type in `ID`.
    pub(super) fn of_tag(tag: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|category| category.tag() == tag || (*category == Self::SubTree && tag == "SubTreePlus"))
    }

    pub fn has_children(self) -> bool {
        matches!(self, Self::Control | Self::Decorator)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    #[default]
    Input,
    Output,
    Both,
}

impl Direction {
    pub const ALL: [Self; 3] = [Self::Input, Self::Output, Self::Both];

    pub fn name(self) -> &'static str {
        ["input", "output", "inout"][self as usize]
    }

    pub(super) fn of_tag(tag: &str) -> Option<Self> {
        let name = tag.strip_suffix("_port")?;
        Self::ALL
            .into_iter()
            .find(|direction| direction.name() == name)
            .or((name == "bidirectional").then_some(Self::Both))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Port {
    pub name: String,
    pub direction: Direction,
    /// Its C++ type, or nothing.
    pub holds: String,
    pub default: Option<String>,
    pub description: String,
    /// What a new node gets.
    pub first: Option<String>,
}

impl Port {
    pub(super) fn plain_type(&self) -> &str {
        self.holds.trim().trim_start_matches("std::").trim_start_matches("BT::")
    }

    /// Whether a literal stays text, whatever it looks like.
    pub(super) fn is_text(&self) -> bool {
        ["string", "script", "key"].contains(&self.plain_type())
    }
}

#[derive(Clone, Debug)]
pub struct Model {
    pub id: String,
    pub category: Category,
    pub description: String,
    pub ports: Vec<Port>,
    /// The index of the file that declares it. `None` if it is built in.
    pub file: Option<usize>,
    pub is_nav2: bool,
    pub stand_in: Option<String>,
    pub(super) format: Option<String>,
    pub(super) children: (usize, usize),
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

impl Model {
    fn of(element: &Element, file: Option<usize>) -> Option<Self> {
        let own =
            |element: &Element, name: &str| element.get(name).filter(|_| file.is_none()).map(String::from);
        let port = |port: &Element| {
            Some(Port {
                direction: Direction::of_tag(&port.tag)?,
                name: port.get("name")?.into(),
                holds: port.get("type").unwrap_or_default().into(),
                default: port.get("default").map(String::from),
                description: one_line(port.get("description").unwrap_or(&port.text)),
                first: own(port, "first"),
            })
        };
        let category = Category::of_tag(&element.tag)?;
        let described = element.descendants().find_map(|part| match &*part.tag {
            "description" => Some(&*part.text),
            "Metadata" => part.get("description"),
            _ => None,
        });
        let range = own(element, "children").and_then(|range| {
            let (least, most) = range.split_once("..")?;
            Some((least.parse().ok()?, most.parse().unwrap_or(usize::MAX)))
        });
        Some(Self {
            id: element.get("ID")?.into(),
            category,
            description: one_line(element.get("description").or(described).unwrap_or_default()),
            ports: element.children.iter().filter_map(port).collect(),
            file,
            is_nav2: own(element, "nav2").is_some(),
            stand_in: own(element, "stand_in"),
            format: own(element, "format"),
            children: range.unwrap_or(match category {
                Category::Control => (1, usize::MAX),
                Category::Decorator => (1, 1),
                _ => (0, 0),
            }),
        })
    }

    pub(super) fn of_use(kind: Kind, head: &Head) -> Self {
        let category = match kind {
            Kind::Condition => Category::Condition,
            Kind::Control => Category::Control,
            _ => Category::Action,
        };
        Self {
            id: head.name().into(),
            category,
            description: String::new(),
            ports: head.ports().into_keys().map(|name| Port { name, ..Port::default() }).collect(),
            file: None,
            is_nav2: false,
            stand_in: None,
            format: None,
            children: (0, usize::MAX),
        }
    }

    pub fn port(&self, name: &str) -> Option<&Port> {
        self.ports.iter().find(|port| port.name == name)
    }

    fn is_in(&self, is_format_3: bool) -> bool {
        self.format.as_ref().is_none_or(|format| (format == "3") == is_format_3)
    }
}

pub(super) static BUILT_IN: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let file = dom::parse("", include_str!("builtin_models.xml"));
    file.iter().flat_map(Element::descendants).filter_map(|model| Model::of(model, None)).collect()
});

/// The `<TreeNodesModel>` that a part of a file is, if it is one.
pub(super) fn list_in(part: &Part) -> Option<Element> {
    let Part::Text(text) = part else { return None };
    let mut whole = dom::parse("", text).ok()?;
    let mut list = whole.children.pop().filter(|list| list.tag == "TreeNodesModel")?;
    list.markup.trail += &whole.markup.close;
    Some(list)
}

/// The models of a project's files. Of two with one `ID`, that of the earlier file counts.
#[derive(Clone, Default)]
pub struct Models {
    pub(super) own: IndexMap<String, Model>,
}

impl Models {
    pub fn of(document: &Document) -> Self {
        Self::of_origin(&Origin::of(document))
    }

    pub(super) fn of_origin(origin: &Origin) -> Self {
        let mut own = IndexMap::new();
        for (index, file) in origin.files.iter().enumerate() {
            for list in file.content.iter().filter_map(list_in) {
                for model in list.children.iter().filter_map(|model| Model::of(model, Some(index))) {
                    own.entry(model.id.clone()).or_insert(model);
                }
            }
        }
        Self { own }
    }

    /// The model of a node whose rule is built in. Format 4 may use the names of format 3, as some builds allow.
    pub(super) fn built_in(&self, id: &str, is_format_3: bool) -> Option<&'static Model> {
        let named = || BUILT_IN.iter().filter(|model| model.id == id);
        let model = named()
            .find(|model| model.is_in(is_format_3))
            .or(named().find(|_| !is_format_3 && !self.own.contains_key(id)))?;
        let is_another = model.is_nav2 && self.own.get(id).is_some_and(|own| !own.category.has_children());
        (!is_another).then_some(model)
    }

    /// A project's model of one of Nav2's nodes comes first, as it knows the ports of its version.
    pub fn get(&self, id: &str, is_format_3: bool) -> Option<&Model> {
        let built_in = self.built_in(id, is_format_3);
        built_in.filter(|model| !model.is_nav2).or(self.own.get(id)).or(built_in)
    }

    pub fn of_files(&self) -> impl Iterator<Item = &Model> {
        self.own.values()
    }

    /// The project's models, then those that are built in.
    pub fn all(&self, is_format_3: bool) -> impl Iterator<Item = &Model> {
        let counts = move |model: &&Model| {
            model.is_in(is_format_3)
                && self.get(&model.id, is_format_3).is_some_and(|found| std::ptr::eq(found, *model))
        };
        self.own.values().chain(BUILT_IN.iter()).filter(counts)
    }
}
