//! Arrays, which have a fixed room, and the functions of arrays and maps.

use arbitree_agent::builtins::{Builtin, Effect, Function};
use arbitree_agent::syntax::Expr as Syntax;

use super::access::Link;
use super::convert::whole;
use super::ty::Ty;
use super::values::Val;
use super::{Outcome, Translator};
use crate::form::{
    Case, Expr, Helper, Literal, Op, Operator, Stmt, Type, Variable, all, assign, not, update, when,
};

fn to_index(target: Expr) -> Expr {
    Op::Cast.of(Type::Index, [target])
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

    /// Writes a loop from `first` to just below `end`.
    pub(super) fn each_index(
        &mut self,
        first: Expr,
        end: Expr,
        round: impl FnOnce(&mut Self, Expr) -> Outcome<Val>,
    ) -> Outcome<()> {
        let index = self.new_local("index", first);
        let mut body = self.branch(|this| round(this, index.clone()))?.code;
        body.push(update(index.clone(), Operator::Plus, whole(1)));
        self.push(Stmt::While(index.below(end), body));
        Ok(())
    }

    /// The first argument is an array or a map.
    pub(super) fn read_collection(
        &mut self,
        builtin: &Builtin,
        function: Function,
        mut arguments: Vec<Val>,
    ) -> Outcome<Val> {
        let name = builtin.name;
        let owner = self.data(arguments.remove(0))?;
        let owner = self.stable(owner);
        match (owner.case(), function, &arguments[..]) {
            (Case::List, Function::Len, []) => Ok(Val::new(Case::Int, self.length(&owner))),
            (Case::List, Function::IsEmpty, []) => Ok(Val::flag(self.length(&owner).equals(whole(0)))),
            (Case::List, Function::IndexOf, [item]) if !super::operators::is_text(item.case()) => {
                Ok(Val::new(Case::Int, self.index_of(&owner, item)?))
            }
            (Case::List, Function::Contains, [item]) => {
                Ok(Val::flag(self.index_of(&owner, item)?.at_least(whole(0))))
            }
            (Case::List, Function::Get, [index]) if index.case() == Case::Int => {
                let (index, length) = (self.stable(index.clone()).expr, self.length(&owner));
                // Rhai takes the first item for an index before the start.
                let from_end = Helper::MaxInt.of([index.clone().plus(length.clone()), whole(0)]);
                let position = self.new_local(
                    "index",
                    Op::Select.of(Type::Int, [index.clone().below(whole(0)), from_end, index]),
                );
                let is_there = if owner.ty.item().cases().is_empty() {
                    false.into()
                } else {
                    position.clone().below(length)
                };
                self.choose(is_there, &mut |this, is_there| {
                    Ok(if is_there { this.item(&owner, position.clone()) } else { Val::unit() })
                })
            }
            (Case::List, Function::Get, [_]) => self.fail(),
            (Case::Record, Function::Contains, [key]) if key.case() == Case::Choice => {
                self.for_each_choice(key.clone(), &mut |this, key| match owner.ty.fields.get(key) {
                    Some(field) if !field.has(Case::Unit) => Ok(Val::flag(true)),
                    None if !owner.ty.is_declared => Ok(Val::flag(false)),
                    _ => this.refuse(
                        format!("it asks whether a map has the field `{key}`"),
                        "compare the field with `()`",
                    ),
                })
            }
            (Case::List, ..) if builtin.effect != Effect::Reads => self.refuse(
                format!("`{name}` changes an array that is in no variable"),
                "put the array into a variable first",
            ),
            _ => self.refuse_function(name),
        }
    }

    fn index_of(&mut self, list: &Val, wanted: &Val) -> Outcome<Expr> {
        let (wanted, length) = (self.stable(wanted.clone()), self.length(list));
        let found = self.new_local("found", Literal::Int(-1).into());
        self.each_index(whole(0), length, |this, index| {
            let item = this.item(list, index.clone());
            let is_equal = this.binary("==", vec![item, wanted])?;
            this.push(when(is_equal.expr, [assign(found.clone(), index), Stmt::Break]));
            Ok(Val::unit())
        })?;
        Ok(found)
    }

    /// `None` unless `name` changes an array that is a variable, or a part of one.
    pub(super) fn change_list(
        &mut self,
        root: &Syntax,
        links: &[Link<'_>],
        is_optional: bool,
        name: &str,
        arguments: &[Val],
    ) -> Outcome<Option<Val>> {
        let builtin = Builtin::called(name, 1 + arguments.len());
        let Some(&Builtin { function: Some(function), effect, .. }) = builtin else { return Ok(None) };
        if effect == Effect::Reads || root.root().is_none() || is_optional {
            return Ok(None);
        }
        let mut arguments =
            Vec::from_iter(arguments.iter().map(|argument| self.copied("item", argument.clone())));
        let mut added = arguments.pop_if(|_| effect == Effect::Stores);
        if matches!(root.kind, arbitree_agent::syntax::Kind::This) {
            added = added.map(|item| self.lasting(item)).transpose()?;
        }
        let number = arguments.pop();
        let known_length = if let Some(Val { expr: Expr::Literal(Literal::Int(length)), .. }) = number {
            usize::try_from(length).ok()
        } else {
            None
        };
        let adds = |own: &Ty| match &added {
            Some(item) if own.has(Case::List) => {
                Ty::list(item.ty.clone(), known_length.unwrap_or(0), known_length.is_none())
            }
            _ => Ty::default(),
        };
        let changed = self.change(root, links, &adds, &mut |this, index| {
            if index
                .ty
                .cases()
                .into_iter()
                .any(|case| case == Case::Record || super::operators::is_text(case))
            {
                return this.refuse_function(name);
            }
            // Only now: for a map or a string, the same function takes a string.
            let number = number
                .clone()
                .map(|number| this.expect(number, Case::Int))
                .transpose()?
                .map(|number| number.expr);
            this.change_case(index, Case::List, &mut |this, list| {
                this.edit_list(function, &list, number.clone(), added.clone())
            })
        });
        changed.map(Some)
    }

    fn edit_list(
        &mut self,
        function: Function,
        list: &Val,
        number: Option<Expr>,
        added: Option<Val>,
    ) -> Outcome<Val> {
        let length = self.length(list);
        let length = self.new_local("length", length);
        match (function, number, added) {
            (_, number, Some(item)) => {
                let (room, item) =
                    (list.ty.room(self.pass.layouts.spare), self.widen(item, &list.ty.item())?);
                if list.ty.grows {
                    self.note_room(room);
                }
                let is_one = number.is_none();
                let end = number.map_or(length.clone().plus(whole(1)), |least| {
                    Helper::MaxInt.of([least, length.clone()])
                });
                if self.is_for_proof {
                    self.push(when(
                        end.clone().above(whole(room)),
                        Stmt::Do(Op::OutOfRoom.of(Type::Unit, [])),
                    ));
                }
                self.fail_unless(end.clone().at_most(whole(room)))?;
                let put = |this: &mut Self, target| {
                    let target = this.item(list, target);
                    this.store(target.expr, item);
                    Ok(Val::unit())
                };
                if is_one {
                    put(self, length).map(drop)?
                } else {
                    self.each_index(length, end.clone(), put)?
                }
                self.set_length(list, end);
            }
            (Function::Clear, ..) => self.set_length(list, whole(0)),
            (Function::Truncate, Some(most), _) => {
                let most = Helper::MaxInt.of([most, whole(0)]);
                self.set_length(list, Helper::MinInt.of([most, length]));
            }
            (_, number, None) => {
                let index =
                    number.unwrap_or(Literal::Int(if function == Function::Pop { -1 } else { 0 }).into());
                return self.remove(list, index, length);
            }
        }
        Ok(Val::unit())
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
        let is_there = all([not(position.clone().below(whole(0))), position.clone().below(length.clone())]);
        let last = length.minus(whole(1));
        self.choose(
            if list.ty.item().cases().is_empty() { false.into() } else { is_there },
            &mut |this, is_there| {
                if !is_there {
                    return Ok(Val::unit());
                }
                let item = this.item(list, position.clone());
                let removed = this.copied("removed", item);
                this.each_index(position.clone(), last.clone(), |this, position| {
                    let (to, from) =
                        (this.item(list, position.clone()), this.item(list, position.plus(whole(1))));
                    this.store(to.expr, from.expr);
                    Ok(Val::unit())
                })?;
                this.set_length(list, last.clone());
                Ok(removed)
            },
        )
    }
}
