//! Where a run should stop, going forwards or backwards.

use std::cell::RefCell;
use std::fmt;

use arbitree_agent::inspection::Inspection;
use arbitree_agent::{BoardEntry, NodeReport, Status, Text};
use arbitree_run::{Registry, Setup};
use serde::{Deserialize, Serialize};

use crate::expression::Expression;
use crate::source::Ticks;
use crate::tick_view::TickView;

/// What happens to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trigger {
    GainsControl,
    LosesControl,
    Rejected,
    FallbackTaken,
    Fails,
    Throws,
}

impl Trigger {
    pub const ALL: [Self; 6] = [
        Self::GainsControl,
        Self::LosesControl,
        Self::Rejected,
        Self::FallbackTaken,
        Self::Fails,
        Self::Throws,
    ];

    pub fn name(self) -> &'static str {
        ["gains control", "loses control", "is rejected", "takes a fallback", "fails", "throws"]
            [self as usize]
    }

    /// Control counts from the end of one tick to the end of the next: being asked is not having it.
    fn is_in(self, report: &NodeReport) -> bool {
        match self {
            Self::GainsControl => {
                !report.was_busy
                    && (report.active
                        || (!report.asked
                            && !report.gained
                            && report.status.is_some_and(|status| status != Status::Skipped)))
            }
            Self::LosesControl => {
                report.was_busy
                    && !report.active
                    && (report.status != Some(Status::Running) || report.halted_by.is_some())
            }
            Self::Rejected => report.has_objection(),
            Self::FallbackTaken => report.fallback_taken,
            Self::Fails => report.has_failed,
            Self::Throws => report.error.is_some(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Breakpoint {
    /// Any instance of the node with this id.
    Node(Text, Trigger),
    /// The blackboard key changes.
    Key(Text),
    /// A script expression becomes true, with `ctx` in scope.
    Expression(String),
    /// A line of a script file runs.
    Line(Text, u32),
    /// The rule with this name is broken.
    Rule(Text),
    /// A machine enters the state with this id.
    State(Text),
    /// A transition fires from one id to the other. A machine's own start at the machine.
    Transition(Text, Text),
    /// An event of this name comes, whether or not it is taken.
    Event(Text),
}

impl Breakpoint {
    /// The nodes that it names.
    pub fn ids_mut(&mut self) -> Vec<&mut Text> {
        match self {
            Self::Node(id, _) | Self::State(id) => vec![id],
            Self::Transition(from, to) => vec![from, to],
            Self::Key(_) | Self::Expression(_) | Self::Line(..) | Self::Rule(_) | Self::Event(_) => {
                Vec::new()
            }
        }
    }
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Node(id, trigger) => write!(f, "{id} {}", trigger.name()),
            Self::Key(key) => write!(f, "{key} changes"),
            Self::Rule(name) => write!(f, "the rule {name} is broken"),
            Self::State(id) => write!(f, "{id} is entered"),
            Self::Transition(from, to) => write!(f, "{from} goes to {to}"),
            Self::Event(name) => write!(f, "the event {name} comes"),
            Self::Line(file, line) => write!(f, "{file}:{line}"),
            Self::Expression(expression) => f.write_str(expression),
        }
    }
}

/// Breakpoints that are ready to be tested.
#[derive(Default)]
pub(crate) struct CompiledBreakpoints {
    all: Vec<(Breakpoint, Option<Expression>)>,
    pub(crate) lines: Vec<(Text, u32)>,
    /// The tick that was tested last, with the outcome of each expression in it.
    last: RefCell<Option<(u64, Vec<Outcome>)>>,
}

/// Whether an expression is true, or why that cannot be said.
type Outcome = Result<bool, String>;

impl CompiledBreakpoints {
    pub(crate) fn new(breakpoints: &[Breakpoint], registry: &Registry, setup: &Setup) -> Self {
        let mut compiled = Self::default();
        for breakpoint in breakpoints {
            if let Breakpoint::Line(file, line) = breakpoint {
                compiled.lines.push((file.clone(), *line));
            }
            let expression = if let Breakpoint::Expression(text) = breakpoint {
                Some(Expression::new(text, registry, setup))
            } else {
                None
            };
            compiled.all.push((breakpoint.clone(), expression));
        }
        compiled
    }

    /// The expressions that do not compile, or that fail in this tick, with why.
    pub(crate) fn errors(&self, tick_view: Option<&dyn TickView>) -> Vec<(Breakpoint, String)> {
        let mut outcomes = tick_view.map(|view| self.outcomes(view)).unwrap_or_default().into_iter();
        let error = |(breakpoint, expression): &(Breakpoint, Option<Expression>)| {
            let failure = outcomes.next().and_then(Result::err);
            Some((
                breakpoint.clone(),
                expression.as_ref()?.error().map(|error| error.message().into()).or(failure)?,
            ))
        };
        self.all.iter().filter_map(error).collect()
    }

    /// Must be called when ticks that may have been tested are replaced.
    pub(crate) fn forget_ticks(&mut self) {
        self.last.take();
    }

    fn outcomes(&self, tick_view: &dyn TickView) -> Vec<Outcome> {
        let outcome = |expression: &Expression| {
            let value = expression.value(tick_view).map_err(|error| error.message().to_owned())?;
            value.as_bool().ok_or_else(|| format!("it must be true or false, but is {}", value.type_name()))
        };
        self.all
            .iter()
            .map(|(_, expression)| {
                expression.as_ref().filter(|each| each.error().is_none()).map_or(Ok(false), outcome)
            })
            .collect()
    }

    /// The outcomes in this tick, with those that were the same in the tick before taken as false.
    fn new_outcomes(&self, tick_view: &dyn TickView, ticks: &dyn Ticks) -> Vec<Outcome> {
        let (tick, mut now) = (tick_view.decision().tick, self.outcomes(tick_view));
        let last = self.last.replace(Some((tick, now.clone())));
        let mut before = last.filter(|(tested, _)| tested + 1 == tick).map(|(_, outcomes)| outcomes);
        if before.is_none()
            && tick > *ticks.range().start()
            && now.iter().any(|outcome| *outcome != Ok(false))
        {
            ticks.scan(tick - 1..tick, &mut |earlier| before = Some(self.outcomes(earlier)));
        }
        for (now, _) in now
            .iter_mut()
            .zip(before.unwrap_or_default())
            .filter(|(now, before)| now.as_ref().ok() == before.as_ref().ok())
        {
            *now = Ok(false);
        }
        now
    }

    /// Says which breakpoint one of `ticks` hits. An expression that throws counts, so that it is noticed.
    pub(crate) fn hit(&self, tick_view: &dyn TickView, ticks: &dyn Ticks) -> Option<String> {
        let decision = tick_view.decision();
        if decision.has_ended || self.all.is_empty() {
            return None;
        }
        let first = self.all.iter().zip(self.new_outcomes(tick_view, ticks)).find_map(
            |((breakpoint, _), outcome)| {
                let hit = match (breakpoint, outcome) {
                    (Breakpoint::Node(id, trigger), _) => {
                        let mut nodes = decision.compiled.instances.iter().zip(decision.reports);
                        nodes.any(|(instance, report)| instance.id == *id && trigger.is_in(report))
                    }
                    (Breakpoint::Rule(name), _) => decision.broken_rules().any(|(rule, _)| rule == name),
                    (Breakpoint::State(id), _) => {
                        let mut nodes = decision.compiled.instances.iter().zip(decision.reports);
                        nodes.any(|(instance, report)| instance.id == *id && report.is_entered)
                    }
                    (Breakpoint::Transition(from, to), _) => {
                        let id = |node| &decision.compiled.instances[node as usize].id;
                        decision.transitions().any(|it| id(it.from) == from && id(it.to) == to)
                    }
                    (Breakpoint::Event(wanted), _) => decision.events().any(|(name, _)| name == wanted),
                    (Breakpoint::Key(key), _) => {
                        let find =
                            |board: &[BoardEntry]| board.iter().find(|entry| entry.key == *key).cloned();
                        find(decision.board_before) != find(&tick_view.board())
                    }
                    (_, Ok(holds)) => holds,
                    (_, Err(cause)) => return Some(format!("{breakpoint} failed: {cause}")),
                };
                hit.then(|| breakpoint.to_string())
            },
        );
        first.or_else(|| self.line_reached(tick_view, ticks)).map(|what| format!("Breakpoint: {what}"))
    }

    fn line_reached(&self, tick_view: &dyn TickView, ticks: &dyn Ticks) -> Option<String> {
        let wanted = (!self.lines.is_empty())
            .then(|| Inspection { breakpoints: self.lines.clone(), ..Inspection::default() })?;
        let (node, (index, _)) = ticks
            .calls_in(tick_view, &wanted)
            .into_iter()
            .find_map(|call| Some((call.node, call.details.hit?)))?;
        let (file, line) = &self.lines[index];
        Some(format!("{file}:{line}, in {}", tick_view.decision().compiled.key(node)))
    }
}
