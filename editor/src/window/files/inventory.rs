//! The scripts and graphs in a project's folder, for the palette.

use arbitree_graph::kinds::KINDS;
use arbitree_graph::{Folder, Kind};

const MOST_FILES: usize = 300;
/// Enough of a file to tell what it is.
const LARGEST_LOOKED_AT: u64 = 1 << 20;

pub(in crate::window) struct Script {
    pub(in crate::window) path: String,
    /// The type whose required function it has.
    pub(in crate::window) kind: Option<Kind>,
    pub(in crate::window) is_world: bool,
    /// Its opening comment.
    pub(in crate::window) summary: String,
    /// The names that follow `ctx.params.` in it.
    pub(in crate::window) params: Vec<String>,
}

#[derive(Default)]
pub(in crate::window) struct Inventory {
    pub(in crate::window) scripts: Vec<Script>,
    pub(in crate::window) graphs: Vec<String>,
}

impl Inventory {
    pub(super) fn of(folder: &Folder, own_name: &str) -> Self {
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
            scripts: texts("rhai").map(|(text, path)| Script::of(path, &text)).collect(),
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
    fn of(path: String, text: &str) -> Self {
        let spec = KINDS.iter().find(|spec| {
            spec.functions.first().is_some_and(|call| text.contains(&format!("fn {}(", call.name())))
        });
        let comment: Vec<&str> =
            text.lines().map_while(|line| line.strip_prefix("//")).map(str::trim).take(3).collect();
        let names = text.split("ctx.params.").skip(1).filter_map(|rest| {
            let end = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_')?;
            (end > 0 && !rest[end..].starts_with('(')).then(|| rest[..end].to_owned())
        });
        let params = indexmap::IndexSet::<String>::from_iter(names).into_iter().collect();
        Self {
            summary: if comment.is_empty() { path.clone() } else { comment.join(" ") },
            kind: spec.map(|spec| spec.kind),
            is_world: text.contains("fn observe(") && text.contains("fn step("),
            path,
            params,
        }
    }
}
