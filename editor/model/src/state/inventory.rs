//! The scripts and graphs in a project's folder, for the palette.

use std::collections::HashMap;
use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_agent::script::{Outline, ScriptLanguage, Snippet};
use arbitree_graph::kinds::KINDS;
use arbitree_graph::params::{self, Declaration};
use arbitree_graph::{Document, Folder, Kind, Project};
use arbitree_scripting::Rhai;

#[derive(Clone, Default)]
pub struct Script {
    pub path: String,
    pub(crate) text: Text,
    /// The type whose required function it has.
    pub kind: Option<Kind>,
    pub is_world: bool,
    /// Its opening comment.
    pub summary: String,
    /// The names that follow `ctx.params.` in it.
    pub params: Vec<String>,
    pub declared: Vec<Declaration>,
    /// The keys that it names, each with whether it writes it.
    pub keys: Vec<(String, bool)>,
    pub imports: Vec<String>,
    /// Its syntax error, with the line.
    pub error: Option<(Option<usize>, String)>,
}

#[derive(Default)]
pub struct Inventory {
    pub scripts: Vec<Script>,
    pub graphs: Vec<String>,
    /// It rises when a script changes.
    pub version: u64,
    /// Those of the graphs that declare parameters, by path.
    pub subtree_params: HashMap<String, Arc<Document>>,
}

impl Inventory {
    /// Each file comes as its text and its path.
    pub fn of(
        scripts: Vec<(Text, String)>,
        json: Vec<(Text, String)>,
        own_name: &str,
        before: &Self,
    ) -> Self {
        let graphs = json.into_iter().filter(|(text, path)| {
            path != own_name && text.contains("\"nodes\"") && text.contains("\"root\"")
        });
        let graphs = Vec::from_iter(graphs);
        let with_params = graphs.iter().filter(|(text, _)| text.contains("\"declared_params\""));
        let parsed = |(text, path): &(Text, String)| {
            Some((path.clone(), Project::parse(path, text.clone(), Folder::default()).ok()?.document))
        };
        let is_same =
            scripts.iter().map(|it| (&it.0, &it.1)).eq(before.scripts.iter().map(|it| (&it.text, &it.path)));
        Self {
            version: before.version + u64::from(!is_same),
            subtree_params: with_params.filter_map(parsed).collect(),
            scripts: scripts
                .into_iter()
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
        let Some(Outline { functions, params, imports, .. }) = Rhai::default().outline(Snippet::File(&text))
        else {
            let error = arbitree_scripting::syntax_error(&text);
            return Self { path, text, summary, error, ..before.cloned().unwrap_or_default() };
        };
        let spec = KINDS
            .iter()
            .find(|spec| spec.functions.first().is_some_and(|call| functions.contains(call.name())));
        let is_world = functions.contains("observe") && functions.contains("step");
        Self {
            declared: params::of_script(&text),
            keys: arbitree_scripting::keys::keys(Snippet::File(&text)),
            imports,
            error: None,
            path,
            text,
            kind: spec.map(|spec| spec.kind),
            is_world,
            summary,
            params,
        }
    }
}
