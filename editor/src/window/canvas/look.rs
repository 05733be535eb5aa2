//! What a card says about its node in the tick on show.

use arbitree_agent::{NodeReport, Status, Verification};
use arbitree_sim::debug::number;
use eframe::egui::Color32;

use super::scene::Card;
use crate::window::editor::Editor;
use crate::window::icons::{self, Icon};
use crate::window::theme::Palette;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::window) enum Tone {
    Control,
    Rejected,
    Fallback,
    Neutral,
    Dim,
}

impl Tone {
    pub(in crate::window) fn color(self, palette: &Palette) -> Color32 {
        match self {
            Self::Control => palette.control,
            Self::Rejected => palette.rejected,
            Self::Fallback => palette.fallback,
            Self::Neutral => palette.text,
            Self::Dim => palette.weak,
        }
    }
}

#[derive(Clone, Copy)]
pub(in crate::window) struct Badge {
    pub(in crate::window) icon: Icon,
    pub(in crate::window) tone: Tone,
    pub(in crate::window) meaning: &'static str,
}

const fn badge(icon: Icon, tone: Tone, meaning: &'static str) -> Badge {
    Badge { icon, tone, meaning }
}

const APPLICABLE: Badge = badge(icons::ICON_CHECK, Tone::Neutral, "applicable");
const INAPPLICABLE: Badge = badge(icons::ICON_BLOCK, Tone::Dim, "not applicable");
const RUNNING: Badge = badge(icons::ICON_PLAY_ARROW, Tone::Control, "running");
const SUCCEEDED: Badge = badge(icons::ICON_CHECK_CIRCLE, Tone::Neutral, "succeeded");
const FAILED: Badge = badge(icons::ICON_CLOSE, Tone::Dim, "failed");
const HALTED: Badge = badge(icons::ICON_STOP, Tone::Dim, "halted");
const PASSED: Badge = badge(icons::ICON_VERIFIED_USER, Tone::Neutral, "passed");
const REJECTED: Badge = badge(icons::ICON_GPP_BAD, Tone::Rejected, "rejected");
const WAIVED: Badge = badge(icons::ICON_GPP_MAYBE, Tone::Fallback, "waived as a last resort");
const SILENT: Badge = badge(icons::ICON_VOLUME_OFF, Tone::Fallback, "silent: no command");
const ERROR: Badge = badge(icons::ICON_ERROR, Tone::Rejected, "error");
const FALLBACK: Badge = badge(icons::ICON_SUBDIRECTORY_ARROW_RIGHT, Tone::Fallback, "fallback taken");

/// The badges of each of a card's three places.
pub(super) const LEGEND: [(&str, &[Badge]); 3] = [
    ("First badge", &[APPLICABLE, INAPPLICABLE, RUNNING, SUCCEEDED, FAILED, HALTED]),
    ("Second badge", &[PASSED, REJECTED, WAIVED, SILENT, ERROR]),
    ("Third badge", &[FALLBACK]),
];

/// Applicable or status, verification, fallback.
pub(in crate::window) fn badges(report: &NodeReport, on_path: bool) -> [Option<Badge>; 3] {
    let first = match (report.applicable, report.status) {
        (Some(true), _) => Some(APPLICABLE),
        (Some(false), _) => Some(INAPPLICABLE),
        _ if report.halted_by.is_some() && !on_path => Some(HALTED),
        (_, Some(Status::Running)) => Some(RUNNING),
        (_, Some(Status::Success)) => Some(SUCCEEDED),
        (_, Some(Status::Failure)) => Some(FAILED),
        _ => None,
    };
    let second = match report.verification {
        _ if report.error.is_some() => Some(ERROR),
        Some(Verification::Passed) => report.is_verified.then_some(PASSED),
        Some(Verification::Rejected) => Some(REJECTED),
        Some(Verification::Waived) => Some(WAIVED),
        Some(Verification::Error) => Some(ERROR),
        None => report.silent.then_some(SILENT),
    };
    let lit = |badge: Badge| {
        if on_path && badge.tone == Tone::Neutral { Badge { tone: Tone::Control, ..badge } } else { badge }
    };
    [first.map(lit), second.map(lit), report.fallback_taken.then_some(FALLBACK)]
}

pub(in crate::window) fn tone(editor: &Editor, card: &Card) -> Tone {
    let Some((index, report)) = editor.shown.report(&card.id).filter(|_| !card.is_off) else {
        return if card.is_off { Tone::Dim } else { Tone::Neutral };
    };
    let took_part = report.applicable == Some(true) || report.asked || report.verification.is_some();
    match report.verification {
        _ if editor.shown.is_on_path(index) => Tone::Control,
        Some(Verification::Rejected | Verification::Error) => Tone::Rejected,
        _ if report.error.is_some() => Tone::Rejected,
        _ if took_part || matches!(report.status, Some(Status::Success | Status::Running)) => Tone::Neutral,
        _ => Tone::Dim,
    }
}

/// The card's second line: what went wrong, what it costs, or else how it is set up.
pub(super) fn detail(editor: &Editor, card: &Card) -> (String, Tone) {
    if let Some(problem) = editor.shown.problems_of(&card.id).find(|problem| problem.is_error()) {
        return (problem.message.clone(), Tone::Rejected);
    }
    let report = editor.shown.report(&card.id).map(|(_, report)| report);
    let winner =
        |report: &NodeReport| Some(&editor.frame()?.compiled.instances[report.decision?.0? as usize].id);
    match report {
        Some(NodeReport { reason: Some(reason), verification: Some(Verification::Waived), .. }) => {
            (reason.clone(), Tone::Fallback)
        }
        Some(NodeReport { error: Some(error), .. }) => (error.message().into(), Tone::Rejected),
        Some(NodeReport { reason: Some(reason), .. }) => (reason.clone(), Tone::Rejected),
        Some(NodeReport { silent: true, active: true, .. }) => (SILENT.meaning.into(), Tone::Fallback),
        Some(NodeReport { cost: Some(cost), .. }) => (format!("cost {}", number(*cost)), Tone::Neutral),
        Some(report) if report.fallback_taken => {
            (winner(report).map_or("fell back".into(), |id| format!("fell back on {id}")), Tone::Fallback)
        }
        _ => (card.node.summary(), Tone::Dim),
    }
}

/// An option's cost as a share of the highest among its rivals.
pub(super) fn cost_share(editor: &Editor, card: &Card) -> Option<f32> {
    let (index, report) = editor.shown.report(&card.id)?;
    let (cost, program) = (report.cost?, editor.frame()?.compiled.program());
    let rivals = program
        .children(program.parent(index)?)
        .take(256)
        .filter_map(|option| editor.shown.reports()[option as usize].cost);
    let highest = rivals.map(f64::abs).filter(|cost| cost.is_finite()).fold(f64::MIN_POSITIVE, f64::max);
    Some((cost / highest).clamp(0.0, 1.0) as f32)
}
