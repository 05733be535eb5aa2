//! All that the panels show.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_agent::script::{folder_of, join_path};
use arbitree_debugger::{Completeness, Frame, Request, Speed, State, Transitions};
use arbitree_graph::{Document, Id, Node, Problem};
use arbitree_picture::scene::Scene;
use arbitree_run::Registry;
use arbitree_run::profile::Profile;
use egui::{Pos2, Vec2};

use crate::queries::keys::Keys;
use crate::requests::{Effect, FolderAction, ViewChange};
use crate::state::{
    Baseline, Bookmark, CanvasFocus, Probes, ProofState, ShownGraph, SweepState, TestState, TickCursor,
    Workspace, XmlView,
};
use crate::updates::folding::Folding;

/// A line for the status bar.
pub struct Notice {
    pub text: String,
    pub is_error: bool,
    /// It refuses the name of a key or parameter, and so stays while that one's value is typed.
    pub refuses_name: bool,
    /// The text and path of each script that has just been saved, until the run says whether it takes them.
    pub(crate) saved_scripts: Vec<(Option<Text>, String)>,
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
    /// The latest that was measured, with the revision that it is of.
    pub profile: Option<(u64, Profile)>,
    pub is_profiling: bool,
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
    /// `shown` and `scene` follow from the rest, through [`Self::refresh`].
    pub shown: ShownGraph,
    pub scene: Arc<Scene>,
    pub(crate) folding: Folding,
    /// The size of the canvas, as it was when the graph was last fitted to it.
    pub room: Option<Vec2>,
    /// Branches are folded until the graph is readable.
    pub folds_to_fit: bool,
    /// Ports get their rows even without room for them.
    pub shows_ports: bool,
    pub baseline: Option<Baseline>,
    pub(crate) keys: OnceCell<Keys>,
    /// The versions of the scripts and of the run's graph that `keys` is of.
    pub(crate) keys_of: (u64, usize),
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
            profile: None,
            is_profiling: false,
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
            folding: Folding::default(),
            room: None,
            folds_to_fit: true,
            shows_ports: false,
            baseline: None,
            keys: OnceCell::new(),
            keys_of: (0, 0),
        }
    }

    /// The graph on the canvas. It may be a subtree's file, or the graph of an earlier tick.
    pub fn document(&self) -> &Arc<Document> {
        &self.shown.document
    }

    /// A path that the graph on show gives, from the main graph's folder.
    pub fn path_of(&self, path: &str) -> String {
        join_path(
            self.focus.subtree_path.last().and_then(|entered| entered.file.as_deref()).map_or("", folder_of),
            path,
        )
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
        self.profile = None;
        self.baseline = None;
        self.folding = Folding::default();
        self.notice = None;
        self.draft_problems = None;
    }

    pub(crate) fn ask_of_folder(&mut self, action: FolderAction) {
        self.effects.push_back(Effect::Folder(action));
    }

    pub fn change_view(&mut self, change: ViewChange) {
        self.effects.push_back(Effect::View(change));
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
    pub fn tell_of_save(&mut self, text: String, saved_scripts: Vec<(Option<Text>, String)>) {
        self.tests.is_due = true;
        self.notice = Some(Notice { text, is_error: false, refuses_name: false, saved_scripts });
    }
}
