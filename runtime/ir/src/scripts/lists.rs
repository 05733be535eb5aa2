//! Arrays, which have a fixed room, and the functions that read them.

use arbitree_agent::builtins::Function;

use super::convert::whole;
use super::cost::CALL;
use super::ty::Ty;
use super::values::Val;
use super::{Outcome, Translator};
use crate::form::{Case, Expr, Helper, Literal, Op, Operator, Stmt, Type, Variable, assign, update, when};

fn to_index(target: Expr) -> Expr {
    // A negative constant only stands in code that is never reached, where Rust would still refuse it.
    let is_negative = matches!(target, Expr::Literal(Literal::Int(..0)));
    Op::Cast.of(Type::Index, [if is_negative { whole(0) } else { target }])
}

impl Translator<'_> {
    pub(super) fn length(&mut self, list: &Val) -> Expr {
        match &list.expr {
            Expr::Op(Op::Items, _, items) if !list.expr.has_effects() => whole(items.len()),
            Expr::Op(Op::Constant(index), ..) => whole(self.pass.constants[*index].operands().count()),
            expr => Op::Length.of(Type::Int, [expr.clone()]),
        }
    }

    pub(super) fn set_length(&mut self, list: &Val, length: Expr) {
        let member =
            Expr::Member(list.expr.clone().into(), Variable { name: "length".into(), holds: Type::Index });
        self.store(member, to_index(length));
    }

    fn item_at(&mut self, list: &Val, index: Expr) -> Val {
        let (ty, room) = (list.ty.item(), list.ty.room(self.pass.layouts.spare));
        let holds = self.pass.layouts.of(&ty);
        if holds == Type::Nothing {
            self.push(Stmt::Do(index));
            return Val { ty, ..Val::unit() };
        }
        let items = Expr::Member(
            list.expr.clone().into(),
            Variable { name: "items".into(), holds: holds.array(room) },
        );
        Val { ty, expr: items.at(index) }
    }

    /// For an index that is known to be in the list.
    pub(super) fn item(&mut self, list: &Val, target: Expr) -> Val {
        self.item_at(list, to_index(target))
    }

    /// A negative index counts from the end, and one outside the list is an error.
    pub(super) fn checked_item(&mut self, list: Val, index: Expr) -> Outcome<Val> {
        if list.ty.item().cases().is_empty() {
            return self.fail();
        }
        let list = self.stable(list);
        Ok(match (&index, self.length(&list)) {
            (Expr::Literal(Literal::Int(position)), Expr::Literal(Literal::Int(length)))
                if (0..length).contains(position) =>
            {
                self.item(&list, index)
            }
            (_, length) => self.item_at(&list, Helper::CheckedIndex.of([index, length])),
        })
    }

    pub(super) fn item_to_change(&mut self, list: &Val, index: Expr) -> Val {
        let length = self.length(list);
        let position = self.new_local("index", Helper::CheckedIndex.of([index, length]));
        self.item_at(list, position)
    }

    /// `None` for the commands that a rule sees, which may be more than their list has room for.
    pub(super) fn most_items(&mut self, list: &Val) -> Option<usize> {
        let length = self.length(list);
        self.range_of(&length)[1].map(|most| most as usize)
    }

    /// Writes a loop from `first` to just below `end`, which has at most so many rounds.
    pub(super) fn each_index(
        &mut self,
        first: Expr,
        end: Expr,
        most: Option<usize>,
        round: impl FnOnce(&mut Self, Expr) -> Outcome<Val>,
    ) -> Outcome<()> {
        let index = self.new_local("index", first);
        let before = self.frame.cost.operations;
        let mut is_free = false;
        let body = self.rounds(most, |this| {
            let value = round(this, index.clone());
            is_free = this.frame.cost.operations == 1;
            value
        })?;
        // What only moves items is one operation to the interpreter.
        if is_free {
            self.frame.cost.operations = before;
        }
        let mut code = body.code;
        code.extend(body.value.map(|_| update(index.clone(), Operator::Plus, whole(1))));
        self.push(Stmt::While(index.below(end), code));
        Ok(())
    }

    /// Writes a loop over a stable list. `round` gets each item with its index.
    pub(super) fn each_item(
        &mut self,
        list: &Val,
        round: impl FnOnce(&mut Self, Val, Expr) -> Outcome<Val>,
    ) -> Outcome<()> {
        if list.ty.item().cases().is_empty() {
            return Ok(());
        }
        let (length, most) = (self.length(list), self.most_items(list));
        self.each_index(whole(0), length, most, |this, index| {
            let item = this.item(list, index.clone());
            round(this, item, index)
        })
    }

    /// A variable with an empty list.
    pub(super) fn new_list(&mut self, name: &str, ty: Ty) -> Outcome<Val> {
        self.check_size(&ty)?;
        let first = Literal::zero(&self.pass.layouts.of(&ty)).into();
        Ok(Val { ty, expr: self.new_local(name, first) })
    }

    /// For a list that is known to have the room.
    pub(super) fn add_last(&mut self, list: &Val, item: Val) -> Outcome<Val> {
        let (length, item) = (self.length(list), self.widen(item, &list.ty.item())?);
        let target = self.item(list, length.clone());
        self.store(target.expr, item);
        self.set_length(list, length.plus(whole(1)));
        Ok(Val::unit())
    }

    /// Where most of Rhai's functions start: a negative index counts from the end, and none leaves the list.
    pub(super) fn start_in(&mut self, length: Expr, index: &Val) -> Outcome<Expr> {
        let index = self.expect(index.clone(), Case::Int)?;
        let index = self.stable(index).expr;
        let from_end = Helper::MaxInt.of([index.clone().plus(length.clone()), whole(0)]);
        let start = Op::Select
            .of(Type::Int, [index.clone().below(whole(0)), from_end, Helper::MinInt.of([index, length])]);
        Ok(self.new_local("start", start))
    }

    /// Calls a function that does not change a stable array.
    pub(super) fn read_list(
        &mut self,
        name: &str,
        function: Function,
        list: Val,
        arguments: &[Val],
    ) -> Outcome<Val> {
        let length = self.length(&list);
        match (function, arguments) {
            (Function::Len, []) => Ok(Val::new(Case::Int, length)),
            (Function::IsEmpty, []) => Ok(Val::flag(length.equals(whole(0)))),
            // Rhai takes a string for the name of a function.
            (Function::IndexOf, [item]) if !super::operators::is_text(item.case()) => {
                Ok(Val::new(Case::Int, self.index_of(&list, item)?))
            }
            (Function::Contains, [item]) => Ok(Val::flag(self.index_of(&list, item)?.at_least(whole(0)))),
            (Function::Get, [index]) => {
                let position = self.start_in(length.clone(), index)?;
                let is_there = if list.ty.item().cases().is_empty() {
                    false.into()
                } else {
                    position.clone().below(length)
                };
                self.choose(is_there, &mut |this, is_there| {
                    Ok(if is_there { this.item(&list, position.clone()) } else { Val::unit() })
                })
            }
            (Function::Extract, [start, count @ ..]) => {
                let start = self.start_in(length.clone(), start)?;
                let mut end = length.clone();
                if let [count] = count {
                    let count = Helper::MaxInt.of([self.expect(count.clone(), Case::Int)?.expr, whole(0)]);
                    end = self.new_local(
                        "end",
                        start.clone().plus(Helper::MinInt.of([count, length.minus(start.clone())])),
                    );
                }
                let (part, most) =
                    (self.new_list("part", list.ty.clone().constant_if(false))?, self.most_items(&list));
                self.each_index(start, end, most, |this, index| {
                    let item = this.item(&list, index);
                    if item.ty.cases().is_empty() { Ok(Val::unit()) } else { this.add_last(&part, item) }
                })?;
                Ok(part)
            }
            _ => self.refuse_function(name),
        }
    }

    fn index_of(&mut self, list: &Val, wanted: &Val) -> Outcome<Expr> {
        let (wanted, found) = (self.stable(wanted.clone()), self.new_local("found", Literal::Int(-1).into()));
        self.each_item(list, |this, item, index| {
            this.charge(CALL);
            let is_equal = this.binary("==", vec![item, wanted])?;
            this.push(when(is_equal.expr, [assign(found.clone(), index), Stmt::Break]));
            Ok(Val::unit())
        })?;
        Ok(found)
    }
}
