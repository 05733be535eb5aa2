//! Reading another version of the open graph, to show the differences from it.

use std::path::Path;
use std::sync::Arc;

use arbitree_formats::xml;
use arbitree_graph::saving::{Replaces, Save};
use arbitree_graph::{Document, Project};
use arbitree_model::Editor;
use arbitree_model::requests::{Pane, ViewChange};
use arbitree_model::state::Baseline;

use crate::git;

fn read(editor: &Editor, path: &Path) -> Result<Arc<Document>, String> {
    match &editor.workspace.xml {
        Some(files) => {
            xml::open(path, &files.lookup).map(|it| it.project.document).map_err(|it| it.to_string())
        }
        None => Project::open(path).map(|it| it.document).map_err(|it| it.to_string()),
    }
}

fn compare(
    editor: &mut Editor,
    title: String,
    document: Result<Arc<Document>, String>,
) -> Result<(), String> {
    let document =
        document.map_err(|cause| format!("The graph cannot be compared with {title}.\n\n{cause}"))?;
    editor.baseline = Some(Baseline::new(title, document));
    editor.refresh();
    editor.change_view(ViewChange::Show(Pane::Differences));
    Ok(())
}

pub(super) fn with_file(editor: &mut Editor, path: &Path) -> Result<(), String> {
    compare(editor, path.file_name().unwrap_or_default().to_string_lossy().into(), read(editor, path))
}

pub(super) fn with_last_commit(editor: &mut Editor) -> Result<(), String> {
    compare(editor, "the last commit".into(), committed(editor))
}

/// The files are copied into a folder of their own, as XML finds its includes by their paths.
fn committed(editor: &Editor) -> Result<Arc<Document>, String> {
    let workspace = &editor.workspace;
    let folder = workspace.folder.disk.as_ref().ok_or("It has not been saved yet.")?;
    let temporary = tempfile::tempdir().map_err(|error| error.to_string())?;
    let (copy, mut files) =
        (temporary.path().join(git::ask_for_line(folder, &["rev-parse", "--show-prefix"])?), Save::default());
    let others = workspace.xml.iter().flat_map(|xml| xml.digests.keys());
    for file in others.chain([&workspace.name]) {
        match git::ask(folder, &["cat-file", "blob", &format!("HEAD:./{file}")]) {
            Ok(bytes) => files.write(&copy.join(file), bytes, Replaces::Anything),
            Err(cause) if *file == workspace.name && file != xml::FOLDER => return Err(cause),
            Err(_) => {}
        }
    }
    files.commit().map_err(|error| error.to_string())?;
    read(editor, &copy.join(&workspace.name))
}
