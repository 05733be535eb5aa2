//! A run in this program as a source of traces. It takes edits, and finds out what they change.

use std::collections::BTreeSet;
use std::sync::Arc;

use arbitree_agent::guarded;
use arbitree_graph::{Document, Kind, Node, Problem, Project};
use arbitree_run::{Drawing, Fault, FlagKind, Intervention, Registry, Run, RunInputs, Setup};

use crate::comparison::{Origin, Rerun};
use crate::history::History;
use crate::source::{Background, Change, Source, SourceEvent, Ticks};
use crate::state::{Capabilities, State};

/// The run as it was before the edits that have been made at one tick.
struct Baseline {
    inputs: RunInputs,
    /// Just before that tick.
    run: Run,
}

#[derive(Default)]
pub(crate) struct LocalRun {
    registry: Registry,
    problems: Arc<[Problem]>,
    paths: Arc<BTreeSet<String>>,
    /// The latest version of the graph that had no errors.
    setup: Option<Arc<Setup>>,
    seed: u64,
    agent: usize,
    history: Option<History>,
    world_preview: Option<Arc<Drawing>>,
    baseline: Option<Baseline>,
    origin: Origin,
    rerun: Option<Rerun>,
    /// While a test's run is on show, the faults that the user had set.
    own_faults: Option<Vec<Fault>>,
    events: Vec<SourceEvent>,
}

impl LocalRun {
    pub(crate) fn new(registry: Registry) -> Self {
        Self { registry, ..Self::default() }
    }

    pub(crate) fn of_project(registry: Registry, project: &Project) -> Self {
        let mut run = Self::new(registry);
        run.update(project);
        run
    }

    pub(crate) fn of_inputs(registry: Registry, inputs: RunInputs) -> Self {
        let mut run =
            Self { seed: inputs.seed, setup: Some(inputs.last_setup().clone()), ..Self::new(registry) };
        run.start(SourceEvent::Rebuild { last: inputs.known.saturating_sub(1), then: 0 }, inputs);
        run
    }

    /// If the world cannot start, the last good tick stays on show.
    fn start(&mut self, event: SourceEvent, inputs: RunInputs) {
        let start =
            if matches!(event, SourceEvent::Rebuild { .. }) { History::awaiting } else { History::new };
        self.events.push(event);
        match start(inputs, self.agent) {
            Ok(history) => (self.agent, self.history) = (history.cursor().agent, Some(history)),
            Err(error) => self.events.push(SourceEvent::Failed(format!("The world cannot start: {error}"))),
        }
    }

    /// Starts anew with the latest graph, and the faults that are in force.
    fn restart(&mut self) {
        let faults = self.own_faults.take().unwrap_or_else(|| self.faults());
        self.restart_with(faults);
    }

    fn faults(&self) -> Vec<Fault> {
        self.history.as_ref().map(|history| history.cursor().run.faults().to_vec()).unwrap_or_default()
    }

    fn restart_with(&mut self, faults: Vec<Fault>) {
        (self.baseline, self.rerun) = (None, None);
        if let Some(setup) = self.setup.clone() {
            self.start(SourceEvent::Restarted, RunInputs::new(setup, self.seed, faults));
        }
    }

    fn update(&mut self, project: &Project) {
        let prepared = match &self.setup {
            Some(last_good) => self.registry.prepare_over(project, last_good),
            None => self.registry.prepare(project),
        };
        (self.problems, self.paths) = (prepared.problems.into(), Arc::new(prepared.paths));
        let has_nothing_to_run = prepared.setup.is_none() && self.history.is_none();
        self.world_preview = has_nothing_to_run.then(|| self.draw_world(project)).flatten().map(Arc::new);
        let Some(setup) = prepared.setup else { return };
        match self.setup.replace(setup.clone()).filter(|_| self.history.is_some()) {
            Some(old) if setup.runs_like(&old) => {}
            Some(old) if setup.has_world_of(&old) => self.intervene(Intervention::Reload(setup)),
            _ => self.restart(),
        }
    }

    /// Starts the world with a graph that does nothing. A program is not started for that.
    fn draw_world(&self, project: &Project) -> Option<Drawing> {
        let mut document = Document::default();
        document.world = Some(project.document.world.clone().filter(|world| world.command.is_none())?);
        document.nodes.insert("idle".into(), Arc::new(Node::new(Kind::Success)));
        document.root = Some("idle".into());
        let setup =
            self.registry.prepare(&Project::new(&project.name, document, project.folder.clone())).setup?;
        let run = RunInputs::new(setup, self.seed, Vec::new()).start().ok()?;
        guarded(|| Ok(run.world().draw())).ok()
    }

    fn intervene(&mut self, intervention: Intervention) {
        let Some(history) = &mut self.history else { return };
        let tick = history.tick();
        if self.baseline.as_ref().is_none_or(|baseline| baseline.run.tick() != tick) {
            self.baseline =
                Some(Baseline { inputs: history.inputs().clone(), run: history.run_before(tick) });
        }
        // Changing the past drops later reloads, but the graph must stay the one that is being edited.
        let latest = self.setup.clone().filter(|setup| !setup.runs_like(history.cursor().run.setup()));
        let catch_up =
            latest.filter(|_| !matches!(intervention, Intervention::Reload(_))).map(Intervention::Reload);
        let refusal =
            [intervention].into_iter().chain(catch_up).try_for_each(|each| history.intervene(each)).err();
        self.events.push(SourceEvent::Rewritten);
        self.events.extend(refusal.map(|refusal| SourceEvent::Notice(refusal.to_string())));
        self.compare();
    }

    /// The inputs of a run that has the edited graph from its start.
    fn edited_from_start(&self) -> Option<RunInputs> {
        let (history, baseline) = (self.history.as_ref()?, self.baseline.as_ref()?);
        let mut inputs = history.inputs().with_graph(self.setup.clone()?);
        // Faults that have just been set count from the start, like the edits.
        let faults = history.cursor().run.faults();
        if faults != baseline.run.faults() {
            inputs.faults = faults.to_vec();
            inputs
                .interventions
                .values_mut()
                .for_each(|made| made.retain(|each| !matches!(each, Intervention::Faults(_))));
        }
        Some(inputs)
    }

    fn compare(&mut self) {
        self.rerun = self.history.as_ref().zip(self.baseline.as_ref()).and_then(|(history, old)| {
            // Nothing can differ after a run's end.
            if self.origin == Origin::Cursor && old.run.ending().is_none() {
                let sides =
                    [(old.inputs.clone(), old.run.clone()), (history.inputs().clone(), old.run.clone())];
                return Some(Rerun::new(Origin::Cursor, sides));
            }
            let new = self.edited_from_start()?;
            Some(Rerun::new(
                Origin::Start,
                [(old.inputs.clone(), old.inputs.start().ok()?), (new.clone(), new.start().ok()?)],
            ))
        });
    }

    fn go_to_divergence(&mut self) {
        let Some(comparison) = self.rerun.as_ref().map(|rerun| &rerun.comparison) else { return };
        let Some(tick) = comparison.diverged_at else { return };
        if let Some(inputs) = self.edited_from_start().filter(|_| comparison.origin == Origin::Start) {
            self.start(SourceEvent::Restarted, inputs);
            // What was changed at the old cursor now holds from the start.
            if let Some(baseline) = &mut self.baseline
                && let Ok(run) = baseline.inputs.start()
            {
                baseline.run = run;
            }
        }
        self.events.push(SourceEvent::GoTo(tick));
    }
}

impl Source for LocalRun {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            seeks: true,
            steps_within_tick: true,
            injects_faults: true,
            gives_reasons: true,
            has_transitions: false,
            reruns: true,
            is_live: false,
            takes_edits: true,
            is_of_host: false,
        }
    }

    fn ticks(&self) -> Option<&dyn Ticks> {
        Some(self.history.as_ref()?)
    }

    fn ticks_mut(&mut self) -> Option<&mut dyn Ticks> {
        Some(self.history.as_mut()?)
    }

    fn setup(&self) -> Option<&Arc<Setup>> {
        self.setup.as_ref()
    }

    fn work(&mut self) -> Background {
        let Some(rerun) = self.rerun.as_mut().filter(|rerun| !rerun.comparison.finished) else {
            return Background::Done;
        };
        rerun.advance();
        let edited = rerun.comparison.sides[1].summary.iter().filter_map(|summary| summary.health.worst());
        let failures = edited.filter(|flag| flag.flag == FlagKind::WorldError);
        self.events.extend(
            failures.map(|flag| SourceEvent::Notice(format!("The edited run ends early: {}.", flag.cause))),
        );
        Background::Progressed
    }

    fn play(&mut self) {
        if self.history.as_ref().is_some_and(|history| history.cursor().has_ended()) {
            self.restart();
        }
    }

    /// Only one agent is traced, so the run is repeated for another.
    fn select_agent(&mut self, agent: usize) {
        let Some(history) = self.history.as_ref().filter(|_| agent != self.agent) else { return };
        self.agent = agent;
        self.start(
            SourceEvent::Rebuild { last: history.last(), then: history.tick() },
            history.inputs().clone(),
        );
    }

    fn change(&mut self, change: Change) {
        match change {
            Change::Update(project) => self.update(&project),
            Change::ReloadHere => {
                if let Some(setup) = self.setup.clone() {
                    self.intervene(Intervention::Reload(setup));
                }
            }
            Change::Restart { seed } => {
                self.seed = seed;
                self.restart();
            }
            Change::Rerun { seed, faults } => {
                self.own_faults = None;
                self.seed = seed;
                self.restart_with(faults);
            }
            Change::Repeat(inputs) => {
                self.own_faults = self.own_faults.take().or_else(|| Some(self.faults()));
                self.seed = inputs.seed;
                self.baseline = None;
                self.rerun = None;
                self.start(SourceEvent::Restarted, *inputs);
            }
            Change::SetFaults(faults) => self.intervene(Intervention::Faults(faults)),
            Change::SetKey(key, value) => self.intervene(Intervention::Set { agent: self.agent, key, value }),
            Change::Send(event) => self.intervene(Intervention::Send { agent: self.agent, event }),
            // Playing against the agent is no edit, so there is nothing to compare.
            Change::Point(pointer) => {
                (self.baseline, self.rerun) = (None, None);
                if let Some(Ok(())) =
                    self.history.as_mut().map(|history| history.intervene(Intervention::Pointer(pointer)))
                {
                    self.events.push(SourceEvent::Rewritten);
                }
            }
            Change::CompareFrom(origin) => {
                self.origin = origin;
                self.compare();
            }
            Change::Search(_)
            | Change::SelectSession(_)
            | Change::AllowControl(_)
            | Change::SetPauses(_)
            | Change::Resume(_) => {}
            Change::GoToDivergence => self.go_to_divergence(),
        }
    }

    fn take_events(&mut self) -> Vec<SourceEvent> {
        std::mem::take(&mut self.events)
    }

    fn state(&self) -> State {
        let mut state = State {
            problems: self.problems.clone(),
            paths: self.paths.clone(),
            setup: self.setup.clone(),
            seed: self.seed,
            world_preview: self.world_preview.clone(),
            comparison: self.rerun.as_ref().map(|rerun| rerun.comparison.clone()),
            ..State::default()
        };
        let Some(history) = &self.history else { return state };
        let then = history.cursor().run.setup();
        state.compare_setups(self.setup.as_ref().unwrap_or(then), then);
        State {
            frame: Some(Arc::new(history.frame())),

            takes_pointer: history.cursor().run.world().takes_pointer(),
            has_ended: history.has_ended(),
            overview: Arc::new(history.overview().clone()),
            totals: Arc::new(history.totals().clone()),
            trails: history.trails.clone(),
            crowd: history.crowd.clone(),
            log: history.log().cloned().collect(),
            ..state
        }
    }

    fn inputs(&self) -> Option<&RunInputs> {
        self.history.as_ref().map(History::inputs)
    }
}
