//! All that the panels show.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use arbitree_debugger::{Breakpoint, Completeness, Frame, Request, Series, Speed, State, Transitions};
use arbitree_graph::{Document, Id, Logic, Node, Problem};
use arbitree_run::{Registry, Setup};
use egui::Pos2;
use indexmap::IndexSet;

use super::bookmarks::Bookmark;
use super::calls::{self, CallCursor};
use super::effect::{Effect, ViewChange};
use super::navigation;
use super::proofs::ProofState;
use super::shown::ShownGraph;
use super::sweep::SweepState;
use super::tests::TestState;
use super::workspace::Workspace;
use super::xml::XmlView;
use arbitree_picture::scene::Scene;

/// A subtree that has been entered.
#[derive(Clone, Debug, PartialEq)]
pub struct EnteredSubtree {
    /// The key of the subtree node: `outer/use`.
    pub key: String,
    /// The file of its root, unless that is the main one.
    pub file: Option<String>,
    pub root: Id,
}

/// A line for the status bar.
pub struct Notice {
    pub text: String,
    pub is_error: bool,
    /// It refuses the name of a key or parameter, and so stays while that one's value is typed.
    pub refuses_name: bool,
    /// Scripts that have just been saved, of which the run has not yet said whether it takes them.
    saved_scripts: Vec<String>,
}

/// Which part of the graph the user is looking at.
#[derive(Default)]
pub struct CanvasFocus {
    pub selection: IndexSet<Id>,
    pub subtree_path: Vec<EnteredSubtree>,
    pub collapsed: HashSet<Id>,
    /// The canvas's centre and zoom, if the user has set them.
    pub camera: Option<(Pos2, f32)>,
    /// The selected node's logic, as the script panel has last followed it.
    pub(crate) followed: Option<Logic>,
    /// The node whose lines the run was last asked for.
    pub(crate) traced_node: Option<Id>,
}

/// A place inside the tick on show.
#[derive(Default)]
pub struct TickCursor {
    /// How many entries of the tick's trace are shown, unless all are.
    pub step: Option<usize>,
    pub call: Option<CallCursor>,
}

/// What the user has asked the run to stop at, or to report.
#[derive(Default)]
pub struct Probes {
    pub breakpoints: Vec<Breakpoint>,
    /// Those of the breakpoints that the run is not told of.
    pub disabled_breakpoints: Vec<Breakpoint>,
    pub watches: Vec<String>,
    pub plotted: Vec<Series>,
}

pub struct Editor {
    pub registry: Registry,
    pub workspace: Workspace,
    pub xml: XmlView,
    /// The run as it was last reported.
    pub state: State,
    /// The run has stopped answering, so `state` is old.
    pub is_stuck: bool,
    pub probes: Probes,
    pub cursor: TickCursor,
    pub focus: CanvasFocus,
    /// The chosen call's file is opened once its lines have come from the run.
    pub(crate) wants_call_in_view: bool,
    /// The node of the transition that is being searched for is shown once it is found.
    pub(crate) reveals_find: bool,
    /// The open script's path, and the text whose lines its breakpoints count.
    pub(crate) numbered_text: Option<(String, String)>,
    /// The problems that the graph would have with its unsaved scripts, and the revision that was checked.
    pub draft_problems: Option<(u64, Vec<Problem>)>,
    /// The world's program, if the user has not allowed it.
    pub untrusted: Option<arbitree_run::process::Program>,
    /// Why leaves would not be compiled for a device. `None` where that is not known, as without an interface.
    pub uncompiled: Option<Vec<Problem>>,
    pub is_inferring: bool,
    pub speed: Speed,
    pub recent: Vec<PathBuf>,
    pub notice: Option<Notice>,
    pub shows_legend: bool,
    /// The canvas keeps the running leaf in view.
    pub follows_run: bool,
    /// The key of the leaf that it last went to for that.
    pub(crate) leaf_in_view: Option<Id>,
    pub pictures_show_tick: bool,
    /// By the graph's path, the latest first.
    pub bookmarks: Vec<(PathBuf, Bookmark)>,
    pub sweep: SweepState,
    pub tests: TestState,
    pub proofs: ProofState,
    /// Where the pointer is on the graph, if it is over the canvas.
    pub pointer: Option<Pos2>,
    pub script_has_focus: bool,
    /// What the window has yet to carry out, in order.
    pub effects: VecDeque<Effect>,
    /// These two follow from the rest, through [`Self::refresh`].
    pub shown: ShownGraph,
    pub scene: Arc<Scene>,
    scene_inputs: (HashSet<Id>, Option<Id>),
}

impl Editor {
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            workspace: Workspace::default(),
            xml: XmlView::default(),
            state: State::default(),
            is_stuck: false,
            probes: Probes::default(),
            cursor: TickCursor::default(),
            focus: CanvasFocus::default(),
            wants_call_in_view: false,
            reveals_find: false,
            tests: TestState::default(),
            proofs: ProofState::default(),
            draft_problems: None,
            uncompiled: None,
            untrusted: None,
            numbered_text: None,
            is_inferring: false,
            speed: Speed::Times(1.0),
            recent: Vec::new(),
            notice: None,
            shows_legend: false,
            follows_run: false,
            leaf_in_view: None,
            pictures_show_tick: true,
            bookmarks: Vec::new(),
            sweep: SweepState::default(),
            pointer: None,
            script_has_focus: false,
            effects: VecDeque::new(),
            shown: ShownGraph::default(),
            scene: Arc::default(),
            scene_inputs: Default::default(),
        }
    }

    /// The graph on the canvas. It may be a subtree's file, or the graph of an earlier tick.
    pub fn document(&self) -> &Arc<Document> {
        &self.shown.document
    }

    pub fn frame(&self) -> Option<&Frame> {
        self.state.frame.as_deref()
    }

    pub fn transitions(&self) -> Option<&Transitions> {
        self.state.transitions.as_deref()
    }

    /// The selected node, if it is just one.
    pub fn selected(&self) -> Option<(&Id, &Node)> {
        let id = self.focus.selection.first().filter(|_| self.focus.selection.len() == 1)?;
        Some((id, self.document().node(id)?))
    }

    /// Sends a request to the run.
    pub fn send(&mut self, request: impl Into<Request>) {
        self.effects.push_back(Effect::Run(request.into()));
    }

    /// Tells the run of the breakpoints that are enabled.
    pub fn send_breakpoints(&mut self) {
        self.probes.disabled_breakpoints.retain(|breakpoint| self.probes.breakpoints.contains(breakpoint));
        let enabled = self
            .probes
            .breakpoints
            .iter()
            .filter(|breakpoint| !self.probes.disabled_breakpoints.contains(breakpoint));
        self.send(Request::SetBreakpoints(enabled.cloned().collect()));
    }

    pub(crate) fn send_watches_and_plots(&mut self) {
        self.send(Request::SetWatches(self.probes.watches.clone()));
        self.send(Request::Plot(
            self.probes.plotted.iter().filter(|series| series.is_on_demand()).cloned().collect(),
        ));
    }

    /// Forgets all that was chosen or set for the graph that was open.
    pub fn forget_graph(&mut self) {
        self.state = State::default();
        self.focus = CanvasFocus::default();
        self.cursor = TickCursor::default();
        self.probes = Probes::default();
        self.xml = XmlView::default();
        self.tests = TestState::default();
        self.proofs = ProofState::default();
        self.notice = None;
        self.draft_problems = None;
    }

    pub fn change_view(&mut self, change: ViewChange) {
        self.effects.push_back(Effect::View(change));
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
            self.workspace.mirror(setup.project());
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

    /// Whether the reports on show hold all that happened in their tick.
    pub fn completeness(&self) -> Completeness {
        if self.cursor.step.is_none() && self.state.capabilities.gives_reasons {
            Completeness::Whole
        } else {
            Completeness::Partial
        }
    }

    pub fn tell(&mut self, outcome: Result<String, String>) {
        let is_error = outcome.is_err();
        self.notice = Some(Notice {
            text: outcome.unwrap_or_else(|cause| cause),
            is_error,
            refuses_name: false,
            saved_scripts: Vec::new(),
        });
    }

    /// Tells of a save now, and adds what has become of its scripts once the run has answered.
    pub fn tell_of_save(&mut self, text: String, saved_scripts: Vec<String>) {
        self.tests.is_due = true;
        self.notice = Some(Notice { text, is_error: false, refuses_name: false, saved_scripts });
    }

    fn judge_saved_scripts(&mut self) {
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
    pub fn refresh(&mut self) {
        let before = self.document().clone();
        self.shown.update(&self.workspace, &self.state, &mut self.focus.subtree_path, self.cursor.step);
        self.refresh_xml();
        self.shown.index_problems(
            &self.state.problems,
            self.focus
                .subtree_path
                .last()
                .and_then(|entered| entered.file.as_ref())
                .unwrap_or(&self.workspace.name),
        );
        let focus = self
            .shown_tree()
            .map(|tree| &tree.top)
            .or(self.focus.subtree_path.last().map(|entered| &entered.root))
            .cloned();
        let same_inputs = self.scene_inputs.0 == self.focus.collapsed && self.scene_inputs.1 == focus;
        if !Arc::ptr_eq(&before, self.document()) || !same_inputs {
            self.scene = Arc::new(match self.shown_part() {
                Some(part) => Scene::of(&part, &self.focus.collapsed, None),
                None => Scene::of(self.document(), &self.focus.collapsed, focus.as_deref()),
            });
            self.scene_inputs = (self.focus.collapsed.clone(), focus);
            self.focus.selection.retain(|id| self.shown.document.nodes.contains_key(id));
        }
        if self.selected().map(|(_, node)| &node.logic) != self.focus.followed.as_ref() {
            navigation::follow_selection(self);
        }
        self.update_focus();
        self.follow_edited_lines();
        if self.follows_run {
            navigation::follow_run(self);
        }
    }
}
