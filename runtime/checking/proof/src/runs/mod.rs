//! Runs of the real engine: to confirm what the formulas allow, and to find what they cannot follow.

mod drawing;
mod sampling;
mod shrinking;
mod watching;

use arbitree_graph::{Json, JsonMap};
use arbitree_run::FlagKind;
use arbitree_testing::{Failure, Suite, Test, TestFile, inputs_of, passing, ticks_of};

use crate::goal::Goal;
use crate::limit::Deadline;
use crate::root::Root;
use crate::verdict::Counterexample;
pub(crate) use sampling::Sample;
pub(crate) use watching::Misfit;
use watching::Sighting;

/// A solution does not say which seed gives its random numbers.
const SEEDS_TRIED: u64 = 32;

/// A test in whose last tick the engine reaches a goal. It expects nothing yet.
pub(crate) struct Example {
    test: Test,
    sighting: Sighting,
}

impl Root<'_> {
    fn situation(&self, observations: &[JsonMap], seed: u64) -> Test {
        Test {
            name: "situation".into(),
            seed,
            role: self.role.map(String::from),
            ticks: ticks_of(observations),
            ..Test::default()
        }
    }

    fn sighting(
        &self,
        goal: &Goal,
        observations: &[JsonMap],
        seed: u64,
        deadline: &Deadline,
    ) -> Option<Sighting> {
        let inputs = inputs_of(self.situation(observations, seed), self.setup, self.registry)?;
        self.watch(&inputs, observations.len() as u64, std::slice::from_ref(goal), deadline, &mut |_, _| {})
            .sightings
            .pop()?
    }

    /// The short form of these observations, if they take the engine to the goal.
    pub(crate) fn example(
        &self,
        goal: &Goal,
        observations: Vec<JsonMap>,
        deadline: &Deadline,
    ) -> Option<Example> {
        let seed =
            (0..SEEDS_TRIED).find(|&seed| self.sighting(goal, &observations, seed, deadline).is_some())?;
        self.shortened(goal, observations, seed, deadline)
    }

    pub(crate) fn confirm(
        &self,
        goal: &Goal,
        claim: &str,
        observations: Vec<JsonMap>,
        deadline: &Deadline,
    ) -> Option<Counterexample> {
        self.counterexample(goal, claim, self.example(goal, observations, deadline)?)
    }

    pub(crate) fn search_counterexample(
        &self,
        goal: &Goal,
        claim: &str,
        deadline: &Deadline,
    ) -> Option<Counterexample> {
        self.counterexample(goal, claim, self.example_of(goal, self.sample_of_claim(goal)?, deadline)?)
    }

    /// Runs a test as `arbitree test` does. `None` if it is wrong.
    fn failure_of(&self, test: &Test) -> Option<Option<Failure>> {
        let suite =
            Suite::new("", "", TestFile::new("", vec![test.clone()]), &self.setup.project(), self.registry)
                .ok()?;
        Some(arbitree_testing::run(&[suite], None, 1, &false.into()).outcomes.pop()?.failure)
    }

    fn counterexample(
        &self,
        goal: &Goal,
        claim: &str,
        Example { mut test, sighting }: Example,
    ) -> Option<Counterexample> {
        let own_flags = match goal {
            Goal::RuleBroken(_) => &[FlagKind::RuleBroken][..],
            Goal::Throws(_) => &[FlagKind::ScriptError, FlagKind::ScriptOverBudget],
            _ => &[],
        };
        test.allow = sighting.flags.into_iter().filter(|flag| !own_flags.contains(flag)).collect();
        test.ticks.last_mut()?.expect = (*goal == Goal::NoCommand).then(|| "commands.len() > 0".into());
        (test.name, test.note) = (claim.into(), sighting.cause);
        Some(Counterexample { tick: sighting.tick, failure: self.failure_of(&test)??, test })
    }

    /// The example as a test that passes.
    pub(crate) fn passing_test(&self, name: String, Example { mut test, sighting }: Example) -> Option<Test> {
        (test.name, test.allow) = (name, sighting.flags);
        let key = Json::from(&**self.compiled().key(sighting.node));
        [format!("active({key})"), format!("status({key}) == \"failure\"")].into_iter().find_map(|expect| {
            test.ticks.last_mut()?.expect = Some(expect);
            passing(test.clone(), self.setup, self.registry)
        })
    }
}
