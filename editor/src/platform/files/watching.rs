//! Following files that change on disk.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arbitree_graph::{Project, text};
use arbitree_model::Editor;
use arbitree_model::requests::Dialog;
use arbitree_model::state::Workspace;
use arbitree_model::updates::editing::graph_changed;
use arbitree_scripting::Watcher;
use eframe::egui;

use super::Files;

pub(super) struct Watch {
    watcher: std::io::Result<Watcher>,
    changed: Arc<AtomicBool>,
    /// The paths that are watched beside the graph's own, and the open script.
    watched: Option<(Arc<BTreeSet<String>>, Option<String>)>,
    /// How many test files are watched.
    test_files: usize,
}

impl Watch {
    pub(super) fn new(ctx: egui::Context) -> Self {
        let changed = Arc::new(AtomicBool::new(false));
        let flag = changed.clone();
        let watcher = Watcher::new(move || {
            flag.store(true, Ordering::Release);
            ctx.request_repaint();
        });
        Self { watcher, changed, watched: None, test_files: 0 }
    }

    pub(super) fn renew(&mut self) {
        self.watched = None;
    }
}

impl Files {
    pub(super) fn follow_disk(&mut self, editor: &mut Editor) {
        let Some(folder) = editor.workspace.folder.disk.clone() else { return };
        let watch = &mut self.watch;
        // Coming back to the window also finds new files, and changes on drives that tell of none.
        let is_back = self.ctx.input(|input| input.events.contains(&egui::Event::WindowFocused(true)));
        let changed = watch.changed.swap(false, Ordering::Acquire) || is_back;
        let (paths, script) = (&editor.state.paths, editor.workspace.script.as_ref().map(|(path, _)| path));
        let is_current = |(watched, open): &(Arc<BTreeSet<String>>, Option<String>)| {
            (Arc::ptr_eq(watched, paths) || watched == paths) && open.as_ref() == script
        };
        let has_new_paths = watch
            .watched
            .as_ref()
            .is_none_or(|(watched, _)| !Arc::ptr_eq(watched, paths) && !paths.is_subset(watched));
        let test_files = editor.tests.last.as_ref().map_or(0, |run| run.files.len());
        let has_other_tests = std::mem::replace(&mut watch.test_files, test_files) != test_files;
        editor.tests.is_due |= changed && editor.tests.last.is_some();
        if changed || has_other_tests || !watch.watched.as_ref().is_some_and(is_current) {
            let xml_files = editor.workspace.xml.iter().flat_map(|xml| xml.digests.keys());
            let files = paths
                .iter()
                .chain(script)
                .chain([&editor.workspace.name])
                .chain(xml_files)
                .chain(editor.tests.last.iter().flat_map(|run| &run.files))
                .map(|path| folder.join(path));
            let watching = watch
                .watcher
                .as_mut()
                .map_err(|cause| cause.to_string())
                .and_then(|watcher| watcher.watch(files).map_err(|cause| cause.to_string()));
            watch.watched = Some((paths.clone(), script.cloned()));
            if let Err(cause) = watching {
                editor.tell(Err(format!(
                    "Changes on disk are noticed only when you return to this window: {cause}"
                )));
            }
        } else if let Some((watched, _)) = &mut watch.watched {
            *watched = paths.clone();
        }
        // A file may have changed between being read and being watched.
        if changed || has_new_paths {
            self.look_at_graph_file(editor);
            editor.workspace.reread_script();
            editor.workspace.is_inventory_due = true;
            graph_changed(editor);
        }
    }

    fn look_at_graph_file(&mut self, editor: &mut Editor) {
        let workspace = &mut editor.workspace;
        let Some(path) = workspace.path() else { return };
        workspace.trouble_on_disk = None;
        let changed = match &workspace.xml {
            Some(xml) => {
                let mut changed = super::xml::changed_on_disk(workspace);
                changed
                    .retain(|file, now| !workspace.has_graph_edits() || xml.postponed.get(file) != Some(now));
                Vec::from_iter(changed.into_keys())
            }
            None if text::read(&path).ok().as_deref() == workspace.disk_text.as_deref() => Vec::new(),
            None => vec![workspace.name.clone()],
        };
        if changed.is_empty() {
            return;
        }
        match read_again(workspace) {
            Err(error) => {
                workspace.trouble_on_disk = Some(format!(
                    "The file on disk cannot be read, so this is its last good version. {}",
                    error.lines().next().unwrap_or_default()
                ));
            }
            Ok(_) if !workspace.has_graph_edits() => self.reload_graph(editor),
            Ok(_) => {
                let edited =
                    if workspace.xml.is_some() { super::xml::edited(workspace) } else { changed.clone() };
                let both = changed.iter().filter(|file| edited.contains(file)).cloned().collect();
                let asked = self.dialogs.iter_mut().find(|dialog| matches!(dialog, Dialog::Conflict { .. }));
                match asked {
                    Some(asked) => *asked = Dialog::Conflict { changed, both },
                    None => self.dialogs.push(Dialog::Conflict { changed, both }),
                }
            }
        }
    }

    pub(super) fn reload_graph(&mut self, editor: &mut Editor) {
        let workspace = &mut editor.workspace;
        let Ok(mut on_disk) = read_again(workspace) else { return };
        let mut changed = Vec::from_iter(super::xml::changed_on_disk(workspace).into_keys());
        if changed.is_empty() {
            changed.push(workspace.name.clone());
        }
        if let Some((now, before)) = on_disk.xml.as_mut().zip(workspace.xml.take()) {
            now.note_reloaded(before);
        }
        workspace.disk_text = on_disk.disk_text;
        workspace.xml = on_disk.xml;
        workspace.saved = on_disk.saved;
        workspace.undo.replace(workspace.saved.clone());
        self.watch.renew();
        graph_changed(editor);
        editor.tell(Ok(format!("Reloaded {}, which changed on disk.", changed.join(", "))));
    }

    /// The next save may replace the changed files that have edits here, and leaves the others alone.
    pub(super) fn keep_edits(&mut self, editor: &mut Editor) {
        let workspace = &mut editor.workspace;
        let (changed, edited) = (super::xml::changed_on_disk(workspace), super::xml::edited(workspace));
        if let Some(xml) = &mut workspace.xml {
            xml.keep_edits(changed, &edited);
        } else if let Ok(on_disk) = read_again(workspace) {
            (workspace.disk_text, workspace.saved) = (on_disk.disk_text, on_disk.saved);
        }
        graph_changed(editor);
    }
}

fn read_again(workspace: &Workspace) -> Result<Workspace, String> {
    let path = workspace.path().unwrap_or_default();
    match &workspace.xml {
        Some(xml) => super::xml::open(&path, &xml.lookup),
        None => Project::open(path).map(Workspace::of).map_err(|error| error.to_string()),
    }
}
