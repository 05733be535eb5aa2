//! All that the panels show.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use arbitree_graph::{Document, Id, Node};
use arbitree_sim::Registry;
use arbitree_sim::debug::{Breakpoint, Frame, Speed, State};
use indexmap::IndexSet;

use super::canvas::Scene;
use super::files::Workspace;
use super::shown::ShownGraph;

/// A subtree that has been entered.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Crumb {
    /// The key of the subtree node: `outer/use`.
    pub(super) key: String,
    /// The file of its root, unless that is the main one.
    pub(super) file: Option<String>,
    pub(super) root: Id,
}

/// A line for the status bar.
pub(super) struct Notice {
    pub(super) text: String,
    pub(super) is_error: bool,
    /// It refuses the name of a key or parameter, and so stays while that one's value is typed.
    pub(super) refuses_name: bool,
    /// Scripts that have just been saved, of which the run has not yet said whether it takes them.
    saved_scripts: Vec<String>,
}

pub(super) struct Editor {
    pub(super) registry: Registry,
    pub(super) workspace: Workspace,
    /// The latest word from the run.
    pub(super) state: State,
    /// The run has stopped answering, so `state` is old.
    pub(super) is_stuck: bool,
    pub(super) selection: IndexSet<Id>,
    pub(super) trail: Vec<Crumb>,
    pub(super) collapsed: HashSet<Id>,
    /// How many entries of the tick's trace are shown, unless all are.
    pub(super) step: Option<usize>,
    pub(super) breakpoints: Vec<Breakpoint>,
    pub(super) speed: Speed,
    pub(super) recent: Vec<PathBuf>,
    pub(super) notice: Option<Notice>,
    pub(super) shows_legend: bool,
    /// These two follow from the rest, through [`Self::refresh`].
    pub(super) shown: ShownGraph,
    pub(super) scene: Arc<Scene>,
    scene_inputs: (HashSet<Id>, Option<Id>),
}

impl Editor {
    pub(super) fn new(registry: Registry) -> Self {
        Self {
            registry,
            workspace: Workspace::default(),
            state: State::default(),
            is_stuck: false,
            selection: IndexSet::new(),
            trail: Vec::new(),
            collapsed: HashSet::new(),
            step: None,
            breakpoints: Vec::new(),
            speed: Speed::Times(1.0),
            recent: Vec::new(),
            notice: None,
            shows_legend: false,
            shown: ShownGraph::default(),
            scene: Arc::default(),
            scene_inputs: Default::default(),
        }
    }

    /// The graph on the canvas. It may be a subtree's file, or the graph of an earlier tick.
    pub(super) fn document(&self) -> &Arc<Document> {
        &self.shown.document
    }

    pub(super) fn frame(&self) -> Option<&Frame> {
        self.state.frame.as_deref()
    }

    /// The selected node, if it is just one.
    pub(super) fn selected(&self) -> Option<(&Id, &Node)> {
        let id = self.selection.first().filter(|_| self.selection.len() == 1)?;
        Some((id, self.document().node(id)?))
    }

    pub(super) fn tell(&mut self, outcome: Result<String, String>) {
        let is_error = outcome.is_err();
        self.notice = Some(Notice {
            text: outcome.unwrap_or_else(|cause| cause),
            is_error,
            refuses_name: false,
            saved_scripts: Vec::new(),
        });
    }

    /// Tells of a save now, and adds what has become of its scripts once the run has answered.
    pub(super) fn tell_of_save(&mut self, text: String, saved_scripts: Vec<String>) {
        self.notice = Some(Notice { text, is_error: false, refuses_name: false, saved_scripts });
    }

    pub(super) fn judge_saved_scripts(&mut self) {
        let Some(notice) = self.notice.as_mut().filter(|notice| !notice.saved_scripts.is_empty()) else {
            return;
        };
        let (paths, problems) = (std::mem::take(&mut notice.saved_scripts), &self.state.problems);
        let running =
            |path: &String| self.state.setup.as_ref().and_then(|setup| setup.files.get(path).cloned());
        let is_taken =
            |path: &String| running(path).is_some() && running(path) == self.workspace.folder.read(path).ok();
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

    /// Brings what is derived up to date. Layout is redone only if the graph has changed.
    pub(super) fn refresh(&mut self) {
        let before = self.document().clone();
        self.shown.update(&self.workspace, &self.state, &mut self.trail, self.step);
        let focus = self.trail.last().map(|crumb| crumb.root.clone());
        let same_inputs = self.scene_inputs.0 == self.collapsed && self.scene_inputs.1 == focus;
        if !Arc::ptr_eq(&before, self.document()) || !same_inputs {
            self.scene = Arc::new(Scene::of(self.document(), &self.collapsed, focus.as_deref()));
            self.scene_inputs = (self.collapsed.clone(), focus);
            self.selection.retain(|id| self.shown.document.nodes.contains_key(id));
        }
    }
}
