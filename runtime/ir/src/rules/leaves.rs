//! Calls of the functions that the user writes.

use arbitree_agent::{Call, NodeIndex};

use super::vocabulary::*;
use super::{Job, Subject, Writer};
use crate::form::{
    Block, Expr, Helper, LeafCall, Literal, Op, Operator, Stmt, Type, all, block, define, give, local, not,
    update, when,
};

/// What the function that makes a call takes and returns. That of a question also records its error.
pub(super) fn signature(call: Call) -> (Vec<Expr>, Type) {
    let result = LeafCall::result_of(call);
    match call {
        Call::Verify => (vec![POSITION], result),
        Call::Cost => (vec![POSITION, ACTIVE], result),
        Call::Next => (vec![LAST], result.or_error()),
        _ if call.is_question() => (vec![], result),
        _ => (vec![], result.or_error()),
    }
}

impl Writer<'_> {
    /// Whether a leaf has a function. In the functions that actions share, whether any action has it.
    pub(super) fn has(&self, it: &Subject, call: Call) -> bool {
        let has =
            |&node: &NodeIndex| self.interface.leaf_at(node).is_some_and(|leaf| leaf.calls.contains(&call));
        if self.is_action(it.index) { self.actions.iter().any(has) } else { has(&it.index) }
    }

    /// A call of a node's compiled function, if it has one, with the result that a hand-written one has.
    pub(super) fn compiled_call(&self, node: NodeIndex, call: Call) -> Option<Expr> {
        let function = *self.entries.get(&(node, call))?;
        let result = self.module.functions[function].result.clone();
        Some(Op::Result.of(result.clone().or_error(), [Expr::Call(function, result, signature(call).0)]))
    }

    /// Runs a compiled function without a result. Returns that code, and whether it has succeeded.
    pub(super) fn run_compiled(&self, it: &Subject, call: Call) -> Option<(Block, Expr)> {
        let (called, returned) =
            (self.compiled_call(it.index, call)?, local("returned", Type::Unit.or_error()));
        let code =
            block![Helper::Enter.run([it.name.clone(), call.into()]), define(returned.clone(), called)];
        Some((code, Helper::FinishCall.of([returned])))
    }

    fn leaf_call(&self, node: NodeIndex, call: Call) -> Expr {
        if let Some(compiled) = self.compiled_call(node, call) {
            return compiled;
        }
        let is_required = matches!(call, Call::Tick | Call::Command | Call::Next) || call.is_question();
        let Some(leaf) =
            self.interface.leaf_at(node).filter(|leaf| is_required || leaf.calls.contains(&call))
        else {
            return Literal::Done.into();
        };
        let mut arguments = match call {
            Call::Verify => vec![Helper::CommandAt.of([POSITION])],
            Call::Cost => vec![Helper::CommandAt.of([POSITION]), ACTIVE],
            Call::Next => vec![Helper::ToLast.of([LAST])],
            _ => Vec::new(),
        };
        arguments.extend(self.interface.arguments(leaf, node));
        let members = leaf.parameters.iter().filter(|_| leaf.takes_struct()).map(|it| it.name.clone().into());
        let members = members.collect();
        Expr::Leaf(Box::new(LeafCall { leaf: leaf.name.clone().into(), call, arguments, members }))
    }

    /// What readies a question, and its answer. After an error that is false, or a cost of NaN.
    pub(super) fn question(&self, it: &Subject, call: Call) -> (Block, Expr) {
        let judge = match call {
            Call::Applicable => Helper::ApplicabilityOf,
            Call::Cost => Helper::CostOf,
            _ => Helper::AnswerOf,
        };
        let (mut code, mut called) =
            (block![Helper::Enter.run([it.name.clone(), call.into()])], self.leaf_call(it.index, call));
        // In Rust, a compiled function may borrow the whole graph.
        if self.entries.contains_key(&(it.index, call)) {
            let answer = local("answer", called.holds());
            code.push(define(answer.clone(), std::mem::replace(&mut called, answer)));
        }
        (code, judge.of([called]))
    }

    pub(super) fn write_call(&mut self, it: &Subject, call: Call) -> Block {
        if call.is_question() {
            let (enter, answer) = self.question(it, call);
            return block![enter, give(answer)];
        }
        self.for_each_action(it, |this, node| give(this.leaf_call(node, call)))
    }

    /// Asks a question. The arguments are the variables that [`signature`] names.
    pub(super) fn ask(&mut self, node: NodeIndex, call: Call) -> Expr {
        self.call_with(Job::Call(call as usize), &self.subject(node), signature(call).0)
    }

    /// Calls a function that may act. Returns that code, and the variable with its result.
    pub(super) fn act(&mut self, it: &Subject, call: Call) -> (Block, Expr) {
        let (arguments, holds) = signature(call);
        let result = local(if call == Call::Command { "proposal" } else { "returned" }, holds);
        let value = self.call_with(Job::Call(call as usize), it, arguments);
        (block![Helper::Enter.run([it.name.clone(), call.into()]), define(result.clone(), value)], result)
    }

    /// Blames a leaf that may be hand-written if a command since [`MARK`] does not fit, and goes on with `then`.
    /// Compiled scripts test their own.
    pub(super) fn unless_commands_fit(&mut self, it: &Subject, then: Block) -> Option<Stmt> {
        let is_compiled = !self.is_action(it.index)
            && self.interface.leaf_at(it.index).is_some_and(|leaf| leaf.is_compiled);
        self.command_test.filter(|_| !is_compiled)?;
        let fit = self.call(Job::CommandsFit, &self.subject(0), [MARK]);
        Some(when(not(fit), block![Helper::Blame.run([it.name.clone()]), then]))
    }

    pub(super) fn write_commands_fit(&self) -> Block {
        let fits = self.command_test.map_or(true.into(), |test| Expr::Call(test, Type::Bool, vec![POSITION]));
        Self::all_commands(fits)
    }

    /// Whether `test` holds with each command since [`MARK`] at [`POSITION`].
    pub(super) fn all_commands(test: Expr) -> Block {
        block![
            define(POSITION, MARK),
            Stmt::While(all([POSITION.below(mark()), test]), block![update(POSITION, Operator::Plus, 1)]),
            give(POSITION.equals(mark()))
        ]
    }

    /// Calls a function that acts, within a tree. If it fails, its effects are taken back and the node fails.
    pub(super) fn act_or_fail(&mut self, it: &Subject, call: Call) -> (Block, Expr) {
        let (called, result) = self.act(it, call);
        let take_back = block![Helper::DropSince.run([MARK]), self.layer(Helper::Undo), give(FAILURE)];
        let code = block![
            define(MARK, mark()),
            self.layer(Helper::Begin),
            called,
            when(not(Helper::FinishCall.of([result.clone()])), take_back.clone()),
            self.unless_commands_fit(it, take_back),
            self.layer(Helper::Commit),
        ];
        (code, result)
    }
}
