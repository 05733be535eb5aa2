//! Which graph is on the canvas, and what the run says of its nodes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arbitree_agent::{Compiled, LeafError, NodeIndex, NodeReport, path_of_control, reports};
use arbitree_debugger::{Frame, State};
use arbitree_graph::settings::ROOT;
use arbitree_graph::{Document, Id, Kind, Node, Problem};

use super::{EnteredSubtree, Workspace};

/// Why the graph on show cannot be edited.
#[derive(Clone, Debug, PartialEq)]
pub enum Lock {
    /// It is the graph as it was at an earlier tick.
    Past,
    OtherFile(String),
    /// Another program runs it.
    Remote,
}

#[derive(Default)]
pub struct ShownGraph {
    pub document: Arc<Document>,
    pub lock: Option<Lock>,
    /// The same file as the run had it in this tick.
    ran: Arc<Document>,
    frame: Option<Arc<Frame>>,
    step: Option<usize>,
    /// The reports up to the step, when stepping within a tick.
    partial: Option<Vec<NodeReport>>,
    /// The path from the root to the leaves in control, by node of the program.
    path: Vec<bool>,
    errors: Vec<LeafError>,
    instances: Instances,
    /// The problems that `by_node` lists, and their file.
    problems: (Arc<[Problem]>, String),
    by_node: HashMap<Id, Vec<usize>>,
    /// The uses of subtrees whose instances the cards below them must show.
    pub(crate) expanded: HashSet<Id>,
}

/// The nodes of a program that stand for each node of one file.
#[derive(Default)]
struct Instances {
    of: (Arc<Compiled>, Option<EnteredSubtree>),
    by_id: HashMap<Id, Vec<NodeIndex>>,
    /// The first node of each scope.
    scope_roots: Vec<NodeIndex>,
}

impl Instances {
    fn new(compiled: &Arc<Compiled>, entered: Option<&EnteredSubtree>) -> Self {
        let file = entered.and_then(|entered| entered.file.as_deref());
        let prefix = entered.map(|entered| format!("{}/", entered.key)).unwrap_or_default();
        let mut by_id: HashMap<Id, Vec<NodeIndex>> = HashMap::new();
        let mut scope_roots = vec![NodeIndex::MAX; compiled.scopes.len()];
        for (index, instance) in (0..).zip(&compiled.instances) {
            scope_roots[instance.scope] = scope_roots[instance.scope].min(index);
            if compiled.scopes[instance.scope].file.as_deref() == file && instance.key.starts_with(&prefix) {
                by_id.entry(instance.id.clone()).or_default().push(index);
            }
        }
        Self { of: (compiled.clone(), entered.cloned()), by_id, scope_roots }
    }
}

impl ShownGraph {
    /// Drops the entered subtrees whose subtree is gone.
    pub fn update(
        &mut self,
        workspace: &Workspace,
        state: &State,
        subtree_path: &mut Vec<EnteredSubtree>,
        step: Option<usize>,
    ) {
        let frame = state.frame.as_ref();
        let past = frame.filter(|_| state.shows_older_graph);
        let main = past.map_or(workspace.undo.document(), |frame| &frame.document);
        let files = past.map(|frame| &frame.documents).or(state.setup.as_ref().map(|setup| &setup.documents));
        let document_of =
            |entered: &EnteredSubtree| entered.file.as_ref().map_or(Some(main), |file| files?.get(file));
        let is_used = |entered: &EnteredSubtree| {
            // Only an edit can take a subtree's last use away, so most frames need no search.
            entered.file.is_some()
                || Arc::ptr_eq(main, &self.document)
                || main.nodes.values().any(|node| node.local_trees().any(|top| top == &*entered.root))
        };
        let exists = |entered: &EnteredSubtree| {
            document_of(entered).is_some_and(|found| found.node(&entered.root).is_some())
        };
        while subtree_path.pop_if(|entered| !exists(entered) || !is_used(entered)).is_some() {}
        let entered = subtree_path.last();
        let file = entered.and_then(|entered| entered.file.as_ref());
        self.document = entered.and_then(document_of).unwrap_or(main).clone();
        self.lock = state
            .connection
            .as_ref()
            .filter(|_| !state.capabilities.takes_edits)
            .map(|_| Lock::Remote)
            .or(file.cloned().map(Lock::OtherFile))
            .or(past.map(|_| Lock::Past));

        let is_new = self.frame.as_ref().map(Arc::as_ptr) != frame.map(Arc::as_ptr) || self.step != step;
        (self.frame, self.step) = (frame.cloned(), step);
        let Some(frame) = frame else { return };
        self.ran = file.and_then(|file| frame.documents.get(file)).unwrap_or(&frame.document).clone();
        if !Arc::ptr_eq(&self.instances.of.0, &frame.compiled) || self.instances.of.1.as_ref() != entered {
            self.instances = Instances::new(&frame.compiled, entered);
        }
        if is_new {
            self.partial =
                step.map(|step| reports(&frame.compiled, &frame.trace[..step.min(frame.trace.len())]));
            self.path = path_of_control(&frame.compiled, self.reports());
            self.errors = self.reports().iter().filter_map(|report| report.error.clone()).collect();
        }
    }

    pub(crate) fn index_problems(&mut self, problems: &Arc<[Problem]>, file: &str) {
        if Arc::ptr_eq(&self.problems.0, problems) && self.problems.1 == file {
            return;
        }
        self.problems = (problems.clone(), file.into());
        self.by_node.clear();
        for (index, problem) in problems.iter().enumerate() {
            for id in problem.nodes().filter(|_| problem.file == file || problem.is_in_script()) {
                self.by_node.entry(id.clone()).or_default().push(index);
            }
        }
    }

    pub fn problems_of(&self, id: &str) -> impl Iterator<Item = &Problem> {
        self.by_node.get(id).into_iter().flatten().map(|&index| &self.problems.0[index])
    }

    /// By node of the program, up to the step on show.
    pub fn reports(&self) -> &[NodeReport] {
        self.partial.as_deref().or(self.frame.as_ref().map(|frame| &*frame.reports)).unwrap_or_default()
    }

    /// The instance of a node whose state is shown: of a subtree's several uses, the busiest.
    /// A node that has been edited since the tick has none.
    pub fn instance(&self, id: &str) -> Option<NodeIndex> {
        let frame = self.frame.as_ref()?;
        let (now, then): (&Node, &Node) = (self.document.node(id)?, self.ran.node(id)?);
        if !std::ptr::eq(now, then) && !now.runs_like(then) {
            return None;
        }
        let busyness = |index: &NodeIndex| {
            let root = self.instances.scope_roots[frame.compiled.instances[*index as usize].scope] as usize;
            let above =
                frame.compiled.program().upwards(root as NodeIndex).take_while(|_| !self.expanded.is_empty());
            let in_place = above
                .filter(|&node| self.expanded.contains(&frame.compiled.instances[node as usize].id))
                .count();
            (in_place, self.path[root], frame.reports[root].status.is_some() || frame.reports[root].asked)
        };
        self.instances.by_id.get(id)?.iter().rev().copied().max_by_key(busyness)
    }

    /// The node's instance and the id of what runs in its place, if the use on show replaces it.
    pub fn replacement(&self, id: &str) -> Option<(NodeIndex, Id)> {
        let (compiled, index) = (&self.frame.as_ref()?.compiled, self.instance(id)?);
        let (node, first) = (self.document.node(id)?, compiled.instances.get(index as usize + 1)?);
        let has_scope = first.scope != compiled.instances[index as usize].scope
            && compiled.nodes[index as usize].end > index + 1;
        let is_own = node.kind == Kind::Subtree && node.get(ROOT).is_none_or(|root| root == &*first.id);
        (has_scope && !is_own).then(|| (index, first.id.clone()))
    }

    pub fn report(&self, id: &str) -> Option<(NodeIndex, &NodeReport)> {
        self.instance(id).map(|index| (index, &self.reports()[index as usize]))
    }

    /// What leaves have thrown in the tick on show.
    pub fn errors(&self) -> impl Iterator<Item = &LeafError> {
        self.errors.iter().filter(|_| self.frame.is_some())
    }

    /// The nodes from the root to the leaves in control.
    pub fn path(&self) -> impl Iterator<Item = NodeIndex> {
        (0..).zip(&self.path).filter(|(_, is_on)| **is_on && self.frame.is_some()).map(|(node, _)| node)
    }

    pub fn is_on_path(&self, index: NodeIndex) -> bool {
        self.path.get(index as usize) == Some(&true)
    }

    /// The node that the step on show is about.
    pub fn stepped(&self) -> Option<NodeIndex> {
        Some(self.frame.as_ref()?.trace.get(self.step?.checked_sub(1)?)?.node)
    }
}
