//! The glyph of each node type.

use arbitree_graph::Kind;
use arbitree_graph::internal::kinds::EveryKind;
pub(crate) use egui_material_icons::MaterialIcon as Icon;
pub(crate) use egui_material_icons::icons::*;

pub(crate) fn of_kind(kind: Kind) -> Icon {
    use EveryKind as K;
    match kind.into() {
        K::Priority => ICON_FORMAT_LIST_NUMBERED,
        K::Cost => ICON_BALANCE,
        K::Random => ICON_CASINO,
        K::Behavior => ICON_BOLT,
        K::Verifier | K::Verify => ICON_SHIELD,
        K::Estimator => ICON_CALCULATE,
        K::Sequence => ICON_ARROW_FORWARD,
        K::Fallback => ICON_QUESTION_MARK,
        K::ReactiveSequence => ICON_DOUBLE_ARROW,
        K::ReactiveFallback => ICON_QUESTION_EXCHANGE,
        K::SequenceWithMemory => ICON_START,
        K::Parallel | K::ParallelAll => ICON_CLEAR_ALL,
        K::IfThenElse | K::WhileDoElse => ICON_CALL_SPLIT,
        K::Switch => ICON_ALT_ROUTE,
        K::Retry => ICON_REPLAY,
        K::Repeat => ICON_REPEAT,
        K::Inverter => ICON_SWAP_VERT,
        K::ForceSuccess | K::Success => ICON_THUMB_UP,
        K::ForceFailure | K::Failure => ICON_THUMB_DOWN,
        K::UntilFailure => ICON_ALL_INCLUSIVE,
        K::Timeout => ICON_TIMER,
        K::Delay => ICON_HOURGLASS_TOP,
        K::Cooldown => ICON_AC_UNIT,
        K::RunOnce => ICON_LOOKS_ONE,
        K::Subtree => ICON_ACCOUNT_TREE,
        K::Action => ICON_DIRECTIONS_RUN,
        K::Condition => ICON_RULE,
        K::Wait => ICON_SCHEDULE,
        K::Set => ICON_EDIT_NOTE,
        K::Control => ICON_CODE,
    }
}
