//! Renaming a key in all of a graph's files. The new texts run at once, and are written when the graph is saved.

use std::collections::BTreeSet;

use arbitree_agent::script::Snippet;
use arbitree_debugger::{Breakpoint, Series};
use arbitree_graph::display::counted;
use arbitree_graph::edit::KeyRename;
use arbitree_graph::{Document, Folder, Logic, Project};
use arbitree_model::Editor;
use arbitree_model::state::{Draft, is_inside};
use arbitree_model::updates::editing::{self, graph_changed};
use arbitree_scripting::keys::{strings, with_keys_renamed};
use arbitree_testing::ENDING;

#[derive(Default)]
struct Renamed {
    drafts: Vec<(String, Draft)>,
    /// The places where a script has the old name as a string that may or may not be the key.
    doubts: Vec<String>,
}

fn paths(editor: &Editor) -> BTreeSet<String> {
    let (workspace, document) = (&editor.workspace, editor.workspace.undo.document());
    let scripts = document.nodes.values().filter_map(|node| {
        if let Logic::Script(path) = &node.logic { Some(editor.path_of(path)) } else { None }
    });
    let tests = super::tests::files_of(&workspace.folder, &workspace.name).into_iter().map(|(path, _)| path);
    let world = document.world.as_ref().and_then(|world| world.script.as_ref());
    scripts
        .chain(tests)
        .chain(editor.state.paths.iter().cloned())
        .filter(|path| *path != workspace.name && Some(path) != world)
        .collect()
}

fn renamed_files(editor: &Editor, rename: &KeyRename) -> Result<Renamed, String> {
    let (workspace, mut all) = (&editor.workspace, Renamed::default());
    let in_code = |code: &str| with_keys_renamed(Snippet::Body(code), &|key| rename.of(key));
    for path in paths(editor) {
        let Ok(saved) = workspace.folder.read(&path) else { continue };
        let (text, base) =
            workspace.drafts.get(&path).map_or((&*saved, &saved), |draft| (&draft.text, &draft.base));
        let unreadable = || format!("{path} may name the key, and has a syntax error");
        let new = if !text.contains(&rename.old) {
            None
        } else if path.ends_with(ENDING) {
            rename.in_tests(text, &in_code)
        } else if path.ends_with(".json") {
            let old =
                Project::parse(&path, text.into(), Folder::default()).map_err(|_| unreadable())?.document;
            // Undo gives the file its own text back.
            let is_as_saved = |new: &Document| {
                Project::parse(&path, base.clone(), Folder::default()).is_ok_and(|it| *it.document == *new)
            };
            let new = Some(rename.in_document(&old, &in_code)).filter(|new| *new != *old);
            new.map(|new| if is_as_saved(&new) { base.to_string() } else { new.to_text() })
        } else {
            let others = strings(Snippet::File(text)).ok_or_else(unreadable)?.into_iter();
            let others = others.filter(|it| it.writes.is_none() && rename.of(&it.text).is_some());
            all.doubts.extend(others.map(|it| format!("{path}:{}", text[..it.start].lines().count())));
            with_keys_renamed(Snippet::File(text), &|key| rename.of(key))
        };
        if let Some(text) = new {
            if !is_inside(&path) {
                return Err(format!("{path} names the key, and is outside the graph's folder"));
            }
            all.drafts
                .push((path, Draft { in_effect: Some(text.as_str().into()), text, base: base.clone() }));
        }
    }
    Ok(all)
}

fn take(editor: &mut Editor, rename: &KeyRename, drafts: Vec<(String, Draft)>) {
    editor.workspace.drafts.extend(drafts);
    editor.workspace.drafts.retain(|_, draft| draft.in_effect.is_none() || draft.text != *draft.base);
    editor.workspace.is_inventory_due = true;
    editor.focus.key = editor.focus.key.take().map(|key| rename.of(&key).unwrap_or(key));
    let probes = &mut editor.probes;
    let breakpoints = probes.breakpoints.iter_mut().chain(&mut probes.disabled_breakpoints);
    let watched = breakpoints.filter_map(|it| if let Breakpoint::Key(key) = it { Some(key) } else { None });
    for key in watched.chain(
        probes.plotted.iter_mut().filter_map(|it| if let Series::Key(key) = it { Some(key) } else { None }),
    ) {
        *key = rename.of(key).map_or(key.clone(), Into::into);
    }
    editor.send_breakpoints();
    graph_changed(editor);
}

pub(super) fn rename_in_files(editor: &mut Editor, rename: &KeyRename) -> Result<(), String> {
    let renamed = renamed_files(editor, rename)
        .map_err(|cause| format!("The key is renamed only in the graph: {cause}."));
    take(editor, rename, renamed.as_ref().map(|it| it.drafts.clone()).unwrap_or_default());
    renamed.map(drop)
}

pub(super) fn rename(editor: &mut Editor, rename: &KeyRename) -> Result<(), String> {
    let refusal = |cause: String| format!("Nothing was renamed: {cause}.");
    editor.objection_to(rename).map_or(Ok(()), |cause| Err(refusal(cause)))?;
    let Renamed { drafts, doubts } = renamed_files(editor, rename).map_err(refusal)?;
    editing::rename_key(editor, rename).map_err(refusal)?;
    let (workspace, KeyRename { old, new }) = (&editor.workspace, rename);
    let is_sharing = |graph: &&String| {
        !editor.state.paths.contains(*graph)
            && workspace
                .folder
                .read(graph)
                .is_ok_and(|text| drafts.iter().any(|(path, _)| text.contains(path.as_str())))
    };
    let sharing =
        Vec::from_iter(workspace.inventory.graphs.iter().filter(is_sharing).map(String::as_str)).join(", ");
    let mut done = format!("Renamed the key {old} to {new}");
    done += &if drafts.is_empty() {
        ".".into()
    } else {
        format!(", also in {}, which Save writes.", counted(drafts.len(), "file"))
    };
    if !doubts.is_empty() {
        done += &format!(" Check the string \"{old}\" at {}, which is left as it is.", doubts.join(", "));
    }
    if !sharing.is_empty() {
        done += &format!(" Those files also serve {sharing}.");
    }
    take(editor, rename, drafts);
    editor.tell(Ok(done));
    Ok(())
}
