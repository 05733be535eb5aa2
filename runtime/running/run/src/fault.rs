//! Breaking nodes on purpose. A fault changes the program of one run, never the graph.

use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;
use std::sync::Arc;

use arbitree_agent::{Compiled, Context, Leaf, LeafResult, Next, NodeIndex, Ruling, Status, Text, Value};
use arbitree_core::{Kind, Mode};
use arbitree_graph::choose_from;
use serde::{Deserialize, Serialize};

use crate::setup::Setup;

/// A way to break a node on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FaultKind {
    Throw,
    Reject,
    Inapplicable,
    Success,
    Failure,
    /// From `Stale` on, each is a fault of a field of the observation.
    Stale,
    Stuck,
    Noisy,
    Missing,
    Nan,
}

impl FaultKind {
    pub const ALL: [Self; 5] = [Self::Throw, Self::Reject, Self::Inapplicable, Self::Success, Self::Failure];

    pub const OF_OBSERVATIONS: [Self; 5] = [Self::Stale, Self::Stuck, Self::Noisy, Self::Missing, Self::Nan];

    pub fn name(self) -> &'static str {
        match self {
            Self::Throw => "throw",
            Self::Reject => "reject",
            Self::Inapplicable => "inapplicable",
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Stale => "stale",
            Self::Stuck => "stuck",
            Self::Noisy => "noisy",
            Self::Missing => "missing",
            Self::Nan => "nan",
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
                | Kind::TimedCondition { .. }
                | Kind::Verifier
                | Kind::Estimator
                | Kind::Control
        ),
        FaultKind::Reject => {
            arbitrates || node.option.is_some() || matches!(node.kind, Kind::Verifier | Kind::Action)
        }
        FaultKind::Stale | FaultKind::Stuck | FaultKind::Noisy | FaultKind::Missing | FaultKind::Nan => false,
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

/// A node that is broken on purpose. It parses from `NODE=KIND`, or `world.FIELD=KIND` for an observation, each
/// perhaps with `@FROM..TO/EVERY` for the ticks in which it holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fault {
    /// An id, for all instances of that node, or the key `use/inner` of one.
    pub node: Text,
    pub kind: FaultKind,
    /// A number as it was written: the ticks of a stale field, or the deviation of a noisy one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amount: Option<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub during: Option<Period>,
}

/// What the name of a field's fault starts with.
pub const WORLD: &str = "world.";
const MOST_STALE_TICKS: f64 = 10_000.0;

/// Ticks: `10..20`, `10..` or `10`, and with `/50`, again every 50 ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Period {
    pub from: u64,
    pub to: Option<u64>,
    pub every: Option<NonZeroU64>,
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let (ticks, every) =
                text.split_once('/').map_or((text, None), |(ticks, every)| (ticks, Some(every)));
            let (from, to) = match ticks.split_once("..") {
                Some((from, to)) => {
                    (from.parse().ok()?, (!to.is_empty()).then(|| to.parse()).transpose().ok()?)
                }
                None => ticks.parse().ok().map(|tick: u64| (tick, Some(tick.saturating_add(1))))?,
            };
            let every: Option<NonZeroU64> = every.map(str::parse).transpose().ok()?;
            let length = to.map_or(u64::MAX, |to| to.saturating_sub(from));
            (length > 0 && every.is_none_or(|every| length < every.get())).then_some(Self { from, to, every })
        };
        read().ok_or_else(|| {
            format!("`{text}` names no ticks; write 10..20, 10.., or 10..20/50 for again every 50 ticks")
        })
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..", self.from)?;
        self.to.iter().try_for_each(|to| write!(f, "{to}"))?;
        self.every.iter().try_for_each(|every| write!(f, "/{every}"))
    }
}

impl Fault {
    pub fn new(node: impl Into<Text>, kind: FaultKind) -> Self {
        Self { node: node.into(), kind, amount: None, during: None }
    }

    /// A fault that has ticks of its own keeps those.
    pub fn during(self, period: Option<Period>) -> Self {
        Self { during: self.during.or(period), ..self }
    }

    pub fn has_period(&self) -> bool {
        self.during.is_some()
    }

    pub fn is_active(&self, tick: u64) -> bool {
        self.during.is_none_or(|Period { from, to, every }| {
            let since = tick.checked_sub(from).map(|since| every.map_or(since, |every| since % every));
            since.is_some_and(|since| to.is_none_or(|to| from + since < to))
        })
    }

    /// The path of the observation's field, if it is the fault of one.
    pub fn field(&self) -> Option<&str> {
        self.node.strip_prefix(WORLD).filter(|_| FaultKind::OF_OBSERVATIONS.contains(&self.kind))
    }

    pub(crate) fn amount(&self) -> Option<f64> {
        self.amount.as_ref()?.parse().ok().filter(|amount: &f64| *amount >= 0.0 && amount.is_finite())
    }
}

pub fn active_at(faults: &[Fault], tick: u64) -> Vec<Fault> {
    faults.iter().filter(|fault| fault.is_active(tick)).cloned().collect()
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
    #[error("the observation has no field `{field}`; {hint}")]
    UnknownField { field: String, hint: String },
}

pub fn check(fault: &Fault, setup: &Setup) -> Result<(), FaultError> {
    if let Some(field) = fault.field() {
        let fields = setup.observed_fields();
        let names = Vec::from_iter(fields.iter().map(|name| &**name));
        return if names.is_empty() || field.split('.').next().is_some_and(|first| names.contains(&first)) {
            Ok(())
        } else {
            Err(FaultError::UnknownField { field: field.into(), hint: choose_from(field, &names) })
        };
    }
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
        let (name, during) =
            name.split_once('@').map_or((name, None), |(name, ticks)| (name, Some(ticks.parse())));
        let (name, amount) =
            name.split_once(':').map_or((name, None), |(name, amount)| (name, Some(amount.into())));
        let of_world = FaultKind::OF_OBSERVATIONS.into_iter().filter(|_| node.starts_with(WORLD));
        let kind =
            FaultKind::ALL.into_iter().chain(of_world).find(|kind| kind.name() == name).ok_or_else(|| {
                let [of_nodes, of_fields] = [FaultKind::ALL, FaultKind::OF_OBSERVATIONS]
                    .map(|kinds| kinds.map(FaultKind::name).join(", "));
                if FaultKind::OF_OBSERVATIONS.iter().any(|kind| kind.name() == name) {
                    return format!("`{name}` is a fault of the observation; write {WORLD}{node}={name}");
                }
                format!("unknown fault `{name}`; use one of: {of_nodes}; or for {WORLD}FIELD: {of_fields}")
            })?;
        let fault = Self { node: node.into(), kind, amount, during: during.transpose()? };
        match (kind, fault.amount()) {
            _ if fault.amount.is_none() => Ok(fault),
            (FaultKind::Noisy, Some(_)) | (FaultKind::Stale, Some(..=MOST_STALE_TICKS)) => Ok(fault),
            _ => Err("only these take a number: noisy:DEVIATION, and stale:TICKS up to 10,000".into()),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.node, self.kind.name())?;
        self.amount.iter().try_for_each(|amount| write!(f, ":{amount}"))?;
        self.during.iter().try_for_each(|period| write!(f, "@{period}"))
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
                _ => continue,
            };
        }
    }
    // It is shared only if it is unchanged.
    Arc::get_mut(&mut broken).into_iter().for_each(Compiled::index_nodes);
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
