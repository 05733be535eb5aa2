//! The files beside the graph: reading what the model asks for, and the edits that make scripts.

use arbitree_agent::Text;
use arbitree_graph::edit::{Edit, Field};
use arbitree_graph::saving::{Replaces, save};
use arbitree_graph::{Folder, Kind, Logic, ReadError, params};
use arbitree_model::Editor;
use arbitree_model::queries::templates::{self, MODULE, WORLD, is_template, script_for};
use arbitree_model::queries::typing::first_values;
use arbitree_model::requests::{Clipping, FolderAction, Join, Pane, ViewChange};
use arbitree_model::state::{Inventory, Template, Workspace};
use arbitree_model::updates::editing::{self, graph_changed, may_edit};
use arbitree_model::updates::{clipboard, navigation};
use eframe::egui::Pos2;

use super::clipboard::{files_of, paste_files};

const MOST_FILES: usize = 300;
/// Enough of a file to tell what it is.
const LARGEST_LOOKED_AT: u64 = 1 << 20;

/// Returns whether there was anything to read.
pub(crate) fn read_what_is_due(workspace: &mut Workspace) -> bool {
    let is_due = workspace.is_inventory_due || workspace.script_to_read.is_some();
    if std::mem::take(&mut workspace.is_inventory_due) {
        let folder = workspace.folder_in_effect();
        let [scripts, json] = ["rhai", "json"].map(|extension| small_files(&folder, extension));
        workspace.inventory = Inventory::of(scripts, json, &workspace.name, &workspace.inventory);
    }
    if let Some(path) = workspace.script_to_read.take() {
        let text = workspace.folder.read(&path).map_err(|cause| cause.to_string());
        workspace.script = Some((path, text));
    }
    is_due
}

fn small_files(folder: &Folder, extension: &str) -> Vec<(Text, String)> {
    let size = |path: &String| Some(folder.disk.as_ref()?.join(path).metadata().ok()?.len());
    let paths = folder.list(extension).into_iter().take(MOST_FILES);
    let small = paths.filter(|path| size(path).is_none_or(|size| size <= LARGEST_LOOKED_AT));
    small.filter_map(|path| Some((folder.read(&path).ok()?, path))).collect()
}

/// Writes a file beside the graph: on the disk if the graph is there, and else in memory.
pub(super) fn write(
    workspace: &mut Workspace,
    path: &str,
    text: &str,
    replaces: Replaces,
) -> Result<(), String> {
    if let Some(disk) = &workspace.folder.disk {
        save(&disk.join(path), text, replaces).map_err(|error| format!("Nothing was saved: {error}."))?;
    }
    workspace.note_written(path, text);
    Ok(())
}

/// A path for a new script, named after a node.
fn free_script_path(folder: &Folder, id: &str) -> String {
    let plain = |letter: char| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' };
    let stem: String = id.chars().take(80).map(plain).collect();
    let is_taken = |path: &String| {
        folder.memory.contains_key(path)
            || folder.disk.as_ref().is_some_and(|disk| disk.join(path).symlink_metadata().is_ok())
    };
    std::iter::once(format!("{stem}.rhai"))
        .chain((2..).map(|number| format!("{stem}_{number}.rhai")))
        .find(|path| !is_taken(path))
        .unwrap_or_default()
}

/// Writes a new script, and shows it.
fn start_script(editor: &mut Editor, path: &str, text: &str) -> Result<(), String> {
    write(&mut editor.workspace, path, text, Replaces::Nothing)?;
    editor.workspace.open_script(path);
    editor.change_view(ViewChange::Show(Pane::Script));
    Ok(())
}

pub(crate) fn perform(editor: &mut Editor, action: FolderAction) -> Result<(), String> {
    if !matches!(action, FolderAction::Copy(_) | FolderAction::SaveCounterexample(_)) {
        may_edit(editor)?;
    }
    let folder = &editor.workspace.folder;
    match action {
        FolderAction::NewScript(id) => {
            let Some(kind) = editor.document().node(&id).map(|node| node.kind) else { return Ok(()) };
            let path = free_script_path(folder, &id);
            start_script(editor, &path, script_for(kind))?;
            editing::apply(editor, Edit::Set { id, field: Field::Logic(Logic::Script(path)) })?;
        }
        FolderAction::NewWorldScript => {
            let path = free_script_path(folder, "world");
            start_script(editor, &path, WORLD)?;
            editing::apply(editor, Edit::SetWorld { name: None, script: Some(path) })?;
        }
        FolderAction::NewModule(path) if folder.read(&path) == Err(ReadError::Missing) => {
            start_script(editor, &path, MODULE)?;
            graph_changed(editor);
        }
        FolderAction::NewModule(path) => editor.workspace.open_script(&path),
        FolderAction::AddScript(path) => add_script(editor, &path)?,
        FolderAction::AddWithNewScript { template, at, join } => {
            add_with_new_script(editor, *template, at, join)?
        }
        FolderAction::ChangeTemplate(path, kind) => change_template(editor, &path, kind)?,
        FolderAction::RenameKey(rename) => super::keys::rename(editor, &rename)?,
        FolderAction::RenameKeyInFiles(rename) => super::keys::rename_in_files(editor, &rename)?,
        FolderAction::Copy(copied) => {
            let files = files_of(editor, &copied.nodes);
            editor.change_view(ViewChange::CopyText(copied.into_text(files)));
        }
        FolderAction::Paste(text) => {
            let (clipping, nodes) = Clipping::parse(&text)?;
            let remarks = paste_files(editor, &clipping.files)?;
            clipboard::paste(editor, clipping, &nodes, remarks)?;
        }
        FolderAction::SaveCounterexample(claim) => {
            if let Some(found) = editor.proofs.of(&claim).and_then(|proof| proof.counterexample.clone()) {
                let done = super::tests::add(editor, vec![found.test])?;
                editor.tell(Ok(done));
            }
        }
    }
    Ok(())
}

fn add_script(editor: &mut Editor, path: &str) -> Result<(), String> {
    editor.workspace.is_inventory_due = true;
    read_what_is_due(&mut editor.workspace);
    let script = editor.workspace.inventory.script(path);
    let script =
        script.ok_or_else(|| format!("{path} is not in the graph's folder. Copy it there first."))?;
    let template = templates::of_script(editor, script)
        .ok_or_else(|| format!("{path} has no function of a node, such as `command`, `tick` or `check`."))?;
    let card = editor.selected().and_then(|(id, _)| editor.scene.card(id));
    let socket = card.and_then(|card| editor.scene.socket_for(card, template.node.kind));
    editing::add(editor, template, None, socket.map_or(Join::Loose, Join::To))
}

fn add_with_new_script(
    editor: &mut Editor,
    template: Template,
    at: Option<Pos2>,
    join: Join,
) -> Result<(), String> {
    let (id, mut node) = (editor.document().free_id(&template.id), template.node);
    let (path, text) = (free_script_path(&editor.workspace.folder, &id), script_for(node.kind));
    node.logic = Logic::Script(path.clone());
    node.params = first_values(&editor.read_declarations(&params::of_script(text)));
    let edit = editing::addition(editor, &id, node, at, join);
    // An edit that is refused leaves no file behind.
    if editor.document().with_edit(edit.clone()).is_ok() {
        start_script(editor, &path, text)?;
    }
    editing::apply(editor, edit)?;
    navigation::reveal(editor, None, id);
    Ok(())
}

fn change_template(editor: &mut Editor, path: &str, kind: Kind) -> Result<(), String> {
    let workspace = &mut editor.workspace;
    if let Ok(text) = workspace.folder.read(path)
        && is_template(&text)
        && !workspace.drafts.contains_key(path)
    {
        write(workspace, path, script_for(kind), Replaces::Text(text))?;
        graph_changed(editor);
    }
    Ok(())
}
