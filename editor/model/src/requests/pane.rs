//! The panels that there are.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Graph,
    Project,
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
    Transitions,
    Statistics,
    Tests,
    Proofs,
    Profile,
    Chart,
    Differences,
}

/// The tabs of each part of the window.
pub const GROUPS: [&[Pane]; 6] = [
    &[Pane::Palette, Pane::Outline],
    &[Pane::Graph, Pane::Chart, Pane::Project, Pane::Sweep, Pane::Profile],
    &[Pane::World, Pane::Observation, Pane::Health, Pane::Statistics],
    &[Pane::Inspector, Pane::Breakpoints],
    &[Pane::Timeline, Pane::Steps, Pane::Changes, Pane::Differences],
    &[
        Pane::Script,
        Pane::Transitions,
        Pane::Blackboard,
        Pane::Problems,
        Pane::Tests,
        Pane::Proofs,
        Pane::Log,
    ],
];

/// An arrangement of the panels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    Editing,
    #[default]
    Debugging,
    Scripting,
}

impl Pane {
    pub fn all() -> impl Iterator<Item = Self> {
        GROUPS.into_iter().flatten().copied()
    }

    pub fn title(self) -> String {
        format!("{self:?}")
    }
}
