//! The functions that the rules call: what they are given, and what they may answer.

use arbitree_agent::{Call, Status, Text};

use super::convert::to_float;
use super::functions::Routine;
use super::operators::is_text;
use super::ty::Ty;
use super::values::Val;
use super::{Frame, Holder, Instance, Outcome, Stop, This, Translator};
use crate::form::{Case, Expr, Helper, LeafCall, Literal, Op, Stmt, Type, Variable, give, local};
use crate::live::{Door, Source};

const POSITION: Expr = local("position", Type::U32);

impl Translator<'_> {
    /// The function that the rules call for the frame's node and call.
    pub(super) fn entry(&mut self) -> Outcome<usize> {
        let (Frame { node, call, .. }, script) = (&self.frame, self.frame.script.clone());
        let (node, call, Some(script)) = (*node, *call, script) else { return Err(Stop::Left) };
        let (file, arity) = (script.program.main(), arbitree_agent::script::arguments(call).len());
        let functions = &script.program.files[file].functions;
        let Some(index) = functions
            .iter()
            .position(|it| &*it.name == call.name() && it.params.len() == arity && it.this_type.is_none())
        else {
            return self.refuse(
                format!("the script has no function `{}` with {arity} arguments", call.name()),
                "add it",
            );
        };
        self.check_files()?;
        let (source, memory) = (&functions[index], This::Memory(Vec::new()));
        let key = Instance {
            node,
            claim: self.frame.claim,
            call,
            callee: source.body.id,
            this: memory.clone(),
            arguments: None,
        };
        let instance = self.instances.insert_full(key).0;
        let result = if call == Call::Command { Type::Unit } else { LeafCall::result_of(call) };
        let frame = Frame {
            instance,
            this: memory,
            file,
            result,
            is_entry: true,
            cost: self.frame.cost,
            ..self.frame.inner()
        };
        let name = format!("{}_{}", self.interface.nodes[node as usize], call.name());
        self.pass.work = 0;
        if matches!(call, Call::Verify | Call::Cost) && source.body.variables().contains(&source.params[1]) {
            self.note_command_read();
        }
        let written = self.write_routine(frame, &name, &Routine::of(file, source), |this| {
            for (index, (name, value)) in source.params.iter().zip(this.entry_arguments(call)?).enumerate() {
                this.declare(name, (source.body.id, index + 2), value)?;
            }
            Ok(())
        });
        Ok(written?.0)
    }

    /// Declares the parameters that the rules pass, and makes the script's arguments of them.
    fn entry_arguments(&mut self, call: Call) -> Outcome<Vec<Val>> {
        if self.frame.claim.is_some() {
            return Ok(vec![Val::empty(Case::Context), self.commands_of_tick()]);
        }
        let mut parameter = |name: &'static str, holds: Type| {
            self.frame.names.fragment(name, "local");
            Expr::Local(self.frame.parameters.push_mut(Variable { name: name.into(), holds }).clone())
        };
        let mut arguments = vec![Val::empty(Case::Context)];
        match call {
            Call::Verify => {
                parameter("position", Type::U32);
                arguments.push(self.command_at_position());
            }
            Call::Cost => {
                let (_, active) = (parameter("position", Type::U32), parameter("active", Type::Bool));
                let command = self.choose(POSITION.below(Helper::Mark.of([])), &mut |this, is_there| {
                    Ok(if is_there { this.command_at_position() } else { Val::unit() })
                })?;
                arguments.extend([command, Val::flag(active)]);
            }
            Call::Next => {
                let last = parameter("last", Type::Step);
                arguments.push(self.choose(
                    last.clone().member("has_status", Type::Bool),
                    &mut |this, has_status| {
                        if has_status { this.last_step(&last) } else { Ok(Val::unit()) }
                    },
                )?);
            }
            Call::Command => self.frame.first_mark = Some(self.new_local("first_mark", Helper::Mark.of([]))),
            _ => {}
        }
        Ok(arguments)
    }

    /// A proof has the commands as they were sent. A device has them in the interface's type.
    pub(super) fn type_of_commands(&self) -> Ty {
        let sent = self.type_in(Holder::Commands);
        if self.is_live() {
            sent.join(&self.met(&Source::Command))
        } else if self.is_for_proof {
            sent
        } else {
            self.contract.command.as_sent(&sent)
        }
    }

    pub(super) fn command_at_position(&mut self) -> Val {
        let ty = self.type_of_commands();
        Val { expr: Op::CommandCopy.of(self.pass.layouts.of(&ty), [POSITION]), ty }
    }

    fn last_step(&mut self, last: &Expr) -> Outcome<Val> {
        let (status, name) = (last.clone().member("status", Type::Status), |status: Status| {
            Expr::from(Literal::Choice(status.name().into()))
        });
        let choice = [Status::Success, Status::Failure, Status::Running].into_iter().fold(
            name(Status::Skipped),
            |others, each| {
                Op::Select.of(Type::Choice, [status.clone().equals(status_literal(each)), name(each), others])
            },
        );
        let status = Val { ty: Ty::choice(Status::ALL.map(|status| status.name().into())), expr: choice };
        let index = Val::new(Case::Int, Op::Cast.of(Type::Int, [last.clone().member("child", Type::U32)]));
        self.record(vec![("index".into(), index), ("status".into(), status)])
    }

    /// Returns a value from the function.
    pub(super) fn give(&mut self, value: Val) -> Outcome<Val> {
        if self.frame.is_entry {
            return match self.frame.call {
                Call::GainControl | Call::LoseControl | Call::Halt | Call::Rule => {
                    self.discard(value);
                    self.leave_with(None)
                }
                Call::Command if !value.ty.has(Case::Unit) => self.answer_with_command(value),
                _ => self.split(value, &mut Self::answer),
            };
        }
        let value = if self.frame.this == This::ChangedReceiver { self.with_receiver(value)? } else { value };
        let ty = self.grow(Holder::Result(self.frame.instance), &value.ty)?;
        let value = Val { expr: self.widen(value, &ty)?, ty };
        if value.expr.holds() == Type::Nothing {
            self.discard(value);
            return self.leave_with(None);
        }
        self.leave_with(Some(value.expr))
    }

    fn answer_with_command(&mut self, command: Val) -> Outcome<Val> {
        if self.is_live() { self.send(Door::Answer, command) } else { self.emit(command) }?;
        self.leave_with(None)
    }

    fn leave_with(&mut self, value: Option<Expr>) -> Outcome<Val> {
        self.push(value.map_or(Stmt::Return(None), give));
        Err(Stop::Left)
    }

    /// Returns one case of a value to the rules. One that is no answer to the call is an error.
    fn answer(&mut self, value: Val) -> Outcome<Val> {
        let value = self.in_seconds(value)?;
        let answer = match (self.frame.call, value.case()) {
            (Call::Applicable | Call::Committed | Call::Check | Call::Verify, Case::Bool)
            | (Call::Cost, Case::Float) => value.expr,
            (Call::Verify, case) if is_text(case) && self.frame.claim.is_none() => {
                if self.is_live() {
                    self.remark(Door::Reason, value)?;
                } else {
                    self.discard(value);
                }
                false.into()
            }
            (Call::Cost, Case::Int) => to_float(value.expr),
            (Call::Next, Case::Int) => Helper::ToChild.of([value.expr]),
            (Call::Tick | Call::Next, Case::Message) => return self.refuse_message(),
            (call @ (Call::Tick | Call::Next), Case::Choice | Case::Text) => {
                let is_possible = |name: &Text| value.case() == Case::Text || value.ty.choices.contains(name);
                let names = Vec::from_iter(
                    Status::ALL.map(|status| Text::from(status.name())).into_iter().filter(is_possible),
                );
                let value = self.stable(value);
                return self.match_text(&value, &names, &mut |this, name| match name
                    .and_then(|name| Status::from_name(name))
                {
                    Some(status) if call == Call::Tick => this.leave_with(Some(status_literal(status))),
                    Some(status) => this.leave_with(Some(Helper::ToReturn.of([status_literal(status)]))),
                    None => this.fail(),
                });
            }
            (Call::Command, Case::Unit) => {
                self.discard(value);
                let first_mark = self.frame.first_mark.clone().unwrap_or(0.into());
                self.fail_unless(Helper::Mark.of([]).above(first_mark))?;
                return self.leave_with(None);
            }
            (Call::Command, _) => return self.answer_with_command(value),
            _ => return self.fail(),
        };
        self.leave_with(Some(answer))
    }
}

fn status_literal(status: Status) -> Expr {
    Literal::Named(Type::Status, format!("{status:?}").into()).into()
}
