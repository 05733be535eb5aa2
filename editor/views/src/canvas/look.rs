//! What a card says about its node in the tick on show.

use arbitree_agent::{Call, NodeReport};
use arbitree_debugger::Breakpoint;
use arbitree_graph::Kind;
use arbitree_graph::versions::Change;
use arbitree_model::Editor;
use arbitree_picture::card::{self, Look, Tone};
use arbitree_picture::icons;
use arbitree_picture::paint::{self, Tag};
use arbitree_picture::scene::Card;

use crate::theme::Palette;

pub(crate) fn tone(editor: &Editor, card: &Card) -> Tone {
    match editor.shown.report(&card.id) {
        _ if card.is_off => Tone::Dim,
        Some((index, report)) => card::tone(report, editor.shown.is_on_path(index)),
        None => Tone::Neutral,
    }
}

/// The tone and the badges alone, which is all that shows from afar.
pub(super) fn status(editor: &Editor, card: &Card) -> Look {
    let Some((index, report)) = editor.shown.report(&card.id) else {
        return Look { tone: tone(editor, card), ..Look::default() };
    };
    let on_path = editor.shown.is_on_path(index);
    let tone = if card.is_off { Tone::Dim } else { card::tone(report, on_path) };
    Look { tone, badges: card::badges(report, on_path), ..Look::default() }
}

/// The second line is an error of the graph, or else what the tick says.
pub(super) fn of(editor: &Editor, card: &Card) -> Look {
    let of_tick = editor.frame().zip(editor.shown.instance(&card.id));
    let look = of_tick
        .map(|(frame, node)| {
            Look::of(&frame.compiled, editor.shown.reports(), node, editor.shown.is_on_path(node))
        })
        .unwrap_or_default();
    let error = editor.shown.problems_of(&card.id).find(|problem| problem.is_error());
    let detail = error
        .map(|problem| (problem.message.clone(), Tone::Rejected))
        .or(look.detail)
        .or_else(|| reason(editor, card));
    Look {
        tone: tone(editor, card),
        detail: detail.map(|(text, tone)| (crate::widgets::plain(&text), tone)),
        ..look
    }
}

pub(super) fn tags(editor: &Editor, card: &Card, palette: &Palette) -> Vec<Tag> {
    let problem =
        editor.shown.problems_of(&card.id).map(|problem| problem.is_error()).max().map(|is_error| {
            let (icon, color) =
                if is_error { (icons::ERROR, palette.rejected) } else { (icons::WARNING, palette.fallback) };
            Tag { icon: Some(icon), text: String::new(), color }
        });
    let replaced = editor.shown.replacement(&card.id).map(|(_, by)| Tag {
        icon: None,
        text: format!("runs {by}"),
        color: palette.text,
    });
    paint::tags_of(editor.document(), &editor.scene, card, palette)
        .into_iter()
        .chain(replaced)
        .chain(reasons_to_mark(editor, card, palette))
        .chain(problem)
        .chain(marks(editor, card, palette))
        .collect()
}

/// How the node differs from the version that is compared, and what it does with the chosen key.
pub(super) fn reasons_to_mark(editor: &Editor, card: &Card, palette: &Palette) -> Vec<Tag> {
    let is_main_file = editor.focus.subtree_path.last().is_none_or(|entered| entered.file.is_none());
    let differences = editor.baseline.iter().filter(|_| is_main_file).flat_map(|it| it.at(&card.id));
    let mut words = Vec::from_iter(differences.take(8).map(|it| match it.change {
        Change::Removed => format!("without {}", it.subject.rsplit('/').next().unwrap_or_default()),
        change => change.name().into(),
    }));
    words.dedup();
    let tag = |text, color| Tag { icon: None, text, color };
    let of_key = editor.focus.key.iter().flat_map(|key| {
        let words = move |access| format!("{} {key}", ["writes", "reads", "passes"][access as usize]);
        editor.keys().accesses(key, &card.id).map(words)
    });
    of_key
        .map(|text| tag(text, palette.code[1]))
        .chain(words.into_iter().map(|text| tag(text, palette.code[0])))
        .collect()
}

/// The node's injected faults, its breakpoints, those in its script too, and what no test covers of it.
pub(super) fn marks(editor: &Editor, card: &Card, palette: &Palette) -> impl Iterator<Item = Tag> {
    let key = || Some(editor.frame()?.compiled.key(editor.shown.instance(&card.id)?));
    let faults = editor.frame().into_iter().flat_map(|frame| frame.faults.iter());
    let faults = faults.filter(move |fault| fault.node == card.id || Some(&fault.node) == key());
    let is_here = |breakpoint: &Breakpoint| match (breakpoint, &card.node.logic) {
        (Breakpoint::Node(id, _) | Breakpoint::State(id) | Breakpoint::Transition(id, _), _) => {
            *id == card.id
        }
        (Breakpoint::Line(file, _), arbitree_graph::Logic::Script(path)) => **file == *editor.path_of(path),
        _ => false,
    };
    let pauses = editor.transitions().zip(key()).is_some_and(|(about, key)| about.pauses.contains(key));
    let breakpoint = (pauses || editor.probes.breakpoints.iter().any(is_here)).then(|| Tag {
        icon: Some(icons::PAUSE_CIRCLE),
        text: if pauses { "robot" } else { "" }.into(),
        color: palette.selection,
    });
    let gap = key().and_then(|key| editor.tests.gap_at(key)).map(|gap| Tag {
        icon: Some(icons::WARNING),
        text: format!("{} in tests", gap.name()),
        color: palette.fallback,
    });
    faults
        .map(|fault| Tag {
            icon: Some(icons::BUG_REPORT),
            text: fault.kind.name().into(),
            color: palette.rejected,
        })
        .chain(breakpoint)
        .chain(gap)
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
