//! The documented items of `arbitree::graph`.

use std::collections::{BTreeMap, HashSet};
use std::convert::identity;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree::agent::{Text, Value};
use arbitree::graph;
use arbitree::graph::{
    Child, Direction, Document, FORMAT_VERSION, Folder, Id, Json, JsonMap, Kind, Logic, MOST_LEVELS,
    MOST_NODES, Node, OnFinish, OpenError, Position, Problem, Project, Severity, WorldSettings,
};
use arbitree_core::Status;
use indexmap::IndexMap;
use serde::Serialize;

use crate::has_type;

fn child_type() {
    fn fields(value: Child) {
        let _: Id = value.node;
        let _: bool = value.interruptible;
        let _: bool = value.last_resort;
        let _: Option<Json> = value.weight;
        let _: Option<Id> = value.when;
        let _: Option<Id> = value.estimator;
    }
    fn new(node: impl Into<Id>) -> Child {
        Child::new(node)
    }
    implements!(Child: Send + Sync + Clone + Debug + Default + PartialEq);
}

fn direction_type() {
    fn variants(value: Direction) {
        match value {
            Direction::Right => {}
            Direction::Down => {}
        }
    }
    implements!(Direction: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq);
}

fn document_type() {
    fn fields(value: Document) {
        let _: Option<String> = value.schema;
        let _: Option<WorldSettings> = value.world;
        let _: Option<Id> = value.root;
        let _: IndexMap<String, Id> = value.roles;
        let _: OnFinish = value.on_finish;
        let _: JsonMap = value.blackboard;
        let _: IndexMap<Id, Arc<Node>> = value.nodes;
        let _: Direction = value.direction;
        let _: IndexMap<Id, Position> = value.layout;
        let _: Option<Json> = value.xml;
    }
    fn roots(this: &Document) -> impl Iterator<Item = &Id> {
        Document::roots(this)
    }
    implements!(Document: Send + Sync + Clone + Debug + Default + PartialEq);
    let _: for<'a> fn(&'a Document, &str) -> Option<&'a Node> = Document::node;
    let _: fn(&Document) -> f64 = Document::dt;
    let _: fn(&Document, &Document) -> bool = Document::runs_like;
    let _: fn(&Document, &str) -> HashSet<Id> = Document::branch;
    let _: fn(&Document, &HashSet<Id>) -> Document = Document::fragment;
    let _: fn(&Document, &_, &str) -> Option<String> = Document::refusal;
    let _: fn(&Document, _) -> Result<(Document, Vec<Id>), String> = Document::edited;
    let _: fn(&Document, &str) -> Id = Document::free_id;
    let _: fn(&Document) -> String = Document::to_text;
    let _: fn(&Document) -> Json = Document::to_json;
}

fn kind_type() {
    let _: [Kind; 35] = [
        Kind::Priority,
        Kind::Cost,
        Kind::Random,
        Kind::Behavior,
        Kind::Verifier,
        Kind::Estimator,
        Kind::Sequence,
        Kind::Fallback,
        Kind::ReactiveSequence,
        Kind::ReactiveFallback,
        Kind::SequenceWithMemory,
        Kind::Parallel,
        Kind::ParallelAll,
        Kind::IfThenElse,
        Kind::WhileDoElse,
        Kind::Switch,
        Kind::Control,
        Kind::Retry,
        Kind::Repeat,
        Kind::Inverter,
        Kind::ForceSuccess,
        Kind::ForceFailure,
        Kind::UntilFailure,
        Kind::Timeout,
        Kind::Delay,
        Kind::Cooldown,
        Kind::RunOnce,
        Kind::Verify,
        Kind::Subtree,
        Kind::Action,
        Kind::Condition,
        Kind::Wait,
        Kind::Set,
        Kind::Success,
        Kind::Failure,
    ];
    implements!(Kind: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + std::hash::Hash);
    let _: fn(Kind) -> &'static str = Kind::name;
    let _: fn(&str) -> Option<Kind> = Kind::from_name;
    let _: fn(Kind) -> String = Kind::with_article;
    let _: [fn(Kind) -> bool; 6] = [
        Kind::is_arbitrator,
        Kind::is_helper,
        Kind::has_logic,
        Kind::takes_children,
        Kind::takes_verifier,
        Kind::takes_params,
    ];
    let _: fn(Kind) -> Vec<&'static str> = Kind::keys;
    let _: fn(Kind) -> &'static _ = Kind::spec;
    let _: fn(Kind, &str) -> Option<&'static _> = Kind::setting;
}

fn logic_type() {
    fn variants(value: Logic) {
        match value {
            Logic::Stub => {}
            Logic::Script(value) => has_type::<String>(value),
            Logic::Expr(value) => has_type::<String>(value),
            Logic::Native(value) => has_type::<String>(value),
            _ => {}
        }
    }
    implements!(Logic: Send + Sync + Clone + Debug + Default + PartialEq + Eq);
}

fn node_type() {
    fn fields(value: Node) {
        let _: Kind = value.kind;
        let _: Option<String> = value.name;
        let _: Option<String> = value.note;
        let _: bool = value.disabled;
        let _: Logic = value.logic;
        let _: JsonMap = value.settings;
        let _: JsonMap = value.params;
        let _: Vec<Id> = value.verifiers;
        let _: Option<Id> = value.estimator;
        let _: Vec<Child> = value.children;
        let _: Option<Json> = value.xml;
    }
    implements!(Node: Send + Sync + Clone + Debug + PartialEq);
    let _: fn(Kind) -> Node = Node::new;
    let _: for<'a> fn(&'a Node, &str) -> Option<&'a str> = Node::text_setting;
    let _: fn(&Node, &str) -> bool = Node::flag;
    let _: fn(&Node) -> Status = Node::stub_result;
    let _: fn(Kind) -> Node = Node::with_defaults;
}

fn on_finish_type() {
    fn variants(value: OnFinish) {
        match value {
            OnFinish::Stop => {}
            OnFinish::Restart => {}
            _ => {}
        }
    }
    implements!(OnFinish: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq);
}

fn world_settings_type() {
    fn fields(value: WorldSettings) {
        let _: Option<String> = value.name;
        let _: Option<String> = value.script;
        let _: Option<serde_json::Number> = value.dt;
        let _: JsonMap = value.params;
    }
    implements!(WorldSettings: Send + Sync + Clone + Debug + Default + PartialEq);
}

fn folder_type() {
    fn fields(value: Folder) {
        let _: Option<PathBuf> = value.disk;
        let _: BTreeMap<String, Text> = value.memory;
    }
    fn on_disk(path: impl Into<PathBuf>) -> Folder {
        Folder::on_disk(path)
    }
    fn in_memory<P: Into<String>, T: Into<Text>>(files: impl IntoIterator<Item = (P, T)>) -> Folder {
        Folder::in_memory(files)
    }
    implements!(Folder: Send + Sync + Clone + Debug + Default + PartialEq);
    let _: fn(&Folder, &str) -> Result<Text, _> = Folder::read;
}

fn problem_type() {
    fn fields(value: Problem) {
        let _: Severity = value.severity;
        let _: String = value.file;
        let _: Option<usize> = value.line;
        let _: Option<Id> = value.node;
        let _: String = value.message;
        let _: String = value.fix;
    }
    fn error(file: &str, message: impl Into<String>, fix: impl Into<String>) -> Problem {
        Problem::error(file, message, fix)
    }
    fn warning(file: &str, message: impl Into<String>, fix: impl Into<String>) -> Problem {
        Problem::warning(file, message, fix)
    }
    implements!(Problem: Send + Sync + Clone + Debug + PartialEq + Eq + Serialize + Display);
    let _: fn(Problem, usize) -> Problem = Problem::at_line;
    let _: fn(Problem, &Id) -> Problem = Problem::on_node;
    let _: fn(&Problem) -> bool = Problem::is_error;
    let _: fn(&Problem) -> String = Problem::place;
}

fn severity_type() {
    fn variants(value: Severity) {
        match value {
            Severity::Error => {}
            Severity::Warning => {}
        }
    }
    implements!(Severity: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Serialize);
}

fn open_error_type() {
    fn variants(value: OpenError) {
        match value {
            OpenError::Unreadable { path, cause } => has_type::<(PathBuf, _)>((path, cause)),
            OpenError::Broken { problems, rest } => {
                has_type::<(Vec<Problem>, Option<Box<Project>>)>((problems, rest))
            }
            _ => {}
        }
    }
    implements!(OpenError: Send + Sync + Clone + Debug + Error + Display);
}

fn project_type() {
    fn fields(value: Project) {
        let _: String = value.name;
        let _: Arc<Document> = value.document;
        let _: Folder = value.folder;
    }
    fn new(name: impl Into<String>, document: impl Into<Arc<Document>>, folder: Folder) -> Project {
        Project::new(name, document, folder)
    }
    fn open(path: impl AsRef<Path>) -> Result<Project, OpenError> {
        Project::open(path)
    }
    implements!(Project: Send + Sync + Clone + Debug);
    let _: fn(Folder, &str) -> Result<Project, OpenError> = Project::open_in;
    let _: fn(&str, Text, Folder) -> Result<Project, OpenError> = Project::parse;
    let _: fn(&Project) -> Option<PathBuf> = Project::path;
    let _: fn(&Project) -> Option<&Text> = Project::text;
}

fn functions_constants_and_aliases() {
    let _: fn(Id) -> Text = identity;
    let _: fn(Json) -> serde_json::Value = identity;
    let _: fn(JsonMap) -> serde_json::Map<String, Json> = identity;
    let _: fn(Position) -> [f64; 2] = identity;
    let _: fn(&Value) -> Json = graph::to_json;
    let _: fn(&Json) -> Value = graph::to_value;
    let _: u64 = FORMAT_VERSION;
    let _: usize = MOST_NODES;
    let _: usize = MOST_LEVELS;
}
