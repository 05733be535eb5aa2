//! The glyphs on cards: Google's Material Symbols, under the Apache License 2.0.

use arbitree_graph::Kind;

use crate::card::Symbol;

/// A letter of the icon font.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Icon(pub &'static str);

impl Icon {
    pub fn code(self) -> u32 {
        self.0.chars().next().map_or(0, u32::from)
    }

    /// An SVG path in a square of 960, for pictures, which cannot count on the font.
    pub fn outline(self) -> Option<&'static str> {
        let code = format!("{:x} ", self.code());
        include_str!("icon_outlines.txt").lines().find_map(|line| line.strip_prefix(&code))
    }
}

macro_rules! icons {
    ($($name:ident = $letter:literal,)*) => {
        $(pub const $name: Icon = Icon($letter);)*
        pub const ALL: &[Icon] = &[$($name),*];
    };
}

icons! {
    ACCOUNT_TREE = "\u{e97a}",
    AC_UNIT = "\u{eb3b}",
    ALL_INCLUSIVE = "\u{eb3d}",
    ALT_ROUTE = "\u{f184}",
    ANCHOR = "\u{f1cd}",
    ARROW_FORWARD = "\u{e5c8}",
    BALANCE = "\u{eaf6}",
    BLOCK = "\u{f08c}",
    BOLT = "\u{ea0b}",
    BUG_REPORT = "\u{e868}",
    CALCULATE = "\u{ea5f}",
    CALL_SPLIT = "\u{e0b6}",
    CASINO = "\u{eb40}",
    CHECK_CIRCLE = "\u{f0be}",
    CLEAR_ALL = "\u{e0b8}",
    CLOSE = "\u{e5cd}",
    CODE = "\u{e86f}",
    DIRECTIONS_RUN = "\u{e566}",
    DOUBLE_ARROW = "\u{ea50}",
    EDIT_NOTE = "\u{e745}",
    ERROR = "\u{f8b6}",
    FORMAT_LIST_NUMBERED = "\u{e242}",
    GPP_BAD = "\u{f012}",
    GPP_MAYBE = "\u{f014}",
    HOURGLASS_TOP = "\u{ea5b}",
    HUB = "\u{e9f4}",
    LEADERBOARD = "\u{f20c}",
    LOCK = "\u{e899}",
    LOOKS_ONE = "\u{e400}",
    NOTIFICATIONS = "\u{e7f5}",
    PAUSE_CIRCLE = "\u{e1a2}",
    PLAY_ARROW = "\u{e037}",
    PUSH_PIN = "\u{f10d}",
    QUESTION_EXCHANGE = "\u{f7f3}",
    QUESTION_MARK = "\u{eb8b}",
    REPEAT = "\u{e040}",
    REPLAY = "\u{e042}",
    RULE = "\u{f1c2}",
    SCHEDULE = "\u{efd6}",
    SHIELD = "\u{e9e0}",
    START = "\u{e089}",
    STICKY_NOTE_2 = "\u{f1fc}",
    STOP = "\u{e047}",
    SUBDIRECTORY_ARROW_RIGHT = "\u{e5da}",
    SWAP_VERT = "\u{e8d5}",
    THUMB_DOWN = "\u{f578}",
    THUMB_UP = "\u{f577}",
    TIMER = "\u{e425}",
    TRIP_ORIGIN = "\u{e57b}",
    UNDO = "\u{e166}",
    VERIFIED_USER = "\u{f013}",
    VOLUME_OFF = "\u{e04f}",
    WARNING = "\u{f083}",
}

pub fn of_kind(kind: Kind) -> Icon {
    use Kind as K;
    match kind {
        K::Priority => FORMAT_LIST_NUMBERED,
        K::Cost => BALANCE,
        K::Random => CASINO,
        K::Behavior => BOLT,
        K::Verifier | K::Verify => SHIELD,
        K::Estimator => CALCULATE,
        K::Sequence => ARROW_FORWARD,
        K::Fallback => QUESTION_MARK,
        K::ReactiveSequence => DOUBLE_ARROW,
        K::ReactiveFallback => QUESTION_EXCHANGE,
        K::SequenceWithMemory => START,
        K::Parallel | K::ParallelAll => CLEAR_ALL,
        K::IfThenElse | K::WhileDoElse => CALL_SPLIT,
        K::Switch => ALT_ROUTE,
        K::StateMachine => HUB,
        K::BestOf => LEADERBOARD,
        K::Retry => REPLAY,
        K::Repeat => REPEAT,
        K::Inverter => SWAP_VERT,
        K::ForceSuccess | K::Success => THUMB_UP,
        K::ForceFailure | K::Failure => THUMB_DOWN,
        K::UntilFailure => ALL_INCLUSIVE,
        K::Timeout => TIMER,
        K::Delay => HOURGLASS_TOP,
        K::Cooldown => AC_UNIT,
        K::RunOnce => LOOKS_ONE,
        K::Subtree => ACCOUNT_TREE,
        K::Action => DIRECTIONS_RUN,
        K::Condition => RULE,
        K::Wait => SCHEDULE,
        K::WaitForEvent => NOTIFICATIONS,
        K::Set => EDIT_NOTE,
        K::Control => CODE,
    }
}

pub fn of_symbol(symbol: Symbol) -> Icon {
    match symbol {
        Symbol::Applicable => TRIP_ORIGIN,
        Symbol::Committed => PUSH_PIN,
        Symbol::Inapplicable => BLOCK,
        Symbol::Running => PLAY_ARROW,
        Symbol::Succeeded => CHECK_CIRCLE,
        Symbol::Failed => CLOSE,
        Symbol::Halted => STOP,
        Symbol::Undone => UNDO,
        Symbol::Passed => VERIFIED_USER,
        Symbol::Rejected => GPP_BAD,
        Symbol::Waived => GPP_MAYBE,
        Symbol::Silent => VOLUME_OFF,
        Symbol::Error => ERROR,
        Symbol::FallbackTaken => SUBDIRECTORY_ARROW_RIGHT,
    }
}
