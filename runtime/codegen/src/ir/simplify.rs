//! Simplifying across functions: inlining trivial ones, and dropping what nothing reads.

use std::collections::HashSet;

use super::expr::{Expr, Name};
use super::fold::{effects_of, folded};
use super::liveness::remove_dead_stores;
use super::stmt::{Block, Stmt, mentions, replace, rewrite};
use super::{Function, Module, Origin};

/// A function whose body has at most this many parts is inlined however often it is called.
const SMALL: usize = 3;

impl Module {
    pub(crate) fn simplify(&mut self) {
        while self.simplify_functions() | self.remove_unread_fields() {}
        let mut tables = HashSet::new();
        self.visit(&mut |expr| {
            if let Expr::Table(table) = expr {
                tables.insert(table.name.clone());
            }
        });
        self.tables.retain(|name, _| tables.contains(name));
        self.functions.iter_mut().for_each(|function| declare_once(&mut function.body, &mut Vec::new()));
    }

    /// Returns whether anything has changed.
    fn simplify_functions(&mut self) -> bool {
        let mut calls = vec![0_usize; self.functions.len()];
        self.visit(&mut |expr| {
            if let Expr::Call(callee, ..) = expr {
                calls[*callee] += 1;
            }
        });
        // For each function, which of the parameters that it had it still has.
        let (mut kept, mut has_changed) = (vec![Vec::new(); self.functions.len()], false);
        for index in self.callees_first() {
            let before = std::mem::take(&mut self.functions[index].body);
            let mut body = before.clone();
            rewrite(&mut body, &mut |expr| {
                let Expr::Call(callee, _, arguments) = expr else { return };
                let mut is_kept = kept[*callee].iter();
                arguments.retain(|_| is_kept.next() == Some(&true));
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
                    if !self.functions[*callee].body.iter().any(has_own_scope) =>
                {
                    block.extend(
                        inlined(&self.functions[*callee], calls[*callee], arguments).unwrap_or(vec![stmt]),
                    );
                }
                _ => block.push(stmt),
            });
            body = folded(body);
            remove_dead_stores(&mut body);
            let function = &mut self.functions[index];
            kept[index] = function
                .parameters
                .iter()
                .map(|parameter| mentions(&body, &Expr::Local(parameter.clone())))
                .collect();
            let mut is_kept = kept[index].iter();
            function.parameters.retain(|_| is_kept.next() == Some(&true));
            has_changed |= body != before;
            function.body = body;
        }
        has_changed
    }

    /// Returns whether there were any.
    fn remove_unread_fields(&mut self) -> bool {
        let mut read = HashSet::new();
        self.callees_first()
            .into_iter()
            .for_each(|function| fields_read(&self.functions[function].body, &mut read));
        let count = self.fields.len();
        // A device streams these for the debugger to show, whether it reads them or not.
        let is_shown = |field: &super::Field| {
            self.scripts.is_some() && ["this", "running", "control"].contains(&field.word)
        };
        read.extend(self.fields.iter().filter(|(_, field)| is_shown(field)).map(|(name, _)| name.clone()));
        self.fields.retain(|name, _| read.contains(name));
        for function in self.functions.iter_mut().filter(|_| self.fields.len() < count) {
            replace(&mut function.body, &mut |stmt, block| match stmt {
                Stmt::Assign(place, _, value) if matches!(place.root(), Expr::Field(field) if !read.contains(&field.name)) =>
                {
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
    let mut parts = 0;
    super::visit(&function.body, &mut |_| parts += 1);
    let is_short = parts <= SMALL && function.body.len() <= 1
        || calls == 1 && function.body.iter().all(|stmt| stmt.blocks().is_empty());
    // Any other argument might have changed by the time that the body reads it.
    let are_fixed = arguments.iter().all(|argument| matches!(argument, Expr::Literal(_) | Expr::Local(_)))
        || parts <= SMALL;
    (is_short && are_fixed && function.origin == Origin::Rule).then(|| {
        let mut body = function.body.clone();
        rewrite(&mut body, &mut |expr| {
            let place = function
                .parameters
                .iter()
                .position(|parameter| matches!(expr, Expr::Local(found) if found == parameter));
            if let Some(place) = place {
                expr.clone_from(&arguments[place]);
            }
        });
        body
    })
}

fn fields_read(block: &Block, read: &mut HashSet<Name>) {
    for stmt in block {
        let written = if let Stmt::Assign(place, ..) = stmt { Some(place.root()) } else { None };
        for expr in stmt.expressions() {
            expr.visit(&mut |part| match part {
                Expr::Field(field) if !written.is_some_and(|written| std::ptr::eq(written, part)) => {
                    read.extend([field.name.clone()])
                }
                _ => {}
            });
        }
        stmt.blocks().into_iter().for_each(|inner| fields_read(inner, read));
    }
}

/// Turns each `Let` of a variable that is in scope into an assignment.
fn declare_once(block: &mut Block, in_scope: &mut Vec<Expr>) {
    let outer = in_scope.len();
    for stmt in block {
        match stmt {
            Stmt::Let(variable, value) if in_scope.contains(variable) => {
                *stmt = Stmt::Assign(variable.clone(), None, value.clone())
            }
            Stmt::Let(variable, _) => in_scope.push(variable.clone()),
            _ => stmt.blocks_mut().into_iter().for_each(|inner| declare_once(inner, in_scope)),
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
                Field { holds: Type::Bool, first: Literal::Bool(false), owner: None, word: "" },
            )]
            .into(),
            ..Module::default()
        };
        module.simplify();
        assert_eq!(module.functions[0].body, [Helper::Begin.run([])]);
        assert_eq!((module.callees_first(), module.fields.len()), (vec![0], 0));
    }
}
