//! Closures that are given to the functions of arrays. Each becomes a function, and the call a loop.

use arbitree_agent::Text;
use arbitree_agent::builtins::{Builtin, Function};
use arbitree_agent::syntax::{Expr as Syntax, Kind};

use super::access::{Access, Link};
use super::calls::is_closure;
use super::convert::whole;
use super::functions::Routine;
use super::values::Val;
use super::{Holder, Outcome, This, Translator};
use crate::form::{Case, Expr, Literal, Operator, Stmt, all, assign, not, update, when};

pub(super) struct Closure<'s> {
    pub(super) id: usize,
    pub(super) params: &'s [Text],
    captures: Vec<Text>,
    body: &'s Syntax,
}

impl Translator<'_> {
    pub(super) fn refuse_closure<T>(&self) -> Outcome<T> {
        self.refuse(
            "it uses a closure other than as the first argument of an array's function, written in the call",
            "write it there, or write a `for` loop",
        )
    }

    /// The closure that is a call's first argument after its owner.
    pub(super) fn closure_of<'s>(&self, call: &'s Syntax) -> Outcome<Option<Closure<'s>>> {
        let arguments = match &call.kind {
            Kind::Method { arguments, .. } => arguments,
            Kind::Call { arguments, .. } => &arguments[1..],
            _ => &[],
        };
        let Some(closure) = arguments.iter().find(|argument| is_closure(argument)) else { return Ok(None) };
        match &closure.kind {
            Kind::Closure { params, body }
                if !arguments[1..].iter().any(is_closure) && self.callee(call)?.is_none() =>
            {
                let captures = closure.variables().into_iter().filter(|name| self.binding(name).is_some());
                Ok(Some(Closure { id: closure.id, params, captures: captures.cloned().collect(), body }))
            }
            _ => self.refuse_closure(),
        }
    }

    /// A variable that any closure uses is locked while a chain of its methods runs.
    pub(super) fn check_locks(&self, root: &Syntax, links: &[Link<'_>]) -> Outcome<()> {
        let Kind::Variable { module: None, name } = &root.kind else { return Ok(()) };
        let is_context = |binding: super::Binding| {
            &**name == "ctx"
                && matches!(binding.holder, Holder::Local(_, (_, 2..)))
                && !binding.is_captured
                && self.type_in(binding.holder).case() == Some(Case::Context)
        };
        let uses_it = |link: &Link<'_>| {
            let Access::Method(_, _, call) = link.access else { return false };
            call.parts().into_iter().skip(1).any(|it| is_closure(it) && it.variables().contains(name))
        };
        if links.iter().any(uses_it) && !self.binding(name).is_some_and(is_context) {
            return self.refuse(
                format!("a closure uses `{name}` while a method of `{name}` runs"),
                "let it use a copy",
            );
        }
        Ok(())
    }

    /// As in Rhai, the closure takes `first` and as many of the item and its index as it has parameters for.
    /// Without one for the item, that is its `this`.
    pub(super) fn call_closure(
        &mut self,
        closure: &Closure<'_>,
        first: &[Val],
        rest: &[Val],
    ) -> Outcome<Val> {
        let Closure { params, body, .. } = *closure;
        let (this, mut arguments) = match params.len().checked_sub(first.len()) {
            Some(0) if !rest.is_empty() => (This::Receiver, [&rest[..1], first].concat()),
            Some(count) if count <= rest.len() => (This::Unbound, [first, &rest[..count]].concat()),
            _ => return self.refuse("the closure has the wrong number of parameters", "correct them"),
        };
        for name in &closure.captures {
            arguments.push(self.variable(name)?);
        }
        let routine = Routine {
            file: self.frame.file,
            name: "closure",
            params,
            captures: Some(&closure.captures),
            body,
        };
        self.call_routine(&routine, this, arguments)
    }

    /// Whether its text, or that of a function that it may call, draws a number or changes the agent.
    pub(super) fn may_act(&self, closure: &Closure<'_>) -> bool {
        let Some(script) = &self.frame.script else { return false };
        let functions = || script.program.files.iter().flat_map(|file| &file.functions);
        let (mut waiting, mut seen, mut acts) = (vec![closure.body], Vec::new(), false);
        while let Some(code) = waiting.pop() {
            code.walk(&mut |part| {
                if let Some((_, name, _)) = part.as_call().filter(|call| !seen.contains(&call.1)) {
                    acts |= ["random", "emit", "set"].contains(seen.push_mut(name));
                    waiting.extend(functions().filter(|it| &*it.name == name).map(|it| &it.body));
                }
                true
            });
        }
        acts
    }

    /// Whether the closure gives true for an item. Rhai takes any other answer for false.
    fn holds_for(&mut self, closure: &Closure<'_>, item: &Val, index: Expr) -> Outcome<Expr> {
        let answer = self.call_closure(closure, &[], &[item.clone(), Val::new(Case::Int, index)])?;
        let answer = self.copied("answer", answer);
        let flag =
            if answer.ty.has(Case::Bool) { self.payload(&answer, Case::Bool).expr } else { false.into() };
        Ok(all([self.is(&answer, Case::Bool), flag]))
    }

    /// Calls a function that does not change its array.
    pub(super) fn call_with_closure(
        &mut self,
        name: &str,
        mut arguments: Vec<Val>,
        closure: &Closure<'_>,
    ) -> Outcome<Val> {
        let Some(function) = Builtin::called(name, arguments.len() + 1).and_then(|builtin| builtin.function)
        else {
            return self.refuse_function(name);
        };
        let others = Vec::from_iter(arguments.split_off(1).into_iter().map(|it| self.copied("argument", it)));
        self.split(arguments.remove(0), &mut |this, list| match (list.case(), function, &others[..]) {
            (Case::List, Function::Reduce, _) | (Case::List, _, []) => {
                // The closure may change the key that the list is read from.
                let list = this.copied("items", list);
                let (list, first) = (this.stable(list), others.first().cloned().unwrap_or_else(Val::unit));
                let most = this.most_items(&list);
                this.note_rounds(closure.id, most);
                this.go_through(name, function, &list, closure, first)
            }
            (Case::Unit | Case::Bool | Case::Int | Case::Float | Case::Time, ..)
                if function != Function::Print =>
            {
                this.fail()
            }
            _ => this.refuse_function(name),
        })
    }

    /// A variable for what the loop of a closure works out. It may come to hold more than it does at first.
    fn result_of(
        &mut self,
        closure: &Closure<'_>,
        name: &str,
        first: Val,
    ) -> Outcome<super::changes::Place<'static>> {
        self.declare(&name.into(), (closure.id, 1), first)?;
        Ok(super::changes::Place { variable: self.frame.variables.pop(), links: Vec::new() })
    }

    fn go_through(
        &mut self,
        name: &str,
        function: Function,
        list: &Val,
        closure: &Closure<'_>,
        first: Val,
    ) -> Outcome<Val> {
        let with_index = |item: Val, index: Expr| [item, Val::new(Case::Int, index)];
        match function {
            Function::Filter => {
                let kept = self.new_list("kept", list.ty.clone().constant_if(false))?;
                self.each_item(list, |this, item, index| {
                    let holds = this.holds_for(closure, &item, index)?;
                    this.choose(holds, &mut |this, holds| {
                        if holds { this.add_last(&kept, item.clone()) } else { Ok(Val::unit()) }
                    })
                })?;
                Ok(kept)
            }
            Function::Map => {
                let holder = Holder::Local(self.frame.instance, (closure.id, 1));
                let results = self.new_list(
                    "results",
                    list.ty.clone().constant_if(false).with_item(self.type_in(holder)),
                )?;
                self.each_item(list, |this, item, index| {
                    let result = this.call_closure(closure, &[], &with_index(item, index))?;
                    let result = this.copied("result", result);
                    // Until the next pass, the list may have no place for it.
                    let has_place = this.grow(holder, &result.ty)? == results.ty.item();
                    if has_place { this.add_last(&results, result) } else { Ok(Val::unit()) }
                })?;
                Ok(results)
            }
            Function::Any | Function::All | Function::Find | Function::IndexOf => {
                let found = self.new_local("found", Literal::Int(-1).into());
                self.each_item(list, |this, item, index| {
                    let holds = this.holds_for(closure, &item, index.clone())?;
                    let ends = if function == Function::All { not(holds) } else { holds };
                    this.push(when(ends, [assign(found.clone(), index), Stmt::Break]));
                    Ok(Val::unit())
                })?;
                let is_found = found.clone().at_least(whole(0));
                match function {
                    Function::Any => Ok(Val::flag(is_found)),
                    Function::All => Ok(Val::flag(not(is_found))),
                    Function::IndexOf => Ok(Val::new(Case::Int, found)),
                    _ if list.ty.item().cases().is_empty() => Ok(Val::unit()),
                    _ => self.choose(is_found, &mut |this, is_found| {
                        Ok(if is_found { this.item(list, found.clone()) } else { Val::unit() })
                    }),
                }
            }
            Function::Reduce | Function::FindMap => {
                let is_sum = function == Function::Reduce;
                let place = self.result_of(closure, if is_sum { "sum" } else { "found" }, first)?;
                self.each_item(list, |this, item, index| {
                    let so_far = Vec::from_iter(is_sum.then(|| this.read(&place)).transpose()?);
                    let result = this.call_closure(closure, &so_far, &with_index(item, index))?;
                    this.put(&place, result)?;
                    let result = this.read(&place)?;
                    if !is_sum {
                        this.push(when(not(this.is(&result, Case::Unit)), Stmt::Break));
                    }
                    Ok(Val::unit())
                })?;
                let result = self.read(&place)?;
                // The closure may have returned a constant itself.
                let may_be_constant =
                    closure.body.has(&|part| matches!(part.kind, Kind::Variable { module: Some(_), .. }));
                Ok(Val { ty: result.ty.constant_if(may_be_constant), ..result })
            }
            _ => self.refuse_function(name),
        }
    }

    /// Removes the items for which the closure does not give `keeps`, and returns them.
    pub(super) fn retain(&mut self, list: &Val, closure: &Closure<'_>, keeps: bool) -> Outcome<Val> {
        let removed = self.new_list("removed", list.ty.clone())?;
        if list.ty.item().cases().is_empty() {
            return Ok(removed);
        }
        let (length, most) = (self.length(list), self.most_items(list));
        let (length, position) = (self.new_local("length", length), self.new_local("position", whole(0)));
        self.note_rounds(closure.id, most);
        self.each_index(whole(0), length, most, |this, index| {
            let item = this.item(list, position.clone());
            let holds = this.holds_for(closure, &item, index)?;
            this.choose(holds, &mut |this, holds| {
                if holds == keeps {
                    this.push(update(position.clone(), Operator::Plus, whole(1)));
                } else {
                    this.add_last(&removed, item.clone())?;
                    this.close_gap(list, position.clone(), whole(1))?;
                }
                Ok(Val::unit())
            })
        })?;
        Ok(removed)
    }
}
