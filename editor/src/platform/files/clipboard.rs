//! The files that copied nodes take along.

use std::collections::BTreeMap;

use arbitree_agent::script::folder_of;
use arbitree_agent::threads::on_large_stack;
use arbitree_graph::saving::Replaces;
use arbitree_graph::settings::FILE;
use arbitree_graph::{Document, Environment, Folder, Project, ReadError, Reader};
use arbitree_model::Editor;
use arbitree_model::state::is_inside;
use arbitree_scripting::Rhai;

use super::folder::write;

/// The scripts, imports and subtree files that checking `nodes` reads, by their path from its graph.
pub(super) fn files_of(editor: &Editor, nodes: &Project) -> BTreeMap<String, String> {
    let mut document = Document::clone(&nodes.document);
    // The leaves of a subtree's file are only read if a root leads to them.
    let users = nodes.document.nodes.iter().filter(|(_, node)| node.has(FILE));
    document.roles.extend(users.map(|(id, _)| (id.to_string(), id.clone())));
    let project = Project::new(&nodes.name, document, nodes.folder.clone());
    let (natives, language) = (editor.registry.natives(), Rhai::default());
    let read = || {
        let mut reader = Reader::new(&project.folder);
        arbitree_graph::build(
            &project,
            &mut reader,
            Environment {
                needs_natives: false,
                interface: &Default::default(),
                natives,
                language: Some(&language),
                queries: &[],
            },
        );
        reader.files
    };
    let folder = format!("{}/", folder_of(&project.name));
    let files = on_large_stack(read).unwrap_or_default().into_iter();
    files.map(|(path, text)| (path.strip_prefix(&folder).unwrap_or(&path).into(), text.to_string())).collect()
}

/// Writes the files that this folder lacks, and returns what to tell the user of the others.
pub(super) fn paste_files(
    editor: &mut Editor,
    files: &BTreeMap<String, String>,
) -> Result<Vec<String>, String> {
    let mut remarks = Vec::new();
    for (path, text) in files {
        let is_ours = path.ends_with(".rhai")
            || Project::parse(path, text.as_str().into(), Folder::default()).is_ok()
                && path.ends_with(".json");
        match editor.workspace.folder.read(path) {
            Ok(own) if *own == **text => {}
            Err(ReadError::Missing) if is_ours && is_inside(path) => {
                write(&mut editor.workspace, path, text, Replaces::Nothing)?
            }
            Err(ReadError::Missing) => {
                remarks.push(format!("{path} was not copied: only scripts and graphs within the folder are."))
            }
            _ => remarks.push(format!(
                "The pasted nodes use this folder's own {path}, which differs from the copied one."
            )),
        }
    }
    Ok(remarks)
}
