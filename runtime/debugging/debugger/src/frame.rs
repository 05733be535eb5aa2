//! All that there is to see of one tick.

use std::sync::Arc;

use arbitree_agent::answers::Answers;
use arbitree_agent::{BoardEntry, Clock, Compiled, Entry, NodeIndex, NodeReport, Text, Value, guarded};
use arbitree_graph::Document;
use arbitree_run::{Drawing, Ending, Fault, Member, Point, Refusal, Run, Setup, Severity, Summary};
use indexmap::IndexMap;

use crate::cursor::{Before, Cursor};

/// Where a leaf's command would take the agent.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub node: NodeIndex,
    pub path: Vec<Point>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AgentMark {
    pub role: Option<Text>,
    pub name: Option<Text>,
    pub position: Option<Point>,
    pub severity: Severity,
    pub is_present: bool,
}

impl AgentMark {
    pub fn of(member: &Member, position: Option<Point>) -> Self {
        let Member { role, name, severity, is_present, .. } = member;
        Self {
            role: role.clone(),
            name: name.clone(),
            position,
            severity: *severity,
            is_present: *is_present,
        }
    }
}

/// The world as one agent found it in a tick, and what that agent decided.
#[derive(Clone)]
pub struct Frame {
    pub tick: u64,
    pub agent: usize,
    /// The time as the agent knew it. In a host, that counts from the agent's own start.
    pub clock: Clock,
    /// The seconds since its last tick.
    pub dt: f64,
    /// The graph as it was in this tick, and its subtree files.
    pub document: Arc<Document>,
    pub documents: IndexMap<String, Arc<Document>>,
    pub compiled: Arc<Compiled>,
    pub trace: Vec<Entry>,
    pub reports: Vec<NodeReport>,
    pub commands: Vec<Value>,
    /// The key of the node that the last command came from.
    pub commander: Option<Text>,
    /// What the agent saw. Of a host's observation that is not plain data, it has the fields that were read.
    pub observation: Value,
    /// Those of a host's natives and queries.
    pub answers: Answers,
    pub proposals: Vec<Proposal>,
    pub board_before: Vec<BoardEntry>,
    pub board: Vec<BoardEntry>,
    pub memories_before: Vec<Value>,
    pub memories: Vec<Value>,
    pub drawing: Drawing,
    /// What the agent observed, if the world draws that.
    pub observed: Option<Drawing>,
    pub agents: Vec<AgentMark>,
    /// Of the run so far.
    pub summary: Summary,
    /// What the world refused in the step before.
    pub refusals: Vec<Refusal>,
    pub faults: Arc<[Fault]>,
    /// A reload, a fault or an edited key came just before.
    pub intervened: bool,
}

impl Frame {
    pub(crate) fn of(cursor: &Cursor) -> Self {
        let views = guarded(|| Ok((proposals(cursor), cursor.run.world().draw_observed(cursor.agent))));
        let (proposals, observed) = views.unwrap_or_default();
        Self {
            reports: cursor.reports.clone(),
            observation: cursor.run.observation(cursor.agent),
            proposals,
            observed,
            ..Self::new(&cursor.run, cursor.agent, &cursor.before, true)
        }
    }

    /// Of a source that tells nothing of its world.
    pub fn blank(setup: &Setup, tick: u64) -> Self {
        Self {
            tick,
            agent: 0,
            clock: Clock::at(tick, setup.document.dt()),
            dt: setup.document.dt(),
            answers: Answers::default(),
            document: setup.document.clone(),
            documents: setup.documents.clone(),
            compiled: setup.plans[0].compiled.clone(),
            trace: Vec::new(),
            reports: Vec::new(),
            commands: Vec::new(),
            commander: None,
            observation: Value::Unit,
            proposals: Vec::new(),
            board_before: Vec::new(),
            board: Vec::new(),
            memories_before: Vec::new(),
            memories: Vec::new(),
            drawing: Drawing::default(),
            observed: None,
            agents: Vec::new(),
            summary: Summary::of_unknown_world(),
            refusals: Vec::new(),
            faults: Arc::default(),
            intervened: false,
        }
    }

    /// Without reports and proposals, and unless it is `pictured`, without the drawing and the agents' marks.
    pub fn new(run: &Run, index: usize, before: &Before, pictured: bool) -> Self {
        let agent = &run.agents()[index];
        let (drawing, agents) = guarded(|| Ok(pictured.then(|| (run.world().draw(), agents(run)))))
            .ok()
            .flatten()
            .unwrap_or_default();
        let observation = run.observed(index);
        Self {
            tick: run.tick(),
            agent: index,
            clock: run.clock(),
            dt: run.setup().document.dt(),
            answers: Answers::default(),
            document: run.setup().document.clone(),
            documents: run.setup().documents.clone(),
            compiled: agent.compiled().clone(),
            trace: agent.trace().to_vec(),
            reports: Vec::new(),
            commands: agent.commands().to_vec(),
            commander: (!agent.commands().is_empty()).then(|| agent.last_to_command().clone()),
            observation: observation.ok().and_then(|seen| seen.plain().cloned()).unwrap_or_default(),
            board_before: before.board.clone(),
            board: agent.board(),
            memories_before: before.memories.clone(),
            memories: agent.memories(),
            summary: run.summary(),
            refusals: run.refusals().to_vec(),
            faults: run.faults().clone(),
            intervened: before.intervened,
            proposals: Vec::new(),
            observed: None,
            drawing,
            agents,
        }
    }

    /// What was written to the blackboard from outside, between the end of `earlier` and this tick.
    pub fn keys_set_since(&self, earlier: &Self) -> Vec<BoardEntry> {
        let is_same = |entry: &&BoardEntry| {
            earlier.board.iter().any(|it| it.key == entry.key && it.value.is_identical(&entry.value))
        };
        let cleared =
            earlier.board.iter().filter(|entry| self.board_before.iter().all(|it| it.key != entry.key));
        let cleared = cleared.map(|entry| BoardEntry::new(entry.key.clone(), Value::Unit));
        self.board_before.iter().filter(|entry| !is_same(entry)).cloned().chain(cleared).collect()
    }

    /// How the run ended, if this is its end.
    pub fn ending(&self) -> Option<Ending> {
        Some(self.summary.outcome).filter(|&outcome| outcome != Ending::TickLimit)
    }
}

fn agents(run: &Run) -> Vec<AgentMark> {
    let positions = run.positions().into_iter().chain(std::iter::repeat(None));
    run.members().iter().zip(positions).map(|(member, position)| AgentMark::of(member, position)).collect()
}

pub(crate) fn proposals(cursor: &Cursor) -> Vec<Proposal> {
    let program = cursor.agent().compiled().program();
    let leaves = (0..)
        .zip(&cursor.reports)
        .filter(|(node, _)| !cursor.has_ended() && program.node(*node).end == node + 1);
    let commands =
        leaves.flat_map(|(node, report)| report.proposal.iter().map(move |command| (node, command)));
    let proposals = commands
        .map(|(node, command)| Proposal { node, path: cursor.run.world().path_of(cursor.agent, command) });
    proposals.filter(|proposal| proposal.path.len() > 1).take(256).collect()
}
