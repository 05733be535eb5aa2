//! What the structure shows besides the claims: dead nodes, and commands that no verifier sees.

use std::sync::Arc;

use arbitree_agent::NodeIndex;
use arbitree_core::Kind;
use arbitree_ir::model::Model;
use arbitree_run::{Registry, Setup};
use serde::Serialize;

use crate::checking::{Outcome, replay};
use crate::last_resorts::leaves_of_last_resorts;
use crate::limit::Deadline;
use crate::logic::{FALSE, Term};
use crate::root::{Detail, Root};
use crate::solver::SolverKind;
use crate::{Options, on_large_stack};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    NeverRuns,
    NeverWins,
    Unverified,
    /// The graph's own world goes against what the proofs assume.
    FalseAssumption,
    /// A limit has ended the search for dead nodes.
    Incomplete,
}

impl FindingKind {
    pub fn title(self) -> &'static str {
        ["never runs", "never wins", "unverified", "false assumption", "not finished"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    #[serde(rename = "finding")]
    pub kind: FindingKind,
    /// By their keys.
    pub nodes: Vec<String>,
    pub reason: String,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const MOST_NAMED: usize = 12;
        let mut names =
            Vec::from_iter(self.nodes.iter().take(MOST_NAMED).map(|key| format!("`{key}`"))).join(", ");
        if self.nodes.len() > MOST_NAMED {
            names += &format!(" and {} more", self.nodes.len() - MOST_NAMED);
        }
        write!(f, "{}: {names}{}{}", self.kind.title(), if names.is_empty() { "" } else { ": " }, self.reason)
    }
}

pub fn findings(setup: &Arc<Setup>, registry: &Registry, options: &Options) -> Vec<Finding> {
    on_large_stack(|| {
        let mut all = Vec::<Finding>::new();
        for root in Root::all(setup, registry, options) {
            let deadline = root.deadline().share(0.25);

            let mut found = Vec::from_iter(
                root.misfit_of_world()
                    .map(|misfit| (FindingKind::FalseAssumption, None, misfit.cause.clone())),
            );
            if let Err(cause) = root.add_findings(&mut found, &deadline) {
                found.push((
                    FindingKind::Incomplete,
                    None,
                    format!("there may be more nodes that never run or win, as {cause}"),
                ));
            }
            for (kind, node, reason) in found {
                let index = all
                    .iter()
                    .position(|known| known.kind == kind && known.reason == reason)
                    .unwrap_or(all.len());
                if index == all.len() {
                    all.push(Finding { kind, nodes: Vec::new(), reason });
                }
                let key = node
                    .map(|node| root.compiled().key(node).to_string())
                    .filter(|key| !all[index].nodes.contains(key));
                all[index].nodes.extend(key);
            }
        }
        all
    })
}

/// Why no verifier judges the leaf's commands, if none does.
fn why_unverified(model: &Model, leaf: NodeIndex) -> Option<String> {
    let (compiled, mut reason) = (&model.plan.compiled, None);
    let program = compiled.program();
    for node in program.upwards(leaf).take_while(|node| *node != 0) {
        let (Kind::Arbitrator { verifiers, .. } | Kind::Verify { verifiers }) =
            program.node(program.node(node).parent).kind
        else {
            continue;
        };
        for &verifier in program.list(verifiers) {
            let name = compiled.key(verifier);
            reason = Some(if !model.live[verifier as usize] {
                format!("the verifier `{name}` is disabled")
            } else if model.plan.sources[verifier as usize].node.is_stub() {
                format!("the verifier `{name}` is a stub")
            } else if program.node(node).option.is_some_and(|option| option.last_resort) {
                format!("a last resort passes even if `{name}` objects")
            } else {
                return None;
            });
        }
    }
    Some(reason.unwrap_or_else(|| "there is no verifier above".into()))
}

impl Root<'_> {
    fn add_findings(
        &self,
        found: &mut Vec<(FindingKind, Option<NodeIndex>, String)>,
        deadline: &Deadline,
    ) -> Result<(), String> {
        let model = self.model(&Detail::default())?;
        let (program, mut dead) = (self.compiled().program(), Vec::new());
        let outcome = self.find_dead(&model, &mut dead, deadline);
        let never_runs = |node: NodeIndex| dead.contains(&(FindingKind::NeverRuns, node));
        for &(kind, node) in dead.iter().filter(|&&(kind, node)| {
            !never_runs(program.node(node).parent) && (kind == FindingKind::NeverRuns || !never_runs(node))
        }) {
            found.push((
                kind,
                Some(node),
                "whatever the leaves answer, as long as no last resort throws".into(),
            ));
        }
        for node in (0..program.node(0).end).filter(|&node| !never_runs(node)) {
            let (kind, is_stub) = (program.node(node).kind, model.plan.sources[node as usize].node.is_stub());
            let sends = |leaf: &arbitree_ir::model::Leaf| {
                kind == Kind::Behavior
                    || (matches!(kind, Kind::Action | Kind::Control) && leaf.powers.emits && !is_stub)
            };
            if model.leaves[node as usize].as_ref().is_some_and(sends) {
                found.extend(
                    why_unverified(&model, node).map(|reason| (FindingKind::Unverified, Some(node), reason)),
                );
            }
        }
        outcome
    }

    /// Each run that is found clears all the nodes that run or win in it, until no run clears another.
    pub(crate) fn find_dead(
        &self,
        model: &Model,
        dead: &mut Vec<(FindingKind, NodeIndex)>,
        deadline: &Deadline,
    ) -> Result<(), String> {
        let (formulas, program) = (self.formulas(&Detail::rough(), deadline)?, self.compiled().program());
        let nodes = (1..program.node(0).end).filter(|&node| model.live[node as usize]);
        let events = nodes.flat_map(|node| {
            let fate = &formulas.fates[node as usize];
            [
                Some((FindingKind::NeverRuns, node, fate.runs)),
                program.node(node).option.map(|_| (FindingKind::NeverWins, node, fate.wins)),
            ]
        });
        let (plainly_dead, mut open): (Vec<_>, Vec<(_, _, Term)>) =
            events.flatten().partition(|(_, _, event)| *event == FALSE);
        dead.extend(plainly_dead.into_iter().map(|(kind, node, _)| (kind, node)));
        let [_, spared] = leaves_of_last_resorts(model);
        while !open.is_empty() {
            let terms = &mut formulas.terms.clone();
            let any = terms.any(open.iter().map(|(_, _, event)| *event));
            let mut question = self.question(&formulas, terms, any, &spared, &[]);
            question.is_loose = FALSE;
            match question.answer(terms, SolverKind::Sat, deadline) {
                Outcome::Never => dead.extend(open.drain(..).map(|(kind, node, _)| (kind, node))),
                Outcome::Happens(trace) => {
                    for mut values in replay(terms, &formulas.latches, &trace) {
                        open.retain(|(_, _, event)| !values.holds(terms, *event));
                    }
                }
                Outcome::Open { limit, .. } => {
                    return Err(limit.unwrap_or(crate::limit::Limit::Size).to_string());
                }
            }
        }
        dead.sort_by_key(|(_, node)| *node);
        Ok(())
    }
}
