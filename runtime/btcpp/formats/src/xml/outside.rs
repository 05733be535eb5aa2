//! What an imported graph takes of XML files from outside its folder: the trees that it calls, and node models.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use arbitree_graph::sharing::{remove_xml_comments, retain_nodes, xml_file_of};
use arbitree_graph::{Document, Folder, Id, Problem, Project, Reader};
use quick_xml::events::Event;
use serde_json::json;

use super::dom::Markup;
use super::models::list_in;
use super::origin::{Origin, Part, seal_of_text};
use super::trees::Trees;
use super::write::write;
use crate::import::Draft;

fn without_comments(text: &str) -> String {
    let (mut reader, mut kept) = (quick_xml::Reader::from_str(text), String::new());
    reader.config_mut().allow_dangling_amp = true;
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Eof) | Err(_) => return kept,
            Ok(Event::Comment(_)) => {}
            Ok(_) => kept += &text[start..reader.buffer_position() as usize],
        }
    }
}

/// The nodes that `starts` lead to, also through calls.
fn reached_from<'a>(document: &'a Document, starts: impl Iterator<Item = &'a Id>) -> HashSet<Id> {
    let (mut reached, mut waiting) = (HashSet::new(), Vec::from_iter(starts.map(|id| &**id)));
    while let Some(id) = waiting.pop() {
        if let Some((_, node)) =
            document.nodes.get_key_value(id).filter(|(id, _)| reached.insert(Id::clone(id)))
        {
            waiting.extend(node.links().map(|(_, id)| id).chain(node.local_subtree_root()));
        }
    }
    reached
}

/// `name` is the file in `folder` that is being imported.
pub(super) fn leave_out_unused(folder: &Path, name: &str, draft: &mut Draft) {
    let (on_disk, mut origin) = (Folder::on_disk(folder), Origin::of(&draft.document));
    // Only a side file could keep these.
    origin.unplaced.clear();
    draft.document.xml = Some(json!(origin));
    let reader = Reader::new(&on_disk);
    let paths = origin.files.iter().skip(1).map(|file| file.path.clone());
    let outside = BTreeSet::from_iter(paths.filter(|path| reader.is_outside(path)));
    if outside.is_empty() {
        return;
    }
    let whole = draft.document.clone();
    let outside_file_of =
        |id: &Id| xml_file_of(&whole, &whole.nodes[id]).filter(|file| outside.contains(*file));
    let used = reached_from(
        &whole,
        whole.nodes.keys().filter(|id| outside_file_of(id).is_none()).chain(&whole.root),
    );
    retain_nodes(&mut draft.document, |id| used.contains(id));
    let mut named = BTreeSet::new();
    for (id, node) in &mut draft.document.nodes {
        if let Some(file) = outside_file_of(id) {
            remove_xml_comments(Arc::make_mut(node));
            named.insert(file);
        }
    }
    let marks = Trees::of(&draft.document, &origin).marks;
    let called = HashSet::<_>::from_iter(marks.values().map(|mark| (mark.file, mark.part)));
    for (index, file) in origin.files.iter_mut().enumerate().filter(|(_, file)| outside.contains(&file.path))
    {
        file.markup = Markup::default();
        // Trees go by their index in the content, so each part stays.
        for (position, part) in file.content.iter_mut().enumerate() {
            let is_models = list_in(part).is_some();
            match part {
                Part::Tree { markup, .. } if called.contains(&(index, Some(position))) => *markup = None,
                Part::Tree { .. } => *part = Part::Text(String::new()),
                Part::Text(text) => *text = if is_models { without_comments(text) } else { String::new() },
                Part::Included { .. } => {}
            }
        }
    }
    draft.document.xml = Some(json!(origin));
    // An export tells by the seal whether a tree of another file has been edited.
    if let Ok(written) = write(&Project::new(name, draft.document.clone(), on_disk.clone())) {
        let files =
            origin.files.iter_mut().zip(written.texts).filter(|(file, _)| outside.contains(&file.path));
        files.for_each(|(file, text)| file.seal = seal_of_text(&text));
        draft.document.xml = Some(json!(origin));
    }
    if !named.is_empty() {
        let files = Vec::from_iter(named).join(", ");
        let message = format!(
            "the graph holds the trees that it calls in these files from outside its folder: {files}"
        );
        draft.warnings.push(Problem::warning(name, message, "look at them before you pass it on"));
    }
}
