//! Looking for goals by chance: in the graph's world, and in observations that are made up from that world's.

use arbitree_agent::types::ExtraFields;
use arbitree_graph::{Json, JsonMap, Logic, to_value};
use arbitree_run::{Dice, Run, RunInputs};
use arbitree_testing::{Test, Tick, inputs_of, observations_up_to, written};

use super::Example;
use super::watching::Sighting;
use crate::goal::Goal;
use crate::limit::Deadline;
use crate::root::Root;

const SEEDS: u64 = 4;
const TICKS_OF_SITUATION: usize = 25;

fn vary(json: &mut Json, numbers: &[f64], dice: &mut Dice) {
    let number = numbers[dice.below(numbers.len())] * [1.0, 1.0, 1.0, -1.0][dice.below(4)];
    match json {
        Json::Object(fields) => fields.values_mut().for_each(|part| vary(part, numbers, dice)),
        Json::Array(items) => items.iter_mut().for_each(|item| vary(item, numbers, dice)),
        _ if dice.chance(0.6) => {}
        Json::Bool(flag) => *flag = !*flag,
        Json::Number(own) if own.is_f64() => *json = (number + [0.0, 0.01, -0.01][dice.below(3)]).into(),
        Json::Number(_) => *json = (number as i64).saturating_add([0, 1, -1][dice.below(3)]).into(),
        _ => {}
    }
}

impl Root<'_> {
    /// How many decisions each kind of search may take. It does not depend on the machine's speed.
    fn budget(&self) -> u64 {
        (100_000 / self.compiled().nodes.len() as u64).clamp(50, 4_000)
    }

    /// The numbers that stand in the graph and its scripts, where a decision is likely to change.
    fn numbers(&self) -> Vec<f64> {
        let nodes = self.setup.plans[self.plan].sources.iter().map(|source| match &source.node.logic {
            Logic::Expr(body) => format!("{body} {}", Json::from(source.node.params.clone())),
            _ => Json::from(source.node.params.clone()).to_string(),
        });
        let rules = self.setup.rules().iter().map(|rule| rule.source.to_string());
        let text =
            Vec::from_iter(nodes.chain(rules).chain(self.setup.files.values().map(|text| text.to_string())))
                .join(" ");
        let mut numbers = Vec::from_iter(
            text.split(|letter: char| !letter.is_ascii_digit() && letter != '.')
                .filter_map(|word| word.parse::<f64>().ok())
                .chain([0.0, 1.0, 1e3]),
        );
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        numbers
    }

    /// None if the world is another program.
    fn runs_of_world(&self) -> impl Iterator<Item = RunInputs> {
        (0..SEEDS)
            .filter(|_| self.setup.first_world(0).is_some())
            .map(|seed| RunInputs::new(self.setup.clone(), seed, Vec::new()))
    }

    /// How the graph's own world goes against the interface or an assumption, if it is seen to.
    pub(crate) fn misfit_of_world(&self, deadline: &Deadline) -> Option<String> {
        let misfit = |inputs: RunInputs| {
            self.watch(&inputs, self.budget() / SEEDS, &[], deadline, &mut |_, _| {})
                .misfit
                .map(|cause| format!("with seed {}, {cause}", inputs.seed))
        };
        self.setup.document.world.as_ref().and_then(|_| self.runs_of_world().find_map(misfit))
    }

    /// The last observations if they suffice, and else the run of the world itself.
    fn example_from_world(
        &self,
        goal: &Goal,
        inputs: &RunInputs,
        sighting: Sighting,
        deadline: &Deadline,
    ) -> Example {
        let seen = observations_up_to(inputs, sighting.agent, sighting.tick);
        let mut ends = (0..=8).map(|power| &seen[seen.len().saturating_sub(1 << power)..]);
        ends.find_map(|last| self.shortened(goal, last.to_vec(), inputs.seed, deadline)).unwrap_or_else(
            || {
                let before =
                    (sighting.tick > 0).then(|| Tick { repeat: Some(sighting.tick), ..Tick::default() });
                Example {
                    test: Test {
                        ticks: before.into_iter().chain([Tick::default()]).collect(),
                        ..self.situation(&[], inputs.seed)
                    },
                    sighting,
                }
            },
        )
    }

    pub(crate) fn sample(&self, goals: &[Goal], deadline: &Deadline) -> Vec<Option<Example>> {
        let (mut found, mut seen) = (Vec::from_iter(goals.iter().map(|_| None)), Vec::new());
        let open = |found: &[Option<Example>]| -> (Vec<usize>, Vec<Goal>) {
            goals.iter().cloned().enumerate().filter(|(index, _)| found[*index].is_none()).unzip()
        };
        for inputs in self.runs_of_world() {
            let (indices, goals) = open(&found);
            let mut keep = |run: &Run, agent| {
                if run.tick().is_multiple_of(16) {
                    seen.push(written(&run.observation(agent)));
                }
            };
            let sightings = if goals.is_empty() {
                Vec::new()
            } else {
                self.watch(&inputs, self.budget() / SEEDS, &goals, deadline, &mut keep).sightings
            };
            for ((index, goal), sighting) in indices.into_iter().zip(&goals).zip(sightings) {
                found[index] =
                    sighting.map(|sighting| self.example_from_world(goal, &inputs, sighting, deadline));
            }
        }
        let declared = &self.setup.interface().known.observation;
        if seen.is_empty() {
            seen.push(written(&declared.example()));
        }
        seen.retain(|json| json.as_object().is_some_and(|fields| !fields.is_empty()));
        let (numbers, mut dice, mut decisions) = (self.numbers(), Dice::new(0), 0);
        while decisions < self.budget()
            && !seen.is_empty()
            && found.iter().any(Option::is_none)
            && deadline.check().is_ok()
        {
            let mut ticks = Vec::<JsonMap>::new();
            while ticks.len() < TICKS_OF_SITUATION {
                let plain = &seen[dice.below(seen.len())];
                let mut varied = plain.clone();
                vary(&mut varied, &numbers, &mut dice);
                let taken = if declared.mismatch(&to_value(&varied), ExtraFields::Allowed).is_none() {
                    &varied
                } else {
                    plain
                };
                ticks.extend(std::iter::repeat_n(
                    taken.as_object().cloned().unwrap_or_default(),
                    [1, 1, 2, 8][dice.below(4)],
                ));
            }
            let ((indices, goals), seed) = (open(&found), decisions);
            let Some(inputs) = inputs_of(self.situation(&ticks, seed), self.setup, self.registry) else {
                break;
            };
            let watched = self.watch(&inputs, ticks.len() as u64, &goals, deadline, &mut |_, _| {});
            decisions += watched.decisions.max(4);
            for ((index, goal), _) in indices
                .into_iter()
                .zip(&goals)
                .zip(watched.sightings)
                .filter(|(_, sighting)| sighting.is_some())
            {
                found[index] = self
                    .shortened(goal, ticks.clone(), 0, deadline)
                    .or_else(|| self.shortened(goal, ticks.clone(), seed, deadline));
            }
        }
        found
    }
}
