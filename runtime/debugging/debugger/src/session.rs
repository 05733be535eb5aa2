//! Playing, stepping and searching in any source of traces, a little at a time.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree_agent::Text;
use arbitree_agent::inspection::Inspection;
use arbitree_run::{Registry, RunInputs, Setup};

use crate::breakpoint::{Breakpoint, CompiledBreakpoints};
use crate::expression::Expression;
use crate::local_run::LocalRun;
use crate::overview::{Mark, Overview};
use crate::plots::Plots;
use crate::request::{Request, Speed};
use crate::source::{Background, Change, Heading, Source, SourceEvent, Ticks};
use crate::state::State;
use crate::tick_view::TickView;

/// A run that lags by more than this does not race to catch up.
const MOST_LAG: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
enum Motion {
    Still,
    /// `due` is when the next tick should be shown.
    Playing {
        due: Instant,
    },
    GoingTo(u64),
    /// Waits for the tick that the source was asked for.
    AwaitingTick,
    /// Repeats a known run up to `last`, and then looks at the tick `then`.
    Rebuilding {
        last: u64,
        then: u64,
    },
    /// Everything between the current tick and `edge` has been searched.
    Searching {
        mark: Option<Mark>,
        heading: Heading,
        edge: u64,
    },
}

pub struct Session {
    registry: Registry,
    source: Box<dyn Source>,
    speed: Speed,
    motion: Motion,
    breakpoints: Vec<Breakpoint>,
    compiled_breakpoints: CompiledBreakpoints,
    breakpoint_stops: u64,
    /// Each is compiled along with the breakpoints.
    watches: Vec<(String, Option<Expression>)>,
    plots: Plots,
    focus: Option<Text>,
    /// The graph that the breakpoints were compiled for.
    compiled_for: Option<Arc<Setup>>,
    detail: Option<Arc<Overview>>,
    message: Option<String>,
    has_news: bool,
    has_work: bool,
}

impl Session {
    pub fn new(registry: Registry) -> Self {
        Self {
            source: Box::new(LocalRun::new(registry.clone())),
            registry,
            speed: Speed::Times(1.0),
            motion: Motion::Still,
            breakpoints: Vec::new(),
            compiled_breakpoints: CompiledBreakpoints::default(),
            breakpoint_stops: 0,
            watches: Vec::new(),
            plots: Plots::default(),
            focus: None,
            compiled_for: None,
            detail: None,
            message: None,
            has_news: true,
            has_work: false,
        }
    }

    pub fn handle(&mut self, request: impl Into<Request>) {
        let request = request.into();
        if !matches!(
            request,
            Request::Change(Change::Update(_))
                | Request::Detail(_)
                | Request::SetSpeed(_)
                | Request::Focus(_)
                | Request::Plot(_)
                | Request::SetWatches(_)
        ) {
            self.message = None;
        }
        let capabilities = self.source.capabilities();
        match request {
            Request::Open(project) => {
                self.switch_to(Box::new(LocalRun::of_project(self.registry.clone(), &project)))
            }
            Request::OpenRun(inputs) => {
                self.switch_to(Box::new(LocalRun::of_inputs(self.registry.clone(), inputs)))
            }
            Request::Watch(source) => self.switch_to(source),
            Request::Change(change) if change.is_within(capabilities) => self.source.change(change),
            Request::Change(Change::Update(_)) => {}
            Request::Change(Change::SetFaults(_)) if capabilities.is_live => {
                self.message = Some("The host does not allow faults.".into());
            }
            Request::Change(_) => {
                self.message = Some("That cannot be done to a run of another program.".into())
            }
            Request::Step(Heading::Backward) | Request::GoTo(_) | Request::Find(..)
                if !capabilities.seeks =>
            {
                self.message = Some("This source keeps no earlier ticks.".into());
            }
            Request::Play => {
                self.source.play();
                self.motion = Motion::Playing { due: Instant::now() };
            }
            Request::Pause => self.pause(),
            Request::SetSpeed(speed) => self.speed = speed,
            Request::Step(heading) => self.step(heading),
            Request::GoTo(tick) => self.go_to(tick),
            Request::Find(mark, heading) => self.find(mark, heading),
            Request::SetBreakpoints(breakpoints) => {
                (self.breakpoints, self.compiled_for) = (breakpoints, None)
            }
            Request::SetWatches(watches) => {
                (self.watches, self.compiled_for) =
                    (watches.into_iter().map(|text| (text, None)).collect(), None)
            }
            Request::Plot(series) => (self.plots, self.detail) = (Plots { series, overview: None }, None),
            Request::Focus(node) => self.focus = node,
            Request::SelectAgent(agent) => {
                self.source.select_agent(agent);
                self.forget_ticks_from(0);
            }
            Request::Detail(ticks) => self.detail = self.overview_of(ticks).map(Arc::new),
        }
        self.follow_source();
        self.has_news = true;
    }

    fn switch_to(&mut self, source: Box<dyn Source>) {
        let motion = if source.capabilities().is_live {
            Motion::Playing { due: Instant::now() }
        } else {
            Motion::Still
        };
        *self = Self { source, motion, speed: self.speed, ..Self::new(self.registry.clone()) };
    }

    /// Acts on the source's events, and on a change of its graph.
    fn follow_source(&mut self) {
        for event in self.source.take_events() {
            match event {
                SourceEvent::Restarted | SourceEvent::Rebuild { .. } => self.forget_ticks_from(0),
                SourceEvent::Rewritten => {
                    self.forget_ticks_from(self.source.ticks().map_or(0, |ticks| *ticks.range().end()))
                }
                _ => {}
            }
            match (event, self.motion) {
                (SourceEvent::Restarted, Motion::Playing { .. }) => self.detail = None,
                (SourceEvent::Restarted, _) => (self.detail, self.motion) = (None, Motion::Still),
                (SourceEvent::Rewritten, Motion::Rebuilding { .. } | Motion::Searching { .. }) => {
                    self.detail = None;
                    self.message = None;
                    self.motion = Motion::Still;
                }
                (SourceEvent::Rewritten, _) => (self.detail, self.message) = (None, None),
                (SourceEvent::GoTo(tick), _) => self.go_to(tick),
                // An unfinished rebuild keeps its aim.
                (SourceEvent::Rebuild { .. }, Motion::Rebuilding { .. }) => self.detail = None,
                (SourceEvent::Rebuild { last, then }, _) => {
                    (self.detail, self.motion) = (None, Motion::Rebuilding { last, then })
                }
                (SourceEvent::Notice(message), _) => self.message = Some(message),
                (SourceEvent::Failed(message), _) => {
                    (self.message, self.motion) = (Some(message), Motion::Still)
                }
            }
        }
        if self.source.ticks().is_none() && !self.source.expects_more() {
            self.motion = Motion::Still;
        }
        if let Some(setup) = self.source.setup()
            && self.compiled_for.as_ref().is_none_or(|former| !Arc::ptr_eq(former, setup))
        {
            self.compiled_breakpoints = CompiledBreakpoints::new(&self.breakpoints, &self.registry, setup);
            for (text, compiled) in &mut self.watches {
                *compiled = Some(Expression::new(text, &self.registry, setup));
            }
            self.compiled_for = Some(setup.clone());
        }
    }

    fn forget_ticks_from(&mut self, tick: u64) {
        self.compiled_breakpoints.forget_ticks();
        self.plots.overview.take_if(|overview| tick <= overview.ticks.start);
        self.plots
            .overview
            .iter_mut()
            .filter(|overview| tick < overview.ticks.end)
            .for_each(|overview| overview.cut(tick));
    }

    fn pause(&mut self) {
        self.motion = Motion::Still;
        self.source.pause();
    }

    fn step(&mut self, heading: Heading) {
        self.motion = Motion::Still;
        let Some(ticks) = self.source.ticks_mut() else { return };
        match heading {
            Heading::Backward => ticks.seek(ticks.current().decision().tick.saturating_sub(1)),
            Heading::Forward if ticks.forward() => {}
            Heading::Forward => {
                if self.source.request_tick() {
                    self.motion = Motion::AwaitingTick;
                }
            }
        }
    }

    fn go_to(&mut self, tick: u64) {
        let Some(ticks) = self.source.ticks_mut() else { return };
        ticks.seek(tick);
        self.motion = if tick > *ticks.range().end() && ticks.can_run_on() {
            Motion::GoingTo(tick)
        } else {
            Motion::Still
        };
    }

    fn find(&mut self, mark: Option<Mark>, heading: Heading) {
        if mark.is_none() && self.breakpoints.is_empty() {
            self.message = Some("There are no breakpoints. Right-click a node to add one.".into());
        } else if let Some(ticks) = self.source.ticks() {
            self.motion = Motion::Searching { mark, heading, edge: ticks.current().decision().tick };
        }
    }

    fn overview_of(&self, range: Range<u64>) -> Option<Overview> {
        let ticks = self.source.ticks()?;
        let start = range.start.max(*ticks.range().start());
        if let Some(overview) = ticks.overview(start..range.end) {
            return Some(overview);
        }
        let mut overview = Overview::starting_at(start);
        ticks.scan(start..range.end, &mut |tick| {
            overview.add(tick);
            overview.add_numbers(tick, &self.plots.series);
        });
        Some(overview)
    }

    /// Works for about `slice`, and returns when there will be more to do: `None` if not until the
    /// next request.
    pub fn work(&mut self, slice: Duration) -> Option<Instant> {
        let started = Instant::now();
        loop {
            let had_tick = self.source.ticks().is_some();
            let mut background = self.source.work();
            self.follow_source();
            if self.source.ticks().is_some_and(|ticks| self.plots.extend(ticks)) {
                background = Background::Progressed;
            }
            self.has_news |= background == Background::Progressed;
            if !had_tick && matches!(self.motion, Motion::Playing { .. }) {
                self.stop_at_breakpoint();
            }
            let due = self.advance();
            self.has_work = due.is_some() || background == Background::Progressed;
            let due = match (due, background) {
                (_, Background::Progressed) => Some(started),
                (due, Background::PollAt(poll)) => Some(due.map_or(poll, |due| due.min(poll))),
                (due, Background::Done) => due,
            };
            if due.is_none_or(|due| due > Instant::now()) || started.elapsed() >= slice {
                return due;
            }
        }
    }

    fn stop_at_breakpoint(&mut self) {
        if let Some(hit) =
            self.source.ticks().and_then(|ticks| self.compiled_breakpoints.hit(ticks.current(), ticks))
        {
            self.pause();
            (self.message, self.breakpoint_stops) = (Some(hit), self.breakpoint_stops + 1);
        }
    }

    /// Takes one step of the present motion, and returns when the next is due.
    fn advance(&mut self) -> Option<Instant> {
        let (is_live, expects_more) = (self.source.capabilities().is_live, self.source.expects_more());
        let (ticks, now) = (self.source.ticks_mut()?, Instant::now());
        match self.motion {
            Motion::Still => return None,
            Motion::Playing { due } if due > now => return Some(due),
            Motion::Playing { due } if ticks.forward() => {
                let decision = ticks.current().decision();
                let pause = if is_live { Duration::ZERO } else { self.speed.pause(decision.dt) };
                let due = (due + pause).max(now.checked_sub(MOST_LAG).unwrap_or(now));
                self.motion =
                    if decision.has_ended && !is_live { Motion::Still } else { Motion::Playing { due } };
                self.stop_at_breakpoint();
            }
            Motion::AwaitingTick if ticks.forward() => self.motion = Motion::Still,
            Motion::Playing { .. } | Motion::AwaitingTick if expects_more => return None,
            Motion::GoingTo(tick) if ticks.forward() && *ticks.range().end() < tick => {}
            Motion::Playing { .. } | Motion::AwaitingTick | Motion::GoingTo(_) => self.motion = Motion::Still,
            Motion::Rebuilding { last, .. } if *ticks.range().end() < last && ticks.forward() => {}
            Motion::Rebuilding { then, .. } => {
                ticks.seek(then);
                self.motion = Motion::Still;
            }
            Motion::Searching { mark, heading, edge } => {
                let next = self.search(mark, heading, edge);
                self.motion = next.map_or(Motion::Still, |edge| Motion::Searching { mark, heading, edge });
            }
        }
        self.has_news = true;
        match self.motion {
            Motion::Still => None,
            Motion::Playing { due } => Some(due),
            _ => Some(now),
        }
    }

    /// Searches one stretch of ticks, or one new tick. Returns the new edge, unless the search is over.
    fn search(&mut self, mark: Option<Mark>, heading: Heading, edge: u64) -> Option<u64> {
        let ticks = self.source.ticks_mut()?;
        // A match, with the message to show for it.
        let test = |tick: &dyn TickView, ticks: &dyn Ticks| match mark {
            Some(mark) => mark.is_at(tick).then_some(None),
            None => self.compiled_breakpoints.hit(tick, ticks).map(Some),
        };
        let stretch = match heading {
            Heading::Backward if edge > *ticks.range().start() => ticks.stretch(edge, heading),
            Heading::Forward if edge < *ticks.range().end() => ticks.stretch(edge, heading),
            // Past the latest tick, the search runs the world on. No reload lies that way.
            Heading::Forward if ticks.can_run_on() && mark != Some(Mark::Reload) => {
                ticks.seek(edge);
                let has_moved = ticks.forward();
                let found = test(ticks.current(), ticks);
                self.message = found.clone().flatten();
                self.breakpoint_stops += u64::from(self.message.is_some());
                return (has_moved && found.is_none()).then_some(edge + 1);
            }
            _ => {
                let side = if heading == Heading::Forward { "later" } else { "earlier" };
                self.message = Some(format!("There is no {side} {}.", mark.map_or("breakpoint", Mark::name)));
                return None;
            }
        };
        let mut found = None;
        ticks.search(mark, &self.breakpoints, stretch.clone(), &mut |tick| {
            if found.is_none() || heading == Heading::Backward {
                found = test(tick, ticks).map(|message| (tick.decision().tick, message)).or(found.take());
            }
        });
        let Some((tick, message)) = found else {
            return Some(if heading == Heading::Forward { stretch.end - 1 } else { stretch.start });
        };
        ticks.seek(tick);
        self.breakpoint_stops += u64::from(message.is_some());
        self.message = message;
        None
    }

    /// Whether [`Self::work`] last stopped with more to do than to wait for its source.
    pub fn has_work(&self) -> bool {
        self.has_work
    }

    /// Whether the state has changed since this was last asked.
    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    /// What it takes to save the run as a recording.
    pub fn inputs(&self) -> Option<&RunInputs> {
        self.source.inputs()
    }

    pub fn source(&self) -> &dyn Source {
        &*self.source
    }

    pub fn state(&self) -> State {
        let (first, last) = self.source.ticks().map_or((0, 0), |ticks| ticks.range().into_inner());
        let moving = !matches!(self.motion, Motion::Still | Motion::AwaitingTick);
        let ticks = self.source.ticks();
        let calls = ticks.map(|ticks| {
            // Lines go by too quickly to read while the run moves.
            let focus = self
                .focus
                .as_ref()
                .filter(|_| !moving)
                .and_then(|key| ticks.current().decision().compiled.find(key));
            let breakpoints = if moving { Vec::new() } else { self.compiled_breakpoints.lines.clone() };
            ticks.calls(&Inspection { wants_reasons: true, focus, breakpoints })
        });
        let watches = self
            .watches
            .iter()
            .filter_map(|(text, compiled)| Some((text.clone(), compiled.as_ref()?.value(ticks?.current()))));
        let (state, capabilities) = (self.source.state(), self.source.capabilities());
        State {
            // A view that follows a host is about to reach the edit.
            shows_older_graph: state.shows_older_graph && !(capabilities.is_live && moving),
            calls: calls.unwrap_or_default().into(),
            watches: watches.collect(),
            observation_before: ticks.and_then(Ticks::observation_before),
            plots: Arc::new(self.plots.overview.clone().unwrap_or_default()),
            breakpoint_stops: self.breakpoint_stops,
            capabilities,
            first,
            last,
            moving,
            detail: self.detail.clone(),
            breakpoint_errors: self.compiled_breakpoints.errors(ticks.map(Ticks::current)),
            message: self.message.clone(),
            ..state
        }
    }
}
