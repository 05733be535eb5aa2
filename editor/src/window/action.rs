//! What panels ask for.

use arbitree_graph::edit::{Edit, Socket, Table};
use arbitree_graph::{Id, Kind};
use arbitree_sim::Fault;
use arbitree_sim::debug::{Breakpoint, Request, Speed};
use eframe::egui::Pos2;

use super::command::Command;
use super::dock::Pane;
use super::fields::Staged;
use super::files::FileAction;
use super::picker::Purpose;
use super::templates::Template;

pub(super) enum Action {
    Edit(Edit),
    Run(Request),
    Command(Command),
    File(FileAction),
    /// `at` is the middle of the new card, on the graph.
    Add {
        template: Box<Template>,
        at: Option<Pos2>,
        join: Join,
    },
    Paste(String),
    /// Gives a leaf a new script from the template of its type.
    NewScript(Id),
    NewWorldScript,
    Select(Vec<Id>),
    /// Selects a node and brings it into view. The file is `None` for the one on show.
    Reveal(Option<String>, Id),
    /// The same for a node of the running program, by its key.
    RevealInstance(Id),
    Enter(Id),
    /// Goes back up the breadcrumb until this many subtrees are entered.
    Leave(usize),
    ToggleCollapsed(Id),
    Pick(Purpose),
    /// Shows the state after this many entries of the tick's trace.
    ShowStep(Option<usize>),
    SetSpeed(Speed),
    ToggleBreakpoint(Breakpoint),
    ToggleFault(Fault),
    OpenScript {
        path: String,
        line: Option<usize>,
    },
    TypeScript(String),
    Show(Pane),
    Refuse(String),
}

/// How a new node is wired in.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Join {
    Loose,
    To(Socket),
    /// As the parent of this node, between it and its present one.
    Above(Id),
}

impl Join {
    pub(super) fn accepts(&self, kind: Kind) -> bool {
        match self {
            Self::Loose => true,
            Self::To(socket) => socket.port.accepts(kind),
            Self::Above(_) => kind.takes_children(),
        }
    }
}

#[derive(PartialEq)]
pub(super) struct TableField {
    pub(super) table: Table,
    pub(super) row: usize,
    pub(super) is_value: bool,
}

/// Collects a frame's actions.
#[derive(Default)]
pub(super) struct Outbox {
    pub(super) actions: Vec<Action>,
    /// The field that is being typed in or dragged.
    pub(super) staged: Option<Staged>,
    /// The field of a table that gets the focus when it is next drawn.
    pub(super) focus_in_table: Option<TableField>,
    /// The next field that is drawn takes the focus.
    pub(super) focus_next_field: bool,
}

impl Outbox {
    pub(super) fn push(&mut self, action: impl Into<Action>) {
        self.actions.push(action.into());
    }

    pub(super) fn push_if(&mut self, happened: bool, action: impl Into<Action>) {
        if happened {
            self.push(action);
        }
    }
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

action_from!(Edit(Edit), Run(Request), Command(Command), File(FileAction));
