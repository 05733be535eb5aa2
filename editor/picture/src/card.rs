//! What a node's card says about one tick. The canvas and the SVG export both draw this.

use arbitree_agent::{Compiled, NodeIndex, NodeReport, Status, Verification};
use arbitree_graph::display::number;

/// What a colour stands for. Each theme picks the colour itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    Control,
    Rejected,
    Fallback,
    /// These two are quieter, as trees succeed and fail all the time.
    Succeeded,
    Failed,
    #[default]
    Neutral,
    Dim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Applicable,
    Committed,
    Inapplicable,
    Running,
    Succeeded,
    Failed,
    Halted,
    Undone,
    Passed,
    Rejected,
    Waived,
    Silent,
    Error,
    FallbackTaken,
}

impl Symbol {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Applicable => "applicable",
            Self::Committed => "committed: it keeps running",
            Self::Inapplicable => "not applicable",
            Self::Running => "running",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Halted => "halted",
            Self::Undone => "undone",
            Self::Passed => "passed",
            Self::Rejected => "rejected",
            Self::Waived => "waived as a last resort",
            Self::Silent => "silent: no command",
            Self::Error => "error",
            Self::FallbackTaken => "fallback taken",
        }
    }

    /// `on_path` says that the node is on the path from the root to a leaf in control.
    pub fn badge(self, on_path: bool) -> Badge {
        let tone = match self {
            Self::Succeeded if !on_path => Tone::Succeeded,
            Self::Failed => Tone::Failed,
            Self::Applicable | Self::Passed | Self::Committed if !on_path => Tone::Neutral,
            Self::Silent => Tone::Neutral,
            Self::Applicable | Self::Succeeded | Self::Passed | Self::Committed | Self::Running => {
                Tone::Control
            }
            Self::Inapplicable | Self::Halted => Tone::Dim,
            Self::Rejected | Self::Error => Tone::Rejected,
            Self::Waived | Self::Undone | Self::FallbackTaken => Tone::Fallback,
        };
        Badge { symbol: self, tone }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Badge {
    pub symbol: Symbol,
    pub tone: Tone,
}

/// The symbols that each of a card's three places can show.
pub const LEGEND: [(&str, &[Symbol]); 3] = {
    use Symbol::*;
    [
        ("First badge", &[Applicable, Committed, Inapplicable, Running, Succeeded, Failed, Halted, Undone]),
        ("Second badge", &[Passed, Rejected, Waived, Silent, Error]),
        ("Third badge", &[FallbackTaken]),
    ]
};

/// The three places: applicability or status, verification, and fallback.
pub fn badges(report: &NodeReport, on_path: bool) -> [Option<Badge>; 3] {
    let first = match (report.applicable, report.status) {
        _ if report.has_only_failed() => Some(Symbol::Failed),
        (None, _) if report.undone_write.or(report.dropped_command).is_some() => Some(Symbol::Undone),
        _ if report.has_finished && !report.active => Some(Symbol::Succeeded),
        (Some(true), _) => Some(Symbol::Applicable),
        _ if report.committed == Some(true) => Some(Symbol::Committed),
        (Some(false), _) => Some(Symbol::Inapplicable),
        _ if report.halted_by.is_some() && !on_path => Some(Symbol::Halted),
        (_, Some(Status::Running)) => Some(Symbol::Running),
        (_, Some(Status::Success)) => Some(Symbol::Succeeded),
        (_, Some(Status::Failure)) => Some(Symbol::Failed),
        _ => None,
    };
    let second = match report.verification {
        _ if report.error.is_some() => Some(Symbol::Error),
        _ if report.has_only_failed() => None,
        Some(Verification::Passed) => report.is_verified.then_some(Symbol::Passed),
        Some(Verification::Rejected) => Some(Symbol::Rejected),
        Some(Verification::Waived) => Some(Symbol::Waived),
        Some(Verification::Error) => Some(Symbol::Error),
        _ => report.silent.then_some(Symbol::Silent),
    };
    [first, second, (report.fallback_taken || report.stand_in.is_some()).then_some(Symbol::FallbackTaken)]
        .map(|symbol| Some(symbol?.badge(on_path)))
}

/// The tone of the whole card.
pub fn tone(report: &NodeReport, on_path: bool) -> Tone {
    let took_part = report.applicable == Some(true) || report.asked || report.verification.is_some();
    match report.verification {
        _ if on_path => Tone::Control,
        Some(Verification::Rejected | Verification::Error) if !report.has_only_failed() => Tone::Rejected,
        _ if report.error.is_some() => Tone::Rejected,
        _ if took_part || report.status.is_some() => Tone::Neutral,
        _ => Tone::Dim,
    }
}

/// The card's second line, if the tick has something to say: what went wrong, or what the option costs.
pub fn detail(compiled: &Compiled, node: NodeIndex, report: &NodeReport) -> Option<(String, Tone)> {
    Some(match report {
        NodeReport { reason: Some(reason), verification: Some(Verification::Waived), .. } => {
            (reason.clone(), Tone::Fallback)
        }
        NodeReport { error: Some(error), .. } => (error.message().into(), Tone::Rejected),
        NodeReport { reason: Some(reason), .. } if !report.has_only_failed() => {
            let undone = if report.undone_write.is_some() { "write undone: " } else { "" };
            (format!("{undone}{reason}"), Tone::Rejected)
        }
        _ if let Some(undone) = report.undone(compiled) => (undone, Tone::Fallback),
        NodeReport { stand_in: Some(option), .. } => {
            (format!("command from {}", compiled.instances[*option as usize].id), Tone::Fallback)
        }
        NodeReport { has_finished: true, active: false, .. } => ("finished".into(), Tone::Neutral),
        NodeReport { seconds_left: Some(left), .. } => (format!("{} s left", number(*left)), Tone::Neutral),
        NodeReport { silent: true, active: true, .. } => (Symbol::Silent.meaning().into(), Tone::Neutral),
        NodeReport { cost: Some(cost), .. } => (
            format!("{} {}", compiled.name_of_cost(compiled.program().node(node).parent), number(*cost)),
            Tone::Neutral,
        ),
        NodeReport { fallback_taken: true, decision, .. } => {
            let winner = decision
                .and_then(|decision| decision.0)
                .map(|winner| &compiled.instances[winner as usize].id);
            (winner.map_or("fell back".into(), |id| format!("fell back on {id}")), Tone::Fallback)
        }
        _ => return None,
    })
}

/// All that a tick shows on a card.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    pub tone: Tone,
    pub badges: [Option<Badge>; 3],
    pub detail: Option<(String, Tone)>,
    /// An option's cost as a share of the highest among its rivals.
    pub cost_share: Option<f32>,
}

impl Look {
    /// The tone of the card's body, which also tells success from failure.
    pub fn body_tone(&self) -> Tone {
        match (self.tone, self.badges[0].map(|badge| badge.tone)) {
            (Tone::Neutral, Some(tone @ (Tone::Succeeded | Tone::Failed))) => tone,
            (tone, _) => tone,
        }
    }

    pub fn of(compiled: &Compiled, reports: &[NodeReport], node: NodeIndex, on_path: bool) -> Self {
        let report = &reports[node as usize];
        Self {
            tone: tone(report, on_path),
            badges: badges(report, on_path),
            detail: detail(compiled, node, report),
            cost_share: cost_share(compiled, reports, node),
        }
    }
}

fn cost_share(compiled: &Compiled, reports: &[NodeReport], node: NodeIndex) -> Option<f32> {
    let (cost, program) = (reports[node as usize].cost?, compiled.program());
    let rivals =
        program.children(program.parent(node)?).take(256).filter_map(|option| reports[option as usize].cost);
    let highest = rivals.map(f64::abs).filter(|cost| cost.is_finite()).fold(f64::MIN_POSITIVE, f64::max);
    Some((cost / highest).clamp(0.0, 1.0) as f32)
}
