//! All that there is to see of one tick.

use std::any::Any;
use std::sync::Arc;

use arbitree_agent::{BoardEntry, Compiled, Entry, NodeIndex, NodeReport, Text, Value, guarded};
use arbitree_graph::Document;
use indexmap::IndexMap;

use super::cursor::Cursor;
use crate::drawing::{Drawing, Point};
use crate::fault::Fault;
use crate::run::{Ending, Summary};
use crate::world::{Refusal, World};

/// Where a leaf's command would take the agent.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub node: NodeIndex,
    pub path: Vec<Point>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AgentMark {
    pub role: Option<Text>,
    pub position: Option<Point>,
}

/// The world as one agent found it in a tick, and what that agent decided.
#[derive(Clone)]
#[non_exhaustive]
pub struct Frame {
    pub tick: u64,
    pub agent: usize,
    /// The graph as it was in this tick, and its subtree files.
    pub document: Arc<Document>,
    pub documents: IndexMap<String, Arc<Document>>,
    pub compiled: Arc<Compiled>,
    pub trace: Vec<Entry>,
    pub reports: Vec<NodeReport>,
    pub commands: Vec<Value>,
    /// The key of the node that the last command came from.
    pub commander: Option<Text>,
    /// What the agent saw, if that is plain data.
    pub observation: Value,
    pub proposals: Vec<Proposal>,
    pub board_before: Vec<BoardEntry>,
    pub board: Vec<BoardEntry>,
    pub memories_before: Vec<Value>,
    pub memories: Vec<Value>,
    pub drawing: Drawing,
    pub agents: Vec<AgentMark>,
    /// Of the run so far.
    pub summary: Summary,
    /// What the world refused in the step before.
    pub refusals: Vec<Refusal>,
    pub faults: Arc<[Fault]>,
}

impl Frame {
    pub(crate) fn of(cursor: &Cursor) -> Self {
        let (run, agent) = (&cursor.run, cursor.agent());
        let views =
            guarded(|| Ok((run.world().draw(), agents(run.world(), run.agents().len()), proposals(cursor))));
        let observation = guarded(|| run.world().observe(cursor.agent));
        let (drawing, agents, proposals) = views.unwrap_or_default();
        Self {
            tick: run.tick(),
            agent: cursor.agent,
            document: run.setup().document.clone(),
            documents: run.setup().documents.clone(),
            compiled: agent.compiled().clone(),
            trace: agent.trace().to_vec(),
            reports: cursor.reports.clone(),
            commands: agent.commands().to_vec(),
            commander: (!agent.commands().is_empty()).then(|| agent.last_to_command().clone()),
            observation: observation
                .ok()
                .and_then(|seen| (&*seen as &dyn Any).downcast_ref().cloned())
                .unwrap_or_default(),
            board_before: cursor.board_before.clone(),
            board: agent.board(),
            memories_before: cursor.memories_before.clone(),
            memories: agent.memories().to_vec(),
            summary: run.summary(),
            refusals: run.refusals().to_vec(),
            faults: run.faults().clone(),
            drawing,
            agents,
            proposals,
        }
    }

    /// How the run ended, if this is its end.
    pub fn ending(&self) -> Option<Ending> {
        Some(self.summary.outcome).filter(|&outcome| outcome != Ending::TickLimit)
    }
}

fn agents(world: &dyn World, count: usize) -> Vec<AgentMark> {
    (0..count)
        .map(|agent| AgentMark { role: world.role(agent).map(Text::from), position: world.position(agent) })
        .collect()
}

fn proposals(cursor: &Cursor) -> Vec<Proposal> {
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
