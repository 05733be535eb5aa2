//! Checking each kind of expression, and following branches and loops.

use std::mem;

use arbitree_agent::cases::Case;
use arbitree_agent::{Text, Value};

use super::state::State;
use super::ty::{Facts, MapField, Shape, Ty, Unit, common};
use super::{Checker, LoopExits, quoted};
use crate::syntax::{Arm, Expr, Kind, Label};

/// Variables whose types still change after this many rounds of a loop count as unknown.
const MOST_ROUNDS: usize = 3;

impl<'a> Checker<'a> {
    /// The type of a value that goes where the check cannot follow it.
    pub(super) fn value(&mut self, expr: &'a Expr) -> Ty {
        let value = self.followed(expr);
        self.hand_over(&value);
        value
    }

    /// Any parameter may be read by what gets `ctx` or `ctx.params` as a whole.
    pub(super) fn hand_over(&mut self, value: &Ty) {
        self.checked.params_read.take_if(|_| value.has(Case::Context) || value.has(Case::Params));
    }

    /// The type of a value whose uses are checked too.
    pub(super) fn followed(&mut self, expr: &'a Expr) -> Ty {
        self.steps_left = self.steps_left.saturating_sub(1);
        if self.steps_left == 0 {
            return Ty::unknown();
        }
        let value = self.evaluate(expr);
        self.state.narrowed(value)
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Ty {
        match &expr.kind {
            Kind::Literal(value) => self.literal(value, expr),
            Kind::Char(_) => Case::Text.into(),
            Kind::Interpolation(parts) => {
                parts.iter().for_each(|part| drop(self.value(part)));
                Case::Text.into()
            }
            Kind::Array(items) => {
                let item = items.iter().map(|item| self.value(item)).fold(Ty::default(), Ty::or);
                // Items of different kinds make a tuple, in which each place has a type of its own.
                Ty::list(if item.is_of_one_family() { item } else { Ty::unknown() })
            }
            Kind::Map(entries) => {
                let entries = entries.iter().map(|(name, value)| MapField {
                    name: name.text.clone(),
                    site: self.site(name.at),
                    holds: self.value(value),
                });
                Shape::Map(entries.collect(), self.site(expr.at)).into()
            }
            Kind::Variable { module: None, name } => {
                self.state.variable(name).map_or_else(Ty::unknown, |holds| holds.clone())
            }
            Kind::Variable { module: Some(module), name } => self.constant(module, name, expr),
            Kind::This => Ty::unknown(),
            Kind::Field { of, name, is_optional } => self.field(of, name, *is_optional),
            Kind::Index { of, index, is_optional } => self.index(of, index, *is_optional),
            Kind::Method { of, name, arguments, is_optional } => {
                self.method(expr, of, name, arguments, *is_optional)
            }
            Kind::Call { module, name, arguments, .. } => self.call(expr, module.as_ref(), name, arguments),
            Kind::Unary(operator, operand) => self.unary(operator, operand),
            Kind::Binary(operator, left, right) => self.binary(operator, left, right),
            Kind::And(operands) => self.all_or_any(operands, true),
            Kind::Or(operands) => self.all_or_any(operands, false),
            Kind::Coalesce(operands) => self.first_present(operands),
            Kind::Closure { params, body } => {
                self.closure(params, body, &[]);
                Ty::unknown()
            }
            Kind::Block(statements) => self.block(statements),
            Kind::If { condition, then, otherwise } => {
                let test = self.condition(condition);
                let before = self.fork();
                let (one, after) =
                    (self.branch(&test, true, Some(then)), mem::replace(&mut self.state, before));
                let other = self.branch(&test, false, otherwise.as_deref());
                self.state.merge(after);
                one.or(other)
            }
            Kind::Switch(value, arms) => self.switch(value, arms),
            Kind::While { condition, body } => self.repeat(|checker| {
                let test =
                    condition.as_ref().map_or(Ty::exactly(true), |condition| checker.condition(condition));
                checker.leave_loop_unless(&test, true);
                checker.value(body);
            }),
            Kind::Do { body, condition, is_until } => self.repeat(|checker| {
                checker.value(body);
                let test = checker.condition(condition);
                checker.leave_loop_unless(&test, !is_until);
            }),
            Kind::For { item, counter, over, body } => {
                let all = self.present(over);
                let each = all.item().filter(|_| all.shapes.len() == 1).cloned().unwrap_or_else(Ty::unknown);
                self.repeat(|checker| {
                    checker.leave_loop_unless(&Ty::bool(), true);
                    checker.declare(item, each.clone(), body);
                    checker
                        .state
                        .variables
                        .extend(counter.clone().map(|counter| (counter, Case::Int.into())));
                    checker.value(body);
                })
            }
            Kind::Try { body, error, handler } => self.try_catch(body, error.as_ref(), handler),
            Kind::Let { name, value, .. } => {
                let holds = self.followed(value);
                self.declare(name, holds, expr);
                Ty::unit()
            }
            Kind::Assign { target, operator, value } => {
                let holds = match operator {
                    Some(operator) => self.binary(operator, target, value),
                    None => self.value(value),
                };
                self.assign(target, holds);
                Ty::unit()
            }
            Kind::Break(value) | Kind::Return(value) | Kind::Throw(value) => {
                let value = value.as_ref().map_or_else(Ty::unit, |value| self.value(value));
                match expr.kind {
                    Kind::Return(_) => self.leave_function(value),
                    Kind::Break(_) => self.jump(|exits| &mut exits.breaks),
                    _ => self.state.is_reachable = false,
                }
                Ty::default()
            }
            Kind::Continue => {
                self.jump(|exits| &mut exits.continues);
                Ty::default()
            }
            Kind::Import { .. } | Kind::Export { .. } => Ty::unit(),
        }
    }

    fn literal(&self, value: &Value, expr: &Expr) -> Ty {
        match value {
            Value::Unit => Ty::unit(),
            Value::Bool(value) => Ty::exactly(*value),
            Value::Int(_) => Case::Int.into(),
            Value::Float(_) => Case::Float.into(),
            Value::Text(text) => Shape::Literal(text.clone(), self.site(expr.at)).into(),
            Value::List(_) | Value::Map(_) => Ty::unknown(),
        }
    }

    /// A value without a path gets one from `origin`, so that tests of the variable are remembered.
    pub(super) fn declare(&mut self, name: &Text, holds: Ty, origin: &Expr) {
        let holds = self.with_path(holds, name, origin);
        self.state.variables.push((name.clone(), holds));
    }

    pub(super) fn with_path(&mut self, holds: Ty, name: &str, origin: &Expr) -> Ty {
        if holds.path.is_some() {
            return holds;
        }
        let path = format!("#{}:{name}", origin.id);
        self.state.facts.retain(|fact| !fact.starts_with(&path));
        holds.at(Some(path.into()))
    }

    pub(super) fn fork(&mut self) -> State {
        self.steps_left =
            self.steps_left.saturating_sub((self.state.variables.len() + self.state.facts.len()) / 4);
        self.state.clone()
    }

    fn block(&mut self, statements: &'a [Expr]) -> Ty {
        let (outer, mut last) = (self.state.variables.len(), Ty::unit());
        for statement in statements {
            if self.state.is_reachable {
                last = self.value(statement);
            }
        }
        self.state.variables.truncate(outer);
        self.state.result(last)
    }

    /// A value that must be true or false.
    pub(super) fn condition(&mut self, expr: &'a Expr) -> Ty {
        let test = self.present(expr);
        if !test.may_be_bool() && test.cases().is_some_and(|cases| !cases.is_empty()) {
            let fix = if test.unit == Unit::Never {
                "compare it with something"
            } else {
                "to test whether it is there, write `!= ()` after it"
            };
            self.report(
                self.site(expr.at),
                format!("{} is {}, but a condition must be true or false", quoted(expr), test.described()),
                fix,
            );
        }
        if test.may_be_bool() && test.shapes.is_empty() { test } else { Ty::bool() }
    }

    /// Checks `body` for the case that `test` has come out as `outcome`.
    fn branch(&mut self, test: &Ty, outcome: bool, body: Option<&'a Expr>) -> Ty {
        let facts = &test.truth[usize::from(outcome)];
        self.state.facts.extend(facts.iter().flatten().cloned());
        let may_not_run = self.may_not_run;
        self.may_not_run |= facts.is_none();
        let value = body.map_or_else(Ty::unit, |body| self.value(body));
        self.may_not_run = may_not_run;
        self.state.result(value)
    }

    /// `&&` goes on while its operands are true, and `||` while they are false.
    fn all_or_any(&mut self, operands: &'a [Expr], goes_on: bool) -> Ty {
        let (before, may_not_run) = (self.state.facts.clone(), self.may_not_run);
        let (mut stopped, mut may_finish): (Option<Facts>, _) = (None, true);
        for operand in operands {
            let mut truth = self.condition(operand).truth;
            let stops = truth[usize::from(!goes_on)].take().filter(|_| may_finish);
            stopped = common(stopped, stops.map(|facts| &facts | &self.state.facts));
            may_finish &= truth[usize::from(goes_on)].is_some();
            self.may_not_run |= !may_finish;
            self.state.facts.extend(truth.into_iter().flatten().flatten());
        }
        self.may_not_run = may_not_run;
        let finished = Some(mem::replace(&mut self.state.facts, before)).filter(|_| may_finish);
        Ty { truth: if goes_on { [stopped, finished] } else { [finished, stopped] }, ..Ty::default() }
    }

    fn first_present(&mut self, operands: &'a [Expr]) -> Ty {
        let mut result = Ty::default();
        for (index, operand) in (1..).zip(operands) {
            let mut value = self.value(operand);
            if index < operands.len() {
                self.note_test(&value);
                value.unit = Unit::Never;
            }
            result = result.or(value);
        }
        result.at(None)
    }

    fn switch(&mut self, value: &'a Expr, arms: &'a [Arm]) -> Ty {
        let subject = self.value(value);
        if arms.iter().flat_map(|arm| &arm.cases).any(|case| matches!(case, Label::Value(Value::Unit))) {
            self.note_test(&subject);
            self.state.facts.extend(subject.path.clone());
        }
        let (before, mut after, mut result) = (self.fork(), State::default(), Ty::default());
        for arm in arms {
            self.state = before.clone();
            let mut test = Ty::exactly(arm.cases.is_empty());
            for case in &arm.cases {
                let case =
                    if let Label::Value(case) = case { self.literal(case, &arm.body) } else { Ty::unknown() };
                test = test.or(self.equality(&subject, &case, value));
            }
            if let Some(guard) = &arm.guard {
                let facts = self.condition(guard).truth[1].take();
                self.state.facts.extend(facts.into_iter().flatten());
            }
            result = result.or(self.branch(&test, true, Some(&arm.body)));
            after.merge(self.fork());
        }
        if arms.iter().all(|arm| !arm.cases.is_empty()) {
            result = result.or(Ty::unit());
            after.merge(before);
        }
        self.state = after;
        result
    }

    fn try_catch(&mut self, body: &'a Expr, error: Option<&Text>, handler: &'a Expr) -> Ty {
        let (mut caught, reported) = (self.fork(), self.checked.findings.len());
        self.value(body);
        // The script is ready for what throws in here.
        let within = self.checked.findings.split_off(reported).into_iter();
        self.checked.findings.extend(within.filter(|finding| finding.kind != super::FindingKind::MayBeUnit));
        caught.merge(self.fork());
        let (outer, after) = (caught.variables.len(), mem::replace(&mut self.state, caught));
        self.state.variables.extend(error.map(|error| (error.clone(), Ty::unknown())));
        self.value(handler);
        self.state.variables.truncate(outer);
        self.state.merge(after);
        Ty::unknown()
    }

    pub(super) fn leave_function(&mut self, value: Ty) {
        self.returns.0 = mem::take(&mut self.returns.0).or(self.state.result(value));
        let state = self.fork();
        self.returns.1.merge(state);
        self.state.is_reachable = false;
    }

    fn jump(&mut self, target: fn(&mut LoopExits) -> &mut State) {
        let state = self.fork();
        self.loops.last_mut().into_iter().for_each(|exits| target(exits).merge(state.clone()));
        self.state.is_reachable = false;
    }

    fn leave_loop_unless(&mut self, test: &Ty, outcome: bool) {
        let staying = self.fork();
        if let Some(facts) = &test.truth[usize::from(!outcome)] {
            self.state.facts.extend(facts.iter().cloned());
            self.jump(|exits| &mut exits.breaks);
        }
        self.state = staying;
        self.state.facts.extend(test.truth[usize::from(outcome)].iter().flatten().cloned());
    }

    /// Checks a loop's `round` until the state at its start stays the same. Only the last round's findings count.
    fn repeat(&mut self, mut round: impl FnMut(&mut Self)) -> Ty {
        let (mut start, reported) = (self.fork(), self.checked.findings.len());
        for count in 1.. {
            self.checked.findings.truncate(reported);
            self.state = start.clone();
            self.loops.push(LoopExits::default());
            round(self);
            let (exits, mut next) = (self.loops.pop().unwrap_or_default(), start.clone());
            next.merge(mem::replace(&mut self.state, exits.breaks));
            next.merge(exits.continues);
            if next == start || count > 2 * MOST_ROUNDS || self.steps_left == 0 {
                break;
            }
            let changed = next
                .variables
                .iter_mut()
                .zip(&start.variables)
                .filter(|(new, old)| count >= MOST_ROUNDS && new.1 != old.1);
            changed.for_each(|(new, _)| new.1 = Ty::unknown());
            start = next;
        }
        self.state.variables.truncate(start.variables.len());
        Ty::unknown()
    }
}
