//! Looking for goals by chance: in the graph's world, in variations of its observations, and in any that fit the interface.

use arbitree_agent::types::ExtraFields;
use arbitree_graph::{Json, JsonMap, Logic, to_value};
use arbitree_run::{Dice, Run, RunInputs};
use arbitree_testing::{Test, Tick, inputs_of, observations_up_to, with_events, written};

use super::Example;
use super::drawing::Drawing;
use super::watching::{Misfit, Sighting};
use crate::goal::Goal;
use crate::limit::Deadline;
use crate::root::Root;

const SEEDS: u64 = 4;
const TICKS_OF_SITUATION: usize = 25;

/// A run that reaches a goal, as it was found.
pub(crate) enum Sample {
    OfWorld(Box<(RunInputs, Sighting)>),
    /// With its seed.
    MadeUp(Vec<JsonMap>, u64),
}

/// The numbers in a text, where a decision is likely to change.
fn numbers_in(text: &str) -> Vec<f64> {
    let words = text.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
    let numbers = words.flat_map(|word| word.split("..")).filter_map(|word| word.parse::<f64>().ok());
    let mut numbers = Vec::from_iter(numbers.chain([0.0, 1.0, 1e3]));
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    numbers
}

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

    /// That of the graph's scripts, parameters and rules.
    fn text(&self) -> String {
        let nodes = self.setup.plans[self.plan].sources.iter().map(|source| match &source.node.logic {
            Logic::Expr(body) => format!("{body} {}", Json::from(source.node.params.clone())),
            _ => Json::from(source.node.params.clone()).to_string(),
        });
        let rules = self.setup.rules().iter().map(|rule| rule.source.to_string());
        Vec::from_iter(nodes.chain(rules).chain(self.setup.files.values().map(|text| text.to_string())))
            .join(" ")
    }

    /// None if the world is another program.
    fn runs_of_world(&self) -> impl Iterator<Item = RunInputs> {
        (0..SEEDS)
            .filter(|_| self.setup.first_world(0).is_some())
            .map(|seed| RunInputs::new(self.setup.clone(), seed, Vec::new()))
    }

    /// How the graph's own world goes against the interface or an assumption, if it is seen to.
    pub(crate) fn misfit_of_world(&self) -> Option<&Misfit> {
        let deadline = self.deadline().share(0.1);
        let misfit = |inputs: RunInputs| {
            let watched = self.watch(&inputs, self.budget() / SEEDS, &[], &deadline, &mut |_, _| {});
            let Misfit { cause, ground } = watched.misfit.or(watched.thrown)?;
            Some(Misfit {
                cause: format!("in the graph's own world, with seed {}, {cause}", inputs.seed),
                ground,
            })
        };
        let has_grounds = self.has_interface()
            || !self.setup.assumptions().is_empty()
            || !self.compiled().events.is_empty();
        let search = || {
            (has_grounds && self.setup.document.world.is_some())
                .then(|| self.runs_of_world().find_map(misfit))?
        };
        self.misfit.get_or_init(search).as_ref()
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

    pub(crate) fn example_of(&self, goal: &Goal, sample: &Sample, deadline: &Deadline) -> Option<Example> {
        match sample {
            Sample::OfWorld(run) => Some(self.example_from_world(goal, &run.0, run.1.clone(), deadline)),
            Sample::MadeUp(ticks, seed) => {
                [0, *seed].into_iter().find_map(|seed| self.shortened(goal, ticks.clone(), seed, deadline))
            }
        }
    }

    /// The same runs serve all claims.
    pub(crate) fn sample_of_claim(&self, goal: &Goal) -> Option<&Sample> {
        let search = || {
            let applying = (0..self.setup.rules().len()).map(Goal::RuleApplies);
            let goals = Vec::from_iter(self.claims().into_iter().map(|(_, goal)| goal).chain(applying));
            let samples = self.sample(&goals, &self.deadline().share(0.25));
            goals.into_iter().zip(samples).collect()
        };
        self.samples.get_or_init(search).iter().find(|(own, _)| own == goal)?.1.as_ref()
    }

    pub(crate) fn sample(&self, goals: &[Goal], deadline: &Deadline) -> Vec<Option<Sample>> {
        let (mut found, mut seen) = (Vec::from_iter(goals.iter().map(|_| None)), Vec::new());
        let open = |found: &[Option<Sample>]| -> (Vec<usize>, Vec<Goal>) {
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
            for (index, sighting) in indices.into_iter().zip(sightings) {
                found[index] = sighting.map(|sighting| Sample::OfWorld((inputs.clone(), sighting).into()));
            }
        }
        let declared = &self.setup.interface().known.observation;
        if seen.is_empty() {
            seen.push(written(&declared.example()));
        }
        seen.retain(|json| json.as_object().is_some_and(|fields| !fields.is_empty()));
        let events = &self.compiled().events;
        if seen.is_empty() && !events.is_empty() {
            seen.push(JsonMap::new().into());
        }
        let (text, mut dice, mut decisions) = (self.text(), Dice::new(0), 0);
        let strings = text.split('"').skip(1).step_by(2).filter(|it| it.len() < 80);
        let (numbers, texts) = (numbers_in(&text), Vec::from_iter(strings.chain(["", "other"])));
        while decisions < self.budget() * (1 + u64::from(self.has_interface()))
            && !seen.is_empty()
            && found.iter().any(Option::is_none)
            && deadline.check().is_ok()
        {
            let mut ticks = Vec::<JsonMap>::new();
            let is_drawn = self.has_interface() && dice.chance(0.5);
            while is_drawn && ticks.len() < TICKS_OF_SITUATION {
                let mut drawing = Drawing { numbers: &numbers, texts: &texts, dice: &mut dice };
                let drawn = drawing.observation(&self.setup.interface().known);
                ticks.extend(std::iter::repeat_n(drawn, [1, 1, 1, 2, 8][dice.below(5)]));
            }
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
            if !events.is_empty() {
                let mut drawing = Drawing { numbers: &numbers, texts: &texts, dice: &mut dice };
                ticks = ticks.into_iter().map(|tick| with_events(tick, &drawing.events(events))).collect();
            }
            let ((indices, goals), seed) = (open(&found), decisions);
            let Some(inputs) = inputs_of(self.situation(&ticks, seed), self.setup, self.registry) else {
                break;
            };
            let watched = self.watch(&inputs, ticks.len() as u64, &goals, deadline, &mut |_, _| {});
            decisions += watched.decisions.max(4);
            for (index, sighting) in indices.into_iter().zip(watched.sightings) {
                found[index] = sighting.map(|_| Sample::MadeUp(ticks.clone(), seed));
            }
        }
        found
    }
}
