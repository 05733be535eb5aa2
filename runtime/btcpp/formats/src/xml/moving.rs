//! Saving a project's first file under another name, perhaps in another folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_agent::script::join_path;
use arbitree_graph::refusal::Refusal;
use arbitree_graph::{Document, Project};
use serde_json::json;

use super::dom;
use super::origin::{FileOrigin, Origin, Part};
use super::project::{Contents, save};
use super::tag::rewrite;

/// What each file holds once the first is `name` in `folder`, by its path from there. The other files stay where
/// they are, and the first file's includes and its side file lead to them. Both folders are absolute and without links.
pub fn moved(project: &Project, old_folder: &Path, folder: &Path, name: &str) -> Result<Contents, Refusal> {
    let (mut project, mut origin) = (project.clone(), Origin::of(&project.document));
    if folder != old_folder {
        let from_new = |path: &str| {
            let file = PathBuf::from(join_path(&old_folder.to_string_lossy().replace('\\', "/"), path));
            pathdiff::diff_paths(&file, folder).unwrap_or(file).to_string_lossy().replace('\\', "/")
        };
        let others = origin.files[1..].to_vec();
        origin.files[0].content.iter_mut().for_each(|part| redirect(part, old_folder, &others, &from_new));
        // These were found beside the first file, or in a folder that was named just for this once.
        for file in others.iter().filter(|file| !file.is_included) {
            let has_trees = file.content.iter().any(|part| matches!(part, Part::Tree { .. }));
            let listed = if has_trees { &mut origin.further_trees } else { &mut origin.loaded_models };
            if !listed.contains(&file.path) {
                listed.push(file.path.clone());
            }
        }
        let paths = origin.files.iter_mut().map(|file| &mut file.path);
        paths
            .chain(&mut origin.further_trees)
            .chain(&mut origin.loaded_models)
            .for_each(|path| *path = from_new(path));
    }
    (project.name, origin.files[0].path) = (name.into(), name.into());
    Arc::<Document>::make_mut(&mut project.document).xml = Some(json!(origin));
    save(&project)
}

/// Makes an `<include>` with a relative path lead to the same file from the new folder.
fn redirect(part: &mut Part, old_folder: &Path, others: &[FileOrigin], from_new: &dyn Fn(&str) -> String) {
    let Part::Text(text) = part else { return };
    let Ok(mut whole) = dom::parse("", text) else { return };
    let Some(include) =
        whole.children.first_mut().filter(|it| it.tag == "include" && it.get("ros_pkg").is_none())
    else {
        return;
    };
    let Some(path) = include.get("path").map(|path| path.replace('\\', "/")) else { return };
    if Path::new(&path).has_root() {
        return;
    }
    // It may also have been found from a folder further up, or from one on the search path.
    let is_meant =
        |file: &&FileOrigin| file.is_included && Path::new(&file.path).ends_with(join_path("", &path));
    let found = others.iter().find(is_meant).filter(|_| !old_folder.join(&path).is_file());
    include.attributes.insert("path".into(), from_new(found.map_or(&path, |file| &file.path)));
    rewrite(&mut include.markup, "include", &include.attributes, None);
    *text = whole.whole_text();
}
