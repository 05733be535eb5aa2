//! What views ask for.

use arbitree_debugger::{Breakpoint, Change, Heading, Request, Series, Speed};
use arbitree_formats::xml::Change as XmlChange;
use arbitree_graph::Id;
use arbitree_graph::edit::Edit;
use arbitree_run::Fault;
use egui::{Pos2, Vec2};

use super::{Command, Effect, FileAction, FolderAction, Join, Pane, Purpose, ViewChange};
use crate::state::{CallCursor, Template};

pub enum Action {
    Edit(Edit),
    Xml(XmlChange),
    /// Shows one of the XML's trees, by its index.
    ShowTree(usize),
    Run(Request),
    Command(Command),
    File(FileAction),
    Folder(FolderAction),
    /// `at` is the middle of the new card, on the graph.
    Add {
        template: Box<Template>,
        at: Option<Pos2>,
        join: Join,
    },
    Undo,
    Redo,
    Cut,
    Copy,
    Paste(String),
    Select(Vec<Id>),
    /// Selects a node and brings it into view. The file is `None` for the one on show.
    Reveal(Option<String>, Id),
    /// Reveals a node of the running program, by its key.
    RevealInstance(Id),
    /// Selects the next card that way.
    Walk(Vec2),
    Enter(Id),
    /// Goes back up the breadcrumb until this many subtrees are entered.
    Leave(usize),
    /// For a use of a subtree, it shows or hides that in place.
    ToggleCollapsed(Id),
    /// Folds the graph anew, and brings all of it into view.
    Fit,
    /// The canvas has this size now.
    Resize(Vec2),
    ToggleFolding,
    TogglePorts,
    /// Lists and marks the readers and writers of a key.
    ShowKey(String),
    StopComparing,
    Pick(Purpose),
    /// Shows the state after this many entries of the tick's trace.
    ShowStep(Option<usize>),
    /// Goes to the next or previous step within the tick.
    Step(Heading),
    ReplaceStuckRun,
    SetSpeed(Speed),
    /// Shows the lines of a call, or with `None` those of the selected node.
    ShowCall(Option<CallCursor>),
    /// Goes to the next or previous statement within that call.
    StepInCall(Heading),
    ToggleBreakpoint(Breakpoint),
    /// Disables a breakpoint, or enables it again.
    SwitchBreakpoint(Breakpoint),
    ToggleWatch(String),
    TogglePlot(Series),
    InferInterface,
    MeasureProfile,
    ToggleFault(Fault),
    /// Has a robot pause before the node with this key, or no longer.
    TogglePause(Id),
    OpenScript {
        path: String,
        line: Option<usize>,
    },
    TypeScript(String),
    Show(Pane),
    ToggleLegend,
    ToggleFollowing,
    TogglePictureState,
    View(ViewChange),
    /// The model only passes this on.
    Effect(Effect),
    RunTests,
    ToggleCoverage,
    /// Debugs the test at this index among the results.
    OpenFailure(usize),
    /// Debugs the run that breaks this claim.
    OpenCounterexample(String),
    ToggleClaimsOfLeaves,
    GenerateTests,
    Refuse(String),
}

macro_rules! action_from {
    ($($variant:ident($source:ty)),*) => {$(
        impl From<$source> for Action {
            fn from(source: $source) -> Self {
                Self::$variant(source)
            }
        }
    )*};
}

action_from!(
    Edit(Edit),
    Xml(XmlChange),
    Run(Request),
    Command(Command),
    File(FileAction),
    Folder(FolderAction),
    Effect(Effect)
);

impl From<Change> for Action {
    fn from(change: Change) -> Self {
        Self::Run(change.into())
    }
}
