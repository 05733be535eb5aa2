//! XML as a document: opening its files, saving them, and noticing their changes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use arbitree_formats::xml::{self, Contents, Lookup};
use arbitree_graph::Project;
use arbitree_graph::internal::text::read_bytes;
use arbitree_graph::internal::write_atomically;

use super::Files;
use crate::large_stack::on_large_stack;
use crate::model::dialog::Dialog;
use crate::model::editor::Editor;
use crate::model::workspace::{Workspace, XmlFiles};

fn digest(content: Option<&Vec<u8>>) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    content?.hash(&mut hasher);
    Some(hasher.finish())
}

fn digest_on_disk(workspace: &Workspace, file: &str) -> Option<u64> {
    digest(read_bytes(&workspace.folder.disk.as_ref()?.join(file)).ok().as_ref())
}

fn contents(project: &Project) -> Result<Contents, String> {
    on_large_stack(|| xml::save(project))?.map_err(|refusal| format!("Nothing was saved.\n\n{refusal}"))
}

pub(super) fn open(path: &Path, lookup: &Lookup) -> Result<Workspace, String> {
    // Deep trees need more stack than the window's thread may have.
    let opened = on_large_stack(|| xml::open(path, lookup))?.map_err(|refusal| refusal.to_string())?;
    let (files, mut workspace) = (contents(&opened.project)?.into_keys(), Workspace::of(opened.project));
    let digests = files.map(|file| (file.clone(), digest_on_disk(&workspace, &file))).collect();
    workspace.xml = Some(XmlFiles { lookup: lookup.clone(), digests, warnings: opened.warnings });
    Ok(workspace)
}

/// The files that hold something else than when they were last read or written.
pub(super) fn changed_on_disk(workspace: &Workspace) -> Vec<String> {
    let digests = workspace.xml.iter().flat_map(|xml| &xml.digests);
    digests
        .filter(|(file, known)| digest_on_disk(workspace, file) != **known)
        .map(|(file, _)| file.clone())
        .collect()
}

/// The files that a save would write, with their new content.
pub(super) fn edited(workspace: &Workspace) -> Result<Contents, String> {
    let mut contents = contents(&workspace.project())?;
    let known = |file: &String| {
        workspace
            .xml
            .as_ref()
            .and_then(|xml| xml.digests.get(file).copied())
            .unwrap_or_else(|| digest_on_disk(workspace, file))
    };
    contents.retain(|file, content| digest(content.as_ref()) != known(file));
    Ok(contents)
}

/// Returns the paths of the files that it has written.
pub(super) fn write(workspace: &mut Workspace, contents: Contents) -> Result<Vec<String>, String> {
    let (Some(folder), Some(xml)) = (&workspace.folder.disk, &mut workspace.xml) else {
        return Ok(Vec::new());
    };
    for (file, content) in &contents {
        let path = folder.join(file);
        let done = match content {
            Some(bytes) => write_atomically(&path, bytes),
            None if path.exists() => std::fs::remove_file(&path),
            None => Ok(()),
        };
        done.map_err(|error| format!("Cannot write {}: {error}", path.display()))?;
        xml.digests.insert(file.clone(), digest(content.as_ref()));
    }
    Ok(contents.into_iter().filter(|(_, content)| content.is_some()).map(|(file, _)| file).collect())
}

impl Files {
    /// Writes the first file under another name, with its side file, and goes on there. The others are saved in place.
    pub(super) fn save_xml_as(&mut self, editor: &mut Editor, path: &Path) -> Result<(), String> {
        let (workspace, name) =
            (&mut editor.workspace, path.file_name().unwrap_or_default().to_string_lossy());
        if workspace.xml.is_none() || workspace.name == xml::FOLDER {
            return Err("Only a single XML file can be saved under another name. Export ▸ BehaviorTree.CPP XML writes a graph as XML.".into());
        }
        let mut others = edited(workspace)?;
        others.retain(|file, _| *file != workspace.name && !file.ends_with(".arbitree"));
        if let Some(file) = changed_on_disk(workspace).into_iter().find(|file| others.contains_key(file)) {
            return Err(format!("{file} has changed on disk, and has edits here too. Nothing was saved."));
        }
        let mut renamed = workspace.project();
        renamed.name = name.to_string();
        for (file, content) in contents(&renamed)? {
            let file = if file == workspace.name { &*name } else { &file };
            if let Some(bytes) = content.filter(|_| file == name || file.ends_with(".arbitree")) {
                write_atomically(&path.with_file_name(file), &bytes)
                    .map_err(|error| format!("Cannot write {file}: {error}"))?;
            }
        }
        write(workspace, others)?;
        // Trees that were beside the old file are still found.
        self.lookup.paths.extend(workspace.folder.disk.clone().filter(|old| Some(&**old) != path.parent()));
        self.open(editor, path)?;
        editor.tell(Ok(format!("Saved {}.", path.display())));
        self.after_save.take().into_iter().for_each(|next| self.perform(editor, next));
        Ok(())
    }

    pub(super) fn open_xml(&mut self, editor: &mut Editor, path: &Path) -> Result<(), String> {
        let workspace = open(path, &self.lookup)
            .map_err(|cause| format!("{} cannot be opened.\n\n{cause}", path.display()))?;
        // The root was chosen for this project alone.
        self.lookup.root = None;
        self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Conflict));
        self.switch_to(editor, workspace, None);
        Ok(())
    }
}
