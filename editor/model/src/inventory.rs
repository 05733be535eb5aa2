//! The scripts and graphs in a project's folder, for the palette.

use std::collections::HashMap;
use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_agent::script::{Outline, ScriptLanguage, Snippet};
use arbitree_graph::kinds::KINDS;
use arbitree_graph::params::{self, Declaration};
use arbitree_graph::{Document, Folder, Kind, Project};
use arbitree_scripting::Rhai;

const MOST_FILES: usize = 300;
/// Enough of a file to tell what it is.
const LARGEST_LOOKED_AT: u64 = 1 << 20;

#[derive(Clone, Default)]
pub struct Script {
    pub path: String,
    text: Text,
    /// The type whose required function it has.
    pub kind: Option<Kind>,
    pub is_world: bool,
    /// Its opening comment.
    pub summary: String,
    /// The names that follow `ctx.params.` in it.
    pub params: Vec<String>,
    pub declared: Vec<Declaration>,
}

#[derive(Default)]
pub struct Inventory {
    pub scripts: Vec<Script>,
    pub graphs: Vec<String>,
    /// Those of the graphs that declare parameters, by path.
    pub subtree_params: HashMap<String, Arc<Document>>,
}

impl Inventory {
    pub fn of(folder: &Folder, own_name: &str, before: &Self) -> Self {
        let is_small = |path: &String| {
            folder
                .disk
                .as_ref()
                .and_then(|disk| disk.join(path).metadata().ok())
                .is_none_or(|found| found.len() <= LARGEST_LOOKED_AT)
        };
        let texts = |extension| {
            folder
                .list(extension)
                .into_iter()
                .take(MOST_FILES)
                .filter(is_small)
                .filter_map(|path| Some((folder.read(&path).ok()?, path)))
        };
        let graphs = texts("json").filter(|(text, path)| {
            path != own_name && text.contains("\"nodes\"") && text.contains("\"root\"")
        });
        let graphs = Vec::from_iter(graphs);
        let with_params = graphs.iter().filter(|(text, _)| text.contains("\"declared_params\""));
        let parsed = |(text, path): &(Text, String)| {
            Some((path.clone(), Project::parse(path, text.clone(), Folder::default()).ok()?.document))
        };
        Self {
            subtree_params: with_params.filter_map(parsed).collect(),
            scripts: texts("rhai")
                .map(|(text, path)| {
                    let known = before.script(&path);
                    Script::of(path, text, known)
                })
                .collect(),
            graphs: graphs.into_iter().map(|(_, path)| path).collect(),
        }
    }

    pub fn script(&self, path: &str) -> Option<&Script> {
        self.scripts.iter().find(|script| script.path == path)
    }
}

impl Script {
    /// A script with a syntax error keeps what was known of it before.
    fn of(path: String, text: Text, before: Option<&Self>) -> Self {
        if let Some(same) = before.filter(|before| before.text == text) {
            return same.clone();
        }
        let comment: Vec<&str> = text
            .lines()
            .map_while(|line| line.strip_prefix("//"))
            .map(str::trim)
            .filter(|line| !line.starts_with("@param"))
            .take(3)
            .collect();
        let summary = if comment.is_empty() { path.clone() } else { comment.join(" ") };
        let Some(Outline { functions, params, .. }) = Rhai::default().outline(Snippet::File(&text)) else {
            return Self { path, text, summary, ..before.cloned().unwrap_or_default() };
        };
        let spec = KINDS
            .iter()
            .find(|spec| spec.functions.first().is_some_and(|call| functions.contains(call.name())));
        let is_world = functions.contains("observe") && functions.contains("step");
        Self {
            declared: params::of_script(&text),
            path,
            text,
            kind: spec.map(|spec| spec.kind),
            is_world,
            summary,
            params,
        }
    }
}
