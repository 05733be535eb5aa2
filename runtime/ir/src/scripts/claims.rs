//! A graph's rules as functions, for proofs and live runs. Each is asked as a verifier at the root is.

use std::rc::Rc;

use arbitree_agent::syntax::{Expr as Syntax, Kind, Program};
use arbitree_agent::{Call, Status};

use super::sources::Script;
use super::ty::Ty;
use super::values::Val;
use super::{Frame, Outcome, Stop, Translator};
use crate::form::{Case, Expr, Literal, Op, Type};
use crate::live::{Door, Source};
use crate::model::{Claim, ITEMS};

/// Whether a claim asks more of the commands than how many there are.
fn reads_items(program: &Program) -> bool {
    let is_commands = |part: &Syntax| matches!(&part.kind, Kind::Variable { module: None, name } if ["command", "commands"].contains(&&**name));
    let (file, mut found) = (&program.files[program.main()], false);
    // The first statement only gives the commands their name.
    for statement in file.functions.iter().flat_map(|function| function.body.statements()).skip(1) {
        statement.walk(&mut |part| {
            found |= is_commands(part);
            !matches!(&part.kind, Kind::Field { of, name, .. } | Kind::Method { of, name, .. }
                if is_commands(of) && ["len", "is_empty"].contains(&&*name.text) && part.parts().len() == 1)
        });
    }
    found || file.functions.len() > 1
}

impl Translator<'_> {
    pub(super) fn translate_claims(&mut self, claims: &[Option<Rc<Script>>]) {
        for (index, script) in claims.iter().enumerate() {
            self.frame = Frame { claim: Some(index), ..Frame::new(0, Call::Verify, script.clone()) };
            let reads_items = script.as_ref().is_some_and(|script| reads_items(&script.program));
            let function =
                self.entry().map(|function| Claim { function, reads_items }).map_err(|stop| match stop {
                    Stop::Refused(problem) => problem.message,
                    Stop::Left => "it is no correct Rhai".into(),
                });
            self.pass.claims.push(function);
        }
    }

    pub(super) fn type_of_claims_commands(&self) -> Ty {
        Ty::list(self.type_of_commands(), ITEMS, false).join(&self.met(&Source::Commands))
    }

    pub(super) fn commands_of_tick(&mut self) -> Val {
        let (ty, op) =
            (self.type_of_claims_commands(), if self.is_live() { Op::CommandCopy } else { Op::Commands });
        Val { expr: op.of(self.pass.layouts.of(&ty), []), ty }
    }

    /// A call of `active` or `status`.
    pub(super) fn ask_of_node(&mut self, function: &str, name: Val) -> Outcome<Val> {
        let Some(name) = name.ty.only_text().filter(|_| !name.expr.has_effects()).cloned() else {
            return self.refuse("the name of a node is not known before the run", "write it as a string");
        };
        let ty = Ty::choice(Status::ALL.map(|status| status.name().into())).or(Case::Unit);
        if self.is_live() {
            let status = self.fetch(Door::Status(name, ty.clone()), ty, Vec::new());
            if function != "active" {
                return Ok(status);
            }
            return self.split(status, &mut |_, status| {
                let running = Expr::from(Literal::Choice(Status::Running.name().into()));
                Ok(Val::flag(if status.case() == Case::Unit {
                    false.into()
                } else {
                    status.expr.equals(running)
                }))
            });
        }
        if function == "active" {
            return Ok(Val::flag(Op::IsActive(name).of(Type::Bool, [])));
        }
        Ok(Val { expr: Op::StatusOf(name).of(self.pass.layouts.of(&ty), []), ty })
    }
}
