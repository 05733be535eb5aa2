//! The loops of scripts.

use arbitree_agent::syntax::{Expr as Syntax, Kind};

use super::convert::whole;
use super::flow::Use;
use super::values::Val;
use super::{Outcome, Stop, Translator};
use crate::form::{Case, Expr, Helper, Literal, Operator, Stmt, all, assign, either, not, update, when};

const MOST_NESTED_LOOPS: usize = 8;

impl Translator<'_> {
    /// Each round is charged to the budget, and an error ends the loop.
    fn repeat(
        &mut self,
        id: usize,
        most: Option<usize>,
        test: Expr,
        round: impl FnOnce(&mut Self) -> Outcome<Val>,
    ) -> Outcome<Val> {
        if self.frame.loops.len() >= MOST_NESTED_LOOPS {
            return self.refuse(
                format!("loops are nested more than {MOST_NESTED_LOOPS} deep"),
                "move the inner ones into a function",
            );
        }
        self.note_rounds(id, most);
        let body = self.rounds(most, |this| {
            this.push(when(not(Helper::Spend.of([])), this.frame.exit()));
            round(this)
        })?;
        self.push(Stmt::While(test, body.code));
        Ok(Val::unit())
    }

    pub(super) fn while_loop(
        &mut self,
        id: usize,
        condition: Option<&Syntax>,
        body: &Syntax,
    ) -> Outcome<Val> {
        let before = self.frame.cost.operations;
        self.frame.loops.push(None);
        let head =
            self.branch(|this| condition.map_or(Ok(true.into()), |test| this.condition(test)).map(Val::flag));
        self.frame.loops.pop();
        let (head, of_test) = (head?, self.frame.cost.operations - before);
        if condition
            .is_some_and(|test| test.has(&|part| matches!(part.kind, Kind::Break(_) | Kind::Continue)))
        {
            return self.refuse("the test of a loop leaves a loop", "move that into the body");
        }
        match head.value {
            Some(test) if head.code.is_empty() => self.repeat(id, None, test.expr, |this| {
                this.charge(of_test);
                this.translate(body, Use::Dropped)
            }),
            test => self.repeat(id, None, true.into(), |this| {
                this.charge(of_test);
                this.frame.code.extend(head.code);
                this.push(when(not(test.ok_or(Stop::Left)?.expr), Stmt::Break));
                this.translate(body, Use::Dropped)
            }),
        }
    }

    /// In Rhai, `continue` skips the test.
    pub(super) fn do_loop(
        &mut self,
        id: usize,
        body: &Syntax,
        condition: &Syntax,
        is_until: bool,
    ) -> Outcome<Val> {
        if condition.has(&|part| matches!(part.kind, Kind::Break(_) | Kind::Continue)) {
            return self.refuse("the test of a loop leaves a loop", "move that into the body");
        }
        self.repeat(id, None, true.into(), |this| {
            this.translate(body, Use::Dropped)?;
            let test = this.condition(condition)?;
            this.push(when(if is_until { test } else { not(test) }, Stmt::Break));
            Ok(Val::unit())
        })
    }

    /// In Rhai, a range that starts at `()` starts at 0, and one that ends at `()` goes on to the last number.
    pub(super) fn range_ends(&mut self, first: &Syntax, last: &Syntax) -> Outcome<Vec<Val>> {
        let mut ends = Vec::new();
        for end in self.values([first, last])? {
            let (range, copy) = (self.range_of(&end.expr), self.copied("end", end.clone()));
            if copy.expr != end.expr && copy.expr.is_name() {
                self.frame.ranges.insert(copy.expr.clone(), range);
            }
            ends.push(copy);
        }
        if ends.iter().all(|end| end.ty.has(Case::Unit)) {
            self.fail_unless(not(all(ends.iter().map(|end| self.is(end, Case::Unit)))))?;
        }
        let highest = if self.is_32_bit { i32::MAX.into() } else { i64::MAX };
        let close = |(end, open): (Val, i64)| {
            if !end.ty.has(Case::Unit) {
                return Ok(end);
            }
            self.split(end, &mut |_, end| {
                Ok(if end.case() == Case::Unit { Val::new(Case::Int, Literal::Int(open)) } else { end })
            })
        };
        ends.into_iter().zip([0, highest]).map(close).collect()
    }

    /// `round` gets each item with its index.
    pub(super) fn for_loop(
        &mut self,
        id: usize,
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
                    && self.callee(over)?.is_none() =>
            {
                (arguments.iter().collect(), false)
            }
            _ => return self.for_items(id, over, round),
        };
        let (mut numbers, mut ranges) = (Vec::new(), Vec::new());
        let ends = match over.kind {
            Kind::Call { .. } => self.arguments(ends)?,
            _ => self.range_ends(ends[0], ends[1])?,
        };
        for end in ends {
            if (end.ty.has(Case::Float) || end.ty.has(Case::Time)) && matches!(over.kind, Kind::Call { .. }) {
                return self
                    .refuse("the range may be one of floats", "count with whole numbers, and multiply");
            }
            let end = self.expect(end, Case::Int)?;
            ranges.push(self.range_of(&end.expr));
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
        let is_plain = step == 1 && !is_inclusive;
        // Rhai's `range` leaves out a number whose successor would overflow. Narrow numbers never get near that.
        let is_cut = !is_plain && !is_inclusive && !self.is_32_bit;
        let goes_on = if is_plain || is_cut { true.into() } else { self.new_local("goes_on", true.into()) };
        let test = match step {
            _ if is_plain => test,
            ..0 if is_cut => all([test, next.clone().at_least(Literal::Int(i64::MIN - step))]),
            _ if is_cut => all([test, next.clone().at_most(Literal::Int(i64::MAX - step))]),
            _ => all([goes_on.clone(), test]),
        };
        let range = if step < 0 { [ranges[1][0], ranges[0][1]] } else { [ranges[0][0], ranges[1][1]] };
        let most = range[0].zip(range[1]).map(|(low, high)| {
            let span = i128::from(high) - i128::from(low) + i128::from(is_inclusive);
            usize::try_from(span.max(0).unsigned_abs().div_ceil(step.unsigned_abs().into()))
                .unwrap_or(usize::MAX)
        });
        self.repeat(id, most, test, |this| {
            let (number, index) =
                (this.new_local("number", next.clone()), this.new_local("index", count.clone()));
            this.frame.ranges.insert(number.clone(), range);
            this.push(update(count, Operator::Plus, whole(1)));
            if is_plain || is_cut {
                this.push(update(next, Operator::Plus, Literal::Int(step)));
            } else {
                // The last number may have no successor.
                let (lowest, highest) =
                    if this.is_32_bit { (i32::MIN.into(), i32::MAX.into()) } else { (i64::MIN, i64::MAX) };
                let limit = Literal::Int(if step < 0 { lowest } else { highest } - step);
                let is_last = if step < 0 { next.clone().below(limit) } else { next.clone().above(limit) };
                this.push(either(
                    is_last,
                    assign(goes_on, false),
                    update(next, Operator::Plus, Literal::Int(step)),
                ));
            }
            round(this, Val::new(Case::Int, number), index)
        })
    }

    fn for_items(
        &mut self,
        id: usize,
        over: &Syntax,
        round: &mut dyn FnMut(&mut Self, Val, Expr) -> Outcome<Val>,
    ) -> Outcome<Val> {
        let list = self.value(over)?;
        let list = self.split(list, &mut |this, list| match list.case() {
            Case::List => Ok(list),
            Case::Choice | Case::Text | Case::Message => this.refuse(
                "it may loop over the letters of a string",
                "loop over `0..text.len()`, and take each by its index",
            ),
            _ => this.fail(),
        })?;
        let list = self.copied("items", list);
        let list = self.stable(list);
        let (length, next) = (self.length(&list), self.new_local("next", whole(0)));
        let most = self.most_items(&list);
        self.repeat(id, most, next.clone().below(length), |this| {
            let index = this.new_local("index", next.clone());
            this.push(update(next, Operator::Plus, whole(1)));
            let item = this.item(&list, index.clone());
            if item.ty.cases().is_empty() { this.fail() } else { round(this, item, index) }
        })
    }
}
