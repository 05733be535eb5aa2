//! A leaf without logic, which gives set results in any role.

use alloc::vec::Vec;

use arbitree_core::{Next, Status};

use crate::context::Context;
use crate::leaf::{Leaf, LeafResult, Ruling};
use crate::value::{Text, Value};

/// Times that differ by less than this many seconds are the same, as sums of ticks are not exact.
pub const SLACK: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duration {
    Seconds(f64),
    Ticks(u32),
}

/// An action gives its next result each time that it has run. Other leaves are only asked, and cannot count,
/// so each of their results holds for a stretch of the run.
#[derive(Clone, Debug, PartialEq)]
pub struct Stub {
    /// The last one repeats.
    pub results: Vec<Status>,
    pub duration: Option<Duration>,
    /// The keys that an action writes when it succeeds.
    pub outputs: Vec<(Text, Value)>,
}

impl From<Status> for Stub {
    fn from(result: Status) -> Self {
        Self { results: [result].into(), duration: None, outputs: Vec::new() }
    }
}

impl Stub {
    pub fn result(&self, index: usize) -> Status {
        self.results.get(index).or(self.results.last()).copied().unwrap_or(Status::Success)
    }

    /// Whether it gives one result at once, and does no more.
    pub fn is_plain(&self) -> bool {
        *self == self.result(0).into()
    }

    /// The present time and the length of one result, in the same unit.
    fn clock(&self, ctx: &Context) -> (f64, f64) {
        match self.duration {
            Some(Duration::Seconds(seconds)) => (ctx.time(), seconds),
            Some(Duration::Ticks(ticks)) => (ctx.tick() as f64, ticks.into()),
            None => (ctx.tick() as f64, 1.0),
        }
    }

    fn answer(&self, ctx: &Context) -> Status {
        if let [only] = self.results[..] {
            return only;
        }
        let (now, length) = self.clock(ctx);
        self.result((1..self.results.len()).take_while(|&index| now >= index as f64 * length - SLACK).count())
    }

    fn run(&self, ctx: &mut Context) -> LeafResult<Status> {
        let runs = ctx.memory().get("runs").and_then(Value::as_int).unwrap_or(0);
        let (now, length) = self.clock(ctx);
        let start = ctx.memory().get("start").and_then(Value::as_float).unwrap_or(now);
        if self.duration.is_some() && now - start < length - SLACK {
            ctx.remember(Value::map([("runs", runs.into()), ("start", start.into())]))?;
            return Ok(Status::Running);
        }
        let next = runs.saturating_add(1).min(self.results.len() as i64 - 1);
        ctx.remember(Value::map([("runs", Value::from(next))]))?;
        Ok(self.result(runs as usize))
    }
}

impl Leaf for Stub {
    fn applicable(&self, ctx: &mut Context) -> LeafResult<bool> {
        Ok(self.answer(ctx) != Status::Failure)
    }

    fn committed(&self, ctx: &mut Context) -> LeafResult<bool> {
        Ok(self.answer(ctx) == Status::Running)
    }

    fn command(&self, ctx: &mut Context) -> LeafResult<Value> {
        match ctx.param("command") {
            Some(Value::Unit) => Err("the parameter `command` has no value".into()),
            command => Ok(command.unwrap_or_else(|| ctx.node().clone().into())),
        }
    }

    fn verify(&self, ctx: &mut Context, _: &Value) -> LeafResult<Ruling> {
        Ok(if self.check(ctx)? { Ruling::Pass } else { Ruling::reject("the stub is set to reject") })
    }

    fn cost(&self, ctx: &mut Context, _: &Value, _: bool) -> LeafResult<f64> {
        Ok(ctx.param("cost").and_then(|cost| cost.as_float()).unwrap_or(0.0))
    }

    fn check(&self, ctx: &mut Context) -> LeafResult<bool> {
        Ok(self.answer(ctx) != Status::Failure)
    }

    fn tick(&self, ctx: &mut Context) -> LeafResult<Status> {
        let result = match (&self.results[..], self.duration) {
            (&[only], None) => only,
            _ => self.run(ctx)?,
        };
        for (key, value) in self.outputs.iter().filter(|_| result == Status::Success) {
            ctx.set(key, value.clone())?;
        }
        Ok(result)
    }

    fn halt(&self, ctx: &mut Context) -> LeafResult<()> {
        match ctx.memory().get("runs").cloned() {
            Some(runs) => ctx.remember(Value::map([("runs", runs)])),
            None => Ok(()),
        }
    }

    /// Ticks the children as a `reactive_sequence` would.
    fn next(&self, ctx: &mut Context, last: Option<(usize, Status)>) -> LeafResult<Next> {
        let next = match last {
            Some((_, status @ (Status::Failure | Status::Running))) => return Ok(Next::Return(status)),
            Some((position, _)) => position + 1,
            None => 0,
        };
        Ok(if next < ctx.children() { Next::Child(next) } else { Next::Return(self.answer(ctx)) })
    }
}
