//! Proofs that say nothing: of a rule that never applies, or from an assumption that is false.

use arbitree_agent::NodeIndex;

use crate::goal::Goal;
use crate::root::{Answer, Detail, Root};
use crate::verdict::{Proof, Verdict};

impl Root<'_> {
    /// Asks whether the rule's `when` can hold, in the runs that its proof covers.
    pub(crate) fn unless_idle(
        &self,
        proof: Proof,
        goal: &Goal,
        spared: &[NodeIndex],
        has_outside_writes: bool,
    ) -> Proof {
        let &Goal::RuleBroken(rule) = goal else { return proof };
        let (applies, deadline) = (Goal::RuleApplies(rule), self.deadline().share(0.5));
        let Some(when) = &self.setup.rules()[rule].source.when else { return proof };
        if self.options.attacks && self.sample_of_claim(&applies).is_some() {
            return proof;
        }
        let has_scripts = self.has_interface() && self.can_follow_scripts();
        let hint = if has_outside_writes {
            ""
        } else {
            "; if your program sets a key, give that a first value in the graph"
        };
        match self.ask(&Detail::new(has_scripts, has_outside_writes), &applies, spared, &deadline) {
            Answer::Never(_) => Proof {
                verdict: Verdict::Vacuous,
                reason: format!("its `when` can never hold: {when}{hint}"),
                ..proof
            },
            Answer::Happens(_) => proof,
            Answer::Open(ticks, _) => Proof {
                verdict: Verdict::Unknown,
                reason: format!(
                    "it is never broken, but its `when` holds in none of the first {ticks} ticks, and may never hold"
                ),
                holds_for: Some(ticks),
                ..proof
            },
        }
    }
}

/// A proof does not count if its rule has a slip, or if the graph's own world goes against what it assumes.
pub(crate) fn unless_unfounded(proof: Proof, goal: &Goal, roots: &[Root<'_>]) -> Proof {
    if !matches!(proof.verdict, Verdict::Proved | Verdict::Vacuous) {
        return proof;
    }
    let slip = roots.first().and_then(|Root { setup, registry, .. }| {
        let Goal::RuleBroken(rule) = goal else { return None };
        let (message, fix) =
            setup.rules()[*rule].texts().find_map(|text| registry.claim(text, setup, &[]).ok()?.1)?;
        Some(format!("{message}; {fix}"))
    });
    let misfit = || {
        let mut misfits =
            roots.iter().filter(|_| !proof.assumes.is_empty()).filter_map(Root::misfit_of_world);
        let misfit = misfits.find(|misfit| proof.assumes.contains(&misfit.ground))?;
        Some(format!("it rests on something false: {}", misfit.cause))
    };
    match slip.or_else(misfit) {
        Some(reason) => Proof { verdict: Verdict::Vacuous, reason, ..proof },
        None => proof,
    }
}
