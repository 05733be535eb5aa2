//! Breaking nodes on purpose. A fault changes the program of one run, never the graph.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use arbitree_agent::{Compiled, Context, Leaf, LeafResult, Next, NodeIndex, Ruling, Status, Text, Value};
use arbitree_core::{Kind, Mode};
use arbitree_graph::internal::choose_from;
use serde::{Deserialize, Serialize};

use crate::setup::Setup;

/// A way to break a node on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FaultKind {
    Throw,
    Reject,
    Inapplicable,
    Success,
    Failure,
}

impl FaultKind {
    pub const ALL: [Self; 5] = [Self::Throw, Self::Reject, Self::Inapplicable, Self::Success, Self::Failure];

    pub fn name(self) -> &'static str {
        match self {
            Self::Throw => "throw",
            Self::Reject => "reject",
            Self::Inapplicable => "inapplicable",
            Self::Success => "success",
            Self::Failure => "failure",
        }
    }
}

/// Whether a fault means anything for a node.
pub fn fits(kind: FaultKind, compiled: &Compiled, index: NodeIndex) -> bool {
    let node = compiled.program().node(index);
    let arbitrates = compiled.program().arbitrates(index);
    match kind {
        FaultKind::Throw => matches!(
            node.kind,
            Kind::Behavior
                | Kind::Action
                | Kind::Condition
                | Kind::Verifier
                | Kind::Estimator
                | Kind::Control
        ),
        FaultKind::Reject => {
            arbitrates || node.option.is_some() || matches!(node.kind, Kind::Verifier | Kind::Action)
        }
        FaultKind::Inapplicable => arbitrates || node.option.is_some(),
        FaultKind::Success | FaultKind::Failure => {
            node.kind != Kind::Estimator && !(arbitrates && stands_for_option(compiled, index))
        }
    }
}

fn stands_for_option(compiled: &Compiled, index: NodeIndex) -> bool {
    let program = compiled.program();
    program.node(index).option.is_some()
        || program.parent(index).is_some_and(|parent| {
            program.node(parent).kind == Kind::Subtree && stands_for_option(compiled, parent)
        })
}

/// A node that is broken on purpose. It parses from `NODE=KIND`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// An id, for all instances of that node, or the key `use/inner` of one.
    pub node: Text,
    pub kind: FaultKind,
}

impl Fault {
    pub fn new(node: impl Into<Text>, kind: FaultKind) -> Self {
        Self { node: node.into(), kind }
    }
}

/// The nodes of a program that a fault names.
pub fn instances<'a>(fault: &'a Fault, compiled: &'a Compiled) -> impl Iterator<Item = NodeIndex> + 'a {
    (0..)
        .zip(&compiled.instances)
        .filter(|(_, instance)| instance.key == fault.node || instance.id == fault.node)
        .map(|(index, _)| index)
}

/// Why a fault would do nothing in a graph.
#[derive(Debug, thiserror::Error)]
pub enum FaultError {
    #[error("no node `{node}` runs in this graph; {hint}")]
    UnknownNode { node: Text, hint: String },
    #[error("the fault `{}` does not fit `{}`; use one of: {}", fault.kind.name(), fault.node, fitting.join(", "))]
    DoesNotFit { fault: Fault, fitting: Vec<&'static str> },
}

pub fn check(fault: &Fault, setup: &Setup) -> Result<(), FaultError> {
    let programs = || setup.plans.iter().map(|plan| &*plan.compiled);
    let found: Vec<_> = programs()
        .flat_map(|compiled| instances(fault, compiled).map(move |index| (compiled, index)))
        .collect();
    let fits = |kind: FaultKind| found.iter().any(|&(compiled, index)| fits(kind, compiled, index));
    if found.is_empty() {
        let keys: Vec<&str> = programs()
            .flat_map(|compiled| &compiled.instances)
            .map(|instance| &*instance.key)
            .take(200)
            .collect();
        Err(FaultError::UnknownNode { node: fault.node.clone(), hint: choose_from(&fault.node, &keys) })
    } else if fits(fault.kind) {
        Ok(())
    } else {
        let fitting = FaultKind::ALL.into_iter().filter(|&kind| fits(kind)).map(FaultKind::name).collect();
        Err(FaultError::DoesNotFit { fault: fault.clone(), fitting })
    }
}

impl FromStr for Fault {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (node, name) =
            text.rsplit_once('=').ok_or("write a fault as NODE=KIND, such as avoid_ghost=throw")?;
        let kind = FaultKind::ALL.into_iter().find(|kind| kind.name() == name);
        let kind = kind.ok_or_else(|| {
            format!("unknown fault `{name}`; use one of: {}", FaultKind::ALL.map(FaultKind::name).join(", "))
        })?;
        Ok(Self { node: node.into(), kind })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.node, self.kind.name())
    }
}

/// The program with those of the faults that fit it.
pub fn inject(compiled: &Arc<Compiled>, faults: &[Fault]) -> Arc<Compiled> {
    let mut broken = compiled.clone();
    for fault in faults {
        for index in instances(fault, compiled)
            .filter(|&index| fits(fault.kind, compiled, index))
            .map(|index| index as usize)
        {
            let broken = Arc::make_mut(&mut broken);
            broken.nodes[index].mode = match fault.kind {
                _ if broken.nodes[index].mode == Mode::Disabled => continue,
                FaultKind::Throw => {
                    broken.leaves[index] = Arc::new(Throwing(broken.leaves[index].clone()));
                    continue;
                }
                FaultKind::Reject => Mode::Rejected,
                FaultKind::Inapplicable => Mode::Inapplicable,
                FaultKind::Success => Mode::Succeeds,
                FaultKind::Failure => Mode::Fails,
            };
        }
    }
    broken
}

/// Throws in the function that its node type requires, and leaves the others alone.
struct Throwing(Arc<dyn Leaf>);

fn thrown<T>() -> LeafResult<T> {
    Err("thrown by an injected fault".into())
}

impl Leaf for Throwing {
    fn applicable(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.0.applicable(ctx)
    }

    fn committed(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.0.committed(ctx)
    }

    fn gain_control(&self, ctx: &mut Context) -> LeafResult<()> {
        self.0.gain_control(ctx)
    }

    fn lose_control(&self, ctx: &mut Context) -> LeafResult<()> {
        self.0.lose_control(ctx)
    }

    fn halt(&self, ctx: &mut Context) -> LeafResult<()> {
        self.0.halt(ctx)
    }

    fn command(&self, _: &mut Context) -> LeafResult<Value> {
        thrown()
    }

    fn verify(&self, _: &mut Context, _: &Value) -> LeafResult<Ruling> {
        thrown()
    }

    fn cost(&self, _: &mut Context, _: &Value, _: bool) -> LeafResult<f64> {
        thrown()
    }

    fn check(&self, _: &mut Context) -> LeafResult<bool> {
        thrown()
    }

    fn tick(&self, _: &mut Context) -> LeafResult<Status> {
        thrown()
    }

    fn next(&self, _: &mut Context, _: Option<(usize, Status)>) -> LeafResult<Next> {
        thrown()
    }
}
