//! Whether an XML file is one that an export of a graph may replace unasked.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use arbitree_agent::script::ScriptLanguage;
use arbitree_graph::Document;
use arbitree_graph::internal::text::read_bytes;

use super::dom::{self, Attributes};
use super::origin::{NodeOrigin, Origin, seal_of_text};

/// An element's tag and sorted attributes, or with no tag, a comment.
type Piece = (String, Vec<(String, String)>);

fn piece(tag: &str, attributes: &Attributes) -> Piece {
    (tag.into(), attributes.clone().sorted_by(|one, _, other, _| one.cmp(other)).collect())
}

/// Changes with a file's content, but not with its white space.
pub(super) fn seal_of_content(text: &str) -> String {
    seal_of_text(&serde_json::json!(pieces(text)).to_string())
}

/// In the order that the seals of older graphs have.
fn pieces(text: &str) -> Option<Vec<Piece>> {
    let comment = |comment: &String| (String::new(), vec![(String::new(), comment.replace("\r\n", "\n"))]);
    let (whole, mut found) = (dom::parse("", text).ok()?, Vec::new());
    let mut waiting = vec![Ok(&whole)];
    while let Some(item) = waiting.pop() {
        match item {
            Err(text) => found.push(comment(text)),
            Ok(element) => {
                found.extend((!element.tag.is_empty()).then(|| piece(&element.tag, &element.attributes)));
                waiting.extend(
                    element
                        .children
                        .iter()
                        .flat_map(|child| child.comments.iter().map(Err).chain([Ok(child)])),
                );
                waiting.extend(element.other_comments.iter().map(Err));
            }
        }
    }
    Some(found)
}

/// Whether a file is laid out as the export of a graph that is not from XML.
fn is_as_written_here(old: &str, path: &Path, language: &dyn ScriptLanguage) -> bool {
    let Ok(mut import) = crate::import(path, &[], language) else { return false };
    for node in Arc::make_mut(&mut import.project.document).nodes.values_mut() {
        NodeOrigin::change(Arc::make_mut(node), |origin| {
            (origin.markup, origin.note_seal) = Default::default()
        });
    }
    !old.starts_with("<?") && super::xml(&import.project).is_ok_and(|(text, _)| text == old)
}

/// Whether the file at `path` is the one that `document` was imported from, or an earlier export of it.
/// `exported` is its export now. XML carries no mark of who wrote it, so this goes by its content.
pub fn is_xml_of(document: &Document, exported: &str, path: &Path, language: &dyn ScriptLanguage) -> bool {
    let Ok((old, _)) = read_bytes(path).and_then(|bytes| super::encoding::decode(&bytes)) else {
        return false;
    };
    let origin = Origin::of(document);
    if origin.source_seal == seal_of_content(&old) {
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
    if document.xml.is_none() {
        // The export of a graph that was drawn here lists its leaves in a model.
        return with_tag(&old_pieces, "TreeNodesModel") == with_tag(&known, "TreeNodesModel")
            && is_as_written_here(&old, path, language);
    }
    known.extend(
        document
            .nodes
            .values()
            .map(|node| NodeOrigin::of(node))
            .map(|node| piece(&node.tag, &node.attributes)),
    );
    // In the file that the graph came from, an earlier export may have set other values, but nothing else.
    let tags: HashSet<&String> = known.iter().map(|piece| &piece.0).filter(|tag| !tag.is_empty()).collect();
    let is_source = path.file_name().is_some_and(|name| *name == *origin.files[0].path);
    old_pieces.iter().all(|piece| known.contains(piece) || (is_source && tags.contains(&piece.0)))
}
