//! From XML to a graph.

use std::collections::HashMap;
use std::path::Path;

use arbitree_graph::internal::display::identifier;
use arbitree_graph::internal::refusal::Refusal;
use arbitree_graph::internal::{board_reference, choose_from};
use arbitree_graph::{Child, Folder, Id, Json, Kind, Logic, Node};
use indexmap::IndexMap;
use serde_json::json;

use super::builtins::{self, key_in};
use super::dom::{Attributes, Element, Item};
use super::files::{self, File};
use super::origin::{FileOrigin, NodeOrigin, Part, origin, seal, seal_of_text};
use super::{conditions, script};
use crate::import::{Draft, Location};

macro_rules! nav2 {
    ($($tag:literal => $file:literal),*) => {
        [$(($tag, $file, include_str!(concat!("scripts/", $file)))),*]
    };
}

const NAV2: [(&str, &str, &str); 4] = nav2!(
    "PipelineSequence" => "nav2_pipeline_sequence.rhai",
    "RecoveryNode" => "nav2_recovery_node.rhai",
    "RoundRobin" => "nav2_round_robin.rhai",
    "RateController" => "nav2_rate_controller.rhai"
);
/// These tags name their node in `ID`.
pub(super) const CATEGORIES: [&str; 6] =
    ["Action", "Condition", "Control", "Decorator", "SubTree", "SubTreePlus"];
const WRITE_IT: &str = "write it in Rhai; export keeps it as it was";

struct Importer<'a> {
    draft: &'a mut Draft,
    models: HashMap<&'a str, &'a Element>,
    trees: IndexMap<&'a str, (&'a Element, &'a File)>,
    /// The tree being read.
    tree: usize,
    /// Each subtree node, with the tree that it is in and the one that it calls.
    calls: Vec<(Id, usize, usize, Location)>,
}

pub(crate) fn read(folder: &Folder, name: &str, models: &[&Path], draft: &mut Draft) -> Result<(), Refusal> {
    let files = files::with_includes(folder, name)?;
    let read_model = |path: &&Path| {
        let path = std::path::absolute(path).unwrap_or(path.into()).display().to_string();
        File::read(folder, &path, &Location(path.as_str().into(), 1))
    };
    let model_files = models.iter().map(read_model).collect::<Result<Vec<_>, _>>()?;
    let (main, mut trees) = (&files[0], IndexMap::new());
    for (tree, file) in files.iter().flat_map(|file| file.trees().map(move |tree| (tree, file))) {
        let id = tree.get("ID").unwrap_or_default();
        if let Some((Element { location: Location(file, line), .. }, _)) = trees.insert(id, (tree, file)) {
            return Err(tree.location.error(
                format!("the tree `{id}` is also defined at {file}:{line}"),
                "rename one of the two",
            ));
        }
    }
    let mut importer = Importer {
        draft,
        models: files::models(model_files.iter().chain(&files)),
        trees,
        tree: 0,
        calls: Vec::new(),
    };
    let main_tree = importer.main_tree(&files)?;
    let mut tops = Vec::new();
    for place in 0..importer.trees.len() {
        importer.tree = place;
        tops.push(importer.whole_tree(if place == main_tree { &main.before } else { &[] })?);
    }
    importer.refuse_recursion()?;
    let Importer { draft, calls, trees, .. } = importer;
    for (id, _, callee, _) in &calls {
        draft.node_mut(id).settings.insert("root".into(), (*tops[*callee].0).into());
    }
    draft.document.root = Some(tops[main_tree].0.clone()).filter(|root| !draft.placeholders.contains(root));

    let scripts = Folder::in_memory(draft.files.clone());
    for node in draft.document.nodes.values_mut().map(std::sync::Arc::make_mut) {
        let kept: NodeOrigin = origin(&node.xml).unwrap_or_default();
        let note_seal = node.note.as_deref().map(seal_of_text).unwrap_or_default();
        node.xml = Some(json!(NodeOrigin { seal: seal(node, &kept.tag, &scripts), note_seal, ..kept }));
    }
    let part = |item: &Item| match item {
        Item::Comment(comment) => Part::Text(format!("<!--{comment}-->")),
        Item::Element(tree) if tree.tag == "BehaviorTree" => {
            let place = trees.get_index_of(tree.get("ID").unwrap_or_default()).unwrap_or_default();
            Part::Tree { attributes: tree.attributes.clone(), last_comments: tops[place].1.clone() }
        }
        Item::Element(other) => Part::Text(main.text[other.span.clone()].into()),
    };
    let included = trees.iter().zip(&tops).filter(|((_, (_, file)), _)| file.name != main.name).map(
        |((id, (_, file)), (top, _))| Part::Included {
            id: id.to_string(),
            file: file.name.clone(),
            seal: super::write::seal_of_branch(&draft.document, top, &scripts),
        },
    );
    draft.document.xml = Some(json!(FileOrigin {
        before: main.before.clone(),
        attributes: main.root.attributes.clone(),
        content: main.root.items.iter().map(part).chain(included).collect(),
        after: main.after.clone(),
        main: trees.keys()[main_tree].into(),
        source: name.into(),
        source_seal: super::replace::seal_of_content(&main.text),
    }));
    Ok(())
}

/// Rulers of dashes or slashes say nothing.
fn note_of<'a>(comments: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let lines = comments
        .into_iter()
        .flat_map(|comment| comment.lines())
        .map(str::trim)
        .filter(|line| line.contains(char::is_alphanumeric));
    Some(Vec::from_iter(lines).join("\n")).filter(|note| !note.is_empty())
}

impl Importer<'_> {
    fn main_tree(&mut self, files: &[File]) -> Result<usize, Refusal> {
        let (own, root) = (files[0].trees().count(), &files[0].root);
        let naming = files
            .iter()
            .take(if own == 0 { files.len() } else { 1 })
            .find_map(|file| Some((file.root.get("main_tree_to_execute")?, &file.root.location)));
        let Some((first, _)) = self.trees.first() else {
            return Err(root.location.error(
                "the file has no <BehaviorTree>",
                "if it holds node models, give it with --model beside a tree",
            ));
        };
        if let Some((id, location)) = naming {
            let ids = Vec::from_iter(self.trees.keys().copied().take(50));
            return self.trees.get_index_of(id).ok_or_else(|| {
                location.error(format!("the main tree `{id}` does not exist"), choose_from(id, &ids))
            });
        }
        if own != 1 && self.trees.len() > 1 {
            let warning = arbitree_graph::Problem::warning(
                &root.location.0,
                format!("no main tree is named, so `{first}` is the root"),
                "make another the root if need be",
            );
            self.draft.warnings.push(warning.at_line(root.location.1));
        }
        Ok(0)
    }

    /// Returns the tree's top, and the comments behind it. `heading` goes into the top's note.
    fn whole_tree(&mut self, heading: &[String]) -> Result<(Id, Vec<String>), Refusal> {
        let (name, tree) = (self.trees.keys()[self.tree], self.trees[self.tree].0);
        let (children, last_comments) = self.content(tree)?;
        let top = match &children[..] {
            [top] => top.node.clone(),
            [] => {
                let id = self.draft.add(
                    if name.is_empty() { "empty" } else { name },
                    Node::new(Kind::Sequence),
                    &tree.location,
                )?;
                self.draft.warn(
                    &id,
                    format!("the tree `{name}` is empty, and is kept as a draft"),
                    "give it children",
                );
                self.draft.placeholders.push(id.clone());
                id
            }
            _ => {
                return Err(tree.location.error(
                    format!("the tree `{name}` has {} nodes at its top", children.len()),
                    "put them into a <Sequence>",
                ));
            }
        };
        let node = self.draft.node_mut(&top);
        node.note = note_of(heading.iter().chain(&node.note));
        node.xml =
            Some(json!(NodeOrigin { tree: Some(name.into()), ..origin(&node.xml).unwrap_or_default() }));
        Ok((top, last_comments))
    }

    fn content(&mut self, parent: &Element) -> Result<(Vec<Child>, Vec<String>), Refusal> {
        if parent.has_text {
            return Err(parent.location.error(
                format!("<{}> holds text, which no node can have", parent.tag),
                "remove it, or make it a comment",
            ));
        }
        let (mut children, mut comments) = (Vec::new(), Vec::new());
        for item in &parent.items {
            match item {
                Item::Comment(comment) => comments.push(comment.clone()),
                Item::Element(element) => {
                    children.push(Child::new(self.element(element, std::mem::take(&mut comments))?))
                }
            }
        }
        Ok((children, comments))
    }

    fn element(&mut self, element: &Element, comments: Vec<String>) -> Result<Id, Refusal> {
        let mut ports = element.attributes.clone();
        let name = match CATEGORIES.contains(&&*element.tag) {
            true => ports
                .shift_remove("ID")
                .ok_or_else(|| element.location.error(format!("<{}> has no `ID`", element.tag), "add one"))?,
            false => element.tag.clone(),
        };
        let preferred =
            ports.shift_remove("name").filter(|name| !name.trim().is_empty()).unwrap_or(name.clone());
        ports.retain(|port, _| {
            !conditions::is_condition(port) && !["_description", "_uid", "_fullpath"].contains(&port.as_str())
        });
        let id = self.draft.add(&preferred, Node::new(Kind::Action), &element.location)?;
        let mut node = self.node(&id, element, &name, ports)?;
        let (children, last_comments) = self.content(element)?;
        (node.children, node.note) = (
            children,
            note_of(comments.iter().chain(element.attributes.get("_description")).chain(&last_comments)),
        );
        let (tag, attributes) = (element.tag.clone(), element.attributes.clone());
        node.xml =
            Some(json!(NodeOrigin { tag, attributes, comments, last_comments, ..NodeOrigin::default() }));
        *self.draft.node_mut(&id) = node;
        self.with_conditions(id, element)
    }

    fn node(&mut self, id: &Id, element: &Element, name: &str, ports: Attributes) -> Result<Node, Refusal> {
        let (model, children) = (self.models.get(name).copied(), element.children().count());
        let is_call = element.tag.starts_with("SubTree") && CATEGORIES.contains(&&*element.tag);
        if let Some((port, text)) =
            ports.iter().find(|(_, text)| key_in(text).is_some_and(|key| key.starts_with('@')))
        {
            self.draft.warn(
                id,
                format!("`{port}` is {text}, which here is a key of this tree's own blackboard"),
                "if this is a subtree, pass the key down to it",
            );
        }
        if let Some(callee) = self.trees.get_index_of(name).filter(|_| {
            is_call
                || (self.trees[self.tree].1.is_format_3()
                    && children == 0
                    && model.is_none_or(|model| model.tag == "SubTree"))
        }) {
            self.calls.push((id.clone(), self.tree, callee, element.location.clone()));
            return Ok(self.subtree(element, model, ports));
        }
        if is_call && model.is_none() {
            let ids = Vec::from_iter(self.trees.keys().copied().take(50));
            return Err(element.location.error(
                format!("there is no tree `{name}`"),
                choose_from(name, &ids) + " (or include its file)",
            ));
        }
        let unrun = match builtins::kind_of(name).map(Node::new) {
            Some(mut node) => match builtins::take_settings(&mut node, ports.clone(), children) {
                Ok(unused) => {
                    unused.keys().for_each(|port| {
                        self.draft.warn(
                            id,
                            format!("`{port}` is kept, but means nothing to {name} here"),
                            "check its spelling",
                        )
                    });
                    if name.starts_with("Async") {
                        self.draft.warn(
                            id,
                            "it does not pause between its children here",
                            "nothing, unless the timing matters",
                        );
                    }
                    return Ok(node);
                }
                Err(cause) => Some(format!("{name} is kept, but not run, as {cause}")),
            },
            None if is_call => {
                Some(format!("the tree `{name}` is declared but not defined, so a stub stands in for it"))
            }
            None => None,
        };
        let kind = match () {
            () if children > 0 => Kind::Control,
            () if [&*element.tag, model.map_or("", |model| &model.tag)].contains(&"Condition")
                || name == "ScriptCondition" =>
            {
                Kind::Condition
            }
            () => Kind::Action,
        };
        let mut node = Node::new(kind);
        if let Some(logic) = self.translated(id, name, &ports) {
            node.logic = logic;
            return Ok(node);
        }
        node.params =
            ports.iter().map(|(port, text)| (port.clone(), port_value(model, port, text))).collect();
        match NAV2.iter().find(|found| found.0 == name && children > 0) {
            Some(&(_, file, text)) => {
                self.draft.files.insert(file.into(), text.into());
                node.logic = Logic::Script(file.into());
            }
            None if unrun.is_some() => self.draft.warn(id, unrun.unwrap_or_default(), WRITE_IT),
            None if super::origin::stands_for_code(name) => self.draft.warn(
                id,
                "its code is kept, but does not translate to Rhai, and is not run",
                WRITE_IT,
            ),
            None if children > 0 => self.draft.warn(
                id,
                format!("the rule of {name} is not known, so it ticks its children as a reactive sequence"),
                WRITE_IT,
            ),
            None => {}
        }
        Ok(node)
    }

    fn translated(&mut self, id: &Id, name: &str, ports: &Attributes) -> Option<Logic> {
        let logic = match name {
            "Script" => Logic::Expr(format!(
                "{} {}; Status::Success",
                script::IMPORT,
                script::to_rhai(ports.get("code")?)?
            )),
            "ScriptCondition" => {
                Logic::Expr(format!("{} {}", script::IMPORT, script::to_test(ports.get("code")?)?))
            }
            "Precondition" => self.script_file(id, conditions::precondition(ports)?),
            _ => return None,
        };
        self.draft.files.insert(script::HELPERS.0.into(), script::HELPERS.1.into());
        Some(logic)
    }

    /// The name depends on the text, so that the scripts of two imports can share a folder.
    fn script_file(&mut self, id: &Id, text: String) -> Logic {
        let path = format!("{}_{}.rhai", identifier(id, "node"), &seal_of_text(&text)[..6]);
        self.draft
            .files
            .extend([(path.clone(), text.into()), (script::HELPERS.0.into(), script::HELPERS.1.into())]);
        Logic::Script(path)
    }

    fn subtree(&self, element: &Element, model: Option<&Element>, mut ports: Attributes) -> Node {
        let mut node = Node::new(Kind::Subtree);
        let flags = ["_autoremap", "__autoremap", "__shared_blackboard"].map(|flag| ports.shift_remove(flag));
        let shares =
            flags.iter().flatten().any(|flag| ["true", "1"].contains(&flag.trim().to_lowercase().as_str()));
        node.settings.insert("root".into(), Json::Null);
        node.settings.extend(shares.then(|| ("share_blackboard".into(), true.into())));
        // In format 3, a plain SubTree's values are keys, with or without braces.
        let takes_keys = self.trees[self.tree].1.is_format_3() && element.tag != "SubTreePlus";
        for (port, text) in &ports {
            node.params.insert(
                port.clone(),
                if takes_keys {
                    board_reference(key_in(text).unwrap_or(text))
                } else {
                    port_value(model, port, text)
                },
            );
        }
        for (port, default) in model
            .iter()
            .filter(|_| !shares)
            .flat_map(|model| model.children())
            .filter_map(|port| port.get("name").zip(port.get("default")))
        {
            node.params.entry(port).or_insert_with(|| port_value(model, port, default));
        }
        node
    }

    /// Returns the node that takes the element's place.
    fn with_conditions(&mut self, id: Id, element: &Element) -> Result<Id, Refusal> {
        for (attribute, code) in element
            .attributes
            .iter()
            .filter(|(name, code)| conditions::is_condition(name) && !conditions::translates(name, code))
        {
            self.draft.warn(
                &id,
                format!("{attribute}=\"{code:.80}\" is kept, but does not translate to Rhai, and is not run"),
                WRITE_IT,
            );
        }
        let Some(text) = conditions::script(&element.attributes) else { return Ok(id) };
        let (mut node, mut attributes) = (Node::new(Kind::Control), element.attributes.clone());
        attributes.retain(|name, code| conditions::translates(name, code));
        node.logic = self.script_file(&id, text);
        node.note = note_of(&Vec::from_iter(attributes.iter().map(|(name, code)| format!("{name}: {code}"))));
        (node.children, node.xml) =
            (vec![Child::new(id.clone())], Some(json!(NodeOrigin { attributes, ..NodeOrigin::default() })));
        self.draft.add(&format!("{id}_conditions"), node, &element.location)
    }

    fn refuse_recursion(&self) -> Result<(), Refusal> {
        let mut callees = vec![Vec::new(); self.trees.len()];
        self.calls
            .iter()
            .for_each(|(_, caller, callee, location)| callees[*caller].push((*callee, location)));
        let mut is_open = vec![false; callees.len()];
        for start in 0..callees.len() {
            let mut path = vec![start];
            while let Some(&tree) = path.last() {
                is_open[tree] = true;
                match callees[tree].pop() {
                    Some((callee, location)) if is_open[callee] => {
                        let names = Vec::from_iter(
                            path.iter()
                                .skip_while(|&&tree| tree != callee)
                                .chain([&callee])
                                .map(|&tree| self.trees.keys()[tree]),
                        );
                        return Err(location.error(
                            format!("subtrees form a cycle: {:.400}", names.join(" → ")),
                            "to loop, use <Repeat> or <RetryUntilSuccessful>",
                        ));
                    }
                    Some((callee, _)) => path.push(callee),
                    None => is_open[path.pop().unwrap_or(tree)] = false,
                }
            }
        }
        Ok(())
    }
}

/// A port that its model declares as a string stays one, whatever it looks like.
fn port_value(model: Option<&Element>, port: &str, text: &str) -> Json {
    let declared =
        model.and_then(|model| model.children().find(|found| found.get("name") == Some(port))?.get("type"));
    if key_in(text).is_none() && matches!(declared, Some("string" | "std::string")) {
        text.into()
    } else {
        builtins::value(port, text)
    }
}
