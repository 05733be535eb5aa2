//! The way to a part of a value.

use std::fmt;

use arbitree_agent::{Text, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum PathStep {
    Field(Text),
    Item(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ValuePath(pub Vec<PathStep>);

impl ValuePath {
    pub fn then(&self, step: PathStep) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    pub fn part_of<'a>(&self, whole: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(whole, |value, step| match step {
            PathStep::Field(name) => value.get(name),
            PathStep::Item(index) => value.as_list()?.get(*index),
        })
    }
}

/// Writes it as a script would after a variable: `.ghosts[0].x`.
impl fmt::Display for ValuePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|step| match step {
            PathStep::Field(name)
                if name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') =>
            {
                write!(f, ".{name}")
            }
            PathStep::Field(name) => write!(f, "[{name:?}]"),
            PathStep::Item(index) => write!(f, "[{index}]"),
        })
    }
}
