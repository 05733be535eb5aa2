//! Statements, and short ways to write them.

use super::expr::{Expr, Literal, Operator};

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arm {
    pub labels: Vec<Literal>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stmt {
    /// Declares a local variable, or assigns to it if one of that name is in scope.
    Let(Expr, Expr),
    /// With an operator, as in `+=`.
    Assign(Expr, Option<Operator>, Expr),
    Do(Expr),
    If(Expr, Block, Block),
    While(Expr, Block),
    /// Counts a variable from 0 to just below a number.
    For(Expr, u32, Block),
    /// Gives a variable each item of a table.
    ForEach(Expr, Expr, Block),
    /// The variable is one of the labels. No arm may break out of a loop.
    Switch(Expr, Vec<Arm>),
    Break,
    Continue,
    Return(Option<Expr>),
    /// A comment of one line.
    Remark(String),
}

/// Joins statements, blocks and optional statements into a block.
macro_rules! block {
    ($($part:expr),* $(,)?) => {{
        let mut block = $crate::form::Block::new();
        $(block.extend($part);)*
        block
    }};
}

pub(crate) use block;

impl IntoIterator for Stmt {
    type Item = Self;
    type IntoIter = std::iter::Once<Self>;

    fn into_iter(self) -> Self::IntoIter {
        std::iter::once(self)
    }
}

pub fn define(variable: Expr, value: impl Into<Expr>) -> Stmt {
    Stmt::Let(variable, value.into())
}

pub fn assign(target: Expr, value: impl Into<Expr>) -> Stmt {
    Stmt::Assign(target, None, value.into())
}

pub fn update(target: Expr, operator: Operator, value: impl Into<Expr>) -> Stmt {
    Stmt::Assign(target, Some(operator), value.into())
}

/// Returns a value.
pub fn give(value: impl Into<Expr>) -> Stmt {
    Stmt::Return(Some(value.into()))
}

pub fn when(condition: Expr, then: impl IntoIterator<Item = Stmt>) -> Stmt {
    either(condition, then, [])
}

pub fn either(
    condition: Expr,
    then: impl IntoIterator<Item = Stmt>,
    otherwise: impl IntoIterator<Item = Stmt>,
) -> Stmt {
    Stmt::If(condition, exactly(then), exactly(otherwise))
}

/// Most blocks have one statement, and a growing vector starts with room for four.
fn exactly(statements: impl IntoIterator<Item = Stmt>) -> Block {
    let mut block = Block::from_iter(statements);
    block.shrink_to_fit();
    block
}

/// Declares the lists of a statement's parts, by shared or by mutable reference.
macro_rules! parts {
    ($expressions:ident, $blocks:ident $(, $mutable:tt)?) => {
        /// Its own expressions, without those of its blocks.
        pub fn $expressions(&$($mutable)? self) -> impl Iterator<Item = &$($mutable)? Expr> {
            let found = match self {
                Self::Let(one, two) | Self::Assign(one, _, two) | Self::ForEach(one, two, _) => [Some(one), Some(two)],
                Self::Do(one) | Self::Return(Some(one)) | Self::Switch(one, _) => [Some(one), None],
                Self::If(one, ..) | Self::While(one, _) | Self::For(one, ..) => [Some(one), None],
                Self::Return(None) | Self::Break | Self::Continue | Self::Remark(_) => [None, None],
            };
            found.into_iter().flatten()
        }

        pub fn $blocks(&$($mutable)? self) -> impl Iterator<Item = &$($mutable)? Block> {
            let (one, two, arms): (_, _, &$($mutable)? [Arm]) = match self {
                Self::If(_, then, otherwise) => (Some(then), Some(otherwise), Default::default()),
                Self::While(_, body) | Self::For(.., body) | Self::ForEach(.., body) => {
                    (Some(body), None, Default::default())
                }
                Self::Switch(_, arms) => (None, None, arms),
                _ => Default::default(),
            };
            one.into_iter().chain(two).chain(IntoIterator::into_iter(arms).map(|arm| &$($mutable)? arm.body))
        }
    };
}

impl Stmt {
    parts!(expressions, blocks);
    parts!(expressions_mut, blocks_mut, mut);

    pub fn is_remark(&self) -> bool {
        matches!(self, Self::Remark(_))
    }

    /// Whether it, or a statement in it, passes `test`.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.blocks().flatten().any(|inner| inner.has(test))
    }

    /// Whether it, or a statement in it, gives `variable` a value.
    pub fn writes(&self, variable: &Expr) -> bool {
        self.has(
            &|stmt| matches!(stmt, Self::Let(target, _) | Self::Assign(target, ..) if target.root() == variable),
        )
    }

    /// Whether what follows it is never reached.
    pub fn leaves(&self) -> bool {
        match self {
            Self::Break | Self::Continue | Self::Return(_) => true,
            Self::While(Expr::Literal(Literal::Bool(true)), _) => !self.has(&|inner| *inner == Self::Break),
            Self::If(..) | Self::Switch(..) => {
                self.blocks().all(|block| block.last().is_some_and(Self::leaves))
            }
            _ => false,
        }
    }
}

/// Visits every expression, assigned targets included.
pub fn visit(block: &[Stmt], visitor: &mut impl FnMut(&Expr)) {
    for stmt in block {
        stmt.expressions().for_each(|expr| expr.visit(visitor));
        stmt.blocks().for_each(|inner| visit(inner, visitor));
    }
}

/// Rewrites every expression, assigned targets included.
pub(super) fn rewrite(block: &mut [Stmt], rewriter: &mut impl FnMut(&mut Expr)) {
    for stmt in block {
        stmt.expressions_mut().for_each(|expr| expr.rewrite(rewriter));
        stmt.blocks_mut().for_each(|inner| rewrite(inner, rewriter));
    }
}

/// Replaces each statement with some others, innermost first.
pub(super) fn replace(block: &mut Block, replacer: &mut impl FnMut(Stmt, &mut Block)) {
    for mut stmt in std::mem::replace(block, Block::with_capacity(block.len())) {
        stmt.blocks_mut().for_each(|inner| replace(inner, replacer));
        replacer(stmt, block);
    }
}

pub fn mentions(block: &[Stmt], variable: &Expr) -> bool {
    let mut is_found = false;
    visit(block, &mut |expr| is_found |= expr == variable);
    is_found
}
