//! From a graph to the text of its files.

use std::collections::HashMap;

use arbitree_graph::display::printable;
use arbitree_graph::refusal::{Refusal, refuse_if_any};
use arbitree_graph::{
    Document, Folder, Id, Kind, Link, MOST_LEVELS, Node, Problem, Project, Reader, plan, with_default_params,
};

use super::adoption::{Adopted, adopt};
use super::builtins::NoCounterpart;
use super::dom::{Attributes, Markup};
use super::origin::{FileOrigin, NodeOrigin, Part, seal, seal_of_text};
use super::rules::Head;
use super::tag::{is_model_name, is_name, reindent, rewrite};
use super::trees::{Mark, is_placeholder};

pub(super) fn cannot_hold(file: &str, id: &Id, cause: impl std::fmt::Display) -> Problem {
    Problem::error(
        file,
        format!("XML cannot express it: {cause}"),
        "change or replace the node, or export to Rust or C",
    )
    .on_node(id)
}

/// Changes with any edit of a branch that its XML would show. Older graphs have it for each included tree.
fn seal_of_branch(document: &Document, top: &Id, folder: &Folder) -> String {
    let (mut waiting, mut seals) = (vec![top], String::new());
    while let Some(node) = waiting.pop().and_then(|id| document.node(id)).filter(|_| seals.len() < 64 << 20) {
        let tag = NodeOrigin::of(node).tag;
        seals += &format!("{}{tag}{}", seal(node, &tag, folder), node.children.len());
        waiting.extend(node.children.iter().map(|child| &child.node));
    }
    seal_of_text(&seals)
}

/// The files of a graph as they are now.
pub(super) struct Written {
    /// The graph with an element for each node.
    pub(super) document: Document,
    pub(super) adopted: Adopted,
    /// One for each file.
    pub(super) texts: Vec<String>,
}

pub(super) fn write(project: &Project) -> Result<Written, Refusal> {
    let mut document = Document::clone(&project.document);
    let mut adopted = adopt(&mut document, &project.folder, true);
    name_main_tree(&document, &mut adopted);
    let mut refused = std::mem::take(&mut adopted.refused);
    let write = |(index, file): (usize, &FileOrigin)| {
        let (newline, step) = file.style();
        let mut writer = Writer {
            document: &document,
            file: index,
            is_format_3: file.is_format_3,
            newline,
            step,
            text: String::new(),
            refused: &mut refused,
        };
        writer.file(file, adopted.trees.marks.iter().filter(|(_, mark)| mark.file == index));
        writer.text
    };
    let texts: Vec<String> = adopted.origin.files.iter().enumerate().map(write).collect();
    adopted.origin.files.iter().zip(&texts).try_for_each(|(file, text)| check_names(file, text))?;
    refuse_if_any(
        project,
        refused.iter().map(|(id, cause)| cannot_hold(&project.name, id, cause)).collect(),
    )?;
    Ok(Written { document, adopted, texts })
}

/// A character reference can stand in a value, but not in the name of a tag or an attribute.
fn check_names(file: &FileOrigin, text: &str) -> Result<(), Refusal> {
    let lacked = file.encoding.lacks(text);
    if lacked.is_empty() {
        return Ok(());
    }
    for element in super::dom::parse(&file.path, text)?.descendants() {
        let mut names = element.attributes.keys().chain([&element.tag]);
        if let Some(name) = names.find(|name| name.contains(|letter| lacked.contains(&letter))) {
            return Err(element.location.error(
                format!("the encoding that the file declares lacks a letter of the name `{name}`"),
                "choose another name, or declare and save the file as UTF-8",
            ));
        }
    }
    Ok(())
}

/// A file that has named no main tree stays so, for as long as that means the same.
fn name_main_tree(document: &Document, Adopted { origin, trees, .. }: &mut Adopted) {
    let Some(main) =
        document.root.as_ref().and_then(|root| trees.marks.get(root)).filter(|main| !main.name.is_empty())
    else {
        return;
    };
    let own = |is_new: bool| {
        trees.marks.values().filter(|mark| mark.file == 0 && mark.part.is_none() == is_new).count()
    };
    if !origin.is_folder && (main.name != origin.main || (own(false) == 1 && own(true) > 0)) {
        origin.files[0].attributes.insert("main_tree_to_execute".into(), main.name.clone());
    }
}

/// The text of a BehaviorTree.CPP file, and what to tell the user of it.
pub fn xml(project: &Project) -> Result<(String, String), Refusal> {
    let project = &with_default_params(project);
    let (document, is_new) = (&*project.document, project.document.xml.is_none());
    let mut problems = plan(project, &mut Reader::new(&project.folder)).problems;
    // An imported tree that was empty has no root, and goes back as it came.
    let is_empty = |problem: &Problem| {
        problem.node.as_ref().map_or(!is_new, |id| document.node(id).is_some_and(is_placeholder))
    };
    problems
        .retain(|problem| (problem.is_error() || problem.message.contains("cycle")) && !is_empty(problem));
    refuse_if_any(project, problems)?;
    let Written { adopted: Adopted { origin, trees, .. }, mut texts, .. } = write(project)?;
    let edited = |(top, mark): (&Id, &Mark)| {
        let file = match mark.part.and_then(|part| origin.file(mark.file).content.get(part)) {
            Some(Part::Included { file, seal, .. })
                if seal_of_branch(document, top, &project.folder) != *seal =>
            {
                file
            }
            _ if mark.file > 0 && seal_of_text(&texts[mark.file]) != origin.files[mark.file].seal => {
                &origin.files[mark.file].path
            }
            _ => return None,
        };
        let cause =
            format!("the tree `{}` has been edited, but belongs to the included file {file}", mark.name);
        Some(
            Problem::error(
                &project.name,
                format!("XML cannot express it: {cause}"),
                "open the XML itself, and edit it there",
            )
            .on_node(top),
        )
    };
    refuse_if_any(project, trees.marks.iter().filter_map(edited).collect())?;
    let written = document.reach(trees.marks.keys().map(|top| &**top), |link| matches!(link, Link::Child(_)));
    let drafts = Vec::from_iter(document.nodes.keys().filter(|id| !written.contains(*id)).map(|id| &**id));
    let remarks = [
        (is_new, "Leaves are named, with their ports; their logic is for you to register in C++.".into()),
        (!document.blackboard.is_empty(), "XML has no place for the blackboard's first values.".into()),
        (!drafts.is_empty(), format!("These drafts are left out: {}.", drafts.join(", "))),
    ];
    Ok((
        texts.swap_remove(0),
        remarks.into_iter().filter(|remark| remark.0).map(|remark: (bool, String)| remark.1 + "\n").collect(),
    ))
}

struct Writer<'a> {
    document: &'a Document,
    file: usize,
    is_format_3: bool,
    newline: &'static str,
    step: String,
    text: String,
    refused: &'a mut Vec<(Id, NoCounterpart)>,
}

/// Where an element goes.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    depth: usize,
    /// That of a new element there.
    indent: &'a str,
    is_reactive: bool,
}

impl<'a> Writer<'a> {
    fn lines(&self, indent: &str, comments: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        comments
            .into_iter()
            .map(|comment| format!("{}{indent}<!--{}-->", self.newline, comment.as_ref()))
            .collect()
    }

    fn file(&mut self, file: &FileOrigin, trees: impl Iterator<Item = (&'a Id, &'a Mark)>) {
        let is_written = |mark: &Mark| {
            matches!(
                mark.part.and_then(|part| file.content.get(part)),
                Some(Part::Tree { .. } | Part::Included { .. })
            )
        };
        let (old, new): (Vec<_>, Vec<_>) = trees.partition(|(_, mark)| is_written(mark));
        let old: HashMap<_, _> = old.into_iter().map(|tree| (tree.1.part, tree)).collect();
        let mut root = file.markup.clone();
        rewrite(
            &mut root,
            "root",
            &file.attributes,
            (!file.content.is_empty() || !new.is_empty()).then_some(self.newline),
        );
        self.text.extend([&*root.lead, &root.open]);
        // New trees go after the last one, and before the models.
        let last_tree = file.content.iter().rposition(|part| matches!(part, Part::Tree { .. }));
        for index in 0..=file.content.len() {
            for (top, mark) in new.iter().filter(|_| index == last_tree.map_or(0, |last| last + 1)) {
                self.tree(top, mark, Attributes::new(), None, &[]);
            }
            match (file.content.get(index), old.get(&Some(index))) {
                (Some(Part::Text(text)), _) => self.text += text,
                (Some(Part::Tree { attributes, markup, last_comments }), Some((top, mark))) => {
                    self.tree(top, mark, attributes.clone(), markup.clone(), last_comments)
                }
                _ => {}
            }
        }
        self.text.extend([root.close, root.trail]);
    }

    fn tree(
        &mut self,
        top: &Id,
        mark: &Mark,
        mut attributes: Attributes,
        markup: Option<Markup>,
        last_comments: &[String],
    ) {
        let own_line = format!("{}{}", self.newline, self.step);
        let mut markup = markup.unwrap_or_else(|| Markup { lead: own_line.clone(), ..Markup::default() });
        let indent = markup.indent().unwrap_or(&self.step).to_owned();
        let (inner, is_empty) =
            (format!("{indent}{}", self.step), self.document.node(top).is_none_or(is_placeholder));
        if !mark.name.is_empty() {
            attributes.insert("ID".into(), mark.name.clone());
        }
        let closing = format!("{}{}{indent}", self.lines(&inner, last_comments), self.newline);
        let has_content = !is_empty || markup.open.is_empty();
        rewrite(&mut markup, "BehaviorTree", &attributes, has_content.then_some(&closing));
        self.text.extend([&*markup.lead, &markup.open]);
        if !is_empty {
            self.node(top, Surroundings { depth: 0, indent: &inner, is_reactive: false });
        }
        self.text.extend([markup.close, markup.trail]);
    }

    /// The node that has the element, with the conditions and the notes of the nodes above it that hold those.
    fn unwrapped(&self, id: &Id) -> Option<(&'a Node, Attributes, Vec<&'a str>)> {
        let (mut node, mut conditions, mut notes) = (self.document.node(id)?, Attributes::new(), Vec::new());
        for _ in 0..MOST_LEVELS {
            let origin = NodeOrigin::of(node);
            if !origin.tag.is_empty() || node.kind != Kind::Control || origin.seal.is_empty() {
                return Some((node, conditions, notes));
            }
            let [child] = &node.children[..] else { return None };
            for (name, code) in origin.attributes.into_iter().filter(|_| !node.disabled) {
                conditions.insert(name, code).is_none().then_some(())?;
            }
            if node.disabled {
                conditions.insert("_skipIf".into(), "true".into());
            }
            notes.extend(node.note.as_deref().filter(|note| seal_of_text(note) != origin.note_seal));
            node = self.document.node(&child.node)?;
        }
        None
    }

    /// The indentation of a child that is still where it was.
    fn indent_among(&self, node: &Node, depth: usize) -> Option<String> {
        node.children.iter().find_map(|child| {
            let origin = NodeOrigin::of(self.unwrapped(&child.node)?.0);
            origin.at.filter(|at| (at.0, at.2) == (self.file, depth))?;
            origin.markup?.indent().map(String::from)
        })
    }

    fn node(&mut self, id: &Id, index: Surroundings<'_>) {
        let Some((node, mut conditions, notes)) =
            self.unwrapped(id).filter(|_| index.depth <= MOST_LEVELS + 2)
        else {
            return self.refused.push((id.clone(), NoCounterpart::Conditions));
        };
        let origin = NodeOrigin::of(node);
        let mut head = Head::of(&origin);
        if is_placeholder(node) {
            head.tag = "Sequence".into();
        }
        if node.disabled {
            let test = conditions.get("_skipIf").map_or("true".into(), |test| format!("true || ({test})"));
            conditions.insert("_skipIf".into(), test);
        }
        if self.is_format_3 && !conditions.is_empty() {
            self.refused.push((
                id.clone(),
                NoCounterpart::NotInFormat3("pre- and post-conditions, and no disabled nodes".into()),
            ));
        }
        // The library takes only the short form under a `ReactiveSequence`.
        if index.is_reactive
            && !origin.was_reactive
            && !self.is_format_3
            && !head.is_call()
            && is_name(head.name())
            && is_model_name(head.name())
        {
            head.tag = head.name().into();
            head.attributes.shift_remove("ID");
        }
        head.attributes.extend(conditions);
        let markup = self.markup(node, &origin, &head, &notes, index);
        self.text.extend([&*markup.lead, &markup.open]);
        let own = markup.indent().unwrap_or(index.indent);
        let inner = self.indent_among(node, index.depth + 1).unwrap_or_else(|| format!("{own}{}", self.step));
        for child in &node.children {
            self.node(
                &child.node,
                Surroundings {
                    depth: index.depth + 1,
                    indent: &inner,
                    is_reactive: head.name() == "ReactiveSequence",
                },
            );
        }
        self.text.extend([markup.close, markup.trail]);
    }

    fn markup(
        &self,
        node: &Node,
        origin: &NodeOrigin,
        head: &Head,
        more_notes: &[&str],
        index: Surroundings<'_>,
    ) -> Markup {
        let own_line = |indent: &str| format!("{}{indent}", self.newline);
        let new = || Markup {
            lead: self.lines(index.indent, &origin.comments) + &own_line(index.indent),
            ..Markup::default()
        };
        let mut markup = origin.markup.clone().unwrap_or_else(new);
        if origin.at.is_some_and(|at| (at.0, at.2) != (self.file, index.depth)) {
            reindent(&mut markup, index.indent);
        }
        let indent = markup.indent().unwrap_or(index.indent).to_owned();
        let has_its_note = node.note.as_deref().map(seal_of_text).unwrap_or_default() == origin.note_seal;
        if !has_its_note || !more_notes.is_empty() {
            let lines = more_notes.iter().copied().chain(node.note.as_deref()).flat_map(str::lines);
            let lines = lines.filter(|line| !origin.other_notes.iter().any(|other| other == line));
            let comments =
                lines.map(|line| format!(" {} ", printable(line).replace("--", "- -").replace("--", "- -")));
            let blank = &markup.lead[..markup.lead.len() - markup.lead.trim_start().len()];
            let blank_lines = blank.rsplit_once('\n').map_or("", |(before, _)| before.trim_end_matches('\r'));
            markup.lead = format!("{blank_lines}{}{}", self.lines(&indent, comments), own_line(&indent));
        }
        let last_comments = if has_its_note { &origin.last_comments[..] } else { &[] };
        let closing = self.lines(&format!("{indent}{}", self.step), last_comments) + &own_line(&indent);
        rewrite(
            &mut markup,
            &head.tag,
            &head.attributes,
            (!node.children.is_empty() || !last_comments.is_empty()).then_some(&closing),
        );
        markup
    }
}
