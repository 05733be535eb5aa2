//! A small typed intermediate form: functions over one graph's state, without a heap.
//!
//! Whatever builds a [`Module`] may be naive. [`Module::simplify`] removes what is constant, empty or unused.

mod check;
mod data;
mod expr;
mod fold;
mod helper;
mod helper_functions;
mod liveness;
mod needs;
mod simplify;
mod stmt;
mod types;

use arbitree_core::StateVariable;

use std::collections::BTreeMap;

pub use arbitree_agent::cases::Case;
pub use data::{Data, Definitions, Form, Member, NO_CHOICE, Op, Query, ZERO_CHOICE};
pub use expr::{Expr, LeafCall, Literal, Name, Operator, Variable, all, any, local, not, variant};
pub use helper::{Helper, Receiver};
pub use needs::Needs;
pub(crate) use stmt::block;
pub use stmt::{Arm, Block, Stmt, assign, define, either, give, mentions, update, visit, when};
pub use types::Type;

/// A script's function is never inlined, so that it keeps its name and its lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Rule,
    Script,
    /// It converts a script's value to another type, and belongs to no line.
    Conversion,
    /// It is the function of a [`Helper`].
    Helper,
    /// It changes the graph, or calls the user's code.
    ScriptThatChanges,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// A comment on the node that it belongs to.
    pub remark: String,
    pub origin: Origin,
    pub parameters: Vec<Variable>,
    pub result: Type,
    pub body: Block,
}

/// Part of the state that lasts from tick to tick.
#[derive(Clone)]
pub struct Field {
    pub holds: Type,
    pub first: Literal,
    /// `None` for an array with an item for each action.
    pub owner: Option<arbitree_agent::NodeIndex>,
    /// What it is to its owner.
    pub variable: StateVariable,
}

#[derive(Default)]
pub struct Module {
    /// Calls name them by their index here. The first ticks the whole graph.
    pub functions: Vec<Function>,
    pub fields: BTreeMap<Name, Field>,
    /// Constant arrays.
    pub tables: BTreeMap<Name, (Type, Vec<Literal>)>,
    /// `None` unless scripts are compiled.
    pub scripts: Option<Definitions>,
}

impl Module {
    pub fn is_32_bit(&self) -> bool {
        self.scripts.as_ref().is_some_and(|scripts| scripts.is_32_bit)
    }

    pub fn query(&self, index: usize) -> &str {
        self.scripts.as_ref().map_or("", |scripts| &scripts.queries[index].name)
    }

    pub fn streamed_fields(&self) -> impl Iterator<Item = (&Name, &Field)> {
        self.fields.iter().filter(|(_, field)| field.variable.is_streamed())
    }

    /// The fields that say which option of an arbitrator has control.
    pub fn holders(&self) -> impl Iterator<Item = &Name> {
        self.fields.iter().filter(|(_, field)| field.variable == StateVariable::Holder).map(|(name, _)| name)
    }

    /// The operations of scripts that are in use.
    pub fn ops(&self) -> indexmap::IndexSet<Op> {
        let mut ops = indexmap::IndexSet::new();
        self.visit(&mut |expr| ops.extend(if let Expr::Op(op, ..) = expr { Some(op.clone()) } else { None }));
        ops
    }

    /// The constants that are in use, with their indices.
    pub fn constants(&self) -> Vec<(usize, &Expr)> {
        let Some(scripts) = &self.scripts else { return Vec::new() };
        let ops = self.ops();
        scripts
            .constants
            .iter()
            .enumerate()
            .filter(|(index, _)| ops.contains(&Op::Constant(*index)))
            .collect()
    }

    /// The functions that the first one leads to, each after those that it calls. Calls form no circle.
    pub fn callees_first(&self) -> Vec<usize> {
        callees_first(self.functions.len(), |function| callees_of(&self.functions[function].body))
    }

    /// Visits every expression of the functions that are in use.
    pub fn visit(&self, visitor: &mut impl FnMut(&Expr)) {
        self.callees_first().into_iter().for_each(|function| visit(&self.functions[function].body, visitor));
    }

    /// For each function, whether it needs the graph, and not just its arguments.
    pub fn needs_graph(&self) -> Vec<bool> {
        let mut needs = vec![false; self.functions.len()];
        for function in self.callees_first() {
            let mut found = function == 0;
            visit(&self.functions[function].body, &mut |expr| {
                found |= match expr {
                    Expr::Call(callee, ..) => needs[*callee],
                    Expr::Op(op, ..) => op.needs_graph(),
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
}

/// The function of each call, in order.
fn callees_of(body: &Block) -> Vec<usize> {
    let mut callees = Vec::new();
    visit(body, &mut |expr| {
        if let Expr::Call(callee, ..) = expr {
            callees.push(*callee);
        }
    });
    callees
}

fn callees_first(count: usize, callees_of: impl Fn(usize) -> Vec<usize>) -> Vec<usize> {
    let (mut order, mut is_seen, mut waiting) = (Vec::new(), vec![false; count], vec![(0, false)]);
    while let Some((function, is_done)) = waiting.pop() {
        if is_done {
            order.push(function);
        } else if !std::mem::replace(&mut is_seen[function], true) {
            waiting.push((function, true));
            waiting.extend(callees_of(function).into_iter().rev().map(|callee| (callee, false)));
        }
    }
    order
}
