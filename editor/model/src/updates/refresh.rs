//! Following the run and the selection, after each report and each action.

use std::sync::Arc;

use arbitree_debugger::State;
use arbitree_run::Setup;

use super::{calls, navigation};
use crate::Editor;
use crate::state::TickCursor;

impl Editor {
    /// Brings all that is derived up to date.
    pub fn refresh(&mut self) {
        self.update_scene();
        if self.selected().map(|(_, node)| &node.logic) != self.focus.followed.as_ref() {
            navigation::follow_selection(self);
        }
        self.update_focus();
        self.follow_edited_lines();
        if self.follows_run {
            navigation::follow_run(self);
        }
    }

    /// Takes in a new report of the run. `is_up_to_date` says that it answers all requests.
    pub fn take_state(&mut self, state: State, is_up_to_date: bool) {
        if state.frame.as_ref().map(|frame| frame.tick) != self.frame().map(|frame| frame.tick) {
            self.cursor = TickCursor::default();
        }
        if state.calls.len() != self.state.calls.len() {
            self.cursor.call = None;
        }
        let has_stopped = state.breakpoint_stops > self.state.breakpoint_stops;
        if state.message.is_some() {
            self.notice = None;
        }
        let is_new =
            |setup: &&Arc<Setup>| self.state.setup.as_ref().is_none_or(|old| !Arc::ptr_eq(old, setup));
        if let Some(setup) = state.setup.as_ref().filter(is_new).filter(|_| state.connection.is_some()) {
            // The user's edits of a host's graph stay, and their echo must not clear what can be redone.
            let workspace = &self.workspace;
            let is_echo =
                *workspace.undo.document() == setup.document && workspace.folder.memory == setup.files;
            if !is_echo && (!workspace.has_unsaved_work() || self.state.setup.is_none()) {
                self.workspace.mirror(setup.project());
            }
        }
        self.state = state;
        if has_stopped {
            calls::go_to_breakpoint(self);
        }
        if is_up_to_date {
            self.judge_saved_scripts();
        }
        if is_up_to_date && !self.state.moving && std::mem::take(&mut self.reveals_find) {
            navigation::reveal_transition(self);
        }
    }

    fn judge_saved_scripts(&mut self) {
        let Some(notice) = self.notice.as_mut().filter(|notice| !notice.saved_scripts.is_empty()) else {
            return;
        };
        let (saved, problems) = (std::mem::take(&mut notice.saved_scripts), &self.state.problems);
        let paths = Vec::from_iter(saved.iter().map(|(_, path)| path.clone()));
        let running =
            |path: &String| self.state.setup.as_ref().and_then(|setup| setup.files.get(path).cloned());
        let is_taken =
            |path: &String| running(path).is_some() && saved.contains(&(running(path), path.clone()));
        let refused = paths.iter().find(|path| self.state.paths.contains(*path) && !is_taken(path));
        let errors = || problems.iter().filter(|problem| problem.is_error());
        let verdict = match refused {
            Some(path) => {
                let error = errors().find(|error| error.file == *path).or_else(|| errors().next());
                let cause =
                    error.map(|error| format!(" {}: {}", error.place(), error.message)).unwrap_or_default();
                format!("{path} was kept, but the run refused it.{cause}")
            }
            None if problems.iter().any(|problem| paths.contains(&problem.file)) => {
                "See Problems for its warnings.".into()
            }
            None if paths.iter().all(is_taken) => "It is in effect.".into(),
            None => return,
        };

        notice.is_error = refused.is_some();
        notice.text = if notice.is_error { verdict } else { format!("{} {verdict}", notice.text) };
    }
}
