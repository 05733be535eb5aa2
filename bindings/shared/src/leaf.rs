//! Leaves in another language. They answer with the values that a script does.

use std::sync::Arc;

use arbitree_agent::plain_leaf::{Adapter, PlainLeaf};
use arbitree_agent::{Call, Context, Job, Leaf, LeafResult, Status, Value, leaf};
use arbitree_graph::Kind;

/// The node types that can be native, each with the function that it requires.
pub const TYPES: [(Kind, Call); 6] = [
    (Kind::Behavior, Call::Command),
    (Kind::Verifier, Call::Verify),
    (Kind::Estimator, Call::Cost),
    (Kind::Condition, Call::Check),
    (Kind::Action, Call::Tick),
    (Kind::Control, Call::Next),
];

/// One of a script's functions, or of a [`Job`]'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    OfScript(Call),
    Start,
    Poll,
    Cancel,
}

impl Function {
    pub fn all() -> impl Iterator<Item = Self> {
        Call::ALL.into_iter().map(Self::OfScript).chain([Self::Start, Self::Poll, Self::Cancel])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::OfScript(call) => call.name(),
            Self::Start => "start",
            Self::Poll => "poll",
            Self::Cancel => "cancel",
        }
    }
}

pub trait ForeignLeaf: Send + Sync {
    /// `arguments` are those that the function has after `ctx`. `None` if the leaf gives no answer.
    fn call(&self, function: Function, ctx: &mut Context, arguments: &[Value]) -> LeafResult<Option<Value>>;
}

pub struct Native {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) leaf: Arc<dyn Leaf>,
}

impl Native {
    pub fn of_kind(name: &str, kind: Kind, leaf: impl ForeignLeaf + 'static) -> Self {
        Self { name: name.into(), kind, leaf: Arc::new(Adapter(Foreign(leaf))) }
    }

    /// The functions that a leaf has say which type of node it is for.
    pub fn with_functions(
        name: &str,
        functions: &[Function],
        leaf: impl ForeignLeaf + 'static,
    ) -> Result<Self, String> {
        let has = |function| functions.contains(&function);
        let kinds = Vec::from_iter(
            TYPES.into_iter().filter(|(_, call)| has(Function::OfScript(*call))).map(|(kind, _)| kind),
        );
        match kinds[..] {
            [] | [Kind::Behavior] if has(Function::Start) && has(Function::Poll) => {
                Ok(Self { name: name.into(), kind: Kind::Action, leaf: leaf::job(Foreign(leaf)) })
            }
            [kind] => Ok(Self::of_kind(name, kind, leaf)),
            _ => {
                let names = TYPES.map(|(_, call)| format!("`{}`", call.name())).join(", ");
                Err(format!(
                    "the native `{name}` needs exactly one of the functions {names}, and has {}; or else `start` and `poll`",
                    kinds.len()
                ))
            }
        }
    }
}

struct Foreign<L>(L);

impl<L: ForeignLeaf> PlainLeaf for Foreign<L> {
    #[inline(always)]
    fn call(&self, call: Call, ctx: &mut Context, arguments: &[Value]) -> LeafResult<Option<Value>> {
        self.0.call(Function::OfScript(call), ctx, arguments)
    }
}

impl<L: ForeignLeaf> Job for Foreign<L> {
    fn command(&self, ctx: &mut Context) -> LeafResult<Value> {
        match self.0.call(Function::OfScript(Call::Command), ctx, &[])? {
            Some(Value::Unit) => Err("`command` must return a command, and gave nothing".into()),
            command => Ok(command.unwrap_or_default()),
        }
    }

    fn start(&self, ctx: &mut Context, command: &Value) -> LeafResult<Value> {
        self.0.call(Function::Start, ctx, std::slice::from_ref(command)).map(Option::unwrap_or_default)
    }

    fn poll(&self, ctx: &mut Context, ticket: &Value) -> LeafResult<Status> {
        let answer = self.0.call(Function::Poll, ctx, std::slice::from_ref(ticket))?.unwrap_or_default();
        answer.as_str().and_then(Status::from_name).ok_or_else(|| {
            format!(
                "`poll` must return \"success\", \"failure\" or \"running\", and gave {}",
                answer.brief(60)
            )
            .into()
        })
    }

    fn cancel(&self, ctx: &mut Context, ticket: &Value) -> LeafResult<()> {
        self.0.call(Function::Cancel, ctx, std::slice::from_ref(ticket)).map(drop)
    }
}
