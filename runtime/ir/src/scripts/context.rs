//! What scripts reach through `ctx`: the world, parameters, the blackboard and commands.

use arbitree_agent::builtins::{ContextField, ContextMethod};
use arbitree_agent::types::Type as Declared;
use arbitree_agent::{Param, SlotInfo, Text, Value};
use arbitree_core::Slot;

use super::convert::{Misfit, whole};
use super::ty::Ty;
use super::values::Val;
use super::{Holder, Outcome, Translator};
use crate::form::{Case, Expr, Helper, Op, Stmt, Type, Variable};
use crate::live::{Door, Source};

impl Translator<'_> {
    pub(super) fn context_field(&mut self, name: &str) -> Outcome<Val> {
        let Some(field) = ContextField::named(name) else { return self.fail() };
        let (compiled, node) = (self.interface.compiled(), self.frame.node);
        let number = |name: &'static str, holds| {
            Val::new(
                Case::Int,
                Op::Cast.of(Type::Int, [Expr::Context(Variable { name: name.into(), holds })]),
            )
        };
        Ok(match field {
            ContextField::World if self.contract.observation.is_none() => {
                return self
                    .refuse("it reads `ctx.world`, and the interface has no fields for it", "declare them");
            }
            ContextField::World => Val::empty(Case::World),
            ContextField::Params => Val::empty(Case::Params),
            ContextField::Node => return self.constant(&compiled.instances[node as usize].id.clone().into()),
            ContextField::Children => Val::new(Case::Int, whole(compiled.program().children(node).count())),
            // As a variable, or C compilers would warn of a comparison with a negative number.
            ContextField::Agent => self.copied("agent", number("agent", Type::U32)),
            ContextField::Tick => number("tick", Type::U64),
            ContextField::Time if self.is_32_bit => Val::new(Case::Time, Helper::Micros.of([])),
            ContextField::Time => Val::new(Case::Float, Helper::Time.of([])),
        })
    }

    pub(super) fn context_method(&mut self, name: &str, mut arguments: Vec<Val>) -> Outcome<Val> {
        let Some(method) = ContextMethod::called(name, arguments.len()) else { return self.fail() };
        match method {
            ContextMethod::Emit | ContextMethod::Set if self.frame.call.is_question() => self.fail(),
            ContextMethod::Event
            | ContextMethod::Events
            | ContextMethod::Raise
            | ContextMethod::RaiseWithData => self.use_event(method, arguments),
            ContextMethod::Random => {
                self.frame.is_ordered = true;
                Ok(Val::new(Case::Float, self.new_local("random", Helper::Random.of([]))))
            }
            ContextMethod::Note if self.is_live() => self.remark(Door::Note, arguments.remove(0)),
            ContextMethod::Note => {
                self.discard(arguments.remove(0));
                Ok(Val::unit())
            }
            ContextMethod::Emit => self.emit(arguments.remove(0)),
            ContextMethod::Get => {
                self.for_each_key(arguments.remove(0), &mut |this, slot| this.read_key(slot))
            }
            ContextMethod::Set => {
                let (key, value) = (arguments.remove(0), self.kept(arguments.remove(0))?);
                let value = if key.ty.only_text().is_some() { value } else { self.stable(value) };
                self.for_each_key(key, &mut |this, slot| this.write_key(slot, value.clone()))
            }
        }
    }

    pub(super) fn observation(&self) -> Val {
        Val {
            ty: self.contract.observation.clone().unwrap_or_default(),
            expr: Op::World.of(self.pass.world.clone(), []),
        }
    }

    /// `ctx.world` or `ctx.params` as the map that it is. Any other value stays as it is.
    pub(super) fn data(&mut self, value: Val) -> Outcome<Val> {
        match value.ty.case() {
            Some(Case::World) if !self.contract.is_plain => self.refuse(
                "it uses `ctx.world` as a whole, which need not be a map in this world",
                "use its fields",
            ),
            Some(Case::World) => {
                self.note_observed(None);
                Ok(self.observation())
            }
            Some(Case::Params) => {
                let names = Vec::from_iter(
                    super::params::entries(self.interface, self.frame.node).into_iter().map(|entry| entry.0),
                );
                let fields = names
                    .into_iter()
                    .map(|name| Ok((name.clone(), self.param(&name)?)))
                    .collect::<Outcome<_>>()?;
                self.record(fields)
            }
            _ => Ok(value),
        }
    }

    /// A value that is to outlast the call.
    pub(super) fn lasting(&mut self, value: Val) -> Outcome<Val> {
        let value = self.data(value)?;
        if value.ty.any(&|part| part.has(Case::Message)) {
            return self.refuse_message();
        }
        if value.ty.any(&|part| part.has(Case::Letter)) {
            return self.refuse("it keeps or sends a character, which turns into a string", "use a string");
        }
        if value
            .ty
            .any(&|part| [Case::Context, Case::World, Case::Params].into_iter().any(|case| part.has(case)))
        {
            self.refuse(
                "it keeps `ctx`, `ctx.world` or `ctx.params` within another value",
                "keep the fields that it needs",
            )
        } else {
            Ok(value)
        }
    }

    /// A value for `this` or for a key.
    pub(super) fn kept(&mut self, value: Val) -> Outcome<Val> {
        let value = self.lasting(value)?;
        self.require_room_for_texts(value)
    }

    pub(super) fn emit(&mut self, command: Val) -> Outcome<Val> {
        if self.is_live() {
            return self.send(Door::Emit, command);
        }
        let mut command = self.lasting(command)?;
        command.ty = command.ty.constant_if(false);
        if self.contract.declared.command == Declared::Any && !self.is_for_proof {
            return self
                .refuse("it sends a command, and the interface has no type for `command`", "declare one");
        }
        let command = self.stable(command);
        let sent = self.grow(Holder::Commands, &command.ty)?;
        let converted = if self.is_for_proof {
            self.widen(command.clone(), &sent)?
        } else {
            self.convert(command.clone(), &self.contract.command.clone(), Misfit::IsRefused("the command"))?
        };
        self.require_fit(&command, &self.interface.compiled().command.clone())?;
        self.frame.changes_graph = true;
        self.push(Stmt::Do(Op::Send.of(Type::Unit, [converted])));
        Ok(Val::unit())
    }

    fn for_each_key(
        &mut self,
        key: Val,
        step: &mut dyn FnMut(&mut Self, Slot) -> Outcome<Val>,
    ) -> Outcome<Val> {
        self.split(key, &mut |this, key| match key.case() {
            Case::Choice => this.for_each_choice(key, &mut |this, key| {
                let slot = this.interface.open_key(this.frame.node, key);
                step(this, slot)
            }),
            Case::Text | Case::Message => this.refuse(
                "the name of a key is not known before the run",
                "write it as a string, or take it from a parameter",
            ),
            _ => this.fail(),
        })
    }

    /// The values that a key has, and the place that holds them, which may have room for more.
    pub(super) fn key(&mut self, slot: Slot) -> Outcome<(Ty, Val)> {
        let info = self.interface.compiled().slots[slot as usize].clone();
        let first = match &info.holds {
            Declared::Choice(choice) if !self.is_for_proof => Ty::choice(choice.values.iter().cloned()),
            _ if info.typed && info.first.as_str().is_some() => Case::Text.into(),
            _ if let Some(text) = info.first.as_str() => Ty::choice([text.into()]),
            _ if matches!(info.first, Value::List(_) | Value::Map(_)) => self.constant(&info.first)?.ty,
            _ => Case::of(&info.first).into(),
        };
        let met = self.met(&Source::Key(info.name.clone().unwrap_or_default()));
        let ty = self.grow(Holder::Key(slot), &first.join(&met))?;
        let is_scalar = [Case::Record, Case::List, Case::Time].into_iter().all(|case| !ty.has(case));
        let stored = if is_scalar && !info.typed { Ty::any_scalar() } else { ty.clone() };
        let board = Variable {
            name: self.interface.keys[&slot].name.clone().into(),
            holds: self.pass.layouts.of(&stored),
        };
        Ok((ty, Val { ty: stored, expr: Expr::Board(board) }))
    }

    pub(super) fn read_key(&mut self, slot: Slot) -> Outcome<Val> {
        let (mut ty, stored) = self.key(slot)?;
        self.pass.keys_read.insert(slot);
        if self.is_live() {
            return self.read_live_key(slot, ty);
        }
        if self.is_for_proof {
            // Whoever else writes the key, the proof must see this read, also where its type settles the answer.
            self.push(Stmt::Do(stored.expr.clone()));
        } else if self.is_among(slot, &self.keys_of_others) {
            if stored.ty == Ty::any_scalar() {
                ty = self.grow(Holder::Key(slot), &stored.ty)?;
            } else if ty.any(&|part| part.without(Case::Unit).without(Case::Cleared).cases().is_empty()) {
                return self.refuse(
                    "it reads a key whose shape only a script that is not compiled shows",
                    "give each part of the key a first value",
                );
            }
        }
        Ok(Val { expr: self.convert(stored, &ty, Misfit::Fails)?, ty })
    }

    /// A key with a first value only takes values of that kind.
    pub(super) fn write_key(&mut self, slot: Slot, mut value: Val) -> Outcome<Val> {
        let (ty, _) = self.key(slot)?;
        value.ty = value.ty.constant_if(false);
        let SlotInfo { typed, holds, first, .. } = self.interface.compiled().slots[slot as usize].clone();
        // In a live run, the blackboard itself refuses what does not fit.
        if holds != Declared::Any && !self.is_live() {
            value = self.stable(value);
            self.require_fit(&value, &holds)?;
        }
        if typed {
            value = self.split(value, &mut |this, value| match (Case::of(&first), value.case()) {
                (Case::Int, Case::Float) if value.ty.may_be_whole => this.refuse_whole(),
                (Case::Float, Case::Int | Case::Float) => this.as_type(value, Case::Float.into()),
                (Case::Float, Case::Time) => Ok(value),
                (Case::Choice, Case::Choice | Case::Text) => this.as_type(value, ty.clone()),
                (declared, case) if declared == case => Ok(value),
                _ => this.fail(),
            })?;
        }
        self.grow(Holder::Key(slot), &value.ty)?;
        self.pass.keys_written.insert(slot);
        if self.is_live() {
            return self.write_live_key(slot, value);
        }
        let (_, stored) = self.key(slot)?;
        let value = self.widen(value, &stored.ty)?;
        self.store(stored.expr, value);
        self.frame.changes_graph = true;
        self.push(Stmt::Do(Helper::MarkWritten.of([self.interface.keys[&slot].constant().into()])));
        Ok(Val::unit())
    }

    pub(super) fn param(&mut self, name: &Text) -> Outcome<Val> {
        let node = self.frame.node;
        if let Some(stored) =
            self.pass.params.get(&node).filter(|stored| stored.ty.fields.contains_key(name)).cloned()
        {
            return Ok(self.member(&stored, name));
        }
        match super::params::entries(self.interface, node).into_iter().find(|entry| entry.0 == *name) {
            Some((_, param)) => self.evaluate(&param),
            None => Ok(Val::unit()),
        }
    }

    fn evaluate(&mut self, param: &Param) -> Outcome<Val> {
        match param {
            Param::Fixed(value) => self.constant(value),
            Param::Board(slot) => self.read_key(*slot),
            Param::List(items) => {
                let items = items.iter().map(|item| self.evaluate(item)).collect::<Outcome<_>>()?;
                self.list(items)
            }
            Param::Map(entries) => {
                let fields = entries
                    .iter()
                    .map(|(name, part)| Ok((name.clone(), self.evaluate(part)?)))
                    .collect::<Outcome<_>>()?;
                self.record(fields)
            }
        }
    }

    pub(super) fn has_query(&self, name: &str) -> bool {
        self.contract.declared.queries.iter().any(|query| &*query.result.name == name)
    }

    pub(super) fn query(&mut self, name: &str, arguments: Vec<Val>) -> Outcome<Val> {
        let contract = self.contract;
        let fits =
            |query: &super::contract::Query| &*query.name == name && query.arguments.len() == arguments.len();
        let Some(index) = contract.queries.iter().position(fits) else {
            return self.refuse(
                format!("the interface has no types for this call of `{name}`"),
                "declare the query with the types of its arguments and its result",
            );
        };
        if self.is_live() {
            return self.ask_live(&contract.queries[index], arguments);
        }
        let (query, mut converted) = (&contract.queries[index], Vec::new());
        for (argument, (_, ty)) in arguments.into_iter().zip(&query.arguments) {
            let argument = self.lasting(argument)?;
            converted.push(self.convert(argument, ty, Misfit::IsRefused("an argument of the query"))?);
        }
        // In Rust a query borrows the whole graph, so its arguments must not.
        let converted = Vec::from_iter(converted.into_iter().map(|argument| {
            if argument.has_effects() { self.new_local("argument", argument) } else { argument }
        }));
        self.frame.changes_graph = true;
        let answer = Op::Query(index).of(self.pass.layouts.of(&query.result), converted);
        Ok(self.copied(name, Val { ty: query.result.clone(), expr: answer }))
    }
}
