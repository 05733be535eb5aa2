//! The functions of scripts. Each is compiled anew for each node, and for each set of argument types.

use std::sync::Arc;

use arbitree_agent::syntax::{Expr as Syntax, Function as Source, Kind};
use arbitree_agent::{Call, Status, Text};

use super::access::Link;
use super::convert::to_float;
use super::flow::Use;
use super::guards::guard_changes;
use super::operators::is_text;
use super::ty::Ty;
use super::values::Val;
use super::{Frame, Holder, Instance, Outcome, Stop, This, Translator};
use crate::form::{
    Case, Expr, Function, Helper, LeafCall, Literal, Op, Origin, Stmt, Type, Variable, give, local,
};
use crate::names::remark;

const DEEPEST_CALLS: usize = 24;
const POSITION: Expr = local("position", Type::U32);

/// A function of the script: the index of its file, and its own index in that.
pub(super) type Callee = (usize, usize);

impl<'a> Translator<'a> {
    pub(super) fn callee(&self, call: &Syntax) -> Option<Callee> {
        let program = &self.frame.script.as_ref()?.program;
        let (file, function) = program.callee(self.frame.file, call)?;
        Some((file, program.files[file].functions.iter().position(|each| std::ptr::eq(each, function))?))
    }

    pub(super) fn call(&mut self, call: &Syntax) -> Outcome<Val> {
        let Kind::Call { module, name, arguments, shares_scope } = &call.kind else { return self.fail() };
        if *shares_scope {
            return self.refuse("it calls a function with `!`", "pass the variables as arguments");
        }
        if let Some(callee) = self.callee(call) {
            let arguments = self.values(arguments)?;
            return self.call_script(callee, This::Unbound, arguments);
        }
        if module.is_some() {
            return self.refuse(
                format!("the module has no function `{}` with these arguments", name.text),
                "correct the call",
            );
        }
        match arguments.split_first() {
            // Rhai lets its own functions change a variable that is their first argument.
            Some((first, others)) if matches!(first.kind, Kind::Variable { module: None, .. }) => {
                let mut others = self.values(others)?;
                if let Some(result) =
                    self.change_list(first, &[] as &[Link<'_>], false, &name.text, &others)?
                {
                    return Ok(result);
                }
                others.insert(0, self.value(first)?);
                self.call_library(&name.text, others)
            }
            _ => {
                let arguments = self.values(arguments)?;
                self.call_library(&name.text, arguments)
            }
        }
    }

    /// With [`This::Receiver`], the first argument is `this`.
    pub(super) fn call_script(&mut self, callee: Callee, this: This, arguments: Vec<Val>) -> Outcome<Val> {
        let Some(script) = self.frame.script.clone() else { return self.fail() };
        let source = &script.program.files[callee.0].functions[callee.1];
        if self.frame.callers.contains(&callee) || self.frame.callers.len() > DEEPEST_CALLS {
            return self.refuse(
                format!("`{}` calls itself, or is more than {DEEPEST_CALLS} calls deep", source.name),
                "write a loop",
            );
        }
        if source.this_type.is_some() {
            return self.refuse(
                format!("`{}` is a method of one type", source.name),
                "write it as a plain function",
            );
        }
        let names = Vec::from_iter(
            (this == This::Receiver).then(|| "this".into()).into_iter().chain(source.params.iter().cloned()),
        );
        let mut passed = Vec::new();
        for (name, argument) in names.iter().zip(&arguments) {
            // An argument that turns out to be unused is dropped, so its errors must come before the call.
            let argument = if argument.expr.has_effects() {
                self.copied(name, argument.clone())
            } else {
                argument.clone()
            };
            if argument.expr.holds() != Type::Nothing {
                passed.push(argument.expr);
            }
        }
        let types = Vec::from_iter(arguments.into_iter().map(|argument| argument.ty));
        let key = Instance {
            node: self.frame.node,
            claim: self.frame.claim,
            call: self.frame.call,
            callee,
            this: this.clone(),
            arguments: Some(types.clone()),
        };
        let instance = self.instances.insert_full(key).0;
        let ty = self.type_in(Holder::Result(instance));
        let holds =
            Some(self.pass.layouts.of(&ty)).filter(|holds| *holds != Type::Nothing).unwrap_or(Type::Unit);
        if !self.pass.instances.contains_key(&instance) {
            let file = &script.program.files[callee.0].path;
            let stem = file.rsplit(['/', '#']).next().unwrap_or_default().trim_end_matches(".rhai");
            let frame = Frame { instance, this, file: callee.0, result: holds.clone(), ..self.frame.inner() };
            let function = self.write_script_function(
                frame,
                &format!("{stem}_{}", source.name),
                callee,
                source,
                |this| {
                    for (index, (name, ty)) in (2..).zip(names.iter().zip(types)) {
                        let holds = this.pass.layouts.of(&ty);
                        let expr = match holds {
                            Type::Nothing => Val::unit().expr,
                            holds => {
                                let parameter = Variable { name: this.local_name(name).into(), holds };
                                Expr::Local(this.frame.parameters.push_mut(parameter).clone())
                            }
                        };
                        this.declare(name, (source.body.id, index), Val { ty, expr })?;
                    }
                    Ok(())
                },
            )?;
            self.pass.instances.insert(instance, function);
        }
        let function = self.pass.instances[&instance];
        let (call, is_ordered) =
            (Expr::Call(function, holds.clone(), passed), self.pass.ordered.contains(&function));
        self.frame.is_ordered |= is_ordered;
        self.frame.changes_graph |= self.pass.functions[function - 1].origin == Origin::ScriptThatChanges;
        match holds {
            // The function's first pass only finds its type.
            _ if ty != self.type_in(Holder::Result(instance)) => {
                let ty = self.type_in(Holder::Result(instance));
                Ok(Val { expr: Expr::Call(function, self.pass.layouts.of(&ty), Vec::new()), ty })
            }
            Type::Unit => {
                self.push(Stmt::Do(call));
                if ty.cases().is_empty() { self.fail() } else { Ok(Val { ty, ..Val::unit() }) }
            }
            _ if is_ordered => Ok(Val { ty, expr: self.new_local(&source.name, call) }),
            _ => Ok(Val { ty, expr: call }),
        }
    }

    fn write_script_function(
        &mut self,
        mut frame: Frame,
        name: &str,
        callee: Callee,
        source: &Source,
        bind: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<usize> {
        let file = frame.script.as_ref().map(|script| &script.program.files[callee.0].path);
        let about = remark(&format!("{}: {}", file.map_or("", |file| file), source.name));
        frame.callers.push(callee);
        frame.at = source.body.at;
        self.write_function(frame, name, Origin::Script, about, |this| {
            bind(this)?;
            this.translate(&source.body, Use::Returned)
        })
    }

    /// Returns the function's index in the module. One that is there already is not added again.
    pub(super) fn write_function(
        &mut self,
        frame: Frame,
        name: &str,
        origin: Origin,
        remark: String,
        write: impl FnOnce(&mut Self) -> Outcome<Val>,
    ) -> Outcome<usize> {
        let outer = std::mem::replace(&mut self.frame, frame);
        let written = write(self);
        let mut frame = std::mem::replace(&mut self.frame, outer);
        if let Err(refused @ Stop::Refused(_)) = written {
            return Err(refused);
        }
        let exit = frame.exit();
        if !frame.code.last().is_some_and(Stmt::leaves) {
            frame.code.push(exit.clone());
        }
        let changes = guard_changes(&mut frame.code, !frame.is_entry, &exit) || frame.changes_graph;
        let (key, next) = ((frame.parameters, frame.result, frame.code), self.pass.functions.len() + 1);
        let index = *self.pass.by_code.entry(key.clone()).or_insert(next);
        if index == next {
            if changes || frame.is_ordered {
                self.pass.ordered.insert(index);
            }
            self.pass.functions.push(Function {
                name: format!("run_{}", self.pass.function_names.fragment(name, "function")),
                remark,
                origin: if changes { Origin::ScriptThatChanges } else { origin },
                parameters: key.0,
                result: key.1,
                body: key.2,
            });
        }
        Ok(index)
    }

    /// The function that the rules call for the frame's node and call.
    pub(super) fn entry(&mut self) -> Outcome<usize> {
        let (Frame { node, call, .. }, script) = (&self.frame, self.frame.script.clone());
        let (node, call, Some(script)) = (*node, *call, script) else { return Err(Stop::Left) };
        let (file, arity) = (script.program.main(), arbitree_agent::script::arguments(call).len());
        let functions = &script.program.files[file].functions;
        let Some(index) = functions
            .iter()
            .position(|function| &*function.name == call.name() && function.params.len() == arity)
        else {
            return self.refuse(
                format!("the script has no function `{}` with {arity} arguments", call.name()),
                "add it",
            );
        };
        self.check_top_levels()?;
        let key = Instance {
            node,
            claim: self.frame.claim,
            call,
            callee: (file, index),
            this: This::Memory,
            arguments: None,
        };
        let (instance, source) = (self.instances.insert_full(key).0, &functions[index]);
        let result = if call == Call::Command { Type::Unit } else { LeafCall::result_of(call) };
        let frame =
            Frame { instance, this: This::Memory, file, result, is_entry: true, ..self.frame.inner() };
        let name = format!("{}_{}", self.interface.nodes[node as usize], call.name());
        self.pass.work = 0;
        self.write_script_function(frame, &name, (file, index), source, |this| {
            for (index, (name, value)) in source.params.iter().zip(this.entry_arguments(call)?).enumerate() {
                this.declare(name, (source.body.id, index + 2), value)?;
            }
            Ok(())
        })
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

    pub(super) fn type_of_commands(&self) -> Ty {
        self.contract.command.as_sent(&self.type_in(Holder::Commands))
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
            let value = self.data(value)?;
            return match self.frame.call {
                Call::GainControl | Call::LoseControl | Call::Halt | Call::Rule => {
                    self.discard(value);
                    self.leave_with(None)
                }
                Call::Command if !value.ty.has(Case::Unit) => {
                    self.emit(value).and_then(|_| self.leave_with(None))
                }
                _ => self.split(value, &mut Self::answer),
            };
        }
        let ty = self.grow(Holder::Result(self.frame.instance), &value.ty)?;
        let value = Val { expr: self.widen(value, &ty)?, ty };
        if value.expr.holds() == Type::Nothing {
            self.discard(value);
            return self.leave_with(None);
        }
        self.leave_with(Some(value.expr))
    }

    fn leave_with(&mut self, value: Option<Expr>) -> Outcome<Val> {
        self.push(value.map_or(Stmt::Return(None), give));
        Err(Stop::Left)
    }

    /// Returns one case of a value to the rules. One that is no answer to the call is an error.
    fn answer(&mut self, value: Val) -> Outcome<Val> {
        let answer = match (self.frame.call, value.case()) {
            (Call::Applicable | Call::Committed | Call::Check | Call::Verify, Case::Bool)
            | (Call::Cost, Case::Float) => value.expr,
            (Call::Verify, case) if is_text(case) => {
                self.discard(value);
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
            (Call::Command, _) => return self.emit(value).and_then(|_| self.leave_with(None)),
            _ => return self.fail(),
        };
        self.leave_with(Some(answer))
    }

    /// The top level of a file runs before each call, and is only compiled as constants.
    fn check_top_levels(&mut self) -> Outcome<()> {
        let Some(script) = self.frame.script.clone() else { return Ok(()) };
        for (file, source) in script.program.files.iter().enumerate() {
            for statement in &source.top_level {
                let mut is_constant =
                    matches!(statement.kind, Kind::Let { .. } | Kind::Import { .. } | Kind::Export { .. });
                statement.walk(&mut |part| {
                    is_constant &=
                        !matches!(part.kind, Kind::Assign { .. } | Kind::Throw(_) | Kind::Return(_));
                    true
                });
                if !is_constant {
                    (self.frame.file, self.frame.at) = (file, statement.at);
                    return self.refuse(
                        "the top level of the file does more than define constants",
                        "move that into a function",
                    );
                }
            }
        }
        Ok(())
    }

    /// `global::NAME`, `module::NAME`, or a name within another constant's definition.
    pub(super) fn top_level_constant(&mut self, module: Option<&str>, name: &Text) -> Outcome<Val> {
        let Some(script) = self.frame.script.clone() else { return self.fail() };
        let program: &Arc<_> = &script.program;
        let file = module
            .filter(|module| *module != "global")
            .map_or(Some(self.frame.file), |alias| program.module(self.frame.file, alias));
        let statements = file.map_or(&[][..], |file| &program.files[file].top_level);
        let exported = |statement: &Syntax| match &statement.kind {
            Kind::Export { name: own, alias } if alias == name && file != Some(self.frame.file) => {
                Some(own.clone())
            }
            _ => None,
        };
        let own_name = statements.iter().find_map(exported).unwrap_or(name.clone());
        // Within a definition, only the earlier ones are in scope.
        let visible = if module.is_some() { statements.len() } else { self.frame.constants_before };
        let definition = statements[..visible.min(statements.len())].iter().enumerate().rev().find_map(
            |(index, statement)| match &statement.kind {
                Kind::Let { name, value, is_const, is_exported } if *name == own_name => {
                    let is_listed = statements
                        .iter()
                        .any(|other| matches!(&other.kind, Kind::Export { name, .. } if *name == own_name));
                    module
                        .is_none_or(
                            |module| if module == "global" { *is_const } else { *is_exported || is_listed },
                        )
                        .then_some((index, value))
                }
                _ => None,
            },
        );
        let (Some(file), Some((index, value))) = (file, definition) else {
            return self.refuse(
                format!("`{name}` is not defined here"),
                match module {
                    None | Some("global") => {
                        "correct the name; a constant of the top level is `global::NAME`"
                    }
                    Some(_) => "correct the name, or write `export const` in the module",
                },
            );
        };
        if self.frame.constants_open > DEEPEST_CALLS {
            return self.refuse(
                format!("the constant `{name}` is defined through too many others"),
                "write its value out",
            );
        }
        let frame = &mut self.frame;
        let outer = (frame.file, frame.constants_before, std::mem::take(&mut frame.variables));
        frame.file = file;
        frame.constants_before = index;
        frame.constants_open += 1;
        let value = self.value(value);
        self.frame.constants_open -= 1;
        (self.frame.file, self.frame.constants_before, self.frame.variables) = outer;
        value
    }
}

fn status_literal(status: Status) -> Expr {
    Literal::Named(Type::Status, format!("{status:?}").into()).into()
}
