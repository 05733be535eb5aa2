//! Saving a graph or XML under another name, with all that it needs in its new folder.

use arbitree_graph::settings::FILE;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tests;
use arbitree_agent::Text;
use arbitree_agent::script::join_path;
use arbitree_agent::threads::on_large_stack;
use arbitree_formats::xml;
use arbitree_graph::saving::{Replaces, Save};
use arbitree_graph::{Document, Folder, Json, Kind, Logic, Project};
use arbitree_model::Editor;
use arbitree_model::queries::templates::is_template;
use arbitree_model::requests::{Dialog, FileAction, PathPurpose};
use arbitree_model::state::is_inside;

use super::Files;

/// The path without links, as far as it exists.
fn real(path: &Path) -> PathBuf {
    let through = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(through).unwrap_or(path.into()).components().collect()
}

impl Files {
    /// Takes the graph's files and tests along. Those of a sample get a folder of their own.
    pub(super) fn save_as(&mut self, editor: &mut Editor, chosen: &Path) -> Result<(), String> {
        let chosen = std::path::absolute(chosen).map_err(|error| error.to_string())?;
        let (workspace, is_xml) = (&editor.workspace, xml::is_document(&chosen));
        if is_xml && (workspace.xml.is_none() || workspace.name == xml::FOLDER) {
            return Err("Only a single XML file can be saved under another name. Export ▸ BehaviorTree.CPP XML writes a graph as XML.".into());
        }
        let name = chosen.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (along, old_folder) =
            (files_to_take_along(editor, &name), workspace.folder.disk.as_deref().map(real));
        let mut folder = real(&chosen.with_file_name(""));
        let is_crowded = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        // The file dialog has asked about replacing the chosen file, and no other.
        let mut replaces = Replaces::Anything;
        if old_folder.is_none() && !along.is_empty() && is_crowded && !chosen.exists() {
            (folder, replaces) = (folder.join(&name).with_extension(""), Replaces::Nothing);
        }
        let (path, mut project, mut files) = (folder.join(&name), workspace.project(), Save::default());
        let scripts = Vec::from_iter(workspace.drafts.keys().cloned());
        if old_folder.as_ref() == Some(&folder) {
            workspace.add_drafts(&scripts, &folder, &mut files);
        } else {
            let (inside, outside): (Vec<_>, Vec<_>) =
                scripts.iter().cloned().partition(|path| is_inside(path));
            for (file, text) in along.iter().filter(|(file, _)| is_inside(file)) {
                files.write(&folder.join(file), text.as_bytes(), own_copy(text));
            }
            for (file, draft) in inside.iter().filter_map(|file| workspace.drafts.get_key_value(file)) {
                files.write(&folder.join(file), draft.text.as_str(), own_copy(&draft.base));
            }
            if let Some(old_folder) = &old_folder {
                workspace.add_drafts(&outside, old_folder, &mut files);
                redirect_outside_paths(Arc::make_mut(&mut project.document), &along, old_folder, &folder);
            }
        }
        let again = FileAction::Chosen(PathPurpose::SaveAs, chosen);
        if let Some(old_folder) = old_folder.as_ref().filter(|_| is_xml) {
            add_xml(editor, &project, old_folder, &path, &mut files)?;
            if self.commit(files, again)? {
                self.open(editor, &path)?;
                editor.tell(Ok(format!("Saved {}.", path.display())));
                self.go_on_after_save(editor);
            }
            return Ok(());
        }
        let text = project.document.to_text();
        files.write(&path, text.as_str(), replaces);
        if !self.commit(files, again)? {
            return Ok(());
        }
        let workspace = &mut editor.workspace;
        workspace.undo.replace(project.document);
        workspace.name = name;
        workspace.folder = Folder::on_disk(&folder);
        workspace.xml = None;
        self.watch.renew();
        self.tell_of_files_left_behind(editor, &along);
        self.saved(editor, format!("Saved {}.", path.display()), path, Some(text), scripts);
        Ok(())
    }

    /// A subtree file or a recording may name files outside its folder, by paths that only held from there.
    fn tell_of_files_left_behind(&mut self, editor: &Editor, along: &BTreeMap<String, Text>) {
        let project = editor.workspace.project();
        let is_lost = |path: &String| along.contains_key(path) && project.folder.read(path).is_err();
        if !along.keys().any(is_lost) {
            return;
        }
        let registry = &editor.registry;
        let needed = on_large_stack(|| registry.prepare(&project).paths).unwrap_or_default();
        let lost = Vec::from_iter(needed.into_iter().filter(is_lost)).join("\n");
        if !lost.is_empty() {
            self.dialogs.push(Dialog::Note(format!(
                "The graph is saved, but these files are outside its folder and were not copied. Correct their paths:\n\n{lost}"
            )));
        }
    }
}

/// A file with the same text may have other line ends.
fn own_copy(text: &Text) -> Replaces {
    let text = text.clone();
    Replaces::output("already exists, with other content", move |path| {
        arbitree_graph::text::read(path).is_ok_and(|found| found == *text)
    })
}

/// Adds the first XML file at `path` with its side file, and the edits of the others in their places.
fn add_xml(
    editor: &Editor,
    project: &Project,
    old_folder: &Path,
    path: &Path,
    files: &mut Save,
) -> Result<(), String> {
    let (workspace, name) = (&editor.workspace, path.file_name().unwrap_or_default().to_string_lossy());
    let mut others = super::xml::to_write(workspace)?;
    others.retain(|file, _| *file != workspace.name && *file != xml::side_of(&workspace.name));
    super::xml::add(workspace, &others, files);
    let folder = real(&path.with_file_name(""));
    let mut contents = on_large_stack(|| xml::moved(project, old_folder, &folder, &name))?
        .map_err(|refusal| format!("Nothing was saved.\n\n{refusal}"))?;
    files.write(path, contents.remove(&*name).flatten().unwrap_or_default(), Replaces::Anything);
    let side_name = xml::side_of(&name);
    let (side_path, side) = (folder.join(&side_name), contents.remove(&side_name).flatten());
    let own =
        workspace.xml.as_ref().filter(|_| folder == old_folder && side_name == xml::side_of(&workspace.name));
    let replaces = match own {
        Some(xml) => xml.replaced_by(&side_name, side.as_deref()),
        None => Replaces::output("already exists, and holds the settings of another tree", |_| false),
    };
    match side {
        Some(side) => files.write(&side_path, side, replaces),
        // Its settings would go to the new file's nodes.
        None => files.remove(&side_path, replaces),
    }
    Ok(())
}

/// Makes each path to a file outside the old folder lead to the same file from the new one.
fn redirect_outside_paths(
    document: &mut Document,
    read: &BTreeMap<String, Text>,
    old_folder: &Path,
    folder: &Path,
) {
    let redirect = |path: &mut String| {
        let plain = join_path("", path);
        if plain.starts_with("../")
            && let Some(from_new) = pathdiff::diff_paths(real(&old_folder.join(plain)), folder)
        {
            *path = from_new.to_string_lossy().replace('\\', "/");
        }
    };
    for node in document.nodes.values_mut().map(Arc::make_mut) {
        if let Logic::Script(path) = &mut node.logic {
            redirect(path);
        }
        if let (Kind::Subtree, Some(Json::String(path))) = (node.kind, node.settings.get_mut(FILE.spec.name))
        {
            redirect(path);
        }
    }
    let Some(world) = &mut document.world else { return };
    world.script.iter_mut().for_each(redirect);
    for value in world.params.values_mut() {
        if let Json::String(path) = value
            && read.contains_key(&join_path("", path))
        {
            redirect(path);
        }
    }
}

/// The files that the graph reads, and its tests, which then name it as `name`.
fn files_to_take_along(editor: &Editor, name: &str) -> BTreeMap<String, Text> {
    let workspace = &editor.workspace;
    let scripts = workspace
        .undo
        .document()
        .nodes
        .values()
        .filter_map(|node| if let Logic::Script(path) = &node.logic { Some(path) } else { None });
    let paths = editor
        .state
        .paths
        .iter()
        .chain(workspace.folder.memory.iter().filter(|(_, text)| !is_template(text)).map(|(path, _)| path))
        .chain(scripts)
        .filter(|path| **path != workspace.name);
    let files = paths.filter_map(|path| Some((join_path("", path), workspace.folder.read(path).ok()?)));
    let [old_end, new_end] = [&workspace.name, name].map(|name| Json::from(name).to_string().split_off(1));
    let tests = tests::files_of(&workspace.folder, &workspace.name).into_iter();
    files.chain(tests.map(|(path, text)| (path, text.replacen(&old_end, &new_end, 1)))).collect()
}
