//! Expressions and statements, with their control flow.

use arbitree_agent::Value;
use arbitree_agent::syntax::{Arm, Expr as Syntax, Kind, Label};

use super::convert::{to_float, whole};
use super::values::Val;
use super::{Outcome, Stop, Translator};
use crate::form::{Case, Expr, Helper, Literal, Operator, Stmt, all, any, assign, not, update, when};

const MOST_ARMS: usize = 256;
const MOST_NESTED_LOOPS: usize = 8;
/// How many expressions one leaf may have, with its functions written out for each use.
const MOST_WORK: usize = 200_000;

/// What becomes of a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Value,
    Dropped,
    Returned,
}

impl Translator<'_> {
    pub(super) fn value(&mut self, syntax: &Syntax) -> Outcome<Val> {
        self.translate(syntax, Use::Value)
    }

    /// Evaluates several expressions in order.
    pub(super) fn values<'s>(&mut self, all: impl IntoIterator<Item = &'s Syntax>) -> Outcome<Vec<Val>> {
        let mut values: Vec<Val> = Vec::new();
        for syntax in all {
            let next = self.branch(|this| this.value(syntax))?;
            if !next.code.iter().all(Stmt::is_remark) {
                values = values.into_iter().map(|earlier| self.copied("operand", earlier)).collect();
                self.frame.code.extend(next.code);
            }
            values.push(next.value.ok_or(Stop::Left)?);
        }
        Ok(values)
    }

    pub(super) fn condition(&mut self, syntax: &Syntax) -> Outcome<Expr> {
        let value = self.value(syntax)?;
        Ok(self.expect(value, Case::Bool)?.expr)
    }

    pub(super) fn translate(&mut self, syntax: &Syntax, usage: Use) -> Outcome<Val> {
        let outer = std::mem::replace(&mut self.frame.at, syntax.at);
        self.pass.work += 1;
        let value = match &syntax.kind {
            _ if self.pass.work > MOST_WORK => {
                self.refuse("the script is too large to compile", "split it up")
            }
            Kind::Block(statements) => self.block(statements, usage),
            Kind::If { condition, then, otherwise } => self.condition(condition).and_then(|test| {
                self.choose(test, &mut |this, holds| match (holds, otherwise) {
                    (true, _) => this.translate(then, usage),
                    (false, Some(otherwise)) => this.translate(otherwise, usage),
                    (false, None) => this.finish(Val::unit(), usage),
                })
            }),
            Kind::Switch(value, arms) => self.switch(value, arms, usage),
            _ => self.plain(syntax).and_then(|value| self.finish(value, usage)),
        };
        self.frame.at = outer;
        value
    }

    fn finish(&mut self, value: Val, usage: Use) -> Outcome<Val> {
        match usage {
            Use::Value => return Ok(value),
            Use::Returned => return self.give(value),
            Use::Dropped => self.discard(value),
        }
        Ok(Val::unit())
    }

    fn block(&mut self, statements: &[Syntax], usage: Use) -> Outcome<Val> {
        let Some((last, others)) = statements.split_last() else { return self.finish(Val::unit(), usage) };
        let variables = self.frame.variables.len();
        for statement in others {
            self.quote(statement);
            self.translate(statement, Use::Dropped)?;
        }
        // A comment between `else` and `if` would nest the one in the other.
        if !(others.is_empty() && self.frame.quoted > 0 && matches!(last.kind, Kind::If { .. })) {
            self.quote(last);
        }
        let value = self.translate(last, usage);
        self.frame.variables.truncate(variables);
        value
    }

    /// Repeats a statement's line in a comment.
    fn quote(&mut self, statement: &Syntax) {
        let line = statement.at.0;
        if std::mem::replace(&mut self.frame.quoted, line) != line
            && let Some(text) = self.source_line(line)
        {
            self.push(Stmt::Remark(crate::names::remark(&format!("{line}: {text}"))));
        }
    }

    fn plain(&mut self, syntax: &Syntax) -> Outcome<Val> {
        match &syntax.kind {
            Kind::Literal(value) => self.constant(value),
            Kind::Interpolation(parts) => {
                self.values(parts)?.into_iter().for_each(|part| self.discard(part));
                Ok(Val::empty(Case::Message))
            }
            Kind::Array(items) => {
                let items = self.values(items)?;
                self.list(items)
            }
            Kind::Map(entries) => {
                let values = self.values(entries.iter().map(|entry| &entry.1))?;
                self.record(entries.iter().map(|entry| entry.0.text.clone()).zip(values).collect())
            }
            Kind::Variable { module, name } => self.variable(module.as_deref(), name),
            Kind::This => self.this(),
            Kind::Field { .. } | Kind::Index { .. } | Kind::Method { .. } => self.chain(syntax),
            Kind::Call { .. } => self.call(syntax),
            Kind::Unary(operator, operand) => {
                let operand = self.value(operand)?;
                self.split(operand, &mut |this, operand| this.unary(operator, operand))
            }
            Kind::Binary(operator, left, right) if &**operator == "in" => self.is_in(left, right),
            Kind::Binary(operator, left, right) => {
                let operands = self.values([&**left, right])?;
                self.binary(operator, operands)
            }
            Kind::And(operands) => self.logic(operands, true),
            Kind::Or(operands) => self.logic(operands, false),
            Kind::Coalesce(operands) => self.coalesce(operands),
            Kind::Let { name, value, is_const, .. } => {
                let value = self.value(value)?;
                self.declare(name, (syntax.id, 0), value).inspect(|_| self.make_constant(*is_const))
            }
            Kind::Assign { target, operator, value } => self.assignment(target, operator.as_deref(), value),
            Kind::While { condition, body } => self.while_loop(condition.as_deref(), body),
            Kind::Do { body, condition, is_until } => self.do_loop(body, condition, *is_until),
            Kind::For { item, counter, over, body } => self.for_loop(over, &mut |this, value, index| {
                this.declare(item, (syntax.id, 0), value)?;
                this.make_constant(this.may_be_a_constant(over));
                if let Some(counter) = counter {
                    this.declare(counter, (syntax.id, 1), Val::new(Case::Int, index))?;
                }
                this.translate(body, Use::Dropped)
            }),
            Kind::Break(None) => self.leave(Stmt::Break),
            Kind::Continue => self.leave(Stmt::Continue),
            Kind::Return(Some(value)) => self.translate(value, Use::Returned),
            Kind::Return(None) => self.give(Val::unit()),
            Kind::Throw(value) => {
                value.iter().try_for_each(|value| self.translate(value, Use::Dropped).map(drop))?;
                self.fail()
            }
            Kind::Import { .. } | Kind::Export { .. } => Ok(Val::unit()),
            Kind::Block(_) | Kind::If { .. } | Kind::Switch(..) => self.value(syntax),
            Kind::Break(Some(_)) => {
                self.refuse("`break` has a value", "assign it to a variable before `break`")
            }
            Kind::Char(_) => self.refuse("it uses a character", "use a string"),
            Kind::Closure { .. } => {
                self.refuse("it uses a closure", "write a `for` loop, or a named function")
            }
            Kind::Try { .. } => self.refuse("it uses `try`", "test for the error before it happens"),
        }
    }

    fn leave(&mut self, jump: Stmt) -> Outcome<Val> {
        self.push(jump);
        Err(Stop::Left)
    }

    /// `&&` goes on while its operands are true, and `||` while they are false.
    fn logic(&mut self, operands: &[Syntax], goes_on: bool) -> Outcome<Val> {
        let mut so_far = Val::flag(goes_on);
        for operand in operands {
            so_far = self.choose(so_far.expr, &mut |this, holds| {
                Ok(Val::flag(if holds == goes_on { this.condition(operand)? } else { holds.into() }))
            })?;
        }
        Ok(so_far)
    }

    fn coalesce(&mut self, operands: &[Syntax]) -> Outcome<Val> {
        let mut so_far = Val::unit();
        for operand in operands {
            if !so_far.ty.has(Case::Unit) {
                break;
            }
            so_far = self.split(so_far, &mut |this, value| match value.case() {
                Case::Unit => {
                    this.discard(value);
                    this.value(operand)
                }
                _ => Ok(value),
            })?;
        }
        Ok(so_far)
    }

    /// As in Rhai, ranges are tried after all other cases.
    fn switch(&mut self, value: &Syntax, arms: &[Arm], usage: Use) -> Outcome<Val> {
        if arms.len() > MOST_ARMS {
            return self.refuse(
                format!("the `switch` has more than {MOST_ARMS} arms"),
                "look the value up in an array",
            );
        }
        let value = self.value(value)?;
        let has_guards = arms.iter().any(|arm| arm.guard.is_some());
        let value = if has_guards { self.copied("value", value) } else { self.stable(value) };
        let (mut exact, mut ranges) = (Vec::new(), Vec::new());
        for arm in arms {
            for (tests, wants_ranges) in [(&mut exact, false), (&mut ranges, true)] {
                let labels =
                    arm.cases.iter().filter(|label| matches!(label, Label::Range(..)) == wants_ranges);
                let matches = labels.map(|label| self.matches(&value, label)).collect::<Outcome<Vec<_>>>()?;
                let possible = Vec::from_iter(matches.into_iter().filter(|test| *test != false.into()));
                if !possible.is_empty() {
                    tests.push((any(possible), arm));
                }
            }
        }
        let default = arms.iter().find(|arm| arm.cases.is_empty()).map(|arm| (true.into(), arm));
        self.arms(&Vec::from_iter(exact.into_iter().chain(ranges).chain(default)), usage)
    }

    fn arms(&mut self, arms: &[(Expr, &Arm)], usage: Use) -> Outcome<Val> {
        let Some(((test, arm), others)) = arms.split_first() else { return self.finish(Val::unit(), usage) };
        let is_taken =
            self.choose(test.clone(), &mut |this, matches| match arm.guard.as_ref().filter(|_| matches) {
                Some(guard) => this.condition(guard).map(Val::flag),
                None => Ok(Val::flag(matches)),
            })?;
        self.choose(is_taken.expr, &mut |this, is_taken| {
            if is_taken { this.translate(&arm.body, usage) } else { this.arms(others, usage) }
        })
    }

    fn matches(&mut self, value: &Val, label: &Label) -> Outcome<Expr> {
        let test = self.split(value.clone(), &mut |this, value| {
            Ok(Val::flag(match (label, value.case()) {
                (Label::Value(Value::List(_) | Value::Map(_)) | Label::Char(_), _) => {
                    return this
                        .refuse("a `switch` has an array, a map or a character as a case", "use `if`");
                }
                (_, Case::Float) if value.ty.may_be_whole => return this.refuse_whole(),
                (Label::Value(Value::Text(text)), Case::Choice | Case::Text | Case::Message) => {
                    let label = this.constant(&text.clone().into())?;
                    this.binary("==", vec![value, label])?.expr
                }
                (Label::Value(label), case) => match this.constant(label)? {
                    label if label.case() != case => false.into(),
                    _ if case == Case::Unit => true.into(),
                    label => value.expr.equals(label.expr),
                },
                (&Label::Range(first, last, is_inclusive), case @ (Case::Int | Case::Float)) => {
                    let (first, last) =
                        (this.constant(&first.into())?.expr, this.constant(&last.into())?.expr);
                    let [first, last] =
                        [first, last].map(|end| if case == Case::Float { to_float(end) } else { end });
                    within(value.expr, first, last, is_inclusive)
                }
                _ => false.into(),
            }))
        });
        Ok(test?.expr)
    }

    /// Each round is charged to the budget, and an error ends the loop.
    fn repeat(&mut self, test: Expr, round: impl FnOnce(&mut Self) -> Outcome<Val>) -> Outcome<Val> {
        if self.frame.loops == MOST_NESTED_LOOPS {
            return self.refuse(
                format!("loops are nested more than {MOST_NESTED_LOOPS} deep"),
                "move the inner ones into a function",
            );
        }
        self.frame.loops += 1;
        let body = self.branch(|this| {
            this.push(when(not(Helper::Spend.of([])), this.frame.exit()));
            round(this)
        })?;
        self.frame.loops -= 1;
        self.push(Stmt::While(test, body.code));
        Ok(Val::unit())
    }

    fn while_loop(&mut self, condition: Option<&Syntax>, body: &Syntax) -> Outcome<Val> {
        let head = self
            .branch(|this| condition.map_or(Ok(true.into()), |test| this.condition(test)).map(Val::flag))?;
        match head.value {
            Some(test) if head.code.is_empty() => {
                self.repeat(test.expr, |this| this.translate(body, Use::Dropped))
            }
            test => self.repeat(true.into(), |this| {
                this.frame.code.extend(head.code);
                this.push(when(not(test.ok_or(Stop::Left)?.expr), Stmt::Break));
                this.translate(body, Use::Dropped)
            }),
        }
    }

    /// In Rhai, `continue` skips the test.
    fn do_loop(&mut self, body: &Syntax, condition: &Syntax, is_until: bool) -> Outcome<Val> {
        self.repeat(true.into(), |this| {
            this.translate(body, Use::Dropped)?;
            let test = this.condition(condition)?;
            this.push(when(if is_until { test } else { not(test) }, Stmt::Break));
            Ok(Val::unit())
        })
    }

    /// `round` gets each item with its index.
    fn for_loop(
        &mut self,
        over: &Syntax,
        round: &mut dyn FnMut(&mut Self, Val, Expr) -> Outcome<Val>,
    ) -> Outcome<Val> {
        let (ends, is_inclusive) = match &over.kind {
            Kind::Binary(operator, first, last) if operator.starts_with("..") => {
                (vec![&**first, last], &**operator == "..=")
            }
            Kind::Call { module: None, name, arguments, .. }
                if &*name.text == "range"
                    && matches!(arguments.len(), 2 | 3)
                    && self.callee(over).is_none() =>
            {
                (arguments.iter().collect(), false)
            }
            _ => return self.for_items(over, round),
        };
        let mut numbers = Vec::new();
        for end in self.values(ends)? {
            if end.ty.has(Case::Float) && matches!(over.kind, Kind::Call { .. }) {
                return self
                    .refuse("the range may be one of floats", "count with whole numbers, and multiply");
            }
            let end = self.expect(end, Case::Int)?;
            numbers.push(self.copied("end", end).expr);
        }
        let step = match numbers.get(2) {
            None => 1,
            Some(&Expr::Literal(Literal::Int(step))) if step != 0 => step,
            Some(_) => {
                return self.refuse("the range's step is no constant other than 0", "write a `while` loop");
            }
        };
        let (next, count) = (self.new_local("next", numbers[0].clone()), self.new_local("count", whole(0)));
        let test = match numbers[1].clone() {
            end if step < 0 => next.clone().above(end),
            end if is_inclusive => next.clone().at_most(end),
            end => next.clone().below(end),
        };
        self.repeat(test, |this| {
            let (number, index) =
                (this.new_local("number", next.clone()), this.new_local("index", count.clone()));
            this.push(update(count, Operator::Plus, whole(1)));
            this.push(match (step, is_inclusive) {
                (1, false) => update(next, Operator::Plus, whole(1)),
                _ => assign(next.clone(), Helper::Add.of([next, Literal::Int(step).into()])),
            });
            round(this, Val::new(Case::Int, number), index)
        })
    }

    fn for_items(
        &mut self,
        over: &Syntax,
        round: &mut dyn FnMut(&mut Self, Val, Expr) -> Outcome<Val>,
    ) -> Outcome<Val> {
        let list = self.value(over)?;
        if [Case::Choice, Case::Text, Case::Message].into_iter().any(|case| list.ty.has(case))
            && !list.ty.has(Case::List)
        {
            return self.refuse("it loops over the letters of a string", "use an array");
        }
        let list = self.split(list, &mut |this, list| match list.case() {
            Case::List => Ok(list),
            Case::Choice | Case::Text | Case::Message => this
                .refuse("it may loop over the letters of a string", "make the value an array in every case"),
            _ => this.fail(),
        })?;
        let list = self.copied("items", list);
        let list = self.stable(list);
        let (length, next) = (self.length(&list), self.new_local("next", whole(0)));
        self.repeat(next.clone().below(length), |this| {
            let index = this.new_local("index", next.clone());
            this.push(update(next, Operator::Plus, whole(1)));
            let item = this.item(&list, index.clone());
            if item.ty.cases().is_empty() { this.fail() } else { round(this, item, index) }
        })
    }
}

pub(super) fn within(number: Expr, first: Expr, last: Expr, is_inclusive: bool) -> Expr {
    all([
        number.clone().at_least(first),
        if is_inclusive { number.at_most(last) } else { number.below(last) },
    ])
}
