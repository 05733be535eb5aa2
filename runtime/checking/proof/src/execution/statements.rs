//! Statements: branches, loops and assignments.

use arbitree_core::{Kind, StateVariable};
use arbitree_ir::model::Job;
use arbitree_ir::{self as ir, Arm, Block, Expr, Form, Helper, Stmt};

use super::{Executor, Way};
use crate::limit::Limited;
use crate::logic::{FALSE, TRUE, Term, Value};

/// How often a script's loop is followed while it may or may not go on.
const MOST_OPEN_ROUNDS: usize = 66;
/// How many expressions of one call are followed, as far as loops go.
const MOST_WORK_OF_CALL: usize = 40_000;

impl<'m> Executor<'m> {
    pub(super) fn block(&mut self, block: &'m Block) -> Limited<()> {
        for stmt in block {
            if self.frame.way.condition == FALSE {
                break;
            }
            self.statement(stmt)?;
        }
        Ok(())
    }

    fn statement(&mut self, stmt: &'m Stmt) -> Limited<()> {
        match stmt {
            Stmt::Let(target, value) | Stmt::Assign(target, None, value) => {
                let value = self.value(value)?;
                self.assign(target, value)?;
            }
            Stmt::Assign(target, Some(operator), operand) => {
                let (old, operand) = (self.value(target)?, self.value(operand)?);
                let value = self.binary(*operator, &target.holds(), &old, &operand);
                self.assign(target, value)?;
            }
            Stmt::Do(expr) => drop(self.value(expr)?),
            Stmt::If(test, then, otherwise) => {
                let test = self.value(test)?.flag();
                self.fork(vec![(test, then), (!test, otherwise)], Self::block)?;
            }
            Stmt::Switch(subject, arms) => self.switch(subject, arms)?,
            Stmt::While(test, body) => self.while_loop(test, body)?,
            Stmt::For(counter, count, body) => {
                let counts = (0..*count).map(|count| self.terms.whole(count.into())).collect();
                self.for_each(counter, &counts, body)?;
            }
            Stmt::ForEach(item, table, body) => {
                let items = self.value(table)?;
                self.for_each(item, &items, body)?;
            }
            Stmt::Break => self.leave_loop_unless(FALSE),
            Stmt::Continue => {
                let way = self.take_way();
                self.frame.continues.push(way);
            }
            Stmt::Return(value) => {
                let value = value.as_ref().map(|value| self.value(value)).transpose()?;
                let way = self.take_way();
                self.frame.returns.push((way.condition, value.unwrap_or_default()));
            }
            Stmt::Remark(_) => {}
        }
        Ok(())
    }

    fn take_way(&mut self) -> Way<'m> {
        std::mem::replace(&mut self.frame.way, Way { condition: FALSE, locals: Vec::new() })
    }

    /// Goes on with all of these ways. Each comes with a condition that tells it from the others.
    fn join(&mut self, mut ways: Vec<(Term, Way<'m>)>) {
        ways.retain(|(_, way)| way.condition != FALSE);
        let (condition, mut locals) = (self.terms.any(ways.iter().map(|(_, way)| way.condition)), Vec::new());
        for &(name, _) in ways.iter().flat_map(|(_, way)| &way.locals) {
            if locals.iter().all(|(known, _)| *known != name) {
                let values = ways.iter().filter_map(|(test, way)| {
                    Some((*test, &way.locals.iter().find(|local| local.0 == name)?.1))
                });
                locals.push((name, self.terms.merge(&Vec::from_iter(values))));
            }
        }
        self.frame.way = Way { condition, locals };
    }

    /// Runs each branch on its test. Exactly one of the tests holds.
    fn fork<T>(
        &mut self,
        mut branches: Vec<(Term, T)>,
        mut run: impl FnMut(&mut Self, T) -> Limited<()>,
    ) -> Limited<()> {
        let here = self.here();
        branches.retain(|(test, _)| {
            self.terms.and(here, *test) != FALSE && self.terms.and(self.frame.way.condition, *test) != FALSE
        });
        if branches.len() == 1 {
            return branches.into_iter().try_for_each(|(_, only)| run(self, only));
        }
        let (start, mut ends, mut has_all_ways) = (self.take_way(), Vec::new(), true);
        for (test, branch) in branches {
            let condition = self.terms.and(start.condition, test);
            self.frame.way = Way { condition, locals: start.locals.clone() };
            run(self, branch)?;
            has_all_ways &= self.frame.way.condition == condition;
            ends.push((test, self.take_way()));
        }
        has_all_ways &= !ends.is_empty();
        self.join(ends);
        if has_all_ways {
            self.frame.way.condition = start.condition;
        }
        Ok(())
    }

    fn switch(&mut self, subject: &'m Expr, arms: &'m [Arm]) -> Limited<()> {
        if !self.arms.contains_key(&arms.as_ptr()) {
            let labels = arms
                .iter()
                .enumerate()
                .flat_map(|(index, arm)| arm.labels.iter().map(move |label| (label, index)));
            let indices = labels.map(|(label, index)| (self.number_of(label), index)).collect();
            self.arms.insert(arms.as_ptr(), indices);
        }
        let whole = self.value(subject)?;
        let branches = self.terms.wholes(&whole).into_iter().map(|(label, test)| (test, label)).collect();
        self.fork(branches, |this, label| {
            let (arm, known) = (this.arms[&arms.as_ptr()].get(&label).copied(), this.terms.whole(label));
            this.assign(subject, known)?;
            arm.map_or(Ok(()), |arm| this.block(&arms[arm].body))?;
            this.assign(subject, whole.clone())
        })
    }

    fn leave_loop_unless(&mut self, test: Term) {
        let way = &mut self.frame.way;
        if test != TRUE {
            self.frame
                .breaks
                .push(Way { condition: self.terms.and(way.condition, !test), locals: way.locals.clone() });
        }
        way.condition = self.terms.and(way.condition, test);
    }

    /// Runs `round` with 0, 1 and so on, until it returns false or no way is left in the loop.
    fn repeat(&mut self, mut round: impl FnMut(&mut Self, usize) -> Limited<bool>) -> Limited<()> {
        let frame = &mut self.frame;
        let (condition, returns) = (frame.way.condition, frame.returns.len());
        let outer = (std::mem::take(&mut frame.breaks), std::mem::take(&mut frame.continues));
        let rejoin = |this: &mut Self, mut ways: Vec<Way<'m>>| {
            if !ways.is_empty() {
                ways.push(this.take_way());
                this.join(ways.into_iter().map(|way| (way.condition, way)).collect());
            }
        };
        for count in 0.. {
            if self.frame.way.condition == FALSE || !round(self, count)? {
                break;
            }
            let continues = std::mem::take(&mut self.frame.continues);
            rejoin(self, continues);
        }
        self.frame.continues = outer.1;
        let breaks = std::mem::replace(&mut self.frame.breaks, outer.0);
        rejoin(self, breaks);
        if self.frame.returns.len() == returns {
            self.frame.way.condition = condition;
        }
        Ok(())
    }

    fn for_each(&mut self, variable: &'m Expr, items: &Value, body: &'m Block) -> Limited<()> {
        self.repeat(|this, index| {
            let Some(item) = items.parts().get(index) else { return Ok(false) };
            this.assign(variable, item.clone())?;
            this.block(body).map(|()| true)
        })
    }

    fn round(&mut self, test: &'m Expr, body: &'m Block) -> Limited<()> {
        let goes_on = self.value(test)?.flag();
        self.leave_loop_unless(goes_on);
        self.block(body)
    }

    /// A loop of the rules over commands or children has one round for each, in which its variable is a constant.
    fn while_loop(&mut self, test: &'m Expr, body: &'m Block) -> Limited<()> {
        let Some(&(_, owner)) = self.model.jobs.get(&self.frame.function) else {
            return self.open_loop(test, body, None);
        };
        let (children, mut bounds) = (self.program.children(owner).count(), vec![test]);
        bounds.extend(test.operands().flat_map(|part| [part].into_iter().chain(part.operands())));
        let bound = bounds.into_iter().find_map(|part| {
            if let Expr::Binary(ir::Operator::Less, left, right) = part {
                Some((&**left, &**right))
            } else {
                None
            }
        });
        match bound {
            Some((index, Expr::Helper(Helper::Mark, _))) => {
                let (first, end) = (self.value(index)?, self.commands.end());
                let first = self.known(&first) as usize;
                self.repeat(|this, count| {
                    let is_there = this.commands.is_there(first + count);
                    this.fork(vec![(is_there, true), (!is_there, false)], |this, is_there| {
                        let here = this.position(first + count);
                        this.assign(index, here)?;
                        if is_there { this.round(test, body) } else { Ok(()) }
                    })?;
                    Ok(first + count <= end)
                })
            }
            Some((cursor @ Expr::Field(field), _))
                if self.model.module.fields[&field.name].variable == StateVariable::Cursor =>
            {
                self.repeat(|this, index| {
                    let (before, known) = (this.value(cursor)?, this.terms.whole(index as i64));
                    let is_due = this.terms.is(&before, index as i64);
                    this.fork(vec![(is_due, true), (!is_due, false)], |this, is_due| {
                        if is_due {
                            let here = this.here();
                            this.fields.insert(&field.name, known.clone());
                            this.round(test, body)?;
                            let after = this.terms.select(here, &this.fields[&*field.name], &before);
                            this.fields.insert(&field.name, after);
                        }
                        Ok(())
                    })?;
                    Ok(index < children)
                })
            }
            // A `retry` or a `repeat` only goes round again after a child that was running.
            _ => self.open_loop(
                test,
                body,
                Some((
                    owner,
                    if self.program.node(owner).kind == Kind::Control { 2 * children + 2 } else { 2 },
                )),
            ),
        }
    }

    /// A loop of the rules has its node, and the number of rounds that are followed.
    fn open_loop(&mut self, test: &'m Expr, body: &'m Block, of_rules: Option<(u32, usize)>) -> Limited<()> {
        let mut open_rounds = 0;
        self.repeat(|this, count| {
            let is_long = open_rounds > MOST_OPEN_ROUNDS || this.entered.work > MOST_WORK_OF_CALL;
            if of_rules.map_or(is_long, |(_, rounds)| count == rounds) {
                let goes_on = this.value(test)?.flag();
                this.note(of_rules.map_or(this.entered.node, |(node, _)| node), goes_on, |fate| {
                    &mut fate.is_past_model
                });
                return Ok(false);
            }
            let before = this.frame.way.condition;
            this.round(test, body)?;
            open_rounds += usize::from(this.frame.way.condition != before);
            Ok(true)
        })
    }

    pub(super) fn local(&self, name: &str) -> Value {
        self.frame
            .way
            .locals
            .iter()
            .find(|local| local.0 == name)
            .map(|local| local.1.clone())
            .unwrap_or_default()
    }

    fn assign(&mut self, target: &'m Expr, value: Value) -> Limited<()> {
        if let Expr::Field(field) = target
            && let Some((Job::Decide, _)) = self.model.jobs.get(&self.frame.function)
            && self.model.module.fields[&field.name].variable == StateVariable::Holder
        {
            for (winner, condition) in
                self.terms.wholes(&value).into_iter().filter(|(winner, _)| *winner >= 0)
            {
                self.note(winner as u32, condition, |fate| &mut fate.wins);
            }
        }
        let (is_local, here) = (matches!(target.root(), Expr::Local(_)), self.here());
        self.update(target, &mut |this, old| {
            if is_local { value.clone() } else { this.terms.overwrite(here, &value, &old) }
        })
    }

    fn update(&mut self, target: &'m Expr, change: &mut dyn FnMut(&mut Self, Value) -> Value) -> Limited<()> {
        match target {
            Expr::Local(local) => {
                let (value, locals) = (change(self, self.local(&local.name)), &mut self.frame.way.locals);
                locals.retain(|(name, _)| *name != local.name);
                locals.push((&local.name, value));
            }
            Expr::Field(field) => {
                let value = change(self, self.fields[&*field.name].clone());
                self.fields.insert(&field.name, value);
            }
            Expr::Board(key) => {
                let target = self.board.index_of(&key.name);
                let value = change(self, self.board.value(target));
                self.board.set(target, value);
            }
            Expr::Member(owner, member) => {
                let target = self.index_of_member(owner, &member.name);
                self.update(owner, &mut |this, whole| {
                    whole.with_part(target, change(this, whole.part(target)))
                })?;
            }
            Expr::Item(array, index) => {
                let (index, room) = (self.value(index)?, array.holds().bytes().1);
                let indices = self.indices_in(&index, room);
                self.update(array, &mut |this, whole| {
                    indices.iter().fold(whole, |whole, &(target, condition)| {
                        let (old, new) = (whole.part(target), change(this, whole.part(target)));
                        whole.with_part(target, this.terms.select(condition, &new, &old))
                    })
                })?;
            }
            // The steps of `control` nodes are counted apart from the formulas.
            Expr::Context(_) => {}
            other => unreachable!("{other:?} is no place"),
        }
        Ok(())
    }

    /// The indices in an array that an index may name, with their conditions.
    pub(super) fn indices_in(&mut self, index: &Value, room: usize) -> Vec<(usize, Term)> {
        let mut indices = self.terms.wholes(index);
        if indices.len() < index.alternatives().len() {
            indices = (0..room as i64).map(|position| (position, self.terms.is(index, position))).collect();
        }
        indices
            .into_iter()
            .filter_map(|(position, condition)| {
                Some((usize::try_from(position).ok().filter(|position| *position < room)?, condition))
            })
            .collect()
    }

    pub(super) fn index_of_member(&self, owner: &Expr, name: &str) -> usize {
        let holds = match (owner, &self.definitions.params) {
            (Expr::Op(ir::Op::Params, ..), Some(params)) => params.holds(),
            _ => owner.holds(),
        };
        let index = match holds.form() {
            Some(Form::Record(members)) => members.iter().position(|member| member.name == name),
            Some(_) => ["length", "items"].iter().position(|known| *known == name),
            None => ["has_status", "child", "status"].iter().position(|known| *known == name),
        };
        index.unwrap_or_else(|| unreachable!("{holds:?} has no member `{name}`"))
    }
}
