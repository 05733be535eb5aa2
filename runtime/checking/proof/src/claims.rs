//! Settling each claim: from the structure, then from the scripts, and by running the graph.

use std::sync::Arc;

use arbitree_agent::NodeIndex;
use arbitree_graph::display::counted;
use arbitree_run::{Registry, Setup};
use indexmap::{IndexMap, IndexSet};

use crate::goal::Goal;
use crate::last_resorts::{guarantor_of_root, leaves_of_last_resorts};
use crate::limit::Deadline;
use crate::root::{Answer, Detail, Root, Witness};
use crate::vacuity::unless_unfounded;
use crate::verdict::{Counterexample, Proof, Verdict};
use crate::{Options, on_large_stack};

pub const HAS_COMMAND: &str = "has_command";

/// Gives `report` each claim's proof as soon as it is there.
pub fn prove(
    setup: &Arc<Setup>,
    registry: &Registry,
    options: &Options,
    report: &mut (dyn FnMut(Proof) + Send),
) {
    on_large_stack(|| {
        let roots = Root::all(setup, registry, options);
        let mut claims = Vec::from_iter(IndexMap::<_, _>::from_iter(
            roots.iter().flat_map(|root| root.claims().into_iter().map(|(claim, goal)| (goal, claim))),
        ));
        claims.sort_by_key(|(goal, _)| *goal != Goal::NoCommand);
        for (goal, claim) in claims {
            let concerned = roots.iter().filter(|root| goal != Goal::NoCommand || root.expects_command());
            let proofs = concerned.map(|root| {
                let mut proof = root.settle(&goal, &claim);
                if let Some(role) =
                    root.role.filter(|_| !matches!(proof.verdict, Verdict::Proved | Verdict::Vacuous))
                {
                    proof.reason = format!("for the role `{role}`: {}", proof.reason);
                }
                proof
            });
            if let Some(proof) = proofs.reduce(Proof::and) {
                report(unless_unfounded(Proof { claim, ..proof }, &goal, &roots));
            }
        }
    });
}

/// What a proof rests on.
struct Grounds {
    /// The leaves that must not throw.
    spared: Vec<NodeIndex>,
    others: Vec<String>,
}

const NOT_SET_OUTSIDE: &str = "nothing outside the graph sets";

impl Root<'_> {
    /// A tree may be silent on purpose, so that claim has to be asked for.
    fn expects_command(&self) -> bool {
        let program = self.compiled().program();
        let has_last_resort =
            || program.nodes.iter().any(|node| node.option.is_some_and(|it| it.last_resort));
        self.options.claims_command
            || program.arbitrates(0)
            || (!program.charts.machines.is_empty() && has_last_resort())
    }

    /// Each with what would break it.
    pub(crate) fn claims(&self) -> Vec<(String, Goal)> {
        let has_command = self.expects_command().then(|| (HAS_COMMAND.into(), Goal::NoCommand));
        let rules = self
            .setup
            .rules()
            .iter()
            .enumerate()
            .map(|(index, rule)| (rule.name.to_string(), Goal::RuleBroken(index)));
        let sources = self.compiled().instances.iter().zip(&self.setup.plans[self.plan].sources);
        let leaves =
            sources.filter(|(_, source)| self.options.claims_no_throws && source.node.kind.has_logic());
        let keys = IndexSet::<_>::from_iter(leaves.map(|(instance, _)| instance.key.clone()));
        let of_leaves = keys.into_iter().map(|key| (format!("{key} never throws"), Goal::Throws(key)));
        has_command.into_iter().chain(rules).chain(of_leaves).collect()
    }

    /// Adds that nobody else sets the keys which the graph only reads, if the proof needs that.
    fn with_keys(
        &self,
        has_scripts: bool,
        goal: &Goal,
        mut grounds: Grounds,
        deadline: &Deadline,
    ) -> Grounds {
        let keys = self
            .formulas(&Detail::new(has_scripts, false), deadline)
            .map(|formulas| formulas.constant_keys.clone())
            .unwrap_or_default();
        if !keys.is_empty()
            && !matches!(
                self.ask(&Detail::new(has_scripts, true), goal, &grounds.spared, &deadline.share(0.25)),
                Answer::Never(_)
            )
        {
            grounds.others.push(format!("{NOT_SET_OUTSIDE} `{}`", keys.join("`, `")));
        }
        grounds
    }

    /// Tries to prove that the goal is never reached, with as few of the last resorts spared as will do.
    fn rule_out(&self, has_scripts: bool, goal: &Goal, deadline: &Deadline) -> Result<Grounds, Answer> {
        let detail = Detail::new(has_scripts, false);
        let model = self.model(&detail).map_err(|reason| Answer::Open(0, reason))?;
        if let Some(last_resort) = guarantor_of_root(&model).filter(|_| *goal == Goal::NoCommand) {
            return Ok(Grounds { spared: vec![last_resort], others: Vec::new() });
        }
        let [outermost, all] =
            if matches!(goal, Goal::Throws(_)) { Default::default() } else { leaves_of_last_resorts(&model) };
        let mut grounds = match self.ask(&detail, goal, &all, deadline) {
            Answer::Never(others) => Grounds { spared: all, others },
            other => return Err(other),
        };
        for spared in [outermost, Vec::new()] {
            if spared.len() < grounds.spared.len()
                && let Answer::Never(others) = self.ask(&detail, goal, &spared, &deadline.share(0.25))
            {
                grounds = Grounds { spared, others };
            }
        }
        Ok(self.with_keys(has_scripts, goal, grounds, deadline))
    }

    fn proved(&self, grounds: Grounds, how: &str) -> Proof {
        let spared =
            grounds.spared.iter().map(|&node| format!("`{}` does not throw", self.compiled().key(node)));
        Proof {
            assumes: IndexSet::<_>::from_iter(spared.chain(grounds.others)).into_iter().collect(),
            ..Proof::new(Verdict::Proved, how)
        }
    }

    /// What the formulas have ruled out counts as proved if real runs do not break it, and if it ever applies.
    fn conclude(&self, goal: &Goal, claim: &str, grounds: Grounds, how: &str) -> Proof {
        let is_attacked = self.options.attacks || !grounds.spared.is_empty();
        if let Some(found) =
            is_attacked.then(|| self.search_counterexample(goal, claim, &self.deadline())).flatten()
        {
            return broken(found);
        }
        let (spared, has_outside_writes) =
            (grounds.spared.clone(), !grounds.others.iter().any(|it| it.starts_with(NOT_SET_OUTSIDE)));
        self.unless_idle(self.proved(grounds, how), goal, &spared, has_outside_writes)
    }

    /// A proof that spares last resorts stands unless one of them is seen to throw and break the claim.
    fn with_last_resorts(
        &self,
        goal: &Goal,
        claim: &str,
        mut grounds: Grounds,
        how: &str,
        deadline: &Deadline,
    ) -> Proof {
        let can_follow = self.has_interface() && self.can_follow_scripts();
        if can_follow && !grounds.spared.is_empty() {
            let answer = self.never_throw(&grounds.spared, deadline).map(|others| Grounds {
                spared: Vec::new(),
                others: [others, grounds.others.clone()].concat(),
            });
            match answer.ok_or_else(|| self.ask(&Detail::new(true, false), goal, &[], &deadline.share(0.25)))
            {
                Ok(without) => grounds = without,
                Err(Answer::Never(others)) => {
                    let grounds =
                        self.with_keys(true, goal, Grounds { spared: Vec::new(), others }, deadline);
                    return self.conclude(goal, claim, grounds, FROM_SCRIPTS);
                }
                Err(Answer::Happens(witness))
                    if let Some(found) =
                        self.confirm(goal, claim, witness.observations.clone(), deadline) =>
                {
                    return broken(found);
                }
                Err(_) => {}
            }
        }
        self.conclude(goal, claim, grounds, how)
    }

    fn settle(&self, goal: &Goal, claim: &str) -> Proof {
        let deadline = &self.deadline();
        let mut answer = match self.rule_out(false, goal, &deadline.share(0.5)) {
            Ok(grounds) => {
                return self.with_last_resorts(goal, claim, grounds, "from the structure", deadline);
            }
            Err(answer) => answer,
        };
        let mut advice = match (self.has_interface(), self.options.uses_solver) {
            (true, true) => None,
            (true, false) => Some("z3 might settle it from the scripts"),
            (false, _) => Some(
                "to follow the scripts, it needs an interface, which `arbitree interface --write` infers",
            ),
        };
        // What is quick to prove needs no runs, and what runs find needs no long search.
        let is_quick = self.can_follow_scripts() && self.is_plainly_impossible(goal, deadline);
        if !is_quick && let Some(found) = self.search_counterexample(goal, claim, &deadline.share(0.25)) {
            return broken(found);
        }
        if self.can_follow_scripts() {
            match self.rule_out(true, goal, &deadline.share(0.9)) {
                Ok(grounds) if self.has_interface() => {
                    return self.with_last_resorts(goal, claim, grounds, FROM_SCRIPTS, deadline);
                }
                Ok(_) => {
                    advice = Some(
                        "the scripts rule that out if observations have the types that runs show; declare those with `arbitree interface --write`",
                    )
                }
                Err(Answer::Happens(witness))
                    if let Some(found) =
                        self.confirm(goal, claim, witness.observations.clone(), &self.deadline()) =>
                {
                    return broken(found);
                }
                Err(other) if self.has_interface() => answer = other,
                Err(_) => {}
            }
        }

        match answer {
            Answer::Happens(witness) => {
                let parts = [self.story(goal, &witness)]
                    .into_iter()
                    .chain(witness.gaps.iter().take(3).cloned())
                    .chain(advice.map(String::from));
                Proof::new(Verdict::Possible, Vec::from_iter(parts).join("; "))
            }
            Answer::Open(ticks, cause) => {
                let reason = format!("it holds for {}, and then {cause}", counted(ticks as usize, "tick"));
                let mut proof = Proof {
                    holds_for: Some(ticks),
                    ..Proof::new(Verdict::Unknown, if ticks == 0 { cause } else { reason })
                };
                let spared = self
                    .model(&Detail::default())
                    .map(|model| leaves_of_last_resorts(&model)[1].clone())
                    .unwrap_or_default();
                if ticks > 0 && !matches!(goal, Goal::Throws(_)) {
                    proof.assumes = self.proved(Grounds { spared, others: Vec::new() }, "").assumes;
                }
                proof
            }
            Answer::Never(_) => unreachable!("that is a proof"),
        }
    }

    fn story(&self, goal: &Goal, witness: &Witness) -> String {
        let program = self.compiled().program();
        let is_innermost = |node: &&NodeIndex| {
            **node != 0
                && !witness.active.iter().any(|other| other != *node && program.node(*other).parent == **node)
        };
        let names = Vec::from_iter(
            witness
                .active
                .iter()
                .filter(is_innermost)
                .take(4)
                .map(|&node| format!("`{}`", self.compiled().key(node))),
        )
        .join(" and ");
        let what = match goal {
            Goal::NoCommand if names.is_empty() && !program.arbitrates(0) => {
                "no leaf may send a command".into()
            }
            Goal::NoCommand if names.is_empty() => {
                "every option may be inapplicable, be rejected or throw".into()
            }
            Goal::NoCommand => format!("{names} may have control without a command"),
            Goal::RuleBroken(_) if names.is_empty() => "it may be false".into(),
            Goal::RuleBroken(_) => format!("it may be false with {names} active"),
            _ => "it may throw".into(),
        };
        format!("in tick {}, {what}", witness.observations.len() - 1)
    }
}

const FROM_SCRIPTS: &str = "from the scripts";

fn broken(found: Counterexample) -> Proof {
    let reason = format!("in tick {}, {}", found.tick, found.test.note);
    Proof { counterexample: Some(found), ..Proof::new(Verdict::Broken, reason) }
}
