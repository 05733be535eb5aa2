//! Changing variables and `this`, or parts of them.

use arbitree_agent::syntax::{Expr as Syntax, Kind};

use super::access::{Access, Binding, Link};
use super::ty::Ty;
use super::values::{Step, Val};
use super::{Holder, Outcome, This, Translator};
use crate::form::{Case, Op};

/// A variable or the node's state, with the fields and indexes that lead to a part of it.
#[derive(Clone)]
pub(super) struct Place<'s> {
    /// `None` for the node's state.
    pub(super) variable: Option<Binding>,
    pub(super) links: Vec<Link<'s>>,
}

impl<'s> Place<'s> {
    pub(super) fn is_memory(&self) -> bool {
        self.variable.is_none()
    }

    pub(super) fn with(&self, link: Link<'s>) -> Self {
        Self { variable: self.variable.clone(), links: [self.links.clone(), vec![link]].concat() }
    }
}

impl<'a> Translator<'a> {
    /// `None` if the chain starts with a copy, as one from `ctx` does.
    pub(super) fn place<'s>(&mut self, root: &Syntax, links: &[Link<'s>]) -> Outcome<Option<Place<'s>>> {
        let name = match (&root.kind, self.frame.this.clone()) {
            (Kind::This, This::Unbound) => return self.fail(),
            (Kind::This, This::Memory(path)) => {
                return Ok(Some(Place {
                    variable: None,
                    links: [self.links_of(&path), links.to_vec()].concat(),
                }));
            }
            (Kind::This, _) => "this",
            (Kind::Variable { module: None, name }, _) => name,
            _ => return Ok(None),
        };
        let variable = self.binding(name).filter(|it| self.type_in(it.holder).case() != Some(Case::Context));
        Ok(variable.map(|variable| Place { variable: Some(variable), links: links.to_vec() }))
    }

    /// A variable for a value that the call with this id changes.
    pub(super) fn temporary(&mut self, id: usize, value: Val) -> Outcome<Place<'static>> {
        self.bind(&"temporary".into(), (id, 1), value)?;
        Ok(Place { variable: self.frame.variables.pop(), links: Vec::new() })
    }

    pub(super) fn holder_of(&self, place: &Place<'_>) -> Holder {
        place.variable.as_ref().map_or(Holder::This(self.frame.node), |variable| variable.holder)
    }

    fn whole_of(&mut self, place: &Place<'_>) -> Outcome<Val> {
        match &place.variable {
            Some(variable) => Ok(Val { ty: self.type_in(variable.holder), expr: variable.expr.clone() }),
            None => self.memory(),
        }
    }

    pub(super) fn read(&mut self, place: &Place<'_>) -> Outcome<Val> {
        let whole = self.whole_of(place)?;
        self.follow(whole, &place.links)
    }

    pub(super) fn assignment(
        &mut self,
        id: usize,
        target: &Syntax,
        operator: Option<&str>,
        value: &Syntax,
    ) -> Outcome<Val> {
        let mut value = self.value(value)?;
        let may_act =
            target.has(&|part| matches!(part.kind, Kind::Call { .. } | Kind::Method { .. } | Kind::Block(_)));
        if may_act || operator.is_some() && value.expr.has_effects() {
            value = self.copied("value", value);
        }
        let (root, mut links) = self.links(target)?;
        if operator.is_some() {
            self.stabilize(&mut links);
        }
        let Some(place) = self.place(root, &links)? else {
            return self.refuse("it changes something that is no variable", "copy it into a variable first");
        };
        self.for_each_place(&place, &mut |this, place| match operator {
            Some(operator) => this.update(id, place, operator, value.clone()),
            None => this.put(place, value.clone()),
        })
    }

    /// Goes on with each field that the choices among the indexes may name.
    pub(super) fn for_each_place(
        &mut self,
        place: &Place<'_>,
        step: &mut dyn FnMut(&mut Self, &Place<'_>) -> Outcome<Val>,
    ) -> Outcome<Val> {
        let open = place.links.iter().enumerate().find_map(|(position, link)| match &link.access {
            Access::Index(index) if index.ty.has(Case::Choice) && link.key().is_none() => {
                Some((position, index))
            }
            _ => None,
        });
        let Some((position, index)) = open else { return step(self, place) };
        let mut with = |this: &mut Self, index: Val| {
            let mut place = place.clone();
            place.links[position].access = Access::Index(index);
            this.for_each_place(&place, step)
        };
        self.split(index.clone(), &mut |this, index| match index.case() {
            Case::Choice => {
                this.for_each_choice(index, &mut |this, name| with(this, Val::text(name.clone())))
            }
            _ => with(this, index),
        })
    }

    /// As in `+=`.
    fn update(&mut self, id: usize, place: &Place<'_>, operator: &str, value: Val) -> Outcome<Val> {
        let old = self.read(place)?;
        // A field that nothing else writes must get into the map's type, or nothing would ask for it.
        let is_new = old.ty.case() == Some(Case::Unit);
        let is_asked =
            place.links.last().and_then(Link::key).is_some_and(|name| is_new || self.is_asked(name));
        let (old, value) = (self.stable(old), self.stable(value));
        let is_special = operator == "+" && (old.ty.has(Case::List) || old.ty.has(Case::Record));
        let may_add_field = is_asked && old.ty.has(Case::Unit);
        if !is_special && !may_add_field {
            let new = self.binary(operator, vec![old, value])?;
            return self.put(place, new);
        }
        self.split(old, &mut |this, old| match (old.case(), operator) {
            (Case::List, "+") => {
                let value = this.copied("item", value.clone());
                this.split(value, &mut |this, value| {
                    let name = if value.case() == Case::List { "append" } else { "push" };
                    this.change_by_builtin(place, id, name, &[value], None)
                })
            }
            (case, _) => {
                // Rhai adds the field before it tries the operator.
                if case == Case::Unit && is_asked {
                    this.put(place, Val::unit())?;
                }
                let new = this.binary(operator, vec![old, value.clone()])?;
                this.put(place, new)
            }
        })
    }

    /// Assigns a copy of the value.
    pub(super) fn put(&mut self, place: &Place<'_>, value: Val) -> Outcome<Val> {
        let mut value = if place.is_memory() { self.kept(value)? } else { value };
        if place.is_memory() && place.links.is_empty() && value.ty.case() != Some(Case::Record) {
            return self
                .refuse("it may make `this` something other than a map", "keep that in a field of `this`");
        }
        if let Some(name) = place.links.last().and_then(Link::key) {
            value = self.for_field(name, value)?;
        }
        self.put_as_it_is(place, Val { ty: value.ty.constant_if(false), ..value })
    }

    /// A `()` takes a field away.
    pub(super) fn put_as_it_is(&mut self, place: &Place<'_>, value: Val) -> Outcome<Val> {
        // An error in the value comes before any change.
        let is_early = value.expr.has_effects() && !place.links.is_empty();
        let value = if is_early { self.copied("value", value) } else { value };
        self.note_carried(self.holder_of(place), &value.ty);
        self.change(place, &|_| value.ty.clone(), &mut |this, destination| {
            let widened = this.widen(value.clone(), &destination.ty)?;
            this.store(destination.expr, widened);
            Ok(Val::unit())
        })
    }

    /// Lets `edit` change a place, after which that may hold `adds` too.
    pub(super) fn change(
        &mut self,
        place: &Place<'_>,
        adds: &dyn Fn(&Ty) -> Ty,
        edit: Step<'_, 'a>,
    ) -> Outcome<Val> {
        match &place.variable {
            None if self.frame.call.is_question() => {
                let message = format!("`{}` is a question, and changes `this`", self.frame.call.name());
                return self.refuse(message, "change it in a function that acts");
            }
            Some(variable)
                if variable.is_captured || &*variable.name == "this" && self.frame.this == This::Receiver =>
            {
                return self.refuse(format!("a closure changes `{}`", variable.name), "write a `for` loop");
            }
            _ => {}
        }
        let (holder, before) = (self.holder_of(place), self.whole_of(place)?.ty);
        self.has_grown |= self.assigned.insert(holder);
        self.grow(holder, &with_change(&before, &place.links, adds))?;
        let whole = self.whole_of(place)?;
        self.change_part(whole, &place.links, edit)
    }

    fn change_part(&mut self, target: Val, links: &[Link<'_>], edit: Step<'_, 'a>) -> Outcome<Val> {
        if target.ty.may_be_constant {
            return self.refuse("it changes a constant or an item of one", "copy it into a variable first");
        }
        let Some((link, rest)) = links.split_first() else { return edit(self, target) };
        if link.is_optional
            || [Case::Context, Case::World, Case::Params].into_iter().any(|case| target.ty.has(case))
        {
            return self.refuse(
                "it assigns through `?.`, or to a part of `ctx` or of a copy of `ctx.world`",
                "copy the field itself, as in `let items = ctx.world.items`, and change that",
            );
        }
        let is_plain = |case| matches!(case, Case::Bool | Case::Float | Case::Time | Case::Letter);
        if matches!(link.access, Access::Index(_)) && target.ty.cases().into_iter().any(is_plain) {
            return self.refuse(
                "it may assign to an index of a plain value, which Rhai may ignore",
                "keep only a map or an array there",
            );
        }
        let has_no_items = [Case::Record, Case::Int, Case::Choice, Case::Text, Case::Message];
        match (&link.access, link.key()) {
            (_, Some(key)) if &**key == "tag" && target.ty.case() != Some(Case::Record) && target.ty.without(Case::Unit).case() != Some(Case::Record) => {
                self.refuse("it may set the tag of a value", "use a map")
            }
            (_, Some(key)) => self.change_case(target, Case::Record, &mut |this, record| {
                if !rest.is_empty() {
                    this.check_field(&record, key)?;
                }
                let part = this.member(&record, key);
                this.change_part(part, rest, edit)
            }),
            (Access::Index(index), _) if has_no_items.into_iter().all(|case| !target.ty.has(case)) && !target.ty.may_be_whole => {
                let index = self.expect(index.clone(), Case::Int)?;
                self.change_case(target, Case::List, &mut |this, list| {
                    let item = this.item_to_change(&list, index.expr.clone());
                    if item.ty.cases().is_empty() { this.fail() } else { this.change_part(item, rest, edit) }
                })
            }
            _ => self.refuse(
                "it assigns to a field whose name is not known before the run, or to a part of a string or a number",
                "name the field by a choice, or use an array",
            ),
        }
    }

    /// Lets `edit` change what a target holds, which must be of this case.
    pub(super) fn change_case(&mut self, target: Val, case: Case, edit: Step<'_, 'a>) -> Outcome<Val> {
        if target.ty.case() == Some(case) {
            return edit(self, target);
        }
        let payload = self.expect(target.clone(), case)?;
        let copy = self.new_local("part", payload.expr);
        let result = edit(self, Val { ty: payload.ty, expr: copy.clone() })?;
        let changed = Op::Wrap(case).of(self.pass.layouts.of(&target.ty), [copy]);
        self.store(target.expr, changed);
        Ok(result)
    }
}

fn with_change(ty: &Ty, links: &[Link<'_>], adds: &dyn Fn(&Ty) -> Ty) -> Ty {
    let Some((link, rest)) = links.split_first() else { return ty.join(&adds(ty)) };
    match link.key() {
        Some(key) if ty.has(Case::Record) => ty.with_field(key, with_change(&ty.field(key), rest, adds)),
        None if ty.has(Case::List) => ty.with_item(with_change(&ty.item(), rest, adds)),
        _ => ty.clone(),
    }
}
