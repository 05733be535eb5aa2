//! What is wrong with a project's XML, in the words of the XML. Each cause is reported once.

use arbitree_graph::settings::SHARE_BLACKBOARD;
use std::collections::{HashMap, HashSet};

use arbitree_btcpp::script::Script;
use arbitree_btcpp::{POSTCONDITIONS, PRECONDITIONS, values};
use arbitree_graph::display::counted;
use arbitree_graph::{
    Document, Id, Kind, Node, Problem, Project, Reader, Severity, choose_from, nearest, plan,
};
use indexmap::IndexMap;

use super::adoption::adopt;
use super::builtins::key_in;
use super::element::undeclared;
use super::keys::{Unwritten, scripts, unwritten};
use super::models::{Category, Direction, Model, Models, Port};
use super::origin::{NodeOrigin, Origin};
use super::rules::{Head, Heads, Setting, is_conditions, library_rule};
use super::tag::is_name;
use super::trees::Trees;
use super::write::cannot_hold;

/// More node types without a model than this are reported together.
const MOST_UNDECLARED: usize = 8;

/// How much to report.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// What keeps the graph from running here. That is all that matters once it has been imported.
    Run,
    /// Also what the library would refuse, and what runs otherwise there.
    Library,
    /// The same, but what can run here is no error.
    Import,
}

struct Checker<'a> {
    models: &'a Models,
    reached: HashSet<Id>,
    depth: Depth,
    /// How many node types are used that have no model.
    undeclared: usize,
    /// By message: whether it is an error, its fix, and the nodes that have it.
    found: IndexMap<String, (bool, String, Vec<Id>)>,
}

/// The problems beyond those that every graph is checked for. Their file is the project's own, until [`locate`].
pub fn problems(project: &Project, depth: Depth) -> Vec<Problem> {
    if project.document.xml.as_ref().is_none_or(|xml| xml.get("files").is_none()) {
        return Vec::new();
    }
    let mut document = Document::clone(&project.document);
    let adopted = adopt(&mut document, &project.folder, false);
    let models = Models::of_origin(&adopted.origin);
    let reached = document.reach(document.roots().map(|root| &**root), |_| true);
    let (mut checker, mut heads) = (
        Checker {
            models: &models,
            reached,
            depth,
            undeclared: undeclared(&document, &models).len(),
            found: IndexMap::new(),
        },
        Heads::of(&document),
    );
    for (id, node) in &document.nodes {
        let (head, setting) = (
            heads.heads[id].clone(),
            Setting { models: &models, is_format_3: adopted.trees.is_format_3(id) },
        );
        for (attribute, code, cause) in
            scripts(node, &head).filter_map(|(name, code)| Some((name, code, Script::parse(code).err()?)))
        {
            checker.refused_there(
                id,
                format!("{attribute}=\"{code:.80}\" is no script: {cause}"),
                "correct it",
            );
        }
        if is_conditions(node) {
            checker.conditions(id, node, &head, &mut heads);
        } else if !head.tag.is_empty() {
            checker.node(id, node, &head, setting);
            checker.structure(node, &head, &heads, setting);
        }
    }
    checker.names(&heads, &adopted.trees);
    let adopted_project = Project::new(&project.name, document.clone(), project.folder.clone());
    for plan in plan(&adopted_project, &mut Reader::new(&project.folder)).plans.iter().take(1) {
        unwritten(&adopted_project, plan, &models)
            .into_iter()
            .for_each(|(key, unwritten)| checker.key(&key, unwritten));
    }
    let problem = |(message, (is_error, fix, mut nodes)): (String, (bool, String, Vec<Id>))| {
        let mut seen = HashSet::new();
        nodes.retain(|id| seen.insert(id.clone()));
        let others = if nodes.len() > 1 {
            format!(" (also at {})", counted(nodes.len() - 1, "other node"))
        } else {
            String::new()
        };
        let mut problem =
            Problem::error(&project.name, message + &others, fix).on_node(&nodes.remove(0)).also_on(nodes);
        problem.severity = if is_error { Severity::Error } else { Severity::Warning };
        problem
    };
    let refused = adopted
        .refused
        .iter()
        .filter(|_| depth != Depth::Run)
        .map(|(id, cause)| cannot_hold(&project.name, id, cause));
    refused.chain(checker.found.into_iter().map(problem)).collect()
}

/// Gives the problems of nodes the file and the line that their elements were read from.
pub fn locate(project: &Project, problems: &mut [Problem]) {
    let origin = Origin::of(&project.document);
    for problem in problems.iter_mut().filter(|problem| problem.file == project.name) {
        let Some(node) = problem.node.as_ref().and_then(|id| project.document.node(id)) else { continue };
        let key = problem.field().and_then(|field| field.split('/').next()).unwrap_or_default();
        let is_setting = node.settings.contains_key(key) || ["expr", "script"].contains(&key);
        // The XML has no place for the settings and the logic of the user's own nodes.
        if is_setting && node.kind.has_logic() && library_rule(node).is_none() {
            problem.file = super::side_of(&project.name);
            problem.line = None;
            problem.column = None;
        } else if let Some((file, line, _)) = NodeOrigin::of(node).at {
            (problem.file, problem.line) = (origin.file(file).path.clone(), Some(line));
        }
    }
}

/// What a literal should be, if it is not that.
fn mismatch(port: &Port, text: &str) -> Option<&'static str> {
    let (holds, value) = (port.plain_type().trim_end_matches("_t"), text.into());
    let is_whole =
        || text.trim().parse::<i128>().is_ok() || (text.contains('.') && values::to_int(&value).is_some());
    match holds {
        "bool" => values::to_bool(&value).is_none().then_some("true or false"),
        "double" | "float" => values::to_number(&value).is_none().then_some("a number"),
        "NodeStatus" => values::to_status(&value).is_none().then_some("SUCCESS, FAILURE, RUNNING or SKIPPED"),
        "int" | "long" | "short" | "int8" | "int16" | "int32" | "int64" => {
            (!is_whole()).then_some("a whole number")
        }
        _ if holds.starts_with("unsigned")
            || holds.starts_with("uint")
            || ["size", "chrono::milliseconds"].contains(&holds) =>
        {
            (!is_whole() || text.trim().starts_with('-')).then_some("a whole number, 0 or more")
        }
        _ => None,
    }
}

impl Checker<'_> {
    fn report(&mut self, id: &Id, is_error: bool, message: String, fix: &str) {
        let entry = self.found.entry(message).or_insert_with(|| (false, fix.into(), Vec::new()));
        entry.0 |= is_error;
        entry.2.push(id.clone());
    }

    /// In a tree that does not run, it is only a warning.
    fn error(&mut self, id: &Id, message: String, fix: &str) {
        self.report(id, self.reached.contains(id), message, fix);
    }

    /// The library would not load it. An imported graph runs all the same, and the node fails.
    fn refused_there(&mut self, id: &Id, message: String, fix: &str) {
        self.report(id, self.depth == Depth::Library && self.reached.contains(id), message, fix);
    }

    fn warn(&mut self, id: &Id, message: String, fix: &str) {
        if self.depth != Depth::Run {
            self.report(id, false, message, fix);
        }
    }

    fn conditions<'a>(&mut self, id: &Id, node: &'a Node, head: &Head, heads: &mut Heads<'a>) {
        match &node.children[..] {
            [child]
                if head.get("_onHalted").is_some()
                    && heads.document.node(&child.node).is_some_and(|child| !child.children.is_empty())
                    && heads.can_skip(&child.node, 0) =>
            {
                self.warn(id, "the library may also run `_onHalted` after all children were skipped, and Arbitree does not".into(), "nothing, unless the tree relies on that");
            }
            [] | [_] => {}
            _ => self.error(id, "conditions belong to one node".into(), "put the children into a Sequence"),
        }
    }

    fn node(&mut self, id: &Id, node: &Node, head: &Head, setting: Setting<'_>) {
        let (name, model) = (head.name(), self.models.get(head.name(), setting.is_format_3));
        let built_in =
            setting.built_in(head).filter(|_| library_rule(node).is_some() || !node.kind.has_logic());
        let types = self.models.all(setting.is_format_3).filter(|model| model.category != Category::SubTree);
        let known = || Vec::from_iter(types.map(|model| &*model.id));
        self.spelling(id, head);
        if head.is_call() && node.kind != Kind::Subtree {
            self.warn(
                id,
                format!("the tree `{name}` is not found, so a stub stands in for it"),
                "include its file, or name its folder with --path",
            );
        } else if built_in.is_none() && node.kind == Kind::Control && node.is_stub() {
            let near = nearest(name, known())
                .filter(|_| model.is_none())
                .map(|near| format!("if you meant `{near}`, correct it; else "));
            let message =
                format!("the rule of {name} is not known, so it ticks its children as a reactive sequence");
            self.warn(
                id,
                message,
                &format!("{}give it a script; the XML stays as it is", near.unwrap_or_default()),
            );
        } else if model.is_none()
            && node.kind != Kind::Subtree
            && self.models.own.values().any(|model| model.category != Category::SubTree)
        {
            let nearest_type = nearest(name, known());
            let fix = nearest_type
                .map_or("add it to a <TreeNodesModel>, or give its model with --model".into(), |near| {
                    format!("did you mean `{near}`?")
                });
            match self.undeclared {
                count if count > MOST_UNDECLARED && nearest_type.is_none() => {
                    self.warn(
                        id,
                        format!("{count} node types have no model, so their ports are not checked"),
                        &fix,
                    );
                }
                _ => self.warn(id, format!("no node model has `{name}`"), &fix),
            }
        }
        if let Some(built_in) = built_in {
            self.built_in(id, node, head, built_in, setting);
        }
        match model.filter(|model| {
            (model.category == Category::SubTree) == (node.kind == Kind::Subtree || head.is_call())
        }) {
            Some(model) if model.category == Category::SubTree => self.call(id, node, head, model, setting),
            Some(model) => self.ports(id, head, model, built_in.is_some()),
            None => {}
        }
        let children = node.children.len();
        let Some((least, most)) =
            built_in.or(model).filter(|_| node.kind.has_logic() && children > 0).map(|model| model.children)
        else {
            return;
        };
        if !(least..=most).contains(&children) {
            let wanted = match most {
                0 => "no children".into(),
                1 => "one child".into(),
                usize::MAX => format!("{least} or more children"),
                _ if least == most => format!("{least} children"),
                _ => format!("{least} to {most} children"),
            };
            let report = if built_in.is_some() { Self::refused_there } else { Self::warn };
            report(self, id, format!("{name} takes {wanted}, but has {children}"), "add or remove children");
        }
    }

    fn spelling(&mut self, id: &Id, head: &Head) {
        for (name, text) in &head.attributes {
            let mut conditions = PRECONDITIONS.into_iter().chain(POSTCONDITIONS);
            if let Some(meant) = conditions.find(|known| known != name && known.eq_ignore_ascii_case(name)) {
                self.warn(
                    id,
                    format!("`{name}` is no condition, and does nothing"),
                    &format!("write `{meant}`"),
                );
            }
            let key = text.strip_prefix('{').or(text.strip_suffix('}'));
            if let Some(key) = key.filter(|key| is_name(key)) {
                self.warn(
                    id,
                    format!("{name}=\"{text}\" lacks a brace, and so is a text"),
                    &format!("write {{{key}}}"),
                );
            }
        }
    }

    fn built_in(&mut self, id: &Id, node: &Node, head: &Head, model: &Model, setting: Setting<'_>) {
        let name = &model.id;
        if let Some(stand_in) = &model.stand_in {
            let needs = if model.is_nav2 { "ROS" } else { "a terminal" };
            self.warn(
                id,
                format!("{name} needs {needs}, so here it {stand_in}"),
                "nothing, or give it a script of your own",
            );
        }
        if !setting.is_format_3 && model.format.as_deref() == Some("3") {
            self.warn(
                id,
                format!("format 4 has no {name}, so the library needs it registered"),
                "replace it, or say BTCPP_format=\"3\"",
            );
        }
        if name == "TryCatch"
            && head.get("catch_on_halt").is_some_and(|flag| values::to_bool(&flag.into()) != Some(false))
        {
            self.warn(
                id,
                "`catch_on_halt` is kept, but here a halted TryCatch does not tick its last child".into(),
                "nothing, unless the tree relies on that",
            );
        }
        for port in &model.ports {
            let (port_name, text) = (&port.name, head.get(&port.name));
            let count = text
                .and_then(|text| text.trim().parse::<usize>().ok())
                .filter(|_| name.starts_with("Parallel"));
            if count.is_some_and(|count| count > node.children.len()) && !node.children.is_empty() {
                self.error(
                    id,
                    format!(
                        "`{port_name}` is more than the {} of {name}",
                        counted(node.children.len(), "node")
                    ),
                    "lower it, or use -1 for all",
                );
            }
            if text.is_none()
                && port.first.is_some()
                && port.default.is_none()
                && !name.starts_with("Switch")
                && !name.starts_with("BlackboardCheck")
            {
                self.error(
                    id,
                    format!("{name} has no `{port_name}`"),
                    &format!("add it, as in {port_name}=\"{}\"", port.first.clone().unwrap_or_default()),
                );
            }
        }
    }

    fn ports(&mut self, id: &Id, head: &Head, model: &Model, is_run: bool) {
        let (name, names) = (&model.id, Vec::from_iter(model.ports.iter().map(|port| &*port.name)));
        for (attribute, text) in head.ports() {
            let is_literal = key_in(&attribute, &text).is_none();
            match model.port(&attribute) {
                // Format 3 had this name before 3.5.
                None if name == "Parallel" && attribute == "threshold" => {}
                None => {
                    let fix =
                        if names.is_empty() { "remove it".into() } else { choose_from(&attribute, &names) };
                    self.warn(id, format!("{name} has no port `{attribute}`"), &fix);
                }
                Some(port)
                    if port.direction == Direction::Output
                        && is_literal
                        && port.holds != "key"
                        && !text.is_empty() =>
                {
                    self.warn(
                        id,
                        format!("the output `{attribute}` of {name} is \"{text:.40}\", which is no key"),
                        &format!("write {attribute}=\"{{{text:.40}}}\""),
                    );
                }
                Some(port) => {
                    if let Some(wanted) =
                        mismatch(port, &text).filter(|_| is_literal && (is_run || !text.is_empty()))
                    {
                        // The library takes a `return_on_mismatch` that it cannot read as FAILURE.
                        let report = if is_run && attribute != "return_on_mismatch" {
                            Self::error
                        } else {
                            Self::warn
                        };
                        report(
                            self,
                            id,
                            format!("`{attribute}` of {name} must be {wanted}, but is \"{text:.40}\""),
                            "correct it, or name a key in braces",
                        );
                    }
                }
            }
        }
    }

    fn call(&mut self, id: &Id, node: &Node, head: &Head, model: &Model, setting: Setting<'_>) {
        let is_missing = |port: &&Port| {
            head.get(&port.name).is_none() && port.default.as_ref().is_none_or(String::is_empty)
        };
        for port in model
            .ports
            .iter()
            .filter(is_missing)
            .filter(|_| node.kind == Kind::Subtree && !node.get(SHARE_BLACKBOARD) && !setting.is_format_3)
        {
            self.warn(
                id,
                format!("the call of {} gives no `{}`, which has no default", model.id, port.name),
                "give it a value or a key, as the library refuses it otherwise",
            );
        }
    }

    fn structure(&mut self, node: &Node, head: &Head, heads: &Heads<'_>, setting: Setting<'_>) {
        if head.name() != "ReactiveSequence" || setting.is_format_3 {
            return;
        }
        let inner = |id: &Id| {
            heads
                .document
                .node(id)
                .filter(|node| is_conditions(node))
                .and_then(|node| node.children.first())
                .map_or(id.clone(), |child| child.node.clone())
        };
        let mut asynchronous = 0;
        for id in node.children.iter().map(|child| inner(&child.node)) {
            let (Some(head), Some(node)) = (heads.heads.get(&id), heads.document.node(&id)) else { continue };
            asynchronous += usize::from(head.tag == "AsyncSequence");
            if head.tag == "AsyncSequence" && asynchronous > 1 {
                self.warn(
                    &id,
                    "the library takes only one AsyncSequence directly under a ReactiveSequence".into(),
                    "put them into one Sequence",
                );
            }
            if Category::of_tag(&head.tag).is_some() && !head.is_call() && NodeOrigin::of(node).was_reactive {
                self.warn(
                    &id,
                    "BehaviorTree.CPP 4.10 does not take a tag with `ID` directly under a ReactiveSequence"
                        .into(),
                    &format!("write <{}/>", head.name()),
                );
            }
        }
    }

    fn names(&mut self, heads: &Heads<'_>, trees: &Trees) {
        let mut calls = HashMap::new();
        for (id, _) in heads
            .document
            .nodes
            .iter()
            .filter(|(id, node)| node.kind == Kind::Subtree && !trees.is_format_3(id))
        {
            if let Some(name) = heads.heads[id]
                .get("name")
                .filter(|name| calls.insert((trees.top_of(id), *name), id).is_some())
            {
                self.warn(
                    id,
                    format!("two calls in one tree have the name `{name}`, which the library refuses"),
                    "rename one of them",
                );
            }
        }
    }

    fn key(&mut self, key: &str, Unwritten { readers, is_needed, stub }: Unwritten) {
        let first_value = format!("give `{key}` a first value under Blackboard keys");
        let (message, fix) = match stub {
            Some(stub) => (
                format!("only the stub `{stub}` writes the key `{key}`, so it has no value here"),
                format!(
                    "give that stub an output, under Outputs in the inspector or as \"outputs\": {{ \"{key}\": 1 }}; or {first_value}"
                ),
            ),
            None => (
                format!("nothing in the trees writes the key `{key}`"),
                format!("correct its name; if your program sets it, or it is an enum's value, {first_value}"),
            ),
        };
        for reader in readers.iter().filter(|_| is_needed || self.depth != Depth::Run).collect::<Vec<_>>() {
            self.report(reader, false, message.clone(), &fix);
        }
    }
}
