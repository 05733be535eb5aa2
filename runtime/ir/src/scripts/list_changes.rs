//! The functions that change arrays, and the room that this takes.
//!
//! Each expression that adds items has a bound, from the loops around it. Where there is none, or where its result
//! comes back to it, the list only gets spare room.

use std::collections::BTreeMap;

use arbitree_agent::builtins::{Builtin, Function};

use super::changes::Place;
use super::closures::Closure;
use super::convert::whole;
use super::operators::is_text;
use super::ty::Ty;
use super::values::Val;
use super::{Holder, Outcome, Translator};
use crate::form::{Case, Expr, Helper, Literal, Op, Stmt, Type, all, not, when};

/// A bound that has risen so often depends on itself.
const MOST_RISES: usize = 6;

impl Translator<'_> {
    /// To be called for each value that a variable or `this` is given.
    pub(super) fn note_carried(&mut self, holder: Holder, given: &Ty) {
        for site in given.sites() {
            self.has_grown |= self.carried.insert((holder, site));
        }
    }

    /// A list to which the expression `site` adds so many items, if that is known.
    fn with_addition(&mut self, holder: Holder, site: usize, item: Ty, count: Option<usize>) -> Ty {
        let (known, rises) = self.additions.entry((holder, site)).or_default();
        if let Some(count) = count.filter(|count| count > known && *rises <= MOST_RISES) {
            (*known, *rises) = (count, *rises + 1);
        }
        let grows = count.is_none_or(|count| count > *known);
        let added = BTreeMap::from_iter((*known > 0).then_some((site, *known))).into();
        let mut list = Ty::list(item, 0, grows || self.carried.contains(&(holder, site)));
        list.added = added;
        list
    }

    /// How often the present expression can run while the place keeps its value.
    fn times_for(&self, place: &Place<'_>) -> Option<usize> {
        let loops = self.frame.loops.get(place.variable.as_ref()?.loops..)?;
        loops.iter().try_fold(1, |times: usize, most| Some(times.saturating_mul((*most)?)))
    }

    /// `left + right`
    pub(super) fn joined_lists(&mut self, left: &Val, right: &Val) -> Outcome<Val> {
        let (left, right) = (self.stable(left.clone()), self.stable(right.clone()));
        let (both, site, spare) = (left.ty.join(&right.ty), self.frame.site, self.pass.layouts.spare);
        let shorter = left.ty.room(spare).min(right.ty.room(spare));
        let count = Some(shorter).filter(|_| !both.added.contains_key(&site));
        let added = self.with_addition(Holder::Result(self.frame.instance), site, Ty::default(), count);
        let joined = self.new_list("joined", both.join(&added))?;
        let length = self.length(&left).plus(self.length(&right));
        self.require_room(&joined, length)?;
        for part in [left, right] {
            self.each_item(&part, |this, item, _| this.add_last(&joined, item))?;
        }
        Ok(joined)
    }

    fn require_room(&mut self, list: &Val, length: Expr) -> Outcome<()> {
        let room = list.ty.room(self.pass.layouts.spare);
        if self.is_for_proof || self.is_live() {
            self.push(when(length.clone().above(whole(room)), Stmt::Do(Op::OutOfRoom.of(Type::Unit, []))));
        } else if list.ty.grows {
            let message = format!(
                "this array has room for {room} items on the device, and one more is the leaf's error"
            );
            self.note(message, "if it can get longer, export with a larger `--items`");
        }
        self.fail_unless(length.at_most(whole(room)))
    }

    /// Calls one of Rhai's functions that change their first argument. The others are copies.
    pub(super) fn change_by_builtin(
        &mut self,
        place: &Place<'_>,
        site: usize,
        name: &str,
        arguments: &[Val],
        closure: Option<&Closure<'_>>,
    ) -> Outcome<Val> {
        let count = 1 + arguments.len() + usize::from(closure.is_some());
        let Some(function) = Builtin::called(name, count).and_then(|builtin| builtin.function) else {
            return self.refuse_function(name);
        };
        self.for_each_place(place, &mut |this, place| {
            let owner = this.read(place)?;
            let owner = this.stable(owner);
            let is_odd = |case| is_text(case) || matches!(case, Case::Context | Case::World | Case::Params);
            if owner.ty.cases().into_iter().any(is_odd) || (closure.is_some() && owner.ty.has(Case::Record)) {
                return this.refuse_function(name);
            }
            this.choose(
                this.is(&owner, Case::Record),
                &mut |this, is_map| match (is_map, function, closure) {
                    (true, ..) => this.change_map(place, name, function, arguments),
                    (_, Function::Sort | Function::Retain | Function::Drain, _) if !arguments.is_empty() => {
                        this.refuse_function(name)
                    }
                    (_, Function::Sort, _) => {
                        this.change_list(place, &Ty::default(), &mut |this, list| this.sort(&list, closure))
                    }
                    (_, Function::Retain | Function::Drain, Some(closure)) => {
                        this.change_list(place, &Ty::default(), &mut |this, list| {
                            this.retain(&list, closure, function == Function::Retain)
                        })
                    }
                    (.., Some(_)) => this.refuse_closure(),
                    _ => this.split_all(arguments.to_vec(), &mut |this, arguments| {
                        this.edit_list(place, site, function, arguments)
                    }),
                },
            )
        })
    }

    fn change_list(
        &mut self,
        place: &Place<'_>,
        adds: &Ty,
        edit: &mut dyn FnMut(&mut Self, Val) -> Outcome<Val>,
    ) -> Outcome<Val> {
        let adds = |own: &Ty| if own.has(Case::List) { adds.clone() } else { Ty::default() };
        self.change(place, &adds, &mut |this, target| this.change_case(target, Case::List, edit))
    }

    fn edit_list(
        &mut self,
        place: &Place<'_>,
        site: usize,
        function: Function,
        mut arguments: Vec<Val>,
    ) -> Outcome<Val> {
        let stores = matches!(
            function,
            Function::Push | Function::Insert | Function::Pad | Function::Set | Function::Append
        );
        let given = arguments.pop_if(|_| stores);
        let given =
            given.map(|item| if place.is_memory() { self.kept(item) } else { Ok(item) }).transpose()?;
        let number = arguments.pop().map(|number| self.expect(number, Case::Int)).transpose()?;
        let Some(given) = given else {
            return self.change_list(place, &Ty::default(), &mut |this, list| {
                this.shorten(function, &list, number.clone())
            });
        };
        let (holder, times) = (self.holder_of(place), self.times_for(place));
        self.note_carried(holder, &given.ty);
        let adds = match (function, number.as_ref().and_then(|least| self.range_of(&least.expr)[1])) {
            (Function::Append, _) if given.case() != Case::List => return self.fail(),
            (Function::Append, _) => {
                let count =
                    times.zip(self.most_items(&given)).map(|(times, each)| times.saturating_mul(each));
                let count = count.filter(|_| !given.ty.added.contains_key(&site));
                self.with_addition(holder, site, given.ty.item(), count)
            }
            (Function::Set, _) => Ty::list(given.ty.clone(), 0, false),
            (Function::Pad, most) => {
                Ty::list(given.ty.clone(), most.map_or(0, |most| most.max(0) as usize), most.is_none())
            }
            _ => self.with_addition(holder, site, given.ty.clone(), times),
        };
        self.change_list(place, &adds, &mut |this, list| {
            this.lengthen(function, &list, number.as_ref(), &given)
        })
    }

    fn lengthen(
        &mut self,
        function: Function,
        list: &Val,
        number: Option<&Val>,
        given: &Val,
    ) -> Outcome<Val> {
        let (length, most) = (self.length(list), self.most_items(list));
        let length = self.new_local("length", length);
        let put = |this: &mut Self, index: Expr, item: Val| {
            let (item, target) = (this.widen(item, &list.ty.item())?, this.item(list, index));
            this.store(target.expr, item);
            Ok(Val::unit())
        };
        let end = match (function, number) {
            (Function::Set, Some(index)) => {
                let index = self.start_in(length.clone(), index)?;
                return self.choose(index.clone().below(length), &mut |this, is_there| {
                    if is_there { put(this, index.clone(), given.clone()) } else { Ok(Val::unit()) }
                });
            }
            (Function::Pad, Some(least)) => Helper::MaxInt.of([least.expr.clone(), length.clone()]),
            (Function::Append, _) => length.clone().plus(self.length(given)),
            _ => length.clone().plus(whole(1)),
        };
        let end = self.new_local("end", end);
        self.require_room(list, end.clone())?;
        match (function, number) {
            (Function::Pad, _) => {
                self.each_index(length, end.clone(), most, |this, index| put(this, index, given.clone()))?
            }
            (Function::Append, _) => {
                let given = self.stable(given.clone());
                self.each_item(&given, |this, item, index| put(this, length.clone().plus(index), item))?;
            }
            (Function::Insert, Some(index)) => {
                let start = self.start_in(length.clone(), index)?;
                self.each_index(whole(0), length.clone().minus(start.clone()), most, |this, count| {
                    let to = length.minus(count);
                    let item = this.item(list, to.clone().minus(whole(1)));
                    put(this, to, item)
                })?;
                put(self, start, given.clone())?;
            }
            _ => drop(put(self, length, given.clone())?),
        }
        self.set_length(list, end);
        Ok(Val::unit())
    }

    /// Does what adds no item.
    fn shorten(&mut self, function: Function, list: &Val, number: Option<Val>) -> Outcome<Val> {
        let (length, most) = (self.length(list), self.most_items(list));
        let length = self.new_local("length", length);
        let kept =
            |count: Val| Helper::MinInt.of([Helper::MaxInt.of([count.expr, whole(0)]), length.clone()]);
        match (function, number) {
            (Function::Clear, _) => self.set_length(list, whole(0)),
            (Function::Truncate, Some(count)) => self.set_length(list, kept(count)),
            (Function::Chop, Some(count)) => {
                let dropped = self.new_local("dropped", length.clone().minus(kept(count)));
                self.close_gap(list, whole(0), dropped)?;
            }
            (Function::Reverse, _) => {
                self.each_index(whole(0), length.clone().over(whole(2)), most, |this, index| {
                    this.swap(list, index.clone(), length.minus(whole(1)).minus(index));
                    Ok(Val::unit())
                })?;
            }
            (Function::Pop, _) => return self.remove(list, Literal::Int(-1).into(), length),
            (Function::Shift, _) => return self.remove(list, whole(0), length),
            (Function::Remove, Some(index)) => return self.remove(list, index.expr, length),
            _ => return self.refuse_closure(),
        }
        Ok(Val::unit())
    }

    pub(super) fn swap(&mut self, list: &Val, one: Expr, other: Expr) {
        let (one, other) = (self.item(list, one), self.item(list, other));
        let first = self.copied("item", one.clone());
        self.store(one.expr, other.expr.clone());
        self.store(other.expr, first.expr);
    }

    /// Drops `count` items from `start` on.
    pub(super) fn close_gap(&mut self, list: &Val, start: Expr, count: Expr) -> Outcome<()> {
        let (length, most) = (self.length(list), self.most_items(list));
        let end = self.new_local("end", length.minus(count.clone()));
        self.each_index(start, end.clone(), most, |this, position| {
            let (to, from) = (this.item(list, position.clone()), this.item(list, position.plus(count)));
            this.store(to.expr, from.expr);
            Ok(Val::unit())
        })?;
        self.set_length(list, end);
        Ok(())
    }

    /// Takes an item out. Without one at that index, it gives `()`.
    fn remove(&mut self, list: &Val, index: Expr, length: Expr) -> Outcome<Val> {
        let position = match index {
            Expr::Literal(Literal::Int(0..)) => index,
            Expr::Literal(_) => index.plus(length.clone()),
            _ => Op::Select
                .of(Type::Int, [index.clone().below(whole(0)), index.clone().plus(length.clone()), index]),
        };
        let position = self.new_local("index", position);
        let is_there = all([not(position.clone().below(whole(0))), position.clone().below(length)]);
        self.choose(
            if list.ty.item().cases().is_empty() { false.into() } else { is_there },
            &mut |this, is_there| {
                if !is_there {
                    return Ok(Val::unit());
                }
                let item = this.item(list, position.clone());
                let removed = this.copied("removed", item);
                this.close_gap(list, position.clone(), whole(1))?;
                Ok(removed)
            },
        )
    }
}
