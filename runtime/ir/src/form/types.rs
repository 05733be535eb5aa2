//! The types of the intermediate form.

use std::sync::Arc;

use super::Case;
use super::data::{Data, Form, Member};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    #[default]
    Unit,
    Bool,
    U32,
    U64,
    /// An index in an array.
    Index,
    Int,
    Float,
    /// Microseconds, in 64 bits however wide a float is.
    Time,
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
    /// A wider length would make every expression larger.
    Array(Box<Type>, u32),
    /// A constant list, as a leaf takes it.
    List(Box<Type>),
    /// A value of a script that holds no information, such as `()`.
    Nothing,
    /// One of the strings that scripts know before the run.
    Choice,
    Data(Arc<Data>),
}

impl Type {
    /// The type of a case's payload, unless that has parts.
    pub fn scalar(case: Case) -> Self {
        match case {
            Case::Bool => Self::Bool,
            Case::Int | Case::Letter => Self::Int,
            Case::Time => Self::Time,
            Case::Float => Self::Float,
            Case::Text => Self::Text,
            Case::Choice => Self::Choice,
            _ => Self::Nothing,
        }
    }

    pub fn array(self, length: usize) -> Self {
        Self::Array(Box::new(self), u32::try_from(length).unwrap_or(u32::MAX))
    }

    pub fn or_error(self) -> Self {
        Self::Result(Box::new(self))
    }

    pub fn form(&self) -> Option<&Form> {
        if let Self::Data(data) = self { Some(&data.form) } else { None }
    }

    /// Those of a record.
    pub fn members(&self) -> &[Member] {
        if let Some(Form::Record(members)) = self.form() { members } else { &[] }
    }

    /// Whether it, or a part of it, passes `test`.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Data(data) => data.parts().into_iter().any(|part| part.has(test)),
                Self::Array(inner, _) | Self::List(inner) | Self::Result(inner) => inner.has(test),
                _ => false,
            }
    }

    /// Its name within a longer one.
    pub fn word(&self) -> String {
        if let Self::Data(data) = self { data.name.clone() } else { format!("{self:?}").to_lowercase() }
    }

    /// The size of one value in the state and how many there are, on a 32-bit machine.
    pub fn bytes(&self) -> (usize, usize) {
        match self {
            Self::Bool | Self::Nothing => (1, 1),
            Self::Data(data) => {
                let sizes = Vec::from_iter(data.parts().into_iter().map(|part| part.bytes().0));
                let alignment = sizes.iter().max().map_or(1, |largest| largest.next_power_of_two().min(8));
                let size = match data.form {
                    Form::Record(_) => sizes.iter().sum(),
                    Form::List(_, room) => alignment.max(4) + sizes[0] * room,
                    Form::Optional(_) | Form::Either(_) => alignment + sizes.iter().sum::<usize>(),
                };
                (size.next_multiple_of(alignment), 1)
            }
            Self::U64 | Self::Int | Self::Float | Self::Time | Self::Text => (8, 1),
            Self::Value => (16, 1),
            Self::Array(item, length) => (item.bytes().0, *length as usize),
            _ => (4, 1),
        }
    }
}
