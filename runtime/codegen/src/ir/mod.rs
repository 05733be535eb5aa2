//! A small typed intermediate form: functions over one graph's state, without a heap.
//!
//! Whatever builds a [`Module`] may be naive. [`Module::simplify`] removes what is constant, empty or unused.

mod check;
mod expr;
mod fold;
mod helper;
mod liveness;
mod simplify;
mod stmt;
mod types;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use expr::{Expr, LeafCall, Literal, Name, Operator, Variable, all, any, local, not, variant};
pub(crate) use helper::{Helper, Receiver};
pub(crate) use stmt::{Arm, Block, Stmt, assign, block, define, either, give, mentions, update, visit, when};
pub(crate) use types::Type;

pub(crate) struct Function {
    pub(crate) name: String,
    /// A comment on the node that it belongs to.
    pub(crate) remark: String,
    pub(crate) parameters: Vec<Variable>,
    pub(crate) result: Type,
    pub(crate) body: Block,
}

/// Part of the state that lasts from tick to tick.
pub(crate) struct Field {
    pub(crate) holds: Type,
    pub(crate) first: Literal,
}

#[derive(Default)]
pub(crate) struct Module {
    /// Calls name them by their place here. The first ticks the whole graph.
    pub(crate) functions: Vec<Function>,
    pub(crate) fields: BTreeMap<Name, Field>,
    /// Constant arrays.
    pub(crate) tables: BTreeMap<Name, (Type, Vec<Literal>)>,
}

impl Module {
    /// The functions that the first one leads to, each after those that it calls. Calls form no circle.
    pub(crate) fn callees_first(&self) -> Vec<usize> {
        let (mut order, mut is_seen, mut waiting) =
            (Vec::new(), vec![false; self.functions.len()], vec![(0, false)]);
        while let Some((function, is_done)) = waiting.pop() {
            if is_done {
                order.push(function);
            } else if !std::mem::replace(&mut is_seen[function], true) {
                waiting.push((function, true));
                let start = waiting.len();
                visit(&self.functions[function].body, &mut |expr| {
                    if let Expr::Call(callee, ..) = expr {
                        waiting.push((*callee, false));
                    }
                });
                waiting[start..].reverse();
            }
        }
        order
    }

    /// Visits every expression of the functions that are in use.
    pub(crate) fn visit(&self, visitor: &mut impl FnMut(&Expr)) {
        self.callees_first().into_iter().for_each(|function| visit(&self.functions[function].body, visitor));
    }

    /// For each function, whether it needs the graph, and not just its arguments.
    pub(crate) fn needs_graph(&self) -> Vec<bool> {
        let mut needs = vec![false; self.functions.len()];
        for function in self.callees_first() {
            let mut found = function == 0;
            visit(&self.functions[function].body, &mut |expr| {
                found |= match expr {
                    Expr::Call(callee, ..) => needs[*callee],
                    Expr::Helper(helper, _) => helper.receiver() != Receiver::None,
                    other => {
                        matches!(other, Expr::Field(_) | Expr::Context(_) | Expr::Board(_) | Expr::Leaf(_))
                    }
                }
            });
            needs[function] = found;
        }
        needs
    }

    /// Names all that the code around the module must provide: helpers, members of the context, variants
    /// as `Type::Variant`, and `state`, `context`, `leaves` and `float` if there are such.
    pub(crate) fn needs(&self) -> BTreeSet<Name> {
        let mut needs = BTreeSet::new();
        self.visit(&mut |expr| match expr {
            Expr::Helper(helper, _) => {
                needs.insert(helper.name().into());
                needs.extend((helper.receiver() == Receiver::Context).then_some("context".into()));
            }
            Expr::Context(member) => needs.extend([member.name.clone(), "context".into()]),
            Expr::Board(_) => needs.extend(["context".into()]),
            Expr::Field(_) => needs.extend(["state".into()]),
            Expr::Leaf(_) => needs.extend(["leaves".into(), "context".into()]),
            Expr::Literal(Literal::Float(_)) => needs.extend(["float".into()]),
            Expr::Literal(Literal::NoNode) => needs.extend(["no_node".into()]),
            Expr::Literal(Literal::Named(of @ (Type::Outcome | Type::Call), name)) => {
                needs.extend([format!("{of:?}").into(), format!("{of:?}::{name}").into()]);
            }
            _ => {}
        });
        needs
    }
}
