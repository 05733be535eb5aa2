//! Which commands and panels fit what is open.

use crate::Editor;
use crate::requests::{Command, Needs, Pane};

impl Command {
    pub fn is_available(self, editor: &Editor) -> bool {
        let can = editor.frame().map(|_| editor.state.capabilities).unwrap_or_default();
        let cards = || editor.focus.selection.iter().filter_map(|id| editor.scene.card(id));
        match self.needs() {
            Needs::Nothing if matches!(self, Self::CompareWithCommit | Self::CompareWithFile) => {
                editor.state.connection.is_none()
            }
            Needs::Nothing => true,
            Needs::Xml => editor.workspace.xml.is_some(),
            Needs::Selection if matches!(self, Self::ToggleInterruptible | Self::ToggleLastResort) => {
                cards().any(|card| editor.scene.option(card).is_some())
            }
            Needs::Selection if self == Self::Unframe => {
                editor.document().frames.values().flatten().any(|id| editor.focus.selection.contains(id))
            }
            Needs::Selection => !editor.focus.selection.is_empty(),
            Needs::OneNode => editor.selected().is_some_and(|(_, node)| match self {
                Self::AddChild => !node.kind.is_helper(),
                Self::ToggleCollapsed => !node.children.is_empty() || editor.can_expand(node),
                Self::MoveEarlier | Self::MoveLater => cards()
                    .filter_map(|card| card.parent)
                    .any(|(parent, _)| editor.scene.cards[parent].node.children.len() > 1),
                Self::AddVerifier => node.kind.takes_verifier(),
                Self::Inline => node.local_subtree_root().is_some(),
                Self::SetRoot | Self::Extract => !node.kind.is_helper(),
                _ => true,
            }),
            Needs::Run => editor.state.frame.is_some(),
            Needs::Seeking => can.seeks,
            Needs::Steps => can.steps_within_tick,
            Needs::Faults => can.injects_faults,
            Needs::Reruns if self == Self::SaveRecording => {
                can.reruns || can.has_transitions || (can.is_of_host && can.is_live)
            }
            Needs::Reruns if self == Self::SaveTest => can.reruns || can.is_of_host,
            Needs::Reruns => can.reruns || (self == Self::Reset && editor.is_stuck),
            Needs::Undo => editor.workspace.undo.can_undo(),
            Needs::Redo => editor.workspace.undo.can_redo(),
        }
    }

    /// Whether it switches something, and that is on.
    pub fn is_on(self, editor: &Editor) -> bool {
        match self {
            Self::FollowRun => editor.follows_run,
            Self::ToggleFolding => editor.folds_to_fit,
            Self::TogglePorts => editor.shows_ports,
            _ => false,
        }
    }

    /// Its label in the words that fit the source on show.
    pub fn label_in(self, editor: &Editor) -> &'static str {
        match self {
            _ if !editor.state.capabilities.has_transitions => self.label(),
            Self::TickForward => "Next transition",
            Self::TickBack => "Previous transition",
            Self::FirstTick => "Go to the start",
            Self::LastTick => "Go to the latest transition",
            Self::SaveRecording => "Save as a log…",
            _ => self.label(),
        }
    }
}

impl Pane {
    /// Whether it can have anything to show for what is open.
    pub fn is_offered(self, editor: &Editor) -> bool {
        let can = editor.state.capabilities;
        match self {
            Self::Graph | Self::Outline | Self::Inspector | Self::Breakpoints | Self::Timeline => true,
            Self::Project => editor.edits_xml(),
            Self::Differences => editor.baseline.is_some(),
            Self::Chart => {
                editor.scene.has_machines
                    || editor.frame().is_some_and(|frame| !frame.compiled.events.is_empty())
            }
            Self::Tests | Self::Proofs => editor.state.connection.is_none(),
            Self::Profile => !can.has_transitions && editor.state.connection.is_none(),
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
                    && frame.is_none_or(|frame| frame.summary.metrics.is_empty() && frame.agents.len() < 2);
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
}
