//! A graph's rules as functions, for proofs. Each is asked as a verifier at the root is.

use std::rc::Rc;

use arbitree_agent::{Call, Status};

use super::sources::Script;
use super::ty::Ty;
use super::values::Val;
use super::{Frame, Outcome, Stop, Translator};
use crate::form::{Case, Op, Type};
use crate::model::ITEMS;

impl Translator<'_> {
    pub(super) fn translate_claims(&mut self, claims: &[Option<Rc<Script>>]) {
        for (index, script) in claims.iter().enumerate() {
            self.frame = Frame { claim: Some(index), ..Frame::new(0, Call::Verify, script.clone()) };
            let function = self.entry().map_err(|stop| match stop {
                Stop::Refused(problem) => problem.message,
                Stop::Left => "it is no correct Rhai".into(),
            });
            self.pass.claims.push(function);
        }
    }

    pub(super) fn commands_of_tick(&mut self) -> Val {
        let ty = Ty::list(self.type_of_commands(), ITEMS, false);
        Val { expr: Op::Commands.of(self.pass.layouts.of(&ty), []), ty }
    }

    /// A call of `active` or `status`.
    pub(super) fn ask_of_node(&mut self, function: &str, name: Val) -> Outcome<Val> {
        let Some(name) = name.ty.only_text().filter(|_| !name.expr.has_effects()).cloned() else {
            return self.refuse("the name of a node is not known before the run", "write it as a string");
        };
        if function == "active" {
            return Ok(Val::flag(Op::IsActive(name).of(Type::Bool, [])));
        }
        let ty = Ty::choice(Status::ALL.map(|status| status.name().into())).join(&Case::Unit.into());
        Ok(Val { expr: Op::StatusOf(name).of(self.pass.layouts.of(&ty), []), ty })
    }
}
