//! Variables that need no registers of their own, as what they copy does not change while they last. Without this, each
//! `grid[y][x]` would copy a row.

use std::collections::{HashMap, HashSet};

use arbitree_ir::{Expr, Function, Stmt, Variable};

use super::expressions::is_place;

/// The variable, `this` or other value that a place is a part of.
fn root_of(place: &Expr) -> &Expr {
    place.operands().next().filter(|_| is_place(place)).map_or(place, root_of)
}

/// Visits the root of each place that is written.
fn visit_writes<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Expr)) {
    for stmt in block {
        match stmt {
            Stmt::Let(target, _) | Stmt::Assign(target, ..) => visit(root_of(target)),
            Stmt::If(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|it| visit_writes(it, visit))
            }
            Stmt::While(_, body) => visit_writes(body, visit),
            _ => {}
        }
    }
}

/// A call writes the parameters.
pub(super) fn written_once(function: &Function) -> HashSet<Variable> {
    let (mut once, mut counts) =
        (HashSet::new(), HashMap::<_, _>::from_iter(function.parameters.iter().zip(std::iter::repeat(1))));
    visit_writes(&function.body, &mut |root| {
        if let Expr::Local(variable) = root {
            match *counts.entry(variable).and_modify(|count| *count += 1).or_insert(1) {
                1 => once.insert(variable.clone()),
                _ => once.remove(variable),
            };
        }
    });
    once
}

/// For each statement, whether it copies a place which the rest of the block leaves as it is.
pub(super) fn stable_copies(block: &[Stmt]) -> Vec<bool> {
    let (mut written, mut may_write_this) = (HashSet::new(), false);
    let is_stable = |stmt| {
        let own = std::slice::from_ref(stmt);
        visit_writes(own, &mut |root| match root {
            Expr::Local(variable) => written.extend([variable]),
            _ => may_write_this = true,
        });
        arbitree_ir::visit(own, &mut |expr| may_write_this |= matches!(expr, Expr::Call(..)));
        let Stmt::Let(_, value) = stmt else { return false };
        is_place(value)
            && match root_of(value) {
                Expr::Local(variable) => !written.contains(variable),
                Expr::Field(_) => !may_write_this,
                _ => true,
            }
    };
    let mut all = Vec::from_iter(block.iter().rev().map(is_stable));
    all.reverse();
    all
}
