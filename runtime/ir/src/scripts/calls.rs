//! Calls as scripts write them: of functions, and of methods that may change what they are called on.

use arbitree_agent::builtins::{Builtin, Effect};
use arbitree_agent::syntax::{Expr as Syntax, Kind};

use super::access::{Access, Link};
use super::changes::Place;
use super::cost::CALL;
use super::modules::Callee;
use super::values::Val;
use super::{Outcome, This, Translator};
use crate::form::Case;

/// The fields in which a method that changes `this` returns that and its result. No script can write these names.
const RESULT: &str = "result\0";
const RECEIVER: &str = "this\0";

pub(super) fn is_closure(argument: &Syntax) -> bool {
    matches!(argument.kind, Kind::Closure { .. })
}

fn is_this(syntax: &Syntax) -> bool {
    syntax.root().is_some_and(|root| matches!(root.kind, Kind::This))
}

fn changes_owner(name: &str, count: usize) -> bool {
    Builtin::called(name, count).is_some_and(|builtin| builtin.effect != Effect::Reads)
}

impl Translator<'_> {
    /// Rhai reads a first argument that is just a variable after all the others.
    pub(super) fn arguments<'s>(&mut self, all: impl IntoIterator<Item = &'s Syntax>) -> Outcome<Vec<Val>> {
        let all = Vec::from_iter(all);
        let Some((first, others)) = all.split_first() else { return Ok(Vec::new()) };
        if !matches!(first.kind, Kind::Variable { module: None, .. } | Kind::This) {
            return self.values(all);
        }
        let others = self.values(others.iter().copied())?;
        Ok([vec![self.value(first)?], others].concat())
    }

    pub(super) fn call(&mut self, call: &Syntax) -> Outcome<Val> {
        let Kind::Call { name, arguments, shares_scope, .. } = &call.kind else { return self.fail() };
        if *shares_scope {
            return self.refuse("it calls a function with `!`", "pass the variables as arguments");
        }
        self.charge(CALL);
        if let Some(callee) = self.callee(call)? {
            let arguments = self.arguments(arguments)?;
            return self.call_script(callee, This::Unbound, arguments);
        }
        let Some((first, others)) = arguments.split_first() else {
            return self.call_library(&name.text, Vec::new());
        };
        let others = others.iter().filter(|argument| !is_closure(argument));
        let link = |values| Link::new(Access::Method(name.text.clone(), values, call), name.at);
        // Rhai lets its own functions change a variable that is their first argument.
        if changes_owner(&name.text, arguments.len())
            && matches!(first.kind, Kind::Variable { module: None, .. } | Kind::This)
        {
            if first.variables().iter().any(|name| self.frame.captured.contains(*name)) {
                let message = format!("`{}` changes a copy here, as a closure uses the variable", name.text);
                return self.refuse(message, "call it as a method");
            }
            let others = self.values(others)?;
            return self.follow_from(first, vec![link(others)]);
        }
        let mut values = self.arguments([first].into_iter().chain(others))?;
        self.method(values.remove(0), &link(values))
    }

    /// Whether a call may change the value that it is called on.
    pub(super) fn changes_receiver(&self, call: &Syntax) -> Outcome<bool> {
        Ok(match (self.callee(call)?, &call.kind) {
            (Some(callee), _) => self.changes_this(callee, &mut Vec::new()),
            (None, Kind::Method { name, arguments, .. }) => changes_owner(&name.text, 1 + arguments.len()),
            (None, Kind::Call { name, arguments, .. }) => changes_owner(&name.text, arguments.len()),
            _ => false,
        })
    }

    fn changes_this(&self, (file, index): Callee, seen: &mut Vec<usize>) -> bool {
        let Some(script) = self.frame.script.as_ref().filter(|_| !seen.contains(&index)) else {
            return false;
        };
        seen.push(index);
        let (functions, mut changes) = (&script.program.files[file].functions, false);
        functions[index].body.walk(&mut |part| {
            changes |= match &part.kind {
                Kind::Assign { target, .. } => is_this(target),
                Kind::Call { name, arguments, .. } => {
                    arguments.first().is_some_and(is_this) && changes_owner(&name.text, arguments.len())
                }
                Kind::Method { of, name, arguments, .. } if is_this(of) => {
                    let own = functions
                        .iter()
                        .position(|it| it.name == name.text && it.params.len() == arguments.len());
                    own.map_or(changes_owner(&name.text, 1 + arguments.len()), |own| {
                        self.changes_this((file, own), seen)
                    })
                }
                _ => false,
            };
            true
        });
        changes
    }

    /// Calls a method on a value that is in no variable, or that the method does not change.
    pub(super) fn method(&mut self, owner: Val, link: &Link<'_>) -> Outcome<Val> {
        let Access::Method(name, arguments, call) = &link.access else { return self.fail() };
        let callee = self.callee(call)?;
        if self.changes_receiver(call)?
            && (callee.is_some()
                || owner.ty.case() != Some(Case::Context) && owner.ty.case() != Some(Case::World))
        {
            let owner = self.data(owner)?;
            let place = self.temporary(call.id, owner)?;
            return self.change_by_method(&place, link);
        }
        let owner = if callee.is_some() { self.with_keys_read(owner)? } else { owner };
        let arguments = [vec![owner], arguments.clone()].concat();
        match (callee, self.closure_of(call)?) {
            (Some(callee), None) => self.call_script(callee, This::Receiver, arguments),
            (None, None) => self.call_library(name, arguments),
            (_, Some(closure)) => self.call_with_closure(name, arguments, &closure),
        }
    }

    pub(super) fn change_by_method(&mut self, place: &Place<'_>, link: &Link<'_>) -> Outcome<Val> {
        let Access::Method(name, arguments, call) = &link.access else { return self.fail() };
        let arguments =
            Vec::from_iter(arguments.iter().map(|argument| self.copied("argument", argument.clone())));
        let (callee, closure) = (self.callee(call)?, self.closure_of(call)?);
        let (Some(callee), Some(script)) = (callee, self.frame.script.clone()) else {
            return self.change_by_builtin(place, call.id, name, &arguments, closure.as_ref());
        };
        let (receiver, body) = (self.read(place)?, &script.program.files[callee.0].functions[callee.1].body);
        let replaces = body.has(
            &|part| matches!(&part.kind, Kind::Assign { target, .. } if matches!(target.kind, Kind::This)),
        );
        if replaces && receiver.ty.has(Case::Unit) && !place.links.is_empty() {
            return self.refuse(
                format!("`{name}` assigns to `this`, which may be a field that is absent"),
                "return the new value, and assign that",
            );
        }
        if place.is_memory() {
            // What it has done before an error stays, so it works on the state itself.
            let Some(path) = place.links.iter().map(|link| link.key().cloned()).collect() else {
                return self.refuse(
                    format!("`{name}` changes an item of `this`"),
                    "copy the item into a variable, and assign that back",
                );
            };
            self.discard(receiver);
            return self.call_script(callee, This::Memory(path), arguments);
        }
        let both = self.call_script(callee, This::ChangedReceiver, [vec![receiver], arguments].concat())?;
        let both = self.copied("changed", both);
        let changed = self.member(&both, RECEIVER);
        self.split(changed, &mut |this, changed| match changed.case() {
            Case::Unit if !replaces => Ok(Val::unit()),
            _ => this.put(place, changed),
        })?;
        Ok(self.member(&both, RESULT))
    }

    /// What a method that changes `this` returns.
    pub(super) fn with_receiver(&mut self, result: Val) -> Outcome<Val> {
        let receiver = self.this()?;
        self.plain_record(vec![(RESULT.into(), result), (RECEIVER.into(), receiver)])
    }
}
