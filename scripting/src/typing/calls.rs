//! Calls: of the script's own functions, of closures, and of Rhai's.

use std::mem;

use arbitree_agent::Text;
use arbitree_agent::builtins::{Builtin, Effect, Function as Modelled, Gives, Passes};
use arbitree_agent::cases::{Case, Cases};
use arbitree_agent::typing::Candidate;

use super::Checker;
use super::access::WORLD;
use super::state::State;
use super::ty::{Shape, Ty};
use crate::syntax::{Expr, Function, Kind, Name, print};

const DEEPEST_CALL: usize = 24;

/// The same call with the same arguments gives the same value, so a test of one holds for the other.
pub(super) fn path_of_call(name: &str, arguments: &[Expr], values: &[Ty]) -> Text {
    let argument = |(expr, value): (&Expr, &Ty)| {
        value.path.as_deref().filter(|path| path.len() < 200).map_or_else(|| print::plain(expr), Into::into)
    };
    format!("{name}({})", Vec::from_iter(arguments.iter().zip(values).map(argument)).join(", ")).into()
}

impl<'a> Checker<'a> {
    pub(super) fn call_function(&mut self, file: usize, function: &'a Function, arguments: Vec<Ty>) -> Ty {
        self.visited.insert(function.body.id);
        let arguments = function
            .params
            .iter()
            .zip(arguments)
            .map(|(name, value)| (name.clone(), self.with_path(value, name, &function.body)));
        let variables = arguments.collect();
        self.in_function(file, &function.body, variables)
    }

    /// Checks code that sees only these variables. What is known of values stays known.
    pub(super) fn in_function(&mut self, file: usize, body: &'a Expr, variables: Vec<(Text, Ty)>) -> Ty {
        if self.stack.len() > DEEPEST_CALL || self.stack.contains(&body.id) {
            return Ty::unknown();
        }
        self.stack.push(body.id);
        let (outer_file, outer_variables) =
            (mem::replace(&mut self.file, file), mem::replace(&mut self.state.variables, variables));
        let result = self.until_return(body);
        (self.file, self.state.variables) = (outer_file, outer_variables);
        self.stack.pop();
        result
    }

    fn until_return(&mut self, body: &'a Expr) -> Ty {
        let (returns, loops) = (mem::take(&mut self.returns), mem::take(&mut self.loops));
        let last = self.value(body);
        self.leave_function(last);
        let result;
        ((result, self.state), self.loops) = (mem::replace(&mut self.returns, returns), loops);
        result
    }

    /// A closure is checked where it is written, as code that may or may not run there.
    pub(super) fn closure(&mut self, params: &[Text], body: &'a Expr, arguments: &[Ty]) -> Ty {
        let before: State = self.fork();
        for (index, name) in params.iter().enumerate() {
            self.declare(name, arguments.get(index).cloned().unwrap_or_else(Ty::unknown), body);
        }
        let result = self.until_return(body);
        self.state.merge(before);
        result
    }

    fn call_own(&mut self, call: &'a Expr, arguments: &'a [Expr]) -> Option<Ty> {
        let (file, function) = self.program.callee(self.file, call)?;
        let values = Vec::from_iter(arguments.iter().map(|argument| self.followed(argument)));
        let path = path_of_call(&function.name, arguments, &values);
        let result = self.call_function(file, function, values);
        let own = result.path.clone().filter(|path| !path.contains('#'));
        Some(result.at(own.or(Some(path))))
    }

    pub(super) fn call(
        &mut self,
        call: &'a Expr,
        module: Option<&Text>,
        name: &Name,
        arguments: &'a [Expr],
    ) -> Ty {
        if matches!(call.kind, Kind::Call { shares_scope: true, .. }) {
            self.checked.params_read = None;
            self.state.variables.iter_mut().for_each(|(_, holds)| *holds = Ty::unknown());
        }
        if let Some(result) = self.call_own(call, arguments) {
            return result;
        }
        if let Some(file) = module.and_then(|alias| self.program.module(self.file, alias)) {
            let file = &self.program.files[file];
            let candidates =
                file.functions.iter().filter(|function| !function.is_private).map(|function| Candidate {
                    name: function.name.clone(),
                    description: format!("({})", function.params.join(", ")),
                    arguments: Some(function.params.len()),
                });
            let (namesakes, others): (Vec<_>, Vec<_>) =
                candidates.partition(|candidate| candidate.name == name.text);
            let message = format!(
                "`{}` has no function `{}` that takes {} arguments",
                file.path,
                name.text,
                arguments.len()
            );
            match namesakes.first() {
                Some(namesake) => drop(self.report(
                    self.site(name.at),
                    message,
                    format!("write `{}{}`", name.text, namesake.description),
                )),
                None => drop(self.report_unknown(
                    self.site(name.at),
                    &name.text,
                    message,
                    "add the function there",
                    others,
                )),
            }
        }
        let Some((first, rest)) = arguments.split_first() else { return Ty::unknown() };
        let receiver = self.followed(first);
        if Builtin::named(&name.text).is_some_and(Builtin::is_of_numbers) {
            self.require_present(&receiver, first);
        }
        self.built_in(first, &receiver, name, rest)
    }

    pub(super) fn method(
        &mut self,
        call: &'a Expr,
        of: &'a Expr,
        name: &Name,
        arguments: &'a [Expr],
        is_optional: bool,
    ) -> Ty {
        let is_own = self.program.callee(self.file, call).is_some();
        let takes_any = Builtin::named(&name.text).is_some_and(|builtin| builtin.owners == Cases::ANY);
        let receiver = self.receiver(of, is_optional || is_own || takes_any);
        if let Some(result) = self.call_own(call, arguments) {
            self.hand_over(&receiver);
            self.may_change(of, &receiver);
            return result;
        }
        let result = self.built_in(of, &receiver, name, arguments);
        if is_optional { result.or(Ty::unit()) } else { result }
    }

    /// Forgets what is in a variable that unknown code may have changed.
    fn may_change(&mut self, target: &'a Expr, holds: &Ty) {
        let is_data = |shape: &Shape| {
            matches!(
                shape,
                Shape::Map(..) | Shape::List(_) | Shape::Record(_) | Shape::Literal(..) | Shape::Choice(_)
            )
        };
        if holds.shapes.iter().any(is_data) && holds.path.as_deref() != Some(WORLD) {
            self.replace(target, Ty::unknown());
        }
    }

    fn replace(&mut self, target: &'a Expr, holds: Ty) {
        // A change to a part of `ctx` goes to a copy.
        let is_context = |holds: &mut Ty| holds.has(Case::Context);
        if let Some(Expr { kind: Kind::Variable { name, .. }, .. }) = target.root()
            && !self.state.variable(name).is_some_and(is_context)
        {
            self.assign(target, holds);
        }
    }

    /// A function of Rhai's or of Arbitree's, whose first argument is `of`.
    fn built_in(&mut self, of: &'a Expr, receiver: &Ty, name: &Name, arguments: &'a [Expr]) -> Ty {
        if receiver.has(Case::Context) {
            if let Some(result) = self.context_method(name, arguments) {
                return result;
            }
        } else if receiver.path.as_deref() == Some(WORLD) {
            if let Some(result) = self.query(name, arguments) {
                return result;
            }
            let is_of_maps = Builtin::named(&name.text).is_some_and(|builtin| {
                builtin.owners.has(Case::World)
                    && builtin.effect == Effect::Reads
                    && builtin.passes == Passes::Nothing
            });
            if !is_of_maps
                && !self.setting.interface.queries.is_empty()
                && self
                    .program
                    .files
                    .iter()
                    .all(|file| file.functions.iter().all(|own| own.name != name.text))
            {
                self.report_unknown(
                    self.site(name.at),
                    &name.text,
                    format!("the world has no query `{}`", name.text),
                    "",
                    self.queries(),
                );
            }
        }
        let Some(builtin) = Builtin::called(&name.text, 1 + arguments.len()) else {
            self.hand_over(receiver);
            arguments.iter().for_each(|argument| drop(self.value(argument)));
            self.may_change(of, receiver);
            return Ty::unknown();
        };
        if builtin.function == Some(Modelled::Contains) {
            let key = self.value(&arguments[0]);
            return self.contains(receiver, &key, of);
        }
        self.hand_over(receiver);
        self.of_table(builtin, of, receiver, arguments)
    }

    /// Checks a call by its row in the table of built-ins.
    fn of_table(&mut self, builtin: &Builtin, of: &'a Expr, receiver: &Ty, arguments: &'a [Expr]) -> Ty {
        let item = receiver.item().filter(|_| receiver.shapes.len() == 1);
        let passed = match (item, builtin.passes) {
            (None, _) | (_, Passes::Nothing) => Vec::new(),
            (Some(item), Passes::Item) => vec![item.clone()],
            (Some(item), Passes::TwoItems) => vec![item.clone(); 2],
            (Some(item), Passes::SumAndItem) => vec![Ty::unknown(), item.clone()],
        };
        let values = Vec::from_iter(arguments.iter().map(|argument| match &argument.kind {
            Kind::Closure { params, body } => self.closure(params, body, &passed),
            _ if builtin.is_of_numbers() => self.present(argument),
            _ => self.value(argument),
        }));
        if builtin.function == Some(Modelled::TypeOf) {
            self.note_test(receiver);
            self.state.facts.extend(receiver.path.clone());
        }
        match (builtin.effect, item, values.last()) {
            (Effect::Reads, ..) | (Effect::Changes, Some(_), _) => {}
            (Effect::Stores, Some(item), Some(added)) => {
                self.replace(of, Ty::list(item.clone().or(added.clone())))
            }
            _ => self.may_change(of, receiver),
        }
        let has_closure = matches!(arguments.first(), Some(Expr { kind: Kind::Closure { .. }, .. }));
        match (builtin.gives, item) {
            // A world without an interface may have a query of this name.
            (Gives::Always(Case::Unit), None) => Ty::unknown(),
            (Gives::Always(case), _) => case.into(),
            (Gives::Number, _) => super::operators::number_from(values.iter().chain([receiver])),
            (Gives::Item, Some(item)) => item.clone().or(Ty::unit()),
            (Gives::Items, Some(item)) => Ty::list(item.clone()),
            (Gives::Results, Some(_)) if has_closure => Ty::list(values[0].clone()),
            _ => Ty::unknown(),
        }
    }
}
