//! A graph as it is drawn and saved.

use crate::settings::{FILE, FILTER, FOR_SECONDS, RELEASE_SECONDS, RELEASE_WHEN, REPLACE, ROOT};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arbitree_agent::{Status, Text, Value};
use indexmap::IndexMap;

use crate::kinds::Kind;
use crate::team::Team;
use crate::transition::{Transition, TransitionAt};

/// A node's key in its document.
pub type Id = Text;
pub type Json = serde_json::Value;
pub type JsonMap = serde_json::Map<String, Json>;
/// The top left corner of a node's card.
pub type Position = [f64; 2];

/// A graph, finished or not. Nodes are shared between clones, so a clone is cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub schema: Option<String>,
    pub world: Option<WorldSettings>,
    /// The types of what it observes and commands, as the file has them.
    pub interface: Option<Json>,
    pub root: Option<Id>,
    /// The root for agents of each role that the world names. Others run `root`.
    pub roles: IndexMap<String, Id>,
    pub on_finish: OnFinish,
    pub blackboard: JsonMap,
    pub team: Team,
    pub nodes: IndexMap<Id, Arc<Node>>,
    /// What must hold in every run, by name and as the file has it.
    pub rules: JsonMap,
    /// What proofs may take for granted of each observation, by name and as the file has it.
    pub assumptions: JsonMap,
    pub direction: Direction,
    pub layout: IndexMap<Id, Position>,
    /// The nodes of each frame on the canvas, by its title.
    pub frames: IndexMap<String, Vec<Id>>,
    /// How the XML that it was imported from was written.
    pub xml: Option<Json>,
    /// It is made by [`Project::with_roles_joined`](crate::Project::with_roles_joined). No file says so.
    pub joins_roles: bool,
}

/// The file's `world`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldSettings {
    /// The `type` of a world that the host registered.
    pub name: Option<String>,
    pub script: Option<String>,
    /// A program that is the world, with its arguments.
    pub command: Option<Vec<String>>,
    /// The seconds that this program has for each answer.
    pub timeout: Option<serde_json::Number>,
    pub dt: Option<serde_json::Number>,
    pub params: JsonMap,
}

/// What happens once a tree at the root has succeeded or failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnFinish {
    #[default]
    Stop,
    Restart,
}

/// Which way the graph grows on the canvas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    #[default]
    Right,
    Down,
}

/// A node as it is drawn and saved.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub kind: Kind,
    pub name: Option<String>,
    pub note: Option<String>,
    pub disabled: bool,
    /// The name of the host's own leaf. Where that is missing, `logic` is its stand-in.
    pub native: Option<String>,
    pub logic: Logic,
    /// Its [settings](crate::settings) as they are written. Unknown ones are kept, and reported by the checks.
    pub settings: JsonMap,
    pub params: JsonMap,
    /// On the root of a subtree: the `params` that its uses give, each with its type as text.
    pub declared_params: JsonMap,
    pub verifiers: Vec<Id>,
    pub estimator: Option<Id>,
    pub children: Vec<Child>,
    /// On a state machine: those that apply in every state.
    pub transitions: Vec<Transition>,
    /// On a node without a parent: the settings that it had as an option, which it gets back under an
    /// arbitrator. Their `node` is empty.
    pub as_option: Option<Child>,
    /// How the element that it was imported from was written.
    pub xml: Option<Json>,
}

/// Where a leaf gets its functions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Logic {
    #[default]
    Stub,
    Script(String),
    Expr(String),
}

/// A child with its settings as an option or as a state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Child {
    pub node: Id,
    /// The file's `"interruptible": false`.
    pub uninterruptible: bool,
    pub last_resort: bool,
    pub weight: Option<Json>,
    pub when: Option<Id>,
    pub start_when: Option<Id>,
    pub estimator: Option<Id>,
    pub transitions: Vec<Transition>,
    /// The file's `final`: the state is meant to have no way out.
    pub is_final: bool,
}

/// One of the places in which a node names another. Numbers are positions in the list concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    Child(usize),
    Verifier(usize),
    Estimator,
    When(usize),
    StartWhen(usize),
    OptionEstimator(usize),
    SubtreeRoot,
    TransitionWhen(TransitionAt),
    ReleaseWhen,
    Filter,
    /// To the node that runs in the place of one of a subtree's branches.
    Replacement(usize),
    /// A transition's `to`. As it only names a node that is a child already, [`Node::links`] leaves it out.
    Target,
}

impl Link {
    /// Whether its far end is a tree of its own, of which it makes an instance.
    pub fn instantiates(self) -> bool {
        matches!(self, Self::SubtreeRoot | Self::Replacement(_))
    }

    /// Whether a node of this type may stand at the link's far end.
    pub fn accepts(self, kind: Kind) -> bool {
        match self {
            Self::Child(_) | Self::SubtreeRoot | Self::Replacement(_) | Self::Target => !kind.is_helper(),
            Self::Verifier(_) => kind == Kind::Verifier,
            Self::Estimator | Self::OptionEstimator(_) => kind == Kind::Estimator,
            Self::When(_)
            | Self::StartWhen(_)
            | Self::TransitionWhen(_)
            | Self::ReleaseWhen
            | Self::Filter => kind == Kind::Condition,
        }
    }

    /// What the far end is to the node: "a child".
    pub fn role(self) -> &'static str {
        match self {
            Self::Child(_) => "a child",
            Self::SubtreeRoot => "a subtree's root",
            Self::Verifier(_) => "a verifier",
            Self::Estimator | Self::OptionEstimator(_) => "an estimator",
            Self::When(_) | Self::TransitionWhen(_) => "a `when` condition",
            Self::ReleaseWhen => "a `release_when` condition",
            Self::Filter => "a filter",
            Self::Replacement(_) => "a replacement",
            Self::Target => "a transition's target",
            Self::StartWhen(_) => "a `start_when` condition",
        }
    }

    pub(crate) fn field(self) -> String {
        match self {
            Self::Child(index)
            | Self::When(index)
            | Self::StartWhen(index)
            | Self::OptionEstimator(index) => {
                format!("children/{index}")
            }
            Self::Verifier(_) => "verifier".into(),
            Self::Estimator => "estimator".into(),
            Self::SubtreeRoot => "root".into(),
            Self::TransitionWhen(at) => at.field(),
            Self::ReleaseWhen => "release_when".into(),
            Self::Filter => "filter".into(),
            Self::Replacement(_) => "replace".into(),
            Self::Target => "transitions".into(),
        }
    }
}

impl Child {
    pub fn new(node: impl Into<Id>) -> Self {
        Self { node: node.into(), ..Self::default() }
    }

    pub fn has_settings(&self) -> bool {
        self.uninterruptible || self.last_resort || self.weight.is_some() || self.helpers().next().is_some()
    }

    /// The settings alone, if there are any.
    pub(crate) fn settings(&self) -> Option<Self> {
        self.has_settings().then(|| Self {
            node: Id::default(),
            transitions: Vec::new(),
            is_final: false,
            ..self.clone()
        })
    }

    /// Its `when` and its `start_when`.
    pub fn conditions(&self) -> impl Iterator<Item = &Id> {
        self.when.iter().chain(&self.start_when)
    }

    /// Its conditions and its estimator.
    pub fn helpers(&self) -> impl Iterator<Item = &str> {
        self.conditions().chain(&self.estimator).map(|id| &**id)
    }
}

impl Node {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            name: None,
            note: None,
            disabled: false,
            native: None,
            logic: Logic::Stub,
            settings: JsonMap::new(),
            params: JsonMap::new(),
            declared_params: JsonMap::new(),
            verifiers: Vec::new(),
            estimator: None,
            children: Vec::new(),
            transitions: Vec::new(),
            as_option: None,
            xml: None,
        }
    }

    /// Whether it has no logic here, nor in a host.
    pub fn is_stub(&self) -> bool {
        self.logic == Logic::Stub && self.native.is_none()
    }

    /// Whether it is a condition whose answer depends on earlier ticks.
    pub fn is_timed_condition(&self) -> bool {
        self.kind == Kind::Condition
            && (self.has(FOR_SECONDS) || self.has(RELEASE_SECONDS) || self.has(RELEASE_WHEN))
    }

    /// Of a series of results, the last, which repeats.
    pub fn stub_result(&self) -> Status {
        self.stub().result(usize::MAX)
    }

    /// Whether both differ in no more than name and note.
    pub fn runs_like(&self, other: &Self) -> bool {
        let bare = |node: &Self| Self { name: None, note: None, as_option: None, ..node.clone() };
        bare(self) == bare(other)
    }

    /// Its key settings, or else its type.
    pub fn summary(&self) -> String {
        let brief = |value: &Json| {
            board_key(value).map_or_else(|| to_value(value).brief(24), |key| format!("{{{key}}}"))
        };
        let settings = self.settings.iter().filter(|_| !self.kind.has_logic() && self.kind != Kind::Subtree);
        let entries = settings.chain(&self.params).take(4);
        let entries: Vec<String> = entries.map(|(key, value)| format!("{key} {}", brief(value))).collect();
        match &self.logic {
            _ if self.disabled => "disabled".into(),
            _ if self.kind == Kind::Subtree => {
                let target = self.get(FILE).or(self.get(ROOT));
                match target {
                    Some(target) if !entries.is_empty() => format!("{} ({target})", entries.join(", ")),
                    _ => target.map_or("subtree".into(), |target| format!("subtree {target}")),
                }
            }
            _ if self.kind.has_logic() && self.is_stub() => {
                format!("stub {}: {}", self.kind.name(), self.stub_result().name())
            }
            _ if !entries.is_empty() && self.kind.has_logic() => entries.join(", "),
            _ if !entries.is_empty() => format!("{}: {}", self.kind.name(), entries.join(", ")),
            Logic::Expr(body) => body.lines().next().unwrap_or_default().into(),
            _ => self.kind.name().replace('_', " "),
        }
    }

    /// What the window calls it. In XML that is open as a document, that is the element's name or type.
    pub fn title<'a>(&'a self, id: &'a str) -> &'a str {
        self.name.as_deref().or_else(|| self.xml.as_ref()?.get("title")?.as_str()).unwrap_or(id)
    }

    /// The root of a subtree that is in the same file.
    pub fn local_subtree_root(&self) -> Option<&str> {
        self.get(ROOT).filter(|_| !self.has(FILE))
    }

    /// Each branch that a use of a subtree replaces, with the node of this file that runs in its place.
    pub fn replacements(&self) -> impl Iterator<Item = (&str, &str)> {
        self.get(REPLACE).into_iter().flatten().filter_map(|(branch, by)| Some((&**branch, by.as_str()?)))
    }

    /// The trees of the same file of which it makes instances.
    pub fn local_trees(&self) -> impl Iterator<Item = &str> {
        self.local_subtree_root().into_iter().chain(self.replacements().map(|(_, by)| by))
    }

    /// Every node of the same file that this one names.
    pub fn links(&self) -> impl Iterator<Item = (Link, &str)> {
        let children = self.children.iter().enumerate().flat_map(|(index, child)| {
            [
                Some((Link::Child(index), &*child.node)),
                child.when.as_deref().map(|id| (Link::When(index), id)),
                child.start_when.as_deref().map(|id| (Link::StartWhen(index), id)),
                child.estimator.as_deref().map(|id| (Link::OptionEstimator(index), id)),
            ]
        });
        children
            .flatten()
            .chain(self.verifiers.iter().enumerate().map(|(index, id)| (Link::Verifier(index), &**id)))
            .chain(self.estimator.as_deref().map(|id| (Link::Estimator, id)))
            .chain(self.local_subtree_root().map(|id| (Link::SubtreeRoot, id)))
            .chain(
                self.all_transitions()
                    .filter_map(|(at, it)| Some((Link::TransitionWhen(at), it.when.as_deref()?))),
            )
            .chain(self.get(RELEASE_WHEN).map(|id| (Link::ReleaseWhen, id)))
            .chain(self.get(FILTER).map(|id| (Link::Filter, id)))
            .chain(self.replacements().enumerate().map(|(index, (_, id))| (Link::Replacement(index), id)))
    }
}

impl Document {
    pub fn node(&self, id: &str) -> Option<&Node> {
        self.nodes.get(id).map(|node| &**node)
    }

    /// `root`, then the root of each role.
    pub fn roots(&self) -> impl Iterator<Item = &Id> {
        self.root.iter().chain(self.roles.values())
    }

    /// The nodes of which a use in this file makes instances.
    pub fn subtree_roots(&self) -> impl Iterator<Item = &Id> {
        let roots = HashSet::<&str>::from_iter(self.nodes.values().flat_map(|node| node.local_trees()));
        self.nodes.keys().filter(move |id| roots.contains(&***id))
    }

    /// The seconds from one tick to the next.
    pub fn dt(&self) -> f64 {
        self.world.as_ref().and_then(|world| world.dt.as_ref()?.as_f64()).unwrap_or(0.1)
    }

    /// Whether both run alike. Positions, names and notes do not count.
    pub fn runs_like(&self, other: &Self) -> bool {
        let alike = |(id, node): (&Id, &Arc<Node>)| {
            other.nodes.get(id).is_some_and(|twin| Arc::ptr_eq(node, twin) || node.runs_like(twin))
        };
        (&self.world, &self.root, &self.roles, self.on_finish, &self.blackboard, self.nodes.len())
            == (
                &other.world,
                &other.root,
                &other.roles,
                other.on_finish,
                &other.blackboard,
                other.nodes.len(),
            )
            && (&self.interface, &self.rules, &self.assumptions, &self.team)
                == (&other.interface, &other.rules, &other.assumptions, &other.team)
            && self.nodes.iter().all(alike)
    }

    /// The node that has `id` as a child, and the child's position.
    pub fn parent_of(&self, id: &str) -> Option<(&Id, usize)> {
        self.nodes.iter().find_map(|(parent, node)| {
            Some((parent, node.children.iter().position(|child| &*child.node == id)?))
        })
    }

    /// For each node that is a child, its parent and its position there.
    pub fn parents(&self) -> HashMap<&Id, (&Id, usize)> {
        let of_nodes = self.nodes.iter().map(|(parent, node)| {
            node.children.iter().enumerate().map(move |(position, child)| (&child.node, (parent, position)))
        });
        of_nodes.flatten().collect()
    }

    /// All nodes that can be reached from `starts` over the links that `follow` allows.
    pub fn reach<'a>(
        &self,
        starts: impl IntoIterator<Item = &'a str>,
        follow: impl Fn(Link) -> bool,
    ) -> HashSet<Id> {
        let mut reached = HashSet::new();
        let mut waiting: Vec<_> = starts.into_iter().filter_map(|id| self.nodes.get_key_value(id)).collect();
        while let Some((id, node)) = waiting.pop() {
            if reached.insert(id.clone()) {
                waiting.extend(
                    node.links()
                        .filter(|(link, _)| follow(*link))
                        .filter_map(|(_, id)| self.nodes.get_key_value(id)),
                );
            }
        }
        reached
    }
}

/// The key in `{ "$board": "key" }`.
pub fn board_key(value: &Json) -> Option<&str> {
    value.as_object().filter(|object| object.len() == 1)?.get("$board")?.as_str()
}

pub fn board_reference(key: &str) -> Json {
    serde_json::json!({ "$board": key })
}

pub fn to_value(json: &Json) -> Value {
    match json {
        Json::Null => Value::Unit,
        Json::Bool(value) => Value::Bool(*value),
        Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Value::Int),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::list(items.iter().map(to_value)),
        Json::Object(entries) => {
            Value::map(entries.iter().map(|(key, value)| (key.as_str(), to_value(value))))
        }
    }
}

/// NaN and the infinities, which JSON lacks, become `null`.
pub fn to_json(value: &Value) -> Json {
    serde_json::to_value(value).unwrap_or_default()
}
