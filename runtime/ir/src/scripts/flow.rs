//! Expressions and statements, with their control flow.

use arbitree_agent::syntax::{Expr as Syntax, Kind};

use super::values::Val;
use super::{Outcome, Stop, Translator};
use crate::form::{Case, Expr, Stmt, all};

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
        self.count_work()?;
        self.charge(1);
        let value = match &syntax.kind {
            Kind::Block(statements) => self.in_scope(|this| this.block(statements, usage)),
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

    pub(super) fn finish(&mut self, value: Val, usage: Use) -> Outcome<Val> {
        match usage {
            Use::Value => return Ok(value),
            Use::Returned => return self.give(value),
            Use::Dropped => self.discard(value),
        }
        Ok(Val::unit())
    }

    fn block(&mut self, statements: &[Syntax], usage: Use) -> Outcome<Val> {
        let Some((last, others)) = statements.split_last() else { return self.finish(Val::unit(), usage) };
        self.charge(statements.len());
        for statement in others {
            self.quote(statement);
            self.translate(statement, Use::Dropped)?;
        }
        // A comment between `else` and `if` would nest the one in the other.
        if !(others.is_empty() && self.frame.quoted > 0 && matches!(last.kind, Kind::If { .. })) {
            self.quote(last);
        }
        self.translate(last, usage)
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
                let parts = self.values(parts)?;
                if self.is_live() {
                    return Ok(self.message(parts));
                }
                parts.into_iter().for_each(|part| self.print(part));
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
            Kind::Variable { module: None, name } => self.variable(name),
            Kind::Variable { module: Some(module), name } => self.constant_of(module, name),
            Kind::This => self.this(),
            Kind::Field { .. } | Kind::Index { .. } | Kind::Method { .. } => self.chain(syntax),
            Kind::Call { .. } => self.call(syntax),
            Kind::Unary(operator, operand) => {
                let operand = self.value(operand)?;
                let operand = self.in_seconds(operand)?;
                self.split(operand, &mut |this, operand| this.unary(operator, operand))
            }
            Kind::Binary(operator, left, right) if &**operator == "in" => self.is_in(syntax, left, right),
            Kind::Binary(operator, left, right) => {
                // The comparisons are functions of Arbitree's.
                let is_call = ["==", "!=", "<", "<=", ">", ">="].contains(&&**operator);
                let operands =
                    if is_call { self.arguments([&**left, right])? } else { self.values([&**left, right])? };
                self.frame.site = syntax.id;
                self.binary(operator, operands)
            }
            Kind::And(operands) => self.logic(operands, true),
            Kind::Or(operands) => self.logic(operands, false),
            Kind::Coalesce(operands) => self.coalesce(operands),
            Kind::Let { name, value, is_const, .. } => {
                let value = self.value(value)?;
                self.bind(name, (syntax.id, 0), Val { ty: value.ty.constant_if(*is_const), ..value })
            }
            Kind::Assign { target, operator, value } => {
                self.assignment(syntax.id, target, operator.as_deref(), value)
            }
            Kind::While { condition, body } => self.while_loop(syntax.id, condition.as_deref(), body),
            Kind::Do { body, condition, is_until } => self.do_loop(syntax.id, body, condition, *is_until),
            Kind::For { item, counter, over, body } => {
                self.for_loop(syntax.id, over, &mut |this, value, index| {
                    if let Some(counter) = counter {
                        this.declare(counter, (syntax.id, 1), Val::new(Case::Int, index))?;
                    }
                    this.bind(item, (syntax.id, 0), value)?;
                    this.translate(body, Use::Dropped)
                })
            }
            Kind::Break(None) => self.leave(Stmt::Break),
            Kind::Continue => self.leave(Stmt::Continue),
            Kind::Return(Some(value)) => self.translate(value, Use::Returned),
            Kind::Return(None) => self.give(Val::unit()),
            Kind::Throw(value) => {
                value.iter().try_for_each(|value| self.translate(value, Use::Dropped).map(drop))?;
                self.fail()
            }
            Kind::Import { alias, .. } => {
                self.frame.imports.push(alias.clone());
                Ok(Val::unit())
            }
            Kind::Export { .. } => self.refuse("it exports from a function", "move that to the top level"),
            Kind::Block(_) | Kind::If { .. } | Kind::Switch(..) => self.value(syntax),
            Kind::Break(Some(_)) => {
                self.refuse("`break` has a value", "assign it to a variable before `break`")
            }
            Kind::Char(letter) => Ok(Val::letter(*letter)),
            Kind::Closure { .. } => self.refuse_closure(),
            Kind::Try { .. } => self.refuse("it uses `try`", "test for the error before it happens"),
        }
    }

    /// Turns a value into letters that nothing reads. The interpreter does that part by part.
    pub(super) fn print(&mut self, value: Val) {
        self.charge(value.ty.size(self.pass.layouts.spare).saturating_mul(super::cost::CALL));
        self.discard(value);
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
}

pub(super) fn within(number: Expr, first: Expr, last: Expr, is_inclusive: bool) -> Expr {
    all([
        number.clone().at_least(first),
        if is_inclusive { number.at_most(last) } else { number.below(last) },
    ])
}
