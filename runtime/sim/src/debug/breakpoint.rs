//! Where a run should stop, going forwards or backwards.

use std::fmt;
use std::sync::Arc;

use arbitree_agent::{BoardEntry, Leaf, NodeReport, Status, Text, Verification};

use super::tick_view::TickView;
use crate::registry::Registry;
use crate::setup::Setup;

/// What happens to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
#[non_exhaustive]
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

type CompiledExpression = Result<Arc<dyn Leaf>, String>;

impl CompiledBreakpoints {
    pub(crate) fn set(breakpoints: &[Breakpoint], registry: &Registry, setup: &Setup) -> Self {
        let compile = |breakpoint: &Breakpoint| match breakpoint {
            Breakpoint::Expression(expression) => Some(registry.condition(expression, setup)),
            _ => None,
        };
        Self(breakpoints.iter().map(|breakpoint| (breakpoint.clone(), compile(breakpoint))).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The expressions that do not compile, with why.
    pub(crate) fn errors(&self) -> Vec<(Breakpoint, String)> {
        self.0
            .iter()
            .filter_map(|(breakpoint, leaf)| Some((breakpoint.clone(), leaf.clone()?.err()?)))
            .collect()
    }

    /// Says what has sprung in this tick. An expression that throws counts, so that it is noticed.
    pub(crate) fn sprung(&self, tick_view: &impl TickView) -> Option<String> {
        let decision = tick_view.decision();
        if decision.has_ended {
            return None;
        }
        let sprung = self.0.iter().find_map(|(breakpoint, leaf)| {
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
        sprung.map(|what| format!("Breakpoint: {what}"))
    }
}
