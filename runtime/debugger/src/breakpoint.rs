//! Where a run should stop, going forwards or backwards.

use std::fmt;
use std::sync::Arc;

use arbitree_agent::{BoardEntry, Leaf, LeafResult, NodeReport, Status, Text, Verification};
use arbitree_run::{Registry, Setup};

use crate::tick_view::TickView;

/// What happens to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
            Self::Rejected => {
                matches!(report.verification, Some(Verification::Rejected | Verification::Waived))
            }
            Self::FallbackTaken => report.fallback_taken,
            Self::Fails => report.status == Some(Status::Failure),
            Self::Throws => report.error.is_some(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Breakpoint {
    /// Any instance of the node with this id.
    Node(Text, Trigger),
    /// The blackboard key changes.
    Key(Text),
    /// A script expression is true, with `ctx` in scope.
    Expression(String),
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Node(id, trigger) => write!(f, "{id} {}", trigger.name()),
            Self::Key(key) => write!(f, "{key} changes"),
            Self::Expression(expression) => f.write_str(expression),
        }
    }
}

/// Breakpoints that are ready to be tested.
#[derive(Default)]
pub(crate) struct CompiledBreakpoints(Vec<(Breakpoint, Option<CompiledExpression>)>);

type CompiledExpression = LeafResult<Arc<dyn Leaf>>;

impl CompiledBreakpoints {
    pub(crate) fn new(breakpoints: &[Breakpoint], registry: &Registry, setup: &Setup) -> Self {
        let compile = |breakpoint: &Breakpoint| match breakpoint {
            Breakpoint::Expression(expression) => Some(registry.condition(expression, setup)),
            _ => None,
        };
        Self(breakpoints.iter().map(|breakpoint| (breakpoint.clone(), compile(breakpoint))).collect())
    }

    /// The expressions that do not compile, with why.
    pub(crate) fn errors(&self) -> Vec<(Breakpoint, String)> {
        self.0
            .iter()
            .filter_map(|(breakpoint, leaf)| {
                Some((breakpoint.clone(), leaf.clone()?.err()?.message().into()))
            })
            .collect()
    }

    /// Says which breakpoint this tick hits. An expression that throws counts, so that it is noticed.
    pub(crate) fn hit(&self, tick_view: &dyn TickView) -> Option<String> {
        let decision = tick_view.decision();
        if decision.has_ended {
            return None;
        }
        let first = self.0.iter().find_map(|(breakpoint, leaf)| {
            let hit = match (breakpoint, leaf) {
                (Breakpoint::Node(id, trigger), _) => decision
                    .compiled
                    .instances
                    .iter()
                    .zip(decision.reports)
                    .any(|(instance, report)| instance.id == *id && trigger.is_in(report)),
                (Breakpoint::Key(key), _) => {
                    let find = |board: &[BoardEntry]| board.iter().find(|entry| entry.key == *key).cloned();
                    find(decision.board_before) != find(&tick_view.board())
                }
                (_, Some(Ok(leaf))) => match tick_view.ask(&**leaf) {
                    Ok(holds) => holds,
                    Err(error) => return Some(format!("{breakpoint} failed: {}", error.message())),
                },
                _ => false,
            };
            hit.then(|| breakpoint.to_string())
        });
        first.map(|what| format!("Breakpoint: {what}"))
    }
}
