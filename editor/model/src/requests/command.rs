//! The commands that menus, the toolbar, the command palette and shortcuts all draw on.

use egui::{Key, KeyboardShortcut, Modifiers};

/// What must hold for a command to be available.
#[derive(Clone, Copy)]
pub(crate) enum Needs {
    Nothing,
    Selection,
    OneNode,
    Run,
    /// `Seeking` to `Reruns` each need a run whose source has that capability.
    Seeking,
    Steps,
    Faults,
    Reruns,
    Undo,
    Redo,
    /// XML is open as a document.
    Xml,
}

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);

macro_rules! commands {
    ($($name:ident: $label:literal, $needs:ident $(, $modifiers:ident + $key:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command { $($name),* }

        impl Command {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn label(self) -> &'static str {
                match self { $(Self::$name => $label),* }
            }

            pub(crate) fn needs(self) -> Needs {
                match self { $(Self::$name => Needs::$needs),* }
            }

            pub fn shortcut(self) -> Option<KeyboardShortcut> {
                match self { $(Self::$name => None$(.or(Some(KeyboardShortcut::new($modifiers, Key::$key))))?),* }
            }
        }
    };
}

commands! {
    StartPage: "Start page", Nothing;
    New: "New graph", Nothing, CTRL + N;
    Open: "Open…", Nothing, CTRL + O;
    OpenFolder: "Open a folder of trees…", Nothing;
    Import: "Import XML or .tree as a graph…", Nothing;
    LoadModels: "Load node models…", Xml;
    Save: "Save", Nothing, CTRL + S;
    SaveAs: "Save as…", Nothing, CTRL_SHIFT + S;
    SaveRecording: "Save recording…", Reruns;
    AttachDevice: "Attach to a device…", Nothing;
    AttachRobot: "Connect to BehaviorTree.CPP…", Nothing;
    CompareWithCommit: "Compare with the last commit", Nothing;
    CompareWithFile: "Compare with a file…", Nothing;
    Quit: "Quit", Nothing, CTRL + Q;

    Undo: "Undo", Undo, CTRL + Z;
    Redo: "Redo", Redo, CTRL_SHIFT + Z;
    Cut: "Cut", Selection, CTRL + X;
    Copy: "Copy", Selection, CTRL + C;
    Paste: "Paste", Nothing, CTRL + V;
    Duplicate: "Duplicate", Selection, CTRL + D;
    Delete: "Delete", Selection, PLAIN + Delete;
    SelectAll: "Select all", Nothing, CTRL + A;
    SelectBranch: "Select branch", Selection, PLAIN + B;
    Deselect: "Select nothing", Selection, PLAIN + Escape;

    Add: "Add node…", Nothing, SHIFT + A;
    AddChild: "Add child or sibling…", OneNode, PLAIN + A;
    AddVerifier: "Add verifier…", OneNode, PLAIN + V;
    Rename: "Rename…", OneNode, PLAIN + F2;
    ChangeKind: "Change type…", OneNode, PLAIN + T;
    Wrap: "Wrap in…", Selection, PLAIN + W;
    Frame: "Put in a frame…", Selection, PLAIN + G;
    Unframe: "Take out of its frame", Selection, SHIFT + G;
    MoveEarlier: "Move earlier", OneNode, ALT + ArrowUp;
    MoveLater: "Move later", OneNode, ALT + ArrowDown;
    Detach: "Detach from parent", Selection, ALT + P;
    ToggleDisabled: "Disable or enable", Selection, PLAIN + M;
    ToggleInterruptible: "Interruptible or not", Selection, PLAIN + I;
    ToggleLastResort: "Last resort or not", Selection, PLAIN + R;
    SetRoot: "Make root", OneNode;
    InferInterface: "Infer the interface", Reruns;
    Extract: "Extract to subtree", OneNode, CTRL + G;
    Inline: "Inline subtree", OneNode, CTRL_SHIFT + G;
    Enter: "Open script or subtree", OneNode, PLAIN + Enter;
    Leave: "Leave subtree", Nothing, PLAIN + Backspace;
    ToggleCollapsed: "Collapse or expand", OneNode, PLAIN + H;

    Fit: "Fit graph in view", Nothing, PLAIN + F;
    ToggleFolding: "Fold branches to fit", Nothing, SHIFT + H;
    TogglePorts: "Always show ports", Nothing, PLAIN + P;
    TidyRight: "Tidy left to right", Nothing, PLAIN + L;
    TidyDown: "Tidy top down", Nothing, SHIFT + L;
    Search: "Find node or key…", Nothing, CTRL + F;
    Palette: "Command palette…", Nothing, CTRL + P;
    ToggleLegend: "Legend", Nothing;
    ToggleTheme: "Switch dark and light", Nothing;
    ResetPanels: "Reset panels", Nothing;
    EditLayout: "Layout for editing", Nothing, CTRL + Num1;
    DebugLayout: "Layout for debugging", Nothing, CTRL + Num2;
    ScriptLayout: "Layout for scripting", Nothing, CTRL + Num3;
    WideScript: "To the layout for scripting and back", Nothing, CTRL + E;
    FollowRun: "Follow the running leaf", Nothing, SHIFT + F;
    CopyPicture: "Copy as a picture", Nothing;
    WalkLeft: "Select to the left", Nothing, PLAIN + ArrowLeft;
    WalkRight: "Select to the right", Nothing, PLAIN + ArrowRight;
    WalkUp: "Select above", Nothing, PLAIN + ArrowUp;
    WalkDown: "Select below", Nothing, PLAIN + ArrowDown;

    PlayPause: "Play or pause", Run, PLAIN + Space;
    Reset: "Reset the run", Reruns, CTRL + R;
    TickForward: "Next tick", Run, PLAIN + Period;
    TickBack: "Previous tick", Seeking, PLAIN + Comma;
    StepForward: "Next step within the tick", Steps, PLAIN + F11;
    StepBack: "Previous step within the tick", Steps, SHIFT + F11;
    LineForward: "Next line of the script", Reruns, PLAIN + F10;
    LineBack: "Previous line of the script", Reruns, SHIFT + F10;
    FirstTick: "Go to the first tick", Seeking, PLAIN + Home;
    LastTick: "Go to the latest tick", Seeking, PLAIN + End;
    NextBreakpoint: "Run to the next breakpoint", Seeking, PLAIN + F8;
    PreviousBreakpoint: "Back to the previous breakpoint", Seeking, SHIFT + F8;
    ClearFaults: "Clear all faults", Faults;
    SaveTest: "Save this tick as a test", Reruns;
}

impl Command {
    /// Whether its keys mean nothing to a text field.
    pub fn works_while_typing(self) -> bool {
        matches!(
            self,
            Self::New
                | Self::Open
                | Self::Save
                | Self::SaveAs
                | Self::Quit
                | Self::Palette
                | Self::Search
                | Self::Reset
                | Self::WideScript
                | Self::EditLayout
                | Self::DebugLayout
                | Self::ScriptLayout
                | Self::LineForward
                | Self::LineBack
        )
    }

    pub fn opens_field(self) -> bool {
        self.label().ends_with('…')
    }

    pub fn of_keys(modifiers: Modifiers, key: Key) -> Option<Self> {
        let matches = |shortcut: KeyboardShortcut| {
            shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers)
        };
        let second_redo = (key == Key::Y && modifiers.matches_exact(CTRL)).then_some(Self::Redo);
        Self::ALL.iter().copied().find(|command| command.shortcut().is_some_and(matches)).or(second_redo)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_a_shortcut() {
        for &command in Command::ALL {
            if let Some(shortcut) = command.shortcut() {
                assert_eq!(Command::of_keys(shortcut.modifiers, shortcut.logical_key), Some(command));
            }
        }
    }
}
