//! The glyph of each node type.

use arbitree_graph::Kind;
pub(super) use egui_material_icons::MaterialIcon as Icon;
pub(super) use egui_material_icons::icons::*;

pub(super) fn of_kind(kind: Kind) -> Icon {
    match kind {
        Kind::Priority => ICON_FORMAT_LIST_NUMBERED,
        Kind::Cost => ICON_BALANCE,
        Kind::Random => ICON_CASINO,
        Kind::Behavior => ICON_BOLT,
        Kind::Verifier | Kind::Verify => ICON_SHIELD,
        Kind::Estimator => ICON_CALCULATE,
        Kind::Sequence => ICON_ARROW_FORWARD,
        Kind::Fallback => ICON_QUESTION_MARK,
        Kind::ReactiveSequence => ICON_DOUBLE_ARROW,
        Kind::ReactiveFallback => ICON_QUESTION_EXCHANGE,
        Kind::SequenceWithMemory => ICON_START,
        Kind::Parallel | Kind::ParallelAll => ICON_CLEAR_ALL,
        Kind::IfThenElse | Kind::WhileDoElse => ICON_CALL_SPLIT,
        Kind::Switch => ICON_ALT_ROUTE,
        Kind::Retry => ICON_REPLAY,
        Kind::Repeat => ICON_REPEAT,
        Kind::Inverter => ICON_SWAP_VERT,
        Kind::ForceSuccess | Kind::Success => ICON_THUMB_UP,
        Kind::ForceFailure | Kind::Failure => ICON_THUMB_DOWN,
        Kind::UntilFailure => ICON_ALL_INCLUSIVE,
        Kind::Timeout => ICON_TIMER,
        Kind::Delay => ICON_HOURGLASS_TOP,
        Kind::Cooldown => ICON_AC_UNIT,
        Kind::RunOnce => ICON_LOOKS_ONE,
        Kind::Subtree => ICON_ACCOUNT_TREE,
        Kind::Action => ICON_DIRECTIONS_RUN,
        Kind::Condition => ICON_RULE,
        Kind::Wait => ICON_SCHEDULE,
        Kind::Set => ICON_EDIT_NOTE,
        _ => ICON_CODE,
    }
}
