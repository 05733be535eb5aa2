//! Simplifying across functions: inlining trivial ones, and dropping what nothing reads.

use arbitree_core::StateVariable;

use std::collections::HashSet;

use super::expr::{Expr, Name};
use super::fold::{effects_of, folded};
use super::liveness::remove_dead_stores;
use super::stmt::{Block, Stmt, mentions, replace, rewrite};
use super::{Function, Module, Origin, callees_first, callees_of};

/// A function whose body has at most this many parts is inlined however often it is called.
const SMALL: usize = 3;

/// What the passes know of each function, so that the later ones skip those that cannot change.
struct Progress {
    callees: Vec<Vec<usize>>,
    calls: Vec<usize>,
    is_settled: Vec<bool>,
}

impl Module {
    pub fn simplify(&mut self) {
        self.functions.shrink_to_fit();
        let mut progress = Progress {
            callees: self.functions.iter().map(|function| callees_of(&function.body)).collect(),
            calls: Vec::new(),
            is_settled: vec![false; self.functions.len()],
        };
        while self.simplify_functions(&mut progress) || self.remove_unread_fields(&mut progress) {}
        let mut tables = HashSet::new();
        for function in &mut self.functions {
            super::visit(&function.body, &mut |expr| {
                if let Expr::Table(table) = expr {
                    tables.insert(table.name.clone());
                }
            });
            declare_once(&mut function.body, &mut Vec::new());
        }
        self.tables.retain(|name, _| tables.contains(name));
    }

    /// One pass. It empties the functions that are not in use. Returns whether anything has changed.
    fn simplify_functions(&mut self, progress: &mut Progress) -> bool {
        let count = self.functions.len();
        let (order, mut calls) =
            (callees_first(count, |function| progress.callees[function].clone()), vec![0; count]);
        order.iter().flat_map(|&function| &progress.callees[function]).for_each(|&callee| calls[callee] += 1);
        (1..count)
            .filter(|&function| calls[function] == 0)
            .for_each(|unused| self.functions[unused].body = Vec::new());
        // For each function, which of the parameters that it had it still has.
        let (mut kept, mut has_changed) = (vec![Vec::new(); count], vec![false; count]);
        for index in order {
            let is_as_before =
                |&callee: &usize| !has_changed[callee] && calls[callee] == progress.calls[callee];
            if progress.is_settled[index] && progress.callees[index].iter().all(is_as_before) {
                continue;
            }
            let body = self.simplified(index, &calls, &kept);
            let function = &mut self.functions[index];
            kept[index] = function
                .parameters
                .iter()
                .map(|parameter| mentions(&body, &Expr::Local(parameter.clone())))
                .collect();
            let mut is_kept = kept[index].iter();
            function.parameters.retain(|_| is_kept.next() == Some(&true));
            has_changed[index] = body != function.body || kept[index].contains(&false);
            (progress.callees[index], progress.is_settled[index]) = (callees_of(&body), !has_changed[index]);
            function.body = body;
        }
        progress.calls = calls;
        has_changed.contains(&true)
    }

    fn simplified(&self, function: usize, calls: &[usize], kept: &[Vec<bool>]) -> Block {
        let mut body = self.functions[function].body.clone();
        rewrite(&mut body, &mut |expr| {
            let Expr::Call(callee, _, arguments) = expr else { return };
            let mut is_kept = kept[*callee].iter();
            arguments.retain(|_| is_kept.next() != Some(&false));
            if let [Stmt::Return(Some(_))] = self.functions[*callee].body[..]
                && let Some(Stmt::Return(Some(value))) =
                    inlined(&self.functions[*callee], calls[*callee], arguments)
                        .and_then(|mut body| body.pop())
            {
                *expr = value;
            }
        });
        replace(&mut body, &mut |stmt, block| match &stmt {
            Stmt::Do(Expr::Call(callee, _, arguments))
                if !self.functions[*callee].body.iter().any(has_own_scope)
                    && let Some(body) = inlined(&self.functions[*callee], calls[*callee], arguments) =>
            {
                block.extend(body);
            }
            _ => block.push(stmt),
        });
        body = folded(body);
        remove_dead_stores(&mut body);
        body
    }

    /// Returns whether there were any.
    fn remove_unread_fields(&mut self, progress: &mut Progress) -> bool {
        let mut read = HashSet::new();
        self.functions.iter().for_each(|function| fields_read(&function.body, &mut read));
        let count = self.fields.len();
        // A device streams these for the debugger to show, whether it reads them or not.
        let states = self.fields.values().filter(|field| field.variable == StateVariable::State);
        let machines = HashSet::<_>::from_iter(states.map(|field| field.owner));
        let is_shown = |field: &super::Field| {
            let is_time_in_state = field.variable == StateVariable::Since && machines.contains(&field.owner);
            self.scripts.is_some()
                && (field.variable == StateVariable::This || field.variable.is_activity() || is_time_in_state)
        };
        read.extend(self.fields.iter().filter(|(_, field)| is_shown(field)).map(|(name, _)| name.clone()));
        self.fields.retain(|name, _| read.contains(name));
        for (index, function) in self.functions.iter_mut().enumerate().filter(|_| self.fields.len() < count) {
            replace(&mut function.body, &mut |stmt, block| match stmt {
                Stmt::Assign(target, _, value) if matches!(target.root(), Expr::Field(field) if !read.contains(&field.name)) =>
                {
                    progress.is_settled[index] = false;
                    block.extend(effects_of(value));
                }
                other => block.push(other),
            });
        }
        self.fields.len() < count
    }
}

/// Whether a statement declares a variable or returns, and so cannot move to another function.
fn has_own_scope(stmt: &Stmt) -> bool {
    stmt.has(&|inner| {
        matches!(
            inner,
            Stmt::Let(..) | Stmt::For(..) | Stmt::ForEach(..) | Stmt::Switch(..) | Stmt::Return(_)
        )
    })
}

/// The body of a function with these arguments in it, if that reads better than a call.
fn inlined(function: &Function, calls: usize, arguments: &[Expr]) -> Option<Block> {
    let is_flat = calls == 1 && function.body.iter().all(|stmt| stmt.blocks().next().is_none());
    if !is_flat && function.body.len() > 1 {
        return None;
    }
    let mut parts = 0;
    super::visit(&function.body, &mut |_| parts += 1);
    let is_short = parts <= SMALL || is_flat;
    // Any other argument might have changed by the time that the body reads it.
    let are_fixed = arguments.iter().all(|argument| matches!(argument, Expr::Literal(_) | Expr::Local(_)))
        || parts <= SMALL;
    (is_short && are_fixed && function.origin == Origin::Rule).then(|| {
        let mut body = function.body.clone();
        rewrite(&mut body, &mut |expr| {
            let index = function
                .parameters
                .iter()
                .position(|parameter| matches!(expr, Expr::Local(found) if found == parameter));
            if let Some(index) = index {
                expr.clone_from(&arguments[index]);
            }
        });
        body
    })
}

fn fields_read(block: &Block, read: &mut HashSet<Name>) {
    for stmt in block {
        let written = if let Stmt::Assign(target, ..) = stmt { Some(target.root()) } else { None };
        for expr in stmt.expressions() {
            expr.visit(&mut |part| match part {
                Expr::Field(field) if !written.is_some_and(|written| std::ptr::eq(written, part)) => {
                    read.extend([field.name.clone()])
                }
                _ => {}
            });
        }
        stmt.blocks().for_each(|inner| fields_read(inner, read));
    }
}

/// Turns each `Let` of a variable that is in scope into an assignment. As the last pass, it also frees spare room.
fn declare_once(block: &mut Block, in_scope: &mut Vec<Expr>) {
    block.shrink_to_fit();
    let outer = in_scope.len();
    for stmt in block {
        match stmt {
            Stmt::Let(variable, value) if in_scope.contains(variable) => {
                *stmt = Stmt::Assign(variable.clone(), None, value.clone())
            }
            Stmt::Let(variable, _) => in_scope.push(variable.clone()),
            _ => stmt.blocks_mut().for_each(|inner| declare_once(inner, in_scope)),
        }
    }
    in_scope.truncate(outer);
}

#[cfg(test)]
mod tests {
    use super::super::{Field, Helper, Literal, Type, Variable, assign, block, define, give, local, when};
    use super::*;

    #[test]
    fn constants_empty_functions_and_unread_state_go() {
        const FLAG: Expr = local("flag", Type::Bool);
        let function = |result, body| Function {
            name: String::new(),
            remark: String::new(),
            origin: Origin::Rule,
            parameters: Vec::new(),
            result,
            body,
        };
        let unread = Expr::Field(Variable { name: "unread".into(), holds: Type::Bool });
        let root = block![
            define(FLAG, Expr::Call(1, Type::Bool, Vec::new())),
            when(FLAG, Helper::Undo.run([])),
            Stmt::Do(Expr::Call(2, Type::Unit, Vec::new())),
            Helper::Begin.run([]),
        ];
        let mut module = Module {
            functions: vec![
                function(Type::Unit, root),
                function(Type::Bool, vec![give(false)]),
                function(Type::Unit, vec![assign(unread, true)]),
            ],
            fields: [(
                "unread".into(),
                Field {
                    holds: Type::Bool,
                    first: Literal::Bool(false),
                    owner: None,
                    variable: StateVariable::Over,
                },
            )]
            .into(),
            ..Module::default()
        };
        module.simplify();
        assert_eq!(module.functions[0].body, [Helper::Begin.run([])]);
        assert_eq!((module.callees_first(), module.fields.len()), (vec![0], 0));
    }
}
