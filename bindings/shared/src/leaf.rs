//! Leaves in another language. They answer with the values that a script does.

use arbitree_agent::{Call, Context, Leaf, LeafError, LeafResult, Next, Ruling, Status, Value};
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

pub trait ForeignLeaf: Send + Sync {
    /// `arguments` are those that a script's function has after `ctx`. `None` if the leaf gives no answer.
    fn call(&self, call: Call, ctx: &mut Context, arguments: &[Value]) -> LeafResult<Option<Value>>;
}

pub(crate) struct Adapter(pub(crate) Box<dyn ForeignLeaf>);

fn wrong(call: Call, expected: &str, answer: Option<&Value>) -> LeafError {
    let given = answer.filter(|answer| !answer.is_unit()).map_or("nothing".into(), |answer| answer.brief(60));
    LeafError::new(format!("`{}` must return {expected}, and gave {given}", call.name()))
}

fn status_of(answer: &Value) -> Option<Status> {
    Status::from_name(answer.as_str()?)
}

impl Adapter {
    fn ask<T>(
        &self,
        call: Call,
        ctx: &mut Context,
        arguments: &[Value],
        expected: &str,
        read: impl FnOnce(Option<&Value>) -> Option<T>,
    ) -> LeafResult<T> {
        let answer = self.0.call(call, ctx, arguments)?;
        read(answer.as_ref()).ok_or_else(|| wrong(call, expected, answer.as_ref()))
    }

    fn flag(&self, call: Call, ctx: &mut Context, default: Option<bool>) -> LeafResult<bool> {
        self.ask(call, ctx, &[], "true or false", |answer| answer.map_or(default, Value::as_bool))
    }
}

impl Leaf for Adapter {
    fn applicable(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.flag(Call::Applicable, ctx, Some(true))
    }

    fn committed(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.flag(Call::Committed, ctx, Some(false))
    }

    fn check(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.flag(Call::Check, ctx, None)
    }

    fn gain_control(&self, ctx: &mut Context) -> LeafResult<()> {
        self.0.call(Call::GainControl, ctx, &[]).map(drop)
    }

    fn lose_control(&self, ctx: &mut Context) -> LeafResult<()> {
        self.0.call(Call::LoseControl, ctx, &[]).map(drop)
    }

    fn halt(&self, ctx: &mut Context) -> LeafResult<()> {
        self.0.call(Call::Halt, ctx, &[]).map(drop)
    }

    fn command(&self, ctx: &mut Context) -> LeafResult<Value> {
        let before = ctx.emitted();
        let command = self.0.call(Call::Command, ctx, &[])?.unwrap_or_default();
        if command.is_unit() && ctx.emitted() == before {
            return Err(wrong(Call::Command, "a command, unless it emits one", None));
        }
        Ok(command)
    }

    fn verify(&self, ctx: &mut Context, command: &Value) -> LeafResult<Ruling> {
        self.ask(Call::Verify, ctx, std::slice::from_ref(command), "true, false or a reason", |answer| {
            match answer? {
                Value::Text(reason) => Some(Ruling::reject(reason.to_string())),
                answer => answer.as_bool().map(Ruling::from),
            }
        })
    }

    fn cost(&self, ctx: &mut Context, command: &Value, active: bool) -> LeafResult<f64> {
        self.ask(Call::Cost, ctx, &[command.clone(), active.into()], "a number", |answer| answer?.as_float())
    }

    fn tick(&self, ctx: &mut Context) -> LeafResult<Status> {
        self.ask(Call::Tick, ctx, &[], "\"success\", \"failure\" or \"running\"", |answer| status_of(answer?))
    }

    fn next(&self, ctx: &mut Context, last: Option<(usize, Status)>) -> LeafResult<Next> {
        let last = last
            .map(|(index, status)| Value::map([("index", index.into()), ("status", status.name().into())]));
        self.ask(Call::Next, ctx, &[last.into()], "a child's index or a status", |answer| match answer? {
            Value::Int(index) => usize::try_from(*index).ok().map(Next::Child),
            answer => status_of(answer).map(Next::Return),
        })
    }
}
