//! XML as a document: opening its files, saving them, and noticing their changes.

use std::path::{Path, PathBuf};

use arbitree_agent::threads::on_large_stack;
use arbitree_formats::xml::{self, Change, Contents, Digests, Lookup};
use arbitree_graph::Project;
use arbitree_graph::saving::{Save, digest};
use arbitree_graph::text::read_bytes;
use arbitree_model::Editor;
use arbitree_model::requests::Dialog;
use arbitree_model::state::{Workspace, XmlFiles, digests_of};

use super::Files;

fn digest_on_disk(workspace: &Workspace, file: &str) -> Option<u64> {
    read_bytes(&workspace.folder.disk.as_ref()?.join(file)).ok().as_deref().map(digest)
}

fn contents(project: &Project) -> Result<Contents, String> {
    on_large_stack(|| xml::save(project))?.map_err(|refusal| format!("Nothing was saved.\n\n{refusal}"))
}

pub(super) fn open(path: &Path, lookup: &Lookup) -> Result<Workspace, String> {
    // Deep trees need more stack than the window's thread may have.
    let opened = on_large_stack(|| xml::open(path, lookup))?.map_err(|refusal| refusal.to_string())?;
    let files = XmlFiles {
        lookup: lookup.clone(),
        digests: opened.digests,
        unedited: digests_of(&contents(&opened.project)?),
        warnings: opened.warnings,
        ..XmlFiles::default()
    };
    let mut workspace = Workspace::of(opened.project);
    workspace.xml = Some(files);
    Ok(workspace)
}

pub(super) fn load_models(editor: &mut Editor, path: PathBuf) -> Result<(), String> {
    let folder = editor.workspace.folder.disk.clone().unwrap_or_default();
    arbitree_model::updates::editing::change_xml(editor, Change::LoadModels { folder, path })?;
    let workspace = &mut editor.workspace;
    for (file, unedited) in digests_of(&contents(&workspace.project()).unwrap_or_default()) {
        let on_disk = digest_on_disk(workspace, &file);
        if let Some(xml) = workspace.xml.as_mut().filter(|xml| !xml.digests.contains_key(&file)) {
            xml.digests.insert(file.clone(), on_disk);
            xml.unedited.insert(file, unedited);
        }
    }
    Ok(())
}

/// The files that hold something else than when they were last read or written, with what that is.
pub(super) fn changed_on_disk(workspace: &Workspace) -> Digests {
    let digests = workspace.xml.iter().flat_map(|xml| &xml.digests);
    let now = digests.map(|(file, known)| (file, known, digest_on_disk(workspace, file)));
    now.filter(|(_, known, now)| *known != now).map(|(file, _, now)| (file.clone(), now)).collect()
}

/// The files with edits here. Edits that XML cannot hold are in no file yet, so their save will ask.
pub(super) fn edited(workspace: &Workspace) -> Vec<String> {
    let Some(xml) = &workspace.xml else { return Vec::new() };
    let mut contents = contents(&workspace.project()).unwrap_or_default();
    contents.retain(|file, content| xml.is_edited(file, content.as_deref()));
    contents.into_keys().collect()
}

/// The files that a save writes, with their new content.
pub(super) fn to_write(workspace: &Workspace) -> Result<Contents, String> {
    let (mut contents, side) = (contents(&workspace.project())?, xml::side_of(&workspace.name));
    let Some(xml) = &workspace.xml else { return Ok(contents) };
    // A side file that was written by hand gains what finds its nodes again.
    let gains_anchors = |file: &String, content: &[u8]| {
        let known = xml.digests.get(file).copied().flatten();
        *file == side && known != Some(digest(content)) && known == digest_on_disk(workspace, file)
    };
    let is_deleted = |file: &String| {
        xml.digests.get(file).is_some_and(Option::is_some) && digest_on_disk(workspace, file).is_none()
    };
    contents.retain(|file, content| {
        xml.is_edited(file, content.as_deref())
            || is_deleted(file)
            || content.as_ref().is_some_and(|content| gains_anchors(file, content))
    });
    Ok(contents)
}

pub(super) fn add(workspace: &Workspace, contents: &Contents, files: &mut Save) {
    let (Some(folder), Some(xml)) = (&workspace.folder.disk, &workspace.xml) else { return };
    for (file, content) in contents {
        let (path, replaces) = (folder.join(file), xml.replaced_by(file, content.as_deref()));
        match content {
            Some(bytes) => files.write(&path, bytes.as_slice(), replaces),
            None => files.remove(&path, replaces),
        }
    }
}

impl Files {
    pub(super) fn open_xml(&mut self, editor: &mut Editor, path: &Path) -> Result<(), String> {
        let workspace = open(path, &self.lookup)
            .map_err(|cause| format!("{} cannot be opened.\n\n{cause}", path.display()))?;
        // The root was chosen for this project alone.
        self.lookup.root = None;
        self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Conflict { .. }));
        self.switch_to(editor, workspace, None);
        Ok(())
    }
}
