//! The panels that there are.

use serde::{Deserialize, Serialize};

use super::editor::Editor;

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

/// An arrangement of the panels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Layout {
    Editing,
    #[default]
    Debugging,
    Scripting,
}

impl Pane {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        GROUPS.into_iter().flatten().copied()
    }

    /// Whether it has nothing to show, so that it can give its room to others. This does not go by the selection,
    /// or a click would move the card under the pointer.
    pub(crate) fn is_idle(self, editor: &Editor) -> bool {
        let (state, frame) = (&editor.state, editor.frame());
        match self {
            Self::World => {
                let drawing = frame.map(|frame| &frame.drawing).or(state.world_preview.as_deref());
                drawing.is_none_or(|drawing| drawing.size[0] <= 0.0)
                    && frame.is_none_or(|frame| {
                        frame.summary.metrics.is_empty()
                            && frame.commands.is_empty()
                            && frame.ending().is_none()
                    })
            }
            Self::Timeline => state.last == state.first && state.connection.is_none(),
            Self::Script => {
                editor.workspace.inventory.scripts.is_empty() && editor.workspace.script.is_none()
            }
            _ => false,
        }
    }

    pub(crate) fn title(self) -> String {
        format!("{self:?}")
    }
}
