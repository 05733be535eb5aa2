//! What a graph keeps of its XML, so that export can write it as it was.

use arbitree_core::random;
use arbitree_graph::{Folder, Json, Logic, Node};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::dom::Attributes;

/// A node's `xml`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct NodeOrigin {
    /// Empty for a node that stands for its child's pre- and post-conditions, or for an empty tree.
    pub(super) tag: String,
    #[serde(skip_serializing_if = "Attributes::is_empty")]
    pub(super) attributes: Attributes,
    /// Those before the element, and those at the end of its content.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) comments: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) last_comments: Vec<String>,
    /// The `ID` of the tree whose top it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tree: Option<String>,
    /// Of the node, and of its note, as they were imported.
    pub(super) seal: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) note_seal: String,
}

/// The document's `xml`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FileOrigin {
    pub(super) before: Vec<String>,
    pub(super) attributes: Attributes,
    pub(super) content: Vec<Part>,
    pub(super) after: Vec<String>,
    /// The `ID` of the tree that was the root.
    pub(super) main: String,
    /// The name of the file, and the seal of its content.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) source: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) source_seal: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Part {
    /// A comment, an include or the node models, as written.
    Text(String),
    Tree {
        attributes: Attributes,
        last_comments: Vec<String>,
    },
    /// A tree of another file. It is not written, and so must not have changed.
    Included {
        id: String,
        file: String,
        seal: String,
    },
}

pub(super) fn origin<T: DeserializeOwned>(xml: &Option<Json>) -> Option<T> {
    T::deserialize(xml.as_ref()?).ok()
}

pub(super) fn seal_of_text(text: &str) -> String {
    format!("{:016x}", random::stream(text))
}

/// Changes with all that the node's element depends on. A subtree's root may be renamed.
pub(super) fn seal(node: &Node, tag: &str, folder: &Folder) -> String {
    let logic = match &node.logic {
        Logic::Script(path) if stands_for_code(tag) => folder.read(path).unwrap_or_default().to_string(),
        Logic::Expr(body) if stands_for_code(tag) => body.clone(),
        _ => String::new(),
    };
    let settings =
        Vec::from_iter(node.settings.iter().filter(|(key, _)| *key != "root" && !node.kind.has_logic()));
    seal_of_text(
        &json!([node.kind.name(), node.name, node.disabled, logic, settings, node.params]).to_string(),
    )
}

/// Whether the node's logic was translated from the XML, and so cannot go back once it is edited.
pub(super) fn stands_for_code(tag: &str) -> bool {
    ["", "Script", "ScriptCondition", "Precondition"].contains(&tag)
}
