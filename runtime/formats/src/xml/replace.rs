//! Whether an XML file is one that an export of a graph may replace unasked.

use std::collections::HashSet;
use std::path::Path;

use arbitree_agent::script::ScriptLanguage;
use arbitree_graph::Document;

use super::dom::{self, Attributes, Item};
use super::origin::{FileOrigin, NodeOrigin, origin, seal_of_text};

/// An element's tag and sorted attributes, or with no tag, a comment.
type Piece = (String, Vec<(String, String)>);

fn piece(tag: &str, attributes: &Attributes) -> Piece {
    (tag.into(), attributes.clone().sorted_by(|one, _, other, _| one.cmp(other)).collect())
}

/// Changes with a file's content, but not with its white space.
pub(super) fn seal_of_content(text: &str) -> String {
    seal_of_text(&serde_json::json!(pieces(text)).to_string())
}

fn pieces(text: &str) -> Option<Vec<Piece>> {
    let (mut waiting, mut found) = (dom::parse("", text).ok()?, Vec::new());
    while let Some(item) = waiting.pop() {
        match item {
            Item::Comment(comment) => found.push((String::new(), vec![(String::new(), comment)])),
            Item::Element(element) => {
                waiting.extend(element.items);
                found.push(piece(&element.tag, &element.attributes));
            }
        }
    }
    Some(found)
}

/// Whether the file at `path` is the one that `document` was imported from, or an earlier export of it.
/// `exported` is its export now. XML carries no mark of who wrote it, so this goes by its content.
pub fn is_xml_of(document: &Document, exported: &str, path: &Path, language: &dyn ScriptLanguage) -> bool {
    let Ok(old) = arbitree_graph::internal::text::read(path) else { return false };
    let imported = origin::<FileOrigin>(&document.xml);
    if imported.as_ref().is_some_and(|file| file.source_seal == seal_of_content(&old)) {
        return true;
    }
    let [Some(old_pieces), Some(mut known)] =
        [&old, exported].map(|text| pieces(text).map(HashSet::from_iter))
    else {
        return false;
    };
    let with_tag = |pieces: &HashSet<Piece>, tag: &str| {
        HashSet::<Piece>::from_iter(pieces.iter().filter(|piece| piece.0 == tag).cloned())
    };
    if with_tag(&old_pieces, "BehaviorTree") != with_tag(&known, "BehaviorTree") {
        return false;
    }
    let is_as_written_here = || {
        let rewritten = crate::import(path, &[], language).and_then(|import| super::xml(&import.project));
        rewritten.is_ok_and(|(text, _)| text == old)
    };
    let Some(imported) = imported else {
        // The export of a graph that was drawn here lists its leaves in a model.
        return with_tag(&old_pieces, "TreeNodesModel") == with_tag(&known, "TreeNodesModel")
            && is_as_written_here();
    };
    let origins = document.nodes.values().filter_map(|node| origin::<NodeOrigin>(&node.xml));
    known.extend(origins.map(|node| piece(&node.tag, &node.attributes)));
    old_pieces.is_subset(&known)
        || (path.file_name().is_some_and(|name| *name == *imported.source) && is_as_written_here())
}
