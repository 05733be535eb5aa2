//! The functions and closures of scripts. Each is compiled anew for each node, and for each set of argument types.

use arbitree_agent::Text;
use arbitree_agent::syntax::{Expr as Syntax, Function as Source, Kind};

use super::cost::Cost;
use super::flow::Use;
use super::guards::guard_changes;
use super::modules::Callee;
use super::values::Val;
use super::{Frame, Holder, Instance, Outcome, Stop, This, Translator};
use crate::form::{Expr, Function, Origin, Stmt, Type, Variable};
use crate::names::remark;

const DEEPEST_CALLS: usize = 24;

/// A function or a closure.
pub(super) struct Routine<'s> {
    pub(super) file: usize,
    pub(super) name: &'s str,
    pub(super) params: &'s [Text],
    /// The variables that a closure uses, which follow its own arguments. `None` for a function.
    pub(super) captures: Option<&'s [Text]>,
    pub(super) body: &'s Syntax,
}

impl<'s> Routine<'s> {
    pub(super) fn of(file: usize, source: &'s Source) -> Self {
        Self { file, name: &source.name, params: &source.params, captures: None, body: &source.body }
    }
}

impl Translator<'_> {
    /// For a receiver, the first argument is `this`.
    pub(super) fn call_script(
        &mut self,
        (file, index): Callee,
        this: This,
        arguments: Vec<Val>,
    ) -> Outcome<Val> {
        let Some(script) = self.frame.script.clone() else { return self.fail() };
        self.call_routine(&Routine::of(file, &script.program.files[file].functions[index]), this, arguments)
    }

    pub(super) fn call_routine(
        &mut self,
        routine: &Routine<'_>,
        this: This,
        arguments: Vec<Val>,
    ) -> Outcome<Val> {
        let Routine { name, body, captures, .. } = *routine;
        if self.frame.callers.contains(&body.id) || self.frame.callers.len() > DEEPEST_CALLS {
            return self.refuse(
                format!("`{name}` calls itself, or is more than {DEEPEST_CALLS} calls deep"),
                "write a loop",
            );
        }
        let receiver = matches!(this, This::Receiver | This::ChangedReceiver).then(|| Text::from("this"));
        let own_count = receiver.iter().len() + routine.params.len();
        let names = Vec::from_iter(
            receiver.into_iter().chain([routine.params, captures.unwrap_or_default()].concat()),
        );
        let (mut passed, mut types) = (Vec::new(), Vec::new());
        for (name, argument) in names.iter().zip(arguments) {
            // An argument that turns out to be unused is dropped, so its errors must come before the call.
            let argument = if argument.expr.has_effects() { self.copied(name, argument) } else { argument };
            passed.extend(Some(argument.expr).filter(|expr| expr.holds() != Type::Nothing));
            types.push(argument.ty);
        }
        let key = Instance {
            node: self.frame.node,
            claim: self.frame.claim,
            call: self.frame.call,
            callee: body.id,
            this: this.clone(),
            arguments: Some(types.clone()),
        };
        let instance = self.instances.insert_full(key).0;
        let ty = self.type_in(Holder::Result(instance));
        let holds =
            Some(self.pass.layouts.of(&ty)).filter(|holds| *holds != Type::Nothing).unwrap_or(Type::Unit);
        if !self.pass.instances.contains_key(&instance) {
            let path = self.path_of(routine.file);
            let stem = path.rsplit(['/', '#']).next().unwrap_or_default().trim_end_matches(".rhai");
            let imports = if captures.is_some() { self.frame.imports.clone() } else { Vec::new() };
            let frame = Frame {
                instance,
                this,
                imports,
                file: routine.file,
                result: holds.clone(),
                ..self.frame.inner()
            };
            let written = self.write_routine(frame, &format!("{stem}_{name}"), routine, |this| {
                for (index, (name, ty)) in names.iter().zip(types).enumerate() {
                    let expr = match this.pass.layouts.of(&ty) {
                        Type::Nothing => Val::unit().expr,
                        holds => {
                            let parameter = Variable { name: this.local_name(name).into(), holds };
                            Expr::Local(this.frame.parameters.push_mut(parameter).clone())
                        }
                    };
                    let (id, value) = ((body.id, index + 2), Val { ty, expr });
                    // A receiver and a captured variable are no copies.
                    if index >= own_count || &**name == "this" {
                        this.bind(name, id, value)
                    } else {
                        this.declare(name, id, value)
                    }?;
                    this.frame
                        .variables
                        .last_mut()
                        .into_iter()
                        .for_each(|it| it.is_captured = index >= own_count);
                }
                Ok(())
            })?;
            self.pass.instances.insert(instance, written);
        }
        let (function, cost) = self.pass.instances[&instance];
        self.charge_call(cost, if captures.is_some() { 5 } else { 2 });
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
            _ if is_ordered => Ok(Val { ty, expr: self.new_local(name, call) }),
            _ => Ok(Val { ty, expr: call }),
        }
    }

    fn path_of(&self, file: usize) -> Text {
        self.frame.script.as_ref().map(|script| script.program.files[file].path.clone()).unwrap_or_default()
    }

    /// Returns the function's index in the module, and what a call of it costs the interpreter.
    pub(super) fn write_routine(
        &mut self,
        mut frame: Frame,
        name: &str,
        routine: &Routine<'_>,
        bind: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<(usize, Cost)> {
        let about = remark(&format!("{}: {}", self.path_of(routine.file), routine.name));
        frame.callers.push(routine.body.id);
        frame.at = routine.body.at;
        routine.body.walk(&mut |part| {
            let is_closure = matches!(part.kind, Kind::Closure { .. });
            frame.captured.extend(is_closure.then(|| part.variables()).into_iter().flatten().cloned());
            !is_closure
        });
        let mut cost = Cost::default();
        let function = self.write_function(frame, name, Origin::Script, about, |this| {
            let written = bind(this).and_then(|()| this.translate(routine.body, Use::Returned));
            cost = this.frame.cost;
            if this.frame.is_entry && !matches!(written, Err(Stop::Refused(_))) {
                this.check_cost()?;
            }
            written
        })?;
        Ok((function, cost))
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
}
