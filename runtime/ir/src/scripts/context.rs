//! What scripts reach through `ctx`: the world, parameters, the blackboard and commands.

use arbitree_agent::builtins::{ContextField, ContextMethod};
use arbitree_agent::types::Type as Declared;
use arbitree_agent::{Param, SlotInfo, Text};
use arbitree_core::Slot;

use super::convert::{Misfit, whole};
use super::ty::Ty;
use super::values::Val;
use super::{Holder, Outcome, Translator};
use crate::form::{Case, Expr, Helper, Op, Stmt, Type, Variable};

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
            ContextField::World => Val::empty(Case::World),
            ContextField::Params => Val::empty(Case::Params),
            ContextField::Node => return self.constant(&compiled.instances[node as usize].id.clone().into()),
            ContextField::Children => Val::new(Case::Int, whole(compiled.program().children(node).count())),
            // As a variable, or C compilers would warn of a comparison with a negative number.
            ContextField::Agent => self.copied("agent", number("agent", Type::U32)),
            ContextField::Tick => number("tick", Type::U64),
            ContextField::Time => Val::new(Case::Float, Helper::Time.of([])),
        })
    }

    pub(super) fn context_method(&mut self, name: &str, mut arguments: Vec<Val>) -> Outcome<Val> {
        let Some(method) = ContextMethod::called(name, arguments.len()) else { return self.fail() };
        match method {
            ContextMethod::Emit | ContextMethod::Set if self.frame.call.is_question() => self.fail(),
            ContextMethod::Random => {
                self.frame.is_ordered = true;
                Ok(Val::new(Case::Float, self.new_local("random", Helper::Random.of([]))))
            }
            ContextMethod::Note => {
                self.discard(arguments.remove(0));
                Ok(Val::unit())
            }
            ContextMethod::Emit => self.emit(arguments.remove(0)),
            ContextMethod::Get => {
                self.for_each_key(arguments.remove(0), &mut |this, slot| this.read_key(slot))
            }
            ContextMethod::Set => {
                let (key, value) = (arguments.remove(0), self.lasting(arguments.remove(0))?);
                let value = if key.ty.only_text().is_some() { value } else { self.stable(value) };
                self.for_each_key(key, &mut |this, slot| this.write_key(slot, value.clone()))
            }
        }
    }

    /// `ctx.world` or `ctx.params` as the map that it is. Any other value stays as it is.
    pub(super) fn data(&mut self, value: Val) -> Outcome<Val> {
        match value.ty.case() {
            Some(Case::World) => Ok(Val {
                ty: self.contract.observation.clone(),
                expr: Op::World.of(self.pass.world.clone(), []),
            }),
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

    pub(super) fn emit(&mut self, command: Val) -> Outcome<Val> {
        let command = self.lasting(command)?;
        if self.contract.declared.command == Declared::Any {
            return self
                .refuse("it sends a command, and the interface has no type for `command`", "declare one");
        }
        let command = self.stable(command);
        let converted =
            self.convert(command.clone(), &self.contract.command.clone(), Misfit::IsRefused("the command"))?;
        self.grow(Holder::Commands, &command.ty)?;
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
            _ => Ty::of_value(&info.first),
        };
        let ty = self.grow(Holder::Key(slot), &first)?;
        let is_scalar = !ty.has(Case::Record) && !ty.has(Case::List);
        let stored = if is_scalar && !info.typed { Ty::any_scalar() } else { ty.clone() };
        let board = Variable {
            name: self.interface.keys[&slot].name.clone().into(),
            holds: self.pass.layouts.of(&stored),
        };
        Ok((ty, Val { ty: stored, expr: Expr::Board(board) }))
    }

    pub(super) fn read_key(&mut self, slot: Slot) -> Outcome<Val> {
        let (ty, stored) = self.key(slot)?;
        self.pass.keys_read.insert(slot);
        Ok(Val { expr: self.convert(stored, &ty, Misfit::Fails)?, ty })
    }

    /// A key with a first value only takes values of that kind.
    pub(super) fn write_key(&mut self, slot: Slot, mut value: Val) -> Outcome<Val> {
        let (ty, _) = self.key(slot)?;
        let SlotInfo { typed, holds, .. } = self.interface.compiled().slots[slot as usize].clone();
        if holds != Declared::Any {
            value = self.stable(value);
            self.require_fit(&value, &holds)?;
        }
        if typed {
            value = self.split(value, &mut |this, value| match (ty.case(), value.case()) {
                (Some(Case::Int), Case::Float) if value.ty.may_be_whole => this.refuse_whole(),
                (Some(Case::Float), Case::Int | Case::Float)
                | (Some(Case::Text | Case::Choice), Case::Choice | Case::Text) => {
                    Ok(Val { expr: this.widen(value, &ty)?, ty: ty.clone() })
                }
                (declared, case) if declared == Some(case) => Ok(value),
                _ => this.fail(),
            })?;
        }
        self.grow(Holder::Key(slot), &value.ty)?;
        self.pass.keys_written.insert(slot);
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
