//! Keeping a call from changing anything after an error.
//!
//! An operation that fails only sets a flag and gives zero, so that expressions stay as the script has them.

use crate::form::{Block, Expr, Helper, Stmt, when};

/// Puts a test of the flag before each assignment to `this` or a key that an error may precede.
/// Returns whether there is any such assignment.
pub(super) fn guard_changes(code: &mut Block, mut may_have_failed: bool, exit: &Stmt) -> bool {
    guard(code, &mut may_have_failed, exit);
    code.iter().any(|stmt| stmt.has(&is_change))
}

fn is_change(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Assign(target, ..) if matches!(target.root(), Expr::Field(_) | Expr::Board(_)))
}

fn guard(code: &mut Block, may_have_failed: &mut bool, exit: &Stmt) {
    for mut stmt in std::mem::take(code) {
        if is_change(&stmt) && std::mem::take(may_have_failed) {
            code.push(when(Helper::HasFailed.of([]), exit.clone()));
        }
        let cannot_fail = matches!(stmt, Stmt::Do(Expr::Helper(Helper::MarkWritten, _)));
        // The same goes for what an earlier round of a loop has done.
        *may_have_failed |=
            matches!(stmt, Stmt::While(..)) || (!cannot_fail && stmt.expressions().any(Expr::has_effects));
        let before = *may_have_failed;
        for inner in stmt.blocks_mut() {
            let mut within = before;
            guard(inner, &mut within, exit);
            *may_have_failed |= within && !matches!(inner.last(), Some(Stmt::Return(_)));
        }
        code.push(stmt);
    }
}
