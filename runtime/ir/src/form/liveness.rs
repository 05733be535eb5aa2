//! Removing assignments to local variables whose value is never read.

use std::collections::HashSet;

use super::expr::Expr;
use super::fold::effects_of;
use super::stmt::{Block, Stmt, mentions};

/// The local variables that may be read before they are assigned again.
type Live = HashSet<Expr>;

pub(super) fn remove_dead_stores(body: &mut Block) {
    let is_store = |stmt: &Stmt| match stmt {
        Stmt::Let(target, _) | Stmt::Assign(target, ..) => matches!(target.root(), Expr::Local(_)),
        _ => false,
    };
    if body.iter().any(|stmt| stmt.has(&is_store)) {
        clean(body, Live::new(), &Default::default());
    }
}

fn read(expr: &Expr, live: &mut Live) {
    expr.visit(&mut |part| live.extend(matches!(part, Expr::Local(_)).then(|| part.clone())));
}

/// Given what is live at the block's end, and behind and at the head of the loop around it, returns what is live
/// at its start.
fn clean(block: &mut Block, mut live: Live, of_loop: &(Live, Live)) -> Live {
    let mut kept = Block::with_capacity(block.len());
    while let Some(mut stmt) = block.pop() {
        match &mut stmt {
            // A declaration stays if later code assigns to the variable.
            Stmt::Let(variable, _) if !live.contains(variable) && mentions(&kept, variable) => {}
            Stmt::Let(target, value) | Stmt::Assign(target, _, value)
                if matches!(target.root(), Expr::Local(_)) && !live.contains(target.root()) =>
            {
                block.extend(effects_of(value.clone()));
                continue;
            }
            Stmt::Let(target, value) | Stmt::Assign(target @ Expr::Local(_), None, value) => {
                live.remove(target);
                read(value, &mut live);
                kept.push(stmt);
                continue;
            }
            Stmt::Return(_) => live.clear(),
            Stmt::Break => live.clone_from(&of_loop.0),
            Stmt::Continue => live.clone_from(&of_loop.1),
            Stmt::If(..) | Stmt::Switch(..) => {
                live = stmt.blocks_mut().flat_map(|inner| clean(inner, live.clone(), of_loop)).collect();
            }
            Stmt::While(head, body) | Stmt::For(head, _, body) | Stmt::ForEach(head, _, body) => {
                // A trial on a copy finds what the next pass reads.
                let behind = live.clone();
                read(head, &mut live);
                live.extend(clean(&mut body.clone(), live.clone(), &(behind.clone(), live.clone())));
                live.extend(clean(body, live.clone(), &(behind.clone(), live.clone())));
            }
            Stmt::Assign(..) | Stmt::Do(_) | Stmt::Remark(_) => {}
        }
        match &stmt {
            Stmt::Let(_, value) => read(value, &mut live),
            Stmt::For(variable, ..) | Stmt::ForEach(variable, ..) => live.retain(|other| other != variable),
            _ => stmt.expressions().for_each(|expr| read(expr, &mut live)),
        }
        kept.push(stmt);
    }
    block.extend(kept.into_iter().rev());
    live
}
