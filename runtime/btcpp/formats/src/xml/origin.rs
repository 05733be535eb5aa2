//! What a graph keeps of its XML, so that it can be written as it was.

use arbitree_core::random;
use arbitree_graph::settings::ROOT;
use arbitree_graph::{Document, Folder, Json, Logic, Node};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::dom::{Attributes, Markup};
use super::encoding::FileEncoding;
use super::side::SideNode;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A node's `xml`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct NodeOrigin {
    /// Empty for a node that stands for its child's pre- and post-conditions, or for an empty tree.
    pub(super) tag: String,
    /// They hold for as long as `seal` does.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) attributes: Attributes,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) markup: Option<Markup>,
    /// Where the element was: the index of its file, its line, and its depth in its tree.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) at: Option<(usize, usize, usize)>,
    /// It was a child of a `ReactiveSequence`.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) was_reactive: bool,
    /// The lines of its note that are not from the comments before it.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) other_notes: Vec<String>,
    /// Older graphs have these in place of `markup`: the comments before it, and those at the end of its content.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) comments: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) last_comments: Vec<String>,
    /// The `ID` of the tree whose top it is.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) tree: Option<String>,
    /// The index of that tree's file, and unless the tree is new, its index in the file's content.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) tree_at: Option<(usize, Option<usize>)>,
    /// Of the node, and of its note, as they were made from the element.
    pub(super) seal: String,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) note_seal: String,
}

impl NodeOrigin {
    pub(super) fn of(node: &Node) -> Self {
        node.xml.as_ref().and_then(|xml| Self::deserialize(xml).ok()).unwrap_or_default()
    }

    pub(super) fn change(node: &mut Node, change: impl FnOnce(&mut Self)) {
        let mut origin = Self::of(node);
        change(&mut origin);
        node.xml = Some(json!(origin));
    }
}

/// The document's `xml`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Origin {
    /// The one that was opened comes first.
    pub(super) files: Vec<FileOrigin>,
    /// The `ID` of the tree that was the root.
    pub(super) main: String,
    /// A whole folder was opened, so no file names the root.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) is_folder: bool,
    /// The side file names the root.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) is_root_chosen: bool,
    /// The files of node models that were loaded in the window.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) loaded_models: Vec<String>,
    /// The side file's `trees`.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) further_trees: Vec<String>,
    /// The side file's entries whose nodes are not found, and its root if that is not. A save keeps them.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) unplaced: IndexMap<String, SideNode>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) missing_root: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FileOrigin {
    /// From the first file's folder.
    pub(super) path: String,
    pub(super) is_format_3: bool,
    /// Another file has an `<include>` for it.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) is_included: bool,
    #[serde(skip_serializing_if = "FileEncoding::is_plain")]
    pub(super) encoding: FileEncoding,
    /// The attributes of `<root>`.
    pub(super) attributes: Attributes,
    pub(super) markup: Markup,
    pub(super) content: Vec<Part>,
    /// Of its text.
    pub(super) seal: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Part {
    /// An include or the node models as written, with the white space before them.
    Text(String),
    Tree {
        attributes: Attributes,
        #[serde(default)]
        markup: Option<Markup>,
        /// Only older graphs have these.
        #[serde(default, skip_serializing_if = "is_default")]
        last_comments: Vec<String>,
    },
    /// In older graphs, a tree of another file. It is not written, and so must not have changed.
    Included { id: String, file: String, seal: String },
}

/// The document's `xml` in graphs that were imported before the files' text was kept.
#[derive(Default, Deserialize)]
#[serde(default)]
struct OlderOrigin {
    before: Vec<String>,
    attributes: Attributes,
    content: Vec<Part>,
    after: Vec<String>,
    source: String,
}

impl From<OlderOrigin> for FileOrigin {
    fn from(older: OlderOrigin) -> Self {
        let lines = |comments: Vec<String>| {
            String::from_iter(comments.iter().map(|comment| format!("<!--{comment}-->\n")))
        };
        let on_its_line =
            |part| if let Part::Text(text) = part { Part::Text(format!("\n  {text}")) } else { part };
        Self {
            path: older.source,
            is_format_3: older.attributes.get("BTCPP_format").is_none_or(|format| format.trim() != "4"),
            attributes: older.attributes,
            markup: Markup {
                lead: lines(older.before),
                open: "<root>".into(),
                close: "\n</root>".into(),
                trail: format!("\n{}", lines(older.after)),
            },
            content: older.content.into_iter().map(on_its_line).collect(),
            ..Self::default()
        }
    }
}

impl Origin {
    /// It has at least one file: for a graph that is not from XML, an empty one of format 4.
    pub(super) fn of(document: &Document) -> Self {
        let new = json!({ "attributes": { "BTCPP_format": "4" } });
        let xml: &Json = document.xml.as_ref().unwrap_or(&new);
        let mut origin = Self::deserialize(xml).unwrap_or_default();
        if origin.files.is_empty() {
            origin.files.push(OlderOrigin::deserialize(xml).unwrap_or_default().into());
        }
        origin
    }

    pub(super) fn file(&self, index: usize) -> &FileOrigin {
        self.files.get(index).unwrap_or(&self.files[0])
    }
}

impl FileOrigin {
    /// The line end and one step of indentation that the file uses.
    pub(super) fn style(&self) -> (&'static str, String) {
        let leads = self.content.iter().map(|part| match part {
            Part::Tree { markup: Some(markup), .. } => markup.lead.as_str(),
            Part::Text(text) => &text[..text.len() - text.trim_start().len()],
            _ => "",
        });
        let indent = leads
            .filter_map(|lead| lead.rsplit_once('\n'))
            .map(|(_, indent)| indent)
            .find(|indent| !indent.is_empty() && indent.trim().is_empty());
        (if self.markup.close.contains("\r\n") { "\r\n" } else { "\n" }, indent.unwrap_or("  ").into())
    }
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
    let settings = Vec::from_iter(
        node.settings.iter().filter(|(key, _)| *key != ROOT.spec.name && !node.kind.has_logic()),
    );
    seal_of_text(
        &json!([node.kind.name(), node.name, node.disabled, logic, settings, node.params]).to_string(),
    )
}

/// Whether the element's own code is the node's logic, so that Rhai in its place cannot go back to XML.
pub(super) fn stands_for_code(tag: &str) -> bool {
    ["", "Script", "ScriptCondition", "Precondition"].contains(&tag)
}
