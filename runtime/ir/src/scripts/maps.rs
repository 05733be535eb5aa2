//! Maps, which are records whose fields may be absent.
//!
//! An absent field reads as `()`, and is mostly stored as that. Only for a name that some script asks about does a
//! field that holds `()` get a case of its own.

use arbitree_agent::Text;
use arbitree_agent::builtins::Function;

use super::access::{Access, Link};
use super::changes::Place;
use super::convert::whole;
use super::ty::{Fields, Ty};
use super::values::Val;
use super::{Outcome, Translator};
use crate::form::{Case, Expr, Literal, NO_CHOICE, Op, Type, ZERO_CHOICE, all, not};

/// Gets a map, and the name of one of its fields or none.
type FieldStep<'s, 'a> = &'s mut dyn FnMut(&mut Translator<'a>, &Val, Option<&Text>) -> Outcome<Val>;

impl<'a> Translator<'a> {
    /// Whether a field of this name that holds `()` is told from one that is absent. In a live run, anyone may see that.
    pub(super) fn is_asked(&self, name: &Text) -> bool {
        self.is_live() || self.asked_fields.contains(name)
    }

    /// A value as the field of this name holds it.
    pub(super) fn for_field(&mut self, name: &Text, value: Val) -> Outcome<Val> {
        if !self.is_asked(name) || !value.ty.has(Case::Unit) {
            return Ok(value);
        }
        self.split(value, &mut |this, value| match value.case() {
            Case::Unit => {
                let cleared = Ty::from(Case::Cleared).constant_if(value.ty.may_be_constant);
                this.discard(value);
                Ok(Val { ty: cleared, ..Val::unit() })
            }
            _ => Ok(value),
        })
    }

    /// Refuses a field that the map may have with a value of an unknown type.
    pub(super) fn check_field(&mut self, map: &Val, name: &Text) -> Outcome<()> {
        let Ty { knowledge, fields, unsure, .. } = &map.ty;
        let is_unsure = unsure.contains(name) && *knowledge > Fields::Declared;
        if (*knowledge > Fields::Known && !fields.contains_key(name))
            || (is_unsure && (self.is_for_proof || *knowledge == Fields::Partial))
        {
            return self.refuse(
                format!("the interface has no type for the field `{name}`"),
                "correct the name, or declare the field in the interface",
            );
        }
        if is_unsure { self.has_no_further_fields(&[map]).map(drop) } else { Ok(()) }
    }

    pub(super) fn field_of_map(&mut self, map: &Val, name: &Text) -> Outcome<Val> {
        self.check_field(map, name)?;
        let mut part = self.member(map, name);
        if map.ty.knowledge >= Fields::Observed && !self.is_for_proof && !self.is_live() {
            part = self.unless_left_at_zero(part)?;
        }
        if !part.ty.has(Case::Cleared) {
            return Ok(part);
        }
        let ty = part.ty.without(Case::Cleared).or(Case::Unit);
        self.as_type(part, ty)
    }

    /// A choice that the firmware has left at zero is `none` if it may be, and else an error. It is never an order.
    fn unless_left_at_zero(&mut self, field: Val) -> Outcome<Val> {
        if !field.ty.has(Case::Choice) || field.ty.choices.contains(ZERO_CHOICE) {
            return Ok(field);
        }
        let field = self.stable(field);
        let choice = self.payload(&field, Case::Choice).expr;
        let is_zero =
            all([self.is(&field, Case::Choice), choice.equals(Literal::Choice(ZERO_CHOICE.into()))]);
        self.choose(is_zero, &mut |this, is_zero| match is_zero {
            true if field.ty.choices.contains(NO_CHOICE) => Ok(Val::text(NO_CHOICE.into())),
            true => this.fail(),
            _ => Ok(field.clone()),
        })
    }

    /// For an operation on these maps as a whole: whether none has a field that the interface leaves out.
    /// `None` if that is sure. A device has no such fields, and its checks refuse observations that do.
    pub(super) fn has_no_further_fields(&mut self, maps: &[&Val]) -> Outcome<Option<Expr>> {
        match maps.iter().map(|map| map.ty.knowledge).max() {
            Some(Fields::Partial) => self.refuse(
                "it uses a map as a whole, of which the interface leaves fields without a type",
                "use its fields one by one, or give each a type",
            ),
            Some(Fields::Observed) if self.is_for_proof => {
                let message =
                    "it uses an observed map as a whole, which may have fields besides those declared";
                self.note(message.into(), "use its fields one by one");
                Ok(Some(self.new_local("is_declared", Op::Undeclared.of(Type::Bool, []))))
            }
            Some(Fields::Observed) => {
                for map in maps.iter().filter(|map| map.ty.knowledge == Fields::Observed) {
                    let holds = self.pass.layouts.of(&map.ty);
                    self.pass.whole_records.insert(holds);
                }
                Ok(None)
            }
            _ => Ok(None),
        }
    }

    /// The same for an operation whose result would be anything then.
    fn require_known_fields(&mut self, map: &Val) -> Outcome<()> {
        if self.has_no_further_fields(&[map])?.is_some() {
            return self.refuse(
                "it uses an observed map as a whole, which may have fields besides those declared",
                "use its fields one by one",
            );
        }
        Ok(())
    }

    /// Whether a stable map has the field, with any value.
    pub(super) fn has_field(&mut self, map: &Val, name: &Text) -> Outcome<Expr> {
        let part = self.member(map, name);
        if map.ty.knowledge == Fields::Declared && !map.ty.fields.contains_key(name) {
            return Ok(false.into());
        }
        self.check_field(map, name)?;
        if part.ty.has(Case::Unit) && map.ty.knowledge > Fields::Known {
            return self.refuse(
                format!("it matters whether the optional field `{name}` is absent or `()`, which the interface leaves open"),
                "compare the field with `()`",
            );
        }
        if part.ty.has(Case::Unit) && map.ty.fields.contains_key(name) {
            self.has_grown |= self.asked_fields.insert(name.clone());
        }
        Ok(not(self.is(&part, Case::Unit)))
    }

    /// Goes on with the name of the field that a string is, or with none.
    pub(super) fn for_each_field(&mut self, map: Val, name: &Val, step: FieldStep<'_, 'a>) -> Outcome<Val> {
        let (map, name) = (self.stable(map), self.stable(name.clone()));
        match name.case() {
            Case::Choice => self.for_each_choice(name, &mut |this, name| step(this, &map, Some(name))),
            Case::Text => {
                self.require_known_fields(&map)?;
                let names = Vec::from_iter(map.ty.fields.keys().cloned());
                self.match_text(&name, &names, &mut |this, name| step(this, &map, name))
            }
            Case::Message => self.refuse_message(),
            _ => self.fail(),
        }
    }

    pub(super) fn same_maps(&mut self, left: &Val, right: &Val) -> Outcome<Expr> {
        let (left, right) = (self.stable(left.clone()), self.stable(right.clone()));
        let mut tests = Vec::from_iter(self.has_no_further_fields(&[&left, &right])?);
        let names =
            std::collections::BTreeSet::from_iter(left.ty.fields.keys().chain(right.ty.fields.keys()));
        for name in names {
            for map in [&left, &right] {
                if map.ty.fields.contains_key(name) || self.is_for_proof {
                    self.has_field(map, name)?;
                }
            }
            self.charge(super::cost::CALL);
            let parts = vec![self.member(&left, name), self.member(&right, name)];
            tests.push(self.binary("==", parts)?.expr);
        }
        Ok(all(tests))
    }

    /// `left + right`, in which the fields of `right` win.
    pub(super) fn merged_maps(&mut self, left: &Val, right: &Val) -> Outcome<Val> {
        let (left, right, mut fields) = (self.stable(left.clone()), self.stable(right.clone()), Vec::new());
        [&left, &right].into_iter().try_for_each(|map| self.require_known_fields(map))?;
        for name in std::collections::BTreeSet::from_iter(left.ty.fields.keys().chain(right.ty.fields.keys()))
        {
            if left.ty.fields.contains_key(name) {
                self.has_field(&left, name)?;
            }
            let is_replaced =
                if right.ty.fields.contains_key(name) { self.has_field(&right, name)? } else { false.into() };
            let is_replaced = if right.ty.field(name).has(Case::Unit) { is_replaced } else { true.into() };
            let part = self.choose(is_replaced, &mut |this, it| {
                Ok(this.member(if it { &right } else { &left }, name))
            })?;
            fields.push((name.clone(), part));
        }
        self.plain_record(fields)
    }

    /// Calls a function that does not change a stable map.
    pub(super) fn read_map(
        &mut self,
        name: &str,
        function: Function,
        map: Val,
        arguments: &[Val],
    ) -> Outcome<Val> {
        match (function, arguments) {
            (Function::Contains, [key]) => self.for_each_field(map, key, &mut |this, map, name| {
                Ok(Val::flag(name.map_or(Ok(false.into()), |name| this.has_field(map, name))?))
            }),
            (Function::Get, [key]) => self.for_each_field(map, key, &mut |this, map, name| {
                name.map_or(Ok(Val::unit()), |name| this.field_of_map(map, name))
            }),
            (Function::Len | Function::IsEmpty, []) => {
                self.require_known_fields(&map)?;
                let mut count = whole(0);
                for name in map.ty.fields.keys() {
                    count = count
                        .plus(Op::Select.of(Type::Int, [self.has_field(&map, name)?, whole(1), whole(0)]));
                }
                let count = self.new_local("count", count);
                self.frame.ranges.insert(count.clone(), [Some(0), Some(map.ty.fields.len() as i64)]);
                Ok(if function == Function::Len {
                    Val::new(Case::Int, count)
                } else {
                    Val::flag(count.equals(whole(0)))
                })
            }
            (Function::Keys | Function::Values, []) => {
                self.require_known_fields(&map)?;
                let mut items = Vec::new();
                for name in map.ty.fields.keys() {
                    let item = if function == Function::Keys {
                        self.constant(&name.clone().into())?
                    } else {
                        self.field_of_map(&map, name)?
                    };
                    items.push((self.has_field(&map, name)?, item));
                }
                let ty =
                    Ty::list(Ty::union(items.iter().map(|(_, item)| item.ty.clone())), items.len(), false);
                let first = Literal::zero(&self.pass.layouts.of(&ty)).into();
                let list = Val { ty, expr: self.new_local(name, first) };
                for (is_there, item) in items {
                    self.choose(is_there, &mut |this, is_there| {
                        if is_there { this.add_last(&list, item.clone()) } else { Ok(Val::unit()) }
                    })?;
                }
                Ok(list)
            }
            _ => self.refuse_function(name),
        }
    }

    /// Calls a function that changes a map.
    pub(super) fn change_map(
        &mut self,
        place: &Place<'_>,
        name: &str,
        function: Function,
        arguments: &[Val],
    ) -> Outcome<Val> {
        let map = self.read(place)?;
        let map = self.expect(map, Case::Record)?;
        let field =
            |this: &Self, name: &Text| place.with(Link::new(Access::Field(name.clone()), this.frame.at));
        match (function, arguments) {
            (Function::Set, [key, value]) => self.split(key.clone(), &mut |this, key| match key.case() {
                Case::Choice => {
                    this.for_each_choice(key, &mut |this, name| this.put(&field(this, name), value.clone()))
                }
                Case::Text | Case::Message => {
                    this.refuse("the name of a field is not known before the run", "name it by a choice")
                }
                _ => this.fail(),
            }),
            (Function::Remove, [key]) => self.split(key.clone(), &mut |this, key| {
                this.for_each_field(map.clone(), &key, &mut |this, map, name| {
                    let Some(name) = name else { return Ok(Val::unit()) };
                    let old = this.field_of_map(map, name)?;
                    let old = this.copied("removed", old);
                    this.put_as_it_is(&field(this, name), Val::unit())?;
                    Ok(old)
                })
            }),
            (Function::Clear, []) if !map.ty.may_be_constant => {
                let empty = self.plain_record(Vec::new())?;
                self.put(place, empty)
            }
            _ => self.refuse_function(name),
        }
    }
}
