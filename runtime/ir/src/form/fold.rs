//! Working out what is constant within one function, and tidying its control flow.

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::Case;
use super::data::{Form, Op};
use super::expr::{Expr, Literal, Operator, all, any, local, not};
use super::helper::Helper;
use super::stmt::{Arm, Block, Stmt, give, mentions, rewrite, when};
use super::types::Type;

const TRUE: Expr = Expr::Literal(Literal::Bool(true));
const FALSE: Expr = Expr::Literal(Literal::Bool(false));

/// Folds an expression whose operands are folded.
fn fold_top(expr: &mut Expr) {
    *expr = match std::mem::replace(expr, TRUE) {
        Expr::Not(flag) => negated(*flag),
        Expr::All(flags) => chain(flags, true),
        Expr::Any(flags) => chain(flags, false),
        Expr::Binary(operator, left, right) => binary(operator, *left, *right),
        Expr::OneOf(value, labels) => match (*value, &labels[..]) {
            (Expr::Literal(known), _) => labels.contains(&known).into(),
            (value, [only]) => value.equals(only.clone()),
            (value, _) => Expr::OneOf(Box::new(value), labels),
        },
        Expr::Helper(helper, arguments) => match (helper, &arguments[..]) {
            (Helper::ToStatus, [Expr::Literal(Literal::Bool(flag))]) => {
                Literal::Named(Type::Status, if *flag { "Success" } else { "Failure" }.into()).into()
            }
            (Helper::ToEvent, [Expr::Literal(Literal::Named(_, status))]) => {
                let event = match &**status {
                    "Success" => "Succeeded".into(),
                    "Failure" => "Failed".into(),
                    _ => status.clone(),
                };
                Literal::Named(Type::Event, event).into()
            }
            _ => Expr::Helper(helper, arguments),
        },
        other => other,
    };
}

fn negated(flag: Expr) -> Expr {
    use Operator::{AtLeast, Equal, Less, NotEqual};
    match flag {
        Expr::Literal(Literal::Bool(flag)) => (!flag).into(),
        Expr::Not(flag) => *flag,
        Expr::Binary(Equal, left, right) => Expr::Binary(NotEqual, left, right),
        Expr::Binary(NotEqual, left, right) => Expr::Binary(Equal, left, right),
        Expr::Binary(Less, left, right) if left.holds() != Type::Float => Expr::Binary(AtLeast, left, right),
        Expr::Op(Op::Is(Case::Unit), holds, union)
            if matches!(union[0].holds().form(), Some(Form::Optional(_))) =>
        {
            // Any other case stands for the value's own.
            Expr::Op(Op::Is(Case::Record), holds, union)
        }
        Expr::All(flags) => any(flags.into_iter().map(negated)),
        Expr::Any(flags) => all(flags.into_iter().map(negated)),
        other => not(other),
    }
}

/// A conjunction if `neutral` is true, and else a disjunction.
fn chain(flags: Vec<Expr>, neutral: bool) -> Expr {
    let mut kept = Vec::new();
    for flag in flags {
        match flag {
            Expr::All(inner) if neutral => kept.extend(inner),
            Expr::Any(inner) if !neutral => kept.extend(inner),
            flag if flag == neutral.into() => {}
            flag => kept.push(flag),
        }
    }
    if let Some(decisive) = kept.iter().position(|flag| *flag == (!neutral).into()) {
        // What comes before it only matters for its effects.
        kept.truncate(kept[..decisive].iter().rposition(Expr::has_effects).map_or(0, |last| last + 1));
        return if kept.is_empty() {
            (!neutral).into()
        } else {
            Helper::KnownAnswer.of([chain(kept, neutral), (!neutral).into()])
        };
    }
    match kept.len() {
        0 | 1 => kept.pop().unwrap_or(neutral.into()),
        _ if neutral => Expr::All(kept),
        _ => Expr::Any(kept),
    }
}

fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
    use Operator::{AtLeast, Equal, Less, Minus, NotEqual, Plus};
    let is_exact = left.holds() != Type::Float;
    match (operator, &left, &right) {
        (Equal | NotEqual, Expr::Literal(one), Expr::Literal(other)) if is_exact => {
            ((one == other) == (operator == Equal)).into()
        }
        (Less | AtLeast, _, Expr::Literal(Literal::U32(0))) if !left.has_effects() => {
            (operator == AtLeast).into()
        }
        (Plus | Minus, _, Expr::Literal(Literal::U32(0))) => left,
        (Operator::Greater, Expr::Literal(Literal::Float(one)), Expr::Literal(Literal::Float(other))) => {
            (f64::from_bits(*one) > f64::from_bits(*other)).into()
        }
        _ => Expr::Binary(operator, Box::new(left), Box::new(right)),
    }
}

/// Statements with the effects of `expr`, and no value.
pub(super) fn effects_of(expr: Expr) -> Block {
    match expr {
        _ if !expr.has_effects() => Vec::new(),
        _ if expr.acts() => vec![Stmt::Do(expr)],
        Expr::All(mut flags) if flags.len() > 1 => {
            folded(vec![when(flags.remove(0), effects_of(all(flags)))])
        }
        Expr::Any(mut flags) if flags.len() > 1 => {
            folded(vec![when(not(flags.remove(0)), effects_of(any(flags)))])
        }
        _ => expr.operands().cloned().flat_map(effects_of).collect(),
    }
}

pub(super) fn folded(block: Block) -> Block {
    let (mut done, mut waiting) = (Block::with_capacity(block.len()), block);
    waiting.reverse();
    while let Some(mut stmt) = waiting.pop().filter(|_| !done.last().is_some_and(Stmt::leaves)) {
        stmt.expressions_mut().for_each(|expr| expr.rewrite(&mut fold_top));
        if let Stmt::Let(variable, value @ Expr::Literal(_)) = &stmt
            && !done.iter().chain(&waiting).any(|other| other.writes(variable))
            && !matches!(value.holds(), Type::Array(..))
        {
            substitute(&mut waiting, variable, value);
            continue;
        }
        stmt.blocks_mut().for_each(|inner| *inner = folded(std::mem::take(inner)));
        for stmt in tidied(stmt) {
            push(&mut done, stmt);
        }
    }
    done
}

fn substitute(block: &mut [Stmt], variable: &Expr, value: &Expr) {
    rewrite(block, &mut |expr| {
        if expr == variable {
            expr.clone_from(value);
        }
    });
}

/// Adds a statement, and merges a `return` with the statement before it where that is shorter.
fn push(block: &mut Block, stmt: Stmt) {
    let merged = match (block.last(), &stmt) {
        (Some(Stmt::Let(variable, value)), Stmt::Return(Some(returned))) if variable == returned => {
            vec![give(value.clone())]
        }
        (Some(Stmt::If(condition, then, otherwise)), Stmt::Return(Some(last))) if otherwise.is_empty() => {
            match &then[..] {
                [same] if *same == stmt => effects_of(condition.clone()).into_iter().chain([stmt]).collect(),
                [Stmt::Return(Some(first))] if (first, last) == (&TRUE, &FALSE) => {
                    vec![give(condition.clone())]
                }
                [Stmt::Return(Some(first))] if (first, last) == (&FALSE, &TRUE) => {
                    vec![give(negated(condition.clone()))]
                }
                _ => return block.push(stmt),
            }
        }
        _ => return block.push(stmt),
    };
    block.pop();
    merged.into_iter().for_each(|stmt| push(block, stmt));
}

/// Whether a loop's body always returns, so that there is no second pass.
fn always_returns(body: &Block) -> bool {
    body.last().is_some_and(Stmt::leaves)
        && !body.iter().any(|stmt| stmt.has(&|inner| matches!(inner, Stmt::Break | Stmt::Continue)))
}

/// What stands for a statement whose parts are folded.
fn tidied(stmt: Stmt) -> Block {
    let stmt = match stmt {
        Stmt::Do(expr) => return effects_of(expr),
        Stmt::Assign(_, Some(Operator::Or), FALSE) | Stmt::While(FALSE, _) => return Vec::new(),
        Stmt::Assign(target, Some(Operator::Or), TRUE) => Stmt::Assign(target, None, TRUE),
        Stmt::If(TRUE, taken, _) | Stmt::If(FALSE, _, taken) => return taken,
        Stmt::If(condition, then, otherwise) if then == otherwise => {
            return [effects_of(condition), then].concat();
        }
        Stmt::If(condition, then, otherwise) if then.is_empty() => {
            return tidied(when(negated(condition), otherwise));
        }
        Stmt::If(outer, mut then, otherwise) => match &mut then[..] {
            [Stmt::If(inner, body, none)] if otherwise.is_empty() && none.is_empty() => {
                when(chain(vec![outer, inner.clone()], true), std::mem::take(body))
            }
            _ => Stmt::If(outer, then, otherwise),
        },
        Stmt::While(condition, body) if always_returns(&body) => return tidied(when(condition, body)),
        Stmt::For(.., body) | Stmt::ForEach(.., body) if body.is_empty() => return body,
        Stmt::ForEach(item, table, body) if !mentions(&body, &item) => {
            if always_returns(&body) {
                return body;
            } else {
                Stmt::For(local("pass", Type::U32), table.holds().bytes().1 as u32, body)
            }
        }
        Stmt::Switch(value, arms) => return switch(value, arms),
        other => other,
    };
    vec![stmt]
}

/// Merges equal arms, and puts the one with the most labels last, where it becomes the default.
fn switch(value: Expr, arms: Vec<Arm>) -> Block {
    let mut merged: IndexMap<Block, Vec<Literal>> = IndexMap::with_capacity(arms.len());
    for Arm { labels, body } in arms {
        match merged.entry(body) {
            Entry::Occupied(same) => same.into_mut().extend(labels),
            Entry::Vacant(new) => drop(new.insert(labels)),
        }
    }
    let mut arms = Vec::from_iter(merged.into_iter().map(|(body, labels)| Arm { labels, body }));
    let Some(largest) =
        (0..arms.len()).max_by_key(|&index| (arms[index].body.is_empty(), arms[index].labels.len()))
    else {
        return Vec::new();
    };
    let default = arms.remove(largest);
    match &mut arms[..] {
        [] => default.body,
        [Arm { labels, body }] => {
            let (test, then) = (Expr::OneOf(Box::new(value), std::mem::take(labels)), std::mem::take(body));
            folded(if then.last().is_some_and(Stmt::leaves) {
                [vec![when(test, then)], default.body].concat()
            } else {
                vec![Stmt::If(test, then, default.body)]
            })
        }
        _ => vec![Stmt::Switch(value, arms.into_iter().chain([default]).collect())],
    }
}
