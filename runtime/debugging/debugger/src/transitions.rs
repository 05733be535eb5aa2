//! What a source says that has only the changes of nodes' statuses. Its times are in nanoseconds.

use std::sync::Arc;

use arbitree_agent::{Compiled, NodeIndex, Text};

const MOST_CAUSES: usize = 8;

/// What a node is doing, or how it has ended since its parent began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeState {
    Idle,
    Running,
    Succeeded,
    Failed,
    Halted,
}

impl NodeState {
    pub fn name(self) -> &'static str {
        ["idle", "running", "succeeded", "failed", "halted"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeStatistics {
    pub runs: u64,
    pub succeeded: u64,
    pub failed: u64,
    pub halted: u64,
    pub running: u64,
    pub longest: u64,
}

impl NodeStatistics {
    pub fn add_running(&mut self, time: u64) {
        (self.running, self.longest) = (self.running + time, self.longest.max(time));
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TransitionRow {
    pub at: u64,
    /// Its key and name. `None` where watching began, or went on after a gap.
    pub node: Option<(Text, Text)>,
    pub state: NodeState,
}

#[derive(Clone, Debug, Default)]
pub struct Transitions {
    /// Up to when the source has been heard.
    pub now: u64,
    pub count: u64,
    /// How often the source has lost transitions.
    pub overflows: u64,
    /// `nodes`, `names` and `statistics` are by node of the frame's program. A state has its time, if that is known.
    pub nodes: Vec<(NodeState, Option<u64>)>,
    pub names: Arc<[Text]>,
    pub statistics: Vec<NodeStatistics>,
    pub search: String,
    /// The transitions around the cursor that match the search.
    pub rows: Vec<TransitionRow>,
    pub sessions: Vec<String>,
    pub session: usize,
    /// When the frame's blackboard was read, or why it could not be.
    pub board_read_at: Option<Result<u64, String>>,
    /// The keys of the nodes before which the other program pauses, and of the one before which it has.
    pub pauses: Vec<Text>,
    pub paused_at: Option<Text>,
}

pub fn time(at: u64) -> String {
    format!("{}.{:06} s", at / 1_000_000_000, at / 1_000 % 1_000_000)
}

pub fn duration(time: u64) -> String {
    match time {
        0..1_000_000 => format!("{} µs", time / 1_000),
        1_000_000..1_000_000_000 => format!("{:.1} ms", time as f64 / 1e6),
        _ => format!("{:.2} s", time as f64 / 1e9),
    }
}

impl Transitions {
    /// What a failed node's failure goes back to: the deepest nodes below it that have failed, or under a node
    /// that has failed although none of its children has, those that have ended otherwise.
    pub fn causes(&self, compiled: &Compiled, node: NodeIndex) -> Vec<NodeIndex> {
        let (program, state) = (compiled.program(), |node: NodeIndex| self.nodes[node as usize].0);
        let (mut causes, mut waiting) = (Vec::new(), vec![node]);
        while let Some(next) =
            waiting.pop().filter(|_| state(node) == NodeState::Failed && causes.len() < MOST_CAUSES)
        {
            let with =
                |wanted| Vec::from_iter(program.children(next).filter(|&child| state(child) == wanted));
            let mut below = [state(next), NodeState::Halted, NodeState::Succeeded].into_iter().map(with);
            match below.find(|children| !children.is_empty()) {
                // A success goes back to the last child, as the others only led up to that.
                Some(children) if state(children[0]) == NodeState::Succeeded => {
                    waiting.extend(children.last())
                }
                Some(children) => waiting.extend(children.into_iter().rev()),
                None => causes.extend(Some(next).filter(|&next| next != node)),
            }
        }
        causes
    }

    /// Says no more than the transitions do.
    pub fn explain(&self, compiled: &Compiled, node: NodeIndex) -> String {
        let (state, since) = self.nodes[node as usize];
        let when = |word: &str| since.map(|at| format!(" {word} {}", time(at))).unwrap_or_default();
        let cause = |cause: NodeIndex| {
            let state = self.nodes[cause as usize].0;
            let verb = if state == NodeState::Halted { "was halted" } else { state.name() };
            format!("{} {verb}", self.names[cause as usize])
        };
        match (state, &Vec::from_iter(self.causes(compiled, node).into_iter().map(cause))[..]) {
            (NodeState::Idle, _) if node == 0 => "Idle.".into(),
            (NodeState::Idle, _) => "Idle: no run of it is known since its parent began.".into(),
            (NodeState::Running, _) => format!("Running{}.", when("since")),
            (NodeState::Succeeded, _) => format!("Succeeded{}.", when("at")),
            (NodeState::Halted, _) => format!("Halted{}.", when("at")),
            (NodeState::Failed, []) => format!("Failed{}. The source does not say why.", when("at")),
            (NodeState::Failed, [only]) => format!("Failed{}, after {only}.", when("at")),
            (NodeState::Failed, [others @ .., last]) => {
                format!("Failed{}, after {} and {last}.", when("at"), others.join(", "))
            }
        }
    }
}
