//! Variables that nothing reads, such as the index of most loops.

use std::collections::HashSet;

use arbitree_ir::{Expr, Stmt, Variable};

/// The variable that it writes, and the value, if that is all that it does.
pub(super) fn plain_write(stmt: &Stmt) -> Option<(&Variable, &Expr)> {
    let (Stmt::Let(Expr::Local(variable), value) | Stmt::Assign(Expr::Local(variable), _, value)) = stmt
    else {
        return None;
    };
    matches!(value, Expr::Local(_) | Expr::Literal(_)).then_some((variable, value))
}

/// Those whose values matter.
pub(super) fn needed(body: &[Stmt]) -> HashSet<Variable> {
    let (mut needed, mut copies) = (HashSet::new(), Vec::new());
    collect(body, &mut needed, &mut copies);
    // A copy comes after what it copies, so few passes are needed.
    while copies
        .iter()
        .rev()
        .filter(|(to, from)| needed.contains(*to) && needed.insert((*from).clone()))
        .count()
        > 0
    {}
    needed
}

fn collect<'a>(
    block: &'a [Stmt],
    needed: &mut HashSet<Variable>,
    copies: &mut Vec<(&'a Variable, &'a Variable)>,
) {
    for stmt in block {
        let mut note = |expr: &Expr| {
            if let Expr::Local(variable) = expr {
                needed.insert(variable.clone());
            }
        };
        match (plain_write(stmt), stmt) {
            (Some((to, Expr::Local(from))), _) => copies.push((to, from)),
            (Some(_), _) => {}
            (_, Stmt::If(condition, then, otherwise)) => {
                condition.visit(&mut note);
                collect(then, needed, copies);
                collect(otherwise, needed, copies);
            }
            (_, Stmt::While(condition, body)) => {
                condition.visit(&mut note);
                collect(body, needed, copies);
            }
            _ => arbitree_ir::visit(std::slice::from_ref(stmt), &mut note),
        }
    }
}
