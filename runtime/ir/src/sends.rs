//! How many commands a leaf's script can send in one call.

use std::collections::HashMap;

use arbitree_agent::builtins::ContextMethod;
use arbitree_agent::syntax::{Expr, Function, Kind, Program};
use arbitree_agent::{Call, NodeIndex, Value};

use crate::scripts::Rounds;

/// A count that nothing limits.
pub const NO_BOUND: usize = usize::MAX;

#[derive(Clone, Copy, Default)]
pub struct Sends {
    /// In `command`, `tick` or `next`.
    pub acting: usize,
    /// In `gain_control`, `lose_control` and `halt` together.
    pub handing_over: usize,
}

impl Sends {
    /// `rounds` is that of a compiled leaf. Of another, only ranges of literals are known to end.
    pub(crate) fn of(
        program: &Program,
        calls: &[Call],
        nodes: &[NodeIndex],
        rounds: Option<&Rounds>,
    ) -> Self {
        let (mut counter, mut sends) =
            (Counter { program, nodes, rounds, known: HashMap::new(), returning: 0 }, Self::default());
        for &call in calls.iter().filter(|call| !call.is_question()) {
            let (main, count) = (program.main(), arbitree_agent::script::arguments(call).len());
            let emitted =
                program.files[main].function(call.name(), count).map_or(0, |it| counter.function(main, it));
            match call {
                Call::Command => sends.acting = emitted.saturating_add(1),
                Call::Tick | Call::Next => sends.acting = emitted,
                _ => sends.handing_over = sends.handing_over.saturating_add(emitted),
            }
        }
        sends
    }
}

pub(crate) fn sum(counts: impl IntoIterator<Item = usize>) -> usize {
    counts.into_iter().fold(0, usize::saturating_add)
}

struct Counter<'a> {
    program: &'a Program,
    nodes: &'a [NodeIndex],
    rounds: Option<&'a Rounds>,
    /// By the id of a function's body: its count, and while that is open, whether it has called itself.
    known: HashMap<usize, Result<usize, bool>>,
    /// What the blocks send that end the present function, and so run once however many rounds a loop has.
    returning: usize,
}

impl Counter<'_> {
    fn function(&mut self, file: usize, function: &Function) -> usize {
        let id = function.body.id;
        match self.known.get_mut(&id) {
            Some(Ok(count)) => return *count,
            Some(Err(calls_itself)) => {
                *calls_itself = true;
                return 0;
            }
            None => self.known.insert(id, Err(false)),
        };
        let once = self.whole(file, &function.body);
        let count = if self.known[&id] == Err(true) { once.saturating_mul(NO_BOUND) } else { once };
        self.known.insert(id, Ok(count));
        count
    }

    /// Of the body of a function or a closure.
    fn whole(&mut self, file: usize, body: &Expr) -> usize {
        let outer = std::mem::take(&mut self.returning);
        sum([self.count(file, body), std::mem::replace(&mut self.returning, outer)])
    }

    fn count(&mut self, file: usize, code: &Expr) -> usize {
        let jumps = |part: &Expr| matches!(part.kind, Kind::Break(_) | Kind::Continue | Kind::Try { .. });
        if let Kind::Closure { body, .. } = &code.kind {
            return self.whole(file, body).saturating_mul(self.most_rounds(code));
        }
        if let Kind::Block(statements) = &code.kind
            && statements.last().is_some_and(|last| matches!(last.kind, Kind::Return(_)))
            && !code.has(&jumps)
        {
            let sent = sum(statements.iter().map(|statement| self.count(file, statement)));
            self.returning = sum([self.returning, sent]);
            return 0;
        }
        let mut count = |part: &Expr| self.count(file, part);
        let (once, repeated) = match &code.kind {
            Kind::If { condition, then, otherwise } => {
                (sum([count(condition), count(then).max(otherwise.as_deref().map_or(0, &mut count))]), 0)
            }
            Kind::Switch(value, arms) => {
                let longest = arms.iter().map(|arm| count(&arm.body)).max().unwrap_or(0);
                let tests = arms.iter().flat_map(|arm| &arm.guard).chain([&**value]);
                (sum(tests.map(count).chain([longest])), 0)
            }
            Kind::For { over, body, .. } => (count(over), count(body)),
            Kind::While { .. } | Kind::Do { .. } => (0, sum(code.parts().into_iter().map(count))),
            _ => (sum(code.parts().into_iter().map(count)), 0),
        };
        let called = match (self.program.callee(file, code), code.as_call()) {
            (Some((file, function)), _) => self.function(file, function),
            (None, call) => {
                usize::from(call.and_then(|it| ContextMethod::named(it.1)) == Some(ContextMethod::Emit))
            }
        };
        sum([once, called, if repeated == 0 { 0 } else { repeated.saturating_mul(self.most_rounds(code)) }])
    }

    fn most_rounds(&self, code: &Expr) -> usize {
        match (self.rounds, &code.kind) {
            // The compiler has no entry for a loop that is never reached.
            (Some(rounds), _) => self
                .nodes
                .iter()
                .filter_map(|&node| rounds.get(&(node, code.id)))
                .max()
                .map_or(0, |most| *most),
            (None, Kind::For { over, .. }) => match &over.kind {
                Kind::Array(items) => items.len(),
                Kind::Binary(operator, first, last)
                    if operator.starts_with("..")
                        && let (Kind::Literal(Value::Int(first)), Kind::Literal(Value::Int(last))) =
                            (&first.kind, &last.kind) =>
                {
                    (last.abs_diff(*first) as usize).saturating_add(usize::from(&**operator == "..="))
                }
                _ => NO_BOUND,
            },
            _ => NO_BOUND,
        }
    }
}
