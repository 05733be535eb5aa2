//! The panels that there are.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Pane {
    Graph,
    Sweep,
    Palette,
    Outline,
    World,
    Observation,
    Health,
    Inspector,
    Breakpoints,
    Timeline,
    Changes,
    Script,
    Steps,
    Blackboard,
    Problems,
    Log,
}

/// The tabs of each part of the window.
pub(crate) const GROUPS: [&[Pane]; 6] = [
    &[Pane::Palette, Pane::Outline],
    &[Pane::Graph, Pane::Sweep],
    &[Pane::World, Pane::Observation, Pane::Health],
    &[Pane::Inspector, Pane::Breakpoints],
    &[Pane::Timeline, Pane::Steps, Pane::Changes],
    &[Pane::Script, Pane::Blackboard, Pane::Problems, Pane::Log],
];

impl Pane {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        GROUPS.into_iter().flatten().copied()
    }

    pub(crate) fn title(self) -> String {
        format!("{self:?}")
    }
}
