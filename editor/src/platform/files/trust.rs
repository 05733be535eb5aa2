//! Asking before a graph's world starts a program.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arbitree_debugger::Change;
use arbitree_model::Editor;
use arbitree_model::requests::Dialog;
use arbitree_run::process::Program;

use super::Files;

/// The programs that the user has allowed, each in its folder. The threads that run graphs look at them too.
#[derive(Clone, Default)]
pub(crate) struct Trusted(Arc<Mutex<BTreeSet<Program>>>);

impl Trusted {
    pub(crate) fn programs(&self) -> MutexGuard<'_, BTreeSet<Program>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files {
    /// Asks once for each program. After a no, the inspector has a button that asks again.
    pub(super) fn ask_for_trust(&mut self, editor: &mut Editor) {
        let workspace = &editor.workspace;
        let command = workspace.undo.document().world.as_ref().and_then(|world| world.command.as_ref());
        let named = command
            .zip(workspace.folder.disk.as_ref())
            .map(|(command, folder)| Program { folder: folder.clone(), command: command.clone() });
        if std::mem::replace(&mut self.asked_about, named.clone()) != named {
            editor.untrusted =
                Program::of(&workspace.project()).filter(|program| !editor.registry.trusts(program));
            self.dialogs.extend(editor.untrusted.clone().map(Dialog::Trust));
        }
    }

    pub(super) fn trust(&mut self, editor: &mut Editor, program: Program) {
        self.trusted.programs().insert(program);
        editor.untrusted = None;
        // The run may not know yet that the graph has been saved to a folder.
        editor.send(Change::Update(editor.workspace.project()));
        editor.send(Change::Restart { seed: editor.state.seed });
    }
}
