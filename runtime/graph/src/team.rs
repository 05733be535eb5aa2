//! The file's `team`: the keys that agents share.

use arbitree_agent::Text;
use indexmap::IndexMap;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Team {
    /// The field of the observation that names an agent's team. Without one, all agents are one team.
    pub by: Option<String>,
    /// Keys of the root's blackboard, without `@`.
    pub keys: IndexMap<Text, Combine>,
}

/// What a key holds after several agents have changed it in one round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Combine {
    #[default]
    First,
    Min,
    Max,
    Sum,
    Entries,
}

impl Combine {
    pub const ALL: [Self; 5] = [Self::First, Self::Min, Self::Max, Self::Sum, Self::Entries];

    pub fn name(self) -> &'static str {
        match self {
            Self::First => "first",
            Self::Min => "min",
            Self::Max => "max",
            Self::Sum => "sum",
            Self::Entries => "entries",
        }
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::First => "Of the agents that change it in one round, the one with the lowest number wins.",
            Self::Min => "Of the values that it is given in one round, the lowest wins.",
            Self::Max => "Of the values that it is given in one round, the highest wins.",
            Self::Sum => "What the agents add to it in one round is added up.",
            Self::Entries => "It is a map, whose entries are shared one by one.",
        }
    }
}
