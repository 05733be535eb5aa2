//! The part of a graph that a run uses, which is all that goes into a recording or to an attached editor.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use arbitree_agent::Text;
use serde_json::json;

use crate::check::Library;
use crate::document::{Document, Id, Json, Node};
use crate::folder::Reader;
use crate::kinds::Kind;
use crate::project::Project;
use crate::rules::{named_nodes, texts_of_claims};

/// The XML file that a node was read from, by its path from the first file's folder.
pub fn xml_file_of<'a>(document: &'a Document, node: &Node) -> Option<&'a str> {
    let at = node.xml.as_ref()?.get("at")?.get(0)?.as_u64()?;
    document.xml.as_ref()?.get("files")?.get(at as usize)?.get("path")?.as_str()
}

/// Removes all that a node has from the comments in its XML.
pub fn remove_xml_comments(node: &mut Node) {
    node.note = None;
    let Some(xml) = node.xml.as_mut().and_then(Json::as_object_mut) else { return };
    for key in ["markup", "comments", "last_comments", "other_notes", "note_seal"] {
        xml.shift_remove(key);
    }
}

/// Removes the nodes that `keep` refuses, with their places on the canvas.
pub fn retain_nodes(document: &mut Document, keep: impl Fn(&Id) -> bool) {
    document.nodes.retain(|id, _| keep(id));
    document.layout.retain(|id, _| keep(id));
    document.frames.values_mut().for_each(|ids| ids.retain(&keep));
    document.frames.retain(|_, ids| !ids.is_empty());
    document.root.take_if(|root| !keep(root));
}

/// The graph without the nodes that no root reaches, and the text of each subtree file that has lost something.
/// Nodes from an XML file that `is_outside` lose their comments.
pub fn used_part(project: &Project, is_outside: impl Fn(&str) -> bool) -> (Document, BTreeMap<String, Text>) {
    let library = Library::load(project, &mut Reader::new(&project.folder));
    let (reached, mut used) = (library.reached(|_| true), vec![HashSet::new(); library.files.len()]);
    for at in library.node_refs().filter(|at| reached[*at]) {
        used[at.file].insert(library.id(at).clone());
    }
    let mut main = pruned(&project.document, &used[0], &is_outside);
    keep_drafts_of_rules(&mut main, &project.document);
    let mut changed = BTreeMap::new();
    for (file, used) in library.files.iter().zip(&used).skip(1) {
        let Ok(whole) = Project::open_in(project.folder.clone(), &file.name) else { continue };
        let mut part = pruned(&whole.document, used, &is_outside);
        // A run takes these from the main graph alone.
        part.world = None;
        part.roles.clear();
        part.rules.clear();
        part.assumptions.clear();
        if part != *whole.document {
            changed.insert(file.name.clone(), part.to_text().into());
        }
    }
    (main, changed)
}

fn pruned(whole: &Document, used: &HashSet<Id>, is_outside: &impl Fn(&str) -> bool) -> Document {
    let mut part = whole.clone();
    retain_nodes(&mut part, |id| used.contains(id));
    for node in part.nodes.values_mut().filter(|node| xml_file_of(whole, node).is_some_and(is_outside)) {
        remove_xml_comments(Arc::make_mut(node));
    }
    part.xml = whole.xml.as_ref().map(without_texts);
    part
}

/// The names and formats of a graph's XML files, without their comments, node models and other trees.
fn without_texts(xml: &Json) -> Json {
    let Some(files) = xml["files"].as_array() else { return json!({ "attributes": xml["attributes"] }) };
    let bare = |file: &Json| {
        let is_format_3 = file["is_format_3"] == true;
        let attributes = if is_format_3 { json!({}) } else { json!({ "BTCPP_format": "4" }) };
        json!({ "path": file["path"], "is_format_3": is_format_3, "attributes": attributes })
    };
    json!({ "files": Vec::from_iter(files.iter().map(bare)) })
}

/// A rule may name a draft, and would be an error without it. An empty node keeps the name.
fn keep_drafts_of_rules(part: &mut Document, whole: &Document) {
    for text in texts_of_claims(whole) {
        for (id, _) in named_nodes(text).into_iter().filter_map(|name| whole.nodes.get_key_value(&text[name]))
        {
            part.nodes.entry(id.clone()).or_insert_with(|| Node::new(Kind::Action).into());
        }
    }
}
