//! Sorting an array. It compares the same pairs as the interpreter, so any closure gives the same order.

use super::closures::Closure;
use super::convert::whole;
use super::values::Val;
use super::{Outcome, Translator};
use crate::form::{Case, Expr, Helper, Operator, Stmt, all, assign, either, not, update, when};

/// The interpreter halves a longer stretch, and merges the halves.
const LONGEST_INSERTED: usize = 20;

/// A copy of the list that is being sorted, and what to sort it by.
struct Sorting<'s> {
    list: Val,
    closure: Option<&'s Closure<'s>>,
    most: usize,
}

impl Translator<'_> {
    /// After an error, the list stays as it was.
    pub(super) fn sort(&mut self, list: &Val, closure: Option<&Closure<'_>>) -> Outcome<Val> {
        if list.ty.item().cases().is_empty() {
            return Ok(Val::unit());
        }
        let (copy, most) = (self.copied("sorted", list.clone()), list.ty.room(self.pass.layouts.spare));
        let (length, sorting) = (self.length(&copy), Sorting { list: copy.clone(), closure, most });
        let levels = most.div_ceil(LONGEST_INSERTED).next_power_of_two().ilog2() as usize;
        let comparisons = most * (most.min(LONGEST_INSERTED) / 2 + levels + 2);
        closure.into_iter().for_each(|closure| self.note_rounds(closure.id, Some(comparisons)));
        let before = self.frame.cost.operations;
        if closure.is_none() {
            self.require_one_kind(&copy)?;
        }
        // The loops' own bounds would count each comparison many times.
        self.frame.cost.operations = 0;
        let first = self.item(&copy, whole(0));
        self.branch(|this| this.goes_before(&sorting, first.clone(), first).map(Val::flag))?;
        let each = self.frame.cost.operations;
        if levels == 0 {
            self.insert_each(&sorting, whole(0), length)?;
        } else {
            self.merge_sort(&sorting, length, levels)?;
        }
        if levels > 0 && closure.is_some_and(|closure| self.may_act(closure)) {
            return self.refuse(
                "it sorts more than 20 items by a closure that draws numbers or changes something",
                "work that out first",
            );
        }
        self.frame.cost.operations = before;
        self.charge(each.saturating_mul(comparisons));
        self.store(list.expr.clone(), copy.expr);
        Ok(Val::unit())
    }

    /// Without a closure, all items must be of the first one's kind, and none NaN.
    fn require_one_kind(&mut self, list: &Val) -> Outcome<()> {
        let ty = list.ty.item();
        let has_order =
            |case| matches!(case, Case::Unit | Case::Bool | Case::Int | Case::Float | Case::Letter);
        if ty.may_be_whole {
            return self.refuse_whole();
        }
        if !ty.cases().into_iter().all(has_order) && ty.case() != Some(Case::Time) {
            return self.refuse("it sorts what may be no numbers", "give `sort` a closure");
        }
        let (length, most) = (self.length(list), self.most_items(list));
        self.each_index(whole(1), length, most, |this, index| {
            let both = vec![this.item(list, whole(0)), this.item(list, index)];
            this.split_all(both, &mut |this, both| {
                let are_numbers = both
                    .iter()
                    .filter(|it| it.case() == Case::Float)
                    .map(|it| not(Helper::IsNan.of([it.expr.clone()])));
                let is_same_kind = both[0].case() == both[1].case();
                this.fail_unless(if is_same_kind { all(are_numbers) } else { false.into() })
                    .map(|()| Val::unit())
            })
        })
    }

    fn goes_before(&mut self, sorting: &Sorting<'_>, one: Val, other: Val) -> Outcome<Expr> {
        let answer = match sorting.closure {
            None => self.split_all(vec![one, other], &mut |_, both| {
                let (one, other) = (both[0].expr.clone(), both[1].expr.clone());
                Ok(Val::flag(match both[0].case() {
                    case if case != both[1].case() || case == Case::Unit => false.into(),
                    Case::Bool => all([not(one), other]),
                    _ => one.below(other),
                }))
            }),
            Some(closure) => {
                let answer = self.call_closure(closure, &[one, other], &[])?;
                let answer = self.in_seconds(answer)?;
                self.split(answer, &mut |this, answer| match answer.case() {
                    Case::Bool => Ok(answer),
                    Case::Int => Ok(Val::flag(answer.expr.below(whole(0)))),
                    Case::Float => Ok(Val::flag(answer.expr.below(0.0))),
                    Case::Unit => Ok(Val::flag(false)),
                    _ => this.fail(),
                })
            }
        };
        Ok(self.copied("is_before", answer?).expr)
    }

    fn is_before(&mut self, sorting: &Sorting<'_>, one: Expr, other: Expr) -> Outcome<Expr> {
        let (one, other) = (self.item(&sorting.list, one), self.item(&sorting.list, other));
        self.goes_before(sorting, one, other)
    }

    fn insert_each(&mut self, sorting: &Sorting<'_>, start: Expr, end: Expr) -> Outcome<()> {
        let most = Some(sorting.most);
        self.each_index(start.clone().plus(whole(1)), end, most, |this, next| {
            this.each_index(start.clone(), next.clone(), most, |this, step| {
                let position = this.new_local("position", next.plus(start).minus(step));
                let before = position.clone().minus(whole(1));
                let is_before = this.is_before(sorting, position.clone(), before.clone())?;
                this.push(when(not(is_before), Stmt::Break));
                this.swap(&sorting.list, position, before);
                Ok(Val::unit())
            })
            .map(|()| Val::unit())
        })
    }

    /// Goes through the halves level by level, from the shortest, which takes no recursion.
    fn merge_sort(&mut self, sorting: &Sorting<'_>, length: Expr, levels: usize) -> Outcome<()> {
        let (most, longest) = (Some(sorting.most), whole(LONGEST_INSERTED));
        // The halves are numbered as in a heap, so the bits of a number are the way to it.
        self.each_index(whole(1), whole(2 << levels), most, |this, count| {
            let half = this.new_local("half", whole(2 << levels).minus(count));
            let (start, end) = (this.new_local("start", whole(0)), this.new_local("end", length.clone()));
            let is_there = this.new_local("is_there", true.into());
            this.each_index(whole(0), whole(levels), most, |this, level| {
                let way =
                    this.new_local("way", Helper::ShiftRight.of([half, whole(levels - 1).minus(level)]));
                let size = end.clone().minus(start.clone());
                let middle = start.clone().plus(size.clone().over(whole(2)));
                let is_later = Helper::BitsAnd.of([way.clone(), whole(1)]).equals(whole(1));
                let step = [
                    when(size.at_most(longest.clone()), assign(is_there.clone(), false)),
                    either(is_later, assign(start.clone(), middle.clone()), assign(end.clone(), middle)),
                ];
                this.push(when(way.above(whole(1)), step));
                Ok(Val::unit())
            })?;
            this.choose(is_there, &mut |this, is_there| {
                let is_short = if is_there {
                    end.clone().minus(start.clone()).at_most(longest.clone())
                } else {
                    return Ok(Val::unit());
                };
                this.choose(is_short, &mut |this, is_short| {
                    let sort = if is_short { Self::insert_each } else { Self::merge };
                    sort(this, sorting, start.clone(), end.clone()).map(|()| Val::unit())
                })
            })
        })?;
        if sorting.closure.is_none() {
            return Ok(());
        }
        let end =
            crate::form::Op::Select.of(length.holds(), [length.clone().above(longest), length, whole(0)]);
        self.each_index(whole(1), end, most, |this, later| {
            let earlier = later.clone().minus(whole(1));
            let is_wrong = this.is_before(sorting, later.clone(), earlier.clone())?;
            this.choose(is_wrong, &mut |this, is_wrong| {
                if is_wrong {
                    let is_tie = this.is_before(sorting, earlier.clone(), later.clone())?;
                    this.fail_unless(is_tie)?;
                }
                Ok(Val::unit())
            })
        })
    }

    fn merge(&mut self, sorting: &Sorting<'_>, start: Expr, end: Expr) -> Outcome<()> {
        let (list, most) = (&sorting.list, Some(sorting.most));
        let middle =
            self.new_local("middle", start.clone().plus(end.clone().minus(start.clone()).over(whole(2))));
        let overlap = self.is_before(sorting, middle.clone(), middle.clone().minus(whole(1)))?;
        let merge = &mut |this: &mut Self, overlap: bool| {
            if !overlap {
                return Ok(Val::unit());
            }
            let (halves, later) =
                (this.copied("halves", list.clone()), this.new_local("later", middle.clone()));
            this.each_index(start.clone(), middle.clone(), most, |this, earlier| {
                let (item, free) =
                    (this.item(&halves, earlier.clone()), earlier.plus(later.clone()).minus(middle.clone()));
                let target = this.item(list, free).expr;
                this.each_index(later.clone(), end.clone(), most, |this, index| {
                    let other = this.item(&halves, index);
                    let is_before = this.goes_before(sorting, other.clone(), item.clone())?;
                    this.push(when(not(is_before), Stmt::Break));
                    this.store(target.clone(), other.expr);
                    this.push(update(later.clone(), Operator::Plus, whole(1)));
                    Ok(Val::unit())
                })?;
                this.store(target, item.expr);
                Ok(Val::unit())
            })
            .map(|()| Val::unit())
        };
        self.choose(overlap, merge).map(drop)
    }
}
