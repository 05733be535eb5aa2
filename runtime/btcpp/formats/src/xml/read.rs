//! From XML to a graph.

use arbitree_graph::settings::ROOT;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use arbitree_graph::refusal::Refusal;
use arbitree_graph::{Child, Id, Kind, Node, choose_from};
use serde_json::json;

use super::dom::{Attributes, Element};
use super::files::{File, Files};
use super::models::{Category, Models};
use super::origin::{NodeOrigin, Origin, seal_of_text};
use super::project::Lookup;
use super::rules::{Head, Setting, choose_rules, is_condition, set_head};
use super::trees::{Trees, placeholder};
use crate::import::{Draft, Location};

struct Tree<'a> {
    name: &'a str,
    element: &'a Element,
    file: usize,
    part: usize,
}

struct Importer<'a> {
    draft: &'a mut Draft,
    files: &'a [File],
    models: &'a Models,
    trees: Vec<Tree<'a>>,
    by_name: HashMap<&'a str, Vec<usize>>,
    /// The tree being read.
    tree: usize,
    /// Each subtree node, with the tree that it is in and the one that it calls.
    calls: Vec<(Id, usize, usize, Location)>,
}

/// `entry` is a file in `folder`; without one, the whole folder is read. Returns the error that a cycle of calls is.
pub(super) fn read(
    folder: &Path,
    entry: Option<&str>,
    lookup: &Lookup,
    draft: &mut Draft,
) -> Result<Option<Refusal>, Refusal> {
    let Files { all: files, warnings, .. } = Files::load(folder, entry, lookup)?;
    draft.warnings.extend(warnings);
    draft.digests.extend(files.iter().map(|file| (file.name.clone(), Some(file.digest))));
    let mut origin = Origin {
        files: files.iter().map(File::origin).collect(),
        is_folder: entry.is_none(),
        ..Origin::default()
    };
    let models = Models::of_origin(&origin);
    let trees = files.iter().enumerate().flat_map(|(file, found)| {
        found.trees().map(move |(part, element)| Tree {
            name: element.get("ID").unwrap_or_default(),
            element,
            file,
            part,
        })
    });
    let mut importer = Importer {
        draft,
        files: &files,
        models: &models,
        trees: trees.collect(),
        by_name: HashMap::new(),
        tree: 0,
        calls: Vec::new(),
    };
    importer.index_trees(entry.is_none());
    let tops =
        (0..importer.trees.len()).map(|tree| importer.whole_tree(tree)).collect::<Result<Vec<_>, _>>()?;
    let (main, cycle) = (importer.main_tree(lookup.root.as_deref(), entry.is_none())?, importer.cycle());
    let Importer { draft, calls, trees, .. } = importer;
    for (id, _, callee, _) in &calls {
        draft.node_mut(id).set(ROOT, Some(&tops[*callee]));
    }
    if trees[main].file == 0 {
        add_heading(draft.node_mut(&tops[main]), &files[0].root.comments);
    }
    draft.document.root = Some(tops[main].clone()).filter(|root| !draft.placeholders.contains(root));
    origin.main = trees[main].name.into();
    let marks = Trees::of(&draft.document, &origin);
    choose_rules(&mut draft.document, &models, |id| marks.is_format_3(id));
    draft.document.xml = Some(json!(origin));
    Ok(cycle)
}

/// Rulers of dashes or slashes say nothing.
fn note_lines<'a>(comments: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let lines = comments.into_iter().flat_map(|comment| comment.lines()).map(str::trim);
    lines.filter(|line| line.contains(char::is_alphanumeric)).map(String::from).collect()
}

fn set_note(node: &mut Node, lines: &[String], other_notes: Vec<String>) {
    node.note = Some(lines.join("\n")).filter(|note| !note.is_empty());
    let note_seal = node.note.as_deref().map(seal_of_text).unwrap_or_default();
    NodeOrigin::change(node, |origin| {
        origin.note_seal = note_seal;
        origin.other_notes.extend(other_notes);
    });
}

/// The comments before `<root>` go into the note of the main tree's top.
fn add_heading(top: &mut Node, comments: &[String]) {
    set_note(top, &note_lines(comments.iter().chain(&top.note)), note_lines(comments));
}

impl Importer<'_> {
    /// Of two trees with one `ID`, the library takes the later in a file, and a file's own before an included one.
    fn index_trees(&mut self, is_folder: bool) {
        for (index, tree) in self.trees.iter().enumerate() {
            let namesakes = self.by_name.entry(tree.name).or_default();
            let rival = namesakes
                .iter()
                .map(|&other| &self.trees[other])
                .find(|other| !tree.name.is_empty() && (!is_folder || other.file == tree.file));
            if let Some(Location(file, line)) = rival.map(|other| &other.element.location) {
                let message = format!("the tree `{}` is also defined at {file}:{line}", tree.name);
                self.draft.warnings.push(tree.element.location.warning(message, "rename one of the two"));
            }
            namesakes.push(index);
        }
    }

    /// The tree that a name means in a file.
    fn find(&self, name: &str, file: usize) -> Option<usize> {
        let nearness = |index: &&usize| {
            let other = self.trees[**index].file;
            (other != file, !self.files[file].includes.contains(&other), other, std::cmp::Reverse(**index))
        };
        self.by_name.get(name)?.iter().min_by_key(nearness).copied()
    }

    fn main_tree(&mut self, chosen: Option<&str>, is_folder: bool) -> Result<usize, Refusal> {
        let (own, root) = (self.files[0].trees().count(), &self.files[0].root);
        if self.trees.is_empty() {
            return Err(root.location.error(
                "the file has no <BehaviorTree>",
                "if it holds node models, give it with --model beside a tree",
            ));
        }
        let ids = Vec::from_iter(self.trees.iter().map(|tree| tree.name).take(50));
        if let Some(id) = chosen {
            return self.find(id, 0).ok_or_else(|| {
                root.location.error(format!("there is no tree `{id}`"), choose_from(id, &ids))
            });
        }
        let called: HashSet<usize> = self.calls.iter().map(|call| call.2).collect();
        let named = self.files.iter().enumerate().take(if own == 0 || is_folder { usize::MAX } else { 1 });
        let named = Vec::from_iter(
            named.filter_map(|(index, file)| Some((index, file.root.get("main_tree_to_execute")?))),
        );
        let mut found = named.iter().filter_map(|&(file, id)| self.find(id, file));
        if let Some(main) = found.clone().find(|main| !called.contains(main)).or(found.next()) {
            return Ok(main);
        }
        let mut candidates = (0..self.trees.len())
            .filter(|&tree| !called.contains(&tree) && (own == 0 || is_folder || self.trees[tree].file == 0));
        let (main, is_a_guess) = (candidates.next().unwrap_or(0), candidates.next().is_some());
        let name = self.trees[main].name;
        let warning = match named.first() {
            Some((_, id)) => Some((
                format!("the main tree `{id}` does not exist, so `{name}` is the root"),
                choose_from(id, &ids),
            )),
            None => (is_a_guess && own > 0 && !is_folder).then(|| {
                (
                    format!("no main tree is named, so `{name}` is the root"),
                    "name one in `main_tree_to_execute`, or with --root".into(),
                )
            }),
        };
        self.draft.warnings.extend(warning.map(|(message, fix)| root.location.warning(message, &fix)));
        Ok(main)
    }

    /// Returns the tree's top.
    fn whole_tree(&mut self, index: usize) -> Result<Id, Refusal> {
        self.tree = index;
        let Tree { name, element, file, part } = self.trees[index];
        let top = match &self.children(element, 0)?[..] {
            [top] => top.node.clone(),
            [] => {
                let id = self.draft.add(
                    if name.is_empty() { "empty" } else { name },
                    placeholder(name),
                    &element.location,
                )?;
                self.draft.warn(
                    &id,
                    format!("the tree `{name}` is empty, and is kept as a draft"),
                    "give it children",
                );
                self.draft.placeholders.push(id.clone());
                id
            }
            several => {
                return Err(element.location.error(
                    format!("the tree `{name}` has {} nodes at its top", several.len()),
                    "put them into a <Sequence>",
                ));
            }
        };
        NodeOrigin::change(self.draft.node_mut(&top), |origin| {
            (origin.tree, origin.tree_at) = (Some(name.into()), Some((file, Some(part))))
        });
        Ok(top)
    }

    fn children(&mut self, parent: &Element, depth: usize) -> Result<Vec<Child>, Refusal> {
        if parent.text_line > 0 {
            let message = format!(
                "the text `{:.30}` in <{}> means nothing, and is kept as it is",
                parent.text.trim().lines().next().unwrap_or_default(),
                parent.tag
            );
            self.draft.warnings.push(
                Location(parent.location.0.clone(), parent.text_line)
                    .warning(message, "remove it, or make it a comment"),
            );
        }
        let is_reactive = parent.get("ID").unwrap_or(&parent.tag) == "ReactiveSequence";
        parent.children.iter().map(|child| self.element(child, depth, is_reactive).map(Child::new)).collect()
    }

    /// Returns the node that takes the element's place.
    fn element(&mut self, element: &Element, depth: usize, was_reactive: bool) -> Result<Id, Refusal> {
        let file = self.trees[self.tree].file;
        let setting = Setting { models: self.models, is_format_3: self.files[file].is_format_3 };
        let (conditions, attributes): (Attributes, Attributes) = element
            .attributes
            .clone()
            .into_iter()
            .partition(|(name, _)| is_condition(name) && !setting.is_format_3);
        let head = Head { tag: element.tag.clone(), attributes };
        if Category::of_tag(&head.tag).is_some() && head.get("ID").is_none() {
            return Err(element.location.error(format!("<{}> has no `ID`", head.tag), "add one"));
        }
        // Format 3 also takes a tree's name as a tag.
        let may_call = setting.is_format_3
            && setting.built_in(&head).is_none()
            && self.models.own.get(head.name()).is_none_or(|model| model.category == Category::SubTree);
        let callee = self.find(head.name(), file).filter(|&callee| {
            element.children.is_empty() && (head.is_call() || (may_call && callee != self.tree))
        });
        let id = self.draft.add(head.title(), Node::new(Kind::Action), &element.location)?;
        self.calls.extend(callee.map(|callee| (id.clone(), self.tree, callee, element.location.clone())));
        let mut node = if callee.is_some() {
            setting.call(&head)
        } else {
            setting.node(&head, element.children.len(), false)
        };
        node.children = self.children(element, depth + 1)?;
        set_head(&mut node, head);
        let others = || element.attributes.get("_description").into_iter().chain(&element.other_comments);
        set_note(&mut node, &note_lines(element.comments.iter().chain(others())), note_lines(others()));
        let at = Some((file, element.location.1, depth));
        NodeOrigin::change(&mut node, |origin| {
            (origin.markup, origin.at, origin.was_reactive) = (Some(element.markup.clone()), at, was_reactive)
        });
        *self.draft.node_mut(&id) = node;
        if conditions.is_empty() {
            return Ok(id);
        }
        let head = Head { tag: String::new(), attributes: conditions };
        let mut above = setting.node(&head, 1, false);
        above.children.push(Child::new(id.clone()));
        set_head(&mut above, head);
        NodeOrigin::change(&mut above, |origin| origin.at = at);
        self.draft.add(&format!("{id}_conditions"), above, &element.location)
    }

    fn cycle(&self) -> Option<Refusal> {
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
                                .map(|&tree| self.trees[tree].name),
                        );
                        return Some(location.error(
                            format!("subtrees form a cycle: {:.400}", names.join(" → ")),
                            "to loop, use <Repeat> or <RetryUntilSuccessful>",
                        ));
                    }
                    Some((callee, _)) => path.push(callee),
                    None => is_open[path.pop().unwrap_or(tree)] = false,
                }
            }
        }
        None
    }
}
