//! The types of the intermediate form.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Unit,
    Bool,
    U32,
    U64,
    /// A place in an array.
    Index,
    Int,
    Float,
    Text,
    /// A flag, number or text, or nothing.
    Value,
    Key,
    Node,
    Status,
    /// What comes of asking an option.
    Outcome,
    Event,
    /// Which function of a leaf.
    Call,
    /// A child of a control node and its status, or the node's own.
    Step,
    /// A step as a control node's leaf takes it.
    Last,
    /// A step as that leaf returns it.
    Next,
    /// The blackboard with a record of what has been written.
    Layer,
    Command,
    /// One of the tick's commands, or none.
    CommandRef,
    /// What a leaf returns. In C the error is a flag in the context.
    Result(Box<Type>),
    Array(Box<Type>, usize),
    /// A constant list, as a leaf takes it.
    List(Box<Type>),
}

impl Type {
    pub(crate) fn array(self, length: usize) -> Self {
        Self::Array(Box::new(self), length)
    }

    pub(crate) fn or_error(self) -> Self {
        Self::Result(Box::new(self))
    }

    /// The size of one value in the state and how many there are, on a 32-bit machine.
    pub(crate) fn bytes(&self) -> (usize, usize) {
        match self {
            Self::Bool => (1, 1),
            Self::U64 | Self::Int | Self::Float | Self::Text => (8, 1),
            Self::Value => (16, 1),
            Self::Array(item, length) => (item.bytes().0, *length),
            _ => (4, 1),
        }
    }
}
