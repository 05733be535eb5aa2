//! The panels that there are.

use serde::{Deserialize, Serialize};

use super::editor::Editor;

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
}

/// The tabs of each part of the window.
pub const GROUPS: [&[Pane]; 6] = [
    &[Pane::Palette, Pane::Outline],
    &[Pane::Graph, Pane::Project, Pane::Sweep],
    &[Pane::World, Pane::Observation, Pane::Health, Pane::Statistics],
    &[Pane::Inspector, Pane::Breakpoints],
    &[Pane::Timeline, Pane::Steps, Pane::Changes],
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

    /// Whether it can have anything to show for what is open.
    pub fn is_offered(self, editor: &Editor) -> bool {
        let can = editor.state.capabilities;
        match self {
            Self::Graph | Self::Outline | Self::Inspector | Self::Breakpoints | Self::Timeline => true,
            Self::Project => editor.edits_xml(),
            Self::Tests | Self::Proofs => editor.state.connection.is_none(),
            Self::Blackboard => can.is_live || !can.has_transitions,
            Self::Transitions | Self::Statistics => can.has_transitions,
            _ => !can.has_transitions,
        }
    }

    /// The height that it needs below its tab, if it has little or nothing to show. This does not go by the
    /// selection, or a click would move the card under the pointer.
    pub fn idle_height(self, editor: &Editor) -> Option<f32> {
        let (state, frame) = (&editor.state, editor.frame());
        match self {
            Self::World => {
                let drawing = frame.map(|frame| &frame.drawing).or(state.world_preview.as_deref());
                let is_blank = drawing.is_none_or(|drawing| drawing.size[0] <= 0.0)
                    && frame.is_none_or(|frame| frame.summary.metrics.is_empty());
                // That is room for the command and the outcome.
                is_blank.then_some(92.0)
            }
            Self::Timeline => (state.last == state.first && state.connection.is_none()).then_some(0.0),
            Self::Script => (editor.workspace.inventory.scripts.is_empty()
                && editor.workspace.script.is_none())
            .then_some(0.0),
            _ => None,
        }
    }

    pub fn title(self) -> String {
        format!("{self:?}")
    }
}
