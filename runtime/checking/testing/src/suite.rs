//! From a test file and its graph to cases that are ready to run.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use arbitree_agent::types::Type;
use arbitree_agent::{Agent, Map, Observation, Text, Value, guarded};
use arbitree_graph::{Json, JsonMap, Logic, Problem, Project, add_lines, choose_from, to_value};
use arbitree_run::overlay::{overlaid, with_natives};
use arbitree_run::rules::{Claim, Complaint};
use arbitree_run::slips::Vocabulary;
use arbitree_run::{
    DEFAULT_TICKS, Fault, FlagKind, Intervention, Registry, RunInputs, Setup, fault, params, plan_of,
};
use arbitree_sweep::parse_seeds;

use crate::file::{Test, TestFile};
use crate::situation::{Situation, events_of, fitted, times_of, type_of_field};
use crate::{natives, slips};

const MOST_TICKS: u64 = 10_000_000;
const MOST_SEEDS: u64 = 1_000_000;

pub struct Case {
    pub test: Test,
    pub line: usize,
    /// With the first of its seeds.
    pub(crate) inputs: RunInputs,
    pub(crate) seeds: Range<u64>,
    pub(crate) expectations: Vec<(Range<u64>, Claim)>,
    /// How many ticks it runs at most.
    pub(crate) ticks: u64,
    /// What keeps it from testing what it means to. It fails with the first.
    pub(crate) slips: Vec<Problem>,
}

pub struct Suite {
    /// What messages call the file.
    pub name: String,
    /// The graph as no test has changed it.
    pub setup: Arc<Setup>,
    pub cases: Vec<Case>,
    pub warnings_of_graph: Vec<Problem>,
}

/// The first observation of a world, and the names of its fields.
type Start = (Arc<dyn Observation>, Vec<Text>);

struct Builder<'a> {
    name: &'a str,
    project: &'a Project,
    registry: &'a Registry,
    /// By the parameters and stubs.
    setups: HashMap<String, Arc<Setup>>,
    /// By the address of the setup, the text, and the names that the test gives.
    claims: HashMap<(usize, String, String), (Claim, Option<Complaint>)>,
    starts: HashMap<(usize, u64, Option<String>), Start>,
    /// Those of the present test.
    slips: Vec<Problem>,
}

impl Suite {
    /// `text` is that of the file. The problems of the graph have their files from the graph's folder.
    pub fn new(
        name: &str,
        text: &str,
        file: TestFile,
        project: &Project,
        registry: &Registry,
    ) -> Result<Self, Vec<Problem>> {
        let noting = file.tests.iter().any(Test::has_natives).then(|| registry.clone().noting_natives());
        let registry = noting.as_ref().unwrap_or(registry);
        let prepared = registry.prepare(project);
        let Some(setup) = prepared.setup else { return Err(prepared.problems) };
        let (mut builder, vocabulary) =
            (Builder::new(name, project, registry, &setup), Vocabulary::of(&setup));
        let of_rules = slips_of_rules(&file, project, &setup, registry);
        let (mut cases, mut errors, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (index, test) in file.tests.into_iter().enumerate() {
            let field = format!("tests/{index}");
            places.push(Problem::error(name, "", "").in_field(&field));
            builder.slips.clear();
            builder.check_names(&test, &field, &setup, &vocabulary);
            builder.case(test, &field).map_or_else(|problem| errors.push(*problem), |case| cases.push(case));
        }
        let slips = cases.iter_mut().map(|case| &mut case.slips).filter(|slips| !slips.is_empty());
        [&mut errors, &mut places]
            .into_iter()
            .chain(slips)
            .for_each(|problems| add_lines(problems, name, text));
        cases.iter_mut().zip(places).for_each(|(case, place)| case.line = place.line.unwrap_or(1));
        cases.iter_mut().for_each(|case| case.slips.extend(of_rules.clone()));
        if errors.is_empty() {
            Ok(Self { name: name.into(), setup, cases, warnings_of_graph: prepared.problems })
        } else {
            Err(errors)
        }
    }
}

/// A rule with a misspelt name watches nothing, in any test.
fn slips_of_rules(file: &TestFile, project: &Project, setup: &Setup, registry: &Registry) -> Vec<Problem> {
    let given = Vec::from_iter(file.tests.iter().flat_map(slips::names_given));
    let mut found = Vec::from_iter(setup.rules().iter().filter_map(|rule| {
        let (message, fix) = rule.texts().find_map(|text| registry.claim(text, setup, &given).ok()?.1)?;
        Some(
            Problem::error(&setup.name, format!("in the rule `{}`: {message}", rule.name), fix)
                .in_field(format!("rules/{}", rule.name)),
        )
    }));
    project.add_lines(&mut found);
    found
}

/// The run of one test, unless it is wrong.
pub fn inputs_of(test: Test, setup: &Arc<Setup>, registry: &Registry) -> Option<RunInputs> {
    Builder::new("", &setup.project(), registry, setup).case(test, "").ok().map(|case| case.inputs)
}

fn key_of(test: &Test) -> String {
    serde_json::json!([test.params, test.stubs]).to_string()
}

fn make_stub(project: &mut Project, id: &str, settings: &Json) -> Result<(), (String, String)> {
    let leaves =
        project.document.nodes.iter().filter(|(_, node)| node.kind.has_logic() && node.children.is_empty());
    let leaves = Vec::from_iter(leaves.map(|(id, _)| &**id));
    if !leaves.contains(&id) {
        return Err((format!("the graph has no leaf `{id}`"), choose_from(id, &leaves)));
    }
    let node = Arc::make_mut(&mut Arc::make_mut(&mut project.document).nodes[id]);
    node.native = None;
    node.logic = Logic::Stub;
    node.settings = settings
        .as_object()
        .cloned()
        .unwrap_or_else(|| [("result".into(), settings.clone())].into_iter().collect());
    Ok(())
}

impl<'a> Builder<'a> {
    fn new(name: &'a str, project: &'a Project, registry: &'a Registry, setup: &Arc<Setup>) -> Self {
        let (claims, starts, slips) = Default::default();
        Self {
            name,
            project,
            registry,
            setups: [(key_of(&Test::default()), setup.clone())].into(),
            claims,
            starts,
            slips,
        }
    }

    fn refuse(&self, field: String, message: impl Into<String>, fix: impl Into<String>) -> Box<Problem> {
        Problem::error(self.name, message, fix).in_field(field).into()
    }

    fn setup(&mut self, test: &Test, field: &str) -> Result<Arc<Setup>, Box<Problem>> {
        if let Some(known) = self.setups.get(&key_of(test)) {
            return Ok(known.clone());
        }
        let mut project = self.project.clone();
        for (id, settings) in &test.stubs {
            make_stub(&mut project, id, settings)
                .map_err(|(message, fix)| self.refuse(format!("{field}/stubs/{id}"), message, fix))?;
        }
        for (name, value) in &test.params {
            params::set(&mut project, name, value.clone()).map_err(|cause| {
                self.refuse(format!("{field}/params/{name}"), cause, "correct the parameter")
            })?;
        }
        let prepared = self.registry.prepare(&project);
        let error = || {
            let first = prepared.problems.iter().find(|problem| problem.is_error());
            let (message, fix) = first.map(|it| (it.message.clone(), it.fix.clone())).unwrap_or_default();
            self.refuse(
                field.into(),
                format!("with its `params` and `stubs`, the graph cannot run: {message}"),
                fix,
            )
        };
        let setup = prepared.setup.clone().ok_or_else(error)?;
        let runs =
            |id: &str| setup.plans.iter().flat_map(|plan| &plan.compiled.instances).any(|it| &*it.id == id);
        if let Some(id) = test.stubs.keys().find(|id| !runs(id)) {
            let message = format!("no root reaches the node `{id}`, so its stub does nothing");
            return Err(self.refuse(format!("{field}/stubs/{id}"), message, "connect the node"));
        }
        if let Some(name) = setup.unread_params().iter().find(|name| test.params.contains_key(*name)) {
            let message = format!("the world has no parameter `{name}`{}", params::hint_for(&project, name));
            return Err(self.refuse(format!("{field}/params/{name}"), message, "name a node's as NODE.NAME"));
        }
        Ok(self.setups.entry(key_of(test)).or_insert(setup).clone())
    }

    fn note(&mut self, field: String, slip: Option<Complaint>) {
        self.slips.extend(slip.map(|(message, fix)| Problem::error(self.name, message, fix).in_field(field)));
    }

    /// Looks for the slips that only the graph's own text shows.
    fn check_names(&mut self, test: &Test, field: &str, setup: &Setup, vocabulary: &Vocabulary) {
        let of_ticks =
            test.ticks.iter().enumerate().map(|(index, tick)| (format!("{field}/ticks/{index}"), tick));
        let boards = of_ticks.clone().map(|(field, tick)| (field, &tick.blackboard));
        for (field, board) in [(field.to_owned(), &test.blackboard)].into_iter().chain(boards) {
            for key in board.keys() {
                let claims = setup.rules().iter().flat_map(|rule| rule.texts());
                self.note(format!("{field}/blackboard/{key}"), slips::in_key(key, vocabulary, claims));
            }
        }
        if test.ticks.iter().any(|tick| tick.observe.is_some()) && setup.observed_fields().is_empty() {
            for (field, tick) in of_ticks {
                for name in tick.observe.iter().flat_map(JsonMap::keys) {
                    self.note(
                        format!("{field}/observe/{name}"),
                        slips::in_field_name(name, test, vocabulary),
                    );
                }
            }
        }
        let rules = Vec::from_iter(setup.rules().iter().map(|rule| &*rule.name));
        let unknown = test.open_rules.iter().find(|name| !rules.contains(&name.as_str()));
        let slip = unknown.map(|name| (format!("the graph has no rule `{name}`"), choose_from(name, &rules)));
        self.note(format!("{field}/open_rules"), slip);
    }

    fn claim(
        &mut self,
        text: &str,
        setup: &Arc<Setup>,
        given: &[&str],
        field: String,
    ) -> Result<Claim, Box<Problem>> {
        let key = (Arc::as_ptr(setup).addr(), text.to_owned(), given.join(" "));
        let in_expect = |(message, fix): Complaint| (format!("in `expect`: {message}"), fix);
        let (claim, slip) = match self.claims.get(&key) {
            Some(known) => known.clone(),
            None => {
                let compiled = self.registry.claim(text, setup, given).map_err(in_expect);
                let compiled = compiled.map_err(|(message, fix)| self.refuse(field.clone(), message, fix))?;
                self.claims.entry(key).or_insert(compiled).clone()
            }
        };
        self.note(field, slip.map(in_expect));
        Ok(claim)
    }

    /// It starts from what the world shows at its start, unless that is another program.
    fn situation(&mut self, test: &Test, setup: &Arc<Setup>, field: &str) -> Result<Situation, Box<Problem>> {
        let start = || {
            let seen = setup.first_world(test.seed).and_then(|world| {
                let root = |role: Option<&str>| plan_of(setup, role);
                let has_role =
                    |agent: &usize| root(world.role(*agent).as_deref()) == root(test.role.as_deref());
                let agent = (0..world.agents()).find(has_role).unwrap_or(0);
                guarded(|| Ok(setup.interface().asking(&*world, agent, world.observe(agent)?))).ok()
            });
            (seen.unwrap_or_else(|| Arc::new(Value::from(Map::new()))), setup.observed_fields())
        };
        let (base, names) = self
            .starts
            .entry((Arc::as_ptr(setup).addr(), test.seed, test.role.clone()))
            .or_insert_with(start)
            .clone();
        let (known, mut parts, mut from) = (&setup.interface().known, Map::new(), 0);
        let (mut observations, mut given, mut events) = (vec![(0, base.clone())], JsonMap::new(), Vec::new());
        for (index, tick) in test.ticks.iter().enumerate() {
            for (name, json) in tick.observe.iter().flatten() {
                let query = known
                    .queries
                    .iter()
                    .find(|query| name.split_once('(').is_some_and(|call| call.0 == &*query.result.name));
                if query.is_none() && !names.is_empty() && !names.iter().any(|known| **known == **name) {
                    let (message, names) = (
                        format!("the observation has no field `{name}`"),
                        Vec::from_iter(names.iter().map(|name| &**name)),
                    );
                    return Err(self.refuse(
                        format!("{field}/ticks/{index}/observe/{name}"),
                        message,
                        choose_from(name, &names),
                    ));
                }
                let holds =
                    query.map(|query| &query.result.holds).or(type_of_field(&known.observation, name));
                let like = guarded(|| Ok(base.field(name))).ok().flatten().unwrap_or_default();
                let value = fitted(to_value(json), holds.unwrap_or(&Type::Any), &like);
                if !test.allow.contains(&FlagKind::InterfaceMismatch) {
                    let slip = slips::in_value(name, &value, holds.unwrap_or(&Type::Any), &like);
                    self.note(format!("{field}/ticks/{index}/observe/{name}"), slip);
                }
                parts.insert(name.as_str().into(), value);
            }
            given.extend(tick.natives.clone());
            if tick.observe.is_some() || !tick.natives.is_empty() {
                let answers = natives::answers(&given, setup).map_err(|(key, (message, fix))| {
                    self.refuse(format!("{field}/ticks/{index}/natives/{key}"), message, fix)
                })?;
                let seen = overlaid(&base, parts.clone());
                observations
                    .push((from, if answers.is_empty() { seen } else { with_natives(&seen, answers) }));
            }
            if !tick.events.is_empty() {
                let list = events_of(tick, setup).map_err(|(message, fix)| {
                    self.refuse(format!("{field}/ticks/{index}/events"), message, fix)
                })?;
                events.push((from..from + tick.repeat.unwrap_or(1), list));
            }
            from += tick.repeat.unwrap_or(1);
        }
        Ok(Situation {
            observations: observations.into(),
            events: events.into(),
            times: times_of(test, setup.document.dt()).into(),
            role: test.role.clone(),
            tick: 0,
        })
    }

    fn check_shape(&self, test: &Test, field: &str) -> Result<Range<u64>, Box<Problem>> {
        let refuse =
            |key: &str, message: &str, fix: &str| Err(self.refuse(format!("{field}/{key}"), message, fix));
        let ticks = test.ticks.iter().fold(0, |sum: u64, tick| sum.saturating_add(tick.repeat.unwrap_or(1)));
        let roles = Vec::from_iter(self.project.document.roles.keys().map(String::as_str));
        match test.seeds.as_deref().map(parse_seeds) {
            _ if test.name.trim().is_empty() => {
                refuse("", "a test has no `name`", "say in a few words what it shows")
            }
            None if ticks == 0 && test.outcome.is_none() && test.success_rate.is_none() => refuse(
                "",
                &format!("the test `{}` runs nothing", test.name),
                "give it `ticks`, `seeds` or an `outcome`",
            ),
            _ if test.ticks.iter().any(|tick| tick.repeat == Some(0)) => {
                refuse("ticks", "a `repeat` is 0", "leave that tick out")
            }
            _ if ticks.max(test.max_ticks.unwrap_or(0)) > MOST_TICKS => {
                refuse("", "it is past the limit of 10 million ticks", "shorten it")
            }
            _ if test
                .ticks
                .iter()
                .flat_map(|tick| tick.dt)
                .chain([test.start_time])
                .any(|it| !(0.0..1e12).contains(&it)) =>
            {
                refuse("", "`dt` and `start_time` are seconds, from 0 on", "correct the number")
            }
            _ if test.needs_situation()
                && self
                    .project
                    .document
                    .world
                    .as_ref()
                    .is_some_and(|it| it.name.is_some() || it.script.is_some() || it.command.is_some())
                && test.ticks.iter().all(|tick| tick.observe.is_none()) =>
            {
                refuse(
                    "ticks",
                    "`events`, `natives`, `dt` and `start_time` are for a test that stands in for the world",
                    "give its first tick an `observe`, or use `stubs`",
                )
            }
            _ if test.success_rate.is_some_and(|rate| !(0.0..=1.0).contains(&rate)) => {
                refuse("success_rate", "`success_rate` must be from 0 to 1", "write 95% as 0.95")
            }
            _ if let Some(role) = test.role.as_deref().filter(|role| !roles.contains(role)) => {
                refuse("role", &format!("the graph has no role `{role}`"), &choose_from(role, &roles))
            }
            Some(Err(cause)) => refuse("seeds", &cause.to_string(), "write it as \"0..50\""),
            Some(Ok(seeds)) if seeds.end - seeds.start > MOST_SEEDS => {
                refuse("seeds", "it is past the limit of a million seeds", "use `arbitree sweep`")
            }
            Some(Ok(seeds)) => Ok(seeds),
            None => Ok(test.seed.min(u64::MAX - 1)..test.seed.saturating_add(1)),
        }
    }

    fn case(&mut self, test: Test, field: &str) -> Result<Case, Box<Problem>> {
        let (seeds, setup) = (self.check_shape(&test, field)?, self.setup(&test, field)?);
        let fault = |(index, text): (usize, &String)| {
            let checked = |fault: Fault| {
                fault::check(&fault, &setup).map(|()| fault).map_err(|error| error.to_string())
            };
            let fix = "write it as for --fault, such as \"dock=throw@5..10\"";
            text.parse()
                .and_then(checked)
                .map_err(|cause| self.refuse(format!("{field}/faults/{index}"), cause, fix))
        };
        let faults = test.faults.iter().enumerate().map(fault).collect::<Result<_, _>>()?;
        let mut inputs = RunInputs::new(setup.clone(), seeds.start, faults);
        if test.ticks.iter().any(|tick| tick.observe.is_some()) || test.needs_situation() {
            inputs.world = Some(Box::new(self.situation(&test, &setup, field)?));
        }
        let given = slips::names_given(&test);
        let (mut expectations, mut boards, mut from) =
            (Vec::new(), vec![(0, &test.blackboard, field.to_owned())], 0);
        for (index, tick) in test.ticks.iter().enumerate() {
            let (ticks, field) = (from..from + tick.repeat.unwrap_or(1), format!("{field}/ticks/{index}"));
            if let Some(text) = &tick.expect {
                expectations
                    .push((ticks.clone(), self.claim(text, &setup, &given, format!("{field}/expect"))?));
            }
            boards.push((std::mem::replace(&mut from, ticks.end), &tick.blackboard, field));
        }
        // Keys go to each agent of the role, or else to the first agent.
        let of_role = test.role.as_deref().filter(|_| inputs.world.is_none()).and_then(|role| {
            let world = setup.first_world(seeds.start)?;
            Some(Vec::from_iter(
                (0..world.agents()).filter(|&agent| world.role(agent).as_deref() == Some(role)),
            ))
        });
        let owners = of_role.unwrap_or(vec![0]);
        let mut sets = BTreeMap::<u64, Vec<_>>::new();
        for (tick, board, field) in boards {
            for (key, json) in board {
                let mut agent =
                    Agent::new(setup.plans[plan_of(&setup, test.role.as_deref())].compiled.clone(), 0, 0);
                let refuse = |error: arbitree_agent::LeafError| {
                    self.refuse(format!("{field}/blackboard/{key}"), error.message(), "correct the value")
                };
                agent.set(key, to_value(json)).map_err(refuse)?;
                let set = |&agent: &usize| Intervention::Set {
                    agent,
                    key: key.as_str().into(),
                    value: to_value(json),
                };
                sets.entry(tick).or_default().extend(owners.iter().map(set));
            }
        }
        inputs.interventions = sets;
        let runs_to_its_end = test.ticks.is_empty() || test.outcome.is_some() || test.success_rate.is_some();
        let ticks = if runs_to_its_end { test.max_ticks.unwrap_or(DEFAULT_TICKS).max(from) } else { from };
        if let Some(late) = inputs
            .faults
            .iter()
            .find(|fault| !(0..ticks.min(DEFAULT_TICKS * 100)).any(|tick| fault.is_active(tick)))
        {
            let slip = (
                format!("the test ends before the fault {late} begins"),
                "add ticks, or let it begin earlier".into(),
            );
            self.note(format!("{field}/faults"), Some(slip));
        }
        Ok(Case { test, line: 1, inputs, seeds, expectations, ticks, slips: std::mem::take(&mut self.slips) })
    }
}
