//! What the code around a module must provide.

use std::collections::BTreeMap;

use arbitree_agent::Call;
use indexmap::IndexSet;

use super::{Block, Expr, Helper, Literal, Module, Name, Op, Receiver, Type, visit};

/// Conditions by name. Those that are false are in it too, so that a misspelled name panics.
pub type Needs = BTreeMap<Name, bool>;

/// All but the names of helpers and of calls.
const NAMES: &str = "context tick micros now agent control_steps state leaves length send libm inexact float no_node \
    Call Outcome Outcome::Passed Outcome::Rejected Outcome::Empty Outcome::Finished";

impl Module {
    /// The helpers in use, each after those that its function calls.
    pub fn helpers(&self) -> IndexSet<Helper> {
        let mut helpers = IndexSet::new();
        for function in self.callees_first() {
            self.add_helpers(&self.functions[function].body, &mut helpers);
        }
        helpers
    }

    fn add_helpers(&self, code: &Block, helpers: &mut IndexSet<Helper>) {
        visit(code, &mut |expr| {
            if let Expr::Helper(helper, _) = expr
                && !helpers.contains(helper)
            {
                if let Some(function) = helper.function(self.is_32_bit()) {
                    self.add_helpers(&function.body, helpers);
                }
                helpers.insert(*helper);
            }
        });
    }

    /// Says of each helper, member of the context, variant and the like whether the module uses it.
    pub fn needs(&self) -> Needs {
        let names = NAMES.split(' ').chain(Helper::ALL.iter().map(|helper| helper.name())).map(Name::from);
        let calls = Call::ALL.map(|call| format!("Call::{call:?}").into());
        let mut needs: Needs = names.chain(calls).map(|name| (name, false)).collect();
        let mut need = |names: &[&str]| {
            for name in names {
                *needs.get_mut(*name).unwrap_or_else(|| unreachable!("`{name}` is not among the needs")) =
                    true;
            }
        };
        for helper in self.helpers() {
            need(&[helper.name()]);
            if helper.receiver() == Receiver::Context {
                need(&["context"]);
            }
        }
        self.visit(&mut |expr| match expr {
            Expr::Context(member) => need(&[&member.name, "context"]),
            Expr::Board(_) => need(&["context"]),
            Expr::Field(_) => need(&["state"]),
            Expr::Leaf(_) => need(&["leaves", "context"]),
            Expr::Op(Op::Length, ..) => need(&["length"]),
            Expr::Op(Op::Failed, ..) => need(&["fail"]),
            Expr::Op(Op::Send, ..) => need(&["send"]),
            Expr::Op(Op::Math("fabs" | "fmod"), ..) => {}
            Expr::Op(Op::Math("sqrt" | "floor" | "ceil" | "round" | "trunc"), ..) => need(&["libm"]),
            Expr::Op(Op::Math(_), ..) => need(&["libm", "inexact"]),
            Expr::Literal(Literal::Float(_)) => need(&["float"]),
            Expr::Literal(Literal::NoNode) => need(&["no_node"]),
            Expr::Literal(Literal::Named(of @ (Type::Outcome | Type::Call), name)) => {
                need(&[&format!("{of:?}"), &format!("{of:?}::{name}")]);
            }
            _ => {}
        });
        needs
    }
}
