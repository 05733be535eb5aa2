//! The type of a command or a key, as a bundle holds it: without units and help.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use arbitree_agent::Text;
use arbitree_agent::types::{self as live, Bounds, Choice, Field, Record};
use serde::{Deserialize, Serialize};

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Type {
    #[default]
    Any,
    Unit,
    Bool,
    Int(Bounds),
    Float(Bounds),
    Text,
    Choice(Vec<Text>),
    Record {
        fields: Vec<(Text, Type)>,
        is_open: bool,
    },
    List(Box<Type>, Option<usize>),
    Either(Vec<Type>),
}

impl From<live::Type> for Type {
    fn from(live: live::Type) -> Self {
        match live {
            live::Type::Any => Self::Any,
            live::Type::Unit => Self::Unit,
            live::Type::Bool => Self::Bool,
            live::Type::Int(bounds) => Self::Int(bounds),
            live::Type::Float(bounds) => Self::Float(bounds),
            live::Type::Text => Self::Text,
            live::Type::Choice(choice) => Self::Choice(choice.values.clone()),
            live::Type::Record(record) => Self::Record {
                fields: record.fields.iter().map(|it| (it.name.clone(), it.holds.clone().into())).collect(),
                is_open: record.is_open,
            },
            live::Type::List(item, most) => Self::List(Box::new(Arc::unwrap_or_clone(item).into()), most),
            live::Type::Either(all) => Self::Either(all.iter().cloned().map(Into::into).collect()),
        }
    }
}

impl From<Type> for live::Type {
    fn from(stored: Type) -> Self {
        match stored {
            Type::Any => Self::Any,
            Type::Unit => Self::Unit,
            Type::Bool => Self::Bool,
            Type::Int(bounds) => Self::Int(bounds),
            Type::Float(bounds) => Self::Float(bounds),
            Type::Text => Self::Text,
            Type::Choice(values) => Self::Choice(Arc::new(Choice { name: None, values })),
            Type::Record { fields, is_open } => {
                let fields = fields.into_iter().map(|(name, holds)| Field::new(name, holds.into())).collect();
                Self::Record(Arc::new(Record { name: None, fields, is_open }))
            }
            Type::List(item, most) => Self::List(Arc::new((*item).into()), most),
            Type::Either(all) => Self::Either(all.into_iter().map(Into::into).collect()),
        }
    }
}
