//! What a card says about its node in the tick on show.

use arbitree_agent::{Call, NodeReport};
use arbitree_graph::Kind;
use arbitree_picture::card::{self, Symbol, Tone};

use crate::model::editor::Editor;
use crate::model::scene::Card;
use crate::views::icons::{self, Icon};

pub(crate) fn icon(symbol: Symbol) -> Icon {
    match symbol {
        Symbol::Applicable => icons::ICON_CHECK,
        Symbol::Inapplicable => icons::ICON_BLOCK,
        Symbol::Running => icons::ICON_PLAY_ARROW,
        Symbol::Succeeded => icons::ICON_CHECK_CIRCLE,
        Symbol::Failed => icons::ICON_CLOSE,
        Symbol::Halted => icons::ICON_STOP,
        Symbol::Passed => icons::ICON_VERIFIED_USER,
        Symbol::Rejected => icons::ICON_GPP_BAD,
        Symbol::Waived => icons::ICON_GPP_MAYBE,
        Symbol::Silent => icons::ICON_VOLUME_OFF,
        Symbol::Error => icons::ICON_ERROR,
        Symbol::FallbackTaken => icons::ICON_SUBDIRECTORY_ARROW_RIGHT,
    }
}

pub(crate) fn tone(editor: &Editor, card: &Card) -> Tone {
    match editor.shown.report(&card.id) {
        _ if card.is_off => Tone::Dim,
        Some((index, report)) => card::tone(report, editor.shown.is_on_path(index)),
        None => Tone::Neutral,
    }
}

/// The card's second line: an error of the graph, what the tick says, or else how the node is set up.
pub(super) fn detail(editor: &Editor, card: &Card) -> (String, Tone) {
    if let Some(problem) = editor.shown.problems_of(&card.id).find(|problem| problem.is_error()) {
        return (problem.message.clone(), Tone::Rejected);
    }
    let of_tick = || card::detail(&editor.frame()?.compiled, editor.shown.report(&card.id)?.1);
    of_tick().or_else(|| reason(editor, card)).unwrap_or_else(|| (card.node.summary(), Tone::Dim))
}

/// What has decided a condition, or has made a behavior inapplicable.
fn reason(editor: &Editor, card: &Card) -> Option<(String, Tone)> {
    let (node, report) = editor.shown.report(&card.id)?;
    let question = match report {
        NodeReport { applicable: Some(false), active: false, .. } if card.node.kind == Kind::Behavior => {
            Call::Applicable
        }
        NodeReport { status: Some(_), .. } => Call::Check,
        _ => return None,
    };
    let call = editor.state.calls.iter().rfind(|call| call.node == node && call.call == question)?;
    Some((call.details.reason.as_ref()?.short.clone(), Tone::Dim)).filter(|(short, _)| !short.is_empty())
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
