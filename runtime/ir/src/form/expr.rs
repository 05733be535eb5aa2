//! Expressions, each of which knows its type.

use std::borrow::Cow;

use arbitree_agent::{Call, Text, Value};

use super::data::Op;
use super::helper::Helper;
use super::types::Type;

pub type Name = Cow<'static, str>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub name: Name,
    pub holds: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Bool(bool),
    U32(u32),
    U64(u64),
    Int(i64),
    /// The bits of a finite number.
    Float(u64),
    Time(i64),
    Text(Text),
    /// A [`Type::Value`] without a value.
    Unset,
    /// A variant of an enum, or the constant of a node or key.
    Named(Type, Name),
    NoNode,
    /// An array of so many zeros or `false`.
    Zeros(Type, usize),
    /// The result of a leaf's function that had nothing to do.
    Done,
    Choice(Text),
    /// The first value of a type that has no other literal.
    Zero(Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    Greater,
    AtLeast,
    Plus,
    Minus,
    Times,
    /// Of two flags, both of which are evaluated.
    Or,
    AtMost,
    Over,
    Remainder,
}

/// A call of a function that the user writes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LeafCall {
    pub leaf: Name,
    pub call: Call,
    /// Those of this kind of function, and then the leaf's parameters.
    pub arguments: Vec<Expr>,
    /// If the parameters are passed as a struct, the names of its members.
    pub members: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Literal(Literal),
    /// A parameter or local variable.
    Local(Variable),
    Field(Variable),
    Table(Variable),
    /// A member of the context that leaves get.
    Context(Variable),
    /// A key of the blackboard.
    Board(Variable),
    /// A flag, number or text as a [`Type::Value`].
    Dynamic(Box<Expr>),
    List(Type, Vec<Expr>),
    Item(Box<Expr>, Box<Expr>),
    Member(Box<Expr>, Variable),
    Not(Box<Expr>),
    /// `All` and `Any` stop at the first operand that decides.
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// Whether a variable equals one of the constants.
    OneOf(Box<Expr>, Vec<Literal>),
    /// A function of the module, with its result's type.
    Call(usize, Type, Vec<Expr>),
    Helper(Helper, Vec<Expr>),
    Leaf(Box<LeafCall>),
    /// An operation of a compiled script, with its result's type.
    Op(Op, Type, Vec<Expr>),
}

pub const fn local(name: &'static str, holds: Type) -> Expr {
    Expr::Local(Variable { name: Cow::Borrowed(name), holds })
}

pub const fn variant(of: Type, name: &'static str) -> Expr {
    Expr::Literal(Literal::Named(of, Cow::Borrowed(name)))
}

pub fn not(flag: Expr) -> Expr {
    Expr::Not(Box::new(flag))
}

pub fn all(flags: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::All(flags.into_iter().collect())
}

pub fn any(flags: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::Any(flags.into_iter().collect())
}

impl Literal {
    /// A list or a map has no constant, and is unset.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Int(whole) => Self::Int(*whole),
            Value::Float(number) => Self::Float(number.to_bits()),
            Value::Text(text) => Self::Text(text.clone()),
            _ => Self::Unset,
        }
    }

    pub fn zero(holds: &Type) -> Self {
        match holds {
            Type::Bool => Self::Bool(false),
            Type::Int => Self::Int(0),
            Type::Float => Self::Float(0),
            Type::Time => Self::Time(0),
            Type::Text => Self::Text("".into()),
            Type::Status => Self::Named(Type::Status, "Failure".into()),
            other => Self::Zero(other.clone()),
        }
    }

    pub fn holds(&self) -> Type {
        match self {
            Self::Bool(_) => Type::Bool,
            Self::U32(_) => Type::U32,
            Self::U64(_) => Type::U64,
            Self::Int(_) => Type::Int,
            Self::Float(_) => Type::Float,
            Self::Time(_) => Type::Time,
            Self::Text(_) => Type::Text,
            Self::Unset => Type::Value,
            Self::Named(of, _) | Self::Zero(of) => of.clone(),
            Self::Choice(_) => Type::Choice,
            Self::NoNode => Type::Node,
            Self::Zeros(item, length) => item.clone().array(*length),
            Self::Done => Type::Unit.or_error(),
        }
    }
}

impl Operator {
    /// It is the same in Rust and C.
    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", ">", ">=", "+", "-", "*", "|", "<=", "/", "%"][self as usize]
    }

    pub fn compares(self) -> bool {
        matches!(
            self,
            Self::Equal | Self::NotEqual | Self::Less | Self::Greater | Self::AtLeast | Self::AtMost
        )
    }
}

impl LeafCall {
    /// What a leaf's function returns unless it fails.
    pub fn result_of(call: Call) -> Type {
        match call {
            Call::Applicable | Call::Committed | Call::Check | Call::Verify => Type::Bool,
            Call::Cost => Type::Float,
            Call::Command => Type::Command,
            Call::Tick => Type::Status,
            Call::Next => Type::Next,
            Call::GainControl | Call::LoseControl | Call::Halt | Call::Rule => Type::Unit,
        }
    }
}

macro_rules! operators {
    ($($method:ident: $operator:ident),*) => {$(
        pub fn $method(self, other: impl Into<Self>) -> Self {
            Self::Binary(Operator::$operator, Box::new(self), Box::new(other.into()))
        }
    )*};
}

/// Lists an expression's operands by shared or by mutable reference.
macro_rules! operands {
    ($expr:expr $(, $mutable:tt)?) => {{
        let (one, two, many): (Option<&$($mutable)? Expr>, Option<&$($mutable)? Expr>, &$($mutable)? [Expr]) = match $expr {
            Expr::Dynamic(one) | Expr::Member(one, _) | Expr::Not(one) | Expr::OneOf(one, _) => {
                (Some(one), None, Default::default())
            }
            Expr::Item(one, two) | Expr::Binary(_, one, two) => (Some(one), Some(two), Default::default()),
            Expr::List(_, many) | Expr::All(many) | Expr::Any(many) | Expr::Helper(_, many) => (None, None, many),
            Expr::Call(_, _, many) | Expr::Op(_, _, many) => (None, None, many),
            Expr::Leaf(leaf) => (None, None, &$($mutable)? leaf.arguments),
            Expr::Literal(_) | Expr::Local(_) | Expr::Field(_) => Default::default(),
            Expr::Table(_) | Expr::Context(_) | Expr::Board(_) => Default::default(),
        };
        one.into_iter().chain(two).chain(many)
    }};
}

impl Expr {
    operators!(equals: Equal, differs_from: NotEqual, below: Less, above: Greater, at_least: AtLeast, plus: Plus, minus: Minus, times: Times, at_most: AtMost, over: Over);

    pub fn at(self, index: Self) -> Self {
        Self::Item(Box::new(self), Box::new(index))
    }

    pub fn member(self, name: &'static str, holds: Type) -> Self {
        Self::Member(Box::new(self), Variable { name: name.into(), holds })
    }

    /// A constant of the type `holds`, which is its own or [`Type::Value`].
    pub fn constant(holds: &Type, value: &Value) -> Self {
        match Literal::of(value) {
            literal if literal.holds() == *holds => literal.into(),
            literal => Self::Dynamic(Box::new(literal.into())),
        }
    }

    pub fn holds(&self) -> Type {
        match self {
            Self::Literal(literal) => literal.holds(),
            Self::Local(it)
            | Self::Field(it)
            | Self::Table(it)
            | Self::Context(it)
            | Self::Board(it)
            | Self::Member(_, it) => it.holds.clone(),
            Self::Dynamic(_) => Type::Value,
            Self::List(item, _) => Type::List(Box::new(item.clone())),
            Self::Item(array, _) => match array.holds() {
                Type::Array(item, _) => *item,
                _ => Type::Unit,
            },
            Self::Binary(operator, left, _) if !operator.compares() => left.holds(),
            Self::Not(_) | Self::All(_) | Self::Any(_) | Self::Binary(..) | Self::OneOf(..) => Type::Bool,
            Self::Call(_, result, _) | Self::Op(_, result, _) => result.clone(),
            Self::Helper(helper, _) => helper.signature().1,
            Self::Leaf(leaf) => LeafCall::result_of(leaf.call).or_error(),
        }
    }

    /// In the order in which they are evaluated.
    pub fn operands(&self) -> impl Iterator<Item = &Self> {
        operands!(self)
    }

    fn operands_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        operands!(self, mut)
    }

    /// Visits the operands, and then the expression itself.
    pub fn visit(&self, visitor: &mut impl FnMut(&Self)) {
        self.operands().for_each(|operand| operand.visit(visitor));
        visitor(self);
    }

    /// Rewrites the operands, and then the expression itself.
    pub fn rewrite(&mut self, rewriter: &mut impl FnMut(&mut Self)) {
        self.operands_mut().for_each(|operand| operand.rewrite(rewriter));
        rewriter(self);
    }

    /// Whether it, apart from its operands, may change anything.
    pub fn acts(&self) -> bool {
        match self {
            Self::Call(..) | Self::Leaf(_) => true,
            Self::Helper(helper, _) => helper.acts(),
            // Only one of its branches runs, so their effects cannot be taken out of it.
            Self::Op(Op::Select, _, operands) => operands.iter().any(Self::has_effects),
            Self::Op(op, ..) => op.acts(),
            _ => false,
        }
    }

    pub fn into_local(self) -> Option<Variable> {
        if let Self::Local(variable) = self { Some(variable) } else { None }
    }

    pub fn is_literal(&self) -> bool {
        matches!(self, Self::Literal(_))
    }

    /// Whether it is made of literals alone.
    pub fn is_constant(&self) -> bool {
        self.is_literal()
            || matches!(self, Self::Op(Op::Record | Op::Items | Op::Wrap(_), _, parts) if parts.iter().all(Self::is_constant))
    }

    /// Whether it names a part of something that no tick changes.
    pub fn is_read_only(&self) -> bool {
        match self {
            Self::Member(owner, _) => owner.is_read_only(),
            Self::Op(Op::As(_), _, owner) => owner[0].is_read_only(),
            other => matches!(other, Self::Op(Op::World | Op::Params | Op::Constant(_), ..)),
        }
    }

    /// Whether it only names a value, and so costs nothing to repeat.
    pub fn is_name(&self) -> bool {
        match self {
            Self::Literal(_) | Self::Local(_) | Self::Field(_) | Self::Board(_) => true,
            Self::Member(..) | Self::Item(..) | Self::Op(Op::As(_) | Op::Wrap(_) | Op::Cast, ..) => {
                self.operands().all(Self::is_name)
            }
            other => other.is_read_only(),
        }
    }

    pub fn has_effects(&self) -> bool {
        self.acts() || self.operands().any(Self::has_effects)
    }

    /// The variable or field that an assignment to it changes.
    pub fn root(&self) -> &Self {
        if let Self::Item(whole, _) | Self::Member(whole, _) = self { whole.root() } else { self }
    }
}

impl From<Literal> for Expr {
    fn from(literal: Literal) -> Self {
        Self::Literal(literal)
    }
}

impl From<bool> for Expr {
    fn from(flag: bool) -> Self {
        Literal::Bool(flag).into()
    }
}

impl From<u32> for Expr {
    fn from(count: u32) -> Self {
        Literal::U32(count).into()
    }
}

impl From<f64> for Expr {
    fn from(number: f64) -> Self {
        Literal::Float(number.to_bits()).into()
    }
}

impl From<Call> for Expr {
    fn from(call: Call) -> Self {
        Literal::Named(Type::Call, format!("{call:?}").into()).into()
    }
}
