//! The scripts and graphs in a project's folder, for the palette.

use arbitree_agent::Text;
use arbitree_agent::internal::script::{Outline, ScriptCompiler, Snippet};
use arbitree_graph::internal::kinds::KINDS;
use arbitree_graph::{Folder, Kind};
use arbitree_scripting::Rhai;

const MOST_FILES: usize = 300;
/// Enough of a file to tell what it is.
const LARGEST_LOOKED_AT: u64 = 1 << 20;

#[derive(Clone, Default)]
pub(crate) struct Script {
    pub(crate) path: String,
    text: Text,
    /// The type whose required function it has.
    pub(crate) kind: Option<Kind>,
    pub(crate) is_world: bool,
    /// Its opening comment.
    pub(crate) summary: String,
    /// The names that follow `ctx.params.` in it.
    pub(crate) params: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Inventory {
    pub(crate) scripts: Vec<Script>,
    pub(crate) graphs: Vec<String>,
}

impl Inventory {
    pub(crate) fn of(folder: &Folder, own_name: &str, before: &Self) -> Self {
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
        Self {
            scripts: texts("rhai")
                .map(|(text, path)| {
                    let known = before.scripts.iter().find(|script| script.path == path);
                    Script::of(path, text, known)
                })
                .collect(),
            graphs: texts("json")
                .filter(|(text, path)| {
                    path != own_name && text.contains("\"nodes\"") && text.contains("\"root\"")
                })
                .map(|(_, path)| path)
                .collect(),
        }
    }
}

impl Script {
    /// A script with a syntax error keeps what was known of it before.
    fn of(path: String, text: Text, before: Option<&Self>) -> Self {
        if let Some(same) = before.filter(|before| before.text == text) {
            return same.clone();
        }
        let comment: Vec<&str> =
            text.lines().map_while(|line| line.strip_prefix("//")).map(str::trim).take(3).collect();
        let summary = if comment.is_empty() { path.clone() } else { comment.join(" ") };
        let Some(Outline { functions, params, .. }) = Rhai::default().outline(Snippet::File(&text)) else {
            return Self { path, text, summary, ..before.cloned().unwrap_or_default() };
        };
        let spec = KINDS
            .iter()
            .find(|spec| spec.functions.first().is_some_and(|call| functions.contains(call.name())));
        let is_world = functions.contains("observe") && functions.contains("step");
        Self { path, text, kind: spec.map(|spec| spec.kind), is_world, summary, params }
    }
}
